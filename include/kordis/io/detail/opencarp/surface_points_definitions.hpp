#pragma once

#include <algorithm>
#include <vector>

#include "kordis/io/detail/opencarp/rows.hpp"
#include "kordis/io/detail/opencarp/surface_points.hpp"

namespace kordis::detail {

KORDIS_ONCE std::vector<std::int32_t> parse_surface_points(NamedText file, std::size_t points) {
  auto in = scan_rows(file);
  std::vector<std::int32_t> list;
  read_carp_rows(in, "elements", [&] {
    auto const element = read_carp_element(in, points);
    list.insert(list.end(), element.points.begin(), element.points.begin() + element.corners);
  });
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

}  // namespace kordis::detail
