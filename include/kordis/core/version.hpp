#pragma once

#include <string>

#include "kordis/core/detail/device.hpp"
#include "kordis/core/detail/pack.hpp"
#include "kordis/core/detail/text.hpp"

/// The first number of the version.
#define KORDIS_VERSION_MAJOR 0
/// The second number of the version.
#define KORDIS_VERSION_MINOR 1
/// The third number of the version.
#define KORDIS_VERSION_PATCH 0

namespace kordis {

/// Such as "0.1.0".
inline std::string version() {
  return detail::text(KORDIS_VERSION_MAJOR, ".", KORDIS_VERSION_MINOR, ".", KORDIS_VERSION_PATCH);
}

/// How many cells one thread of this execution space advances at once.
template <class Exec = Kokkos::DefaultExecutionSpace, class Real = double>
inline constexpr int simd_width = detail::pack_width<Exec, Real>;

/// The device that `exec` runs on, such as "NVIDIA H100", or "host".
template <class Exec>
std::string device_name(Exec const& exec) {
  return detail::device_info(exec).name;
}

/// Such as "Kokkos 5.2 OpenMP, concurrency 2, SIMD width 4".
template <class Exec>
std::string describe_back_end(Exec const& exec) {
  return detail::text("Kokkos ", KOKKOS_VERSION / 10000, ".", KOKKOS_VERSION / 100 % 100, " ",
                      Exec::name(), ", concurrency ", exec.concurrency(), ", SIMD width ",
                      simd_width<Exec>);
}

}  // namespace kordis
