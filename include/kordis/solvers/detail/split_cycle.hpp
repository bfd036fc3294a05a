#pragma once

#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "kordis/solvers/detail/coarse_level.hpp"
#include "kordis/solvers/detail/smoother.hpp"
#include "kordis/solvers/detail/to_tpetra.hpp"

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

/// Has MueLu gather a coarse level on fewer ranks once each has only a few of its rows. The
/// partitioner is given the rows' numbers as their places: those follow the ranks, and within
/// each the mesh's order, so it joins ranks that are neighbours.
inline void repartition_coarse_levels([[maybe_unused]] Tpetra::CrsMatrix<double> const& matrix,
                                      [[maybe_unused]] Teuchos::ParameterList& list) {
#ifdef HAVE_MUELU_ZOLTAN2
  auto const map = matrix.getRowMap();
  if (map->getComm()->getSize() == 1) return;
  auto const places = Teuchos::rcp(new Tpetra::MultiVector<double>(map, 1));
  {
    auto const numbers = places->getLocalViewHost(Tpetra::Access::OverwriteAll);
    for (std::size_t row = 0; row < numbers.extent(0); ++row)
      numbers(row, 0) = static_cast<double>(map->getMinGlobalIndex()) + static_cast<double>(row);
  }
  list.sublist("user data").set("Coordinates", places);
  list.set("repartition: enable", true);
  list.set("repartition: partitioner", "zoltan2");
  list.set("repartition: start level", 1);
  list.set("repartition: min rows per proc", 500);
#endif
}

/// A V-cycle whose finest level is ours, as that moves fewer bytes and is set up several times
/// faster. MueLu has the levels below.
template <class Exec>
class SplitCycle final : public Tpetra::Operator<double> {
  using Matrix = Tpetra::CrsMatrix<double>;
  using Map = Matrix::map_type;
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;

 public:
  SplitCycle(Exec const& exec, OwnedRows<Exec> const& rows, Teuchos::RCP<Matrix> const& matrix,
             Teuchos::ParameterList const& overrides)
      : exec_(exec),
        map_(matrix->getRowMap()),
        smoother_(exec, rows),
        level_(exec, rows, smoother_.largest_eigenvalue()),
        work_(uninitialized<Array<double, Exec>>(exec, "kordis::solvers::cycle", rows.rows())) {
    auto const coarse = to_tpetra(exec, map_->getComm(), level_.rows());
    // Coarse levels are cheap, and smoothing them harder saves iterations.
    auto parameters = default_muelu_parameters(3);
    repartition_coarse_levels(*coarse, parameters);
    parameters.setParameters(overrides);
    below_ = MueLu::CreateTpetraPreconditioner(Teuchos::RCP<Operator>(coarse), parameters);
    coarse_rhs_ = Teuchos::rcp(new Vectors(coarse->getRowMap(), 1));
    coarse_solution_ = Teuchos::rcp(new Vectors(coarse->getRowMap(), 1));
  }

  Teuchos::RCP<Map const> getDomainMap() const override { return map_; }
  Teuchos::RCP<Map const> getRangeMap() const override { return map_; }

  /// Belos asks only for the plain product, with one vector.
  void apply(Vectors const& rhs, Vectors& solution, Teuchos::ETransp /*mode*/, double /*alpha*/,
             double /*beta*/) const override {
    using namespace Tpetra::Access;
    auto const column = [](auto const& view) { return Kokkos::subview(view, Kokkos::ALL, 0); };
    Kokkos::fence();
    smoother_.before(exec_, column(rhs.getLocalViewDevice(ReadOnly)), work_);
    level_.coarsen(exec_, work_, column(coarse_rhs_->getLocalViewDevice(OverwriteAll)));
    exec_.fence();
    below_->apply(*coarse_rhs_, *coarse_solution_);
    Kokkos::fence();
    level_.prolong(exec_, column(coarse_solution_->getLocalViewDevice(ReadOnly)), work_);
    smoother_.after(exec_, work_, column(solution.getLocalViewDevice(OverwriteAll)));
    exec_.fence();
  }

 private:
  Exec exec_;
  Teuchos::RCP<Map const> map_;
  mutable ChebyshevSmoother<Exec> smoother_;
  CoarseLevel<Exec> level_;
  Array<double, Exec> work_;
  Teuchos::RCP<Operator> below_;
  Teuchos::RCP<Vectors> coarse_rhs_;
  Teuchos::RCP<Vectors> coarse_solution_;
};

}  // namespace kordis::detail
