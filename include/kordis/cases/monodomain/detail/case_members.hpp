#pragma once

// A case as a flat list of values. The language finds the members, so a new one is never missed.

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/member_names.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/io/detail/checksum.hpp"

namespace kordis::detail {

struct AnyMember {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor): it stands for any type
};

template <class T, class Places, class = void>
inline constexpr bool takes_members = false;
template <class T, std::size_t... Place>
inline constexpr bool
    takes_members<T, std::index_sequence<Place...>,
                  std::void_t<decltype(T{(static_cast<void>(Place), AnyMember{})...})>> = true;

inline constexpr std::size_t most_members = 24;

template <class T, std::size_t Count = most_members>
constexpr std::size_t member_count() {
  if constexpr (takes_members<T, std::make_index_sequence<Count>>) {
    return Count;
  } else {
    return member_count<T, Count - 1>();
  }
}

/// Calls `visit` with all members of a plain struct.
template <class T, class Visit>
void with_members(T const& whole, Visit const& visit) {
  constexpr std::size_t count = member_count<T>();
#define KORDIS_MEMBERS(number, ...)    \
  if constexpr (count == (number)) {   \
    auto const& [__VA_ARGS__] = whole; \
    visit(__VA_ARGS__);                \
  }
  KORDIS_MEMBERS(1, a)
  KORDIS_MEMBERS(2, a, b)
  KORDIS_MEMBERS(3, a, b, c)
  KORDIS_MEMBERS(4, a, b, c, d)
  KORDIS_MEMBERS(5, a, b, c, d, e)
  KORDIS_MEMBERS(6, a, b, c, d, e, f)
  KORDIS_MEMBERS(7, a, b, c, d, e, f, g)
  KORDIS_MEMBERS(8, a, b, c, d, e, f, g, h)
  KORDIS_MEMBERS(9, a, b, c, d, e, f, g, h, i)
  KORDIS_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  KORDIS_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  KORDIS_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  KORDIS_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  KORDIS_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  KORDIS_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  KORDIS_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  KORDIS_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  KORDIS_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  KORDIS_MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  KORDIS_MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  KORDIS_MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  KORDIS_MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  KORDIS_MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  KORDIS_MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
#undef KORDIS_MEMBERS
}

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Numbers, or lists of them whose length is fixed.
template <class T>
inline constexpr bool is_numbers = std::is_arithmetic_v<T>;
template <class T, std::size_t Count>
inline constexpr bool is_numbers<std::array<T, Count>> = is_numbers<T>;

/// What is written as one value.
template <class T>
inline constexpr bool is_one_value = is_numbers<T> || std::is_same_v<T, std::string>;
template <class T>
inline constexpr bool is_one_value<std::vector<T>> = is_one_value<T>;

/// From a member's path, such as "regions[0].fibrosis", to its value as JSON. A value that begins
/// with '#' is a code that no message shows.
using CaseValues = std::map<std::string, std::string>;

inline constexpr char const* file_code = "#file ";

inline std::string shown(cases::Summary const& value) {
  return value.dump(-1, ' ', false, cases::Summary::error_handler_t::replace);
}

/// Lists the members that differ from their defaults, so that a later version may add members.
class CaseFlattener {
 public:
  /// Adds the files that the values name to `files`.
  explicit CaseFlattener(std::vector<Path>& files) : files_(files) {}

  template <class T>
  CaseValues flatten(std::string const& path, T const& whole) {
    CaseValues values;
    CaseValues defaults;
    add(path, whole, values);
    add(path, T{}, defaults);
    for (auto const& [key, value] : defaults) {
      if (values.emplace(key, "null").first->second == value) values.erase(key);
    }
    return values;
  }

 private:
  template <class T>
  void add(std::string const& path, T const& value, CaseValues& out) {
    if constexpr (std::is_same_v<T, Path>) {
      if (!value.empty()) out[path] = content_of(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      // A checkpoint knows such a model by its content, so its file may move.
      out[path] = lowercase_extension(value) == ".cellml" ? "#cellml" : shown(value);
    } else if constexpr (std::is_enum_v<T>) {
      out[path] = text("#", static_cast<int>(value));
    } else if constexpr (is_one_value<T>) {
      out[path] = one_value(value);
    } else if constexpr (is_a<T, std::optional>) {
      if (value) add_given(path, *value, out);
    } else if constexpr (is_a<T, std::map>) {
      for (auto const& entry : value) add_given(text(path, ".", entry.first), entry.second, out);
    } else if constexpr (is_a<T, std::vector>) {
      for (std::size_t k = 0; k < value.size(); ++k)
        add_given(text(path, "[", k, "]"), value[k], out);
    } else {
      static_assert(std::is_aggregate_v<T>, "a case is made of plain structs");
      std::istringstream names(member_names<T>);
      int place = 0;
      auto const next_path = [&] {
        std::string name = text("member_", place++);
        names >> name;
        return path.empty() ? name : path + "." + name;
      };
      with_members(value,
                   [&](auto const&... members) { (this->add(next_path(), members, out), ...); });
    }
  }

  /// For what need not be there at all.
  template <class T>
  void add_given(std::string const& path, T const& value, CaseValues& out) {
    if constexpr (std::is_aggregate_v<T> && !is_one_value<T>) {
      out[path] = "#given";
      out.merge(flatten(path, value));
    } else {
      add(path, value, out);
    }
  }

  template <class T>
  static std::string one_value(T const& value) {
    if constexpr (is_a<T, std::vector>) {
      using Item = typename T::value_type;
      if constexpr (is_numbers<Item>) {
        Checksum sum;
        sum.add(value.data(), value.size() * sizeof(Item));
        if (value.size() > 10) return text("#", value.size(), " ", sum.value());
      }
    }
    return shown(value);
  }

  /// A file may move, but not change. Its own reader reports one that is not there.
  std::string content_of(Path const& file) {
    auto const [known, is_new] = sums_.emplace(file, 0);
    if (is_new) {
      known->second = checksum_of_file(file).value_or(0);
      files_.push_back(file);
    }
    return text(file_code, known->second);
  }

  std::vector<Path>& files_;
  std::map<Path, std::uint32_t> sums_;
};

}  // namespace kordis::detail
