#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/core/detail/sums.hpp"
#include "kordis/ecg/torso.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fem/detail/components.hpp"
#include "kordis/solvers/detail/converged.hpp"
#include "kordis/solvers/dirichlet.hpp"
#include "kordis/tissue/detail/stencils.hpp"

namespace kordis {
namespace detail {

/// Collective. Marks one point, and refuses any that no tets join to it.
template <class Exec, class Points, class Tets>
Array<std::uint8_t, Exec> one_ground(Exec const& exec, Points const& points, Tets const& tets,
                                     Partition const& partition, Stencil const& near) {
  std::vector<std::uint8_t> marks(partition.local_points(), 0);
  if (near.count > 0) marks[near.point[0]] = 1;
  auto const ground = to_device(exec, "kordis::ecg::ground", marks);
  auto const reached = to_device(exec, "kordis::ecg::reached", marks);
  combine_shared(exec, partition.data().halo, ground, BitOr{});
  spread_flags(exec, connected_components(exec, tets, length(points)), partition, reached);
  auto const loose = first_where(
      exec, length(tets), KOKKOS_LAMBDA(std::int64_t e) { return reached(tets(e, 0)) == 0; });
  check_collectively(partition.communicator(), [&] {
    if (loose >= 0)
      throw InputError(text("the body has a separate piece at ",
                            locate_tet(exec, points, tets, loose), "; join or remove it"));
  });
  return ground;
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Tensor, class Fields>
std::vector<double> solve_lead_fields(Exec const& exec, Points const& points, Tets const& tets,
                                      Partition const& partition, Tensor const& sigma,
                                      std::vector<Point> const& electrodes_mm,
                                      LinearSolver<Exec> const& solver, Fields const& fields) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Fields>);
  auto const& comm = partition.communicator();
  std::int64_t const count = partition.local_points();
  auto const electrodes = static_cast<int>(electrodes_mm.size());
  CsrMatrix<Exec> stiffness;
  check_collectively(comm, [&] {
    if (electrodes < 2)
      throw InputError("a body needs two electrodes or more, as current must leave it again");
    require_mesh<Exec>(points, tets);
    require_extent("points", points, 0, count);
    require_shape("fields", fields, count, electrodes);
    stiffness = assemble_stiffness(exec, points, tets, sigma);
  });
  std::vector<Stencil> stencils;
  std::vector<double> moved_mm;
  for (auto const& position : electrodes_mm) {
    auto const places = all_gather(comm, nearest_place(exec, points, tets, vec(position)));
    auto const nearest =
        std::min_element(places.begin(), places.end(),
                         [](auto const& a, auto const& b) { return a.distance < b.distance; });
    stencils.push_back(nearest - places.begin() == comm.rank() ? nearest->stencil : Stencil{});
    moved_mm.push_back(nearest->distance);
  }
  // As much current leaves as enters, so none flows to the ground.
  DirichletProblem<Exec> const problem(
      exec, stiffness, partition, one_ground(exec, points, tets, partition, stencils[0]), solver);
  auto const sum = zeros<Array<double, Exec>>(exec, "kordis::ecg::sum_of_fields", count);
  for (int k = 0; k < electrodes; ++k) {
    auto const field = zeros<Array<double, Exec>>(exec, "kordis::ecg::field", count);
    if (k + 1 < electrodes) {
      std::vector<double> load(count, 0);
      for (int j = 0; j < electrodes; ++j) {
        for (int c = 0; c < stencils[j].count; ++c)
          load[stencils[j].point[c]] +=
              ((j == k ? 1 : 0) - 1.0 / electrodes) * stencils[j].weight[c];
      }
      converged(problem.solve(exec, to_device(exec, "kordis::ecg::load", load), field),
                text("the field of electrode ", k), solver);
    }
    // The fields add up to zero, which spares the last solve.
    Kokkos::parallel_for(
        "kordis::ecg::store_field", range(exec, count), KOKKOS_LAMBDA(std::int64_t v) {
          sum(v) += field(v);
          fields(v, k) = static_cast<ValueOf<Fields>>(k + 1 < electrodes ? field(v) : -sum(v));
        });
    exec.fence();
  }
  return moved_mm;
}

template <class Exec, class Field, class Weights>
void lead_weights(Exec const& exec, CsrMatrix<Exec> const& intracellular, Field const& field,
                  Weights const& weights) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Field, Weights>);
  require_extent("field", field, 0, intracellular.rows());
  require_extent("weights", weights, 0, intracellular.rows());
  Kokkos::parallel_for(
      "kordis::ecg::lead_weights", range(exec, intracellular.rows()),
      KOKKOS_LAMBDA(std::int64_t v) {
        double sum = 0;
        for (auto k = intracellular.offsets(v); k < intracellular.offsets(v + 1); ++k)
          sum += intracellular.values(k) * (field(v) - field(intracellular.columns(k)));
        weights(v) = static_cast<ValueOf<Weights>>(sum);
      });
}

template <class Exec, class Weights, class Voltages>
void weighted_potentials(Exec const& exec, Weights const& weights, Voltages const& voltage,
                         Kokkos::View<double*, typename Exec::memory_space> const& potentials) {
  using namespace detail;
  static_assert(usable_views<Exec, 2, Weights> && usable_views<Exec, 1, Voltages>);
  require_shape("weights", weights, length(voltage), length(potentials));
  constexpr std::int64_t at_once = 12;
  for (std::int64_t first = 0; first < length(potentials); first += at_once) {
    std::int64_t const count = std::min(+at_once, length(potentials) - first);
    sum_into(
        exec, "kordis::ecg::weighted_potentials", length(voltage),
        KOKKOS_LAMBDA(std::int64_t v, double* sums) {
          double const value = voltage(v);
          for (std::int64_t k = 0; k < count; ++k) sums[k] += value * weights(v, first + k);
        },
        slice(potentials, first, first + count));
  }
}

}  // namespace kordis
