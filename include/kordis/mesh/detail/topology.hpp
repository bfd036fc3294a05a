#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::detail {

/// One rank numbers its points and tets with 32 bits.
inline constexpr double max_mesh_items = 2.0e9;

inline void require_mesh_fits(double tets, char const* remedy) {
  if (!(tets <= max_mesh_items)) {
    throw InputError(text("the mesh would have about ", tets, " tets, and the limit is ",
                          max_mesh_items, "; ", remedy));
  }
}

inline int unused_surface_tag(TetMesh const& mesh) {
  int tag = 1;
  while (mesh.surfaces.count(tag) > 0) ++tag;
  return tag;
}

/// Items grouped by a small integer key, each group in the order in which it was offered.
template <class Item>
class Buckets {
 public:
  /// `offer(put)` is called twice, and must call `put(key, item)` for the same items both times.
  template <class Offer>
  Buckets(std::size_t keys, Offer const& offer) : starts_(keys + 2, 0) {
    offer([&](std::size_t key, Item const& /*item*/) { ++starts_[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    offer([&](std::size_t key, Item const& item) { items_[starts_[key + 1]++] = item; });
  }

  struct Group {
    Item* first;
    Item* last;
    Item* begin() const { return first; }
    Item* end() const { return last; }
  };

  Group operator[](std::size_t key) {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Item> items_;
};

inline Buckets<std::int32_t> tets_around_points(TetMesh const& mesh) {
  return {mesh.points.size(), [&](auto const& put) {
            for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
              for (auto const v : mesh.tets[e]) put(v, static_cast<std::int32_t>(e));
            }
          }};
}

/// The edges of a set of tets, numbered.
class EdgeTable {
 public:
  EdgeTable(std::size_t points, std::vector<Tet> const& tets) : starts_(points + 1, 0) {
    Buckets<std::int32_t> higher(points, [&](auto const& put) {
      for (auto const& tet : tets) {
        for (auto const& [a, b] : tet_edges) {
          if (tet[a] != tet[b]) put(std::min(tet[a], tet[b]), std::max(tet[a], tet[b]));
        }
      }
    });
    for (std::size_t v = 0; v < points; ++v) {
      auto const group = higher[v];
      std::sort(group.begin(), group.end());
      std::for_each(group.begin(), std::unique(group.begin(), group.end()), [&](std::int32_t w) {
        ends_.push_back({static_cast<std::int32_t>(v), w});
      });
      starts_[v + 1] = static_cast<std::int64_t>(ends_.size());
    }
  }

  std::vector<std::array<std::int32_t, 2>> const& ends() const { return ends_; }

  /// The number of the edge between two points, or -1.
  std::int64_t find(std::int32_t a, std::int32_t b) const {
    if (a > b) std::swap(a, b);
    for (auto k = starts_[a]; k < starts_[a + 1]; ++k) {
      if (ends_[k][1] == b) return k;
    }
    return -1;
  }

 private:
  std::vector<std::int64_t> starts_;
  std::vector<std::array<std::int32_t, 2>> ends_;
};

/// The faces that belong to one tet only, pointing outward, and if asked the tet of each.
/// After them come any triangles among the elements, and any segments as (a, b, b).
KORDIS_ONCE std::vector<Triangle> boundary_faces(TetMesh const& mesh,
                                                 std::vector<std::int32_t>* tet_of_face = nullptr);

/// Removes the points that no tet uses, and the triangles that touch them. Returns the old number
/// of each point that stays.
KORDIS_ONCE std::vector<std::int32_t> drop_unused_points(TetMesh& mesh);

/// For each tet, whether an earlier one has the same corners.
KORDIS_ONCE std::vector<bool> repeated_tets(TetMesh const& mesh);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/mesh/detail/topology_definitions.hpp"
#endif
