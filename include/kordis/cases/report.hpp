#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::cases {

/// The figures of a job. It is complete on rank 0.
using Summary = nlohmann::ordered_json;

/// How a job speaks, as the library never prints. Only what rank 0 hears is complete.
struct Reporter {
  /// Gets each line of the job's account of its work.
  std::function<void(std::string const&)> note = [](std::string const&) {};
  /// Gets each doubt about the input or the results.
  std::function<void(std::string const&)> warning = [](std::string const&) {};
  /// Gets the share of a long piece of work that is done: 0 at its start and 1 at its end.
  std::function<void(double fraction_done)> progress = [](double) {};
  /// Asked on every rank during long work that has nothing to save, such as prepacing. If it is
  /// true on any rank, the work is given up. A run of tissue sets it from its own options.
  std::function<bool()> should_stop = {};
};

/// Throws an `InputError` unless `path` can be written and is not `input`, or a `RunError` if the
/// disk is full, so that a long run can ask first. Leaves no file. Not collective.
KORDIS_ONCE void check_output(std::filesystem::path const& path,
                              std::filesystem::path const& input = {});

/// Whether the names `a` and `b` lead to one file, which need not exist yet.
KORDIS_ONCE bool is_same_file(std::filesystem::path const& a, std::filesystem::path const& b);

/// Writes `summary` to `path` as JSON, in which NaN is `null`. Throws an `InputError` if the file
/// cannot be made, and a `RunError` if the disk fails. Not collective.
KORDIS_ONCE void write_summary(std::filesystem::path const& path, Summary const& summary);

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/report_definitions.hpp"
#endif
