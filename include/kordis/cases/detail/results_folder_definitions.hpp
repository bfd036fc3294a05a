#pragma once

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/cases/detail/results_folder.hpp"

namespace kordis::detail {

inline constexpr char const* file_list_title = "kordis-files 1";
inline constexpr std::array record_names{"summary.json", "run.json"};

/// Whether `name` is `before`, a whole number and `after`.
inline bool is_numbered(std::string_view name, std::string_view before, std::string_view after) {
  std::size_t const end = name.find_first_not_of("0123456789", before.size());
  return name.rfind(before, 0) == 0 && end != std::string_view::npos && end > before.size() &&
         name.substr(end) == after;
}

/// Whether a reader would take a file of this name for a result.
inline bool is_result_name(std::string const& name) {
  constexpr std::array names{"summary.json",    "activation.vtu",   "activation.png",
                             "apd.png",         "voltage.png",      "last_activation.png",
                             "probes.csv",      "probes.png",       "ecg.csv",
                             "ecg.png",         "voltage.xdmf",     "series/mesh.bin",
                             "trace.csv",       "trace.png",        "linescan.csv",
                             "linescan.png",    "sparks.csv",       "state.json",
                             "activation.xdmf", "activation.h5",    "series/mesh.h5",
                             "movie.html",      "phase.vtu",        "phase.png",
                             "frequency.png",   "singularities.csv"};
  return std::count(names.begin(), names.end(), name) > 0 ||
         is_numbered(name, "series/V_", ".bin") || is_numbered(name, "series/frame_", ".h5");
}

inline bool is_checkpoint_name(Path const& name) {
  return name.string().rfind("checkpoint", 0) == 0 &&
         (name.extension() == ".kordis" || name.extension() == ".traces");
}

/// Whether a run that was killed left it half written.
inline bool is_partial_file(std::string const& name) {
  std::string const whole = Path(name).replace_extension().replace_extension().string();
  return (is_result_name(whole) || is_checkpoint_name(whole) || whole == "run.json") &&
         (is_numbered(name, whole + ".", ".part") || name == whole + ".link.part");
}

inline std::int64_t size_of_file(Path const& file) {
  std::error_code absent;
  auto const size = std::filesystem::file_size(file, absent);
  return absent ? -1 : static_cast<std::int64_t>(size);
}

inline bool has_line_with(Path const& file, std::string_view words) {
  if (size_of_file(file) < 0) return false;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.find(words) != std::string::npos) return true;
  }
  return false;
}

KORDIS_ONCE ResultsFolder::ResultsFolder(Path folder, cases::Reporter reporter)
    : folder_(std::move(folder)),
      reporter_(std::move(reporter)),
      was_made_(!file_exists(folder_)),
      watcher_(
          [this](Path const& temporary, Path const& target) { note_commit(temporary, target); }) {
  make_folder(folder_);
  if (!lock_.emplace(folder_).is_held()) {
    reporter_.warning(folder_.string() +
                      ": this file system has no locks, so a second run here would go unnoticed");
  }
  read_list();
  std::error_code ignored;
  for (auto const& name : files()) {
    if (is_partial_file(name)) std::filesystem::remove(folder_ / name, ignored);
  }
  for (std::string const name : record_names) {
    if (is_ours(name)) std::filesystem::rename(folder_ / name, hidden(name), ignored);
  }
}

KORDIS_ONCE ResultsFolder::~ResultsFolder() {
  std::error_code ignored;
  if (has_begun_) {
    commit_watcher = outer_;
    write_list();
    return;
  }
  for (std::string const name : record_names) {
    if (!file_exists(folder_ / name))
      std::filesystem::rename(hidden(name), folder_ / name, ignored);
  }
  lock_.reset();
  if (was_made_) std::filesystem::remove(folder_, ignored);
}

KORDIS_ONCE void ResultsFolder::begin(std::vector<Path> const& inputs,
                                      std::set<std::string> const& continued) {
  std::set<Path> needed;
  for (auto const& input : inputs) needed.insert(resolved_path(input));
  std::error_code ignored;
  if (has_unlisted_run_ && !file_exists(folder_ / "summary.json"))
    std::filesystem::rename(earlier_summary(), folder_ / "summary.json", ignored);
  for (std::string const name : record_names) std::filesystem::remove(hidden(name), ignored);
  bool const was_one_cell = file_exists(folder_ / "linescan.csv");
  std::vector<std::string> strangers;
  for (auto const& name : files()) {
    Path const file = folder_ / name;
    bool const is_listed = is_ours(name);
    if ((!is_listed && !is_result_name(name)) || needed.count(resolved_path(file)) > 0) continue;
    if (continued.count(name) > 0) {
      listed_.emplace(name, size_of_file(file));
    } else if (is_listed && !(has_unlisted_run_ && name == "summary.json")) {
      std::error_code error;
      std::filesystem::remove(file, error);
      if (error) throw InputError(text(file.string(), ": cannot remove: ", error.message()));
    } else if (has_unlisted_run_ && (was_one_cell || name != "state.json")) {
      move_aside(name);
    } else if (strangers.size() < 10) {
      strangers.push_back(name);
    }
  }
  if (std::filesystem::is_directory(std::filesystem::symlink_status(folder_ / "series", ignored)))
    std::filesystem::remove(folder_ / "series", ignored);  // if it is empty
  if (!strangers.empty()) {
    reporter_.warning(text(folder_.string(), " holds files that are named like results, but are ",
                           "not of this run: ", join(strangers)));
  }
  write_list();
  has_begun_ = true;
  outer_ = std::exchange(commit_watcher, &watcher_);
}

KORDIS_ONCE void ResultsFolder::read_list() {
  if (!file_exists(list_file())) {
    bool const has_summary = has_line_with(folder_ / "summary.json", "_steps_per_second\": ");
    if (has_summary) listed_.emplace("summary.json", any_size);
    has_unlisted_run_ =
        has_summary || file_exists(earlier_summary()) || file_exists(folder_ / "checkpoint.kordis");
  }
  // The driver writes this one once the run is over.
  if (has_line_with(folder_ / "run.json", R"("program": "kordis-)"))
    listed_.emplace("run.json", any_size);
  std::ifstream in(list_file());
  std::string name;
  if (!std::getline(in, name) || name != file_list_title) return;
  for (std::int64_t size = 0; in >> size && in.get() == ' ' && std::getline(in, name);)
    listed_.emplace(name, size);
}

/// If this fails, the files count as the user's, which is safe.
KORDIS_ONCE void ResultsFolder::write_list() const {
  std::string lines;
  for (auto const& [name, size] : listed_) {
    auto const now = size_of_file(folder_ / name);
    if (now >= 0 && (size == now || size == any_size)) lines += text(size, " ", name, "\n");
  }
  std::error_code ignored;
  if (lines.empty() && !file_exists(folder_ / "checkpoint.kordis")) {
    std::filesystem::remove(list_file(), ignored);
  } else {
    std::ofstream(list_file()) << file_list_title << '\n' << lines;
  }
}

KORDIS_ONCE std::vector<std::string> ResultsFolder::files() const {
  std::vector<std::string> names;
  std::error_code absent;
  for (std::string const inner : {"", "series/"}) {
    for (auto const& entry : std::filesystem::directory_iterator(folder_ / inner, absent)) {
      if (std::filesystem::is_regular_file(entry.symlink_status(absent)))
        names.push_back(inner + entry.path().filename().string());
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// A file whose size has changed was edited, and is the user's.
KORDIS_ONCE bool ResultsFolder::is_ours(std::string const& name) const {
  return listed_.count({name, any_size}) > 0 ||
         listed_.count({name, size_of_file(folder_ / name)}) > 0;
}

KORDIS_ONCE void ResultsFolder::note_commit(Path const& temporary, Path const& target) {
  // The name of a file that is there already comes without links.
  std::string name = resolved_path(target).lexically_relative(resolved_path(folder_)).string();
  if (resolved_path(folder_of(target)) == resolved_path(folder_ / "series"))
    name = "series/" + target.filename().string();
  if (name.empty() || name.rfind("..", 0) == 0) return;
  if (!file_exists(list_file())) std::ofstream(list_file()) << file_list_title << '\n';
  if (is_checkpoint_name(name)) return;
  if (file_exists(target) && !is_ours(name)) move_aside(name);
  // Drivers add to the summary.
  auto const size = name == "summary.json" ? any_size : size_of_file(temporary);
  listed_.emplace(name, size);
  std::ofstream(list_file(), std::ios::app) << text(size, " ", name, "\n");
}

KORDIS_ONCE void ResultsFolder::move_aside(std::string const& name) {
  if (aside_.empty()) {
    aside_ = folder_ / "previous";
    for (int k = 2; file_exists(aside_); ++k) aside_ = folder_ / text("previous-", k);
    reporter_.warning(text((folder_ / name).string(), " may be yours, so it is moved to ",
                           aside_.string(), ", with any other such file that is in the way"));
  }
  make_folder(folder_of(aside_ / name));
  std::error_code error;
  std::filesystem::rename(folder_ / name, aside_ / name, error);
  if (error) throw RunError(text((folder_ / name).string(), ": cannot move: ", error.message()));
  listed_.erase({name, any_size});
}

}  // namespace kordis::detail
