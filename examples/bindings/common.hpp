#pragma once

// What the bindings to Python and C share. Their arrays are on the host, and are copied only if
// Kokkos runs on a device.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "kordis/cells/catalog.hpp"
#include "kordis/grid/shape.hpp"
#include "kordis/parallel/communicator.hpp"

namespace binding {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
template <class Data>
using Host = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::HostSpace>;
template <class Data>
using Device = Kokkos::View<Data, Kokkos::LayoutRight, Memory>;

/// Kokkos runs while any copy of this lives, unless the caller has started it.
using Runtime = std::shared_ptr<void>;

/// \throws kordis::InputError once Kokkos has ended, as it cannot start again
Runtime runtime();

/// Gives up the library's own copy.
void release_runtime();

/// From MPI's Fortran handle, or for this process alone.
kordis::Communicator communicator(std::optional<int> handle);

/// Throws an `InputError` that names the first value that is not finite.
void require_finite(char const* name, double const* values, std::int64_t count);

/// The same memory, unless there is a device.
template <class Data>
Device<Data> on_device(Host<Data> const& values) {
  return Kokkos::create_mirror_view_and_copy(Memory(), values);
}

/// Calls `write` with a view on the device, whose values then stand in `out`.
template <class Data, class Write>
void write_to(Host<Data> const& out, Write const& write) {
  Device<Data> const view = Kokkos::create_mirror_view(Memory(), out);
  write(view);
  Kokkos::deep_copy(out, view);
}

/// Uncoupled cells, whose voltages the caller keeps.
class Cells {
 public:
  /// Writes the model's initial `voltage`.
  Cells(kordis::NamedModel<> const& model, kordis::CellOptions const& options, double dt_ms,
        Host<double*> const& voltage);

  /// `stimulus` in A/F is empty, or has one value for each cell.
  void advance(Host<double*> const& voltage, Host<double*> const& stimulus, std::int64_t steps);
  void read(std::string const& variable, Host<double*> const& out) const;

 private:
  void require_count(char const* name, Host<double*> const& values) const;

  Runtime runtime_ = runtime();
  std::unique_ptr<kordis::Population<Exec>> population_;
  Kokkos::View<std::int64_t*, Memory> ids_;
  std::int64_t steps_ = 0;
};

/// Of the voxels that are not 0.
kordis::ShapeMeasures measure(Host<std::uint8_t***> const& mask, kordis::VoxelGrid const& grid);
/// Of the part that is below `iso`.
kordis::ShapeMeasures measure(Host<double***> const& samples, double iso,
                              kordis::VoxelGrid const& grid);

}  // namespace binding
