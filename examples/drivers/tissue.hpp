#pragma once

#include "driver.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "stop_request.hpp"

namespace driver {

/// --set and --weld.
void add_overrides(CLI::App& app, std::vector<std::string>& overrides);

/// These models, and all solvers of this build.
kordis::cases::Offerings<Exec> offerings(kordis::ModelCatalog<> const& models);

/// What the drivers of tissue share: options, signals, and the status of a run that can be resumed.
class TissueProgram {
 public:
  kordis::cases::MonodomainJob job;

  /// From here on SIGTERM and SIGUSR1 stop a run at a checkpoint.
  TissueProgram();
  TissueProgram(TissueProgram const&) = delete;
  TissueProgram& operator=(TissueProgram const&) = delete;

  void add_options(CLI::App& app);
  kordis::cases::Summary run(Context const& context, kordis::ModelCatalog<> const& models);

  /// From what `driver::main` returned.
  int exit_status(int status) const { return status == 0 && stopped_ ? 3 : status; }

 private:
  StopRequest stop_;
  bool stopped_ = false;
};

}  // namespace driver
