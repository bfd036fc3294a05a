#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/communicator.hpp"
#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/parallel/detail/halo.hpp"

namespace kordis::detail {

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

}  // namespace kordis::detail
