#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/cases/monodomain/detail/monodomain_case.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/vertex_list.hpp"

namespace kordis::detail {

/// Turns what selections need of `data` into arrays that survive refinement, and drops the rest.
inline void keep_for_selections(io::MeshData& data, MonodomainCase const& setup) {
  std::map<std::string, io::DataArray> kept;
  auto const keep = [&](Selection const& where) {
    auto const array = [&](char const* name) -> io::DataArray const& {
      auto const found = data.point_data.find(name);
      if (found != data.point_data.end() && found->second.components == 1) return found->second;
      throw InputError(text(where.place, ": ", setup.mesh.file.string(), " has no array '", name,
                            "' at points; kordis-fibers makes it"));
    };
    if (where.wall_depth) kept["transmural"] = array("transmural");
    if (where.apicobasal) kept["apicobasal"] = array("apicobasal");
    if (!where.segments.empty()) kept["aha_segment"] = {1, array("aha_segment").values, true};
    if (where.rotational_deg) {
      // The mean of two angles is wrong across the seam; that of two directions is not.
      auto& around = kept["around"] = {2, {}};
      for (double const angle : array("rotational_deg").values)
        around.values.insert(around.values.end(),
                             {std::cos(angle * pi / 180), std::sin(angle * pi / 180)});
    }
    if (where.vertices.empty()) return;
    auto& listed =
        kept["list " + where.vertices.string()] = {1, std::vector<double>(data.mesh.points.size())};
    for (auto const v : io::read_vertex_list(where.vertices, data)) listed.values[v] = 1;
  };
  for (auto const& region : setup.regions) keep(region.where);
  for (auto const& stimulus : setup.stimuli) keep(stimulus.where);
  data.point_data = std::move(kept);
}

/// Tells which points and tets of a mesh are in a selection. A tet is judged at its centre, and
/// is in a list or on a surface if any corner is.
class MeshSelector {
 public:
  /// `data` has been through `keep_for_selections`.
  MeshSelector(io::MeshData const& data, Selection const& where) : mesh_(data.mesh), where_(where) {
    auto const array = [&](bool wanted, std::string const& name) {
      return wanted ? data.point_data.at(name).values.data() : nullptr;
    };
    depth_ = array(where.wall_depth.has_value(), "transmural");
    height_ = array(where.apicobasal.has_value(), "apicobasal");
    around_ = array(where.rotational_deg.has_value(), "around");
    segment_ = array(!where.segments.empty(), "aha_segment");
    listed_ = array(!where.vertices.empty(), "list " + where.vertices.string());
    with_context(where.place, [&] {
      mark_tags();
      mark_surfaces();
    });
  }

  bool has_point(std::size_t v) const {
    return (tagged_points_.empty() || tagged_points_[v]) &&
           holds(std::array{static_cast<std::int32_t>(v)});
  }
  bool has_tet(std::size_t e) const {
    return (tagged_tets_.empty() || tagged_tets_[e]) && holds(mesh_.tets[e]);
  }

 private:
  template <std::size_t N>
  bool holds(std::array<std::int32_t, N> const& corners) const {
    auto const mean = [&](double const* values, std::size_t width = 1) {
      double sum = 0;
      for (std::size_t const v : corners) sum += values[width * v];
      return sum / N;
    };
    auto const within = [&](double const* values, std::optional<Selection::Range> const& range) {
      constexpr double solver_error = 1e-4;
      return !range || (mean(values) >= (*range)[0] - solver_error &&
                        mean(values) <= (*range)[1] + solver_error);
    };
    auto const any = [&](auto const& is_marked) {
      return std::any_of(corners.begin(), corners.end(), is_marked);
    };
    if (where_.rotational_deg) {
      auto const [from, to] = *where_.rotational_deg;
      auto const turn = [](double angle) { return angle - 360 * std::floor(angle / 360); };
      double const angle = std::atan2(mean(around_ + 1, 2), mean(around_, 2)) * 180 / pi;
      if (to - from < 360 && turn(angle - from) > turn(to - from)) return false;
    }
    auto const& segments = where_.segments;
    return where_.encloses(centroid(mesh_.points, corners)) && within(depth_, where_.wall_depth) &&
           within(height_, where_.apicobasal) &&
           (segments.empty() ||
            std::count(segments.begin(), segments.end(), segment_[corners[0]]) > 0) &&
           (listed_ == nullptr || any([&](auto v) { return listed_[v] == 1; })) &&
           (on_surface_.empty() || any([&](auto v) { return on_surface_[v]; }));
  }

  void mark_tags() {
    if (where_.tags.empty()) return;
    std::map<int, std::string> present = mesh_.volume_names;
    for (int const tag : mesh_.tet_tags) present.try_emplace(tag);
    tagged_tets_.resize(mesh_.tets.size());
    tagged_points_.resize(mesh_.points.size());
    for (auto const& wanted : where_.tags) {
      auto const found = std::find_if(present.begin(), present.end(), [&](auto const& entry) {
        return text(entry.first) == wanted || lowercase(entry.second) == lowercase(wanted);
      });
      if (found == present.end()) {
        std::vector<std::string> known;
        known.reserve(present.size());
        for (auto const& [tag, name] : present) known.push_back(name.empty() ? text(tag) : name);
        throw InputError(unknown_name("tag of tets", wanted, known));
      }
      for (std::size_t e = 0; e < mesh_.tet_tags.size(); ++e) {
        if (mesh_.tet_tags[e] != found->first) continue;
        tagged_tets_[e] = true;
        for (auto const v : mesh_.tets[e]) tagged_points_[v] = true;
      }
    }
  }

  void mark_surfaces() {
    if (!where_.surfaces.empty()) on_surface_.resize(mesh_.points.size());
    for (auto const& wanted : where_.surfaces) {
      auto const tag = find_surface(mesh_, wanted);
      if (!tag)
        throw InputError(
            text("no surface has the tag or name '", wanted, "'. ", list_surfaces(mesh_)));
      for (auto const& triangle : mesh_.surfaces.at(*tag).triangles) {
        for (auto const v : triangle) on_surface_[v] = true;
      }
    }
  }

  TetMesh const& mesh_;
  Selection const& where_;
  double const *depth_, *height_, *around_, *segment_, *listed_;
  std::vector<bool> tagged_tets_, tagged_points_, on_surface_;
};

}  // namespace kordis::detail
