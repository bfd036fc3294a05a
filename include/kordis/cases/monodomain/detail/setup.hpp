#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/cell_modifiers.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/lost_settings.hpp"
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
      : exec_(exec),
        comm_(std::move(comm)),
        plan_(plan),
        reporter_(reporter),
        summary_(summary),
        cells_(choose_all_cells(comm_, plan, offered.models)) {
    check_collectively(comm_, [&] {
      warn_of_tuned_scalings(offered.models);
      apply_uniform_modifiers();
      with_context(plan_.source.in_file("[solver]"), [&] {
        normalized_shares(settings().rank_shares, comm_.size());
        if (!offered.solver) index_of("linear solver", settings().linear_solver, std::array{"pcg"});
        solver_ = offered.solver ? offered.solver(settings().linear_solver, plan_.solving())
                                 : pcg_solver<Exec>(plan_.solving());
      });
    });
    warn_of_uneven_spacing(plan_.given.mesh, reporter_);
    warn_of_idle_keys(plan_, reporter_);
    warn_of_hidden_scalings(plan_, reporter_);
  }

  /// In the order of the plan's.
  std::vector<ChosenCells<Exec>>& cells() { return cells_; }

  void tune(TissueDomain<Exec> const& domain) {
    if (!plan_.earlier_tuning) {
      check_time_step(exec_, comm_, plan_, cells_, reporter_, summary_);
      on_root(comm_, [&] { check_long_step(exec_, plan_, cells_, reporter_); });
    }
    tune_conductions(exec_, comm_, plan_, domain, cells_, reporter_, summary_);
    if (comm_.rank() == 0) warn_of_thin_fronts();
  }

  /// Once only.
  AnyTissue<Exec> make_tissue(TissueDomain<Exec>& domain) {
    return settings().single_precision ? make<float>(domain) : make<double>(domain);
  }

 private:
  MonodomainCase::Solver const& settings() const { return plan_.given.solver; }

  void warn_of_tuned_scalings(ModelCatalog<Exec> const& catalog) const {
    for (auto const& conduction : plan_.conductions) {
      if (!conduction.velocity_mm_per_ms || comm_.rank() != 0) continue;
      warn_of_cancelled_scalings(exec_, plan_, conduction, cells_[conduction.cells],
                                 catalog.find(plan_.cells[conduction.cells].choice.model),
                                 reporter_);
    }
  }

  /// Tuning keeps copies of the cells as they were.
  void apply_uniform_modifiers() {
    modifiers_ = std::make_unique<CellModifiers<Exec>>(plan_, cells_);
    if (!modifiers_->any_is_uniform()) return;
    std::map<int, int> copies;
    for (auto& conduction : plan_.conductions) {
      if (!conduction.velocity_mm_per_ms) continue;
      auto const [copy, is_new] = copies.try_emplace(conduction.cells, cells_.size());
      if (is_new) {
        plan_.cells.push_back(plan_.cells[conduction.cells]);
        cells_.push_back(cells_[conduction.cells]);
      }
      conduction.cells = copy->second;
    }
    modifiers_->apply_uniform(cells_);
  }

  /// Poorer coupling narrows the front, which the mesh may then no longer resolve.
  void warn_of_thin_fronts() const {
    double const edge_mm = summary_["mean_edge_mm"].template get<double>();
    auto const front_mm = [&](Point const& scale) {
      auto const d = diffusivities(plan_.real_tissues().front());
      return front_width_mm(std::min({d.x * scale[0], d.y * scale[1], d.z * scale[2]}));
    };
    for (auto const& modifier : plan_.modifiers) {
      double const scaled_mm = front_mm(modifier.given->sigma_scale);
      if (scaled_mm >= front_mm({1, 1, 1}) || edge_mm <= 3 * scaled_mm) continue;
      reporter_.warning(text("the mesh is coarse for ", modifier.name, ": its mean edge of ",
                             edge_mm,
                             " mm is over three times the width of the front there, so conduction "
                             "slows more than it should, and may block. Refine it"));
    }
  }

  template <class Real>
  std::unique_ptr<Population<Exec, Real>> make_cells(TissueDomain<Exec> const& domain,
                                                     Diffusion<Exec, Real> const& diffusion) const {
    std::vector<std::unique_ptr<Population<Exec, Real>>> parts;
    for (std::size_t k = 0; k < modifiers_->kinds(); ++k) {
      parts.push_back(cells_[k].model.template population<Real>(
          cells_[k].options, modifiers_->factors(exec_, diffusion, domain.labels(), k)));
    }
    if (!plan_.modifiers.empty()) {
      modifiers_->report(comm_, to_host(exec_, diffusion.scheme().layout().item_of_cell),
                         domain.labels(), cells_, reporter_, summary_);
    }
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
    if (plan_.given.spiral) start_spiral(*plan_.given.spiral, domain.labels(), tissue);
    return AnyTissue<Exec>(std::move(tissue));
  }

  template <class Real>
  void start_spiral(cases::SpiralStart const& spiral, CellLabels const& labels,
                    Monodomain<Exec, Real>& tissue) const {
    auto const items = to_host(exec_, TissueAccess::layout(tissue).item_of_cell);
    auto const winding =
        uninitialized<Array<double, Exec>>(exec_, "kordis::cases::phase", items.size());
    spiral_phase(exec_, tissue.cell_positions(), spiral.shape, winding);
    for (std::size_t k = 0; k < modifiers_->kinds(); ++k) {
      auto phase = to_host(exec_, winding);
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (!spiral.phase_array.empty()) phase[i] = labels.arrays.at("phase")[items[i]];
        if (labels.cells[items[i]] != static_cast<int>(k)) phase[i] = std::nan("");
      }
      with_context(plan_.member("spiral.cycle_ms").name(), [&] {
        start_from_phase(exec_, tissue, cells_[k].model.population(cells_[k].options),
                         spiral.cycle_ms, plan_.stepping.dt_ms,
                         to_device(exec_, "kordis::cases::phase", phase));
      });
    }
  }

  void report_cell_substeps() {
    for (std::size_t k = 0; k < modifiers_->kinds(); ++k) {
      auto const& model = cells_[k].model;
      int const substeps = cell_substeps(model.info(), plan_.stepping.dt_ms);
      if (substeps == 1) continue;
      summary_["cell_substeps"][model.name()] = substeps;
      reporter_.note(
          text("the cells of ", model.name(), " take ", substeps, " substeps in each step"));
    }
  }

  void report_stepping(double limit_ms, int substeps) {
    summary_.update({{"model", cells_.front().model.name()},
                     {"diffusion", plan_.scheme.name},
                     {"precision", settings().single_precision ? "float" : "double"},
                     {"dt_ms", plan_.stepping.dt_ms},
                     {"stability_limit_ms", limit_ms},
                     {"diffusion_substeps", substeps}});
    report_cell_substeps();
    if (plan_.scheme.has(SchemeTraits::solves)) summary_["solver"] = solver_->name();
    if (plan_.stepping.adaptive) {
      summary_["long_step_ms"] = plan_.long_step() * plan_.stepping.dt_ms;
    } else if (substeps > (plan_.stepping.splitting == Splitting::strang ? 2 : 1)) {
      reporter_.warning(
          text("diffusion's stability limit is ", limit_ms, " ms, so it takes ", substeps,
               " substeps in each step; solver.adaptive takes them only where they are needed, and "
               "a smaller solver.dt_ms, or fem-cn, avoids them"));
    }
  }

  Exec exec_;
  Communicator comm_;
  CasePlan& plan_;
  cases::Reporter const& reporter_;
  cases::Summary& summary_;
  std::vector<ChosenCells<Exec>> cells_;
  std::unique_ptr<CellModifiers<Exec>> modifiers_;
  std::optional<LinearSolver<Exec>> solver_;
};

}  // namespace kordis::detail
