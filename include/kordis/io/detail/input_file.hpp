#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/files.hpp"
#include "kordis/io/detail/limits.hpp"

namespace kordis::detail {

KORDIS_ONCE void require_file_fits(Path const& path, std::uint64_t size);

KORDIS_ONCE std::string read_file(Path const& path);

/// In UTF-8 if it has a byte-order mark, and otherwise as it is.
KORDIS_ONCE std::string read_text_file(Path const& path);

/// A file in memory, with the name that messages give it.
struct NamedText {
  std::string name;
  std::string content;
};

KORDIS_ONCE NamedText read_named_text(Path const& path);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/input_file_definitions.hpp"
#endif
