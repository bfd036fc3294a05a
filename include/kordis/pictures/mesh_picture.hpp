#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"
#include "kordis/pictures/detail/field_picture.hpp"

namespace kordis::io {

/// How `write_surface_picture` shows a field.
struct PictureOptions {
  /// The field is the membrane's voltage in mV, and has a fixed scale on which rest is one colour.
  bool is_voltage = false;
  /// Any other scale covers the values and at least this much, so that noise stays one colour.
  double least_span = 0;
  std::string nan_means = "no value";   ///< what the legend says of NaN
  std::vector<std::uint8_t> scar = {};  ///< not 0 for each tet of scar, which is black; or empty
  std::string length_unit = {};         ///< such as "mm", for the axes and for a heart's scale bar
};

/// Draws a field on a mesh's surface, from three sides and with a key, as a PNG of 1400 x 555.
///
/// \param path      of the picture
/// \param mesh      in any unit. Ventricles whose base and endocardia have usual names stand on
///                  their apex and have anatomical labels; any other mesh has axes.
/// \param at_points (n), one for each point of the mesh; NaN is grey
/// \param title     in UTF-8
/// \throws InputError if the field has another size, or the file cannot be made
/// \throws RunError if the disk fails
///
/// Not collective.
KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title);

/// The same, with `options`.
/// \throws InputError also if `options.scar` is neither empty nor one for each tet
KORDIS_ONCE void write_surface_picture(std::filesystem::path const& path, TetMesh const& mesh,
                                       std::vector<double> const& at_points,
                                       std::string const& title, PictureOptions const& options);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/mesh_picture_definitions.hpp"
#endif
