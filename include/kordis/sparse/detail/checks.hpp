#pragma once

#include <cstdint>
#include <string>

#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

/// For a matrix from a caller: its size, sorted columns in range, and finite values.
template <class Exec>
void require_square(Exec const& exec, std::string const& name, CsrMatrix<Exec> const& a,
                    std::int64_t rows) {
  require_extent((name + ".offsets").c_str(), a.offsets, 0, rows + 1);
  require_extent((name + ".values").c_str(), a.values, 0, length(a.columns));
  auto const bad = first_where(
      exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
        std::int64_t const end = a.offsets(row + 1);
        if (a.offsets(row) < 0 || end < a.offsets(row) || end > length(a.columns)) return true;
        std::int64_t before = -1;
        for (auto k = a.offsets(row); k < end; before = a.columns(k++)) {
          if (a.columns(k) <= before || a.columns(k) >= rows || !(math::fabs(a.values(k)) < 1e300))
            return true;
        }
        return false;
      });
  if (bad < 0) return;
  throw InputError(text("argument '", name, "': row ", bad, " must have finite values, in ",
                        "ascending columns from 0 to ", rows - 1));
}

}  // namespace kordis::detail
