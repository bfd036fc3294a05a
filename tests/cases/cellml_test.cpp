#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "support/drivers.hpp"

namespace {

/// A shell with a cache of its own, and a Python that counts its runs.
class Loading : public Shell {
 public:
  Loading() {
    script("python",
           "echo run >>\"$(dirname \"$0\")/generated.txt\"\nexec " + python() + " \"$@\"");
  }

  static std::string python() {
    char const* const given = std::getenv("KORDIS_CELLML_PYTHON");
    return quoted(given != nullptr ? given : "python3");
  }

  bool has_myokit() const {
    if (run(python() + " -c 'import myokit'").status == 0) return true;
    WARN("skipped, as Python lacks Myokit");
    return false;
  }

  void script(std::string const& name, std::string const& lines) const {
    fs::permissions(write(name, "#!/bin/sh\n" + lines + "\n"), fs::perms::owner_all);
  }

  /// How many names in the cache start so.
  int cached(std::string const& name) const {
    int count = 0;
    for (auto const& item : fs::recursive_directory_iterator(*this / "cache"))
      count += item.path().filename().string().rfind(name, 0) == 0 ? 1 : 0;
    return count;
  }
};

std::string const with_tools = "env KORDIS_CACHE_DIR=cache KORDIS_CELLML_PYTHON=./python ";
std::string const without_tools = with_tools + "KORDIS_CELLML_PYTHON=absent KORDIS_CXX=absent ";

std::string model_text(std::string const& name) {
  return content_of(source_file("tests/cellml/models/" + name));
}

std::string tissue_case(std::string const& model, std::string const& more = "") {
  return "[mesh]\nbox_mm=[2,1,1]\nspacing_mm=0.5\n[solver]\nend_ms=10\ndt_ms=0.01\n"
         "[probes]\np=[0,0,0]\nq=[2,0,0]\n[tissue]\nmodel='''" +
         model + "'''\n" + more;
}

/// The voltage of passive.cellml, which falls from -70 to -80 mV with a time constant of 10 ms.
double passive_mV(double t_ms) { return -80 + 10 * std::exp(-t_ms / 10); }

}  // namespace

TEST_CASE("A CellML file is compiled once, and known by its content wherever it lies",
          "[drivers][cellml]") {
  Loading const shell;
  if (!shell.has_myokit()) return;
  std::string const odd = "-a \"b\" $(c) `d`;*.cellml";
  shell.write(odd, model_text("passive.cellml"));
  shell.write("c.toml", tissue_case(odd, "[checkpoint]\ntimes_ms=[5]\n"));
  auto const first = shell.run(with_tools + "kordis-monodomain c.toml -o out", most_ranks);
  INFO(first.err);
  REQUIRE(first.status == 0);
  CHECK(content_of(shell / "generated.txt") == "run\n");
  CHECK(shell.cached("double.so") == 1);
  CHECK(shell.cached("draft") == 0);
  CHECK(csv_column(shell / "out/probes.csv", "p").back() == Near(passive_mV(10), 0.004));
  auto const name = Json::read(shell / "out/summary.json")["model"];
  CHECK_THAT(name.get<std::string>(), Says("passive@"));

  fs::create_directory(shell / "elsewhere");
  fs::rename(shell / odd, shell / "elsewhere/Copy.CellML");
  auto const cell = shell.succeed(without_tools +
                                  "kordis-cell --model elsewhere/Copy.CellML --parameter g=10 "
                                  "--bcl 100 --save-state s.json");
  CHECK(cell["model"] == name);
  CHECK(cell["rest_mV"].number() == Near(passive_mV(20), 0.004));
  CHECK_THAT(cell["run"]["inputs"].dump(), Says("Copy.CellML"));

  shell.write("elsewhere/c.toml", tissue_case("Copy.CellML"));
  shell.succeed(without_tools +
                "kordis-monodomain elsewhere/c.toml -o on --from out/checkpoint-5ms.kordis");
  CHECK(csv_column(shell / "on/probes.csv", "p").back() ==
        Near(csv_column(shell / "out/probes.csv", "p").back(), 1e-6));

  shell.write("elsewhere/Copy.CellML",
              replaced(model_text("passive.cellml"), "\"-0.08\"", "\"-0.09\""));
  shell.fail(with_tools + "kordis-cell --model elsewhere/Copy.CellML --initial-state s.json", 2,
             "is a state of " + name.dump() + ", not of passive@");
  shell.fail(
      without_tools + "kordis-monodomain elsewhere/c.toml -o no --from out/checkpoint-5ms.kordis",
      2, "is of another cell model");
}

TEST_CASE("A CellML file that cannot be loaded says why, and what to install",
          "[drivers][cellml]") {
  Loading const shell;
  std::string const cell = "kordis-cell --model ";
  shell.write("p.cellml", model_text("passive.cellml"));
  shell.write("cut.cellml", "<model>\n<component>\n</model>");
  shell.write("imported.cellml", model_text("imported.cellml"));
  shell.fail(with_tools + cell + "none.cellml", 2, "none.cellml: cannot open");
  shell.fail(with_tools + cell + "cut.cellml", 2, "cut.cellml:3: is not XML");
  shell.fail(with_tools + cell + "imported.cellml", 2,
             "imports: parts/channel.cellml: cannot open");
  shell.fail(without_tools + cell + "p.cellml", 2, "needs Python 3.11 or later with Myokit");
  shell.fail(with_tools + "KORDIS_CACHE_DIR=p.cellml " + cell + "p.cellml", 2,
             "Set KORDIS_CACHE_DIR to another folder");
  if (!shell.has_myokit()) return;

  shell.script("bare", "exec " + Loading::python() + " -S \"$@\"");
  shell.fail(with_tools + "KORDIS_CELLML_PYTHON=./bare " + cell + "p.cellml", 2, "pip install -r");
  shell.write("p.cellml.options", "--voltage nothing\n");
  shell.write("c.toml", tissue_case("p.cellml"));
  shell.fail(with_tools + "kordis-monodomain c.toml -o out", 2, "nothing", most_ranks);
  CHECK(content_of(shell / "generated.txt") == "run\n");
  fs::remove(shell / "p.cellml.options");

  shell.fail(with_tools + "KORDIS_CXX=absent " + cell + "p.cellml", 2, "needs the C++ compiler");
  shell.script("broken", "for last; do :; done\necho half >\"$last\"\necho no room >&2\nexit 1");
  shell.fail(with_tools + "KORDIS_CXX=./broken " + cell + "p.cellml", 1, "no room");
  CHECK_FALSE(shell.cached("double.so") > shell.cached("double.so.failed"));
  CHECK(shell.cached("draft") == 0);
}

TEST_CASE("A factor on ICaL scales all that passes a CellML file's channel", "[drivers][cellml]") {
  Loading const shell;
  if (!shell.has_myokit()) return;
  // The leak is split into two equal currents, and is halved only if both are.
  auto model = replaced(model_text("passive.cellml"), "<ci>i_leak</ci><ci>pulse</ci>",
                        "<ci>i_leak</ci><ci>i_CaK</ci><ci>pulse</ci>");
  model = replaced(model, R"(<variable name="i_total")",
                   R"(<variable name="i_CaK" units="nA"/><variable name="i_total")");
  model = replaced(model, "<!-- i_leak = g * (U - E) -->",
                   "<apply><eq/><ci>i_CaK</ci><apply><times/><ci>g</ci>"
                   "<apply><minus/><ci>U</ci><ci>E</ci></apply></apply></apply>");
  shell.write("m.cellml", replaced(model, "i_leak", "I_Ca"));
  shell.write("d.csv", "drug,current,ic50\na,Cav1.2,2\n");
  auto const halved = Near(passive_mV(10), 0.004);

  std::string const cell = with_tools + "kordis-cell --model m.cellml --bcl 100 ";
  CHECK(shell.succeed(cell + "--scale ICaL=0.5")["rest_mV"] == halved);
  CHECK(shell.succeed(cell + "--drug-table d.csv --drug a --dose 2")["rest_mV"] == halved);
  shell.fail(cell + "--scale ICaL=0.5 --scale I_Ca=0.5", 2, "are one current");

  shell.write("p.csv", "ICaL,ICaL_ic50,drug,dose\n0.5,,,\n,2,,2\n,,a,2\n");
  shell.succeed(cell + "--population p.csv --drug-table d.csv -o r.csv");
  auto const rests = csv_column(shell / "r.csv", "rest_mV");
  REQUIRE(rests.size() == 3);
  for (double const rest : rests) CHECK(rest == halved);

  for (std::string const place : {"", "box_mm=[[-1,-1,-1],[3,3,3]]"}) {
    shell.write("c.toml", tissue_case("m.cellml", "[[modifier]]\nscale={ICaL=0.5}\n" + place));
    shell.succeed(with_tools + "kordis-monodomain c.toml -o out");
    CHECK(csv_column(shell / "out/probes.csv", "p").back() == halved);
  }
}

TEST_CASE("Imports count as content, and line ends and comments do not",
          "[drivers][cellml][slow]") {
  Loading const shell;
  if (!shell.has_myokit()) return;
  fs::create_directory(shell / "my parts");
  shell.write("m.cellml", replaced(model_text("imported.cellml"), "parts/", "my%20parts/"));
  auto const name_with = [&](std::string const& channel) {
    shell.write("my parts/channel.cellml", channel);
    return shell.succeed(with_tools + "kordis-cell --model m.cellml --bcl 50")["model"];
  };
  std::string const channel = model_text("parts/channel.cellml");
  shell.write("my parts/chain.cellml", model_text("parts/chain.cellml"));
  auto const name = name_with(channel);
  CHECK(name_with("\xEF\xBB\xBF" + replaced(channel, "\n", "\r\n") + "<!-- seen -->") == name);
  CHECK_FALSE(name_with(replaced(channel, "initial_value=\"0.", "initial_value=\"0.0")) == name);
}

TEST_CASE("Float, other methods and a second file are loaded as a run needs them",
          "[drivers][cellml][slow]") {
  Loading const shell;
  if (!shell.has_myokit()) return;
  shell.write("a.cellml", model_text("passive.cellml"));
  shell.write("b.cellml", replaced(replaced(model_text("passive.cellml"), "\"-0.08\"", "\"-0.09\""),
                                   "Ca_i", "pool"));
  std::string const cell = with_tools + "kordis-cell --model a.cellml --bcl 100 --dt 0.1 ";
  CHECK(shell.succeed(cell + "--method grl2")["rest_mV"].number() == Near(passive_mV(10), 1e-5));
  CHECK(shell.cached("float") == 0);
  CHECK(shell.succeed(cell + "--precision float")["rest_mV"].number() ==
        Near(passive_mV(10), 0.03));
  CHECK(shell.cached("float") == 1);

  shell.write("c.toml", tissue_case("a.cellml",
                                    "sigma_S_per_m=1e-9\n[[region]]\nname='b'\nmodel='b.cellml'\n"
                                    "box_mm=[[1.2,-1,-1],[3,2,2]]\n"));
  shell.succeed(with_tools + "kordis-monodomain c.toml -o out");
  CHECK(csv_column(shell / "out/probes.csv", "p").back() == Near(passive_mV(10), 0.004));
  CHECK(csv_column(shell / "out/probes.csv", "q").back() == Near(-90 + 20 / std::exp(1), 0.008));
}
