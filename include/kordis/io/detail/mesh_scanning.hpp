#pragma once

// What the readers of text meshes share.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

inline std::size_t limited_items(Scanner const& in, std::int64_t count, char const* what) {
  if (count < 0 || static_cast<double>(count) > max_mesh_items) {
    in.fail("the header promises ", count, " ", what, "; it must be 0 to the limit of ",
            max_mesh_items);
  }
  return static_cast<std::size_t>(count);
}

/// A count of points or elements that is within the limit, and that the rest of the file can hold.
inline std::size_t checked_items(Scanner const& in, std::int64_t count,
                                 std::size_t least_bytes_each, char const* what) {
  return in.checked_count(limited_items(in, count, what), least_bytes_each, what);
}

/// For a table of one item a line, with comments. `file` must outlive the result.
inline Scanner scan_rows(NamedText& file) {
  blank_comments(file.content);
  return {file.name, file.content};
}

inline void require_no_more_rows(Scanner& in, std::size_t promised, char const* what) {
  if (!in.at_end())
    in.fail("there are more than the ", promised, " ", what, " that the header promises");
}

/// The next three numbers of this line, or of binary data.
inline Point read_point(Scanner& in, char const* what = "a coordinate", int count = 3) {
  Point p{};
  for (int d = 0; d < count; ++d) {
    double& x = p[d];
    x = in.is_binary() ? in.raw<double>(what) : in.field<double>(what);
    if (!std::isfinite(x)) in.fail(what, " is not finite");
  }
  return p;
}

inline std::string_view unquoted(std::string_view name) {
  bool const is_quoted = name.size() >= 2 && name.front() == '"' && name.back() == '"';
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

/// The numbers that a file gives its nodes or elements are names: they may start anywhere, have
/// gaps, and come in any order. Consecutive ones take no memory.
class ItemNames {
 public:
  void add(std::int64_t name) {
    if (count_ == 0) first_ = name;
    if (!scattered_.empty() || distance_from_first(name) != count_) scatter(name);
    ++count_;
  }

  void require_distinct(Scanner const& in) {
    sort();
    auto const twice = std::adjacent_find(scattered_.begin(), scattered_.end(),
                                          [](auto& a, auto& b) { return a.first == b.first; });
    if (twice != scattered_.end()) in.fail("node ", twice->first, " is defined twice");
  }

  /// The place of the item in the order of `add`, or -1.
  std::int32_t find(std::int64_t name) {
    if (!scattered_.empty()) return find_scattered(name);
    std::uint64_t const place = distance_from_first(name);
    return place < count_ ? static_cast<std::int32_t>(place) : -1;
  }

  std::int32_t point_named(Scanner const& in, std::int64_t name) {
    std::int32_t const v = find(name);
    if (v < 0) in.fail("an element uses node ", name, ", which is not defined");
    return v;
  }

 private:
  std::uint64_t distance_from_first(std::int64_t name) const {
    return static_cast<std::uint64_t>(name) - static_cast<std::uint64_t>(first_);
  }

  void scatter(std::int64_t name) {
    for (std::uint64_t k = scattered_.size(); k < count_; ++k) {
      scattered_.emplace_back(static_cast<std::uint64_t>(first_) + k, k);
    }
    scattered_.emplace_back(name, count_);
    is_sorted_ = false;
  }

  void sort() {
    if (is_sorted_) return;
    std::sort(scattered_.begin(), scattered_.end());
    first_ = scattered_.front().first;
    is_sorted_ = true;
  }

  std::int32_t find_scattered(std::int64_t name) {
    sort();
    // Names that are only out of order need no search.
    std::uint64_t const guess = distance_from_first(name);
    if (guess < count_ && scattered_[guess].first == name) return scattered_[guess].second;
    auto const found = std::lower_bound(scattered_.begin(), scattered_.end(), std::pair{name, 0});
    return found != scattered_.end() && found->first == name ? found->second : -1;
  }

  std::int64_t first_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::pair<std::int64_t, std::int32_t>> scattered_;
  bool is_sorted_ = true;
};

}  // namespace kordis::detail
