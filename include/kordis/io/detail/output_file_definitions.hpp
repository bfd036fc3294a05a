#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kordis/io/detail/commit_watcher.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis::detail {

KORDIS_ONCE OutputFile::OutputFile(Path path) : path_(std::move(path)) {
  std::error_code ignored;
  auto const status = std::filesystem::status(path_, ignored);
  if (std::filesystem::is_directory(status)) throw InputError(path_.string() + ": is a folder");
  // Renaming over a link, a pipe or a device such as /dev/stdout would replace it.
  if (std::filesystem::is_regular_file(status)) path_ = std::filesystem::canonical(path_);
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    temporary_ = text(path_.string(), ".", getpid(), ".part");
  }
  file_.reset(std::fopen((temporary_.empty() ? path_ : temporary_).c_str(), "wb"));
  if (!file_) throw InputError(text(path_.string(), ": cannot write: ", last_error()));
}

KORDIS_ONCE OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

KORDIS_ONCE void OutputFile::reserve(std::int64_t bytes) {
  errno = posix_fallocate(fileno(file_.get()), 0, bytes);
  if (errno != 0) fail();
}

KORDIS_ONCE void OutputFile::finish() {
  if (!file_) return;
  flush();
  if (std::fflush(file_.get()) != 0) fail();
  // EINVAL is a pipe, or a file system that cannot sync.
  if (fsync(fileno(file_.get())) != 0 && errno != EINVAL) fail();
  if (std::fclose(file_.release()) != 0) fail();
  buffer_.shrink_to_fit();
}

KORDIS_ONCE void OutputFile::commit() {
  finish();
  if (temporary_.empty()) return;
  if (commit_watcher != nullptr) (*commit_watcher)(temporary_, path_);
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
  sync_folder();
  if (file_listener != nullptr) file_listener->written(path_);
}

KORDIS_ONCE void OutputFile::fail() const {
  throw RunError(text(path_.string(), ": cannot write: ", last_error()));
}

KORDIS_ONCE void OutputFile::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size()) fail();
  buffer_.clear();
}

KORDIS_ONCE void OutputFile::sync_folder() const {
  int const folder = open(folder_of(path_).c_str(), O_RDONLY);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

KORDIS_ONCE void require_not_the_input(Path const& output, Path const& input) {
  std::error_code absent;
  if (std::filesystem::equivalent(output, input, absent)) {
    throw InputError(output.string() + ": the output would overwrite the input");
  }
}

KORDIS_ONCE void require_writable(Path const& output, Path const& input) {
  require_not_the_input(output, input);
  std::error_code absent;
  if (std::filesystem::is_other(output, absent)) return;
  OutputFile trial(output);
  (trial << '\n').finish();
}

KORDIS_ONCE void require_disk_space(Path const& output, double bytes) {
  std::error_code unknown;
  if (std::filesystem::is_other(output, unknown)) return;
  auto const disk = std::filesystem::space(folder_of(output), unknown);
  // Some network file systems report no size at all.
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.free)) return;
  throw RunError(text(output.string(), ": needs at least ", bytes / 1e6, " MB, and the disk has ",
                      static_cast<double>(disk.free) / 1e6, " MB free"));
}

KORDIS_ONCE void make_folder(Path const& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw InputError(text(folder.string(), ": cannot make the folder: ", error.message()));
}

}  // namespace kordis::detail
