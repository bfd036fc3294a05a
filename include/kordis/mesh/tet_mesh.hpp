#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/core/vec3.hpp"

namespace kordis {

/// The numbers of a tetrahedron's corners, from 0, in either orientation. In a mesh of sheets, a
/// triangle is (a, b, c, c) and a segment is (a, b, b, b).
using Tet = std::array<std::int32_t, 4>;
/// The numbers of a triangle's corners, from 0.
using Triangle = std::array<std::int32_t, 3>;

/// The triangles that share a tag.
struct Surface {
  std::string name;                 ///< may be empty
  std::vector<Triangle> triangles;  ///< faces of the mesh's tets; on a sheet, (a, b, b) is an edge
};

/// A whole tagged mesh on the host, as files and generators give it. Kernels take views instead.
struct TetMesh {
  std::vector<Point> points;                ///< in mm
  std::vector<Tet> tets;                    ///< corners among `points`
  std::vector<std::int32_t> tet_tags;       ///< one for each tet; 0 is no tag
  std::map<int, std::string> volume_names;  ///< by tag
  std::map<int, Surface> surfaces;          ///< by tag
};

/// The sum of the tets' volumes, whatever their orientation, in mm^3.
inline double volume(TetMesh const& mesh);

/// The mean over the elements of their edges' lengths, in mm; 0 for an empty mesh.
inline double mean_edge_length(TetMesh const& mesh);

}  // namespace kordis

#include "kordis/mesh/detail/elements.hpp"
