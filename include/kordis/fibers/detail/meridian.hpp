#pragma once

#include <cstdint>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

/// The shells between level sets of the apicobasal field. They get thinner towards 1, where most of
/// the heart is.
struct Shells {
  static constexpr int count = 256;

  KORDIS_INLINE static double start(int shell) {
    double const rest = 1 - shell / double{count};
    return 1 - rest * rest;
  }

  KORDIS_INLINE static int of(double psi) {
    if (!(psi > 0)) return 0;
    int const shell = psi < 1 ? static_cast<int>(count * (1 - math::sqrt(1 - psi))) : count;
    return shell < count ? shell : count - 1;
  }
};

/// Each shell's volume, and the integral of the field's slope over it. Each batch of tets has its
/// own sums, to which one thread adds.
template <class Exec>
class ShellSums {
 public:
  ShellSums() = default;
  ShellSums(Exec const& exec, std::int64_t batches)
      : sums_(zeros<decltype(sums_)>(exec, "kordis::fibers::shell_sums", batches)) {}

  KORDIS_INLINE void add(std::int64_t batch, double psi, double slope, double volume) const {
    int const shell = Shells::of(psi);
    sums_(batch, 2 * shell) += volume;
    sums_(batch, 2 * shell + 1) += volume * slope;
  }

  /// Two for each shell.
  std::vector<double> totals(Exec const& exec) const {
    auto const sums = sums_;
    auto const total =
        uninitialized<Array<double, Exec>>(exec, "kordis::fibers::shell_totals", 2 * Shells::count);
    Kokkos::parallel_for(
        "kordis::fibers::add_batches", range(exec, length(total)), KOKKOS_LAMBDA(std::int64_t c) {
          double sum = 0;
          for (std::int64_t batch = 0; batch < length(sums); ++batch) sum += sums(batch, c);
          total(c) = sum;
        });
    return to_host(exec, total);
  }

 private:
  Rows<double, 2 * Shells::count, Exec> sums_;
};

/// Turns the apicobasal field, which is steep at the apex and nearly 1 elsewhere, into a length
/// from the apex. Between two of its level sets, the mean distance is the step in the field times
/// the volume over the integral of the slope, by the coarea formula. So no further solve is needed.
template <class Exec>
class MeridianLength {
 public:
  /// Collective. `sums` are this rank's `ShellSums::totals`.
  MeridianLength(Exec const& exec, Communicator const& comm, std::vector<double> sums) {
    comm.transport().all_reduce(sums.data(), 2 * Shells::count, Reduction::sum);  // host
    // Shells that no tet's centre falls in take the last rate that is known.
    double rate = 0;
    for (int shell = Shells::count - 1; shell >= 0; --shell) {
      if (sums[2 * shell + 1] > 0) rate = sums[2 * shell] / sums[2 * shell + 1];
    }
    std::vector<double> lengths(Shells::count + 1, 0);
    for (int shell = 0; shell < Shells::count; ++shell) {
      if (sums[2 * shell + 1] > 0) rate = sums[2 * shell] / sums[2 * shell + 1];
      lengths[shell + 1] =
          lengths[shell] + rate * (Shells::start(shell + 1) - Shells::start(shell));
    }
    total_ = lengths.back();
    lengths_ = to_device(exec, "kordis::fibers::meridian", lengths);
  }

  KORDIS_INLINE double total() const { return total_; }

  KORDIS_INLINE double operator()(double psi) const {
    int const shell = Shells::of(psi);
    double const part =
        (psi - Shells::start(shell)) / (Shells::start(shell + 1) - Shells::start(shell));
    return lengths_(shell) + part * (lengths_(shell + 1) - lengths_(shell));
  }

 private:
  Array<double, Exec> lengths_;
  double total_ = 0;
};

}  // namespace kordis::detail
