#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis::detail {

[[gnu::noinline]] inline void require_positive(std::string_view name, double value) {
  if (!(value > 0) || !std::isfinite(value)) {
    throw InputError(text(name, " must be positive and finite, but is ", value));
  }
}

[[gnu::noinline]] inline void require_not_negative(std::string_view name, double value) {
  if (!(value >= 0) || !std::isfinite(value)) {
    throw InputError(text(name, " must be finite and not negative, but is ", value));
  }
}

/// The place of `name` among `names`. Letter case matters only where it tells two apart.
[[gnu::noinline]] inline int index_among(std::string_view kind, std::string_view name,
                                         std::vector<std::string_view> const& names) {
  for (bool const exact : {true, false}) {
    int index = 0;
    for (auto const& candidate : names) {
      if (exact ? name == candidate : lowercase(name) == lowercase(candidate)) return index;
      ++index;
    }
  }
  throw InputError(unknown_name(kind, name, names));
}

template <class Names>
int index_of(std::string_view kind, std::string_view name, Names const& names) {
  return index_among(kind, name, std::vector<std::string_view>(std::begin(names), std::end(names)));
}

/// Puts `place` before the message of any bad input that `work` finds.
template <class Work>
auto with_context(std::string const& place, Work const& work) {
  try {
    return work();
  } catch (InputError const& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace kordis::detail
