#pragma once

#include <zlib.h>

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string_view>
#include <vector>

#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

class Checksum {
 public:
  void add(void const* bytes, std::size_t count) {
    if (count > 0) crc_ = crc32_z(crc_, static_cast<Bytef const*>(bytes), count);
  }
  /// As if `count` more bytes with this checksum were added.
  void append(std::uint32_t crc, std::size_t count) {
    crc_ = crc32_combine(crc_, crc, static_cast<z_off_t>(count));
  }
  void add_value(std::int64_t value) { add(&value, sizeof value); }
  std::uint32_t value() const { return static_cast<std::uint32_t>(crc_); }

 private:
  uLong crc_ = 0;
};

inline std::uint32_t checksum_of(std::string_view bytes) {
  Checksum sum;
  sum.add(bytes.data(), bytes.size());
  return sum.value();
}

/// Empty unless it is a regular file that can be read.
inline std::optional<std::uint32_t> checksum_of_file(Path const& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
  File const file(std::fopen(path.c_str(), "rb"));
  if (!file) return std::nullopt;
  Checksum sum;
  std::vector<char> piece(std::size_t{1} << 16U);
  for (std::size_t count = piece.size(); count == piece.size();) {
    count = std::fread(piece.data(), 1, piece.size(), file.get());
    sum.add(piece.data(), count);
  }
  return sum.value();
}

}  // namespace kordis::detail
