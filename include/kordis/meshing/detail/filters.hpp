#pragma once

// Separable filters on a block whose margin is empty.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/meshing/detail/block.hpp"

namespace kordis::detail {

using BlockField = std::vector<float>;

/// Calls `take(out, in, distance)` for each voxel and those within `radius` of it along an axis.
/// The block is taken as one long row, so what wraps around lands in the margin.
template <class Take>
void filter_along(BlockField& field, std::int64_t stride, int radius, Take const& take) {
  constexpr std::int64_t stretch = 4096;
  auto const count = static_cast<std::int64_t>(field.size());
  BlockField out(field.size(), 0);
  for (std::int64_t first = 0; first < count; first += stretch) {
    for (int t = -radius; t <= radius; ++t) {
      std::int64_t const shift = t * stride;
      std::int64_t const last = std::min({first + stretch, count, count - shift});
      for (auto at = std::max(first, -shift); at < last; ++at)
        take(out[at], field[at + shift], std::abs(t));
    }
  }
  field.swap(out);
}

inline BlockField gaussian_blur(BlockShape const& shape, BlockField field, double deviation_mm) {
  for (int d = 0; d < 3; ++d) {
    double const deviation = deviation_mm / shape.spacing(d);
    std::vector<float> weights(static_cast<std::size_t>(3 * deviation) + 2);
    float total = 0;
    for (std::size_t t = 0; t < weights.size(); ++t) {
      weights[t] =
          static_cast<float>(std::exp(-0.5 * std::pow(static_cast<double>(t) / deviation, 2)));
      total += (t == 0 ? 1.0F : 2.0F) * weights[t];
    }
    for (float& weight : weights) weight /= total;
    filter_along(field, shape.stride(d), static_cast<int>(weights.size()) - 1,
                 [&](float& out, float in, int t) { out += weights[t] * in; });
  }
  return field;
}

/// Of a field that is not negative, in a cube around each voxel.
inline BlockField local_maxima(BlockShape const& shape, BlockField field, double reach_mm) {
  for (int d = 0; d < 3; ++d) {
    filter_along(field, shape.stride(d), static_cast<int>(std::ceil(reach_mm / shape.spacing(d))),
                 [](float& out, float in, int /*t*/) { out = in > out ? in : out; });
  }
  return field;
}

/// Lowers each of `count` squared distances to the least that another gives, as the lower envelope
/// of their parabolas (Felzenszwalb and Huttenlocher 2012).
inline void spread_squares(double* squares, std::int64_t stride, int count, double spacing) {
  struct Parabola {
    double centre;
    double height;
    double from;
  };
  std::vector<Parabola> envelope;
  for (int i = 0; i < count; ++i) {
    Parabola next{i * spacing, squares[i * stride], -HUGE_VAL};
    if (next.height == HUGE_VAL) continue;
    for (; !envelope.empty(); envelope.pop_back()) {
      auto const& last = envelope.back();
      next.from =
          ((next.height - last.height) / (next.centre - last.centre) + next.centre + last.centre) /
          2;
      if (next.from > last.from) break;
    }
    envelope.push_back(next);
  }
  std::size_t k = 0;
  for (int i = 0; i < count && !envelope.empty(); ++i) {
    while (k + 1 < envelope.size() && envelope[k + 1].from < i * spacing) ++k;
    squares[i * stride] = envelope[k].height + std::pow(i * spacing - envelope[k].centre, 2);
  }
}

/// In one slice, the distance to the outline of the pixels that `holds(pixel)`, negative within it.
/// It is infinite if there are none.
template <class Holds>
std::vector<double> signed_distances(BlockShape const& shape, Holds const& holds) {
  std::vector<double> distances(shape.stride(2), 0);
  for (bool const to_inside : {true, false}) {
    std::vector<double> squares(distances.size());
    for (std::int64_t at = 0; at < shape.stride(2); ++at)
      squares[at] = holds(at) == to_inside ? 0 : HUGE_VAL;
    for (int j = 0; j < shape.size[1]; ++j)
      spread_squares(&squares[shape.at(0, j, 0)], 1, shape.size[0], shape.spacing(0));
    for (int i = 0; i < shape.size[0]; ++i)
      spread_squares(&squares[i], shape.stride(1), shape.size[1], shape.spacing(1));
    for (std::size_t at = 0; at < squares.size(); ++at) {
      if (squares[at] > 0)
        distances[at] = (to_inside ? 1 : -1) * (std::sqrt(squares[at]) - shape.spacing(0) / 2);
    }
  }
  return distances;
}

}  // namespace kordis::detail
