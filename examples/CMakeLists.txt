add_subdirectory(drivers)

if(KORDIS_BUILD_EXAMPLES)
  foreach(example raw_arrays own_time_loop own_model own_solver hexahedra whole_job)
    add_executable(${example} linking/${example}.cpp)
    target_link_libraries(${example} PRIVATE kordis_program kordis_compiled_kernels)
    kordis_optimise(1 linking/${example}.cpp)
  endforeach()
endif()
