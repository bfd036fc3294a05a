# Settings for our own drivers, tests and benchmarks. None of them reaches a user of the library.

include(CheckCXXCompilerFlag)

find_program(KORDIS_CCACHE ccache)
if(KORDIS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT Kokkos_ENABLE_CUDA)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KORDIS_CCACHE})
endif()

add_library(kordis_program INTERFACE)
target_link_libraries(kordis_program INTERFACE Kordis::kordis)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  target_compile_options(kordis_program INTERFACE -Wall -Wextra -Wshadow -fno-math-errno
                         $<$<BOOL:${KORDIS_WERROR}>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  # Its default model drops the checks for NaN.
  target_compile_options(kordis_program INTERFACE -fp-model=precise)
  target_link_options(kordis_program INTERFACE -fp-model=precise)
endif()
if(KORDIS_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  check_cxx_compiler_flag(-march=native KORDIS_HAS_MARCH_NATIVE)
  if(KORDIS_HAS_MARCH_NATIVE)
    target_compile_options(kordis_program INTERFACE -march=native)
  endif()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The bindings are shared libraries, which hold these static ones.
function(kordis_make_shareable)
  foreach(library ${ARGN})
    set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${library} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
  endforeach()
endfunction()

get_target_property(parts kordis_compiled INTERFACE_LINK_LIBRARIES)
if(KORDIS_BUILD_C OR KORDIS_BUILD_PYTHON)
  kordis_make_shareable(${parts})
endif()
foreach(part IN LISTS parts)
  target_link_libraries(${part} PRIVATE kordis_program)
  set_target_properties(${part} PROPERTIES CXX_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}")
endforeach()

# Wiring spends its time in other files' kernels, and compiles in half the time if it is optimised less.
# A device compiler would apply the level to kernels too.
set(kordis_levels OFF)
if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_FLAGS_RELEASE MATCHES -O3 AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(kordis_levels ON)
endif()
function(kordis_optimise level)
  if(kordis_levels)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O${level})
  endif()
endfunction()
set(compiled ${PROJECT_SOURCE_DIR}/cmake/compiled)
kordis_optimise(1 ${compiled}/trilinos/muelu.cpp ${compiled}/mesh_files/text.cpp ${compiled}/cases/wiring.cpp
                ${compiled}/cases/folders.cpp ${compiled}/cases/atria.cpp ${compiled}/tissue_case/run.cpp)
kordis_optimise(2 ${compiled}/mesh_files/meshes.cpp ${compiled}/image_files/images.cpp ${compiled}/pictures/pictures.cpp
                ${compiled}/tissue_case/eikonal.cpp ${compiled}/cases/geometry.cpp ${compiled}/mesh_files/shares.cpp)
