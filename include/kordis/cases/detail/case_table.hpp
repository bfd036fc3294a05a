#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/cases/detail/toml.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/core/vec3.hpp"

namespace kordis::detail {

/// "file:line", or the `--set` that a value came from.
KORDIS_ONCE std::string place_of(toml::source_region const& source, std::string const& otherwise);

/// How `table` spells `key`, in any letter case; `key` itself if it has none such.
KORDIS_ONCE std::string spelling_in(toml::table const& table, std::string_view key);

/// One table of a case file, whose errors name the file, the line and the key. Each value that is
/// asked for, be it a default, is also noted in `settings`.
class CaseTable {
 public:
  using Keys = std::vector<std::string_view>;
  /// The place of each key in the settings, which would otherwise be searched from their start.
  using Places = std::shared_ptr<std::map<std::string, std::size_t>>;

  /// `table` may be null, for one that the file leaves out. With no `keys`, any key is allowed.
  CaseTable(toml::table const* table, std::string name, std::string const& file, Keys const& keys,
            cases::Summary& settings, std::string settings_prefix = "", Places places = {});

  std::string const& place() const;

  bool has(std::string_view key) const;

  bool is_text(std::string_view key) const;

  bool has_any(Keys const& keys) const;

  std::string place(std::string_view key) const;

  /// Whether the value came from the command line.
  bool is_override(std::string_view key) const;

  [[noreturn]] void fail(std::string_view key, std::string const& problem) const;

  /// In the order of the file.
  std::vector<std::string> keys() const;

  CaseTable table(std::string_view key, Keys const& keys = {}) const;

  /// `[[key]]`; a single `[key]` counts as one.
  std::vector<CaseTable> tables(std::string_view key, Keys const& keys) const;

  double number(std::string_view key, std::optional<double> fallback = {}) const;

  double positive(std::string_view key, std::optional<double> fallback = {}) const;

  int whole(std::string_view key, int least, int fallback) const;

  bool flag(std::string_view key, bool fallback) const;

  std::string string(std::string_view key, std::optional<std::string> const& fallback = {}) const;

  /// One name or whole number, or a list of them.
  std::vector<std::string> names(std::string_view key) const;

  /// Relative to the case file. One on the command line is first tried as the shell would.
  Path path(std::string_view key) const;

  /// The place among `names` of the value; the first is the default.
  template <class Names>
  int choice(std::string_view key, Names const& names) const {
    std::string const value = string(key, std::string(*names.begin()));
    return with_context(place(key), [&] { return index_of("value", value, names); });
  }

  std::vector<double> numbers(std::string_view key) const;

  /// `key = { name = 1, other = 2 }`
  std::map<std::string, double> named_numbers(std::string_view key) const;

  /// Coordinates that are left out are zero.
  Point position(std::string_view key) const;

  std::array<Point, 2> corners(std::string_view key) const;

  template <class Value>
  Value noted(std::string_view key, Value value) const {
    setting(key) = value;
    return value;
  }

 private:
  cases::Summary& setting(std::string_view key) const;

  toml::node const* find(std::string_view key) const;

  toml::node const& required(std::string_view key) const;

  std::string child_name(std::string_view key) const;

  static std::optional<Point> as_position(toml::node const& node);

  /// Empty unless all are finite numbers.
  static std::vector<double> as_numbers(toml::node const& node);

  toml::table const* table_;
  std::string name_;
  std::string file_;
  std::string place_;
  cases::Summary* settings_;
  std::string prefix_;
  Places places_;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/case_table_definitions.hpp"
#endif
