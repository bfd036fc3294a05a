#pragma once

#include <MueLu_CreateTpetraPreconditioner.hpp>
#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <vector>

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
  // A polynomial of that degree blows up just past its range, so the range must be sure.
  list.sublist("coarse: params").set("chebyshev: eigenvalue max iterations", 100);
  list.set("smoother: type", "CHEBYSHEV");
  list.sublist("smoother: params").set("chebyshev: degree", smoother_degree);
  list.sublist("smoother: params").set("chebyshev: ratio eigenvalue", 7.0);
  list.sublist("smoother: params").set("chebyshev: boost factor", 1.2);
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

/// A V-cycle whose large levels are ours, as those move fewer bytes and are set up several times
/// faster. MueLu has the levels below, which it can gather on fewer ranks.
template <class Exec>
class SplitCycle final : public Tpetra::Operator<double> {
  using Map = Tpetra::CrsMatrix<double>::map_type;
  using Vectors = Tpetra::MultiVector<double>;
  using Operator = Tpetra::Operator<double>;
  using Vector = Array<double, Exec>;

 public:
  SplitCycle(Exec const& exec, OwnedRows<Exec> const& rows, Teuchos::RCP<Map const> const& map,
             Teuchos::ParameterList const& overrides)
      : exec_(exec), map_(map) {
    // Coarse levels are cheap, and smoothing them harder saves iterations.
    constexpr int coarse_degree = 3;
    constexpr std::int64_t least_rows_for_a_rank = 4000;
    levels_.emplace_back(exec, rows, 2);
    for (std::int64_t above = rows.global_rows;;) {
      auto const next = levels_.back().coarse.rows();
      if (next.global_rows < least_rows_for_a_rank * rows.halo.comm.size() ||
          2 * next.global_rows > above)
        break;
      above = next.global_rows;
      levels_.emplace_back(exec, next, coarse_degree);
    }
    auto const coarse = to_tpetra(exec, map_->getComm(), levels_.back().coarse.rows());
    auto parameters = default_muelu_parameters(coarse_degree);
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
    Kokkos::fence();
    cycle(0, first_column(rhs.getLocalViewDevice(ReadOnly)),
          first_column(solution.getLocalViewDevice(OverwriteAll)));
    exec_.fence();
  }

 private:
  struct Level {
    ChebyshevSmoother<Exec> smoother;
    CoarseLevel<Exec> coarse;
    Vector work;
    Vector coarse_work;

    Level(Exec const& exec, OwnedRows<Exec> const& rows, int degree)
        : smoother(exec, rows, degree),
          coarse(exec, rows, smoother.largest_eigenvalue()),
          work(uninitialized<Vector>(exec, "kordis::solvers::cycle", rows.rows())),
          coarse_work(uninitialized<Vector>(exec, "kordis::solvers::cycle", coarse.rows().rows())) {
    }
  };

  /// The two vectors may be one.
  void cycle(std::size_t depth, Array<double const, Exec> const& rhs,
             Vector const& solution) const {
    Level& level = levels_[depth];
    level.smoother.before(exec_, rhs, level.work);
    level.coarse.coarsen(exec_, level.work, level.coarse_work);
    if (depth + 1 < levels_.size()) {
      cycle(depth + 1, level.coarse_work, level.coarse_work);
    } else {
      using namespace Tpetra::Access;
      copy_column(exec_, level.coarse_work, coarse_rhs_->getLocalViewDevice(OverwriteAll));
      below_->apply(*coarse_rhs_, *coarse_solution_);
      Kokkos::fence();
      copy_rows(exec_, coarse_solution_->getLocalViewDevice(ReadOnly), level.coarse_work);
    }
    level.coarse.prolong(exec_, level.coarse_work, level.work);
    level.smoother.after(exec_, level.work, solution);
  }

  Exec exec_;
  Teuchos::RCP<Map const> map_;
  mutable std::vector<Level> levels_;
  Teuchos::RCP<Operator> below_;
  Teuchos::RCP<Vectors> coarse_rhs_;
  Teuchos::RCP<Vectors> coarse_solution_;
};

}  // namespace kordis::detail
