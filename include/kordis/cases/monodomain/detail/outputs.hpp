#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/any_tissue.hpp"
#include "kordis/cases/monodomain/detail/cadence.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/ecg.hpp"
#include "kordis/cases/monodomain/detail/maps.hpp"
#include "kordis/cases/monodomain/detail/playback.hpp"
#include "kordis/cases/monodomain/detail/series.hpp"
#include "kordis/cases/monodomain/detail/trace_pictures.hpp"
#include "kordis/cases/monodomain/detail/traces.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/opencarp/results.hpp"
#include "kordis/tissue/sample_buffer.hpp"

namespace kordis::detail {

/// The traces, time series and maps of a tissue. All calls are collective. They are written
/// if there is a folder.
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
        leads_(plan, reporter_),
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
    history_.probes = empty_traces(names);
    history_.ecg = empty_traces(leads_.names());
    for (std::size_t k = 0; k < given_.probes.size(); ++k) add_case_probe(plan, domain, k, probes_);
    start_sampling();
    if (!given_.probes.empty() || !plan_.electrodes.empty())
      traces_.interval = plan.steps_in(given_.output.trace_interval_ms);
    if (writes_) frames_ = frame_cadence(plan);
  }

  /// Up to now.
  History const& history() {
    take_samples();
    return history_;
  }

  /// Takes over a checkpoint's history. Earlier frames count only if they are in this folder, and
  /// samples only if their probe or electrode is not among the case's `changed` members.
  void load(std::string const& lines, bool in_place, std::set<std::string> const& changed) {
    append_lines(lines, history_);
    if (!in_place || frames_.interval == 0) {
      history_.frames_ms.clear();
      history_.frame_sums.clear();
    }
    auto const forget = [&](std::string const& member, cases::Traces& traces, std::size_t first,
                            std::size_t stride) {
      reporter_.warning(member + " has changed, so its samples before the branch are left empty");
      for (std::size_t k = first; k < traces.columns.size(); k += stride)
        traces.columns[k].assign(traces.time_ms.size(), std::nan(""));
    };
    for (std::size_t k = 0; k < given_.probes.size(); ++k) {
      std::string const member = "probes." + given_.probes[k].name;
      if (changed.count(member) > 0) forget(member, history_.probes, k, given_.probes.size());
    }
    bool const ecg_differs = std::any_of(changed.begin(), changed.end(), [](auto const& member) {
      return member.rfind("electrodes.", 0) == 0 || member.rfind("ecg.", 0) == 0;
    });
    if (ecg_differs && !plan_.electrodes.empty()) forget("the ECG", history_.ecg, 0, 1);
  }

  /// Rank 0 gets the names of the folder's files that the series goes on with.
  std::set<std::string> find_series() {
    if (frames_.interval == 0) return {};
    auto& series =
        series_.emplace(comm_, folder_, series_files(folder_, plan_, domain_), reporter_);
    if (given_.output.movie || given_.output.phase)
      playback_.emplace(
          exec_, plan_, domain_,
          history_.frames_ms.size() + frames_.count(tissue_.steps(), plan_.last_step()));
    std::set<std::string> found;
    on_root(comm_, [&] { found = series.find(history_); });
    return found;
  }

  /// After `find_series`.
  void begin_series(cases::Summary& summary) {
    if (series_)
      series_->begin(frames_.count(tissue_.steps(), plan_.last_step()), history_, summary);
  }

  std::int64_t next_step() const {
    return std::min(traces_.after(tissue_.steps()), frames_.after(tissue_.steps()));
  }

  /// Takes what is due, unless a checkpoint has brought it.
  void observe() {
    double const now_ms = tissue_.time_ms();
    if (traces_.has(tissue_.steps()) && !reaches(history_.probes.time_ms, now_ms))
      sample_traces(now_ms);
    if (!frames_.has(tissue_.steps()) || reaches(history_.frames_ms, now_ms)) return;
    std::vector<std::vector<double>> values;
    for (auto const& variable : with_voltage(given_.output.series_variables))
      values.push_back(on_host(read(variable)));
    std::uint32_t const sum =
        series_->files().write_frame(history_.frames_ms.size(), std::move(values));
    history_.frames_ms.push_back(now_ms);
    history_.frame_sums.push_back(sum);
  }

  /// Once only.
  void take_traces(cases::MonodomainResults& results) {
    take_samples();
    on_root(comm_, [&] {
      report_ecg(plan_, leads_, history_.ecg, folder(), reporter_, results.summary);
      if (!writes_) return;
      write_traces(history_.probes, folder_ / "probes.csv");
      write_probe_plot(folder_ / "probes.png", history_.probes, given_.probes.size());
      if (series_) series_->write_index(history_);
    });
    results.probes = std::move(history_.probes);
    results.ecg = std::move(history_.ecg);
  }

  /// On rank 0.
  void update_series_index() {
    if (series_) series_->update_index(history_);
  }

  /// Once only.
  io::MeshData take_maps(int upstrokes, cases::Summary& summary) {
    NamedArrays maps;
    std::vector<cases::Summary> probes(given_.probes.size());
    for (int k = 0; k < std::max(upstrokes, 1); ++k) {
      auto const up = probes_.sample(exec_, record(Upstrokes::activation(k)));
      auto activation = on_host(field_);
      auto const down = probes_.sample(exec_, record(Upstrokes::repolarisation(k)));
      for (std::size_t p = 0; p < up.size(); ++p) report_probe(probes[p], k, up[p], down[p]);
      add_upstroke(maps, k, std::move(activation), on_host(field_));
    }
    // Appended, as the names are known to differ and a search for each would be quadratic.
    cases::Summary::object_t named;
    named.reserve(probes.size());
    for (std::size_t p = 0; p < probes.size(); ++p) {
      double const time_ms = probes[p]["activation_ms"];
      char const* const otherwise = std::isnan(model_at_probe_[p]) ? "in scar" : "not activated";
      reporter_.note(text("  ", given_.probes[p].name, ": ",
                          std::isnan(time_ms) ? otherwise : text(time_ms, " ms")));
      named.emplace_back(given_.probes[p].name, std::move(probes[p]));
    }
    summary["probes"] = std::move(named);
    maps["V_mV"].values = on_host(read("V"));
    maps["upstrokes"].values = on_host(record(Upstrokes::count));
    if (upstrokes > 1) maps["last_activation_ms"].values = on_host(record(Upstrokes::latest_ms));
    for (std::size_t m = 0; m < plan_.modifiers.size(); ++m) {
      if (plan_.modifiers[m].is_uniform()) continue;
      auto const strengths = tissue_.in_cells(exec_, domain_.labels().modified[m]);
      tissue_.layout().map->to_points(
          exec_, to_device(exec_, "kordis::cases::strengths", strengths), field_);
      maps[text("modifier_", m + 1)].values = on_host(masked());
    }
    auto models = on_host(model_);
    report_activation(domain_, maps.at("activation_ms").values, models, reporter_, summary);
    if (!plan_.regions.empty()) maps["cells"].values = std::move(models);
    if (writes_ && given_.output.pictures) domain_.draw(folder_, maps, tissue_.time_ms());
    on_root(comm_, [&] {
      if (!series_ || !(given_.output.opencarp || playback_)) return;
      auto const frames = series_->all_frames(history_);
      auto const& times_ms = history_.frames_ms;
      if (frames.empty()) return;
      if (given_.output.opencarp)
        write_igb(folder_ / "vm.igb", domain_.points(), frames, times_ms[0],
                  times_ms.size() > 1 ? times_ms[1] - times_ms[0] : 1);
      if (playback_) playback_->write(folder_, frames, times_ms, reporter_, summary);
    });
    return write_maps(plan_, domain_, std::move(maps), folder());
  }

  /// On rank 0.
  std::vector<double> whole_field(std::string const& variable) const {
    return domain_.gather(on_host(read(variable)));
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
  std::optional<Path> folder() const { return writes_ ? std::optional(folder_) : std::nullopt; }

  static bool reaches(std::vector<double> const& times_ms, double now_ms) {
    return !times_ms.empty() && times_ms.back() >= now_ms;
  }

  std::vector<std::string> variables() const { return with_voltage(given_.output.probe_variables); }

  Vector read(std::string const& variable) const {
    tissue_.read(exec_, variable, field_);
    return masked();
  }

  Vector record(int column) const {
    tissue_.read_record(exec_, column, field_);
    return masked();
  }

  std::vector<double> on_host(Vector const& field) const { return to_host(exec_, field); }

  void start_sampling() {
    sample_probes_ = with_context("output.probe_variables", [&] {
      return tissue_.probe_sampler(exec_, probes_, variables());
    });
    with_context("output.series_variables", [&] {
      for (auto const& variable : given_.output.series_variables) read(variable);
    });
    model_at_probe_ = probes_.sample(exec_, model_);
    for (std::size_t k = 0; k < model_at_probe_.size(); ++k) {
      if (!std::isnan(model_at_probe_[k])) continue;
      reporter_.warning(text(plan_.member("probes")[k].name(), ": the probe at ",
                             vec(given_.probes[k].position_mm),
                             " lies in scar, so its trace is empty"));
    }
    if (!plan_.electrodes.empty())
      sample_ecg_ = ecg_sampler(exec_, plan_, domain_, tissue_, reporter_);
    samples_.emplace(exec_, comm_, history_.probes.names.size() + plan_.electrodes.size());
  }

  void sample_traces(double now_ms) {
    auto const row = samples_->add_row(exec_);
    auto const at_probes = static_cast<std::int64_t>(history_.probes.names.size());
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
      auto row = take(history_.probes.names.size());
      for (std::size_t k = 0; k < row.size(); ++k) {
        if (std::isnan(model_at_probe_[k % model_at_probe_.size()])) row[k] = std::nan("");
      }
      add_sample(history_.probes, time_ms, row);
      if (sample_ecg_) add_sample(history_.ecg, time_ms, leads_.row(take(plan_.electrodes.size())));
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

  static void add_upstroke(NamedArrays& maps, int upstroke, std::vector<double> activation,
                           std::vector<double> repolarisation) {
    std::string const suffix = upstroke == 0 ? "" : text("_", upstroke + 1);
    auto apd = repolarisation;
    for (std::size_t v = 0; v < apd.size(); ++v) apd[v] -= activation[v];
    maps["activation_ms" + suffix].values = std::move(activation);
    maps["repolarisation_ms" + suffix].values = std::move(repolarisation);
    maps["apd_ms" + suffix].values = std::move(apd);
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
  History history_;
  typename AnyTissue<Exec>::Sampler sample_probes_;
  typename AnyTissue<Exec>::Sampler sample_ecg_;  ///< empty without electrodes
  std::optional<SampleBuffer<Exec>> samples_;
  std::vector<double> sampled_ms_;      ///< of the rows in `samples_`
  std::vector<double> model_at_probe_;  ///< NaN in scar
  Vector field_;
  Vector model_;  ///< at points; NaN in scar
  Cadence traces_;
  Cadence frames_;
  std::optional<CaseSeries> series_;
  std::optional<Playback<Exec>> playback_;
};

}  // namespace kordis::detail
