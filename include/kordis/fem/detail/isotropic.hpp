#pragma once

#include <cstdint>

#include "kordis/fem/tet.hpp"

namespace kordis::detail {

struct Isotropic {
  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t /*tet*/) const { return {}; }
};

}  // namespace kordis::detail
