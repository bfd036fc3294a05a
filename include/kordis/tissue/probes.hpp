#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/growing_array.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/parallel/grid_block.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/tissue/detail/stencils.hpp"

namespace kordis {

/// Interpolates fields at fixed places. All calls that take an execution space are collective.
/// For the traces of a running tissue, give these to a `ProbeSampler`.
template <class Exec>
class Probes {
 public:
  /// With no places yet, for fields at the local points of `partition`.
  explicit Probes(Partition const& partition)
      : comm_(partition.communicator()), points_(partition.local_points()) {}

  /// Adds a place in this rank's (n, 3) `points` and (m, 4) `tets`. One just outside the mesh is
  /// moved onto it.
  /// \throws InputError on all ranks if it is farther out than a tet's size
  template <class Points, class Tets>
  void add(Exec const& exec, Points const& points, Tets const& tets, Point const& position_mm) {
    detail::require_simplices<Exec>(points, tets);
    auto const target = detail::vec(position_mm);
    auto const places =
        detail::all_gather(comm_, detail::nearest_place(exec, points, tets, target));
    auto const nearest =
        std::min_element(places.begin(), places.end(),
                         [](auto const& a, auto const& b) { return a.distance < b.distance; });
    if (!(nearest->distance <= nearest->tet_size)) {
      throw InputError(detail::text("the probe at ", target, " is about ", nearest->distance,
                                    " mm outside the mesh"));
    }
    bool const is_mine = nearest - places.begin() == comm_.rank();
    keep(exec, is_mine ? nearest->stencil : detail::Stencil{});
  }

  /// The same on a grid, where a place may be up to one spacing outside.
  void add(Exec const& exec, GridBlock const& block, Point const& position_mm) {
    keep(exec, detail::grid_stencil(block.shape(), position_mm));
  }

  /// The field's value at each probe in the order added, on every rank. Allocates no view.
  /// \throws InputError unless `field` has an entry for each local point
  template <class Field>
  std::vector<double> sample(Exec const& exec, Field const& field) const {
    static_assert(detail::usable_views<Exec, 1, Field>);
    detail::require_extent("field", field, 0, points_);
    auto const stencils = stencils_.view();
    auto const sums = sums_.view();
    Kokkos::parallel_for(
        "kordis::tissue::sample", detail::range(exec, detail::length(stencils)),
        KOKKOS_LAMBDA(std::int64_t probe) {
          auto const& stencil = stencils(probe);
          sums(probe) = 0;
          for (int k = 0; k < stencil.count; ++k) {
            // A corner without weight may hold NaN, as an activation map does.
            if (stencil.weight[k] > 0) sums(probe) += stencil.weight[k] * field(stencil.point[k]);
          }
        });
    auto values = detail::to_host(exec, sums);
    detail::sum_over_ranks(comm_, values);
    return values;
  }

  /// How many places have been added.
  std::int64_t size() const { return stencils_.size(); }

  /// \cond
  detail::Array<detail::Stencil, Exec> stencils() const { return stencils_.view(); }
  /// \endcond

 private:
  void keep(Exec const& exec, detail::Stencil const& stencil) {
    stencils_.append(exec, {stencil});
    sums_.extend(exec, 1);
  }

  Communicator comm_;
  std::int64_t points_;
  detail::GrowingArray<detail::Stencil, Exec> stencils_;
  detail::GrowingArray<double, Exec> sums_;
};

}  // namespace kordis
