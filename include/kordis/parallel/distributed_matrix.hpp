#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/sparse/csr.hpp"
#include "kordis/sparse/detail/checks.hpp"

namespace kordis {

/// One rank's rows of a square matrix over all ranks. Rows are numbered globally rank after rank.
/// The local columns are this rank's own rows, and then its ghosts, which a `Halo` fills. Copies
/// share their entries.
template <class Exec = Kokkos::DefaultExecutionSpace>
class DistributedMatrix {
 public:
  /// Sums the matrices that the ranks have assembled, and gives each owned point a row. Collective.
  ///
  /// \param exec      where the rows are
  /// \param local     assembled over this rank's elements, with a row for each local point
  /// \param partition who owns each point
  /// \throws InputError on all ranks if `local` is no square matrix of that size
  DistributedMatrix(Exec const& exec, CsrMatrix<Exec> const& local, Partition const& partition) {
    detail::check_collectively(partition.communicator(), [&] {
      detail::require_square(exec, "local", local, partition.local_points());
    });
    rows_ = detail::collect_rows(exec, local, partition,
                                 detail::owned_points(partition, [](auto) { return true; }));
  }

  /// The ranks.
  Communicator const& communicator() const { return rows_.halo.comm; }

  /// This rank's rows by its local columns, for `multiply` or another library.
  CsrMatrix<Exec> const& local() const { return rows_.matrix; }

  /// The number of this rank's rows.
  std::int64_t rows() const { return rows_.rows(); }

  /// The number of its rows and ghosts.
  std::int64_t columns() const { return rows_.columns(); }

  /// The number of rows on all ranks.
  std::int64_t global_rows() const { return rows_.global_rows; }

  /// The global number of this rank's first row.
  std::int64_t first_global_row() const { return rows_.first_global_row; }

  /// The global number of each ghost, ascending, on the host.
  std::vector<std::int64_t> const& ghost_rows() const { return rows_.ghost_rows; }

  /// The local point of each of this rank's rows, on the device.
  Kokkos::View<std::int32_t const*, typename Exec::memory_space> point_of_row() const {
    return rows_.point_of_row;
  }

  /// \cond
  explicit DistributedMatrix(detail::OwnedRows<Exec> rows) : rows_(std::move(rows)) {}
  detail::OwnedRows<Exec> const& data() const { return rows_; }
  /// \endcond

 private:
  detail::OwnedRows<Exec> rows_;
};

}  // namespace kordis
