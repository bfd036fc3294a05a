#include <set>

#include "heart.hpp"
#include "kordis/fibers/surfaces.hpp"
#include "kordis/solvers/dirichlet.hpp"
#include "kordis/sparse/ellpack.hpp"
#include "solvers.hpp"
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
#include "kordis/sparse/kokkos_kernels.hpp"
#endif

namespace {

using namespace kordis;
using Vector = Kokkos::View<double*>;

/// Any format moves 12 bytes for each entry off the diagonal, and 24 for a row's diagonal, x and y.
Cost product_cost(Heart const& heart) {
  return {12 * (heart.entries_per_row() + 1), 2 * heart.entries_per_row()};
}

/// The items are rows.
template <class Prepare>
void add_product(std::string const& name, Prepare const& prepare) {
  for (auto const& size :
       {heart_sizes[0], on_a_device ? heart_sizes[1] : HeartSize{"/5.7M-tets", 0.6}}) {
    add_benchmark("sparse/" + name + size.name, [=](benchmark::State& state) {
      auto const& heart = shared_input<Heart>(size.edge_mm);
      auto const product = prepare(heart.laplacian);
      Vector const x("x", heart.points);
      Vector const y("y", heart.points);
      Kokkos::deep_copy(x, 1.0);
      measure(
          state, heart.points, [&] { product(x, y); }, product_cost(heart));
    });
  }
}

/// Laplace's equation with a load, fixed on the base.
void add_solver(std::string const& name, HeartSize const& size) {
  auto const set_up = [=](Heart const& heart, int iterations) {
    auto flags = detail::to_host(Exec(), heart.surfaces);
    for (auto& flag : flags) flag &= OnSurface::base;
    return DirichletProblem<Exec>(Exec(), heart.laplacian, Partition(heart.points),
                                  detail::to_device(Exec(), "fixed", flags),
                                  driver::make_solver(name, {1e-12, iterations}));
  };
  // The items are rows, and the least is to read the matrix once.
  add_benchmark("solvers/" + name + "/set-up" + size.name, [=](benchmark::State& state) {
    auto const& heart = shared_input<Heart>(size.edge_mm);
    measure(state, heart.points, [&] { set_up(heart, 1); }, {12 * heart.entries_per_row()});
  });
  // The items are rows times iterations. Conjugate gradients add nine passes over vectors to a
  // product; a cycle of multigrid adds four products on the finest level, in floats, which are
  // two thirds of the bytes.
  add_benchmark("solvers/" + name + "/iteration" + size.name, [=](benchmark::State& state) {
    auto const& heart = shared_input<Heart>(size.edge_mm);
    auto const problem = set_up(heart, name == "muelu" ? 10 : 60);
    Vector const load("load", heart.points);
    Vector const u("u", heart.points);
    Kokkos::deep_copy(load, 1.0);
    double const sweeps = name == "muelu" ? 4 : 0;
    measure(state, heart.points * problem.solve(Exec(), load, u).iterations,
            [&] { problem.solve(Exec(), load, u); },
            {(1 + sweeps * 2 / 3) * product_cost(heart).bytes + 72,
             (1 + sweeps) * product_cost(heart).flops + 12});
  });
}

}  // namespace

void add_sparse_benchmarks() {
  add_product("ellpack", [](auto const& csr) {
    return [a = EllpackMatrix<Exec>(Exec(), csr)](Vector const& x, Vector const& y) {
      multiply(Exec(), a, x, y);
    };
  });
  add_product("csr", [](auto const& csr) {
    return [csr](Vector const& x, Vector const& y) { multiply(Exec(), csr, x, y); };
  });
#ifdef KORDIS_HAVE_KOKKOS_KERNELS
  add_product("csr-kokkos-kernels", [](auto const& csr) {
    return [a = to_kokkos_kernels(Exec(), csr, csr.rows())](Vector const& x, Vector const& y) {
      KokkosSparse::spmv("N", 1.0, a, x, 0.0, y);
    };
  });
#endif
  for (std::string const name : driver::solver_names) {
    for (auto const& size : heart_sizes) add_solver(name, size);
  }
}
