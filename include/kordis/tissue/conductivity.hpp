#pragma once

#include <array>
#include <cstdint>

#include "kordis/core/detail/views.hpp"
#include "kordis/fem/detail/tensors.hpp"
#include "kordis/fem/tet.hpp"

namespace kordis {

/// How tissue conducts. The defaults are those of the Niederer 2011 benchmark.
struct TissueProperties {
  /// The conductivities along fiber, sheet and normal.
  std::array<double, 3> sigma_S_per_m = {0.1334177, 0.0176062, 0.0176062};
  double surface_to_volume_per_mm = 140;  ///< chi
  double capacitance_uF_per_cm2 = 1;      ///< C_m
};

/// D = sigma / (chi C_m) along fiber, sheet and normal, in mm^2/ms.
/// \throws InputError unless all properties are positive
inline Vec3<double> diffusivities(TissueProperties const& tissue) {
  for (double const sigma : tissue.sigma_S_per_m) {
    detail::require_positive("each conductivity in sigma_S_per_m", sigma);
  }
  detail::require_positive("surface_to_volume_per_mm", tissue.surface_to_volume_per_mm);
  detail::require_positive("capacitance_uF_per_cm2", tissue.capacitance_uF_per_cm2);
  return (100 / (tissue.surface_to_volume_per_mm * tissue.capacitance_uF_per_cm2)) *
         detail::vec(tissue.sigma_S_per_m);
}

/// The diffusion tensor at any position, for grids. The fiber and sheet are those given at z = 0,
/// and turn about the z axis by `turn_deg_per_mm`.
class HelixDiffusivity {
 public:
  /// The directions need not be of unit length.
  /// \throws InputError as `diffusivities` does
  HelixDiffusivity(TissueProperties const& tissue, Point const& fiber,
                   Point const& sheet = {0, 0, 1}, double turn_deg_per_mm = 0)
      : d_(diffusivities(tissue)),
        fiber_(detail::vec(fiber)),
        sheet_(detail::vec(sheet)),
        turn_(turn_deg_per_mm * detail::pi / 180) {}

  /// In mm^2/ms, at a position in mm.
  KORDIS_INLINE SymmetricTensor<double> operator()(Vec3<double> const& position) const {
    return (*this)(position, d_);
  }

  /// With other `diffusivities`, as a region has.
  KORDIS_INLINE SymmetricTensor<double> operator()(Vec3<double> const& position,
                                                   Vec3<double> const& d) const {
    double const c = detail::math::cos(turn_ * position.z);
    double const s = detail::math::sin(turn_ * position.z);
    auto const turned = [&](Vec3<double> const& a) {
      return Vec3<double>{c * a.x - s * a.y, s * a.x + c * a.y, a.z};
    };
    return detail::orthotropic(d, turned(fiber_), turned(sheet_));
  }

 private:
  Vec3<double> d_;
  Vec3<double> fiber_;
  Vec3<double> sheet_;
  double turn_;
};

/// The diffusion tensor of each element, computed in the kernel that asks for it.
/// `fiber` and `sheet` are (n, 3) views, or (1, 3) for one direction everywhere, and need not be of
/// unit length. `sheet` may be empty if the sheet and normal conductivities are equal.
template <class Vectors>
class FiberDiffusivity {
 public:
  /// Keeps the views, and copies nothing.
  /// \throws InputError as `diffusivities` does, or unless they have three columns
  FiberDiffusivity(TissueProperties const& tissue, Vectors const& fiber, Vectors const& sheet = {})
      : d_(diffusivities(tissue)), fiber_(fiber), sheet_(sheet) {
    detail::require_extent("fiber", fiber, 1, 3);
    if (sheet.extent(0) > 0) detail::require_extent("sheet", sheet, 1, 3);
  }

  /// In mm^2/ms. Not finite where a direction that it needs has zero length.
  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t element) const {
    return (*this)(element, d_);
  }

  /// With other `diffusivities`, as a region has.
  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t element,
                                                   Vec3<double> const& d) const {
    auto const row = [&](Vectors const& view) {
      return detail::load_row<double>(view, view.extent(0) == 1 ? 0 : element);
    };
    return detail::orthotropic(d, row(fiber_), d.y != d.z ? row(sheet_) : Vec3<double>{});
  }

  /// Throws unless the views cover this many elements.
  void require_elements(std::int64_t count) const {
    if (fiber_.extent(0) != 1) detail::require_extent("fiber", fiber_, 0, count);
    if (d_.y == d_.z || sheet_.extent(0) == 1) return;
    if (sheet_.extent(0) == 0 && count > 0) {
      throw InputError(
          "the sheet and normal conductivities differ, which needs sheet directions; give them, or "
          "make the two equal");
    }
    detail::require_extent("sheet", sheet_, 0, count);
  }

 private:
  Vec3<double> d_;
  Vectors fiber_;
  Vectors sheet_;
};

}  // namespace kordis
