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
if(KORDIS_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  check_cxx_compiler_flag(-march=native KORDIS_HAS_MARCH_NATIVE)
  if(KORDIS_HAS_MARCH_NATIVE)
    target_compile_options(kordis_program INTERFACE -march=native)
  endif()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB_RECURSE compiled CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/compiled/*.cpp)
add_library(kordis_compiled STATIC EXCLUDE_FROM_ALL ${compiled})
target_compile_definitions(kordis_compiled PUBLIC KORDIS_COMPILED)
target_link_libraries(kordis_compiled PUBLIC Kordis::kordis $<TARGET_NAME_IF_EXISTS:kordis_io>
                      $<TARGET_NAME_IF_EXISTS:kordis_pictures>)
target_compile_options(kordis_compiled PRIVATE $<TARGET_PROPERTY:kordis_program,INTERFACE_COMPILE_OPTIONS>)
target_link_libraries(kordis_program INTERFACE kordis_compiled)
