#pragma once

#include <array>
#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/output_file.hpp"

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

/// Removes what a killed run left half written.
inline void remove_partial_files(Path const& folder, std::vector<std::string> const& stems) {
  std::error_code absent;
  for (auto const& entry : std::filesystem::directory_iterator(folder, absent)) {
    for (auto const& stem : stems) {
      if (entry.path().extension() == ".part" &&
          entry.path().filename().string().rfind(stem, 0) == 0)
        std::filesystem::remove(entry.path(), absent);
    }
  }
}

/// Makes sure that the results can be written, and would replace none of `inputs`.
inline void prepare_folder(Path const& folder, std::vector<Path> const& inputs) {
  make_folder(folder);
  remove_partial_files(folder, {"checkpoint", "activation.", "probes.", "ecg.", "voltage.",
                                "summary.", "apd.", "last_activation."});
  remove_partial_files(folder / "series", {"V_", "mesh."});
  for (char const* name : {"activation.vtu", "probes.csv", "ecg.csv", "summary.json"}) {
    for (auto const& input : inputs) require_writable(folder / name, input);
  }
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

/// Another run's checkpoint must be neither resumed as this one's nor lost to a forgotten flag.
inline void set_aside_checkpoint(Path const& folder, cases::Reporter const& reporter) {
  std::error_code absent;
  Path const aside = folder / "checkpoint-previous.kordis";
  std::filesystem::rename(folder / last_checkpoint_name, aside, absent);
  if (absent) return;
  // Renaming does nothing if both are links to one file.
  std::filesystem::remove(folder / last_checkpoint_name, absent);
  reporter.warning("without --resume, the folder's checkpoint is set aside as " + aside.string());
}

}  // namespace kordis::detail
