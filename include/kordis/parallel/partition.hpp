#pragma once

#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/communicator.hpp"
#include "kordis/parallel/detail/partition_data.hpp"

namespace kordis {

/// How a mesh is spread over ranks. Each element is on exactly one rank. A point is on every rank
/// whose elements use it, and on its owner; all of them must name the same owner. A rank may be
/// empty.
class Partition {
 public:
  /// The whole mesh, of this many points, in this process.
  /// \throws InputError past 2^31 - 1 points
  explicit Partition(std::int64_t points) {
    detail::require_local_count(points);
    std::vector<std::int64_t> ids(points);
    std::iota(ids.begin(), ids.end(), 0);
    data_ = std::make_shared<detail::PartitionData>(
        detail::PartitionData{std::move(ids), std::vector<int>(points, 0), {}});
  }

  /// Collective. The views give each local point's global id, which need not be dense, and owner.
  /// \throws InputError on all ranks if an id repeats, or the ranks disagree about an owner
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

  /// The ranks.
  Communicator const& communicator() const { return data_->halo.comm; }

  /// How many points this rank holds, owned or not.
  std::int64_t local_points() const { return static_cast<std::int64_t>(data_->owners.size()); }

  /// The global id of each local point, on the host.
  std::vector<std::int64_t> const& global_ids() const { return data_->global_ids; }

  /// The rank that owns each local point, on the host.
  std::vector<int> const& owners() const { return data_->owners; }

  /// \cond
  explicit Partition(detail::PartitionData data)
      : data_(std::make_shared<detail::PartitionData>(std::move(data))) {}
  detail::PartitionData const& data() const { return *data_; }
  /// \endcond

 private:
  std::shared_ptr<detail::PartitionData const> data_;
};

}  // namespace kordis
