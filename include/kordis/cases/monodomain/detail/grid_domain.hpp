#pragma once

#include <cmath>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/grid_output.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/finite_differences.hpp"

namespace kordis::detail {

inline double box_spacing(MonodomainCase::Mesh const& box) {
  return std::ldexp(box.spacing_mm, -box.refinements);
}

inline double grid_nodes(MonodomainCase::Mesh const& box) {
  auto const nodes = static_cast<double>(whole_grid(box.box_mm, box_spacing(box)).whole.count());
  if (nodes <= max_mesh_items) return nodes;
  throw InputError(text("the grid would have ", nodes, " nodes, and the limit is ", max_mesh_items,
                        "; use a larger spacing"));
}

/// A voxel has the number of its lowest node.
template <class Exec>
struct VoxelDiffusivity {
  GridShape grid;
  HelixDiffusivity directions;
  RegionDiffusivities<Exec> diffusivities;

  KORDIS_INLINE SymmetricTensor<double> operator()(Vec3<double> const& centre) const {
    int lowest[3];
    for (int d = 0; d < 3; ++d) lowest[d] = static_cast<int>(centre[d] / grid.spacing[d]);
    return directions(centre, diffusivities(grid.local.number(lowest)));
  }
};

template <class Exec>
class GridDomain final : public TissueDomain<Exec> {
 public:
  GridDomain(Exec const& exec, Communicator const& comm, MonodomainCase const& setup,
             cases::Reporter const& reporter)
      : exec_(exec),
        setup_(setup),
        block_(with_context(setup.mesh.place,
                            [&] {
                              return GridBlock(setup.mesh.box_mm, box_spacing(setup.mesh), comm,
                                               setup.shares);
                            })),
        plan_(scatter_plan_of(comm, partition().data().global_ids, grid().whole.count())) {
    label_voxels(reporter);
    label_nodes();
  }

  Diffusion<Exec, double> diffusion(double /*precision*/,
                                    LinearSolver<Exec> const& solver) override {
    return make<double>(solver);
  }
  Diffusion<Exec, float> diffusion(float /*precision*/, LinearSolver<Exec> const& solver) override {
    return make<float>(solver);
  }

  void add_probe(Probes<Exec>& probes, Point const& position) const override {
    probes.add(exec_, block_, position);
  }
  std::vector<double> gather(std::vector<double> local) const override {
    return plan_.gather(std::move(local));
  }
  Partition const& partition() const override { return block_.partition(); }

  cases::Summary summary() const override {
    return {{"points", grid().whole.count()},
            {"grid", block_.nodes()},
            {"mean_edge_mm", box_spacing(setup_.mesh)},
            {"partitioner", "blocks"}};
  }

  cases::Summary signature() const override {
    return {
        {"cells", grid().whole.count()}, {"grid", block_.nodes()}, {"box_mm", setup_.mesh.box_mm}};
  }

  Point cable_spacings(Vec3<double> const& /*diffusivities*/) const override {
    double const spacing = box_spacing(setup_.mesh);
    return {spacing, spacing, spacing};
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    GridCells cells(grid().whole, grid().whole);
    if (surface_only && cells.points_each == 8) return {grid_points(grid()), 4, grid_faces(grid())};
    return {grid_points(grid()), static_cast<int>(cells.points_each),
            std::move(cells.connectivity)};
  }

  void write(Path const& vtu, std::vector<ResultField> fields) override {
    io::MeshData result;
    result.mesh.points = grid_points(grid());
    for (auto& field : fields) {
      if (!field.picture.empty())
        write_grid_picture(vtu.parent_path() / field.picture, grid(), result.mesh, field.values,
                           field.title);
      result.point_data[field.name] = {1, std::move(field.values)};
    }
    write_grid_vtu(vtu, grid(), result);
  }

 private:
  GridShape const& grid() const { return block_.shape(); }

  void label_voxels(cases::Reporter const& reporter) {
    auto const voxel = Voxel::of(grid(), 0);
    for (auto const& region : setup_.regions) {
      conduction_.resize(grid().local.count());
      std::int64_t covered = 0;
      for (std::int64_t v = 0; v < grid().local.count(); ++v) {
        int node[3];
        int lowest[3];
        grid().local.locate(v, node);
        if (!voxel.around(node, 0, lowest) || !region.where.encloses(voxel.centre(node))) continue;
        apply_to_element(region, grid().whole.number(node), voxel.centre(node), conduction_[v]);
        ++covered;
      }
      if (all_reduce(partition().communicator(), covered, Reduction::sum) == 0)
        warn_of_empty(region, reporter);
    }
  }

  bool touches_tissue(int const (&node)[3]) const {
    auto const voxel = Voxel::of(grid(), 0);
    for (int corner = 0; corner < 8; ++corner) {
      int lowest[3];
      if (voxel.around(node, corner, lowest) &&
          conduction_[grid().local.number(lowest)] != no_tissue)
        return true;
    }
    return false;
  }

  void label_nodes() {
    auto& labels = this->labels_;
    labels.cells.resize(grid().local.count());
    labels.stimulated.assign(setup_.stimuli.size(), std::vector<std::uint8_t>(labels.cells.size()));
    for (std::int64_t i = 0; i < grid().owned.count(); ++i) {
      int node[3];
      grid().owned.locate(i, node);
      std::int64_t const v = grid().local.number(node);
      if (!conduction_.empty() && !touches_tissue(node)) {
        labels.cells[v] = no_tissue;
        continue;
      }
      for (auto const& region : setup_.regions) {
        if (region.cells > 0 && region.where.encloses(grid().position(node)))
          labels.cells[v] = region.cells;
      }
      for (std::size_t k = 0; k < setup_.stimuli.size(); ++k)
        labels.stimulated[k][v] = setup_.stimuli[k].where.encloses(grid().position(node)) ? 1 : 0;
    }
  }

  template <class Real>
  Diffusion<Exec, Real> make(LinearSolver<Exec> const& solver) const {
    VoxelDiffusivity<Exec> const tensor{
        grid(), box_diffusivity(setup_.mesh), {exec_, setup_, conduction_}};
    if (setup_.scheme == Scheme::fd) return finite_differences<Real>(exec_, block_, tensor);
    return fem_crank_nicolson<Real>(exec_, block_, tensor, solver, setup_.mass);
  }

  Exec exec_;
  MonodomainCase const& setup_;
  GridBlock block_;
  ScatterPlan plan_;
  std::vector<std::int32_t> conduction_;  ///< of each local voxel; empty without regions
};

}  // namespace kordis::detail
