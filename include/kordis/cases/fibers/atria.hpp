#pragma once

// Kordis::compiled has these functions for the default execution space, and for no other.

#include <filesystem>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/fibers/atria.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::cases {

/// From a mesh of one atrium or both to one with their fibers.
struct AtrialFiberJob {
  /// The parts of one atrium. Each is tags, names or files of vertex lists, and is looked for under
  /// its usual names if empty. An atrium without a ring is left out.
  struct Parts {
    std::vector<std::string> ring;          ///< of its valve
    std::vector<std::string> first_veins;   ///< the left pulmonary ones, or the superior caval one
    std::vector<std::string> second_veins;  ///< the right ones, or the inferior one
    std::vector<std::string> appendage;     ///< which may be missing
    std::vector<std::string> volumes;       ///< its elements' tags or names; for one atrium, all
  };

  std::filesystem::path input;    ///< a mesh of tets or triangles that `io::read_mesh` knows
  std::filesystem::path output;   ///< .vtu or .xdmf, in mm; or openCARP's, in um
  std::string units;              ///< of the input: mm, um, cm or m; empty for its usual one
  Parts left;                     ///< of the left atrium
  Parts right;                    ///< of the right one
  AtrialThresholds thresholds;    ///< between the bundles
  std::filesystem::path picture;  ///< a PNG of the fibers, or empty
  bool weld = false;              ///< whether the input's doubled points are joined
  int refine = 0;                 ///< how many times its edges are halved first
  std::string tag_array;          ///< the input's array of tags, if its name is not a usual one
};

/// Does what kordis-fibers --rule piersanti does. Collective, but rank 0 does all the work.
/// \return the figures that docs/atria.md lists, on rank 0
/// \throws InputError for a bad option or file, on every rank
/// \throws RunError if a solve does not converge or the disk fails, on every rank
template <class Exec>
Summary run_atrial_fibers(Exec const& exec, Communicator const& comm, AtrialFiberJob const& job,
                          LinearSolver<Exec> const& solver, Reporter const& reporter = {});

/// The same for a `mesh` in memory, as `add_fibers` is to `run_fibers`. Not collective.
template <class Exec>
Summary add_atrial_fibers(Exec const& exec, io::MeshData& mesh, AtrialFiberJob const& job,
                          LinearSolver<Exec> const& solver, Reporter const& reporter = {});

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/fibers/detail/atria_definitions.hpp"
#endif
