#pragma once

#include <memory>

#include "kordis/cases/monodomain/detail/grid_domain.hpp"
#include "kordis/cases/monodomain/detail/tet_domain.hpp"

namespace kordis::detail {

/// Collective. The domain keeps a reference to `setup`.
template <class Exec>
std::unique_ptr<TissueDomain<Exec>> make_domain(Exec const& exec, Communicator const& comm,
                                                MonodomainCase const& setup,
                                                cases::Reporter const& reporter) {
  if (setup.is_on_grid()) return std::make_unique<GridDomain<Exec>>(exec, comm, setup, reporter);
  return std::make_unique<TetDomain<Exec>>(exec, comm, setup, reporter);
}

}  // namespace kordis::detail
