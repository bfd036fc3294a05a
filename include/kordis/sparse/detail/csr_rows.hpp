#pragma once

#include <cstdint>

#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

/// A matrix of zeros with `counts(i)` entries in row i. `counts` has one spare element at its end,
/// and becomes the offsets.
template <class Real, class Exec>
CsrMatrix<Exec, Real> csr_with_counts(Exec const& exec, Array<std::int64_t, Exec> const& counts) {
  std::int64_t const entries = counts_to_offsets(exec, counts);
  return {counts,
          uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::sparse::columns", entries),
          zeros<Array<Real, Exec>>(exec, "kordis::sparse::values", entries)};
}

/// Where `column` is, or would go, among `count` sorted columns. Rows are short, so counting beats
/// a binary search and its mispredicted branches.
KORDIS_INLINE int sorted_place(std::int32_t const* columns, int count, std::int32_t column) {
  int place = 0;
  for (int k = 0; k < count; ++k) place += columns[k] < column ? 1 : 0;
  return place;
}

/// Adds to a row of `count` sorted entries, which has room for one more.
template <class Real>
KORDIS_INLINE void add_sorted(std::int32_t* columns, Real* values, int& count, std::int32_t column,
                              Real value) {
  int place = count;
  while (place > 0 && columns[place - 1] >= column) --place;
  if (place < count && columns[place] == column) {
    values[place] += value;
    return;
  }
  for (int k = count++; k > place; --k) {
    columns[k] = columns[k - 1];
    values[k] = values[k - 1];
  }
  columns[place] = column;
  values[place] = value;
}

template <class Exec, class Real>
KORDIS_INLINE Real entry_at(CsrMatrix<Exec, Real> const& a, std::int64_t row, std::int64_t column) {
  for (auto k = a.offsets(row); k < a.offsets(row + 1); ++k) {
    if (a.columns(k) == column) return a.values(k);
  }
  return 0;
}

template <class Exec, class Real>
KORDIS_INLINE Real diagonal_entry(CsrMatrix<Exec, Real> const& a, std::int64_t row) {
  return entry_at(a, row, row);
}

}  // namespace kordis::detail
