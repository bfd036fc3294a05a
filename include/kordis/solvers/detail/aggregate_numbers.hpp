#pragma once

#include <cstdint>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kordis/parallel/detail/owned_rows.hpp"

namespace kordis::detail {

/// Local numbers for the aggregates that a rank meets: its own, and then other ranks'.
class AggregateNumbers {
 public:
  /// Collective.
  AggregateNumbers(Communicator comm, std::int64_t own)
      : comm_(std::move(comm)), own_(own), ends_(all_gather(comm_, own)) {
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    first_ = ends_[comm_.rank()] - own;
    ids_.resize(own);
    std::iota(ids_.begin(), ids_.end(), first_);
  }

  std::int64_t count() const { return static_cast<std::int64_t>(ids_.size()); }
  std::int64_t global(std::int32_t number) const { return ids_[number]; }

  std::int32_t local(std::int64_t id) {
    if (id >= first_ && id < first_ + own_) return static_cast<std::int32_t>(id - first_);
    auto const [found, is_new] = others_.try_emplace(id, static_cast<std::int32_t>(ids_.size()));
    if (is_new) ids_.push_back(id);
    return found->second;
  }

  /// Collective. Of those met so far.
  Partition partition() const {
    PartitionData data{ids_, {}, {}};
    for (auto const id : ids_) data.owners.push_back(static_cast<int>(rank_of_row(ends_, id)));
    data.halo = plan_halo(comm_, data.global_ids, data.owners);
    return Partition(std::move(data));
  }

 private:
  Communicator comm_;
  std::int64_t own_;
  std::vector<std::int64_t> ends_;
  std::int64_t first_ = 0;
  std::vector<std::int64_t> ids_;
  std::unordered_map<std::int64_t, std::int32_t> others_;
};

/// Collective. Fills the ghosts of `values`, whose entries hold numbers that are local to a rank.
/// `leave` makes of one what travels, and `arrive` does the reverse.
template <class Exec, class T, class Leave, class Arrive>
void fetch_renumbered(Exec const& exec, OwnedRows<Exec> const& rows, Array<T, Exec> const& values,
                      Leave const& leave, Arrive const& arrive) {
  auto const& comm = rows.halo.comm;
  if (comm.size() == 1) return;
  auto const& shared = rows.halo.shared;
  auto const border =
      uninitialized<Array<T, Exec>>(exec, "kordis::solvers::border", shared.indices.size());
  gather_rows(exec, to_device(exec, "kordis::solvers::border", shared.indices), values, border, 0,
              length(border));
  auto const mine = to_host(exec, border);
  std::vector<std::vector<decltype(leave(T{}))>> outgoing(comm.size());
  for (std::size_t run = 0; run < shared.ranks.size(); ++run) {
    for (auto k = shared.starts[run]; k < shared.starts[run + 1]; ++k)
      outgoing[shared.ranks[run]].push_back(leave(mine[k]));
  }
  // The ghosts follow each other rank after rank.
  std::vector<T> ghosts;
  for (auto const& list : all_to_all(comm, std::move(outgoing))) {
    for (auto const& one : list) ghosts.push_back(arrive(one));
  }
  copy_rows(exec, to_device(exec, "kordis::solvers::border", ghosts),
            slice(values, rows.rows(), rows.columns()));
  exec.fence();
}

}  // namespace kordis::detail
