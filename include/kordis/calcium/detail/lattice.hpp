#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/words.hpp"

namespace kordis::detail {

/// Below this voltage a cell is at rest, and can fire again.
inline constexpr double resting_below_mV = -70;

/// What a dyad stores. A cell's dyads lie field after field, with x running fastest in each.
/// Those that diffuse lie between others, so that a pack can read past their ends under a mask.
struct DyadField {
  enum Name {
    trapped_camk,
    myoplasm,
    submembrane,
    network,
    cleft,
    mode,
    junctional,
    gating,
    count
  };
};

struct DyadLattice {
  /// Fields are padded to the widest pack on every back end, so that saved states suit them all.
  /// The spare dyads have no neighbours, and are left out of sums.
  static constexpr int padding = 8;
  static constexpr int counted_bit = 6;

  int size[3] = {1, 1, 1};

  KORDIS_INLINE int dyads() const { return size[0] * size[1] * size[2]; }
  KORDIS_INLINE std::int64_t padded() const { return rounded_up(dyads()); }
  /// No neighbour is further away in memory.
  KORDIS_INLINE std::int64_t reach() const { return rounded_up(stride(2)); }
  KORDIS_INLINE static std::int64_t rounded_up(int count) {
    return (count + padding - 1) & -padding;
  }
  KORDIS_INLINE int stride(int axis) const {
    return (axis > 0 ? size[0] : 1) * (axis > 1 ? size[1] : 1);
  }

  int place(int dyad, int axis) const { return dyad / stride(axis) % size[axis]; }

  /// For each dyad, bits 2a and 2a + 1 tell of neighbours below and above along axis a.
  std::vector<double> links() const {
    std::vector<double> all(padded(), mantissa_anchor);
    for (int dyad = 0; dyad < dyads(); ++dyad) {
      all[dyad] += 1 << counted_bit;
      for (int axis = 0; axis < 3; ++axis) {
        int const at = place(dyad, axis);
        all[dyad] += ((at > 0 ? 1 : 0) + (at + 1 < size[axis] ? 2 : 0)) << (2 * axis);
      }
    }
    return all;
  }
};

/// Volumes in um^3, as shares of O'Hara-Rudy's cell among 10,000 dyads. A smaller lattice is a
/// sample of that cell.
struct DyadGeometry {
  static constexpr double radius = 11, length = 100, pi = 3.14;
  static constexpr double share = pi * radius * radius * length / 1e4;
  static constexpr double myoplasm = 0.68 * share, submembrane = 0.01 * share;
  static constexpr double network = 0.0552 * share, junctional = 0.0048 * share;
  static constexpr double capacitance_uF = 4e-8 * pi * radius * (radius + length);
  /// The mM um^3/ms of calcium that 1 A/F carries out of one dyad.
  static constexpr double flux_per_current = capacitance_uF * 1e9 / (2 * 96485) / 1e4;
  /// um^3/ms from the dyadic space to the submembrane space.
  static constexpr double cleft_conductance = 1e-4 / 7e-4;
};

}  // namespace kordis::detail
