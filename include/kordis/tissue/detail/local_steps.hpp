#pragma once

// Explicit diffusion in which each block of cells has its own step.
//
// Within a long step each cell keeps Q, the integral of its voltage over time. A cell that steps
// adds the operator's product with Q, less what it has added before. By the end of the long step
// both ends of an edge have used the same integrals, whatever their steps, so charge is conserved.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "kordis/tissue/detail/scheme.hpp"
#include "kordis/tissue/detail/step_schedules.hpp"

namespace kordis::detail {

/// All members that take an execution space are collective. Only the constructor allocates.
template <class Exec, class Real>
class LocalSteps {
  using Reals = Array<Real, Exec>;
  using Bits = Schedule::Bits;
  using Matrix = SlicedEll<Exec, Real>;
  using Threads = BlockThreads<Exec>;

 public:
  /// The blocks that one stage of a step serves, and when.
  struct Stage {
    Array<Bits, Exec> at_rest;
    Array<std::int32_t, Exec> marks;  ///< a block with the latest stamp acts in every short step

    KORDIS_INLINE Bits schedule(std::int64_t block, std::int32_t stamp) const {
      return at_rest(block) | (marks(block) == stamp ? Schedule::every_step : 0);
    }
  };

  /// The end of a short step, or a point within one.
  struct Moment {
    Threads threads;
    Bits bit;
    int step;
    std::int32_t stamp;
  };

  LocalSteps(Exec const& exec, ExplicitOperator<Exec, Real> const& op,
             CellLayout<Exec> const& layout, double limit_ms, double dt_ms, int count)
      : op_(op),
        dt_ms_(dt_ms),
        count_(count),
        all_{layout.owned, (layout.owned + HotBlocks::size - 1) / HotBlocks::size},
        to_ghosts_(owners_to_ghosts<Real>(exec, layout.halo)),
        to_owners_(ghosts_to_blocks<std::int32_t>(exec, layout.halo, all_)),
        before_(uninitialized<Reals>(exec, "kordis::tissue::long_step_ago", layout.owned)),
        integral_(zeros<Reals>(exec, "kordis::tissue::integral", layout.with_ghosts)),
        lumped_(zeros<Reals>(exec, "kordis::tissue::lumped_change",
                             op.is_corrected ? layout.with_ghosts : 0)),
        added_(zeros<Reals>(exec, "kordis::tissue::added", layout.owned)) {
    std::int64_t const slots = all_.slot(layout.with_ghosts);
    for (int k = 0; k < (op.is_corrected ? 3 : 2); ++k) {
      stages_.push_back({zeros<Array<Bits, Exec>>(exec, "kordis::tissue::schedules", slots),
                         zeros<Array<std::int32_t, Exec>>(exec, "kordis::tissue::hot", slots)});
    }
    stable_schedules(exec, row_decay_rates(exec, op, layout.halo, layout.with_ghosts), limit_ms,
                     dt_ms, count, all_, stages_[0].at_rest);
    for (std::size_t k = 1; k < stages_.size(); ++k) {
      spread_schedules(exec, reader(k - 1), layout.halo, all_, stages_[k - 1].at_rest,
                       stages_[k].at_rest);
    }
    find_stiff_blocks(exec, layout.comm);
    forget(exec);
  }

  /// Of short steps in a long one.
  int count() const { return count_; }
  /// The voltages at the start of the last long step. NaN makes a cell hot in the next.
  Reals const& voltage_before() const { return before_; }
  bool has_begun() const { return has_begun_; }
  HotBlocks hot() const { return {device_pointer<Exec>(stages_[0].marks), stamp_}; }

  /// For voltages that were set, and not stepped to.
  void forget(Exec const& exec) {
    fill(exec, before_, std::numeric_limits<Real>::quiet_NaN());
    has_begun_ = false;
  }

  /// Starts a long step. A block is hot if a cell in it, or next to one in it, has changed fast.
  void begin(Exec const& exec, Reals const& voltage) {
    has_begun_ = true;
    stamp_ = stamp_ % std::numeric_limits<std::int32_t>::max() + 1;
    mark_fast_cells(exec, voltage);
    for (std::size_t k = 0; k < stages_.size(); ++k) {
      if (k > 0) mark_what_is_read(exec, reader(k - 1), stages_[k - 1], stages_[k]);
      to_owners_.run(exec, stages_[k].marks, TakeStamp{stamp_});
    }
  }

  /// Short step `step` of the long one, which `watch` sees the end of.
  void diffuse(Exec const& exec, Reals const& voltage, int step,
               ActivationWatch<Real> const& watch) const {
    Threads const stiff{all_.cells, length(stiff_), device_pointer<Exec>(stiff_)};
    for (int part = 1; part < 1 << levels_; ++part) {
      int level = levels_;
      for (int rest = part; rest % 2 == 0; rest /= 2) --level;
      reach(exec, voltage, {stiff, Bits{1} << (Schedule::first_level + level - 1), step, stamp_},
            {});
    }
    reach(exec, voltage, {all_, Bits{1} << step, step, stamp_}, watch);
  }

  // nvcc wants functions that hold kernels to be public.

  struct TakeStamp {
    std::int32_t stamp;
    KORDIS_INLINE void operator()(std::int32_t& held, std::int32_t received) const {
      if (received == stamp) held = stamp;
    }
  };

  void find_stiff_blocks(Exec const& exec, Communicator const& comm) {
    auto const widest = stages_.back().at_rest;
    stiff_ = indices_where(
        exec, "kordis::tissue::stiff_blocks", all_.blocks,
        KOKKOS_LAMBDA(std::int64_t block) { return widest(block) > Schedule::every_step; });
    for (Bits const bits : to_host(exec, widest)) {
      while (levels_ < Schedule::most_levels && bits >> (Schedule::first_level + levels_) != 0)
        ++levels_;
    }
    levels_ = all_reduce(comm, levels_, Reduction::max);
  }

  void mark_fast_cells(Exec const& exec, Reals const& voltage) const {
    auto const all = all_;
    auto const rates = op_.rates;
    auto const stamp = stamp_;
    auto const rise = static_cast<Real>(fast_rise_mV_per_ms * count_ * dt_ms_);
    auto const fall = static_cast<Real>(fast_fall_mV_per_ms * count_ * dt_ms_);
    Real const* const now = device_pointer<Exec>(voltage);
    Real* const before = device_pointer<Exec>(before_);
    Real* const integral = device_pointer<Exec>(integral_);
    Real* const added = device_pointer<Exec>(added_);
    std::int32_t* const marks = device_pointer<Exec>(stages_[0].marks);
    Kokkos::parallel_for(
        "kordis::tissue::mark_fast_cells", range(exec, all.count()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          auto const share = all(thread);
          for (auto cell = share.first; cell < share.last; ++cell) {
            Real const change = now[cell] - before[cell];
            before[cell] = now[cell];
            integral[cell] = added[cell] = 0;
            if (change < rise && change > -fall) continue;
            marks[share.block] = stamp;
            rates.for_each_entry(
                cell, [&](std::int64_t column, Real) { marks[all.slot(column)] = stamp; });
          }
        });
  }

  void mark_what_is_read(Exec const& exec, Matrix const& matrix, Stage const& readers,
                         Stage const& read) const {
    auto const all = all_;
    auto const stamp = stamp_;
    std::int32_t const* const from = device_pointer<Exec>(readers.marks);
    std::int32_t* const marks = device_pointer<Exec>(read.marks);
    Kokkos::parallel_for(
        "kordis::tissue::mark_what_is_read", range(exec, all.count()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          auto const share = all(thread);
          if (from[share.block] != stamp) return;
          marks[share.block] = stamp;
          for (auto cell = share.first; cell < share.last; ++cell) {
            matrix.for_each_entry(
                cell, [&](std::int64_t column, Real) { marks[all.slot(column)] = stamp; });
          }
        });
  }

  void integrate(Exec const& exec, Reals const& voltage, Moment const& now) const {
    auto const stage = stages_.back();
    auto const dt = static_cast<Real>(dt_ms_);
    Real const* const v = device_pointer<Exec>(voltage);
    Real* const integral = device_pointer<Exec>(integral_);
    Kokkos::parallel_for(
        "kordis::tissue::integrate_voltage", range(exec, now.threads.count()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          auto const share = now.threads(thread);
          Bits const schedule = stage.schedule(share.block, now.stamp);
          if ((schedule & now.bit) == 0) return;
          Real const span = dt * Schedule::elapsed<Real>(schedule, now.step);
          for (auto cell = share.first; cell < share.last; ++cell) integral[cell] += span * v[cell];
        });
  }

  void find_lumped_changes(Exec const& exec, Moment const& now) const {
    auto const stage = stages_[1];
    auto const rates = op_.rates;
    Real const* const integral = device_pointer<Exec>(integral_);
    Real* const lumped = device_pointer<Exec>(lumped_);
    Kokkos::parallel_for(
        "kordis::tissue::local_lumped_change", range(exec, now.threads.count()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          auto const share = now.threads(thread);
          if ((stage.schedule(share.block, now.stamp) & now.bit) == 0) return;
          for (auto row = share.first; row < share.last; row += Matrix::rows_per_thread) {
            rates.template row_sums<true>(row / Matrix::rows_per_thread, integral,
                                          [&](std::int64_t cell, Real sum) { lumped[cell] = sum; });
          }
        });
  }

  void update(Exec const& exec, Reals const& voltage, Moment const& now,
              ActivationWatch<Real> const& watch) const {
    auto const stage = stages_[0];
    auto const matrix = reader(0);
    bool const is_corrected = op_.is_corrected;
    Real const* const x = device_pointer<Exec>(is_corrected ? lumped_ : integral_);
    Real* const v = device_pointer<Exec>(voltage);
    Real* const added = device_pointer<Exec>(added_);
    Kokkos::parallel_for(
        "kordis::tissue::local_step", range(exec, now.threads.count()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          auto const share = now.threads(thread);
          Bits const schedule = stage.schedule(share.block, now.stamp);
          if ((schedule & now.bit) == 0) return;
          auto see = watch;
          see.span_ms *= Schedule::elapsed<double>(schedule & Schedule::every_step, now.step);
          for (auto row = share.first; row < share.last; row += Matrix::rows_per_thread) {
            matrix.template row_sums<true>(row / Matrix::rows_per_thread, x,
                                           [&](std::int64_t cell, Real sum) {
                                             Real const so_far = is_corrected ? x[cell] + sum : sum;
                                             Real const next = v[cell] + (so_far - added[cell]);
                                             added[cell] = so_far;
                                             v[cell] = next;
                                             see(cell, next);
                                           });
          }
        });
  }

 private:
  /// The matrix through which a stage reads the next one's values.
  Matrix const& reader(std::size_t stage) const {
    return op_.is_corrected && stage == 0 ? op_.correction : op_.rates;
  }

  void reach(Exec const& exec, Reals const& voltage, Moment const& now,
             ActivationWatch<Real> const& watch) const {
    integrate(exec, voltage, now);
    to_ghosts_.run(exec, integral_);
    if (op_.is_corrected) {
      find_lumped_changes(exec, now);
      to_ghosts_.run(exec, lumped_);
    }
    update(exec, voltage, now, watch);
  }

  ExplicitOperator<Exec, Real> op_;
  double dt_ms_;
  int count_;
  Threads all_;
  OneWayHalo<Real, Exec> to_ghosts_;
  OneWayHalo<std::int32_t, Exec> to_owners_;
  Reals before_;
  Reals integral_;
  Reals lumped_;  ///< the change so far with a lumped mass, which the correction reads
  Reals added_;
  /// For the voltages, then any lumped changes, and last the integrals.
  std::vector<Stage> stages_;
  Array<std::int32_t, Exec> stiff_;  ///< the blocks that do anything within a short step
  int levels_ = 0;                   ///< how often the stiffest block halves that step
  std::int32_t stamp_ = 0;
  bool has_begun_ = false;
};

}  // namespace kordis::detail
