#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/encoding.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

KORDIS_ONCE void require_file_fits(Path const& path, std::uint64_t size) {
  if (size > max_file_bytes) {
    throw InputError(text(path.string(), ": has ", size, " bytes, which is more than the limit of ",
                          max_file_bytes >> 30U, " GiB"));
  }
  constexpr std::uint64_t surely_fits = std::uint64_t{1} << 26U;
  if (size > surely_fits)
    require_memory(path.string() + ": reading it", static_cast<double>(size),
                   "Use a larger machine");
}

KORDIS_ONCE std::string read_file(Path const& path) {
  // Asked first, as opening a pipe would wait for its other end.
  std::error_code error;
  auto const status = std::filesystem::status(path, error);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    throw InputError(text(path.string(), ": not a regular file"));
  }
  File const file(std::fopen(path.c_str(), "rb"));
  if (!file) throw InputError(text(path.string(), ": cannot open: ", last_error()));
  auto const size = std::filesystem::file_size(path, error);
  if (error) throw InputError(text(path.string(), ": cannot read: ", error.message()));
  require_file_fits(path, size);
  std::string content(size, '\0');
  if (std::fread(content.data(), 1, size, file.get()) != size) {
    throw InputError(text(path.string(), ": cannot read: ", last_error()));
  }
  if (file_listener != nullptr) file_listener->read(path, content);
  return content;
}

KORDIS_ONCE std::string read_text_file(Path const& path) {
  return decoded_text(read_file(path), path.string());
}

KORDIS_ONCE NamedText read_named_text(Path const& path) {
  return {path.string(), read_text_file(path)};
}

}  // namespace kordis::detail
