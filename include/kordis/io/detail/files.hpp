#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

using Path = std::filesystem::path;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline std::string last_error() { return std::generic_category().message(errno); }

/// Hears of each file that this thread reads or commits, while a `cases::FileLog` lives.
struct FileListener {
  std::function<void(Path const&, std::string_view content)> read;
  std::function<void(Path const&)> written;
};
inline thread_local FileListener const* file_listener = nullptr;

inline Path folder_of(Path const& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

inline std::string lowercase_extension(Path const& path) {
  return lowercase(path.extension().string());
}

/// The file beside `path` that differs only in having this extension, in whatever letter case.
KORDIS_ONCE Path companion_file(Path const& path, std::string const& extension);

/// Absolute and without links, whether or not the file exists yet.
KORDIS_ONCE Path resolved_path(Path const& path);

inline bool file_exists(Path const& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/files_definitions.hpp"
#endif
