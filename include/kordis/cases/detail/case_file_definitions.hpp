#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/case_file.hpp"
#include "kordis/io/detail/nesting.hpp"

namespace kordis::detail {

/// A table whose "value" is `written` as TOML or, as shells eat quotes, else as text.
inline toml::table parse_override_value(std::string const& written, std::string const& origin) {
  try {
    return toml::parse("value = " + written, origin);
  } catch (toml::parse_error const&) {
    auto holder = toml::parse("value = ''", origin);
    holder["value"].as_string()->get() = written;
    return holder;
  }
}

KORDIS_ONCE void apply_override(toml::table& root, std::string const& setting) {
  std::string const origin = "--set " + setting;
  std::size_t const equals = setting.find('=');
  std::vector<std::string> path(1);
  for (char const c : trimmed(std::string_view(setting).substr(0, equals))) {
    if (c == '.' || c == '[') {
      path.emplace_back();
    } else if (c != ']') {
      path.back() += c;
    }
  }
  if (equals == std::string::npos || path.size() < 2 ||
      std::count(path.begin(), path.end(), "") > 0) {
    throw InputError(origin + ": expected table.key=value");
  }
  if (path.size() > max_nesting || first_too_deep(setting.substr(equals + 1)) != std::string::npos)
    throw InputError("--set " + excerpt(setting) + "...: " + too_deep());
  toml::table* table = &root;
  for (std::size_t k = 0; k + 1 < path.size(); ++k) {
    path[k] = spelling_in(*table, path[k]);
    if (!table->contains(path[k])) {
      auto made = parse_override_value("{}", origin);
      table->insert(path[k], std::move(*made.get("value")));
    }
    toml::node* node = table->get(path[k]);
    if (auto* const list = node->as_array()) {
      auto const& next = path[k + 1];
      std::size_t index = 0;
      bool const numbered =
          k + 2 < path.size() &&
          std::from_chars(next.data(), next.data() + next.size(), index).ec == std::errc();
      if (numbered ? index >= list->size() : list->size() != 1) {
        throw InputError(text(origin, ": there are ", list->size(), " of [[", path[k],
                              "]]; choose one, counting from 0, as in ", path[k], ".0.key"));
      }
      node = list->get(index);
      k += numbered ? 1 : 0;
    }
    table = node->as_table();
    if (table == nullptr) throw InputError(text(origin, ": ", path[k], " is not a table"));
  }
  auto holder = parse_override_value(std::string(trimmed(setting.substr(equals + 1))), origin);
  table->insert_or_assign(spelling_in(*table, path.back()), std::move(*holder.get("value")));
}

KORDIS_ONCE toml::table parse_case(std::string content, std::string const& file,
                                   std::vector<std::string> const& overrides) {
  if (content.find('\n') == std::string::npos)
    std::replace(content.begin(), content.end(), '\r', '\n');
  require_shallow(content, file);
  toml::table root;
  try {
    root = toml::parse(content, file);
  } catch (toml::parse_error const& error) {
    throw InputError(text(file, ":", error.source().begin.line, ": ", error.description()));
  }
  for (auto const& setting : overrides) apply_override(root, setting);
  return root;
}

}  // namespace kordis::detail
