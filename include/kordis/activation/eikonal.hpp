#pragma once

#include <cstdint>

#include "kordis/activation/detail/wavefront.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// Activation times from the eikonal equation, grad T . V grad T = 1, with linear elements. A
/// point's time is the least, over the faces opposite it, of the time at a place on the face plus
/// the travel time from there. The result does not depend on the threads or the ranks, to 1e-9 ms.
///
/// Times are in ms, in views (n) or (n, k) with a row for each local point. Each column is a set of
/// sources, and a device solves all at once. NaN stands for never. All calls are collective.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Eikonal {
 public:
  /// Keeps about 80 bytes for each element, and none of its arguments.
  ///
  /// \param exec      where to run
  /// \param points    (n, 3): this rank's, in mm
  /// \param elements  this rank's tets, triangles or segments, as fem/simplex.hpp describes.
  ///                  They may overlap, as the triangles of a fast layer on tets do.
  /// \param partition which points the ranks share
  /// \param squared_velocity is called in a kernel with an element's number, and gives its V as a
  ///                  `SymmetricTensor<double>` in mm^2/ms^2, as `FiberVelocity` does. 0 is scar.
  /// \throws InputError on all ranks for a wrong extent, a corner that is no point, or a tensor
  ///         that is neither zero nor positive
  template <class Points, class Elements, class Tensor>
  Eikonal(Exec const& exec, Points const& points, Elements const& elements, Partition partition,
          Tensor const& squared_velocity);

  /// Writes `times`, from the `starts` of the sources, which are NaN at other points. A source
  /// that a wave reaches first has that wave's time.
  /// \throws InputError on all ranks for a wrong extent
  template <class Starts, class Times>
  void solve(Exec const& exec, Starts const& starts, Times const& times) const;

  /// Lowers the `times` of an earlier solve by more sources, at the cost of what they change.
  template <class Starts, class Times>
  void add_sources(Exec const& exec, Starts const& starts, Times const& times) const;

  /// Which points the ranks share.
  Partition const& partition() const { return partition_; }

 private:
  Partition partition_;
  detail::TravelTimes<Exec> travel_;
};

/// The `squared_velocity` of each element, from its directions.
template <class Vectors>
class FiberVelocity {
 public:
  /// Keeps the views, which are (m, 3), or (1, 3) for one direction everywhere. `sheet` may be
  /// empty if the last two of the velocities along fiber, sheet and normal are equal.
  /// \throws InputError if a velocity is not positive, or a view that is needed has not 3 columns
  FiberVelocity(Point const& velocity_mm_per_ms, Vectors const& fiber, Vectors const& sheet = {})
      : fiber_(fiber), sheet_(sheet) {
    for (double const velocity : velocity_mm_per_ms)
      detail::require_positive("each velocity", velocity);
    auto const v = detail::vec(velocity_mm_per_ms);
    squared_ = {v.x * v.x, v.y * v.y, v.z * v.z};
    detail::require_extent("fiber", fiber, 1, 3);
    if (v.y != v.z)
      detail::require_shape("sheet", sheet, detail::length(sheet) == 1 ? 1 : detail::length(fiber),
                            3);
  }

  /// In mm^2/ms^2.
  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t element) const {
    auto const row = [&](Vectors const& view) {
      return detail::load_row<double>(view, view.extent(0) == 1 ? 0 : element);
    };
    return detail::orthotropic(squared_, row(fiber_),
                               squared_.y != squared_.z ? row(sheet_) : Vec3<double>{});
  }

 private:
  Vec3<double> squared_;
  Vectors fiber_;
  Vectors sheet_;
};

}  // namespace kordis

#include "kordis/activation/detail/eikonal.hpp"
