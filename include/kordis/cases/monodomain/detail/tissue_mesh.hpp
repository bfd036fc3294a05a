#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/monodomain/detail/mesh_selector.hpp"
#include "kordis/cases/monodomain/detail/region_labels.hpp"
#include "kordis/mesh/generate.hpp"

namespace kordis::detail {

/// The whole mesh of a case. Directions have three numbers for each tet, three for all, or none.
struct TissueMesh {
  TetMesh mesh;
  std::vector<double> fiber;
  std::vector<double> sheet;
  std::vector<std::int32_t> conduction = {};  ///< of each tet; empty without regions
  CellLabels labels = {};
};

inline Vec3<double> direction_of(std::vector<double> const& directions, std::size_t tet) {
  if (directions.empty()) return {};
  double const* const row = &directions[directions.size() > 3 ? 3 * tet : 0];
  return {row[0], row[1], row[2]};
}

/// Takes a direction in each tet out of `data`. Directions at points are averaged, without their
/// signs.
inline std::vector<double> take_directions(io::MeshData& data, std::string const& name) {
  if (auto const found = data.cell_data.find(name);
      found != data.cell_data.end() && found->second.components == 3) {
    return std::move(found->second.values);
  }
  auto const found = data.point_data.find(name);
  if (found == data.point_data.end() || found->second.components != 3) return {};
  std::vector<double> directions;
  for (auto const& tet : data.mesh.tets) {
    Vec3<double> sum;
    for (std::size_t const v : tet) {
      double const* const row = &found->second.values[3 * v];
      Vec3<double> const corner{row[0], row[1], row[2]};
      sum += dot(sum, corner) < 0 ? -corner : corner;
    }
    directions.insert(directions.end(), {sum.x, sum.y, sum.z});
  }
  return directions;
}

inline void label_mesh(io::MeshData const& data, MonodomainCase const& setup,
                       cases::Reporter const& reporter, TissueMesh& out) {
  auto const& mesh = data.mesh;
  bool const in_tets = setup.scheme == Scheme::fv;
  auto& cells = out.labels.cells;
  cells.resize(in_tets ? mesh.tets.size() : mesh.points.size());
  auto const has_cell = [&](MeshSelector const& selector, std::size_t i) {
    return in_tets ? selector.has_tet(i) : selector.has_point(i);
  };
  for (auto const& region : setup.regions) {
    MeshSelector const selector(data, region.where);
    out.conduction.resize(mesh.tets.size());
    bool is_empty = true;
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      if (!selector.has_tet(e)) continue;
      apply_to_element(region, static_cast<std::int64_t>(e), centroid(mesh.points, mesh.tets[e]),
                       out.conduction[e]);
      is_empty = false;
    }
    if (is_empty) warn_of_empty(region, reporter);
    for (std::size_t i = 0; i < cells.size() && region.cells > 0; ++i) {
      if (has_cell(selector, i)) cells[i] = region.cells;
    }
  }
  if (!out.conduction.empty() && !in_tets) {
    auto const chosen = std::exchange(cells, std::vector(cells.size(), no_tissue));
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      for (auto const v : mesh.tets[e])
        cells[v] = out.conduction[e] == no_tissue ? cells[v] : chosen[v];
    }
  }
  for (auto const& stimulus : setup.stimuli) {
    MeshSelector const selector(data, stimulus.where);
    auto& marks = out.labels.stimulated.emplace_back(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i)
      marks[i] = cells[i] != no_tissue && has_cell(selector, i) ? 1 : 0;
  }
}

inline TissueMesh load_tissue_mesh(MonodomainCase const& setup, cases::Reporter const& reporter) {
  auto const& given = setup.mesh;
  io::MeshData data;
  if (given.file.empty()) {
    data.mesh =
        with_context(given.place, [&] { return make_slab(given.box_mm, given.spacing_mm); });
  } else {
    data = read_in_millimetres(given.file, given.units, reporter);
  }
  std::map<std::string, io::DataArray> directions;
  for (char const* name : {"fiber", "sheet"}) directions[name] = {3, take_directions(data, name)};
  data.cell_data = std::move(directions);
  keep_for_selections(data, setup);
  with_context(given.place, [&] { refine_with_data(data, given.refinements); });

  TissueMesh tissue{
      {}, std::move(data.cell_data["fiber"].values), std::move(data.cell_data["sheet"].values)};
  label_mesh(data, setup, reporter, tissue);
  tissue.mesh = std::move(data.mesh);
  auto const [fiber, sheet] = box_directions(given);
  if (given.fiber || given.file.empty()) tissue.fiber.assign(fiber.begin(), fiber.end());
  if (given.sheet || given.file.empty()) tissue.sheet.assign(sheet.begin(), sheet.end());
  if (!setup.tells_apart(1, 2)) tissue.sheet = {};
  if (tissue.fiber.empty()) {
    if (setup.tells_apart(0, 1) || setup.tells_apart(0, 2)) {
      throw InputError(given.file.string() +
                       ": has no array 'fiber'. Make one with kordis-fibers, or set mesh.fiber");
    }
    tissue.fiber = {1, 0, 0};
  }
  if (tissue.sheet.empty() && setup.tells_apart(1, 2)) {
    throw InputError(given.file.string() +
                     ": has no array 'sheet', which unequal sheet and normal "
                     "conductivities need. Make one with kordis-fibers, or set mesh.sheet");
  }
  return tissue;
}

}  // namespace kordis::detail
