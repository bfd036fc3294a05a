#pragma once

// From the names in a place to the tags and arrays of a mesh.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/io/detail/table/vertex_numbers.hpp"
#include "kordis/io/mesh_share.hpp"
#include "kordis/io/vertex_list.hpp"
#include "kordis/parallel/detail/rind.hpp"

namespace kordis::detail {

/// The array that marks a place's listed vertices; empty if it has none. Places that name one file
/// share it.
inline std::string list_array(CasePlan::Place const& place) {
  if (!place.given->vertex_numbers.empty()) return "numbers " + place.at.path();
  return place.given->vertices.empty() ? "" : "list " + place.given->vertices.string();
}

/// The right ventricle is segment 0.
inline std::vector<int> segments_of(MonodomainCase::Place const& where) {
  if (where.ventricle == MonodomainCase::Ventricle::right) return {0};
  if (where.ventricle == MonodomainCase::Ventricle::both || !where.aha_segments.empty())
    return where.aha_segments;
  std::vector<int> left(17);
  std::iota(left.begin(), left.end(), 1);
  return left;
}

inline void require_vertex_numbers(CasePlan::Place const& place, std::size_t count) {
  for (auto const v : place.given->vertex_numbers) {
    if (v >= 0 && static_cast<std::size_t>(v) < count) continue;
    throw InputError(text((place.at / "vertex_numbers").name(), ": there is no point ", v,
                          "; the mesh has ", count, ", which count from 0"));
  }
}

inline io::DataArray listed_vertices(io::MeshData const& data, CasePlan::Place const& place) {
  io::DataArray listed{1, std::vector<double>(data.mesh.points.size())};
  if (!place.given->vertices.empty()) {
    for (auto const v : io::read_vertex_list(place.given->vertices, data)) listed.values[v] = 1;
  }
  auto const& numbers = data.point_numbers;
  require_vertex_numbers(place, std::max(numbers.size(), data.mesh.points.size()));
  for (auto const v : place.given->vertex_numbers) {
    if (auto const kept = numbers.empty() ? v : numbers[v]; kept >= 0) listed.values[kept] = 1;
  }
  return listed;
}

/// Collective. The same for a rank's share.
inline io::DataArray listed_vertices(MeshNumbering const& numbering, CasePlan::Place const& place) {
  Ids ids;
  on_root(numbering.comm, [&] {
    require_vertex_numbers(place, numbering.points);
    ids.assign(place.given->vertex_numbers.begin(), place.given->vertex_numbers.end());
    if (place.given->vertices.empty()) return;
    for (auto const v : read_point_numbers(place.given->vertices, numbering.points))
      ids.push_back(v);
  });
  auto const marks = marks_at(numbering, ids);
  return {1, {marks.begin(), marks.end()}};
}

/// What `keep_for_places` calls an array that a place has a range of.
inline std::string ranged_array(std::string const& name) { return "range " + name; }
/// The same for one that grades a modifier.
inline std::string grading_array(std::string const& name) { return "grade " + name; }

struct FoundArray {
  io::DataArray const* array;
  bool is_in_tets;
};

/// An array of one component. One at points goes before one of that name in tets.
inline FoundArray find_array(io::MeshData const& data, std::string const& name) {
  std::vector<std::string> names;
  std::vector<FoundArray> arrays;
  for (auto const* const list : {&data.point_data, &data.cell_data}) {
    for (auto const& [own, array] : *list) {
      if (array.components != 1) {
        if (own != name) continue;
        throw InputError(text("the array '", name, "' has ", array.components,
                              " components, and must have one"));
      }
      names.push_back(own);
      arrays.push_back({&array, list == &data.cell_data});
    }
  }
  bool const is_depth = lowercase(name) == "wall_depth" && data.point_data.count(name) == 0;
  if (names.empty()) throw InputError(text("has no array '", name, "', nor any other"));
  return arrays[index_of("array", is_depth ? "transmural" : name, names)];
}

/// Turns what places and grades need of `data` into arrays that survive refinement, and drops the
/// rest. `listed(place)` gives its `listed_vertices`.
template <class Listed>
void keep_for_places(io::MeshData& data, CasePlan const& plan, Listed const& listed) {
  std::map<std::string, io::DataArray> kept;
  std::map<std::string, io::DataArray> kept_in_tets;
  auto const keep_array = [&](CaseMember const& at, std::string const& name,
                              std::string const& as) -> io::DataArray& {
    auto const found =
        with_context(at.name() + ": " + plan.mesh_name(), [&] { return find_array(data, name); });
    return (found.is_in_tets ? kept_in_tets : kept)[as] = *found.array;
  };
  auto const keep = [&](CasePlan::Place const& place) {
    auto const& where = *place.given;
    auto const array = [&](char const* name) -> io::DataArray const& {
      auto const found = data.point_data.find(name);
      if (found != data.point_data.end() && found->second.components == 1) return found->second;
      throw InputError(text(place.at.name(), ": ", plan.mesh_name(), " has no array '", name,
                            "' at points; kordis-fibers makes it"));
    };
    if (where.wall_depth) kept["transmural"] = array("transmural");
    if (where.apicobasal) kept["apicobasal"] = array("apicobasal");
    if (!segments_of(where).empty()) kept["aha_segment"] = {1, array("aha_segment").values, true};
    if (where.rotational_deg) {
      // The mean of two angles is wrong across the seam; that of two directions is not.
      auto& around = kept["around"] = {2, {}};
      for (double const angle : array("rotational_deg").values)
        around.values.insert(around.values.end(),
                             {std::cos(angle * pi / 180), std::sin(angle * pi / 180)});
    }
    if (auto const name = list_array(place); !name.empty()) kept[name] = listed(place);
    for (auto const& entry : where.ranges)
      keep_array(place.at / "ranges" / entry.first, entry.first, ranged_array(entry.first));
  };
  for (auto const& region : plan.regions) keep(region.where);
  for (auto const& stimulus : plan.stimuli) keep(stimulus.where);
  for (auto const& modifier : plan.modifiers) {
    keep(modifier.where);
    auto const& grade = modifier.given->grade;
    if (grade && position_grade(*grade) < 0)
      keep_array(modifier.at / "grade.by", grade->by, grading_array(grade->by)).is_integer = false;
  }
  data.point_data = std::move(kept);
  data.cell_data = std::move(kept_in_tets);
}

/// Collective.
inline std::vector<int> tags_named(io::MeshShare const& share,
                                   std::vector<std::string> const& names) {
  auto const& mesh = share.local.mesh;
  std::set<int> const mine(mesh.tet_tags.begin(), mesh.tet_tags.end());
  auto const all = all_gather_lists(share.numbering.comm, std::vector(mine.begin(), mine.end()));
  return find_volumes(mesh.volume_names, {all.begin(), all.end()}, names);
}

/// Collective.
inline std::vector<std::uint8_t> on_surfaces(MeshNumbering const& numbering,
                                             std::vector<std::string> const& names) {
  std::vector<int> tags;
  on_root(numbering.comm, [&] {
    auto const mesh = surface_names(numbering);
    for (auto const& wanted : names) {
      auto const tag = find_surface(mesh, wanted);
      if (!tag)
        throw InputError(
            text("no surface has the tag or name '", wanted, "'. ", list_surfaces(mesh)));
      tags.push_back(*tag);
    }
  });
  return marks_on_surfaces(numbering, tags);
}

}  // namespace kordis::detail
