#pragma once

// Splits a case's time loop into its parts.

#include <algorithm>
#include <array>
#include <cstdint>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/stopwatch.hpp"

namespace kordis::detail {

class LoopSeconds {
 public:
  /// A device is timed in one call of so many. The others are divided as the last timed one was.
  static constexpr std::int64_t calls_for_a_sample = 16;

  /// Collective. Takes steps, and waits for them. The time since the last call went to output.
  template <class Exec>
  void advance(Exec const& exec, AnyTissue<Exec>& tissue, std::int64_t steps) {
    exec.fence();
    output_ += clock_.lap();
    if (runs_on_host<Exec> || calls_++ % calls_for_a_sample == 0) {
      sample_ = tissue.visit([&](auto& one) { return one.advance_timed(exec, steps); });
    } else {
      tissue.visit([&](auto& one) { one.advance(exec, steps); });
      exec.fence();
    }
    double const seconds = clock_.lap();
    if (sample_.total() > 0) stepping_.add(sample_, seconds / sample_.total());
  }

  /// The time since then went to waiting for the other ranks.
  void note_wait() { stepping_.halo_wait += clock_.lap(); }

  /// Around the times in which the loop does not run.
  void pause() { output_ += clock_.lap(); }
  void skip_pause() { clock_.lap(); }

  /// Collective. Each part's mean over the ranks, and its extremes.
  cases::Summary finish(Communicator const& comm) {
    auto const all = all_gather(
        comm, std::array{stepping_.cells, stepping_.diffusion, stepping_.halo_wait, output_});
    cases::Summary seconds;
    cases::Summary least;
    cases::Summary most;
    std::size_t part = 0;
    for (char const* name : {"cells", "diffusion", "halo_wait", "output"}) {
      double sum = 0;
      double low = all[0][part];
      double high = low;
      for (auto const& rank : all) {
        sum += rank[part];
        low = std::min(low, rank[part]);
        high = std::max(high, rank[part]);
      }
      seconds[name] = sum / comm.size();
      least[name] = low;
      most[name] = high;
      ++part;
    }
    seconds.update({{"least", least}, {"most", most}});
    return seconds;
  }

 private:
  Stopwatch clock_;
  StepSeconds stepping_;
  StepSeconds sample_;
  double output_ = 0;
  std::int64_t calls_ = 0;
};

}  // namespace kordis::detail
