#pragma once

#include <cstdint>

#include "kordis/cells/detail/lookup_table.hpp"
#include "kordis/cells/options.hpp"

namespace kordis::detail {

KORDIS_INLINE bool is_generalised(CellMethod method) {
  return method == CellMethod::grl1 || method == CellMethod::grl2;
}

/// Voltage terms for a thread with one cell, as on a GPU. Where the table fails, the thread first
/// computes a row of its own in memory, and then goes on as with the table. So the model's
/// equations are inlined once, and the rare path takes no registers from the usual one.
template <class Model, class T>
class RowTerms {
  using Real = typename T::Value;
  using Table = TableShape<Model, 1>;

 public:
  using OwnRow = VoltageTerms<Model, T, Real>;

  /// `Constants` are the `StepConstants`, or a `StepInUse`.
  template <class Constants>
  KORDIS_INLINE RowTerms(Constants const& constants, T const& voltage, OwnRow& own)
      : model_(constants.model), table_(constants.table) {
    if (find(voltage[0], place_)) return;
    model_.voltage_terms(voltage, own);
    if (!is_generalised(constants.method)) {
      KORDIS_KEEP_ROLLED
      for (int c = 1; c < 2 * Shape<Model>::gates; c += 2) {
        own.columns[c] = gate_step<T>(own.columns[c], constants.dt,
                                      constants.method == CellMethod::rush_larsen)[0];
      }
    }
    place_ = {own.columns, own.columns, 0};
  }

  KORDIS_INLINE T column(int c) const { return place_.interpolate(c); }

  KORDIS_INLINE T column_at(int c, T const& voltage) const {
    Place place;
    return find(voltage[0], place) ? place.interpolate(c) : evaluate_column(model_, c, voltage);
  }

  KORDIS_INLINE static bool missed() { return false; }

 private:
  struct Place {
    Real const* below;
    Real const* above;
    Real fraction;

    KORDIS_INLINE T interpolate(int c) const {
      return T::from(below[c] + fraction * (above[c] - below[c]));
    }
  };

  KORDIS_INLINE bool find(Real voltage, Place& place) const {
    Real const position = (voltage - Real(Table::lowest_mV)) * Real(Table::rows_per_mV);
    if (table_ == nullptr || !(position >= 0 && position <= Table::intervals)) return false;
    auto const row = static_cast<std::int32_t>(position);
    Real const* const below = table_ + row * Table::row_length;
    place = {below, below + Table::row_length, position - static_cast<Real>(row)};
    return true;
  }

  Model const& model_;
  Real const* table_;
  Place place_;
};

}  // namespace kordis::detail
