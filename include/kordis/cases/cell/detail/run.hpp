#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kordis/cases/cell/detail/many_cells.hpp"
#include "kordis/cases/cell/detail/one_cell.hpp"
#include "kordis/cases/cell/job.hpp"

namespace kordis::cases {

template <class Exec>
Summary run_cell(Exec const& exec, Communicator const& comm, CellJob const& job,
                 ModelCatalog<Exec> const& models, Reporter const& reporter) {
  using namespace detail;
  check_cell_options(job);
  on_root(comm, [&] { check_cell_files(job); });
  std::unique_ptr<CellSetting<Exec>> made;
  check_collectively(
      comm, [&] { made = std::make_unique<CellSetting<Exec>>(exec, job, models, reporter); });
  auto& setting = *made;
  if (job.population.empty()) {
    on_root(comm, [&] {
      if (job.single_precision) return OneCell<Exec, float>(setting).run();
      OneCell<Exec, double>(setting).run();
    });
  } else {
    ManyCells<Exec>(setting, comm).run();
  }
  return setting.summary;
}

template <class Exec>
Summary run_cell(Exec const& exec, CellJob const& job, ModelCatalog<Exec> const& models,
                 Reporter const& reporter) {
  return run_cell(exec, Communicator(), job, models, reporter);
}

template <class Exec>
Summary describe_model(CellChoice const& choice, ModelCatalog<Exec> const& models,
                       Reporter const& reporter) {
  auto const info = detail::choose_cells(models, choice).model.info();
  Summary summary{{"states", info.state_names},
                  {"currents", info.current_names},
                  {"stimulus_duration_ms", info.stimulus_duration_ms},
                  {"stimulus_amplitude_A_per_F", info.stimulus_amplitude_A_per_F}};
  if (info.longest_step_ms > 0) summary["longest_step_ms"] = info.longest_step_ms;
  std::vector<std::string> parameters;
  for (auto const& [name, value] : info.parameters) {
    summary["parameters"][name] = value;
    parameters.push_back(detail::text(name, "=", value));
  }
  reporter.note("states: " + detail::join(info.state_names));
  reporter.note("currents: " + detail::join(info.current_names));
  reporter.note("parameters: " + detail::join(parameters));
  reporter.note(detail::text("pulse: ", info.stimulus_amplitude_A_per_F, " A/F for ",
                             info.stimulus_duration_ms, " ms"));
  if (info.longest_step_ms > 0)
    reporter.note(detail::text("longest step: ", info.longest_step_ms, " ms"));
  return summary;
}

}  // namespace kordis::cases
