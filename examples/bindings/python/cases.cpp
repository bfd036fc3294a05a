// Meshes, fibers and whole runs.

#include "kordis/cases/eikonal/job.hpp"
#include "kordis/cases/fibers/atria.hpp"
#include "kordis/cases/fibers/job.hpp"
#include "kordis/cases/mesh/job.hpp"
#include "kordis/fibers/outflow_tracts.hpp"
#include "kordis/mesh/generate.hpp"
#include "models.hpp"
#include "native.hpp"

namespace binding {
namespace {

namespace cases = kordis::cases;
using Folder = std::optional<std::filesystem::path>;
using Names = std::map<std::string, std::vector<std::string>>;

/// What one call needs to speak and to be stopped. Warnings go to a list, as raising one may throw.
struct Call {
  Runtime running = runtime();
  kordis::Communicator comm;
  Interruption interruption;
  cases::Reporter reporter;

  explicit Call(nb::list const& warnings, std::optional<int> handle = {})
      : comm(communicator(handle)) {
    if (comm.rank() == 0)
      reporter.warning = [warnings](std::string const& words) {
        nb::list(warnings).append(nb::bytes(words.data(), words.size()));
      };
    reporter.should_stop = [this] { return interruption.has_come(); };
  }
  Call(Call const&) = delete;
  Call& operator=(Call const&) = delete;
};

cases::Offerings<Exec> offerings() {
  return {driver::models(),
          [](auto const& name, auto const& options) { return solver_named(name, options); }};
}

std::string json_of(cases::Summary const& summary) {
  return summary.dump(-1, ' ', false, cases::Summary::error_handler_t::replace);
}

nb::dict columns_of(cases::Traces traces) {
  nb::dict columns;
  if (!traces.names.empty()) columns["time_ms"] = to_numpy<double>(std::move(traces.time_ms));
  for (std::size_t k = 0; k < traces.names.size(); ++k)
    columns[traces.names[k].c_str()] = to_numpy<double>(std::move(traces.columns[k]));
  return columns;
}

nb::tuple results_of(cases::MonodomainResults results) {
  return nb::make_tuple(json_of(results.summary), to_python(std::move(results.maps)),
                        columns_of(std::move(results.probes)), columns_of(std::move(results.ecg)));
}

cases::MonodomainCase case_of(std::string const& toml, std::optional<nb::dict> const& mesh,
                              bool is_eikonal = false) {
  return cases::case_from_toml(toml, mesh ? std::optional(from_python(*mesh)) : std::nullopt,
                               is_eikonal);
}

nb::tuple fibers(nb::dict const& mesh, Names parts, std::string const& rule,
                 std::array<std::optional<double>, 4> const& angles,
                 std::optional<kordis::Point> const& apex, bool at_points,
                 std::string const& solver, std::optional<int> comm, nb::list const& warnings) {
  Call call(warnings, comm);
  auto data = from_python(mesh);
  auto const method = heeding(call.interruption, call.comm, solver_named(solver));
  auto const summary = call.interruption.during([&] {
    if (rule == "piersanti") {
      cases::AtrialFiberJob job;
      job.input = "mesh";
      job.left = {parts["mv"], parts["lpv"], parts["rpv"], parts["laa"], parts["la"]};
      job.right = {parts["tv"], parts["svc"], parts["ivc"], parts["raa"], parts["ra"]};
      return call.comm.rank() == 0
                 ? cases::add_atrial_fibers(Exec(), data, job, method, call.reporter)
                 : cases::Summary();
    }
    cases::FiberJob job;
    job.input = "mesh";
    std::tie(job.base, job.epi, job.lv, job.rv, job.volumes) =
        std::tie(parts["base"], parts["epi"], parts["lv"], parts["rv"], parts["volumes"]);
    job.valves = {parts["mv"], parts["av"], parts["tv"], parts["pv"]};
    job.apex = apex;
    job.at_points = at_points;
    auto options = rule == "doste" ? kordis::doste_options() : kordis::FiberOptions();
    for (auto* wall : {&options.left, &options.right}) {
      *wall = {angles[0].value_or(wall->alpha_endo_deg), angles[1].value_or(wall->alpha_epi_deg),
               angles[2].value_or(wall->beta_endo_deg), angles[3].value_or(wall->beta_epi_deg)};
    }
    job.fibers = {options.left, options.right};
    job.fibers.rule = rule == "bayer" ? kordis::FiberRule::bayer : options.rule;
    return cases::add_fibers(Exec(), call.comm, data, job, method, call.reporter);
  });
  return nb::make_tuple(json_of(summary), to_python(std::move(data)));
}

class Run {
 public:
  Run(std::string const& toml, std::optional<nb::dict> const& mesh, Folder const& output,
      bool resume, std::optional<int> comm, nb::list const& warnings)
      : call_(warnings, comm), run_(call_.interruption.during([&] {
          return cases::SteppedRun<Exec>(Exec(), call_.comm, case_of(toml, mesh), offerings(),
                                         {output, resume, call_.reporter.should_stop},
                                         call_.reporter);
        })) {}

  bool advance_to(double time_ms) {
    return call_.interruption.during([&] { return run_.advance_to(time_ms); });
  }
  double time_ms() const { return run_.time_ms(); }
  nb::object read(std::string const& variable) const {
    return to_numpy<double>(run_.read(variable));
  }
  nb::tuple finish() {
    return results_of(call_.interruption.during([&] { return run_.finish(); }));
  }

 private:
  Call call_;
  cases::SteppedRun<Exec> run_;
};

nb::tuple run_case(std::string const& toml, std::optional<nb::dict> const& mesh, bool is_eikonal,
                   Folder const& output, bool resume, std::optional<int> comm,
                   nb::list const& warnings) {
  Call call(warnings, comm);
  auto const given = case_of(toml, mesh, is_eikonal);
  return results_of(call.interruption.during([&] {
    if (is_eikonal)
      return cases::run_eikonal_case(Exec(), call.comm, given, offerings(), output, call.reporter);
    return cases::run_monodomain_case(Exec(), call.comm, given, offerings(),
                                      {output, resume, call.reporter.should_stop}, call.reporter);
  }));
}

}  // namespace

void add_cases(nb::module_& module) {
  module.def("read_mesh", [](std::filesystem::path const& file, std::string const& units,
                             nb::list const& warnings) {
    return to_python(cases::read_in_mm(file, units, Call(warnings).reporter));
  });
  module.def("write_mesh",
             [](std::filesystem::path const& file, nb::dict const& mesh, nb::list const& warnings) {
               cases::write_from_mm(file, from_python(mesh), Call(warnings).reporter);
             });
  module.def("make_mesh", [](int shape, double edge_mm, double scale) {
    return to_python(
        {std::array{kordis::make_ventricle, kordis::make_biventricle, kordis::make_atrium}.at(
            shape)(edge_mm, scale)});
  });
  module.def("make_slab", [](kordis::Point const& size_mm, double spacing_mm) {
    return to_python({kordis::make_slab(size_mm, spacing_mm)});
  });
  module.def("fibers", &fibers);
  module.def("run_case", &run_case);
  nb::class_<Run>(module, "Run")
      .def(nb::init<std::string const&, std::optional<nb::dict> const&, Folder const&, bool,
                    std::optional<int>, nb::list const&>())
      .def("advance_to", &Run::advance_to)
      .def("time_ms", &Run::time_ms)
      .def("read", &Run::read)
      .def("finish", &Run::finish);
}

}  // namespace binding
