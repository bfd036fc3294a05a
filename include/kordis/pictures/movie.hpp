#pragma once

#include <filesystem>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::io {

/// Writes one page that plays the voltage on a surface in a browser, and needs no other file.
///
/// \param html       the page
/// \param points     of the surface
/// \param triangles  among them; (a, b, b) is a line
/// \param times_ms   of the frames
/// \param voltage_mV (points, frames), row after row; NaN is scar
/// \throws InputError if the sizes disagree, there are over 3e8 voltages, or the file cannot be
/// made \throws RunError if the disk fails
KORDIS_ONCE void write_voltage_movie(std::filesystem::path const& html,
                                     std::vector<Point> const& points,
                                     std::vector<Triangle> const& triangles,
                                     std::vector<double> const& times_ms,
                                     std::vector<float> const& voltage_mV);

}  // namespace kordis::io

#ifndef KORDIS_COMPILED
#include "kordis/pictures/detail/movie_definitions.hpp"
#endif
