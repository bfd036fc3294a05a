#include "kordis/meshing/sample_image.hpp"

#include "support/voxels.hpp"

using namespace kordis;

TEST_CASE("Sampling an oblique image is exact for a linear field", "[grid]") {
  VoxelGrid const grid{{3, -2, 1}, {{{0, 0.5, 0.1}, {0.7, 0, 0.2}, {0.3, 0.1, 4}}}};
  auto const field = [](Vec const& p) { return 2 + dot(p, Vec{1, -3, 0.5}); };
  auto const samples = Lattice(grid, {6, 5, 4}).sample<double, Kokkos::LayoutRight>(field);
  std::mt19937 random(2);
  std::uniform_real_distribution<double> share(0, 1);
  std::vector<Point> points;
  std::vector<double> linear;
  std::vector<double> nearest;
  for (int k = 0; k < 50; ++k) {
    Vec const x{5 * share(random), 4 * share(random), 3 * share(random)};
    points.push_back(detail::point(detail::voxel_centre(grid, x.x, x.y, x.z)));
    linear.push_back(field(vec(points.back())));
    nearest.push_back(
        field(detail::voxel_centre(grid, std::round(x.x), std::round(x.y), std::round(x.z))));
  }
  Plain views;
  auto const at = [&](std::vector<Point> const& places, ImageInterpolation how) {
    auto const values = views.vector(places.size());
    sample_image(Exec(), grid, samples, views.upload(places), values, how);
    return download(values);
  };
  CHECK(largest_difference(at(points, ImageInterpolation::linear), linear) < 1e-12);
  CHECK(largest_difference(at(points, ImageInterpolation::nearest), nearest) < 1e-12);

  auto const edges = at({detail::point(detail::voxel_centre(grid, 5.4, 0, -0.4)),
                         detail::point(detail::voxel_centre(grid, 5.6, 1, 1))},
                        ImageInterpolation::linear);
  CHECK(edges[0] == Near(field(detail::voxel_centre(grid, 5, 0, 0)), 1e-12));
  CHECK(std::isnan(edges[1]));
}
