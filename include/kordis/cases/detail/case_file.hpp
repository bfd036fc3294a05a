#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/case_table.hpp"
#include "kordis/cases/detail/toml.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

/// Applies "table.key=value". An entry of `[[list]]` is `list.0.key` or `list[0].key`, or just
/// `list.key` if there is one.
KORDIS_ONCE void apply_override(toml::table& root, std::string const& setting);

KORDIS_ONCE toml::table parse_case(std::string content, std::string const& file,
                                   std::vector<std::string> const& overrides);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/case_file_definitions.hpp"
#endif
