#pragma once

// Names a ventricular mesh's boundary by what the image has beyond it.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/disjoint_sets.hpp"
#include "kordis/mesh/detail/heart_shape.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/meshing/detail/label_block.hpp"

namespace kordis::detail {

/// The material that has most of the voxels around a position, among those that are `wanted`; or
/// -1.
template <class Wanted>
int material_around(LabelBlock const& block, VoxelLocator const& locator, Vec3d const& position,
                    Wanted const& wanted) {
  std::pair<int, double> votes[8];
  int count = 0;
  locator.around(position, [&](std::int64_t at, double weight) {
    int const material = block.materials[at];
    if (!wanted(material)) return;
    auto* const vote =
        std::find_if(votes, votes + count, [&](auto& one) { return one.first == material; });
    if (vote == votes + count) votes[count++] = {material, 0};
    vote->second += weight;
  });
  if (count == 0) return -1;
  return std::max_element(votes, votes + count,
                          [](auto& a, auto& b) { return a.second < b.second; })
      ->first;
}

class CavitySurfaces {
 public:
  CavitySurfaces(TetMesh const& mesh, LabelBlock const& block) : points_(mesh.points) {
    VoxelLocator const locator(block.shape);
    double const step = block.shape.longest_spacing() / 2;
    for (auto const& corners : boundary_faces(mesh)) {
      auto const a = vec(points_[corners[0]]);
      Face face{corners, centroid(points_, corners),
                0.5 * cross(vec(points_[corners[1]]) - a, vec(points_[corners[2]]) - a)};
      for (int k = 1; k < 8 && face.beyond < 0; ++k) {
        face.beyond =
            material_around(block, locator, face.centre + k * step * normalized(face.area),
                            [](int material) { return material < Material::first_wall; });
      }
      face.tag = face.beyond == Material::lv_cavity
                     ? lv_tag
                     : (face.beyond == Material::rv_cavity ? rv_tag : epi_tag);
      faces_.push_back(face);
    }
    link_faces();
    absorb_islands();
  }

  bool has(int tag) const {
    return std::any_of(faces_.begin(), faces_.end(),
                       [&](auto const& face) { return face.tag == tag; });
  }

  /// Makes a base of the faces around the openings of one endocardium. Returns the openings that
  /// are too far down for that.
  std::vector<LabelMesh::Place> find_base(int endocardium) {
    auto const rims = rims_of(endocardium);
    auto const mouth = mouth_of(rims);
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (auto const& face : faces_) {
      if (face.tag != endocardium) continue;
      low = std::min(low, dot(face.centre, mouth));
      high = std::max(high, dot(face.centre, mouth));
    }
    std::vector<LabelMesh::Place> holes;
    for (auto const& rim : rims) {
      double top = -HUGE_VAL;
      double length = 0;
      for (auto const& link : rim) {
        top = std::max(top, dot(faces_[link.faces[0]].centre, mouth));
        length += norm(vec(points_[link.edge.first]) - vec(points_[link.edge.second]));
      }
      if (top > low + 0.6 * (high - low)) {
        grow_base(rim, mouth, 0.15 * (high - low));
      } else {
        holes.push_back(
            {middle_of(rim, [&](Link const& link) { return faces_[link.faces[0]].centre; }),
             length});
      }
    }
    return holes;
  }

  void add_to(TetMesh& mesh) const {
    for (auto const& face : faces_) mesh.surfaces[face.tag].triangles.push_back(face.corners);
    for (auto& [tag, surface] : mesh.surfaces) surface.name = generated_names[tag];
  }

 private:
  struct Face {
    Triangle corners;
    Vec3d centre;
    Vec3d area;  ///< outward
    int beyond = -1;
    int tag = 0;
    std::vector<std::int32_t> neighbours = {};
  };
  struct Link {
    std::pair<std::int32_t, std::int32_t> edge;
    std::array<std::int32_t, 2> faces;
  };

  void link_faces() {
    std::vector<std::pair<std::pair<std::int32_t, std::int32_t>, std::int32_t>> edges;
    for (std::size_t f = 0; f < faces_.size(); ++f) {
      auto const& corners = faces_[f].corners;
      for (int c = 0; c < 3; ++c)
        edges.emplace_back(std::minmax(corners[c], corners[(c + 1) % 3]), f);
    }
    std::sort(edges.begin(), edges.end());
    for (std::size_t k = 1; k < edges.size(); ++k) {
      if (edges[k].first != edges[k - 1].first) continue;
      links_.push_back({edges[k].first, {edges[k - 1].second, edges[k].second}});
      faces_[edges[k].second].neighbours.push_back(edges[k - 1].second);
      faces_[edges[k - 1].second].neighbours.push_back(edges[k].second);
    }
  }

  /// A stray voxel between a wall and its cavity would be a patch of epicardium in the endocardium.
  void absorb_islands() {
    HostDisjointSets patches(faces_.size());
    for (auto const& link : links_) {
      if (faces_[link.faces[0]].tag == faces_[link.faces[1]].tag)
        patches.join(link.faces[0], link.faces[1]);
    }
    std::vector<double> areas(faces_.size());
    for (std::size_t f = 0; f < faces_.size(); ++f)
      areas[patches.root(static_cast<std::int32_t>(f))] += norm(faces_[f].area);
    double const small = *std::max_element(areas.begin(), areas.end()) / 50;
    std::map<std::int32_t, int> new_tags;
    for (auto const& link : links_) {
      for (int side = 0; side < 2; ++side) {
        auto const own = patches.root(link.faces[side]);
        if (areas[own] < small && areas[patches.root(link.faces[1 - side])] >= small)
          new_tags[own] = faces_[link.faces[1 - side]].tag;
      }
    }
    for (std::size_t f = 0; f < faces_.size(); ++f) {
      auto const found = new_tags.find(patches.root(static_cast<std::int32_t>(f)));
      if (found != new_tags.end()) faces_[f].tag = found->second;
    }
  }

  /// The closed lines where a surface ends. Its own face is first in each link.
  std::vector<std::vector<Link>> rims_of(int tag) const {
    HostDisjointSets lines(points_.size());
    std::vector<Link> border;
    for (auto link : links_) {
      if (faces_[link.faces[1]].tag == tag) std::swap(link.faces[0], link.faces[1]);
      if (faces_[link.faces[0]].tag != tag || faces_[link.faces[1]].tag == tag) continue;
      lines.join(link.edge.first, link.edge.second);
      border.push_back(link);
    }
    std::map<std::int32_t, std::size_t> numbers;
    std::vector<std::vector<Link>> rims;
    for (auto const& link : border) {
      auto const [entry, is_new] = numbers.try_emplace(lines.root(link.edge.first), rims.size());
      if (is_new) rims.emplace_back();
      rims[entry->second].push_back(link);
    }
    return rims;
  }

  /// The direction in which the largest rim opens, with those that agree with it.
  Vec3d mouth_of(std::vector<std::vector<Link>> const& rims) const {
    std::vector<Vec3d> openings;
    Vec3d largest;
    for (auto const& rim : rims) {
      auto& area = openings.emplace_back();
      for (auto const& link : rim) {
        auto const& face = faces_[link.faces[0]];
        auto const a = vec(points_[link.edge.first]);
        auto const b = vec(points_[link.edge.second]);
        bool const is_forward = dot(cross(b - a, face.centre - a), face.area) > 0;
        area += is_forward ? cross(a, b) : cross(b, a);
      }
      if (norm(area) > norm(largest)) largest = area;
    }
    Vec3d mouth;
    for (auto const& area : openings) mouth += dot(area, largest) > 0 ? area : Vec3d{};
    return normalized(mouth);
  }

  /// From the rim outward, over faces that look the way of the mouth or at another label. Only a
  /// flat cut is followed for more than `reach_mm`.
  void grow_base(std::vector<Link> const& rim, Vec3d const& mouth, double reach_mm) {
    std::vector<std::pair<std::int32_t, Vec3d>> reached;
    auto const take = [&](std::int32_t f, Vec3d const& from) {
      faces_[f].tag = base_tag;
      reached.emplace_back(f, from);
    };
    for (auto const& link : rim) take(link.faces[1], faces_[link.faces[1]].centre);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      auto const [f, from] = reached[next];
      for (auto const n : faces_[f].neighbours) {
        auto const& face = faces_[n];
        if (face.tag != epi_tag) continue;
        double const facing = dot(normalized(face.area), mouth);
        bool const is_near = norm(face.centre - from) < reach_mm;
        if (facing > 0.95 || (is_near && (facing > 0.6 || face.beyond == Material::other)))
          take(n, from);
      }
    }
  }

  std::vector<Point> const& points_;
  std::vector<Face> faces_;
  std::vector<Link> links_;
};

}  // namespace kordis::detail
