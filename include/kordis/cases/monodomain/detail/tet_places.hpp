#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/labelling.hpp"
#include "kordis/cases/monodomain/detail/mesh_places.hpp"
#include "kordis/mesh/views.hpp"

namespace kordis::detail {

/// A share's tets for `label_domain`. All calls are collective.
template <class Exec>
class TetPlaces {
  using Labels = Array<std::int32_t, Exec>;
  using Marks = typename Selection<Exec>::Marks;

 public:
  TetPlaces(Exec const& exec, MeshViews<Exec> const& mesh, Partition const& partition,
            io::MeshShare const& share)
      : exec_(exec), mesh_(mesh), partition_(partition), share_(share) {}

  Partition const& partition() const { return partition_; }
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
      for (double const value : at_points(name)) listed.push_back(value == 1 ? 1 : 0);
      keep_marked(exec_, tets, upload(listed), selection);
    }
    if (auto const& ends = where.wall_depth)
      keep_in_range(exec_, tets, upload(at_points("transmural")), (*ends)[0], (*ends)[1],
                    selection);
    if (auto const& ends = where.apicobasal)
      keep_in_range(exec_, tets, upload(at_points("apicobasal")), (*ends)[0], (*ends)[1],
                    selection);
    if (auto const& ends = where.rotational_deg) {
      keep_in_sector(exec_, tets, as_device_rows<2>(exec_, at_points("around")), (*ends)[0],
                     (*ends)[1], selection);
    }
    if (auto const segments = segments_of(where); !segments.empty())
      keep_labelled(exec_, tets, upload(at_points("aha_segment")), segments, selection);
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
      grade_by_tet_field(exec_, mesh_.tets, partition(), upload(in_tets(name)), how, strengths);
    } else {
      grade_by_field(exec_, mesh_.tets, upload(at_points(name)), how, strengths);
    }
  }

  void scar(Marks const& marks, Fibrosis const& fibrosis, Labels const& conduction) const {
    add_fibrosis(exec_, mesh_.points, mesh_.tets, upload(share_.numbering.tet_ids), marks, fibrosis,
                 conduction);
  }

  void remove_cells(Labels const& conduction, Labels const& cells) const {
    remove_cells_in_scar(exec_, mesh_.tets, partition(), conduction, cells);
  }

 private:
  void keep_named(MonodomainCase::Place const& where, Selection<Exec> const& selection) const {
    if (!where.tags.empty()) {
      keep_tagged(exec_, mesh_.tets, partition(), upload(share_.local.mesh.tet_tags),
                  tags_named(share_, where.tags), selection);
    }
    if (!where.surfaces.empty())
      keep_marked(exec_, mesh_.tets, upload(on_surfaces(share_.numbering, where.surfaces)),
                  selection);
  }

  void keep_range(std::string const& name, MonodomainCase::Range const& ends,
                  Selection<Exec> const& selection) const {
    // Many files hold floats, in which 0.4 is a little over 0.4.
    constexpr double rounding = 1e-7;
    double const low = ends[0] - rounding * std::abs(ends[0]);
    double const high = ends[1] + rounding * std::abs(ends[1]);
    if (is_in_tets(name)) {
      return keep_tets_in_range(exec_, mesh_.tets, partition(), upload(in_tets(name)), low, high,
                                selection);
    }
    auto values = at_points(name);
    if (!share_.local.point_data.at(name).is_integer)
      return keep_in_range(exec_, mesh_.tets, upload(values), low, high, selection, 0);
    // The mean of two labels may be a third.
    for (double& value : values) value = value >= low && value <= high ? 1 : 0;
    keep_labelled(exec_, mesh_.tets, upload(values), {1}, selection);
  }

  bool is_in_tets(std::string const& array) const {
    return share_.local.cell_data.count(array) > 0;
  }
  std::vector<double> const& in_tets(std::string const& array) const {
    return share_.local.cell_data.at(array).values;
  }
  std::vector<double> const& at_points(std::string const& array) const {
    return share_.local.point_data.at(array).values;
  }

  template <class T>
  Array<T, Exec> upload(std::vector<T> const& values) const {
    return to_device(exec_, "kordis::cases::place", values);
  }

  Exec exec_;
  MeshViews<Exec> const& mesh_;
  Partition const& partition_;
  io::MeshShare const& share_;
};

}  // namespace kordis::detail
