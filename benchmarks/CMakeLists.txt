find_package(benchmark REQUIRED)

add_executable(kordis-benchmarks main.cpp measure.cpp activation/activation.cpp calcium/calcium.cpp cells/cells.cpp fibers/fibers.cpp
               grid/grid.cpp grid/yurtoglu.cpp sparse/sparse.cpp study/study.cpp tissue/tissue.cpp)
target_include_directories(kordis-benchmarks PRIVATE .)
target_link_libraries(kordis-benchmarks PRIVATE kordis_solvers kordis_matrix_free_solvers kordis_models kordis_compiled_study
                      $<TARGET_NAME_IF_EXISTS:kordis_trilinos> benchmark::benchmark)
