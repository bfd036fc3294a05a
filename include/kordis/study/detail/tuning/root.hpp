#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

namespace kordis::detail {

/// Where the search for a conductivity may go, and when it ends.
struct RootLimits {
  double lowest;
  double highest;
  double tolerance;  ///< of the velocity, as a share
};

/// The conductivity at which `velocity(sigma)` is `wanted`. The velocity rises with it, is 0 where
/// conduction blocks, and may jump; if there is no root, the nearest conductivity that conducts is
/// returned. Secant steps in logarithms find a bracket, and never leave it.
/// `power` is d ln(velocity) / d ln(sigma), which one search hands to the next.
inline double find_conductivity(std::function<double(double)> const& velocity, double wanted,
                                double sigma, RootLimits const& limits, double& power) {
  struct Trial {
    double sigma;
    double miss;  ///< ln(velocity / wanted)
  };
  constexpr int most_trials = 60;
  constexpr int before_bisection = 5;
  constexpr double clear_of_block = 1.02;
  std::optional<Trial> slow;
  std::optional<Trial> fast;
  std::optional<Trial> last;
  for (int trial = 0; trial < most_trials; ++trial) {
    double const found = velocity(sigma);
    if (std::abs(found / wanted - 1) <= limits.tolerance) return sigma;
    bool const conducts = found > 0;
    Trial const now{sigma, conducts ? std::log(found / wanted) : -HUGE_VAL};
    (now.miss < 0 ? slow : fast) = now;
    if (conducts && last)
      power = std::clamp((now.miss - last->miss) / std::log(sigma / last->sigma), 0.05, 20.0);
    if (conducts) last = now;
    double next = sigma * (conducts ? std::clamp(std::exp(-now.miss / power), 0.4, 2.5) : 2);
    if (slow && fast) {
      if (fast->sigma < (1 + limits.tolerance / 2) * slow->sigma) break;
      bool const is_due = trial >= before_bisection && trial % 2 == 1;
      if (is_due || next <= slow->sigma || next >= fast->sigma)
        next = std::sqrt(slow->sigma * fast->sigma);
    } else {
      next = std::clamp(next, std::min(sigma, limits.lowest), std::max(sigma, limits.highest));
      if (next == sigma) return sigma;
    }
    sigma = next;
  }
  if (!slow || !fast) return sigma;
  // At the very brink, the run itself might block where the trial did not.
  if (!std::isfinite(slow->miss)) return clear_of_block * fast->sigma;
  return -slow->miss < fast->miss ? slow->sigma : fast->sigma;
}

}  // namespace kordis::detail
