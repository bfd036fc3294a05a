#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/parallel/detail/halo.hpp"
#include "kordis/parallel/partition.hpp"
#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

/// This rank's rows of a matrix over all ranks. Its columns are its own rows, then the ghosts.
/// Rows are numbered globally rank after rank.
template <class Exec>
struct OwnedRows {
  CsrMatrix<Exec> matrix;
  Array<std::int32_t, Exec> point_of_row;
  std::int64_t first_global_row = 0;
  std::int64_t global_rows = 0;
  std::vector<std::int64_t> ghost_rows;  ///< the global row of each ghost column, ascending
  HaloPlan halo;                         ///< fills the ghost columns of a vector

  std::int64_t rows() const { return matrix.rows(); }
  std::int64_t columns() const { return rows() + static_cast<std::int64_t>(ghost_rows.size()); }
};

/// Collective. Sets the first global row and their total, and returns where each rank's rows end.
template <class Exec>
std::vector<std::int64_t> number_rows_by_rank(Communicator const& comm, std::int64_t rows,
                                              OwnedRows<Exec>& out) {
  auto ends = all_gather(comm, rows);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  out.first_global_row = ends[comm.rank()] - rows;
  out.global_rows = ends.back();
  return ends;
}

inline std::ptrdiff_t rank_of_row(std::vector<std::int64_t> const& ends, std::int64_t row) {
  return std::upper_bound(ends.begin(), ends.end(), row) - ends.begin();
}

/// Collective. Sorts the global rows in `ghosts`, drops repeats, and plans to fetch them to just
/// after this rank's own rows.
inline HaloPlan plan_ghost_rows(Communicator const& comm, std::vector<std::int64_t> const& ends,
                                std::vector<std::int64_t>& ghosts) {
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  auto const first_of = [&](std::ptrdiff_t rank) { return rank > 0 ? ends[rank - 1] : 0; };
  auto place = static_cast<std::int32_t>(ends[comm.rank()] - first_of(comm.rank()));
  std::vector<std::vector<std::int32_t>> copies(comm.size());
  std::vector<std::vector<std::int32_t>> wanted(comm.size());
  for (auto const row : ghosts) {
    auto const owner = rank_of_row(ends, row);
    copies[owner].push_back(place++);
    wanted[owner].push_back(static_cast<std::int32_t>(row - first_of(owner)));
  }
  return {comm, IndexRuns::from(all_to_all(comm, std::move(wanted))), IndexRuns::from(copies)};
}

/// The listed rows of `a` with columns renamed by `column_of`, where -1 drops one, plus `extra`,
/// which has as many rows or none.
template <class Exec>
CsrMatrix<Exec> select_rows(Exec const& exec, CsrMatrix<Exec> const& a,
                            Array<std::int32_t, Exec> const& rows,
                            Array<std::int32_t, Exec> const& column_of,
                            CsrMatrix<Exec> const& extra = {}) {
  auto const counts =
      uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets", length(rows) + 1);
  bool const has_extra = extra.rows() > 0;
  Kokkos::parallel_for(
      "kordis::parallel::count_rows", range(exec, length(rows)), KOKKOS_LAMBDA(std::int64_t row) {
        std::int64_t const first = has_extra ? extra.offsets(row) : 0;
        std::int64_t const last = has_extra ? extra.offsets(row + 1) : 0;
        std::int64_t count = last - first;
        for (auto k = a.offsets(rows(row)); k < a.offsets(rows(row) + 1); ++k) {
          auto const column = column_of(a.columns(k));
          bool is_new = column >= 0;
          for (auto j = first; j < last; ++j) is_new = is_new && extra.columns(j) != column;
          if (is_new) ++count;
        }
        counts(row) = count;
      });
  auto const out = csr_with_counts<double>(exec, counts);
  Kokkos::parallel_for(
      "kordis::parallel::fill_rows", range(exec, length(rows)), KOKKOS_LAMBDA(std::int64_t row) {
        auto* const columns = device_pointer<Exec>(out.columns) + out.offsets(row);
        auto* const values = device_pointer<Exec>(out.values) + out.offsets(row);
        int count = 0;
        auto const add = [&](std::int32_t column, double value) {
          add_sorted(columns, values, count, column, value);
        };
        for (auto k = a.offsets(rows(row)); k < a.offsets(rows(row) + 1); ++k) {
          if (column_of(a.columns(k)) >= 0) add(column_of(a.columns(k)), a.values(k));
        }
        if (!has_extra) return;
        for (auto k = extra.offsets(row); k < extra.offsets(row + 1); ++k) {
          add(extra.columns(k), extra.values(k));
        }
      });
  return out;
}

/// Builds `OwnedRows`. Only the rows of points on a border between ranks visit the host.
template <class Exec>
class RowCollector {
 public:
  RowCollector(Exec const& exec, CsrMatrix<Exec> const& local, Partition const& partition,
               std::vector<std::int32_t> const& row_points)
      : exec_(exec), partition_(partition.data()), comm_(partition.communicator()) {
    number_rows(row_points, partition.local_points());
    auto entries = entries_from_other_ranks(local);
    find_ghosts(entries);
    std::vector<std::int32_t> column_of(global_row_.size());
    for (std::size_t v = 0; v < column_of.size(); ++v) column_of[v] = column(global_row_[v]);
    result_.matrix = select_rows(exec, local, result_.point_of_row,
                                 to_device(exec, "kordis::parallel::column_of", column_of),
                                 as_matrix(std::move(entries)));
  }

  OwnedRows<Exec> take() { return std::move(result_); }

 private:
  struct Entry {
    std::int64_t row;
    std::int64_t column;
    double value;
  };

  std::int64_t rows() const { return length(result_.point_of_row); }

  bool is_mine(std::int64_t row) const {
    return row >= result_.first_global_row && row < result_.first_global_row + rows();
  }

  std::int32_t column(std::int64_t row) const {
    if (row < 0) return -1;
    if (is_mine(row)) return static_cast<std::int32_t>(row - result_.first_global_row);
    auto const& ghosts = result_.ghost_rows;
    return static_cast<std::int32_t>(
        rows() + (std::lower_bound(ghosts.begin(), ghosts.end(), row) - ghosts.begin()));
  }

  void number_rows(std::vector<std::int32_t> const& row_points, std::int64_t points) {
    result_.point_of_row = to_device(exec_, "kordis::parallel::point_of_row", row_points);
    row_ends_ = number_rows_by_rank(comm_, rows(), result_);
    global_row_.assign(points, -1);
    for (std::int64_t row = 0; row < rows(); ++row) {
      global_row_[row_points[row]] = result_.first_global_row + row;
    }
    if (comm_.size() == 1) return;
    auto const on_device = to_device(exec_, "kordis::parallel::global_row", global_row_);
    update_ghosts(exec_, partition_.halo, on_device);
    global_row_ = to_host(exec_, on_device);
  }

  std::vector<Entry> entries_from_other_ranks(CsrMatrix<Exec> const& local) const {
    if (comm_.size() == 1) return {};
    auto const& ghosts = partition_.halo.ghosts.indices;
    std::vector<std::int32_t> unchanged(global_row_.size());
    std::iota(unchanged.begin(), unchanged.end(), 0);
    auto const border =
        select_rows(exec_, local, to_device(exec_, "kordis::parallel::ghost_points", ghosts),
                    to_device(exec_, "kordis::parallel::column_of", unchanged));
    auto const offsets = to_host(exec_, border.offsets);
    auto const columns = to_host(exec_, border.columns);
    auto const values = to_host(exec_, border.values);
    std::vector<std::vector<Entry>> outgoing(comm_.size());
    for (std::size_t i = 0; i < ghosts.size(); ++i) {
      for (auto k = offsets[i]; k < offsets[i + 1]; ++k) {
        Entry const entry{global_row_[ghosts[i]], global_row_[columns[k]], values[k]};
        if (entry.row < 0 || entry.column < 0) continue;
        outgoing[partition_.owners[ghosts[i]]].push_back(entry);
      }
    }
    std::vector<Entry> entries;
    for (auto const& list : all_to_all(comm_, std::move(outgoing))) {
      entries.insert(entries.end(), list.begin(), list.end());
    }
    return entries;
  }

  void find_ghosts(std::vector<Entry> const& entries) {
    auto& ghosts = result_.ghost_rows;
    for (auto const row : global_row_) {
      if (row >= 0 && !is_mine(row)) ghosts.push_back(row);
    }
    for (auto const& entry : entries) {
      if (!is_mine(entry.column)) ghosts.push_back(entry.column);
    }
    result_.halo = plan_ghost_rows(comm_, row_ends_, ghosts);
  }

  CsrMatrix<Exec> as_matrix(std::vector<Entry> entries) const {
    if (entries.empty()) return {};
    auto const key = [](Entry const& e) { return std::tie(e.row, e.column); };
    std::stable_sort(entries.begin(), entries.end(),
                     [&](Entry const& a, Entry const& b) { return key(a) < key(b); });
    std::vector<std::int64_t> offsets(rows() + 1, 0);
    std::vector<std::int32_t> columns;
    std::vector<double> values;
    for (std::size_t k = 0; k < entries.size(); ++k) {
      if (k == 0 || key(entries[k]) != key(entries[k - 1])) {
        ++offsets[column(entries[k].row) + 1];
        columns.push_back(column(entries[k].column));
        values.push_back(0);
      }
      values.back() += entries[k].value;
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return {to_device(exec_, "kordis::sparse::offsets", offsets),
            to_device(exec_, "kordis::sparse::columns", columns),
            to_device(exec_, "kordis::sparse::values", values)};
  }

  Exec exec_;
  PartitionData const& partition_;
  Communicator comm_;
  std::vector<std::int64_t> row_ends_;
  std::vector<std::int64_t> global_row_;  ///< of each local point, or -1
  OwnedRows<Exec> result_;
};

/// Collective. Sums the matrices that each rank assembled over its own tets. `row_points` lists the
/// owned points that get a row, in order; the others lose their row and their column.
template <class Exec>
OwnedRows<Exec> collect_rows(Exec const& exec, CsrMatrix<Exec> const& local,
                             Partition const& partition,
                             std::vector<std::int32_t> const& row_points) {
  return RowCollector<Exec>(exec, local, partition, row_points).take();
}

#ifdef KORDIS_COMPILED
extern template OwnedRows<DefaultExec> collect_rows(DefaultExec const&,
                                                    CsrMatrix<DefaultExec> const&, Partition const&,
                                                    std::vector<std::int32_t> const&);
#endif

/// The owned points for which `wanted(point)` holds.
template <class Wanted>
std::vector<std::int32_t> owned_points(Partition const& partition, Wanted const& wanted) {
  std::vector<std::int32_t> points;
  int const rank = partition.communicator().rank();
  for (std::int32_t v = 0; v < partition.local_points(); ++v) {
    if (partition.data().owners[v] == rank && wanted(v)) points.push_back(v);
  }
  return points;
}

}  // namespace kordis::detail
