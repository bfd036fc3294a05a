#pragma once

#include <cstdint>

namespace kordis::detail {

/// A hash in which each bit depends on all of `x`.
inline std::uint64_t mixed_bits(std::uint64_t x) {
  x = (x ^ x >> 32U) * 0x9E3779B97F4A7C15U;
  x = (x ^ x >> 29U) * 0xBF58476D1CE4E5B9U;
  return x ^ x >> 32U;
}

}  // namespace kordis::detail
