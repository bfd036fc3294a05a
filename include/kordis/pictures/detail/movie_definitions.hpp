#pragma once

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/vtk/base64.hpp"
#include "kordis/mesh/detail/bounds.hpp"
#include "kordis/pictures/detail/colours.hpp"
#include "kordis/pictures/detail/movie_page.hpp"
#include "kordis/pictures/movie.hpp"

namespace kordis {
namespace detail {

template <class T>
std::string packed_for_page(std::vector<T> const& values) {
  uLongf size = compressBound(values.size() * sizeof(T));
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<Bytef const*>(values.data()), values.size() * sizeof(T),
                1) != Z_OK)
    throw RunError("there is no memory to compress the movie");
  packed.resize(size);
  return '"' + to_base64(packed) + "\",\n";
}

}  // namespace detail

KORDIS_ONCE void io::write_voltage_movie(std::filesystem::path const& html,
                                         std::vector<Point> const& points,
                                         std::vector<Triangle> const& triangles,
                                         std::vector<double> const& times_ms,
                                         std::vector<float> const& voltage_mV) {
  using namespace detail;
  std::size_t const frames = times_ms.size();
  if (voltage_mV.empty() || voltage_mV.size() != frames * points.size() ||
      voltage_mV.size() > 300000000)
    throw InputError(text("a movie of ", frames, " frames at ", points.size(), " points has ",
                          voltage_mV.size(), " voltages; it needs one for each, and at most 3e8"));
  auto const box = bounds_of(points);
  auto const middle = 0.5 * (vec(box.low) + vec(box.high));
  double radius = 1e-30;
  for (auto const& p : points) radius = std::max(radius, norm(vec(p) - middle));
  std::vector<float> places;
  for (auto const& p : points) {
    for (int d = 0; d < 3; ++d) places.push_back(static_cast<float>((p[d] - middle[d]) / radius));
  }
  std::vector<std::int32_t> corners[2];
  for (auto const& t : triangles) {
    auto& list = corners[t[1] == t[2] ? 1 : 0];
    list.insert(list.end(), t.begin(), t.end() - (t[1] == t[2] ? 1 : 0));
  }
  // Level 0 is scar.
  constexpr double mV_each = (highest_shown_mV - lowest_shown_mV) / 254;
  std::vector<std::uint8_t> colours;
  for (int level = 0; level < 256; ++level) {
    auto const colour =
        level == 0 ? scar_colour : voltage_colour(lowest_shown_mV + (level - 1) * mV_each);
    for (int c = 0; c < 3; ++c) colours.push_back(static_cast<std::uint8_t>(colour[c]));
  }
  std::vector<std::uint8_t> levels(voltage_mV.size(), 0);
  for (std::size_t k = 0; k < levels.size(); ++k) {
    if (std::isnan(voltage_mV[k])) continue;
    levels[k % frames * points.size() + k / frames] = static_cast<std::uint8_t>(
        std::clamp(1.5 + (voltage_mV[k] - lowest_shown_mV) / mV_each, 1.0, 255.0));
  }
  OutputFile out(html);
  out << movie_page << "show([";
  for (double const time_ms : times_ms) out << time_ms << ',';
  out << "], [\n"
      << packed_for_page(places) << packed_for_page(corners[0]) << packed_for_page(corners[1])
      << packed_for_page(colours) << packed_for_page(levels) << "]);\n</script></html>\n";
  out.commit();
}

}  // namespace kordis
