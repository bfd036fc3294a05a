#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/cells/population.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis {

/// Cells of any model that fire at given times, with no diffusion between them: the
/// reaction-eikonal model of Neic et al. 2017. A current like the foot of an action potential
/// brings each to its threshold. There is one beat, and so no reentry. Nothing here is collective.
template <class Exec = Kokkos::DefaultExecutionSpace>
class ReactionEikonal {
 public:
  /// A contiguous array on the device.
  using Vector = Kokkos::View<double*, typename Exec::memory_space>;

  /// The foot begins so long before a cell's time, and so the clock starts at minus this.
  static constexpr double foot_ms = 2;

  /// Starts `cells`, with one for each of `activation_ms` (n), which is NaN for one that never
  /// fires.
  /// \throws InputError if `cells` is null, or the step is not positive or is over 0.1 ms
  template <class Times>
  ReactionEikonal(Exec const& exec, std::unique_ptr<Population<Exec>> cells,
                  Times const& activation_ms, double dt_ms = 0.02)
      : cells_(std::move(cells)),
        dt_ms_(dt_ms),
        times_(detail::converted<double>(exec, "kordis::activation::times", activation_ms)),
        voltage_(detail::zeros<Vector>(exec, "kordis::activation::voltage", times_.extent(0))),
        stimulus_(detail::zeros<Vector>(exec, "kordis::activation::foot", times_.extent(0))),
        ids_(detail::zeros<decltype(ids_)>(exec, "kordis::activation::ids", times_.extent(0))) {
    if (!cells_) throw InputError("argument 'cells' is null");
    if (!(dt_ms > 0 && dt_ms <= 0.1))
      throw InputError(detail::text("the step must be above 0 and at most 0.1 ms, but is ", dt_ms));
    cells_->start(exec, voltage_, dt_ms);
  }

  /// Takes `steps` steps of two launches each. Allocates nothing, and does not wait.
  void advance(Exec const& exec, std::int64_t steps = 1) {
    auto const times = times_;
    auto const voltage = voltage_;
    auto const stimulus = stimulus_;
    auto const ids = ids_;
    for (; steps > 0 && detail::length(times) > 0; --steps) {
      double const now_ms = time_ms() + dt_ms_ / 2;
      Kokkos::parallel_for(
          "kordis::activation::foot", detail::range(exec, detail::length(times)),
          KOKKOS_LAMBDA(std::int64_t i) {
            constexpr double rise_ms = 0.25;
            constexpr double height_mV = 60;
            constexpr double threshold_mV = -30;
            double const since = now_ms - times(i);
            bool const is_on = since > -foot_ms && since < 1 && voltage(i) < threshold_mV;
            stimulus(i) =
                is_on ? height_mV / rise_ms * detail::math::exp(since < 0 ? since / rise_ms : 0)
                      : 0;
            ids(i) = i;
          });
      cells_->advance(exec, {voltage, stimulus, ids, 0, detail::length(times), steps_});
      ++steps_;
    }
    steps_ += steps > 0 ? steps : 0;
  }

  /// Now.
  double time_ms() const { return static_cast<double>(steps_) * dt_ms_ - foot_ms; }

  /// Of each cell, in mV. The view follows the steps.
  Kokkos::View<double const*, typename Exec::memory_space> voltage() const { return voltage_; }

  /// For their other variables.
  Population<Exec> const& cells() const { return *cells_; }

 private:
  std::unique_ptr<Population<Exec>> cells_;
  double dt_ms_;
  Vector times_;
  Vector voltage_;
  Vector stimulus_;
  Kokkos::View<std::int64_t*, typename Exec::memory_space> ids_;
  std::int64_t steps_ = 0;
};

}  // namespace kordis
