#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "kordis/core/detail/device.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis {

/// The most ranks that work in one memory: on one device, or for a host space on one machine.
/// Collective.
template <class Exec>
int ranks_sharing_memory(Exec const& exec, Communicator const& comm) {
  auto const mine =
      std::hash<std::string>()(comm.transport().machine() + "/" + detail::device_info(exec).id);
  auto const all = detail::all_gather(comm, mine);
  auto const here = static_cast<int>(std::count(all.begin(), all.end(), mine));
  return detail::all_reduce(comm, here, detail::Reduction::max);
}

}  // namespace kordis
