#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/fem/assembly.hpp"
#include "kordis/fibers/detail/boundary.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/solvers/detail/converged.hpp"
#include "kordis/solvers/dirichlet.hpp"

namespace kordis {
namespace detail {

template <class Exec, class Points, class Tets, class Fields>
class FieldSolver {
 public:
  using Vector = Array<double, Exec>;

  FieldSolver(Exec const& exec, Points const& points, Tets const& tets, Partition const& partition,
              Boundary<Exec> const& boundary, LinearSolver<Exec> const& solver,
              Fields const& fields)
      : exec_(exec),
        points_(points),
        tets_(tets),
        partition_(partition),
        boundary_(boundary),
        solver_(solver),
        fields_(fields) {
    check_collectively(partition.communicator(),
                       [&] { stiffness_ = assemble_stiffness(exec, points, tets); });
    component_ = connected_components(exec, tets, length(points));
    require_touching(
        exec, points, tets, partition, component_, boundary.flags,
        {{wall_surfaces, "the epicardium or an endocardium"}, {OnSurface::base, "the base"}});
    charge(report_.assemble_seconds);
  }

  FieldReport const& report() const { return report_; }

  /// The three fields share their fixed points and sum to 1, so one set-up and two solves suffice.
  void solve_transmural() {
    auto const problem = problem_fixed_on(wall_surfaces);
    auto const left = boundary_.indicator(exec_, OnSurface::lv);
    auto const right = boundary_.indicator(exec_, OnSurface::rv);
    solve(problem, "phi_lv", {}, left);
    if (boundary_.has(OnSurface::rv)) solve(problem, "phi_rv", {}, right);
    auto const fields = fields_;
    Kokkos::parallel_for(
        "kordis::fibers::store_transmural", range(exec_, length(fields)),
        KOKKOS_LAMBDA(std::int64_t v) {
          using Real = ValueOf<Fields>;
          fields(v, FiberField::phi_epi) = static_cast<Real>(1 - left(v) - right(v));
          fields(v, FiberField::phi_lv) = static_cast<Real>(left(v));
          fields(v, FiberField::phi_rv) = static_cast<Real>(right(v));
        });
  }

  void solve_apicobasal(std::optional<Point> const& given_apex) {
    // Each case finds a field that is 0 on the base and `peak` at the apex.
    auto const u = boundary_.indicator(exec_, given_apex ? 0 : OnSurface::apex);
    double peak = 1;
    if (!given_apex && boundary_.has(OnSurface::apex)) {
      require_apex_in_each_component(u);
      solve(problem_fixed_on(OnSurface::base | OnSurface::apex), "psi_ab", {}, u);
    } else {
      // Fixing the apex equals a point load there, scaled. So the matrix that finds the apex, and
      // its preconditioner, serve again.
      std::optional<FoundPoint> apex;
      if (given_apex) apex = nearest_apex(exec_, points_, partition_, boundary_, *given_apex);
      auto const problem = problem_fixed_on(OnSurface::base);
      if (!apex) apex = farthest_from_base(problem);
      report_.apex = apex->position;
      auto const load = zeros<Vector>(exec_, "kordis::fibers::load", length(u));
      if (apex->local >= 0) Kokkos::deep_copy(exec_, Kokkos::subview(load, apex->local), 1.0);
      require_apex_in_each_component(load);
      solve(problem, "psi_ab", load, u);
      peak = all_reduce(partition_.communicator(),
                        apex->local >= 0 ? read_one(exec_, u, apex->local) : 0.0, Reduction::sum);
    }
    auto const fields = fields_;
    Kokkos::parallel_for(
        "kordis::fibers::store_apicobasal", range(exec_, length(fields)),
        KOKKOS_LAMBDA(std::int64_t v) {
          fields(v, FiberField::psi_ab) = static_cast<ValueOf<Fields>>(1 - u(v) / peak);
        });
    charge(report_.solve_seconds);
  }

  FoundPoint farthest_from_base(DirichletProblem<Exec> const& problem) {
    auto const mass = uninitialized<Vector>(exec_, "kordis::fibers::mass", length(points_));
    auto const height = zeros<Vector>(exec_, "kordis::fibers::height", length(points_));
    lumped_mass(exec_, points_, tets_, mass);
    solve(problem, "apex", mass, height);
    auto const flags = boundary_.flags;
    auto const apex = best_point(
        exec_, points_, partition_, 0, KOKKOS_LAMBDA(std::int64_t v) {
          return (flags(v) & OnSurface::epi) != 0 ? height(v) : 0.0;
        });
    if (!apex) throw InputError("every point of the epicardium is on the base; check the tags");
    return *apex;
  }

 private:
  void charge(double& seconds) {
    exec_.fence();
    seconds += clock_.lap();
  }

  void require_apex_in_each_component(Vector const& one_at_apex) const {
    require_touching(exec_, points_, tets_, partition_, component_, one_at_apex, {{1, "the apex"}});
  }

  DirichletProblem<Exec> problem_fixed_on(unsigned surfaces) {
    DirichletProblem<Exec> problem(exec_, stiffness_, partition_,
                                   boundary_.indicator(exec_, surfaces), solver_);
    charge(report_.setup_seconds);
    return problem;
  }

  void solve(DirichletProblem<Exec> const& problem, char const* field, Vector const& load,
             Vector const& u) {
    double const seconds_before = report_.solve_seconds;
    SolveReport const outcome = converged(problem.solve(exec_, load, u), field, solver_);
    charge(report_.solve_seconds);
    report_.solves.push_back({field, outcome});
    report_.seconds_of_solves.push_back(report_.solve_seconds - seconds_before);
  }

  Exec exec_;
  Points points_;
  Tets tets_;
  Partition partition_;
  Boundary<Exec> boundary_;
  LinearSolver<Exec> solver_;
  Fields fields_;
  CsrMatrix<Exec> stiffness_;
  Array<std::int32_t, Exec> component_;
  FieldReport report_;
  Stopwatch clock_;
};

}  // namespace detail

template <class Exec, class Points, class Tets, class Surfaces, class Fields>
FieldReport solve_fiber_fields(Exec const& exec, Points const& points, Tets const& tets,
                               Partition const& partition, Surfaces const& surfaces,
                               LinearSolver<Exec> const& solver, Fields const& fields,
                               FieldOptions const& options) {
  static_assert(detail::usable_views<Exec, 1, Surfaces> && detail::usable_views<Exec, 2, Fields>);
  detail::check_collectively(partition.communicator(), [&] {
    detail::require_mesh<Exec>(points, tets);
    detail::require_extent("points", points, 0, partition.local_points());
    detail::require_extent("surfaces", surfaces, 0, partition.local_points());
    detail::require_shape("fields", fields, partition.local_points(), FiberField::count);
  });
  auto const boundary = detail::make_boundary(exec, partition, surfaces);
  detail::FieldSolver<Exec, Points, Tets, Fields> steps(exec, points, tets, partition, boundary,
                                                        solver, fields);
  steps.solve_apicobasal(options.apex);
  steps.solve_transmural();
  return steps.report();
}

}  // namespace kordis
