#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

struct EcgOptions {
  double bath_S_per_m = 0.2;
  /// No cell counts as nearer than this to an electrode, so that one may touch the tissue.
  double least_distance_mm = 0.1;
};

/// Collective. The potential in mV at each electrode, in an infinite bath: the integral of
/// div(sigma grad V) / (4 pi sigma_bath r). A sheet counts as 1 mm thick, and a line as 1 mm^2.
template <class Exec, class Real>
std::vector<double> pseudo_ecg(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                               TissueProperties const& properties,
                               std::vector<Point> const& electrodes_mm,
                               EcgOptions const& options = {}) {
  detail::require_positive("bath_S_per_m", options.bath_S_per_m);
  detail::require_positive("least_distance_mm", options.least_distance_mm);
  auto const sources = detail::TissueAccess::sources(exec, tissue);
  auto const& layout = detail::TissueAccess::layout(tissue);
  auto const positions = layout.positions;
  double const scale = properties.surface_to_volume_per_mm * properties.capacitance_uF_per_cm2 /
                       (100 * 4 * detail::pi * options.bath_S_per_m);
  double const least = options.least_distance_mm;
  std::vector<double> potentials;
  for (auto const& electrode : electrodes_mm) {
    auto const place = detail::vec(electrode);
    double sum = 0;
    Kokkos::parallel_reduce(
        "kordis::tissue::pseudo_ecg", detail::range(exec, detail::length(sources)),
        KOKKOS_LAMBDA(std::int64_t cell, double& partial) {
          double const distance = norm(positions(cell) - place);
          partial += sources(cell) / (distance > least ? distance : least);
        },
        sum);
    potentials.push_back(scale * sum);
  }
  layout.comm.transport().all_reduce(potentials.data(), static_cast<int>(potentials.size()),
                                     detail::Reduction::sum);
  return potentials;
}

inline constexpr std::array twelve_lead_names{"I",  "II", "III", "aVR", "aVL", "aVF",
                                              "V1", "V2", "V3",  "V4",  "V5",  "V6"};

/// From the potentials at the right arm, left arm and left leg, and at V1 to V6. The tenth
/// electrode, on the right leg, is the ground and enters no lead.
inline std::array<double, 12> twelve_leads(std::array<double, 9> const& potentials) {
  double const right = potentials[0];
  double const left = potentials[1];
  double const foot = potentials[2];
  std::array<double, 12> leads{left - right,
                               foot - right,
                               foot - left,
                               right - (left + foot) / 2,
                               left - (right + foot) / 2,
                               foot - (right + left) / 2};
  for (int k = 0; k < 6; ++k) leads[6 + k] = potentials[3 + k] - (right + left + foot) / 3;
  return leads;
}

}  // namespace kordis
