#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

/// Streams a table whose rows are spread over the ranks through rank 0, in the order of a file:
/// column after column, each by global row. A block is several whole columns or part of one, and
/// about a 256th of the table.
template <class Exec>
class GlobalBlocks {
 public:
  struct Block {
    std::int64_t first_column;
    std::int64_t columns;
    std::int64_t run;  ///< which run of global rows
  };

  /// `ids` are this rank's global rows, among `rows`. `width` is about the whole table's.
  GlobalBlocks(Exec const& exec, Communicator comm, Array<std::int64_t const, Exec> ids,
               std::int64_t rows, std::int64_t width)
      : comm_(std::move(comm)),
        ids_(std::move(ids)),
        rows_(rows),
        values_(std::clamp<std::int64_t>(rows * width / 256, 1 << 10, 1 << 22)),
        starts_((rows + values_ - 1) / values_ + 1),
        order_(ids_.extent(0)) {
    auto const host = to_host(exec, ids_);
    for (auto const id : host) ++starts_[id / values_ + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    auto next = starts_;
    for (std::size_t i = 0; i < host.size(); ++i)
      order_[next[host[i] / values_]++] = static_cast<std::int32_t>(i);
  }

  /// The blocks of this many columns, in order.
  std::vector<Block> of(std::int64_t columns) const {
    std::int64_t const at_once = std::max<std::int64_t>(1, values_ / rows_);
    std::vector<Block> blocks;
    for (std::int64_t first = 0; first < columns; first += at_once) {
      for (std::int64_t run = 0; run * values_ < rows_; ++run)
        blocks.push_back({first, std::min(at_once, columns - first), run});
    }
    return blocks;
  }

  /// The values of a block on all ranks.
  std::int64_t size(Block const& block) const { return height(block) * block.columns; }

  /// This rank's rows in a block.
  std::vector<std::int32_t> cells(Block const& block) const {
    return {order_.begin() + starts_[block.run], order_.begin() + starts_[block.run + 1]};
  }

  std::int64_t id(Exec const& exec, std::int32_t cell) const { return read_one(exec, ids_, cell); }

  /// Collective. From the values of `cells`, column after column, to the whole block on rank 0.
  /// Rows that no rank holds are zero.
  std::vector<double> gather(Exec const& exec, Block const& block, std::vector<double> mine) const {
    auto const ids = ids_on_root(exec, block);
    auto const parts = to_root(std::move(mine));
    std::vector<double> whole(comm_.rank() == 0 ? size(block) : 0);
    for (std::size_t r = 0; r < parts.size(); ++r) {
      for (std::size_t k = 0; k < parts[r].size(); ++k)
        whole[place(block, ids[r], k)] = parts[r][k];
    }
    return whole;
  }

  /// Collective. The reverse.
  std::vector<double> scatter(Exec const& exec, Block const& block,
                              std::vector<double> const& whole) const {
    auto const ids = ids_on_root(exec, block);
    std::vector<std::vector<double>> parts(ids.size());
    for (std::size_t r = 0; r < parts.size(); ++r) {
      parts[r].resize(ids[r].size() * block.columns);
      for (std::size_t k = 0; k < parts[r].size(); ++k)
        parts[r][k] = whole[place(block, ids[r], k)];
    }
    return std::move(all_to_all(comm_, std::move(parts))[0]);
  }

 private:
  std::int64_t height(Block const& block) const {
    return std::min(values_, rows_ - block.run * values_);
  }

  std::size_t place(Block const& block, std::vector<std::int64_t> const& ids, std::size_t k) const {
    return k / ids.size() * height(block) + ids[k % ids.size()] - block.run * values_;
  }

  template <class T>
  std::vector<std::vector<T>> to_root(std::vector<T> mine) const {
    std::vector<std::vector<T>> lists(comm_.size());
    lists[0] = std::move(mine);
    return all_to_all(comm_, std::move(lists));
  }

  std::vector<std::vector<std::int64_t>> ids_on_root(Exec const& exec, Block const& block) const {
    auto const mine = to_device(exec, "kordis::parallel::block_rows", cells(block));
    auto const ids =
        uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::parallel::block_ids", length(mine));
    gather_rows(exec, mine, ids_, ids, 0, length(mine));
    return to_root(to_host(exec, ids));
  }

  Communicator comm_;
  Array<std::int64_t const, Exec> ids_;
  std::int64_t rows_;
  std::int64_t values_;
  std::vector<std::int64_t> starts_;  ///< of each run in `order_`
  std::vector<std::int32_t> order_;
};

}  // namespace kordis::detail
