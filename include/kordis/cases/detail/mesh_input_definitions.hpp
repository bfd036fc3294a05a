#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/mesh/detail/disjoint_sets.hpp"
#include "kordis/mesh/detail/sheets.hpp"
#include "kordis/mesh/pieces.hpp"

namespace kordis::detail {

KORDIS_ONCE void use_our_direction_names(io::MeshData& data, Path const& file) {
  std::map<std::string, std::string> const ours{
      {"fiber", "fiber"},   {"fibers", "fiber"}, {"fibre", "fiber"}, {"fibres", "fiber"},
      {"fib_dir", "fiber"}, {"sheet", "sheet"},  {"sheets", "sheet"}};
  for (auto* const arrays : {&data.cell_data, &data.point_data}) {
    for (auto it = arrays->begin(); it != arrays->end();) {
      auto const array = it++;
      auto const name = ours.find(lowercase(array->first));
      if (name == ours.end() || array->second.components != 3 || arrays->count(name->second) > 0)
        continue;
      data.notes.push_back(
          text(file.string(), ": array '", array->first, "' is taken as '", name->second, "'"));
      (*arrays)[name->second] = std::move(array->second);
      arrays->erase(array);
    }
  }
}

KORDIS_ONCE io::MeshData read_whole_in_millimetres(Path const& file, std::string const& unit,
                                                   cases::Reporter const& reporter,
                                                   io::ArrayNames const& arrays) {
  double const factor = millimetres_per(unit_of_mesh(file, unit));
  io::MeshData data = io::read_mesh(file, arrays);
  for (auto& p : data.mesh.points) p = point(factor * vec(p));
  use_our_direction_names(data, file);
  for (auto const& note : data.notes) reporter.warning(note);
  if (unit.empty()) warn_of_odd_size(data.mesh, file, unit_of_mesh(file), reporter);
  return data;
}

KORDIS_ONCE void leave_out_bath(io::MeshData& data, Path const& file,
                                cases::Reporter const& reporter) {
  if (auto const count = drop_tets(data, bath_tets(data)); count > 0) {
    drop_loose_points(data);
    reporter.warning(text(file.string(), ": ", count,
                          " tets have a zero fiber, so they are bath and not tissue"));
  }
}

KORDIS_ONCE std::size_t weld_mesh(io::MeshData& data, Path const& file,
                                  cases::Reporter const& reporter) {
  std::size_t const tets = data.mesh.tets.size();
  auto weld = weld_points(data.mesh);
  std::size_t const welded = weld.point_numbers.size() - weld.kept_points.size();
  reporter.note(text(file.string(), ": welded ", welded, " doubled points"));
  if (welded == 0) return 0;
  keep_rows(data.point_data, weld.kept_points);
  keep_rows(data.cell_data, weld.kept_tets);
  for (auto& v : data.point_numbers) v = v < 0 ? v : weld.point_numbers[v];
  if (data.point_numbers.empty()) data.point_numbers = std::move(weld.point_numbers);
  if (weld.kept_tets.size() < tets) {
    drop_loose_points(data);
    reporter.warning(text(file.string(), ": left out ", tets - weld.kept_tets.size(),
                          " tets that welding collapsed, or made equal to others"));
  }
  return welded;
}

/// `second` says where the second largest piece is.
inline cases::Summary report_seams(TetMesh const& mesh, std::size_t pieces,
                                   std::string const& second,
                                   std::vector<std::int32_t> const& doubled, Path const& file,
                                   cases::Reporter const& reporter) {
  std::vector<std::string> faults;
  if (pieces > 1)
    faults.push_back(
        text(pieces, " pieces that share no point (the second largest has ", second, " mm)"));
  if (!doubled.empty()) {
    faults.push_back(text(doubled.size(), " doubled points (the first at ",
                          vec(mesh.points[doubled[0]]), " mm)"));
  }
  if (!faults.empty()) {
    reporter.warning(text(file.string(), ": the mesh has ", join(faults, " and "), ". ",
                          doubled.empty() ? "No wave or field passes from one to another"
                                          : "No wave or field crosses such a seam; join it with "
                                            "--weld, or with mesh.weld = true in a case"));
  }
  return {{"pieces", pieces}, {"doubled_points", doubled.size()}};
}

/// Such an edge may be meant, as where a septum meets a wall, but more often it is a fault.
inline void warn_of_branching_sheets(TetMesh const& mesh, Path const& file,
                                     cases::Reporter const& reporter) {
  std::vector<std::array<std::int32_t, 2>> edges;
  for_each_edge(mesh.points.size(), boundary_faces(mesh), [&](auto a, auto b, auto const& faces) {
    if (faces.size() > 2) edges.push_back({a, b});
  });
  if (edges.empty()) return;
  reporter.warning(text(file.string(), ": ", edges.size(),
                        " edges have three or more triangles, the first at ",
                        centroid(mesh.points, edges[0]), " mm. Waves pass into all of them"));
}

KORDIS_ONCE cases::Summary report_pieces(TetMesh const& mesh, Path const& file,
                                         cases::Reporter const& reporter) {
  if (has_sheets(mesh)) warn_of_branching_sheets(mesh, file, reporter);
  auto const [pieces, doubled] = find_pieces(mesh);
  auto const second = pieces.size() < 2
                          ? ""
                          : text(pieces[1].tets, " tets, one of them at ",
                                 centroid(mesh.points, mesh.tets[pieces[1].first_tet]));
  return report_seams(mesh, pieces.size(), second, doubled, file, reporter);
}

KORDIS_ONCE cases::Summary report_pieces(Rind const& rind, Path const& file,
                                         cases::Reporter const& reporter) {
  if (has_sheets(rind.mesh)) return report_pieces(rind.mesh, file, reporter);
  auto const& points = rind.mesh.points;
  HostDisjointSets sheets(points.size());
  for (auto const& [a, b, c] : rind.outer.faces) {
    sheets.join(a, b);
    sheets.join(a, c);
  }
  // The lining of a closed cavity has a negative volume.
  std::map<std::int32_t, double> volumes;
  for (auto const& [a, b, c] : rind.outer.faces)
    volumes[sheets.root(a)] += signed_volume(points, {sheets.root(a), a, b, c});
  std::vector<std::pair<double, std::int32_t>> pieces;
  for (auto const& [v, volume_mm3] : volumes) {
    if (volume_mm3 > 0) pieces.emplace_back(volume_mm3, v);
  }
  std::sort(pieces.rbegin(), pieces.rend());
  auto const second = pieces.size() < 2 ? ""
                                        : text(pieces[1].first, " mm^3, and a point at ",
                                               vec(points[pieces[1].second]));
  return report_seams(rind.mesh, pieces.size(), second, find_pieces(rind.mesh).doubled_points, file,
                      reporter);
}

KORDIS_ONCE io::MeshData read_in_millimetres(Path const& file, std::string const& unit,
                                             cases::Reporter const& reporter, bool weld,
                                             io::ArrayNames const& arrays) {
  io::MeshData data = read_whole_in_millimetres(file, unit, reporter, arrays);
  if (weld) weld_mesh(data, file, reporter);
  leave_out_bath(data, file, reporter);
  report_pieces(data.mesh, file, reporter);
  return data;
}

KORDIS_ONCE void require_sound_mesh(io::MeshData& data, std::string const& name) {
  with_context(name, [&] {
    require_consistent(data);
    if (data.mesh.tets.empty()) throw InputError("the mesh has no tets");
    for (auto const& p : data.mesh.points) {
      if (!std::isfinite(p[0] + p[1] + p[2])) throw InputError(text("a point is at ", vec(p)));
    }
    auto const count = static_cast<std::int64_t>(data.mesh.points.size());
    auto const& numbers = data.point_numbers;
    if (!numbers.empty() && (static_cast<std::int64_t>(numbers.size()) < count ||
                             *std::max_element(numbers.begin(), numbers.end()) >= count))
      throw InputError("point_numbers does not fit the mesh; leave it empty");
  });
  data.mesh.tet_tags.resize(data.mesh.tets.size());
}

KORDIS_ONCE io::MeshData adopt_mesh(io::MeshData data, std::string const& name, bool weld,
                                    cases::Reporter const& reporter) {
  require_sound_mesh(data, name);
  use_our_direction_names(data, name);
  if (weld) weld_mesh(data, name, reporter);
  leave_out_bath(data, name, reporter);
  report_pieces(data.mesh, name, reporter);
  return data;
}

KORDIS_ONCE cases::Summary describe(TetMesh const& mesh) {
  cases::Summary summary{{"points", mesh.points.size()},
                         {"tets", mesh.tets.size()},
                         {"volume_mm3", volume(mesh)},
                         {"mean_edge_mm", mean_edge_length(mesh)}};
  if (has_sheets(mesh)) summary["area_mm2"] = sheet_area(mesh);
  return summary;
}

}  // namespace kordis::detail
