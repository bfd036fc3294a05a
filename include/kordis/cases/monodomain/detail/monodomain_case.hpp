#pragma once

// A case file, checked. Each `place` is where the file says it, for later errors.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/cell_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/finite_volumes.hpp"

namespace kordis::detail {

enum class Scheme { fem_explicit, fem_cn, fv, fd };
inline constexpr std::array scheme_names{"fem-explicit", "fem-cn", "fv", "fd"};

/// A part of the tissue: where all that is given holds.
struct Selection {
  using Range = std::array<double, 2>;
  std::string place;
  std::optional<Box> box;
  std::optional<Sphere> sphere;
  std::vector<std::string> tags;
  std::vector<std::string> surfaces;
  Path vertices;
  std::optional<Range> wall_depth, apicobasal, rotational_deg;
  std::vector<double> segments;

  bool needs_tets() const {
    return !tags.empty() || !surfaces.empty() || !vertices.empty() || wall_depth || apicobasal ||
           rotational_deg || !segments.empty();
  }
  bool encloses(Vec3<double> const& position) const {
    return (!box || (*box)(position)) && (!sphere || (*sphere)(position));
  }
};

struct MonodomainCase {
  struct Mesh {
    std::string place;
    Path file;  ///< or empty, for a box
    std::string units;
    Point box_mm{};
    double spacing_mm = 0;
    int refinements = 0;
    std::optional<Point> fiber;
    std::optional<Point> sheet;
    double turn_deg_per_mm = 0;

    bool is_flat() const { return file.empty() && box_mm[0] * box_mm[1] * box_mm[2] == 0; }
  };
  struct Cells {
    std::string place;
    cases::CellChoice choice;
    int prepace_beats = 0;
    double prepace_bcl_ms = 0;
  };
  struct Conduction {
    std::string place;
    Point sigma_S_per_m;
    std::optional<Point> velocity_mm_per_ms;  ///< to which the conductivities are yet to be tuned
    int cells;                                ///< with which to tune
    std::string region;

    Point const& given() const { return velocity_mm_per_ms ? *velocity_mm_per_ms : sigma_S_per_m; }
  };
  struct Region {
    std::string name;
    Selection where;
    int cells = 0;  ///< 0 leaves them as they are, and so for `conduction`
    int conduction = 0;
    double fibrosis = 0;  ///< the share of elements that are left out
    int fibrosis_seed = 0;
    double fibrosis_size_mm = 0;
  };
  struct Stimulus {
    std::string name;
    Selection where;
    Pulse pulse;
  };
  struct Place {
    std::string place;
    std::string name;
    Point position_mm;
  };
  struct Output {
    double trace_interval_ms = 0.5;
    std::vector<std::string> probe_variables;
    int max_upstrokes = 100;
    double series_interval_ms = 0;  ///< 0 for none
    Selection::Range series_window_ms{};
    bool series_surface_only = false;
  };
  struct Checkpoints {
    double interval_ms = 0;  ///< 0 for none
    std::vector<double> times_ms;
    Path from;
  };

  Mesh mesh;
  TissueProperties tissue;
  std::vector<Cells> cells;             ///< those of [tissue] first, and then regions'
  std::vector<Conduction> conductions;  ///< the same
  std::vector<Region> regions;
  Scheme scheme = Scheme::fem_explicit;
  MassMatrix mass = MassMatrix::consistent;
  std::string linear_solver;
  SolverOptions solving;
  FiniteVolumeOptions volumes;
  std::vector<double> shares;
  bool single_precision = false;
  MonodomainOptions stepping;
  double end_ms = 0;
  bool stops_when_quiet = false;
  std::vector<Stimulus> stimuli;
  std::vector<Place> probes;
  std::vector<Place> electrodes;
  EcgOptions ecg;
  Output output;
  Checkpoints checkpoints;
  std::vector<Path> inputs;  ///< which no output may replace
  cases::Summary settings;   ///< every value that was read, or whose default was taken

  bool is_on_grid() const { return scheme == Scheme::fd || mesh.is_flat(); }

  /// Whether any conductivity differs between two of fiber, sheet and normal.
  bool tells_apart(int a, int b) const {
    return std::any_of(conductions.begin(), conductions.end(),
                       [&](auto const& one) { return one.given()[a] != one.given()[b]; });
  }

  Vec3<double> diffusivities_of(Point const& sigma_S_per_m) const {
    return diffusivities(
        {sigma_S_per_m, tissue.surface_to_volume_per_mm, tissue.capacitance_uF_per_cm2});
  }

  /// The count of steps nearest to a time, and at least one.
  std::int64_t steps_in(double time_ms) const {
    return std::llround(std::clamp(time_ms / stepping.dt_ms, 1.0, 1e15));
  }
  std::int64_t last_step() const {
    return static_cast<std::int64_t>(std::ceil(in_steps(end_ms, stepping.dt_ms)));
  }
};

}  // namespace kordis::detail
