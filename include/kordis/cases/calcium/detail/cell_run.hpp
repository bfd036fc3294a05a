#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/calcium/detail/sweep_timer.hpp"
#include "kordis/cases/calcium/detail/beats.hpp"
#include "kordis/cases/calcium/detail/case.hpp"
#include "kordis/cases/calcium/detail/spark_log.hpp"
#include "kordis/cases/detail/results_folder.hpp"
#include "kordis/cases/monodomain/detail/checkpoint_files.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/pictures/detail/line_scan.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

/// One myocyte on the device, as the host sees it.
template <class Exec>
class WatchedMyocyte {
 public:
  WatchedMyocyte(Exec const& exec, CalciumCase const& setup)
      : exec_(exec),
        population_(setup.model, setup.options),
        sweeps_(exec, setup.lattice),
        voltage_(zeros<Doubles>(exec, "kordis::cases::voltage", 1)),
        stimulus_(zeros<Doubles>(exec, "kordis::cases::stimulus", 1)),
        value_(zeros<Doubles>(exec, "kordis::cases::value", 1)),
        field_(zeros<Doubles>(exec, "kordis::cases::field", setup.lattice.dyads())),
        id_(zeros<Array<std::int64_t, Exec>>(exec, "kordis::cases::id", 1)) {
    with_context(setup.dt_place, [&] { population_.start(exec, voltage_, setup.dt_ms); });
    voltage_mV_ = read_one(exec, voltage_, 0);
  }

  double voltage_mV() const { return voltage_mV_; }
  std::vector<std::string> variable_names() const { return population_.variable_names(); }

  void advance(std::int64_t step, double stimulus, std::optional<double> held_mV) {
    Stopwatch const clock;
    if (held_mV) set(voltage_, *held_mV);
    if (stimulus != 0) set(stimulus_, stimulus);
    population_.advance(exec_, {voltage_, stimulus != 0 ? stimulus_ : Doubles{}, id_, /*first=*/0,
                                /*last=*/1, step});
    voltage_mV_ = read_one(exec_, voltage_, 0);
    if (held_mV && std::isfinite(voltage_mV_)) set(voltage_, voltage_mV_ = *held_mV);
    seconds_ += clock.seconds();
    constexpr std::int64_t steps_for_a_sample = 128;
    if (step % steps_for_a_sample == 0)
      static_cast<DyadCells<Exec, double, pack_width<Exec, double>> const&>(population_)
          .time_sweeps(exec_, sweeps_);
  }

  /// The parts of a time loop of this length. The sweeps divide the steps' time as in the samples.
  cases::Summary seconds(double time_loop) const {
    cases::Summary parts{
        {"time_loop", time_loop}, {"cells", seconds_}, {"output", time_loop - seconds_}};
    auto const& sampled = sweeps_.seconds();
    double const total = std::accumulate(sampled.begin(), sampled.end(), 0.0);
    for (std::size_t k = 0; k < sampled.size(); ++k)
      parts["dyad_loop"][sweeps_.names[k]] = total > 0 ? seconds_ * sampled[k] / total : 0;
    return parts;
  }

  double operator[](std::string_view name) const {
    if (name == "V") return voltage_mV_;
    population_.read(exec_, name, value_);
    return read_one(exec_, value_, 0);
  }

  std::vector<double> dyads(std::string_view name) const {
    population_.read_dyads(exec_, 0, name, field_);
    return to_host(exec_, field_);
  }

 private:
  using Doubles = Array<double, Exec>;

  void set(Doubles const& view, double value) const {
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec_, &value,
                                                                device_pointer<Exec>(view), 1);
  }

  Exec exec_;
  DyadPopulation<Exec> population_;
  SweepTimer<pack_width<Exec, double>, Exec> sweeps_;
  Doubles voltage_, stimulus_, value_, field_;
  Array<std::int64_t, Exec> id_;
  double voltage_mV_ = 0;
  double seconds_ = 0;  ///< in steps
};

inline std::string calcium_column_title(std::string const& name) {
  if (name == "V") return "V_mV";
  if (name == "Jrel") return "Jrel_mM_per_ms";
  if (name[0] == 'I') return name + "_A_per_F";
  bool const is_calcium = name.rfind("Ca", 0) == 0 && name.rfind("CaMK", 0) != 0;
  return is_calcium || name == "Nai" || name == "Ki" ? name + "_mM" : name;
}

template <class Exec>
class CalciumCellRun {
 public:
  /// Checks all that can be checked before anything is allocated or written.
  static cases::Summary run(Exec const& exec, CalciumCase const& setup, Path const& folder,
                            std::function<bool()> const& should_stop,
                            cases::Reporter const& reporter) {
    // The scratch, the table of neighbours and the samples come to less than this for each dyad.
    constexpr double working_bytes = 224;
    auto const info = DyadPopulation<Exec>::describe(setup.model);
    require_memory(exec, text(setup.model_place, ": a cell of ", setup.lattice.dyads(), " dyads"),
                   info.bytes_per_cell + working_bytes * setup.lattice.dyads(),
                   "Make dyads_x, dyads_y or dyads_z smaller");
    WatchedMyocyte<Exec> cell(exec, setup);
    auto traced = traced_variables(setup, cell.variable_names());
    ResultsFolder results(folder, reporter);
    for (char const* name : {"trace.png", "linescan.png", "state.json", "summary.json"})
      require_writable(folder / name);
    set_aside_checkpoints(folder, {}, std::nullopt, reporter);
    results.begin({setup.initial_state});
    CalciumCellRun job(setup, cell, std::move(traced), folder);
    auto summary = job.simulate(should_stop, reporter);
    summary["bytes_per_cell"] = info.bytes_per_cell;
    std::vector<double> state;
    for (auto const& name : info.state_names) state.push_back(cell[name]);
    write_cell_state(folder / "state.json", setup.model_name, info, state,
                     {{"end_ms", job.time_ms()}});
    cases::write_summary(folder / "summary.json", summary);
    reporter.note(
        "wrote trace.csv and .png, linescan.csv and .png, sparks.csv, state.json and "
        "summary.json in " +
        folder.string());
    if (job.steps_ == setup.steps) return summary;
    throw RunError(text("stopped at ", job.time_ms(), " ms, and the results end there. One cell ",
                        "cannot be resumed, but a new run can start from its state.json"));
  }

 private:
  static constexpr double sample_ms = 0.5;
  static constexpr std::size_t most_panels = 12;

  static std::vector<std::string> traced_variables(CalciumCase const& setup,
                                                   std::vector<std::string> known) {
    std::vector<std::string> traced{"V", "Cai", "Cajsr", "Cansr", "Jrel", "ICaL", "INaCa"};
    known.insert(known.begin(), "V");
    for (auto const& wanted : setup.variables) {
      auto const& name = known[with_context(setup.variables_place,
                                            [&] { return index_of("variable", wanted, known); })];
      if (std::count(traced.begin(), traced.end(), name) == 0) traced.push_back(name);
    }
    return traced;
  }

  CalciumCellRun(CalciumCase const& setup, WatchedMyocyte<Exec>& cell,
                 std::vector<std::string> traced, Path const& folder)
      : setup_(setup),
        cell_(cell),
        folder_(folder),
        traced_(std::move(traced)),
        sample_steps_(setup.steps_in(sample_ms)),
        trace_steps_(setup.steps_in(setup.trace_interval_ms)),
        trace_(folder / "trace.csv"),
        lines_(folder / "linescan.csv"),
        spark_log_(folder / "sparks.csv", setup.lattice),
        sparks_(setup.lattice.dyads()),
        scan_(setup.lattice.size[0], setup.steps / sample_steps_ + 1) {
    trace_ << "t_ms";
    for (auto const& name : traced_) {
      trace_ << ',' << calcium_column_title(name);
      if (panels_.size() < most_panels) panels_.push_back({calcium_column_title(name), {}, {}});
    }
    trace_ << '\n';
    lines_ << "t_ms";
    for (int x = 0; x < setup.lattice.size[0]; ++x) lines_ << ",Cai_" << x << "_mM";
    lines_ << '\n';
  }

  double time_ms() const { return static_cast<double>(steps_) * setup_.dt_ms; }

  cases::Summary simulate(std::function<bool()> const& should_stop,
                          cases::Reporter const& reporter) {
    double const calcium_at_start = cell_["Ca_total"];
    Stopwatch const clock;
    record();
    while (steps_ < setup_.steps) {
      if (steps_ % 64 == 0)
        reporter.progress(static_cast<double>(steps_) / static_cast<double>(setup_.steps));
      step();
      record();
      if (should_stop && steps_ % sample_steps_ == 0 && should_stop()) break;
    }
    double const seconds = clock.seconds();
    if (steps_ == setup_.steps) reporter.progress(1);
    beats_.finish(sample());
    auto const paced = count_beats(beats_, CalciumBeat::Kind::paced);
    auto const triggered = count_beats(beats_, CalciumBeat::Kind::triggered);
    double const rate = static_cast<double>(steps_) / seconds;
    double const unexplained = cell_["Ca_total"] - calcium_at_start - cell_["Ca_entered"];
    cases::Summary summary{{"model", setup_.model_name},
                           {"dyads", setup_.lattice.size},
                           {"seed", static_cast<std::int64_t>(setup_.model.seed)},
                           {"dt_ms", setup_.dt_ms},
                           {"finished", steps_ == setup_.steps},
                           {"steps", steps_},
                           {"cell_steps_per_second", rate},
                           {"seconds", cell_.seconds(seconds)},
                           {"calcium_balance_error", std::abs(unexplained) / calcium_at_start},
                           {"paced_beats", paced},
                           {"triggered_beats", triggered},
                           {"sparks", spark_log_.finish(sparks_)},
                           {"beats", summarise_beats(beats_)},
                           {"settings", setup_.settings}};
    trace_.commit();
    lines_.commit();
    write_plot(folder_ / "trace.png", panels_, "time (ms)");
    scan_.write_png(folder_ / "linescan.png", static_cast<double>(setup_.steps) * setup_.dt_ms);
    reporter.note(text(steps_, " steps of ", setup_.lattice.dyads(), " dyads at ",
                       std::llround(rate), " cell steps/s"));
    reporter.note(text(paced, " paced and ", triggered, " triggered beats; ",
                       summary["sparks"]["count"], " sparks, ",
                       summary["sparks"]["resting"]["count"], " of them at rest"));
    return summary;
  }

  void step() {
    double stimulus = 0;
    std::optional<double> held_mV;
    for (auto const& [pulse, spans] : setup_.stimuli) {
      double const share = share_of_step(spans.data(), 0, spans.size(), steps_);
      if (!pulse.voltage_mV) stimulus += share * pulse.amplitude_A_per_F;
      if (pulse.voltage_mV && share > 0) held_mV = pulse.voltage_mV;
    }
    double const before = cell_.voltage_mV();
    cell_.advance(steps_++, stimulus, held_mV);
    if (!(std::abs(cell_.voltage_mV()) < voltage_limit_mV)) {
      throw RunError(text("the cell blew up at ", time_ms(),
                          " ms; try a weaker stimulus or a smaller solver.dt_ms"));
    }
    beats_.step(before, cell_.voltage_mV(), time_ms(), setup_.dt_ms, stimulus > 0, held_mV,
                [&] { return sample(); });
  }

  CalciumSample sample() const {
    return {time_ms(),      cell_["Cai"],         cell_["Cansr"],        cell_["Cajsr"],
            cell_["Ca_SR"], cell_["Ca_released"], cell_["Ca_entered_L"], cell_["sparks"]};
  }

  void record() {
    bool const is_sampled = steps_ % sample_steps_ == 0;
    bool const is_traced = steps_ % trace_steps_ == 0;
    if (!is_sampled && !is_traced) return;
    auto calcium = cell_.dyads("Cai");
    auto const& lattice = setup_.lattice;
    double const* const line =
        &calcium[setup_.scan_line[0] * lattice.stride(1) + setup_.scan_line[1] * lattice.stride(2)];
    if (is_traced) trace(line);
    if (!is_sampled) return;
    scan_.add(line);
    auto const now = sample();
    beats_.observe(now, cell_["Jrel"]);
    bool const is_active =
        std::exchange(counted_sparks_, now.sparks) != now.sparks || !sparks_.open_sparks().empty();
    auto const if_active = [&](char const* name) {
      return is_active ? cell_.dyads(name) : std::vector<double>{};
    };
    spark_log_.write(sparks_.observe(now.time_ms, cell_.voltage_mV(), std::move(calcium),
                                     if_active("sparking"), if_active("RyR_O1")));
  }

  void trace(double const* line) {
    constexpr std::int64_t most_plotted = 50000;
    std::vector<double> row{time_ms()};
    for (auto const& name : traced_) row.push_back(cell_[name]);
    write_csv_numbers(trace_, row);
    if (steps_ / trace_steps_ % (setup_.steps / trace_steps_ / most_plotted + 1) == 0) {
      for (std::size_t k = 0; k < panels_.size(); ++k) {
        panels_[k].x.push_back(row[0]);
        panels_[k].y.push_back(row[k + 1]);
      }
    }
    row.resize(1);
    row.insert(row.end(), line, line + setup_.lattice.size[0]);
    write_csv_numbers(lines_, row);
  }

  CalciumCase const& setup_;
  WatchedMyocyte<Exec>& cell_;
  Path folder_;
  std::vector<std::string> traced_;
  std::int64_t sample_steps_;
  std::int64_t trace_steps_;
  OutputFile trace_;
  OutputFile lines_;
  SparkLog spark_log_;
  SparkTracker sparks_;
  LineScan scan_;
  CalciumBeats beats_;
  std::vector<Panel> panels_;
  std::int64_t steps_ = 0;
  double counted_sparks_ = 0;
};

}  // namespace kordis::detail
