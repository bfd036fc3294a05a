# What the drivers, tests and benchmarks can name.
add_library(kordis_offered INTERFACE)
target_link_libraries(kordis_offered INTERFACE kordis_program kordis_compiled_kernels)
target_include_directories(kordis_offered INTERFACE .)
target_compile_definitions(kordis_offered INTERFACE $<$<TARGET_EXISTS:kordis_trilinos>:KORDIS_HAVE_TRILINOS>
                           $<$<TARGET_EXISTS:kordis_kokkos_kernels>:KORDIS_HAVE_KOKKOS_KERNELS>)

add_library(kordis_solvers STATIC EXCLUDE_FROM_ALL solvers.cpp)
target_link_libraries(kordis_solvers PUBLIC kordis_offered $<TARGET_NAME_IF_EXISTS:kordis_compiled_trilinos>
                      $<TARGET_NAME_IF_EXISTS:kordis_compiled_kokkos_kernels>)
add_library(kordis_matrix_free_solvers STATIC EXCLUDE_FROM_ALL matrix_free_solvers.cpp)
target_link_libraries(kordis_matrix_free_solvers PUBLIC kordis_offered $<TARGET_NAME_IF_EXISTS:kordis_trilinos>)
kordis_optimise(1 solvers.cpp matrix_free_solvers.cpp driver.cpp tissue.cpp monodomain.cpp eikonal.cpp cell.cpp cellml.cpp mesh.cpp fibers.cpp)

add_subdirectory(models)

find_package(CLI11 QUIET)
if(NOT KORDIS_BUILD_EXAMPLES OR NOT TARGET Kordis::pictures OR NOT CLI11_FOUND)
  message(STATUS "Kordis: no drivers; they need KORDIS_BUILD_EXAMPLES, CLI11 and the io and pictures components")
  return()
endif()

add_library(kordis_driver STATIC driver.cpp)
target_link_libraries(kordis_driver PUBLIC kordis_offered kordis_compiled_cases CLI11::CLI11)
if(TARGET Kordis::mpi)
  target_sources(kordis_driver PRIVATE world_mpi.cpp)
  target_link_libraries(kordis_driver PRIVATE Kordis::mpi)
else()
  target_sources(kordis_driver PRIVATE world_serial.cpp)
endif()

add_library(kordis_tissue STATIC tissue.cpp)
target_link_libraries(kordis_tissue PUBLIC kordis_driver kordis_solvers kordis_compiled_tissue_case)

set(cellml_dir ${CMAKE_INSTALL_DATADIR}/kordis/cellml)
include(models/Loader.cmake)

add_custom_target(drivers)
function(kordis_add_driver name)
  add_executable(kordis-${name} ${name}.cpp)
  target_link_libraries(kordis-${name} PRIVATE kordis_driver ${ARGN})
  add_dependencies(drivers kordis-${name})
  if(KORDIS_INSTALL)
    install(TARGETS kordis-${name})
  endif()
endfunction()

kordis_add_driver(mesh kordis_compiled_image_files)
kordis_add_driver(measure kordis_compiled_image_files)
kordis_add_driver(potential kordis_compiled_image_files kordis_matrix_free_solvers)
kordis_add_driver(fibers kordis_solvers)
kordis_add_driver(cell kordis_loader)
kordis_add_driver(monodomain kordis_tissue kordis_loader)
kordis_add_driver(eikonal kordis_tissue kordis_loader)
kordis_add_driver(calcium kordis_tissue kordis_loader)
# A loaded model calls the driver's own Kokkos, which may be a static library.
set_target_properties(kordis-cell kordis-monodomain kordis-eikonal kordis-calcium PROPERTIES ENABLE_EXPORTS ON)

if(KORDIS_INSTALL)
  install(DIRECTORY ../cellml/ DESTINATION ${cellml_dir} USE_SOURCE_PERMISSIONS
          PATTERN __pycache__ EXCLUDE PATTERN ".*_cache" EXCLUDE)
  file(RELATIVE_PATH script ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/kordis/cellml/kordis-cellml)
  file(CREATE_LINK ${script} ${CMAKE_CURRENT_BINARY_DIR}/kordis-cellml SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kordis-cellml TYPE BIN)
endif()
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples/cellml/kordis-cellml ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kordis-cellml SYMBOLIC)
