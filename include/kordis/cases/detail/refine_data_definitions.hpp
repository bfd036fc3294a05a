#pragma once

#include <cmath>

#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/mesh/refine_fields.hpp"

namespace kordis::detail {

KORDIS_ONCE void refine_with_data(io::MeshData& data, int times) {
  require_mesh_fits(
      static_cast<double>(data.mesh.tets.size()) * std::pow(children_of_element(data.mesh), times),
      "refine fewer times");
  for (; times > 0; --times) {
    for (auto& entry : data.cell_data) {
      auto& array = entry.second;
      auto const coarse = std::exchange(array.values, {});
      array.values.reserve(8 * coarse.size());
      auto row = coarse.begin();
      for (auto const& tet : data.mesh.tets) {
        for (int child = 0; child < 1 << (corner_count(tet) - 1); ++child)
          array.values.insert(array.values.end(), row, row + array.components);
        row += array.components;
      }
    }
    if (!data.point_data.empty()) {
      using Midpoint = FieldRefiner::Midpoint;
      FieldRefiner const refiner(data.mesh);
      for (auto& entry : data.point_data) {
        auto& array = entry.second;
        refiner.refine_at_points(array.values, array.components,
                                 array.is_integer ? Midpoint::lower_end : Midpoint::mean);
      }
    }
    data.mesh = refine(data.mesh);
  }
}

}  // namespace kordis::detail
