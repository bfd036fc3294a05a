#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/cell_choice.hpp"
#include "kordis/cells/pacing.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

using Figures = std::vector<std::pair<std::string, double>>;
using Flags = std::vector<std::pair<std::string, bool>>;

/// Of the last beat; none for a cell that blew up.
KORDIS_ONCE Figures figures_of(CellHistory const& history);

/// What went wrong in the last two beats; for alternans, the last three.
KORDIS_ONCE Flags flags_of(CellHistory const& history);

/// Those that drug studies add, which follow the flags in a population's results.
KORDIS_ONCE Figures more_figures_of(CellHistory const& history, double qnet_uC_per_uF);

/// What a trace holds: V, Cai, and the `wanted` states and currents, or "all".
struct TraceColumns {
  std::vector<std::size_t> indices;  ///< among the states, and then the currents
  std::vector<std::string> names;
  std::vector<std::string> titles;

  TraceColumns(ModelInfo const& info, std::vector<std::string> const& wanted);
};

/// Refuses a trace that is past the limit, or too large for the disk.
KORDIS_ONCE void require_room_for_trace(Path const& file, double rows, std::size_t columns);

/// Writes chosen states and currents as they come, and keeps the last beat's for a plot.
template <class Exec>
class TraceWriter {
 public:
  /// `rows` are those of one beat. Either file may be empty.
  TraceWriter(ChosenCells<Exec> const& cells, std::vector<std::string> const& wanted,
              Path const& file, Path plot, double rows, int least_beats)
      : cells_(cells), plot_(std::move(plot)) {
    constexpr std::size_t most_panels = 12;
    auto const info = cells.model.info();
    TraceColumns const columns(info, wanted);
    states_ = info.state_names.size();
    columns_ = columns.indices;
    for (auto const& title : columns.titles) {
      if (!plot_.empty() && panels_.size() < most_panels) panels_.push_back({title, {}, {}});
    }
    require_memory("the plot", 32 * rows * static_cast<double>(panels_.size()),
                   "Give a longer --sample");
    if (file.empty()) return;
    require_room_for_trace(file, rows * least_beats, columns_.size());
    out_.emplace(file);
    *out_ << "t_ms";
    for (auto const& title : columns.titles) *out_ << ',' << csv_text(title);
    *out_ << '\n';
  }

  void add(double time_ms, std::vector<double> values) {
    if (*std::max_element(columns_.begin(), columns_.end()) >= states_) {
      auto const currents = cells_.model.currents(values, cells_.options.current_factors);
      values.insert(values.end(), currents.begin(), currents.end());
    }
    std::vector<double> row{time_ms};
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      row.push_back(values[columns_[k]]);
      if (k >= panels_.size()) continue;
      panels_[k].x.push_back(time_ms);
      panels_[k].y.push_back(row.back());
    }
    if (out_) write_csv_numbers(*out_, row);
  }

  void begin_beat() {
    for (auto& panel : panels_) panel = {panel.title, {}, {}};
  }

  void finish() {
    if (out_) out_->commit();
    if (!plot_.empty()) write_plot(plot_, panels_, "time (ms)");
  }

 private:
  ChosenCells<Exec> const& cells_;
  Path plot_;
  std::size_t states_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<Panel> panels_;
  std::optional<OutputFile> out_;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/outputs_definitions.hpp"
#endif
