#pragma once

#include <cstdint>

#include "kordis/core/detail/words.hpp"

namespace kordis::detail {

/// Takes an index in each `first`, and leaves its random bits in the pair. Each round waits for the
/// one before, so several blocks at once cost little more than one.
template <class Key, template <class> class Pair, class Word, int Blocks>
KORDIS_INLINE void threefry(Key const& key, Pair<Word> (&blocks)[Blocks]) {
  constexpr int rotations[] = {16, 42, 12, 31, 16, 32, 24, 21};
  std::uint64_t const keys[] = {key.seed, key.stream, key.seed ^ key.stream ^ 0x1BD11BDAA9FC1A22};
  for (auto& block : blocks) block = {block.first + keys[0], Word{} + (key.step + keys[1])};
  KORDIS_UNROLL
  for (int round = 0; round < 20; ++round) {
    int const turn = rotations[round % 8];
    int const injection = round / 4 + 1;
    for (auto& [x, y] : blocks) {
      x += y;
      y = ((y << turn) | (y >> (64 - turn))) ^ x;
      if (round % 4 != 3) continue;
      x += keys[injection % 3];
      y += keys[(injection + 1) % 3] + injection;
    }
  }
}

template <int N>
KORDIS_INLINE Pack<double, N> to_uniform(Words<N> const& bits) {
  constexpr std::uint64_t one = 0x3FF0000000000000;
  return from_bits<N>((bits >> 12) | one) - 1;
}

}  // namespace kordis::detail
