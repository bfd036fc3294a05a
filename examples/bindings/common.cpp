#include "common.hpp"

#include <cmath>
#include <utility>

#ifdef KORDIS_HAVE_MPI
#include "kordis/parallel/mpi.hpp"
#endif

namespace binding {
namespace {

// Never destroyed, as at the program's exit Kokkos' own statics may be gone.
Runtime& own_copy() {
  static auto* const copy = new Runtime;
  return *copy;
}

}  // namespace

Runtime runtime() {
  static std::weak_ptr<void> running;
  static bool has_started = false;
  if (auto copy = running.lock()) return copy;
  if (Kokkos::is_initialized()) return nullptr;
  if (std::exchange(has_started, true)) throw kordis::InputError("Kordis has been finalized");
  std::string words[] = {"kordis", "--kokkos-disable-warnings"};
  char* arguments[] = {words[0].data(), words[1].data(), nullptr};
  int count = 2;
  running = own_copy() = std::make_shared<Kokkos::ScopeGuard>(count, arguments);
  return own_copy();
}

void release_runtime() { own_copy().reset(); }

kordis::Communicator communicator(std::optional<int> handle) {
  if (!handle) return {};
#ifdef KORDIS_HAVE_MPI
  int is_up = 0;
  MPI_Initialized(&is_up);
  if (is_up == 0)
    throw kordis::InputError(
        "MPI is not initialized, or is another MPI than Kordis was built with");
  if (MPI_Comm_f2c(*handle) == MPI_Comm{})
    throw kordis::InputError("the handle is no communicator");
  return kordis::from_mpi(MPI_Comm_f2c(*handle));
#else
  throw kordis::InputError("this build of Kordis has no MPI; build it with KORDIS_WITH_MPI=ON");
#endif
}

void require_finite(char const* name, double const* values, std::int64_t count) {
  for (std::int64_t k = 0; k < count; ++k) {
    if (!std::isfinite(values[k]))
      throw kordis::InputError(std::string(name) + " must be finite, but has " +
                               std::to_string(values[k]) + " after " + std::to_string(k) +
                               " good values");
  }
}

Cells::Cells(kordis::NamedModel<> const& model, kordis::CellOptions const& options, double dt_ms,
             Host<double*> const& voltage)
    : population_(model.population(options)), ids_("kordis::binding::ids", voltage.size()) {
  write_to(voltage, [&](auto const& view) { population_->start(Exec(), view, dt_ms); });
}

void Cells::require_count(char const* name, Host<double*> const& values) const {
  if (values.size() != ids_.size())
    throw kordis::InputError(std::string(name) + " has " + std::to_string(values.size()) +
                             " values for " + std::to_string(ids_.size()) + " cells");
}

void Cells::advance(Host<double*> const& voltage, Host<double*> const& stimulus,
                    std::int64_t steps) {
  auto const count = static_cast<std::int64_t>(ids_.size());
  require_count("the voltage", voltage);
  require_finite("the voltage", voltage.data(), count);
  if (stimulus.size() > 0) require_count("the stimulus", stimulus);
  require_finite("the stimulus", stimulus.data(), static_cast<std::int64_t>(stimulus.size()));
  if (steps < 0) throw kordis::InputError("the number of steps is negative");
  auto const voltages = on_device(voltage);
  auto const currents = on_device(stimulus);
  for (; steps > 0; --steps)
    population_->advance(Exec(), {voltages, currents, ids_, 0, count, steps_++});
  Kokkos::deep_copy(voltage, voltages);
  for (std::int64_t k = 0; k < count; ++k) {
    if (!(std::abs(voltage(k)) < 1000))
      throw kordis::RunError("a cell has blown up; use a shorter step or a weaker stimulus");
  }
}

void Cells::read(std::string const& variable, Host<double*> const& out) const {
  require_count("the output", out);
  write_to(out, [&](auto const& view) { population_->read(Exec(), variable, view); });
}

kordis::ShapeMeasures measure(Host<std::uint8_t***> const& mask, kordis::VoxelGrid const& grid) {
  return kordis::measure_shape(Exec(), grid,
                               kordis::VoxelMask<Device<std::uint8_t***>>{on_device(mask), 1, 255});
}

kordis::ShapeMeasures measure(Host<double***> const& samples, double iso,
                              kordis::VoxelGrid const& grid) {
  require_finite("the level", &iso, 1);
  return kordis::measure_shape(Exec(), grid, kordis::below(on_device(samples), iso));
}

}  // namespace binding
