#pragma once

#include <cmath>

namespace kordis {

/// The share of a current that a drug leaves, by Hill's equation. `dose` and `ic50` have one unit.
inline double unblocked_share(double dose, double ic50, double hill = 1) {
  return 1 / (1 + std::pow(dose / ic50, hill));
}

}  // namespace kordis
