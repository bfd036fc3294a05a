#pragma once

#include <memory>
#include <utility>

#include "kordis/parallel/detail/transport.hpp"

namespace kordis {

/// The ranks that work together. By default that is this process alone, and MPI is not needed;
/// `from_mpi` in `kordis/parallel/mpi.hpp` makes one of several ranks.
class Communicator {
 public:
  /// This process alone.
  Communicator() : transport_(std::make_shared<detail::Transport>()) {}

  /// This process' number, from 0.
  int rank() const { return transport_->rank(); }
  /// How many ranks there are.
  int size() const { return transport_->size(); }

  /// \cond
  explicit Communicator(std::shared_ptr<detail::Transport const> transport)
      : transport_(std::move(transport)) {}
  detail::Transport const& transport() const { return *transport_; }
  /// \endcond

 private:
  std::shared_ptr<detail::Transport const> transport_;
};

}  // namespace kordis
