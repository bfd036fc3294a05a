#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <string_view>

namespace driver {

/// Whether a run should stop: after SIGTERM or SIGUSR1, or once --max-walltime has passed.
class StopRequest {
 public:
  /// From here on the two signals no longer end the process.
  StopRequest() {
    struct sigaction action {};
    action.sa_handler = [](int) { signalled_ = 1; };
    action.sa_flags = SA_RESTART;
    for (int const signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  }

  /// `effect` begins the option's help.
  void add_option(CLI::App& app, std::string const& effect) {
    app.add_option("--max-walltime")
        ->description(effect + ": seconds, 90m, 2h or 23:50:00")
        ->type_name("TIME")
        ->each([this](std::string const& time) { walltime_s_ = seconds_in(time); });
  }

  bool is_made() const {
    std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start_;
    return signalled_ != 0 || (walltime_s_ && taken.count() >= *walltime_s_);
  }

 private:
  static double seconds_in(std::string const& time) {
    double seconds = 0;
    char const* at = time.data();
    char const* const end = at + time.size();
    for (int fields = 1; fields <= 3; ++fields) {
      double field = 0;
      auto const read = std::from_chars(at, end, field);
      if (read.ec != std::errc() || !(field >= 0)) break;
      seconds = 60 * seconds + field;
      std::string_view const rest(read.ptr, end - read.ptr);
      if (rest.empty() || (fields == 1 && rest == "s")) return seconds;
      if (fields == 1 && (rest == "m" || rest == "h")) return seconds * (rest == "m" ? 60 : 3600);
      if (rest[0] != ':') break;
      at = read.ptr + 1;
    }
    throw CLI::ValidationError("'" + time + "' is no time like 600, 90m, 2h or 23:50:00");
  }

  static inline volatile std::sig_atomic_t signalled_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<double> walltime_s_;
};

}  // namespace driver
