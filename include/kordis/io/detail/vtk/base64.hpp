#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kordis::detail {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string out((bytes.size() + 2) / 3 * 4, '=');
  char* digit = out.data();
  auto const byte = [&](std::size_t at) { return unsigned{static_cast<unsigned char>(bytes[at])}; };
  auto const put = [&](unsigned bits, std::size_t count) {
    for (unsigned k = 0; k < count; ++k) *digit++ = base64_digits[(bits >> (18 - 6 * k)) & 63U];
  };
  std::size_t at = 0;
  for (; at + 3 <= bytes.size(); at += 3)
    put(byte(at) << 16U | byte(at + 1) << 8U | byte(at + 2), 4);
  if (std::size_t const rest = bytes.size() - at; rest > 0) {
    put(byte(at) << 16U | (rest == 2 ? byte(at + 1) << 8U : 0), rest + 1);
  }
  return out;
}

/// Hands out bytes that are stored raw or in base64. VTK encodes a header apart from its data, so
/// padding may stand anywhere.
class ByteStream {
 public:
  ByteStream(std::string_view source, bool base64) : source_(source), base64_(base64) {}

  std::size_t source_left() const { return source_.size(); }

  /// The next `count` bytes, valid until the next call; fewer if the data ends or is damaged.
  std::string_view take(std::size_t count) {
    count = std::min(count, source_.size());
    if (!base64_) {
      auto const bytes = source_.substr(0, count);
      source_.remove_prefix(count);
      return bytes;
    }
    static auto const values = digit_values();
    decoded_.resize(count);
    char* const out = decoded_.data();
    unsigned bits = bits_;
    unsigned held = held_;
    std::size_t done = 0;
    std::size_t at = 0;
    for (; done < count && at < source_.size(); ++at) {
      unsigned const value = values[static_cast<unsigned char>(source_[at])];
      if (value < 64) {
        bits = bits << 6U | value;
        held += 6;
        if (held < 8) continue;
        held -= 8;
        out[done++] = static_cast<char>(bits >> held);
      } else if (value == padding) {
        held = 0;
      } else if (value == invalid) {
        break;
      }
    }
    bits_ = bits;
    held_ = held;
    source_.remove_prefix(at);
    return {out, done};
  }

 private:
  enum : std::uint8_t { padding = 64, space, invalid };

  static std::array<std::uint8_t, 256> digit_values() {
    std::array<std::uint8_t, 256> values{};
    values.fill(invalid);
    for (std::uint8_t k = 0; k < 64; ++k) values[static_cast<unsigned char>(base64_digits[k])] = k;
    for (unsigned char const c : {' ', '\t', '\r', '\n'}) values[c] = space;
    values['='] = padding;
    return values;
  }

  std::string_view source_;
  bool base64_;
  std::string decoded_;
  unsigned bits_ = 0;
  unsigned held_ = 0;
};

}  // namespace kordis::detail
