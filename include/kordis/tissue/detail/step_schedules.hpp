#pragma once

// When, within a long step, a block of cells takes its steps of diffusion.

#include <cstdint>

#include "kordis/cells/detail/long_steps.hpp"
#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/halo.hpp"
#include "kordis/tissue/detail/explicit_operator.hpp"

namespace kordis::detail {

/// Bit k is set if a block steps at the end of short step k. The bits from `first_level` on count
/// how often it halves a short step. So `|` gives a schedule with the moments of both.
struct Schedule {
  using Bits = std::uint64_t;
  static constexpr int first_level = most_steps_in_long_step;
  static constexpr int most_levels = 64 - first_level;
  static constexpr Bits every_step = (Bits{1} << first_level) - 1;

  /// The fewest steps, of at most `limit` short steps each, that fill a long step of `count`.
  KORDIS_INLINE static Bits within(double limit, int count) {
    if (limit < 1) {
      int levels = 1;
      while (levels < most_levels && limit * static_cast<double>(1 << levels) < 1) ++levels;
      return every_step | ((Bits{1} << levels) - 1) << first_level;
    }
    int const longest = limit < count ? static_cast<int>(limit) : count;
    int const steps = (count + longest - 1) / longest;
    Bits bits = 0;
    for (int k = 1; k <= steps; ++k) bits |= Bits{1} << (k * count / steps - 1);
    return bits;
  }

  /// The short steps since its last moment, at one that lies in short step `step`.
  template <class Real>
  KORDIS_INLINE static Real elapsed(Bits bits, int step) {
    if (bits > every_step) return 1 / static_cast<Real>((bits >> first_level) + 1);
    int back = 1;
    while (back <= step && (bits >> (step - back) & 1U) == 0) ++back;
    return static_cast<Real>(back);
  }
};

/// Gives a CPU thread a block of cells, and a GPU thread one cell.
template <class Exec>
struct BlockThreads {
  static constexpr int cells_each = runs_on_host<Exec> ? HotBlocks::size : 1;
  static constexpr int per_block = HotBlocks::size / cells_each;

  struct Share {
    std::int64_t block;
    std::int64_t first;
    std::int64_t last;
  };

  std::int64_t cells;
  std::int64_t blocks;
  std::int32_t const* chosen = nullptr;  ///< so many blocks; null for all

  std::int64_t count() const { return blocks * per_block; }

  KORDIS_INLINE Share operator()(std::int64_t thread) const {
    std::int64_t const block = chosen != nullptr ? chosen[thread / per_block] : thread / per_block;
    std::int64_t const first = block * HotBlocks::size + thread % per_block * cells_each;
    return {block, first, first + cells_each < cells ? first + cells_each : cells};
  }

  /// An array over blocks goes on with an entry for each ghost cell.
  KORDIS_INLINE std::int64_t slot(std::int64_t column) const {
    return column < cells ? column / HotBlocks::size : blocks + (column - cells);
  }
};

/// Carries entries of an array over blocks from the ghosts to their owners' blocks.
template <class T, class Exec>
OneWayHalo<T, Exec> ghosts_to_blocks(Exec const& exec, HaloPlan plan,
                                     BlockThreads<Exec> const& all) {
  for (auto* const runs : {&plan.ghosts, &plan.shared}) {
    for (auto& index : runs->indices) index = static_cast<std::int32_t>(all.slot(index));
  }
  return {exec, plan.comm, plan.ghosts, plan.shared, 1};
}

struct AtomicOr {
  KORDIS_INLINE void operator()(Schedule::Bits& held, Schedule::Bits more) const {
    if ((held | more) != held) Kokkos::atomic_fetch_or(&held, more);
  }
};

/// Collective. Gershgorin's bound on the decay rate, for each row of the operator.
template <class Exec, class Real>
Array<double, Exec> row_decay_rates(Exec const& exec, ExplicitOperator<Exec, Real> const& op,
                                    HaloPlan const& halo, std::int64_t with_ghosts) {
  auto const rates = op.rates;
  auto const own = zeros<Array<double, Exec>>(exec, "kordis::tissue::decay_rates", with_ghosts);
  Kokkos::parallel_for(
      "kordis::tissue::row_decay_rates", range(exec, rates.rows), KOKKOS_LAMBDA(std::int64_t row) {
        double diagonal = 0;
        rates.for_each_entry(row, [&](std::int64_t, double value) {
          diagonal += value;
          own(row) += math::fabs(value);
        });
        own(row) += math::fabs(diagonal);
      });
  if (!op.is_corrected) return own;
  update_ghosts(exec, halo, own);
  auto const correction = op.correction;
  auto const mixed = zeros<Array<double, Exec>>(exec, "kordis::tissue::decay_rates", rates.rows);
  Kokkos::parallel_for(
      "kordis::tissue::corrected_decay_rates", range(exec, rates.rows),
      KOKKOS_LAMBDA(std::int64_t row) {
        mixed(row) = own(row);
        correction.for_each_entry(row, [&](std::int64_t column, double value) {
          mixed(row) += math::fabs(value) * (own(row) + own(column));
        });
      });
  return mixed;
}

/// Each block's longest stable steps. None is shorter than the whole mesh's `limit_ms` asks for.
template <class Exec>
void stable_schedules(Exec const& exec, Array<double, Exec> const& decay_rates, double limit_ms,
                      double dt_ms, int count, BlockThreads<Exec> const& all,
                      Array<Schedule::Bits, Exec> const& schedules) {
  Kokkos::parallel_for(
      "kordis::tissue::stable_schedules", range(exec, all.blocks),
      KOKKOS_LAMBDA(std::int64_t block) {
        double fastest = 1e-30;
        for (auto row = block * HotBlocks::size; row < (block + 1) * HotBlocks::size; ++row) {
          if (row < all.cells) fastest = math::fmax(fastest, decay_rates(row));
        }
        // At the limit itself the finest mode would ring without decaying.
        schedules(block) =
            Schedule::within(0.95 * math::fmax(2 / fastest, limit_ms) / dt_ms, count);
      });
}

/// Collective. Gives each block its own schedule, and those of all blocks whose rows read it.
template <class Exec, class Real>
void spread_schedules(Exec const& exec, SlicedEll<Exec, Real> const& matrix, HaloPlan const& halo,
                      BlockThreads<Exec> const& all, Array<Schedule::Bits, Exec> const& readers,
                      Array<Schedule::Bits, Exec> const& read) {
  Kokkos::parallel_for(
      "kordis::tissue::spread_schedules", range(exec, all.cells), KOKKOS_LAMBDA(std::int64_t row) {
        auto const bits = readers(all.slot(row));
        AtomicOr{}(read(all.slot(row)), bits);
        matrix.for_each_entry(
            row, [&](std::int64_t column, Real) { AtomicOr{}(read(all.slot(column)), bits); });
      });
  auto const to_owners = ghosts_to_blocks<Schedule::Bits>(exec, halo, all);
  to_owners.run(exec, read, AtomicOr{});
  exec.fence();
}

}  // namespace kordis::detail
