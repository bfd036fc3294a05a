#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/solvers/detail/checks.hpp"
#include "kordis/solvers/linear_solver.hpp"

namespace kordis {
namespace detail {

/// Collective.
template <class Exec>
double inner_product(Exec const& exec, Communicator const& comm, Array<double, Exec> const& a,
                     Array<double, Exec> const& b) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "kordis::solvers::inner_product", range(exec, length(a)),
      KOKKOS_LAMBDA(std::int64_t i, double& total) { total += a(i) * b(i); }, sum);
  return all_reduce(comm, sum, Reduction::sum);
}

/// y += factor x.
template <class Exec>
void add_scaled(Exec const& exec, double factor, Array<double, Exec> const& x,
                Array<double, Exec> const& y) {
  Kokkos::parallel_for(
      "kordis::solvers::add_scaled", range(exec, length(y)),
      KOKKOS_LAMBDA(std::int64_t i) { y(i) += factor * x(i); });
}

/// Collective. Whether A x is no more than the rounding of its terms. `x` has room for its ghosts.
template <class Exec>
bool is_null_vector(Exec const& exec, OwnedRows<Exec> const& rows, Array<double, Exec> const& x) {
  update_ghosts(exec, rows.halo, x);
  auto const a = rows.matrix;
  double const typical = std::sqrt(1.0 / static_cast<double>(rows.global_rows));
  auto const bad = first_where(
      exec, a.rows(), KOKKOS_LAMBDA(std::int64_t row) {
        double sum = 0;
        double size = 0;
        for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
          sum += a.values(k) * x(a.columns(k));
          size += math::fabs(a.values(k)) * (math::fabs(x(a.columns(k))) + typical);
        }
        return !(math::fabs(sum) <= 1e-6 * size);
      });
  return all_reduce(rows.halo.comm, bad < 0, Reduction::min);
}

/// Solves a singular system with any method, by projecting before and after it.
template <class Exec>
class ProjectedSolver final : public PreparedSolver<Exec> {
 public:
  using Vector = Array<double, Exec>;

  ProjectedSolver(Exec const& exec, SolverMethod<Exec> const& method,
                  DistributedMatrix<Exec> const& matrix, NullSpace<Exec> const& given)
      : comm_(matrix.communicator()),
        basis_(zeros<NullSpace<Exec>>(exec, "kordis::solvers::null_space", matrix.rows(),
                                      all_reduce(comm_, given.extent(1), Reduction::max))),
        rhs_(uninitialized<Vector>(exec, "kordis::solvers::rhs", matrix.rows())) {
    check_collectively(
        comm_, [&] { require_shape("null_space", given, matrix.rows(), basis_.extent_int(1)); });
    auto const with_ghosts = zeros<Vector>(exec, "kordis::solvers::null_vector", matrix.columns());
    for (int k = 0; k < basis_.extent_int(1); ++k) {
      copy_rows(exec, Kokkos::subview(given, Kokkos::ALL, k), rhs_);
      double const before = inner_product(exec, comm_, rhs_, rhs_);
      project(exec, rhs_, k);
      double const after = inner_product(exec, comm_, rhs_, rhs_);
      if (!(after > 1e-12 * before))
        throw InputError(text("null vector ", k, " is zero, or depends on those before it"));
      add_scaled(exec, 1 / std::sqrt(after), rhs_, column(k));
      copy_rows(exec, column(k), with_ghosts);
      if (!is_null_vector(exec, matrix.data(), with_ghosts))
        throw InputError(text("the matrix does not take null vector ", k, " to zero"));
    }
    solver_ = method.prepare(exec, matrix, basis_);
  }

  SolveReport solve(Exec const& exec, Vector const& rhs, Vector const& solution,
                    InitialGuess guess) override {
    require_vectors(rhs, solution, length(rhs_));
    copy_rows(exec, rhs, rhs_);
    // The second pass removes what the first one's rounding leaves, which no solution could match.
    for (int pass = 0; pass < 2; ++pass) project(exec, rhs_, basis_.extent_int(1));
    SolveReport const report = solver_->solve(exec, rhs_, solution, guess);
    project(exec, solution, basis_.extent_int(1));
    return report;
  }

 private:
  Vector column(int k) const { return Kokkos::subview(basis_, Kokkos::ALL, k); }

  void project(Exec const& exec, Vector const& x, int vectors) const {
    for (int k = 0; k < vectors; ++k)
      add_scaled(exec, -inner_product(exec, comm_, column(k), x), column(k), x);
  }

  Communicator comm_;
  NullSpace<Exec> basis_;
  Vector rhs_;
  std::unique_ptr<PreparedSolver<Exec>> solver_;
};

}  // namespace detail

template <class Exec>
std::unique_ptr<PreparedSolver<Exec>> LinearSolver<Exec>::prepare(
    Exec const& exec, DistributedMatrix<Exec> const& matrix,
    NullSpace<Exec> const& null_space) const {
  if (detail::all_reduce(matrix.communicator(), null_space.extent(1), detail::Reduction::max) == 0)
    return method_->prepare(exec, matrix, {});
  return std::make_unique<detail::ProjectedSolver<Exec>>(exec, *method_, matrix, null_space);
}

}  // namespace kordis
