#include <map>
#include <numeric>

#include "kordis/mesh/generate.hpp"
#include "kordis/parallel/distributed_mesh.hpp"
#include "kordis/parallel/mpi.hpp"
#include "kordis/study/regions.hpp"
#include "kordis/study/velocity_tuning.hpp"
#include "models.hpp"
#include "strand.hpp"
#include "upstrokes.hpp"

using namespace kordis;

namespace {

Communicator world() { return from_mpi(MPI_COMM_WORLD); }

Fibrosis dense_fibrosis() {
  Fibrosis fibrosis;
  fibrosis.share = 0.8;
  return fibrosis;
}

/// The labels and marks at this rank's points, by their global ids.
using ByPoint = std::map<std::int64_t, std::array<double, 2>>;

template <class Labels, class Marks>
ByPoint by_point(Partition const& partition, Labels const& labels, Marks const& marks) {
  auto const first = download(labels);
  auto const second = download(marks);
  ByPoint values;
  for (std::size_t v = 0; v < first.size(); ++v)
    values[partition.global_ids()[v]] = {first[v], second[v]};
  return values;
}

bool is_part_of(ByPoint const& part, ByPoint const& whole) {
  return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

}  // namespace

TEST_CASE("Places, scar and tuning on tets are those of one rank", "[parallel]") {
  Exec const exec;
  auto const whole = make_ventricle(6);
  auto const study = [&](Communicator const& comm) {
    auto const mesh = distribute_mesh(exec, comm, comm.rank() == 0 ? whole : TetMesh{});
    std::vector<int> ids(whole.tets.size());
    std::iota(ids.begin(), ids.end(), 0);
    ids = mesh.tet_plan.scatter(ids);
    auto tags = ids;
    for (int& tag : tags) tag %= 31;
    Plain views;
    auto const tagged = select_all(exec, mesh.points, mesh.tets);
    keep_tagged(exec, mesh.tets, mesh.partition, views.upload<int>(tags), {5}, tagged);
    Kokkos::View<int*, Memory> const labels("labels", ids.size());
    Kokkos::View<int*, Memory> const cells("cells", mesh.points.extent(0));
    add_fibrosis(exec, mesh.points, mesh.tets, views.upload<int>(ids),
                 select_all(exec, mesh.points, mesh.tets).elements, dense_fibrosis(), labels);
    remove_cells_in_scar(exec, mesh.tets, mesh.partition, labels, cells);
    TuningOptions long_steps;
    long_steps.stepping.dt_ms = 0.1;
    auto const tuned = tune_velocities(
        exec, mesh.points, mesh.tets, mesh.partition, views.upload(std::vector<Point>{{1, 2, 3}}),
        views.upload(std::vector<Point>()), views.upload<int>(std::vector<int>()),
        driver::models().find("ms03"), {}, {4, 3, 3}, long_steps);
    return std::pair(by_point(mesh.partition, cells, tagged.points), tuned.sigma_S_per_m);
  };
  auto const [alone, sigma_alone] = study({});
  auto const [shared, sigma_shared] = study(world());
  CHECK(is_part_of(shared, alone));
  for (int k = 0; k < 3; ++k) CHECK(sigma_shared[k] / sigma_alone[k] == Near(1, 1e-11));
}

TEST_CASE("Places and scar on a grid are those of one rank", "[parallel]") {
  Exec const exec;
  auto const study = [&](Communicator const& comm) {
    GridBlock const block({9, 8}, 0.5, comm);
    auto const disc = select_all(exec, block);
    keep_inside(exec, block, Sphere{{4, 4, 0}, 3.5}, disc);
    Kokkos::View<int*, Memory> const labels("labels", disc.points.extent(0));
    Kokkos::View<int*, Memory> const cells("cells", disc.points.extent(0));
    add_fibrosis(exec, block, disc.elements, dense_fibrosis(), labels);
    remove_cells_in_scar(exec, block, labels, cells);
    return by_point(block.partition(), cells, disc.points);
  };
  CHECK(is_part_of(study(world()), study({})));
}

TEST_CASE("Every rank gives the verdict of one, also if it has no cells", "[parallel]") {
  auto const study = [](Communicator const& comm) {
    // Neighbours are on different ranks, and the last of three or more has none.
    int const sharing = comm.size() > 2 ? comm.size() - 1 : comm.size();
    std::vector<Point> positions;
    std::vector<int> marks;
    std::vector<std::vector<double>> times;
    for (int i = 0; i < 20; ++i) {
      if (i % sharing != comm.rank()) continue;
      positions.push_back({i + 0.5, 0, 0});
      marks.push_back(i == 1 ? 1 : 0);
      times.push_back({5.0 * i, 200.0 + i * i});
    }
    Plain views;
    auto const record = record_of(views, times);
    auto const site = pacing_site(Exec(), comm, views.upload(positions), views.upload(marks), 0.5);
    CHECK(is_captured(Exec(), comm, record, site, 0, 2, 600) == std::optional(true));
    CHECK(is_captured(Exec(), comm, record, site, 6, 2, 600) == std::optional(false));
    // The site fires, and only a rank that knows of its shell can tell that nothing follows.
    for (auto& cell : times) cell[0] *= cell[0];
    CHECK(is_captured(Exec(), comm, record_of(views, times), site, 20, 2, 600) ==
          std::optional(false));
    auto const verdict = judge_rhythm(Exec(), comm, record, {{0, true}}, 600);
    CHECK(verdict.sustained);
    return std::tuple(verdict.extra_beats, verdict.cycle_length_ms, verdict.last_upstroke_ms);
  };
  CHECK(study(world()) == study({}));
}

TEST_CASE("Every rank traces the rhythm that one does", "[parallel]") {
  // With runs of one cell, every link joins two ranks.
  int const run = GENERATE(1, 7, 100);
  auto const study = [&](Communicator const& comm) {
    DrawnWaves ring(Strand(60, 0.5, Strand::ring, comm, run));
    ring.pulse(0, 2, 0).wave(3, 30, 3).wave(-1, -29, 3);
    // This one blocks on one side, and comes out of a slow spike early on each lap.
    ring.pulse(0, 2, 300).wave(3, 149, 304, 4);
    for (double& time_ms : ring.times[20]) time_ms -= 15;
    ring.pulse(40, 41, 500, false).wave(50, 51, 1000);
    auto const rhythm = ring.trace(1010);
    REQUIRE(rhythm.first_unpaced);
    CHECK(rhythm.first_unpaced->time_ms == 532);
    CHECK(rhythm.verdict.outlasts_pacing);
    CHECK(captures(rhythm) == "yes yes no");
    return std::tuple(rhythm.first_unpaced->position_mm, rhythm.verdict.extra_beats,
                      rhythm.verdict.cycle_length_ms, rhythm.verdict.paced_beats);
  };
  CHECK(study(world()) == study({}));
}
