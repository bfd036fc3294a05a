#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline std::string_view trimmed(std::string_view word) {
  while (!word.empty() && is_space(word.front())) word.remove_prefix(1);
  while (!word.empty() && is_space(word.back())) word.remove_suffix(1);
  return word;
}

/// A piece of a file that is safe to show on a terminal.
inline std::string excerpt(std::string_view bytes) {
  std::string shown(bytes.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + "'";
}

inline bool host_is_big_endian() {
  std::uint16_t const one = 1;
  unsigned char first = 0;
  std::memcpy(&first, &one, 1);
  return first == 0;
}

template <class T>
T from_bytes(char const* bytes, bool swap) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (swap) std::reverse(copy.begin(), copy.end());
  T value;
  std::memcpy(&value, copy.data(), sizeof(T));
  return value;
}

/// Whether a real is a whole number that an `Integer` holds.
template <class Integer = std::int32_t>
bool is_whole(double value) {
  return value >= static_cast<double>(std::numeric_limits<Integer>::min()) &&
         value < std::ldexp(1.0, std::numeric_limits<Integer>::digits) &&
         value == std::floor(value);
}

/// Turns comments, from '#' to the end of the line, into spaces, which keeps every place.
inline void blank_comments(std::string& content) {
  for (auto at = content.find('#'); at != std::string::npos; at = content.find('#', at)) {
    while (at < content.size() && content[at] != '\n' && content[at] != '\r') content[at++] = ' ';
  }
}

/// Reads words, numbers and binary values from a file in memory, and says where it goes wrong.
class Scanner {
 public:
  Scanner(std::string file, std::string_view content) : file_(std::move(file)), content_(content) {}

  /// From here on, places are given in bytes, and `value` reads binary data.
  void use_binary(bool swap_bytes) {
    binary_ = true;
    swap_ = swap_bytes;
    if (!first_byte_) first_byte_ = 0;
  }
  /// For a part of a file, which starts at this byte: places are given in bytes.
  void starts_at_byte(std::size_t byte) { first_byte_ = byte; }
  bool is_binary() const { return binary_; }
  std::size_t remaining() const { return content_.size() - at_; }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    auto const before = content_.substr(0, at_);
    auto const lines = std::max(std::count(before.begin(), before.end(), '\n'),
                                std::count(before.begin(), before.end(), '\r'));
    throw InputError(text(file_,
                          first_byte_ ? text(": byte ", *first_byte_ + at_) : text(":", lines + 1),
                          ": ", parts...));
  }

  bool at_end() {
    while (at_ < content_.size() && is_space(content_[at_])) ++at_;
    return at_ == content_.size();
  }

  bool at_line_end() {
    while (at_ < content_.size() && (content_[at_] == ' ' || content_[at_] == '\t')) ++at_;
    return at_ == content_.size() || is_space(content_[at_]);
  }

  std::string_view word(char const* what) {
    if (at_end()) truncated(what);
    std::size_t const start = at_;
    while (at_ < content_.size() && !is_space(content_[at_])) ++at_;
    return content_.substr(start, at_ - start);
  }

  /// Passes the next word if it is this one, in any letter case. `keyword` is in lower case.
  bool accept(std::string_view keyword) {
    std::size_t const start = at_;
    if (!at_end() && lowercase(word("a word").substr(0, keyword.size() + 1)) == keyword)
      return true;
    at_ = start;
    return false;
  }

  /// Goes to the next row of a table, past empty lines.
  void next_row(char const* what) {
    if (at_end()) truncated(what);
  }

  std::size_t words_left_in_row() {
    std::size_t const start = at_;
    std::size_t words = 0;
    for (; !at_line_end(); ++words) word("a word");
    at_ = start;
    return words;
  }

  /// A number that must stand in this row.
  template <class T>
  T field(char const* what) {
    if (at_line_end() && remaining() > 0) fail("the line ends where ", what, " should be");
    return number<T>(what);
  }

  void end_row() {
    if (!at_line_end()) fail("expected the end of the line, but found ", excerpt(word("")));
  }

  /// Up to the end of the line, which is passed.
  std::string_view rest_of_line() {
    std::size_t const end = std::min(content_.find_first_of("\r\n", at_), content_.size());
    auto const rest = content_.substr(at_, end - at_);
    at_ = std::min(content_.size(), end + (content_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    return trimmed(rest);
  }

  void expect(std::string const& keyword) {
    auto const found = word(keyword.c_str());
    if (found != keyword) fail("expected ", keyword, ", but found ", excerpt(found));
  }

  void skip_past(std::string const& keyword) {
    std::size_t const found = content_.find(keyword, at_);
    at_ = found == std::string_view::npos ? content_.size() : found + keyword.size();
    if (found == std::string_view::npos) truncated(keyword.c_str());
  }

  template <class T>
  T number(char const* what) {
    if (at_end()) truncated(what);
    if constexpr (std::is_integral_v<T> && sizeof(T) >= 4) {
      if (auto const small = small_integer()) return static_cast<T>(*small);
    }
    char const* const last = content_.data() + content_.size();
    T result{};
    auto const [end, error] =
        std::from_chars(content_.data() + at_ + (content_[at_] == '+' ? 1 : 0), last, result);
    if (error != std::errc() || (end != last && !is_space(*end))) return unusual_number<T>(what);
    at_ = end - content_.data();
    return result;
  }

  std::string_view bytes(std::size_t count, char const* what) {
    if (remaining() < count) truncated(what);
    at_ += count;
    return {content_.data() + at_ - count, count};
  }

  template <class T>
  T raw(char const* what) {
    return from_bytes<T>(bytes(sizeof(T), what).data(), swap_);
  }

  template <class T>
  T value(char const* what) {
    return binary_ ? raw<T>(what) : number<T>(what);
  }

  /// Refuses a count that the rest of the file cannot hold, before anything is allocated for it.
  template <class Count>
  std::size_t checked_count(Count count, std::size_t least_bytes_each, char const* what) const {
    if (static_cast<std::uint64_t>(count) > remaining() / least_bytes_each) {
      fail("the header promises ", count, " ", what, ", but only ", remaining(),
           " bytes follow; the file is truncated or damaged");
    }
    return static_cast<std::size_t>(count);
  }

 private:
  /// Most of a mesh's file is integers of a few digits, which need no test for overflow.
  std::optional<std::uint32_t> small_integer() {
    constexpr std::size_t most_digits = 9;
    if (remaining() <= most_digits) return std::nullopt;
    char const* const first = content_.data() + at_;
    std::uint32_t value = 0;
    std::size_t digits = 0;
    for (; digits < most_digits && first[digits] >= '0' && first[digits] <= '9'; ++digits) {
      value = 10 * value + (first[digits] - '0');
    }
    if (!is_space(first[digits])) return std::nullopt;
    at_ += digits;
    return value;
  }

  /// Scripts write integers as 7.0 or 7e+00, and Fortran writes exponents with a D.
  template <class T>
  T unusual_number(char const* what) {
    auto const found = word(what);
    std::string plain = lowercase(found.substr(found[0] == '+' ? 1 : 0));
    std::replace(plain.begin(), plain.end(), 'd', 'e');
    double real = 0;
    char const* const last = plain.data() + plain.size();
    auto const [end, error] = std::from_chars(plain.data(), last, real);
    if (error == std::errc() && end == last) {
      if constexpr (std::is_integral_v<T>) {
        if (is_whole<T>(real)) return static_cast<T>(real);
      } else {
        return static_cast<T>(real);
      }
    }
    if (at_ == content_.size()) truncated(what);
    fail("expected ", what, ", but found ", excerpt(found));
  }

  [[noreturn]] void truncated(char const* what) const {
    if (content_.empty() && !first_byte_) fail("the file is empty");
    fail("the file ends where ", what, " should be; it is truncated");
  }

  std::string file_;
  std::string_view content_;
  std::size_t at_ = 0;
  std::optional<std::size_t> first_byte_;
  bool binary_ = false;
  bool swap_ = false;
};

}  // namespace kordis::detail
