# Defines kordis_loader, which knows how this build compiles and so can compile a model at run time.

# What -march=native means on this machine. A model may be compiled on another, and must fit the driver.
function(kordis_spell_out_native compiler result)
  execute_process(COMMAND ${compiler} -march=native "-###" -E -x c++ /dev/null
                  ERROR_VARIABLE commands OUTPUT_QUIET)
  set(flags -march=native)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND commands MATCHES "cc1plus[^\n]*")
    string(REGEX MATCHALL "[ \"]-m[^ \"]+" flags "${CMAKE_MATCH_0}")
    list(TRANSFORM flags REPLACE "^[ \"]" "")
  elseif(commands MATCHES "\"-triple\" \"x86_64[^\n]*\"-target-cpu\" \"([^\"]+)\"")
    set(flags -march=${CMAKE_MATCH_1})
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(kordis_describe_build output)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  set(compiler ${CMAKE_CXX_COMPILER})
  # As after CXX="ccache g++".
  if(CMAKE_CXX_COMPILER_ARG1 MATCHES "^ *[^- ]")
    list(POP_FRONT flags compiler)
  endif()
  foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
    string(TOUPPER ${type} upper)
    separate_arguments(more UNIX_COMMAND "${CMAKE_CXX_FLAGS_${upper}}")
    list(TRANSFORM more REPLACE "(.+)" "$<$<CONFIG:${type}>:\\1>")
    list(APPEND flags ${more})
  endforeach()
  set(of "$<TARGET_PROPERTY:kordis_program,INTERFACE")
  set(options "${of}_COMPILE_OPTIONS>")
  if(KORDIS_NATIVE AND KORDIS_HAS_MARCH_NATIVE)
    kordis_spell_out_native(${compiler} native)
    list(APPEND flags ${native})
    set(options "$<FILTER:${options},EXCLUDE,^-march=native$>")
  endif()
  list(APPEND flags "$<FILTER:${options},EXCLUDE,^-W(all|extra|shadow|error)$>")
  list(APPEND flags "$<$<BOOL:${of}_COMPILE_DEFINITIONS>>:-D$<JOIN:${of}_COMPILE_DEFINITIONS>,$<SEMICOLON>-D>>")
  # Kordis' own headers are found at run time.
  string(REGEX REPLACE "[^A-Za-z0-9/]" "." own "${PROJECT_SOURCE_DIR}/include")
  set(folders "$<FILTER:${of}_INCLUDE_DIRECTORIES>,EXCLUDE,^${own}$>")
  list(APPEND flags "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>")
  list(TRANSFORM flags REPLACE "^(-[^,]*),(.*)" "$<1:\\1,\\2>")

  # Kokkos sends files to nvcc in this way.
  get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(NOT launcher MATCHES kokkos_launch_compiler)
    set(launcher "")
  endif()
  separate_arguments(launcher UNIX_COMMAND "${launcher}")

  cmake_path(ABSOLUTE_PATH cellml_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH installed_generator ${CMAKE_INSTALL_FULL_BINDIR} ${cellml_dir}/kordis-cellml)
  file(RELATIVE_PATH installed_headers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/this_build.hpp.in this_build.hpp.in @ONLY)
  file(GENERATE OUTPUT ${output} INPUT ${CMAKE_CURRENT_BINARY_DIR}/this_build.hpp.in
       CONDITION $<COMPILE_LANGUAGE:CXX> TARGET kordis_loader)
endfunction()

add_library(kordis_loader STATIC cellml.cpp)
target_link_libraries(kordis_loader PUBLIC kordis_models kordis_compiled_cases ${CMAKE_DL_LIBS})
target_include_directories(kordis_loader PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/described/$<CONFIG>)
kordis_describe_build(${CMAKE_CURRENT_BINARY_DIR}/described/$<CONFIG>/this_build.hpp)
