#include <csignal>
#include <map>
#include <numeric>

#include "kordis/parallel/detail/global_blocks.hpp"
#include "kordis/parallel/distributed_mesh.hpp"
#include "kordis/parallel/halo.hpp"
#include "kordis/parallel/mpi.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/fem_explicit.hpp"
#include "kordis/tissue/finite_differences.hpp"
#include "kordis/tissue/finite_volumes.hpp"
#include "kordis/tissue/monodomain.hpp"
#include "kordis/tissue/probe_sampler.hpp"
#include "kordis/tissue/sample_buffer.hpp"
#include "models.hpp"
#include "solvers.hpp"
#include "support/hooks.hpp"
#include "support/ventricle.hpp"

using namespace kordis;

namespace {

/// A caller's own partition: tets given out by `rank_of`, sparse ids, and owners by the last tet.
struct Share {
  TetMesh mesh;
  std::vector<std::int32_t> points;
  std::vector<std::int32_t> tets;
  std::vector<std::int64_t> ids;
  std::vector<int> owners;

  template <class RankOf>
  Share(TetMesh const& whole, int rank, RankOf const& rank_of) {
    std::vector<int> owner(whole.points.size());
    std::map<std::int32_t, std::int32_t> local;
    for (std::size_t e = 0; e < whole.tets.size(); ++e) {
      Tet tet = whole.tets[e];
      for (auto const v : tet) owner[v] = rank_of(e);
      if (rank_of(e) != rank) continue;
      for (auto& v : tet) {
        if (local.emplace(v, static_cast<std::int32_t>(points.size())).second) points.push_back(v);
        v = local[v];
      }
      mesh.tets.push_back(tet);
      tets.push_back(static_cast<std::int32_t>(e));
    }
    mesh.points = of(whole.points, points);
    owners = of(owner, points);
    for (auto const v : points) ids.push_back(5'000'000'000 - std::int64_t{7} * v);
  }

  Partition partition(Communicator const& comm) const {
    Strided views;
    return {Exec(), comm, views.upload<std::int64_t>(ids), views.upload<int>(owners)};
  }

  template <class T>
  static std::vector<T> of(std::vector<T> const& whole, std::vector<std::int32_t> const& rows,
                           std::size_t width = 1) {
    std::vector<T> part;
    for (std::size_t const i : rows)
      part.insert(part.end(), &whole[i * width], &whole[i * width] + width);
    return part;
  }
};

/// All ranks, or all but the first in reverse order; with halos staged or not.
Communicator some_ranks(bool subset) {
  Communicator const world = from_mpi(MPI_COMM_WORLD);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, subset && world.rank() == 0 ? 1 : 0, -world.rank(), &group);
  bool const mpi_reads_views =
      detail::runs_on_host<Exec> || std::getenv("KORDIS_TEST_GPU_AWARE_MPI") != nullptr;
  Communicator comm = from_mpi(group, {subset && mpi_reads_views});
  MPI_Comm_free(&group);
  return comm;
}

/// Rank 0 gets tets that touch no surface, the last of three or more gets none, and the others are
/// interleaved, so that nearly every point is shared.
Share awkward_share(TetMesh const& whole, Communicator const& comm) {
  auto const flags = surface_flags(whole, {{1, 5, 6}});
  return {whole, comm.rank(), [&](std::size_t e) {
            auto const& [a, b, c, d] = whole.tets[e];
            if (comm.size() == 1 || (flags[a] | flags[b] | flags[c] | flags[d]) == 0) return 0;
            return 1 + static_cast<int>(e % std::max(1, comm.size() - 2));
          }};
}

std::vector<double> activation(Diffusion<Exec> diffusion, Partition const& partition,
                               Probes<Exec> const& probes, double& probed) {
  Monodomain tissue(Exec(), std::move(diffusion), driver::models().find("tp06-epi").population());
  tissue.add_stimulus(Exec(), Sphere{{}, 1.2}, {0, 2, 80});
  tissue.advance(Exec(), 500);
  Vector const times("test::times", partition.local_points());
  SampleBuffer<Exec> samples(Exec(), partition.communicator(), 1);
  ProbeSampler(Exec(), tissue, probes).sample(Exec(), tissue, samples.add_row(Exec()));
  tissue.read(Exec(), "V", times);
  CHECK(largest_difference(samples.take(Exec()), probes.sample(Exec(), times)) < 1e-12);
  tissue.read_activation_ms(Exec(), times);
  probed = probes.sample(Exec(), times).front();
  return download(times);
}

std::vector<double> activation(std::string const& scheme, TetMesh const& mesh,
                               Partition const& partition, double& probed) {
  Plain views;
  auto const points = views.upload(mesh.points);
  auto const tets = views.upload<int>(mesh.tets);
  FiberDiffusivity const tensor({{0.3, 0.1, 0.1}}, views.upload(std::vector{Point{1, 1, 0}}));
  Probes<Exec> probes(partition);
  probes.add(Exec(), points, tets, {2.1, 1.1, 0.7});
  auto const diffusion = [&] {
    if (scheme == "fv") return finite_volumes(Exec(), points, tets, partition, tensor, {100});
    if (scheme == "fem-explicit") return fem_explicit(Exec(), points, tets, partition, tensor);
    return fem_crank_nicolson(Exec(), points, tets, partition, tensor,
                              driver::make_solver(scheme, {1e-11}));
  };
  return activation(diffusion(), partition, probes, probed);
}

std::vector<double> activation(bool implicit, GridBlock const& block, double& probed) {
  HelixDiffusivity const tensor({{0.3, 0.1, 0.1}}, {1, 1, 0}, {0, 0, 1}, 40);
  Probes<Exec> probes(block.partition());
  probes.add(Exec(), block, {2.1, 1.1, 0.1});
  return activation(
      implicit ? fem_crank_nicolson(Exec(), block, tensor, driver::make_solver("pcg", {1e-11}))
               : finite_differences(Exec(), block, tensor),
      block.partition(), probes, probed);
}

}  // namespace

TEST_CASE("Fibers on a caller's partition equal those on one rank", "[parallel]") {
  auto const comm = some_ranks(GENERATE(false, true));
  auto const solver = driver::make_solver(GENERATE(from_range(driver::solver_names)), {1e-11});
  auto const whole = make_biventricle(4);
  auto const flags = surface_flags(whole);
  auto const alone = run_fibers(whole, flags, Partition(whole.points.size()), solver);

  auto const share = awkward_share(whole, comm);
  // Only a point's owner is told its surfaces.
  auto known = Share::of(flags, share.points);
  for (std::size_t v = 0; v < known.size(); ++v)
    known[v] = share.owners[v] == comm.rank() ? known[v] : 0;
  auto const spread = run_fibers(share.mesh, known, share.partition(comm), solver);
  CHECK(largest_difference(spread.fields, Share::of(alone.fields, share.points, 4)) < 1e-8);
  CHECK(spread.flat_tets == alone.flat_tets);
  double worst = 0;
  for (std::size_t e = 0; e < share.tets.size(); ++e) {
    worst = std::max(worst, degrees_between(row(spread.fiber, e), row(alone.fiber, share.tets[e])));
  }
  for (std::size_t v = 0; v < share.points.size(); ++v) {
    worst = std::max(worst, degrees_between(row(spread.point_fiber, v),
                                            row(alone.point_fiber, share.points[v])));
    int const column = Coordinate::apicobasal;
    REQUIRE(spread.coordinates[4 * v + column] ==
            Near(alone.coordinates[4 * share.points[v] + column], 1e-4));
  }
  CHECK(worst < 0.01);
}

TEST_CASE("Activation on a caller's partition equals that on one rank", "[parallel]") {
  auto const comm = some_ranks(GENERATE(false, true));
  std::string const scheme = GENERATE(as<std::string>{}, "fem-explicit", "fv", "pcg");
  CAPTURE(scheme);
  auto const whole = shaken_box({3, 2, 1}, 0.25);
  double probed_alone = 0;
  double probed = 0;
  auto const alone = activation(scheme, whole, Partition(whole.points.size()), probed_alone);
  auto const share = awkward_share(whole, comm);
  auto const spread = activation(scheme, share.mesh, share.partition(comm), probed);
  CHECK(largest_difference(spread, Share::of(alone, share.points)) < 1e-9);
  CHECK(probed == Near(probed_alone, 1e-9));
}

TEST_CASE("Activation on blocks of unequal size equals that on one", "[parallel]") {
  auto const comm = some_ranks(false);
  Point const size = GENERATE(Point{3, 2, 1}, Point{3, 2, 0});
  bool const implicit = GENERATE(false, true);
  std::vector<double> shares(comm.size(), 1);
  shares[0] = comm.size() - 0.5;
  GridBlock const whole(size, 0.25);
  GridBlock const block(size, 0.25, comm, shares);
  double const share = static_cast<double>(block.shape().owned.count()) /
                       static_cast<double>(whole.partition().local_points());
  CHECK(share == Near(detail::normalized_shares(shares, comm.size())[comm.rank()], 0.06));
  double probed_alone = 0;
  double probed = 0;
  auto const alone = activation(implicit, whole, probed_alone);
  auto const& ids = block.partition().data().global_ids;
  CHECK(largest_difference(activation(implicit, block, probed),
                           Share::of(alone, {ids.begin(), ids.end()})) < 1e-9);
  CHECK(probed == Near(probed_alone, 1e-9));
}

TEST_CASE("A scattered mesh is shared out evenly, and comes back in its order", "[parallel]") {
  auto const comm = some_ranks(false);
  auto const whole = make_ventricle(5);
  TetMesh const held = comm.rank() == 0 ? whole : TetMesh{};
  auto const mesh = distribute_mesh(Exec(), comm, held);
  CHECK(mesh.tets.extent(0) <= 3 * whole.tets.size() / (2 * comm.size()));
  auto const xyz = mesh.point_plan.gather(download(mesh.points), 3);
  REQUIRE(xyz.size() == 3 * held.points.size());
  for (std::size_t v = 0; v < held.points.size(); ++v)
    REQUIRE(point(row(xyz, v)) == held.points[v]);
  std::vector<Tet> tets(mesh.tets.extent(0));
  auto const corners = detail::to_host(Exec(), mesh.tets);
  for (std::size_t k = 0; k < corners.size(); ++k)
    tets[k / 4][k % 4] = static_cast<std::int32_t>(mesh.partition.global_ids()[corners[k]]);
  CHECK(mesh.tet_plan.gather(tets) == held.tets);
  CHECK(mesh.tet_plan.scatter(held.tets) == tets);
}

TEST_CASE("Partitioning leaves the signal handlers as they were", "[parallel]") {
  struct sigaction ours {};
  struct sigaction before {};
  struct sigaction after {};
  ours.sa_handler = [](int) {};
  ours.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &ours, &before);
  detail::choose_owners(make_ventricle(5), {0.5, 0.5});
  sigaction(SIGTERM, &before, &after);
  CHECK(after.sa_handler == ours.sa_handler);
  CHECK((after.sa_flags & (SA_RESTART | SA_RESETHAND)) == SA_RESTART);
}

TEST_CASE("A halo and a distributed matrix solve as one rank does", "[parallel]") {
  auto const comm = some_ranks(GENERATE(false, true));
  auto const whole = shaken_box({3, 2, 1}, 0.25);
  auto const share = awkward_share(whole, comm);
  auto const partition = share.partition(comm);
  Strided views;
  auto const points = views.upload(share.mesh.points);
  auto const tets = views.upload<int>(share.mesh.tets);

  auto const mass = views.vector(share.points.size());
  auto const whole_mass = views.vector(whole.points.size());
  lumped_mass(Exec(), points, tets, mass);
  lumped_mass(Exec(), views.upload(whole.points), views.upload<int>(whole.tets), whole_mass);
  Halo<Exec>(Exec(), partition).sum(Exec(), mass);
  CHECK(largest_difference(download(mass), Share::of(download(whole_mass), share.points)) < 1e-16);
  auto const copies = views.matrix(share.points.size(), 3);
  Strided::fill(copies, [&](std::size_t v, std::size_t d) {
    return share.owners[v] == comm.rank() ? share.mesh.points[v][d] : -1;
  });
  Halo<Exec>(Exec(), partition, 3).update(Exec(), copies);
  CHECK(download(copies) == download(points));

  DistributedMatrix const a(Exec(), assemble_stiffness(Exec(), points, tets), partition);
  CHECK(a.global_rows() == static_cast<std::int64_t>(whole.points.size()));
  std::vector<double> exact;
  for (auto const v : detail::to_host(Exec(), a.point_of_row()))
    exact.push_back(std::sin(share.mesh.points[v][0] - 1.5));
  double const mean = detail::all_reduce(comm, std::accumulate(exact.begin(), exact.end(), 0.0),
                                         detail::Reduction::sum) /
                      static_cast<double>(a.global_rows());
  for (double& value : exact) value -= mean;
  Vector const x("test::x", a.columns());
  Vector const rhs("test::rhs", a.rows());
  Plain::fill(x, [&](std::size_t i, std::size_t) { return i < exact.size() ? exact[i] : 1e9; });
  Halo<Exec>(Exec(), a).update(Exec(), x);
  multiply(Exec(), a.local(), x, rhs);
  NullSpace<Exec> const constant("test::constant", a.rows(), 1);
  Kokkos::deep_copy(constant, 1.0);
  for (auto const* method : driver::solver_names) {
    Vector const found("test::found", a.rows());
    auto const solver = driver::make_solver(method, {1e-11}).prepare(Exec(), a, constant);
    CHECK(solver->solve(Exec(), rhs, found, InitialGuess::given).converged);
    CHECK(largest_difference(download(found), exact) < 1e-10);
  }
}

TEST_CASE("The inner cells are launched while the halo travels", "[parallel]") {
  GridBlock const block({8, 4, 0}, 0.1, some_ranks(false));
  Monodomain tissue(Exec(), finite_differences(Exec(), block, HelixDiffusivity({}, {1, 0, 0})),
                    driver::models().find("ms03").population());
  auto const seen = Activity::of([&] { tissue.advance(Exec()); });
  std::vector<std::string> expected{
      "kordis::cells::advance", "kordis::parallel::pack",   "wait",
      "kordis::cells::advance", "kordis::parallel::unpack", "kordis::tissue::explicit_step"};
  if (!reports_fences) expected.erase(expected.begin() + 2);
  CHECK(seen.events == expected);
  CHECK(seen.copies + seen.allocations == 0);
}

TEST_CASE("A table streams through rank 0 in small blocks, in the order of a file", "[parallel]") {
  auto const comm = some_ranks(false);
  std::int64_t const rows = GENERATE(7, 5000);
  std::vector<std::int64_t> ids;
  for (std::int64_t id = rows - 1; id > 0; --id) {
    if (id % comm.size() == comm.rank()) ids.push_back(id);
  }
  detail::GlobalBlocks<Exec> const blocks(Exec(), comm, detail::to_device(Exec(), "test::ids", ids),
                                          rows, 3);
  std::vector<double> file;
  for (auto const& block : blocks.of(3)) {
    std::vector<double> mine;
    for (std::int64_t c = block.first_column; c < block.first_column + block.columns; ++c) {
      for (auto const i : blocks.cells(block))
        mine.push_back(static_cast<double>(c * rows + ids[i]));
    }
    auto const whole = blocks.gather(Exec(), block, mine);
    CHECK(whole.size() <= 1024);
    CHECK(blocks.scatter(Exec(), block, whole) == mine);
    file.insert(file.end(), whole.begin(), whole.end());
  }
  std::vector<double> expected(comm.rank() == 0 ? 3 * rows : 0);
  for (std::size_t k = 0; k < expected.size(); ++k)
    expected[k] = k % rows == 0 ? 0 : static_cast<double>(k);
  CHECK(file == expected);
}

TEST_CASE("An error of MPI's is thrown, whatever handler the caller has", "[parallel]") {
  auto const comm = from_mpi(MPI_COMM_WORLD);
  int relation = 0;
  MPI_Comm_compare(to_mpi(comm), MPI_COMM_WORLD, &relation);
  CHECK(relation == MPI_CONGRUENT);
  double value = 0;
  CHECK_THROWS_WITH(comm.transport().all_reduce(&value, -1, detail::Reduction::sum),
                    Says("MPI_Allreduce failed"));
  CHECK_THROWS_WITH(comm.transport().transfer({{comm.size(), &value, sizeof value}}, {})->start(),
                    Says("MPI_Isend failed"));
}

TEST_CASE("A mistake on one rank is an error on all", "[parallel]") {
  auto const comm = some_ranks(false);
  auto share = awkward_share(make_ventricle(5), comm);
  auto const flags = std::vector<std::uint8_t>(share.points.size() + (comm.rank() == 0 ? 1 : 0));
  CHECK_THROWS_WITH(
      run_fibers(share.mesh, flags, share.partition(comm), driver::make_solver("pcg", {})),
      Says("argument 'surfaces'"));
  if (comm.rank() == 0) share.owners[0] = comm.size() - (comm.size() > 2 ? 1 : 0);
  CHECK_THROWS_WITH(share.partition(comm), Says(comm.size() > 2 ? "but it does not" : "has owner"));
}
