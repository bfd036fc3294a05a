#pragma once

// VTK's arrays as text or bytes, for the XML and the legacy format.

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

/// Calls `visit` with a value of the type that the XML format calls `type`, if there is one.
template <class Visit>
bool visit_vtk_type(std::string_view type, Visit const& visit) {
  auto const is = [&](std::string_view name, auto value) {
    if (type == name) visit(value);
    return type == name;
  };
  return is("Float64", double{}) || is("Float32", float{}) || is("Int64", std::int64_t{}) ||
         is("UInt64", std::uint64_t{}) || is("Int32", std::int32_t{}) ||
         is("UInt32", std::uint32_t{}) || is("Int16", std::int16_t{}) ||
         is("UInt16", std::uint16_t{}) || is("Int8", std::int8_t{}) || is("UInt8", std::uint8_t{});
}

/// `refuse` is called with a value that a `T` cannot hold, and must throw.
template <class T, class Stored, class Refuse>
std::vector<T> values_from_bytes(std::string_view bytes, bool swap, Refuse const& refuse) {
  std::vector<T> values(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto const value = from_bytes<Stored>(&bytes[i * sizeof(Stored)], swap);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, Stored>) {
      if (!is_whole<T>(static_cast<double>(value))) refuse(static_cast<double>(value));
    }
    values[i] = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): Int8 holds numbers
  }
  return values;
}

template <class T>
std::vector<T> values_from_text(Scanner& in, std::size_t count) {
  std::vector<T> values(in.checked_count(count, 1, "values"));
  for (auto& value : values)
    value = in.number<T>(std::is_integral_v<T> ? "an integer" : "a number");
  return values;
}

}  // namespace kordis::detail
