#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/map_pictures.hpp"
#include "kordis/cases/monodomain/detail/tet_places.hpp"
#include "kordis/cases/monodomain/detail/tissue_mesh.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"

namespace kordis::detail {

template <class Exec>
class TetDomain final : public TissueDomain<Exec> {
 public:
  TetDomain(Exec const& exec, Communicator const& comm, CasePlan const& plan,
            cases::Reporter const& reporter)
      : exec_(exec), comm_(comm), plan_(plan), in_tets_(plan.has_cells_in_tets()) {
    on_root(comm, [&] { whole_ = load_tissue_mesh(plan, reporter); });
    // Scar is known only once the mesh is distributed, and the rest must then be balanced anew.
    bool const may_have_scar =
        std::any_of(plan.regions.begin(), plan.regions.end(),
                    [](auto const& region) { return region.fibrosis.share > 0; });
    distribute(whole_.data.mesh, may_have_scar ? Partitioning::rough : effort());
    auto labels = label_domain(exec, plan, TetPlaces<Exec>(exec, *mesh_, whole_.data), reporter);
    whole_.data.point_data = {};
    whole_.data.cell_data = {};
    this->labels_ = std::move(labels.cells);
    if (!plan.regions.empty()) conduction_ = mesh_->tet_plan.gather(std::move(labels.conduction));
    if (plan.scales_conductivities())
      sigma_scales_ = mesh_->tet_plan.gather(std::move(labels.sigma_scales), 3);
    conducting_.resize(whole_.data.mesh.tets.size());
    std::iota(conducting_.begin(), conducting_.end(), 0);
    keep_for_tuning();
    if (may_have_scar) leave_out_scar();
  }

  TunedConductivities tune(int conduction, ChosenCells<Exec> const& cells,
                           TuningOptions const& options) const override {
    if (!to_tune_) return this->tune_box(exec_, comm_, plan_, conduction, cells, options);
    std::vector<std::uint8_t> marks;
    for (auto const label : to_tune_->conduction) marks.push_back(label == conduction ? 1 : 0);
    // A region that holds no element is tuned for the whole mesh.
    if (!all_reduce(comm_, std::count(marks.begin(), marks.end(), 1), Reduction::max)) marks = {};
    return tune_velocities(exec_, to_tune_->points, to_tune_->tets, to_tune_->partition,
                           to_tune_->fiber, to_tune_->sheet,
                           to_device(exec_, "kordis::cases::tuned", marks), cells.model,
                           cells.options, plan_.conductions[conduction].given(), options);
  }

  Diffusion<Exec, double> diffusion(double /*precision*/,
                                    SchemeOptions<Exec> const& options) override {
    return make<double>(options);
  }
  Diffusion<Exec, float> diffusion(float /*precision*/,
                                   SchemeOptions<Exec> const& options) override {
    return make<float>(options);
  }

  void add_probe(Probes<Exec>& probes, Point const& position) const override {
    probes.add(exec_, mesh_->points, mesh_->tets, position);
  }
  std::vector<double> gather(std::vector<double> local) const override {
    return mesh_->point_plan.gather(std::move(local));
  }
  Partition const& partition() const override { return mesh_->partition; }

  typename TissueDomain<Exec>::LeadField take_lead_field() override {
    return [this, real = std::exchange(real_, std::nullopt).value()](
               Point const& electrode, LeadFieldOptions const& options,
               Array<double, Exec> const& weights) {
      lead_field(exec_, real.points, real.tets, real, plan_.real_tissues().front(), electrode,
                 weights, options);
    };
  }

  cases::Summary summary() const override {
    auto figures = describe(whole_.data.mesh);
    figures["partitioner"] = partitioner;
    return figures;
  }

  cases::Summary signature() const override {
    auto const& mesh = whole_.data.mesh;
    // In whole micrometres, as a mesh that is made or scaled elsewhere may round differently.
    Checksum sum;
    for (auto const& p : mesh.points) {
      for (double const x : p)
        sum.add_value(static_cast<std::int64_t>(std::floor(1000 * x + 0.382)));
    }
    sum.add(mesh.tets.data(), mesh.tets.size() * sizeof(Tet));
    return {{"cells", in_tets_ ? mesh.tets.size() : mesh.points.size()},
            {"points", mesh.points.size()},
            {"tets", mesh.tets.size()},
            {"checksum", sum.value()}};
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    SeriesMesh series{whole_.data.mesh.points, surface_only ? 3 : 4, {}, !surface_only};
    auto const take = [&](auto const& elements) {
      for (auto const& one : elements)
        series.connectivity.insert(series.connectivity.end(), one.begin(), one.end());
    };
    surface_only ? take(boundary_faces(whole_.data.mesh)) : take(whole_.data.mesh.tets);
    return series;
  }

  io::MeshData take_mesh() override {
    io::MeshData maps{std::move(whole_.data.mesh)};
    if (!conduction_.empty())
      maps.cell_data["conduction"] = {1, {conduction_.begin(), conduction_.end()}, true};
    return maps;
  }

  void write(Path const& vtu, io::MeshData const& maps) const override {
    io::write_mesh(vtu, maps);
  }
  void draw(Path const& folder, io::MeshData const& maps, double time_ms) const override {
    write_map_pictures(folder, maps, time_ms, whole_.anatomy);
  }

 private:
  /// The mesh with its scar still in it, as tuning must not make up for fibrosis.
  struct MeshToTune {
    Rows<double, 3, Exec> points;
    Rows<std::int32_t, 4, Exec> tets;
    Partition partition;
    Rows<double, 3, Exec> fiber;
    Rows<double, 3, Exec> sheet;
    std::vector<std::int32_t> conduction;
  };

  /// Leaves one direction if all are that one.
  static void drop_repeats(std::vector<double>& directions) {
    if (directions.size() > 3 &&
        std::equal(directions.begin() + 3, directions.end(), directions.begin()))
      directions = {directions[0], directions[1], directions[2]};
  }

  Partitioning effort() const {
    if (plan_.stepping.adaptive) return Partitioning::scattered;
    return in_tets_ ? Partitioning::fine_with_clusters : Partitioning::fine;
  }

  void distribute(TetMesh const& mesh, Partitioning how) {
    mesh_.reset();
    mesh_.emplace(distribute_mesh(exec_, comm_, mesh, how, plan_.given.solver.rank_shares));
  }

  void keep_for_tuning() {
    bool const tunes =
        std::any_of(plan_.conductions.begin(), plan_.conductions.end(),
                    [](auto const& one) { return one.velocity_mm_per_ms.has_value(); });
    if (!tunes || plan_.is_box()) return;
    drop_repeats(whole_.fiber);
    drop_repeats(whole_.sheet);
    // Voxels err differently in the two directions across one fiber, so those get names.
    if (auto const& fiber = whole_.fiber; fiber.size() == 3 && whole_.sheet.empty()) {
      bool const is_upright = fiber[0] == 0 && fiber[1] == 0;
      whole_.sheet = {-fiber[1], is_upright ? 1 : fiber[0], 0};
    }
    to_tune_.emplace(
        MeshToTune{mesh_->points, mesh_->tets, partition(), scatter_directions(whole_.fiber),
                   scatter_directions(whole_.sheet),
                   plan_.regions.empty() ? conduction_ : scatter_to_tets(conduction_)});
  }

  /// Tets that do not conduct are left out, which makes their border one of no flux.
  void leave_out_scar() {
    auto const& whole = whole_.data.mesh;
    TetMesh part;
    on_root(comm_, [&] {
      auto const is_scar = [&](std::int32_t e) { return conduction_[e] == no_tissue; };
      conducting_.erase(std::remove_if(conducting_.begin(), conducting_.end(), is_scar),
                        conducting_.end());
      if (conducting_.empty())
        throw InputError(plan_.regions.back().where.at.name() + ": the regions leave no tissue");
      part.points = whole.points;
      part.tets = conducting_rows(whole.tets);
    });
    auto const with_scar = std::move(in_tets_ ? mesh_->tet_plan : mesh_->point_plan);
    distribute(part, effort());
    auto const move = [&](auto& labels) {
      auto const all = with_scar.gather(std::move(labels));
      labels = in_tets_ ? scatter_to_tets(all) : mesh_->point_plan.scatter(all);
    };
    this->labels_.for_each(move);
  }

  template <class T>
  std::vector<T> conducting_rows(std::vector<T> const& whole, std::size_t columns = 1) const {
    std::vector<T> part;
    part.reserve(conducting_.size() * columns);
    for (std::size_t const e : conducting_)
      part.insert(part.end(), &whole[e * columns], &whole[e * columns] + columns);
    return part;
  }

  template <class T>
  std::vector<T> scatter_to_tets(std::vector<T> const& whole, std::size_t columns = 1) const {
    if (whole.size() == conducting_.size() * columns)
      return mesh_->tet_plan.scatter(whole, columns);
    return mesh_->tet_plan.scatter(conducting_rows(whole, columns), columns);
  }

  Rows<double, 3, Exec> scatter_directions(std::vector<double> const& directions) const {
    bool const per_tet = all_reduce(comm_, directions.size(), Reduction::max) > 3;
    return as_device_rows<3>(
        exec_, per_tet ? scatter_to_tets(directions, 3) : broadcast(comm_, directions));
  }

  TissueOnTets<Exec> take_tissue() {
    to_tune_.reset();
    auto const fiber = scatter_directions(std::exchange(whole_.fiber, {}));
    auto const sheet = scatter_directions(std::exchange(whole_.sheet, {}));
    auto const labels = plan_.regions.empty() ? conduction_ : scatter_to_tets(conduction_);
    auto const scales =
        plan_.scales_conductivities() ? scatter_to_tets(sigma_scales_, 3) : sigma_scales_;
    auto const with = [&](std::vector<TissueProperties> const& regions) {
      return TissueOnTets<Exec>{
          mesh_->points,      mesh_->tets,
          plan_.is_box(),     plan_.box_directions(),
          {{}, fiber, sheet}, element_tissues(exec_, regions, labels, scales)};
    };
    if (!plan_.given.electrodes.empty()) real_ = with(plan_.real_tissues());
    return with(plan_.tissues());
  }

  template <class Real>
  Diffusion<Exec, Real> make(SchemeOptions<Exec> const& options) {
    auto made = make_diffusion<Real>(exec_, plan_.scheme, partition(), take_tissue(), options);
    if (!in_tets_) return made;
    auto const& layout = made.scheme().layout();
    gather_rows(
        exec_, layout.item_of_cell,
        to_device(exec_, "kordis::cases::tet_numbers", mesh_->tet_plan.scatter(conducting_)),
        layout.global_ids, 0, layout.owned);
    return made;
  }

  Exec exec_;
  Communicator comm_;
  CasePlan const& plan_;
  bool in_tets_;
  TissueMesh whole_;                      ///< on rank 0
  std::vector<std::int32_t> conduction_;  ///< the label of each of its tets; empty without regions
  std::vector<double> sigma_scales_;      ///< three for each of its tets, or none
  std::vector<std::int32_t> conducting_;  ///< those of its tets that `mesh_` has
  std::optional<DistributedMesh<Exec>> mesh_;
  std::optional<MeshToTune> to_tune_;       ///< until the diffusion is made; none for a box
  std::optional<TissueOnTets<Exec>> real_;  ///< from then until the lead fields are
};

}  // namespace kordis::detail
