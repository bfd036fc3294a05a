#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/outflow_tracts.hpp"
#include "kordis/io/mesh_file.hpp"
#include "kordis/io/vertex_list.hpp"
#include "kordis/pictures/mesh_picture.hpp"

namespace kordis::cases {

/// From a mesh file to one with its fibers.
struct FiberJob {
  std::filesystem::path input;   ///< a mesh in any format that `io::read_mesh` knows
  std::filesystem::path output;  ///< .vtu, .xdmf or .msh, in mm; or openCARP's, in um
  std::string units;  ///< of the input: mm, um, cm or m; empty for the format's usual one
  /// The base, as tags, names or files of vertex lists; found by name or shape if empty.
  std::vector<std::string> base;
  std::vector<std::string> epi;   ///< the epicardium, likewise
  std::vector<std::string> lv;    ///< the left endocardium, likewise
  std::vector<std::string> rv;    ///< the right endocardium, likewise; a single ventricle has none
  std::optional<Point> apex;      ///< in the file's unit; found if left out
  FiberOptions fibers;            ///< the rule and its angles
  bool at_points = false;         ///< whether the frames are at points, instead of in tets
  CoordinateOptions coordinates;  ///< for the ventricular coordinates, which are written too
  std::filesystem::path picture;  ///< a PNG of the fibers, or empty
  std::filesystem::path plot;     ///< a PNG of helix angle against depth in the wall, or empty
  bool weld = false;              ///< whether the input's doubled points are joined
  /// A surface that is the apex, like `base`. Without it and `apex`, it is one named "apex", or a
  /// cut through the wall opposite the base, or else a point.
  std::vector<std::string> apex_surface = {};
  int refine = 0;  ///< how many times each rank halves the edges of its share first
  /// For `FiberRule::doste`: the rings of the mitral, aortic, tricuspid and pulmonary valves, like
  /// `base`. They are found by name or shape if all are empty.
  std::array<std::vector<std::string>, 4> valves = {};
  /// The tags or names of the volumes that get fibers, or empty for all. The whole mesh is written.
  std::vector<std::string> volumes = {};
  std::string tag_array = {};  ///< the input's array of tags, if its name is not a usual one
};

/// The files that `job` reads and writes, as far as its names tell.
KORDIS_ONCE std::vector<std::filesystem::path> files_of(FiberJob const& job);

/// Does what kordis-fibers does.
///
/// \param exec     runs the kernels
/// \param comm     the ranks that share the mesh; rank 0 reads and writes any file but .xdmf
/// \param job      the same on every rank
/// \param solver   for the Laplace problems
/// \param reporter hears the surfaces, the iterations, and warnings
/// \return the figures that docs/fibers.md lists, complete on rank 0
/// \throws InputError for a bad option or file, on every rank
/// \throws RunError if a solve does not converge or the disk fails, on every rank
///
/// Collective.
template <class Exec>
Summary run_fibers(Exec const& exec, Communicator const& comm, FiberJob const& job,
                   LinearSolver<Exec> const& solver, Reporter const& reporter = {});

/// The same for a `mesh` in mm that rank 0 has in memory, which is replaced by the result. The
/// job's `input` only names it in messages, and its `output`, `units` and `tag_array` are not used.
template <class Exec>
Summary add_fibers(Exec const& exec, Communicator const& comm, io::MeshData& mesh,
                   FiberJob const& job, LinearSolver<Exec> const& solver,
                   Reporter const& reporter = {});

}  // namespace kordis::cases

#include "kordis/cases/fibers/detail/run.hpp"

#ifndef KORDIS_COMPILED
#include "kordis/cases/fibers/detail/job_definitions.hpp"
#endif
