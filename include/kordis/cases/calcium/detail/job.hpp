#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/calcium/detail/cell_run.hpp"
#include "kordis/cases/calcium/job.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis {
namespace detail {

/// The tables whose cells have dyads, as `--set` names them.
inline std::vector<std::string> tables_with_dyads(toml::table const& document, Path const& file) {
  cases::Summary unused;
  CaseTable const root(&document, "", file.string(), {}, unused);
  std::vector<std::string> found;
  auto const tissue = root.table("tissue");
  auto const look = [&](CaseTable const& table, std::string const& name) {
    auto const model = lowercase(table.string("model", tissue.string("model", "")));
    if (model.rfind("calcium-", 0) != 0) return;
    if (table.has("prepace") || tissue.has("prepace")) {
      (table.has("prepace") ? table : tissue)
          .fail("prepace",
                "does not apply to cells with dyads; pace one in a case without [mesh], "
                "and give its state.json as initial_state");
    }
    found.push_back(name);
  };
  look(tissue, "tissue");
  int number = 0;
  for (auto const& region : root.tables("region", {})) {
    // A region that says nothing of its cells must not be given cells of its own.
    if (region.has_any(cell_keys)) look(region, text("region.", number));
    ++number;
  }
  if (found.empty())
    throw InputError(tissue.place("model") + " must be one of " + join(dyad_model_names));
  return found;
}

}  // namespace detail

namespace cases {

inline CalciumJob::CalciumJob(Communicator comm, MonodomainJob job,
                              std::optional<std::uint64_t> seed)
    : comm_(std::move(comm)), job_(std::move(job)) {
  using namespace detail;
  std::string content;
  on_root(comm_, [&] { content = read_text_file(job_.case_file); });
  content = broadcast(comm_, content);
  check_collectively(comm_, [&] {
    auto document = parse_case(content, job_.case_file.string(), job_.overrides);
    bool const has_mesh = document.contains(spelling_in(document, "mesh"));
    for (auto const& table : has_mesh ? tables_with_dyads(document, job_.case_file)
                                      : std::vector<std::string>{"tissue"}) {
      if (!seed) continue;
      job_.overrides.push_back(text(table, ".parameters.seed=", *seed));
      apply_override(document, job_.overrides.back());
    }
    if (!has_mesh) cell_ = read_calcium_case(document, job_.case_file);
  });
}

template <class Exec>
Summary CalciumJob::run(Exec const& exec,
                        std::function<Summary(MonodomainJob const&)> const& run_tissue,
                        Reporter const& reporter) const {
  Summary summary;
  if (is_tissue()) {
    summary = run_tissue(job_);
    detail::on_root(comm_, [&] {
      if (!summary.contains("node_steps_per_second")) return;
      FolderLock const lock(job_.output_folder);
      double const rate = summary["node_steps_per_second"];
      summary["cell_steps_per_second"] = rate;
      write_summary(job_.output_folder / "summary.json", summary);
    });
    return summary;
  }
  if (job_.resume || !job_.from.empty()) {
    throw InputError(job_.case_file.string() +
                     ": has no [mesh], and only tissue can start from a checkpoint");
  }
  if (job_.dry_run)
    throw InputError(job_.case_file.string() + ": has no [mesh], and only tissue has a dry run");
  if (comm_.size() > 1) reporter.warning("one cell uses one rank; the others wait");
  detail::on_root(comm_, [&] {
    summary = detail::CalciumCellRun<Exec>::run(exec, *cell_, job_.output_folder, job_.should_stop,
                                                reporter);
  });
  return summary;
}

}  // namespace cases
}  // namespace kordis
