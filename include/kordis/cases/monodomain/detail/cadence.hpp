#pragma once

#include <algorithm>
#include <cstdint>

#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

/// Steps at which something is done: every `interval` from `first` to `last`.
struct Cadence {
  static constexpr std::int64_t never = std::int64_t{1} << 60U;
  std::int64_t interval = 0;
  std::int64_t first = 0;
  std::int64_t last = never;

  std::int64_t after(std::int64_t step) const {
    if (interval == 0) return never;
    std::int64_t const next = step < first ? first : step + interval - (step - first) % interval;
    return next <= last ? next : never;
  }
  bool has(std::int64_t step) const { return after(step - 1) == step; }

  /// Both ends count.
  std::int64_t count(std::int64_t from, std::int64_t to) const {
    std::int64_t const next = after(from - 1);
    return interval == 0 || next > to ? 0 : (std::min(to, last) - next) / interval + 1;
  }
};

/// When the case's time series takes a frame.
inline Cadence frame_cadence(CasePlan const& plan) {
  auto const& output = plan.given.output;
  if (!output.series_interval_ms) return {};
  auto const step_at = [&](double time_ms) { return time_ms > 0 ? plan.steps_in(time_ms) : 0; };
  Cadence frames{plan.steps_in(*output.series_interval_ms)};
  if (!output.series_window_ms) return frames;
  frames.first = step_at((*output.series_window_ms)[0]);
  frames.last = step_at((*output.series_window_ms)[1]);
  return frames;
}

}  // namespace kordis::detail
