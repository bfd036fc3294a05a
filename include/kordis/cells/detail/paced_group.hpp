#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kordis/cells/detail/cell_sample.hpp"
#include "kordis/cells/detail/population_plan.hpp"

namespace kordis::detail {

/// The cells of a population that have one set of parameters, beat by beat.
template <class Exec, class Real>
class PacedGroup {
 public:
  /// Refers to all but `model`.
  PacedGroup(Exec const& exec, NamedModel<Exec> const& model, PopulationPlan const& plan,
             PopulationPlan::Group const& group, PopulationPacing const& pacing,
             std::vector<PacedOutcome>& outcomes)
      : exec_(exec),
        plan_(plan),
        rows_(group.cells),
        pacing_(pacing),
        outcomes_(outcomes),
        model_(with_parameters(model, group)),
        paced_(start()),
        width_(paced_.state(exec, 0).size()),
        stage_(rows_.size(), Stage::pacing),
        left_(rows_.size()),
        chosen_currents_(to_device(exec, "kordis::cells::chosen", plan.charge_currents)),
        chosen_columns_(to_device(exec, "kordis::cells::chosen", plan.trace_columns)),
        change_(zeros<Array<double, Exec>>(exec, "kordis::cells::change", rows_.size())) {
    std::vector<std::int32_t> cells(rows_.size());
    std::iota(cells.begin(), cells.end(), 0);
    all_ = sample_of(cells, false);
    before_ = zeros<typename CellSample<Exec>::Table>(exec, "kordis::cells::before", rows_.size(),
                                                      width_);
    paced_.read_states(exec, all_.cells, before_);
  }

  bool is_done() const { return left_ == 0; }
  bool wants_charge() const { return for_charge_.size() > 0; }
  bool wants_traces() const { return for_traces_.size() > 0; }

  /// Prepares to measure the cells for which this beat is the last.
  void begin_beat(int beat, std::int64_t trace_rows) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (stage_[i] == Stage::done || (stage_[i] == Stage::pacing && beat < pacing_.beats))
        continue;
      ending_.push_back(static_cast<std::int32_t>(i));
      if (plan_.is_traced[rows_[i]]) traced_.push_back(ending_.back());
    }
    if (!ending_.empty() && !plan_.charge_currents.empty()) {
      for_charge_ = sample_of(ending_, true);
      charge_ = zeros<Array<double, Exec>>(exec_, "kordis::cells::charge", ending_.size());
    }
    if (traced_.empty()) return;
    auto const& columns = plan_.trace_columns;
    for_traces_ = sample_of(traced_, std::any_of(columns.begin(), columns.end(), [&](int column) {
                              return column >= before_.extent_int(1);
                            }));
    traces_ = zeros<Array<double, Exec>>(exec_, "kordis::cells::traces",
                                         traced_.size() * trace_rows * (columns.size() + 1));
  }

  void advance(std::int64_t steps, PacingQueue& queue) { paced_.advance(exec_, steps, &queue); }

  void sample_charge(double span_ms) const {
    if (!wants_charge()) return;
    for_charge_.take(exec_, paced_, model_);
    add_charge(exec_, for_charge_, chosen_currents_, span_ms, charge_);
  }

  void sample_traces(std::int64_t row, double time_ms) const {
    if (!wants_traces()) return;
    for_traces_.take(exec_, paced_, model_);
    add_trace_row(exec_, for_traces_, chosen_columns_, row, time_ms, traces_);
  }

  void end_beat(int beat) {
    all_.take(exec_, paced_, model_);
    measure_change(exec_, all_, before_, change_);
    // A cell that has blown up changes no more, and so ends as a steady one does.
    auto const change = to_host(exec_, change_);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (stage_[i] == Stage::done) continue;
      PacedOutcome& outcome = outcomes_[rows_[i]];
      outcome.beats = beat;
      outcome.change_per_beat = change[i];
      if (!pacing_.steady || change[i] > *pacing_.steady) continue;
      outcome.is_steady = true;
      stage_[i] = Stage::last_beat;
    }
    if (!ending_.empty()) end_cells();
    if (is_done()) take_histories();
  }

 private:
  enum class Stage : std::uint8_t { pacing, last_beat, done };

  NamedModel<Exec> with_parameters(NamedModel<Exec> model,
                                   PopulationPlan::Group const& group) const {
    for (std::size_t k = 0; k < group.parameters.size(); ++k)
      model.set_parameter(plan_.parameter_names[k], group.parameters[k]);
    return model;
  }

  PacedCells<Exec, Real> start() const {
    CellFactors<Exec> factors;
    for (std::size_t k = 0; k < plan_.factors.size(); ++k) {
      if (plan_.factors[k].empty()) continue;
      std::vector<double> column(rows_.size());
      for (std::size_t i = 0; i < rows_.size(); ++i) column[i] = plan_.factors[k][rows_[i]];
      factors[plan_.info.current_names[k]] = to_device(exec_, "kordis::cells::factors", column);
    }
    auto protocol = plan_.protocol;
    protocol.cycle_lengths_ms.assign(rows_.size(), pacing_.bcl_ms);
    return {exec_, model_.template population<Real>(pacing_.cells, factors), protocol};
  }

  CellSample<Exec> sample_of(std::vector<std::int32_t> const& cells, bool with_currents) const {
    std::vector<double> factors;
    for (std::size_t k = 0; with_currents && k < plan_.factors.size(); ++k) {
      for (auto const i : cells) factors.push_back(plan_.factor(k, rows_[i]));
    }
    return {exec_, cells, width_, factors};
  }

  void end_cells() {
    constexpr double uC_per_uF_in_mV = 1e-3;  // A/F times ms
    auto const charge = wants_charge() ? to_host(exec_, charge_) : std::vector<double>();
    for (std::size_t k = 0; k < charge.size(); ++k)
      outcomes_[rows_[ending_[k]]].charge_uC_per_uF = uC_per_uF_in_mV * charge[k];
    for (std::int64_t k = 0; k < for_traces_.size(); ++k) {
      std::int64_t const each = length(traces_) / for_traces_.size();
      outcomes_[rows_[traced_[k]]].trace = to_host(exec_, slice(traces_, k * each, (k + 1) * each));
    }
    auto const ended = to_device(exec_, "kordis::cells::ended", ending_);
    paced_.stop(exec_, ended);
    exec_.fence();
    for (auto const i : ending_) stage_[i] = Stage::done;
    left_ -= ending_.size();
    ending_.clear();
    traced_.clear();
    for_charge_ = for_traces_ = {};
    charge_ = traces_ = {};
  }

  void take_histories() {
    auto histories = paced_.histories(exec_);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      PacedOutcome& outcome = outcomes_[rows_[i]];
      if (double const time_ms = histories[i].diverged_ms; time_ms >= 0) {
        outcome = {};
        outcome.beats = static_cast<int>(std::ceil(time_ms / pacing_.bcl_ms));
      }
      outcome.history = std::move(histories[i]);
    }
  }

  Exec exec_;
  PopulationPlan const& plan_;
  std::vector<std::int64_t> const& rows_;
  PopulationPacing const& pacing_;
  std::vector<PacedOutcome>& outcomes_;
  NamedModel<Exec> model_;
  PacedCells<Exec, Real> paced_;
  std::size_t width_;  ///< of a cell's state
  std::vector<Stage> stage_;
  std::size_t left_;
  Array<std::int32_t, Exec> chosen_currents_;
  Array<std::int32_t, Exec> chosen_columns_;
  Array<double, Exec> change_;
  CellSample<Exec> all_;
  typename CellSample<Exec>::Table before_;

  // Of this beat.
  std::vector<std::int32_t> ending_;
  std::vector<std::int32_t> traced_;
  CellSample<Exec> for_charge_;
  CellSample<Exec> for_traces_;
  Array<double, Exec> charge_;
  Array<double, Exec> traces_;
};

}  // namespace kordis::detail
