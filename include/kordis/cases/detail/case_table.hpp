#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/cases/detail/toml.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// "file:line", or the `--set` that a value came from.
inline std::string place_of(toml::source_region const& source, std::string const& otherwise) {
  if (!source.path) return otherwise;
  return source.path->rfind("--set", 0) == 0 ? *source.path
                                             : text(*source.path, ":", source.begin.line);
}

/// How `table` spells `key`, in any letter case; `key` itself if it has none such.
inline std::string spelling_in(toml::table const& table, std::string_view key) {
  if (table.contains(key)) return std::string(key);
  for (auto const& entry : table) {
    if (lowercase(entry.first.str()) == lowercase(key)) return std::string(entry.first.str());
  }
  return std::string(key);
}

/// One table of a case file, whose errors name the file, the line and the key. Each value that is
/// asked for, be it a default, is also noted in `settings`.
class CaseTable {
 public:
  using Keys = std::vector<std::string_view>;

  /// `table` may be null, for one that the file leaves out. With no `keys`, any key is allowed.
  CaseTable(toml::table const* table, std::string name, std::string const& file, Keys const& keys,
            cases::Summary& settings, std::string settings_prefix = "")
      : table_(table),
        name_(std::move(name)),
        file_(file),
        place_(table == nullptr || name_.empty() ? file : place_of(table->source(), file)),
        settings_(&settings),
        prefix_(std::move(settings_prefix)) {
    if (table == nullptr || keys.empty()) return;
    for (auto const& entry : *table) {
      std::string const key(entry.first.str());
      auto const known = std::find_if(keys.begin(), keys.end(),
                                      [&](auto one) { return lowercase(one) == lowercase(key); });
      if (known != keys.end() && spelling_in(*table, *known) == key) continue;
      throw InputError(text(place_of(entry.second.source(), file), ": ",
                            name_.empty() ? "" : "[" + name_ + "]: ",
                            known == keys.end() ? unknown_name("key", key, keys)
                                                : "the key '" + key + "' is given twice"));
    }
  }

  std::string const& place() const { return place_; }
  bool has(std::string_view key) const { return find(key) != nullptr; }

  bool has_any(Keys const& keys) const {
    return std::any_of(keys.begin(), keys.end(), [&](auto key) { return has(key); });
  }

  std::string place(std::string_view key) const {
    return text(has(key) ? place_of(find(key)->source(), file_) : place_, ": ", name_,
                name_.empty() ? "" : ".", key);
  }

  /// Whether the value came from the command line.
  bool is_override(std::string_view key) const { return place(key).rfind("--set", 0) == 0; }

  [[noreturn]] void fail(std::string_view key, std::string const& problem) const {
    throw InputError(place(key) + " " + problem);
  }

  /// In the order of the file.
  std::vector<std::string> keys() const {
    std::vector<std::string> all;
    if (table_ == nullptr) return all;
    for (auto const& entry : *table_) all.emplace_back(entry.first.str());
    std::stable_sort(all.begin(), all.end(), [&](auto const& a, auto const& b) {
      return find(a)->source().begin < find(b)->source().begin;
    });
    return all;
  }

  CaseTable table(std::string_view key, Keys const& keys = {}) const {
    if (has(key) && !find(key)->is_table()) fail(key, text("must be a table, as in [", key, "]"));
    return {has(key) ? find(key)->as_table() : nullptr,
            child_name(key),
            file_,
            keys,
            *settings_,
            text(prefix_, key, ".")};
  }

  /// `[[key]]`; a single `[key]` counts as one.
  std::vector<CaseTable> tables(std::string_view key, Keys const& keys) const {
    if (!has(key)) return {};
    if (find(key)->is_table()) return {table(key, keys)};
    auto const* const list = find(key)->as_array();
    if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
      fail(key, text("must be tables, as in [[", key, "]]"));
    }
    std::vector<CaseTable> all;
    for (auto const& node : *list) {
      all.emplace_back(node.as_table(), child_name(key), file_, keys, *settings_,
                       text(prefix_, key, ".", all.size(), "."));
    }
    return all;
  }

  double number(std::string_view key, std::optional<double> fallback = {}) const {
    if (!has(key) && fallback) return noted(key, *fallback);
    auto const value = required(key).value<double>();
    if (!value || !std::isfinite(*value)) fail(key, "must be a finite number");
    return noted(key, *value);
  }

  double positive(std::string_view key, std::optional<double> fallback = {}) const {
    double const value = number(key, fallback);
    require_positive(place(key), value);
    return value;
  }

  int whole(std::string_view key, int least, int fallback) const {
    double const value = number(key, fallback);
    if (value != std::floor(value) || value < least || value > 2e9) {
      fail(key, text("must be a whole number from ", least, " up"));
    }
    return static_cast<int>(value);
  }

  bool flag(std::string_view key, bool fallback) const {
    if (has(key) && !find(key)->is_boolean()) fail(key, "must be true or false");
    return noted(key, has(key) ? find(key)->value_or(fallback) : fallback);
  }

  std::string string(std::string_view key, std::optional<std::string> const& fallback = {}) const {
    if (!has(key) && fallback) return noted(key, *fallback);
    if (!required(key).is_string()) fail(key, "must be text in quotes");
    return noted(key, required(key).as_string()->get());
  }

  /// One name or whole number, or a list of them.
  std::vector<std::string> names(std::string_view key) const {
    std::vector<std::string> all;
    auto const take = [&](toml::node const& node) {
      if (auto const word = node.value<std::string>()) return all.push_back(*word);
      if (auto const tag = node.value<std::int64_t>()) return all.push_back(text(*tag));
      fail(key, "must be tags or names, as in [1, \"scar\"]");
    };
    if (auto const* const list = required(key).as_array()) {
      std::for_each(list->begin(), list->end(), take);
    } else {
      take(required(key));
    }
    if (all.empty()) fail(key, "is empty");
    return noted(key, all);
  }

  /// Relative to the case file. One on the command line is first tried as the shell would.
  Path path(std::string_view key) const {
    Path const given = string(key);
    if (given.empty()) fail(key, "is empty");
    std::error_code absent;
    bool const as_typed = is_override(key) && std::filesystem::exists(given, absent);
    return as_typed ? given : Path(file_).parent_path() / given;
  }

  /// The place among `names` of the value; the first is the default.
  template <class Names>
  int choice(std::string_view key, Names const& names) const {
    std::string const value = string(key, std::string(*names.begin()));
    return with_context(place(key), [&] { return index_of("value", value, names); });
  }

  std::vector<double> numbers(std::string_view key) const {
    auto values = as_numbers(required(key));
    if (values.empty()) fail(key, "must be a number, or a list of numbers");
    return noted(key, values);
  }

  /// `key = { name = 1, other = 2 }`
  std::map<std::string, double> named_numbers(std::string_view key) const {
    std::map<std::string, double> values;
    auto const inner = table(key);
    for (auto const& name : inner.keys()) values[name] = inner.number(name);
    return values;
  }

  /// Coordinates that are left out are zero.
  Point position(std::string_view key) const {
    auto const place = as_position(required(key));
    if (!place) fail(key, "must be a list of one to three numbers, as in [1, 0, 0]");
    return noted(key, *place);
  }

  std::array<Point, 2> corners(std::string_view key) const {
    auto const* const pair = required(key).as_array();
    if (pair != nullptr && pair->size() == 2) {
      auto const a = as_position((*pair)[0]);
      auto const b = as_position((*pair)[1]);
      if (a && b) return noted(key, std::array{*a, *b});
    }
    fail(key, "must be two opposite corners, as in [[0, 0, 0], [1, 1, 1]]");
  }

  template <class Value>
  Value noted(std::string_view key, Value value) const {
    (*settings_)[text(prefix_, key)] = value;
    return value;
  }

 private:
  toml::node const* find(std::string_view key) const {
    return table_ == nullptr ? nullptr : table_->get(spelling_in(*table_, key));
  }

  toml::node const& required(std::string_view key) const {
    if (!has(key)) fail(key, "is missing");
    return *find(key);
  }

  std::string child_name(std::string_view key) const {
    return text(name_, name_.empty() ? "" : ".", key);
  }

  static std::optional<Point> as_position(toml::node const& node) {
    auto values = as_numbers(node);
    if (!node.is_array() || values.empty() || values.size() > 3) return std::nullopt;
    values.resize(3);
    return Point{values[0], values[1], values[2]};
  }

  /// Empty unless all are finite numbers.
  static std::vector<double> as_numbers(toml::node const& node) {
    std::vector<double> values;
    if (auto const* const list = node.as_array()) {
      for (auto const& item : *list) values.push_back(item.value_or(std::nan("")));
    } else {
      values.push_back(node.value_or(std::nan("")));
    }
    bool const finite =
        std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
    return finite ? values : std::vector<double>{};
  }

  toml::table const* table_;
  std::string name_;
  std::string file_;
  std::string place_;
  cases::Summary* settings_;
  std::string prefix_;
};

}  // namespace kordis::detail
