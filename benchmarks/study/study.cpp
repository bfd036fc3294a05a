#include "heart.hpp"
#include "kordis/study/detail/instances.hpp"
#include "kordis/study/rhythm.hpp"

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

/// Two paced waves cross a heart along x, and a third follows with no pulse. The items are
/// upstrokes, and each reads its time and its cell's neighbours.
void add_tracing() {
  for (auto const& size : heart_sizes) {
    add_benchmark(std::string("study/trace_rhythm") + size.name, [=](benchmark::State& state) {
      auto const& heart = shared_input<Heart>(size.edge_mm);
      std::size_t const cells = heart.points;
      auto const xyz = detail::to_host(Exec(), heart.views.points);
      double left_mm = xyz[0];
      for (std::size_t i = 0; i < cells; ++i) left_mm = std::min(left_mm, xyz[3 * i]);
      constexpr std::size_t beats = 3;
      constexpr double period_ms = 400;
      std::vector<double> times_ms(beats * cells);
      std::vector<std::int32_t> under;
      for (std::size_t i = 0; i < cells; ++i) {
        double const along_mm = xyz[3 * i] - left_mm;
        if (along_mm < 2) under.push_back(static_cast<std::int32_t>(i));
        for (std::size_t k = 0; k < beats; ++k) times_ms[k * cells + i] = period_ms * k + along_mm;
      }
      auto const times = detail::to_device(Exec(), "times", times_ms);
      TissueUpstrokes<Exec> const record{
          detail::to_device(Exec(), "count", std::vector<double>(cells, beats)),
          detail::slice(times, 2 * cells, 3 * cells), detail::slice(times, cells, 2 * cells),
          decltype(record.activation_ms)(detail::device_pointer<Exec>(times),
                                         Kokkos::LayoutStride(cells, 1, beats, cells))};
      auto const graph =
          cell_graph(Exec(), DistributedMatrix<Exec>(Exec(), heart.laplacian, Partition(cells)),
                     heart.views.points);
      std::vector<PulseTrain<Exec>> const trains{
          {detail::to_device(Exec(), "under", under), {0, period_ms}}};
      measure(state, beats * cells,
              [&] { trace_rhythm(Exec(), graph, record, trains, beats * period_ms); },
              {8 + 4 * heart.entries_per_row() / beats});
    });
  }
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
  add_verdict();
  add_tracing();
}
