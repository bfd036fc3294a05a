#pragma once

#include <cstdint>

#include "kordis/core/detail/threefry.hpp"

namespace kordis {

/// Random numbers are a function of this key and an index, so they do not depend on who asks when.
struct RandomKey {
  std::uint64_t seed = 0;    ///< the user's choice
  std::uint64_t stream = 0;  ///< such as a cell's global id
  std::uint64_t step = 0;    ///< such as a time step's number
};

/// Two numbers from one draw.
template <class T>
struct RandomPair {
  T first;   ///< independent of `second`
  T second;  ///< independent of `first`
};

/// Threefry-2x64 with 20 rounds: Salmon, Moraes, Dror and Shaw, SC11 (2011). Its key is (seed,
/// stream), and its counter (index, step).
KORDIS_INLINE RandomPair<std::uint64_t> random_bits(RandomKey const& key, std::uint64_t index) {
  RandomPair<std::uint64_t> block[] = {{index, 0}};
  detail::threefry(key, block);
  return block[0];
}

/// Two independent multiples of 2^-52 in [0, 1).
KORDIS_INLINE RandomPair<double> random_uniforms(RandomKey const& key, std::uint64_t index) {
  auto const bits = random_bits(key, index);
  return {detail::to_uniform<1>(bits.first)[0], detail::to_uniform<1>(bits.second)[0]};
}

}  // namespace kordis
