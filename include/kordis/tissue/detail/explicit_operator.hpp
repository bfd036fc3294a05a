#pragma once

#include "kordis/sparse/detail/sliced_ell.hpp"

namespace kordis::detail {

/// dV/dt = (I + C) A V. Rows of both sum to zero, so the diagonals are implied by differences.
template <class Exec, class Real>
struct ExplicitOperator {
  SlicedEll<Exec, Real> rates;  ///< A = -inv(L) K, where L is the lumped mass
  /// C = I - inv(L) M, the first term of the series for the inverse of the consistent mass M.
  SlicedEll<Exec, Real> correction = {};
  bool is_corrected = false;
};

}  // namespace kordis::detail
