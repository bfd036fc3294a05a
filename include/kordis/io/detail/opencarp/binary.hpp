#pragma once

// openCARP's .bpts, .belem and .blon: 1024 bytes of text, and then 32-bit numbers.

#include <array>
#include <cstdint>

#include "kordis/io/detail/opencarp/rows.hpp"

namespace kordis::detail {

/// Passes the header, and returns its first `Count` numbers. The byte order follows them.
template <std::size_t Count>
std::array<std::int64_t, Count> read_carp_header(Scanner& in, std::string const& file) {
  in.starts_at_byte(0);
  auto const bytes = in.bytes(1024, "the header");
  Scanner header(file, bytes.substr(0, bytes.find('\0')));
  header.starts_at_byte(0);
  std::array<std::int64_t, Count> numbers{};
  for (auto& number : numbers) number = header.number<std::int64_t>("a count");
  bool const is_big_endian = !header.at_end() && header.number<int>("the byte order") == 1;
  in.use_binary(is_big_endian != host_is_big_endian());
  return numbers;
}

inline Point read_floats(Scanner& in, char const* what) {
  Point p{};
  for (double& x : p) {
    x = in.raw<float>(what);
    if (!std::isfinite(x)) in.fail(what, " is not finite");
  }
  return p;
}

/// openCARP numbers its types as `carp_types` does. Meshtool of 2019 has no octahedra.
inline CarpElement read_binary_carp_element(Scanner& in, std::size_t points, bool has_octahedra) {
  std::int64_t code = in.raw<std::int32_t>("an element's type");
  if (!has_octahedra && code >= 2) ++code;
  if (code < 0 || code >= carp_types_with_numbers) in.fail("there is no element of type ", code);
  CarpElement element = carp_types[code].element;
  for (int k = 0; k < element.corners; ++k)
    element.points[k] = checked_carp_point(in, in.raw<std::int32_t>("a point's number"), points);
  element.tag = in.raw<std::int32_t>("a tag");
  return element;
}

inline void require_no_more_bytes(Scanner const& in, std::size_t promised, char const* what) {
  if (in.remaining() > 0)
    in.fail(in.remaining(), " bytes follow the ", promised, " ", what, " that there should be");
}

/// Whether the rest of the file is just so many elements under that numbering.
inline bool are_carp_elements(Scanner in, std::size_t count, std::size_t points,
                              bool has_octahedra) {
  try {
    for (; count > 0; --count) read_binary_carp_element(in, points, has_octahedra);
  } catch (InputError const&) {
    return false;
  }
  return in.remaining() == 0;
}

}  // namespace kordis::detail
