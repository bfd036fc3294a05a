#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/tissue_mesh.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"
#include "kordis/parallel/distributed_mesh.hpp"
#include "kordis/pictures/mesh_picture.hpp"
#include "kordis/tissue/fem_explicit.hpp"

namespace kordis::detail {

/// The tensor of each tet: from its position in a box, or else from its directions.
template <class Exec>
struct TetDiffusivity {
  bool in_box;
  HelixDiffusivity by_position;
  FiberDiffusivity<Rows<double, 3, Exec>> by_tet;
  RegionDiffusivities<Exec> diffusivities;
  Rows<double, 3, Exec> points;
  Rows<std::int32_t, 4, Exec> tets;

  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t e) const {
    return in_box ? by_position(tet_centre(points, tets, e), diffusivities(e))
                  : by_tet(e, diffusivities(e));
  }
};

template <class Exec>
class TetDomain final : public TissueDomain<Exec> {
 public:
  TetDomain(Exec const& exec, Communicator const& comm, MonodomainCase const& setup,
            cases::Reporter const& reporter)
      : exec_(exec), setup_(setup), in_tets_(setup.scheme == Scheme::fv) {
    on_root(comm, [&] {
      whole_ = load_tissue_mesh(setup, reporter);
      for (std::size_t e = 0; e < whole_.mesh.tets.size(); ++e) {
        if (whole_.conduction.empty() || whole_.conduction[e] != no_tissue)
          conducting_.push_back(static_cast<std::int32_t>(e));
      }
      if (conducting_.empty())
        throw InputError(setup.regions.back().where.place + ": the regions leave no tissue");
    });
    // Tets that do not conduct are left out, which makes their border one of no flux.
    TetMesh part;
    bool const has_gaps = conducting_.size() < whole_.mesh.tets.size();
    if (has_gaps) part = {whole_.mesh.points, conducting_rows(whole_.mesh.tets), {}, {}, {}};
    mesh_.emplace(distribute_mesh(exec, comm, has_gaps ? part : whole_.mesh,
                                  in_tets_ ? Partitioning::fine_with_clusters : Partitioning::fine,
                                  setup.shares));
    auto labels = std::exchange(whole_.labels, {});
    labels.stimulated.resize(setup.stimuli.size());
    auto const scatter = [&](auto const& whole) {
      return in_tets_ ? scatter_to_tets(whole) : mesh_->point_plan.scatter(whole);
    };
    this->labels_.cells = scatter(labels.cells);
    for (auto const& marks : labels.stimulated) this->labels_.stimulated.push_back(scatter(marks));
  }

  Diffusion<Exec, double> diffusion(double /*precision*/,
                                    LinearSolver<Exec> const& solver) override {
    return make<double>(solver);
  }
  Diffusion<Exec, float> diffusion(float /*precision*/, LinearSolver<Exec> const& solver) override {
    return make<float>(solver);
  }

  void add_probe(Probes<Exec>& probes, Point const& position) const override {
    probes.add(exec_, mesh_->points, mesh_->tets, position);
  }
  std::vector<double> gather(std::vector<double> local) const override {
    return mesh_->point_plan.gather(std::move(local));
  }
  Partition const& partition() const override { return mesh_->partition; }

  cases::Summary summary() const override {
    auto figures = describe(whole_.mesh);
    figures["partitioner"] = partitioner;
    return figures;
  }

  cases::Summary signature() const override {
    auto const& mesh = whole_.mesh;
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

  Point cable_spacings(Vec3<double> const& diffusivities) const override {
    auto const& mesh = whole_.mesh;
    double const edge = std::cbrt(6 * volume(mesh) / static_cast<double>(mesh.tets.size()));
    if (in_tets_ || setup_.mesh.file.empty()) return {edge, edge, edge};
    CableSpacings spacings;
    for (std::size_t e = 0; e < mesh.tets.size(); ++e) {
      auto const axes = material_axes(direction_of(whole_.fiber, e), direction_of(whole_.sheet, e));
      if (!std::isfinite(norm(axes[2]))) continue;  // refused later, with its place
      auto const corner = [&](int k) { return vec(mesh.points[mesh.tets[e][k]]); };
      LinearTet<double> const tet(corner(0), corner(1), corner(2), corner(3));
      auto const tensor = orthotropic(diffusivities, axes[0], axes[1]);
      for (auto const& [a, b] : tet_edges) {
        spacings.add_link(axes, corner(a) - corner(b),
                          -tet.volume * dot(tet.basis_gradient[a], tensor * tet.basis_gradient[b]));
      }
    }
    return spacings.near(edge);
  }

  SeriesMesh series_mesh(bool surface_only) const override {
    SeriesMesh series{whole_.mesh.points, surface_only ? 3 : 4, {}, !surface_only};
    auto const take = [&](auto const& cells) {
      for (auto const& cell : cells)
        series.connectivity.insert(series.connectivity.end(), cell.begin(), cell.end());
    };
    surface_only ? take(boundary_faces(whole_.mesh)) : take(whole_.mesh.tets);
    return series;
  }

  void write(Path const& vtu, std::vector<ResultField> fields) override {
    io::MeshData result{std::move(whole_.mesh)};
    auto const faces = boundary_faces(result.mesh);
    for (auto& field : fields) {
      if (!field.picture.empty())
        write_field_picture(vtu.parent_path() / field.picture, result.mesh, faces, field.values,
                            field.title);
      result.point_data[field.name] = {1, std::move(field.values)};
    }
    if (!whole_.conduction.empty())
      result.cell_data["conduction"] = {
          1, {whole_.conduction.begin(), whole_.conduction.end()}, true};
    io::write_mesh(vtu, result);
  }

 private:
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

  Rows<double, 3, Exec> scatter_directions(std::vector<double> directions) const {
    auto const& comm = partition().communicator();
    bool const per_tet = all_reduce(comm, directions.size(), Reduction::max) > 3;
    directions = per_tet ? scatter_to_tets(directions, 3) : broadcast(comm, directions);
    auto const view = uninitialized<Rows<double, 3, Exec>>(exec_, "kordis::cases::directions",
                                                           directions.size() / 3);
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec_, directions.data(),
                                                                view.data(), directions.size());
    return view;
  }

  template <class Real>
  Diffusion<Exec, Real> make(LinearSolver<Exec> const& solver) {
    auto const& points = mesh_->points;
    auto const& tets = mesh_->tets;
    auto const fiber = scatter_directions(std::move(whole_.fiber));
    auto const sheet = scatter_directions(std::move(whole_.sheet));
    TetDiffusivity<Exec> const tensor{
        setup_.mesh.file.empty(),
        box_diffusivity(setup_.mesh),
        {{}, fiber, sheet},
        {exec_, setup_,
         setup_.regions.empty() ? std::vector<std::int32_t>{} : scatter_to_tets(whole_.conduction)},
        points,
        tets};
    if (setup_.scheme == Scheme::fem_explicit)
      return fem_explicit<Real>(exec_, points, tets, partition(), tensor);
    if (!in_tets_)
      return fem_crank_nicolson<Real>(exec_, points, tets, partition(), tensor, solver,
                                      setup_.mass);
    auto volumes = finite_volumes<Real>(exec_, points, tets, partition(), tensor, setup_.volumes);
    auto const& layout = volumes.scheme().layout();
    gather_rows(
        exec_, layout.item_of_cell,
        to_device(exec_, "kordis::cases::tet_numbers", mesh_->tet_plan.scatter(conducting_)),
        layout.global_ids, 0, layout.owned);
    return volumes;
  }

  Exec exec_;
  MonodomainCase const& setup_;
  bool in_tets_;
  TissueMesh whole_;                      ///< on rank 0
  std::vector<std::int32_t> conducting_;  ///< its tets that are dealt out
  std::optional<DistributedMesh<Exec>> mesh_;
};

}  // namespace kordis::detail
