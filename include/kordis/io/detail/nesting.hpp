#pragma once

// Parsers, and the copying and printing of what they give, recurse once for each level. So text is
// measured before it is parsed.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

inline constexpr int max_nesting = 64;

/// The place just after the next `mark` from `at` on, or else the end.
inline std::size_t end_of_next(std::string_view content, std::size_t at, std::string_view mark) {
  std::size_t const found = content.find(mark, at);
  return found == std::string_view::npos ? content.size() : found + mark.size();
}

/// The place just after the string that opens at `at`. Only TOML has those of three quotes.
inline std::size_t end_of_string(std::string_view content, std::size_t at) {
  char const quote = content[at];
  std::string const three(3, quote);
  std::size_t const width = content.substr(at, 3) == three ? 3 : 1;
  for (at += width; at < content.size(); ++at) {
    if (quote == '"' && content[at] == '\\') {
      ++at;
    } else if (content.substr(at, width) == std::string_view(three).substr(0, width)) {
      return width == 1 ? at + 1 : std::min(content.find_first_not_of(quote, at), content.size());
    }
  }
  return content.size();
}

/// Where TOML, or JSON with or without comments, passes the limit by its brackets or by the parts
/// of a dotted key; `npos` if it does not.
inline std::size_t first_too_deep(std::string_view content) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t at = 0; at < content.size();) {
    char const c = content[at];
    if (c == '"' || c == '\'') {
      at = end_of_string(content, at);
    } else if (c == '#' || content.substr(at, 2) == "//") {
      at = std::min(content.find_first_of("\r\n", at), content.size());
    } else if (content.substr(at, 2) == "/*") {
      at = end_of_next(content, at + 2, "*/");
    } else {
      if (c == '[' || c == '{') ++brackets;
      if (c == ']' || c == '}') brackets = std::max(brackets - 1, 0);
      if (c == '.') ++dots;
      if (c == ',' || c == '=' || c == '\n') dots = 0;
      if (brackets > max_nesting || dots >= max_nesting) return at;
      ++at;
    }
  }
  return std::string_view::npos;
}

inline std::string too_deep() {
  return text("is nested more deeply than the limit of ", max_nesting, " levels");
}

/// For TOML and JSON.
inline void require_shallow(std::string_view content, std::string const& file) {
  std::size_t const at = first_too_deep(content);
  if (at == std::string_view::npos) return;
  auto const before = content.substr(0, at);
  throw InputError(
      text(file, ":", 1 + std::count(before.begin(), before.end(), '\n'), ": ", too_deep()));
}

}  // namespace kordis::detail
