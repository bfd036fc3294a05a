#pragma once

#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_DefaultMpiComm.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "kordis/parallel/mpi.hpp"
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

template <class Exec, class From, class To>
void copy_column(Exec const& exec, From const& from, To const& to) {
  copy_rows(exec, from, to);
  // Tpetra works on an execution space instance of its own.
  exec.fence();
}

template <class Exec>
class MueLuCg final : public PreparedSolver<Exec> {
  using Matrix = Tpetra::CrsMatrix<double>;
  using Map = Matrix::map_type;
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  using GlobalRow = Map::global_ordinal_type;
  static_assert(Kokkos::SpaceAccessibility<Exec, Matrix::device_type::memory_space>::accessible,
                "the execution space must reach the memory of Tpetra's default node");

 public:
  MueLuCg(Exec const& exec, OwnedRows<Exec> const& rows, SolverOptions const& options,
          Teuchos::ParameterList const& overrides)
      : options_(options), comm_(rows.halo.comm), matrix_(to_tpetra(exec, rows)) {
    rhs_ = Teuchos::rcp(new Vectors(matrix_->getRowMap(), 1));
    solution_ = Teuchos::rcp(new Vectors(matrix_->getRowMap(), 1));
    if (overrides.numParams() == (overrides.isParameter("use kokkos refactor") ? 1 : 0)) {
      preconditioner_ = Teuchos::rcp(new SplitCycle<Exec>(exec, rows, matrix_, overrides));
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
  static Teuchos::RCP<Teuchos::Comm<int> const> to_teuchos(Communicator const& comm) {
    // MueLu crashes on a Teuchos::SerialComm.
    int initialized = 0;
    check_mpi("MPI_Initialized", MPI_Initialized(&initialized));
    if (initialized == 0) throw InputError("MueLu needs MPI_Init to be called, even on one rank");
    return Teuchos::rcp(new Teuchos::MpiComm<int>(to_mpi(comm)));
  }

  static Teuchos::RCP<Matrix> to_tpetra(Exec const& exec, OwnedRows<Exec> const& rows) {
    auto const comm = to_teuchos(rows.halo.comm);
    auto const row_map = Teuchos::rcp(new Map(rows.global_rows, rows.rows(), 0, comm));
    std::vector<GlobalRow> ids(rows.rows());
    std::iota(ids.begin(), ids.end(), static_cast<GlobalRow>(rows.first_global_row));
    ids.insert(ids.end(), rows.ghost_rows.begin(), rows.ghost_rows.end());
    auto const column_map =
        comm->getSize() == 1
            ? row_map
            : Teuchos::rcp(new Map(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                   Teuchos::ArrayView<GlobalRow const>(ids), 0, comm));

    using Local = Matrix::local_matrix_device_type;
    auto const offsets = uninitialized<Local::row_map_type::non_const_type>(
        exec, "kordis::solvers::tpetra_offsets", rows.rows() + 1);
    copy_column(exec, rows.matrix.offsets, offsets);
    auto matrix = Teuchos::rcp(new Matrix(row_map, column_map, Local::row_map_type(offsets),
                                          Local::index_type(rows.matrix.columns),
                                          Local::values_type(rows.matrix.values)));
    matrix->expertStaticFillComplete(row_map, row_map);
    return matrix;
  }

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
    require_valid(options);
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
