#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/grid_output.hpp"
#include "kordis/pictures/detail/plot.hpp"
#include "kordis/pictures/mesh_picture.hpp"
#include "kordis/study/regions.hpp"

namespace kordis::detail {

/// Calls `draw` with the file name and the `ShownField` of each picture that the maps give.
template <class Draw>
void for_each_picture(io::MeshData const& maps, double time_ms, Draw const& draw) {
  auto const values = [&](char const* name) -> auto const& {
    return maps.point_data.at(name).values;
  };
  auto const times = [&](char const* title, char const* name, double least_span_ms) {
    ShownField field{title, values(name), /*is_voltage=*/false, least_span_ms};
    field.gaps[0].meaning = "did not fire";
    return field;
  };
  draw("activation.png", times("Activation time (ms)", "activation_ms", 1));
  auto apd = times("Duration of the first action potential (ms)", "apd_ms", 10);
  apd.gaps.push_back({"not yet repolarised", {226, 196, 232}});
  for (double const time : values("activation_ms")) apd.gap_at.push_back(std::isnan(time) ? 0 : 1);
  if (std::any_of(apd.values.begin(), apd.values.end(), [](double value) { return value > 0; }))
    draw("apd.png", apd);
  draw("voltage.png",
       ShownField{text("Voltage at ", time_ms, " ms (mV)"), values("V_mV"), /*is_voltage=*/true});
  if (maps.point_data.count("last_activation_ms") > 0)
    draw("last_activation.png", times("Last activation time (ms)", "last_activation_ms", 1));
}

inline void write_surface_pictures(Path const& folder, ShownSurface const& surface,
                                   io::MeshData const& maps, double time_ms) {
  for_each_picture(maps, time_ms, [&](char const* file, ShownField const& field) {
    write_field_picture(folder / file, surface, field);
  });
}

/// The maps of tets. Without an `anatomy`, the names of the surfaces give it.
inline void write_map_pictures(Path const& folder, io::MeshData const& maps, double time_ms,
                               std::optional<Anatomy> const& anatomy = {}) {
  std::vector<std::int32_t> tet_of_face;
  ShownSurface surface{maps.mesh, boundary_faces(maps.mesh, &tet_of_face)};
  surface.anatomy = anatomy ? anatomy : find_anatomy(maps.mesh);
  surface.unit = "mm";
  if (auto const labels = maps.cell_data.find("conduction"); labels != maps.cell_data.end()) {
    for (auto const e : tet_of_face)
      surface.scar.push_back(labels->second.values[e] == no_tissue ? 1 : 0);
  }
  write_surface_pictures(folder, surface, maps, time_ms);
}

/// A curve, on which scar and gaps are filled stretches. `scar` is for each segment.
inline void write_cable_picture(Path const& path, std::vector<Point> const& nodes,
                                std::vector<std::uint8_t> const& scar, ShownField const& field) {
  auto line = field.is_voltage ? voltage_panel(field.title, {}, field.values)
                               : Panel{field.title, {}, field.values};
  for (auto const& p : nodes) line.x.push_back(norm(vec(p)));
  auto const fill = [&](double from, double to, Swatch const& swatch) {
    auto& all = line.stretches;
    if (all.empty() || all.back().to != from || all.back().swatch.meaning != swatch.meaning)
      all.push_back({from, to, swatch});
    all.back().to = to;
  };
  for (std::size_t v = 0; v < scar.size(); ++v) {
    double const ends[] = {line.x[v], (line.x[v] + line.x[v + 1]) / 2, line.x[v + 1]};
    for (std::size_t half = 0; half < 2; ++half) {
      if (scar[v] != 0) {
        fill(ends[half], ends[half + 1], {"scar", scar_colour});
      } else if (std::isnan(field.values[v + half])) {
        fill(ends[half], ends[half + 1], field.gaps[field.gap_of(v + half)]);
      }
    }
  }
  write_plot(path, {line}, "distance (mm)");
}

/// The maps of a grid: the faces of its box, or curves if it is a line. `conduction` has the label
/// of each voxel at its lowest node, or is empty.
inline void write_map_pictures(Path const& folder, GridShape const& grid, io::MeshData const& maps,
                               double time_ms, std::vector<std::int32_t> const& conduction = {}) {
  auto const is_scar = [&](std::int64_t lowest) -> std::uint8_t {
    if (conduction.empty()) return 0;
    int node[3];
    grid.whole.locate(lowest, node);
    // A face on a far side belongs to the voxel before it.
    for (int d = 0; d < 3; ++d) node[d] = std::max(0, std::min(node[d], grid.whole.last[d] - 2));
    return conduction[grid.whole.number(node)] == no_tissue ? 1 : 0;
  };
  ShownSurface surface{maps.mesh, {}};
  surface.unit = "mm";
  auto const corners = grid_faces(grid);
  for (auto v = corners.begin(); v != corners.end(); v += 4) {
    surface.faces.insert(surface.faces.end(), {{v[0], v[1], v[2]}, {v[0], v[2], v[3]}});
    surface.scar.insert(surface.scar.end(), 2, is_scar(v[0]));
  }
  if (!surface.faces.empty()) return write_surface_pictures(folder, surface, maps, time_ms);
  std::vector<std::uint8_t> scar;
  for (std::int64_t v = 0; v + 1 < grid.whole.count(); ++v) scar.push_back(is_scar(v));
  for_each_picture(maps, time_ms, [&](char const* file, ShownField const& field) {
    write_cable_picture(folder / file, maps.mesh.points, scar, field);
  });
}

}  // namespace kordis::detail
