#pragma once

#include <cstdint>
#include <optional>

#include "kordis/fibers/detail/meridian.hpp"
#include "kordis/fibers/frames.hpp"

namespace kordis {

/// The columns of a view of ventricular coordinates.
struct Coordinate {
  enum : int {
    transmural,      ///< 0 on both endocardia, and 1 on the epicardium and in mid-septum
    apicobasal,      ///< 0 at the apex and 1 on the base, in proportion to length
    rotational_deg,  ///< about the left ventricle: 0 in mid-septum, 90 anterior, up to 360
    aha_segment,     ///< 1 to 17, and 0 in the right ventricle's free wall
    count
  };
};

struct CoordinateOptions {
  /// From the left cavity towards the septum. Without it, it is found, or is -x for one ventricle.
  std::optional<Point> septum_direction;
};

/// The left ventricle's axes, from which the rotational coordinate and the segments are measured.
struct HeartAxes {
  Vec3<double> apex;
  Vec3<double> to_base;
  Vec3<double> to_septum;
  Vec3<double> to_anterior;
  double cavity_start = 0;  ///< along `to_base`, from the apex
  double cavity_end = 0;
};

namespace detail {

inline constexpr char const* coordinate_names[] = {"transmural", "apicobasal", "rotational_deg",
                                                   "aha_segment"};

/// Cerqueira et al. 2002: the cap below the cavity, and thirds of the cavity's length.
KORDIS_INLINE int aha_segment(double height, double rotation_deg) {
  if (height < 0) return 17;
  if (3 * height < 1) return 13 + (5 - static_cast<int>((rotation_deg + 45) / 90)) % 4;
  return (3 * height < 2 ? 7 : 1) + (7 - static_cast<int>(rotation_deg / 60)) % 6;
}

/// Collective. The mean position, by `weight(point)`; none if all weights are zero.
template <class Exec, class Points, class Weight>
std::optional<Vec3<double>> mean_position(Exec const& exec, Points const& points,
                                          Communicator const& comm, Weight const& weight) {
  double sums[4] = {};
  Kokkos::parallel_reduce(
      "kordis::fibers::mean_position", range(exec, length(points)),
      KOKKOS_LAMBDA(std::int64_t v, double& x, double& y, double& z, double& total) {
        double const w = weight(v);
        x += w * points(v, 0);
        y += w * points(v, 1);
        z += w * points(v, 2);
        total += w;
      },
      sums[0], sums[1], sums[2], sums[3]);
  exec.fence();
  comm.transport().all_reduce(sums, 4, Reduction::sum);
  if (!(sums[3] > 0)) return std::nullopt;
  return (1 / sums[3]) * Vec3<double>{sums[0], sums[1], sums[2]};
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
  auto const apex = mean_position(
      exec, points, comm, KOKKOS_LAMBDA(std::int64_t v) {
        return fields(v, FiberField::psi_ab) == 0 ? volume(v) : 0.0;
      });
  auto const base = mean_position(
      exec, points, comm, KOKKOS_LAMBDA(std::int64_t v) {
        return fields(v, FiberField::psi_ab) == 1 ? volume(v) * fields(v, FiberField::phi_lv) : 0.0;
      });
  auto const septum = mean_position(
      exec, points, comm, KOKKOS_LAMBDA(std::int64_t v) {
        return volume(v) * fields(v, FiberField::phi_lv) * fields(v, FiberField::phi_rv);
      });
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

/// Collective. Coordinates at each local point, from the `fields` of `solve_fiber_fields`.
/// `out` is (points, 4), with the columns of `Coordinate`.
template <class Exec, class Points, class Tets, class Fields, class Out>
HeartAxes ventricular_coordinates(Exec const& exec, Points const& points, Tets const& tets,
                                  Partition const& partition, Fields const& fields, Out const& out,
                                  CoordinateOptions const& options = {}) {
  using namespace detail;
  using Vector = Array<double, Exec>;
  static_assert(usable_views<Exec, 2, Out>);
  auto const& comm = partition.communicator();
  check_collectively(comm, [&] {
    require_fields<Exec>(points, tets, partition, fields);
    require_shape("out", out, length(points), Coordinate::count);
  });
  MeridianLength<Exec> meridian(exec);
  auto const volume = zeros<Vector>(exec, "kordis::fibers::volume", length(points));
  auto const leftness = zeros<Vector>(exec, "kordis::fibers::leftness", length(points));
  Kokkos::parallel_for(
      "kordis::fibers::survey_tets", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        auto const sample = sample_tet<double>(points, tets, fields, e);
        double const size = linear_tet<double>(points, tets, e).volume;
        meridian.add_tet(sample.value[FiberField::psi_ab],
                         norm(sample.gradient[FiberField::psi_ab]), size);
        // Only in the right ventricle's free wall is phi_lv the least of the three.
        double const epi = sample.value[FiberField::phi_epi];
        double const right = sample.value[FiberField::phi_rv];
        double const lead = sample.value[FiberField::phi_lv] - (epi < right ? epi : right);
        for (int k = 0; k < 4; ++k) {
          fetch_and_add<Exec>(&volume(tets(e, k)), size);
          fetch_and_add<Exec>(&leftness(tets(e, k)), lead);
        }
      });
  meridian.finish(exec, comm);
  combine_shared(exec, partition.data().halo, leftness);
  HeartAxes const axes = heart_axes(exec, points, comm, fields, volume, options);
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
