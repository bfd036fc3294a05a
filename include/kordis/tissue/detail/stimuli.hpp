#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/growing_array.hpp"
#include "kordis/core/detail/search.hpp"
#include "kordis/core/detail/steps.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/tissue/stimulus.hpp"

namespace kordis::detail {

inline std::vector<double> pulse_starts_ms(Pulse const& pulse) {
  std::vector<double> starts{pulse.start_ms};
  for (double const interval : pulse.intervals_ms) starts.push_back(starts.back() + interval);
  return starts;
}

/// A pulse, in steps.
struct PulseSpan {
  double start;
  double end;
};

inline std::vector<PulseSpan> pulse_spans(Pulse const& pulse, double dt_ms) {
  std::vector<PulseSpan> spans;
  for (double const start_ms : pulse_starts_ms(pulse))
    spans.push_back({in_steps(start_ms, dt_ms), in_steps(start_ms + pulse.duration_ms, dt_ms)});
  return spans;
}

/// The share of a step that the spans from `first` up to `last` cover. They are in order.
KORDIS_INLINE double share_of_step(PulseSpan const* spans, std::int64_t first, std::int64_t last,
                                   double now) {
  auto k = partition_point(first, last, [&](std::int64_t j) { return spans[j].end <= now; });
  double share = 0;
  for (; k < last && spans[k].start < now + 1; ++k)
    share += math::fmin(now + 1, spans[k].end) - math::fmax(now, spans[k].start);
  return share;
}

/// Whether any of those spans acts in the `count` steps from `step` on.
KORDIS_INLINE bool acts_in_steps(PulseSpan const* spans, std::int64_t first, std::int64_t last,
                                 double now, double count) {
  auto const k = partition_point(first, last, [&](std::int64_t j) { return spans[j].end <= now; });
  return k < last && spans[k].start < now + count;
}

/// A stimulus, whose pulses are a run of all the stimuli's spans, in order.
struct StimulusSite {
  std::int64_t first_span;
  std::int64_t last_span;
  double value;  ///< A/F, or mV if it `holds`
  bool holds;
  double latest;  ///< of its cells' delays, in steps
};

/// One cell under one site. Those of a cell form a chain, in the order of the sites.
struct StimulusLink {
  std::int32_t cell;
  std::int32_t site;
  std::int64_t next;  ///< or -1
  bool is_first;
  double delay;  ///< in steps
};

inline void require_valid(Pulse const& pulse) {
  require_not_negative("a stimulus' start", pulse.start_ms);
  require_positive("a stimulus' duration", pulse.duration_ms);
  if (!std::isfinite(pulse.amplitude_A_per_F))
    throw InputError("a stimulus' amplitude must be finite");
  if (!(std::abs(pulse.voltage_mV.value_or(0)) <= 200))
    throw InputError("a stimulus' voltage must be between -200 and 200 mV");
  for (double const interval : pulse.intervals_ms) {
    if (interval >= pulse.duration_ms && std::isfinite(interval)) continue;
    throw InputError(text("an interval of ", interval, " ms is shorter than the pulse's ",
                          pulse.duration_ms, " ms"));
  }
}

/// The stimulus current in each cell. One launch serves all sites, and only in the steps where a
/// current changes or a voltage is held.
template <class Exec, class Real>
class Stimuli {
 public:
  Stimuli(Exec const& exec, std::int64_t cells, double dt_ms)
      : dt_ms_(dt_ms),
        current_(zeros<Array<Real, Exec>>(exec, "kordis::tissue::stimulus", cells)),
        last_link_(zeros<Array<std::int64_t, Exec>>(exec, "kordis::tissue::last_link", cells)) {}

  /// `delays_ms` is empty, or has an entry for each of `cells`.
  void add(Exec const& exec, Array<std::int32_t, Exec> const& cells, Pulse const& pulse,
           Array<double, Exec> const& delays_ms = {}) {
    if (length(cells) == 0) return;
    double const dt_ms = dt_ms_;
    double latest = 0;
    if (length(delays_ms) > 0)
      latest = best_of(
                   exec, length(cells), 0,
                   KOKKOS_LAMBDA(std::int64_t i) { return delays_ms(i) / dt_ms; })
                   .score;
    auto const spans = pulse_spans(pulse, dt_ms_);
    host_spans_.insert(host_spans_.end(), spans.begin(), spans.end());
    host_sites_.push_back({spans_.size(), static_cast<std::int64_t>(host_spans_.size()),
                           pulse.voltage_mV.value_or(pulse.amplitude_A_per_F),
                           pulse.voltage_mV.has_value(), latest});
    applied_.push_back(0);
    auto const site = static_cast<std::int32_t>(sites_.size());
    spans_.append(exec, spans);
    sites_.append(exec, {host_sites_.back()});

    std::int64_t const first = links_.size();
    links_.extend(exec, length(cells));
    auto const links = links_.view();
    auto const last = last_link_;
    Kokkos::parallel_for(
        "kordis::tissue::link_stimulus", range(exec, length(cells)), KOKKOS_LAMBDA(std::int64_t i) {
          std::int64_t const before = last(cells(i)) - 1;
          links(first + i) = {cells(i), site, -1,
                              before<0, length(delays_ms)> 0 ? delays_ms(i) / dt_ms : 0};
          if (before >= 0) links(before).next = first + i;
          last(cells(i)) = first + i + 1;
        });
  }

  /// Holds voltages, and returns the currents: none if no cell on this rank has one.
  Array<Real const, Exec> apply(Exec const& exec, Array<Real, Exec> const& voltage,
                                std::int64_t step) {
    bool is_due = false;
    bool has_current = false;
    for (std::size_t k = 0; k < host_sites_.size(); ++k) {
      auto const& site = host_sites_[k];
      auto const* const spans = host_spans_.data();  // host
      auto const now = static_cast<double>(step);
      double share = share_of_step(spans, site.first_span, site.last_span, now);
      if (site.latest > 0)
        share = acts_in_steps(spans, site.first_span, site.last_span, now - site.latest,
                              site.latest + 1)
                    ? 1
                    : 0;
      is_due = is_due || (site.holds ? share > 0 : share != applied_[k] || share * site.latest > 0);
      has_current = has_current || (share > 0 && !site.holds);
      applied_[k] = share;
    }
    if (is_due) rewrite(exec, voltage, step);
    return has_current ? current_ : Array<Real, Exec>{};
  }

  /// Sets `marks` to `value` in the cells that have a pulse in the `count` steps from `step` on.
  void mark(Exec const& exec, std::int64_t step, int count, Array<Real, Exec> const& marks,
            Real value) const {
    auto const* const on_host = host_spans_.data();  // host
    if (std::none_of(host_sites_.begin(), host_sites_.end(), [&](auto const& site) {
          return acts_in_steps(on_host, site.first_span, site.last_span,
                               static_cast<double>(step) - site.latest, count + site.latest);
        })) {
      return;
    }
    auto const links = links_.view();
    auto const sites = sites_.view();
    PulseSpan const* const spans = device_pointer<Exec>(spans_.view());
    Kokkos::parallel_for(
        "kordis::tissue::mark_stimulated", range(exec, length(links)),
        KOKKOS_LAMBDA(std::int64_t k) {
          StimulusSite const site = sites(links(k).site);
          if (acts_in_steps(spans, site.first_span, site.last_span,
                            static_cast<double>(step) - links(k).delay, count))
            marks(links(k).cell) = value;
        });
  }

  // nvcc wants functions that hold kernels to be public.

  void rewrite(Exec const& exec, Array<Real, Exec> const& voltage, std::int64_t step) const {
    auto const links = links_.view();
    auto const sites = sites_.view();
    PulseSpan const* const spans = device_pointer<Exec>(spans_.view());
    auto const current = current_;
    Kokkos::parallel_for(
        "kordis::tissue::stimulate", range(exec, length(links)), KOKKOS_LAMBDA(std::int64_t first) {
          if (!links(first).is_first) return;
          Real sum = 0;
          for (std::int64_t k = first; k >= 0; k = links(k).next) {
            StimulusSite const site = sites(links(k).site);
            double const share = share_of_step(spans, site.first_span, site.last_span,
                                               static_cast<double>(step) - links(k).delay);
            if (site.holds && share > 0) voltage(links(k).cell) = static_cast<Real>(site.value);
            if (!site.holds) sum += static_cast<Real>(share * site.value);
          }
          current(links(first).cell) = sum;
        });
  }

 private:
  double dt_ms_;
  Array<Real, Exec> current_;
  Array<std::int64_t, Exec> last_link_;  ///< of each cell, counted from 1
  GrowingArray<StimulusLink, Exec> links_;
  GrowingArray<StimulusSite, Exec> sites_;
  GrowingArray<PulseSpan, Exec> spans_;
  std::vector<StimulusSite> host_sites_;
  std::vector<PulseSpan> host_spans_;
  std::vector<double> applied_;  ///< each site's share in the last step
};

}  // namespace kordis::detail
