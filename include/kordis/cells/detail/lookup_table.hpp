#pragma once

#include <cstdint>
#include <vector>

#include "kordis/cells/detail/evaluation.hpp"
#include "kordis/core/detail/pack.hpp"

namespace kordis::detail {

/// One row of a model's voltage terms for every eighth of a millivolt. The range also covers
/// driving forces such as V - E_K.
template <class Model, int Width>
struct TableShape {
  static constexpr double lowest_mV = -160;
  static constexpr double rows_per_mV = 8;
  static constexpr int intervals = 2560;
  static constexpr int row_length =
      (at_least_one(Shape<Model>::columns) + Width - 1) / Width * Width;
};

/// `gate_column(decay_rate)` gives what is stored beside each gate's steady state.
template <class Real, int Width, class Model, class GateColumn>
std::vector<Real> tabulate(Model const& model, GateColumn const& gate_column) {
  using Table = TableShape<Model, Width>;
  using Exact = Pack<double, 1>;
  require_one_vector_width();
  std::vector<Real> table(std::size_t{Table::intervals + 2} * Table::row_length, 0);
  for (int row = 0; row < Table::intervals + 2; ++row) {
    DirectTerms<Model, Exact> const terms(model, Table::lowest_mV + row / Table::rows_per_mV);
    for (int c = 0; c < Shape<Model>::columns; ++c) {
      bool const is_gate = c < 2 * Shape<Model>::gates;
      Exact value = is_gate && c % 2 == 1 ? gate_column(terms.column(c)) : terms.column(c);
      // A gate that shuts fully would decay to subnormal numbers, which halve an Intel core's
      // speed.
      if (is_gate && c % 2 == 0 && value[0] == 0) value = 1e-15;
      table[row * Table::row_length + c] = static_cast<Real>(value[0]);
    }
  }
  return table;
}

/// Voltage terms by linear interpolation.
template <class Model, class T>
class TabulatedTerms {
  using Real = typename T::Value;
  using Table = TableShape<Model, T::width>;
  static constexpr int width = T::width;

 public:
  KORDIS_INLINE TabulatedTerms(Real const* table, T const& voltage)
      : table_(table), place_(find(voltage)) {
    // Gathers are slow. Each cell's row is contiguous, so it is interpolated with plain loads, and
    // squares of cells by columns are then transposed in registers.
    if constexpr (width > 1) {
      KORDIS_UNROLL
      for (int first = 0; first < Shape<Model>::columns; first += width) {
        typename T::Native square[width];
        KORDIS_UNROLL
        for (int lane = 0; lane < width; ++lane) {
          Real const* const row = table + place_.start[lane] + first;
          T const below = T::load(row);
          square[lane] =
              (below + T(place_.fraction[lane]) * (T::load(row + Table::row_length) - below)).lanes;
        }
        VectorMath<Real, width>::transpose(square);
        KORDIS_UNROLL
        for (int c = 0; c < width; ++c) columns_[first + c] = T::from(square[c]);
      }
    }
  }

  KORDIS_INLINE T column(int c) const {
    if constexpr (width > 1) {
      return columns_[c];
    } else {
      return interpolate(place_, c);
    }
  }

  KORDIS_INLINE T column_at(int c, T const& voltage) { return interpolate(find(voltage), c); }

  /// Whether a voltage fell outside the table, which makes all values void.
  KORDIS_INLINE bool missed() const { return any(outside_ != 0); }

 private:
  struct Place {
    std::uint32_t start[width];
    Real fraction[width];
  };

  KORDIS_INLINE Place find(T const& voltage) {
    T const position = (voltage - Table::lowest_mV) * Table::rows_per_mV;
    T const bounded = min(max(position, 0), Table::intervals);  // NaN becomes 0
    outside_ += abs(position - bounded);
    Place place;
    if constexpr (width > 1) {
      using Ints = typename Lanes<std::int32_t, width>::type;
      Ints const row = VectorMath<Real, width>::truncate(bounded.lanes);
      (bounded - T::from(VectorMath<Real, width>::to_real(row))).store(place.fraction);
      *reinterpret_cast<typename Lanes<std::int32_t, width>::unaligned*>(place.start) =
          row * Table::row_length;
    } else {
      auto const row = static_cast<std::int32_t>(bounded[0]);
      place.fraction[0] = bounded[0] - static_cast<Real>(row);
      place.start[0] = row * Table::row_length;
    }
    return place;
  }

  KORDIS_INLINE T interpolate(Place const& place, int c) const {
    Real const* const column = table_ + c;
    T const below = T::gather(column, place.start);
    return below +
           T::load(place.fraction) * (T::gather(column + Table::row_length, place.start) - below);
  }

  Real const* table_;
  T outside_ = 0;
  Place place_;
  T columns_[width > 1 ? Table::row_length : 1];
};

}  // namespace kordis::detail
