#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis {

/// Keeps rows of samples on the device, so that a time loop need not wait for each. Every rank
/// writes its share of a row, and the shares are added when the rows are taken. All ranks must make
/// the same calls.
template <class Exec = Kokkos::DefaultExecutionSpace>
class SampleBuffer {
 public:
  /// For rows of `columns` values, of which the device holds `capacity` at a time.
  SampleBuffer(Exec const& exec, Communicator comm, std::int64_t columns,
               std::int64_t capacity = 256)
      : comm_(std::move(comm)),
        columns_(columns),
        values_(detail::zeros<detail::Array<double, Exec>>(
            exec, "kordis::tissue::samples", columns * std::max<std::int64_t>(capacity, 1))) {}

  /// A new row, for `ProbeSampler` or `EcgSampler` to write. Allocates no view, and waits for the
  /// device only when that is full.
  Kokkos::View<double*, typename Exec::memory_space> add_row(Exec const& exec) {
    if (used_ + columns_ > detail::length(values_)) drain(exec);
    used_ += columns_;
    return detail::slice(values_, used_ - columns_, used_);
  }

  /// The rows since the last call, one after another and summed over the ranks. Collective.
  std::vector<double> take(Exec const& exec) {
    drain(exec);
    detail::sum_over_ranks(comm_, drained_);
    return std::exchange(drained_, {});
  }

 private:
  void drain(Exec const& exec) {
    auto const rows = detail::to_host(exec, detail::slice(values_, 0, std::exchange(used_, 0)));
    drained_.insert(drained_.end(), rows.begin(), rows.end());
  }

  Communicator comm_;
  std::int64_t columns_;
  detail::Array<double, Exec> values_;
  std::int64_t used_ = 0;
  std::vector<double> drained_;
};

}  // namespace kordis
