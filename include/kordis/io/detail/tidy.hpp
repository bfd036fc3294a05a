#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// How many elements of each kind a reader skipped.
using SkippedElements = std::map<std::string, std::int64_t>;

inline void add_triangle(TetMesh& mesh, int tag, Triangle const& triangle,
                         SkippedElements& unusable) {
  if (tag == 0) {
    ++unusable["untagged triangles"];
  } else {
    mesh.surfaces[tag].triangles.push_back(triangle);
  }
}

inline std::size_t count_triangles(TetMesh const& mesh) {
  std::size_t count = 0;
  for (auto const& entry : mesh.surfaces) count += entry.second.triangles.size();
  return count;
}

inline Triangle in_ascending_order(Triangle triangle) {
  std::sort(triangle.begin(), triangle.end());
  return triangle;
}

/// The places of the rows that are not marked.
inline std::vector<std::int32_t> unmarked_rows(std::vector<bool> const& marked) {
  std::vector<std::int32_t> rows;
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (!marked[i]) rows.push_back(static_cast<std::int32_t>(i));
  }
  return rows;
}

/// Returns how many were marked.
KORDIS_ONCE std::size_t drop_tets(io::MeshData& data, std::vector<bool> const& marked);

/// Which tets are bath, which openCARP marks with a zero fiber.
KORDIS_ONCE std::vector<bool> bath_tets(io::MeshData const& data);

/// Drops the points that no tet uses, with their values and triangles, and returns how many.
KORDIS_ONCE std::size_t drop_loose_points(io::MeshData& data);

/// What every reader does last. In a file without tets, the elements are the triangles and lines.
KORDIS_ONCE void tidy(io::MeshData& data, std::string const& file, SkippedElements const& unusable);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/tidy_definitions.hpp"
#endif
