#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/tissue/detail/scheme.hpp"

namespace kordis {

/// The mass matrix of a scheme.
enum class MassMatrix {
  consistent,  ///< the exact integrals, for implicit steps; waves run a little fast on a coarse
               ///< mesh
  lumped,      ///< their row sums; waves run a little slow
  corrected    ///< for explicit steps: lumped, with one more product that nears the consistent one
};

/// A discretised diffusion operator for `Monodomain`, from `fem_explicit`, `fem_crank_nicolson`,
/// `finite_volumes` or `finite_differences`, or from your own matrices: see `explicit_diffusion`.
template <class Exec, class Real = double>
class Diffusion {
 public:
  /// A step no longer than this is certain to be stable. Infinite for an implicit scheme.
  double stability_limit_ms() const { return scheme_->stability_limit_ms(); }

  /// The unknowns on all ranks, each of which is a cell.
  std::int64_t cells() const { return scheme_->layout().global_cells; }

  /// The entries of their matrix, on all ranks.
  std::int64_t matrix_entries() const { return scheme_->layout().global_entries; }

  /// \cond
  explicit Diffusion(std::unique_ptr<detail::DiffusionScheme<Exec, Real>> scheme)
      : scheme_(std::move(scheme)) {}
  detail::DiffusionScheme<Exec, Real>& scheme() const { return *scheme_; }
  /// \endcond

 private:
  std::unique_ptr<detail::DiffusionScheme<Exec, Real>> scheme_;
};

}  // namespace kordis
