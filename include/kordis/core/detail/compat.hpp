#pragma once

// Every test of a Kokkos version, back end or compiler is in this file or in device.hpp.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <type_traits>

#define KORDIS_INLINE KOKKOS_FORCEINLINE_FUNCTION

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(KOKKOS_ENABLE_SYCL)
#define KORDIS_DEVICE_COMPILER 1
#else
#define KORDIS_DEVICE_COMPILER 0
#endif

// Device compilers reject the GNU vector types in functions that are also compiled for a GPU.
#if defined(__GNUC__) && !KORDIS_DEVICE_COMPILER && !defined(KORDIS_NO_SIMD) && \
    (defined(__SSE2__) || defined(__aarch64__))
#define KORDIS_VECTOR_TYPES 1
#else
#define KORDIS_VECTOR_TYPES 0
#endif

// KORDIS_OUTLINED keeps one copy of a large function on a CPU. On a GPU a real call would force the
// kernel's arguments onto the stack, so there it is inlined.
#if defined(__GNUC__) && !KORDIS_DEVICE_COMPILER
#define KORDIS_OUTLINED __attribute__((noinline, flatten)) inline
#define KORDIS_UNROLL _Pragma("GCC unroll 128")
#else
#define KORDIS_OUTLINED KORDIS_INLINE
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define KORDIS_UNROLL _Pragma("unroll")
#else
#define KORDIS_UNROLL
#endif
#endif

// GCC unrolls a short loop before it vectorises, and then cannot.
#if defined(__GNUC__) && !defined(__clang__) && !KORDIS_DEVICE_COMPILER
#define KORDIS_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define KORDIS_KEEP_LOOP
#endif

// A loop that a device compiler must not unroll, as that would cost registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define KORDIS_KEEP_ROLLED _Pragma("unroll 1")
#else
#define KORDIS_KEEP_ROLLED
#endif

namespace kordis::detail {

#if !KORDIS_VECTOR_TYPES
inline constexpr int vector_bytes = 0;
#elif defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

#if KOKKOS_VERSION >= 40000
namespace math = ::Kokkos;
#else
namespace math = ::std;
#endif

/// Before 4.2 its products run on the default instance alone.
inline constexpr bool kokkos_kernels_takes_instances = KOKKOS_VERSION >= 40200;

using DefaultExec = Kokkos::DefaultExecutionSpace;

/// The threads of a GPU that run in lockstep.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int warp_width = 64;
#else
inline constexpr int warp_width = 32;
#endif

template <class Exec>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

#if KOKKOS_VERSION >= 40000
using DevicePinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using DevicePinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using DevicePinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using DevicePinnedSpace = Kokkos::HostSpace;
#endif

template <class Exec>
using PinnedSpace = std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, DevicePinnedSpace>;

/// The same stride, which NVIDIA's compiler takes for a new value. It then works out
/// each address where it is used, and does not hold them all in registers from the kernel's start.
KORDIS_INLINE std::int64_t afresh(std::int64_t stride) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+l"(stride));
#endif
  return stride;
}

KORDIS_INLINE void prefetch([[maybe_unused]] void const* address) {
#if defined(__GNUC__) && !KORDIS_DEVICE_COMPILER
  __builtin_prefetch(address);
#endif
}

template <class Exec>
inline constexpr bool is_serial = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool is_serial<Kokkos::Serial> = true;
#endif

}  // namespace kordis::detail
