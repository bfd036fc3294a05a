#pragma once

#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <memory>
#include <string>

#include "kordis/solvers/detail/checks.hpp"
#include "kordis/solvers/detail/split_cycle.hpp"
#include "kordis/solvers/muelu.hpp"

namespace kordis {
namespace detail {

inline Teuchos::ParameterList muelu_parameters_with(Teuchos::ParameterList const& overrides) {
  auto list = default_muelu_parameters(2);
  if (overrides.isParameter("smoother: type")) list.remove("smoother: params");
  if (overrides.isParameter("coarse: type")) list.remove("coarse: params");
  return list.setParameters(overrides);
}

template <class Exec>
class MueLuCg final : public PreparedSolver<Exec> {
  using Matrix = Tpetra::CrsMatrix<double>;
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  static_assert(Kokkos::SpaceAccessibility<Exec, Matrix::device_type::memory_space>::accessible,
                "the execution space must reach the memory of Tpetra's default node");

 public:
  MueLuCg(Exec const& exec, OwnedRows<Exec> const& rows, SolverOptions const& options,
          Teuchos::ParameterList const& overrides)
      : options_(options),
        comm_(rows.halo.comm),
        matrix_(to_tpetra(exec, to_teuchos(comm_), rows)) {
    rhs_ = Teuchos::rcp(new Vectors(matrix_->getRowMap(), 1));
    solution_ = Teuchos::rcp(new Vectors(matrix_->getRowMap(), 1));
    if (overrides.numParams() == (overrides.isParameter("use kokkos refactor") ? 1 : 0)) {
      preconditioner_ =
          Teuchos::rcp(new SplitCycle<Exec>(exec, rows, matrix_->getRowMap(), overrides));
    } else {
      Teuchos::RCP<Operator> const as_operator = matrix_;
      auto parameters = muelu_parameters_with(overrides);
      preconditioner_ = MueLu::CreateTpetraPreconditioner(as_operator, parameters);
    }
  }

  SolveReport solve(Exec const& exec, Array<double, Exec> const& rhs,
                    Array<double, Exec> const& solution, InitialGuess guess) override {
    require_vectors(rhs, solution, static_cast<std::int64_t>(rhs_->getLocalLength()));
    auto const& b = rhs_;
    auto const& x = solution_;
    x->putScalar(0);
    Kokkos::fence();
    copy_column(exec, rhs, b->getLocalViewDevice(Tpetra::Access::OverwriteAll));
    if (guess == InitialGuess::given)
      copy_column(exec, solution, x->getLocalViewDevice(Tpetra::Access::OverwriteAll));

    if (b->getVector(0)->normInf() == 0) {
      fill(exec, solution, 0.0);
      return {};
    }
    auto const problem =
        Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(matrix_, x, b));
    problem->setRightPrec(preconditioner_);
    problem->setProblem();
    auto const settings = Teuchos::parameterList();
    settings->set("Convergence Tolerance", options_.tolerance);
    settings->set("Maximum Iterations", options_.max_iterations);
    settings->set("Residual Scaling", "Norm of RHS");
    settings->set("Assert Positive Definiteness", false);
    Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> cg(problem, settings);
    SolveReport report;
    report.converged = cg.solve() == Belos::Converged;
    report.iterations = cg.getNumIters();
    report.relative_residual = cg.achievedTol();

    Kokkos::fence();
    copy_column(exec, x->getLocalViewDevice(Tpetra::Access::ReadOnly), solution);
    return report;
  }

 private:
  SolverOptions options_;
  Communicator comm_;  ///< keeps alive the MPI communicator that Tpetra borrows
  Teuchos::RCP<Matrix> matrix_;
  Teuchos::RCP<Operator> preconditioner_;
  Teuchos::RCP<Vectors> rhs_;
  Teuchos::RCP<Vectors> solution_;
};

template <class Exec>
class MueLuMethod final : public SolverMethod<Exec> {
 public:
  MueLuMethod(SolverOptions const& options, Teuchos::ParameterList const& parameters)
      : options_(options), parameters_(parameters) {
    require_in_double(options);
  }
  std::string name() const override { return "muelu"; }
  std::unique_ptr<PreparedSolver<Exec>> prepare(
      Exec const& exec, DistributedMatrix<Exec> const& matrix,
      NullSpace<Exec> const& /*null_space*/) const override {
    return std::make_unique<MueLuCg<Exec>>(exec, matrix.data(), options_, parameters_);
  }

 private:
  SolverOptions options_;
  Teuchos::ParameterList parameters_;
};

}  // namespace detail

template <class Exec>
LinearSolver<Exec> muelu_solver(SolverOptions const& options,
                                Teuchos::ParameterList const& parameters) {
  return LinearSolver<Exec>(std::make_shared<detail::MueLuMethod<Exec>>(options, parameters));
}

}  // namespace kordis
