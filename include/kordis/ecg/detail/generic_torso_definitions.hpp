#pragma once

#include <algorithm>
#include <cmath>

#include "kordis/ecg/generic_torso.hpp"
#include "kordis/mesh/detail/heart_shape.hpp"
#include "kordis/mesh/detail/stuffing.hpp"

namespace kordis {
namespace detail {

/// In mm, with x to the left, y to the back, and z up from the shoulders.
struct TorsoShape {
  static constexpr double half_width = 160;
  static constexpr double half_depth = 108;
  static constexpr double height = 470;
  static constexpr double squareness = 2.6;

  static Vec3<double> middle_of_left_ventricle() { return {45, -26, -184}; }
  static Vec3<double> to_apex() { return normalized(Vec3<double>{0.47, -0.63, -0.62}); }
  static Vec3<double> to_right_ventricle() { return {-0.69, -0.72, 0}; }

  static double radius(double x, double y) {
    return std::pow(std::pow(std::abs(x) / half_width, squareness) +
                        std::pow(std::abs(y) / half_depth, squareness),
                    1 / squareness);
  }

  static double level(Vec3<double> const& p) {
    return -rounded_min((1 - radius(p.x, p.y)) * half_depth, height - std::abs(p.z), 30);
  }

  /// On the skin, at this angle from the front towards the left.
  static Vec3<double> on_skin(double angle_deg, double z) {
    double const x = std::sin(angle_deg * pi / 180);
    double const y = -std::cos(angle_deg * pi / 180);
    return {x / radius(x, y), y / radius(x, y), z};
  }
};

inline std::array<Vec3<double>, 3> frame_of_heart(Vec3<double> const& to_apex,
                                                  Vec3<double> const& to_right) {
  auto const third = normalized(cross(to_apex, to_right));
  return {normalized(to_apex), cross(third, normalized(to_apex)), third};
}

}  // namespace detail

KORDIS_ONCE GenericTorso make_generic_torso(HeartPose const& heart, double edge_mm) {
  using namespace detail;
  using Shape = TorsoShape;
  if (!(edge_mm >= 3 && edge_mm <= 30))
    throw InputError(text("the torso's edges must be from 3 to 30 mm, not ", edge_mm));
  auto const own = frame_of_heart(vec(heart.apex) - vec(heart.base), vec(heart.to_right_ventricle));
  if (!std::isfinite(norm(own[1])))
    throw InputError(
        "the heart's pose needs an apex apart from its base, and a right ventricle beside that "
        "axis");
  auto const usual = frame_of_heart(Shape::to_apex(), Shape::to_right_ventricle());
  auto const turned = [&](Vec3<double> const& d) {
    return dot(d, usual[0]) * own[0] + dot(d, usual[1]) * own[1] + dot(d, usual[2]) * own[2];
  };
  auto const placed = [&](Vec3<double> const& p) {
    return point(0.5 * (vec(heart.apex) + vec(heart.base)) +
                 turned(p - Shape::middle_of_left_ventricle()));
  };

  Bounds const box{{-Shape::half_width - 3, -Shape::half_depth - 3, -Shape::height - 3},
                   {Shape::half_width + 3, Shape::half_depth + 3, 0}};
  GenericTorso torso{
      Stuffing(Shape::level, box, lattice_spacing(edge_mm)).take(),
      {},
      {point(turned({1, 0, 0})), point(turned({0, 1, 0})), point(turned({0, 0, 1}))}};
  for (auto& p : torso.mesh.points) p = placed(vec(p));
  torso.mesh.tet_tags.assign(torso.mesh.tets.size(), 1);
  torso.mesh.volume_names[1] = "torso";
  // V1 and V2 are beside the sternum in the fourth space between the ribs, and V4 to V6 in the
  // fifth.
  constexpr double places[10][2] = {{-75, -10}, {75, -10},  {60, -440}, {-60, -440}, {-11, -150},
                                    {11, -150}, {25, -170}, {39, -190}, {62, -190},  {88, -190}};
  for (std::size_t k = 0; k < torso.electrodes.size(); ++k)
    torso.electrodes[k] = placed(Shape::on_skin(places[k][0], places[k][1]));
  return torso;
}

}  // namespace kordis
