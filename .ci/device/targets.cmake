# Targets that only CI's device configurations have. The top-level project includes this at its end.

get_target_property(ci_sources test-kernels SOURCES)
list(TRANSFORM ci_sources PREPEND tests/ REGEX "^[^/]")

add_library(host-pointer OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/host_pointer.cpp)
add_library(ci_dyads OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/dyads.cpp)
add_library(ci_generated OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/generated_model.cpp)
target_include_directories(ci_generated PRIVATE ${CI_DEVICES}/HIP)
# The tests launch every kernel, in each layout and precision.
add_library(ci_tests OBJECT EXCLUDE_FROM_ALL ${ci_sources} tests/potential/potential_test.cpp tests/solvers/solver_test.cpp)
target_link_libraries(ci_tests PRIVATE kordis_test_support)
foreach(target host-pointer ci_dyads ci_generated ci_tests)
  target_link_libraries(${target} PRIVATE kordis_offered)
endforeach()
