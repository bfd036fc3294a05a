#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/mesh/refine.hpp"

namespace kordis::cases {

/// Reads or makes a mesh, refines it, and writes it.
struct MeshJob {
  std::filesystem::path input;  ///< a mesh in any format that `io::read_mesh` knows, or empty
  std::string units;            ///< of the input: mm, um, cm or m; empty for the format's usual one

  std::string shape;          ///< if there is no input: slab, ventricle, biventricle or atrium
  double size_mm = 2;         ///< the length of the shape's edges
  double scale = 1;           ///< a factor on the shape's dimensions
  Point box_mm = {20, 7, 3};  ///< a slab's sides

  int refinements = 0;           ///< how often each tet is split into eight
  std::filesystem::path output;  ///< or empty, for a report on the tets' quality
  bool weld = false;             ///< whether the input's doubled points are joined
  io::ArrayNames arrays = {};    ///< those of the input that are its tags and directions
};

/// The files that `job` reads and writes, as far as its names tell.
KORDIS_ONCE std::vector<std::filesystem::path> files_of(MeshJob const& job);

/// Does what kordis-mesh does.
///
/// \param job      the output is written in mm, and openCARP's in micrometres
/// \param reporter hears the mesh's measures, and warnings
/// \return the figures that docs/formats.md lists
/// \throws InputError for a bad option or file
/// \throws RunError if the disk fails
///
/// Not collective: call it on one rank.
KORDIS_ONCE Summary run_mesh(MeshJob const& job, Reporter const& reporter = {});

/// Reads a mesh as the drivers do: in mm, without any bath, and with our names for its directions.
/// `units` is as in `MeshJob`. Not collective.
/// \throws InputError for a bad unit or file
KORDIS_ONCE io::MeshData read_in_mm(std::filesystem::path const& file,
                                    std::string const& units = "", Reporter const& reporter = {});

/// Writes a mesh that is in mm, in its format's usual unit, and warns of what that cannot hold.
/// \throws InputError for a bad name or mesh, or a `RunError` if the disk fails
KORDIS_ONCE void write_from_mm(std::filesystem::path const& file, io::MeshData data,
                               Reporter const& reporter = {});

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/mesh/detail/job_definitions.hpp"
#endif
