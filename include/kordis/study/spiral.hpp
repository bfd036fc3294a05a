#pragma once

// Reentry without a stimulus: each cell starts at its own phase of a paced cell's cycle (Matene and
// Jacquemet 2012).

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// A phase that winds once round a straight line. There is a spiral wherever that meets tissue.
struct Spiral {
  Point center_mm = {};      ///< on the line
  Point axis = {0, 0, 1};    ///< along it; seen from its tip, the wave turns anticlockwise
  double wavelength_mm = 0;  ///< between the turns of its arm, or 0 for a straight arm
};

/// Writes the `phase` (n) in radians at `positions` (n, 3). Not collective.
/// \throws InputError if the extents disagree, or the axis has no length
template <class Exec, class Positions, class Phases>
void spiral_phase(Exec const& exec, Positions const& positions, Spiral const& spiral,
                  Phases const& phase) {
  using namespace detail;
  require_shape("positions", positions, length(phase), 3);
  require_positive("the length of the spiral's axis", norm(vec(spiral.axis)));
  require_not_negative("the spiral's wavelength", spiral.wavelength_mm);
  auto const centre = vec(spiral.center_mm);
  auto const first = any_perpendicular(normalized(vec(spiral.axis)));
  auto const second = cross(normalized(vec(spiral.axis)), first);
  double const per_mm = spiral.wavelength_mm > 0 ? 2 * pi / spiral.wavelength_mm : 0;
  Kokkos::parallel_for(
      "kordis::study::spiral_phase", range(exec, length(phase)), KOKKOS_LAMBDA(std::int64_t v) {
        auto const offset = load_row<double>(positions, v) - centre;
        double const x = dot(offset, first);
        double const y = dot(offset, second);
        phase(v) =
            static_cast<ValueOf<Phases>>(-math::atan2(y, x) - per_mm * math::sqrt(x * x + y * y));
      });
}

/// Gives a tissue's cells the states that a paced cell has at their phases. Collective.
///
/// \param exec     where to run
/// \param tissue   before its first step
/// \param paced    new cells of the model that the tissue has where the phase is not NaN
/// \param cycle_ms at which they are paced, for five beats
/// \param dt_ms    their time step
/// \param phase    in the order of `tissue.cell_positions()`: in radians since the stimulus, or NaN
///                 to leave a cell as it is
/// \throws InputError for a wrong extent, or if the cells cannot follow the cycle
template <class Exec, class Real, class Phases>
void start_from_phase(Exec const& exec, Monodomain<Exec, Real>& tissue,
                      std::unique_ptr<Population<Exec>> paced, double cycle_ms, double dt_ms,
                      Phases const& phase) {
  using namespace detail;
  constexpr int phases = 256;
  auto const voltage = zeros<Array<double, Exec>>(exec, "kordis::study::voltage", phases);
  auto const stimulus = zeros<Array<double, Exec>>(exec, "kordis::study::stimulus", phases);
  auto const ids = zeros<Array<std::int64_t, Exec>>(exec, "kordis::study::ids", phases);
  auto const state = tissue.save(exec);
  check_collectively(TissueAccess::layout(tissue).comm, [&] {
    require_extent("phase", phase, 0, length(state.voltage));
    require_positive("the time step", dt_ms);
    if (!(cycle_ms >= 20 && cycle_ms <= 2000))
      throw InputError(text("the cycle must be from 20 to 2000 ms, not ", cycle_ms));
  });
  paced->start(exec, voltage, dt_ms);
  std::vector<double> before;
  for (std::int64_t step = 0; step < std::llround(5 * cycle_ms / dt_ms); ++step) {
    if (step == std::llround(4 * cycle_ms / dt_ms)) before = to_host(exec, voltage);
    double const cycles = static_cast<double>(step) * dt_ms / cycle_ms;
    Kokkos::parallel_for(
        "kordis::study::pace_in_turn", range(exec, phases), KOKKOS_LAMBDA(std::int64_t k) {
          double const own = cycles + (static_cast<double>(k) + 0.5) / phases;
          stimulus(k) = (own - math::floor(own)) * cycle_ms < 2 && voltage(k) < -20 ? 60 : 0;
          ids(k) = k;
        });
    paced->advance(exec, {voltage, stimulus, ids, 0, phases, step});
  }
  auto const after = to_host(exec, voltage);
  double change_mV = 0;
  for (std::size_t k = 0; k < before.size(); ++k)
    change_mV += std::abs(after[k] - before[k]) / phases;
  if (!(after.back() < -60 && change_mV < 10))
    throw InputError(text("the cells cannot follow a cycle of ", cycle_ms, " ms; make it longer"));
  auto const states = paced->save(exec);
  Kokkos::parallel_for(
      "kordis::study::take_phases", range(exec, length(phase)), KOKKOS_LAMBDA(std::int64_t i) {
        double const turns = phase(i) / (2 * pi);
        if (!(math::fabs(turns) < 1e9)) return;
        int const k = static_cast<int>((turns - math::floor(turns)) * phases) % phases;
        for (int c = 0; c < state.voltage.extent_int(1); ++c) state.voltage(i, c) = voltage(k);
        for (int c = 0; c < states.extent_int(1) && c < state.cells.extent_int(1); ++c)
          state.cells(i, c) = states(k, c);
      });
  tissue.load(exec, state);
}

}  // namespace kordis
