#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/solvers/detail/aggregate_numbers.hpp"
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

/// The next level of a multigrid cycle. An aggregate lies on one rank, but its smoothed function
/// reaches the neighbours; without that the iterations grow with the mesh.
template <class Exec>
class CoarseLevel {
 public:
  using Given = Array<double const, Exec>;
  using Found = Array<double, Exec>;

  /// Collective. The eigenvalue is that of the matrix with its rows divided by the diagonal.
  CoarseLevel(Exec const& exec, OwnedRows<Exec> const& fine, double largest_eigenvalue) {
    auto const aggregates = aggregate(exec, fine.matrix, fine.columns());
    AggregateNumbers numbers(fine.halo.comm, aggregates.count);
    fetch_renumbered(
        exec, fine, aggregates.of_row, [&](std::int32_t number) { return numbers.global(number); },
        [&](std::int64_t id) { return numbers.local(id); });
    prolongation_ =
        smoothed_prolongation(exec, fine.matrix, aggregates.of_row, 4 / (3 * largest_eigenvalue));
    fetch_ghost_rows(exec, fine, numbers);
    restriction_ = restriction_of(exec, prolongation_, fine.rows(), numbers.count());

    auto const partition = numbers.partition();
    auto const& halo = partition.data().halo;
    std::vector<std::int32_t> own(aggregates.count);
    std::iota(own.begin(), own.end(), 0);
    coarse_ = collect_rows(exec, galerkin_product(exec, fine.matrix), partition, own);
    to_ghosts_.emplace(owners_to_ghosts<double>(exec, halo));
    to_owners_.emplace(exec, halo.comm, halo.ghosts, halo.shared, 1);
    with_ghosts_ = uninitialized<Found>(exec, "kordis::solvers::coarse", numbers.count());
  }

  OwnedRows<Exec> const& rows() const { return coarse_; }

  /// Collective, as is the next.
  void coarsen(Exec const& exec, Given const& fine, Found const& coarse) const {
    multiply(exec, restriction_, fine, with_ghosts_);
    to_owners_->run(exec, with_ghosts_, Add{});
    copy_rows(exec, slice(with_ghosts_, 0, length(coarse)), coarse);
  }

  void prolong(Exec const& exec, Given const& own, Found const& fine) const {
    auto const coarse = with_ghosts_;
    copy_rows(exec, own, slice(coarse, 0, length(own)));
    to_ghosts_->run(exec, coarse);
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

  /// This rank's part of R A P. A row is summed by fine columns first, which spares two thirds of
  /// the products.
  CsrMatrix<Exec> galerkin_product(Exec const& exec, CsrMatrix<Exec> const& a) const {
    auto const r = restriction_;
    auto const p = prolongation_;
    std::int64_t const rows = r.rows();
    auto const counts =
        uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::sparse::offsets", rows + 1);
    auto const starts = uninitialized<Array<std::int64_t, Exec>>(
        exec, "kordis::solvers::galerkin_starts", rows + 1);
    // Tables for the usual rows stay in cache. Rows go to a pool as they are found, and the last
    // start counts what is taken of it. If either proves too small, all is done again.
    for (std::int64_t places = 4096, pool = 64 * rows;;) {
      std::int64_t const threads = std::clamp<std::int64_t>(
          std::min<std::int64_t>(rows, (1 << 23) / places), 1, exec.concurrency());
      auto const indices = uninitialized<Array<std::int32_t, Exec>>(
          exec, "kordis::solvers::galerkin_keys", 4 * places * threads);
      auto const sums =
          uninitialized<Found>(exec, "kordis::solvers::galerkin_sums", 2 * places * threads);
      auto const columns =
          uninitialized<Array<std::int32_t, Exec>>(exec, "kordis::solvers::galerkin_columns", pool);
      auto const values = uninitialized<Found>(exec, "kordis::solvers::galerkin_values", pool);
      fill(exec, indices, -1);
      fill(exec, starts, std::int64_t{0});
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
                fits = fits && by_coarse.count + Interpolation::width < places;
                for (int k = 0; fits && k < Interpolation::width; ++k)
                  by_coarse.add(p(j).from[k], sum * p(j).weight[k]);
              });
              counts(c) = by_coarse.count;
              auto const start = starts(c) = fetch_and_add<Exec>(&starts(rows), counts(c));
              int count = 0;
              by_coarse.drain([&](std::int32_t column, double sum) {
                if (start + counts(c) <= pool)
                  add_sorted(&columns(start), &values(start), count, column, sum);
              });
              failed += fits ? 0 : 1;
            }
          },
          overflows);
      std::int64_t const taken = read_one(exec, starts, rows);
      if (overflows > 0 || taken > pool) {
        places *= overflows > 0 ? 8 : 1;
        pool = std::max(pool, taken);
        continue;
      }
      auto const product = csr_with_counts<double>(exec, counts);
      Kokkos::parallel_for(
          "kordis::solvers::galerkin_rows", range(exec, rows), KOKKOS_LAMBDA(std::int64_t c) {
            for (auto k = product.offsets(c), at = starts(c); k < product.offsets(c + 1); ++k) {
              product.columns(k) = columns(at);
              product.values(k) = values(at++);
            }
          });
      return product;
    }
  }

 private:
  void fetch_ghost_rows(Exec const& exec, OwnedRows<Exec> const& fine, AggregateNumbers& numbers) {
    struct Travelling {
      Interpolation row;
      std::int64_t ids[Interpolation::width];
    };
    auto const leave = [&](Interpolation const& row) {
      Travelling one{row, {}};
      for (int k = 0; k < Interpolation::width; ++k) one.ids[k] = numbers.global(row.from[k]);
      return one;
    };
    auto const arrive = [&](Travelling one) {
      for (int k = 0; k < Interpolation::width; ++k) one.row.from[k] = numbers.local(one.ids[k]);
      return one.row;
    };
    fetch_renumbered(exec, fine, prolongation_, leave, arrive);
  }

  Array<Interpolation, Exec> prolongation_;
  CsrMatrix<Exec, float> restriction_;
  OwnedRows<Exec> coarse_;
  std::optional<OneWayHalo<double, Exec>> to_ghosts_;
  std::optional<OneWayHalo<double, Exec>> to_owners_;
  Found with_ghosts_;
};

#ifdef KORDIS_COMPILED
extern template class CoarseLevel<DefaultExec>;
#endif

}  // namespace kordis::detail
