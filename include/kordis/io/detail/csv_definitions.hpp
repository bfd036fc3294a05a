#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/io/detail/csv.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string csv_text(std::string_view words) {
  bool const is_formula =
      !words.empty() && std::string_view("=+-@\t\r").find(words[0]) != std::string_view::npos;
  if (!is_formula && words.find_first_of(",\"\r\n") == std::string_view::npos)
    return std::string(words);
  std::string out = is_formula ? "\"'" : "\"";
  for (char const c : words) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

KORDIS_ONCE void write_csv_numbers(OutputFile& out, std::vector<double> const& values) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    std::array<char, 32> digits{};
    char const* const end = std::to_chars(digits.data(), digits.data() + digits.size(), values[k],
                                          std::chars_format::general, 10)
                                .ptr;
    if (!std::isnan(values[k])) out << std::string_view(digits.data(), end - digits.data());
    out << (k + 1 < values.size() ? ',' : '\n');
  }
}

}  // namespace kordis::detail
