#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis::detail {

/// Local indices, in runs that each belong to one other rank.
struct IndexRuns {
  std::vector<int> ranks;
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> indices;

  static IndexRuns from(std::vector<std::vector<std::int32_t>> const& by_rank) {
    IndexRuns runs;
    for (std::size_t r = 0; r < by_rank.size(); ++r) {
      if (by_rank[r].empty()) continue;
      runs.ranks.push_back(static_cast<int>(r));
      runs.indices.insert(runs.indices.end(), by_rank[r].begin(), by_rank[r].end());
      runs.starts.push_back(static_cast<std::int64_t>(runs.indices.size()));
    }
    return runs;
  }
};

/// Which entries this rank owns and others copy, and which are its copies of theirs.
struct HaloPlan {
  Communicator comm;
  IndexRuns shared;
  IndexRuns ghosts;
};

struct Overwrite {
  template <class T>
  KORDIS_INLINE void operator()(T& held, T received) const {
    held = received;
  }
};

struct Add {
  template <class T>
  KORDIS_INLINE void operator()(T& held, T received) const {
    held += received;
  }
};

struct BitOr {
  template <class T>
  KORDIS_INLINE void operator()(T& held, T received) const {
    held |= received;
  }
};

/// Moves rows of a view from one side of a plan to the other. Allocates only when it is built.
/// Unless MPI reads device memory, the kernels pack into pinned memory and unpack from it, so no
/// copy stands in the queue behind the work that the messages overlap.
template <class T, class Exec>
class OneWayHalo {
 public:
  OneWayHalo(Exec const& exec, Communicator comm, IndexRuns const& from, IndexRuns const& to,
             int columns)
      : comm_(std::move(comm)),
        columns_(columns),
        from_(make_side(exec, from)),
        to_(make_side(exec, to)),
        transfer_(comm_.transport().transfer(messages(from_), messages(to_))) {}

  template <class View>
  void pack(Exec const& exec, View const& values) const {
    if (!from_.runs.ranks.empty()) {
      auto const indices = from_.indices;
      T* const buffer = from_.buffer;
      std::int64_t const columns = columns_;
      Kokkos::parallel_for(
          "kordis::parallel::pack", range(exec, length(indices) * columns),
          KOKKOS_LAMBDA(std::int64_t k) {
            buffer[k] = entry(values, indices(k / columns), k % columns);
          });
    }
    // Also keeps new messages out of buffers that an earlier unpacking still reads.
    if (comm_.size() > 1) exec.fence();
  }

  template <class View>
  void start(Exec const& exec, View const& values) const {
    pack(exec, values);
    transfer_->start();
  }

  /// The same, while `work` changes other rows. A device gets it first, and so does not idle.
  template <class View, class Work>
  void start_beside(Exec const& exec, View const& values, Work const& work) const {
    pack(exec, values);
    if (!runs_on_host<Exec>) work();
    transfer_->start();
    if (runs_on_host<Exec>) work();
  }

  template <class View, class Combine>
  void finish(Exec const& exec, View const& values, Combine const& combine) const {
    transfer_->finish();
    auto const indices = to_.indices;
    T const* const buffer = to_.buffer;
    std::int64_t const columns = columns_;
    // Several ranks may add to one entry; a launch for each needs no atomics and fixes the order.
    std::size_t const runs = to_.runs.ranks.size();
    std::size_t const runs_at_once = std::is_same_v<Combine, Overwrite> ? runs : 1;
    for (std::size_t run = 0; run < runs; run += runs_at_once) {
      std::int64_t const first = to_.runs.starts[run] * columns;
      Kokkos::parallel_for(
          "kordis::parallel::unpack",
          range(exec, to_.runs.starts[run + runs_at_once] * columns - first),
          KOKKOS_LAMBDA(std::int64_t offset) {
            std::int64_t const k = first + offset;
            combine(entry(values, indices(k / columns), k % columns), buffer[k]);
          });
    }
  }

  template <class View, class Combine = Overwrite>
  void run(Exec const& exec, View const& values, Combine const& combine = {}) const {
    start(exec, values);
    finish(exec, values, combine);
  }

 private:
  struct Side {
    IndexRuns runs;
    Array<std::int32_t, Exec> indices;
    Array<T, Exec> on_device = {};
    PinnedArray<T, Exec> on_host = {};
    T* buffer = nullptr;  ///< in one of those two
  };

  Side make_side(Exec const& exec, IndexRuns const& runs) const {
    std::size_t const size = runs.indices.size() * columns_;
    if (size == 0) return {runs, {}};
    Side side{runs, to_device(exec, "kordis::parallel::halo_indices", runs.indices)};
    if (comm_.transport().reads_device_memory()) {
      side.on_device = uninitialized<Array<T, Exec>>(exec, "kordis::parallel::halo", size);
      side.buffer = device_pointer<Exec>(side.on_device);
    } else {
      side.on_host = pinned<T, Exec>("kordis::parallel::halo", size);
      side.buffer = device_pointer<Exec>(side.on_host);
    }
    return side;
  }

  std::vector<Message> messages(Side const& side) const {
    auto const& starts = side.runs.starts;
    std::vector<Message> list;
    for (std::size_t run = 0; run < side.runs.ranks.size(); ++run) {
      list.push_back({side.runs.ranks[run], side.buffer + starts[run] * columns_,
                      sizeof(T) * columns_ * (starts[run + 1] - starts[run])});
    }
    return list;
  }

  Communicator comm_;
  int columns_;
  Side from_;
  Side to_;
  std::shared_ptr<Transfer> transfer_;
};

template <class T, class Exec>
OneWayHalo<T, Exec> owners_to_ghosts(Exec const& exec, HaloPlan const& plan, int columns = 1) {
  return {exec, plan.comm, plan.shared, plan.ghosts, columns};
}

/// Gives every copy of a row its owner's value.
template <class Exec, class View>
void update_ghosts(Exec const& exec, HaloPlan const& plan, View const& values) {
  if (plan.comm.size() == 1) return;
  owners_to_ghosts<ValueOf<View>>(exec, plan, static_cast<int>(values.extent(1))).run(exec, values);
  exec.fence();
}

/// Combines the values that all ranks hold for a row, and gives each of them the result.
template <class Exec, class View, class Combine = Add>
void combine_shared(Exec const& exec, HaloPlan const& plan, View const& values,
                    Combine const& combine = {}) {
  if (plan.comm.size() == 1) return;
  OneWayHalo<ValueOf<View>, Exec> const to_owners(exec, plan.comm, plan.ghosts, plan.shared,
                                                  static_cast<int>(values.extent(1)));
  to_owners.run(exec, values, combine);
  update_ghosts(exec, plan, values);
}

}  // namespace kordis::detail
