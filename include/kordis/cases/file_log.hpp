#pragma once

#include <filesystem>
#include <set>
#include <string_view>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"

namespace kordis::cases {

/// While it lives, notes each file that Kordis reads or writes on this thread, for a run's record.
/// Not collective: a rank's log has that rank's files.
class FileLog {
 public:
  /// Starts to listen. An earlier log hears nothing until this one ends.
  FileLog();
  FileLog(FileLog const&) = delete;
  FileLog& operator=(FileLog const&) = delete;
  /// Stops listening.
  ~FileLog();

  /// The absolute paths of the files read, but for images, which are read in pieces.
  std::set<std::filesystem::path> const& read() const { return read_; }
  /// The absolute paths of the files written.
  std::set<std::filesystem::path> const& written() const { return written_; }

  /// The `path`, `bytes` and `crc32` of each file read, in the order of reading.
  Summary const& inputs() const { return inputs_; }

 private:
  void add_input(std::filesystem::path const& path, std::string_view content);

  detail::FileListener listener_;
  detail::FileListener const* outer_;
  std::set<std::filesystem::path> read_;
  std::set<std::filesystem::path> written_;
  Summary inputs_ = Summary::array();
};

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/file_log_definitions.hpp"
#endif
