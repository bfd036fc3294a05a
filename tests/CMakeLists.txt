find_package(Catch2 REQUIRED)

add_library(kordis_test_support STATIC support/session.cpp)
target_link_libraries(kordis_test_support PUBLIC kordis_program Catch2::Catch2)
target_include_directories(kordis_test_support PUBLIC .)
target_compile_definitions(kordis_test_support PUBLIC KORDIS_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           $<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:KORDIS_CATCH2_V3>)
# Catch2's macros take long to optimise fully, and gain nothing by it.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# These spend their time in the library.
kordis_optimise(0 support/session.cpp support/drivers.cpp parallel/parallel_test.cpp study/parallel_test.cpp
                study/places_test.cpp study/verdict_test.cpp tissue/device_test.cpp tissue/adaptive_test.cpp
                activation/parallel_test.cpp activation/beat_test.cpp)

set(test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_PROC_BIND=false
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # A driver starts in a quarter of the time without Open MPI's daemon and its search for a network.
    OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=^cm)

# A SYCL kernel that aborts prints a message, and the program goes on.
function(kordis_add_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 1800
                       FAIL_REGULAR_EXPRESSION "Aborting with message"
                       ENVIRONMENT "${test_environment}")
endfunction()

add_custom_target(test-programs)
function(kordis_add_test_program name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS} support/main.cpp)
  target_link_libraries(${name} PRIVATE kordis_test_support ${arg_LINK})
  if(NOT EXCLUDE_FROM_ALL IN_LIST ARGN)
    add_dependencies(test-programs ${name})
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS core/*_test.cpp mesh/*_test.cpp fem/*_test.cpp fibers/*_test.cpp cells/*_test.cpp
     tissue/*_test.cpp calcium/*_test.cpp grid/*_test.cpp study/*_test.cpp activation/*_test.cpp)
list(FILTER sources EXCLUDE REGEX "parallel_test.cpp$")
kordis_add_test_program(test-kernels ${sources} LINK kordis_models kordis_compiled_study)
foreach(folder core mesh fem fibers cells tissue calcium grid study activation)
  kordis_add_test(${folder} kernels test-kernels "[${folder}]~[slow]")
endforeach()
kordis_add_test(kernels-slow slow test-kernels "[slow]")

# The part of the above that every CI run also takes to the SYCL device.
kordis_add_test_program(test-device EXCLUDE_FROM_ALL tissue/device_test.cpp tissue/adaptive_test.cpp cells/stepper_test.cpp cells/stiff_test.cpp
                        fem/fem_test.cpp activation/eikonal_test.cpp study/phase_test.cpp LINK kordis_models)
if(KORDIS_REQUIRE_BACK_END STREQUAL SYCL)
  kordis_add_test(device device test-device "~[slow]")
endif()

kordis_add_test_program(test-solvers solvers/solver_test.cpp potential/potential_test.cpp
                        LINK kordis_solvers kordis_matrix_free_solvers)
foreach(folder solvers potential)
  kordis_add_test(${folder} solvers test-solvers "[${folder}]")
endforeach()
if(TARGET Kordis::mpi)
  target_sources(test-solvers PRIVATE parallel/parallel_test.cpp study/parallel_test.cpp activation/parallel_test.cpp)
  target_link_libraries(test-solvers PRIVATE Kordis::mpi kordis_models kordis_compiled_study)
  foreach(ranks 2 4)
    kordis_add_test(parallel-${ranks} solvers ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                    $<TARGET_FILE:test-solvers> "[parallel]")
    set_property(TEST parallel-${ranks} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)
  endforeach()
  set(mpiexec "env OMP_NUM_THREADS=1 ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
endif()

if(TARGET drivers)
  file(GLOB sources CONFIGURE_DEPENDS io/*_test.cpp pictures/*_test.cpp cases/*_test.cpp)
  if(NOT TARGET Kordis::hdf5)
    list(FILTER sources EXCLUDE REGEX "large_mesh_test.cpp$")
  endif()
  kordis_add_test_program(test-drivers support/drivers.cpp ${sources}
                          LINK kordis_compiled_tissue_case kordis_compiled_image_files kordis_models)
  # Its time goes to the drivers and the library.
  kordis_optimise(0 ${sources})
  target_compile_definitions(test-drivers PRIVATE KORDIS_MPIEXEC="${mpiexec}"
                             KORDIS_TRILINOS=$<TARGET_EXISTS:kordis_trilinos>
                             KORDIS_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(test-drivers drivers)
  foreach(group calcium study eikonal atria)
    kordis_add_test(${group}-driver drivers test-drivers "[${group}]~[data]~[slow]")
  endforeach()
  foreach(group io drivers niederer restart in-memory)
    kordis_add_test(${group} drivers test-drivers "[${group}]~[data]~[slow]")
  endforeach()
  if(TARGET Kordis::hdf5)
    kordis_add_test(large-meshes drivers test-drivers "[large-meshes]~[data]~[slow]")
  endif()
  kordis_add_test(released-cases drivers ${CMAKE_CURRENT_SOURCE_DIR}/released/run ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  kordis_add_test(other-build drivers test-drivers "[other-build]")
  kordis_add_test(reference-data drivers test-drivers "[data]~[slow]")
  kordis_add_test(reference-data-slow slow test-drivers "[data][slow]")
  kordis_add_test(drivers-slow slow test-drivers "[slow]~[data]")
endif()

foreach(example raw_arrays own_time_loop own_model own_solver hexahedra whole_job live_measurement)
  if(TARGET ${example})
    add_dependencies(test-programs ${example})
    kordis_add_test(example-${example} examples ${example})
  endif()
endforeach()

# The generator's test compiles by hand, which is simple only with Debian's Kokkos.
if(TARGET trilinos_kokkoscore)
  list(GET Kokkos_INCLUDE_DIRS 0 kokkos_headers)
  kordis_add_test(cellml cellml ${CMAKE_CURRENT_SOURCE_DIR}/cellml/run ${PROJECT_BINARY_DIR})
  set_property(TEST cellml APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER}
               "KORDIS_TEST_CXXFLAGS=-isystem ${kokkos_headers}" KORDIS_TEST_LDFLAGS=$<TARGET_FILE:trilinos_kokkoscore>)
endif()

kordis_add_test(layers tree ${CMAKE_CURRENT_SOURCE_DIR}/tree/layers)
kordis_add_test(snippets tree ${CMAKE_CURRENT_SOURCE_DIR}/tree/snippets)
if(TARGET drivers AND KORDIS_INSTALL)
  foreach(way installed archive subdirectory fetched compiled)
    kordis_add_test(linking-${way} linking ${CMAKE_CURRENT_SOURCE_DIR}/linking/run ${way} ${PROJECT_BINARY_DIR}
                    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DKokkos_DIR=${Kokkos_DIR})
  endforeach()
  set_property(TEST linking-compiled PROPERTY LABELS slow)
endif()

if(TARGET kordis_c)
  add_dependencies(test-programs kordis_c)
endif()
if(TARGET kordis_fortran AND TARGET drivers AND KORDIS_INSTALL)
  add_dependencies(test-programs kordis_fortran)
  kordis_add_test(c-and-fortran linking ${CMAKE_CURRENT_SOURCE_DIR}/bindings/run ${PROJECT_BINARY_DIR})
endif()
if(TARGET kordis_python AND TARGET drivers)
  add_dependencies(test-programs kordis_python_stub)
  kordis_add_test(python python ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/bindings)
  set_property(TEST python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python KORDIS_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# Not part of `all`: each public header, and each private one, as the only one in a file.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/include CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
foreach(kind public private)
  add_library(${kind}-headers-alone OBJECT EXCLUDE_FROM_ALL)
  target_link_libraries(${kind}-headers-alone PRIVATE kordis_program $<TARGET_NAME_IF_EXISTS:kordis_trilinos>
                        $<TARGET_NAME_IF_EXISTS:kordis_pictures>)
  target_compile_options(${kind}-headers-alone PRIVATE -O0)
  set_target_properties(${kind}-headers-alone PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include \"${header}\"\n")
  set(kind public)
  if(header MATCHES /detail/)
    set(kind private)
  endif()
  target_sources(${kind}-headers-alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp)
endforeach()
