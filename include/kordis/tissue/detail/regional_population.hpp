#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cells/population.hpp"
#include "kordis/core/detail/search.hpp"
#include "kordis/tissue/detail/scheme.hpp"

namespace kordis::detail {

/// Each region is a population of its own, which so keeps its packs full.
template <class Exec, class Real>
class RegionalPopulation final : public Population<Exec, Real> {
  using Base = Population<Exec, Real>;
  using Saved = typename Base::SavedStates;
  using Reals = Array<Real, Exec>;

 public:
  struct Part {
    std::unique_ptr<Base> population;
    Array<std::int32_t, Exec> cells;
    std::vector<std::int32_t> host_cells;
    Array<std::int64_t, Exec> global_ids;
    Reals voltage = {};  ///< what the population was started with
    Reals stimulus = {};
  };

  explicit RegionalPopulation(std::vector<Part> parts) : parts_(std::move(parts)) {}

  void start(Exec const& exec, Reals const& voltage, double dt_ms) override {
    constexpr Real without_cell_mV = -200;  // below any threshold
    fill(exec, voltage, without_cell_mV);
    count_ = length(voltage);
    for (auto& part : parts_) {
      part.voltage = zeros<Reals>(exec, "kordis::tissue::region_voltage", length(part.cells));
      part.population->start(exec, part.voltage, dt_ms);
      scatter_rows(exec, part.cells, part.voltage, voltage, 0, length(part.cells));
      if (!part.population->takes_places())
        part.stimulus = zeros<Reals>(exec, "kordis::tissue::region_stimulus", length(part.cells));
    }
  }

  void advance(Exec const& exec, typename Base::Step const& step) override {
    for (auto& part : parts_) {
      auto const place = [&](std::int64_t cell) -> std::int64_t {
        auto const& cells = part.host_cells;
        return std::lower_bound(cells.begin(), cells.end(), cell) - cells.begin();
      };
      std::int64_t const first = place(step.first);
      std::int64_t const last = place(step.last);
      if (first == last) continue;
      if (part.population->takes_places()) {
        part.population->advance(exec, {step.voltage, step.stimulus, part.global_ids, first, last,
                                        step.number, part.cells});
        continue;
      }
      bool const stimulated = step.stimulus.extent(0) > 0;
      gather_rows(exec, part.cells, step.voltage, part.voltage, first, last);
      if (stimulated) gather_rows(exec, part.cells, step.stimulus, part.stimulus, first, last);
      part.population->advance(exec, {part.voltage, stimulated ? part.stimulus : Reals{},
                                      part.global_ids, first, last, step.number});
      scatter_rows(exec, part.cells, part.voltage, step.voltage, first, last);
    }
  }

  bool allow_long_steps(Exec const& exec, double long_step_ms) override {
    bool any_can = false;
    for (auto& part : parts_) {
      if (part.population->takes_places() && part.population->allow_long_steps(exec, long_step_ms))
        any_can = true;
    }
    return any_can;
  }

  void try_long_step(Exec const& exec, typename Base::Step const& step,
                     HotBlocks const& hot) override {
    for (auto& part : parts_) {
      if (length(part.cells) == 0 || !part.population->takes_places()) continue;
      part.population->try_long_step(
          exec, {step.voltage, {}, part.global_ids, 0, length(part.cells), step.number, part.cells},
          hot);
    }
  }

  std::vector<std::string> variable_names() const override {
    std::vector<std::string> all;
    for (auto const& part : parts_) {
      for (auto const& name : part.population->variable_names()) {
        if (std::count(all.begin(), all.end(), name) == 0) all.push_back(name);
      }
    }
    return all;
  }

  void read(Exec const& exec, std::string_view name,
            Array<double, Exec> const& out) const override {
    fill(exec, out, std::numeric_limits<double>::quiet_NaN());
    for (auto const& part : parts_) {
      auto const names = part.population->variable_names();
      if (std::count(names.begin(), names.end(), name) == 0) continue;
      if (length(values_) < length(part.cells))
        values_ =
            uninitialized<Array<double, Exec>>(exec, "kordis::tissue::values", length(part.cells));
      auto const values = slice(values_, 0, length(part.cells));
      part.population->read(exec, name, values);
      scatter_rows(exec, part.cells, values, out, 0, length(values));
    }
  }

  /// As wide as the widest region's, and padded with zeros.
  Saved save(Exec const& exec) const override {
    auto const saved = zeros<Saved>(exec, "kordis::cells::saved", count_, saved_columns(exec));
    save_block(exec, all_cells(exec), 0, saved);
    return saved;
  }

  void load(Exec const& exec, Saved const& saved) override {
    require_shape("saved", saved, count_,
                  std::max<std::int64_t>(saved.extent(1), saved_columns(exec)));
    load_block(exec, all_cells(exec), 0, saved);
  }

  std::int64_t saved_columns(Exec const& exec) const override {
    std::int64_t widest = 0;
    for (auto const& part : parts_) widest = std::max(widest, part.population->saved_columns(exec));
    return widest;
  }

  void save_block(Exec const& exec, Array<std::int32_t const, Exec> const& cells,
                  std::int64_t first_column, Saved const& block) const override {
    for (auto const& part : parts_)
      part.population->save_block(exec, places_in(exec, part, cells), first_column, block);
  }

  void load_block(Exec const& exec, Array<std::int32_t const, Exec> const& cells,
                  std::int64_t first_column, Saved const& block) override {
    for (auto& part : parts_)
      part.population->load_block(exec, places_in(exec, part, cells), first_column, block);
  }

  // nvcc wants functions that hold kernels to be public.

  Array<std::int32_t, Exec> all_cells(Exec const& exec) const {
    return indices_where(
        exec, "kordis::tissue::cells", count_, KOKKOS_LAMBDA(std::int64_t) { return true; });
  }

  /// Each cell's number in this part, or -1.
  static Array<std::int32_t, Exec> places_in(Exec const& exec, Part const& part,
                                             Array<std::int32_t const, Exec> const& cells) {
    auto const own = part.cells;
    auto const places =
        uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::tissue::places", length(cells));
    Kokkos::parallel_for(
        "kordis::tissue::places_in_region", range(exec, length(cells)),
        KOKKOS_LAMBDA(std::int64_t i) {
          std::int64_t const k =
              partition_point(0, length(own), [&](std::int64_t j) { return own(j) < cells(i); });
          places(i) = k < length(own) && own(k) == cells(i) ? static_cast<std::int32_t>(k) : -1;
        });
    return places;
  }

 private:
  std::vector<Part> parts_;
  std::int64_t count_ = 0;
  mutable Array<double, Exec> values_;
};

template <class Exec, class Real>
std::unique_ptr<Population<Exec, Real>> combine_regions(
    Exec const& exec, CellLayout<Exec> const& layout, Array<int, Exec> const& regions,
    std::vector<std::unique_ptr<Population<Exec, Real>>> populations) {
  using Combined = RegionalPopulation<Exec, Real>;
  require_extent("regions", regions, 0, layout.items);
  auto const item = layout.item_of_cell;
  auto const count = static_cast<int>(populations.size());
  auto const stray = first_where(
      exec, layout.items, KOKKOS_LAMBDA(std::int64_t i) { return regions(i) >= count; });
  if (stray >= 0) throw InputError(text("regions(", stray, ") names no population"));
  std::vector<typename Combined::Part> parts;
  for (int k = 0; k < count; ++k) {
    if (!populations[k]) throw InputError(text("population ", k, " is null"));
    auto const cells = indices_where(
        exec, "kordis::tissue::region", layout.owned,
        KOKKOS_LAMBDA(std::int64_t cell) { return regions(item(cell)) == k; });
    auto const ids = uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::tissue::global_ids",
                                                              cells.extent(0));
    gather_rows(exec, cells, layout.global_ids, ids, 0, length(cells));
    parts.push_back({std::move(populations[k]), cells, to_host(exec, cells), ids});
  }
  return std::make_unique<Combined>(std::move(parts));
}

#ifdef KORDIS_COMPILED
extern template std::unique_ptr<Population<DefaultExec, double>> combine_regions(
    DefaultExec const&, CellLayout<DefaultExec> const&, Array<int, DefaultExec> const&,
    std::vector<std::unique_ptr<Population<DefaultExec, double>>>);
extern template std::unique_ptr<Population<DefaultExec, float>> combine_regions(
    DefaultExec const&, CellLayout<DefaultExec> const&, Array<int, DefaultExec> const&,
    std::vector<std::unique_ptr<Population<DefaultExec, float>>>);
#endif

}  // namespace kordis::detail
