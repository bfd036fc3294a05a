#pragma once

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/parallel/detail/transport.hpp"
#include "kordis/tissue/step_seconds.hpp"

namespace kordis::detail {

/// Gives each stretch of time to one part of a step. One that is made of nothing does nothing.
class StepTimer {
 public:
  StepTimer() = default;
  explicit StepTimer(Transport const& transport)
      : transport_(&transport), waited_(transport.seconds_waiting()) {}

  /// The time since the last call goes to `part`, but for what was spent on other ranks.
  template <class Exec>
  void charge(Exec const& exec, double StepSeconds::*part) {
    if (transport_ == nullptr) return;
    if (!runs_on_host<Exec>) exec.fence();
    double const waiting = transport_->seconds_waiting() - waited_;
    waited_ += waiting;
    seconds_.halo_wait += waiting;
    seconds_.*part += clock_.lap() - waiting;
  }

  StepSeconds const& seconds() const { return seconds_; }

 private:
  Transport const* transport_ = nullptr;
  double waited_ = 0;
  Stopwatch clock_;
  StepSeconds seconds_;
};

}  // namespace kordis::detail
