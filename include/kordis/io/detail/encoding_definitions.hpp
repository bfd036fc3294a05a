#pragma once

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"
#include "kordis/io/detail/encoding.hpp"

namespace kordis::detail {

struct ByteOrderMark {
  char const* encoding = nullptr;
  std::int32_t length = 0;

  explicit ByteOrderMark(std::string_view content) {
    content = content.substr(0, 8);
    UErrorCode status = U_ZERO_ERROR;
    encoding = ucnv_detectUnicodeSignature(
        content.data(), static_cast<std::int32_t>(content.size()), &length, &status);
  }
};

/// ICU counts in 32 bits, so it gets a piece at a time.
inline std::string converted_to_utf8(std::string_view bytes, char const* encoding, bool is_xml,
                                     std::string const& source) {
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  UErrorCode status = U_ZERO_ERROR;
  Converter const from(ucnv_open(encoding, &status), ucnv_close);
  Converter const to(ucnv_open("UTF-8", &status), ucnv_close);
  if (is_xml) {
    ucnv_setToUCallBack(from.get(), UCNV_TO_U_CALLBACK_ESCAPE, UCNV_ESCAPE_XML_DEC, nullptr,
                        nullptr, &status);
  }
  std::array<UChar, 1024> pivot{};
  UChar* pivot_first = pivot.data();
  UChar* pivot_last = pivot.data();
  std::array<char, 4096> piece{};
  std::string utf8;
  char const* const end = bytes.data() + bytes.size();
  for (char const* next = bytes.data();
       (next != end && U_SUCCESS(status) != 0) || status == U_BUFFER_OVERFLOW_ERROR;) {
    status = U_ZERO_ERROR;
    char* filled = piece.data();
    char const* const last = next + std::min<std::ptrdiff_t>(end - next, 1 << 20);
    // Half a character at the end of a file is a line end that a script appended.
    bool const flush = is_xml && last == end;
    ucnv_convertEx(to.get(), from.get(), &filled, piece.data() + piece.size(), &next, last,
                   pivot.data(), &pivot_first, &pivot_last, pivot.data() + pivot.size(), UBool{0},
                   static_cast<UBool>(flush), &status);
    utf8.append(piece.data(), filled);
  }
  if (U_FAILURE(status) != 0) {
    throw InputError(text(source, ": cannot decode ", encoding, " (", u_errorName(status),
                          "); save it as UTF-8"));
  }
  return utf8;
}

KORDIS_ONCE std::size_t byte_order_mark_length(std::string_view content) {
  return ByteOrderMark(content).length;
}

KORDIS_ONCE std::string decoded_text(std::string content, std::string const& file) {
  char const* const encoding = ByteOrderMark(content).encoding;
  if (encoding == nullptr) return content;
  if (ucnv_compareNames(encoding, "UTF-8") != 0)
    content = converted_to_utf8(content, encoding, /*is_xml=*/false, file);
  content.erase(0, byte_order_mark_length(content));
  return content;
}

KORDIS_ONCE std::string xml_in_utf8(std::string_view escaped) {
  return converted_to_utf8(escaped, "UTF-8", /*is_xml=*/true, "a name");
}

}  // namespace kordis::detail
