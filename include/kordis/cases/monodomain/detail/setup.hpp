#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/step_check.hpp"
#include "kordis/cases/monodomain/detail/tuning.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/regions.hpp"

namespace kordis::detail {

/// Makes a case's tissue out of its cells and conductivities. All calls are collective.
template <class Exec>
class TissueSetup {
 public:
  TissueSetup(Exec const& exec, Communicator comm, CasePlan& plan,
              cases::Offerings<Exec> const& offered, cases::Reporter const& reporter,
              cases::Summary& summary)
      : exec_(exec), comm_(std::move(comm)), plan_(plan), reporter_(reporter), summary_(summary) {
    check_collectively(comm_, [&] {
      for (auto const& cells : plan_.cells)
        cells_.push_back(with_context(cells.at.name(),
                                      [&] { return choose_cells(offered.models, cells.choice); }));
      with_context(plan_.source.in_file("[solver]"), [&] {
        normalized_shares(settings().rank_shares, comm_.size());
        if (!offered.solver) index_of("linear solver", settings().linear_solver, std::array{"pcg"});
        solver_ = offered.solver ? offered.solver(settings().linear_solver, plan_.solving())
                                 : pcg_solver<Exec>(plan_.solving());
      });
    });
    warn_of_uneven_spacing(plan_.given.mesh, reporter_);
  }

  /// In the order of the plan's.
  std::vector<ChosenCells<Exec>>& cells() { return cells_; }

  void tune(TissueDomain<Exec> const& domain) {
    check_time_step(exec_, comm_, plan_, cells_, reporter_, summary_);
    tune_conductions(exec_, comm_, plan_, domain, cells_, reporter_, summary_);
  }

  /// Once only.
  AnyTissue<Exec> make_tissue(TissueDomain<Exec>& domain) {
    return settings().single_precision ? make<float>(domain) : make<double>(domain);
  }

 private:
  MonodomainCase::Solver const& settings() const { return plan_.given.solver; }

  template <class Real>
  std::unique_ptr<Population<Exec, Real>> make_cells(TissueDomain<Exec> const& domain,
                                                     Diffusion<Exec, Real> const& diffusion) const {
    std::vector<std::unique_ptr<Population<Exec, Real>>> parts;
    parts.reserve(cells_.size());
    for (auto const& cells : cells_)
      parts.push_back(cells.model.template population<Real>(cells.options));
    auto const& labels = domain.labels().cells;
    bool const is_mixed =
        std::any_of(labels.begin(), labels.end(), [](auto label) { return label != 0; });
    if (!all_reduce(comm_, is_mixed, Reduction::max)) return std::move(parts.front());
    return make_regions(exec_, diffusion, to_device(exec_, "kordis::cases::regions", labels),
                        std::move(parts));
  }

  template <class Real>
  AnyTissue<Exec> make(TissueDomain<Exec>& domain) {
    SchemeOptions<Exec> const options{
        *solver_, settings().mass, {settings().stability_check_steps}};
    auto diffusion =
        with_context(plan_.mesh_name(), [&] { return domain.diffusion(Real{}, options); });
    double const limit_ms = diffusion.stability_limit_ms();
    summary_["cells"] = diffusion.cells();
    summary_["matrix_entries"] = diffusion.matrix_entries();
    auto cells = make_cells(domain, diffusion);
    auto tissue = with_context(plan_.source.in_file("solver.dt_ms"), [&] {
      return Monodomain<Exec, Real>(exec_, std::move(diffusion), std::move(cells), plan_.stepping);
    });
    report_stepping(limit_ms, tissue.diffusion_substeps());
    return AnyTissue<Exec>(std::move(tissue));
  }

  void report_stepping(double limit_ms, int substeps) {
    summary_.update({{"model", cells_.front().model.name()},
                     {"diffusion", plan_.scheme.name},
                     {"precision", settings().single_precision ? "float" : "double"},
                     {"dt_ms", plan_.stepping.dt_ms},
                     {"stability_limit_ms", limit_ms},
                     {"diffusion_substeps", substeps}});
    if (plan_.scheme.has(SchemeTraits::solves)) summary_["solver"] = solver_->name();
    if (substeps > (plan_.stepping.splitting == Splitting::strang ? 2 : 1)) {
      reporter_.warning(
          text("diffusion's stability limit is ", limit_ms, " ms, so it takes ", substeps,
               " substeps in each step; a smaller solver.dt_ms, or fem-cn, avoids them"));
    }
  }

  Exec exec_;
  Communicator comm_;
  CasePlan& plan_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  std::vector<ChosenCells<Exec>> cells_;
  std::optional<LinearSolver<Exec>> solver_;
};

}  // namespace kordis::detail
