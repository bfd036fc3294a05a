#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "kordis/core/error.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/mesh/tet_mesh.hpp"

namespace kordis {

/// Carries fields from a mesh to `refine(mesh)`, on the host. Not collective.
class FieldRefiner {
 public:
  /// What a new point gets from the ends of its edge.
  enum class Midpoint {
    mean,      ///< their mean, which keeps a linear field exact
    lower_end  ///< the value of the end with the lower number, which keeps labels whole
  };

  /// Lists the edges of the `coarse` mesh, to which it keeps no reference.
  explicit FieldRefiner(TetMesh const& coarse)
      : points_(coarse.points.size()), edges_(points_, coarse.tets) {}

  /// Appends a row for each new point.
  ///
  /// \param values     (points, components) of the coarse mesh, and afterwards of the fine one
  /// \param components the values in a row
  /// \param midpoint   how a new row follows from two old ones
  /// \throws InputError if `values` has another size
  void refine_at_points(std::vector<double>& values, std::size_t components,
                        Midpoint midpoint = Midpoint::mean) const {
    if (values.size() != points_ * components) {
      throw InputError(detail::text("the field has ", values.size(), " values, not ", points_,
                                    " rows of ", components));
    }
    values.reserve(values.size() + edges_.ends().size() * components);
    for (auto const& [a, b] : edges_.ends()) {
      for (std::size_t c = 0; c < components; ++c) {
        double const low = values[a * components + c];
        values.push_back(midpoint == Midpoint::mean ? (low + values[b * components + c]) / 2 : low);
      }
    }
  }

  /// Gives each tet's row to its eight children.
  ///
  /// \param values     (tets, components) of the coarse mesh, and afterwards of the fine one
  /// \param components the values in a row
  /// \throws InputError if `values` is no whole number of rows
  static void refine_in_tets(std::vector<double>& values, std::size_t components) {
    if (components == 0 || values.size() % components != 0) {
      throw InputError(
          detail::text("the field's ", values.size(), " values are not rows of ", components));
    }
    auto const coarse = std::exchange(values, {});
    values.reserve(8 * coarse.size());
    for (std::size_t row = 0; row < coarse.size(); row += components) {
      for (int child = 0; child < 8; ++child)
        values.insert(values.end(), &coarse[row], &coarse[row] + components);
    }
  }

 private:
  std::size_t points_;
  detail::EdgeTable edges_;
};

}  // namespace kordis
