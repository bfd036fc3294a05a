#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/solvers/detail/aggregation.hpp"

namespace kordis::detail {

/// One thread's sums by column, in a hash table that remembers which places it has filled.
struct SparseSums {
  std::int32_t* keys;  ///< -1 where free
  double* sums;
  std::int32_t* filled;
  std::uint32_t mask;
  int count = 0;

  KORDIS_INLINE void add(std::int32_t key, double term) {
    std::uint32_t place = static_cast<std::uint32_t>(key) * 2654435769U >> 12U & mask;
    while (keys[place] != key) {
      if (keys[place] < 0) {
        keys[place] = key;
        sums[place] = 0;
        filled[count++] = static_cast<std::int32_t>(place);
        break;
      }
      place = (place + 1) & mask;
    }
    sums[place] += term;
  }

  /// Calls `use(key, sum)` for each, and leaves the table empty.
  template <class Use>
  KORDIS_INLINE void drain(Use const& use) {
    for (int k = 0; k < count; ++k) {
      use(keys[filled[k]], sums[filled[k]]);
      keys[filled[k]] = -1;
    }
    count = 0;
  }
};

/// The first coarse level of a multigrid cycle, where nearly all of its set-up is spent.
template <class Exec>
class CoarseLevel {
 public:
  using Given = Array<double const, Exec>;
  using Found = Array<double, Exec>;

  /// Collective. The eigenvalue is that of the matrix with its rows divided by the diagonal.
  CoarseLevel(Exec const& exec, OwnedRows<Exec> const& fine, double largest_eigenvalue) {
    auto const aggregates = aggregate(exec, fine.matrix);
    prolongation_ = smoothed_prolongation(exec, fine.matrix, fine.columns(), aggregates.of_row,
                                          4 / (3 * largest_eigenvalue));
    restriction_ = restriction_of(exec, prolongation_, fine.rows(), aggregates.count);
    fetch_ghost_rows(exec, fine, number_rows_by_rank(fine.halo.comm, aggregates.count, coarse_));
    coarse_.matrix = galerkin_product(exec, fine.matrix);
  }

  OwnedRows<Exec> const& rows() const { return coarse_; }

  void coarsen(Exec const& exec, Given const& fine, Found const& coarse) const {
    multiply(exec, restriction_, fine, coarse);
  }

  void prolong(Exec const& exec, Given const& coarse, Found const& fine) const {
    auto const p = prolongation_;
    Kokkos::parallel_for(
        "kordis::solvers::prolong", range(exec, length(fine)), KOKKOS_LAMBDA(std::int64_t i) {
          double sum = 0;
          for (int k = 0; k < Interpolation::width; ++k)
            sum += p(i).weight[k] * coarse(p(i).from[k]);
          fine(i) = sum;
        });
  }

  // nvcc wants functions that hold kernels to be public.

  /// R A P. A row is summed by fine columns first, which spares two thirds of the products.
  CsrMatrix<Exec> galerkin_product(Exec const& exec, CsrMatrix<Exec> const& a) const {
    auto const r = restriction_;
    auto const p = prolongation_;
    std::int64_t const rows = r.rows();
    auto const counts =
        uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets", rows + 1);
    // Tables for the usual rows stay in cache. If one proves too small, all is done again.
    for (std::int64_t places = 2048;; places *= 8) {
      std::int64_t const room = places / 32;
      std::int64_t const threads = std::clamp<std::int64_t>(
          std::min<std::int64_t>(rows, (1 << 23) / places), 1, exec.concurrency());
      auto const indices = uninitialized<Array<std::int32_t, Exec>>(
          exec, "kordis::solvers::galerkin_keys", 4 * places * threads);
      auto const sums =
          uninitialized<Found>(exec, "kordis::solvers::galerkin_sums", 2 * places * threads);
      auto const columns = uninitialized<Array<std::int32_t, Exec>>(
          exec, "kordis::solvers::galerkin_columns", rows * room);
      auto const values =
          uninitialized<Found>(exec, "kordis::solvers::galerkin_values", rows * room);
      fill(exec, indices, -1);
      std::int64_t overflows = 0;
      Kokkos::parallel_reduce(
          "kordis::solvers::galerkin", range(exec, threads),
          KOKKOS_LAMBDA(std::int64_t thread, std::int64_t & failed) {
            auto const table = [&](std::int64_t which) {
              auto* const keys = device_pointer<Exec>(indices) + 2 * places * which;
              return SparseSums{keys, device_pointer<Exec>(sums) + places * which, keys + places,
                                static_cast<std::uint32_t>(places - 1)};
            };
            SparseSums by_fine = table(2 * thread);
            SparseSums by_coarse = table(2 * thread + 1);
            for (auto c = rows * thread / threads; c < rows * (thread + 1) / threads; ++c) {
              bool fits = true;
              for (auto k = r.offsets(c); fits && k < r.offsets(c + 1); ++k) {
                auto const first = a.offsets(r.columns(k));
                auto const last = a.offsets(r.columns(k) + 1);
                double const weight = r.values(k);
                fits = by_fine.count + last - first < places;
                for (auto j = first; fits && j < last; ++j)
                  by_fine.add(a.columns(j), weight * a.values(j));
              }
              by_fine.drain([&](std::int32_t j, double sum) {
                fits = fits && by_coarse.count <= room;
                for (int k = 0; fits && k < Interpolation::width; ++k)
                  by_coarse.add(p(j).from[k], sum * p(j).weight[k]);
              });
              fits = fits && by_coarse.count <= room;
              int count = 0;
              by_coarse.drain([&](std::int32_t column, double sum) {
                if (fits) add_sorted(&columns(c * room), &values(c * room), count, column, sum);
              });
              counts(c) = count;
              failed += fits ? 0 : 1;
            }
          },
          overflows);
      if (overflows > 0) continue;
      auto const product = csr_with_counts<double>(exec, counts);
      Kokkos::parallel_for(
          "kordis::solvers::galerkin_rows", range(exec, rows), KOKKOS_LAMBDA(std::int64_t c) {
            for (auto k = product.offsets(c), at = c * room; k < product.offsets(c + 1); ++k) {
              product.columns(k) = columns(at);
              product.values(k) = values(at++);
            }
          });
      return product;
    }
  }

 private:
  /// Gives the prolongation the rows of the fine ghosts, whose aggregates are the coarse ghosts.
  void fetch_ghost_rows(Exec const& exec, OwnedRows<Exec> const& fine,
                        std::vector<std::int64_t> const& ends) {
    auto const& comm = fine.halo.comm;
    owners_to_ghosts<Interpolation>(exec, fine.halo).run(exec, prolongation_);
    auto const there = slice(prolongation_, fine.rows(), fine.columns());
    auto ghosts = to_host(exec, there);
    auto const each_aggregate = [&](auto const& use) {
      auto const& runs = fine.halo.ghosts;
      for (std::size_t run = 0; run < runs.ranks.size(); ++run) {
        std::int64_t const first = runs.ranks[run] > 0 ? ends[runs.ranks[run] - 1] : 0;
        for (auto k = runs.starts[run]; k < runs.starts[run + 1]; ++k) {
          for (auto& from : ghosts[runs.indices[k] - fine.rows()].from) use(from, first + from);
        }
      }
    };
    auto& rows = coarse_.ghost_rows;
    each_aggregate([&](std::int32_t /*from*/, std::int64_t row) { rows.push_back(row); });
    coarse_.halo = plan_ghost_rows(comm, ends, rows);
    each_aggregate([&](std::int32_t& from, std::int64_t row) {
      from = static_cast<std::int32_t>(
          restriction_.rows() + (std::lower_bound(rows.begin(), rows.end(), row) - rows.begin()));
    });
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(
        exec, ghosts.data(), device_pointer<Exec>(there), ghosts.size());  // host
  }

  Array<Interpolation, Exec> prolongation_;
  CsrMatrix<Exec, float> restriction_;
  OwnedRows<Exec> coarse_;
};

#ifdef KORDIS_COMPILED
extern template class CoarseLevel<DefaultExec>;
#endif

}  // namespace kordis::detail
