#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/long_work.hpp"
#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/trace_pictures.hpp"
#include "kordis/cases/monodomain/detail/traces.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/ecg/intervals.hpp"
#include "kordis/parallel/devices.hpp"
#include "kordis/pictures/ecg_paper.hpp"

namespace kordis::detail {

inline LeadFieldOptions lead_field_options(CasePlan const& plan) {
  return {plan.given.ecg.bath_S_per_m, plan.given.ecg.electrode_radius_mm, plan.sections()};
}

/// Collective, and once only, as is a call of the result for each of the plan's electrodes.
template <class Exec>
typename LeadFieldSampler<Exec>::Fields electrode_fields(Exec const& exec, CasePlan const& plan,
                                                         TissueDomain<Exec>& domain) {
  auto const in_body =
      plan.body.names.empty() ? decltype(domain.weights_in_body())() : domain.weights_in_body();
  return [exec, &plan, in_body, in_bath = domain.take_lead_field(),
          comm = domain.partition().communicator()](std::int64_t k,
                                                    Array<double, Exec> const& weights) {
    check_collectively(comm, [&] {
      if (k < static_cast<std::int64_t>(plan.body.names.size()))
        return copy_rows(exec, Kokkos::subview(in_body, Kokkos::ALL, k), weights);
      in_bath(plan.electrodes[k].position_mm, lead_field_options(plan), weights);
    });
  };
}

/// Collective, and once only. Samples the potentials at the case's electrodes.
template <class Exec>
typename AnyTissue<Exec>::Sampler ecg_sampler(Exec const& exec, CasePlan const& plan,
                                              TissueDomain<Exec>& domain,
                                              AnyTissue<Exec> const& tissue,
                                              cases::Reporter const& reporter) {
  auto const& electrodes = plan.electrodes;
  auto const count = static_cast<std::int64_t>(electrodes.size());
  auto const& comm = tissue.layout().comm;
  int const sharing = ranks_sharing_memory(exec, comm);
  check_collectively(comm, [&] {
    require_memory(exec, text("the ECG at ", count, " electrodes"),
                   static_cast<double>(sizeof(float) * count * tissue.layout().owned) * sharing,
                   "Use fewer electrodes, or more machines", sharing);
  });
  auto const options = lead_field_options(plan);
  auto const field = electrode_fields(exec, plan, domain);
  LongWork work(comm, reporter, "finding the electrodes' lead fields");
  constexpr double radius_in_spacings = 1.5;  // a smaller ball tells nodes from the gaps between
  std::vector<std::string> unresolved;
  double coarsest_mm = 0;
  auto const write_field = [&](std::int64_t k, Array<double, Exec> const& weights) {
    auto const& position = electrodes[k].position_mm;
    field(k, weights);
    bool const is_on_skin = k < static_cast<std::int64_t>(plan.body.names.size());
    double const spacing_mm =
        is_on_skin
            ? 0
            : all_reduce(comm, spacing_at_electrode(exec, tissue.layout().positions, vec(position)),
                         Reduction::max);
    if (radius_in_spacings * spacing_mm > options.electrode_radius_mm) {
      unresolved.push_back(electrodes[k].name);
      coarsest_mm = std::max(coarsest_mm, spacing_mm);
    }
    work.reached(static_cast<double>(k + 1) / static_cast<double>(count));
  };
  auto sampler = tissue.ecg_sampler(exec, count, write_field);
  if (!unresolved.empty()) {
    reporter.warning(
        text("the electrode ", unresolved.front(),
             unresolved.size() > 1 ? text(" and ", unresolved.size() - 1, " more") : "", " touch",
             unresolved.size() > 1 ? "" : "es", " tissue whose nodes are ", coarsest_mm,
             " mm apart, so peaks there depend on where the nodes are. Refine the "
             "mesh, or raise ecg.electrode_radius_mm to twice that"));
  }
  return sampler;
}

/// On rank 0. Measures any twelve leads, and writes the ECG's files if there is a folder.
inline void report_ecg(CasePlan const& plan, EcgColumns const& columns, cases::Traces const& traces,
                       std::optional<Path> const& folder, cases::Reporter const& reporter,
                       cases::Summary& summary) {
  std::vector<std::array<double, 12>> leads(columns.has_twelve() ? traces.time_ms.size() : 0);
  for (std::size_t i = 0; i < leads.size(); ++i) {
    for (std::size_t k = 0; k < 12; ++k) leads[i][k] = traces.columns[k][i];
  }
  std::string caption;
  if (!leads.empty()) {
    // An eikonal front is already there at the time of its stimulus, which may be the first sample.
    auto from_rest = leads;
    if (plan.is_eikonal) from_rest.front() = {};
    auto const found = measure_intervals(traces.time_ms, from_rest);
    summary["ecg"] = {{"onset_ms", found.onset_ms},
                      {"qrs_ms", found.qrs_ms},
                      {"qt_ms", found.qt_ms},
                      {"axis_deg", found.axis_deg}};
    auto const words = [](double value, char const* unit) {
      return std::isnan(value) ? "unknown" : text(std::lround(value), unit);
    };
    caption = text("QRS ", words(found.qrs_ms, " ms"), ", QT ", words(found.qt_ms, " ms"),
                   ", axis ", words(found.axis_deg, " degrees"));
    reporter.note(caption);
  }
  if (!folder) return;
  write_traces(traces, *folder / "ecg.csv");
  if (!leads.empty() && !plan.body.names.empty()) {
    io::write_ecg_paper(*folder / "ecg.png", traces.time_ms, leads, caption);
  } else {
    write_ecg_plot(*folder / "ecg.png", traces, columns.has_twelve());
  }
  if (!plan.body.names.empty() && plan.given.ecg.lead_fields.empty())
    write_lead_fields(*folder / "lead_fields.vtu", plan.body);
}

}  // namespace kordis::detail
