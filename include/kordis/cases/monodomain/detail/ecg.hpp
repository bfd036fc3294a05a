#pragma once

#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"

namespace kordis::detail {

/// Collective. Samples the potentials at the case's electrodes.
template <class Exec>
typename AnyTissue<Exec>::Sampler ecg_sampler(Exec const& exec, CasePlan const& plan,
                                              TissueDomain<Exec>& /*domain*/,
                                              AnyTissue<Exec> const& tissue,
                                              cases::Reporter const& /*reporter*/) {
  std::vector<Point> electrodes;
  for (auto const& one : plan.given.electrodes) electrodes.push_back(one.position_mm);
  EcgOptions bath;
  bath.bath_S_per_m = plan.given.ecg.bath_S_per_m;
  return tissue.ecg_sampler(exec, plan.tissues().front(), electrodes, bath);
}

}  // namespace kordis::detail
