#pragma once

// Regions are labels, one for each element or point: 0 for the usual tissue, a region's number from
// 1, or no_tissue. They are held in the caller's rank-1 views of any signed integer type.

#include <cstdint>
#include <vector>

#include "kordis/study/places.hpp"
#include "kordis/tissue/conductivity.hpp"

namespace kordis {

/// The label of scar: an element that does not conduct, or a point without a cell.
inline constexpr std::int32_t no_tissue = -1;

/// Scar that is scattered at random. It is a hash of the seed and the element, so the pattern is
/// the same on any ranks, and a higher share only adds to it.
struct Fibrosis {
  double share = 0;    ///< of the elements that it takes, from 0 to 1; 1 makes solid scar
  int seed = 0;        ///< of the pattern
  double size_mm = 0;  ///< above 0, it takes whole cubes of this side, on any mesh

  /// Whether it takes the element with this global id, whose centre is here. For any kernel.
  KORDIS_INLINE bool takes(std::int64_t id, Vec3<double> const& centre_mm) const;
};

/// Sets `labels` to `label` where `marks`, of the same length, is not zero. Scar stays scar.
/// Not collective. Allocates nothing.
/// \throws InputError if the lengths differ
template <class Exec, class Marks, class Labels>
void set_region(Exec const& exec, Marks const& marks, int label, Labels const& labels);

/// Makes scar of the marked tets that `fibrosis` takes. Not collective. Allocates nothing.
///
/// \param exec     where the views are
/// \param points   (n, 3), in mm
/// \param tets     (m, 4)
/// \param ids      (m), each tet's global id
/// \param marks    (m), not zero where there is fibrosis, as `Selection::elements`
/// \param fibrosis its pattern
/// \param labels   (m), changed
/// \throws InputError if the extents disagree, or the share or size is out of range
template <class Exec, class Points, class Tets, class Ids, class Marks, class Labels>
void add_fibrosis(Exec const& exec, Points const& points, Tets const& tets, Ids const& ids,
                  Marks const& marks, Fibrosis const& fibrosis, Labels const& labels);

/// The same for the voxels of a grid, each of which has the place and id of its lowest node.
template <class Exec, class Marks, class Labels>
void add_fibrosis(Exec const& exec, GridBlock const& block, Marks const& marks,
                  Fibrosis const& fibrosis, Labels const& labels);

/// Sets `point_labels` (n) to `no_tissue` where all tets around a point, on all ranks, have that in
/// `element_labels` (m). `make_regions` then puts no cell there. Collective.
/// \throws InputError on all ranks if the extents disagree
template <class Exec, class Tets, class ElementLabels, class PointLabels>
void remove_cells_in_scar(Exec const& exec, Tets const& tets, Partition const& partition,
                          ElementLabels const& element_labels, PointLabels const& point_labels);

/// The same on a grid, where both views have an entry for each local point.
template <class Exec, class ElementLabels, class PointLabels>
void remove_cells_in_scar(Exec const& exec, GridBlock const& block,
                          ElementLabels const& element_labels, PointLabels const& point_labels);

/// Each element's diffusivities by its label, to hand to a `FiberDiffusivity` or a
/// `HelixDiffusivity` inside a kernel.
template <class Labels, class Scales = Kokkos::View<double const* [3], Kokkos::LayoutRight,
                                                    typename Labels::memory_space>>
class RegionDiffusivities {
 public:
  /// Label k has `regions[k]`, and no label may be past them. It keeps the view `labels`, which may
  /// be empty if all are 0, and the view `scales`, which is empty or (m, 3) and multiplies each
  /// element's along fiber, sheet and normal. Not collective.
  /// \throws InputError as `diffusivities` does, if there are no regions, or if extents disagree
  template <class Exec>
  RegionDiffusivities(Exec const& exec, std::vector<TissueProperties> const& regions,
                      Labels const& labels, Scales const& scales = {});

  /// Along fiber, sheet and normal, in mm^2/ms. They are zero in scar, which takes a voxel out of a
  /// grid. Leave tets of scar out of the mesh instead, so that they have no mass.
  KORDIS_INLINE Vec3<double> operator()(std::int64_t element) const {
    auto const d = table_(1 + (labels_.extent(0) > 0 ? labels_(element) : 0));
    if (scales_.extent(0) == 0) return d;
    return {d.x * scales_(element, 0), d.y * scales_(element, 1), d.z * scales_(element, 2)};
  }

 private:
  Kokkos::View<Vec3<double>*, typename Labels::memory_space> table_;
  Labels labels_;
  Scales scales_;
};

}  // namespace kordis

#include "kordis/study/detail/regions_definitions.hpp"
