#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/checkpoint/trace_log.hpp"

namespace kordis::detail {

inline constexpr char const* last_checkpoint_name = "checkpoint.kordis";

inline std::string checkpoint_name(double time_ms) {
  std::array<char, 32> digits{};
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), time_ms,
                                  std::chars_format::general, 12)
                        .ptr;
  return "checkpoint-" + std::string(digits.data(), end) + "ms.kordis";
}

/// Gives a finished checkpoint a second name; in one step, and without a copy where there are
/// links.
inline void also_name(Path const& file, Path const& name) {
  Path const temporary = name.string() + ".link.part";
  std::error_code error;
  std::filesystem::create_hard_link(file, temporary, error);
  if (error)
    std::filesystem::copy_file(file, temporary, std::filesystem::copy_options::overwrite_existing,
                               error);
  if (!error) std::filesystem::rename(temporary, name, error);
  if (!error) return;
  std::error_code ignored;
  std::filesystem::remove(temporary, ignored);
  throw RunError(text(name.string(), ": cannot write: ", error.message()));
}

/// The checkpoint to start from, if any. `resumed` is the folder of a run that resumes.
inline Path starting_checkpoint(std::optional<Path> const& resumed, Path from,
                                cases::Reporter const& reporter) {
  std::error_code absent;
  if (resumed && std::filesystem::exists(*resumed / last_checkpoint_name, absent))
    return *resumed / last_checkpoint_name;
  if (std::filesystem::is_directory(from, absent)) from /= last_checkpoint_name;
  if (resumed && from.empty())
    reporter.warning(resumed->string() +
                     " has no checkpoint, so the run starts from the beginning");
  return from;
}

/// The time in a name that `checkpoint_name` gave.
inline std::optional<double> time_in_checkpoint_name(std::string const& name) {
  double time_ms = 0;
  std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), time_ms);
  if (name != checkpoint_name(time_ms)) return std::nullopt;
  return time_ms;
}

/// With its log of traces, if it has one.
inline void rename_checkpoint(Path const& from, Path const& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error) throw RunError(text(from.string(), ": cannot set aside: ", error.message()));
  std::filesystem::rename(trace_log_of(from), trace_log_of(to), error);
}

/// Renames checkpoint*.kordis to checkpoint-previous*.kordis. One that has that name gets a number,
/// unless it is `source`. Returns the new names in words.
inline std::string set_aside_checkpoint(Path const& file, Path const& source) {
  auto const stem = file.stem().string().insert(std::string_view("checkpoint").size(), "-previous");
  Path aside = file.parent_path() / (stem + ".kordis");
  Path numbered = aside;
  for (int k = 2; file_exists(numbered); ++k)
    numbered = file.parent_path() / text(stem, "-", k, ".kordis");
  if (resolved_path(aside) == resolved_path(source)) aside = numbered;
  if (aside != numbered) rename_checkpoint(aside, numbered);
  rename_checkpoint(file, aside);
  return aside.string() + (aside == numbered ? "" : ", and an older one as " + numbered.string());
}

/// Another run's checkpoints must neither pass for this one's nor be lost to a forgotten flag, so
/// none is ever removed. A run that resumes keeps those up to its time, and a branch its `source`.
inline void set_aside_checkpoints(Path const& folder, Path const& source,
                                  std::optional<double> resumed_at_ms,
                                  cases::Reporter const& reporter) {
  std::vector<Path> others;
  std::error_code absent;
  for (auto const& entry : std::filesystem::directory_iterator(folder, absent)) {
    auto const time_ms = time_in_checkpoint_name(entry.path().filename().string());
    if (time_ms && *time_ms > resumed_at_ms.value_or(0) &&
        resolved_path(entry.path()) != resolved_path(source))
      others.push_back(entry.path());
  }
  std::sort(others.begin(), others.end());
  for (auto const& file : others)
    reporter.warning(file.string() + " is set aside as " + set_aside_checkpoint(file, source));
  if (resumed_at_ms || !file_exists(folder / last_checkpoint_name)) return;
  reporter.warning("without --resume, the folder's checkpoint is set aside as " +
                   set_aside_checkpoint(folder / last_checkpoint_name, source));
}

}  // namespace kordis::detail
