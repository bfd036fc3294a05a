#pragma once

#include <cstdint>
#include <utility>

#include "kordis/core/detail/compat.hpp"
#include "kordis/core/detail/vector_math.hpp"
#include "kordis/core/detail/vector_width.hpp"

namespace kordis::detail {

/// How many cells one thread advances at once: a vector register on a CPU, one on a GPU.
template <class Exec, class Real>
inline constexpr int pack_width = (runs_on_host<Exec> && vector_bytes > 0)
                                      ? vector_bytes / static_cast<int>(sizeof(Real))
                                      : 1;

/// N numbers that compute as one. Plain numbers convert to it, so that a double literal never
/// drags a float kernel into double. Its functions are found by argument-dependent lookup.
template <class Real, int N>
struct Pack {
  using Native = typename Lanes<Real, N>::type;
  using Value = Real;
  static constexpr int width = N;

  Native lanes;

  Pack() = default;
  KORDIS_INLINE Pack(double value)  // NOLINT(google-explicit-constructor)
      : lanes(static_cast<Real>(value) - Native{}) {}

  KORDIS_INLINE static Pack from(Native lanes) {
    Pack pack;
    pack.lanes = lanes;
    return pack;
  }

  KORDIS_INLINE static Pack load(Real const* memory) {
    return from(*reinterpret_cast<typename Lanes<Real, N>::unaligned const*>(memory));
  }

  KORDIS_INLINE static Pack gather(Real const* memory, std::uint32_t const (&index)[N]) {
    if constexpr (N == 1) {
      return from(memory[index[0]]);
    } else {
      return from(VectorMath<Real, N>::gather(memory, index, std::make_integer_sequence<int, N>{}));
    }
  }

  /// From `value(lane)`.
  template <class Lane>
  KORDIS_INLINE static Pack generate(Lane const& value) {
    return generate(value, std::make_integer_sequence<int, N>{});
  }
  template <class Lane, int... K>
  KORDIS_INLINE static Pack generate(Lane const& value,
                                     std::integer_sequence<int, K...> /*lanes*/) {
    return from(Native{value(K)...});
  }

  KORDIS_INLINE void store(Real* memory) const {
    *reinterpret_cast<typename Lanes<Real, N>::unaligned*>(memory) = lanes;
  }

  KORDIS_INLINE Real operator[]([[maybe_unused]] int lane) const {
    if constexpr (N == 1) {
      return lanes;
    } else {
      return lanes[lane];
    }
  }

  struct Mask {
    using Bits = decltype(Native{} < Native{});
    Bits lanes;

    KORDIS_INLINE friend bool any(Mask const& mask) {
      if constexpr (N == 1) {
        return mask.lanes;
      } else {
        return VectorMath<Real, N>::any(mask.lanes);
      }
    }
    KORDIS_INLINE friend Mask operator&&(Mask const& a, Mask const& b) {
      return {static_cast<Bits>(a.lanes & b.lanes)};
    }
    KORDIS_INLINE friend Mask operator||(Mask const& a, Mask const& b) {
      return {static_cast<Bits>(a.lanes | b.lanes)};
    }
    KORDIS_INLINE friend Mask operator!(Mask const& a) { return {!a.lanes}; }
    KORDIS_INLINE friend Pack select(Mask const& mask, Pack const& yes, Pack const& no) {
      return from(mask.lanes ? yes.lanes : no.lanes);
    }
  };

#define KORDIS_PACK_ARITHMETIC(op)                                      \
  KORDIS_INLINE friend Pack operator op(Pack const& a, Pack const& b) { \
    return from(a.lanes op b.lanes);                                    \
  }                                                                     \
  KORDIS_INLINE Pack& operator op##=(Pack const& b) { return *this = *this op b; }
  KORDIS_PACK_ARITHMETIC(+)
  KORDIS_PACK_ARITHMETIC(-)
  KORDIS_PACK_ARITHMETIC(*)
  KORDIS_PACK_ARITHMETIC(/)
#undef KORDIS_PACK_ARITHMETIC

#define KORDIS_PACK_COMPARISON(op)                                      \
  KORDIS_INLINE friend Mask operator op(Pack const& a, Pack const& b) { \
    return {a.lanes op b.lanes};                                        \
  }
  KORDIS_PACK_COMPARISON(<)
  KORDIS_PACK_COMPARISON(<=)
  KORDIS_PACK_COMPARISON(>)
  KORDIS_PACK_COMPARISON(>=)
  KORDIS_PACK_COMPARISON(==)
  KORDIS_PACK_COMPARISON(!=)
#undef KORDIS_PACK_COMPARISON

#define KORDIS_PACK_VECTORISED(function)                   \
  KORDIS_INLINE friend Pack function(Pack const& a) {      \
    if constexpr (N == 1) {                                \
      return from(math::function(a.lanes));                \
    } else {                                               \
      return from(VectorMath<Real, N>::function(a.lanes)); \
    }                                                      \
  }
  KORDIS_PACK_VECTORISED(exp)
  KORDIS_PACK_VECTORISED(expm1)
  KORDIS_PACK_VECTORISED(log)
#undef KORDIS_PACK_VECTORISED

#define KORDIS_PACK_BY_LANE(function)                                            \
  KORDIS_INLINE friend Pack function(Pack const& a) {                            \
    Real values[N];                                                              \
    for (int lane = 0; lane < N; ++lane) values[lane] = math::function(a[lane]); \
    return load(values);                                                         \
  }
  KORDIS_PACK_BY_LANE(sqrt)
  KORDIS_PACK_BY_LANE(floor)
  KORDIS_PACK_BY_LANE(ceil)
  KORDIS_PACK_BY_LANE(sin)
  KORDIS_PACK_BY_LANE(cos)
  KORDIS_PACK_BY_LANE(tan)
  KORDIS_PACK_BY_LANE(asin)
  KORDIS_PACK_BY_LANE(acos)
  KORDIS_PACK_BY_LANE(atan)
#undef KORDIS_PACK_BY_LANE

  KORDIS_INLINE friend Pack operator-(Pack const& a) { return from(-a.lanes); }
  KORDIS_INLINE friend Pack min(Pack const& a, Pack const& b) { return select(a < b, a, b); }
  KORDIS_INLINE friend Pack max(Pack const& a, Pack const& b) { return select(a > b, a, b); }
  KORDIS_INLINE friend Pack abs(Pack const& a) { return max(a, -a); }
  KORDIS_INLINE friend Pack square(Pack const& a) { return a * a; }
  KORDIS_INLINE friend Pack cube(Pack const& a) { return a * a * a; }

  /// For a base that is not negative.
  KORDIS_INLINE friend Pack pow(Pack const& base, Pack const& exponent) {
    return select(exponent == 0, 1, exp(exponent * log(base)));
  }

  KORDIS_INLINE friend Pack tanh(Pack const& a) {
    Pack const grown = expm1(2 * select(a > 20, 20, a));
    return grown / (grown + 2);
  }

  /// x / (exp(x) - 1), and its limit 1 at x = 0.
  KORDIS_INLINE friend Pack x_over_expm1(Pack const& x) {
    return select(abs(x) < 1e-20, 1, x / expm1(x));
  }
};

}  // namespace kordis::detail
