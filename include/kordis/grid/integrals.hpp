#pragma once

// Integrals over a body on a grid: a `LevelSetBody` or a `VoxelMask`.

#include "kordis/grid/body.hpp"
#include "kordis/grid/stencil.hpp"
#include "kordis/grid/voxel_grid.hpp"

namespace kordis {

/// The weight that makes an integral a length, an area or a volume.
struct UnitWeight {
  /// Always 1.
  KORDIS_INLINE double operator()(Vec3<double> const& /*position*/) const { return 1; }
};

/// The integral over a body's surface, without any cut by an open edge. In 2D that is a curve.
///
/// \param exec    where to run
/// \param grid    where the voxels lie
/// \param body    a `LevelSetBody` or `VoxelMask`
/// \param weight  a functor that kernels can call with a position, as a `Vec3<double>` in mm;
///                it may take the outward normal as a second argument
/// \param options the stencil, and the smoothing of a mask
/// \return the weight's unit times mm^2; on a block with ghosts, that block's part of the sum
/// \throws InputError for a sample that is not finite, a grid without volume, or a bad option
///
/// Like all the integrals here it is not collective, allocates its own memory, and waits.
template <class Exec, class Body, class Weight = UnitWeight>
double surface_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                        Weight const& weight = {}, IntegralOptions const& options = {});

/// The integral of `weight(position)` over the body's voxels, in its unit times mm^3, or mm^2 in
/// 2D.
/// \throws InputError as `surface_integral` does
template <class Exec, class Body, class Weight = UnitWeight>
double volume_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                       Weight const& weight = {});

/// The volume integral of the divergence of `field(position)`, which returns a `Vec3<double>`. It
/// is called only near the surface, which open edges close.
/// \throws InputError as `surface_integral` does
template <class Exec, class Body, class Field>
double divergence_integral(Exec const& exec, VoxelGrid const& grid, Body const& body,
                           Field const& field, IntegralOptions const& options = {});

/// The integral along the curve where two surfaces cross, in the weight's unit times mm. The weight
/// may also take the unit tangent, which is along the first normal times the second. For bodies
/// that abut and do not overlap, such as two labels of one image, this is half the integral around
/// the rim of their contact.
/// \throws InputError as `surface_integral` does, or if the bodies' extents differ
template <class Exec, class First, class Second, class Weight = UnitWeight>
double line_integral(Exec const& exec, VoxelGrid const& grid, First const& first,
                     Second const& second, Weight const& weight = {},
                     IntegralOptions const& options = {});

/// The same along the part of that curve that is inside the body `cut`.
/// \throws InputError as `line_integral` does
template <class Exec, class First, class Second, class Cut, class Weight = UnitWeight>
double cut_line_integral(Exec const& exec, VoxelGrid const& grid, First const& first,
                         Second const& second, Cut const& cut, Weight const& weight = {},
                         IntegralOptions const& options = {});

/// How many ghost layers a block needs along an axis, for its sums to be those of the whole grid.
/// It may have fewer only where the whole grid ends.
template <class View>
int ghost_layers(VoxelGrid const& grid, LevelSetBody<View> const& body, int axis,
                 IntegralOptions const& options = {});

/// The same for a mask, which needs more for its smoothing.
/// \throws InputError if the view has no such axis
template <class View>
int ghost_layers(VoxelGrid const& grid, VoxelMask<View> const& body, int axis,
                 IntegralOptions const& options = {});

}  // namespace kordis

#include "kordis/grid/detail/integrals.hpp"
