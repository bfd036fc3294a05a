#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/cases/detail/long_work.hpp"
#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/parallel/devices.hpp"

namespace kordis::detail {

/// Collective, and once only. Samples the potentials at the case's electrodes.
template <class Exec>
typename AnyTissue<Exec>::Sampler ecg_sampler(Exec const& exec, CasePlan const& plan,
                                              TissueDomain<Exec>& domain,
                                              AnyTissue<Exec> const& tissue,
                                              cases::Reporter const& reporter) {
  auto const& electrodes = plan.given.electrodes;
  auto const count = static_cast<std::int64_t>(electrodes.size());
  auto const& comm = tissue.layout().comm;
  int const sharing = ranks_sharing_memory(exec, comm);
  check_collectively(comm, [&] {
    require_memory(exec, text("the ECG at ", count, " electrodes"),
                   static_cast<double>(sizeof(float) * count * tissue.layout().owned) * sharing,
                   "Use fewer electrodes, or more machines", sharing);
  });
  LeadFieldOptions options;
  options.bath_S_per_m = plan.given.ecg.bath_S_per_m;
  options.electrode_radius_mm = plan.given.ecg.electrode_radius_mm;
  auto const field = domain.take_lead_field();
  LongWork work(comm, reporter, "finding the electrodes' lead fields");
  constexpr double radius_in_spacings = 1.5;  // a smaller ball tells nodes from the gaps between
  std::vector<std::string> unresolved;
  double coarsest_mm = 0;
  auto const write_field = [&](std::int64_t k, Array<double, Exec> const& weights) {
    auto const& position = electrodes[k].position_mm;
    double spacing_mm = 0;
    check_collectively(comm, [&] {
      field(position, options, weights);
      spacing_mm = spacing_at_electrode(exec, tissue.layout().positions, vec(position));
    });
    spacing_mm = all_reduce(comm, spacing_mm, Reduction::max);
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

}  // namespace kordis::detail
