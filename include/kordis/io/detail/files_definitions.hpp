#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "kordis/io/detail/files.hpp"

namespace kordis::detail {

KORDIS_ONCE Path companion_file(Path const& path, std::string const& extension) {
  if (lowercase_extension(path) == extension) return path;
  Path const usual = Path(path).replace_extension(extension);
  std::error_code unreadable;
  if (std::filesystem::exists(usual, unreadable)) return usual;
  for (auto const& entry : std::filesystem::directory_iterator(folder_of(path), unreadable)) {
    if (entry.path().stem() == path.stem() && lowercase_extension(entry.path()) == extension) {
      return Path(path).replace_extension(entry.path().extension());
    }
  }
  return usual;
}

KORDIS_ONCE Path resolved_path(Path const& path) {
  std::error_code error;
  auto const resolved =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path.lexically_normal() : resolved;
}

}  // namespace kordis::detail
