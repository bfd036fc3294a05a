#pragma once

// Stands in for Kokkos and for Kordis's packs, so that a generated header compiles in a second.

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#define KOKKOS_FORCEINLINE_FUNCTION inline

/// A hash of the outcomes of comparisons, which tells what piece of the equations is in force.
inline unsigned long long outcomes = 0;

inline bool noted(bool outcome) {
  outcomes = 3 * outcomes + (outcome ? 1 : 0);
  return outcome;
}

namespace kordis::detail {

template <class Real, int Width>
struct Pack {
  Real value;

  Pack() = default;
  Pack(double x) : value(static_cast<Real>(x)) {}  // NOLINT(google-explicit-constructor)
  Real operator[](int /*lane*/) const { return value; }

  struct Mask {
    bool is_set;

    friend Mask operator&&(Mask a, Mask b) { return {a.is_set && b.is_set}; }
    friend Mask operator||(Mask a, Mask b) { return {a.is_set || b.is_set}; }
    friend Mask operator!(Mask a) { return {!a.is_set}; }
    friend Pack select(Mask test, Pack yes, Pack no) { return test.is_set ? yes : no; }
  };

#define KORDIS_ARITHMETIC(op) \
  friend Pack operator op(Pack a, Pack b) { return a.value op b.value; }
  KORDIS_ARITHMETIC(+)
  KORDIS_ARITHMETIC(-)
  KORDIS_ARITHMETIC(*)
  KORDIS_ARITHMETIC(/)

#define KORDIS_COMPARISON(op) \
  friend Mask operator op(Pack a, Pack b) { return {noted(a.value op b.value)}; }
  KORDIS_COMPARISON(<)
  KORDIS_COMPARISON(<=)
  KORDIS_COMPARISON(>)
  KORDIS_COMPARISON(>=)
  KORDIS_COMPARISON(==)
  KORDIS_COMPARISON(!=)

#define KORDIS_FUNCTION(name) \
  friend Pack name(Pack a) { return std::name(a.value); }
  KORDIS_FUNCTION(exp)
  KORDIS_FUNCTION(expm1)
  KORDIS_FUNCTION(log)
  KORDIS_FUNCTION(sqrt)
  KORDIS_FUNCTION(abs)
  KORDIS_FUNCTION(floor)
  KORDIS_FUNCTION(ceil)
  KORDIS_FUNCTION(sin)
  KORDIS_FUNCTION(cos)
  KORDIS_FUNCTION(tan)
  KORDIS_FUNCTION(asin)
  KORDIS_FUNCTION(acos)
  KORDIS_FUNCTION(atan)

  friend Pack operator-(Pack a) { return -a.value; }
  friend Pack square(Pack a) { return a * a; }
  friend Pack cube(Pack a) { return a * a * a; }
  friend Pack pow(Pack a, Pack b) { return select(b == 0, 1, exp(b * log(a))); }
  friend Pack x_over_expm1(Pack x) { return select(abs(x) < 1e-20, 1, x / expm1(x)); }
};

}  // namespace kordis::detail

/// The first arguments of both programs.
struct Protocol {
  explicit Protocol(char** argv)
      : start(std::atof(argv[1])),
        stop(start + std::atof(argv[2])),
        amplitude(std::atof(argv[3])),
        end(std::atof(argv[4])),
        voltage_limit(std::atof(argv[5])) {}

  double start;  ///< of the pulse, in ms
  double stop;
  double amplitude;
  double end;            ///< of the run
  double voltage_limit;  ///< beyond which a run ends early
};
