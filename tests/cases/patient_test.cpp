#include <limits>
#include <numeric>

#include "kordis/fem/tet.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

namespace {

std::string heart(std::string const& name) {
  return Shell::quoted(reference_data("hearts/" + name));
}

kordis::io::MeshData fibers(std::string const& arguments, int ranks = 1) {
  Shell const shell;
  shell.succeed("kordis-fibers -o f.vtu " + arguments, ranks);
  return load_mesh(shell / "f.vtu");
}

Vec gradient(kordis::io::MeshData const& data, char const* field, std::size_t e) {
  auto const& u = data.point_data.at(field).values;
  auto const& p = data.mesh.points;
  auto const [a, b, c, d] = data.mesh.tets[e];
  return kordis::LinearTet<double>(vec(p[a]), vec(p[b]), vec(p[c]), vec(p[d]))
      .gradient(u[a], u[b], u[c], u[d]);
}

}  // namespace

TEST_CASE("A patient's fields and fibers agree with cardiac-fibers", "[data][patient]") {
  Shell const shell;
  bool const ours = GENERATE(false, true);
  shell.succeed("kordis-fibers -o f.vtu " + heart("geo2_55k.msh") +
                    (ours ? " --solver pcg" : " --apex 123.200674 -237.064154 -248.960206") +
                    " --rule " + GENERATE("blend", "thresholds"),
                GENERATE(1, +most_ranks));
  auto const result = load_mesh(shell / "f.vtu");
  auto const fields = read_columns(reference_data("hearts/geo2_55k.fields.txt"), 4);
  int column = 0;
  for (auto const* name : {"phi_epi", "phi_lv", "phi_rv", "psi_ab"}) {
    CHECK(largest_difference(result.point_data.at(name).values, fields[column++]) < 4e-7);
  }
  auto const frames = read_columns(reference_data("hearts/geo2_55k.frames.txt"), 6);
  auto const& region = result.cell_data.at("region").values;
  std::map<double, std::vector<double>> angles;
  for (std::size_t e = 0; e < region.size(); ++e) {
    angles[region[e]].push_back(degrees_between(row(result.cell_data.at("fiber").values, e),
                                                {frames[0][e], frames[1][e], frames[2][e]}));
  }
  for (double const wall : {1, 2}) CHECK(share_within(angles[wall], 0.1) > 0.95);
  CHECK(share_within(angles[3], 1) > 0.95);
}

TEST_CASE("A patient's frames are orthonormal, and move with the heart", "[data][patient]") {
  bool const at_points = GENERATE(false, true);
  std::string const place = at_points ? " --at points" : "";
  auto const original = fibers(heart("geo2_198k.msh") + place);
  auto const& before = at_points ? original.point_data : original.cell_data;
  CHECK(frame_error(before.at("fiber").values, before.at("sheet").values,
                    before.at("normal").values) < 2e-14);

  std::mt19937 random(5);
  auto const turn = random_rotation(random);
  auto mesh = original.mesh;
  std::vector<std::int32_t> renumbered(mesh.points.size());
  std::iota(renumbered.begin(), renumbered.end(), 0);
  std::shuffle(renumbered.begin(), renumbered.end(), random);
  for (std::size_t v = 0; v < renumbered.size(); ++v) {
    mesh.points[renumbered[v]] =
        point(1e3 * rotated(turn, vec(original.mesh.points[v])) + Vec{4e5, 0, 7e4});
  }
  for (auto& tet : mesh.tets) {
    for (auto& v : tet) v = renumbered[v];
    std::shuffle(tet.begin(), tet.end(), random);
  }
  for (auto& entry : mesh.surfaces) {
    for (auto& triangle : entry.second.triangles) {
      for (auto& v : triangle) v = renumbered[v];
    }
  }
  Scratch const scratch;
  save_mesh(scratch / "moved.vtu", mesh);
  auto const moved = fibers(Shell::quoted(scratch / "moved.vtu") + place, most_ranks);
  auto const& after = (at_points ? moved.point_data : moved.cell_data).at("fiber").values;
  std::vector<double> angles;
  for (std::size_t i = 0; i < after.size() / 3; ++i) {
    angles.push_back(degrees_between(rotated(turn, row(before.at("fiber").values, i)),
                                     row(after, at_points ? renumbered[i] : i)));
  }
  CHECK(share_within(angles, 3e-5) > 0.999);
}

TEST_CASE("A patient's fibers seldom jump across a face", "[data][patient]") {
  auto const result = fibers(heart("geo2_198k.msh"));
  auto const& fiber = result.cell_data.at("fiber").values;
  auto const& region = result.cell_data.at("region").values;
  std::map<kordis::Triangle, std::size_t> first_tet;
  double faces[2] = {};
  double jumps[2] = {};
  for (std::size_t e = 0; e < region.size(); ++e) {
    for (auto const& [a, b, c] : kordis::detail::tet_faces) {
      auto const& tet = result.mesh.tets[e];
      kordis::Triangle face{tet[a], tet[b], tet[c]};
      std::sort(face.begin(), face.end());
      std::size_t const other = first_tet.emplace(face, e).first->second;
      if (other == e) continue;
      int const in_junction = region[e] == 4 || region[other] == 4 ? 1 : 0;
      ++faces[in_junction];
      jumps[in_junction] += degrees_between(row(fiber, e), row(fiber, other)) <= 45 ? 0 : 1;
    }
  }
  CHECK(jumps[1] / faces[1] < 0.01);
  CHECK((jumps[0] + jumps[1]) / (faces[0] + faces[1]) < 0.005);
}

TEST_CASE("A patient's free walls have the helix angles asked for", "[data][patient]") {
  using Angles = std::array<double, 4>;
  auto const [options, alpha] = GENERATE(table<std::string, Angles>(
      {{"", {60, -60, 60, -60}},
       {"--alpha-endo 40 --alpha-epi -50 --beta-endo -65 --beta-epi 25", {40, -50, 40, -50}},
       {"--alpha-endo 80 --alpha-endo-rv 90 --alpha-epi-rv -25 --beta-epi-lv 20",
        {80, -60, 90, -25}}}));
  auto const result = fibers(heart("geo2_198k.msh") + " " + options);
  std::vector<double> errors[2];
  for (std::size_t e = 0; e < result.mesh.tets.size(); ++e) {
    auto const wall = static_cast<std::size_t>(result.cell_data.at("region").values[e] - 1);
    if (wall > 1) continue;
    double depth = 0;
    for (auto const v : result.mesh.tets[e]) depth += result.point_data.at("phi_epi").values[v] / 4;
    double const wanted = (alpha[2 * wall] * (1 - depth) + alpha[2 * wall + 1] * depth) * pi / 180;
    Vec const along = normalized(gradient(result, "psi_ab", e));
    Vec const around = normalized(cross(along, gradient(result, "phi_epi", e)));
    errors[wall].push_back(degrees_between(row(result.cell_data.at("fiber").values, e),
                                           std::cos(wanted) * around + std::sin(wanted) * along));
  }
  CHECK(share_within(errors[0], 0.15) > 0.95);
  CHECK(share_within(errors[1], 0.15) > 0.95);
}

TEST_CASE("A patient's heart of 1.58 M tets activates everywhere", "[data][patient][slow]") {
  Shell const shell;
  CHECK(shell.succeed("kordis-mesh refine " + heart("geo2_198k.msh") + " heart.msh")["tets"] ==
        1582296);
  shell.succeed("kordis-fibers heart.msh -o fibers.vtu", most_ranks);
  auto const summary = shell.succeed(
      "kordis-monodomain -o out --set mesh.file=fibers.vtu " + example_case("patient.toml"),
      most_ranks);
  CHECK(summary["activated_nodes"] == 311094);
}

TEST_CASE("A patient's coarse heart is tuned to the tutorial's velocities",
          "[data][patient][slow]") {
  Shell const shell;
  shell.succeed("kordis-fibers -o fibers.vtu " + heart("geo2_198k.msh"));
  shell.write("c.toml",
              "[mesh]\nfile='fibers.vtu'\n[tissue]\nvelocity_mm_per_ms=[0.7,0.5]\n[solver]\n"
              "precision='float'\ndt_ms=0.025\nend_ms=260\n[[stimulus]]\napicobasal=[0,0.1]\n");
  auto const summary = shell.succeed("kordis-monodomain c.toml -o out", most_ranks);
  CHECK(summary["tuning"][0]["reached_mm_per_ms"][0] == Approx(0.7).epsilon(0.005));
  CHECK(summary["tuning"][0]["reached_mm_per_ms"][1] == Approx(0.5).epsilon(0.005));
  CHECK(summary["activated_nodes"] == 44236);
}
