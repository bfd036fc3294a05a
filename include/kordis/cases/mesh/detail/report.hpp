#pragma once

#include <map>
#include <string>

#include "kordis/cases/mesh/detail/geometry.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/mesh/detail/bounds.hpp"

namespace kordis::detail {

/// A name from a file, without what would steer a terminal.
inline std::string printable(std::string name) {
  for (char& c : name) c = static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return name;
}

inline void report_tags(TetMesh const& mesh, cases::Summary& summary,
                        cases::Reporter const& reporter) {
  auto const add = [&](char const* list, int tag, std::string const& name, char const* what,
                       std::size_t count) {
    summary[list].push_back({{"tag", tag}, {"name", name}, {what, count}});
    reporter.note(text("  tag ", tag, name.empty() ? "" : " \"" + printable(name) + "\"", ": ",
                       count, " ",
                       has_sheets(mesh) ? (list[0] == 'v' ? "elements" : "edges or faces") : what));
  };
  summary["volumes"] = summary["surfaces"] = cases::Summary::array();
  std::map<int, std::size_t> tets;
  for (auto const tag : mesh.tet_tags) ++tets[tag];
  for (auto const& [tag, count] : tets) {
    auto const name = mesh.volume_names.find(tag);
    add("volumes", tag, name == mesh.volume_names.end() ? "" : name->second, "tets", count);
  }
  for (auto const& [tag, surface] : mesh.surfaces) {
    add("surfaces", tag, surface.name, "triangles", surface.triangles.size());
  }
}

inline void report_arrays(io::MeshData const& data, cases::Summary& summary,
                          cases::Reporter const& reporter) {
  auto const add = [&](char const* list, NamedArrays const& arrays, char const* where) {
    summary[list] = cases::Summary::array();
    for (auto const& [name, array] : arrays) {
      summary[list].push_back({{"name", name}, {"components", array.components}});
      reporter.note(
          text("  array \"", printable(name), "\": ", array.components, " for each ", where));
    }
  };
  add("point_arrays", data.point_data, "point");
  add("cell_arrays", data.cell_data, "tet");
}

inline void report_quality(TetMesh const& mesh, cases::Summary& summary,
                           cases::Reporter const& reporter) {
  auto const box = bounds_of(mesh.points);
  MeshQuality const quality = measure_quality(mesh);
  summary.update({{"bounds_mm", {box.low, box.high}},
                  {"min_edge_mm", quality.edge.least},
                  {"max_edge_mm", quality.edge.most},
                  {"min_dihedral_deg", quality.dihedral_deg.least},
                  {"max_dihedral_deg", quality.dihedral_deg.most},
                  {"min_quality", quality.worst.front().first},
                  {"mean_quality", quality.mean},
                  {"inverted_tets", quality.inverted},
                  {"flat_tets", quality.flat}});
  reporter.note(text("size ", join(box.sides(), " x "), " mm, from ", vec(box.low)));
  reporter.note(text("edges ", quality.edge.least, " to ", quality.edge.most,
                     has_sheets(mesh) ? " mm; angles " : " mm; dihedral angles ",
                     quality.dihedral_deg.least, " to ", quality.dihedral_deg.most, " degrees"));
  reporter.note(text("quality (1 is regular, 0 flat): mean ", quality.mean, "; ", quality.inverted,
                     " tets are inside out, which does no harm; the worst:"));
  for (auto const& [value, e] : quality.worst) {
    auto const centre = centroid(mesh.points, mesh.tets[e]);
    summary["worst_tets"].push_back({{"tet", e}, {"quality", value}, {"centre_mm", point(centre)}});
    reporter.note(text("  tet ", e, ": ", value, " at ", centre, " mm"));
  }
  if (quality.flat > 0)
    reporter.warning(text(quality.flat, has_sheets(mesh)
                                            ? " elements are flat, with no area or length"
                                            : " tets are flat, with no volume"));
}

}  // namespace kordis::detail
