#include <random>

#include "kordis/io/mesh_file.hpp"
#include "kordis/mesh/generate.hpp"
#include "support/drivers.hpp"

namespace {

std::string const paced =
    "[[stimulus]]\nbox_mm=[[0],[1.5,9,9]]\n[probes]\na=[5]\nb=[15]\n[mesh]\nbox_mm=[20]\n"
    "spacing_mm=0.2\n";
std::string const cable = paced + "[solver]\nend_ms=500\n[tissue]\nsigma_S_per_m=0.1334\n";
std::string const tuned = paced + "[solver]\nend_ms=70\n[tissue]\nvelocity_mm_per_ms=0.6\n";
std::string const everywhere = "[[region]]\nbox_mm=[[-1],[21]]\n";

class Study : public Shell {
 public:
  Json of(std::string const& content, std::string const& options = "", int ranks = 1) const {
    write("c.toml", content);
    return succeed("kordis-monodomain c.toml -o out " + options, ranks);
  }
  std::string warnings() const { return content_of(*this / "err.txt"); }
  std::string warnings_of(std::string const& content) const {
    of(content, "--set solver.end_ms=0.1");
    return warnings();
  }
  void refuses(std::string const& content, std::string const& message) const {
    write("c.toml", content);
    fail("kordis-monodomain c.toml -o out", 2, message);
  }
  std::vector<double> map(std::string const& name) const {
    return load_mesh(*this / "out/activation.vtu").point_data.at(name).values;
  }

  /// A bar of 10 mm with the array "LGE" = x / 10, and "zone" = 1 or 3 either side of 5 mm.
  void write_bar(bool in_tets) const {
    kordis::io::MeshData bar{kordis::make_slab({10, 0.5, 0.5}, 0.25)};
    std::vector<double> x;
    for (auto const& p : bar.mesh.points) x.push_back(p[0]);
    if (in_tets) {
      x.clear();
      for (auto const& tet : bar.mesh.tets) {
        x.push_back(0);
        for (auto const v : tet) x.back() += bar.mesh.points[v][0] / 4;
      }
    }
    auto& arrays = in_tets ? bar.cell_data : bar.point_data;
    arrays["zone"].is_integer = true;
    for (double const one : x) {
      arrays["LGE"].values.push_back(one / 10);
      arrays["zone"].values.push_back(one < 5 ? 1 : 3);
      arrays["patchy"].values.push_back(one < 5 ? std::nan("") : one);
    }
    kordis::io::write_mesh(*this / "bar.vtu", bar);
  }
};

std::string const bar =
    "[mesh]\nfile='bar.vtu'\n[tissue]\nsigma_S_per_m=0.2\n[solver]\nend_ms=25\n[[stimulus]]\n"
    "box_mm=[[0],[1.5,9,9]]\n[probes]\na=[3,0.25,0.25]\nb=[9,0.25,0.25]\n";

double apd(Json const& summary, char const* probe = "b") {
  return summary["probes"][probe]["apd_ms"][0].number();
}
double delay(Json const& summary) {
  return summary["probes"]["b"]["activation_ms"].number() -
         summary["probes"]["a"]["activation_ms"].number();
}

}  // namespace

TEST_CASE("A drug reaches every region, whatever its cells", "[study]") {
  Study const study;
  std::string const drug =
      std::string("[[modifier]]\nscale={IKr=0.5}\n") + GENERATE("", "box_mm=[[-1],[21]]\n");
  CHECK(apd(study.of(cable + everywhere + "scale={IKr=0.3}\n" + drug), "a") == Near(329.3, 0.05));
  CHECK_THAT(study.warnings(), !Says("warning"));
  for (std::string const model : {"tp06-m", "ord-endo-tissue"}) {
    auto const layer = cable + everywhere + "model='" + model + "'\n";
    CHECK(apd(study.of(layer + drug)) == Near(apd(study.of(layer + "scale={IKr=0.5}\n")), 1e-6));
  }
}

TEST_CASE("A region that hides a scaling, or replaces a layer, is warned of", "[study]") {
  Study const study;
  auto const blocked = cable + "scale={IKr=0.5}\n" + everywhere;
  CHECK_THAT(study.warnings_of(blocked + "name='bz'\nscale={ikr=0.3}\n"),
             Says("c.toml:14: bz hides the tissue's scale.IKr = 0.5"));
  CHECK_THAT(study.warnings_of(blocked + "name='bz'\nscale={IKr=0.3}\n"),
             Says("c.toml:14: bz hides the tissue's scale.IKr = 0.5"));
  CHECK_THAT(study.warnings_of(blocked + "model='ord-endo-tissue'\n"),
             Says("hides the tissue's scale.IKr = 0.5"));
  CHECK_THAT(study.warnings_of(blocked + "model='tp06-m'\nscale={IKs=0.3}\n"), !Says("warning"));

  std::string const layer = "[[region]]\nname='M'\nbox_mm=[[0],[10]]\nmodel='tp06-m'\n";
  std::string const zone = "[[region]]\nname='bz'\nscale={IKr=0.9}\n";
  CHECK_THAT(study.warnings_of(cable + layer + zone + "box_mm=[[8],[20]]\n"),
             Says("bz replaces cells of M with its own of tp06-epi, which lose the model tp06-m"));
  CHECK_THAT(study.warnings_of(cable + zone + "box_mm=[[8],[20]]\n" + layer),
             Says("which lose the scale.IKr = 0.9"));
  CHECK_THAT(study.warnings_of(cable + layer + zone + "box_mm=[[10],[20]]\n"), !Says("warning"));
}

TEST_CASE("Tuning cancels a scaling of the tissue, but not a modifier", "[study]") {
  Study const study;
  double const control = delay(study.of(tuned + "scale={IKr=0.5}\n"));
  CHECK_THAT(study.warnings(), !Says("cancels"));
  CHECK(delay(study.of(tuned + "scale={INa=0.4}\n")) == Approx(control).epsilon(0.01));
  CHECK_THAT(study.warnings(), Says("tuning cancels what scale.INa = 0.4 would do"));
  CHECK_THAT(study.warnings_of(tuned + "parameters={Ko=9}\n"), Says("cancels what parameters.Ko"));
  std::string const drug = "[[modifier]]\nscale={INa=0.4}\n";
  CHECK(1 - control / delay(study.of(tuned + drug)) == Near(0.28, 0.015));
  CHECK_THAT(study.warnings(), !Says("cancels"));
}

TEST_CASE("A modifier that is everywhere acts on prepacing, and another says that it does not",
          "[study]") {
  Study const study;
  auto const prepaced = cable + "prepace={beats=2, bcl_ms=500}\n";
  CHECK(apd(study.of(prepaced + "[[modifier]]\nscale={ICaL=0.5}\n")) ==
        apd(study.of(prepaced + "scale={ICaL=0.5}\n")));
  CHECK_THAT(study.warnings_of(prepaced + "[[modifier]]\nscale={ICaL=0.5}\nbox_mm=[[0],[5]]\n"),
             Says("prepaced without modifier 1"));
}

TEST_CASE("Factors, IC50s and conductivities compose", "[study]") {
  Study const study;
  std::mt19937 random(GENERATE(1, 2));
  auto const draw = [&] { return std::round(500 + 500 * (random() / 4.3e9)) / 1000; };
  auto const spelt = [](double x) { return nlohmann::json(x).dump(); };
  double const a = draw();
  double const b = draw();
  double const dose = draw();
  auto const base = paced + "[solver]\nend_ms=60\n";
  double const together =
      delay(study.of(base + "[tissue]\nsigma_S_per_m=" + spelt(0.4 * a * b) +
                     "\nscale={INa=" + spelt(a / (1 + std::pow(dose / 2, 1.5))) + "}\n"));
  auto const apart = study.of(
      base + "[tissue]\nsigma_S_per_m=0.4\n[[modifier]]\nscale={i_Na=" + spelt(a) +
          "}\nsigma_scale=" + spelt(b) +
          "\n[[modifier]]\nbox_mm=[[-1],[21]]\nic50={INa=2}\nhill={INa=1.5}\ndose=" + spelt(dose) +
          "\nsigma_scale=[" + spelt(a) + ", 0.9]\n",
      "", most_ranks);
  CHECK(delay(apart) == Near(together, 1e-9));
  CHECK(apart["modifiers"][1]["cells"] == 101);
}

TEST_CASE("A table of drugs blocks what its IC50s would", "[study]") {
  Study const study;
  study.write("drugs.csv", "drug,current,ic50,hill\nA,INa,2,1.5\nA,INaL,1,1\nB,INa,9,1\n");
  auto const modifier = paced + "[solver]\nend_ms=60\n[[modifier]]\ndose=2\n";
  double const by_factor =
      delay(study.of(paced + "[solver]\nend_ms=60\n[tissue]\nscale={INa=0.5}\n"));
  CHECK(delay(study.of(modifier + "drug_table='drugs.csv'\ndrug='a'\n", "", most_ranks)) ==
        Near(by_factor, 1e-9));
  CHECK_THAT(study.warnings(), Says("leaves out INaL in the cells of tp06-epi"));
  study.refuses(modifier + "drug_table='drugs.csv'\ndrug='C'\n", "unknown drug 'C'");
}

TEST_CASE("A graded conductivity delays a wave by the integral of its slowness", "[study]") {
  Study const study;
  std::string const fine =
      "--set mesh.spacing_mm=0.05 --set solver.end_ms=45 --set solver.dt_ms=0.005";
  double const control = delay(study.of(cable, fine));
  auto const graded = [&](std::string const& ends) {
    return delay(
        study.of(cable + "[[modifier]]\nsigma_scale=4\ngrade={by='x', " + ends + "}\n", fine));
  };
  // The velocity goes as the root of 1 + 3 s, and the mean of its inverse is 2 / 3. A gradient also
  // adds a drift, which cancels between the two directions.
  CHECK((graded("from=5, to=15") + graded("from=15, to=5")) / 2 / control ==
        Approx(2.0 / 3).epsilon(0.005));
}

TEST_CASE("An array of the mesh grades and places a modifier as its coordinate would", "[study]") {
  Study const study;
  bool const in_tets = GENERATE(false, true);
  std::string const scheme = GENERATE("fem-explicit", "fv");
  study.write_bar(in_tets);
  auto const with = [&](std::string const& how, int ranks) {
    return study.of(bar +
                        "[[region]]\nbox_mm=[[9.5],[10,1,1]]\nconducting=false\n[[region]]\nbox_mm="
                        "[[6],[8,1,1]]\n"
                        "model='tp06-m'\n[[modifier]]\nscale={INa=0.5}\nsigma_scale=0.7\n" +
                        how,
                    "--set solver.diffusion=" + scheme, ranks);
  };
  auto const by_x = with("grade={by='x', from=2, to=8}\n", 1);
  auto const by_array = with("grade={by='lge', from=0.2, to=0.8}\n", most_ranks);
  CHECK(delay(by_array) == Approx(delay(by_x)).epsilon(in_tets && scheme != "fv" ? 1e-3 : 1e-6));
  CHECK(by_array["modifiers"][0]["mean_strength"].number() == Near(4.5 / 7.5, 0.02));
  auto const by_box = with("box_mm=[[5],[10,1,1]]\n", 1);
  CHECK(delay(with("ranges={LGE=[0.5, 1]}\n", most_ranks)) == Approx(delay(by_box)).epsilon(1e-6));
  CHECK(delay(by_box) > 1.02 * delay(with("ranges={zone=[2, 2]}\n", 1)));
  CHECK_THAT(study.warnings(), Says("modifier 1 reaches no cell"));
}

TEST_CASE("A modifier's mistakes are named", "[study]") {
  Study const study;
  auto const modifier = cable + "[[modifier]]\n";
  study.refuses(modifier + "scale={IKR2=0.5}\n", "c.toml:13: unknown current 'IKR2'; did you mean");
  study.refuses(modifier + "ic50={IKr=1}\n", "modifier.dose is missing");
  study.refuses(modifier + "scale={IKr=1}\ndose=1\n", "c.toml:15: modifier.dose needs ic50");
  study.refuses(modifier + "ic50={IKr=1}\nhill={IKs=1}\ndose=1\n", "has IKs, and ic50 has not");
  study.refuses(modifier + "sigma_scale=0\n", "conducting = false makes scar");
  study.refuses(modifier + "box_mm=[[0],[1]]\n", "needs scale, sigma_scale");
  study.refuses(modifier + "sigma_scale=2\ngrade={by='LGE', from=0, to=1}\n", "need mesh.file");
  study.write_bar(false);
  auto const on_bar = bar + "[[modifier]]\nscale={INa=0.5}\n";
  study.refuses(on_bar + "ranges={LEG=[0, 1]}\n", "did you mean 'LGE'");
  study.refuses(on_bar + "grade={by='patchy', from=5, to=9}\n", "is NaN in part");
  study.refuses(on_bar + "sigma_scale=[1, 0.5]\n", "has no array 'fiber'");
  CHECK_THAT(study.warnings_of(cable + everywhere +
                               "model='lr91'\n[[modifier]]\nscale={IKr=0.5, INa=0.5}\n"),
             Says("leaves out IKr in the cells of lr91"));
  CHECK_THAT(study.warnings_of(modifier + "sigma_scale=0.02\n"), Says("coarse for modifier 1"));
}

TEST_CASE("Keys that do nothing are warned of", "[study]") {
  Study const study;
  auto const keys =
      paced + "[solver]\nend_ms=1\nmass='consistent'\ntolerance=1e-2\nlinear_solver='pcg'\n";
  auto const warnings =
      study.warnings_of(keys + "[ecg]\nbath_S_per_m=1\n" + everywhere + "fibrosis_seed=2\n");
  for (std::string const key : {"solver.mass", "solver.tolerance", "solver.linear_solver",
                                "ecg.bath_S_per_m", "region.fibrosis_seed"})
    CHECK_THAT(warnings, Says(key + " has no effect"));
  CHECK_THAT(study.warnings_of(keys + "diffusion='fem-cn'\n"), !Says("no effect"));
}

TEST_CASE("A stimulus in scar is said to be there", "[study]") {
  Study const study;
  std::string const scar = "[[region]]\nbox_mm=[[0],[3,1,1]]\nconducting=false\n";
  study.refuses(cable + scar, "c.toml:1: stimulus 0 lies in scar");
  study.write_bar(false);
  study.write("c.toml", bar + scar);
  study.fail("kordis-monodomain c.toml -o out --set solver.diffusion=fv", 2, "lies in scar",
             most_ranks);
}
