#pragma once

#include <cmath>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/grid_output.hpp"
#include "kordis/cases/monodomain/detail/grid_places.hpp"
#include "kordis/cases/monodomain/detail/map_pictures.hpp"
#include "kordis/core/detail/require.hpp"

namespace kordis::detail {

inline double grid_nodes(TissueBox const& box) {
  auto const nodes = static_cast<double>(whole_grid(box.size_mm, box.spacing_mm).whole.count());
  if (nodes <= max_mesh_items) return nodes;
  throw InputError(text("the grid would have ", nodes, " nodes, and the limit is ", max_mesh_items,
                        "; use a larger spacing"));
}

template <class Exec>
class GridDomain final : public TissueDomain<Exec> {
 public:
  GridDomain(Exec const& exec, Communicator const& comm, CasePlan const& plan,
             cases::Reporter const& reporter)
      : exec_(exec),
        plan_(plan),
        block_(with_context(plan.mesh_name(),
                            [&] {
                              return GridBlock(plan.box().size_mm, plan.box().spacing_mm, comm,
                                               plan.given.solver.rank_shares);
                            })),
        to_root_(scatter_plan_of(comm, block_.partition().global_ids(), grid().whole.count())) {
    auto labels = label_domain(exec, plan, GridPlaces<Exec>{exec, block_}, reporter);
    conduction_ = std::move(labels.conduction);
    if (!plan.regions.empty()) whole_conduction_ = to_root_.gather(conduction_);
    sigma_scales_ = std::move(labels.sigma_scales);
    this->labels_ = std::move(labels.cells);
  }

  TunedConductivities tune(int conduction, ChosenCells<Exec> const& cells,
                           TuningOptions const& options) const override {
    return this->tune_box(exec_, partition().communicator(), plan_, conduction, cells, options);
  }

  Diffusion<Exec, double> diffusion(double /*precision*/,
                                    SchemeOptions<Exec> const& options) override {
    return make_diffusion<double>(exec_, plan_.scheme, block_, tissue(plan_.tissues()), options);
  }
  Diffusion<Exec, float> diffusion(float /*precision*/,
                                   SchemeOptions<Exec> const& options) override {
    return make_diffusion<float>(exec_, plan_.scheme, block_, tissue(plan_.tissues()), options);
  }

  void add_probe(Probes<Exec>& probes, Point const& position) const override {
    probes.add(exec_, block_, position);
  }
  std::vector<double> gather(std::vector<double> local) const override {
    return to_root_.gather(std::move(local));
  }
  Partition const& partition() const override { return block_.partition(); }

  typename TissueDomain<Exec>::LeadField take_lead_field() override {
    return [this, real = tissue(plan_.real_tissues())](Point const& electrode,
                                                       LeadFieldOptions const& options,
                                                       Array<double, Exec> const& weights) {
      lead_field(exec_, block_, real, plan_.real_tissues().front(), electrode, weights, options);
    };
  }

  cases::Summary summary() const override {
    return {{"points", grid().whole.count()},
            {"grid", block_.nodes()},
            {"mean_edge_mm", plan_.box().spacing_mm},
            {"partitioner", "blocks"}};
  }

  cases::Summary signature() const override {
    return {
        {"cells", grid().whole.count()}, {"grid", block_.nodes()}, {"box_mm", plan_.box().size_mm}};
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    GridElements elements(grid().whole, grid().whole);
    if (surface_only && elements.points_each == 8)
      return {grid_points(grid()), 4, grid_faces(grid())};
    return {grid_points(grid()), static_cast<int>(elements.points_each),
            std::move(elements.connectivity)};
  }

  io::MeshData take_mesh() override {
    io::MeshData maps;
    maps.mesh.points = grid_points(grid());
    return maps;
  }

  void write(Path const& vtu, io::MeshData const& maps) const override {
    write_grid_vtu(vtu, grid(), maps);
  }
  void draw(Path const& folder, io::MeshData const& maps, double time_ms) const override {
    write_map_pictures(folder, grid(), maps, time_ms, whole_conduction_);
  }

 private:
  GridShape const& grid() const { return block_.shape(); }

  TissueOnGrid<Exec> tissue(std::vector<TissueProperties> const& regions) const {
    return {grid(), plan_.box_directions(),
            element_tissues(exec_, regions, conduction_, sigma_scales_)};
  }

  Exec exec_;
  CasePlan const& plan_;
  GridBlock block_;
  ScatterPlan to_root_;
  std::vector<std::int32_t> conduction_;        ///< of each local voxel; empty without regions
  std::vector<std::int32_t> whole_conduction_;  ///< the same of all voxels, on rank 0
  std::vector<double> sigma_scales_;            ///< three for each local voxel, or none
};

}  // namespace kordis::detail
