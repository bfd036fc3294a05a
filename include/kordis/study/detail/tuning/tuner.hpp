#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/study/detail/tuning/lattice.hpp"
#include "kordis/study/detail/tuning/root.hpp"
#include "kordis/study/detail/tuning/trial.hpp"

namespace kordis::detail {

/// The axes that share one conductivity, and the tracks that decide it. Track i is run by rank i,
/// modulo their count, and need be whole only there.
struct TuningGroup {
  std::vector<int> axes;
  std::vector<Track> tracks = {};
  bool is_of_mesh = true;  ///< or else a cable stands in
  double bias = 1;         ///< the mean velocity of all tracks over that of the first few

  double spacing_mm() const {
    double sum = 0;
    for (auto const& track : tracks) sum += track.course.spacing_mm;
    return sum / static_cast<double>(tracks.size());
  }
};

/// Axes of equal velocity share a conductivity, but for those that `stand_alone`. The others join
/// the first of those, if there is one.
inline std::vector<TuningGroup> group_axes(Point const& wanted,
                                           std::array<bool, 3> const& stand_alone = {}) {
  std::vector<TuningGroup> groups;
  for (int k = 0; k < 3; ++k) {
    if (stand_alone[k]) groups.push_back({{k}});
  }
  for (int k = 0; k < 3; ++k) {
    if (stand_alone[k]) continue;
    auto const alike = std::find_if(groups.begin(), groups.end(), [&](auto const& group) {
      return wanted[group.axes.front()] == wanted[k];
    });
    alike == groups.end() ? groups.push_back({{k}}) : alike->axes.push_back(k);
  }
  // The fast direction leaks into the slow ones more than they do into it.
  std::stable_sort(groups.begin(), groups.end(), [&](auto const& a, auto const& b) {
    return wanted[a.axes.front()] > wanted[b.axes.front()];
  });
  return groups;
}

/// Finds conductivities for given tracks. All calls are collective, and all ranks decide alike.
template <class Exec>
class VelocityTuner {
 public:
  /// Finds the real conductivities.
  VelocityTuner(Exec const& exec, Communicator comm, NamedModel<Exec> const& model,
                CellOptions const& cells, Point const& wanted, TuningOptions const& options)
      : exec_(exec),
        comm_(std::move(comm)),
        model_(model),
        cells_(cells),
        wanted_(wanted),
        options_(options),
        scheme_(scheme_named(options.scheme)) {
    require_positive("the time step", options.stepping.dt_ms);
    require_not_negative("allowed_miss", options.allowed_miss);
    for (double const velocity : wanted) require_positive("each velocity", velocity);
    auto unit = options.tissue;
    unit.sigma_S_per_m = {1, 1, 1};
    diffusivity_per_sigma_ = diffusivities(unit).x;
    double const foot_ms = foot_time_ms();
    for (int k = 0; k < 3; ++k) {
      feet_mm_[k] = foot_ms * wanted[k];
      real_[k] = feet_mm_[k] * wanted[k] / diffusivity_per_sigma_;
    }
    sigma_ = real_;
  }

  SchemeTraits const& scheme() const { return scheme_; }
  Point const& sigma() const { return sigma_; }
  /// D / v along each axis, on a fine mesh.
  Point const& feet_mm() const { return feet_mm_; }

  /// A finer lattice than this gives the same velocity, at a much higher cost.
  double usable_spacing_mm(int axis, double spacing_mm) const {
    return std::max(spacing_mm, feet_mm_[axis] / (2 * cells_in_foot));
  }

  Track cable(int axis, double spacing_mm, SchemeTraits const& scheme) const {
    return cable_track(axis, usable_spacing_mm(axis, spacing_mm), feet_mm_[axis], scheme);
  }

  /// Starts from what a line of cells needs at each group's spacing, which costs next to nothing.
  void guess(std::vector<TuningGroup> const& groups) {
    bool const in_tets = scheme_.has(SchemeTraits::cells_are_tets);
    std::vector<TuningGroup> lines;
    for (auto const& group : groups) {
      double const spacing_mm = group.spacing_mm() / (in_tets ? std::cbrt(6.0) : 1);
      lines.push_back({group.axes,
                       {cable(group.axes.front(), spacing_mm,
                              in_tets ? FiniteDifferencesEntry::traits : scheme_)}});
    }
    constexpr double any_factor = 1e6;
    constexpr double rough = 0.02;
    last_.assign(lines.size(), {});
    search(lines, rough, all_tracks, any_factor);
    // Near a line's block its velocity is far steeper than a mesh's.
    for (double& power : powers_) power = std::min(power, 1.0);
  }

  /// Searches in the first few tracks of each group, corrects for how those differ from the rest,
  /// and repeats until all tracks together agree.
  void tune(std::vector<TuningGroup>& groups, double tolerance) {
    constexpr std::size_t few = 2;
    constexpr int most_passes = 3;
    tolerance_ = tolerance;
    last_.assign(groups.size(), {});
    bool const has_more = std::any_of(groups.begin(), groups.end(),
                                      [&](auto const& group) { return group.tracks.size() > few; });
    for (int pass = 0; pass < most_passes && has_more; ++pass) {
      Point const before = sigma_;
      search(groups, tolerance / 2, few);
      if (pass > 0 && sigma_ == before) return;
      bool is_done = true;
      for (std::size_t g = 0; g < groups.size(); ++g) {
        double const all = measured(groups, g, all_tracks);
        double const some = measured(groups, g, few);
        groups[g].bias = all > 0 && some > 0 ? all / some : 1;
        is_done = is_done && std::abs(all / wanted_[groups[g].axes.front()] - 1) <= tolerance;
      }
      if (is_done) return;
    }
    for (auto& group : groups) group.bias = 1;
    search(groups, tolerance, all_tracks);
  }

  /// After `tune`.
  /// \throws InputError if a velocity is missed by more than is allowed
  TunedConductivities result(std::vector<TuningGroup> const& groups) {
    TunedConductivities tuned{sigma_, {}, real_};
    for (std::size_t g = 0; g < groups.size(); ++g) {
      double const reached = measured(groups, g, all_tracks);
      auto const& found = last_[g].velocities;
      require_near(groups[g], reached);
      double const known = groups[g].is_of_mesh ? 1 : std::numeric_limits<double>::quiet_NaN();
      for (int const k : groups[g].axes) {
        tuned.spacing_mm[k] = groups[g].spacing_mm();
        tuned.reached_mm_per_ms[k] = known * reached;
        tuned.slowest_mm_per_ms[k] = known * *std::min_element(found.begin(), found.end());
        tuned.fastest_mm_per_ms[k] = known * *std::max_element(found.begin(), found.end());
      }
    }
    if (options_.progress) options_.progress(1);
    return tuned;
  }

  /// How much work is left is not known, so the share only approaches 1.
  void tick(double work = 0) {
    constexpr double usual_trials = 60;
    trials_ += work;
    if (options_.progress) options_.progress(0.99 * (1 - std::exp(-trials_ / usual_trials)));
  }

 private:
  struct Measurement {
    Point sigma = {};
    std::vector<double> velocities;
  };

  static constexpr std::size_t all_tracks = std::numeric_limits<std::size_t>::max();
  static constexpr double cells_in_foot = 8;  ///< of a cable that counts as fine

  /// Unless the mesh is aligned with the fibers, each velocity depends on all conductivities. So it
  /// goes round the groups until none changes. It takes the first `tracks` of each.
  void search(std::vector<TuningGroup> const& groups, double tolerance, std::size_t tracks,
              double most_rise = 30) {
    constexpr int most_rounds = 8;
    // Below this share of the real conductivity, a wave lives on what leaks from other directions.
    constexpr double least_share = 0.1;
    std::vector<double> nearest(groups.size());
    Point const start = sigma_;
    for (int round = 0; round < most_rounds; ++round) {
      Point const before = sigma_;
      for (std::size_t g = 0; g < groups.size(); ++g) {
        int const axis = groups[g].axes.front();
        auto const velocity = [&](double sigma) {
          for (int const k : groups[g].axes) sigma_[k] = sigma;
          return groups[g].bias * measured(groups, g, tracks);
        };
        // Where there was no root, there is none now unless the others have moved the velocity.
        if (round > 0 && std::abs(nearest[g] / wanted_[axis] - 1) > tolerance &&
            std::abs(velocity(sigma_[axis]) - nearest[g]) <= tolerance * nearest[g])
          continue;
        RootLimits const limits{least_share * real_[axis], most_rise * start[axis], tolerance};
        nearest[g] = velocity(
            find_conductivity(velocity, wanted_[axis], sigma_[axis], limits, powers_[axis]));
      }
      if (sigma_ == before) return;
    }
  }

  /// D / v^2, which in the continuum belongs to the cells alone. Each cable is laid out for the
  /// last one's answer, and the first for cells that are slower than any myocyte.
  double foot_time_ms() {
    constexpr double steps_in_foot = 128;
    auto fine = options_;
    fine.single_precision = false;
    fine.mass = MassMatrix::lumped;
    fine.tissue.sigma_S_per_m.fill(1 / diffusivity_per_sigma_);
    double time_ms = 8;
    for (int pass = 0; pass < 5; ++pass) {
      double const foot = std::sqrt(time_ms);
      fine.stepping.dt_ms = std::min(options_.stepping.dt_ms, time_ms / steps_in_foot);
      auto const line = cable_track(0, foot / cells_in_foot, foot, FiniteDifferencesEntry::traits);
      double const found = run({line}, 0, 1, {1 / foot, 1 / foot, 1 / foot}, fine).front();
      if (found == 0) {
        throw InputError(text("no conductivity gives ", wanted_[0], " mm/ms, as these cells of ",
                              model_.name(), " do not conduct a wave even on a fine mesh"));
      }
      double const before = std::exchange(time_ms, 1 / (found * found));
      if (std::abs(time_ms / before - 1) < 0.3) break;
    }
    return time_ms;
  }

  /// The mean velocity in the first `tracks` of a group. It runs those that it has not yet.
  double measured(std::vector<TuningGroup> const& groups, std::size_t g, std::size_t tracks) {
    if (last_[g].sigma != sigma_) last_[g] = {sigma_, {}};
    auto& known = last_[g].velocities;
    std::size_t const count = std::min(tracks, groups[g].tracks.size());
    if (known.size() < count) {
      auto options = options_;
      options.tissue.sigma_S_per_m = sigma_;
      auto const found = run(groups[g].tracks, known.size(), count, wanted_, options);
      known.insert(known.end(), found.begin(), found.end());
    }
    auto const end = known.begin() + static_cast<std::ptrdiff_t>(count);
    return std::accumulate(known.begin(), end, 0.0) / static_cast<double>(count);
  }

  std::vector<double> run(std::vector<Track> const& tracks, std::size_t first, std::size_t last,
                          Point const& wanted, TuningOptions const& options) {
    std::size_t const ranks = comm_.size();
    std::vector<double> found(last - first);
    for (std::size_t begin = first; begin < last; begin += ranks) {
      std::size_t const end = std::min(last, begin + ranks);
      check_collectively(comm_, [&] {
        for (std::size_t i = begin; i < end; ++i) {
          if (static_cast<int>(i % ranks) != comm_.rank()) continue;
          auto const& track = tracks[i];
          found[i - first] =
              options.single_precision
                  ? trial_velocity<float>(exec_, track, model_, cells_, wanted, options)
                  : trial_velocity<double>(exec_, track, model_, cells_, wanted, options);
        }
      });
      bool const is_line = tracks[begin].grid_mm[0] > 0 && tracks[begin].grid_mm[1] == 0;
      tick(is_line ? 0.1 : static_cast<double>(end - begin));
    }
    sum_over_ranks(comm_, found);
    return found;
  }

  void require_near(TuningGroup const& group, double found) const {
    double const wanted = wanted_[group.axes.front()];
    if (found > 0 && std::abs(found / wanted - 1) <= std::max(tolerance_, options_.allowed_miss))
      return;
    throw InputError(text("no conductivity gives ", wanted, " mm/ms with ", model_.name(),
                          " at a spacing of ", group.spacing_mm(), " mm, where the nearest is ",
                          found,
                          " mm/ms; conduction blocks first, or the mesh leaks between directions. "
                          "Refine it, or ask for a higher velocity"));
  }

  Exec exec_;
  Communicator comm_;
  NamedModel<Exec> const& model_;
  CellOptions const& cells_;
  Point wanted_;
  TuningOptions const& options_;
  SchemeTraits scheme_;
  double diffusivity_per_sigma_ = 0;
  Point feet_mm_ = {};
  Point real_ = {};
  Point sigma_ = {};
  Point powers_ = {0.5, 0.5, 0.5};  ///< on a fine mesh the velocity goes as the root
  std::vector<Measurement> last_;   ///< of each group
  double tolerance_ = 0;
  double trials_ = 0;
};

}  // namespace kordis::detail
