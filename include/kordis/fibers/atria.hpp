#pragma once

// Atrial fibers by the rule of Piersanti et al. 2021, doi:10.1016/j.cma.2020.113468. The elements
// are one atrium's tets or triangles, as fem/simplex.hpp describes.

#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/frames.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// Which atrium.
enum class Atrium {
  left,  ///< with the pulmonary veins
  right  ///< with the caval veins
};

/// Flags for a point of an atrium.
struct OnAtrium {
  /// Combine them with `|`.
  enum : std::uint8_t {
    ring = 1,          ///< of the mitral or the tricuspid valve
    first_veins = 2,   ///< the left pulmonary veins, or the superior caval vein
    second_veins = 4,  ///< the right pulmonary veins, or the inferior caval vein
    appendage = 8,     ///< its tip, or where it is cut off
    roof = 16,         ///< on the right, a line between the veins
    septal = 32        ///< on the right, the ring's half on the septum's side
  };
};

/// The columns of a view of an atrium's harmonic fields.
struct AtrialField {
  /// Index a row with these.
  enum : int {
    ab,  ///< 2 on the second veins, 1 on the ring, 0 on the first veins, and -1 on the appendage
    v,   ///< 1 on the second veins, and 0 on the first and on a right appendage
    r,   ///< 1 on the ring, and 0 on a left atrium's veins and appendage or a right one's roof
    w,   ///< on the right, 1 and -1 on the septal and the other half of the ring, and 0 on the roof
    count  ///< of columns
  };
};

/// The bundle of an element. The first four are on the left.
enum class AtrialBundle : std::uint8_t {
  mitral_ring = 1,    ///< around the valve
  left_veins,         ///< around them
  right_veins,        ///< likewise
  left_wall,          ///< the rest, with Bachmann's bundle
  tricuspid_ring,     ///< around the valve
  inferior_vein,      ///< around it
  superior_vein,      ///< likewise
  right_wall,         ///< the lateral wall
  crista_terminalis,  ///< from vein to vein
  intercaval,         ///< the roof
  upper_septum,       ///< next to that
  middle_septum,      ///< below that
  lower_septum,       ///< towards the ring
  isthmus             ///< the lower lateral wall, with the appendage
};

/// Where the fields part the bundles. Rings of bundles grow as their thresholds near 0.5.
struct AtrialThresholds {
  double mitral_ring = 0.65;    ///< of r
  double left_veins = 0.1;      ///< of v
  double right_veins = 0.65;    ///< of v
  double tricuspid_ring = 0.9;  ///< of r
  double right_wall = 0.55;     ///< of r
  double inferior_vein = 0.9;   ///< of v
  double superior_vein = 0.1;   ///< of v
  double crista_from = -0.18;   ///< of w
  double crista_to = -0.1;      ///< of w
  double intercaval = 0.135;    ///< of w
  double septum = 0.35;         ///< of w
};

/// Adds the roof and the septal half to a whole right atrium's `flags`, by the plane through the
/// middles of its ring and veins. Without an appendage, it takes the place on the lateral
/// wall that is farthest from those three. The mesh must not be mirrored. Runs on the host.
/// \throws InputError if the ring or a vein has no point, or the plane misses the roof
KORDIS_ONCE void mark_right_atrium(TetMesh const& mesh, std::vector<std::uint8_t>& flags);

/// Collective. Solves for an atrium's fields.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param elements  this rank's
/// \param partition which points the ranks share
/// \param side      which atrium it is
/// \param flags     (n): `OnAtrium` flags, which are merged between ranks
/// \param solver    such as `pcg_solver` or `muelu_solver`
/// \param fields    (n, 4), written, with the columns of `AtrialField`
/// \return the solves
/// \throws InputError for a wrong extent, if a flag but the appendage is on no point, or if a piece
///         of the mesh does not touch the ring
/// \throws RunError if a solve does not converge
template <class Exec, class Points, class Elements, class Flags, class Fields>
std::vector<FieldReport::Solve> solve_atrial_fields(
    Exec const& exec, Points const& points, Elements const& elements, Partition const& partition,
    Atrium side, Flags const& flags, LinearSolver<Exec> const& solver, Fields const& fields);

/// Collective. The direction across a thin wall of tets, with no need to tell its two sides apart.
///
/// \param exec      where to run
/// \param points    (n, 3): this rank's, in mm
/// \param tets      (m, 4): this rank's
/// \param partition which points the ranks share
/// \param faces     (f, 3): this rank's on the two sides of the wall, without those across it
/// \param solver    which carries their normals inward
/// \param normals   (m, 3), written: unit vectors of either sign
/// \throws InputError for a wrong extent
/// \throws RunError if a solve does not converge
template <class Exec, class Points, class Tets, class Faces, class Vectors>
void wall_normals(Exec const& exec, Points const& points, Tets const& tets,
                  Partition const& partition, Faces const& faces, LinearSolver<Exec> const& solver,
                  Vectors const& normals);

/// Each element's bundle, and its frame. The fiber runs along the wall and along a contour of the
/// bundle's field, and the sheet is across the wall. A segment is its own fiber. Not collective.
///
/// \param exec       where to run
/// \param points     (n, 3), in mm
/// \param elements   whose corners must be rows of `points`
/// \param side       which atrium it is
/// \param fields     (n, 4), from `solve_atrial_fields`
/// \param normals    (m, 3), from `wall_normals`; only tets need them
/// \param out        m frames, written, whose regions are values of `AtrialBundle`
/// \param thresholds between the bundles
/// \throws InputError for a wrong extent
template <class Exec, class Points, class Elements, class Fields, class Normals, class Vectors,
          class Regions>
void atrial_frames(Exec const& exec, Points const& points, Elements const& elements, Atrium side,
                   Fields const& fields, Normals const& normals,
                   FrameViews<Vectors, Regions> const& out,
                   AtrialThresholds const& thresholds = {});

}  // namespace kordis

#include "kordis/fibers/detail/atria.hpp"
#ifndef KORDIS_COMPILED
#include "kordis/fibers/detail/right_atrium_definitions.hpp"
#endif
