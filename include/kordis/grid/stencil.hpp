#pragma once

#include "kordis/core/error.hpp"

namespace kordis {

/// Daubechies' connection coefficients. The derivative at i is the sum, for k from 1 to `radius`,
/// of `weights[k - 1] (u[i + k] - u[i - k]) / h`. It is exact up to degree 2 genus.
struct DerivativeStencil {
  int radius = 1;              ///< in voxels
  double weights[12] = {0.5};  ///< zero beyond the radius
};

/// Genus 1 is the central difference. From 2 to 7 the radius is 2 genus - 2.
/// \throws InputError for any other genus
inline DerivativeStencil wavelet_stencil(int genus);

}  // namespace kordis

#include "kordis/grid/detail/wavelets.hpp"
