# Targets that only CI's device configurations have. The top-level project includes this at its end.

add_library(host-pointer OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/host_pointer.cpp)
target_link_libraries(host-pointer PRIVATE kordis_program)

# For HIP: the kernels that Kordis::compiled lacks, and with ci_tests every layout of them.
add_library(ci_kernels OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/generated_model.cpp
            examples/linking/whole_job.cpp tests/calcium/myocyte_test.cpp)
target_include_directories(ci_kernels PRIVATE ${CI_DEVICES}/HIP)
get_target_property(ci_sources test-kernels SOURCES)
list(TRANSFORM ci_sources PREPEND tests/)
add_library(ci_tests OBJECT EXCLUDE_FROM_ALL ${ci_sources} tests/potential/potential_test.cpp tests/solvers/solver_test.cpp)
foreach(target ci_kernels ci_tests)
  target_link_libraries(${target} PRIVATE kordis_test_support kordis_offered)
endforeach()
