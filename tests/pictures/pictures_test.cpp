#include <random>

#include "kordis/cases/monodomain/detail/map_pictures.hpp"
#include "kordis/cases/monodomain/detail/trace_pictures.hpp"
#include "kordis/fibers/surfaces.hpp"
#include "kordis/mesh/generate.hpp"
#include "kordis/pictures/detail/font.hpp"
#include "kordis/pictures/detail/ticks.hpp"
#include "pictures/reading.hpp"

namespace {

using kordis::Point;
using kordis::detail::find_anatomy;
using kordis::detail::large_text;
using Vec = kordis::Vec3<double>;

double const no_number = std::nan("");

struct Pose {
  Vec x, y, z;

  explicit Pose(unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> any;
    x = normalized(Vec{any(random), any(random), any(random)});
    y = normalized(cross(x, Vec{any(random), any(random), any(random)}));
    z = cross(x, y);
  }

  kordis::TetMesh operator()(kordis::TetMesh mesh) const {
    for (auto& p : mesh.points)
      p = kordis::detail::point(p[0] * x + p[1] * y + p[2] * z + Vec{300, -200, 50});
    return mesh;
  }
};

template <class Value>
std::vector<double> at_points(kordis::TetMesh const& mesh, Value const& value) {
  std::vector<double> values;
  values.reserve(mesh.points.size());
  for (auto const& p : mesh.points) values.push_back(value(p));
  return values;
}

/// A sheet or a cable whose maps are constants with noise.
struct GridMaps {
  kordis::detail::GridShape grid;
  kordis::io::MeshData maps;

  GridMaps(Point const& size_mm, double rest_mV, double noise)
      : grid(kordis::detail::whole_grid(size_mm, 0.5)) {
    maps.mesh.points = kordis::detail::grid_points(grid);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> any(-1, 1);
    set("V_mV", [&](Point const&) { return rest_mV + noise * any(random); });
    set("activation_ms", [&](Point const&) { return 2 + 1e-5 * noise * any(random); });
    set("apd_ms", [&](Point const&) { return 300 + 1e-3 * noise * any(random); });
  }

  template <class Value>
  void set(char const* name, Value const& value) {
    maps.point_data[name] = {1, at_points(maps.mesh, value)};
  }

  /// One voxel of scar from x = 10 mm. Nothing fired behind it, and before it only the first 5 mm
  /// have repolarised.
  void draw_blocked(fs::path const& folder) {
    set("activation_ms", [](Point const& p) { return p[0] <= 10 ? p[0] : no_number; });
    set("apd_ms", [](Point const& p) { return p[0] <= 5 ? 300 - p[0] : no_number; });
    std::vector<std::int32_t> labels;
    for (auto const v : kordis::detail::GridSurface(grid).voxels)
      labels.push_back(maps.mesh.points[v][0] == 10 ? kordis::no_tissue : 0);
    draw(folder, 310, labels);
  }

  void draw(fs::path const& folder, double time_ms,
            std::vector<std::int32_t> const& labels = {}) const {
    kordis::detail::GridSurface const seen(grid);
    auto shown = maps.point_data;
    for (auto& entry : shown)
      kordis::detail::keep_rows(entry.second.values, {seen.nodes.begin(), seen.nodes.end()});
    kordis::detail::write_map_pictures(folder, seen, shown, time_ms, labels);
  }
};

}  // namespace

TEST_CASE("Rest is one quiet colour, whatever its level and its noise", "[drivers][pictures]") {
  Scratch const calm, noisy;
  GridMaps const a({20, 4, 0}, -86, 0), b({20, 4, 0}, -80, 2);
  a.draw(calm / "", 500);
  b.draw(noisy / "", 500);
  CHECK((content_of(calm / "voltage.png") == content_of(noisy / "voltage.png")));
  CHECK(Picture(noisy / "voltage.png").find(is_resting, everywhere).count > 1090 * 215);
  // Both constants lie on the border of two bands, and are mid-scale, which is green or yellow.
  for (char const* file : {"activation.png", "apd.png"}) {
    Picture const picture(noisy / file);
    Picture::Box const sheet{/*left=*/95, /*top=*/55, /*right=*/1185, /*bottom=*/265};
    static Picture::Colour first;
    auto const remember = [](Picture::Colour c) { return (first = c).red >= 0; };
    auto const is_like_first = [](Picture::Colour c) {
      return std::abs(c.red - first.red) + std::abs(c.green - first.green) +
                 std::abs(c.blue - first.blue) <=
             3;
    };
    picture.find(remember, {600, 150, 601, 151});
    CHECK(first.green > 200);
    CHECK(picture.find(is_like_first, sheet).count == 1090 * 210);
  }
}

TEST_CASE("Scar, silent and unrepolarised tissue differ, and lie where the axes say",
          "[drivers][pictures]") {
  bool const is_cable = GENERATE(false, true);
  Scratch const folder;
  GridMaps({20, is_cable ? 0.0 : 4.0, 0}, -85, 0).draw_blocked(folder / "");
  Print const words(folder / "apd.png");
  auto const sixteen = words.find("16"), twenty = words.find("20");
  REQUIRE(sixteen.size() == 1);
  REQUIRE(twenty.size() == 1);
  Picture::Box const tissue{0, /*top=*/60, everywhere.right, /*bottom=*/200};
  auto const mm_of = [&](char const* file, bool (*is_wanted)(Picture::Colour)) {
    double const x = Picture(folder / file).find(is_wanted, tissue).x;
    return 16 + 4 * (x - sixteen[0][0]) / (twenty[0][0] - sixteen[0][0]);
  };
  auto const is_lilac = [](Picture::Colour c) {
    return c.red > c.green + 20 && c.blue > c.red + 3;
  };
  CHECK(mm_of("apd.png", is_scar) == Near(10.25, 0.1));
  CHECK(mm_of("apd.png", is_silent) == Near(15.25, 0.1));
  CHECK(mm_of("apd.png", is_lilac) == Near(7.625, 0.1));
  CHECK(mm_of("voltage.png", is_scar) == Near(10.25, 0.1));
  for (char const* entry : {"scar", "did not fire", "not yet repolarised"}) CHECK(words.has(entry));
  CHECK(words.has(is_cable ? "distance (mm)" : "x (mm)"));
  CHECK(!words.is_clipped());
  Print const voltage(folder / "voltage.png");
  CHECK(voltage.has("scar"));
  CHECK(!voltage.has("did not fire"));
}

TEST_CASE("A heart in any pose is labelled on the right sides", "[drivers][pictures]") {
  // As made, the base is at z = 0, the right ventricle towards -x, and so the front towards -y.
  auto const made = kordis::make_biventricle(4);
  auto const field = at_points(made, [](Point const& p) {
    if (p[1] < -15 && std::abs(p[0]) < 10 && p[2] > -30) return no_number;
    return p[0] < -40 ? 0.0 : (p[2] < -60 ? 1.0 : 0.5);
  });
  Scratch const folder;
  kordis::io::PictureOptions options;
  options.length_unit = "mm";
  kordis::io::write_surface_picture(folder / "x.png", Pose(7)(made), field, "x", options);
  Picture const picture(folder / "x.png");
  Print const words(folder / "x.png");
  auto const rv = words.find("RV"), lv = words.find("LV");
  auto const apex = words.find("apex"), base = words.find("base");
  REQUIRE(rv.size() == 3);
  REQUIRE(lv.size() == 3);
  REQUIRE(apex.size() == 2);
  REQUIRE(base.size() == 2);
  auto const view = [](int k) { return Picture::Box{460 * k, 70, 460 * k + 480, 485}; };
  for (int k = 0; k < 3; ++k) {
    auto const right_wall = picture.find(Picture::is_red, view(k));
    CHECK(2 * std::abs(rv[k][0] - right_wall.x) < std::abs(lv[k][0] - right_wall.x));
    if (k == 2) break;
    auto const tip = picture.find(Picture::is_blue, view(k));
    CHECK(std::hypot(apex[k][0] - tip.x, apex[k][1] - tip.y) < 60);
    CHECK(base[k][1] < 200);
  }
  CHECK(words.find("Anterior view").at(0)[0] < 460);
  auto const front_wall = picture.find(is_silent, view(0));
  CHECK(front_wall.y > 230);
  CHECK(front_wall.count > 5000);
  auto const from_above = picture.find(is_silent, view(2));
  CHECK(std::abs(words.find("anterior").at(0)[1] - from_above.y) < 100);
  CHECK(std::abs(words.find("posterior").at(0)[1] - from_above.y) > 200);
  CHECK(words.has("20 mm"));
  CHECK(!words.is_clipped());
}

TEST_CASE("The anatomy turns with the heart, and comes from fields if surfaces have no names",
          "[drivers][pictures]") {
  auto const made = kordis::make_biventricle(4);
  auto const flags = kordis::surface_flags(made);
  std::map<std::string, kordis::io::DataArray> fields;
  for (auto const on : flags) {
    fields["psi_ab"].values.push_back((on & kordis::OnSurface::base) != 0 ? 1 : 0.5);
    fields["phi_lv"].values.push_back((on & kordis::OnSurface::lv) != 0 ? 1 : 0.5);
    fields["phi_rv"].values.push_back((on & kordis::OnSurface::rv) != 0 ? 1 : 0.5);
  }
  for (unsigned seed = 0; seed < 10; ++seed) {
    Pose const pose(seed);
    auto mesh = pose(made);
    auto const named = find_anatomy(mesh);
    for (auto& entry : mesh.surfaces) entry.second.name = "";
    CHECK(!find_anatomy(mesh));
    for (auto const& found : {named, find_anatomy(mesh, fields)}) {
      auto const heart = found.value_or(kordis::detail::Anatomy{});
      CHECK(norm(heart.base - Vec{300, -200, 50}) < 0.5);
      CHECK(norm(heart.apex - heart.base + 70.0 * pose.z) < 4);
      CHECK(dot(heart.to_right_ventricle.value_or(Vec{}), pose.x) < -0.99);
    }
  }
}

TEST_CASE("What a mesh cannot tell is not labelled", "[drivers][pictures]") {
  Scratch const folder;
  auto const ventricle = Pose(3)(kordis::make_ventricle(5));
  kordis::io::write_surface_picture(folder / "x.png", ventricle,
                                    std::vector<double>(ventricle.points.size()), "x");
  Print const words(folder / "x.png");
  CHECK(words.find("apex").size() == 2);
  for (char const* guess : {"RV", "anterior", "Anterior view", "mm"}) CHECK(!words.has(guess));

  auto slab = kordis::make_slab({10, 10, 3}, 1);
  slab.surfaces.erase(5);
  CHECK(!find_anatomy(slab));
  auto atria = kordis::make_biventricle(4);
  atria.surfaces[1].name = "mv";
  atria.surfaces[3].name = "LA_endo";
  atria.surfaces[4].name = "right atrium endocardium";
  CHECK(!find_anatomy(atria));
  auto tube = kordis::make_ventricle(5);
  auto const is_low = [&](kordis::Tet const& tet) { return tube.points[tet[0]][2] < -35; };
  tube.tets.erase(std::remove_if(tube.tets.begin(), tube.tets.end(), is_low), tube.tets.end());
  CHECK(!find_anatomy(tube));
}

TEST_CASE("A slab has axes, and shows its tets of scar", "[drivers][pictures]") {
  auto const slab = kordis::make_slab({20, 8, 3}, 1);
  kordis::io::PictureOptions options;
  options.is_voltage = true;
  options.length_unit = "mm";
  for (auto const& tet : slab.tets)
    options.scar.push_back(kordis::detail::centroid(slab.points, tet).x > 15 ? 1 : 0);
  std::vector<double> const rest(slab.points.size(), -85);
  Scratch const folder;
  kordis::io::write_surface_picture(folder / "x.png", slab, rest, "x", options);
  Picture const picture(folder / "x.png");
  Picture::Box const top_view{/*left=*/940, /*top=*/70, /*right=*/1400, /*bottom=*/485};
  CHECK(1.0 * picture.find(is_resting, top_view).count / picture.find(is_scar, top_view).count ==
        Near(3, 0.1));
  Print const words(folder / "x.png");
  CHECK(words.find("x (mm)").size() == 3);
  CHECK(words.find("3").size() == 2);  // the end of z, which is too short for round ticks
  CHECK(words.has("scar"));
  CHECK(!words.has("base"));
  CHECK(!words.is_clipped());
  options.scar.pop_back();
  CHECK_THROWS_WITH(kordis::io::write_surface_picture(folder / "x.png", slab, rest, "x", options),
                    Says("2879 values for 2880 tets"));
}

TEST_CASE("Plots keep noise flat, name their units, and fit any name", "[drivers][pictures]") {
  std::string const umlaut = "Spitze \xC3\xA4";
  kordis::cases::Traces traces{{}, {umlaut, std::string(5000, 'w'), "dead"}, {{}, {}, {}}};
  kordis::detail::Panel potassium{"Ki_mM", {}, {}}, voltage{"V_mV", {}, {}};
  for (int k = 0; k <= 100; ++k) {
    traces.time_ms.push_back(1e6 + k);
    traces.columns[0].push_back(-85 + 0.01 * (k % 2));
    traces.columns[1].push_back(k == 50 ? 20 : no_number);
    traces.columns[2].push_back(no_number);
    potassium.y.push_back(140 + 1e-5 * (k % 2));
  }
  potassium.x = voltage.x = traces.time_ms;
  voltage.y = traces.columns[0];
  Scratch const folder;
  kordis::detail::write_probe_plot(folder / "probes.png", traces, 3);
  kordis::detail::write_plot(folder / "cell.png", {voltage, potassium}, "time (ms)");
  auto const curve_in = [&](char const* file, int panel) {
    return Picture(folder / file).find(Picture::is_red, {0, 260 * panel, 1000, 260 * panel + 260});
  };
  for (auto const& flat :
       {curve_in("probes.png", 0), curve_in("cell.png", 0), curve_in("cell.png", 1)})
    CHECK(flat.count == Near(2200, 1400));
  CHECK(curve_in("probes.png", 1).count > 20);
  CHECK(curve_in("probes.png", 2).count == 0);
  Print const probes(folder / "probes.png"), cell(folder / "cell.png");
  CHECK(probes.has("V at " + umlaut + " (mV)", large_text));
  CHECK(probes.has("in scar"));
  CHECK(cell.has("Ki (mM)", large_text));
  CHECK(cell.has("1000020"));
  CHECK(!probes.is_clipped());
  CHECK(!cell.is_clipped());
}

TEST_CASE("Calcium is plotted in micromolar, and rows have whole ticks", "[drivers][pictures]") {
  Scratch const folder;
  kordis::detail::write_plot(folder / "x.png", {{"Cai_mM", {1, 2, 3}, {1e-4, 4e-4, 9e-4}, false}},
                             "row");
  Print const words(folder / "x.png");
  CHECK(words.has("Cai (\xC2\xB5M)", large_text));
  auto const middle = Picture(folder / "x.png").find(Picture::is_red, {400, 0, 700, 260});
  CHECK(words.find("0.4").at(0)[1] == Near(middle.y, 1.5));
  CHECK(words.find("2").back()[0] == Near(middle.x, 1.5));
  CHECK(!words.has("1.4"));
}

TEST_CASE("Ticks say what they mark, differ, and keep apart", "[drivers][pictures]") {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int trial = 0; trial < 100; ++trial) {
    double const low = any(random) * std::pow(10, 12 * any(random));
    auto const span =
        kordis::detail::Span{low, low + std::abs(low) * std::pow(10, 7 * any(random) - 4)}.widened(
            0);
    auto const ticks = kordis::detail::ticks_across(span, 840);
    INFO(span.low << " to " << span.high);
    REQUIRE(ticks.size() >= 2);
    CHECK(kordis::detail::widest_label(ticks) <
          840 * (ticks[1].value - ticks[0].value) / span.length());
    for (auto const& tick : ticks) {
      auto label = tick.label;
      for (auto at = label.find('\xE2'); at != std::string::npos; at = label.find('\xE2'))
        label.replace(at, 3, "-");
      CHECK(std::stod(label) == Near(tick.value, 1e-6 * span.length()));
    }
  }
}

TEST_CASE("Names that differ look different, in any script", "[drivers][pictures]") {
  auto const image = [](std::string const& words) {
    return kordis::detail::letter(words, 36).cover;
  };
  CHECK((image("\xC3\xA4") != image("\xC3\xB6")));
  CHECK((image("\xE4") == image("\xC3\xA4")));  // Latin-1
  CHECK((image("\xE5\xBF\x83") != image("\xE5\xAE\xA4")));
  CHECK((image("a\nb") == image("a b")));
#ifdef KORDIS_HAVE_FONT
  // The font has the micro sign, and its edges are smooth.
  auto const micro = kordis::detail::letter("\xC2\xB5", 36);
  CHECK(micro.columns < 36);
  CHECK(
      std::any_of(micro.cover.begin(), micro.cover.end(), [](int c) { return c > 60 && c < 200; }));
#endif
}
