#pragma once

// Fiber frames, for use inside any kernel.

#include "kordis/core/vec3.hpp"

namespace kordis {

/// Orthonormal, with normal = fiber x sheet.
template <class Real>
struct Frame {
  Vec3<Real> fiber{1, 0, 0};   ///< along the myocytes
  Vec3<Real> sheet{0, 1, 0};   ///< across the wall, where beta is 0
  Vec3<Real> normal{0, 0, 1};  ///< at right angles to both
};

/// The frame in a wall with the given long axis and outward direction (Bayer's `axis` and
/// `orient`). Alpha turns the fiber from the circumference towards the long axis, and beta turns
/// the sheet about the fiber. Where a direction is missing any is taken, so the frame is always
/// orthonormal.
template <class Real>
KORDIS_INLINE Frame<Real> wall_frame(Vec3<Real> const& apex_to_base, Vec3<Real> const& outward,
                                     Real alpha_deg, Real beta_deg);

/// Interpolates from a (t = 0) to b (t = 1), ignoring the signs of their axes: of the frames that
/// equal a up to a half turn about one of its own axes, it starts from the one nearest b.
template <class Real>
KORDIS_INLINE Frame<Real> bislerp(Frame<Real> const& a, Frame<Real> const& b, Real t);

}  // namespace kordis

#include "kordis/fibers/detail/frame.hpp"
