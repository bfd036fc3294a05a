// The caller's own linear solver inside our implicit scheme. One from PETSc or Ginkgo goes in
// alike.

#include <cmath>
#include <iostream>
#include <kordis/cells/make_population.hpp>
#include <kordis/cells/mitchell_schaeffer_2003.hpp>
#include <kordis/parallel/halo.hpp>
#include <kordis/solvers/pcg.hpp>
#include <kordis/tissue/fem_crank_nicolson.hpp>
#include <kordis/tissue/monodomain.hpp>

using Exec = Kokkos::DefaultExecutionSpace;

// Twelve Jacobi sweeps suffice for a short step with a lumped mass. A solver for any matrix would
// measure its residual, and report it.
class Jacobi final : public kordis::PreparedSolver<Exec> {
 public:
  Jacobi(Exec const& exec, kordis::DistributedMatrix<Exec> const& matrix)
      : a_(matrix.local()), halo_(exec, matrix), x_("x", matrix.columns()) {}

  kordis::SolveReport solve(Exec const& exec, Vector const& rhs, Vector const& solution,
                            kordis::InitialGuess guess) override {
    if (guess == kordis::InitialGuess::zero) Kokkos::deep_copy(exec, solution, 0.0);
    kordis::SolveReport report;
    for (; report.iterations < 12; ++report.iterations) sweep(exec, rhs, solution);
    return report;
  }

  void sweep(Exec const& exec, Vector const& rhs, Vector const& solution) const {
    auto const a = a_;
    auto const x = x_;
    Kokkos::deep_copy(exec, Kokkos::subview(x, std::pair<std::int64_t, std::int64_t>(0, a.rows())),
                      solution);
    halo_.update(exec, x);
    Kokkos::parallel_for(
        "jacobi", Kokkos::RangePolicy<Exec>(exec, 0, a.rows()), KOKKOS_LAMBDA(int row) {
          double residual = rhs(row);
          double diagonal = 0;
          for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
            residual -= a.values(k) * x(a.columns(k));
            if (a.columns(k) == row) diagonal = a.values(k);
          }
          solution(row) += residual / diagonal;
        });
  }

 private:
  kordis::CsrMatrix<Exec> a_;
  kordis::Halo<Exec> halo_;
  Vector x_;
};

struct JacobiMethod final : kordis::SolverMethod<Exec> {
  std::string name() const override { return "jacobi"; }
  std::unique_ptr<kordis::PreparedSolver<Exec>> prepare(
      Exec const& exec, kordis::DistributedMatrix<Exec> const& matrix,
      kordis::NullSpace<Exec> const& /*null_space*/) const override {
    return std::make_unique<Jacobi>(exec, matrix);
  }
};

double arrival_ms(kordis::LinearSolver<Exec> const& solver) {
  Exec const exec;
  kordis::Point const size_mm{4, 1, 0};
  kordis::Point const fiber{1, 0, 0};
  double const spacing_mm = 0.1;
  kordis::GridBlock const sheet(size_mm, spacing_mm);
  kordis::HelixDiffusivity const diffusivity(kordis::TissueProperties{}, fiber);
  kordis::Monodomain tissue(
      exec,
      kordis::fem_crank_nicolson(exec, sheet, diffusivity, solver, kordis::MassMatrix::lumped),
      kordis::make_population(kordis::MitchellSchaeffer2003()));
  kordis::Sphere corner;
  corner.radius = 1;
  tissue.add_stimulus(exec, corner, kordis::Pulse{});
  tissue.advance(exec, 800);

  Kokkos::View<double*> const activation("activation", sheet.partition().local_points());
  tissue.read_activation_ms(exec, activation);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(),
                                             activation)(activation.size() - 1);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const theirs = arrival_ms(kordis::LinearSolver<Exec>(std::make_shared<JacobiMethod>()));
  double const ours = arrival_ms(kordis::pcg_solver());
  std::cout << "the wave arrives at " << theirs << " ms, and with conjugate gradients at " << ours
            << '\n';
  return std::abs(theirs - ours) < 1e-6 ? 0 : 1;
}
