#pragma once

#include <algorithm>
#include <cstdint>

#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

enum BlockCopy { to_block, from_block };

/// Between `block(i, c)` and `table(rows(i), first_column + c)`, where the table has such an entry.
template <BlockCopy Direction, class Exec, class Table, class Indices, class Block>
void copy_block(Exec const& exec, Table const& table, Indices const& rows,
                std::int64_t first_column, Block const& block) {
  require_extent("block", block, 0, length(rows));
  std::int64_t const columns =
      std::clamp<std::int64_t>(table.extent_int(1) - first_column, 0, block.extent_int(1));
  Kokkos::parallel_for(
      "kordis::cells::copy_block", range(exec, length(rows) * columns),
      KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const i = k % length(rows);
        std::int64_t const c = k / length(rows);
        if (rows(i) < 0 || rows(i) >= length(table)) return;
        auto& kept = entry(table, rows(i), first_column + c);
        if (Direction == to_block) {
          block(i, c) = kept;
        } else {
          kept = static_cast<ValueOf<Table>>(block(i, c));
        }
      });
}

}  // namespace kordis::detail
