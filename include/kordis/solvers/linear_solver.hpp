#pragma once

#include <memory>
#include <string>
#include <utility>

#include "kordis/core/detail/views.hpp"
#include "kordis/parallel/distributed_matrix.hpp"
#include "kordis/solvers/options.hpp"

namespace kordis {

/// Where a solve starts.
enum class InitialGuess {
  zero,  ///< what the solution holds on entry is not read
  given  ///< it is the guess
};

/// Vectors that a matrix takes to zero: (this rank's rows, vectors), or empty if there are none.
template <class Exec>
using NullSpace = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;

/// A method that is set up for one matrix, and solves any number of times.
template <class Exec = Kokkos::DefaultExecutionSpace>
class PreparedSolver {
 public:
  /// A value for each of this rank's rows, on the device.
  using Vector = Kokkos::View<double*, typename Exec::memory_space>;

  virtual ~PreparedSolver() = default;

  /// Solves A `solution` = `rhs`, and leaves `rhs` as it is. Collective. Not converging is no
  /// error; the report tells.
  /// \throws InputError, on this rank alone, for a vector of another length
  virtual SolveReport solve(Exec const& exec, Vector const& rhs, Vector const& solution,
                            InitialGuess guess) = 0;
};

/// Derive from this and from `PreparedSolver` to bring in a solver of your own, or PETSc's.
template <class Exec = Kokkos::DefaultExecutionSpace>
class SolverMethod {
 public:
  virtual ~SolverMethod() = default;

  /// For summaries and messages.
  virtual std::string name() const = 0;

  /// Sets up for a symmetric positive semi-definite matrix, of which it may keep a copy.
  /// Collective. `null_space` is orthonormal. It may be ignored, as `LinearSolver` takes it out of
  /// each right-hand side and each solution.
  virtual std::unique_ptr<PreparedSolver<Exec>> prepare(
      Exec const& exec, DistributedMatrix<Exec> const& matrix,
      NullSpace<Exec> const& null_space) const = 0;
};

/// A choice of method for symmetric positive definite systems: see `pcg_solver` and `muelu_solver`.
template <class Exec>
class LinearSolver {
 public:
  /// From any method, such as your own.
  /// \throws InputError if it is null
  explicit LinearSolver(std::shared_ptr<SolverMethod<Exec> const> method)
      : method_(std::move(method)) {
    if (!method_) throw InputError("argument 'method' is null");
  }

  /// The method's name.
  std::string name() const { return method_->name(); }

  /// Sets the method up for `matrix`. Collective. With a `null_space`, whose vectors need only be
  /// independent, a solve drops the part of the right-hand side that lies in it, and gives the
  /// solution that is orthogonal to it.
  /// \throws InputError on all ranks if the vectors are dependent, or not null vectors
  std::unique_ptr<PreparedSolver<Exec>> prepare(Exec const& exec,
                                                DistributedMatrix<Exec> const& matrix,
                                                NullSpace<Exec> const& null_space = {}) const;

 private:
  std::shared_ptr<SolverMethod<Exec> const> method_;
};

#ifdef KORDIS_COMPILED
extern template class LinearSolver<Kokkos::DefaultExecutionSpace>;
#endif

}  // namespace kordis

#include "kordis/solvers/detail/null_space.hpp"
