#pragma once

#include <cstdint>

#include "kordis/sparse/csr.hpp"

namespace kordis::detail {

/// A point that no tet uses has no equation, so it keeps its value like a fixed one.
template <class Exec, class Fixed>
Array<std::uint8_t, Exec> free_points(Exec const& exec, CsrMatrix<Exec> const& stiffness,
                                      Fixed const& fixed) {
  auto const is_free =
      uninitialized<Array<std::uint8_t, Exec>>(exec, "kordis::solvers::is_free", length(fixed));
  Kokkos::parallel_for(
      "kordis::solvers::free_points", range(exec, length(fixed)), KOKKOS_LAMBDA(std::int64_t v) {
        is_free(v) = fixed(v) == 0 && diagonal_entry(stiffness, v) != 0 ? 1 : 0;
      });
  return is_free;
}

}  // namespace kordis::detail
