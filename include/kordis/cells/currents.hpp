#pragma once

#include <cstdint>

#include "kordis/cells/detail/currents_kernel.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis {

/// The currents of many cells, in double and without tables. The views may have any layout.
///
/// \param exec     where the views are
/// \param model    of all the cells
/// \param states   (n, states), in the order of `state_names`, and so with the voltage first
/// \param factors  (n, currents), on each current of each cell
/// \param currents (n, currents), written, in A/F and in the order of `current_names`
/// \throws InputError if the extents disagree
///
/// Not collective. Allocates nothing, and may return before the kernel ends.
template <class Exec, class Model, class States, class Factors, class Currents>
void evaluate_currents(Exec const& exec, Model const& model, States const& states,
                       Factors const& factors, Currents const& currents) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, States, Factors, Currents>);
  std::int64_t const count = length(states);
  require_extent("states", states, 1, Shape<Model>::states);
  require_shape("factors", factors, count, Shape<Model>::currents);
  require_shape("currents", currents, count, Shape<Model>::currents);
  require_one_vector_width();
  constexpr int width = pack_width<Exec, double>;
  Kokkos::parallel_for("kordis::cells::currents",
                       range<Kokkos::LaunchBounds<256, 1>>(exec, (count + width - 1) / width),
                       CurrentsKernel<Model, width, States, Factors, Currents>{
                           prepared(model), states, factors, currents});
}

}  // namespace kordis
