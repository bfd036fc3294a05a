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

/// Writes chosen states and currents as they come, and keeps the last beat's for a plot.
template <class Exec>
class TraceWriter {
 public:
  TraceWriter(ChosenCells<Exec> const& cells, std::vector<std::string> const& wanted,
              Path const& file)
      : cells_(cells) {
    auto const info = cells.model.info();
    auto names = info.state_names;
    names.insert(names.end(), info.current_names.begin(), info.current_names.end());
    states_ = info.state_names.size();
    auto const add = [&](std::size_t index) {
      if (std::count(columns_.begin(), columns_.end(), index) > 0) return;
      columns_.push_back(index);
      std::string const& name = names[index];
      panels_.push_back({name + (index == 0         ? "_mV"
                                 : name == "Cai"    ? "_mM"
                                 : index >= states_ ? "_A_per_F"
                                                    : ""),
                         {},
                         {}});
    };
    for (std::size_t i = 0; i < states_; ++i) {
      if (i == 0 || names[i] == "Cai") add(i);
    }
    for (auto const& name : wanted) {
      if (name != "all") add(index_of("state or current", name, names));
      for (std::size_t i = 0; name == "all" && i < names.size(); ++i) add(i);
    }
    if (file.empty()) return;
    out_.emplace(file);
    *out_ << "t_ms";
    for (auto const& panel : panels_) *out_ << ',' << csv_text(panel.title);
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
      panels_[k].x.push_back(time_ms);
      panels_[k].y.push_back(row.back());
    }
    if (out_) write_csv_numbers(*out_, row);
  }

  void begin_beat() {
    for (auto& panel : panels_) panel = {panel.title, {}, {}};
  }

  void finish(Path const& plot) {
    constexpr std::size_t most_panels = 12;
    if (out_) out_->commit();
    panels_.resize(std::min(panels_.size(), most_panels));
    if (!plot.empty()) write_plot(plot, panels_, "time (ms)");
  }

 private:
  ChosenCells<Exec> const& cells_;
  std::size_t states_ = 0;
  std::vector<std::size_t> columns_;
  std::vector<Panel> panels_;
  std::optional<OutputFile> out_;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/cell/detail/outputs_definitions.hpp"
#endif
