#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/body.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/map_pictures.hpp"
#include "kordis/cases/monodomain/detail/tet_places.hpp"
#include "kordis/cases/monodomain/detail/tissue_mesh.hpp"
#include "kordis/fem/simplex.hpp"
#include "kordis/tissue/sheet_directions.hpp"

namespace kordis::detail {

template <class Exec>
class TetDomain final : public TissueDomain<Exec> {
 public:
  TetDomain(Exec const& exec, Communicator const& comm, CasePlan const& plan,
            cases::Reporter const& reporter)
      : exec_(exec),
        comm_(comm),
        plan_(plan),
        in_tets_(plan.has_cells_in_tets()),
        // Scar is known only once the mesh is shared out, and the rest must then be balanced anew.
        given_(load_tissue_mesh(comm, plan, plan.may_have_scar() ? Partitioning::rough : effort(),
                                reporter)),
        mesh_(views_of(exec, given_.share.local.mesh)),
        partition_(given_.share.partition()) {
    auto& share = given_.share;
    auto labels =
        label_domain(exec, plan, TetPlaces<Exec>(exec, mesh_, partition_, share), reporter);
    this->labels_ = std::move(labels.cells);
    keep_lasting_arrays(std::exchange(share.local.point_data, {}));
    share.local.cell_data = {};
    conduction_ = std::move(labels.conduction);
    sigma_scales_ = std::move(labels.sigma_scales);
    this->summary_ = describe(share);
    this->signature_ = {{"cells", in_tets_ ? numbering().tets : points()},
                        {"points", points()},
                        {"tets", numbering().tets},
                        {"checksum", checksum_of(share)}};
    if (given_.has_sheets) lay_fibers(reporter);
    keep_for_tuning();
    if (plan.may_have_scar()) leave_out_scar();
    this->summary_["partitioner"] = (living_ ? living_->numbering : numbering()).partitioner;
  }

  TunedConductivities tune(int conduction, ChosenCells<Exec> const& cells,
                           TuningOptions const& options) const override {
    if (!to_tune_) return this->tune_box(exec_, comm_, plan_, conduction, cells, options);
    std::vector<std::uint8_t> marks;
    marks.reserve(conduction_.size());
    for (auto const label : conduction_) marks.push_back(label == conduction ? 1 : 0);
    // A region that holds no element is tuned for the whole mesh.
    if (!all_reduce(comm_, std::count(marks.begin(), marks.end(), 1), Reduction::max)) marks = {};
    return tune_velocities(exec_, to_tune_->mesh.points, to_tune_->mesh.tets, to_tune_->partition,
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
    probes.add(exec_, mesh_.points, mesh_.tets, position);
  }

  bool has_scar_at(Point const& position) const override {
    auto const& mesh = given_.share.local.mesh;
    auto const holds = [&](Tet const& corners) {
      auto const corner = [&](int k) { return vec(mesh.points[corners[k]]); };
      LinearSimplex<double> const tet(corner_count(corners), corner(0), corner(1), corner(2),
                                      corner(3));
      auto const offset = vec(position) - corner(0);
      for (int c = 0; c < 4; ++c) {
        if ((c == 0 ? 1 : 0) + dot(tet.basis_gradient[c], offset) < -1e-6) return false;
      }
      return corner_count(corners) == 4 || norm(offset) < 2 * norm(corner(1) - corner(0));
    };
    return all_reduce(comm_, living_ && std::any_of(mesh.tets.begin(), mesh.tets.end(), holds),
                      Reduction::max);
  }

  /// This rank's part of the tissue that conducts.
  TetMesh const& living_mesh() const { return (living_ ? *living_ : given_.share).local.mesh; }
  PurkinjeTree const& purkinje() const { return given_.purkinje; }

  /// Collective.
  void settle_body(CasePlan& plan, LinearSolver<Exec> const& solver,
                   cases::Reporter const& reporter, cases::Summary& summary) const {
    detail::settle_body(exec_, comm_, plan, given_.share.local.mesh.points, given_.anatomy, solver,
                        reporter, summary);
  }

  Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space> weights_in_body()
      const override {
    auto const& real = real_.value();
    CsrMatrix<Exec> stiffness;
    check_collectively(comm_, [&] {
      stiffness = assemble_stiffness(exec_, real.points, real.tets, real, real.sections);
    });
    return body_weights(exec_, comm_, plan_, real.points, stiffness);
  }

  /// Once only, in place of `diffusion`.
  TissueOnTets<Exec> take_tissue() {
    to_tune_.reset();
    auto const fiber = take_directions(given_.fiber);
    auto const sheet = take_directions(given_.sheet);
    auto const labels = plan_.regions.empty() ? conduction_ : in_living_tets(conduction_);
    auto scales = std::exchange(sigma_scales_, {});
    if (plan_.scales_conductivities()) scales = in_living_tets(std::move(scales), 3);
    auto const with = [&](std::vector<TissueProperties> const& regions) {
      return TissueOnTets<Exec>{mesh_.points,       mesh_.tets,
                                plan_.is_box(),     plan_.box_directions(),
                                {{}, fiber, sheet}, element_tissues(exec_, regions, labels, scales),
                                plan_.sections()};
    };
    if (plan_.has_ecg()) real_ = with(plan_.real_tissues());
    return with(plan_.tissues());
  }

  Partition const& partition() const override { return partition_; }
  std::int64_t points() const override { return numbering().points; }

  typename TissueDomain<Exec>::LeadField take_lead_field() override {
    return [this, real = std::exchange(real_, std::nullopt).value()](
               Point const& electrode, LeadFieldOptions const& options,
               Array<double, Exec> const& weights) {
      lead_field(exec_, real.points, real.tets, real, plan_.real_tissues().front(), electrode,
                 weights, options);
    };
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    auto const flat = [](auto const& elements) {
      std::vector<std::int32_t> corners;
      for (auto const& one : elements) corners.insert(corners.end(), one.begin(), one.end());
      return corners;
    };
    if (!surface_only && given_.has_tets) {
      auto whole = io::gather_mesh(given_.share).mesh;
      return {std::move(whole.points), 4, flat(whole.tets), /*of_tets=*/true,
              [this](std::vector<double> const& local) { return this->gather(local); }};
    }
    auto const rind = gather_rind(given_.share.local.mesh, numbering());
    SeriesMesh series{{}, 3, flat(rind.outer.faces)};
    Ids used(series.connectivity.begin(), series.connectivity.end());
    sort_without_repeats(used);
    for (auto& v : series.connectivity) v = place_among(used, v);
    for (auto& v : used) {
      series.points.push_back(rind.mesh.points[v]);
      v = rind.point_ids[v];
    }
    series.gather = [this, used](std::vector<double> const& local) {
      return this->gather(local, used);
    };
    return series;
  }

  XdmfGrid xdmf_grid() const override {
    auto grid = detail::xdmf_grid(given_.share.local.mesh, numbering());
    if (plan_.regions.empty()) return grid;
    SpreadRows labels = grid.elements;
    labels.dataset = {"/cell_conduction", Stored::int32, numbering().tets};
    labels.get = [this](std::size_t e, double* row) { *row = conduction_[e]; };
    grid.attributes.push_back({"conduction", /*at_points=*/false, labels});
    return grid;
  }

  io::MeshData whole_mesh() const override {
    auto share = given_.share;
    if (!plan_.regions.empty())
      share.local.cell_data["conduction"] = {1, {conduction_.begin(), conduction_.end()}, true};
    return io::gather_mesh(std::move(share));
  }

  void write(Path const& vtu, io::MeshData const& maps) const override {
    io::write_mesh(vtu, maps);
  }

  void draw(Path const& folder, NamedArrays const& maps, double time_ms) const override {
    auto rind = gather_rind(given_.share.local.mesh, numbering());
    ShownSurface surface{rind.mesh, std::move(rind.outer.faces), {}, given_.anatomy, "mm"};
    if (!plan_.regions.empty()) {
      auto const labels =
          Slabs::even(comm_, numbering().tets).move(numbering().tet_ids, conduction_, rind.tet_ids);
      for (auto const e : rind.outer.tets) surface.scar.push_back(labels[e] == no_tissue ? 1 : 0);
    }
    auto const shown = this->pictured(maps, rind.point_ids);
    on_root(comm_, [&] { write_surface_pictures(folder, surface, shown, time_ms); });
  }

 private:
  /// The mesh with its scar still in it, as tuning must not make up for fibrosis.
  struct MeshToTune {
    MeshViews<Exec> mesh;
    Partition partition;
    Rows<double, 3, Exec> fiber;
    Rows<double, 3, Exec> sheet;
  };

  MeshNumbering const& numbering() const { return given_.share.numbering; }

  void keep_lasting_arrays(NamedArrays&& arrays) {
    auto& labels = this->labels_;
    for (auto& [name, array] : arrays) {
      if (name.rfind(lasting_array, 0) == 0)
        labels.arrays[name.substr(lasting_array.size())] = std::move(array.values);
    }
    for (std::size_t k = 0; k < plan_.stimuli.size(); ++k) {
      if (plan_.stimuli[k].delays.empty()) continue;
      auto& delays = labels.arrays.at(plan_.stimuli[k].delays);
      for (std::size_t v = 0; v < delays.size(); ++v) {
        if (std::isnan(delays[v])) labels.stimulated[k][v] = 0;
        if (labels.stimulated[k][v] == 0) delays[v] = std::nan("");
      }
    }
  }

  Partitioning effort() const {
    if (plan_.is_eikonal) return Partitioning::rough;
    if (plan_.stepping.adaptive) return Partitioning::scattered;
    return in_tets_ ? Partitioning::fine_with_clusters : Partitioning::fine;
  }

  void lay_fibers(cases::Reporter const& reporter) {
    auto const& mesh = given_.share.local.mesh;
    auto const in_all = [&](TissueMesh::Directions& directions) {
      auto& values = directions.values;
      if (!directions.per_tet) values.resize(3);
      for (std::size_t k = 0; !directions.per_tet && values.size() < 3 * mesh.tets.size(); ++k)
        values.push_back(values[k]);
      values.resize(3 * mesh.tets.size());
      return as_device_rows<3>(exec_, values);
    };
    auto const fiber = in_all(given_.fiber);
    auto const sheet = in_all(given_.sheet);
    SteepestFiber steepest;
    check_collectively(comm_, [&] {
      with_context(plan_.mesh_name(), [&] {
        steepest = lay_fibers_in_sheets(exec_, mesh_.points, mesh_.tets, fiber, sheet);
      });
    });
    given_.fiber = {to_host(exec_, fiber), /*per_tet=*/true};
    given_.sheet = {to_host(exec_, sheet), /*per_tet=*/true};
    struct Tilt {
      double angle_deg;
      Vec3<double> place;
    } worst{steepest.angle_deg, steepest.element < 0
                                    ? Vec3<double>{}
                                    : centroid(mesh.points, mesh.tets[steepest.element])};
    for (auto const& other : all_gather(comm_, worst))
      worst = other.angle_deg > worst.angle_deg ? other : worst;
    if (worst.angle_deg < 30 || !plan_.tells_apart(0, 1)) return;
    reporter.warning(text(plan_.mesh_name(), ": fibers stand up to ", std::round(worst.angle_deg),
                          " degrees out of their triangles, as at ", worst.place,
                          " mm. The run lays them flat"));
  }

  void keep_for_tuning() {
    bool const tunes =
        std::any_of(plan_.conductions.begin(), plan_.conductions.end(),
                    [](auto const& one) { return one.velocity_mm_per_ms.has_value(); });
    if (!tunes || plan_.is_box() || plan_.is_eikonal) return;
    given_.fiber.drop_repeats(comm_);
    given_.sheet.drop_repeats(comm_);
    // Voxels err differently in the two directions across one fiber, so those get names.
    if (auto const& fiber = given_.fiber.values;
        !given_.fiber.per_tet && given_.sheet.is_absent()) {
      bool const is_upright = fiber[0] == 0 && fiber[1] == 0;
      given_.sheet.values = {-fiber[1], is_upright ? 1 : fiber[0], 0};
    }
    to_tune_.emplace(MeshToTune{mesh_, partition_, as_device_rows<3>(exec_, given_.fiber.values),
                                as_device_rows<3>(exec_, given_.sheet.values)});
  }

  /// Tets that do not conduct are left out, which makes their border one of no flux.
  void leave_out_scar() {
    std::vector<std::int32_t> kept;
    for (std::size_t e = 0; e < conduction_.size(); ++e) {
      if (conduction_[e] != no_tissue) kept.push_back(static_cast<std::int32_t>(e));
    }
    auto& living = living_.emplace(
        share_anew(given_.share, kept, {effort(), plan_.rank_shares, /*balances_tets=*/true}));
    mesh_ = views_of(exec_, living.local.mesh);
    partition_ = living.partition();
    this->labels_.for_each([&](auto& labels) {
      labels = in_tets_ ? in_living_tets(labels)
                        : Slabs::even(comm_, points())
                              .move(numbering().point_ids, labels, living.numbering.point_ids);
    });
  }

  /// From rows for the given share's tets.
  template <class T>
  std::vector<T> in_living_tets(std::vector<T> rows, std::size_t columns = 1) const {
    if (!living_) return rows;
    auto const slabs = Slabs::even(comm_, numbering().tets);
    rows = slabs.store(numbering().tet_ids, rows, columns);
    return slabs.fetch(rows, living_->numbering.tet_ids, columns);
  }

  Rows<double, 3, Exec> take_directions(TissueMesh::Directions& directions) const {
    auto values = std::exchange(directions.values, {});
    return as_device_rows<3>(exec_,
                             directions.per_tet ? in_living_tets(std::move(values), 3) : values);
  }

  template <class Real>
  Diffusion<Exec, Real> make(SchemeOptions<Exec> const& options) {
    auto made = make_diffusion<Real>(exec_, plan_.scheme, partition(), take_tissue(), options);
    if (!in_tets_) return made;
    auto const& layout = made.scheme().layout();
    auto const& ids = (living_ ? living_->numbering : numbering()).tet_ids;
    gather_rows(exec_, layout.item_of_cell, to_device(exec_, "kordis::cases::tet_numbers", ids),
                layout.global_ids, 0, layout.owned);
    return made;
  }

  Exec exec_;
  Communicator comm_;
  CasePlan const& plan_;
  bool in_tets_;
  TissueMesh given_;                      ///< all tets, with any scar
  std::vector<std::int32_t> conduction_;  ///< the label of each of them; empty without regions
  std::vector<double> sigma_scales_;      ///< three for each of them, or none
  std::optional<io::MeshShare> living_;   ///< those that conduct, if some may not
  MeshViews<Exec> mesh_;                  ///< of those that conduct
  Partition partition_;
  std::optional<MeshToTune> to_tune_;       ///< until the diffusion is made; none for a box
  std::optional<TissueOnTets<Exec>> real_;  ///< from then until the lead fields are
};

}  // namespace kordis::detail
