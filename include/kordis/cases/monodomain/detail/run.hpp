#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/case_checks.hpp"
#include "kordis/cases/monodomain/detail/grid_domain.hpp"
#include "kordis/cases/monodomain/detail/prepace.hpp"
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
        reporter_(std::move(reporter)),
        setup_(exec_, comm_, plan_, offered, reporter_, results_.summary) {}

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
    check_collectively(comm_, [&] { prepace(exec_, plan_, setup_.cells()); });
    setup_.tune(*domain_);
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

  void require_memory_for_cells(double count) {
    double least = setup_.cells().front().model.info().bytes_per_cell;
    for (auto const& cells : setup_.cells())
      least = std::min(least, cells.model.info().bytes_per_cell);
    require_memory_for(exec_, comm_, count, least / (settings().single_precision ? 2 : 1));
  }

  void simulate(Path const& from) {
    auto tissue = setup_.make_tissue(*domain_);
    std::vector<std::string> models;
    models.reserve(setup_.cells().size());
    for (auto const& cells : setup_.cells()) models.push_back(cells.model.name());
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
  cases::MonodomainResults results_;
  TissueSetup<Exec> setup_;
  std::unique_ptr<TissueDomain<Exec>> domain_;
  cases::Summary seconds_;
  Stopwatch clock_;
};

}  // namespace kordis::detail
