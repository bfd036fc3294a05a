#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

TEST_CASE("A torso's organs set the current that a plane wave drives through a bar", "[eikonal]") {
  Shell const shell;
  auto bar = kordis::make_slab({70, 2, 2}, 1);
  for (auto& p : bar.points) p[0] -= 30;
  bar.tet_tags.assign(bar.tets.size(), 4);
  bar.volume_names = {{4, "muscle"}};
  save_mesh(shell / "bar.vtu", bar);
  shell.write("case.toml",
              "mesh = { box_mm = [10, 2, 2], spacing_mm = 0.4 }\ntissue = { model = 'ms03', "
              "sigma_S_per_m = 1 }\n"
              "stimulus.box_mm = [[0, 0, 0], [2, 2, 2]]\nsolver.end_ms = 8\nprobes = { a = [0, 1, "
              "1], b = [10, 1, 1] }\n"
              "electrodes = { behind = [-31, 1, 1], ahead = [40, 1, 1] }\noutput.pictures = false\n"
              "[ecg]\ntorso = 'bar.vtu'\norgans.muscle = 0.5\nintracellular_S_per_m = "
              "0.1\nbipolar.along = ['ahead', 'behind']\n");
  for (std::string const driver : {"kordis-monodomain", "kordis-eikonal"}) {
    shell.succeed(driver + " case.toml -o out", most_ranks);
    double const across_mV = csv_column(shell / "out/probes.csv", "a").at(12) -
                             csv_column(shell / "out/probes.csv", "b").at(12);
    CHECK(across_mV > 50);
    CHECK(csv_column(shell / "out/ecg.csv", "along").at(12) ==
          Approx(0.1 / 0.5 * across_mV).epsilon(0.01));
  }
  shell.fail("kordis-eikonal case.toml -o out --set ecg.organs.lung=1", 2, "lung");
  shell.fail("kordis-eikonal case.toml -o out --set mesh.box_mm=[10,2,4]", 2, "lie outside");
}
