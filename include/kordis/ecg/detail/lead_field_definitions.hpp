#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kordis/core/detail/sums.hpp"
#include "kordis/ecg/detail/electrode.hpp"
#include "kordis/ecg/lead_field.hpp"
#include "kordis/fem/detail/corners.hpp"
#include "kordis/tissue/detail/tet_space.hpp"

namespace kordis {
namespace detail {

/// The factor on the integral of D grad V . grad(1 / r), once the arguments are checked.
inline double lead_field_scale(TissueProperties const& properties, Point const& electrode_mm,
                               LeadFieldOptions const& options) {
  require_positive("bath_S_per_m", options.bath_S_per_m);
  require_positive("electrode_radius_mm", options.electrode_radius_mm);
  if (!std::isfinite(electrode_mm[0] + electrode_mm[1] + electrode_mm[2]))
    throw InputError(text("an electrode is at ", vec(electrode_mm)));
  double const sigma_per_diffusivity = properties.sigma_S_per_m[0] / diffusivities(properties).x;
  return -sigma_per_diffusivity / (4 * pi * options.bath_S_per_m);
}

struct CornerWeights {
  std::int64_t point[4];
  double weight[4];
};

inline constexpr std::int64_t electrodes_at_once = 12;

template <class Exec, class Batch>
void store_lead_field(Exec const& exec, Array<double, Exec> const& in_cells, Batch const& batch,
                      std::int64_t column) {
  Kokkos::parallel_for(
      "kordis::ecg::store_lead_field", range(exec, length(in_cells)),
      KOKKOS_LAMBDA(std::int64_t cell) {
        batch(cell, column) = static_cast<float>(in_cells(cell));
      });
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Tensor, class Weights>
void lead_field(Exec const& exec, Points const& points, Tets const& tets, Tensor const& diffusivity,
                TissueProperties const& properties, Point const& electrode_mm,
                Weights const& weights, LeadFieldOptions const& options) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Weights>);
  require_simplices<Exec>(points, tets);
  require_extent("weights", weights, 0, length(points));
  require_elements(diffusivity, length(tets));
  double const scale = lead_field_scale(properties, electrode_mm, options);
  BallElectrode const electrode{vec(electrode_mm), options.electrode_radius_mm};
  auto const sections = options.sections;
  fill(exec, weights, 0);
  visit_corners(
      exec, "kordis::ecg::lead_field", tets, length(points),
      KOKKOS_LAMBDA(std::int64_t e) {
        auto const [count, point] = corners_of(tets, e);
        Vec3<double> corners[4];
        for (int k = 0; k < 4; ++k) corners[k] = load_row<double>(points, point[k]);
        LinearSimplex<double> const tet(count, corners[0], corners[1], corners[2], corners[3],
                                        sections);
        auto const flux = (scale * tet.volume) *
                          (diffusivity(e) * mean_gradient_in(electrode, count, corners, tet));
        CornerWeights term{};
        for (int k = 0; k < 4; ++k) {
          term.point[k] = k < count ? point[k] : -1;
          term.weight[k] = dot(tet.basis_gradient[k], flux);
        }
        return term;
      },
      KOKKOS_LAMBDA(std::int64_t v, CornerWeights const& term) {
        double weight = 0;
        for (int k = 0; k < 4; ++k) weight = term.point[k] == v ? term.weight[k] : weight;
        weights(v) += static_cast<ValueOf<Weights>>(weight);
      });
}

template <class Exec, class Tensor, class Weights>
void lead_field(Exec const& exec, GridBlock const& block, Tensor const& diffusivity,
                TissueProperties const& properties, Point const& electrode_mm,
                Weights const& weights, LeadFieldOptions const& options) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Weights>);
  require_extent("weights", weights, 0, block.partition().local_points());
  auto const voxel = Voxel::of(block.shape(), at_gauss_points);
  auto const& sides = voxel.grid.spacing;  // 1 mm where the grid is flat
  double const scale =
      lead_field_scale(properties, electrode_mm, options) * sides.x * sides.y * sides.z;
  BallElectrode const electrode{vec(electrode_mm), options.electrode_radius_mm};
  Kokkos::parallel_for(
      "kordis::ecg::lead_field", range(exec, length(weights)), KOKKOS_LAMBDA(std::int64_t v) {
        int node[3];
        int lowest[3];
        voxel.grid.local.locate(v, node);
        double sum = 0;
        for (int corner = 0; corner < 8 && voxel.grid.owned.holds(node); ++corner) {
          if (!voxel.around(node, corner, lowest)) continue;
          sum += mean_flux_in_voxel(electrode, voxel, lowest, corner,
                                    diffusivity(voxel.centre(lowest)));
        }
        weights(v) = static_cast<ValueOf<Weights>>(scale * sum);
      });
}

template <class Exec>
template <class Real>
LeadFieldSampler<Exec>::LeadFieldSampler(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                                         std::int64_t electrodes, Fields const& fields)
    : electrodes_(electrodes) {
  using namespace detail;
  auto const& layout = TissueAccess::layout(tissue);
  auto const at_points = zeros<Vector>(exec, "kordis::ecg::lead_field", layout.points);
  auto const in_cells = uninitialized<Vector>(exec, "kordis::ecg::lead_field", layout.owned);
  for (std::int64_t k = 0; k < electrodes; ++k) {
    if (k % electrodes_at_once == 0) {
      batches_.push_back(uninitialized<typename decltype(batches_)::value_type>(
          exec, "kordis::ecg::lead_fields", layout.owned,
          std::min(electrodes_at_once, electrodes - k)));
    }
    fields(k, at_points);
    layout.map->weights_in_cells(exec, at_points, in_cells);
    store_lead_field(exec, in_cells, batches_.back(), k % electrodes_at_once);
  }
}

template <class Exec>
template <class Real>
void LeadFieldSampler<Exec>::sample(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                                    Vector const& out) const {
  using namespace detail;
  require_extent("out", out, 0, electrodes_);
  auto const voltage = TissueAccess::voltage(tissue);
  std::int64_t first = 0;
  for (auto const& batch : batches_) {
    require_extent("tissue", voltage, 0, length(batch));
    int const count = batch.extent_int(1);
    sum_into(
        exec, "kordis::ecg::sample_lead_fields", length(voltage),
        KOKKOS_LAMBDA(std::int64_t cell, double* sums) {
          double const v = voltage(cell);
          for (int k = 0; k < count; ++k) sums[k] += v * batch(cell, k);
        },
        slice(out, first, first + count));
    first += count;
  }
}

}  // namespace kordis
