#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "kordis/core/detail/sums.hpp"
#include "kordis/parallel/detail/halo.hpp"
#include "kordis/solvers/detail/checks.hpp"
#include "kordis/solvers/linear_solver.hpp"
#include "kordis/sparse/ellpack.hpp"

namespace kordis::detail {

/// The scalars of conjugate gradients between two iterations. They live on the device, and once
/// they say `stopped` every kernel does nothing. So the host may launch ahead of them.
struct CgState {
  double rho;         ///< r . r / diagonal
  double rhs_square;  ///< b . b
  double relative_residual;
  int iterations;
  int stopped;

  KORDIS_INLINE void judge(double residual_square, SolverOptions const& options) {
    relative_residual = rhs_square == 0 ? 0 : math::sqrt(residual_square / rhs_square);
    stopped = relative_residual <= options.tolerance || iterations == options.max_iterations;
  }
};

template <class Exec, class Real>
class EllpackProduct {
 public:
  using Vector = Array<Real, Exec>;
  static constexpr char const* solver_name = "pcg";

  EllpackProduct(Exec const& exec, OwnedRows<Exec> const& rows) : matrix_(exec, rows.matrix) {}

  Array<Real const, Exec> diagonal() const { return matrix_.diagonal(); }

  /// Sets q = A p, and `curvature(0)` to this rank's share of p . q. `state` may be null.
  void apply(Exec const& exec, CgState const* state, Vector const& p, Vector const& q,
             Array<double, Exec> const& curvature) const {
    auto const blocks = matrix_.blocks();
    auto const diagonal = matrix_.diagonal();
    Kokkos::parallel_reduce(
        "kordis::solvers::pcg_apply", range(exec, blocks.threads()),
        KOKKOS_LAMBDA(std::int64_t thread, double& total) {
          if (state != nullptr && state->stopped != 0) return;
          double share = 0;
          blocks.template row_sums<false>(thread, device_pointer<Exec>(p),
                                          [&](std::int64_t row, Real sum) {
                                            q(row) = sum + diagonal(row) * p(row);
                                            share += double{p(row)} * q(row);
                                          });
          total += share;
        },
        Kokkos::subview(curvature, 0));
  }

 private:
  EllpackMatrix<Exec, Real> matrix_;
};

/// Conjugate gradients with a Jacobi preconditioner, in three passes an iteration. The sums and
/// the solution are in double, whatever `Real` is.
template <class Exec, class Real, template <class, class> class Product>
class JacobiPcg final : public PreparedSolver<Exec> {
 public:
  using Vector = Array<double, Exec>;
  using Reals = Array<Real, Exec>;

  JacobiPcg(Exec const& exec, OwnedRows<Exec> const& rows, SolverOptions const& options)
      : options_(options),
        comm_(rows.halo.comm),
        halo_(owners_to_ghosts<Real>(exec, rows.halo)),
        matrix_(exec, rows),
        diagonal_(matrix_.diagonal()),
        residual_(uninitialized<Reals>(exec, "kordis::solvers::residual", rows.rows())),
        product_(uninitialized<Reals>(exec, "kordis::solvers::product", rows.rows())),
        direction_(uninitialized<Reals>(exec, "kordis::solvers::direction", rows.columns())),
        sums_(uninitialized<Vector>(exec, "kordis::solvers::sums", Sum::count)),
        host_sums_(pinned<double, Exec>("kordis::solvers::sums", Sum::count)),
        states_(uninitialized<Array<CgState, Exec>>(exec, "kordis::solvers::state", 2)),
        latest_(pinned<CgState, Exec>("kordis::solvers::state", 1)) {}

  SolveReport solve(Exec const& exec, Vector const& rhs, Vector const& solution,
                    InitialGuess guess) override {
    require_vectors(rhs, solution, length(residual_));
    latest_(0).stopped = 0;
    begin(exec, rhs, solution, guess == InitialGuess::given);
    for (int k = 0;; ++k) {
      // Ranks must stop together. A host has the answer at once, and a device may have it already.
      bool const waits = comm_.size() > 1 || (k > 0 && k % iterations_between_waits == 0);
      if (waits) exec.fence();
      if (static_cast<int const volatile&>(latest_(0).stopped) != 0) {
        if (!waits) exec.fence();
        break;
      }
      iterate(exec, k % 2, solution);
    }
    CgState const last = latest_(0);
    if (last.rhs_square == 0) fill(exec, solution, 0.0);
    return {last.iterations, last.relative_residual, last.relative_residual <= options_.tolerance};
  }

  // nvcc wants functions that hold kernels to be public.

  struct Sum {
    enum { curvature, residual_square, rho, rhs_square, count };
  };

  void begin(Exec const& exec, Vector const& rhs, Vector const& x, bool from_guess) const {
    auto const r = residual_;
    auto const p = direction_;
    auto const q = product_;
    auto const diagonal = diagonal_;
    if (from_guess) {
      copy_rows(exec, x, p);
      halo_.run(exec, p);
      matrix_.apply(exec, nullptr, p, q, sums_);
    }
    sum_into(
        exec, "kordis::solvers::pcg_begin", length(r),
        KOKKOS_LAMBDA(std::int64_t i, double* sums) {
          if (!from_guess) x(i) = 0;
          double const b = static_cast<Real>(rhs(i));
          r(i) = static_cast<Real>(from_guess ? b - q(i) : b);
          p(i) = r(i) / diagonal(i);
          sums[0] += double{r(i)} * r(i);
          sums[1] += double{r(i)} * p(i);
          sums[2] += b * b;
        },
        slice(sums_, Sum::residual_square, Sum::count));
    sum_over_ranks(exec, Sum::residual_square, Sum::count);
    auto const sums = sums_;
    auto const states = states_;
    auto const latest = latest_;
    auto const options = options_;
    Kokkos::parallel_for(
        "kordis::solvers::pcg_first_state", range(exec, 1), KOKKOS_LAMBDA(std::int64_t) {
          CgState state{sums(Sum::rho), sums(Sum::rhs_square), 0, 0, 0};
          state.judge(sums(Sum::residual_square), options);
          latest(0) = states(0) = state;
        });
  }

  /// Reads state `now` and writes the other, so that no thread sees a state change.
  void iterate(Exec const& exec, int now, Vector const& x) const {
    // A CPU thread reads the scalars once for a run of rows.
    constexpr std::int64_t run = runs_on_host<Exec> ? 256 : 1;
    std::int64_t const rows = length(x);
    std::int64_t const runs = rows / run + 1;
    CgState* const states = device_pointer<Exec>(states_);
    CgState* const latest = device_pointer<Exec>(latest_);
    double const* const sums = device_pointer<Exec>(sums_);
    Real const* const diagonal = device_pointer<Exec>(diagonal_);
    Real* const r = device_pointer<Exec>(residual_);
    Real* const p = device_pointer<Exec>(direction_);
    Real* const q = device_pointer<Exec>(product_);
    auto const options = options_;

    halo_.run(exec, direction_);
    matrix_.apply(exec, states + now, direction_, product_, sums_);
    sum_over_ranks(exec, Sum::curvature, Sum::residual_square);

    // q then holds the preconditioned residual.
    sum_into(
        exec, "kordis::solvers::pcg_residual", runs,
        KOKKOS_LAMBDA(std::int64_t k, double* norms) {
          if (states[now].stopped != 0 || !(sums[Sum::curvature] > 0)) return;
          auto const alpha = static_cast<Real>(states[now].rho / sums[Sum::curvature]);
          double square = norms[0];
          double rho = norms[1];
          for (std::int64_t i = k * run, end = i + run < rows ? i + run : rows; i < end; ++i) {
            Real const left = r[i] - alpha * q[i];
            Real const scaled = left / diagonal[i];
            r[i] = left;
            q[i] = scaled;
            square += double{left} * left;
            rho += double{left} * scaled;
          }
          norms[0] = square;
          norms[1] = rho;
        },
        slice(sums_, Sum::residual_square, Sum::rhs_square));
    sum_over_ranks(exec, Sum::residual_square, Sum::rhs_square);

    Kokkos::parallel_for(
        "kordis::solvers::pcg_turn", range(exec, runs), KOKKOS_LAMBDA(std::int64_t k) {
          CgState state = states[now];
          if (state.stopped == 0 && sums[Sum::curvature] > 0) {
            auto const alpha = static_cast<Real>(state.rho / sums[Sum::curvature]);
            auto const beta = static_cast<Real>(sums[Sum::rho] / state.rho);
            for (std::int64_t i = k * run, end = i + run < rows ? i + run : rows; i < end; ++i) {
              x(i) += alpha * p[i];
              p[i] = q[i] + beta * p[i];
            }
            if (k > 0) return;
            state.rho = sums[Sum::rho];
            ++state.iterations;
            state.judge(sums[Sum::residual_square], options);
          } else {
            state.stopped = 1;
          }
          if (k == 0) *latest = states[1 - now] = state;
        });
  }

 private:
  static constexpr int iterations_between_waits = 4;

  void sum_over_ranks(Exec const& exec, int first, int last) const {
    if (comm_.size() == 1) return;
    copy_rows(exec, slice(sums_, first, last), host_sums_);
    exec.fence();
    comm_.transport().all_reduce(&host_sums_(0), last - first, Reduction::sum);
    copy_rows(exec, slice(host_sums_, 0, last - first), slice(sums_, first, last));
  }

  SolverOptions options_;
  Communicator comm_;
  OneWayHalo<Real, Exec> halo_;
  Product<Exec, Real> matrix_;
  Array<Real const, Exec> diagonal_;
  Reals residual_;
  Reals product_;
  Reals direction_;
  Vector sums_;
  PinnedArray<double, Exec> host_sums_;
  Array<CgState, Exec> states_;
  PinnedArray<CgState, Exec> latest_;
};

template <class Exec, template <class, class> class Product = EllpackProduct>
class PcgMethod final : public SolverMethod<Exec> {
 public:
  explicit PcgMethod(SolverOptions const& options) : options_(options) { require_valid(options); }
  std::string name() const override { return Product<Exec, double>::solver_name; }
  std::unique_ptr<PreparedSolver<Exec>> prepare(
      Exec const& exec, DistributedMatrix<Exec> const& matrix,
      NullSpace<Exec> const& /*null_space*/) const override {
    if (options_.single_precision)
      return std::make_unique<JacobiPcg<Exec, float, Product>>(exec, matrix.data(), options_);
    return std::make_unique<JacobiPcg<Exec, double, Product>>(exec, matrix.data(), options_);
  }

 private:
  SolverOptions options_;
};

}  // namespace kordis::detail
