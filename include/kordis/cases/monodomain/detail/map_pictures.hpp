#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/grid_output.hpp"
#include "kordis/pictures/detail/plot.hpp"
#include "kordis/pictures/mesh_picture.hpp"

namespace kordis::detail {

/// The faces of the box, or a curve if it is a line.
inline void write_grid_picture(Path const& path, GridShape const& grid, TetMesh const& nodes,
                               std::vector<double> const& values, std::string const& title) {
  std::vector<Triangle> faces;
  auto const corners = grid_faces(grid);
  for (auto v = corners.begin(); v != corners.end(); v += 4)
    faces.insert(faces.end(), {{v[0], v[1], v[2]}, {v[0], v[2], v[3]}});
  if (!faces.empty()) return write_field_picture(path, nodes, faces, values, title);
  Panel line{title, {}, values};
  for (auto const& p : nodes.points) line.x.push_back(norm(vec(p)));
  write_plot(path, {line}, "distance (mm)");
}

/// Calls `draw` with the file name, values and title of each picture that the maps give.
template <class Draw>
void for_each_picture(io::MeshData const& maps, double time_ms, Draw const& draw) {
  auto const values = [&](char const* name) -> auto const& {
    return maps.point_data.at(name).values;
  };
  auto const& times = values("activation_ms");
  bool const has_gaps =
      std::any_of(times.begin(), times.end(), [](double t) { return std::isnan(t); });
  draw("activation.png", times,
       text("Activation time (ms)", has_gaps ? "; grey did not activate" : ""));
  auto const& apd = values("apd_ms");
  if (std::any_of(apd.begin(), apd.end(), [](double value) { return value > 0; }))
    draw("apd.png", apd, "Duration of the first action potential (ms)");
  draw("voltage.png", values("V_mV"), text("Voltage (mV) at ", time_ms, " ms"));
  if (maps.point_data.count("last_activation_ms") > 0)
    draw("last_activation.png", values("last_activation_ms"), "Last activation time (ms)");
}

inline void write_map_pictures(Path const& folder, io::MeshData const& maps, double time_ms) {
  auto const faces = boundary_faces(maps.mesh);
  for_each_picture(maps, time_ms,
                   [&](char const* file, auto const& values, std::string const& title) {
                     write_field_picture(folder / file, maps.mesh, faces, values, title);
                   });
}

inline void write_map_pictures(Path const& folder, GridShape const& grid, io::MeshData const& maps,
                               double time_ms) {
  for_each_picture(maps, time_ms,
                   [&](char const* file, auto const& values, std::string const& title) {
                     write_grid_picture(folder / file, grid, maps.mesh, values, title);
                   });
}

}  // namespace kordis::detail
