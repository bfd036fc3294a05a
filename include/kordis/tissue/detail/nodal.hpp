#pragma once

// What the schemes share whose cells are the points of a mesh or a grid.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/tissue/detail/scheme.hpp"

namespace kordis::detail {

template <class Exec>
class NodalMap final : public PointMap<Exec> {
 public:
  using Vector = Array<double, Exec>;

  NodalMap(Partition partition, Array<std::int32_t, Exec> point_of_cell)
      : partition_(std::move(partition)), point_of_cell_(std::move(point_of_cell)) {}

  void to_points(Exec const& exec, Vector const& cells, Vector const& points) const override {
    scatter_rows(exec, point_of_cell_, cells, points, 0, length(point_of_cell_));
    update_ghosts(exec, partition_.data().halo, points);
  }

  void from_points(Exec const& exec, Vector const& points, Vector const& cells) const override {
    gather_rows(exec, point_of_cell_, points, cells, 0, length(point_of_cell_));
  }

  void weights_in_cells(Exec const& exec, Vector const& points,
                        Vector const& cells) const override {
    combine_shared(exec, partition_.data().halo, points);
    from_points(exec, points, cells);
  }

  std::vector<std::vector<WeightedCell>> terms(
      Exec const& exec, std::vector<std::int32_t> const& points) const override {
    std::vector<std::int32_t> cell_of(partition_.local_points(), -1);
    std::int32_t cell = 0;
    for (auto const v : to_host(exec, point_of_cell_)) cell_of[v] = cell++;
    std::vector<std::vector<WeightedCell>> all(points.size());
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (cell_of[points[k]] >= 0) all[k].push_back({cell_of[points[k]], 1});
    }
    return all;
  }

  Partition const& partition() const override { return partition_; }

 private:
  Partition partition_;
  Array<std::int32_t, Exec> point_of_cell_;
};

/// The owned points, with those first that are on another rank too or are next to one that is its.
template <class Exec>
std::vector<std::int32_t> border_first(Exec const& exec, CsrMatrix<Exec> const& local,
                                       Partition const& partition) {
  auto points = owned_points(partition, [](std::int32_t) { return true; });
  int const rank = partition.communicator().rank();
  if (partition.communicator().size() == 1) return points;
  auto const owners = to_device(exec, "kordis::tissue::owners", partition.data().owners);
  auto const marks =
      zeros<Array<std::uint8_t, Exec>>(exec, "kordis::tissue::on_border", length(owners));
  Kokkos::parallel_for(
      "kordis::tissue::mark_border", range(exec, length(owners)), KOKKOS_LAMBDA(std::int64_t v) {
        for (auto k = local.offsets(v); k < local.offsets(v + 1); ++k) {
          if (owners(local.columns(k)) != rank) marks(v) = 1;
        }
      });
  auto on_border = to_host(exec, marks);
  for (auto const v : partition.data().halo.shared.indices) on_border[v] = 1;
  std::stable_partition(points.begin(), points.end(),
                        [&](std::int32_t v) { return on_border[v] != 0; });
  return points;
}

/// Collective. `stiffness` and `mass` are this rank's shares, at its local points.
template <class Exec>
Discretisation<Exec> nodal_discretisation(Exec const& exec,
                                          Rows<double const, 3, Exec> const& points,
                                          Partition const& partition,
                                          CsrMatrix<Exec> const& stiffness,
                                          Array<double, Exec> const& mass) {
  combine_shared(exec, partition.data().halo, mass);
  Discretisation<Exec> space(
      exec, collect_rows(exec, stiffness, partition, border_first(exec, stiffness, partition)),
      partition.local_points());
  auto const ids = to_device(exec, "kordis::tissue::point_ids", partition.data().global_ids);
  auto const point_of_cell = space.stiffness.point_of_row;
  auto const positions = space.layout.positions;
  auto const global_ids = space.layout.global_ids;
  auto const cell_mass = space.mass;
  Kokkos::parallel_for(
      "kordis::tissue::describe_cells", range(exec, space.layout.owned),
      KOKKOS_LAMBDA(std::int64_t cell) {
        auto const v = point_of_cell(cell);
        positions(cell) = load_row<double>(points, v);
        global_ids(cell) = ids(v);
        cell_mass(cell) = mass(v);
      });
  space.layout.map = std::make_shared<NodalMap<Exec>>(partition, point_of_cell);
  return space;
}

#ifdef KORDIS_COMPILED
extern template Discretisation<DefaultExec> nodal_discretisation<DefaultExec>(
    DefaultExec const&, Rows<double const, 3, DefaultExec> const&, Partition const&,
    CsrMatrix<DefaultExec> const&, Array<double, DefaultExec> const&);
#endif

}  // namespace kordis::detail
