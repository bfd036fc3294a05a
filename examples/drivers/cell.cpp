#include <charconv>

#include "cellml.hpp"
#include "driver.hpp"
#include "kordis/cases/cell/job.hpp"
#include "stop_request.hpp"

namespace {

void add_settings(CLI::App& app, std::string const& option, char const* form,
                  std::string const& purpose, std::map<std::string, double>& settings) {
  app.add_option(option, purpose)
      ->type_name(form)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&settings, form](std::string const& setting) {
        std::size_t const equals = setting.find('=');
        char const* const last = setting.data() + setting.size();
        double value = 0;
        auto const [end, error] = std::from_chars(setting.data() + (equals + 1), last, value);
        if (equals == std::string::npos || error != std::errc() || end != last) {
          throw CLI::ValidationError("'" + setting + "' is not of the form " + form);
        }
        settings[setting.substr(0, equals)] = value;
      });
}

template <class T>
CLI::Option* add_optional(CLI::App& app, char const* option, std::optional<T>& value,
                          char const* purpose) {
  return app.add_option_function<T>(
      option, [&value](T const& given) { value = given; }, purpose);
}

}  // namespace

int main(int argc, char** argv) {
  kordis::cases::CellJob job;
  bool describe = false;
  bool stopped = false;
  driver::StopRequest stop;
  driver::Program program;
  program.name = "kordis-cell";
  program.purpose = "Pace one cardiac cell, or a population of them.";
  program.example =
      "kordis-cell --model ord-endo --beats 50 --scale IKr=0.5 -o trace.csv --plot beat.png";
  program.uses_all_ranks = false;
  program.add_options = [&](CLI::App& app) {
    app.add_option(
           "--model", job.cells.model,
           CLI::IsMember(driver::models().names()).get_description() + ", or a .cellml file")
        ->required();
    app.add_flag("--describe", describe, "List the model's states, currents and parameters");
    add_settings(app, "--scale", "CURRENT=FACTOR", "Scale a current; may be repeated",
                 job.cells.current_factors);
    add_settings(app, "--parameter", "NAME=VALUE", "Set a parameter; may be repeated",
                 job.cells.parameters);
    app.add_option("--drug-table", job.drug_table, "A CSV table of drugs' IC50s");
    app.add_option("--drug", job.drug, "One of that table's drugs, for all cells");
    add_optional(app, "--dose", job.dose, "For all cells, in the unit of that table's IC50s");
    app.add_option("--initial-state", job.cells.initial_state, "Start from a saved state");

    app.add_option("--method", job.cells.method, "euler, rush-larsen, grl1 or grl2")
        ->capture_default_str();
    app.add_option("--precision", "double (default) or float")
        ->check(CLI::IsMember({"double", "float"}))
        ->each([&](std::string const& name) { job.single_precision = name == "float"; });
    app.add_flag_callback(
        "--no-tables", [&] { job.cells.lookup_tables = false; },
        "Evaluate, instead of using lookup tables");
    app.add_option("--dt", job.dt_ms, "Time step in ms")->capture_default_str();
    app.add_flag("--adaptive", job.adaptive,
                 "A population's cells take steps of 0.2 ms while they change slowly");

    add_optional(app, "--beats", job.beats, "Default 1; with --steady the most, default 2000");
    app.add_option("--bcl", job.bcl_ms, "Cycle length in ms")->capture_default_str();
    app.add_option("--stim-start", job.stimulus_start_ms, "In ms, within each cycle")
        ->capture_default_str();
    add_optional(app, "--stim-duration", job.stimulus_duration_ms, "In ms; default the model's");
    add_optional(app, "--stim-amplitude", job.stimulus_amplitude_A_per_F,
                 "In A/F, positive to depolarise; default the model's");
    add_optional(app, "--steady", job.steady,
                 "Pace until no state changes by more than this share in a beat, such as 1e-4");
    app.add_option_function<std::vector<double>>(
           "--s2",
           [&](std::vector<double> const& t) {
             job.s2_ms = {t[0], t[1], t[2]};
           },
           "Then measure restitution at these S1-S2 intervals in ms")
        ->expected(3)
        ->type_name("FIRST LAST STEP");
    app.add_option("--population", job.population, "A CSV table with a row for each cell")
        ->each([&](std::string const&) { program.uses_all_ranks = true; });
    app.add_option("--keep", job.keep, "A population's columns of numbers that are only copied")
        ->delimiter(',');
    stop.add_option(app, "Then stop; with --save-state one cell can go on");

    app.add_option("-o,--output", job.output,
                   "CSV: the trace, the restitution curve, or a row for each cell");
    app.add_option("--record", job.record, "More states and currents for the trace, or 'all'")
        ->delimiter(',');
    app.add_option("--traces", job.traces, "CSV: the last cycle of a population's cells");
    app.add_option("--traced", job.traced, "The names of those cells; default all")->delimiter(',');
    app.add_option("--qnet-currents", job.qnet_currents, "Default INaL,ICaL,Ito,IKr,IKs,IK1")
        ->delimiter(',');
    app.add_option("--sample", job.sample_ms, "The trace's interval in ms")->capture_default_str();
    app.add_option("--plot", job.plot,
                   "PNG: the last beat, the restitution curve, or each cell's APD90");
    app.add_option("--save-state", job.save_state, "JSON: the state at the end of the last cycle");
  };
  program.files = [&] {
    return std::vector<std::filesystem::path>{
        job.cells.model, job.cells.initial_state, job.population, job.output,
        job.plot,        job.save_state,          job.drug_table, job.traces};
  };
  program.run = [&](driver::Context const& context) {
    auto const models = driver::models_and_files(context.reporter);
    if (describe) return kordis::cases::describe_model(job.cells, models, context.reporter);
    auto reporter = context.reporter;
    reporter.should_stop = [&] { return stop.is_made(); };
    auto summary = kordis::cases::run_cell(context.exec, context.comm, job, models, reporter);
    stopped = !summary.value("finished", true);
    return summary;
  };
  int const status = driver::main(argc, argv, program);
  return status == 0 && stopped ? 3 : status;
}
