#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kordis/cells/population.hpp"
#include "kordis/tissue/detail/region_values.hpp"
#include "kordis/tissue/detail/regional_population.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis {

/// One population for a `Monodomain` on `diffusion`, out of several. `regions` has the number of a
/// population for each local point, or for each tet with finite volumes. A negative number means
/// no cell, and suits a point that conducts to no other. A variable is NaN where a model lacks it.
/// Not collective.
/// \throws InputError for a number past the populations, or a null one
template <class Exec, class Real, class Regions>
std::unique_ptr<Population<Exec, Real>> make_regions(
    Exec const& exec, Diffusion<Exec, Real> const& diffusion, Regions const& regions,
    std::vector<std::unique_ptr<Population<Exec, Real>>> populations) {
  static_assert(detail::usable_views<Exec, 1, Regions>);
  return detail::combine_regions(exec, diffusion.scheme().layout(),
                                 detail::converted<int>(exec, "kordis::tissue::regions", regions),
                                 std::move(populations));
}

/// A new view of the entries of `values` for the cells that `make_regions` gives population number
/// `region`, in their order, as `CellFactors` needs them. `values` has the length of `regions`. If
/// one population has all cells, pass zeros as `regions`. Not collective.
/// \throws InputError if a length does not fit `diffusion`
template <class Exec, class Real, class Regions, class Values>
Kokkos::View<double*, typename Exec::memory_space> values_in_region(
    Exec const& exec, Diffusion<Exec, Real> const& diffusion, Regions const& regions, int region,
    Values const& values) {
  static_assert(detail::usable_views<Exec, 1, Regions, Values>);
  return detail::in_region(exec, diffusion.scheme().layout(), regions, region, values);
}

}  // namespace kordis
