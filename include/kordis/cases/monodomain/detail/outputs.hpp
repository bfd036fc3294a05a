#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/ecg.hpp"
#include "kordis/cases/monodomain/detail/traces.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/core/detail/require.hpp"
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

/// The traces, time series and maps of a tissue. All calls are collective. Rank 0 gathers the maps,
/// and writes if there is a folder.
template <class Exec>
class TissueOutputs {
  using Vector = Array<double, Exec>;

 public:
  TissueOutputs(Exec const& exec, CasePlan const& plan, TissueDomain<Exec>& domain,
                AnyTissue<Exec> const& tissue, std::vector<std::int32_t> const& model_of_cell,
                std::optional<Path> const& folder, cases::Reporter reporter)
      : exec_(exec),
        plan_(plan),
        given_(plan.given),
        domain_(domain),
        tissue_(tissue),
        comm_(domain.partition().communicator()),
        writes_(folder.has_value()),
        folder_(folder.value_or(Path())),
        reporter_(std::move(reporter)),
        probes_(domain.partition()),
        leads_(given_.electrodes, reporter_),
        ecg_(empty_traces(leads_.names())),
        field_(
            uninitialized<Vector>(exec, "kordis::cases::field", domain.partition().local_points())),
        model_(uninitialized<Vector>(exec, "kordis::cases::model", length(field_))) {
    std::vector<double> models(model_of_cell.begin(), model_of_cell.end());
    std::replace(models.begin(), models.end(), double{no_tissue}, std::nan(""));
    tissue.layout().map->to_points(exec, to_device(exec, "kordis::cases::model", models), model_);
    std::vector<std::string> names;
    for (auto const& variable : variables()) {
      for (auto const& probe : given_.probes)
        names.push_back(probe.name + (variable == "V" ? "" : "." + variable));
    }
    voltages_ = empty_traces(names);
    for (std::size_t k = 0; k < given_.probes.size(); ++k) {
      with_context(plan.member("probes")[k].name(),
                   [&] { domain.add_probe(probes_, given_.probes[k].position_mm); });
    }
    start_sampling();
    auto const& output = given_.output;
    if (!given_.probes.empty() || !given_.electrodes.empty())
      traces_.interval = plan.steps_in(output.trace_interval_ms);
    if (!output.series_interval_ms || !writes_) return;
    auto const step_at = [&](double time_ms) { return time_ms > 0 ? plan.steps_in(time_ms) : 0; };
    auto const window_ms =
        output.series_window_ms.value_or(MonodomainCase::Range{0, given_.solver.end_ms});
    frames_.interval = plan.steps_in(*output.series_interval_ms);
    frames_.first = step_at(window_ms[0]);
    frames_.last = step_at(window_ms[1]);
  }

  cases::Summary save() {
    take_samples();
    return {{"probes", save_traces(voltages_)},
            {"ecg", save_traces(ecg_)},
            {"frames_ms", frames_ms_},
            {"surface_only", given_.output.series_surface_only}};
  }

  /// Earlier frames count only if they are in this folder.
  void load(cases::Summary const& saved, bool in_place) {
    load_traces(saved.at("probes"), voltages_);
    load_traces(saved.at("ecg"), ecg_);
    if (in_place && saved.at("surface_only") == given_.output.series_surface_only)
      saved.at("frames_ms").get_to(frames_ms_);
  }

  void begin_series(cases::Summary& summary) {
    if (frames_.interval == 0) return;
    on_root(comm_, [&] {
      series_.emplace(folder_ / "voltage.xdmf",
                      domain_.series_mesh(given_.output.series_surface_only));
      std::int64_t const next = frames_.after(tissue_.steps() - 1);
      std::int64_t const last = std::min(frames_.last, plan_.last_step());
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
    if (traces_.has(tissue_.steps()) && !reaches(voltages_.time_ms, now_ms)) sample_traces(now_ms);
    if (!frames_.has(tissue_.steps()) || reaches(frames_ms_, now_ms)) return;
    auto const voltage = whole(read("V"));
    on_root(comm_, [&] { series_->write_frame(frames_ms_.size(), voltage); });
    frames_ms_.push_back(now_ms);
  }

  /// Once only.
  void take_traces(cases::MonodomainResults& results) {
    take_samples();
    on_root(comm_, [&] {
      if (!writes_) return;
      write_traces(voltages_, folder_ / "probes.csv", folder_ / "probes.png");
      std::size_t const plot_columns = leads_.has_twelve() ? 4 : 1;
      write_traces(ecg_, folder_ / "ecg.csv", folder_ / "ecg.png", " (mV)", plot_columns);
    });
    write_series_index();
    results.probes = std::move(voltages_);
    results.ecg = std::move(ecg_);
  }

  void write_series_index() const {
    on_root(comm_, [&] {
      if (series_) series_->write_index(frames_ms_);
    });
  }

  /// Once only.
  io::MeshData take_maps(int upstrokes, cases::Summary& summary) {
    Maps maps;
    on_root(comm_, [&] { maps.data = domain_.take_mesh(); });
    auto& probes = summary["probes"] = cases::Summary::object();
    for (int k = 0; k < std::max(upstrokes, 1); ++k) {
      auto const up = probes_.sample(exec_, record(Upstrokes::activation(k)));
      auto activation = whole(field_);
      auto const down = probes_.sample(exec_, record(Upstrokes::repolarisation(k)));
      for (std::size_t p = 0; p < up.size(); ++p)
        report_probe(probes[given_.probes[p].name], k, up[p], down[p]);
      add_upstroke(maps, k, std::move(activation), whole(field_));
    }
    for (auto const& probe : given_.probes) {
      double const time_ms = probes[probe.name]["activation_ms"];
      reporter_.note(text("  ", probe.name, ": ",
                          std::isnan(time_ms) ? "not activated" : text(time_ms, " ms")));
    }
    maps.add("V_mV", whole(read("V")));
    maps.add("upstrokes", whole(record(Upstrokes::count)));
    if (upstrokes > 1) maps.add("last_activation_ms", whole(record(Upstrokes::latest_ms)));
    auto models = whole(model_);
    on_root(comm_, [&] {
      report_activation(maps, models, summary);
      if (!plan_.regions.empty()) maps.add("cells", std::move(models));
      if (writes_) domain_.write(folder_ / "activation.vtu", maps.data, tissue_.time_ms());
    });
    return comm_.rank() == 0 ? std::move(maps.data) : io::MeshData{};
  }

  /// Makes NaN of what is not tissue.
  Vector masked() const {
    auto const field = field_;
    auto const model = model_;
    if (given_.regions.empty()) return field;
    Kokkos::parallel_for(
        "kordis::cases::mask_scar", range(exec_, length(field)), KOKKOS_LAMBDA(std::int64_t v) {
          if (!(model(v) >= 0)) field(v) = model(v);
        });
    return field;
  }

 private:
  struct Maps {
    io::MeshData data;

    void add(std::string const& name, std::vector<double> values) {
      data.point_data[name] = {1, std::move(values)};
    }
  };

  static bool reaches(std::vector<double> const& times_ms, double now_ms) {
    return !times_ms.empty() && times_ms.back() >= now_ms;
  }

  std::vector<std::string> variables() const {
    std::vector<std::string> all{"V"};
    for (auto const& name : given_.output.probe_variables) {
      if (std::count(all.begin(), all.end(), name) == 0) all.push_back(name);
    }
    return all;
  }

  Vector read(std::string const& variable) const {
    tissue_.read(exec_, variable, field_);
    return masked();
  }

  Vector record(int column) const {
    tissue_.read_record(exec_, column, field_);
    return masked();
  }

  std::vector<double> whole(Vector const& local) const {
    return domain_.gather(to_host(exec_, local));
  }

  void start_sampling() {
    sample_probes_ = with_context("output.probe_variables", [&] {
      return tissue_.probe_sampler(exec_, probes_, variables());
    });
    model_at_probe_ = probes_.sample(exec_, model_);
    if (!given_.electrodes.empty())
      sample_ecg_ = ecg_sampler(exec_, plan_, domain_, tissue_, reporter_);
    samples_.emplace(exec_, comm_, voltages_.names.size() + given_.electrodes.size());
  }

  void sample_traces(double now_ms) {
    auto const row = samples_->add_row(exec_);
    auto const at_probes = static_cast<std::int64_t>(voltages_.names.size());
    sample_probes_(slice(row, 0, at_probes));
    if (sample_ecg_) sample_ecg_(slice(row, at_probes, length(row)));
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
      auto row = take(voltages_.names.size());
      for (std::size_t k = 0; k < row.size(); ++k) {
        if (std::isnan(model_at_probe_[k % model_at_probe_.size()])) row[k] = std::nan("");
      }
      add_sample(voltages_, time_ms, row);
      if (sample_ecg_) add_sample(ecg_, time_ms, leads_.row(take(given_.electrodes.size())));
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

  static void add_upstroke(Maps& maps, int upstroke, std::vector<double> activation,
                           std::vector<double> repolarisation) {
    std::string const suffix = upstroke == 0 ? "" : text("_", upstroke + 1);
    auto apd = repolarisation;
    for (std::size_t v = 0; v < apd.size(); ++v) apd[v] -= activation[v];
    maps.add("activation_ms" + suffix, std::move(activation));
    maps.add("repolarisation_ms" + suffix, std::move(repolarisation));
    maps.add("apd_ms" + suffix, std::move(apd));
  }

  void report_activation(Maps& maps, std::vector<double> const& models,
                         cases::Summary& summary) const {
    auto const& times = maps.data.point_data.at("activation_ms").values;
    std::size_t activated = 0;
    double last_ms = std::nan("");
    for (double const time : times) {
      activated += std::isnan(time) ? 0 : 1;
      last_ms = std::fmax(last_ms, time);
    }
    auto const in_scar =
        std::count_if(models.begin(), models.end(), [](double model) { return std::isnan(model); });
    summary.update(
        {{"activated_nodes", activated}, {"scar_nodes", in_scar}, {"last_activation_ms", last_ms}});
    reporter_.note(text(activated, " of ", times.size() - in_scar, " nodes activated",
                        activated > 0 ? text(", the last at ", last_ms, " ms") : ""));
  }

  Exec exec_;
  CasePlan const& plan_;
  MonodomainCase const& given_;
  TissueDomain<Exec>& domain_;
  AnyTissue<Exec> const& tissue_;
  Communicator comm_;
  bool writes_;
  Path folder_;
  cases::Reporter reporter_;
  Probes<Exec> probes_;
  EcgColumns leads_;
  cases::Traces voltages_;
  cases::Traces ecg_;
  typename AnyTissue<Exec>::Sampler sample_probes_;
  typename AnyTissue<Exec>::Sampler sample_ecg_;  ///< empty without electrodes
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
