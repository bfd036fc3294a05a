#pragma once

// From the four Laplace fields at one place to its frame, for use inside any kernel.

#include <cstdint>

#include "kordis/fibers/frame.hpp"

namespace kordis {

/// The columns of a view of fields.
struct FiberField {
  /// The first three sum to 1.
  enum : int {
    phi_epi,  ///< 1 on the epicardium, and 0 on both endocardia
    phi_lv,   ///< 1 on the left endocardium, and 0 on the wall's other surfaces
    phi_rv,   ///< the same for the right endocardium
    psi_ab,   ///< 0 at the apex, and 1 on the base
    count     ///< of columns
  };
};

/// The parts of the ventricles.
enum class FiberRegion : std::uint8_t {
  left_wall = 1,   ///< the left ventricle's free wall
  right_wall = 2,  ///< the right ventricle's
  septum = 3,      ///< between the cavities
  junction = 4,    ///< where the septum meets the free walls
};

/// How the frames of the free walls and the septum are joined.
enum class FiberRule : std::uint8_t {
  blend,       ///< the free wall's frame and the septum's, mixed by a weight that has no unit
  bayer,       ///< as published by Bayer et al. 2012
  thresholds,  ///< Hakonsen 2023: one frame in the walls and septum, and `bayer` in the junctions
  doste,       ///< `blend` with two thirds of the septum on the left; see fibers/outflow_tracts.hpp
};

/// Helix (alpha) and sheet (beta) angles on the two sides of a wall, in degrees.
struct WallAngles {
  double alpha_endo_deg = 60;  ///< of the fiber, from the circumference towards the base
  double alpha_epi_deg = -60;  ///< the same on the outer side
  double beta_endo_deg = 0;    ///< of the sheet, about the fiber
  double beta_epi_deg = 0;     ///< the same on the outer side
};

/// Walls that are left out of an initialiser follow those before them: `{{70, -50}}` sets all.
struct FiberOptions {
  WallAngles left = {};     ///< in the left ventricle's free wall
  WallAngles right = left;  ///< in the right ventricle's
  /// Seen from the left ventricle, so "epi" is its right side.
  WallAngles septum = {left.alpha_endo_deg, -right.alpha_endo_deg, left.beta_endo_deg,
                       -right.beta_endo_deg};
  FiberRule rule = FiberRule::blend;  ///< for the septum and the junctions
  /// For `thresholds`: the septum is where phi_epi's gradient is under this. The default is that
  /// of the thesis' program; its figures use 0.01.
  double septum_threshold_per_mm = 0.05;
  /// For `thresholds`: a free wall is where the gradient of just one of phi_lv and phi_rv is under
  /// this. The thesis' figures use 0.05.
  double wall_threshold_per_mm = 0.01;
  WallAngles outflow = {90, 0};  ///< for `doste`: on the rings of the aortic and pulmonary valves
};

/// The fields and their gradients at one place, indexed by `FiberField`.
template <class Real>
struct FieldSample {
  Real value[FiberField::count];           ///< from 0 to 1
  Vec3<Real> gradient[FiberField::count];  ///< per mm
};

/// The part of the heart that a sample is from: by its gradients under `FiberRule::thresholds`, and
/// else by its values.
template <class Real>
KORDIS_INLINE FiberRegion fiber_region(FieldSample<Real> const& sample,
                                       FiberOptions const& options);

/// The frame at a sample, by the rule and the angles of `options`. It is always orthonormal.
template <class Real>
KORDIS_INLINE Frame<Real> fiber_frame(FieldSample<Real> const& sample, FiberOptions const& options);

}  // namespace kordis

#include "kordis/fibers/detail/rule.hpp"
