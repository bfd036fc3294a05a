#pragma once

// An electrode's potential is linear in the voltage. Its lead field holds the weight of each point.

#include <cstdint>
#include <functional>
#include <vector>

#include "kordis/fem/simplex.hpp"
#include "kordis/parallel/grid_block.hpp"
#include "kordis/tissue/conductivity.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// An electrode, and the infinite bath around the tissue.
struct LeadFieldOptions {
  double bath_S_per_m = 0.2;  ///< the bath's conductivity
  /// The electrode reads the mean potential in a ball of this radius. If the ball holds no tissue,
  /// that is the potential at its centre. A radius below about a tenth of an element counts as
  /// that.
  double electrode_radius_mm = 1;
  CrossSections sections = {};  ///< of any triangles and segments among the tets
};

/// The weights that turn voltages at points into the potential at an electrode: minus the integral
/// of sigma grad V . grad(1 / r), over (4 pi sigma_bath), with V linear in each tet. The electrode
/// may lie anywhere, also in the tissue. Not collective: the ranks' weights add up.
///
/// \param exec         where the views are
/// \param points       (n, 3), in mm
/// \param tets         (m, 4), in either orientation
/// \param diffusivity  as for `fem_explicit`, but of the real conductivities, not of tuned ones
/// \param properties   whose chi and C_m turn D into sigma
/// \param electrode_mm where it is
/// \param weights      (n), written
/// \param options      the bath, and the electrode's size
/// \throws InputError if the extents disagree, a corner is no point, or an option is not positive
template <class Exec, class Points, class Tets, class Tensor, class Weights>
void lead_field(Exec const& exec, Points const& points, Tets const& tets, Tensor const& diffusivity,
                TissueProperties const& properties, Point const& electrode_mm,
                Weights const& weights, LeadFieldOptions const& options = {});

/// The same on a grid, with a weight for each local point and `diffusivity` as for
/// `finite_differences`. A sheet counts as 1 mm thick, and a line as 1 mm^2.
template <class Exec, class Tensor, class Weights>
void lead_field(Exec const& exec, GridBlock const& block, Tensor const& diffusivity,
                TissueProperties const& properties, Point const& electrode_mm,
                Weights const& weights, LeadFieldOptions const& options = {});

/// The potentials of a running tissue, from any lead fields. It keeps 4 bytes for each electrode
/// and cell. With finite volumes, a point's voltage is the mean of the tets around it.
template <class Exec>
class LeadFieldSampler {
 public:
  /// A contiguous array on the device.
  using Vector = Kokkos::View<double*, typename Exec::memory_space>;
  /// Writes this rank's share of one electrode's weights at the local points, as `lead_field` does.
  using Fields = std::function<void(std::int64_t electrode, Vector const& weights)>;

  /// Asks `fields` for each electrode in turn, on every rank. Collective.
  template <class Real>
  LeadFieldSampler(Exec const& exec, Monodomain<Exec, Real> const& tissue, std::int64_t electrodes,
                   Fields const& fields);

  /// Writes this rank's share of each electrode's potential in mV, such as to a row of a
  /// `SampleBuffer`. Not collective. Allocates nothing, and does not wait for the device.
  /// \throws InputError unless `out` has an entry for each electrode, and the tissue is the same
  template <class Real>
  void sample(Exec const& exec, Monodomain<Exec, Real> const& tissue, Vector const& out) const;

 private:
  std::int64_t electrodes_;
  /// Each has a row for each cell, and the few electrodes that one launch can sum.
  std::vector<Kokkos::View<float**, typename Exec::memory_space>> batches_;
};

}  // namespace kordis

#include "kordis/ecg/detail/lead_field_definitions.hpp"
