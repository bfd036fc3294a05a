#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "kordis/study/detail/tuning/pieces.hpp"
#include "kordis/study/detail/tuning/tuner.hpp"
#include "kordis/study/velocity_tuning.hpp"
#include "kordis/tissue/probes.hpp"

namespace kordis {
namespace detail {

/// How far the voltage diffuses during an upstroke of about a millisecond.
inline double front_width_mm(double diffusivity) { return std::sqrt(diffusivity); }

/// The same on a fine mesh, for a wave of this velocity in human cells, whose v^2 / D is about 4
/// per ms. It serves to warn of a coarse mesh, and tuning does not use it.
inline double front_width_at_velocity_mm(double velocity_mm_per_ms) {
  return velocity_mm_per_ms / 2;
}

inline constexpr double lattice_tolerance = 0.002;
inline constexpr double piece_tolerance = 0.005;

/// The pieces that decide a group's conductivity: one at each site, along its axes in turn. Every
/// third comes first, so that the first few are spread over the mesh.
inline std::vector<Piece> pieces_for(std::vector<int> const& axes, bool must_be_true,
                                     std::vector<Piece> const& all) {
  std::vector<Piece> chosen;
  for (auto const& piece : all) {
    int const axis = must_be_true ? axes.front() : axes[piece.site % axes.size()];
    if (piece.course.axis == axis && (piece.is_true || !must_be_true)) chosen.push_back(piece);
  }
  std::stable_sort(chosen.begin(), chosen.end(),
                   [](auto const& a, auto const& b) { return a.site % 3 < b.site % 3; });
  return chosen;
}

/// Collective. Cuts a piece out for the rank that will run it. None if it falls apart.
inline std::optional<Track> cut_out(Communicator const& comm, TetSource const& source,
                                    Course const& course, SchemeTraits const& scheme, int rank) {
  auto const tets = collect_tets(comm, source, {true, course.bar, 0}, rank);
  Track track{course, scheme};
  bool is_whole = false;
  check_collectively(comm, [&] {
    auto piece = joined(tets);
    if (has_sheets(piece)) flatten(course, piece);
    if (piece.tets.empty()) return;
    track = track_of_tets(course, scheme, std::move(piece));
    is_whole = track.course.length_mm() > (BarLayer::fewest_units - 1) * course.unit_mm &&
               !track.stretches[0].nodes.empty() && !track.stretches[1].nodes.empty();
  });
  return all_reduce(comm, is_whole, Reduction::max) ? std::optional(track) : std::nullopt;
}

template <class Exec>
TunedConductivities tune_in_pieces(Exec const& exec, Communicator const& comm,
                                   TetSource const& source, NamedModel<Exec> const& model,
                                   CellOptions const& cells, Point const& wanted,
                                   TuningOptions const& options) {
  VelocityTuner<Exec> tuner(exec, comm, model, cells, wanted, options);
  if (!tuner.scheme().has(SchemeTraits::on_tets))
    throw InputError(text("the scheme ", options.scheme, " needs a grid"));
  auto const choice = choose_pieces(comm, source, tuner.feet_mm(), [&] { tuner.tick(); });
  std::array<bool, 3> stand_alone{};
  for (auto const& piece : choice.pieces) {
    if (piece.is_true && source.has_one_frame && !options.equal_stay_equal)
      stand_alone[piece.course.axis] = true;
  }
  auto groups = group_axes(wanted, stand_alone);
  for (auto& group : groups) {
    int const axis = group.axes.front();
    for (auto const& piece : pieces_for(group.axes, stand_alone[axis], choice.pieces)) {
      auto const rank = static_cast<int>(group.tracks.size() % comm.size());
      if (auto track = cut_out(comm, source, piece.course, tuner.scheme(), rank))
        group.tracks.push_back(std::move(*track));
      tuner.tick();
    }
    group.is_of_mesh = !group.tracks.empty();
    if (!group.is_of_mesh) group.tracks = {tuner.cable(axis, choice.spacing_mm, tuner.scheme())};
  }
  tuner.guess(groups);
  tuner.tune(groups, piece_tolerance);
  return tuner.result(groups);
}

/// The directions of a box at a few heights, or at one if they do not turn.
inline std::vector<MaterialAxes> frames_in(TissueBox const& box) {
  double const turn = box.fiber_turn_deg_per_mm * box.size_mm[2] * pi / 180;
  int const heights = turn == 0 ? 1 : 4;
  std::vector<MaterialAxes> frames;
  for (int level = 0; level < heights; ++level) {
    double const angle = turn * (level + 0.5) / heights;
    auto const turned = [&](Point const& a) {
      return Vec3<double>{std::cos(angle) * a[0] - std::sin(angle) * a[1],
                          std::sin(angle) * a[0] + std::cos(angle) * a[1], a[2]};
    };
    frames.emplace_back(turned(box.fiber), turned(box.sheet));
    if (!std::isfinite(norm(frames.back().along[2])))
      throw InputError("the box's fiber has no direction");
  }
  return frames;
}

/// The spacing that a wave meets along a direction; none if that leaves a flat box.
inline std::optional<double> spacing_along(TissueBox const& box, Vec3<double> const& direction) {
  auto const grid = whole_grid(box.size_mm, box.spacing_mm);
  double spacing_mm = 0;
  for (int d = 0; d < 3; ++d) {
    if (grid.whole.size(d) == 1 && std::abs(direction[d]) > negligible_component)
      return std::nullopt;
    spacing_mm += direction[d] * direction[d] * grid.spacing[d];
  }
  return spacing_mm;
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Vectors, class Marks>
TunedConductivities tune_velocities(Exec const& exec, Points const& points, Tets const& tets,
                                    Partition const& partition, Vectors const& fiber,
                                    Vectors const& sheet, Marks const& marks,
                                    NamedModel<Exec> const& model, CellOptions const& cells,
                                    Point const& velocity_mm_per_ms, TuningOptions const& options) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Vectors> && usable_views<Exec, 1, Marks>);
  auto const& comm = partition.communicator();
  check_collectively(comm, [&] {
    require_simplices<Exec>(points, tets);
    require_extent("points", points, 0, partition.local_points());
    require_shape("fiber", fiber, length(fiber) == 1 ? 1 : length(tets), 3);
    if (length(sheet) > 0) {
      require_shape("sheet", sheet, length(sheet) == 1 ? 1 : length(tets), 3);
    } else if (length(tets) > 0 && velocity_mm_per_ms[1] != velocity_mm_per_ms[2]) {
      throw InputError("the sheet and normal velocities differ, which needs sheet directions");
    }
    if (length(marks) > 0) require_extent("marks", marks, 0, length(tets));
    require_corners(exec, tets, length(points));
  });
  MarkedTets<Exec, Points, Tets, Vectors, Marks> const mesh{
      points, tets,  to_device(exec, "kordis::study::ids", partition.global_ids()),
      fiber,  sheet, marks};
  auto const volumes = volumes_of(exec, comm, mesh);
  if (volumes[1] == 0 && volumes[2] > 0) {
    double const spacing_mm = volumes[2] / volumes[3];
    return tune_velocities(exec, comm, TissueBox{{100 * spacing_mm, 0, 0}, spacing_mm}, model,
                           cells, velocity_mm_per_ms, options);
  }
  if (!(volumes[1] > 0)) throw InputError("no marked tet has a volume and a fiber");
  bool const has_one_frame =
      all_reduce(comm, length(fiber) == 1 && length(sheet) == 1, Reduction::min);
  TetSource const source{[&](auto const& request) { return wanted_tets(exec, mesh, request); },
                         volumes[0], volumes[1], has_one_frame};
  return tune_in_pieces(exec, comm, source, model, cells, velocity_mm_per_ms, options);
}

template <class Exec>
TunedConductivities tune_velocities(Exec const& exec, Communicator const& comm,
                                    TissueBox const& box, NamedModel<Exec> const& model,
                                    CellOptions const& cells, Point const& velocity_mm_per_ms,
                                    TuningOptions const& options) {
  using namespace detail;
  require_positive("the mesh's spacing", box.spacing_mm);
  auto const frames = frames_in(box);
  std::array<bool, 3> stand_alone{};
  for (int k = 0; k < 3; ++k) {
    stand_alone[k] =
        spacing_along(box, frames.front().along[k]).has_value() && !options.equal_stay_equal;
  }
  VelocityTuner<Exec> tuner(exec, comm, model, cells, velocity_mm_per_ms, options);
  bool const on_tets = !tuner.scheme().uses_grid(box.size_mm);
  // On a grid, explicit linear elements are finite differences.
  auto const scheme = on_tets ? tuner.scheme() : scheme_named(tuner.scheme().in_cable);
  auto groups = group_axes(velocity_mm_per_ms, stand_alone);
  for (auto& group : groups) {
    int const first = group.axes.front();
    for (int const k : group.axes) {
      if (k != first && stand_alone[first]) continue;
      for (auto const& frame : frames) {
        auto const spacing_mm = spacing_along(box, frame.along[k]);
        if (!spacing_mm) continue;
        group.tracks.push_back(lattice_track(frame, k, tuner.usable_spacing_mm(k, *spacing_mm),
                                             tuner.feet_mm(), scheme, on_tets, box.size_mm));
      }
    }
    group.is_of_mesh = !group.tracks.empty();
    if (!group.is_of_mesh) group.tracks = {tuner.cable(first, box.spacing_mm, tuner.scheme())};
  }
  tuner.guess(groups);
  tuner.tune(groups, lattice_tolerance);
  return tuner.result(groups);
}

#ifdef KORDIS_COMPILED
extern template TunedConductivities detail::tune_in_pieces(Kokkos::DefaultExecutionSpace const&,
                                                           Communicator const&,
                                                           detail::TetSource const&,
                                                           NamedModel<> const&, CellOptions const&,
                                                           Point const&, TuningOptions const&);
extern template TunedConductivities tune_velocities(Kokkos::DefaultExecutionSpace const&,
                                                    Communicator const&, TissueBox const&,
                                                    NamedModel<> const&, CellOptions const&,
                                                    Point const&, TuningOptions const&);
#endif

}  // namespace kordis
