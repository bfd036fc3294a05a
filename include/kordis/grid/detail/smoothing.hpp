#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "kordis/core/detail/pack.hpp"
#include "kordis/grid/detail/bits.hpp"

namespace kordis::detail {

/// The same in all directions of space, as thick slices would otherwise keep their terraces.
inline double smoothing_length(double asked, double shortest_step, double longest_step) {
  require_not_negative("the smoothing", asked);
  return asked > 0 ? asked
                   : std::max(1.5 * std::sqrt(shortest_step * longest_step), 0.75 * longest_step);
}

struct Gaussian {
  static constexpr int widest = 20;
  int radius;
  float weights[3 * widest + 1] = {};

  /// The deviation is in voxels.
  explicit Gaussian(double deviation) {
    deviation = std::clamp(deviation, 0.01, 1.0 * widest);
    radius = static_cast<int>(std::lround(3 * deviation + 1e-6));
    auto const height = [&](int k) { return std::exp(-0.5 * k * k / (deviation * deviation)); };
    double total = 0;
    for (int k = -radius; k <= radius; ++k) total += height(k);
    for (int k = 0; k <= radius; ++k) weights[k] = static_cast<float>(height(k) / total);
  }
};

/// Writes the bits in `box`, which may pass the grid's edges, as numbers.
template <class Exec>
void unpack_box(Exec const& exec, Lattice const& lattice, BitGrid const& bits, VoxelBox const& box,
                float* to) {
  RowWork<Exec> const work{box};
  Kokkos::parallel_for(
      "kordis::grid::unpack", range(exec, work.count()), KOKKOS_LAMBDA(std::int64_t item) {
        Stretch const s = work[item];
        float* out = to + (s.first - box.first[0]) +
                     box.size(0) * (s.j - box.first[1] + box.size(1) * (s.k - box.first[2]));
        for (auto i = static_cast<int>(s.first); i < s.last;) {
          VoxelIndex const v{
              {lattice.folded(0, i), lattice.folded(1, s.j), lattice.folded(2, s.k)}};
          int const end = s.last < lattice.size[0] ? static_cast<int>(s.last) : lattice.size[0];
          int const count = v.at[0] != i ? 1 : (end - i < 32 - i % 32 ? end - i : 32 - i % 32);
          auto const chunk = static_cast<std::uint32_t>(*bits.word(v) >> (v.at[0] % 64));
          for (int b = 0; b < count; ++b)
            out[b] = static_cast<float>(static_cast<int>(chunk >> b & 1U));
          out += count;
          i += count;
        }
      });
}

/// How many values one thread blurs at once.
template <class Exec>
inline constexpr int blur_block = runs_on_host<Exec> ? 4 * pack_width<Exec, float> : 1;

/// Blurs at least `count` values, with their neighbours `stride` apart.
template <class Exec>
void blur(Exec const& exec, Gaussian const& gaussian, std::int64_t stride, std::int64_t count,
          float const* from, float* to) {
  using Real = Pack<float, pack_width<Exec, float>>;
  constexpr int packs = blur_block<Exec> / Real::width;
  Kokkos::parallel_for(
      "kordis::grid::blur", range(exec, (count + blur_block<Exec> - 1) / blur_block<Exec>),
      KOKKOS_LAMBDA(std::int64_t block) {
        std::int64_t const first = block * packs * Real::width;
        Real sums[packs];
        for (int p = 0; p < packs; ++p)
          sums[p] = gaussian.weights[0] * Real::load(from + first + p * Real::width);
        for (int t = 1; t <= gaussian.radius; ++t) {
          for (int p = 0; p < packs; ++p) {
            float const* const here = from + first + p * Real::width;
            sums[p] += gaussian.weights[t] *
                       (Real::load(here - t * stride) + Real::load(here + t * stride));
          }
        }
        for (int p = 0; p < packs; ++p) sums[p].store(to + first + p * Real::width);
      });
}

/// Makes smoothed copies of parts of a mask, each in the memory of the last.
template <class Exec>
class MaskSmoother {
 public:
  MaskSmoother(Lattice const& lattice, double smoothing, Array<float, Exec> (&memory)[2])
      : lattice_(lattice), done_(memory[0]), next_(memory[1]) {
    double const length =
        smoothing_length(smoothing, lattice.shortest_step(), lattice.longest_step());
    for (int d = 0; d < 3; ++d)
      gaussians_.emplace_back(lattice.size[d] > 1 ? length / norm(lattice.step[d]) : 0);
  }

  int radius(int d) const { return gaussians_[d].radius; }
  Array<float, Exec> const& storage() const { return done_; }

  /// Far enough around `part` for the gradients at its voxels and at their next neighbours.
  Samples<float> around(Exec const& exec, BitGrid const& bits, VoxelBox const& part) {
    if (part.count() == 0) return {};
    VoxelBox box = lattice_.grown(part, 2);
    for (int d = 0; d < 3; ++d) {
      box.first[d] -= radius(d);
      box.last[d] += radius(d);
    }
    Samples<float> samples{nullptr, {1, box.size(0), box.size(0) * box.size(1)}};
    if (length(done_) < box.count() + 3 * blur_block<Exec>) {
      exec.fence();
      for (auto* const array : {&done_, &next_}) {
        *array = {};
        *array = zeros<Array<float, Exec>>(exec, "kordis::grid::smoothed",
                                           box.count() + 3 * blur_block<Exec>);
      }
    }
    unpack_box(exec, lattice_, bits, box, device_pointer<Exec>(done_));
    // The box is blurred as one long row. What that spoils is the margin, which is never read.
    std::int64_t spoiled = 0;
    for (int d = 2; d >= 0; --d) {
      samples.start -= box.first[d] * samples.stride[d];
      if (radius(d) == 0) continue;
      spoiled += radius(d) * samples.stride[d];
      blur(exec, gaussians_[d], samples.stride[d], box.count() - 2 * spoiled,
           device_pointer<Exec>(done_) + spoiled, device_pointer<Exec>(next_) + spoiled);
      std::swap(done_, next_);
    }
    samples.data = device_pointer<Exec>(done_);
    return samples;
  }

 private:
  Lattice lattice_;
  std::vector<Gaussian> gaussians_;
  Array<float, Exec>& done_;
  Array<float, Exec>& next_;
};

}  // namespace kordis::detail
