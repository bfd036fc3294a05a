#pragma once

// Chooses the pieces of a mesh in which trial waves run.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "kordis/study/detail/tuning/loose_tets.hpp"

namespace kordis::detail {

/// A sample of the tets in one part of the mesh, with the most central first.
struct Site {
  std::vector<LooseTet> tets;

  /// The side of a cube of six average tets.
  double spacing_mm() const {
    double sum = 0;
    for (auto const& tet : tets) sum += std::cbrt(6 * tet.volume());
    return sum / static_cast<double>(tets.size());
  }

  /// How far an average tet reaches along a direction.
  double extent_mm(Vec3<double> const& direction) const {
    double sum = 0;
    for (auto const& tet : tets) sum += tet.extent_mm(direction);
    return sum / static_cast<double>(tets.size());
  }

  MaterialAxes axes() const { return {tets.front().fiber, tets.front().sheet}; }

  /// Whether most tets are copies of one or two, as those of voxels are.
  bool is_lattice() const {
    auto const is_copy = [&](LooseTet const& tet) {
      auto const copies = std::count_if(tets.begin(), tets.end(), [&](LooseTet const& other) {
        return std::abs(other.volume() / tet.volume() - 1) < 1e-4;
      });
      return 4 * static_cast<std::size_t>(copies) > tets.size();
    };
    return 2 * static_cast<std::size_t>(std::count_if(tets.begin(), tets.end(), is_copy)) >
           tets.size();
  }

  /// Whether a bar's sides cut a lattice into stairs. Unlike the random bumps of another mesh,
  /// those act together, and disturb a wave much farther in.
  bool makes_stairs(Bar const& bar) const {
    auto const is_flush = [&](Vec3<double> const& side) {
      return std::all_of(tets.begin(), tets.end(), [&](LooseTet const& tet) {
        return std::all_of(tet.corners, tet.corners + 4, [&](Vec3<double> const& corner) {
          double const layers = dot(side, corner - tet.corners[0]) / tet.extent_mm(side);
          return std::abs(layers - std::round(layers)) < 1e-3;
        });
      });
    };
    return !std::all_of(bar.along, bar.along + 3, is_flush) && is_lattice();
  }
};

/// Cuts a sample into `count` equal parts, each time across its longest side.
inline void add_sites(std::vector<LooseTet> tets, std::size_t count, std::vector<Site>& sites) {
  if (tets.empty()) return;
  auto const order_by = [&](auto const& key) {
    std::stable_sort(tets.begin(), tets.end(),
                     [&](auto const& a, auto const& b) { return key(a) < key(b); });
  };
  Vec3<double> mean;
  for (auto const& tet : tets) mean += (1 / static_cast<double>(tets.size())) * tet.centre();
  if (count == 1) {
    order_by([&](LooseTet const& tet) { return norm(tet.centre() - mean); });
    return sites.push_back({std::move(tets)});
  }
  Point spread{};
  for (auto const& tet : tets) {
    for (int d = 0; d < 3; ++d) spread[d] += std::abs((tet.centre() - mean)[d]);
  }
  auto const longest =
      static_cast<int>(std::max_element(spread.begin(), spread.end()) - spread.begin());
  order_by([&](LooseTet const& tet) { return tet.centre()[longest]; });
  auto const cut = tets.begin() + static_cast<std::ptrdiff_t>(tets.size() * (count / 2) / count);
  add_sites({tets.begin(), cut}, count / 2, sites);
  add_sites({cut, tets.end()}, count - count / 2, sites);
}

/// Lays bars into the tissue around a site, of which it has a survey.
class BarLayer {
 public:
  static constexpr double units_long = 15;
  static constexpr double fewest_units = 9;
  static constexpr double elements_across = 10;

  /// A slow wave lives partly on what leaks from the fast direction. That differs from layer to
  /// layer of a wall, and the wave needs a longer run until the fastest layer leads it. Where the
  /// fibers turn, no wave runs straight for so long.
  static double units_along(int axis, Point const& feet_mm, bool has_one_frame) {
    if (!has_one_frame) return units_long;
    return units_long * std::sqrt(std::max(widening(feet_mm, axis, (axis + 1) % 3),
                                           widening(feet_mm, axis, (axis + 2) % 3)));
  }

  BarLayer(Site const& site, std::vector<LooseTet> const& survey, double volume_each,
           bool has_one_frame)
      : site_(site), has_one_frame_(has_one_frame) {
    for (auto const& tet : survey)
      samples_.push_back({tet.centre(), std::max(tet.volume(), volume_each)});
  }

  /// Along the site's own material axis. Where a wall leaves no room for that, the fibers turn
  /// with the bar until it lies in the wall. None if the mesh is too small.
  std::optional<Course> lay(int axis, Point const& feet_mm) const {
    auto const& middle = site_.tets.front();
    auto const axes = site_.axes();
    // The fiber leaves its place last.
    for (int const other : {axis, axis == 1 ? 2 : 1, axis == 0 ? 2 : 0}) {
      // A bar that may move is drawn into thick tissue, which is not typical of the site.
      for (bool const may_move : {false, true}) {
        Course course{{middle.centre(), {axes.along[0], axes.along[1], axes.along[2]}, {}},
                      axis,
                      site_.spacing_mm(),
                      0};
        std::swap(course.bar.along[axis], course.bar.along[other]);
        if (!settle(course, feet_mm, may_move)) continue;
        finish(course, feet_mm);
        return course;
      }
    }
    return std::nullopt;
  }

  /// Whether the bar still has the site's fibers, to about ten degrees.
  bool is_true(Course const& course) const {
    auto const axes = site_.axes();
    return std::abs(dot(axes.along[course.axis], course.bar.along[course.axis])) > 0.985;
  }

 private:
  struct Sample {
    Vec3<double> place;
    double volume;
  };

  /// The tissue in a bar.
  struct Content {
    Vec3<double> centre;
    Vec3<double> trend;      ///< the line through its cross-sections, per mm along the bar
    double length_mm = 0;    ///< of a uniform bar with its variance
    double least_share = 0;  ///< that a quarter of the bar's length has
  };

  Content content_of(Course const& course) const {
    double volume = 0;
    Vec3<double> first;
    Vec3<double> second;
    std::array<double, 4> quarters{};
    auto const& ahead = course.bar.along[course.axis];
    for (auto const& sample : samples_) {
      if (!course.bar.holds(sample.place)) continue;
      auto const offset = sample.place - course.bar.centre;
      volume += sample.volume;
      first += sample.volume * offset;
      second += (sample.volume * dot(ahead, offset)) * offset;
      double const quarter = 4 * course.from_start_mm(sample.place) / course.length_mm();
      quarters[static_cast<int>(std::clamp(quarter, 0.0, 3.0))] += sample.volume;
    }
    if (volume == 0) return {};
    auto const shift = (1 / volume) * first;
    auto const covariance = (1 / volume) * second - dot(ahead, shift) * shift;
    double const variance = dot(ahead, covariance);
    if (!(variance > 0)) return {};
    return {course.bar.centre + shift, (1 / variance) * covariance, std::sqrt(12 * variance),
            *std::min_element(quarters.begin(), quarters.end()) / volume};
  }

  /// Slides or moves the bar into the tissue, turns it along the walls, and shortens it to fit.
  bool settle(Course& course, Point const& feet_mm, bool may_move) const {
    constexpr int moves = 3;
    constexpr int turns = 4;
    constexpr int shortenings = 3;
    constexpr double least_turn = 0.07;  // below which it is the noise of the survey
    auto& bar = course.bar;
    int const axis = course.axis;
    bool is_turned = false;
    Content content;
    for (int pass = 0; pass < moves + turns + shortenings; ++pass) {
      if (pass <= moves + turns) size(course, feet_mm);
      content = content_of(course);
      if (content.length_mm == 0) return false;
      bool const sticks_out = content.length_mm < 0.93 * course.length_mm();
      if (may_move) {
        bar.centre = content.centre;
      } else if (sticks_out) {
        bar.centre += dot(content.centre - bar.centre, bar.along[axis]) * bar.along[axis];
      }
      if (pass < moves) continue;
      if (pass < moves + turns) {
        is_turned = is_turned || norm(content.trend - bar.along[axis]) > least_turn;
        if (is_turned) turn(bar, axis, normalized(content.trend));
      } else if (sticks_out) {
        bar.half_mm[axis] = content.length_mm / 2;
      }
    }
    return course.length_mm() >= fewest_units * course.unit_mm && content.least_share > 0.16;
  }

  void size(Course& course, Point const& feet_mm) const {
    double const foot_mm = feet_mm[course.axis];
    auto& bar = course.bar;
    course.unit_mm = track_unit_mm(site_.extent_mm(bar.along[course.axis]), foot_mm);
    for (int k = 0; k < 3; ++k) {
      double const units =
          k == course.axis ? units_along(k, feet_mm, has_one_frame_) : elements_across;
      bar.half_mm[k] = units * track_unit_mm(site_.extent_mm(bar.along[k]), foot_mm) / 2;
    }
  }

  /// Gives a settled bar the margins that its wave needs.
  void finish(Course& course, Point const& feet_mm) const {
    auto& bar = course.bar;
    bool const has_stairs = site_.makes_stairs(bar);
    double& half_length_mm = bar.half_mm[course.axis];
    // A lattice has no noise to average out, and a short bar gives the stairs less time.
    if (has_stairs)
      half_length_mm = std::min(half_length_mm, (fewest_units + 1) * course.unit_mm / 2);
    half_length_mm += course.unit_mm / 4;  // to hold the ends of a mesh that it just fits
    course.run_in_mm = course.length_mm() - (units_long - 2) * course.unit_mm;
    for (int k = 0; k < 3; ++k) {
      if (k == course.axis) continue;
      double const wider = widening(feet_mm, course.axis, k);
      course.timed_mm[k] = elements_across * site_.extent_mm(bar.along[k]) / 2;
      bar.half_mm[k] = course.timed_mm[k] *
                       (has_stairs ? wider * std::min(wider * wider, 2.5) : std::min(wider, 2.0));
    }
  }

  static void turn(Bar& bar, int axis, Vec3<double> const& ahead) {
    auto& beside = bar.along[(axis + 1) % 3];
    bar.along[axis] = ahead;
    beside = normalized(beside - dot(beside, ahead) * ahead);
    bar.along[(axis + 2) % 3] = cross(ahead, beside);
  }

  Site const& site_;
  bool has_one_frame_;
  std::vector<Sample> samples_;
};

inline std::vector<Site> sites_for(std::vector<LooseTet> const& sample, TetSource const& source) {
  constexpr double most = 24;
  constexpr double even = 1.1;  // the ratio of their spacings
  // Pieces that mostly overlap would tell nothing new.
  double const layers =
      !sample.empty() && sample.front().count() == 3 ? 1.0 / 3 : BarLayer::elements_across;
  double const bar_volume = BarLayer::units_long * BarLayer::elements_across * layers *
                            std::pow(Site{sample}.spacing_mm(), 3);
  double const count = std::clamp(std::round(3 * source.marked_volume / bar_volume), 2.0, +most);
  std::vector<Site> sites;
  add_sites(sample, static_cast<std::size_t>(count), sites);
  auto const [finest, coarsest] = std::minmax_element(
      sites.begin(), sites.end(),
      [](auto const& a, auto const& b) { return a.spacing_mm() < b.spacing_mm(); });
  if (!source.has_one_frame || coarsest->spacing_mm() > even * finest->spacing_mm()) return sites;
  // A lattice is the same everywhere, and has most room in its middle.
  bool const is_lattice =
      std::all_of(sites.begin(), sites.end(), [](auto const& site) { return site.is_lattice(); });
  std::size_t const enough = is_lattice ? 1 : std::min<std::size_t>(sites.size(), 6);
  sites.clear();
  add_sites(sample, enough, sites);
  return sites;
}

/// A bar in the mesh, before it is cut out.
struct Piece {
  Course course;
  int site;
  bool is_true;  ///< see `BarLayer::is_true`
};

struct PieceChoice {
  std::vector<Piece> pieces;  ///< for each site, each axis that has room
  double spacing_mm;          ///< of the marked tets
};

/// Collective, and the same on all ranks. The sites are spread evenly over the marked volume.
inline PieceChoice choose_pieces(Communicator const& comm, TetSource const& source,
                                 Point const& feet_mm, std::function<void()> const& tick) {
  constexpr double samples = 2000;
  auto const sample = collect_tets(comm, source, {false, {}, source.marked_volume / samples}, 0);
  double const spacing_mm = broadcast(comm, std::vector{Site{sample}.spacing_mm()}).front();
  std::vector<Site> sites;
  std::vector<TetRequest> surveys;
  on_root(comm, [&] {
    sites = sites_for(sample, source);
    for (auto const& site : sites) {
      auto const axes = site.axes();
      // So far that a bar can move off an edge of the mesh.
      double reach = 0;
      for (int k = 0; k < 3; ++k) {
        double const unit_mm = track_unit_mm(site.extent_mm(axes.along[k]), feet_mm[k]);
        reach = std::max(reach,
                         0.9 * BarLayer::units_along(k, feet_mm, source.has_one_frame) * unit_mm);
      }
      Bar const around{site.tets.front().centre(),
                       {axes.along[0], axes.along[1], axes.along[2]},
                       {reach, reach, reach}};
      // In floats, so that the order of the sum over ranks is lost.
      double const volume = static_cast<float>(source.volume);
      surveys.push_back({true, around, std::min(volume, std::pow(2 * reach, 3)) / 5e4});
    }
  });
  surveys = broadcast(comm, surveys);
  std::vector<Piece> pieces;
  for (std::size_t s = 0; s < surveys.size(); ++s) {
    auto const survey = collect_tets(comm, source, surveys[s], 0);
    on_root(comm, [&] {
      BarLayer const layer(sites[s], survey, surveys[s].volume_each, source.has_one_frame);
      for (int axis = 0; axis < 3; ++axis) {
        if (auto const course = layer.lay(axis, feet_mm))
          pieces.push_back({*course, static_cast<int>(s), layer.is_true(*course)});
      }
    });
    tick();
  }
  return {broadcast(comm, pieces), spacing_mm};
}

}  // namespace kordis::detail
