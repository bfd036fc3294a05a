#include <iomanip>
#include <sstream>

#include "kordis/grid/heart_function.hpp"
#include "kordis/grid/integrals.hpp"
#include "kordis/grid/shape.hpp"
#include "support/voxels.hpp"

using namespace kordis;

namespace {

struct SquareOfY {
  KOKKOS_FUNCTION double operator()(Vec const& p) const { return p.y * p.y; }
};
struct Outwardness {
  KOKKOS_FUNCTION double operator()(Vec const& p, Vec const& normal) const {
    return dot(p, normal);
  }
};
/// Its divergence is the square of y.
struct ThirdCube {
  KOKKOS_FUNCTION Vec operator()(Vec const& p) const { return {p.x * p.y * p.y, 0, 0}; }
};
struct Position {
  KOKKOS_FUNCTION Vec operator()(Vec const& p) const { return p; }
};

double about(Vec const& axis, Moments const& moments) {
  double sum = 0;
  for (int r = 0; r < 3; ++r) sum += axis[r] * dot(vec(moments.inertia[r]), axis);
  return sum;
}

std::vector<double> numbers(ShapeMeasures const& shape) {
  std::vector<double> all{shape.edge_area, static_cast<double>(shape.voxels)};
  for (auto const& part : {shape.solid, shape.shell}) {
    all.push_back(part.size);
    for (auto const& row : {part.centroid, part.inertia[0], part.inertia[1], part.inertia[2]}) {
      all.insert(all.end(), row.begin(), row.end());
    }
  }
  return all;
}

/// A few waves that repeat over the size, and so reach every edge.
auto waves(Size const& size, std::mt19937& random) {
  std::uniform_real_distribution<double> phase(0, 2 * pi);
  return [size, a = phase(random), b = phase(random), c = phase(random)](Vec const& p) {
    Vec const t{2 * pi * p.x / size[0], 2 * pi * p.y / size[1], 2 * pi * p.z / size[2]};
    return std::sin(2 * t.x + t.y + a) + std::sin(t.y - t.z + b) + std::sin(t.x + t.z + c) + 0.3;
  };
}

/// Root mean squares of relative errors over random poses of the torus.
struct TorusErrors {
  enum { area, shell_inertia, volume, solid_inertia, monte_carlo };
  std::vector<double> spacings;
  std::vector<std::array<std::array<double, 5>, 8>> by_spacing_and_genus;

  TorusErrors(std::vector<double> of, int poses, int last_genus, bool with_monte_carlo)
      : spacings(std::move(of)) {
    std::mt19937 random(2017);
    for (double const h : spacings) {
      auto& squares = by_spacing_and_genus.emplace_back();
      for (int pose = 0; pose < poses; ++pose) {
        Torus const torus{10, 2, random_rotation(random).z_axis()};
        Lattice const box(
            {h, h, h}, point(vec(torus.half_box()) + 2 * (last_genus - 1) * Vec{h, h, h}), random);
        auto const f = box.sample(torus);
        double const guess = with_monte_carlo ? random_volume(torus, h, random) : torus.volume();
        for (int genus = 1; genus <= last_genus; ++genus) {
          auto const shape = measure_shape(Exec(), box.grid, below(f), {genus});
          double const ratios[] = {
              shape.shell.size / torus.area(),
              about(torus.axis, shape.shell) / (torus.area() * (200 + 3 * 4) / 2),
              shape.solid.size / torus.volume(),
              about(torus.axis, shape.solid) / (torus.volume() * (400 + 3 * 4) / 4),
              guess / torus.volume()};
          for (int n = 0; n < 5; ++n)
            squares[genus][n] += (ratios[n] - 1) * (ratios[n] - 1) / poses;
        }
      }
    }
  }

  /// From as many random points as the torus' box has voxels.
  static double random_volume(Torus const& torus, double h, std::mt19937& random) {
    auto const [x, y, z] = torus.half_box();
    auto const points = static_cast<int>(8 * x * y * z / (h * h * h));
    auto const draw = [&] { return static_cast<double>(random()) / 0x1p31 - 1; };
    int hits = 0;
    for (int n = 0; n < points; ++n)
      hits += torus({x * draw(), y * draw(), z * draw()}) < 0 ? 1 : 0;
    return 8 * x * y * z * hits / points;
  }

  double at(std::size_t spacing, int genus, int what) const {
    return std::sqrt(by_spacing_and_genus[spacing][genus][what]);
  }

  /// The slope of the least-squares line on logarithmic axes.
  double order(int genus, int what) const {
    double mean = 0;
    for (double const h : spacings) mean += std::log(h) / static_cast<double>(spacings.size());
    double rise = 0;
    double run = 0;
    for (std::size_t n = 0; n < spacings.size(); ++n) {
      rise += (std::log(spacings[n]) - mean) * std::log(at(n, genus, what));
      run += std::pow(std::log(spacings[n]) - mean, 2);
    }
    return rise / run;
  }
};

}  // namespace

TEST_CASE("Wavelet stencils have the published weights, and differentiate polynomials", "[grid]") {
  CHECK(wavelet_stencil(2).weights[1] == Near(-1.0 / 12, 1e-15));
  CHECK(wavelet_stencil(3).weights[0] == Near(272.0 / 365, 1e-15));
  CHECK(wavelet_stencil(3).weights[3] == Near(1.0 / 2920, 1e-15));
  CHECK(wavelet_stencil(4).weights[2] == Near(0.033580207051, 1e-12));
  CHECK(wavelet_stencil(7).weights[3] == Near(-0.022687411015, 1e-12));
  for (int genus = 1; genus <= 7; ++genus) {
    auto const stencil = wavelet_stencil(genus);
    CHECK(stencil.radius == std::max(1, 2 * genus - 2));
    for (int degree = 1; degree < 2 * genus; degree += 2) {
      double slope = 0;
      for (int k = 1; k <= stencil.radius; ++k)
        slope += 2 * stencil.weights[k - 1] * std::pow(k / 4.0, degree);
      CHECK(slope == Near(degree == 1 ? 0.25 : 0, 5e-13));
    }
  }
  CHECK_THROWS_WITH(wavelet_stencil(8), Says("from 1 to 7"));
}

TEST_CASE("The torus' four known answers converge over random poses", "[grid]") {
  TorusErrors const errors({0.6, 0.45, 0.3, 0.2}, 16, 2, false);
  for (int genus : {1, 2}) {
    CAPTURE(genus);
    CHECK(errors.order(genus, TorusErrors::area) > 1.9);
    for (int what = 0; what < 4; ++what) {
      CAPTURE(what);
      CHECK(errors.order(genus, what) > 1.6);
      CHECK(errors.at(3, genus, what) < 1.5e-3);
    }
  }
}

TEST_CASE("Orders of convergence by genus, beside Monte Carlo", "[grid][slow][orders]") {
  TorusErrors const errors({0.8, 0.57, 0.4, 0.28, 0.2, 0.14}, 40, 7, true);
  std::ostringstream table;
  table << std::setprecision(3)
        << "genus: orders of area, shell inertia, volume, solid inertia; area's error at 0.2\n";
  for (int genus = 1; genus <= 7; ++genus) {
    table << genus << ':';
    for (int what = 0; what < 4; ++what) table << ' ' << errors.order(genus, what);
    table << "; " << 100 * errors.at(4, genus, TorusErrors::area) << "%\n";
    CHECK(errors.order(genus, TorusErrors::area) > 1.9);
  }
  table << "h: volume's error on the grid, and by Monte Carlo\n";
  for (std::size_t n = 0; n < errors.spacings.size(); ++n) {
    double const ours = errors.at(n, 1, TorusErrors::volume);
    double const theirs = errors.at(n, 1, TorusErrors::monte_carlo);
    table << errors.spacings[n] << ": " << 100 * ours << "% " << 100 * theirs << "%\n";
    CHECK(ours < theirs / 2);
  }
  WARN(table.str());
}

TEST_CASE("Two spheres meet in a circle: whole, cut and weighted", "[grid][circle]") {
  std::mt19937 random(4);
  for (int offset = 0; offset < 24; ++offset) {
    Lattice const box({0.4, 0.4, 0.4}, {5, 14, 14}, random);
    auto const a = below(box.sample(Ball{15, {-7, 0, 0}}));
    auto const b = below(box.sample(Ball{13, {7, 0, 0}}));
    auto const z = box.sample([](Vec const& p) { return p.z; });

    auto const cut = [&](double at) {
      return cut_line_integral(Exec(), box.grid, a, b, above(z, at));
    };
    CAPTURE(offset);
    CHECK(line_integral(Exec(), box.grid, a, b) / (24 * pi) == Near(1, 0.005));
    CHECK(cut(0) / (12 * pi) == Near(1, 0.005));
    CHECK(cut(6) / (8 * pi) == Near(1, 0.005));
    CHECK(line_integral(Exec(), box.grid, a, b, SquareOfY{}) / (1728 * pi) == Near(1, 0.005));
    if (offset > 1) continue;
    CHECK(line_integral(Exec(), box.grid, a, b, UnitWeight{}, {4}) / (24 * pi) == Near(1, 0.005));
    CHECK(line_integral(Exec(), box.grid, as_mask(a), as_mask(b)) / (24 * pi) == Near(1, 0.02));
  }
}

TEST_CASE("Masks give areas without the staircase's excess", "[grid][masks]") {
  std::mt19937 random(8);
  auto const error = [&](double thickness, Point const& reach, auto const& shape, double area) {
    Lattice const box({1, 1, thickness}, reach, random);
    auto const mask = box.sample<std::uint8_t>([&](Vec const& p) { return shape(p) < 0 ? 3 : 7; });
    return surface_integral(Exec(), box.grid, labelled(mask, 3)) / area - 1;
  };
  for (int pose = 0; pose < 8; ++pose) {
    Vec const axis =
        pose == 0 ? Vec{0, 0, 1} : (pose == 1 ? Vec{1, 0, 0} : random_rotation(random).z_axis());
    for (double const thickness : {1, 4}) {
      double const r = (thickness == 1 ? 8 : 16) + (pose < 6 ? 0 : 3 * pose);
      double const limit = thickness == 1 ? 0.01 : 0.03;
      Torus const torus{2 * r, r, axis};
      CAPTURE(pose, thickness);
      CHECK(error(thickness, {r, r, r}, Ball{r}, 4 * pi * r * r) == Near(0, limit));
      CHECK(error(thickness, torus.half_box(), torus, torus.area()) == Near(0, limit));
    }
  }
  auto const thin_wall = [](Vec const& p) { return std::abs(norm(p) - 20) - 0.5; };
  CHECK(error(1, {21, 21, 21}, thin_wall, 8 * pi * 400) == Near(0, 0.05));
}

TEST_CASE("Weights and moments are right on oblique, sheared and mirrored grids", "[grid]") {
  std::mt19937 random(3);
  for (int pose = 0; pose < 4; ++pose) {
    auto const turn = random_rotation(random);
    Vec const centre{300, 0, -100};
    VoxelGrid grid{{},
                   {point(rotated(turn, {0.2, 0, 0})), point(rotated(turn, {0.08, 0.25, 0})),
                    point(rotated(turn, {0.1, 0.1, pose % 2 == 0 ? 0.3 : -0.3}))}};
    grid.origin = point(centre - detail::voxel_centre(grid, 36, 27, 20));
    auto const ball = below(Lattice(grid, {72, 54, 40}).sample(Ball{5, centre}));
    double const volume = 500 * pi / 3;
    for (auto const& shape :
         {measure_shape(Exec(), grid, ball), measure_shape(Exec(), grid, as_mask(ball))}) {
      CHECK_FALSE(shape.touches_edge());
      CHECK(shape.solid.size == Approx(volume).epsilon(0.001));
      CHECK(shape.shell.size == Approx(100 * pi).epsilon(0.006));
      CHECK(norm(vec(shape.solid.centroid) - centre) + norm(vec(shape.shell.centroid) - centre) <
            0.003);
      CHECK(about(turn.x_axis(), shape.solid) == Approx(10 * volume).epsilon(0.001));
      CHECK(about(turn.y_axis(), shape.shell) == Approx(5000 * pi / 3).epsilon(0.01));
    }
    CHECK(surface_integral(Exec(), grid, ball, SquareOfY{}) ==
          Approx(2500 * pi / 3).epsilon(0.005));
    CHECK(volume_integral(Exec(), grid, ball, SquareOfY{}) == Approx(5 * volume).epsilon(0.006));
    CHECK(divergence_integral(Exec(), grid, ball, ThirdCube{}, {2}) ==
          Approx(volume_integral(Exec(), grid, ball, SquareOfY{})).epsilon(1e-12));
    grid.origin = point(vec(grid.origin) - centre);
    CHECK(surface_integral(Exec(), grid, ball, Outwardness{}) == Approx(3 * volume).epsilon(0.001));
  }
}

TEST_CASE("In 2D an ellipse has its perimeter, area and inertia", "[grid]") {
  std::mt19937 random(5);
  Lattice const box({0.02, 0.03, 0}, {3, 2, 0}, random);
  auto const f = box.sample([](Vec const& p) { return p.x * p.x / 9 + p.y * p.y / 4; });
  auto const body = below(plane_of(f), 1);
  for (auto const& shape :
       {measure_shape(Exec(), box.grid, body), measure_shape(Exec(), box.grid, as_mask(body))}) {
    CHECK(shape.shell.size == Approx(15.86544).epsilon(0.01));
    CHECK(shape.solid.size == Approx(6 * pi).epsilon(0.001));
    CHECK(shape.solid.inertia[2][2] == Approx(6 * pi * 13 / 4).epsilon(0.003));
    CHECK_FALSE(shape.touches_edge());
  }
}

TEST_CASE("Open edges are reported apart, and periodic ones wrap", "[grid]") {
  int const genus = GENERATE(1, 3);
  Lattice const box(aligned_grid({0.5, 1, 2}), {64, 9, 7});
  for (double const level : {0.25, 20.2, 31.25}) {
    auto const slab = below(box.sample([](Vec const& p) { return p.x; }), level);
    double const depth = std::ceil(2 * level) / 2;
    for (auto const& shape : {measure_shape(Exec(), box.grid, slab, {genus}),
                              measure_shape(Exec(), box.grid, as_mask(slab), {genus})}) {
      CHECK(shape.solid.size == Approx(126 * depth).epsilon(1e-14));
      CHECK(shape.shell.size == Approx(126).epsilon(1e-14));
      CHECK(shape.edge_area == Approx(126 + 46 * depth).epsilon(1e-14));
    }
    CHECK(divergence_integral(Exec(), box.grid, slab, Position{}) ==
          Approx(3 * 126 * depth).epsilon(1e-14));
  }

  std::mt19937 random(genus);
  for (Size const size : {Size{130, 12, 9}, Size{64, 5, 40}, Size{7, 3, 2}}) {
    Lattice wrapped({{},
                     aligned_grid({1, 1, 1}).steps,
                     {GridEdge::periodic, GridEdge::periodic, GridEdge::periodic}},
                    size);
    auto const areas = [&, field = waves(size, random)](Point const& origin) {
      wrapped.grid.origin = origin;
      auto const body = below(wrapped.sample(field));
      auto const shape = measure_shape(Exec(), wrapped.grid, body, {genus});
      CHECK_FALSE(shape.touches_edge());
      return std::vector{shape.shell.size, surface_integral(Exec(), wrapped.grid, as_mask(body),
                                                            UnitWeight{}, {genus})};
    };
    CHECK(largest_difference(areas({0, 0, 0}), areas({37, 2, 5})) < 5e-11);
  }
}

TEST_CASE("Layouts, types, sides and blocks with ghosts give the same sums", "[grid]") {
  std::mt19937 random(6);
  for (int trial = 0; trial < 9; ++trial) {
    auto const side = [&](int most) { return std::uniform_int_distribution<int>(3, most)(random); };
    // The first is large enough to be swept in several parts.
    Lattice const box({}, trial == 0 ? Size{200, 120, 70} : Size{side(140), side(20), side(20)});
    IntegralOptions const options{1 + trial % 3};
    auto const field = [wave = waves(box.size, random)](Vec const& p) {
      return std::round(1000 * wave(p));
    };
    auto const f = box.sample(field);
    auto const whole = measure_shape(Exec(), box.grid, below(f, 0.5), options);
    auto const same = [&](ShapeMeasures const& a, ShapeMeasures const& b) {
      return largest_difference(numbers(a), numbers(b)) < 1e-13 * b.solid.inertia[1][1];
    };
    CAPTURE(trial);
    CHECK(same(measure_shape(Exec(), box.grid,
                             below(box.sample<float, Kokkos::LayoutRight>(field), 0.5), options),
               whole));
    auto const negated = box.sample<std::int16_t>([&](Vec const& p) { return -field(p); });
    CHECK(same(measure_shape(Exec(), box.grid, above(negated, -0.5), options), whole));
    CHECK(surface_integral(Exec(), box.grid, above(f, 0.5), UnitWeight{}, options) ==
          Approx(whole.shell.size).epsilon(1e-13));

    int const axis = trial / 3 == 0 ? 2 : trial / 3 - 1;
    auto const in_blocks = [&](auto const& choose) {
      int const layers = ghost_layers(box.grid, choose(f), axis, options);
      int const size = box.size[axis];
      ShapeMeasures sum;
      for (int block = 0; block < 3; ++block) {
        std::pair<int, int> range[3] = {{0, box.size[0]}, {0, box.size[1]}, {0, box.size[2]}};
        int const first = size * block / 3;
        int const last = size * (block + 1) / 3;
        range[axis] = {std::max(0, first - layers), std::min(size, last + layers)};
        VoxelGrid grid = box.grid;
        grid.origin[axis] = range[axis].first;
        grid.ghosts[axis] = {first - range[axis].first, range[axis].second - last};
        sum += measure_shape(Exec(), grid, choose(Kokkos::subview(f, range[0], range[1], range[2])),
                             options);
      }
      auto const expected = measure_shape(Exec(), box.grid, choose(f), options);
      CHECK(sum.shell.size == Approx(expected.shell.size).epsilon(1e-13));
      CHECK(same(sum, expected));
    };
    in_blocks([](auto const& view) { return below(view, 0.5); });
    in_blocks([](auto const& view) { return as_mask(below(view, 0.5)); });
  }
}

TEST_CASE("A GPU's pass finds every voxel's bit, the margins and the bounds", "[grid]") {
  Size const size = GENERATE(Size{130, 12, 9}, Size{64, 5, 4}, Size{63, 1, 40}, Size{3, 3, 2});
  auto const edge = GENERATE(GridEdge::open, GridEdge::periodic);
  Lattice box({}, size);
  box.grid.edges = {edge, edge, edge};
  auto const is_inside = [](int i, int j, int k) {
    return i > 0 && k > 0 && (i * i + 3 * j + 7 * k) % 5 < 2;
  };
  auto const f = box.sample([&](Vec const& p) {
    return is_inside(static_cast<int>(p.x), static_cast<int>(p.y), static_cast<int>(p.z)) ? -1 : 1;
  });
  auto const lattice = detail::make_lattice(box.grid, f, GENERATE(1, 3));
  auto const packed = detail::pack_body(Exec(), lattice, below(f));
  auto const pack = [&] {
    Kokkos::deep_copy(packed.storage, 0x5555555555555555);
    return detail::pack_tiles(Exec(), lattice, detail::samples_of<Exec>(lattice, f),
                              detail::ValueRange<double>(-2, 0), packed.bits,
                              detail::word_box(lattice), Kokkos::View<std::int64_t*>("bad row", 1));
  };
  auto const survey = pack();
  auto words = detail::to_host(Exec(), packed.storage);
  auto bits = packed.bits;
  bits.words = &words[packed.bits.words - detail::device_pointer<Exec>(packed.storage)];
  auto const& margin = lattice.radius;
  int wrong = 0;
  std::vector<int> reach(6);
  for (int k = -margin[2]; k < lattice.size[2] + margin[2]; ++k) {
    for (int j = -margin[1]; j < lattice.size[1] + margin[1]; ++j) {
      for (int i = -margin[0]; i < lattice.size[0] + margin[0]; ++i) {
        detail::VoxelIndex const v{{i, j, k}};
        Size at{};
        for (int d = 0; d < 3; ++d) at[lattice.view_axis[d]] = lattice.folded(d, v.at[d]);
        bool const expected = is_inside(at[0], at[1], at[2]);
        wrong += bits[v] == (expected ? 1 : 0) ? 0 : 1;
        for (int d = 0; d < 3 && expected; ++d) {
          reach[d] = std::max(reach[d], at[lattice.view_axis[d]] + 1);
          reach[3 + d] = std::max(reach[3 + d], lattice.size[d] - at[lattice.view_axis[d]]);
        }
      }
    }
  }
  CHECK(wrong == 0);
  CHECK(survey.bad_row == 0);
  // Rounding may add a voxel at the high end of a row.
  CHECK(survey.reach[0] == Near(reach[0] + 0.5, 0.5));
  CHECK(std::equal(reach.begin() + 1, reach.end(), survey.reach + 1));
  Kokkos::deep_copy(Kokkos::subview(f, 2, 0, 1), NAN);
  CHECK_THROWS_WITH(
      detail::refuse_row(Exec(), lattice, detail::samples_of<Exec>(lattice, f), pack()),
      Says("(2, 0, 1) is NaN"));
}

TEST_CASE("A heart's function comes from its largest and smallest cavity", "[grid]") {
  auto const heart = heart_function({100, 120, 80, 48, 90});
  CHECK(heart.end_diastolic_frame == 1);
  CHECK(heart.end_systolic_frame == 3);
  CHECK(heart.stroke_volume_ml == 72);
  CHECK(heart.ejection_fraction_percent == 60);
  CHECK_THROWS_AS(heart_function({}), InputError);
}

TEST_CASE("A smooth field takes under a tenth of its size in extra memory", "[grid]") {
  auto const f = Lattice({{-64, -64, -64}}, {128, 128, 128}).sample<float>(Ball{50});
  static std::uint64_t bytes = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, char const*, void const*, std::uint64_t size) {
        bytes += size;
      });
  measure_shape(Exec(), {}, below(f), {7});
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  CHECK(bytes > 0);
  CHECK(bytes < f.size() * sizeof(float) / 10);
}

TEST_CASE("Bad grids and samples are refused, and empty bodies measure nothing", "[grid]") {
  Lattice const box({}, {70, 5, 6});
  double const bad = GENERATE(as<double>{}, NAN, HUGE_VAL);
  auto const spoiled = box.sample<float, Kokkos::LayoutRight>([&](Vec const& p) {
    return norm(p - Vec{66, 2, 3}) == 0 ? bad : 1;
  });
  CHECK_THROWS_WITH(measure_shape(Exec(), box.grid, below(spoiled)),
                    Says("(66, 2, 3) is NaN or infinite"));
  auto const f = box.sample(Ball{3});
  CHECK_THROWS_WITH(measure_shape(Exec(), aligned_grid({1, 0, 1}), below(f)),
                    Says("spacing along axis 1"));
  CHECK_THROWS_WITH(measure_shape(Exec(), {{}, {{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}}}}, below(f)),
                    Says("not independent"));
  CHECK_THROWS_WITH(
      line_integral(Exec(), box.grid, below(f), below(Lattice({}, {70, 5, 7}).sample(Ball{}))),
      Says("extent(2) is 7"));
  CHECK(measure_shape(Exec(), box.grid, labelled(f, 1000)).voxels == 0);
  CHECK(surface_integral(Exec(), box.grid, below(Voxels<double>("none", 0, 4, 4))) == 0);
}

TEST_CASE("Voxel counts past 2^31 are measured", "[grid][slow][huge]") {
  Voxels<std::uint8_t> const labels("labels", 2048, 1024, 1040);
  Kokkos::deep_copy(
      Kokkos::subview(labels, std::pair{10, 30}, std::pair{10, 20}, std::pair{1030, 1035}), 1);
  auto const small = measure_shape(Exec(), {}, labelled(labels, 1));
  CHECK(small.voxels == 1000);
  CHECK(small.solid.centroid[2] == Approx(1032));
  auto const rest = measure_shape(Exec(), {}, below(labels, 0.5));
  CHECK(rest.voxels == std::int64_t{2048} * 1024 * 1040 - 1000);
  CHECK(rest.shell.size == Approx(700).epsilon(0.1));
}
