#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/body_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "kordis/io/image.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis {
namespace cases {

/// Measures the bodies in one image, or in the frames of a series.
struct MeasureJob {
  std::vector<std::filesystem::path> inputs;  ///< one image, or one for each frame
  std::vector<std::int64_t> labels;           ///< empty for all but 0
  std::optional<double> iso;                  ///< in place of labels; the body is below it
  bool above = false;                         ///< the body is above `iso`

  IntegralOptions integrals;           ///< the stencil and the smoothing
  std::array<GridEdge, 3> edges = {};  ///< for each axis of the image
  /// Which of a NIfTI file's two transforms places the voxels.
  io::NiftiAffine affine = io::NiftiAffine::automatic;
  std::string space;  ///< "RAS" or "LPS" for the results; empty for the first file's own
  std::optional<double> frame_interval_ms;  ///< in place of the files' own

  std::vector<std::int64_t> cavity;  ///< labels that together are the blood pool
  std::vector<std::int64_t> wall;    ///< and the myocardium
  double density_g_per_ml = 1.05;    ///< of the myocardium, for its mass

  /// The body whose surface each region's meets in a curve; without a file, in the same image.
  BodyChoice meet;
  BodyChoice cut;  ///< keeps only the part of that curve inside it

  std::filesystem::path output;  ///< .json, .csv or empty
};

/// Collective. Every rank reads the files, and measures one slab of each.
///
/// \param exec     where to run
/// \param comm     the ranks that share the work
/// \param job      the files and what to measure; rank 0 writes its output
/// \param reporter hears of progress, and gets the table of results
/// \return the summary that docs/measure.md describes, on all ranks
/// \throws InputError for a bad option or file, or a label that an image lacks
template <class Exec>
Summary run_measure(Exec const& exec, Communicator const& comm, MeasureJob const& job,
                    Reporter const& reporter = {});

}  // namespace cases
}  // namespace kordis

#include "kordis/cases/measure/detail/run.hpp"
