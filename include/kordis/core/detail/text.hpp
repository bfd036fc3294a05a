#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <locale>
#include <numeric>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kordis::detail {

/// Anything that can be streamed, without its type. Messages are many and rarely made, so they
/// should cost the compiler little.
struct TextPart {
  void const* value;
  void (*put)(std::ostream&, void const*);
};

template <class T>
void put_part(std::ostream& out, void const* value) {
  if constexpr (std::is_same_v<T, char const[]>) {
    out << static_cast<char const*>(value);
  } else if constexpr (std::is_function_v<T>) {
    out << reinterpret_cast<T*>(const_cast<void*>(value));  // a manipulator
  } else {
    out << *static_cast<T const*>(value);
  }
}

[[gnu::noinline]] inline std::string join_parts(std::initializer_list<TextPart> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (auto const& part : parts) part.put(out, part.value);
  return out.str();
}

/// Streams its arguments into one string, whatever the global locale.
template <class... Parts>
std::string text(Parts const&... parts) {
  return join_parts(
      {{reinterpret_cast<void const*>(&parts),
        put_part<std::conditional_t<std::is_array_v<Parts>, char const[], Parts>>}...});
}

[[gnu::noinline]] inline std::string lowercase(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

template <class Words>
std::string join(Words const& words, std::string_view separator = ", ") {
  std::string joined;
  for (auto const& word : words) joined += text(joined.empty() ? "" : separator, word);
  return joined;
}

inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (char const letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      std::size_t const replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// The message for a name that is none of `choices`, with the nearest one if any is near.
template <class Words>
[[gnu::cold, gnu::noinline]] std::string unknown_name(std::string_view kind, std::string_view name,
                                                      Words const& choices) {
  std::string nearest;
  std::size_t least = std::max<std::size_t>(3, name.size() / 2 + 1);
  for (auto const& choice : choices) {
    std::size_t const distance = edit_distance(lowercase(name), lowercase(choice));
    if (distance < least) {
      least = distance;
      nearest = choice;
    }
  }
  return text("unknown ", kind, " '", name, "'",
              nearest.empty() ? "." : "; did you mean '" + nearest + "'?",
              " Known: ", join(choices));
}

}  // namespace kordis::detail
