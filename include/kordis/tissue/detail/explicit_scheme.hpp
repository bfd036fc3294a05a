#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/sparse/detail/sliced_ell.hpp"
#include "kordis/tissue/detail/stability.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis::detail {

/// Forward Euler.
template <class Exec, class Real>
class ExplicitScheme final : public DiffusionScheme<Exec, Real> {
 public:
  ExplicitScheme(Exec const& exec, Discretisation<Exec> const& space,
                 ExplicitOperator<Exec, Real> op, double limit_ms)
      : DiffusionScheme<Exec, Real>(exec, space),
        op_(std::move(op)),
        mass_(space.mass),
        limit_ms_(limit_ms),
        next_(zeros<Array<Real, Exec>>(exec, "kordis::tissue::voltage", space.layout.with_ghosts)) {
  }

  double stability_limit_ms() const override { return limit_ms_; }
  SlicedEll<Exec, Real> const& couplings() const override { return op_.rates; }
  ExplicitOperator<Exec, Real> const* explicit_operator() const override { return &op_; }
  void prepare(Exec const& /*exec*/, double dt_ms) override { dt_ = static_cast<Real>(dt_ms); }

  void diffuse(Exec const& exec, Array<Real, Exec>& voltage,
               ActivationWatch<Real> const& watch) override {
    if (op_.is_corrected) return diffuse_corrected(exec, voltage, watch);
    auto const rates = op_.rates;
    Real const dt = dt_;
    Real const* const now = device_pointer<Exec>(voltage);
    Real* const next = device_pointer<Exec>(next_);
    Kokkos::parallel_for(
        "kordis::tissue::explicit_step", range(exec, rates.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          rates.template row_sums<true>(thread, now, [&](std::int64_t row, Real sum) {
            Real const v = now[row] + dt * sum;
            next[row] = v;
            watch(row, v);
          });
        });
    std::swap(voltage, next_);
  }

  void diffuse_corrected(Exec const& exec, Array<Real, Exec> const& voltage,
                         ActivationWatch<Real> const& watch) const {
    auto const rates = op_.rates;
    auto const correction = op_.correction;
    Real const dt = dt_;
    Real* const v = device_pointer<Exec>(voltage);
    Real* const lumped = device_pointer<Exec>(next_);
    Kokkos::parallel_for(
        "kordis::tissue::lumped_rate", range(exec, rates.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          rates.template row_sums<true>(thread, v,
                                        [&](std::int64_t row, Real sum) { lumped[row] = sum; });
        });
    this->halo().run(exec, next_);
    Kokkos::parallel_for(
        "kordis::tissue::corrected_step", range(exec, rates.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          correction.template row_sums<true>(thread, lumped, [&](std::int64_t row, Real sum) {
            Real const next = v[row] + dt * (lumped[row] + sum);
            v[row] = next;
            watch(row, next);
          });
        });
  }

  void apply_stiffness(Exec const& exec, Array<Real, Exec> const& voltage,
                       Array<double, Exec> const& out) const override {
    auto const rates = op_.rates;
    auto const mass = mass_;
    Kokkos::parallel_for(
        "kordis::tissue::explicit_sources", range(exec, rates.threads()),
        KOKKOS_LAMBDA(std::int64_t thread) {
          rates.template row_sums<true>(
              thread, device_pointer<Exec>(voltage),
              [&](std::int64_t row, Real sum) { out(row) = mass(row) * sum; });
        });
  }

 private:
  ExplicitOperator<Exec, Real> op_;
  Array<double, Exec> mass_;
  double limit_ms_;
  Real dt_ = 0;
  Array<Real, Exec> next_;
};

/// A consistent mass M, for the correction of its lumped form L.
template <class Exec>
struct MassCorrection {
  CsrMatrix<Exec> rows = {};  ///< with the entries of the stiffness
  double gain = 0;            ///< a bound on the eigenvalues of 2 I - inv(L) M; 0 for no correction
};

/// Collective. `local_mass` has the entries of the local stiffness.
template <class Exec>
MassCorrection<Exec> mass_correction(Exec const& exec, Discretisation<Exec> const& space,
                                     Partition const& partition, CsrMatrix<Exec> const& local_mass,
                                     double gain) {
  return {
      collect_rows(exec, local_mass, partition, to_host(exec, space.stiffness.point_of_row)).matrix,
      gain};
}

template <class Real, class Exec>
Diffusion<Exec, Real> make_explicit(Exec const& exec, Discretisation<Exec> const& space,
                                    MassCorrection<Exec> const& consistent = {}) {
  auto const mass = space.mass;
  auto const inverse_mass =
      uninitialized<Array<double, Exec>>(exec, "kordis::tissue::inverse_mass", length(mass));
  Kokkos::parallel_for(
      "kordis::tissue::invert_mass", range(exec, length(mass)), KOKKOS_LAMBDA(std::int64_t cell) {
        inverse_mass(cell) = mass(cell) > 0 ? 1 / mass(cell) : 0;
      });
  double limit_ms = 2 / largest_rate(exec, space.stiffness, inverse_mass);
  auto const scale = KOKKOS_LAMBDA(std::int64_t row) { return -inverse_mass(row); };
  ExplicitOperator<Exec, Real> op{off_diagonal<Real>(exec, space.stiffness.matrix, scale)};
  if (consistent.gain > 0) {
    op.correction = off_diagonal<Real>(exec, consistent.rows, scale);
    op.is_corrected = true;
    limit_ms /= consistent.gain;
  }
  return Diffusion<Exec, Real>(
      std::make_unique<ExplicitScheme<Exec, Real>>(exec, space, std::move(op), limit_ms));
}

inline void require_explicit_mass(MassMatrix mass) {
  if (mass == MassMatrix::consistent)
    throw InputError("an explicit scheme takes a lumped or a corrected mass, not a consistent one");
}

#ifdef KORDIS_COMPILED
extern template Diffusion<DefaultExec, double> make_explicit<double>(
    DefaultExec const&, Discretisation<DefaultExec> const&, MassCorrection<DefaultExec> const&);
extern template Diffusion<DefaultExec, float> make_explicit<float>(
    DefaultExec const&, Discretisation<DefaultExec> const&, MassCorrection<DefaultExec> const&);
#endif

}  // namespace kordis::detail
