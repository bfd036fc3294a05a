#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/monodomain/detail/mesh_places.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/pictures/detail/anatomy.hpp"
#include "kordis/study/detail/directions.hpp"

namespace kordis::detail {

/// The whole mesh of a case. Directions have three numbers for each tet, three for all, or none.
struct TissueMesh {
  io::MeshData data;  ///< with the arrays of `keep_for_places`
  std::vector<double> fiber;
  std::vector<double> sheet;
  std::optional<Anatomy> anatomy = {};  ///< for the pictures
};

/// Takes a direction in each tet out of `data`.
inline std::vector<double> take_directions(io::MeshData& data, std::string const& name) {
  if (auto const found = data.cell_data.find(name);
      found != data.cell_data.end() && found->second.components == 3) {
    return std::move(found->second.values);
  }
  auto const found = data.point_data.find(name);
  if (found == data.point_data.end() || found->second.components != 3) return {};
  return directions_in_tets(data.mesh.tets, found->second.values);
}

/// Checks and treats the caller's mesh as a reader would a file's.
inline io::MeshData adopt_mesh(io::MeshData data, std::string const& name, bool weld,
                               cases::Reporter const& reporter) {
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
  use_our_direction_names(data, name);
  if (weld) weld_mesh(data, name, reporter);
  leave_out_bath(data, name, reporter);
  report_pieces(data.mesh, name, reporter);
  return data;
}

inline io::MeshData mesh_of(CasePlan const& plan, cases::Reporter const& reporter) {
  auto const& given = plan.given.mesh;
  if (given.data) return adopt_mesh(*given.data, plan.mesh_name(), given.weld, reporter);
  if (!given.box_mm) return read_in_millimetres(given.file, given.units, reporter, given.weld);
  return {with_context(plan.mesh_name(),
                       [&] { return make_slab(*given.box_mm, given.spacing_mm.value_or(0)); })};
}

inline TissueMesh load_tissue_mesh(CasePlan const& plan, cases::Reporter const& reporter) {
  auto const& given = plan.given.mesh;
  auto data = mesh_of(plan, reporter);
  auto const anatomy = find_anatomy(data.mesh, data.point_data);
  std::map<std::string, io::DataArray> directions;
  for (char const* name : {"fiber", "sheet"}) directions[name] = {3, take_directions(data, name)};
  keep_for_places(data, plan);
  data.cell_data.merge(directions);
  with_context(plan.member("mesh").name(), [&] {
    constexpr double least_bytes_per_tet = 150;
    double const tets = static_cast<double>(data.mesh.tets.size()) * std::pow(8.0, given.refine);
    if (given.refine > 0 && tets <= max_mesh_items) {
      require_memory(text("a mesh of ", static_cast<std::int64_t>(tets), " tets"),
                     least_bytes_per_tet * tets, "Refine it less, or use a larger machine");
    }
    refine_with_data(data, given.refine);
  });

  for (char const* name : {"fiber", "sheet"}) directions.insert(data.cell_data.extract(name));
  TissueMesh tissue{std::move(data), std::move(directions["fiber"].values),
                    std::move(directions["sheet"].values), anatomy};
  auto const box = plan.box();
  if (given.fiber || plan.is_box()) tissue.fiber.assign(box.fiber.begin(), box.fiber.end());
  if (given.sheet || plan.is_box()) tissue.sheet.assign(box.sheet.begin(), box.sheet.end());
  if (!plan.tells_apart(1, 2)) tissue.sheet = {};
  if (tissue.fiber.empty()) {
    if (plan.tells_apart(0, 1) || plan.tells_apart(0, 2)) {
      throw InputError(plan.mesh_name() +
                       ": has no array 'fiber'. Make one with kordis-fibers, or set mesh.fiber");
    }
    tissue.fiber = {1, 0, 0};
  }
  if (tissue.sheet.empty() && plan.tells_apart(1, 2)) {
    throw InputError(plan.mesh_name() +
                     ": has no array 'sheet', which unequal sheet and normal "
                     "conductivities need. Make one with kordis-fibers, or set mesh.sheet");
  }
  return tissue;
}

}  // namespace kordis::detail
