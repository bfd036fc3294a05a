#pragma once

#include <cstdint>
#include <vector>

#include "kordis/fem/detail/point_gradients.hpp"
#include "kordis/fibers/outflow_tracts.hpp"

namespace kordis {
namespace detail {

/// Adds each ventricle's long axis and outflow to the tracts, by its share of each point.
template <class Exec, class Points, class Tets>
class TractSolver {
  using Vector = Array<double, Exec>;

 public:
  static constexpr unsigned apex = 16;

  TractSolver(Exec const& exec, Points const& points, Tets const& tets, Partition const& partition,
              Boundary<Exec> const& rings, LinearSolver<Exec> const& solver)
      : exec_(exec),
        points_(points),
        tets_(tets),
        partition_(partition),
        rings_(rings),
        solver_(solver) {
    check_collectively(partition.communicator(),
                       [&] { stiffness_ = assemble_stiffness(exec, points, tets); });
  }

  std::vector<FieldReport::Solve> const& solves() const { return solves_; }

  void add_ventricle(bool is_right, Vector const& rightness,
                     Rows<double, TractField::count, Exec> const& tracts) {
    unsigned const in = is_right ? OnValve::tricuspid : OnValve::mitral;
    unsigned const out = is_right ? OnValve::pulmonary : OnValve::aortic;
    if (!rings_.has(in) || !rings_.has(out)) {
      throw InputError(text("the ", is_right ? "right" : "left",
                            " ventricle needs points on the rings of both its valves"));
    }
    auto const to_inflow = point_gradients(exec_, points_, tets_, partition_,
                                           between(apex, in, is_right ? "psi_tv" : "psi_mv"));
    auto const to_outflow = point_gradients(exec_, points_, tets_, partition_,
                                            between(apex, out, is_right ? "psi_pv" : "psi_av"));
    auto const inflow = between(out, in, is_right ? "inflow_rv" : "inflow_lv");
    // Far from both rings this field is level. The tract begins where it has fallen by a quarter.
    double const in_body = 0.75 * at_apex(inflow);
    Kokkos::parallel_for(
        "kordis::fibers::add_ventricle", range(exec_, length(tracts)),
        KOKKOS_LAMBDA(std::int64_t v) {
          double const share = is_right ? rightness(v) : 1 - rightness(v);
          auto const axis = inflow(v) * load_row<double>(to_inflow, v) +
                            (1 - inflow(v)) * load_row<double>(to_outflow, v);
          if (norm(axis) > 0)
            store_row(tracts, v, load_row<double>(tracts, v) + share * normalized(axis));
          if (inflow(v) < in_body)
            tracts(v, TractField::outflow) += share * (1 - inflow(v) / in_body);
        });
  }

  double at_apex(Vector const& field) const {
    auto const flags = rings_.flags;
    auto const most = best_of(
        exec_, length(field), 0,
        KOKKOS_LAMBDA(std::int64_t v) { return (flags(v) & apex) != 0 ? field(v) : 0.0; });
    return all_reduce(partition_.communicator(), most.score, Reduction::max);
  }

 private:
  Vector between(unsigned zero_on, unsigned one_on, char const* name) {
    DirichletProblem<Exec> const problem(exec_, stiffness_, partition_,
                                         rings_.indicator(exec_, zero_on | one_on), solver_);
    auto const field = rings_.indicator(exec_, one_on);
    solves_.push_back({name, converged(problem.solve(exec_, Vector(), field), name, solver_)});
    return field;
  }

  Exec exec_;
  Points points_;
  Tets tets_;
  Partition partition_;
  Boundary<Exec> rings_;
  LinearSolver<Exec> solver_;
  CsrMatrix<Exec> stiffness_;
  std::vector<FieldReport::Solve> solves_;
};

/// The rule of `tet_frames_by` and `point_frames_by`.
template <class Tracts>
struct TractRule {
  Tracts tracts;
  FiberOptions options;

  template <bool Outlined, class Real>
  KORDIS_INLINE Frame<Real> at(FieldSample<Real> sample, std::int64_t const* corners,
                               int count) const {
    auto& axis = sample.gradient[FiberField::psi_ab] = {};
    double outflow = 0;
    for (int k = 0; k < count; ++k) {
      axis += load_row<Real>(tracts, corners[k]);
      outflow += tracts(corners[k], TractField::outflow) / double(count);
    }
    auto const towards = [&](WallAngles& wall, WallAngles const& tract) {
      wall = {wall.alpha_endo_deg + outflow * (tract.alpha_endo_deg - wall.alpha_endo_deg),
              wall.alpha_epi_deg + outflow * (tract.alpha_epi_deg - wall.alpha_epi_deg),
              wall.beta_endo_deg + outflow * (tract.beta_endo_deg - wall.beta_endo_deg),
              wall.beta_epi_deg + outflow * (tract.beta_epi_deg - wall.beta_epi_deg)};
    };
    FiberOptions here = options;
    auto const& tract = options.outflow;
    towards(here.left, tract);
    towards(here.right, tract);
    towards(here.septum, {tract.alpha_endo_deg, -tract.alpha_endo_deg, tract.beta_endo_deg,
                          -tract.beta_endo_deg});
    return outlined_fiber_frame(sample, here);
  }
};

template <class Exec, class Tracts>
TractRule<Tracts> tract_rule(Partition const& partition, Tracts const& tracts,
                             FiberOptions options) {
  static_assert(usable_views<Exec, 2, Tracts>);
  check_collectively(partition.communicator(), [&] {
    require_shape("tracts", tracts, partition.local_points(), TractField::count);
  });
  options.rule = FiberRule::doste;
  return {tracts, options};
}

}  // namespace detail

template <class Exec, class Points, class Tets, class Fields, class Valves, class Tracts>
std::vector<FieldReport::Solve> solve_outflow_tracts(Exec const& exec, Points const& points,
                                                     Tets const& tets, Partition const& partition,
                                                     Fields const& fields, Valves const& valves,
                                                     LinearSolver<Exec> const& solver,
                                                     Tracts const& tracts) {
  using namespace detail;
  using Solver = TractSolver<Exec, Points, Tets>;
  static_assert(usable_views<Exec, 1, Valves> && usable_views<Exec, 2, Tracts>);
  auto const& comm = partition.communicator();
  std::int64_t const count = partition.local_points();
  PatchSums<double, Exec> sums;
  check_collectively(comm, [&] {
    require_fields<Exec>(points, tets, partition, fields);
    require_extent("valves", valves, 0, count);
    require_shape("tracts", tracts, count, TractField::count);
    sums = sum_patches<double>(exec, points, tets, fields);
  });
  combine_shared(exec, partition.data().halo, sums);
  widen_flat_patches(exec, tets, partition, sums);
  auto const flags = converted<std::uint8_t>(exec, "kordis::fibers::valves", valves);
  combine_shared(exec, partition.data().halo, flags, BitOr{});
  auto const rightness =
      uninitialized<Array<double, Exec>>(exec, "kordis::fibers::rightness", count);
  constexpr unsigned has_right_side = 32;
  unsigned seen = 0;
  Kokkos::parallel_reduce(
      "kordis::fibers::settle_valves", range(exec, count),
      KOKKOS_LAMBDA(std::int64_t v, unsigned& all) {
        // Where two rings touch, the inflow wins.
        unsigned const given = flags(v) & 15U;
        flags(v) = static_cast<std::uint8_t>(
            fields(v, FiberField::psi_ab) == 0 ? Solver::apex : given & ~((given & 5U) << 1U));
        rightness(v) =
            right_share(side_of(patch_sample<double>(sums, fields, v), FiberRule::doste));
        all |= flags(v) | (fields(v, FiberField::phi_rv) == 1 ? has_right_side : 0);
      },
      Kokkos::BOr<unsigned>(seen));
  for (unsigned const other : all_gather(comm, seen)) seen |= other;
  if ((seen & Solver::apex) == 0) throw InputError("argument 'fields' has no apex");

  Solver steps(exec, points, tets, partition, {flags, seen}, solver);
  auto const both =
      zeros<Rows<double, TractField::count, Exec>>(exec, "kordis::fibers::tracts", count);
  steps.add_ventricle(/*is_right=*/false, rightness, both);
  if ((seen & has_right_side) != 0) steps.add_ventricle(/*is_right=*/true, rightness, both);
  Kokkos::parallel_for(
      "kordis::fibers::store_tracts", range(exec, count), KOKKOS_LAMBDA(std::int64_t v) {
        auto const axis = load_row<double>(both, v);
        store_row(tracts, v, norm(axis) > 0 ? normalized(axis) : axis);
        tracts(v, TractField::outflow) = static_cast<ValueOf<Tracts>>(both(v, TractField::outflow));
      });
  return steps.solves();
}

template <class Exec, class Points, class Tets, class Fields, class Tracts, class Vectors,
          class Regions>
FrameReport doste_tet_frames(Exec const& exec, Points const& points, Tets const& tets,
                             Partition const& partition, Fields const& fields, Tracts const& tracts,
                             FrameViews<Vectors, Regions> const& out, FiberOptions const& options) {
  return detail::tet_frames_by(exec, points, tets, partition, fields, out,
                               detail::tract_rule<Exec>(partition, tracts, options));
}

template <class Exec, class Points, class Tets, class Fields, class Tracts, class Vectors,
          class Regions>
void doste_point_frames(Exec const& exec, Points const& points, Tets const& tets,
                        Partition const& partition, Fields const& fields, Tracts const& tracts,
                        FrameViews<Vectors, Regions> const& out, FiberOptions const& options) {
  detail::point_frames_by(exec, points, tets, partition, fields, out,
                          detail::tract_rule<Exec>(partition, tracts, options));
}

}  // namespace kordis
