#pragma once

#include <chrono>
#include <optional>

#include "driver.hpp"
#include "kordis/cases/monodomain/options.hpp"

namespace driver {

/// What the drivers of tissue share: options, signals, and the status of a run that can be resumed.
class TissueProgram {
 public:
  kordis::cases::MonodomainJob job;

  /// From here on SIGTERM and SIGUSR1 stop a run at a checkpoint.
  TissueProgram();

  void add_options(CLI::App& app);
  kordis::cases::Summary run(Context const& context, kordis::ModelCatalog<> const& models);

  /// From what `driver::main` returned.
  int exit_status(int status) const { return status == 0 && stopped_ ? 3 : status; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> walltime_s_;
  bool stopped_ = false;
};

}  // namespace driver
