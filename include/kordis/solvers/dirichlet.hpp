#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/solvers/detail/free_points.hpp"
#include "kordis/solvers/linear_solver.hpp"
#include "kordis/sparse/csr.hpp"

namespace kordis {

/// K u = f with u given at some points, set up once for any number of right-hand sides.
/// All calls are collective.
template <class Exec>
class DirichletProblem {
 public:
  /// `stiffness` is assembled over this rank's tets. `fixed(point)` is non-zero where u is given,
  /// and must agree between ranks.
  /// \throws InputError on all ranks unless both have a row for each local point
  template <class Fixed>
  DirichletProblem(Exec const& exec, CsrMatrix<Exec> stiffness, Partition partition,
                   Fixed const& fixed, LinearSolver<Exec> const& solver)
      : stiffness_(std::move(stiffness)), partition_(std::move(partition)) {
    static_assert(detail::usable_views<Exec, 1, Fixed>);
    detail::check_collectively(partition_.communicator(), [&] {
      detail::require_extent("stiffness.offsets", stiffness_.offsets, 0,
                             partition_.local_points() + 1);
      detail::require_extent("fixed", fixed, 0, partition_.local_points());
    });
    is_free_ = detail::free_points(exec, stiffness_, fixed);
    detail::combine_shared(exec, partition_.data().halo, is_free_, detail::BitOr{});
    auto const is_free = detail::to_host(exec, is_free_);
    auto const rows = detail::collect_rows(
        exec, stiffness_, partition_,
        detail::owned_points(partition_, [&](std::int32_t v) { return is_free[v] != 0; }));
    point_of_row_ = rows.point_of_row;
    if (rows.global_rows > 0) solver_ = solver.prepare(exec, DistributedMatrix<Exec>(rows));
  }

  /// `load` is this rank's share of f, which is summed over ranks; an empty view is zero.
  /// `u` brings the given values, and takes the solution at all local points.
  /// \throws InputError on all ranks for a view of another length
  template <class Load, class Solution>
  SolveReport solve(Exec const& exec, Load const& load, Solution const& u) const {
    static_assert(detail::usable_views<Exec, 1, Load, Solution>);
    using Vector = detail::Array<double, Exec>;
    std::int64_t const points = partition_.local_points();
    detail::check_collectively(partition_.communicator(), [&] {
      detail::require_extent("u", u, 0, points);
      if (load.extent(0) > 0) detail::require_extent("load", load, 0, points);
    });
    if (!solver_) return {};

    auto const residual = detail::uninitialized<Vector>(exec, "kordis::solvers::load", points);
    auto const k = stiffness_;
    auto const is_free = is_free_;
    Kokkos::parallel_for(
        "kordis::solvers::lift", detail::range(exec, points), KOKKOS_LAMBDA(std::int64_t v) {
          double sum = load.extent(0) > 0 ? load(v) : 0;
          for (auto j = k.offsets(v); j < k.offsets(v + 1); ++j) {
            if (is_free(k.columns(j)) == 0) sum -= k.values(j) * u(k.columns(j));
          }
          residual(v) = sum;
        });
    detail::combine_shared(exec, partition_.data().halo, residual);

    auto const point_of_row = point_of_row_;
    std::int64_t const rows = detail::length(point_of_row);
    auto const rhs = detail::uninitialized<Vector>(exec, "kordis::solvers::rhs", rows);
    auto const solution = detail::uninitialized<Vector>(exec, "kordis::solvers::solution", rows);
    Kokkos::parallel_for(
        "kordis::solvers::restrict", detail::range(exec, rows),
        KOKKOS_LAMBDA(std::int64_t row) { rhs(row) = residual(point_of_row(row)); });
    SolveReport const report = solver_->solve(exec, rhs, solution, InitialGuess::zero);
    Kokkos::parallel_for(
        "kordis::solvers::extend", detail::range(exec, rows), KOKKOS_LAMBDA(std::int64_t row) {
          u(point_of_row(row)) = static_cast<detail::ValueOf<Solution>>(solution(row));
        });
    detail::update_ghosts(exec, partition_.data().halo, u);
    return report;
  }

 private:
  CsrMatrix<Exec> stiffness_;
  Partition partition_;
  detail::Array<std::uint8_t, Exec> is_free_;
  detail::Array<std::int32_t, Exec> point_of_row_;
  std::unique_ptr<PreparedSolver<Exec>> solver_;
};

}  // namespace kordis
