#pragma once

#include <cstdint>
#include <string>

#include "kordis/cases/monodomain/detail/labelling.hpp"

namespace kordis::detail {

/// A grid for `label_domain`.
template <class Exec>
struct GridPlaces {
  using Labels = Array<std::int32_t, Exec>;

  Exec const& exec;
  GridBlock const& block;

  Partition const& partition() const { return block.partition(); }
  std::int64_t elements() const { return partition().local_points(); }

  Selection<Exec> select(CasePlan::Place const& place, bool with_elements) const {
    auto selection = select_all(exec, block);
    if (!with_elements) selection.elements = {};
    keep_in_shapes(exec, *place.given, selection, block);
    return selection;
  }
  void grade(std::string const& /*by*/, PositionCoordinate const& coordinate, Grade const& how,
             Strengths<Exec> const& strengths) const {
    grade_by_position(exec, block, coordinate, how, strengths);
  }
  void scar(typename Selection<Exec>::Marks const& marks, Fibrosis const& fibrosis,
            Labels const& conduction) const {
    add_fibrosis(exec, block, marks, fibrosis, conduction);
  }
  void remove_cells(Labels const& conduction, Labels const& cells) const {
    remove_cells_in_scar(exec, block, conduction, cells);
  }
};

}  // namespace kordis::detail
