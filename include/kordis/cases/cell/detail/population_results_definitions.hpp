#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/cell/detail/population_results.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

KORDIS_ONCE PopulationCells cells_of_rows(PopulationTable const& table, cases::CellJob const& job,
                                          std::size_t first, std::size_t last) {
  PopulationCells cells{static_cast<std::int64_t>(last - first)};
  auto const part = [&](std::vector<double> const& all) {
    return std::vector(all.begin() + first, all.begin() + last);
  };
  for (auto const& [name, values] : table.factors) cells.factors[name] = part(values);
  for (auto const& [name, values] : table.parameters) cells.parameters[name] = part(values);
  if (job.traces.empty()) return cells;
  std::set<std::string> const wanted(job.traced.begin(), job.traced.end());
  auto missing = wanted;
  for (std::size_t row = 0; row < table.names.size(); ++row) {
    missing.erase(table.names[row]);
    if (row >= first && row < last && (wanted.empty() || wanted.count(table.names[row]) > 0))
      cells.traced.push_back(static_cast<std::int64_t>(row - first));
  }
  if (missing.empty()) return cells;
  throw InputError(job.population.string() + ": there is no row named " +
                   excerpt(*missing.begin()) + " to trace");
}

KORDIS_ONCE std::vector<PacedOutcome> gather_outcomes(Communicator const& comm,
                                                      std::vector<PacedOutcome> mine) {
  if (comm.size() == 1) return mine;
  struct Packed {
    std::array<Biomarkers, 3> last;
    std::size_t last_count;
    std::size_t trace_size;
    double diverged_ms;
    double change_per_beat;
    double charge;
    int beats;
    bool is_steady;
  };
  std::vector<std::vector<Packed>> rows(comm.size());
  std::vector<std::vector<double>> traces(comm.size());
  for (auto& one : mine) {
    auto const& last = one.history.beats;
    rows[0].push_back({{},
                       last.size(),
                       one.trace.size(),
                       one.history.diverged_ms,
                       one.change_per_beat,
                       one.charge_uC_per_uF,
                       one.beats,
                       one.is_steady});
    std::copy(last.begin(), last.end(), rows[0].back().last.begin());
    traces[0].insert(traces[0].end(), one.trace.begin(), one.trace.end());
    one = {};
  }
  rows = all_to_all(comm, std::move(rows));
  traces = all_to_all(comm, std::move(traces));
  std::vector<PacedOutcome> all;
  for (int rank = 0; rank < comm.size(); ++rank) {
    auto trace = traces[rank].begin();
    for (auto const& one : rows[rank]) {
      all.push_back({{{one.last.begin(), one.last.begin() + one.last_count}, one.diverged_ms},
                     one.beats,
                     one.change_per_beat,
                     one.is_steady,
                     one.charge,
                     {trace, trace + one.trace_size}});
      trace += one.trace_size;
    }
  }
  return all;
}

/// All that is measured in a cell, in the order of the results' columns.
inline Figures results_of(PacedOutcome const& cell, bool with_steady) {
  Figures all = figures_of(cell.history);
  for (auto const& [name, raised] : flags_of(cell.history)) all.emplace_back(name, raised ? 1 : 0);
  for (auto const& entry : more_figures_of(cell.history, cell.charge_uC_per_uF))
    all.push_back(entry);
  all.emplace_back("beats", cell.beats);
  all.emplace_back("change_per_beat", cell.change_per_beat);
  if (with_steady) all.emplace_back("steady", cell.is_steady ? 1 : 0);
  return all;
}

inline void write_result_rows(OutputFile& out, PopulationTable const& table,
                              std::vector<PacedOutcome> const& outcomes, bool with_steady) {
  std::set<std::string> taken;
  auto const add_title = [&](std::string title) {
    while (!taken.insert(title).second) title.insert(0, "input_");
    out << (taken.size() > 1 ? "," : "") << csv_text(title);
  };
  add_title("name");
  for (auto const& entry : table.factors) add_title(entry.first + "_factor");
  for (auto const& entry : results_of({}, with_steady)) add_title(entry.first);
  for (auto const& title : table.titles) add_title(title);
  out << '\n';
  for (std::size_t cell = 0; cell < outcomes.size(); ++cell) {
    out << csv_text(table.names[cell]);
    auto const add = [&](double value) {
      out << ',';
      if (!std::isnan(value)) out << text(std::setprecision(10), value);
    };
    for (auto const& entry : table.factors) add(entry.second[cell]);
    for (auto const& entry : results_of(outcomes[cell], with_steady)) add(entry.second);
    out << table.copies[cell] << '\n';
  }
}

inline void write_traces(OutputFile& out, PopulationTable const& table,
                         std::vector<PacedOutcome> const& outcomes, TraceColumns const& columns) {
  out << "name,row,t_ms";
  for (auto const& title : columns.titles) out << ',' << csv_text(title);
  out << '\n';
  auto const width = static_cast<std::ptrdiff_t>(columns.titles.size() + 1);
  for (std::size_t cell = 0; cell < outcomes.size(); ++cell) {
    std::string const start = text(csv_text(table.names[cell]), ',', cell + 1, ',');
    auto const& trace = outcomes[cell].trace;
    for (auto row = trace.begin(); row != trace.end(); row += width)
      write_csv_numbers(out << start, {row, row + width});
  }
}

KORDIS_ONCE void write_population(cases::CellJob const& job, PopulationTable const& table,
                                  std::vector<PacedOutcome> const& outcomes,
                                  TraceColumns const& columns, cases::Reporter const& reporter,
                                  cases::Summary& summary) {
  OutputFile out(job.output);
  write_result_rows(out, table, outcomes, job.steady.has_value());
  out.finish();
  if (!job.traces.empty()) {
    OutputFile traces(job.traces);
    write_traces(traces, table, outcomes, columns);
    traces.commit();
  }
  out.commit();

  Panel durations = scatter_panel("APD90 (ms)");
  std::map<std::string, int> flagged;
  int unsteady = 0;
  int beats = 0;
  for (auto const& cell : outcomes) {
    for (auto const& [name, value] : figures_of(cell.history)) {
      if (name == "apd90_ms") durations.y.push_back(value);
    }
    durations.x.push_back(static_cast<double>(durations.y.size()));
    for (auto const& [name, raised] : flags_of(cell.history)) flagged[name] += raised ? 1 : 0;
    unsteady += cell.is_steady ? 0 : 1;
    beats = std::max(beats, cell.beats);
  }
  if (!job.plot.empty()) write_plot(job.plot, {durations}, "row");
  summary.update({{"beats", job.steady ? beats : job.beats.value_or(1)},
                  {"cells", outcomes.size()},
                  {"flagged", flagged}});
  reporter.note(text(outcomes.size(), " cells; wrote ", job.output.string()));
  for (auto const& [name, cells] : flagged) reporter.note(text("  ", name, ": ", cells));
  if (!job.steady) return;
  summary["steady"] = unsteady == 0;
  if (unsteady == 0) return;
  reporter.warning(text(unsteady, " of ", outcomes.size(), " cells have no steady state after ",
                        beats, " beats; the column 'steady' says which"));
}

}  // namespace kordis::detail
