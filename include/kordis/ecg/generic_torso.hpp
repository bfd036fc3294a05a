#pragma once

#include <array>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// How two ventricles lie, in mm.
struct HeartPose {
  Point apex = {};                ///< on the epicardium
  Point base = {};                ///< the middle of the left ventricle's opening
  Point to_right_ventricle = {};  ///< a direction from the left cavity to the right one
};

/// In the order of `GenericTorso::electrodes`. RL is the ground, and enters no lead.
inline constexpr std::array torso_electrode_names{"RA", "LA", "LL", "RL", "V1",
                                                  "V2", "V3", "V4", "V5", "V6"};

/// An adult's trunk without limbs or organs.
struct GenericTorso {
  TetMesh mesh;                      ///< in the heart's own coordinates, with the tag 1
  std::array<Point, 10> electrodes;  ///< on its skin, with the limbs' on the trunk's corners
  std::array<Point, 3> axes;         ///< unit vectors to the patient's left, back and head
};

/// Places a torso around a heart, so that the apex points to the left, forward and down as it
/// usually does, and the right ventricle lies in front.
///
/// \param heart   its pose
/// \param edge_mm the mean edge of the tets, from 3 to 30
/// \throws InputError if the pose has no long axis or no right side, or the edge is out of range
///
/// Runs on the host. Not collective.
KORDIS_ONCE GenericTorso make_generic_torso(HeartPose const& heart, double edge_mm = 9);

}  // namespace kordis

#ifndef KORDIS_COMPILED
#include "kordis/ecg/detail/generic_torso_definitions.hpp"
#endif
