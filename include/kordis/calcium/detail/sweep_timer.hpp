#pragma once

#include <array>
#include <cstdint>

#include "kordis/calcium/detail/launch.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

/// A step fuses its sweeps, so no clock can come between them. This repeats a step of the first
/// cell on a copy of its dyads, with a kernel for each sweep.
template <int Width, class Exec>
class SweepTimer {
  using Sweeps = DyadSweeps<Width, true>;

 public:
  /// In the order of `DyadSweep`.
  static constexpr std::array names{"random_numbers", "channels", "fluxes", "buffers"};

  SweepTimer(Exec const& exec, DyadLattice const& lattice)
      : dyads_(zeros<Array<double, Exec>>(exec, "kordis::calcium::timed_dyads",
                                          DyadField::count * lattice.padded())),
        scratch_(zeros<Array<double, Exec>>(exec, "kordis::calcium::timed_scratch",
                                            Sweeps::scratch_size(lattice))) {}

  std::array<double, names.size()> const& seconds() const { return seconds_; }

  /// After a step, whose voltage it uses again.
  void sample(Exec const& exec, DyadConstants const& constants, MyocyteMemory const& memory) {
    double* const dyads = device_pointer<Exec>(dyads_);
    double* const scratch = device_pointer<Exec>(scratch_);
    Kokkos::parallel_for(
        "kordis::calcium::copy_dyads", range(exec, length(dyads_)),
        KOKKOS_LAMBDA(std::int64_t k) { dyads[k] = memory.dyads[k]; });
    RandomKey const key{constants.seed, 0, ++samples_};
    exec.fence();
    Stopwatch clock;
    for (std::size_t k = 0; k < seconds_.size(); ++k) {
      Kokkos::parallel_for(
          "kordis::calcium::timed_sweep", team_policy(exec, memory.segments),
          KOKKOS_LAMBDA(TeamOf<Exec> const& team) {
            std::int64_t const from = team.league_rank() * memory.segment_dyads;
            bool const is_last = team.league_rank() + 1 == memory.segments;
            Sweeps(constants, memory.exchange[0].drive, key, dyads, scratch)
                .sweep(team, static_cast<DyadSweep>(k), from,
                       is_last ? constants.lattice.dyads() : from + memory.segment_dyads);
          });
      exec.fence();
      seconds_[k] += clock.lap();
    }
  }

 private:
  Array<double, Exec> dyads_;
  Array<double, Exec> scratch_;
  std::array<double, names.size()> seconds_ = {};
  std::uint64_t samples_ = 0;
};

}  // namespace kordis::detail
