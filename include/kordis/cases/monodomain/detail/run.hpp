#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/grid_domain.hpp"
#include "kordis/cases/monodomain/detail/tet_domain.hpp"
#include "kordis/cases/monodomain/detail/time_loop.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/core/version.hpp"
#include "kordis/solvers/pcg.hpp"
#include "kordis/tissue/regions.hpp"

namespace kordis::detail {

/// Builds a case's tissue, and runs it. All calls are collective.
template <class Exec>
class MonodomainRun {
 public:
  MonodomainRun(Exec const& exec, Communicator comm, CasePlan plan,
                cases::Offerings<Exec> const& offered, cases::MonodomainRunOptions options,
                cases::Reporter reporter)
      : exec_(exec),
        comm_(std::move(comm)),
        plan_(std::move(plan)),
        options_(std::move(options)),
        reporter_(std::move(reporter)) {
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

  /// Once only.
  cases::MonodomainResults run() {
    make_domain();
    std::string from;
    double cells = 0;
    on_root(comm_, [&] {
      from = prepare_files().string();
      summary() = domain_->summary();
      cells = summary()[plan_.has_cells_in_tets() ? "tets" : "points"];
      report_resolution(plan_, summary(), reporter_);
    });
    require_memory_for_cells(all_reduce(comm_, cells, Reduction::max));
    seconds_["read"] = clock_.lap();
    check_collectively(comm_, [&] { prepace(); });
    for (auto& conduction : plan_.conductions) tune(conduction);
    simulate(broadcast(comm_, from));
    summary().update({{"seconds", seconds_}, {"version", version()}, {"ranks", comm_.size()}});
    if (auto const& source = plan_.source; !source.file.empty())
      summary().update({{"case_file", source.file.string()}, {"case", source.settings}});
    if (auto const& folder = options_.output_folder) {
      on_root(comm_, [&] { cases::write_summary(*folder / "summary.json", summary()); });
      reporter_.note("the results are in " + folder->string());
    }
    return std::move(results_);
  }

 private:
  MonodomainCase::Solver const& settings() const { return plan_.given.solver; }
  cases::Summary& summary() { return results_.summary; }

  void make_domain() {
    if (!plan_.is_on_grid()) {
      domain_ = std::make_unique<TetDomain<Exec>>(exec_, comm_, plan_, reporter_);
      return;
    }
    require_memory_for_cells(
        with_context(plan_.mesh_name(), [&] { return grid_nodes(plan_.box()); }));
    domain_ = std::make_unique<GridDomain<Exec>>(exec_, comm_, plan_, reporter_);
  }

  /// On rank 0. Returns the checkpoint to start from, if any.
  Path prepare_files() const {
    auto const& checkpoint = plan_.given.checkpoint;
    if (options_.output_folder) {
      prepare_folder(*options_.output_folder, plan_.inputs());
    } else if (checkpoint.interval_ms || !checkpoint.times_ms.empty() ||
               plan_.given.output.series_interval_ms) {
      reporter_.warning("without an output folder, no checkpoint or time series is written");
    }
    return starting_checkpoint(options_.resume ? options_.output_folder : std::nullopt,
                               checkpoint.from, reporter_);
  }

  void require_memory_for_cells(double count) const {
    double least = cells_.front().model.info().bytes_per_cell;
    for (auto const& cells : cells_) least = std::min(least, cells.model.info().bytes_per_cell);
    require_memory_for(exec_, comm_, count, least / (settings().single_precision ? 2 : 1));
  }

  void prepace() {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      auto const& given = plan_.cells[k].prepace;
      if (given.beats == 0) continue;
      auto const place = plan_.cells[k].at.name();
      auto const& model = cells_[k].model;
      auto& options = cells_[k].options;
      auto const info = model.info();
      PacingProtocol protocol;
      protocol.cycle_lengths_ms = {given.bcl_ms};
      protocol.beats = given.beats;
      protocol.start_ms = 0;
      protocol.duration_ms = info.stimulus_duration_ms;
      protocol.amplitude_A_per_F = info.stimulus_amplitude_A_per_F;
      protocol.dt_ms = plan_.stepping.dt_ms;
      auto cell = with_context(place, [&] {
        return PacedCells<Exec, double>(exec_, model.population(options), protocol);
      });
      cell.advance(exec_, plan_.steps_in(given.beats * given.bcl_ms));
      if (double const time_ms = cell.history(exec_, 0).diverged_ms; time_ms >= 0)
        throw RunError(text(place, ": the prepaced cell blew up at ", time_ms,
                            " ms. Use a shorter time step"));
      options.initial_state = cell.state(exec_, 0);
    }
  }

  void tune(CasePlan::Conduction& conduction) {
    if (!conduction.velocity_mm_per_ms) return;
    Point const wanted = conduction.given();
    auto const [slow, fast] = std::minmax_element(wanted.begin(), wanted.end());
    if (!plan_.is_box() && *fast > most_tunable_anisotropy * *slow) {
      reporter_.warning(text(conduction.at.name(), ": one velocity is ", *fast / *slow,
                             " times another. On irregular tets the slower comes out too high, "
                             "by up to a tenth at 3 times; check it with probes"));
    }
    TuningOptions const options{plan_.scheme.name, plan_.tissue_with(conduction.sigma_S_per_m),
                                plan_.stepping, settings().mass, plan_.solving()};
    auto const& cells = cells_[conduction.cells];
    auto const on = [&](auto const& mesh) {
      return tune_velocities(exec_, comm_, mesh, cells.model, cells.options, wanted, options);
    };
    TunedConductivities const tuned = with_context(conduction.at.name(), [&] {
      return plan_.is_box() ? on(plan_.box()) : on(domain_->spacings());
    });
    conduction.sigma_S_per_m = tuned.sigma_S_per_m;
    summary()["tuning"].push_back({{"region", conduction.region},
                                   {"velocity_mm_per_ms", wanted},
                                   {"sigma_S_per_m", tuned.sigma_S_per_m},
                                   {"spacing_mm", tuned.spacing_mm}});
    reporter_.note(text("tuned the conductivities of ", conduction.region, " to ",
                        vec(tuned.sigma_S_per_m), " S/m"));
  }

  template <class Real>
  std::unique_ptr<Population<Exec, Real>> make_cells(Diffusion<Exec, Real> const& diffusion) const {
    std::vector<std::unique_ptr<Population<Exec, Real>>> parts;
    parts.reserve(cells_.size());
    for (auto const& cells : cells_)
      parts.push_back(cells.model.template population<Real>(cells.options));
    auto const& labels = domain_->labels().cells;
    bool const is_mixed =
        std::any_of(labels.begin(), labels.end(), [](auto label) { return label != 0; });
    if (!all_reduce(comm_, is_mixed, Reduction::max)) return std::move(parts.front());
    return make_regions(exec_, diffusion, to_device(exec_, "kordis::cases::regions", labels),
                        std::move(parts));
  }

  template <class Real>
  AnyTissue<Exec> make_tissue() {
    SchemeOptions<Exec> const options{
        *solver_, settings().mass, {settings().stability_check_steps}};
    auto diffusion =
        with_context(plan_.mesh_name(), [&] { return domain_->diffusion(Real{}, options); });
    double const limit_ms = diffusion.stability_limit_ms();
    summary()["cells"] = diffusion.cells();
    summary()["matrix_entries"] = diffusion.matrix_entries();
    auto cells = make_cells(diffusion);
    auto tissue = with_context(plan_.source.in_file("solver.dt_ms"), [&] {
      return Monodomain<Exec, Real>(exec_, std::move(diffusion), std::move(cells), plan_.stepping);
    });
    report_stepping(limit_ms, tissue.diffusion_substeps());
    return AnyTissue<Exec>(std::move(tissue));
  }

  void report_stepping(double limit_ms, int substeps) {
    summary().update({{"model", cells_.front().model.name()},
                      {"diffusion", plan_.scheme.name},
                      {"precision", settings().single_precision ? "float" : "double"},
                      {"dt_ms", plan_.stepping.dt_ms},
                      {"stability_limit_ms", limit_ms},
                      {"diffusion_substeps", substeps}});
    if (plan_.scheme.has(SchemeTraits::solves)) summary()["solver"] = solver_->name();
    if (substeps > (plan_.stepping.splitting == Splitting::strang ? 2 : 1)) {
      reporter_.warning(
          text("diffusion's stability limit is ", limit_ms, " ms, so it takes ", substeps,
               " substeps in each step; a smaller solver.dt_ms, or fem-cn, avoids them"));
    }
  }

  void simulate(Path const& from) {
    auto tissue = settings().single_precision ? make_tissue<float>() : make_tissue<double>();
    std::vector<std::string> models;
    models.reserve(cells_.size());
    for (auto const& cells : cells_) models.push_back(cells.model.name());
    if (plan_.stimuli.empty() && from.empty()) reporter_.warning("the case has no [[stimulus]]");
    TissueRun<Exec> loop(exec_, options_, plan_, *domain_, tissue, models, reporter_, results_);
    loop.start(from);
    seconds_["setup"] = clock_.lap();

    std::int64_t const first = tissue.steps();
    bool const finished = loop.advance();
    double const seconds = clock_.lap();
    double const rate = summary()["cells"].template get<double>() *
                        static_cast<double>(tissue.steps() - first) / seconds;
    seconds_["time_loop"] = seconds;
    summary().update({{"finished", finished},
                      {"time_ms", tissue.time_ms()},
                      {"steps", tissue.steps()},
                      {"node_steps_per_second", rate}});
    reporter_.note(text(tissue.steps() - first, " steps to ", tissue.time_ms(), " ms at ",
                        rate / 1e6, " M node steps/s"));
    loop.finish(finished);
    seconds_["write"] = clock_.lap();
  }

  Exec exec_;
  Communicator comm_;
  CasePlan plan_;
  cases::MonodomainRunOptions options_;
  cases::Reporter reporter_;
  std::vector<ChosenCells<Exec>> cells_;
  std::optional<LinearSolver<Exec>> solver_;
  std::unique_ptr<TissueDomain<Exec>> domain_;
  cases::MonodomainResults results_;
  cases::Summary seconds_;
  Stopwatch clock_;
};

}  // namespace kordis::detail
