#pragma once

#include <cmath>

#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/mesh/refine_fields.hpp"

namespace kordis::detail {

KORDIS_ONCE void refine_with_data(io::MeshData& data, int times) {
  require_mesh_fits(static_cast<double>(data.mesh.tets.size()) * std::pow(8.0, times),
                    "refine fewer times");
  for (; times > 0; --times) {
    for (auto& entry : data.cell_data)
      FieldRefiner::refine_in_tets(entry.second.values, entry.second.components);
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
