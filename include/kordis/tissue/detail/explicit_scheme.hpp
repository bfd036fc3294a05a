#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "kordis/sparse/detail/sliced_ell.hpp"
#include "kordis/tissue/detail/stability.hpp"
#include "kordis/tissue/diffusion.hpp"

namespace kordis::detail {

/// Forward Euler. Rows sum to zero, so the diagonal is implied by taking differences.
template <class Exec, class Real>
class ExplicitScheme final : public DiffusionScheme<Exec, Real> {
 public:
  ExplicitScheme(Exec const& exec, Discretisation<Exec> const& space, SlicedEll<Exec, Real> rates,
                 double limit_ms)
      : DiffusionScheme<Exec, Real>(exec, space),
        rates_(std::move(rates)),
        mass_(space.mass),
        limit_ms_(limit_ms),
        next_(zeros<Array<Real, Exec>>(exec, "kordis::tissue::voltage", space.layout.with_ghosts)) {
  }

  double stability_limit_ms() const override { return limit_ms_; }
  SlicedEll<Exec, Real> const& couplings() const override { return rates_; }
  void prepare(Exec const& /*exec*/, double dt_ms) override { dt_ = static_cast<Real>(dt_ms); }

  void diffuse(Exec const& exec, Array<Real, Exec>& voltage,
               ActivationWatch<Real> const& watch) override {
    auto const rates = rates_;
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

  void apply_stiffness(Exec const& exec, Array<Real, Exec> const& voltage,
                       Array<double, Exec> const& out) const override {
    auto const rates = rates_;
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
  SlicedEll<Exec, Real> rates_;
  Array<double, Exec> mass_;
  double limit_ms_;
  Real dt_ = 0;
  Array<Real, Exec> next_;
};

template <class Real, class Exec>
Diffusion<Exec, Real> make_explicit(Exec const& exec, Discretisation<Exec> const& space) {
  auto const mass = space.mass;
  auto const inverse_mass =
      uninitialized<Array<double, Exec>>(exec, "kordis::tissue::inverse_mass", length(mass));
  Kokkos::parallel_for(
      "kordis::tissue::invert_mass", range(exec, length(mass)), KOKKOS_LAMBDA(std::int64_t cell) {
        inverse_mass(cell) = mass(cell) > 0 ? 1 / mass(cell) : 0;
      });
  double const limit_ms = 2 / largest_rate(exec, space.stiffness, inverse_mass);
  auto rates = off_diagonal<Real>(
      exec, space.stiffness.matrix, KOKKOS_LAMBDA(std::int64_t row) { return -inverse_mass(row); });
  return Diffusion<Exec, Real>(
      std::make_unique<ExplicitScheme<Exec, Real>>(exec, space, std::move(rates), limit_ms));
}

#ifdef KORDIS_COMPILED
extern template Diffusion<DefaultExec, double> make_explicit<double>(
    DefaultExec const&, Discretisation<DefaultExec> const&);
extern template Diffusion<DefaultExec, float> make_explicit<float>(
    DefaultExec const&, Discretisation<DefaultExec> const&);
#endif

}  // namespace kordis::detail
