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
      : exec_(exec), plan_(plan), block_(with_context(plan.mesh_name(), [&] {
          return GridBlock(plan.box().size_mm, plan.box().spacing_mm, comm, plan.rank_shares);
        })) {
    auto labels = label_domain(exec, plan, GridPlaces<Exec>{exec, block_}, reporter);
    conduction_ = std::move(labels.conduction);
    sigma_scales_ = std::move(labels.sigma_scales);
    this->labels_ = std::move(labels.cells);
    this->summary_ = {{"points", points()},
                      {"grid", block_.nodes()},
                      {"mean_edge_mm", plan.box().spacing_mm},
                      {"partitioner", "blocks"}};
    this->signature_ = {
        {"cells", points()}, {"grid", block_.nodes()}, {"box_mm", plan.box().size_mm}};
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
  Partition const& partition() const override { return block_.partition(); }
  std::int64_t points() const override { return grid().whole.count(); }

  typename TissueDomain<Exec>::LeadField take_lead_field() override {
    return [this, real = tissue(plan_.real_tissues())](Point const& electrode,
                                                       LeadFieldOptions const& options,
                                                       Array<double, Exec> const& weights) {
      lead_field(exec_, block_, real, plan_.real_tissues().front(), electrode, weights, options);
    };
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    if (surface_only) {
      auto seen = surface();
      return {std::move(seen.points),
              all_reduce(comm(), static_cast<int>(seen.points_each), Reduction::max),
              std::move(seen.connectivity), /*of_tets=*/false,
              [this, nodes = seen.nodes](std::vector<double> const& local) {
                return this->gather(local, nodes);
              }};
    }
    GridElements const elements(grid().whole, grid().whole);
    return {whole_mesh().mesh.points, static_cast<int>(elements.points_each()),
            comm().rank() == 0 ? elements.connectivity() : std::vector<std::int32_t>(),
            /*of_tets=*/false,
            [this](std::vector<double> const& local) { return this->gather(local); }};
  }

  XdmfGrid xdmf_grid() const override { return detail::xdmf_grid(comm(), grid()); }

  io::MeshData whole_mesh() const override {
    io::MeshData maps;
    if (comm().rank() == 0) maps.mesh.points = grid_points(grid());
    return maps;
  }

  void write(Path const& vtu, io::MeshData const& maps) const override {
    write_grid_vtu(vtu, grid(), maps);
  }

  void draw(Path const& folder, NamedArrays const& maps, double time_ms) const override {
    auto const seen = surface();
    auto const labels =
        plan_.regions.empty() ? conduction_ : this->gather(conduction_, seen.voxels);
    auto const shown = this->pictured(maps, seen.nodes);
    on_root(comm(), [&] { write_map_pictures(folder, seen, shown, time_ms, labels); });
  }

 private:
  GridShape const& grid() const { return block_.shape(); }
  Communicator const& comm() const { return partition().communicator(); }
  GridSurface surface() const { return comm().rank() == 0 ? GridSurface(grid()) : GridSurface(); }

  TissueOnGrid<Exec> tissue(std::vector<TissueProperties> const& regions) const {
    return {grid(), plan_.box_directions(),
            element_tissues(exec_, regions, conduction_, sigma_scales_)};
  }

  Exec exec_;
  CasePlan const& plan_;
  GridBlock block_;
  std::vector<std::int32_t> conduction_;  ///< of each local voxel; empty without regions
  std::vector<double> sigma_scales_;      ///< three for each local voxel, or none
};

}  // namespace kordis::detail
