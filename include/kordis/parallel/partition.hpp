#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/communicator.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/parallel/detail/halo.hpp"

namespace kordis {
namespace detail {

struct PartitionData {
  std::vector<std::int64_t> global_ids;
  std::vector<int> owners;
  HaloPlan halo;
};

inline void require_local_count(std::int64_t points) {
  if (points < 0 || points > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(text("a rank can hold 0 to 2^31 - 1 points, not ", points));
  }
}

/// The local points sorted by global id.
inline std::vector<std::pair<std::int64_t, std::int32_t>> sorted_ids(
    std::vector<std::int64_t> const& ids) {
  std::vector<std::pair<std::int64_t, std::int32_t>> sorted(ids.size());
  for (std::size_t v = 0; v < ids.size(); ++v) sorted[v] = {ids[v], static_cast<std::int32_t>(v)};
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].first == sorted[i - 1].first) {
      throw InputError(text("global id ", sorted[i].first, " names two local points, ",
                            sorted[i - 1].second, " and ", sorted[i].second));
    }
  }
  return sorted;
}

inline HaloPlan plan_halo(Communicator const& comm, std::vector<std::int64_t> const& ids,
                          std::vector<int> const& owners) {
  std::vector<std::vector<std::int32_t>> ghosts(comm.size());
  std::vector<std::vector<std::int64_t>> wanted(comm.size());
  std::vector<std::pair<std::int64_t, std::int32_t>> sorted;
  check_collectively(comm, [&] {
    sorted = sorted_ids(ids);
    for (std::size_t v = 0; v < ids.size(); ++v) {
      if (owners[v] < 0 || owners[v] >= comm.size()) {
        throw InputError(text("the point with global id ", ids[v], " has owner ", owners[v],
                              ", but the ranks are 0 to ", comm.size() - 1));
      }
      if (owners[v] == comm.rank()) continue;
      ghosts[owners[v]].push_back(static_cast<std::int32_t>(v));
      wanted[owners[v]].push_back(ids[v]);
    }
  });
  auto const asked = all_to_all(comm, std::move(wanted));
  std::vector<std::vector<std::int32_t>> shared(comm.size());
  check_collectively(comm, [&] {
    for (int r = 0; r < comm.size(); ++r) {
      for (auto const id : asked[r]) {
        auto const found = std::lower_bound(sorted.begin(), sorted.end(), std::pair{id, 0});
        if (found == sorted.end() || found->first != id || owners[found->second] != comm.rank()) {
          throw InputError(text("rank ", r, " says that rank ", comm.rank(),
                                " owns the point with global id ", id, ", but it does not"));
        }
        shared[r].push_back(found->second);
      }
    }
  });
  return {comm, IndexRuns::from(shared), IndexRuns::from(ghosts)};
}

}  // namespace detail

/// How a mesh is spread over ranks. Each tet is on exactly one rank. A point is on every rank whose
/// tets use it, and on its owner; all of them must name the same owner. A rank may be empty.
class Partition {
 public:
  /// The whole mesh in this process.
  explicit Partition(std::int64_t points) {
    detail::require_local_count(points);
    std::vector<std::int64_t> ids(points);
    std::iota(ids.begin(), ids.end(), 0);
    data_ = std::make_shared<detail::PartitionData>(
        detail::PartitionData{std::move(ids), std::vector<int>(points, 0), {}});
  }

  /// Collective. The views give each local point's global id, which need not be dense, and owner.
  template <class Exec, class Ids, class Owners>
  Partition(Exec const& exec, Communicator const& comm, Ids const& global_ids,
            Owners const& owners) {
    static_assert(detail::usable_views<Exec, 1, Ids, Owners>);
    detail::check_collectively(comm, [&] {
      detail::require_local_count(detail::length(global_ids));
      detail::require_extent("owners", owners, 0, detail::length(global_ids));
    });
    detail::PartitionData data;
    data.global_ids = detail::to_host(
        exec, detail::converted<std::int64_t>(exec, "kordis::parallel::ids", global_ids));
    data.owners =
        detail::to_host(exec, detail::converted<int>(exec, "kordis::parallel::owners", owners));
    data.halo = detail::plan_halo(comm, data.global_ids, data.owners);
    data_ = std::make_shared<detail::PartitionData>(std::move(data));
  }

  explicit Partition(detail::PartitionData data)
      : data_(std::make_shared<detail::PartitionData>(std::move(data))) {}

  Communicator const& communicator() const { return data_->halo.comm; }
  std::int64_t local_points() const { return static_cast<std::int64_t>(data_->owners.size()); }

  detail::PartitionData const& data() const { return *data_; }

 private:
  std::shared_ptr<detail::PartitionData const> data_;
};

}  // namespace kordis
