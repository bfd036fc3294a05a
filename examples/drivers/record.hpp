#pragma once

// The record of a run. A driver needs no code for it: the settings are its options, and the library
// tells which files it reads and writes.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "kordis/cases/file_log.hpp"

namespace driver {

using kordis::cases::Summary;

/// Numbers, and lists of them, become JSON's own.
inline Summary setting_value(CLI::Option const& option, std::string const& word) {
  if (word.empty() || word == "[]" || word == "{}") return nullptr;
  if (option.get_type_name().rfind("TEXT", 0) == 0) return word;
  // Copying a value recurses once for each level.
  constexpr int most_brackets = 64;
  if (std::count_if(word.begin(), word.end(), [](char c) { return c == '[' || c == '{'; }) >
      most_brackets)
    return word;
  auto const value = Summary::parse(word, nullptr, false);
  return value.is_number() || value.is_array() ? value : Summary(word);
}

/// What was given, or else the default; null leaves the choice to the job.
inline Summary setting_of(CLI::Option& option) {
  if (option.get_items_expected_max() == 0) return option.count() > 0;
  if (option.count() == 0) {
    if (option.get_default_str().empty()) option.capture_default_str();
    return setting_value(option, option.get_default_str());
  }
  auto values = Summary::array();
  for (auto const& word : option.results()) values.push_back(setting_value(option, word));
  return values.size() == 1 ? values.front() : values;
}

/// Every option of the program and of the subcommands that were chosen, by its name.
inline Summary settings_of(CLI::App& app) {
  auto settings = Summary::object();
  for (auto* const option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    settings[option->get_single_name()] = setting_of(*option);
  }
  for (auto* const command : app.get_subcommands()) {
    settings["subcommand"] = command->get_name();
    settings.update(settings_of(*command));
  }
  return settings;
}

/// run.json in the folder that --output names, or else FILE.run.json beside that file or another
/// one written. Empty if the run wrote nothing.
inline std::filesystem::path record_path(Summary const& settings,
                                         kordis::cases::FileLog const& log) {
  if (log.written().empty()) return {};
  auto const option = settings.find("output");
  std::filesystem::path const output =
      option != settings.end() && option->is_string() ? option->get<std::string>() : "";
  std::error_code absent;
  if (std::filesystem::is_directory(output, absent)) return output / "run.json";
  auto beside = *log.written().begin();
  for (auto const& file : log.written()) {
    if (std::filesystem::equivalent(file, output, absent)) beside = file;
  }
  return beside += ".run.json";
}

/// Files that a driver names and the log has not seen, such as images, which are read in pieces.
inline Summary other_inputs(std::vector<std::filesystem::path> const& named,
                            kordis::cases::FileLog const& log) {
  auto inputs = Summary::array();
  for (auto const& file : named) {
    std::error_code absent;
    auto const path = std::filesystem::canonical(file, absent);
    auto const bytes = std::filesystem::file_size(path, absent);
    if (absent || log.read().count(path) + log.written().count(path) > 0) continue;
    inputs.push_back({{"path", path.string()}, {"bytes", bytes}, {"crc32", nullptr}});
  }
  return inputs;
}

inline Summary describe_run(std::string const& program, std::vector<std::string> const& command,
                            Summary const& settings, kordis::cases::FileLog const& log) {
  std::vector<std::string> outputs;
  outputs.reserve(log.written().size());
  for (auto const& file : log.written()) outputs.push_back(file.string());
  std::error_code unknown;
  return {{"program", program},
          {"command", command},
          {"folder", std::filesystem::current_path(unknown).string()},
          {"settings", settings},
          {"inputs", log.inputs()},
          {"outputs", outputs}};
}

}  // namespace driver
