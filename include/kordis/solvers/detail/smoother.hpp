#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "kordis/core/random.hpp"
#include "kordis/core/vec3.hpp"
#include "kordis/parallel/detail/halo.hpp"
#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/sparse/detail/sliced_ell.hpp"

namespace kordis::detail {

/// Chebyshev smoothing before and after a coarse correction, as Jacobi sweeps that are weighted by
/// the polynomial's roots. A preconditioner need not be exact, so it reads floats. All calls are
/// collective, and their views have an entry for each owned row.
template <class Exec>
class ChebyshevSmoother {
 public:
  using Floats = Array<float, Exec>;
  using Given = Array<double const, Exec>;
  using Found = Array<double, Exec>;
  static constexpr double eigenvalue_ratio = 7;  ///< of the ends of the range that it damps

  ChebyshevSmoother(Exec const& exec, OwnedRows<Exec> const& rows, int degree)
      : degree_(degree),
        comm_(rows.halo.comm),
        halo_(owners_to_ghosts<float>(exec, rows.halo)),
        diagonal_(diagonal_of<double>(exec, rows.matrix)),
        couplings_(off_diagonal<float>(exec, rows.matrix, Reciprocal{diagonal_})),
        rhs_(zeros<Floats>(exec, "kordis::solvers::smoother_rhs", rows.rows())),
        guess_(zeros<Floats>(exec, "kordis::solvers::smoother_guess", rows.columns())),
        spare_(zeros<Floats>(exec, "kordis::solvers::smoother_guess", rows.columns())),
        largest_eigenvalue_(power_method(exec, rows.first_global_row)),
        damping_(find_damping(exec)) {}

  /// Of the matrix with its rows divided by the diagonal; an estimate from below.
  double largest_eigenvalue() const { return largest_eigenvalue_; }

  /// Smooths from a guess of zero, and gives what is left of `rhs`, times a factor.
  void before(Exec const& exec, Given const& rhs, Found const& residual) {
    auto const diagonal = diagonal_;
    auto const b = rhs_;
    auto const x = guess_;
    auto const damping = damping_;
    float const first = weight(0);
    double const scale = scale_ = magnitude(exec, rhs);
    Kokkos::parallel_for(
        "kordis::solvers::first_sweep", range(exec, length(b)), KOKKOS_LAMBDA(std::int64_t i) {
          b(i) = static_cast<float>(rhs(i) / (scale * diagonal(i)));
          x(i) = first * damping(i) * b(i);
        });
    for (int k = 1; k < degree_; ++k) sweep(exec, weight(k));
    each_residual(
        exec, KOKKOS_LAMBDA(std::int64_t i, float /*x*/, float left) {
          residual(i) = diagonal(i) * left;
        });
  }

  /// Adds the correction for that residual to what `before` found, and smooths again.
  void after(Exec const& exec, Given const& correction, Found const& solution) {
    auto const x = guess_;
    Kokkos::parallel_for(
        "kordis::solvers::correct", range(exec, length(rhs_)),
        KOKKOS_LAMBDA(std::int64_t i) { x(i) += static_cast<float>(correction(i)); });
    for (int k = degree_ - 1; k > 0; --k) sweep(exec, weight(k));
    float const last = weight(0);
    auto const damping = damping_;
    double const scale = scale_;
    each_residual(
        exec, KOKKOS_LAMBDA(std::int64_t i, float old, float left) {
          solution(i) = scale * (old + last * damping(i) * left);
        });
  }

  // nvcc wants functions that hold kernels to be public.

  struct Reciprocal {
    Array<double, Exec> of;
    KORDIS_INLINE double operator()(std::int64_t row) const { return 1 / of(row); }
  };

  /// What a right-hand side is divided by, so that floats have the range for it in any unit.
  double magnitude(Exec const& exec, Given const& rhs) const {
    auto const diagonal = diagonal_;
    double largest = 0;
    Kokkos::parallel_reduce(
        "kordis::solvers::magnitude", range(exec, length(diagonal)),
        KOKKOS_LAMBDA(std::int64_t i, double& most) {
          double const size = (rhs(i) < 0 ? -rhs(i) : rhs(i)) / diagonal(i);
          most = size > most ? size : most;
        },
        Kokkos::Max<double>(largest));
    largest = all_reduce(comm_, largest, Reduction::max);
    return largest > 0 ? largest : 1;
  }

  /// Calls `use(row, guess, residual / diagonal)`.
  template <class Use>
  void each_residual(Exec const& exec, Use const& use) const {
    halo_.run(exec, guess_);
    auto const couplings = couplings_;
    auto const b = rhs_;
    auto const x = guess_;
    Kokkos::parallel_for(
        "kordis::solvers::smooth", range(exec, couplings.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          couplings.template row_sums<false>(
              thread, device_pointer<Exec>(x),
              [&](std::int64_t i, float sum) { use(i, x(i), b(i) - x(i) - sum); });
        });
  }

  void sweep(Exec const& exec, float step) {
    auto const damping = damping_;
    auto const next = spare_;
    each_residual(
        exec, KOKKOS_LAMBDA(std::int64_t i, float old, float left) {
          next(i) = old + step * damping(i) * left;
        });
    std::swap(guess_, spare_);
  }

  /// With no right-hand side, a residual is the negated product.
  double power_method(Exec const& exec, std::int64_t first_global_row) {
    auto const start = guess_;
    Kokkos::parallel_for(
        "kordis::solvers::power_start", range(exec, length(rhs_)), KOKKOS_LAMBDA(std::int64_t i) {
          start(i) = static_cast<float>(random_uniforms({}, first_global_row + i).first - 0.5);
        });
    for (int k = 0; k < 10; ++k) {
      auto const next = spare_;
      each_residual(
          exec, KOKKOS_LAMBDA(std::int64_t i, float /*x*/, float left) { next(i) = left; });
      std::swap(guess_, spare_);
    }
    return std::sqrt(square_norm(exec, guess_) / square_norm(exec, spare_));
  }

  /// A few iterations miss an eigenvalue that belongs to a handful of rows, and the polynomial
  /// would amplify its vector. So each row is slowed until Gershgorin's bound lies where it does
  /// not.
  Floats find_damping(Exec const& exec) const {
    auto const couplings = couplings_;
    auto const limit = static_cast<float>(high() + 0.9 * low());
    auto const damping = uninitialized<Floats>(exec, "kordis::solvers::damping", couplings.rows);
    Kokkos::parallel_for(
        "kordis::solvers::find_damping", range(exec, couplings.rows),
        KOKKOS_LAMBDA(std::int64_t i) {
          float bound = 1;
          couplings.for_each_entry(i,
                                   [&](std::int64_t, float value) { bound += math::fabs(value); });
          damping(i) = bound > limit ? limit / bound : 1;
        });
    return damping;
  }

  /// Weighted by the diagonal, which makes the divided matrix symmetric.
  double square_norm(Exec const& exec, Floats const& x) const {
    auto const diagonal = diagonal_;
    double sum = 0;
    Kokkos::parallel_reduce(
        "kordis::solvers::power_norm", range(exec, length(diagonal)),
        KOKKOS_LAMBDA(std::int64_t i, double& total) { total += diagonal(i) * x(i) * x(i); }, sum);
    return all_reduce(comm_, sum, Reduction::sum);
  }

 private:
  double high() const { return 1.1 * largest_eigenvalue_; }
  double low() const { return largest_eigenvalue_ / eigenvalue_ratio; }

  float weight(int root) const {
    return static_cast<float>(
        2 / (high() + low() + (high() - low()) * std::cos(pi * (root + 0.5) / degree_)));
  }

  int degree_;
  Communicator comm_;
  OneWayHalo<float, Exec> halo_;
  Array<double, Exec> diagonal_;
  SlicedEll<Exec, float> couplings_;
  Floats rhs_;
  Floats guess_;
  Floats spare_;
  double largest_eigenvalue_;
  Floats damping_;
  double scale_ = 1;
};

#ifdef KORDIS_COMPILED
extern template class ChebyshevSmoother<DefaultExec>;
#endif

}  // namespace kordis::detail
