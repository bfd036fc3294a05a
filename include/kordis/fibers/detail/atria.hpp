#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "kordis/fem/detail/corners.hpp"
#include "kordis/fem/detail/tensors.hpp"
#include "kordis/fem/transfer.hpp"
#include "kordis/fibers/atria.hpp"

namespace kordis {
namespace detail {

struct BundleChoice {
  AtrialBundle bundle;
  int field;  ///< whose contours the fibers follow
};

KORDIS_INLINE BundleChoice choose_bundle(Atrium side, double v, double r, double w,
                                         AtrialThresholds const& limit) {
  using Bundle = AtrialBundle;
  using Field = AtrialField;
  if (side == Atrium::left) {
    if (r >= limit.mitral_ring) return {Bundle::mitral_ring, Field::r};
    if (v < limit.left_veins) return {Bundle::left_veins, Field::v};
    if (v > limit.right_veins) return {Bundle::right_veins, Field::v};
    return {Bundle::left_wall, Field::ab};
  }
  if (r >= limit.tricuspid_ring) return {Bundle::tricuspid_ring, Field::r};
  bool const is_high = r < limit.right_wall;
  if (is_high && w >= limit.crista_from && w <= limit.crista_to)
    return {Bundle::crista_terminalis, Field::w};
  if (v >= limit.inferior_vein) return {Bundle::inferior_vein, Field::v};
  if (v <= limit.superior_vein) return {Bundle::superior_vein, Field::v};
  if (!is_high)
    return w >= 0 ? BundleChoice{Bundle::lower_septum, Field::r}
                  : BundleChoice{Bundle::isthmus, Field::ab};
  if (w < limit.crista_from) return {Bundle::right_wall, Field::ab};
  if (w < limit.intercaval) return {Bundle::intercaval, Field::v};
  return w > limit.septum ? BundleChoice{Bundle::middle_septum, Field::r}
                          : BundleChoice{Bundle::upper_septum, Field::w};
}

/// Gives each point the value of the first of these flags that it has.
template <class Exec>
Array<double, Exec> boundary_values(Exec const& exec, Array<std::uint8_t, Exec> const& flags,
                                    std::vector<std::pair<unsigned, double>> const& values) {
  auto const field = zeros<Array<double, Exec>>(exec, "kordis::fibers::field", length(flags));
  for (auto entry = values.rbegin(); entry != values.rend(); ++entry) {
    unsigned const flag = entry->first;
    double const value = entry->second;
    Kokkos::parallel_for(
        "kordis::fibers::boundary_values", range(exec, length(flags)),
        KOKKOS_LAMBDA(std::int64_t v) {
          if ((flags(v) & flag) != 0) field(v) = value;
        });
  }
  return field;
}

/// The eigenvector of the largest eigenvalue, from the tensor's 4096th power.
KORDIS_INLINE Vec3<double> main_axis(SymmetricTensor<double> t) {
  for (int squaring = 0; squaring < 12; ++squaring) {
    auto const x = (1 / (t.xx + t.yy + t.zz)) * (t * Vec3<double>{1, 0, 0});
    auto const y = (1 / (t.xx + t.yy + t.zz)) * (t * Vec3<double>{0, 1, 0});
    auto const z = (1 / (t.xx + t.yy + t.zz)) * (t * Vec3<double>{0, 0, 1});
    t = plus_outer(plus_outer(plus_outer(SymmetricTensor<double>{0, 0, 0, 0, 0, 0}, 1, x), 1, y), 1,
                   z);
  }
  return normalized(t * (t.xx >= t.yy && t.xx >= t.zz
                             ? Vec3<double>{1, 0, 0}
                             : (t.yy >= t.zz ? Vec3<double>{0, 1, 0} : Vec3<double>{0, 0, 1})));
}

}  // namespace detail

template <class Exec, class Points, class Elements, class Flags, class Fields>
std::vector<FieldReport::Solve> solve_atrial_fields(
    Exec const& exec, Points const& points, Elements const& elements, Partition const& partition,
    Atrium side, Flags const& flags, LinearSolver<Exec> const& solver, Fields const& fields) {
  using namespace detail;
  using On = OnAtrium;
  static_assert(usable_views<Exec, 1, Flags> && usable_views<Exec, 2, Fields>);
  auto const& comm = partition.communicator();
  CsrMatrix<Exec> stiffness;
  check_collectively(comm, [&] {
    require_extent("points", points, 0, partition.local_points());
    require_extent("flags", flags, 0, length(points));
    require_shape("fields", fields, length(points), AtrialField::count);
    stiffness = assemble_stiffness(exec, points, elements);
  });
  Boundary<Exec> const marked{converted<std::uint8_t>(exec, "kordis::fibers::flags", flags)};
  combine_shared(exec, partition.data().halo, marked.flags, BitOr{});
  auto const pieces = connected_components(exec, elements, length(points));
  bool const is_left = side == Atrium::left;
  require_touching(exec, points, elements, partition, pieces, marked.flags,
                   {{On::ring, "the valve's ring"},
                    {On::first_veins, is_left ? "the left veins" : "the superior vein"},
                    {On::second_veins, is_left ? "the right veins" : "the inferior vein"},
                    {is_left ? On::ring : On::roof, "the roof"},
                    {is_left ? On::ring : On::septal, "the ring's septal half"}});
  std::vector<FieldReport::Solve> solves;
  fill(exec, Kokkos::subview(fields, Kokkos::ALL, int{AtrialField::w}), 0);
  auto const solve = [&](int column, char const* name,
                         std::vector<std::pair<unsigned, double>> const& values) {
    unsigned fixed = 0;
    for (auto const& entry : values) fixed |= entry.first;
    DirichletProblem<Exec> const problem(exec, stiffness, partition, marked.indicator(exec, fixed),
                                         solver);
    auto const field = boundary_values(exec, marked.flags, values);
    solves.push_back(
        {name, converged(problem.solve(exec, Array<double, Exec>(), field), name, solver)});
    copy_rows(exec, field, Kokkos::subview(fields, Kokkos::ALL, column));
  };
  solve(AtrialField::ab, "ab",
        {{On::ring, 1}, {On::second_veins, 2}, {On::first_veins, 0}, {On::appendage, -1}});
  solve(AtrialField::v, "v",
        {{On::second_veins, 1}, {On::first_veins | (is_left ? 0 : On::appendage), 0}});
  solve(AtrialField::r, "r",
        {{On::ring, 1},
         {is_left ? On::first_veins | On::second_veins | On::appendage : On::roof, 0}});
  if (!is_left) solve(AtrialField::w, "w", {{On::septal, 1}, {On::ring, -1}, {On::roof, 0}});
  return solves;
}

template <class Exec, class Points, class Tets, class Faces, class Vectors>
void wall_normals(Exec const& exec, Points const& points, Tets const& tets,
                  Partition const& partition, Faces const& faces, LinearSolver<Exec> const& solver,
                  Vectors const& normals) {
  using namespace detail;
  using Vector = Array<double, Exec>;
  CsrMatrix<Exec> stiffness;
  check_collectively(partition.communicator(), [&] {
    require_extent("points", points, 0, partition.local_points());
    require_extent("faces", faces, 1, 3);
    require_shape("normals", normals, length(tets), 3);
    require_corners(exec, faces, length(points));
    stiffness = assemble_stiffness(exec, points, tets);
  });
  // A normal's outer product with itself has no sign, so it is the same on both sides.
  auto const products =
      zeros<Rows<double, 6, Exec>>(exec, "kordis::fibers::products", length(points));
  visit_corners(
      exec, "kordis::fibers::sum_normals", faces, length(points),
      KOKKOS_LAMBDA(std::int64_t f) {
        auto const origin = load_row<double>(points, faces(f, 0));
        return cross(load_row<double>(points, faces(f, 1)) - origin,
                     load_row<double>(points, faces(f, 2)) - origin);
      },
      KOKKOS_LAMBDA(std::int64_t v, Vec3<double> const& n) {
        double const terms[] = {n.x * n.x, n.y * n.y, n.z * n.z, n.x * n.y, n.x * n.z, n.y * n.z};
        for (int c = 0; c < 6; ++c) products(v, c) += terms[c];
      });
  combine_shared(exec, partition.data().halo, products);
  auto const field = uninitialized<Vector>(exec, "kordis::fibers::field", length(points));
  Kokkos::parallel_for(
      "kordis::fibers::scale_normals", range(exec, length(points)), KOKKOS_LAMBDA(std::int64_t v) {
        double const trace = products(v, 0) + products(v, 1) + products(v, 2);
        field(v) = trace > 0 ? 1 : 0;
        for (int c = 0; c < 6 && trace > 0; ++c) products(v, c) /= trace;
      });
  DirichletProblem<Exec> const problem(
      exec, stiffness, partition, converted<double>(exec, "kordis::fibers::fixed", field), solver);
  for (int c = 0; c < 6; ++c) {
    copy_rows(exec, Kokkos::subview(products, Kokkos::ALL, c), field);
    converged(problem.solve(exec, Vector(), field), "the wall's normal", solver);
    copy_rows(exec, field, Kokkos::subview(products, Kokkos::ALL, c));
  }
  // A wall that was cut from a whole heart is ragged, on the scale of its tets.
  auto const in_tets =
      uninitialized<Rows<double, 6, Exec>>(exec, "kordis::fibers::products", length(tets));
  for (int pass = 0; pass < 2; ++pass) {
    h1_to_l2(exec, tets, products, in_tets);
    fill(exec,
         Kokkos::View<double*, typename Exec::memory_space>(device_pointer<Exec>(products),
                                                            products.size()),
         0);
    visit_corners(
        exec, "kordis::fibers::smooth_normals", tets, length(points),
        KOKKOS_LAMBDA(std::int64_t e) { return e; },
        KOKKOS_LAMBDA(std::int64_t v, std::int64_t e) {
          for (int c = 0; c < 6; ++c)
            products(v, c) += in_tets(e, c) / (in_tets(e, 0) + in_tets(e, 1) + in_tets(e, 2));
        });
    combine_shared(exec, partition.data().halo, products);
  }
  Kokkos::parallel_for(
      "kordis::fibers::wall_normals", range(exec, length(tets)), KOKKOS_LAMBDA(std::int64_t e) {
        double sum[6] = {};
        auto const corners = corners_of(tets, e);
        for (int k = 0; k < 6 * corners.count; ++k)
          sum[k % 6] += products(corners.point[k / 6], k % 6);
        SymmetricTensor<double> mean{sum[0], sum[1], sum[2], 0, 0, 0};
        mean.xy = sum[3];
        mean.xz = sum[4];
        mean.yz = sum[5];
        store_row(normals, e, main_axis(mean));
      });
}

template <class Exec, class Points, class Elements, class Fields, class Normals, class Vectors,
          class Regions>
void atrial_frames(Exec const& exec, Points const& points, Elements const& elements, Atrium side,
                   Fields const& fields, Normals const& normals,
                   FrameViews<Vectors, Regions> const& out, AtrialThresholds const& thresholds) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Fields, Normals>);
  require_simplices<Exec>(points, elements);
  require_shape("fields", fields, length(points), AtrialField::count);
  require_frames<Exec>(out, length(elements), {});
  if (first_where(
          exec, length(elements),
          KOKKOS_LAMBDA(std::int64_t e) { return corners_of(elements, e).count == 4; }) >= 0)
    require_shape("normals", normals, length(elements), 3);
  Kokkos::parallel_for(
      "kordis::fibers::atrial_frames", range(exec, length(elements)),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const corners = corners_of(elements, e);
        auto const shape = linear_simplex<double>(points, corners);
        auto const mean = [&](int field) {
          double sum = 0;
          for (int k = 0; k < corners.count; ++k) sum += fields(corners.point[k], field);
          return sum / corners.count;
        };
        auto const choice = choose_bundle(side, mean(AtrialField::v), mean(AtrialField::r),
                                          mean(AtrialField::w), thresholds);
        auto const& basis = shape.basis_gradient;
        Frame<double> frame;
        frame.sheet = corners.count == 4
                          ? load_row<double>(normals, e)
                          : (corners.count == 3 ? cross(basis[1], basis[2])
                                                : any_perpendicular(normalized(basis[1])));
        frame.sheet = normalized(frame.sheet);
        // Where all corners are on one ring, its field is level, and another must do.
        auto along = corners.count == 2 ? basis[1] : Vec3<double>{};
        double const least = 1e-7 * norm(basis[1]);
        for (int k = 0; k < AtrialField::count && !(norm(along) > least); ++k) {
          int const field = (choice.field + k) % AtrialField::count;
          along = cross(frame.sheet,
                        shape.gradient([&](std::int64_t v) { return fields(v, field); }, corners));
        }
        for (int k = 0; k < 3 && !(norm(along) > least); ++k) along = cross(frame.sheet, basis[k]);
        frame.fiber = normalized(along);
        frame.normal = cross(frame.fiber, frame.sheet);
        store_axes(out, e, frame);
        if (out.region.extent(0) > 0) out.region(e) = static_cast<ValueOf<Regions>>(choice.bundle);
      });
}

}  // namespace kordis
