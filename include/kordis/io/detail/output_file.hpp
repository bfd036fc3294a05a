#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

/// Writes under a temporary name. Only `commit` gives the file its real one, so that a failed run
/// leaves any earlier file whole.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;
  ~OutputFile();

  OutputFile& operator<<(std::string_view bytes) {
    buffer_ += bytes;
    return flush_if_full();
  }

  /// Numbers get the fewest digits that read back exactly.
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  OutputFile& operator<<(Number value) {
    if constexpr (std::is_same_v<Number, char>) {
      buffer_ += value;
      return flush_if_full();
    } else {
      std::array<char, 32> digits{};
      char const* const end =
          std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
      return *this << std::string_view(digits.data(), end - digits.data());
    }
  }

  /// For a library that writes the file itself. Empty for a pipe or a device.
  Path const& temporary() const { return temporary_; }
  /// Takes the disk's room for so many bytes, which the file then has at least.
  void reserve(std::int64_t bytes);

  /// Puts all bytes on the disk, still under the temporary name. Files that belong together are
  /// all finished before any is committed.
  void finish();

  /// After a power cut the name holds either the whole old file or the whole new one.
  void commit();

 private:
  [[noreturn]] void fail() const;

  void flush();

  OutputFile& flush_if_full() {
    if (buffer_.size() >= std::size_t{1} << 20U) flush();
    return *this;
  }

  /// Makes the new name last. Not every file system can, and the data is safe by now.
  void sync_folder() const;

  Path path_;
  Path temporary_;
  File file_;
  std::string buffer_;
};

KORDIS_ONCE void require_not_the_input(Path const& output, Path const& input);

/// Finds out before a long run whether `output` can be written, and that it is not `input`.
KORDIS_ONCE void require_writable(Path const& output, Path const& input = {});

/// Finds out before a long run whether the disk has room for at least this much.
KORDIS_ONCE void require_disk_space(Path const& output, double bytes);

KORDIS_ONCE void make_folder(Path const& folder);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/output_file_definitions.hpp"
#endif
