# The Kokkos of kokkos.sh. CI_DEVICES is its folder, and the preset names the back end.

set(Kokkos_VERSION 5.2)
set(Kokkos_DEVICES OPENMP ${KORDIS_REQUIRE_BACK_END})
set(ci_compile "")
set(ci_link "")
set(ci_libraries ${CI_DEVICES}/lib)

if(KORDIS_REQUIRE_BACK_END STREQUAL SYCL)
  cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH ci_oneapi)
  cmake_path(GET ci_oneapi PARENT_PATH ci_oneapi)
  # The host's code is not optimised, which halves the time to compile.
  set(ci_compile -fsycl -fno-sycl-id-queries-fit-in-int -fno-sycl-instrument-device-code
      "SHELL:-Xarch_host -O0" -D_OPENMP=201511 "SHELL:-idirafter ${ci_oneapi}/include")
  set(ci_link -fsycl -fsycl-device-code-split=per_kernel)
  string(APPEND ci_libraries :${ci_oneapi}/lib)
elseif(KORDIS_REQUIRE_BACK_END STREQUAL CUDA)
  set(ci_compile -fopenmp)
else()
  set(ci_compile -xhip --offload-arch=gfx90a -fno-gpu-rdc -D_OPENMP=201511 -Rpass-analysis=kernel-resource-usage)
endif()

string(TOLOWER ${KORDIS_REQUIRE_BACK_END}_runtime.cpp ci_runtime)
add_library(ci_kokkos INTERFACE)
add_library(Kokkos::kokkos ALIAS ci_kokkos)
add_library(ci_kokkos_headers INTERFACE)
target_include_directories(ci_kokkos_headers SYSTEM INTERFACE ${CI_DEVICES}/${KORDIS_REQUIRE_BACK_END}/include)
target_compile_options(ci_kokkos_headers INTERFACE ${ci_compile})
target_link_libraries(ci_kokkos INTERFACE ci_kokkos_headers)

# HIP has none, so it is compiled and not linked.
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/${ci_runtime})
  add_library(ci_runtime STATIC ${CMAKE_CURRENT_LIST_DIR}/${ci_runtime})
  target_link_libraries(ci_runtime PRIVATE ci_kokkos_headers)
  target_link_libraries(ci_kokkos INTERFACE ci_runtime ${CI_DEVICES}/lib/libkokkoscore.so ${CI_DEVICES}/lib/libgomp.so.1)
  target_link_options(ci_kokkos INTERFACE ${ci_link} LINKER:--allow-shlib-undefined,--disable-new-dtags
                      LINKER:-rpath,${ci_libraries} LINKER:--dynamic-linker,${CI_DEVICES}/lib/ld-linux-x86-64.so.2)
  set(CMAKE_SKIP_RPATH ON)
endif()

set(ci_targets ${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL include ${ci_targets})
