#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/body_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/io/image.hpp"
#include "kordis/potential/laplace.hpp"

namespace kordis {
namespace cases {

/// Solves Laplace's equation inside or outside a built-in shape, or a body in an image.
struct PotentialJob {
  BodyChoice body;  ///< an image, and the label or iso-value in it
  /// Which of a NIfTI file's two transforms places the voxels.
  io::NiftiAffine affine = io::NiftiAffine::automatic;
  bool as_mask = false;  ///< take the faces of the voxels for the surface, even with an iso-value
  int frame = 0;         ///< or layer

  std::string shape;                 ///< if there is no image: disk, ring, ball, shell or torus
  std::optional<double> spacing_mm;  ///< of a shape's grid

  LaplaceDomain domain = LaplaceDomain::interior;  ///< inside the body or outside it
  double value = 0;                   ///< the surface is held at `value + gradient . position`
  Point gradient_per_mm = {0, 0, 0};  ///< that gradient
  std::map<std::int64_t, double> touching;  ///< other values, where it touches these labels

  std::vector<Point> probes_mm;     ///< where to report the potential
  std::filesystem::path output;     ///< a .vti file, or empty
  std::optional<double> margin_mm;  ///< of the output around the body
  int stride = 1;                   ///< the output has every such voxel
};

/// Collective. Every rank holds the body, and the ranks share the products.
///
/// \param exec     where to run
/// \param comm     the ranks that share the work
/// \param job      the body, its values and the output, which rank 0 writes
/// \param solver   such as `gmres_solver()`
/// \param reporter hears of progress and results
/// \return the summary that docs/potential.md describes, on all ranks
/// \throws InputError for a bad option or file, or a body that is empty or not closed
/// \throws RunError if the solver does not converge
template <class Exec>
Summary run_potential(Exec const& exec, Communicator const& comm, PotentialJob const& job,
                      MatrixFreeSolver const& solver, Reporter const& reporter = {});

}  // namespace cases
}  // namespace kordis

#include "kordis/cases/potential/detail/run.hpp"
