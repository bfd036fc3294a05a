#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/read_case.hpp"
#include "kordis/cases/monodomain/detail/time_loop.hpp"
#include "kordis/cases/monodomain/detail/velocity_tuning.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/core/version.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/tissue/regions.hpp"

namespace kordis {
namespace detail {

/// Builds a case's tissue, and runs it. All calls are collective.
template <class Exec>
class MonodomainRun {
 public:
  MonodomainRun(Exec const& exec, Communicator comm, cases::MonodomainJob job,
                cases::Offerings<Exec> const& offered, cases::Reporter reporter)
      : exec_(exec), comm_(std::move(comm)), job_(std::move(job)), reporter_(std::move(reporter)) {
    std::string content;
    on_root(comm_, [&] { content = read_text_file(job_.case_file); });
    content = broadcast(comm_, content);
    check_collectively(comm_, [&] {
      setup_ = read_monodomain_case(content, job_.case_file, job_.overrides);
      for (auto const& cells : setup_.cells)
        cells_.push_back(
            with_context(cells.place, [&] { return choose_cells(offered.models, cells.choice); }));
      with_context(job_.case_file.string() + ": [solver]", [&] {
        normalized_shares(setup_.shares, comm_.size());
        solver_ = offered.solver(setup_.linear_solver, setup_.solving);
      });
    });
    warn_of_uneven_spacing(setup_.mesh, reporter_);
  }

  cases::Summary run() {
    if (setup_.is_on_grid()) {
      require_memory_for_cells(
          with_context(setup_.mesh.place, [&] { return grid_nodes(setup_.mesh); }));
    }
    domain_ = make_domain(exec_, comm_, setup_, reporter_);
    std::string from;
    double cells = 0;
    on_root(comm_, [&] {
      from = prepare_folder(job_, setup_, reporter_).string();
      summary_ = domain_->summary();
      cells = summary_[setup_.scheme == Scheme::fv ? "tets" : "points"];
      report_resolution(setup_, summary_, reporter_);
    });
    require_memory_for_cells(all_reduce(comm_, cells, Reduction::max));
    seconds_["read"] = clock_.lap();
    check_collectively(comm_, [&] { prepace(); });
    tune_velocities();
    from = broadcast(comm_, from);
    setup_.single_precision ? simulate<float>(from) : simulate<double>(from);
    summary_.update({{"seconds", seconds_},
                     {"version", version()},
                     {"ranks", comm_.size()},
                     {"case_file", job_.case_file.string()},
                     {"case", setup_.settings}});
    on_root(comm_, [&] { cases::write_summary(job_.output_folder / "summary.json", summary_); });
    reporter_.note("the results are in " + job_.output_folder.string());
    return summary_;
  }

 private:
  void require_memory_for_cells(double count) const {
    double least = cells_.front().model.info().bytes_per_cell;
    for (auto const& cells : cells_) least = std::min(least, cells.model.info().bytes_per_cell);
    require_memory_for(exec_, comm_, count, least / (setup_.single_precision ? 2 : 1));
  }

  void prepace() {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      auto const& given = setup_.cells[k];
      if (given.prepace_beats == 0) continue;
      auto const& model = cells_[k].model;
      auto& options = cells_[k].options;
      auto const info = model.info();
      auto cell = with_context(given.place, [&] {
        return PacedCells<Exec, double>(exec_, model.population(options),
                                        {{given.prepace_bcl_ms},
                                         given.prepace_beats,
                                         0,
                                         info.stimulus_duration_ms,
                                         info.stimulus_amplitude_A_per_F,
                                         setup_.stepping.dt_ms});
      });
      cell.advance(exec_, setup_.steps_in(given.prepace_beats * given.prepace_bcl_ms));
      if (double const time_ms = cell.history(exec_, 0).diverged_ms; time_ms >= 0)
        throw RunError(text(given.place, ": the prepaced cell blew up at ", time_ms,
                            " ms. Use a shorter time step"));
      options.initial_state = cell.state(exec_, 0);
    }
  }

  void tune_velocities() {
    for (auto& conduction : setup_.conductions) {
      if (!conduction.velocity_mm_per_ms) continue;
      auto const [slow, fast] =
          std::minmax_element(conduction.given().begin(), conduction.given().end());
      if (!setup_.mesh.file.empty() && *fast > most_tunable_anisotropy * *slow) {
        reporter_.warning(text(conduction.place, ": one velocity is ", *fast / *slow,
                               " times another. On irregular tets the slower comes out too high, "
                               "by up to a tenth at 3 times; check it with probes"));
      }
      auto& sigma = conduction.sigma_S_per_m;
      on_root(comm_, [&] {
        auto const spacings = with_context(conduction.place, [&] {
          return VelocityTuner<Exec>(exec_, setup_, cells_[conduction.cells])
              .tune(*domain_, conduction);
        });
        summary_["tuning"].push_back({{"region", conduction.region},
                                      {"velocity_mm_per_ms", conduction.given()},
                                      {"sigma_S_per_m", sigma},
                                      {"spacing_mm", spacings}});
        reporter_.note(
            text("tuned the conductivities of ", conduction.region, " to ", vec(sigma), " S/m"));
      });
      sigma = broadcast(comm_, std::vector{sigma}).front();
    }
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
  Monodomain<Exec, Real> make_tissue() {
    auto diffusion =
        with_context(setup_.mesh.file.empty() ? setup_.mesh.place : setup_.mesh.file.string(),
                     [&] { return domain_->diffusion(Real{}, *solver_); });
    double const limit_ms = diffusion.stability_limit_ms();
    summary_["cells"] = diffusion.cells();
    summary_["matrix_entries"] = diffusion.matrix_entries();
    auto cells = make_cells(diffusion);
    auto tissue = with_context(job_.case_file.string() + ": solver.dt_ms", [&] {
      return Monodomain<Exec, Real>(exec_, std::move(diffusion), std::move(cells), setup_.stepping);
    });
    summary_.update({{"model", cells_.front().model.name()},
                     {"diffusion", scheme_names[static_cast<int>(setup_.scheme)]},
                     {"precision", setup_.single_precision ? "float" : "double"},
                     {"dt_ms", setup_.stepping.dt_ms},
                     {"stability_limit_ms", limit_ms},
                     {"diffusion_substeps", tissue.diffusion_substeps()}});
    if (setup_.scheme == Scheme::fem_cn) summary_["solver"] = solver_->name();
    if (tissue.diffusion_substeps() > (setup_.stepping.splitting == Splitting::strang ? 2 : 1)) {
      reporter_.warning(
          text("diffusion's stability limit is ", limit_ms, " ms, so it takes ",
               tissue.diffusion_substeps(),
               " substeps in each step; a smaller solver.dt_ms, or fem-cn, avoids them"));
    }
    return tissue;
  }

  template <class Real>
  void simulate(Path const& from) {
    auto tissue = make_tissue<Real>();
    std::vector<std::string> models;
    models.reserve(cells_.size());
    for (auto const& cells : cells_) models.push_back(cells.model.name());
    if (setup_.stimuli.empty() && from.empty()) reporter_.warning("the case has no [[stimulus]]");
    TissueRun<Exec, Real> run(exec_, job_, setup_, *domain_, tissue, models, reporter_, summary_);
    run.start(from);
    seconds_["setup"] = clock_.lap();

    std::int64_t const first = tissue.steps();
    bool const finished = run.advance();
    double const seconds = clock_.lap();
    double const rate = summary_["cells"].template get<double>() *
                        static_cast<double>(tissue.steps() - first) / seconds;
    seconds_["time_loop"] = seconds;
    summary_.update({{"finished", finished},
                     {"time_ms", tissue.time_ms()},
                     {"steps", tissue.steps()},
                     {"node_steps_per_second", rate}});
    reporter_.note(text(tissue.steps() - first, " steps to ", tissue.time_ms(), " ms at ",
                        rate / 1e6, " M node steps/s"));
    run.write(finished);
    seconds_["write"] = clock_.lap();
  }

  Exec exec_;
  Communicator comm_;
  cases::MonodomainJob job_;
  cases::Reporter reporter_;
  MonodomainCase setup_;
  std::vector<ChosenCells<Exec>> cells_;
  std::optional<LinearSolver<Exec>> solver_;
  std::unique_ptr<TissueDomain<Exec>> domain_;
  cases::Summary summary_;
  cases::Summary seconds_;
  Stopwatch clock_;
};

}  // namespace detail

namespace cases {

/// Collective. Rank 0 reads and writes.
template <class Exec>
Summary run_monodomain(Exec const& exec, Communicator const& comm, MonodomainJob const& job,
                       Offerings<Exec> const& offered, Reporter const& reporter = {}) {
  return detail::MonodomainRun<Exec>(exec, comm, job, offered, reporter).run();
}

}  // namespace cases
}  // namespace kordis
