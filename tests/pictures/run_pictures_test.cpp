#include "kordis/mesh/generate.hpp"
#include "pictures/reading.hpp"

TEST_CASE("A run shows one voxel of scar, and the rest behind it", "[drivers][pictures]") {
  Shell const shell;
  shell.write("case.toml", R"(
mesh = { box_mm = [20, 4], spacing_mm = 0.5 }
tissue = { model = "ms03", sigma_S_per_m = 0.5 }
solver = { diffusion = "fd", dt_ms = 0.05, end_ms = 40 }
probes = { behind = [15, 2] }
[[region]]
box_mm = [[10, 0], [10.5, 4]]
conducting = false
[[stimulus]]
box_mm = [[0, 0], [2, 4]]
)");
  shell.succeed("kordis-monodomain case.toml -o out", most_ranks);
  // The sheet starts at the pixel (90, 50), and has 55 pixels for each mm.
  Picture::Box const sheet{/*left=*/95, /*top=*/55, /*right=*/1185, /*bottom=*/265};
  Picture const times(shell / "out/activation.png"), voltage(shell / "out/voltage.png");
  CHECK((times.find(is_scar, sheet).x - 90) / 55 == Near(10.25, 0.05));
  CHECK((times.find(is_silent, sheet).x - 90) / 55 == Near(15.2, 0.05));
  CHECK((voltage.find(is_resting, sheet).x - 90) / 55 == Near(15.2, 0.05));
  CHECK(Print(shell / "out/probes.png").has("V at behind (mV)", kordis::detail::large_text));
}

TEST_CASE("A heart whose surfaces were given by tag is labelled", "[drivers][pictures]") {
  Shell const shell;
  auto mesh = kordis::make_biventricle(4);
  for (auto& entry : mesh.surfaces) entry.second.name = "";
  save_mesh(shell / "heart.vtu", mesh);
  shell.succeed(
      "kordis-fibers heart.vtu -o fibers.vtu --base 1 --epi 2 --lv 3 --rv 4 --picture fibers.png");
  shell.write("case.toml", R"(
mesh = { file = "fibers.vtu" }
tissue = { model = "ms03", sigma_S_per_m = 2 }
solver = { dt_ms = 0.05, end_ms = 5 }
[[stimulus]]
surfaces = "3"
)");
  shell.succeed("kordis-monodomain case.toml -o out");
  for (char const* file : {"fibers.png", "out/activation.png"}) {
    Print const words(shell / file);
    CHECK(words.find("RV").size() == 3);
    CHECK(words.has("20 mm"));
  }
}
