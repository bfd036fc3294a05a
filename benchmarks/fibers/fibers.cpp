#include <random>
#include <set>

#include "heart.hpp"
#include "kordis/fem/transfer.hpp"
#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/fibers/point_frames.hpp"
#include "solvers.hpp"

namespace {

using namespace kordis;

/// A heart's fields, and room for what is made of them.
struct Fields {
  Exec exec;
  Heart const& heart;
  decltype(heart.views.points) points = heart.views.points;
  decltype(heart.views.tets) tets = heart.views.tets;
  Partition partition{points.extent_int(0)};
  Kokkos::View<double* [4]> fields { "fields", heart.points };
  Kokkos::View<double* [4]> means { "means", heart.tets };
  Kokkos::View<double* [4][3]> gradients { "gradients", heart.tets };
  Kokkos::View<double*[3]> fiber { "fiber", heart.tets }, sheet{"sheet", heart.tets},
      normal{"normal", heart.tets};
  Kokkos::View<double* [3]> point_fiber { "point_fiber", heart.points };
  Kokkos::View<double* [4]> coordinates { "coordinates", heart.points };
  Kokkos::View<double*> at_points{"at_points", heart.points};
  Kokkos::View<double*> in_tets{"in_tets", heart.tets};

  explicit Fields(double edge_mm) : heart(shared_input<Heart>(edge_mm)) {
    solve(driver::default_solver);
    h1_to_l2(exec, tets, fields, means);
    for (int f = 0; f < FiberField::count; ++f) {
      detail::copy_rows(exec, Kokkos::subview(fields, Kokkos::ALL, f), at_points);
      tet_gradients(exec, points, tets, at_points,
                    Kokkos::subview(gradients, Kokkos::ALL, f, Kokkos::ALL));
    }
  }

  void solve(std::string const& solver) const {
    solve_fiber_fields(exec, points, tets, partition, heart.surfaces,
                       driver::make_solver(solver, {}), fields);
  }
};

/// Bytes for each tet, point and matrix entry; and flops for each tet.
struct MeshCost {
  double tet;
  double point;
  double entry = 0;
  double flops = 0;
};

/// The items are tets.
void add(std::string const& name, MeshCost const& cost, std::function<void(Fields&)> const& work) {
  for (auto const& size : heart_sizes) {
    add_benchmark(name + size.name, [=](benchmark::State& state) {
      auto& input = shared_input<Fields>(size.edge_mm);
      auto const& heart = input.heart;
      measure(
          state, heart.tets, [&] { work(input); },
          {cost.tet + heart.points_per_tet() * (cost.point + cost.entry * heart.entries_per_row()),
           cost.flops});
    });
  }
}

/// The items are pairs of random frames.
void add_bislerp(std::string const& size, std::size_t count) {
  add_benchmark("fibers/bislerp/" + size, [=](benchmark::State& state) {
    std::mt19937 random(1);
    std::normal_distribution<double> gauss;
    auto const direction = [&] {
      return Vec3<double>{gauss(random), gauss(random), gauss(random)};
    };
    std::vector<Frame<double>> frames(2 * count);
    for (auto& frame : frames) frame = wall_frame(direction(), direction(), 0.0, 0.0);
    auto const ends = detail::to_device(Exec(), "ends", frames);
    auto const between =
        detail::uninitialized<Kokkos::View<Frame<double>*>>(Exec(), "between", count);
    auto const kernel = KOKKOS_LAMBDA(std::int64_t i) {
      between(i) = bislerp(ends(2 * i), ends(2 * i + 1), 0.3);
    };
    measure(state, count,
            [&] { Kokkos::parallel_for("bislerp", detail::range(Exec(), count), kernel); },
            {3 * 72, 150});
  });
}

}  // namespace

void add_fiber_benchmarks() {
  // A tet's basis takes 60 flops, a gradient 18 more, and a wall's frame about 100.
  add("fem/assemble_stiffness", {16, 32, 12, 150},
      [](Fields& f) { assemble_stiffness(f.exec, f.points, f.tets); });
  add("fem/assemble_mass", {16, 32, 12, 40},
      [](Fields& f) { assemble_mass(f.exec, f.points, f.tets); });
  add("fem/lumped_mass", {16, 32, 0, 28},
      [](Fields& f) { lumped_mass(f.exec, f.points, f.tets, f.at_points); });
  add("fem/tet_gradients", {40, 32, 0, 68},
      [](Fields& f) { tet_gradients(f.exec, f.points, f.tets, f.at_points, f.fiber); });
  add("fem/h1_to_l2", {24, 8, 0, 4},
      [](Fields& f) { h1_to_l2(f.exec, f.tets, f.at_points, f.in_tets); });
  add("fem/l2_to_h1", {24, 8, 0, 4},
      [](Fields& f) { l2_to_h1(f.exec, f.tets, f.in_tets, f.at_points); });
  add("fem/l2_to_h1/4-columns", {48, 32, 0, 16},
      [](Fields& f) { l2_to_h1(f.exec, f.tets, f.means, f.coordinates); });
  add("fibers/frames_from_gradients", {200, 0, 0, 120}, [](Fields& f) {
    frames_from_gradients(f.exec, f.means, f.gradients, FrameViews{f.fiber, f.sheet, f.normal});
  });
  add("fibers/tet_frames", {88, 56, 0, 280}, [](Fields& f) {
    tet_frames(f.exec, f.points, f.tets, f.partition, f.fields,
               FrameViews{f.fiber, f.sheet, f.normal});
  });
  add("fibers/point_frames", {16, 80, 0, 210}, [](Fields& f) {
    point_frames(f.exec, f.points, f.tets, f.partition, f.fields, FrameViews{f.point_fiber});
  });
  add("fibers/ventricular_coordinates", {16, 88}, [](Fields& f) {
    ventricular_coordinates(f.exec, f.points, f.tets, f.partition, f.fields, f.coordinates);
  });
  add("fibers/solve_fiber_fields", {16, 57}, [](Fields& f) { f.solve(driver::default_solver); });
  if (detail::runs_on_host<Exec>) add_bislerp("10k", 10'000);
  add_bislerp("1M", 1'000'000);
  if (!detail::runs_on_host<Exec>) add_bislerp("10M", 10'000'000);
}
