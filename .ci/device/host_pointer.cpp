// Must not compile for a device.

#include "kordis/core/detail/views.hpp"

double* on_the_wrong_side(Kokkos::View<double*, Kokkos::HostSpace> const& view) {
  return kordis::detail::device_pointer<Kokkos::DefaultExecutionSpace>(view);
}
