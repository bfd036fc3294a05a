#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// Empty if it cannot be read. The record of a run does not hear of it.
inline std::string content_if_any(Path const& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

/// Sleeps until `is_done`, and now and then tells `waiting` how many seconds have passed.
inline void wait_until(std::function<bool()> const& is_done,
                       std::function<void(int)> const& waiting) {
  constexpr int interval_s = 15;
  auto const start = std::chrono::steady_clock::now();
  for (int due_s = interval_s; !is_done();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (std::chrono::steady_clock::now() - start < std::chrono::seconds(due_s)) continue;
    waiting(due_s);
    due_s += interval_s;
  }
}

struct ProcessResult {
  bool started = false;
  int status = -1;     ///< -1 unless it ended by itself
  std::string output;  ///< what it printed
  std::string errors;  ///< what it complained of, or why it did not start or end
};

/// Runs a program without a shell, and keeps what it prints in files of `folder`. A `setting`,
/// NAME=VALUE, comes before this process' environment.
inline ProcessResult run_process(std::vector<std::string> words, Path const& folder,
                                 std::function<void(int)> const& waiting,
                                 std::string setting = "") {
  std::vector<char*> variables;
  if (!setting.empty()) variables.push_back(setting.data());
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  variables.push_back(nullptr);
  std::vector<char*> arguments(words.size() + 1, nullptr);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();
  Path const output = folder / "output.txt";
  Path const errors = folder / "errors.txt";
  constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), writing, 0666);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), writing, 0666);
  pid_t child = 0;
  int const refusal =
      posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&files);
  if (refusal != 0) return {false, -1, "", std::generic_category().message(refusal)};

  int status = 0;
  wait_until([&] { return waitpid(child, &status, WNOHANG) != 0; }, waiting);
  ProcessResult result{true, WIFEXITED(status) ? WEXITSTATUS(status) : -1, content_if_any(output),
                       content_if_any(errors)};
  if (WIFSIGNALED(status))
    result.errors = text("it was stopped by signal ", WTERMSIG(status), "\n", result.errors);
  return result;
}

}  // namespace kordis::detail
