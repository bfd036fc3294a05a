#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/detail/meridian.hpp"
#include "kordis/grid/detail/sums.hpp"

namespace kordis {
namespace detail {

inline constexpr char const* coordinate_names[] = {"transmural", "apicobasal", "rotational_deg",
                                                   "aha_segment"};

/// Cerqueira et al. 2002: the cap below the cavity, and thirds of the cavity's length.
KORDIS_INLINE int aha_segment(double height, double rotation_deg) {
  if (height < 0) return 17;
  if (3 * height < 1) return 13 + (5 - static_cast<int>((rotation_deg + 45) / 90)) % 4;
  return (3 * height < 2 ? 7 : 1) + (7 - static_cast<int>(rotation_deg / 60)) % 6;
}

/// What a tet tells of the meridian's length, and what it gives to its corners.
struct TetSurvey {
  double psi, slope, volume;
  double leftness;  ///< negative in the right ventricle's free wall
  std::int64_t first_corner;
};

template <class Points, class Tets, class Fields>
KORDIS_INLINE TetSurvey survey_tet(Points const& points, Tets const& tets, Fields const& fields,
                                   std::int64_t e) {
  auto const sample = sample_tet<double>(points, tets, fields, e);
  // Only in the right ventricle's free wall is phi_lv the least of the three.
  double const epi = sample.value[FiberField::phi_epi];
  double const right = sample.value[FiberField::phi_rv];
  return {sample.value[FiberField::psi_ab], norm(sample.gradient[FiberField::psi_ab]),
          linear_tet<double>(points, tets, e).volume,
          sample.value[FiberField::phi_lv] - (epi < right ? epi : right),
          static_cast<std::int64_t>(tets(e, 0))};
}

/// Sums over this rank's tets, each taken in a fixed order.
template <class Exec>
struct MeshSurvey {
  Array<double, Exec> volume;    ///< around each point
  Array<double, Exec> leftness;  ///< around each point
  ShellSums<Exec> shells;

  MeshSurvey() = default;
  MeshSurvey(Exec const& exec, std::int64_t points, std::int64_t batches)
      : volume(zeros<Array<double, Exec>>(exec, "kordis::fibers::volume", points)),
        leftness(zeros<Array<double, Exec>>(exec, "kordis::fibers::leftness", points)),
        shells(exec, batches) {}

  KORDIS_INLINE void add_to_point(std::int64_t v, TetSurvey const& tet) const {
    volume(v) += tet.volume;
    leftness(v) += tet.leftness;
  }
};

/// For a CPU, in one pass: a tet joins the batch of its first corner, which one thread serves.
template <class Exec, class Points, class Tets, class Fields>
MeshSurvey<Exec> survey_by_share(Exec const& exec, Points const& points, Tets const& tets,
                                 Fields const& fields, std::int64_t shares) {
  constexpr std::int64_t batch = 1024;
  MeshSurvey<Exec> const survey(exec, length(points), length(points) / batch + 1);
  visit_corners_by_share(
      exec, "kordis::fibers::survey_tets", tets, length(points),
      KOKKOS_LAMBDA(std::int64_t e) { return survey_tet(points, tets, fields, e); },
      KOKKOS_LAMBDA(std::int64_t v, TetSurvey const& tet) {
        survey.add_to_point(v, tet);
        if (v == tet.first_corner) survey.shells.add(v / batch, tet.psi, tet.slope, tet.volume);
      },
      shares, batch);
  return survey;
}

/// For a GPU: a thread for each point, and then one for each batch. Batches interleave, so that
/// neighbouring threads read neighbouring tets.
template <class Exec, class Points, class Tets, class Fields>
MeshSurvey<Exec> survey_by_point(Exec const& exec, Points const& points, Tets const& tets,
                                 Fields const& fields) {
  std::int64_t const batches = std::min<std::int64_t>(length(tets) / 256 + 1, 16384);
  MeshSurvey<Exec> const survey(exec, length(points), batches);
  visit_corners_by_point(
      exec, "kordis::fibers::survey_points", tets, length(points),
      KOKKOS_LAMBDA(std::int64_t e) { return survey_tet(points, tets, fields, e); },
      KOKKOS_LAMBDA(std::int64_t v, TetSurvey const& tet) { survey.add_to_point(v, tet); });
  Kokkos::parallel_for(
      "kordis::fibers::survey_shells", range(exec, batches), KOKKOS_LAMBDA(std::int64_t batch) {
        for (std::int64_t e = batch; e < length(tets); e += batches) {
          TetSurvey const tet = survey_tet(points, tets, fields, e);
          survey.shells.add(batch, tet.psi, tet.slope, tet.volume);
        }
      });
  return survey;
}

template <class Exec, class Points, class Tets, class Fields>
MeshSurvey<Exec> survey_mesh(Exec const& exec, Points const& points, Tets const& tets,
                             Fields const& fields) {
  if constexpr (runs_on_host<Exec>) {
    return survey_by_share(exec, points, tets, fields, exec.concurrency());
  } else {
    return survey_by_point(exec, points, tets, fields);
  }
}

/// Mean positions, or none where the heart has no such part.
struct Landmarks {
  std::optional<Vec3<double>> apex, base, septum;
};

/// Collective. `volume` is this rank's share of each point's.
template <class Exec, class Points, class Fields>
Landmarks find_landmarks(Exec const& exec, Points const& points, Communicator const& comm,
                         Fields const& fields, Array<double, Exec> const& volume) {
  // For each landmark, the weighted sums of x, y, z and 1.
  Sums<12> sums;
  Kokkos::parallel_reduce(
      "kordis::fibers::landmarks", range(exec, length(points)),
      KOKKOS_LAMBDA(std::int64_t v, Sums<12> & sum) {
        auto const add = [&](int first, double weight) {
          for (int d = 0; d < 3; ++d) sum[first + d] += weight * points(v, d);
          sum[first + 3] += weight;
        };
        double const left = volume(v) * fields(v, FiberField::phi_lv);
        if (fields(v, FiberField::psi_ab) == 0) add(0, volume(v));
        if (fields(v, FiberField::psi_ab) == 1) add(4, left);
        add(8, left * fields(v, FiberField::phi_rv));
      },
      sums);
  comm.transport().all_reduce(sums.values, 12, Reduction::sum);
  auto const mean = [&](int first) -> std::optional<Vec3<double>> {
    if (!(sums[first + 3] > 0)) return std::nullopt;
    return (1 / sums[first + 3]) * Vec3<double>{sums[first], sums[first + 1], sums[first + 2]};
  };
  return {mean(0), mean(4), mean(8)};
}

/// Collective. The least of `value(point)` on the left endocardium.
template <class Exec, class Fields, class Value>
double least_in_cavity(Exec const& exec, Fields const& fields, Communicator const& comm,
                       Value const& value) {
  double least = 0;
  Kokkos::parallel_reduce(
      "kordis::fibers::least_in_cavity", range(exec, length(fields)),
      KOKKOS_LAMBDA(std::int64_t v, double& lowest) {
        if (fields(v, FiberField::phi_lv) == 1 && value(v) < lowest) lowest = value(v);
      },
      Kokkos::Min<double>(least));
  return all_reduce(comm, least, Reduction::min);
}

/// Collective. `volume` is this rank's share of each point's.
template <class Exec, class Points, class Fields>
HeartAxes heart_axes(Exec const& exec, Points const& points, Communicator const& comm,
                     Fields const& fields, Array<double, Exec> const& volume,
                     CoordinateOptions const& options) {
  auto const [apex, base, septum] = find_landmarks(exec, points, comm, fields, volume);
  if (!apex || !base) throw InputError("argument 'fields' has no apex or no base");
  Vec3<double> const origin = *apex;
  Vec3<double> const up = normalized(*base - origin);
  Vec3<double> across = septum ? *septum - origin : Vec3<double>{-1, 0, 0};
  if (options.septum_direction) across = vec(*options.septum_direction);
  if (!(norm(cross(up, across)) > 1e-6 * norm(across))) {
    if (options.septum_direction) {
      throw InputError(text("the septum's direction ", across, " must cross the long axis ", up));
    }
    across = any_perpendicular(up);
  }
  Vec3<double> const anterior = normalized(cross(up, across));
  double const cavity_start = least_in_cavity(
      exec, fields, comm,
      KOKKOS_LAMBDA(std::int64_t v) { return dot(load_row<double>(points, v) - origin, up); });
  return {origin, up, cross(anterior, up), anterior, cavity_start, norm(*base - origin)};
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Fields, class Out>
HeartAxes ventricular_coordinates(Exec const& exec, Points const& points, Tets const& tets,
                                  Partition const& partition, Fields const& fields, Out const& out,
                                  CoordinateOptions const& options) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Out>);
  auto const& comm = partition.communicator();
  MeshSurvey<Exec> survey;
  check_collectively(comm, [&] {
    require_fields<Exec>(points, tets, partition, fields);
    require_shape("out", out, length(points), Coordinate::count);
    survey = survey_mesh(exec, points, tets, fields);
  });
  MeridianLength<Exec> const meridian(exec, comm, survey.shells.totals(exec));
  auto const leftness = survey.leftness;
  combine_shared(exec, partition.data().halo, leftness);
  HeartAxes const axes = heart_axes(exec, points, comm, fields, survey.volume, options);
  double const apex_thickness = least_in_cavity(
      exec, fields, comm,
      KOKKOS_LAMBDA(std::int64_t v) { return meridian(fields(v, FiberField::psi_ab)); });

  Kokkos::parallel_for(
      "kordis::fibers::coordinates", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t v) {
        using Real = ValueOf<Out>;
        auto const unit = [](double x) { return x > 0 ? (x < 1 ? x : 1.0) : 0.0; };
        double const left = fields(v, FiberField::phi_lv);
        out(v, Coordinate::transmural) =
            static_cast<Real>(unit(1 - math::fabs(left - fields(v, FiberField::phi_rv))));
        // The length starts on the epicardium; Pythagoras takes out the part that crosses the wall.
        double const along = meridian(fields(v, FiberField::psi_ab));
        double const depth = apex_thickness * left;
        out(v, Coordinate::apicobasal) = static_cast<Real>(
            math::sqrt(unit((along * along - depth * depth) /
                            (meridian.total() * meridian.total() - depth * depth))));
        auto const offset = load_row<double>(points, v) - axes.apex;
        double const turn =
            math::atan2(dot(offset, axes.to_anterior), dot(offset, axes.to_septum)) * (180 / pi);
        double const rotation = turn < 0 ? turn + 360 : turn;
        double const height =
            (dot(offset, axes.to_base) - axes.cavity_start) / (axes.cavity_end - axes.cavity_start);
        out(v, Coordinate::rotational_deg) = static_cast<Real>(rotation);
        out(v, Coordinate::aha_segment) =
            static_cast<Real>(leftness(v) < 0 ? 0 : aha_segment(height, rotation));
      });
  return axes;
}

}  // namespace kordis
