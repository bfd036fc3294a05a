#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

TEST_CASE("No comparison passes on a summary's NaN, or on a key that it lacks", "[drivers]") {
  Json const summary(nlohmann::json::parse(R"({"error": null, "small": 1e-9})"));
  CHECK(summary["small"] < 1e-8);
  CHECK_THROWS_WITH(summary["error"] < 1e-8, "summary.error is null");
  CHECK_THROWS(summary["error"] == summary["error"]);
  CHECK_THROWS(summary["eror"]);
}

TEST_CASE("Mesh to fibers to activation gives the same on one rank and two", "[drivers]") {
  Shell const shell;
  auto const made =
      shell.succeed("kordis-mesh make biventricle --size 1 --scale 0.2 -o coarse.vtu");
  auto const refined = shell.succeed("kordis-mesh refine coarse.vtu heart.msh");
  CHECK(refined["tets"] == 8 * made["tets"].get<int>());
  CHECK(shell.succeed("kordis-mesh info heart.msh --units cm")["volume_mm3"].number() ==
        Approx(1000 * made["volume_mm3"].number()));
  shell.write(
      "case.toml",
      "\xEF\xBB\xBF[mesh]\r\nfile = 'fibers.vtu'\r\n[tissue]\r\nsigma_S_per_m = [0.6, 0.3, 0.2]\r\n"
      "[solver]\r\nend_ms = 30\r\n[[stimulus]]\r\ncenter_mm = [0, 0, -13]\r\nradius_mm = 3\r\n"
      "[probes]\r\n'top \"left\"' = [5.5, 0, 0]\r\n");
  std::vector<std::vector<double>> times;
  for (int const ranks : {1, most_ranks}) {
    auto const fibers =
        shell.succeed("kordis-fibers heart.msh -o fibers.vtu --epi Epicardium --lv 3", ranks);
    CHECK(fibers["seconds"]["compute"].number() > 0);
    auto const summary = shell.succeed("kordis-monodomain case.toml -o out", ranks);
    CHECK(summary["ranks"] == ranks);
    CHECK(summary["activated_nodes"] == refined["points"]);
    CHECK(summary["probes"]["top \"left\""]["activation_ms"].number() > 10);
    auto const result = load_mesh(shell / "out/activation.vtu");
    CHECK(result.mesh.tets == load_mesh(shell / "heart.msh").mesh.tets);
    times.push_back(result.point_data.at("activation_ms").values);
  }
  CHECK(largest_difference(times.front(), times.back()) < 1e-6);
  Picture const map(shell / "out/activation.png");
  CHECK(map.size() == "1400 x 555");
  // The heart stands on its apex, where the wave starts.
  Picture::Box const front{/*left=*/20, /*top=*/45, /*right=*/460, /*bottom=*/485};
  auto const early = map.find(Picture::is_red, front);
  CHECK(early.count > 1000);
  CHECK(early.y > map.find(Picture::is_blue, front).y + 100);
}

TEST_CASE("Surfaces by name, by vertex list and by shape give the same fibers", "[drivers]") {
  Shell const shell;
  auto mesh = kordis::make_biventricle(4);
  save_mesh(shell / "tagged.msh", mesh);
  // A point that no tet uses comes first, so the lists' numbers are not the reader's.
  mesh.points.insert(mesh.points.begin(), {0, 0, 99});
  for (auto& tet : mesh.tets) {
    for (auto& v : tet) ++v;
  }
  for (auto const& [tag, surface] : std::exchange(mesh.surfaces, {})) {
    std::string list = tag == 1 ? std::to_string(3 * surface.triangles.size()) + "\nextra\n"
                                : "# r\xC3\xA9sum\xC3\xA9\r\n\r\n";
    for (auto const& [a, b, c] : surface.triangles)
      list += kordis::detail::text(a + 1, ", ", b + 1, "\r\n", c + 1, "\n");
    shell.write(kordis::detail::text("list ", tag, ".vtx"), list);
  }
  save_mesh(shell / "bare.vtu", mesh);
  std::string const lists =
      "bare.vtu --base 'list 1.vtx' --epi 'list 2.vtx' --lv 'list 3.vtx' --rv ";
  std::vector<std::vector<double>> fibers;
  for (auto const& input :
       {std::string("tagged.msh"), lists + "'list 4.vtx'", std::string("bare.vtu")}) {
    auto const summary =
        shell.succeed("kordis-fibers --at points --picture f.png --plot h.png -o f.vtu " + input);
    CHECK(summary["surfaces_found_from_shape"] == (input == "bare.vtu"));
    auto const result = load_mesh(shell / "f.vtu");
    CHECK(result.point_data.at("aha_segment").is_integer);
    fibers.push_back(result.point_data.at("fiber").values);
  }
  CHECK(largest_difference(fibers[0], fibers[1]) < 1e-8);
  // The rim has a few bevelled triangles, which the shape alone does not assign.
  std::vector<double> angles;
  for (std::size_t v = 0; v < fibers[0].size() / 3; ++v)
    angles.push_back(degrees_between(row(fibers[0], v), row(fibers[2], v)));
  CHECK(share_within(angles, 0.7) > 0.9);
  Picture const streaks(shell / "f.png");
  CHECK(streaks.size() == "1400 x 555");
  // Helix angles are negative, which is red, on the epicardium, and positive in the cavities.
  Picture::Box const front{/*left=*/20, /*top=*/45, /*right=*/460, /*bottom=*/485};
  Picture::Box const above{/*left=*/940, /*top=*/45, /*right=*/1380, /*bottom=*/485};
  CHECK(streaks.find(Picture::is_red, front).count > 1000);
  CHECK(streaks.find(Picture::is_blue, above).count > 1000);
  Picture const helix(shell / "h.png");
  CHECK(helix.size() == "1000 x 1075");
  auto const row_at = [&](int x) {
    return helix.find(Picture::is_curve, {x - 100, /*top=*/0, x + 100, /*bottom=*/260}).y;
  };
  CHECK(row_at(850) - row_at(220) > 60);
  shell.write("far.vtx", "1\n2\n99999\n");
  shell.fail("kordis-fibers -o f.vtu " + lists + "far.vtx", 2,
             "far.vtx:3: there is no point 99999");
  shell.write("short.vtx", "3\nintra\n1\n2\n");
  shell.fail("kordis-fibers -o f.vtu " + lists + "short.vtx", 2,
             "promises 3 points, but there are 2");
  shell.fail("kordis-fibers -o f.vtu " + lists + "'list 3.vtx'", 2,
             "two surfaces seem to be the same");
}

TEST_CASE("Mistakes end every rank with one clear message", "[drivers]") {
  int const ranks = GENERATE(1, +most_ranks);
  Shell const shell;
  shell.succeed("kordis-mesh make ventricle --size 3 -o lv.msh");
  auto const mesh = content_of(shell / "lv.msh");
  shell.write("cut.msh", mesh.substr(0, mesh.size() / 2));
  shell.write("unnamed.msh", replaced(mesh, "epicardium", "outside"));
  shell.fail("kordis-fibers absent.msh -o f.vtu", 2, "absent.msh: cannot open", ranks);
  shell.fail("kordis-fibers cut.msh -o f.vtu", 2, "truncated", ranks);
  shell.fail("kordis-fibers lv.msh -o f.vtu --rv 9", 2, "--rv: no surface has the tag or name '9'",
             ranks);
  shell.fail("kordis-fibers unnamed.msh -o f.vtu", 2, "give its tag with --epi", ranks);
  shell.fail("kordis-fibers lv.msh -o f.vtu --max-iterations 1", 1, "did not converge", ranks);
  shell.fail("kordis-fibers lv.msh -o f.vtu --colour", 2, "--colour", ranks);
  shell.fail("kordis-fibers lv.msh -o absent/f.vtu", 2, "cannot write", ranks);
  shell.fail("kordis-mesh info lv.msh --summary ./lv.msh", 2, "would overwrite", ranks);
  CHECK_FALSE(fs::exists(shell / "f.vtu"));

  std::string const small =
      "kordis-monodomain " + example_case("niederer.toml") + " -o out --set mesh.spacing_mm=1 ";
  shell.write("typo.toml", "[mesh]\nbox_mm = [1, 1, 1]\nspaceing_mm = 1\n");
  shell.fail("kordis-monodomain typo.toml -o out", 2,
             "typo.toml:3: [mesh]: unknown key 'spaceing_mm'; did you mean 'spacing_mm'?", ranks);
  shell.fail(small + "--set 'stimulus.box_mm=[[30,0,0],[31,1,1]]'", 2,
             "niederer.toml:21: the stimulus covers no node", ranks);
  shell.fail(small + "--set stimulus.0.amplitude_A_per_F=1e6", 1, "blew up at 0.01 ms", ranks);
}

TEST_CASE("Case files are checked key by key", "[drivers]") {
  Shell const shell;
  std::string const set = "kordis-monodomain " + example_case("niederer.toml") + " -o out --set ";
  shell.fail(set + "tissue.model=tp06-epy", 2, "did you mean 'tp06-epi'");
  shell.fail(set + "solver.dt=1", 2, "--set solver.dt=1: [solver]: unknown key 'dt'");
  shell.fail(set + "solvr.dt_ms=1", 2, "did you mean 'solver'");
  shell.fail(set + "solver.dt_ms=fast", 2, "solver.dt_ms must be a finite number");
  shell.fail(set + "'mesh.fiber=[0, 0, 0]'", 2, "mesh.fiber has zero length");
  shell.fail(set + "'tissue.sigma_S_per_m=[1, -1, 1]'", 2, "sigma_S_per_m must be positive");
  shell.fail(set + "mesh.spacing_mm=1e-5", 2, "limit");
  shell.fail(set + "stimulus.3.start_ms=1", 2, "there are 1 of [[stimulus]]");
  shell.write("broken.toml", "[mesh]\nbox_mm = [1, 1\nfile = \n");
  shell.fail("kordis-monodomain broken.toml -o out", 2, "broken.toml:3:");
}

TEST_CASE("Drivers describe themselves, and can be quiet", "[drivers]") {
  Shell const shell;
  for (std::string const name :
       {"kordis-mesh", "kordis-fibers", "kordis-cell", "kordis-monodomain"}) {
    CHECK_THAT(shell.run(name + " --help").out, Says("Example:") && Says("--summary"));
    CHECK_THAT(shell.run(name + " --version").out,
               Says("Kokkos") && Says("SIMD width") && Says("solver"));
    CHECK(shell.run(name).status == 2);
  }
  auto const quiet = shell.run("kordis-mesh make slab --size 1 -o slab.vtu --quiet");
  CHECK(quiet.status == 0);
  CHECK(quiet.out.empty());
}
