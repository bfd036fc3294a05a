#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

/// Text that a spreadsheet will neither split nor run as a formula.
KORDIS_ONCE std::string csv_text(std::string_view words);

/// Ends a row with numbers. NaN is an empty field.
KORDIS_ONCE void write_csv_numbers(OutputFile& out, std::vector<double> const& values);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/csv_definitions.hpp"
#endif
