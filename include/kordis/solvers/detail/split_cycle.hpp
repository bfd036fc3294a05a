#pragma once

#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "kordis/solvers/detail/smoother.hpp"

namespace kordis::detail {

inline Teuchos::ParameterList default_muelu_parameters(int smoother_degree) {
  Teuchos::ParameterList list;
  list.set("verbosity", "none");
  list.set("problem: symmetric", true);
  // Trilinos 13's direct solver is wrong on several ranks, so the coarsest level is small and
  // smoothed.
  list.set("coarse: max size", 100);
  list.set("coarse: type", "CHEBYSHEV");
  list.sublist("coarse: params").set("chebyshev: degree", 10);
  list.sublist("coarse: params").set("chebyshev: ratio eigenvalue", 100.0);
  list.set("smoother: type", "CHEBYSHEV");
  list.sublist("smoother: params").set("chebyshev: degree", smoother_degree);
  list.sublist("smoother: params").set("chebyshev: ratio eigenvalue", 7.0);
  return list;
}

/// MueLu's V-cycle, with the finest level smoothed by our own kernels, which move fewer bytes.
template <class Exec>
class SplitCycle final : public Tpetra::Operator<double> {
  using Matrix = Tpetra::CrsMatrix<double>;
  using Map = Matrix::map_type;
  using Vectors = Tpetra::MultiVector<double>;
  using Local = Map::local_ordinal_type;
  using Global = Map::global_ordinal_type;
  using Node = Map::node_type;
  using Transfer = Teuchos::RCP<Xpetra::Operator<double, Local, Global, Node>>;
  using Wrapped = Xpetra::TpetraMultiVector<double, Local, Global, Node>;

 public:
  SplitCycle(Exec const& exec, OwnedRows<Exec> const& rows, Teuchos::RCP<Matrix> const& matrix,
             Teuchos::ParameterList const& overrides)
      : exec_(exec),
        smoother_(exec, rows),
        work_(Teuchos::rcp(new Vectors(matrix->getRowMap(), 1))) {
    auto const wrapped = MueLu::TpetraCrs_To_XpetraMatrix<double, Local, Global, Node>(matrix);
    wrapped->SetMaxEigenvalueEstimate(smoother_.largest_eigenvalue());
    // Coarse levels are cheap, and smoothing them harder saves iterations.
    auto parameters = default_muelu_parameters(4);
    parameters.setParameters(overrides);
    parameters.sublist("level 0").set("smoother: pre or post", "none");
    levels_ = MueLu::CreateXpetraPreconditioner(wrapped, parameters);
    if (levels_->GetNumLevels() == 1) return;
    prolong_ = levels_->GetLevel(1)->template Get<Transfer>("P");
    restrict_ = levels_->GetLevel(1)->template Get<Transfer>("R");
    coarse_rhs_ = Teuchos::rcp(new Wrapped(prolong_->getDomainMap(), 1));
    coarse_solution_ = Teuchos::rcp(new Wrapped(prolong_->getDomainMap(), 1));
  }

  Teuchos::RCP<Map const> getDomainMap() const override { return work_->getMap(); }
  Teuchos::RCP<Map const> getRangeMap() const override { return work_->getMap(); }

  /// Belos asks only for the plain product, with one vector.
  void apply(Vectors const& rhs, Vectors& solution, Teuchos::ETransp /*mode*/, double /*alpha*/,
             double /*beta*/) const override {
    using namespace Tpetra::Access;
    auto const column = [](auto const& view) { return Kokkos::subview(view, Kokkos::ALL, 0); };
    Kokkos::fence();
    smoother_.before(exec_, column(rhs.getLocalViewDevice(ReadOnly)),
                     column(work_->getLocalViewDevice(OverwriteAll)));
    exec_.fence();
    replace_residual_by_correction();
    Kokkos::fence();
    smoother_.after(exec_, column(work_->getLocalViewDevice(ReadOnly)),
                    column(solution.getLocalViewDevice(OverwriteAll)));
    exec_.fence();
  }

 private:
  void replace_residual_by_correction() const {
    if (prolong_.is_null()) return work_->putScalar(0);
    Wrapped fine(work_);
    restrict_->apply(fine, *coarse_rhs_);
    levels_->Iterate(*coarse_rhs_, *coarse_solution_, 1, true, 1);
    prolong_->apply(*coarse_solution_, fine);
  }

  Exec exec_;
  mutable ChebyshevSmoother<Exec> smoother_;
  Teuchos::RCP<Vectors> work_;
  Teuchos::RCP<MueLu::Hierarchy<double, Local, Global, Node>> levels_;
  Transfer prolong_;
  Transfer restrict_;
  Teuchos::RCP<Wrapped> coarse_rhs_;
  Teuchos::RCP<Wrapped> coarse_solution_;
};

}  // namespace kordis::detail
