#include <numeric>

#include "kordis/io/mesh_file.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/views.hpp"

namespace {

std::vector<double> map_in(fs::path const& folder, char const* name = "activation_ms") {
  return load_mesh(folder / "activation.vtu").point_data.at(name).values;
}

/// A lead's extremes from one time to another.
struct Wave {
  double high = -HUGE_VAL;
  double low = HUGE_VAL;
  double high_ms = 0;

  Wave(fs::path const& folder, std::string const& lead, double from_ms, double to_ms) {
    auto const times = csv_column(folder / "ecg.csv", "time_ms");
    auto const values = csv_column(folder / "ecg.csv", lead);
    for (std::size_t k = 0; k < times.size(); ++k) {
      if (times[k] < from_ms || times[k] > to_ms) continue;
      REQUIRE(std::isfinite(values[k]));
      if (values[k] > high) high_ms = times[k] - from_ms;
      high = std::max(high, values[k]);
      low = std::min(low, values[k]);
    }
  }
};

double correlation(std::vector<double> a, std::vector<double> b) {
  REQUIRE(a.size() == b.size());
  for (auto* values : {&a, &b}) {
    double const mean =
        std::accumulate(values->begin(), values->end(), 0.0) / static_cast<double>(a.size());
    for (double& value : *values) value -= mean;
  }
  auto const product = [](auto const& x, auto const& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  return product(a, b) / std::sqrt(product(a, a) * product(b, b));
}

std::string const sinus =
    example_case("sinus.toml") + " --set mesh.file=fibers.vtu --set output.pictures=false ";

void make_small_heart(Shell const& shell) {
  shell.succeed("kordis-mesh make biventricle --size 4 -o heart.vtu");
  shell.succeed("kordis-fibers heart.vtu -o fibers.vtu");
}

}  // namespace

TEST_CASE("A sinus beat is the same on any ranks, and with stored lead fields", "[eikonal]") {
  Shell const shell;
  make_small_heart(shell);
  std::string const run =
      "kordis-eikonal " + sinus + "--set ecg.torso_edge_mm=20 --set purkinje.block=left ";
  auto const alone = shell.succeed(run + "-o alone");
  CHECK(alone["activated_nodes"] == alone["points"]);
  CHECK(alone["seconds"]["solve"] > 0);
  shell.succeed(run + "-o shared", most_ranks);
  CHECK(largest_difference(map_in(shell / "shared"), map_in(shell / "alone")) < 1e-8);
  auto const v5 = [&](char const* folder) { return csv_column(shell / folder / "ecg.csv", "V5"); };
  CHECK(largest_difference(v5("shared"), v5("alone")) < 1e-4);
  CHECK(Picture(shell / "alone/ecg.png")
            .find([](Picture::Colour c) { return c.red < 60; }, {0, 0, 1200, 600})
            .count > 1000);
  shell.succeed(run + "-o stored --set ecg.lead_fields=alone/lead_fields.vtu");
  CHECK(largest_difference(v5("stored"), v5("alone")) < 1e-9);

  // The file of version 1 has one tet, in which the fields of A and B are x and y.
  shell.write("old.toml",
              "mesh = { box_mm = [4, 2, 2], spacing_mm = 1 }\ntissue.velocity_mm_per_ms = 0.5\n"
              "stimulus.box_mm = [[0, 0, 0], [0, 2, 2]]\nsolver.end_ms = "
              "10\necg.intracellular_S_per_m = 0.1\n");
  shell.succeed(
      "kordis-eikonal old.toml -o old --set probes.a=[0,1,1] --set probes.b=[4,1,1] --set "
      "ecg.lead_fields=" +
      Shell::quoted(source_file("tests/cases/lead_fields_version_1.vtu")));
  double const across_mV = csv_column(shell / "old/probes.csv", "a").at(8) -
                           csv_column(shell / "old/probes.csv", "b").at(8);
  CHECK(csv_column(shell / "old/ecg.csv", "phi_A").at(8) ==
        Approx(0.1 * 4 * across_mV).epsilon(0.03));
  CHECK(csv_column(shell / "old/ecg.csv", "phi_B").at(8) == Near(0, 0.5));

  auto const scarred = shell.succeed(run +
                                     "-o scar --set eikonal.beat=none --set "
                                     "region.aha_segments=[7,13] --set region.conducting=false");
  CHECK(scarred["activated_nodes"] == alone["points"].number() - scarred["scar_nodes"].number());
  CHECK(scarred["scar_nodes"] > 50);
  shell.fail(run + "-o x --set purkinje.block=both", 2, "nothing activates");
  shell.fail(run + "-o x --set mesh.file=heart.vtu", 2, "kordis-fibers");
  shell.fail(run + "-o x --set ecg.lead_fields=heart.vtu", 2, "is no lead_fields.vtu");
}

TEST_CASE("A tree, or a file of times, starts a monodomain run", "[eikonal]") {
  Shell const shell;
  make_small_heart(shell);
  std::string const tissue =
      "mesh.file = 'fibers.vtu'\ntissue = { model = 'ms03', sigma_S_per_m = [3, 2] }\n"
      "solver = { end_ms = 90, dt_ms = 0.05, activation_threshold_mV = -30 }\noutput.pictures = "
      "false\n";
  shell.write("tree.toml", tissue + "[purkinje]\n");
  auto const eikonal = shell.succeed("kordis-eikonal tree.toml -o eikonal --set eikonal.beat=none");
  shell.succeed("kordis-monodomain tree.toml -o tree", most_ranks);
  auto const first_ms = percentile(map_in(shell / "tree"), 0);
  CHECK(first_ms == Near(eikonal["first_activation"]["time_ms"].number() + 1, 1));
  shell.write("times.toml", tissue + "stimulus.times = 'eikonal/activation.vtu'\n");
  shell.succeed("kordis-monodomain times.toml -o times");
  CHECK(correlation(map_in(shell / "times"), map_in(shell / "eikonal")) > 0.98);
}

TEST_CASE("Reaction-eikonal and the monodomain give one electrogram in a fine slab", "[eikonal]") {
  Shell const shell;
  shell.write(
      "slab.toml",
      "mesh = { box_mm = [16, 0.6, 0.6], spacing_mm = 0.15 }\ntissue.velocity_mm_per_ms = 0.6\n"
      "stimulus = { box_mm = [[0, 0, 0], [0.7, 1, 1]], amplitude_A_per_F = 150, duration_ms = 0.6 "
      "}\n"
      "solver = { end_ms = 400, dt_ms = 0.02 }\noutput.pictures = false\n"
      "electrodes = { near = [8, 0, 3], ahead = [24, 0, 0], behind = [-8, 0, 0] }\n"
      "ecg.bipolar.along = ['ahead', 'behind']\n");
  shell.succeed("kordis-monodomain slab.toml -o full --set solver.adaptive=true");
  for (std::string const beat : {"cells", "stored"}) {
    shell.succeed(
        "kordis-eikonal slab.toml -o fast --set stimulus.start_ms=0.5 --set eikonal.beat=" + beat);
    // Along the axis the sealed ends count most, where diffusion hurries the wave and its recovery.
    for (auto const& [lead, least] : {std::pair("phi_near", 0.99), std::pair("along", 0.97)}) {
      INFO(beat << " " << lead);
      CHECK(correlation(csv_column(shell / "full/ecg.csv", lead),
                        csv_column(shell / "fast/ecg.csv", lead)) > least);
    }
  }
}

TEST_CASE("The plain scheme gives fim-python's times on a patient's heart", "[data]") {
  Shell const shell;
  auto data = load_mesh(reference_data("hearts/geo2_55k.msh"));
  auto const frames = read_columns(reference_data("hearts/geo2_55k.frames.txt"), 6);
  auto& fiber = data.cell_data["fiber"] = {3, {}};
  for (std::size_t k = 0; k < 3 * frames[0].size(); ++k)
    fiber.values.push_back(frames[k % 3][k / 3]);
  kordis::io::write_mesh(shell / "heart.vtu", data);
  shell.write("first.vtx", "1\nintra\n0\n");
  shell.write(
      "case.toml",
      "mesh.file = 'heart.vtu'\ntissue.velocity_mm_per_ms = [0.6, 0.3]\n"
      "stimulus.vertices = 'first.vtx'\neikonal = { exact_sources = false, beat = 'none' }\n");
  shell.succeed("kordis-eikonal case.toml -o out", most_ranks);
  CHECK(largest_difference(map_in(shell / "out"),
                           read_columns(reference_data("hearts/geo2_55k.eikonal.txt"), 1)[0]) <
        1e-6);
}

TEST_CASE("Two real hearts in any pose give a normal ECG, and those of blocks and pacing",
          "[data]") {
  auto const [file, options] =
      GENERATE(std::pair("hearts/geo2_55k.msh", ""),
               std::pair("anatomy/rodero01_ventricles.vtu", " --base 5,6,7,8,15,16,17,18"));
  INFO(file);
  Shell const shell;
  auto heart = load_mesh(reference_data(file)).mesh;
  std::mt19937 random(7);
  auto const turn = random_rotation(random);
  for (auto& p : heart.points) p = point(rotated(turn, vec(p)));
  save_mesh(shell / "heart.vtu", heart);
  shell.succeed(std::string("kordis-fibers heart.vtu -o fibers.vtu") + options);
  auto const normal = shell.succeed("kordis-eikonal " + sinus + "-o normal");
  double const onset_ms = normal["ecg"]["onset_ms"].number();
  CHECK(normal["ecg"]["qrs_ms"] == Near(90, 20));
  CHECK(normal["ecg"]["axis_deg"] == Near(30, 60));
  CHECK(normal["breakthrough"]["time_ms"] == Near(onset_ms + 16, 9));
  CHECK(normal["last_epicardium"]["time_ms"] == Near(onset_ms + 79.5, 16.5));
  CHECK(normal["last_epicardium"]["apicobasal"] > 2.0 / 3);
  auto const qrs = [&](char const* folder, char const* lead) {
    return Wave(shell / folder, lead, onset_ms, onset_ms + 150);
  };
  CHECK(-qrs("normal", "V1").low > 3 * qrs("normal", "V1").high);
  CHECK(qrs("normal", "V6").high > -3 * qrs("normal", "V6").low);
  CHECK(qrs("normal", "V5").high == Near(1.55, 1.05));
  for (char const* lead : {"I", "II", "V5", "V6"}) {
    Wave const t(shell / "normal", lead, onset_ms + 150, 1000);
    CHECK((t.high > 0.1 && t.low > -0.04));
  }

  std::string const again =
      " --set ecg.lead_fields=normal/lead_fields.vtu --set solver.end_ms=230 ";
  auto const left =
      shell.succeed("kordis-eikonal " + sinus + again + "--set purkinje.block=left -o left");
  CHECK(left["ecg"]["qrs_ms"] > 120);
  CHECK(Wave(shell / "left", "V6", onset_ms + 30, onset_ms + 100).low > 0.3);
  shell.succeed("kordis-eikonal " + sinus + again + "--set purkinje.block=right -o right");
  CHECK((qrs("right", "V1").high > 0.8 && qrs("right", "V1").high_ms > 60));
  auto const paced = shell.succeed("kordis-eikonal " + example_case("resynchronisation.toml") +
                                   again + "--set mesh.file=fibers.vtu -o paced");
  CHECK(paced["ecg"]["qrs_ms"] < left["ecg"]["qrs_ms"].number() - 10);
}
