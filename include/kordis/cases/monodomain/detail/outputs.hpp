#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/traces.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/ecg/pseudo_ecg.hpp"
#include "kordis/tissue/probe_sampler.hpp"
#include "kordis/tissue/sample_buffer.hpp"

namespace kordis::detail {

/// Steps at which something is done: every `interval` from `first` to `last`.
struct Cadence {
  static constexpr std::int64_t never = std::int64_t{1} << 60U;
  std::int64_t interval = 0;
  std::int64_t first = 0;
  std::int64_t last = never;

  std::int64_t after(std::int64_t step) const {
    if (interval == 0) return never;
    std::int64_t const next = step < first ? first : step + interval - (step - first) % interval;
    return next <= last ? next : never;
  }
  bool has(std::int64_t step) const { return after(step - 1) == step; }
};

/// The traces, time series and maps of a tissue. All calls are collective, and rank 0 keeps and
/// writes the results.
template <class Exec, class Real>
class TissueOutputs {
  using Vector = Array<double, Exec>;

 public:
  TissueOutputs(Exec const& exec, MonodomainCase const& setup, TissueDomain<Exec>& domain,
                Monodomain<Exec, Real> const& tissue,
                std::vector<std::int32_t> const& model_of_cell, Path folder,
                cases::Reporter reporter)
      : exec_(exec),
        setup_(setup),
        domain_(domain),
        tissue_(tissue),
        comm_(domain.partition().communicator()),
        folder_(std::move(folder)),
        reporter_(std::move(reporter)),
        probes_(domain.partition()),
        leads_(setup.electrodes, reporter_),
        ecg_(leads_.names()),
        field_(
            uninitialized<Vector>(exec, "kordis::cases::field", domain.partition().local_points())),
        model_(uninitialized<Vector>(exec, "kordis::cases::model", length(field_))) {
    std::vector<double> models(model_of_cell.begin(), model_of_cell.end());
    std::replace(models.begin(), models.end(), double{no_tissue}, std::nan(""));
    TissueAccess::layout(tissue).map->to_points(
        exec, to_device(exec, "kordis::cases::model", models), model_);
    std::vector<std::string> names;
    for (auto const& variable : variables()) {
      for (auto const& probe : setup.probes)
        names.push_back(probe.name + (variable == "V" ? "" : "." + variable));
    }
    voltages_ = Traces(names);
    for (auto const& probe : setup.probes)
      with_context(probe.place, [&] { domain.add_probe(probes_, probe.position_mm); });
    start_sampling();
    if (!setup.probes.empty() || !setup.electrodes.empty())
      traces_ = {setup.steps_in(setup.output.trace_interval_ms)};
    if (setup.output.series_interval_ms == 0) return;
    auto const step_at = [&](int end) {
      return setup.output.series_window_ms[end] > 0
                 ? setup.steps_in(setup.output.series_window_ms[end])
                 : 0;
    };
    frames_ = {setup.steps_in(setup.output.series_interval_ms), step_at(0), step_at(1)};
  }

  cases::Summary save() {
    take_samples();
    return {{"probes", voltages_.save()},
            {"ecg", ecg_.save()},
            {"frames_ms", frames_ms_},
            {"surface_only", setup_.output.series_surface_only}};
  }

  /// Earlier frames count only if they are in this folder.
  void load(cases::Summary const& saved, bool in_place) {
    voltages_.load(saved.at("probes"));
    ecg_.load(saved.at("ecg"));
    if (in_place && saved.at("surface_only") == setup_.output.series_surface_only)
      saved.at("frames_ms").get_to(frames_ms_);
  }

  void begin_series(cases::Summary& summary) {
    if (frames_.interval == 0) return;
    on_root(comm_, [&] {
      series_.emplace(folder_ / "voltage.xdmf",
                      domain_.series_mesh(setup_.output.series_surface_only));
      std::int64_t const next = frames_.after(tissue_.steps() - 1);
      std::int64_t const last = std::min(frames_.last, setup_.last_step());
      std::int64_t const frames = next > last ? 0 : (last - next) / frames_.interval + 1;
      double const bytes = series_->bytes_for(static_cast<double>(frames));
      summary["series"] = {{"frames", frames}, {"estimated_bytes", bytes}};
      reporter_.note(
          text("the time series will take about ", in_bytes(bytes), " for ", frames, " frames"));
      std::error_code unknown;
      auto const room = static_cast<double>(std::filesystem::space(folder_, unknown).available);
      if (bytes > room) {
        reporter_.warning(text("the time series needs ", in_bytes(bytes), ", and the disk has ",
                               in_bytes(room),
                               " free; use a longer interval, a window, or the surface only"));
      }
      series_->write_mesh();
    });
  }

  std::int64_t next_step() const {
    return std::min(traces_.after(tissue_.steps()), frames_.after(tissue_.steps()));
  }

  /// Takes what is due, unless a checkpoint has brought it.
  void observe() {
    double const now_ms = tissue_.time_ms();
    if (traces_.has(tissue_.steps()) && !voltages_.reaches(now_ms)) sample_traces(now_ms);
    if (!frames_.has(tissue_.steps()) || (!frames_ms_.empty() && frames_ms_.back() >= now_ms))
      return;
    auto const voltage = whole(read("V"));
    on_root(comm_, [&] { series_->write_frame(frames_ms_.size(), voltage); });
    frames_ms_.push_back(now_ms);
  }

  void write_traces() {
    take_samples();
    on_root(comm_, [&] {
      voltages_.write(folder_ / "probes.csv", folder_ / "probes.png");
      ecg_.write(folder_ / "ecg.csv", folder_ / "ecg.png", " (mV)", leads_.has_twelve() ? 4 : 1);
    });
    write_series_index();
  }

  void write_series_index() const {
    on_root(comm_, [&] {
      if (series_) series_->write_index(frames_ms_);
    });
  }

  /// Once only.
  void write_maps(int upstrokes, cases::Summary& summary) {
    std::vector<ResultField> fields;
    auto& probes = summary["probes"] = cases::Summary::object();
    for (int k = 0; k < std::max(upstrokes, 1); ++k) {
      auto const up = probes_.sample(exec_, record(Upstrokes::activation(k)));
      auto activation = whole(field_);
      auto const down = probes_.sample(exec_, record(Upstrokes::repolarisation(k)));
      for (std::size_t p = 0; p < up.size(); ++p)
        report_probe(probes[setup_.probes[p].name], k, up[p], down[p]);
      add_upstroke(fields, k, std::move(activation), whole(field_));
    }
    for (auto const& probe : setup_.probes) {
      double const time_ms = probes[probe.name]["activation_ms"];
      reporter_.note(text("  ", probe.name, ": ",
                          std::isnan(time_ms) ? "not activated" : text(time_ms, " ms")));
    }
    fields.push_back({"V_mV", whole(read("V")), text("Voltage (mV) at ", tissue_.time_ms(), " ms"),
                      "voltage.png"});
    fields.push_back({"upstrokes", whole(record(Upstrokes::count))});
    if (upstrokes > 1)
      fields.push_back({"last_activation_ms", whole(record(Upstrokes::latest_ms)),
                        "Last activation time (ms)", "last_activation.png"});
    auto models = whole(model_);
    on_root(comm_, [&] {
      report_activation(fields.front(), models, summary);
      if (!setup_.regions.empty()) fields.push_back({"cells", std::move(models)});
      domain_.write(folder_ / "activation.vtu", std::move(fields));
    });
  }

  /// Makes NaN of what is not tissue.
  Vector masked() const {
    auto const field = field_;
    auto const model = model_;
    if (setup_.regions.empty()) return field;
    Kokkos::parallel_for(
        "kordis::cases::mask_scar", range(exec_, length(field)), KOKKOS_LAMBDA(std::int64_t v) {
          if (!(model(v) >= 0)) field(v) = model(v);
        });
    return field;
  }

 private:
  std::vector<std::string> variables() const {
    std::vector<std::string> all{"V"};
    for (auto const& name : setup_.output.probe_variables) {
      if (std::count(all.begin(), all.end(), name) == 0) all.push_back(name);
    }
    return all;
  }

  Vector read(std::string const& variable) const {
    tissue_.read(exec_, variable, field_);
    return masked();
  }

  Vector record(int column) const {
    TissueAccess::read_record(exec_, tissue_, column, field_);
    return masked();
  }

  std::vector<double> whole(Vector const& local) const {
    return domain_.gather(to_host(exec_, local));
  }

  void start_sampling() {
    with_context("output.probe_variables",
                 [&] { probe_sampler_.emplace(exec_, tissue_, probes_, variables()); });
    model_at_probe_ = probes_.sample(exec_, model_);
    std::vector<Point> electrodes;
    for (auto const& one : setup_.electrodes) electrodes.push_back(one.position_mm);
    if (!electrodes.empty())
      ecg_sampler_.emplace(exec_, tissue_, setup_.tissue, electrodes, setup_.ecg);
    samples_.emplace(exec_, comm_, probe_sampler_->size() + electrodes.size());
  }

  void sample_traces(double now_ms) {
    auto const row = samples_->add_row(exec_);
    probe_sampler_->sample(exec_, tissue_, slice(row, 0, probe_sampler_->size()));
    if (ecg_sampler_)
      ecg_sampler_->sample(exec_, tissue_, slice(row, probe_sampler_->size(), length(row)));
    sampled_ms_.push_back(now_ms);
  }

  void take_samples() {
    auto const values = samples_->take(exec_);
    auto next = values.begin();
    auto const take = [&](std::size_t count) {
      next += count;
      return std::vector<double>(next - count, next);
    };
    for (double const time_ms : std::exchange(sampled_ms_, {})) {
      auto row = take(probe_sampler_->size());
      for (std::size_t k = 0; k < row.size(); ++k) {
        if (std::isnan(model_at_probe_[k % model_at_probe_.size()])) row[k] = std::nan("");
      }
      voltages_.add(time_ms, row);
      if (ecg_sampler_) ecg_.add(time_ms, leads_.row(take(setup_.electrodes.size())));
    }
  }

  static void report_probe(cases::Summary& probe, int upstroke, double up_ms, double down_ms) {
    if (upstroke == 0)
      probe = {{"activation_ms", up_ms},
               {"upstrokes_ms", cases::Summary::array()},
               {"apd_ms", cases::Summary::array()}};
    if (std::isnan(up_ms)) return;
    probe["upstrokes_ms"].push_back(up_ms);
    probe["apd_ms"].push_back(down_ms - up_ms);
  }

  static void add_upstroke(std::vector<ResultField>& fields, int upstroke,
                           std::vector<double> activation, std::vector<double> repolarisation) {
    bool const is_first = upstroke == 0;
    std::string const suffix = is_first ? "" : text("_", upstroke + 1);
    auto apd = repolarisation;
    for (std::size_t v = 0; v < apd.size(); ++v) apd[v] -= activation[v];
    bool const has_apd =
        std::any_of(apd.begin(), apd.end(), [](double value) { return value > 0; });
    fields.push_back({"activation_ms" + suffix, std::move(activation), "Activation time (ms)",
                      is_first ? "activation.png" : ""});
    fields.push_back({"repolarisation_ms" + suffix, std::move(repolarisation)});
    fields.push_back({"apd_ms" + suffix, std::move(apd),
                      "Duration of the first action potential (ms)",
                      is_first && has_apd ? "apd.png" : ""});
  }

  void report_activation(ResultField& map, std::vector<double> const& models,
                         cases::Summary& summary) const {
    std::size_t activated = 0;
    double last_ms = std::nan("");
    for (double const time : map.values) {
      activated += std::isnan(time) ? 0 : 1;
      last_ms = std::fmax(last_ms, time);
    }
    auto const in_scar =
        std::count_if(models.begin(), models.end(), [](double model) { return std::isnan(model); });
    if (activated < map.values.size()) map.title += "; grey did not activate";
    summary.update(
        {{"activated_nodes", activated}, {"scar_nodes", in_scar}, {"last_activation_ms", last_ms}});
    reporter_.note(text(activated, " of ", map.values.size() - in_scar, " nodes activated",
                        activated > 0 ? text(", the last at ", last_ms, " ms") : ""));
  }

  Exec exec_;
  MonodomainCase const& setup_;
  TissueDomain<Exec>& domain_;
  Monodomain<Exec, Real> const& tissue_;
  Communicator comm_;
  Path folder_;
  cases::Reporter reporter_;
  Probes<Exec> probes_;
  EcgLeads leads_;
  Traces voltages_;
  Traces ecg_;
  std::optional<ProbeSampler<Exec, Real>> probe_sampler_;
  std::optional<EcgSampler<Exec, Real>> ecg_sampler_;
  std::optional<SampleBuffer<Exec>> samples_;
  std::vector<double> sampled_ms_;      ///< of the rows in `samples_`
  std::vector<double> model_at_probe_;  ///< NaN in scar
  Vector field_;
  Vector model_;  ///< at points; NaN in scar
  Cadence traces_;
  Cadence frames_;
  std::optional<XdmfSeries> series_;
  std::vector<double> frames_ms_;
};

}  // namespace kordis::detail
