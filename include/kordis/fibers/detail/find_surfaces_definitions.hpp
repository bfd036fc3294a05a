#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/fibers/detail/cavities.hpp"
#include "kordis/fibers/find_surfaces.hpp"
#include "kordis/mesh/detail/heart_shape.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis {
namespace detail {

/// The boundary of a mesh, as the flat cut and the sheets that remain without it.
class CutBoundary {
 public:
  struct Sheet {
    std::vector<Triangle> triangles;
    double area = 0;
    double volume = 0;  ///< that it closes with the plane; negative for a cavity

    double roundness() const { return volume * volume / (area * area * area); }
  };

  CutBoundary(std::vector<Point> const& points, std::vector<Triangle> const& boundary)
      : points_(points) {
    for (auto const& triangle : boundary) {
      auto const a = vec(points_[triangle[0]]);
      auto const twice = cross(vec(points_[triangle[1]]) - a, vec(points_[triangle[2]]) - a);
      faces_.push_back({triangle, centroid(points_, triangle), normalized(twice), norm(twice) / 2});
      area_ += faces_.back().area;
    }
    // Remeshing leaves a cut a little uneven.
    slack_ = 0.4 * std::sqrt(area_ / static_cast<double>(faces_.size()));
    double widest = 0;
    for (std::size_t k = 0; k < faces_.size(); k += faces_.size() / 2000 + 1) {
      Face plane = faces_[k];
      if (!has_all_behind(plane, 10)) continue;
      for (int round = 0; round < 3; ++round) plane = fit_to(plane);
      if (!(plane.area > widest) || !has_all_behind(plane, 2)) continue;
      widest = plane.area;
      plane_ = plane;
    }
  }

  Sheet cut() const {
    Sheet sheet;
    for (auto const& face : faces_) {
      if (lies_in(face, plane_)) add(sheet, face);
    }
    return sheet;
  }

  /// Those of over a fiftieth of the boundary, in descending order of volume.
  std::vector<Sheet> sheets() const {
    std::vector<std::size_t> parent(faces_.size());
    std::iota(parent.begin(), parent.end(), std::size_t{0});
    auto const root = [&](std::size_t k) {
      while (parent[k] != k) k = parent[k] = parent[parent[k]];
      return k;
    };
    std::vector<std::pair<std::pair<std::int32_t, std::int32_t>, std::size_t>> edges;
    for (std::size_t k = 0; k < faces_.size(); ++k) {
      if (lies_in(faces_[k], plane_)) continue;
      auto const& corners = faces_[k].corners;
      for (int c = 0; c < 3; ++c)
        edges.emplace_back(std::minmax(corners[c], corners[(c + 1) % 3]), k);
    }
    std::sort(edges.begin(), edges.end());
    for (std::size_t i = 1; i < edges.size(); ++i) {
      if (edges[i].first == edges[i - 1].first)
        parent[root(edges[i].second)] = root(edges[i - 1].second);
    }
    std::map<std::size_t, Sheet> by_root;
    for (std::size_t k = 0; k < faces_.size(); ++k) {
      if (!lies_in(faces_[k], plane_)) add(by_root[root(k)], faces_[k]);
    }
    std::vector<Sheet> large;
    for (auto& entry : by_root) {
      if (entry.second.area > area_ / 50) large.push_back(std::move(entry.second));
    }
    std::sort(large.begin(), large.end(), [](auto& a, auto& b) { return a.volume > b.volume; });
    return large;
  }

 private:
  struct Face {
    Triangle corners{};
    Vec3<double> centre;
    Vec3<double> normal;
    double area = 0;
  };

  bool has_all_behind(Face const& plane, double slacks) const {
    return std::all_of(faces_.begin(), faces_.end(), [&](Face const& face) {
      return dot(face.centre - plane.centre, plane.normal) <= slacks * slack_;
    });
  }

  bool lies_in(Face const& face, Face const& plane) const {
    return dot(face.normal, plane.normal) > 0.8 &&
           std::abs(dot(face.centre - plane.centre, plane.normal)) < slack_;
  }

  /// The mean of the faces in a plane, with their total area.
  Face fit_to(Face const& plane) const {
    Face sum;
    for (auto const& face : faces_) {
      if (!lies_in(face, plane)) continue;
      sum = {{},
             sum.centre + face.area * face.centre,
             sum.normal + face.area * face.normal,
             sum.area + face.area};
    }
    // A rounded tip also fits a plane, but not with all normals alike.
    bool const is_flat = norm(sum.normal) > 0.99 * sum.area;
    return {{}, (1 / sum.area) * sum.centre, normalized(sum.normal), is_flat ? sum.area : 0};
  }

  void add(Sheet& sheet, Face const& face) const {
    sheet.triangles.push_back(face.corners);
    sheet.area += face.area;
    sheet.volume += face.area * dot(face.centre - plane_.centre, face.normal) / 3;
  }

  std::vector<Point> const& points_;
  std::vector<Face> faces_;
  double area_ = 0;
  double slack_ = 0;
  Face plane_;
};

/// The base, the epicardium and the cavities; or nothing.
inline std::vector<CutBoundary::Sheet> parts_by_plane(std::vector<Point> const& points,
                                                      std::vector<Triangle> const& faces) {
  CutBoundary const boundary(points, faces);
  auto sheets = boundary.sheets();
  if (sheets.size() < 2 || sheets.size() > 3 || sheets[1].volume > 0) return {};
  sheets.insert(sheets.begin(), boundary.cut());
  return sheets;
}

inline std::vector<CutBoundary::Sheet> parts_by_shade(std::vector<Point> const& points,
                                                      std::vector<Triangle> const& faces) {
  CurvedBoundary const boundary(points, faces);
  if (boundary.cavities() < 1 || boundary.cavities() > 2 || boundary.base().empty() ||
      boundary.epicardium().empty()) {
    throw InputError(
        text("no base plane or curved base parts the boundary into an epicardium and one or two "
             "cavities",
             boundary.cavities() > 2 ? text("; there are ", boundary.cavities()) : ""));
  }
  std::vector<CutBoundary::Sheet> sheets;
  auto const add = [&](Skin::Faces const& part) {
    auto const moments = boundary.skin().moments(part);
    sheets.push_back({{}, moments.area, moments.volume});
    for (auto const f : part) sheets.back().triangles.push_back(faces[f]);
  };
  add(boundary.base());
  add(boundary.epicardium());
  for (int k = 0; k < boundary.cavities(); ++k) add(boundary.cavity(k));
  return sheets;
}

KORDIS_ONCE SurfaceTags find_surfaces_on(TetMesh& mesh, std::vector<Triangle> const& faces) {
  auto sheets = parts_by_plane(mesh.points, faces);
  if (sheets.empty()) sheets = parts_by_shade(mesh.points, faces);
  if (sheets.size() == 4 && sheets[3].roundness() > sheets[2].roundness())
    std::swap(sheets[2], sheets[3]);
  std::vector<int> tags[4];
  for (std::size_t k = 0; k < sheets.size(); ++k) {
    tags[k] = {unused_surface_tag(mesh)};
    mesh.surfaces[tags[k][0]] = {generated_names[base_tag + k], std::move(sheets[k].triangles)};
  }
  return {tags[0], tags[1], tags[2], tags[3]};
}

}  // namespace detail

KORDIS_ONCE SurfaceTags find_surfaces(TetMesh& mesh) {
  return detail::find_surfaces_on(mesh, detail::boundary_faces(mesh));
}

}  // namespace kordis
