#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/parallel/detail/collectives.hpp"

namespace kordis {

/// Scatters host arrays over points or tets from rank 0 to all ranks, and gathers them in their
/// first order. `distribute_mesh` makes one for points and one for tets.
class ScatterPlan {
 public:
  /// A plan for no rows, to be assigned to.
  ScatterPlan() = default;

  /// On rank 0, `items[r]` lists which of the whole array's `rows` rank r holds. Elsewhere `items`
  /// has an empty list for each rank, and `rows` is 0. Not collective.
  ScatterPlan(Communicator comm, std::vector<std::vector<std::int32_t>> items, std::size_t rows)
      : comm_(std::move(comm)), items_(std::move(items)), rows_(rows) {}

  /// This rank's rows of `whole`, which has `columns` values in each row and is read on rank 0.
  /// Collective.
  template <class T>
  std::vector<T> scatter(std::vector<T> const& whole, std::size_t columns = 1) const {
    std::vector<std::vector<T>> parts(items_.size());
    for (std::size_t r = 0; r < parts.size(); ++r) {
      parts[r].resize(items_[r].size() * columns);
      for (std::size_t i = 0; i < items_[r].size(); ++i) {
        std::copy_n(&whole[items_[r][i] * columns], columns, &parts[r][i * columns]);
      }
    }
    return std::move(detail::all_to_all(comm_, std::move(parts))[0]);
  }

  /// The reverse of `scatter`: the whole array on rank 0, and nothing elsewhere. Ranks that hold
  /// the same row must agree on it. Collective.
  template <class T>
  std::vector<T> gather(std::vector<T> mine, std::size_t columns = 1) const {
    std::vector<std::vector<T>> parts(items_.size());
    parts[0] = std::move(mine);
    parts = detail::all_to_all(comm_, std::move(parts));
    std::vector<T> whole(rows_ * columns);
    for (std::size_t r = 0; r < parts.size(); ++r) {
      for (std::size_t i = 0; i < items_[r].size(); ++i) {
        std::copy_n(&parts[r][i * columns], columns, &whole[items_[r][i] * columns]);
      }
    }
    return whole;
  }

 private:
  Communicator comm_;
  std::vector<std::vector<std::int32_t>> items_;
  std::size_t rows_ = 0;
};

}  // namespace kordis
