#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/grid/stencil.hpp"

namespace kordis {
namespace detail {

/// The autocorrelation of the wavelet's filter, which is the weight of the odd node m when a
/// polynomial through 2 genus odd nodes is read at 0.
inline long double filter_autocorrelation(int genus, int m) {
  if (m % 2 == 0 || std::abs(m) >= 2 * genus) return m == 0 ? 1 : 0;
  long double weight = 1;
  for (int node = 1 - 2 * genus; node < 2 * genus; node += 2) {
    if (node != m) weight *= static_cast<long double>(node) / (node - m);
  }
  return weight;
}

/// Solves consistent equations, each a row that ends in its right-hand side, with one to spare.
inline void eliminate(std::vector<std::vector<long double>>& rows) {
  for (std::size_t c = 0; c + 1 < rows.size(); ++c) {
    auto const pivot = rows.begin() + static_cast<std::ptrdiff_t>(c);
    std::iter_swap(pivot, std::max_element(pivot, rows.end(), [c](auto const& a, auto const& b) {
                     return std::abs(a[c]) < std::abs(b[c]);
                   }));
    for (auto& row : rows) {
      if (&row == &*pivot) continue;
      long double const factor = row[c] / (*pivot)[c];
      for (std::size_t k = 0; k < row.size(); ++k) row[k] -= factor * (*pivot)[k];
    }
  }
}

}  // namespace detail

inline DerivativeStencil wavelet_stencil(int genus) {
  if (genus < 1 || genus > 7) {
    throw InputError(detail::text("the genus must be from 1 to 7, but is ", genus));
  }
  DerivativeStencil stencil;
  if (genus == 1) return stencil;
  int const radius = stencil.radius = 2 * genus - 2;
  // The refinement equation fixes the weights up to a factor, and the slope of a line fixes that.
  std::vector rows(radius + 1, std::vector<long double>(radius + 1));
  for (int k = 1; k <= radius; ++k) {
    for (int l = 1; l <= radius; ++l) {
      rows[l][k - 1] = 2 * detail::filter_autocorrelation(genus, 2 * l - k) -
                       2 * detail::filter_autocorrelation(genus, 2 * l + k) - (l == k ? 1 : 0);
    }
    rows[0][k - 1] = 2 * k;
  }
  rows[0][radius] = 1;
  detail::eliminate(rows);
  for (int k = 0; k < radius; ++k) {
    stencil.weights[k] = static_cast<double>(rows[k][radius] / rows[k][k]);
  }
  return stencil;
}

}  // namespace kordis
