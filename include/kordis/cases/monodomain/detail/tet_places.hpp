#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/labelling.hpp"
#include "kordis/cases/monodomain/detail/mesh_places.hpp"
#include "kordis/parallel/distributed_mesh.hpp"

namespace kordis::detail {

/// Tets for `label_domain`. It scatters what each place needs of rank 0's `whole` mesh, of which
/// `mesh` has all tets. All calls are collective.
template <class Exec>
class TetPlaces {
  using Labels = Array<std::int32_t, Exec>;
  using Marks = typename Selection<Exec>::Marks;

 public:
  TetPlaces(Exec const& exec, DistributedMesh<Exec> const& mesh, io::MeshData const& whole)
      : exec_(exec), mesh_(mesh), whole_(whole) {}

  Partition const& partition() const { return mesh_.partition; }
  std::int64_t elements() const { return length(mesh_.tets); }

  Selection<Exec> select(CasePlan::Place const& place, bool with_elements) const {
    auto const& where = *place.given;
    auto const& tets = mesh_.tets;
    auto selection = select_all(exec_, mesh_.points, tets);
    if (!with_elements) selection.elements = {};
    keep_in_shapes(exec_, where, selection, mesh_.points, tets);
    with_context(place.at.name(), [&] { keep_named(where, selection); });
    if (auto const name = list_array(place); !name.empty()) {
      // Refinement gives 1 only to a midpoint between two listed points.
      std::vector<std::uint8_t> listed;
      for (double const value : scatter(name)) listed.push_back(value == 1 ? 1 : 0);
      keep_marked(exec_, tets, upload(listed), selection);
    }
    if (auto const& ends = where.wall_depth)
      keep_in_range(exec_, tets, upload(scatter("transmural")), (*ends)[0], (*ends)[1], selection);
    if (auto const& ends = where.apicobasal)
      keep_in_range(exec_, tets, upload(scatter("apicobasal")), (*ends)[0], (*ends)[1], selection);
    if (auto const& ends = where.rotational_deg) {
      keep_in_sector(exec_, tets, as_device_rows<2>(exec_, scatter("around", 2)), (*ends)[0],
                     (*ends)[1], selection);
    }
    if (auto const segments = segments_of(where); !segments.empty())
      keep_labelled(exec_, tets, upload(scatter("aha_segment")), segments, selection);
    for (auto const& [name, ends] : where.ranges) keep_range(ranged_array(name), ends, selection);
    return selection;
  }

  /// By the array `by`, unless `coordinate` is one.
  void grade(std::string const& by, PositionCoordinate const& coordinate, Grade const& how,
             Strengths<Exec> const& strengths) const {
    if (coordinate.which >= 0)
      return grade_by_position(exec_, mesh_.points, mesh_.tets, coordinate, how, strengths);
    auto const name = grading_array(by);
    if (is_in_tets(name)) {
      grade_by_tet_field(exec_, mesh_.tets, partition(), upload(scatter_in_tets(name)), how,
                         strengths);
    } else {
      grade_by_field(exec_, mesh_.tets, upload(scatter(name)), how, strengths);
    }
  }

  void scar(Marks const& marks, Fibrosis const& fibrosis, Labels const& conduction) const {
    std::vector<std::int32_t> ids(whole_.mesh.tets.size());
    std::iota(ids.begin(), ids.end(), 0);
    add_fibrosis(exec_, mesh_.points, mesh_.tets, upload(mesh_.tet_plan.scatter(ids)), marks,
                 fibrosis, conduction);
  }

  void remove_cells(Labels const& conduction, Labels const& cells) const {
    remove_cells_in_scar(exec_, mesh_.tets, partition(), conduction, cells);
  }

 private:
  void keep_named(MonodomainCase::Place const& where, Selection<Exec> const& selection) const {
    auto const& comm = partition().communicator();
    if (!where.tags.empty()) {
      std::vector<int> wanted;
      on_root(comm, [&] { wanted = tags_named(whole_.mesh, where.tags); });
      wanted = broadcast(comm, wanted);
      keep_tagged(exec_, mesh_.tets, partition(),
                  upload(mesh_.tet_plan.scatter(whole_.mesh.tet_tags)), wanted, selection);
    }
    if (!where.surfaces.empty()) {
      std::vector<std::uint8_t> marks;
      on_root(comm, [&] { marks = on_surfaces(whole_.mesh, where.surfaces); });
      keep_marked(exec_, mesh_.tets, upload(mesh_.point_plan.scatter(marks)), selection);
    }
  }

  void keep_range(std::string const& name, MonodomainCase::Range const& ends,
                  Selection<Exec> const& selection) const {
    // Many files hold floats, in which 0.4 is a little over 0.4.
    constexpr double rounding = 1e-7;
    double const low = ends[0] - rounding * std::abs(ends[0]);
    double const high = ends[1] + rounding * std::abs(ends[1]);
    if (is_in_tets(name)) {
      return keep_tets_in_range(exec_, mesh_.tets, partition(), upload(scatter_in_tets(name)), low,
                                high, selection);
    }
    auto values = scatter(name);
    auto const found = whole_.point_data.find(name);
    if (!on_any_rank(found != whole_.point_data.end() && found->second.is_integer))
      return keep_in_range(exec_, mesh_.tets, upload(values), low, high, selection, 0);
    // The mean of two labels may be a third.
    for (double& value : values) value = value >= low && value <= high ? 1 : 0;
    keep_labelled(exec_, mesh_.tets, upload(values), {1}, selection);
  }

  bool on_any_rank(bool holds) const {
    return all_reduce(partition().communicator(), holds, Reduction::max);
  }
  bool is_in_tets(std::string const& array) const {
    return on_any_rank(whole_.cell_data.count(array) > 0);
  }

  std::vector<double> scatter_in_tets(std::string const& array) const {
    auto const found = whole_.cell_data.find(array);
    std::vector<double> const on_other_ranks;
    return mesh_.tet_plan.scatter(found == whole_.cell_data.end() ? on_other_ranks
                                                                  : found->second.values);
  }

  std::vector<double> scatter(std::string const& array, std::size_t columns = 1) const {
    auto const found = whole_.point_data.find(array);
    std::vector<double> const on_other_ranks;
    return mesh_.point_plan.scatter(
        found == whole_.point_data.end() ? on_other_ranks : found->second.values, columns);
  }

  template <class T>
  Array<T, Exec> upload(std::vector<T> const& values) const {
    return to_device(exec_, "kordis::cases::place", values);
  }

  Exec exec_;
  DistributedMesh<Exec> const& mesh_;
  io::MeshData const& whole_;
};

}  // namespace kordis::detail
