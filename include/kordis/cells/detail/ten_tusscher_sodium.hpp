#pragma once

#include <Kokkos_Core.hpp>

namespace kordis::detail {

/// The gates of ten Tusscher and Panfilov's fast sodium current. h and j have one steady state.
template <class N>
struct TenTusscherSodium {
  N m_steady, m_tau, available, h_tau, j_tau;
};

template <class N>
KOKKOS_FORCEINLINE_FUNCTION TenTusscherSodium<N> ten_tusscher_sodium_gates(N const& v) {
  auto const sigmoid = [&](double centre, double slope) {
    return 1 / (1 + exp((centre - v) * (1 / slope)));
  };
  N const h_low =
      0.057 * exp((v + 80) * (-1 / 6.8)) + 2.7 * exp(0.079 * v) + 3.1e5 * exp(0.3485 * v);
  N const j_low = (-25428 * exp(0.2444 * v) - 6.948e-6 * exp(-0.04391 * v)) * (v + 37.78) *
                      sigmoid(-79.23, -1 / 0.311) +
                  0.02424 * exp(-0.01052 * v) * sigmoid(-40.14, 1 / 0.1378);
  TenTusscherSodium<N> gates;
  gates.m_steady = square(sigmoid(-56.86, 9.03));
  gates.m_tau = sigmoid(-60, 5) * 0.1 * (sigmoid(-35, -5) + sigmoid(50, -200));
  gates.available = square(sigmoid(-71.55, -7.43));
  gates.h_tau = 1 / select(v < -40, h_low, 0.77 / 0.13 * sigmoid(-10.66, 11.1));
  gates.j_tau = 1 / select(v < -40, j_low, 0.6 * exp(0.057 * v) * sigmoid(-32, 10));
  return gates;
}

}  // namespace kordis::detail
