#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/sums.hpp"
#include "kordis/ecg/leads.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// The bath around the tissue.
struct EcgOptions {
  double bath_S_per_m = 0.2;  ///< its conductivity
  /// No cell counts as nearer than this to an electrode, so that one may touch the tissue.
  double least_distance_mm = 0.1;
};

/// The potential at each electrode in an infinite bath: the integral of div(sigma grad V) over
/// (4 pi sigma_bath r). A sheet counts as 1 mm thick, and a line as 1 mm^2. Each cell is a point
/// source, so within a few elements of the tissue use `lead_field`. Not collective: the ranks'
/// results add up. Allocates nothing, and may return before it ends.
///
/// \param exec       where the views are
/// \param positions  (n, 3), of this rank's cells, in mm
/// \param sources    (n), the integral of div(D grad V) over each, as `Monodomain::read_sources`
/// \param electrodes (m, 3), in mm
/// \param properties whose chi and C_m turn D into sigma
/// \param potentials (m), contiguous, written, in mV
/// \param options    the bath
/// \throws InputError if the extents disagree, or an option is not positive
template <class Exec, class Positions, class Sources, class Electrodes>
void electrode_potentials(Exec const& exec, Positions const& positions, Sources const& sources,
                          Electrodes const& electrodes, TissueProperties const& properties,
                          Kokkos::View<double*, typename Exec::memory_space> const& potentials,
                          EcgOptions const& options = {}) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Positions, Electrodes> && usable_views<Exec, 1, Sources>);
  require_positive("bath_S_per_m", options.bath_S_per_m);
  require_positive("least_distance_mm", options.least_distance_mm);
  require_shape("positions", positions, length(sources), 3);
  require_shape("electrodes", electrodes, length(potentials), 3);
  double const scale = properties.surface_to_volume_per_mm * properties.capacitance_uF_per_cm2 /
                       (100 * 4 * pi * options.bath_S_per_m);
  double const least = options.least_distance_mm;
  constexpr std::int64_t at_once = 12;
  for (std::int64_t first = 0; first < length(potentials); first += at_once) {
    std::int64_t const count = std::min(+at_once, length(potentials) - first);
    sum_into(
        exec, "kordis::ecg::electrode_potentials", length(sources),
        KOKKOS_LAMBDA(std::int64_t cell, double* sums) {
          auto const position = load_row<double>(positions, cell);
          double const strength = scale * sources(cell);
          for (std::int64_t k = 0; k < count; ++k) {
            double const distance = norm(position - load_row<double>(electrodes, first + k));
            sums[k] += strength / (distance > least ? distance : least);
          }
        },
        slice(potentials, first, first + count));
  }
}

/// `electrode_potentials` of a running tissue, set up once. Its sources have the conductivities
/// that the tissue runs with; if those were tuned to the mesh, use a `LeadFieldSampler`.
template <class Exec, class Real = double>
class EcgSampler {
 public:
  /// For this tissue, and electrodes in mm. Not collective.
  EcgSampler(Exec const& exec, Monodomain<Exec, Real> const& tissue,
             TissueProperties const& properties, std::vector<Point> const& electrodes_mm,
             EcgOptions const& options = {})
      : properties_(properties),
        options_(options),
        electrodes_(detail::rows_to_device(exec, "kordis::ecg::electrodes", electrodes_mm)),
        sources_(detail::uninitialized<detail::Array<double, Exec>>(exec, "kordis::ecg::sources",
                                                                    tissue.cell_ids().extent(0))) {}

  /// Writes this rank's share of each electrode's potential in mV, such as to a row of a
  /// `SampleBuffer`. Collective. Allocates nothing, and on one rank does not wait for the device.
  /// \throws InputError unless `out` has an entry for each electrode
  void sample(Exec const& exec, Monodomain<Exec, Real> const& tissue,
              Kokkos::View<double*, typename Exec::memory_space> const& out) const {
    tissue.read_sources(exec, sources_);
    electrode_potentials(exec, tissue.cell_positions(), sources_, electrodes_, properties_, out,
                         options_);
  }

 private:
  TissueProperties properties_;
  EcgOptions options_;
  detail::Rows<double, 3, Exec> electrodes_;
  detail::Array<double, Exec> sources_;
};

/// One sample of an `EcgSampler`, in mV and on every rank. Collective. It allocates and waits, so
/// a time loop should keep a sampler.
template <class Exec, class Real>
std::vector<double> pseudo_ecg(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                               TissueProperties const& properties,
                               std::vector<Point> const& electrodes_mm,
                               EcgOptions const& options = {}) {
  detail::TissueAccess::require_sound(exec, tissue);
  auto const shares = detail::uninitialized<detail::Array<double, Exec>>(
      exec, "kordis::ecg::potentials", electrodes_mm.size());
  EcgSampler<Exec, Real>(exec, tissue, properties, electrodes_mm, options)
      .sample(exec, tissue, shares);
  auto potentials = detail::to_host(exec, shares);
  detail::sum_over_ranks(detail::TissueAccess::layout(tissue).comm, potentials);
  return potentials;
}

#ifdef KORDIS_COMPILED
extern template class EcgSampler<Kokkos::DefaultExecutionSpace, double>;
extern template class EcgSampler<Kokkos::DefaultExecutionSpace, float>;
#endif

}  // namespace kordis
