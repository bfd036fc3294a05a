#include "heart.hpp"
#include "kordis/study/detail/instances.hpp"

namespace {

using namespace kordis;

using Labels = Kokkos::View<std::int32_t*>;

/// A kernel over a heart's tets, which are the items. `bytes` is the least traffic of each, besides
/// its corners and its share of their coordinates.
template <class Prepare>
void add_on_heart(std::string const& name, double bytes, Prepare const& prepare) {
  for (auto const& size : heart_sizes) {
    add_benchmark("study/" + name + size.name, [=](benchmark::State& state) {
      auto const& heart = shared_input<Heart>(size.edge_mm);
      measure(state, heart.tets, prepare(heart.views), {bytes + 16 + 24 * heart.points_per_tet()});
    });
  }
}

/// The worst case, in which every cell has an extra beat. The items are cells.
void add_verdict() {
  add_benchmark("study/judge_rhythm/1M-cells", [](benchmark::State& state) {
    constexpr std::size_t cells = 1000000;
    std::vector<double> latest_ms(cells);
    for (std::size_t i = 0; i < cells; ++i) latest_ms[i] = 200 + static_cast<double>(i % 1009) / 7;
    auto const first_ms = detail::to_device(Exec(), "first", std::vector(cells, 1.0));
    TissueUpstrokes<Exec> const record{
        detail::to_device(Exec(), "count", std::vector(cells, 2.0)),
        detail::to_device(Exec(), "latest", latest_ms), first_ms,
        decltype(record.activation_ms)(detail::device_pointer<Exec>(first_ms),
                                       Kokkos::LayoutStride(cells, 1, 1, cells))};
    measure(state, cells, [&] { judge_rhythm(Exec(), {}, record, {{0, true}}, 400); }, {24});
  });
}

}  // namespace

void add_study_benchmarks() {
  add_on_heart("keep_inside", 1, [](MeshViews<Exec> const& mesh) {
    auto const selection = select_all(Exec(), mesh.points, mesh.tets);
    Sphere const around_all{{0, 0, 0}, 1000};
    return [=] { keep_inside(Exec(), mesh.points, mesh.tets, around_all, selection); };
  });
  add_on_heart("add_fibrosis", 5, [](MeshViews<Exec> const& mesh) {
    auto const marks = select_all(Exec(), mesh.points, mesh.tets).elements;
    Labels const unused_ids("ids", marks.extent(0));
    Labels const labels("labels", marks.extent(0));
    Fibrosis cubes;
    cubes.share = 0.3;
    cubes.size_mm = 1;
    return [=] { add_fibrosis(Exec(), mesh.points, mesh.tets, unused_ids, marks, cubes, labels); };
  });
  add_on_heart("cable_spacings", 0, [](MeshViews<Exec> const& mesh) {
    auto const fiber = detail::rows_to_device(Exec(), "fiber", std::vector<Point>{{1, 2, 3}});
    return [=] { cable_spacings(Exec(), {}, mesh.points, mesh.tets, fiber); };
  });
  add_verdict();
}
