#pragma once

#include <BelosLinearProblem.hpp>
#include <BelosMultiVec.hpp>
#include <BelosOperator.hpp>
#include <BelosPseudoBlockGmresSolMgr.hpp>
#include <memory>
#include <random>
#include <vector>

#include "kordis/potential/belos.hpp"

namespace kordis {
namespace detail {

/// Host vectors as Belos wants them. Unlike Tpetra's, they need neither MPI nor a map.
class BelosColumns final : public Belos::MultiVec<double> {
  using Base = Belos::MultiVec<double>;
  using Column = std::vector<double>;
  using Small = Teuchos::SerialDenseMatrix<int, double>;

 public:
  BelosColumns(Column const& each, int count) : rows_(each.size()) {
    for (int c = 0; c < count; ++c) columns_.push_back(std::make_shared<Column>(each));
  }

  static Column& column(Base const& of, int c) {
    return *dynamic_cast<BelosColumns const&>(of).columns_[c];
  }

  Base* Clone(int count) const override { return new BelosColumns(Column(rows_), count); }
  Base* CloneCopy() const override { return detached(new BelosColumns(*this)); }
  Base* CloneCopy(std::vector<int> const& index) const override { return detached(view(index)); }
  Base* CloneViewNonConst(std::vector<int> const& index) override { return view(index); }
  Base const* CloneView(std::vector<int> const& index) const override { return view(index); }
  std::ptrdiff_t GetGlobalLength() const override { return static_cast<std::ptrdiff_t>(rows_); }
  int GetNumberVecs() const override { return static_cast<int>(columns_.size()); }

  void MvTimesMatAddMv(double alpha, Base const& a, Small const& b, double beta) override {
    beta == 0 ? MvInit(0) : MvScale(beta);
    for (int c = 0; c < GetNumberVecs(); ++c) {
      for (int k = 0; k < a.GetNumberVecs(); ++k)
        add_multiple(*columns_[c], alpha * b(k, c), column(a, k));
    }
  }
  void MvAddMv(double alpha, Base const& a, double beta, Base const& b) override {
    for (int c = 0; c < GetNumberVecs(); ++c) {
      Column sum(rows_);
      add_multiple(sum, alpha, column(a, c));
      add_multiple(sum, beta, column(b, c));
      *columns_[c] = std::move(sum);
    }
  }
  void MvScale(double alpha) override { MvScale(Column(columns_.size(), alpha)); }
  void MvScale(Column const& alpha) override {
    for (int c = 0; c < GetNumberVecs(); ++c) {
      for (double& x : *columns_[c]) x *= alpha[c];
    }
  }
  void MvTransMv(double alpha, Base const& a, Small& b) const override {
    for (int c = 0; c < GetNumberVecs(); ++c) {
      for (int k = 0; k < a.GetNumberVecs(); ++k)
        b(k, c) = alpha * inner(column(a, k), *columns_[c]);
    }
  }
  void MvDot(Base const& a, Column& dots) const override {
    for (int c = 0; c < GetNumberVecs(); ++c) dots[c] = inner(column(a, c), *columns_[c]);
  }
  void MvNorm(Column& norms, Belos::NormType type) const override {
    if (type != Belos::TwoNorm) throw RunError("Belos asked for a norm that GMRES does not use");
    for (int c = 0; c < GetNumberVecs(); ++c)
      norms[c] = std::sqrt(inner(*columns_[c], *columns_[c]));
  }
  void SetBlock(Base const& a, std::vector<int> const& index) override {
    for (std::size_t k = 0; k < index.size(); ++k)
      *columns_[index[k]] = column(a, static_cast<int>(k));
  }
  void MvRandom() override {
    // Every rank must draw the same numbers.
    std::mt19937 random(rows_);
    for (auto const& each : columns_) {
      for (double& x : *each) x = std::uniform_real_distribution<double>(-1, 1)(random);
    }
  }
  void MvInit(double alpha) override {
    for (auto const& each : columns_) each->assign(rows_, alpha);
  }
  void MvPrint(std::ostream& out) const override {
    out << columns_.size() << " columns of " << rows_;
  }

 private:
  BelosColumns* view(std::vector<int> const& index) const {
    auto part = std::make_unique<BelosColumns>(*this);
    part->columns_.clear();
    for (int const c : index) part->columns_.push_back(columns_[c]);
    return part.release();
  }

  static BelosColumns* detached(BelosColumns* shared) {
    for (auto& each : shared->columns_) each = std::make_shared<Column>(*each);
    return shared;
  }

  std::size_t rows_;
  std::vector<std::shared_ptr<Column>> columns_;
};

class BelosProduct final : public Belos::Operator<double> {
 public:
  explicit BelosProduct(MatrixFreeSolver::Product product) : product_(std::move(product)) {}

  void Apply(Belos::MultiVec<double> const& x, Belos::MultiVec<double>& y,
             Belos::ETrans /*never transposed*/) const override {
    for (int c = 0; c < x.GetNumberVecs(); ++c) {
      auto const& in = BelosColumns::column(x, c);
      BelosColumns::column(y, c) = inner(in, in) == 0 ? in : product_(in);
    }
  }

 private:
  MatrixFreeSolver::Product product_;
};

inline SolveReport solve_by_belos(MatrixFreeSolver::Product const& product,
                                  std::vector<double> const& rhs, std::vector<double>& solution,
                                  SolverOptions const& options) {
  using Vectors = Belos::MultiVec<double>;
  using Operator = Belos::Operator<double>;
  solution.assign(rhs.size(), 0);
  if (inner(rhs, rhs) == 0) return {};
  Teuchos::RCP<Vectors> const x = Teuchos::rcp(new BelosColumns(solution, 1));
  auto const problem = Teuchos::rcp(new Belos::LinearProblem<double, Vectors, Operator>(
      Teuchos::rcp(new BelosProduct(product)), x, Teuchos::rcp(new BelosColumns(rhs, 1))));
  problem->setProblem();
  auto const settings = Teuchos::parameterList();
  settings->set("Convergence Tolerance", options.tolerance);
  settings->set("Maximum Iterations", options.max_iterations);
  settings->set("Maximum Restarts", options.max_iterations);
  settings->set("Num Blocks", static_cast<int>(std::min<std::size_t>(gmres_restart, rhs.size())));
  Belos::PseudoBlockGmresSolMgr<double, Vectors, Operator> gmres(problem, settings);
  SolveReport report;
  report.converged = gmres.solve() == Belos::Converged;
  report.iterations = gmres.getNumIters();
  report.relative_residual = gmres.achievedTol();
  solution = BelosColumns::column(*x, 0);
  return report;
}

}  // namespace detail

inline MatrixFreeSolver belos_gmres_solver(SolverOptions const& options) {
  detail::require_in_double(options);
  return {"belos", [options](auto const& product, auto const& rhs, auto& solution) {
            return detail::solve_by_belos(product, rhs, solution, options);
          }};
}

}  // namespace kordis
