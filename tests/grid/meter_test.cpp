#include "kordis/grid/shape.hpp"
#include "support/hooks.hpp"
#include "support/voxels.hpp"

using namespace kordis;

TEST_CASE("A meter measures each frame afresh, and allocates only for the first", "[grid]") {
  std::mt19937 random(3);
  Lattice const box({0.3, 0.3, 0.3}, {11, 11, 11}, random);
  auto const check = [&](auto const& body_of) {
    ShapeMeter<Exec> meter;
    for (double const radius : {10, 4, 7, 10}) {
      auto const samples = box.sample(Ball{radius});
      meter.measure(Exec(), box.grid, body_of(box.sample(Ball{10})));
      ShapeMeasures shape;
      auto const activity =
          Activity::of([&] { shape = meter.measure(Exec(), box.grid, body_of(samples)); });
      // A smaller mask may need a larger tile.
      if (radius == 10 || std::is_same_v<decltype(body_of(samples)), decltype(below(samples))>)
        CHECK(activity.allocations == 0);
      CHECK(shape.shell.size == measure_shape(Exec(), box.grid, body_of(samples)).shell.size);
      CHECK(shape.shell.size == Approx(4 * pi * radius * radius).epsilon(0.01));
    }
  };
  check([](auto const& samples) { return below(samples); });
  check([](auto const& samples) { return as_mask(below(samples)); });
}
