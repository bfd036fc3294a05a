#pragma once

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

#include "kordis/cases/report.hpp"

namespace driver {

/// Notes go to standard output; warnings and progress go to standard error.
class Console {
 public:
  enum class Progress { bar, lines, none };

  Console(bool quiet, Progress progress)
      : quiet_(quiet), progress_(quiet ? Progress::none : progress) {}
  Console(Console const&) = delete;
  Console& operator=(Console const&) = delete;
  ~Console() { end_bar(); }

  kordis::cases::Reporter reporter() {
    kordis::cases::Reporter made;
    made.note = [this](std::string const& note) {
      end_bar();
      if (!quiet_) std::cout << note << std::endl;
    };
    made.warning = [this](std::string const& warning) {
      end_bar();
      std::cerr << "warning: " << warning << std::endl;
    };
    made.progress = [this](double done) { show(done); };
    return made;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void end_bar() {
    if (bar_is_open_) std::cerr << std::endl;
    bar_is_open_ = false;
  }

  void show(double done) {
    auto const now = Clock::now();
    auto const since = [&](Clock::time_point then) {
      return std::chrono::duration<double>(now - then).count();
    };
    if (done == 0) {
      end_bar();
      start_ = shown_ = now;
      tenth_ = 0;
    }
    bool const is_bar = progress_ == Progress::bar;
    int const tenth = static_cast<int>(10 * done);
    bool const due =
        is_bar ? since(shown_) > 0.1 : (tenth > tenth_ && since(shown_) > 1) || since(shown_) > 60;
    if (progress_ == Progress::none || done == 0 || !(due || done == 1)) return;
    shown_ = now;
    tenth_ = tenth;

    constexpr int width = 30;
    auto const filled = static_cast<std::size_t>(width * done);
    double const elapsed = since(start_);
    auto const seconds = static_cast<long>(done < 1 ? elapsed * (1 - done) / done : elapsed);
    std::ostringstream line;
    if (is_bar)
      line << "\r[" << std::string(filled, '#') << std::string(width - filled, '.') << "] ";
    line << (is_bar ? "" : "progress: ") << std::setw(3) << static_cast<int>(100 * done) << "%  "
         << seconds / 60 << ':' << std::setw(2) << std::setfill('0') << seconds % 60
         << (done < 1 ? " left" : " taken") << (is_bar ? "   " : "\n");
    std::cerr << line.str() << std::flush;
    bar_is_open_ = is_bar;
  }

  bool quiet_;
  Progress progress_;
  bool bar_is_open_ = false;
  int tenth_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace driver
