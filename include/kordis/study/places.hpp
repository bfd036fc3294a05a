#pragma once

// A place is selected by starting from the whole mesh and narrowing it with any number of keep_*
// calls. Unless one says otherwise, it allocates nothing, and may return before its kernel ends.

#include <cstdint>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/grid_block.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/tissue/stimulus.hpp"

namespace kordis {

/// A part of one rank's mesh: 1 for what is in it, and 0 for the rest. Copies share their views.
template <class Exec>
struct Selection {
  /// On the device.
  using Marks = Kokkos::View<std::uint8_t*, typename Exec::memory_space>;

  Marks points;  ///< (local points), as `Monodomain::add_stimulus_at` takes them
  /// (local tets); or on a grid (local points), as a voxel has the number of its lowest node.
  /// Empty this view if only the points matter, which saves most of the work.
  Marks elements;
};

/// A new selection of all of (n, 3) `points` and (m, 4) `tets`. Not collective.
/// \throws InputError if a tet's corner is not among the points
template <class Exec, class Points, class Tets>
Selection<Exec> select_all(Exec const& exec, Points const& points, Tets const& tets);

/// A new selection of all nodes and voxels of a block. Not collective.
template <class Exec>
Selection<Exec> select_all(Exec const& exec, GridBlock const& block);

/// Keeps the points at which `shape` is true, and the tets at whose centre it is. It is called in a
/// kernel with a `Vec3<double>` in mm, as a `Box` or a `Sphere` can be. Not collective.
/// \throws InputError if the extents do not fit the selection
template <class Exec, class Points, class Tets, class Shape>
void keep_inside(Exec const& exec, Points const& points, Tets const& tets, Shape const& shape,
                 Selection<Exec> const& selection);

/// The same for the nodes and voxels of a grid.
template <class Exec, class Shape>
void keep_inside(Exec const& exec, GridBlock const& block, Shape const& shape,
                 Selection<Exec> const& selection);

/// Keeps the tets whose entry in `tags` (m) is among `wanted`, and the corners of such tets on any
/// rank. Collective, and allocates.
/// \throws InputError on all ranks if the extents do not fit the selection
template <class Exec, class Tets, class Tags>
void keep_tagged(Exec const& exec, Tets const& tets, Partition const& partition, Tags const& tags,
                 std::vector<int> const& wanted, Selection<Exec> const& selection);

/// Keeps the points at which `marks` (n) is not zero, such as those of a surface, and the tets that
/// have such a corner. Not collective.
/// \throws InputError if the extents do not fit the selection
template <class Exec, class Tets, class Marks>
void keep_marked(Exec const& exec, Tets const& tets, Marks const& marks,
                 Selection<Exec> const& selection);

/// Keeps the points at which `field` (n) is from `low` to `high`, and the tets at whose centre it
/// is. Both ends reach `slack` further, by default the solver's error in a ventricular coordinate.
/// NaN is in no range. Not collective.
/// \throws InputError if the extents do not fit the selection
template <class Exec, class Tets, class Field>
void keep_in_range(Exec const& exec, Tets const& tets, Field const& field, double low, double high,
                   Selection<Exec> const& selection, double slack = 1e-4);

/// Keeps the tets whose entry in `field` (m) is from `low` to `high`, and the corners of such tets
/// on any rank. Collective, and allocates.
/// \throws InputError on all ranks if the extents do not fit the selection
template <class Exec, class Tets, class Field>
void keep_tets_in_range(Exec const& exec, Tets const& tets, Partition const& partition,
                        Field const& field, double low, double high,
                        Selection<Exec> const& selection);

/// As `keep_in_range`, for an angle that rises from `from_deg` to `to_deg`, and may wrap round, as
/// 330 to 30 does. `angles` is (n) in degrees, or (n, 2) with a multiple of their cosines and
/// sines.
template <class Exec, class Tets, class Angles>
void keep_in_sector(Exec const& exec, Tets const& tets, Angles const& angles, double from_deg,
                    double to_deg, Selection<Exec> const& selection);

/// Keeps the points whose entry in `labels` (n), such as an AHA segment, is among `wanted`. A tet
/// has the label of its first corner. Not collective. Allocates.
/// \throws InputError if the extents do not fit the selection
template <class Exec, class Tets, class Labels>
void keep_labelled(Exec const& exec, Tets const& tets, Labels const& labels,
                   std::vector<int> const& wanted, Selection<Exec> const& selection);

/// Whether the selection holds an element on any rank. Collective, and waits for the device.
template <class Exec>
bool has_elements(Exec const& exec, Communicator const& comm, Selection<Exec> const& selection);

}  // namespace kordis

#include "kordis/study/detail/places_definitions.hpp"
