#pragma once

#include <array>
#include <map>
#include <string>

#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/io/vtk_image.hpp"

namespace kordis::io {

KORDIS_ONCE void write_vtk_image(std::filesystem::path const& path, VoxelGrid const& grid,
                                 std::array<int, 3> const& size,
                                 std::map<std::string, DataArray> const& arrays) {
  auto const steps = detail::checked_steps(grid, 3);
  std::string const extent =
      detail::text("0 ", size[0] - 1, " 0 ", size[1] - 1, " 0 ", size[2] - 1);
  detail::OutputFile out(path);
  auto const attribute = [&](char const* name, int count, auto const& value) {
    out << ' ' << name << "=\"";
    for (int k = 0; k < count; ++k) out << value(k) << (k + 1 < count ? ' ' : '"');
  };
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\""
      << (detail::host_is_big_endian() ? "BigEndian" : "LittleEndian")
      << "\" header_type=\"UInt64\">\n<ImageData WholeExtent=\"" << extent << '"';
  attribute("Origin", 3, [&](int d) { return grid.origin[d]; });
  attribute("Spacing", 3, [&](int d) { return norm(steps[d]); });
  attribute("Direction", 9, [&](int k) { return normalized(steps[k % 3])[k / 3]; });
  out << ">\n<Piece Extent=\"" << extent << "\">\n<PointData>\n";
  detail::write_vtk_arrays(out, arrays, static_cast<std::size_t>(size[0]) * size[1] * size[2]);
  out << "</PointData>\n</Piece>\n</ImageData>\n</VTKFile>\n";
  out.commit();
}

}  // namespace kordis::io
