#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/grid_output.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/pictures/detail/plot.hpp"
#include "kordis/pictures/mesh_picture.hpp"
#include "kordis/study/regions.hpp"

namespace kordis::detail {

/// Calls `draw` with the file name and the `ShownField` of each picture that the maps give.
template <class Draw>
void for_each_picture(NamedArrays const& maps, double time_ms, Draw const& draw) {
  auto const values = [&](char const* name) -> auto const& { return maps.at(name).values; };
  auto const times = [&](char const* title, char const* name, double least_span_ms) {
    ShownField field{title, values(name), /*is_voltage=*/false, least_span_ms};
    field.gaps[0].meaning = "did not fire";
    return field;
  };
  draw("activation.png", times("Activation time (ms)", "activation_ms", 1));
  if (maps.count("apd_ms") == 0) return;
  auto apd = times("Duration of the first action potential (ms)", "apd_ms", 10);
  apd.gaps.push_back({"not yet repolarised", {226, 196, 232}});
  for (double const time : values("activation_ms")) apd.gap_at.push_back(std::isnan(time) ? 0 : 1);
  if (std::any_of(apd.values.begin(), apd.values.end(), [](double value) { return value > 0; }))
    draw("apd.png", apd);
  if (maps.count("V_mV") > 0)
    draw("voltage.png",
         ShownField{text("Voltage at ", time_ms, " ms (mV)"), values("V_mV"), /*is_voltage=*/true});
  if (maps.count("last_activation_ms") > 0)
    draw("last_activation.png", times("Last activation time (ms)", "last_activation_ms", 1));
}

inline void write_surface_pictures(Path const& folder, ShownSurface const& surface,
                                   NamedArrays const& maps, double time_ms) {
  for_each_picture(maps, time_ms, [&](char const* file, ShownField const& field) {
    write_field_picture(folder / file, surface, field);
  });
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

/// The maps at the points of a grid's surface, as curves if it is a line. `conduction` has the
/// label of each of its `voxels`, or is empty.
inline void write_map_pictures(Path const& folder, GridSurface const& seen, NamedArrays const& maps,
                               double time_ms, std::vector<std::int32_t> const& conduction = {}) {
  std::vector<std::uint8_t> scar(seen.voxels.size(), 0);
  for (std::size_t e = 0; e < conduction.size(); ++e) scar[e] = conduction[e] == no_tissue ? 1 : 0;
  if (seen.points_each == 2) {
    return for_each_picture(maps, time_ms, [&](char const* file, ShownField const& field) {
      write_cable_picture(folder / file, seen.points, scar, field);
    });
  }
  TetMesh mesh;
  mesh.points = seen.points;
  ShownSurface surface{mesh, {}};
  surface.unit = "mm";
  for (std::size_t e = 0; e < scar.size(); ++e) {
    auto const* const v = &seen.connectivity[4 * e];
    surface.faces.insert(surface.faces.end(), {{v[0], v[1], v[2]}, {v[0], v[2], v[3]}});
    surface.scar.insert(surface.scar.end(), 2, scar[e]);
  }
  write_surface_pictures(folder, surface, maps, time_ms);
}

}  // namespace kordis::detail
