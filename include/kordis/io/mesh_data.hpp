#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/mesh/tet_mesh.hpp"

namespace kordis::io {

/// Values at points or in tets, one row after another.
struct DataArray {
  int components = 1;          ///< the values in a row
  std::vector<double> values;  ///< (rows, components)
  bool is_integer = false;     ///< whether they are labels, which files hold as integers
};

/// A mesh on the host, with the arrays that its file holds.
struct MeshData {
  TetMesh mesh;                                      ///< in the file's unit
  std::map<std::string, DataArray> point_data = {};  ///< by name, with a row for each point
  std::map<std::string, DataArray> cell_data = {};   ///< by name, with a row for each tet
  std::vector<std::string> notes = {};  ///< what a reader left out, for the user to see
  /// If the reader left points out: for each of the file's points its number here, or -1.
  std::vector<std::int32_t> point_numbers = {};
  /// If an openCARP mesh has a bath: the file's numbers of the tissue's points, ascending.
  std::vector<std::int32_t> tissue_points = {};
};

}  // namespace kordis::io
