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

#include "kordis/cases/detail/case_table.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string place_of(toml::source_region const& source, std::string const& otherwise) {
  if (!source.path) return otherwise;
  return source.path->rfind("--set", 0) == 0 ? *source.path
                                             : text(*source.path, ":", source.begin.line);
}

KORDIS_ONCE std::string spelling_in(toml::table const& table, std::string_view key) {
  if (table.contains(key)) return std::string(key);
  for (auto const& entry : table) {
    if (lowercase(entry.first.str()) == lowercase(key)) return std::string(entry.first.str());
  }
  return std::string(key);
}

KORDIS_ONCE CaseTable::CaseTable(toml::table const* table, std::string name,
                                 std::string const& file, Keys const& keys,
                                 cases::Summary& settings, std::string settings_prefix,
                                 Places places)
    : table_(table),
      name_(std::move(name)),
      file_(file),
      place_(table == nullptr || name_.empty() ? file : place_of(table->source(), file)),
      settings_(&settings),
      prefix_(std::move(settings_prefix)),
      places_(std::move(places)) {
  if (!places_) {
    places_ = std::make_shared<Places::element_type>();
    for (auto const& entry : settings.items()) places_->emplace(entry.key(), places_->size());
  }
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

KORDIS_ONCE std::string const& CaseTable::place() const { return place_; }

KORDIS_ONCE bool CaseTable::has(std::string_view key) const { return find(key) != nullptr; }

KORDIS_ONCE bool CaseTable::is_text(std::string_view key) const {
  return has(key) && find(key)->is_string();
}

KORDIS_ONCE bool CaseTable::has_any(Keys const& keys) const {
  return std::any_of(keys.begin(), keys.end(), [&](auto key) { return has(key); });
}

KORDIS_ONCE std::string CaseTable::place(std::string_view key) const {
  return text(has(key) ? place_of(find(key)->source(), file_) : place_, ": ", name_,
              name_.empty() ? "" : ".", key);
}

KORDIS_ONCE bool CaseTable::is_override(std::string_view key) const {
  return place(key).rfind("--set", 0) == 0;
}

KORDIS_ONCE void CaseTable::fail(std::string_view key, std::string const& problem) const {
  throw InputError(place(key) + " " + problem);
}

KORDIS_ONCE std::vector<std::string> CaseTable::keys() const {
  std::vector<std::string> all;
  if (table_ == nullptr) return all;
  std::multimap<toml::source_position, std::string_view> by_place;
  for (auto const& entry : *table_)
    by_place.emplace(entry.second.source().begin, entry.first.str());
  all.reserve(by_place.size());
  for (auto const& entry : by_place) all.emplace_back(entry.second);
  return all;
}

KORDIS_ONCE CaseTable CaseTable::table(std::string_view key, Keys const& keys) const {
  if (has(key) && !find(key)->is_table()) fail(key, text("must be a table, as in [", key, "]"));
  return {has(key) ? find(key)->as_table() : nullptr,
          child_name(key),
          file_,
          keys,
          *settings_,
          text(prefix_, key, "."),
          places_};
}

KORDIS_ONCE std::vector<CaseTable> CaseTable::tables(std::string_view key, Keys const& keys) const {
  if (!has(key)) return {};
  if (find(key)->is_table()) return {table(key, keys)};
  auto const* const list = find(key)->as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    fail(key, text("must be tables, as in [[", key, "]]"));
  }
  std::vector<CaseTable> all;
  for (auto const& node : *list) {
    all.emplace_back(node.as_table(), child_name(key), file_, keys, *settings_,
                     text(prefix_, key, ".", all.size(), "."), places_);
  }
  return all;
}

KORDIS_ONCE double CaseTable::number(std::string_view key, std::optional<double> fallback) const {
  if (!has(key) && fallback) return noted(key, *fallback);
  auto const value = required(key).value<double>();
  if (!value || !std::isfinite(*value)) fail(key, "must be a finite number");
  return noted(key, *value);
}

KORDIS_ONCE double CaseTable::positive(std::string_view key, std::optional<double> fallback) const {
  double const value = number(key, fallback);
  require_positive(place(key), value);
  return value;
}

KORDIS_ONCE int CaseTable::whole(std::string_view key, int least, int fallback) const {
  double const value = number(key, fallback);
  if (value != std::floor(value) || value < least || value > 2e9) {
    fail(key, text("must be a whole number from ", least, " up"));
  }
  return static_cast<int>(value);
}

KORDIS_ONCE bool CaseTable::flag(std::string_view key, bool fallback) const {
  if (has(key) && !find(key)->is_boolean()) fail(key, "must be true or false");
  return noted(key, has(key) ? find(key)->value_or(fallback) : fallback);
}

KORDIS_ONCE std::string CaseTable::string(std::string_view key,
                                          std::optional<std::string> const& fallback) const {
  if (!has(key) && fallback) return noted(key, *fallback);
  if (!required(key).is_string()) fail(key, "must be text in quotes");
  return noted(key, required(key).as_string()->get());
}

KORDIS_ONCE std::vector<std::string> CaseTable::names(std::string_view key) const {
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

KORDIS_ONCE Path CaseTable::path(std::string_view key) const {
  Path const given = string(key);
  if (given.empty()) fail(key, "is empty");
  std::error_code absent;
  bool const as_typed = is_override(key) && std::filesystem::exists(given, absent);
  return as_typed ? given : Path(file_).parent_path() / given;
}

KORDIS_ONCE std::vector<double> CaseTable::numbers(std::string_view key) const {
  auto values = as_numbers(required(key));
  if (values.empty()) fail(key, "must be a number, or a list of numbers");
  return noted(key, values);
}

KORDIS_ONCE std::map<std::string, double> CaseTable::named_numbers(std::string_view key) const {
  std::map<std::string, double> values;
  auto const inner = table(key);
  for (auto const& name : inner.keys()) values[name] = inner.number(name);
  return values;
}

KORDIS_ONCE Point CaseTable::position(std::string_view key) const {
  auto const place = as_position(required(key));
  if (!place) fail(key, "must be a list of one to three numbers, as in [1, 0, 0]");
  return noted(key, *place);
}

KORDIS_ONCE std::array<Point, 2> CaseTable::corners(std::string_view key) const {
  auto const* const pair = required(key).as_array();
  if (pair != nullptr && pair->size() == 2) {
    auto const a = as_position((*pair)[0]);
    auto const b = as_position((*pair)[1]);
    if (a && b) return noted(key, std::array{*a, *b});
  }
  fail(key, "must be two opposite corners, as in [[0, 0, 0], [1, 1, 1]]");
}

KORDIS_ONCE cases::Summary& CaseTable::setting(std::string_view key) const {
  if (settings_->is_null()) *settings_ = cases::Summary::object();
  auto& entries = settings_->get_ref<cases::Summary::object_t&>();
  auto const [place, is_new] = places_->emplace(text(prefix_, key), entries.size());
  if (is_new) entries.emplace_back(place->first, nullptr);
  return (entries.begin() + static_cast<std::ptrdiff_t>(place->second))->second;
}

KORDIS_ONCE toml::node const* CaseTable::find(std::string_view key) const {
  return table_ == nullptr ? nullptr : table_->get(spelling_in(*table_, key));
}

KORDIS_ONCE toml::node const& CaseTable::required(std::string_view key) const {
  if (!has(key)) fail(key, "is missing");
  return *find(key);
}

KORDIS_ONCE std::string CaseTable::child_name(std::string_view key) const {
  return text(name_, name_.empty() ? "" : ".", key);
}

KORDIS_ONCE std::optional<Point> CaseTable::as_position(toml::node const& node) {
  auto values = as_numbers(node);
  if (!node.is_array() || values.empty() || values.size() > 3) return std::nullopt;
  values.resize(3);
  return Point{values[0], values[1], values[2]};
}

KORDIS_ONCE std::vector<double> CaseTable::as_numbers(toml::node const& node) {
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

}  // namespace kordis::detail
