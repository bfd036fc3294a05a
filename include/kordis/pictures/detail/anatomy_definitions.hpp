#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/surface_names.hpp"
#include "kordis/pictures/detail/anatomy.hpp"

namespace kordis::detail {

/// "la_endo" and "right atrium endocardium" are usual names of endocardia too.
inline bool names_an_atrium(std::string const& name) {
  auto words = " " + lowercase(name) + " ";
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c < 'a' || c > 'z'; }, ' ');
  auto const has = [&](char const* part) { return words.find(part) != std::string::npos; };
  return has(" atri") || has(" la ") || has(" ra ") || has(" vein");
}

/// The `OnSurface` flags of the base and of the ventricles' endocardia.
inline std::vector<std::uint8_t> ventricle_flags(
    TetMesh const& mesh, std::map<std::string, io::DataArray> const& at_points) {
  auto const named = [&](unsigned surface) {
    auto tags = tags_named_as(mesh, surface);
    auto const is_atrial = [&](int tag) { return names_an_atrium(mesh.surfaces.at(tag).name); };
    tags.erase(std::remove_if(tags.begin(), tags.end(), is_atrial), tags.end());
    return tags;
  };
  SurfaceTags const tags{named(OnSurface::base), {}, named(OnSurface::lv), named(OnSurface::rv)};
  std::vector<std::uint8_t> flags(mesh.points.size());
  if (tags.lv.empty() && !tags_named_as(mesh, OnSurface::lv).empty()) return flags;
  // The fields know which surfaces the user chose, whatever their names.
  std::pair<char const*, std::uint8_t> const fields[] = {
      {"psi_ab", OnSurface::base}, {"phi_lv", OnSurface::lv}, {"phi_rv", OnSurface::rv}};
  for (auto const& [name, flag] : fields) {
    auto const field = at_points.find(name);
    if (field == at_points.end() || field->second.values.size() != flags.size())
      return surface_flags(mesh, tags);
    for (std::size_t v = 0; v < flags.size(); ++v) {
      if (std::abs(field->second.values[v] - 1) < 1e-6) flags[v] |= flag;
    }
  }
  return flags;
}

/// The faces of tets that have just three corners on a surface.
struct Lining {
  std::vector<std::array<Vec3<double>, 3>> faces;
  double area = 0;
  Vec3<double> centre;
  Vec3<double> opening;  ///< the sum of the faces' areas as vectors

  Lining(TetMesh const& mesh, std::vector<std::uint8_t> const& flags, unsigned surface) {
    for (auto tet : mesh.tets) {
      auto const is_on = [&](std::int32_t v) { return (flags[v] & surface) != 0; };
      if (std::count_if(tet.begin(), tet.end(), is_on) != 3) continue;
      std::iter_swap(std::find_if_not(tet.begin(), tet.end(), is_on), tet.end() - 1);
      auto const a = vec(mesh.points[tet[0]]);
      auto const b = vec(mesh.points[tet[1]]);
      auto const c = vec(mesh.points[tet[2]]);
      auto const normal = 0.5 * cross(b - a, c - a);
      faces.push_back({a, b, c});
      area += norm(normal);
      centre += (norm(normal) / 3) * (a + b + c);
      opening += dot(normal, vec(mesh.points[tet[3]]) - a) > 0 ? -normal : normal;
    }
    if (area > 0) centre = (1 / area) * centre;
  }

  /// Whether a ray passes through a face. The direction is a unit vector.
  bool stops(Vec3<double> const& from, Vec3<double> const& direction) const {
    return std::any_of(faces.begin(), faces.end(), [&](auto const& face) {
      auto const a = face[0] - from, b = face[1] - from, c = face[2] - from;
      double const sides[] = {dot(cross(a, b), direction), dot(cross(b, c), direction),
                              dot(cross(c, a), direction)};
      double const sum = sides[0] + sides[1] + sides[2];
      return dot(a + b + c, direction) > 0 &&
             std::min({sides[0] / sum, sides[1] / sum, sides[2] / sum}) > -1e-6;
    });
  }
};

/// The middle of the ring where the left endocardium meets the base. The points of a ring can be
/// spread unevenly, so each counts for the edges that join it to others.
inline std::optional<Vec3<double>> middle_of_rim(TetMesh const& mesh,
                                                 std::vector<std::uint8_t> const& flags) {
  constexpr unsigned both = OnSurface::base | OnSurface::lv;
  std::vector<std::pair<std::int32_t, std::int32_t>> edges;
  for (auto const& tet : mesh.tets) {
    for (auto const a : tet) {
      if ((flags[a] & both) != both) continue;
      for (auto const b : tet) {
        if (a < b && (flags[b] & both) == both) edges.emplace_back(a, b);
      }
    }
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  Vec3<double> sum;
  double length = 0;
  for (auto const& edge : edges) {
    auto const a = vec(mesh.points[edge.first]);
    auto const b = vec(mesh.points[edge.second]);
    sum += (norm(b - a) / 2) * (a + b);
    length += norm(b - a);
  }
  if (!(length > 0)) return std::nullopt;
  return (1 / length) * sum;
}

KORDIS_ONCE std::optional<Anatomy> find_anatomy(
    TetMesh const& mesh, std::map<std::string, io::DataArray> const& at_points) {
  auto const flags = ventricle_flags(mesh, at_points);
  auto const base = middle_of_rim(mesh, flags);
  if (!base) return std::nullopt;
  Lining const left(mesh, flags, OnSurface::lv);
  auto const down = normalized(left.centre - *base);
  // The opening is all of a slab's area, and half of a hemisphere's. A tube stops no ray.
  if (!(norm(left.opening) < 0.6 * left.area) || !left.stops(*base, down)) return std::nullopt;
  Anatomy anatomy{*base, *base, std::nullopt};
  for (auto const& p : mesh.points) {
    auto const offset = vec(p) - *base;
    // Within a cone, as a right ventricle can reach farther.
    if (dot(offset, down) > 0.95 * norm(offset) && dot(vec(p) - anatomy.apex, down) > 0)
      anatomy.apex = vec(p);
  }
  if (!(norm(anatomy.apex - *base) > 0)) return std::nullopt;
  Lining const right(mesh, flags, OnSurface::rv);
  auto const up = normalized(*base - anatomy.apex);
  auto const across = cross(up, cross(right.centre - left.centre, up));
  if (right.area > 0 && norm(across) > 0.05 * std::sqrt(left.area))
    anatomy.to_right_ventricle = normalized(across);
  return anatomy;
}

}  // namespace kordis::detail
