#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

#include "kordis/solvers/linear_solver.hpp"
#include "kordis/sparse/detail/sliced_ell.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis::detail {

/// (M + dt/2 K) change = -dt K V. Solving for the change makes the tolerance relative to it, and
/// starts each solve from the old voltage. The solve is in double, whatever the voltage's type.
template <class Exec, class Real>
class CrankNicolson final : public DiffusionScheme<Exec, Real> {
 public:
  using Vector = Array<double, Exec>;

  /// `mass` has a value for each entry of the stiffness, or none if it is lumped.
  CrankNicolson(Exec const& exec, Discretisation<Exec> const& space, Vector mass,
                LinearSolver<Exec> method)
      : DiffusionScheme<Exec, Real>(exec, space),
        system_(space.stiffness),
        mass_(std::move(mass)),
        lumped_(space.mass),
        method_(std::move(method)),
        rhs_(uninitialized<Vector>(exec, "kordis::tissue::rhs", space.layout.owned)),
        change_(uninitialized<Vector>(exec, "kordis::tissue::change", space.layout.owned)) {}

  double stability_limit_ms() const override { return std::numeric_limits<double>::infinity(); }
  SlicedEll<Exec, Real> const& couplings() const override { return load_; }

  void prepare(Exec const& exec, double dt_ms) override {
    auto const a = system_.matrix;
    auto const mass = std::exchange(mass_, {});
    auto const lumped = lumped_;
    dt_ms_ = dt_ms;
    load_ = off_diagonal<Real>(
        exec, a, KOKKOS_LAMBDA(std::int64_t) { return -dt_ms; });
    Kokkos::parallel_for(
        "kordis::tissue::implicit_matrix", range(exec, a.rows()), KOKKOS_LAMBDA(std::int64_t row) {
          for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
            bool const on_diagonal = a.columns(k) == row;
            a.values(k) = dt_ms / 2 * a.values(k) +
                          (mass.extent(0) > 0 ? mass(k) : (on_diagonal ? lumped(row) : 0));
            if (on_diagonal && a.values(k) == 0) a.values(k) = 1;  // a point that no element uses
          }
        });
    if (system_.global_rows > 0) solver_ = method_.prepare(exec, DistributedMatrix<Exec>(system_));
    system_ = {};
  }

  void diffuse(Exec const& exec, Array<Real, Exec>& voltage,
               ActivationWatch<Real> const& watch) override {
    if (!solver_) return;
    auto const load = load_;
    Real* const v = device_pointer<Exec>(voltage);
    double* const rhs = device_pointer<Exec>(rhs_);
    double const* const change = device_pointer<Exec>(change_);
    Kokkos::parallel_for(
        "kordis::tissue::implicit_load", range(exec, load.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          // A cell that has blown up is left for the recorder to find and name.
          load.template row_sums<true>(thread, v, [&](std::int64_t row, Real sum) {
            rhs[row] = math::fabs(sum) < Real(1e30) ? sum : 0;
          });
        });
    SolveReport const report = solver_->solve(exec, rhs_, change_, InitialGuess::zero);
    if (!report.converged) {
      throw RunError(text("the diffusion solve did not converge: ", method_.name(),
                          " reached a relative residual of ", report.relative_residual, " in ",
                          report.iterations,
                          " iterations. Allow more iterations, or loosen the tolerance"));
    }
    Kokkos::parallel_for(
        "kordis::tissue::implicit_update", range(exec, length(change_)),
        KOKKOS_LAMBDA(std::int64_t cell) {
          v[cell] += static_cast<Real>(change[cell]);
          watch(cell, v[cell]);
        });
  }

  void apply_stiffness(Exec const& exec, Array<Real, Exec> const& voltage,
                       Vector const& out) const override {
    auto const load = load_;
    double const per_ms = 1 / dt_ms_;
    Kokkos::parallel_for(
        "kordis::tissue::implicit_sources", range(exec, load.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          load.template row_sums<true>(
              thread, device_pointer<Exec>(voltage),
              [&](std::int64_t row, Real sum) { out(row) = per_ms * sum; });
        });
  }

 private:
  OwnedRows<Exec> system_;
  Vector mass_;
  Vector lumped_;
  LinearSolver<Exec> method_;
  std::unique_ptr<PreparedSolver<Exec>> solver_;
  SlicedEll<Exec, Real> load_;
  Vector rhs_;
  Vector change_;
  double dt_ms_ = 0;
};

/// Collective. `local_mass` has the entries of the local stiffness, or is empty on all ranks.
template <class Real, class Exec>
Diffusion<Exec, Real> make_implicit(Exec const& exec, Discretisation<Exec> const& space,
                                    Partition const& partition, CsrMatrix<Exec> const& local_mass,
                                    LinearSolver<Exec> const& solver) {
  Array<double, Exec> mass;
  if (local_mass.offsets.extent(0) > 0) {
    mass = collect_rows(exec, local_mass, partition, to_host(exec, space.stiffness.point_of_row))
               .matrix.values;
  }
  return Diffusion<Exec, Real>(
      std::make_unique<CrankNicolson<Exec, Real>>(exec, space, mass, solver));
}

inline void require_implicit_mass(MassMatrix mass) {
  if (mass == MassMatrix::corrected)
    throw InputError("an implicit scheme takes a consistent or a lumped mass, not a corrected one");
}

#ifdef KORDIS_COMPILED
extern template Diffusion<DefaultExec, double> make_implicit<double>(
    DefaultExec const&, Discretisation<DefaultExec> const&, Partition const&,
    CsrMatrix<DefaultExec> const&, LinearSolver<DefaultExec> const&);
extern template Diffusion<DefaultExec, float> make_implicit<float>(
    DefaultExec const&, Discretisation<DefaultExec> const&, Partition const&,
    CsrMatrix<DefaultExec> const&, LinearSolver<DefaultExec> const&);
#endif

}  // namespace kordis::detail
