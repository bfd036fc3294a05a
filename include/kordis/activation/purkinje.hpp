#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// The conduction system below the bundle of His, on the host.
struct PurkinjeTree {
  /// It conducts both ways.
  struct Branch {
    std::int32_t from;  ///< a node
    std::int32_t to;    ///< another
    double length_mm;   ///< which may exceed the distance between them
  };
  /// Where the tree meets the muscle.
  struct Junction {
    std::int32_t node;   ///< of the tree
    std::int64_t point;  ///< of the mesh, by its global id
  };

  std::vector<Point> nodes;               ///< in mm
  std::vector<Branch> branches;           ///< between the nodes
  std::vector<Junction> junctions;        ///< in any order
  std::vector<std::int32_t> left_roots;   ///< the nodes where the left bundle enters
  std::vector<std::int32_t> right_roots;  ///< and the right one
};

/// Which bundles do not conduct. Waves from the muscle can still enter the tree below a block.
enum class BundleBlock {
  none,   ///< sinus rhythm
  left,   ///< left bundle branch block
  right,  ///< right bundle branch block
  both    ///< complete heart block
};

/// How a tree conducts.
struct PurkinjeConduction {
  double velocity_mm_per_ms = 2.5;        ///< along its branches
  double into_muscle_ms = 8;              ///< the delay of a junction
  double from_muscle_ms = 3;              ///< and its delay the other way
  double start_ms = 0;                    ///< when the wave enters the bundles
  BundleBlock block = BundleBlock::none;  ///< which of them stop it
};

/// The endocardia of a whole mesh, with its ventricular coordinates at each of its points.
struct Endocardia {
  std::vector<Triangle> left;          ///< the lining of the left cavity
  std::vector<Triangle> right;         ///< that of the right one, or none
  std::vector<double> apicobasal;      ///< from 0 at the apex to 1 on the base
  std::vector<double> rotational_deg;  ///< 0 in mid-septum, and 90 anterior
  std::vector<double> aha_segment;     ///< 0 in the right ventricle's free wall
};

/// The shape of a tree.
struct PurkinjeGrowth {
  /// The surface on which a fascicle ends.
  enum class Side {
    left,          ///< the left endocardium
    right_septum,  ///< the right endocardium, on the septum
    right_wall     ///< the same, on the free wall
  };
  /// An insulated strand from a bundle to the place where its network begins.
  struct Fascicle {
    Side side;              ///< of that place
    double apicobasal;      ///< likewise
    double rotational_deg;  ///< likewise
    double length_mm;       ///< of the strand, which decides when the place starts
  };

  /// After Durrer et al. 1970: on the left the septum starts, and then the walls on both sides of
  /// it. The right side follows from the anterior papillary muscle and the septum.
  std::vector<Fascicle> fascicles = {{Side::left, 0.7, 0, 25},
                                     {Side::left, 0.75, 80, 40},
                                     {Side::left, 0.5, 280, 40},
                                     {Side::right_wall, 0.5, 50, 37},
                                     {Side::right_septum, 0.55, 0, 37}};
  double junction_spacing_mm = 4;  ///< no two on one endocardium are nearer along it
  double highest_left = 0.85;      ///< the `apicobasal` up to which there are junctions on the left
  double highest_right = 0.95;     ///< and on the right
};

/// Grows a network from each fascicle's end. Junctions are spread evenly over the endocardium, and
/// each is joined by the shortest way over it. Nothing is random, and the pose does not matter.
///
/// \param points     of a whole mesh, in mm
/// \param endocardia its surfaces and coordinates
/// \param growth     the fascicles and junctions. Those of a missing right cavity are left out.
/// \throws InputError if a coordinate has another length, or there is no left endocardium
///
/// Runs on the host. Not collective.
KORDIS_ONCE PurkinjeTree grow_purkinje(std::vector<Point> const& points,
                                       Endocardia const& endocardia,
                                       PurkinjeGrowth const& growth = {});

/// Adds one bundle's tree from lines, as another tool grew it. Its first node is the root, and each
/// other free end is a junction with the nearest of the mesh's `points`.
/// \return the greatest distance from a free end to its point, in mm
/// \throws InputError if there is no segment, one names no node, or they are not all joined
KORDIS_ONCE double add_purkinje_lines(PurkinjeTree& tree, bool is_right,
                                      std::vector<Point> const& nodes,
                                      std::vector<std::array<std::int32_t, 2>> const& segments,
                                      std::vector<Point> const& points);

/// When each node of a tree is activated, or NaN for never.
///
/// \param tree       whose junctions the waves may enter
/// \param conduction its velocity, delays and blocks
/// \param muscle_ms  when the muscle is activated at each junction, or empty
/// \throws InputError for a velocity that is not positive, or a negative delay
KORDIS_ONCE std::vector<double> purkinje_times(PurkinjeTree const& tree,
                                               PurkinjeConduction const& conduction,
                                               std::vector<double> const& muscle_ms = {});

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/activation/detail/purkinje_definitions.hpp"
#endif
