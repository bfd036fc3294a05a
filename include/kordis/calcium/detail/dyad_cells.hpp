#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/calcium/binomial.hpp"
#include "kordis/calcium/detail/launch.hpp"
#include "kordis/calcium/myocyte.hpp"
#include "kordis/cells/catalog.hpp"
#include "kordis/core/detail/memory.hpp"

namespace kordis::detail {

/// The body of `DyadPopulation`, which documents the members.
/// `Width` dyads are advanced at once. `AsDevice` chooses a device's kernels, which also run on a
/// CPU.
template <class Exec, class Real, int Width, bool AsDevice = !runs_on_host<Exec>>
class DyadCells : public Population<Exec, Real> {
  using Base = Population<Exec, Real>;
  using Doubles = Array<double, Exec>;
  using Model = OHaraRudy2011;
  using CellNumbers = Array<std::int32_t const, Exec>;

 public:
  explicit DyadCells(DyadMyocyte const& model, CellOptions options = {},
                     CellFactors<Exec> factors = {})
      : model_(model),
        options_(std::move(options)),
        factors_(std::move(factors)),
        membrane_{ShiftedMembrane(model), 0, CellMethod::rush_larsen, nullptr, {}, 0} {
    constants_.lattice = checked_lattice(model);
    if (options_.method != CellMethod::rush_larsen)
      throw InputError("cells with dyads have one method, which is rush-larsen");
    auto& state = options_.initial_state;
    if (state.empty()) state = UniformState::at_rest(model);
    if (state.size() != UniformState::size) {
      throw InputError(text("the initial state has ", state.size(), " values, and the model ",
                            UniformState::size));
    }
  }

  static ModelInfo describe(DyadMyocyte const& model) {
    auto const numbers = CellColumn::count + DyadField::count * checked_lattice(model).padded();
    ModelInfo about{
        UniformState::names(),       {Model::current_names.begin(), Model::current_names.end()},
        parameters_of(model),        UniformState::at_rest(model),
        Model::stimulus_duration_ms, Model::stimulus_amplitude_A_per_F};
    about.bytes_per_cell = static_cast<double>(sizeof(double) * numbers + sizeof(CellExchange));
    return about;
  }

  void start(Exec const& exec, Array<Real, Exec> const& voltage, double dt_ms) override {
    constants_ = dyad_constants(model_, dt_ms);
    links_ = to_device(exec, "kordis::calcium::links", constants_.lattice.links());
    constants_.links = device_pointer<Exec>(links_);
    // Every count that the packed state can hold has a column, whatever is loaded later.
    closings_.emplace(exec, (1 << Receptors<double>::count_bits) - 1,
                      ReceptorRates::closing * dt_ms);
    constants_.closings = closings_->cumulative();
    membrane_.dt = dt_ms;
    if (options_.lookup_tables) {
      table_ = to_device(exec, "kordis::calcium::table",
                         tabulate<double, 1>(membrane_.model, [&](Pack<double, 1> const& rate) {
                           return gate_step<Pack<double, 1>>(rate, dt_ms, true);
                         }));
      membrane_.table = device_pointer<Exec>(table_);
    }
    allocate(exec, length(voltage));
    set_factors(exec);
    if (memory_.cells > 0) start_myocytes(exec, memory_, voltage, options_.initial_state);
  }

  void advance(Exec const& exec, typename Base::Step const& step) override {
    if (step.last <= step.first) return;
    if (step.places.size() > 0) {
      require_extent("places", step.places, 0, memory_.cells);
    } else {
      require_extent("voltage", step.voltage, 0, memory_.cells);
    }
    require_extent("global_ids", step.global_ids, 0, memory_.cells);
    step_myocytes<Width, AsDevice>(
        exec, membrane_, constants_, memory_,
        MyocyteStep<Real>{device_pointer<Exec>(step.voltage),
                          step.stimulus.size() > 0 ? device_pointer<Exec>(step.stimulus) : nullptr,
                          step.places.size() > 0 ? device_pointer<Exec>(step.places) : nullptr,
                          device_pointer<Exec>(step.global_ids), step.first, step.last,
                          step.number});
  }

  bool takes_places() const override { return true; }

  std::vector<std::string> variable_names() const override {
    std::vector<std::string> names(Model::state_names.begin() + 1,
                                   Model::state_names.begin() + 1 + Model::voltage_gate_count);
    names.insert(names.end(), CellColumn::names.begin(), CellColumn::names.end());
    names.insert(names.end(), Model::current_names.begin(), Model::current_names.end());
    for (std::string const name : DyadVariable::names) {
      if (name != "Cai") names.push_back(name);
    }
    return names;
  }

  void read(Exec const& exec, std::string_view name, Doubles const& out) const override {
    require_extent("out", out, 0, memory_.cells);
    int const index = index_of("variable", name, names_);
    if (memory_.cells == 0) return;
    if (index < CellColumn::count) {
      copy_rows(exec, column(columns_, index), out);
    } else {
      read_dyad_means(exec, constants_, memory_, index_of("variable", name, DyadVariable::names),
                      device_pointer<Exec>(out));
    }
  }

  void read_dyads(Exec const& exec, std::int64_t cell, std::string_view name,
                  Doubles const& out) const {
    require_extent("out", out, 0, constants_.lattice.dyads());
    if (cell < 0 || cell >= memory_.cells) throw InputError(text("there is no cell ", cell));
    read_each_dyad(exec, constants_, memory_.dyads_of(cell),
                   index_of("variable of a dyad", name, DyadVariable::names),
                   device_pointer<Exec>(out));
  }

  typename Base::SavedStates save(Exec const& exec) const override {
    auto saved = uninitialized<typename Base::SavedStates>(exec, "kordis::calcium::saved",
                                                           memory_.cells, memory_.saved_columns());
    copy_myocytes<to_block>(exec, memory_, {}, 0, saved);
    return saved;
  }

  void load(Exec const& exec, typename Base::SavedStates const& saved) override {
    require_shape("saved", saved, memory_.cells, memory_.saved_columns());
    copy_myocytes<from_block>(exec, memory_, {}, 0, saved);
  }

  std::int64_t saved_columns(Exec const& /*exec*/) const override {
    return memory_.saved_columns();
  }

  void save_block(Exec const& exec, CellNumbers const& cells, std::int64_t first_column,
                  typename Base::SavedStates const& block) const override {
    require_block(cells, first_column, block);
    copy_myocytes<to_block>(exec, memory_, cells, first_column, block);
  }

  void load_block(Exec const& exec, CellNumbers const& cells, std::int64_t first_column,
                  typename Base::SavedStates const& block) override {
    require_block(cells, first_column, block);
    copy_myocytes<from_block>(exec, memory_, cells, first_column, block);
  }

  template <class Timer>
  void time_sweeps(Exec const& exec, Timer& timer) const {
    timer.sample(exec, constants_, memory_);
  }

 private:
  static void require_block(CellNumbers const& cells, std::int64_t first_column,
                            typename Base::SavedStates const& block) {
    require_extent("block", block, 0, length(cells));
    require_not_negative("the first column", static_cast<double>(first_column));
  }

  Doubles column(Doubles const& columns, std::int64_t index) const {
    return Kokkos::subview(columns, std::pair<std::int64_t, std::int64_t>(
                                        index * memory_.cells, (index + 1) * memory_.cells));
  }

  void allocate(Exec const& exec, std::int64_t cells) {
    auto const& lattice = constants_.lattice;
    memory_ = {};
    memory_.cells = cells;
    memory_.padded = lattice.padded();
    memory_.teams = teams_for(exec, cells);
    memory_.segment_dyads = AsDevice ? dyads_per_segment(cells, lattice.dyads()) : lattice.dyads();
    memory_.segments = static_cast<int>((lattice.dyads() - 1) / memory_.segment_dyads + 1);
    bool const is_spread = memory_.segments > 1;
    std::int64_t const scratch = is_spread
                                     ? cells * DyadSweeps<Width, true>::scratch_size(lattice)
                                     : memory_.teams * DyadSweeps<Width>::scratch_size(lattice);
    require_memory(exec,
                   text("a population of ", cells, " cells with ", lattice.dyads(), " dyads each"),
                   static_cast<double>(cells) * describe(model_).bytes_per_cell +
                       8.0 * static_cast<double>(scratch),
                   "Use more machines, fewer cells or fewer dyads");
    columns_ = uninitialized<Doubles>(exec, "kordis::calcium::columns", cells * CellColumn::count);
    dyads_ = uninitialized<Doubles>(exec, "kordis::calcium::dyads",
                                    cells * memory_.padded * DyadField::count);
    scratch_ = uninitialized<Doubles>(exec, "kordis::calcium::scratch", scratch);
    partial_sums_ = uninitialized<Array<DyadSums, Exec>>(exec, "kordis::calcium::partial_sums",
                                                         is_spread ? cells * memory_.segments : 0);
    exchange_ = uninitialized<Array<CellExchange, Exec>>(exec, "kordis::calcium::exchange", cells);
    memory_.columns = device_pointer<Exec>(columns_);
    memory_.dyads = device_pointer<Exec>(dyads_);
    memory_.scratch = device_pointer<Exec>(scratch_);
    memory_.partial_sums = device_pointer<Exec>(partial_sums_);
    memory_.exchange = device_pointer<Exec>(exchange_);
  }

  void set_factors(Exec const& exec) {
    auto const uniform = current_factors<Model>(options_.current_factors);
    std::copy(uniform.begin(), uniform.end(), membrane_.factors.uniform);
    std::fill_n(membrane_.factors.column, uniform.size(), -1);
    factor_columns_ =
        uninitialized<Doubles>(exec, "kordis::calcium::factors", memory_.cells * factors_.size());
    int used = 0;
    for (auto const& [current, factors] : factors_) {
      require_extent(current.c_str(), factors, 0, memory_.cells);
      copy_rows(exec, factors, column(factor_columns_, used));
      membrane_.factors.column[index_of("current", current, Model::current_names)] = used++;
      memory_.factors = device_pointer<Exec>(factor_columns_);
    }
  }

  DyadMyocyte model_;
  CellOptions options_;
  CellFactors<Exec> factors_;
  std::vector<std::string> names_ = DyadCells::variable_names();
  MembraneConstants membrane_;
  DyadConstants constants_;
  MyocyteMemory memory_;
  std::optional<BinomialTable<Exec>> closings_;
  Doubles links_, table_, columns_, dyads_, scratch_, factor_columns_;
  Array<DyadSums, Exec> partial_sums_;
  Array<CellExchange, Exec> exchange_;
};

/// In the order of `DyadMyocyte::Preset`.
inline constexpr std::array dyad_model_names{"calcium-basal", "calcium-healthy",
                                             "calcium-unhealthy"};

}  // namespace kordis::detail
