#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "kordis/fem/transfer.hpp"
#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/tet_space.hpp"
#include "kordis/tissue/detail/volume_flux.hpp"

namespace kordis::detail {

/// A point takes the mean of the tets around it, and a tet the mean of its corners.
template <class Exec>
class VolumeMap final : public PointMap<Exec> {
 public:
  using Vector = Array<double, Exec>;

  VolumeMap(Partition partition, Rows<std::int32_t, 4, Exec> corners)
      : partition_(std::move(partition)), corners_(std::move(corners)) {}

  void to_points(Exec const& exec, Vector const& cells, Vector const& points) const override {
    auto const sums = sums_and_counts(exec, corners_, length(points), cells);
    combine_shared(exec, partition_.data().halo, sums);
    Kokkos::parallel_for(
        "kordis::tissue::to_points", range(exec, length(points)),
        KOKKOS_LAMBDA(std::int64_t v) { points(v) = sums(v, 0) / sums(v, 1); });
  }

  void from_points(Exec const& exec, Vector const& points, Vector const& cells) const override {
    h1_to_l2(exec, corners_, points, cells);
  }

  void weights_in_cells(Exec const& exec, Vector const& points,
                        Vector const& cells) const override {
    fill(exec, cells, 0.0);
    auto const counts = sums_and_counts(exec, corners_, length(points), cells);
    combine_shared(exec, partition_.data().halo, counts);
    combine_shared(exec, partition_.data().halo, points);
    // `from_points` then takes a quarter of each corner.
    Kokkos::parallel_for(
        "kordis::tissue::share_weights", range(exec, length(points)),
        KOKKOS_LAMBDA(std::int64_t v) { points(v) *= counts(v, 1) > 0 ? 4 / counts(v, 1) : 0; });
    from_points(exec, points, cells);
  }

  std::vector<std::vector<WeightedCell>> terms(
      Exec const& exec, std::vector<std::int32_t> const& points) const override {
    auto const corners = to_host(exec, corners_);
    std::vector<double> counts(partition_.local_points());
    for (auto const v : corners) ++counts[v];
    auto const shared = to_device(exec, "kordis::tissue::counts", counts);
    combine_shared(exec, partition_.data().halo, shared);
    counts = to_host(exec, shared);
    std::map<std::int32_t, std::vector<WeightedCell>> around;
    for (auto const v : points) around[v];
    for (std::size_t k = 0; k < corners.size(); ++k) {
      if (auto const found = around.find(corners[k]); found != around.end())
        found->second.push_back({static_cast<std::int32_t>(k / 4), 1 / counts[corners[k]]});
    }
    std::vector<std::vector<WeightedCell>> all;
    all.reserve(points.size());
    for (auto const v : points) all.push_back(around[v]);
    return all;
  }

  Partition const& partition() const override { return partition_; }

 private:
  Partition partition_;
  Rows<std::int32_t, 4, Exec> corners_;
};

/// Collective. `diffusivity` has each tet's tensor.
template <class Exec>
Discretisation<Exec> volume_discretisation(Exec const& exec,
                                           Rows<double const, 3, Exec> const& points,
                                           Rows<std::int32_t const, 4, Exec> const& tets,
                                           Partition const& partition,
                                           Array<Tensor3, Exec> diffusivity) {
  auto cells = TetCellBuilder<Exec>(exec, points, tets, partition).take();
  auto geometry = volume_geometry(exec, points, cells, std::exchange(diffusivity, {}));
  cells.numbering.matrix = assemble_volumes(exec, points, cells, geometry);
  geometry = {};
  Discretisation<Exec> space(exec, cells.numbering, partition.local_points());
  auto const corners = cells.corners;
  auto const positions = space.layout.positions;
  auto const global_ids = space.layout.global_ids;
  auto const mass = space.mass;
  std::int64_t const first = cells.numbering.first_global_row;
  space.layout.items = length(tets);
  Kokkos::parallel_for(
      "kordis::tissue::describe_cells", range(exec, length(corners)),
      KOKKOS_LAMBDA(std::int64_t cell) {
        positions(cell) = tet_centre(points, corners, cell);
        global_ids(cell) = first + cell;
        mass(cell) = linear_tet<double>(points, corners, cell).volume;
      });
  space.layout.map = std::make_shared<VolumeMap<Exec>>(partition, corners);
  return space;
}

/// Collective. Checks the caller's mesh, and gives each tet's tensor.
template <class Exec, class Points, class Tets, class Tensor>
Array<Tensor3, Exec> checked_tensors(Exec const& exec, Points const& points, Tets const& tets,
                                     Partition const& partition, Tensor const& diffusivity) {
  check_collectively(partition.communicator(), [&] {
    require_mesh<Exec>(points, tets);
    require_extent("points", points, 0, partition.local_points());
    require_corners(exec, tets, length(points));
    require_volumes(exec, points, tets);
    require_diffusivity(exec, points, tets, diffusivity);
  });
  auto const tensors =
      uninitialized<Array<Tensor3, Exec>>(exec, "kordis::tissue::tensors", length(tets));
  Kokkos::parallel_for(
      "kordis::tissue::tensors", range(exec, length(tets)),
      KOKKOS_LAMBDA(std::int64_t e) { tensors(e) = diffusivity(e); });
  return tensors;
}

/// Collective. The variance of the voltage over the volume.
template <class Exec, class Real>
double variance(Exec const& exec, Communicator const& comm, Array<double, Exec> const& mass,
                Array<Real, Exec> const& voltage) {
  double sums[3] = {0, 0, 0};
  Kokkos::parallel_reduce(
      "kordis::tissue::variance", range(exec, length(mass)),
      KOKKOS_LAMBDA(std::int64_t cell, double& volume, double& first, double& second) {
        double const v = voltage(cell);
        volume += mass(cell);
        first += mass(cell) * v;
        second += mass(cell) * v * v;
      },
      sums[0], sums[1], sums[2]);
  exec.fence();
  comm.transport().all_reduce(sums, 3, Reduction::sum);
  return sums[2] / sums[0] - sums[1] * sums[1] / (sums[0] * sums[0]);
}

/// Collective. The matrix is not symmetric, and no time step cures a mode that grows.
template <class Exec, class Real>
void require_decay(Exec const& exec, DiffusionScheme<Exec, Real>& scheme,
                   Array<double, Exec> const& mass, int steps) {
  auto const& layout = scheme.layout();
  auto const positions = layout.positions;
  auto voltage = zeros<Array<Real, Exec>>(exec, "kordis::tissue::voltage", layout.with_ghosts);
  Kokkos::parallel_for(
      "kordis::tissue::noise", range(exec, layout.owned), KOKKOS_LAMBDA(std::int64_t cell) {
        // Made from the position, so that it is the same on any number of ranks.
        voltage(cell) = static_cast<Real>(
            math::sin(1e4 * math::sin(dot(positions(cell), Vec3<double>{127.1, 311.7, 74.7}))));
      });
  scheme.prepare(exec, 0.95 * scheme.stability_limit_ms());
  constexpr int between_checks = 50;
  constexpr double rounding = sizeof(Real) == 8 ? 1e-14 : 1e-9;
  double before = variance(exec, layout.comm, mass, voltage);
  for (int step = 1; step <= steps && before > rounding; ++step) {
    scheme.step(exec, voltage);
    if (step % between_checks != 0) continue;
    double const now = variance(exec, layout.comm, mass, voltage);
    if (!(now <= before * (1 + 1e-6))) {
      throw InputError(
          "finite volumes are unstable on this mesh with these conductivities: a random voltage "
          "grows, and no time step "
          "cures that. Keep the ratio of conductivities to about 8, improve the mesh, or use "
          "fem-explicit or fem-cn");
    }
    before = now;
  }
}

#ifdef KORDIS_COMPILED
extern template Discretisation<DefaultExec> volume_discretisation<DefaultExec>(
    DefaultExec const&, Rows<double const, 3, DefaultExec> const&,
    Rows<std::int32_t const, 4, DefaultExec> const&, Partition const&, Array<Tensor3, DefaultExec>);
extern template void require_decay(DefaultExec const&, DiffusionScheme<DefaultExec, double>&,
                                   Array<double, DefaultExec> const&, int);
extern template void require_decay(DefaultExec const&, DiffusionScheme<DefaultExec, float>&,
                                   Array<double, DefaultExec> const&, int);
#endif

}  // namespace kordis::detail
