#pragma once

#include <cstdint>

#include "kordis/parallel/detail/halo.hpp"
#include "kordis/parallel/distributed_matrix.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// Exchanges rows of the caller's views between the ranks that own them and those that hold
/// copies. Views have rank 1 or 2 and any layout. Every member is collective, and only the
/// constructors allocate. Copies of a `Halo` share its buffers, so use one at a time.
template <class Exec = Kokkos::DefaultExecutionSpace, class T = double>
class Halo {
 public:
  /// For views with a row of `columns` values at each local point of `partition`.
  Halo(Exec const& exec, Partition const& partition, int columns = 1)
      : Halo(exec, partition.data().halo, partition.local_points(), columns) {}

  /// For views with a row for each column of `matrix`: its own rows, and then its ghosts.
  Halo(Exec const& exec, DistributedMatrix<Exec> const& matrix, int columns = 1)
      : Halo(exec, matrix.data().halo, matrix.columns(), columns) {}

  /// Gives every copy of a row its owner's values.
  /// \throws InputError, on this rank alone, if `values` has another shape
  template <class View>
  void update(Exec const& exec, View const& values) const {
    start_update(exec, values);
    finish_update(exec, values);
  }

  /// The first half of `update`. Owned rows may change once this returns.
  template <class View>
  void start_update(Exec const& exec, View const& values) const {
    check(values);
    to_copies_.start(exec, values);
  }

  /// The second half. Work that is launched between the two overlaps the messages.
  template <class View>
  void finish_update(Exec const& exec, View const& values) const {
    check(values);
    to_copies_.finish(exec, values, detail::Overwrite{});
  }

  /// Adds up what all ranks hold for each row, in a fixed order, and gives each of them the sum.
  /// This completes a vector that each rank has assembled over its own elements.
  /// \throws InputError, on this rank alone, if `values` has another shape
  template <class View>
  void sum(Exec const& exec, View const& values) const {
    check(values);
    to_owners_.run(exec, values, detail::Add{});
    to_copies_.run(exec, values);
  }

 private:
  Halo(Exec const& exec, detail::HaloPlan const& plan, std::int64_t rows, int columns)
      : rows_(rows),
        columns_(columns),
        to_copies_(exec, plan.comm, plan.shared, plan.ghosts, columns),
        to_owners_(exec, plan.comm, plan.ghosts, plan.shared, columns) {}

  template <class View>
  void check(View const& values) const {
    static_assert(detail::usable_views<Exec, 1, View> || detail::usable_views<Exec, 2, View>);
    static_assert(std::is_same_v<typename View::value_type, T>, "the view must hold the halo's T");
    detail::require_shape("values", values, rows_, columns_);
  }

  std::int64_t rows_;
  int columns_;
  detail::OneWayHalo<T, Exec> to_copies_;
  detail::OneWayHalo<T, Exec> to_owners_;
};

}  // namespace kordis
