#pragma once

// The samples of a long run, beside its checkpoint: a line with the format's name and version, and
// lines of JSON. It only grows, and a checkpoint has the length and CRC-32 of the part that it
// uses.

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

inline constexpr std::string_view trace_log_title = "kordis-traces 1\n";

inline Path trace_log_of(Path checkpoint) { return checkpoint.replace_extension(".traces"); }

class TraceLogWriter {
 public:
  /// Replaces the file.
  explicit TraceLogWriter(Path path) : path_(std::move(path)) {
    OutputFile out(path_);
    (out << trace_log_title).commit();
    count(trace_log_title);
    file_.reset(std::fopen(path_.c_str(), "ab"));
    if (!file_) fail();
  }

  /// Puts a line on the disk, and returns what a checkpoint needs to find all lines so far.
  nlohmann::ordered_json append(nlohmann::ordered_json const& part) {
    auto const line =
        part.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
    if (std::fwrite(line.data(), 1, line.size(), file_.get()) != line.size() ||
        std::fflush(file_.get()) != 0 || (fsync(fileno(file_.get())) != 0 && errno != EINVAL))
      fail();
    count(line);
    return {{"bytes", bytes_}, {"crc32", sum_.value()}};
  }

 private:
  void count(std::string_view bytes) {
    sum_.add(bytes.data(), bytes.size());
    bytes_ += bytes.size();
  }

  [[noreturn]] void fail() const {
    throw RunError(text(path_.string(), ": cannot write: ", last_error()));
  }

  Path path_;
  File file_;
  Checksum sum_;
  std::uint64_t bytes_ = 0;
};

/// The lines that `extent` stands for; nothing if the file is gone, damaged or another run's.
inline std::optional<std::string> read_trace_log(Path const& path,
                                                 nlohmann::ordered_json const& extent) {
  auto const bytes = extent.at("bytes").get<std::uint64_t>();
  std::error_code absent;
  if (std::filesystem::file_size(path, absent) < bytes || absent) return std::nullopt;
  std::string content(bytes, '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), static_cast<std::streamsize>(bytes));
  if (content.rfind(trace_log_title, 0) != 0 || extent.at("crc32") != checksum_of(content))
    return std::nullopt;
  return content.substr(trace_log_title.size());
}

}  // namespace kordis::detail
