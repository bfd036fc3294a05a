# shellcheck shell=bash
# A Kokkos for a device, made from Debian's: its headers hold every back end, and a runtime file
# here defines the little that its library lacks. This leans on Kokkos' internals, and is for CI
# alone.

# shellcheck source=.ci/sid.sh
source .ci/sid.sh

devices=$sid/opt/devices
oneapi=${KORDIS_CI_CACHE:-/var/tmp/kordis-ci}/oneapi

# Copies the headers to $devices/BACK_END/include, with that back end turned on beside OpenMP.
switch_headers() {
  local setup=$1 extra='' to=$devices/$1/include
  [[ -f $to/switched ]] && return
  case $1 in
    CUDA) setup=Cuda extra='\n#define KOKKOS_ARCH_HOPPER\n#define KOKKOS_ARCH_HOPPER90\n#define KOKKOS_IMPL_ARCH_NVIDIA_GPU 90' ;;
    HIP) extra='\n#define KOKKOS_ARCH_AMD_GFX90A\n#define KOKKOS_ARCH_AMD_GPU "gfx90a"' ;;
  esac
  mkdir -p "$devices/$1"
  cp -rT "$sid$sid_kokkos/include/kokkos" "$to"
  sed -i "s/^#define KOKKOS_ENABLE_OPENMP\$/&\n#define KOKKOS_ENABLE_$1$extra/" "$to/KokkosCore_config.h"
  sed -i -E "s/^(#include <.*_)OPENMP(.hpp>)/&\n\1$1\2/" "$to"/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  echo "#include <setup/Kokkos_Setup_$setup.hpp>" >>"$to/KokkosCore_Config_SetupBackend.hpp"
  sed -i "s|/\* #undef DESUL_ATOMICS_ENABLE_$1 \*/|#define DESUL_ATOMICS_ENABLE_$1|" "$to/desul/atomics/Config.hpp"
  [[ $1 == CUDA ]] || cp "$(gcc -print-file-name=include/omp.h)" "$to/"
  [[ $1 != SYCL ]] || ln -s /usr/include/unicode "$to/" # icpx would take its own, of another version
  touch "$to/switched"
}

# Kokkos' library needs sid's C and C++ runtimes. All other libraries, MPI too, stay the host's.
link_runtimes() {
  local from=$sid/usr/lib/x86_64-linux-gnu
  mkdir -p "$devices/lib"
  ln -sf "$sid$sid_kokkos"/lib/*/libkokkoscore.so* "$from/ld-linux-x86-64.so.2" \
    "$from"/lib{c,m,stdc++}.so.6 "$from"/lib{gomp,gcc_s,rt,util}.so.1 "$from"/lib{dl.so.2,pthread.so.0} "$devices/lib/"
}

# Installs icpx and the CPU's OpenCL device, and sets the environment for both.
prepare_sycl() {
  [[ -f $oneapi/ready ]] || {
    micromamba create -y -q -p "$oneapi" -c conda-forge dpcpp_linux-64=2025.3.2 intel-opencl-rt=2025.3.2 \
      gxx_linux-64=14 &&
      touch "$oneapi/ready"
  } || return 1
  # With no configuration, icpx takes the host's toolchain and libraries.
  : >"$oneapi/empty.cfg"
  export ICPXCFG=$oneapi/empty.cfg OCL_ICD_VENDORS=$oneapi/etc/OpenCL/vendors
  export SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=$oneapi/kernel-cache OMP_NUM_THREADS=1 OMP_PROC_BIND=false
}
