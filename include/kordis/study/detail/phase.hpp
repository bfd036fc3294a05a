#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "kordis/core/detail/require.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/study/phase.hpp"

namespace kordis {

template <class Exec, class Voltages, class Phases>
void delay_phase(Exec const& exec, Voltages const& voltage, Voltages const& earlier,
                 double centre_mV, Phases const& phase) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Voltages, Phases>);
  require_extent("earlier", earlier, 0, length(voltage));
  require_extent("phase", phase, 0, length(voltage));
  Kokkos::parallel_for(
      "kordis::study::delay_phase", range(exec, length(phase)), KOKKOS_LAMBDA(std::int64_t v) {
        phase(v) = static_cast<ValueOf<Phases>>(
            math::atan2(earlier(v) - centre_mV, voltage(v) - centre_mV));
      });
}

template <class Exec, class Triangles, class Phases, class Charges>
void phase_charges(Exec const& exec, Triangles const& triangles, Phases const& phase,
                   Charges const& charges) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Triangles> && usable_views<Exec, 1, Phases, Charges>);
  require_shape("triangles", triangles, length(charges), 3);
  Kokkos::parallel_for(
      "kordis::study::phase_charges", range(exec, length(charges)), KOKKOS_LAMBDA(std::int64_t f) {
        double turns = 0;
        for (int k = 0; k < 3; ++k) {
          double const step =
              (double{phase(triangles(f, k))} - phase(triangles(f, (k + 1) % 3))) / (2 * pi);
          // Both triangles on an edge must round it alike.
          turns += step < 0 ? -math::floor(0.5 - step) : math::floor(0.5 + step);
        }
        charges(f) = static_cast<ValueOf<Charges>>(math::fabs(turns) < 2 ? turns : 0);
      });
}

template <class Exec, class Samples, class Frequencies>
void dominant_frequency(Exec const& exec, Samples const& samples, double interval_ms,
                        Frequencies const& frequency_Hz) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Samples> && usable_views<Exec, 1, Frequencies>);
  require_extent("frequency_Hz", frequency_Hz, 0, length(samples));
  int const count = samples.extent_int(1);
  if (count < 8 || !(interval_ms > 0 && interval_ms <= 20))
    throw InputError(text("a spectrum needs eight samples at most 20 ms apart, and has ", count,
                          " at ", interval_ms, " ms"));
  constexpr int batch = 16;
  double const step_Hz = std::min(0.25, 500 / (count * interval_ms));
  int const bins = static_cast<int>(19 / step_Hz) + 3;
  std::vector<double> hann(count);
  for (int t = 0; t < count; ++t) hann[t] = std::pow(std::sin(pi * (t + 0.5) / count), 2);
  std::vector<double> twice_cosines(bins + batch);
  for (int b = 0; b < bins + batch; ++b)
    twice_cosines[b] = 2 * std::cos(2 * pi * (1 + (b - 1) * step_Hz) * interval_ms / 1000);
  auto const window = to_device(exec, "kordis::study::window", hann);
  auto const turn = to_device(exec, "kordis::study::frequencies", twice_cosines);
  Kokkos::parallel_for(
      "kordis::study::dominant_frequency", range(exec, length(samples)),
      KOKKOS_LAMBDA(std::int64_t v) {
        double mean = 0;
        double swing = 0;
        for (int t = 0; t < count; ++t) {
          mean += window(t) * samples(v, t) * 2 / count;
          swing = math::fmax(swing, math::fabs(double{samples(v, t)} - samples(v, 0)));
        }
        double best = NAN;
        double peak = 0;
        double before = 0;
        double last = 0;
        for (int first = 0; first < bins && swing >= 10; first += batch) {
          // Goertzel's recurrence, for many frequencies at once.
          double now[batch] = {};
          double old[batch] = {};
          for (int t = 0; t < count; ++t) {
            double const value = window(t) * (samples(v, t) - mean);
            for (int b = 0; b < batch; ++b) {
              double const next = value + turn(first + b) * now[b] - old[b];
              old[b] = now[b];
              now[b] = next;
            }
          }
          for (int b = 0; b < batch && first + b < bins; ++b) {
            double const size =
                math::sqrt(now[b] * now[b] + old[b] * old[b] - turn(first + b) * now[b] * old[b]);
            if (first + b >= 2 && last > peak && last >= before && last > size) {
              peak = last;
              best = 1 +
                     step_Hz * (first + b - 2 + (size - before) / (2 * (2 * last - before - size)));
            }
            before = last;
            last = size;
          }
        }
        frequency_Hz(v) = static_cast<ValueOf<Frequencies>>(best);
      });
}

inline SingularityTracker::SingularityTracker(double reach_mm) : reach_mm_(reach_mm) {
  detail::require_positive("a track's reach", reach_mm);
}

inline void SingularityTracker::add_frame(std::vector<Sighting> found) {
  using Pair = std::tuple<double, std::size_t, std::size_t>;
  auto const gap_mm = [](Sighting const& a, Sighting const& b) {
    return norm(detail::vec(a.position_mm) - detail::vec(b.position_mm));
  };
  std::vector<Pair> pairs;
  for (std::size_t a = 0; a < found.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (found[a].charge != found[b].charge && gap_mm(found[a], found[b]) < reach_mm_ / 4)
        pairs.emplace_back(gap_mm(found[a], found[b]), a, b);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  for (auto const& [gap, a, b] : std::exchange(pairs, {})) {
    if (found[a].charge * found[b].charge != 0) found[a].charge = found[b].charge = 0;
  }

  for (std::size_t k = 0; k < open_.size(); ++k) {
    ++open_[k].missed;
    auto const& last = tracks_[open_[k].track].back();
    for (std::size_t a = 0; a < found.size(); ++a) {
      if (found[a].charge == last.charge && gap_mm(found[a], last) <= reach_mm_)
        pairs.emplace_back(gap_mm(found[a], last), k, a);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  for (auto const& [gap, k, a] : pairs) {
    if (open_[k].missed == 0 || found[a].charge == 0) continue;
    open_[k].missed = 0;
    tracks_[open_[k].track].push_back(found[a]);
    found[a].charge = 0;
  }
  open_.erase(
      std::remove_if(open_.begin(), open_.end(), [](Open const& one) { return one.missed > 2; }),
      open_.end());
  for (auto const& one : found) {
    if (one.charge == 0) continue;
    open_.push_back({tracks_.size(), 0});
    tracks_.push_back({one});
  }
}

}  // namespace kordis
