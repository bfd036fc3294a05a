#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/tidy.hpp"

namespace kordis::detail {

KORDIS_ONCE std::size_t drop_tets(io::MeshData& data, std::vector<bool> const& marked) {
  if (std::find(marked.begin(), marked.end(), true) == marked.end()) return 0;
  auto const kept = unmarked_rows(marked);
  keep_rows(data.mesh.tets, kept);
  keep_rows(data.mesh.tet_tags, kept);
  keep_rows(data.cell_data, kept);
  return marked.size() - kept.size();
}

KORDIS_ONCE std::vector<bool> bath_tets(io::MeshData const& data) {
  std::vector<bool> is_bath(data.mesh.tets.size(), false);
  auto const* const fiber = find_vectors(data.cell_data, "fiber");
  if (data.tissue_points.empty() || fiber == nullptr) return is_bath;
  for (std::size_t e = 0; e < is_bath.size(); ++e) is_bath[e] = norm(vector_at(*fiber, e)) == 0;
  return is_bath;
}

/// Few meshes have repeated tets, and this tells so several times faster than the search for them.
inline bool may_have_repeated_tets(TetMesh const& mesh) {
  Buckets<std::uint64_t> by_lowest(mesh.points.size(), [&](auto const& put) {
    for (auto const& tet : mesh.tets) {
      std::uint64_t hash = 0;  // the same in any order of the corners
      for (int k = 0; k < corner_count(tet); ++k) {
        std::uint64_t const mixed = tet[k] * 0x9E3779B97F4A7C15U;
        hash += (mixed ^ mixed >> 29U) * 0xBF58476D1CE4E5B9U;
      }
      put(std::min(std::min(tet[0], tet[1]), std::min(tet[2], tet[3])), hash);
    }
  });
  for (std::size_t v = 0; v < mesh.points.size(); ++v) {
    auto const [first, last] = by_lowest[v];
    if (last - first > 1000) return true;
    std::ptrdiff_t equal_pairs = 0;
    for (auto const* hash = first; hash != last; ++hash)
      equal_pairs += std::count<std::uint64_t const*>(first, hash, *hash);
    if (equal_pairs > 0) return true;
  }
  return false;
}

inline void drop_repeated_triangles(std::vector<Triangle>& triangles) {
  std::vector<std::pair<Triangle, std::size_t>> sorted;
  sorted.reserve(triangles.size());
  for (auto const& triangle : triangles)
    sorted.emplace_back(in_ascending_order(triangle), sorted.size());
  std::sort(sorted.begin(), sorted.end());
  std::vector<bool> repeated(triangles.size(), false);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    repeated[sorted[i].second] = sorted[i].first == sorted[i - 1].first;
  }
  keep_rows(triangles, unmarked_rows(repeated));
}

KORDIS_ONCE std::size_t drop_loose_points(io::MeshData& data) {
  auto& mesh = data.mesh;
  std::size_t const points = mesh.points.size();
  auto const kept = drop_unused_points(mesh);
  for (auto it = mesh.surfaces.begin(); it != mesh.surfaces.end();) {
    it = it->second.triangles.empty() ? mesh.surfaces.erase(it) : std::next(it);
  }
  if (kept.size() == points) return 0;
  keep_rows(data.point_data, kept);
  std::vector<std::int32_t> numbers(points, -1);
  for (std::size_t v = 0; v < kept.size(); ++v) numbers[kept[v]] = static_cast<std::int32_t>(v);
  for (auto& v : data.point_numbers) v = v < 0 ? v : numbers[v];
  if (data.point_numbers.empty()) data.point_numbers = std::move(numbers);
  return points - kept.size();
}

/// Files mark a sheet's rims with lines, which are no strands of tissue. Those with a tag become
/// surfaces.
inline void take_rims(io::MeshData& data) {
  auto& mesh = data.mesh;
  std::vector<Tet> triangles;
  std::copy_if(mesh.tets.begin(), mesh.tets.end(), std::back_inserter(triangles),
               [](Tet const& one) { return corner_count(one) == 3; });
  if (triangles.size() == mesh.tets.size()) return;
  EdgeTable const edges(mesh.points.size(), triangles);
  std::vector<bool> is_rim(mesh.tets.size(), false);
  for (std::size_t e = 0; e < is_rim.size(); ++e) {
    auto const& [a, b, c, d] = mesh.tets[e];
    is_rim[e] = b == c && edges.find(a, b) >= 0;
    if (is_rim[e] && mesh.tet_tags[e] != 0)
      mesh.surfaces[mesh.tet_tags[e]].triangles.push_back({a, b, b});
  }
  drop_tets(data, is_rim);
}

KORDIS_ONCE void tidy(io::MeshData& data, std::string const& file,
                      SkippedElements const& unusable) {
  std::vector<std::string> skipped;
  skipped.reserve(unusable.size());
  for (auto const& [name, count] : unusable) skipped.push_back(text(count, " ", name));
  auto& mesh = data.mesh;
  bool const has_tets = std::any_of(mesh.tets.begin(), mesh.tets.end(),
                                    [](Tet const& one) { return corner_count(one) == 4; });
  if (!has_tets) {
    // The triangles around other solids are no sheet, and one with holes for quadrangles is wrong.
    for (char const* name : {"hexahedra", "prisms", "pyramids", "voxels", "polyhedra", "octahedra",
                             "quadrangles", "polygons", "pixels"}) {
      if (unusable.count(name) > 0)
        throw InputError(text(file, ": the mesh has no tets, and has ", join(skipped),
                              ". Cut them into tets or triangles"));
    }
    take_rims(data);
  }
  // A collapsed tet must not pass for a triangle.
  for (auto& tet : mesh.tets) {
    if (has_tets && corner_count(tet) < 4) std::reverse(tet.begin(), tet.end());
  }
  std::size_t const triangles = count_triangles(mesh);
  if (mesh.tets.empty()) {
    throw InputError(text(file, ": the mesh has no tets, triangles or segments",
                          skipped.empty() ? "" : ", only ", join(skipped)));
  }
  auto const note = [&](auto const&... parts) { data.notes.push_back(text(file, ": ", parts...)); };
  if (!skipped.empty())
    note("left out ", join(skipped),
         has_tets ? "; only tets and tagged triangles are used"
                  : "; only triangles and segments are used");

  if (auto const count = may_have_repeated_tets(mesh) ? drop_tets(data, repeated_tets(mesh)) : 0;
      count > 0) {
    note(count, " tets repeat earlier ones; the first tag is kept");
  }
  if (auto const count = drop_loose_points(data); count > 0) {
    note("left out ", count, " points that are no tet's corner; the rest keep their order");
  }
  for (auto& entry : mesh.surfaces) drop_repeated_triangles(entry.second.triangles);
  if (auto const count = triangles - count_triangles(mesh); count > 0) {
    note("left out ", count, " triangles that repeat others, or do not lie on the tets");
  }
}

}  // namespace kordis::detail
