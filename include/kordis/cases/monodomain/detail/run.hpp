#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/estimate.hpp"
#include "kordis/cases/monodomain/detail/grid_domain.hpp"
#include "kordis/cases/monodomain/detail/prepace.hpp"
#include "kordis/cases/monodomain/detail/rank_shares.hpp"
#include "kordis/cases/monodomain/detail/setup.hpp"
#include "kordis/cases/monodomain/detail/tet_domain.hpp"
#include "kordis/cases/monodomain/detail/time_loop.hpp"
#include "kordis/core/version.hpp"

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
        body_solver_(body_solver(offered)),
        reporter_(heeding(options_.should_stop, std::move(reporter))),
        setup_(exec_, comm_, plan_, offered, reporter_, results_.summary) {}

  /// Once only, and in place of the three parts below.
  cases::MonodomainResults run() {
    if (begin()) advance();
    return finish();
  }

  /// Returns false for a dry run, or if it was asked to stop.
  bool begin() {
    if (options_.dry_run) options_.output_folder.reset();
    check_collectively(comm_, [&] { require_within_limits(plan_); });
    on_root(comm_, [&] { start_ = std::make_unique<RunStart>(plan_, options_, reporter_); });
    from_ = broadcast(comm_, start_ ? start_->from().string() : "");
    resumes_ = all_reduce(comm_, start_ && start_->resumes(), Reduction::max);
    try {
      set_up();
      start_loop();
    } catch (Stopped const& stopped) {
      loop_.reset();
      report_stop_in_set_up(stopped);
      // The folder of a resumed run still tells the truth about it.
      if (resumes_) options_.output_folder.reset();
      if (options_.output_folder) on_root(comm_, [&] { start_->take_folder(); });
    } catch (InputError const&) {
      throw;
    } catch (std::exception const&) {
      if (start_ && !resumes_) start_->take_folder();
      throw;
    }
    return loop_ != nullptr;
  }

  /// Until this time, the end, or a request to stop. Returns whether it is at the end.
  bool advance(double until_ms = HUGE_VAL) {
    if (is_at_end_ || until_ms <= time_ms()) return is_at_end_;
    clock_.lap();
    parts_.skip_pause();
    is_at_end_ = loop_->advance(parts_, plan_.whole(plan_.steps_in(until_ms)));
    parts_.pause();
    loop_seconds_ += clock_.lap();
    return is_at_end_;
  }

  double time_ms() const { return tissue_->time_ms(); }
  std::vector<double> read(std::string const& variable) const {
    return loop_->outputs().whole_field(variable);
  }

  cases::MonodomainResults finish() {
    if (loop_) end_loop();
    summary().update({{"seconds", seconds_}, {"version", version()}, {"ranks", comm_.size()}});
    if (auto const& source = plan_.source; !source.file.empty())
      summary().update({{"case_file", source.file.string()}, {"case", source.settings}});
    if (options_.output_folder) {
      Path const folder = options_.output_folder.value_or(Path());
      on_root(comm_, [&] { cases::write_summary(folder / "summary.json", summary()); });
      reporter_.note("the results are in " + folder.string());
    }
    return std::move(results_);
  }

 private:
  MonodomainCase::Solver const& settings() const { return plan_.given.solver; }
  cases::Summary& summary() { return results_.summary; }

  /// A short set-up is worth finishing, as only the time loop can write a checkpoint.
  static cases::Reporter heeding(std::function<bool()> const& should_stop,
                                 cases::Reporter reporter) {
    constexpr double short_s = 2;
    reporter.should_stop = [should_stop, clock = Stopwatch()] {
      return should_stop && should_stop() && clock.seconds() > short_s;
    };
    return reporter;
  }

  void report_stop_in_set_up(Stopped const& stopped) {
    summary().update({{"finished", false}, {"stopped_in_set_up", true}});
    if (from_.empty()) summary().update({{"time_ms", 0}, {"steps", 0}});
    reporter_.warning(text(stopped.what(), ", before the first step",
                           options_.output_folder ? "; --resume begins the set-up again" : ""));
  }

  void set_up() {
    if (settings().measures_rank_shares) {
      plan_.rank_shares = measure_rank_shares(exec_, comm_, plan_, setup_.cells().front());
      summary()["rank_shares"] = plan_.rank_shares;
      if (comm_.size() > 1)
        reporter_.note("the ranks' measured shares are " + join(plan_.rank_shares));
    }
    if (plan_.is_on_grid()) {
      with_context(plan_.mesh_name(), [&] { grid_nodes(plan_.box()); });
      require_memory_for_cells(
          size_of_grid(whole_grid(plan_.box().size_mm, plan_.box().spacing_mm)));
    } else if (plan_.is_box()) {
      require_memory_for_cells(size_of_box(plan_));
    }
    start_ ? start_->watch([&] { make_domain(); }) : make_domain();
    DomainSize size;
    on_root(comm_, [&] {
      start_->check();
      if (auto const* const in = start_->reader()) require_same_mesh(*in, domain_->signature());
      auto figures = domain_->summary();
      size = {figures["points"].template get<double>(), figures.value("tets", 0.0)};
      figures.update(summary().is_null() ? cases::Summary::object() : summary());
      summary() = std::move(figures);
      report_resolution(plan_, summary(), reporter_);
    });
    if (!plan_.is_box()) {
      require_memory_for_cells({all_reduce(comm_, size.points, Reduction::max),
                                all_reduce(comm_, size.tets, Reduction::max)});
    }
    seconds_["read"] = clock_.lap();
    if (has_body(plan_.given.ecg)) tets_->settle_body(plan_, body_solver_, reporter_, summary());
    stop_if_asked(comm_, reporter_, "preparing the mesh");
    using States = std::vector<std::vector<double>>;
    auto const states = prepace(exec_, comm_, plan_, setup_.cells(),
                                start_ ? start_->prepaced() : States(), reporter_);
    if (start_) start_->kept()["prepaced"] = states;
    setup_.tune(*domain_);
  }

  void make_domain() {
    if (plan_.is_on_grid()) {
      domain_ = std::make_unique<GridDomain<Exec>>(exec_, comm_, plan_, reporter_);
    } else {
      auto on_tets = std::make_unique<TetDomain<Exec>>(exec_, comm_, plan_, reporter_);
      tets_ = on_tets.get();
      domain_ = std::move(on_tets);
    }
  }

  void require_memory_for_cells(DomainSize const& size) {
    double least = setup_.cells().front().model.info().bytes_per_cell;
    for (auto const& cells : setup_.cells())
      least = std::min(least, cells.model.info().bytes_per_cell);
    checked_bytes_ =
        require_memory_for(exec_, comm_, plan_, size, least / (settings().single_precision ? 2 : 1),
                           domain_ != nullptr);
  }

  void start_loop() {
    auto& tissue = *(tissue_ = std::make_unique<AnyTissue<Exec>>(setup_.make_tissue(*domain_)));
    std::vector<SavedModel> models;
    models.reserve(setup_.cells().size());
    for (auto const& cells : setup_.cells())
      models.push_back(saved_model(cells.model.name(), cells.model.info()));
    if (plan_.stimuli.empty() && from_.empty() && !plan_.given.spiral)
      reporter_.warning("the case has no [[stimulus]]");
    loop_ = std::make_unique<TissueRun<Exec>>(exec_, options_, plan_, *domain_, tissue, models,
                                              start_.get(), reporter_, results_);
    loop_->start(from_, resumes_);
    seconds_["setup"] = clock_.lap();
    if (options_.dry_run) {
      double const setup_seconds =
          seconds_["read"].template get<double>() + seconds_["setup"].template get<double>();
      summary()["estimate"] = estimate_run(exec_, plan_, *domain_, tissue, setup_seconds,
                                           free_device_bytes_, reporter_);
      summary()["estimate"]["checked_bytes"] = checked_bytes_;
      return loop_.reset();
    }

    first_step_ = tissue.steps();
    // So that all ranks' clocks start together.
    all_reduce(comm_, first_step_, Reduction::max);
    seconds_["setup"] = seconds_["setup"].template get<double>() + clock_.lap();
  }

  void end_loop() {
    seconds_.update(parts_.finish(comm_));
    std::int64_t const steps = tissue_->steps() - first_step_;
    double const rate =
        summary()["cells"].template get<double>() * static_cast<double>(steps) / loop_seconds_;
    seconds_["time_loop"] = loop_seconds_;
    summary().update({{"finished", is_at_end_},
                      {"time_ms", time_ms()},
                      {"steps", tissue_->steps()},
                      {"node_steps_per_second", rate}});
    reporter_.note(text(steps, " steps to ", time_ms(), " ms at ", rate / 1e6, " M node steps/s"));
    clock_.lap();
    loop_->finish(is_at_end_);
    seconds_["write"] = clock_.lap();
  }

  Exec exec_;
  Communicator comm_;
  CasePlan plan_;
  cases::MonodomainRunOptions options_;
  LinearSolver<Exec> body_solver_;
  cases::Reporter reporter_;
  cases::MonodomainResults results_;
  TissueSetup<Exec> setup_;
  std::unique_ptr<TissueDomain<Exec>> domain_;
  TetDomain<Exec> const* tets_ = nullptr;  ///< the same, unless it is a grid
  std::unique_ptr<RunStart> start_;        ///< on rank 0
  std::unique_ptr<AnyTissue<Exec>> tissue_;
  std::unique_ptr<TissueRun<Exec>> loop_;
  LoopSeconds parts_;
  double loop_seconds_ = 0;
  std::int64_t first_step_ = 0;
  bool is_at_end_ = false;
  Path from_;
  bool resumes_ = false;
  double checked_bytes_ = 0;
  cases::Summary seconds_;
  Stopwatch clock_;
  double free_device_bytes_ = device_info(exec_).free_bytes;  ///< before the set-up
};

}  // namespace kordis::detail
