#pragma once

// What only the vendors' own interfaces tell about a device.

#include <cstddef>
#include <string>

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

struct DeviceInfo {
  std::string name = "host";
  std::string id = {};    ///< tells the devices of one machine apart; empty for the host
  double free_bytes = 0;  ///< or all its memory, if it does not say what is free
};

template <class Exec>
DeviceInfo device_info(Exec const& /*host*/) {
  return {};
}

#ifdef KOKKOS_ENABLE_CUDA
inline DeviceInfo device_info(Kokkos::Cuda const& exec) {
  auto const& device = exec.cuda_device_prop();
  std::size_t available = 0;
  std::size_t total = 0;
  if (auto const status = cudaMemGetInfo(&available, &total); status != cudaSuccess)
    throw RunError(text("cudaMemGetInfo: ", cudaGetErrorString(status)));
  return {device.name, {device.uuid.bytes, sizeof device.uuid}, static_cast<double>(available)};
}
#endif

#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
inline DeviceInfo device_info(Kokkos::HIP const& exec) {
  auto const& device = exec.hip_device_prop();
  std::size_t available = 0;
  std::size_t total = 0;
  if (auto const status = hipMemGetInfo(&available, &total); status != hipSuccess)
    throw RunError(text("hipMemGetInfo: ", hipGetErrorString(status)));
  return {device.name, text(device.pciDomainID, ":", device.pciBusID, ":", device.pciDeviceID),
          static_cast<double>(available)};
}
#endif

#if defined(KOKKOS_ENABLE_SYCL) && KOKKOS_VERSION >= 40000
// SYCL's class moved between namespaces, and is the default space wherever it is enabled.
inline DeviceInfo device_info(Kokkos::DefaultExecutionSpace const& exec) {
  namespace intel = sycl::ext::intel::info::device;
  sycl::device const device = exec.sycl_queue().get_device();
  DeviceInfo info{device.get_info<sycl::info::device::name>(), text(Kokkos::device_id()),
                  static_cast<double>(device.get_info<sycl::info::device::global_mem_size>())};
  if (device.has(sycl::aspect::ext_intel_device_info_uuid)) {
    auto const uuid = device.get_info<intel::uuid>();
    info.id.assign(uuid.begin(), uuid.end());
  }
  if (device.has(sycl::aspect::ext_intel_free_memory))
    info.free_bytes = static_cast<double>(device.get_info<intel::free_memory>());
  return info;
}
#endif

}  // namespace kordis::detail
