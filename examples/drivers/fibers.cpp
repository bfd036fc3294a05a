#include "driver.hpp"
#include "kordis/cases/fibers/atria.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "solvers.hpp"

namespace {

/// Four angles for all walls, and the same again for each wall alone.
class AngleOptions {
 public:
  void add_to(CLI::App& app) {
    for (auto const& angle : angles) {
      app.add_option(angle.option, given_[all][&angle - angles.data()], angle.meaning)
          ->default_str(std::to_string(std::lround(kordis::WallAngles().*angle.value)));
    }
    for (std::size_t wall = 0; wall < walls.size(); ++wall) {
      for (std::size_t k = 0; k < angles.size(); ++k) {
        app.add_option(std::string(angles[k].option) + walls[wall], given_[wall][k])
            ->group("Angles of one wall; the septum's epi is its right side, seen from the left");
      }
    }
  }

  void apply_to(kordis::FiberOptions& options) const {
    options.left = with_given(0, with_given(all, options.left));
    options.right = with_given(1, with_given(all, options.right));
    options.outflow = with_given(3, options.outflow);
    options.septum = with_given(2, kordis::FiberOptions{options.left, options.right}.septum);
  }

 private:
  using Member = double kordis::WallAngles::*;
  struct Angle {
    char const* option;
    Member value;
    char const* meaning;
  };
  static constexpr std::array walls{"-lv", "-rv", "-septum", "-outflow"};
  static constexpr std::size_t all = walls.size();
  static constexpr std::array<Angle, 4> angles{
      {{"--alpha-endo", &kordis::WallAngles::alpha_endo_deg,
        "Helix angle on the endocardium, in degrees"},
       {"--alpha-epi", &kordis::WallAngles::alpha_epi_deg, "Helix angle on the epicardium"},
       {"--beta-endo", &kordis::WallAngles::beta_endo_deg, "Sheet angle on the endocardium"},
       {"--beta-epi", &kordis::WallAngles::beta_epi_deg, "Sheet angle on the epicardium"}}};

  kordis::WallAngles with_given(std::size_t wall, kordis::WallAngles values) const {
    for (std::size_t k = 0; k < angles.size(); ++k) {
      values.*angles[k].value = given_[wall][k].value_or(values.*angles[k].value);
    }
    return values;
  }

  std::optional<double> given_[all + 1][angles.size()];
};

void add_point(CLI::App& app, char const* name, std::optional<kordis::Point>& point,
               char const* what) {
  app.add_option_function<std::vector<double>>(
         name,
         [&point](std::vector<double> const& p) {
           point = {p[0], p[1], p[2]};
         },
         what)
      ->expected(3)
      ->allow_extra_args(false)
      ->type_name("X Y Z");
}

/// The options of --rule piersanti, which takes few of the ventricles'.
class AtrialOptions {
 public:
  void add_to(CLI::App& app) {
    app_ = &app;
    auto const part = [&](char const* name, std::vector<std::string>& tags, char const* what) {
      app.add_option(name, tags, what)
          ->type_name("TAG|NAME[,...]")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->group(group);
    };
    part("--lpv", job_.left.first_veins, "The left pulmonary veins");
    part("--rpv", job_.left.second_veins, "The right pulmonary veins");
    part("--laa", job_.left.appendage, "The left appendage");
    part("--svc", job_.right.first_veins, "The superior caval vein");
    part("--ivc", job_.right.second_veins, "The inferior caval vein");
    part("--raa", job_.right.appendage, "The right appendage");
    part("--la", job_.left.volumes, "The volumes of the left atrium");
    part("--ra", job_.right.volumes, "The volumes of the right atrium");
  }

  void refuse_those_of_others(bool is_atrial) const {
    for (auto const* option : app_->get_options()) {
      auto const name = option->get_name();
      bool is_ventricular = name.rfind("--alpha", 0) == 0 || name.rfind("--beta", 0) == 0;
      for (char const* one : {"--at", "--plot", "--base", "--epi", "--lv", "--rv", "--apex-surface",
                              "--av", "--pv", "--volumes", "--apex", "--septum-direction"})
        is_ventricular = is_ventricular || name == one;
      if (option->count() > 0 && (is_atrial ? is_ventricular : option->get_group() == group))
        throw kordis::InputError(name +
                                 (is_atrial ? " is for ventricles" : " is for --rule piersanti"));
    }
  }

  kordis::cases::AtrialFiberJob job(kordis::cases::FiberJob const& shared) const {
    kordis::cases::AtrialFiberJob all{
        shared.input, shared.output,  shared.units, job_.left,     job_.right,
        {},           shared.picture, shared.weld,  shared.refine, shared.tag_array};
    all.left.ring = shared.valves[0];
    all.right.ring = shared.valves[2];
    return all;
  }

 private:
  static constexpr char const* group =
      "Atria, with --rule piersanti and the rings --mv and --tv; found by name if left out";
  CLI::App* app_ = nullptr;
  kordis::cases::AtrialFiberJob job_;
};

}  // namespace

int main(int argc, char** argv) {
  kordis::cases::FiberJob job;
  AngleOptions angles;
  AtrialOptions atria;
  std::string place = "cells";
  std::string rule = "blend";
  std::map<std::string, kordis::FiberRule> const rules{
      {"blend", kordis::FiberRule::blend},
      {"bayer", kordis::FiberRule::bayer},
      {"doste", kordis::FiberRule::doste},
      {"thresholds", kordis::FiberRule::thresholds}};
  std::string solver = driver::default_solver;
  std::string muelu_xml;
  kordis::SolverOptions solving;
  driver::Program program;
  program.name = "kordis-fibers";
  program.purpose = "Compute rule-based muscle fibers on a mesh of ventricles or atria.";
  program.example =
      "mpirun -n 4 kordis-fibers heart.msh -o fibers.vtu --alpha-endo 70 --alpha-epi -50";
  program.add_options = [&](CLI::App& app) {
    app.add_option("mesh", job.input, "A Gmsh, VTK, XDMF, openCARP or TetGen mesh")->required();
    app.add_option(
           "-o,--output", job.output,
           "A .vtu or .xdmf file, in mm; or NAME.lon, for openCARP's mesh and fibers, in um")
        ->required();
    app.add_option("--units", job.units, "The mesh's unit (default mm; um for openCARP)")
        ->type_name("mm|um|cm|m");
    app.add_flag("--weld", job.weld, "Join points that lie on one another");
    app.add_option("--refine", job.refine, "Halve every edge this often first, on each rank")
        ->check(CLI::NonNegativeNumber);
    app.add_option("--at", place, "Where the frames are given")
        ->check(CLI::IsMember({"cells", "points"}))
        ->capture_default_str();
    app.add_option("--rule", rule, "How frames follow from the fields")
        ->check(CLI::IsMember({"blend", "bayer", "doste", "thresholds", "piersanti"}))
        ->capture_default_str();
    app.add_option("--picture", job.picture, "Draw the fibers")->type_name("FILE.png");
    app.add_option("--plot", job.plot, "Plot helix angle against depth, by the wall's shape")
        ->type_name("FILE.png");
    auto const surface = [&](char const* name, std::vector<std::string>& tags, char const* what) {
      app.add_option(name, tags, std::string(what) + "; found by name or shape if left out")
          ->type_name("TAG|NAME|FILE[,...]")
          ->delimiter(',')
          ->allow_extra_args(false);
    };
    surface("--base", job.base, "The base");
    surface("--epi", job.epi, "The epicardium");
    surface("--lv", job.lv, "The left endocardium");
    surface("--rv", job.rv, "The right endocardium");
    surface("--apex-surface", job.apex_surface, "A surface that is the apex, as in a slab");
    surface("--mv", job.valves[0], "For --rule doste, the mitral ring");
    surface("--av", job.valves[1], "The aortic ring");
    surface("--tv", job.valves[2], "The tricuspid ring");
    surface("--pv", job.valves[3], "The pulmonary ring");
    app.add_option("--volumes", job.volumes, "Keep to these volumes of the mesh")
        ->type_name("TAG|NAME[,...]")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--tag-array", job.tag_array, "The cell array that has the tags");
    add_point(app, "--apex", job.apex, "In the mesh's unit; found if left out");
    add_point(app, "--septum-direction", job.coordinates.septum_direction,
              "Where the rotational coordinate is 0; found if there are two ventricles");
    angles.add_to(app);
    atria.add_to(app);
    auto const number = [&](char const* name, auto& value, char const* what) {
      app.add_option(name, value, what)->capture_default_str();
    };
    number("--septum-threshold", job.fibers.septum_threshold_per_mm,
           "For --rule thresholds, per mm");
    number("--wall-threshold", job.fibers.wall_threshold_per_mm, "For --rule thresholds, per mm");
    app.add_option("--solver", solver, "Conjugate gradients with multigrid, or with Jacobi")
        ->check(CLI::IsMember({"muelu", "pcg", "pcg-csr"}))
        ->capture_default_str();
    app.add_option("--muelu-xml", muelu_xml, "A MueLu parameter list that overrides ours")
        ->check(CLI::ExistingFile);
    number("--tolerance", solving.tolerance, "Relative residual of each solve");
    number("--max-iterations", solving.max_iterations, "Limit for each solve");
  };
  program.files = [&] {
    auto files = files_of(job);
    files.emplace_back(muelu_xml);
    return files;
  };
  program.run = [&](driver::Context const& context) {
    atria.refuse_those_of_others(rule == "piersanti");
    if (rule == "piersanti") {
      return kordis::cases::run_atrial_fibers(context.exec, context.comm, atria.job(job),
                                              driver::make_solver(solver, solving, muelu_xml),
                                              context.reporter);
    }
    job.at_points = place == "points";
    job.fibers.rule = rules.at(rule);
    if (rule == "doste") job.fibers.right = kordis::doste_options().right;
    angles.apply_to(job.fibers);
    return kordis::cases::run_fibers(context.exec, context.comm, job,
                                     driver::make_solver(solver, solving, muelu_xml),
                                     context.reporter);
  };
  return driver::main(argc, argv, program);
}
