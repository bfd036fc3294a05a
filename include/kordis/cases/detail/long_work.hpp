#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

/// Thrown on all ranks when work is given up on request.
class Stopped : public RunError {
 public:
  using RunError::RunError;
};

/// Collective. `work` is what would be given up, as in "prepacing".
inline void stop_if_asked(Communicator const& comm, cases::Reporter const& reporter,
                          std::string const& work) {
  if (all_reduce(comm, reporter.should_stop && reporter.should_stop(), Reduction::max))
    throw Stopped("stopped while " + work);
}

/// A loop that may be long. It is silent for a second, and then shows its title and progress.
class LongWork {
 public:
  /// `title` reads on from "stopped while", as "prepacing" does.
  LongWork(Communicator comm, cases::Reporter reporter, std::string title)
      : comm_(std::move(comm)), reporter_(std::move(reporter)), title_(std::move(title)) {}

  /// Collective, and so not for use inside `check_collectively`. `done` is from 0 to 1.
  /// \throws Stopped on all ranks, unless all is done
  void reached(double done) {
    if (!is_shown_ && done < 1 && clock_.seconds() > 1) {
      reporter_.note(title_);
      reporter_.progress(0);
      is_shown_ = true;
    }
    if (is_shown_ && done > 0) reporter_.progress(std::min(done, 1.0));
    if (done < 1) stop_if_asked(comm_, reporter_, title_);
  }

 private:
  Communicator comm_;
  cases::Reporter reporter_;
  std::string title_;
  Stopwatch clock_;
  bool is_shown_ = false;
};

}  // namespace kordis::detail
