#include "kordis/activation/point_source.hpp"
#include "kordis/activation/sinus.hpp"
#include "kordis/parallel/distributed_mesh.hpp"
#include "kordis/parallel/mpi.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

using namespace kordis;

TEST_CASE("Activation by a tree and a lead is that of one rank", "[parallel]") {
  auto const whole = shaken_box({20, 8, 3}, 1);
  PurkinjeTree tree;
  add_purkinje_lines(tree, true, {{10, 9, 0}, {1, 1, 0}, {19, 7, 3}}, {{0, 1}, {0, 2}},
                     whole.points);
  auto const activate = [&](Communicator const& comm) {
    auto const mesh = distribute_mesh(Exec(), comm, comm.rank() == 0 ? whole : TetMesh{});
    Plain views;
    FiberVelocity const velocity({0.6, 0.3, 0.3}, views.upload(std::vector<Point>{{1, 2, 0}}));
    auto const times = views.upload(std::vector(mesh.points.extent(0), std::nan("")));
    start_along_rays(Exec(), mesh.points, mesh.tets, mesh.partition, velocity, {{6, 4, 1}, 2, 6},
                     times);
    Eikonal<Exec> const eikonal(Exec(), mesh.points, mesh.tets, mesh.partition, velocity);
    activate_with_purkinje(Exec(), eikonal, tree, {2.5, 8, 3, 0, BundleBlock::both}, times, times);
    std::vector<double> by_id(whole.points.size(), HUGE_VAL);
    auto const found = download(times);
    for (std::size_t v = 0; v < found.size(); ++v) by_id[mesh.partition.global_ids()[v]] = found[v];
    for (double& time_ms : by_id)
      time_ms = detail::all_reduce(comm, time_ms, detail::Reduction::min);
    return by_id;
  };
  CHECK(largest_difference(activate(from_mpi(MPI_COMM_WORLD)), activate({})) < 1e-9);
}
