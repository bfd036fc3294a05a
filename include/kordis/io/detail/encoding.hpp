#pragma once

// All that Kordis knows about the encoding of text, which it leaves to ICU.

#include <cstddef>
#include <string>
#include <string_view>

#include "kordis/core/detail/linkage.hpp"

namespace kordis::detail {

/// The bytes of the byte-order mark that starts `content`, or 0.
KORDIS_ONCE std::size_t byte_order_mark_length(std::string_view content);

/// In UTF-8 and without its byte-order mark. Content that has none, which may be binary, stays as
/// it is. Errors name `file`.
KORDIS_ONCE std::string decoded_text(std::string content, std::string const& file);

/// Escaped XML as valid UTF-8. A stray byte becomes a reference to the Latin-1 character it codes.
KORDIS_ONCE std::string xml_in_utf8(std::string_view escaped);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/encoding_definitions.hpp"
#endif
