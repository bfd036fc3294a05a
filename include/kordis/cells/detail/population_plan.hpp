#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/cells/catalog.hpp"
#include "kordis/cells/detail/trial_states.hpp"
#include "kordis/cells/population_pacing.hpp"

namespace kordis::detail {

/// Whether scaling a parameter by `factor` does to all rates and currents what scaling a current
/// does.
template <class Exec>
bool scales_alike(NamedModel<Exec> const& model, NamedModel<Exec> const& scaled,
                  std::map<std::string, double> const& factor,
                  std::vector<std::vector<double>> const& states) {
  bool has_effect = false;
  auto const agree = [&](std::vector<double> const& plain, std::vector<double> const& a,
                         std::vector<double> const& b) {
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (!std::isfinite(plain[i])) continue;
      double const effect = std::abs(a[i] - plain[i]);
      if (!(std::abs(a[i] - b[i]) <= 1e-9 * effect + 1e-13 * std::abs(plain[i]))) return false;
      has_effect = has_effect || effect > 1e-6 * std::abs(plain[i]);
    }
    return true;
  };
  for (auto const& y : states) {
    if (!agree(model.currents(y), scaled.currents(y), model.currents(y, factor)) ||
        !agree(model.derivatives(y), scaled.derivatives(y), model.derivatives(y, factor)))
      return false;
  }
  return has_effect;
}

/// The current that a parameter merely scales, or -1.
template <class Exec>
int current_scaled_by(NamedModel<Exec> const& model, ModelInfo const& info, int parameter) {
  auto const states = trial_states(info, {0.1, 0.6});
  for (std::size_t k = 0; k < info.current_names.size(); ++k) {
    auto const is_alike = [&](double factor) {
      auto scaled = model;
      scaled.set_parameter(info.parameters[parameter].first,
                           factor * info.parameters[parameter].second);
      return scaled.info().initial_state == info.initial_state &&
             scales_alike(model, scaled, {{info.current_names[k], factor}}, states);
    };
    if (is_alike(0.13) && is_alike(7.9)) return static_cast<int>(k);
  }
  return -1;
}

/// A population with its names looked up, and its cells in groups that have one set of parameters.
struct PopulationPlan {
  /// The cells of one launch. More would not make a GPU faster.
  static constexpr std::size_t most_cells = std::size_t{1} << 18U;

  struct Group {
    std::vector<double> parameters;  ///< in the order of `parameter_names`
    std::vector<std::int64_t> cells;
  };

  ModelInfo info;
  PacingProtocol protocol;                   ///< without cycle lengths
  std::vector<double> uniform;               ///< a factor on each current
  std::vector<std::vector<double>> factors;  ///< for each current, none or one for each cell
  std::vector<std::string> parameter_names;
  std::vector<Group> groups;
  std::vector<std::int32_t> charge_currents;
  std::vector<std::int32_t> trace_columns;  ///< among the states, and then the currents
  std::vector<bool> is_traced;

  template <class Exec>
  PopulationPlan(NamedModel<Exec> const& model, PopulationCells const& cells,
                 PopulationPacing const& pacing)
      : info(model.info()) {
    take_pacing(pacing);
    take_cells(cells);
    if (model.derivatives({}).empty()) {
      charge_currents.clear();
      if (!cells.traced.empty()) throw InputError("only a pointwise model's cells can be traced");
    }
    std::vector<std::string> known;
    known.reserve(info.parameters.size());
    for (auto const& entry : info.parameters) known.push_back(entry.first);
    std::vector<std::pair<int, double>> scalings;  // the current, and the parameter's own value
    for (auto const& [name, values] : cells.parameters) {
      require_column(name, values, cells.count);
      int const index = index_of("parameter", name, known);
      if (std::count(parameter_names.begin(), parameter_names.end(), known[index]) > 0)
        throw InputError("there are two columns for " + known[index]);
      parameter_names.push_back(known[index]);
      if (int const current = current_scaled_by(model, info, index); current >= 0)
        scalings.emplace_back(current, info.parameters[index].second);
    }
    // Beside another change, a conductance may no longer just scale its current.
    if (scalings.size() == parameter_names.size()) {
      auto scaling = scalings.begin();
      for (auto const& entry : cells.parameters) {
        scale(scaling->first, entry.second, scaling->second);
        ++scaling;
      }
      parameter_names.clear();
    }
    make_groups(cells);
  }

  double factor(std::size_t current, std::int64_t cell) const {
    return uniform[current] * (factors[current].empty() ? 1 : factors[current][cell]);
  }

 private:
  static void require_column(std::string const& name, std::vector<double> const& values,
                             std::int64_t count) {
    auto const size = static_cast<std::int64_t>(values.size());
    if (size != count) throw_extent(name.c_str(), 0, size, count);
    if (!std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); }))
      throw InputError("each value of " + name + " must be finite");
  }

  void take_pacing(PopulationPacing const& pacing) {
    protocol.beats = pacing.beats;
    protocol.start_ms = pacing.start_ms;
    protocol.duration_ms = pacing.duration_ms.value_or(info.stimulus_duration_ms);
    protocol.amplitude_A_per_F = pacing.amplitude_A_per_F.value_or(info.stimulus_amplitude_A_per_F);
    protocol.dt_ms = pacing.dt_ms;
    protocol.long_step_ms = pacing.long_step_ms;
    uniform.assign(info.current_names.size(), 1);
    factors.resize(uniform.size());
    for (auto const& [name, value] : pacing.cells.current_factors)
      uniform[index_of("current", name, info.current_names)] *= value;
    for (auto const& name : pacing.charge_currents) {
      int const current = index_of("current", name, info.current_names);
      if (std::count(charge_currents.begin(), charge_currents.end(), current) == 0)
        charge_currents.push_back(current);
    }
    if (protocol.amplitude_A_per_F == 0) charge_currents.clear();
    auto names = info.state_names;
    names.insert(names.end(), info.current_names.begin(), info.current_names.end());
    for (auto const& name : pacing.trace_columns)
      trace_columns.push_back(index_of("state or current", name, names));
  }

  void take_cells(PopulationCells const& cells) {
    for (auto const& [name, values] : cells.factors) {
      require_column(name, values, cells.count);
      if (!values.empty())
        require_not_negative("a factor on " + name,
                             *std::min_element(values.begin(), values.end()));
      scale(index_of("current", name, info.current_names), values, 1);
    }
    is_traced.resize(cells.count);
    for (auto const cell : cells.traced) {
      if (cell < 0 || cell >= cells.count) throw InputError(text("there is no cell ", cell));
      is_traced[cell] = true;
    }
  }

  void scale(int current, std::vector<double> const& values, double unit) {
    auto& column = factors[current];
    column.resize(values.size(), 1);
    for (std::size_t i = 0; i < values.size(); ++i) column[i] *= values[i] / unit;
  }

  void make_groups(PopulationCells const& cells) {
    std::map<std::vector<double>, std::size_t> open;
    for (std::int64_t cell = 0; cell < cells.count; ++cell) {
      std::vector<double> values;
      for (auto const& entry : cells.parameters) {
        if (!parameter_names.empty()) values.push_back(entry.second[cell]);
      }
      std::size_t& group = open.emplace(values, groups.size()).first->second;
      if (group == groups.size() || groups[group].cells.size() == most_cells) {
        group = groups.size();
        groups.push_back({values, {}});
      }
      groups[group].cells.push_back(cell);
    }
  }
};

}  // namespace kordis::detail
