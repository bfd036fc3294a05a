#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/results_folder.hpp"
#include "kordis/cases/eikonal/detail/activation.hpp"
#include "kordis/cases/eikonal/detail/beat.hpp"
#include "kordis/cases/eikonal/detail/velocities.hpp"
#include "kordis/cases/monodomain/detail/ecg.hpp"
#include "kordis/cases/monodomain/detail/maps.hpp"
#include "kordis/cases/monodomain/detail/prepace.hpp"
#include "kordis/cases/monodomain/detail/traces.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/core/version.hpp"
#include "kordis/io/detail/vtk/vtu_writer.hpp"
#include "kordis/tissue/sample_buffer.hpp"

namespace kordis::detail {

/// Builds a case's tissue, activates it, and plays its beat. All calls are collective.
template <class Exec>
class EikonalRun {
  using Vector = Array<double, Exec>;
  using Beat = MonodomainCase::Eikonal::Beat;

 public:
  EikonalRun(Exec const& exec, Communicator comm, MonodomainCase const& given,
             CaseSource const& source, cases::Offerings<Exec> const& offered,
             std::optional<Path> folder, cases::Reporter const& reporter)
      : exec_(exec),
        comm_(std::move(comm)),
        plan_(given, source),
        offered_(offered),
        path_(std::move(folder)),
        reporter_(reporter) {}

  /// Once only.
  cases::MonodomainResults run() {
    auto const& given = plan_.given;
    check_collectively(comm_, [&] { check_case(); });
    on_root(comm_, [&] {
      if (path_) folder_.emplace(*path_, reporter_);
    });
    auto cells = choose_all_cells(comm_, plan_, offered_.models);
    std::optional<CellModifiers<Exec>> modifiers;
    check_collectively(comm_, [&] { check_modifiers(modifiers.emplace(plan_, cells)); });
    TetDomain<Exec> domain(exec_, comm_, plan_, reporter_);
    summary() = domain.summary();
    reporter_.note(text(summary()["points"], " nodes, ", summary()["tets"], " elements"));
    lap("read");
    if (has_body(given.ecg)) {
      domain.settle_body(plan_, body_solver(offered_), reporter_, summary());
      lap("lead_fields");
    }
    settle_velocities(exec_, comm_, plan_, cells, summary());
    auto const tissue = domain.take_tissue();
    lap("velocities");

    auto const activation =
        uninitialized<Vector>(exec_, "kordis::cases::activation", length(tissue.points));
    CaseActivation<Exec> const solver(exec_, plan_, domain, tissue);
    auto const in_tree = solver.solve(activation, summary());
    lap("solve");
    maps_["activation_ms"].values = to_host(exec_, activation);
    report_activation(domain, activation);
    if (given.eikonal.beat != Beat::none) {
      modifiers->apply_uniform(cells);
      prepace(exec_, comm_, plan_, cells, {}, reporter_);
      CaseBeat<Exec> beat(exec_, plan_, domain, tissue, cells, *modifiers, activation,
                          solver.usual_lateness_ms(activation));
      lap("cells");
      play(domain, beat);
      lap("beat");
    }
    write(domain, in_tree);
    return std::move(results_);
  }

 private:
  cases::Summary& summary() { return results_.summary; }
  void lap(char const* part) { seconds_[part] = clock_.lap(); }

  void check_case() const {
    auto const& given = plan_.given;
    auto const at = plan_.member("eikonal");
    plan_.member("mesh.box_mm")
        .require(!is_flat(given.mesh), "needs three sides for the eikonal solver");
    plan_.member("protocol")
        .require(!has_protocol(given),
                 "needs kordis-monodomain, as an eikonal beat has no reentry");
    if (plan_.stimuli.empty() && !given.purkinje)
      throw InputError(plan_.source.in_file("the case needs a [[stimulus]] or [purkinje]"));
    for (auto const& [key, slope] :
         {std::pair("apd_by_depth_ms", given.eikonal.apd_by_depth_ms),
          std::pair("apd_by_height_ms", given.eikonal.apd_by_height_ms),
          std::pair("apd_by_activation", given.eikonal.apd_by_activation)})
      (at / key).require(slope == 0 || given.eikonal.beat != Beat::cells,
                         "is for stored beats; with cells, use a graded [[modifier]]");
    for (auto const& stimulus : plan_.stimuli) {
      if (!stimulus.pulse.intervals_ms.empty())
        reporter_.warning(stimulus.where.at.name() +
                          ": an eikonal run has one beat, so only the first pulse counts");
    }
    if (given.output.series_interval_ms || given.checkpoint.interval_ms ||
        !given.checkpoint.times_ms.empty() || !given.checkpoint.from.empty() ||
        !given.output.probe_variables.empty())
      reporter_.warning(plan_.source.in_file(
          "an eikonal run has no time series, checkpoints or probe_variables"));
  }

  void check_modifiers(CellModifiers<Exec> const& modifiers) const {
    for (std::size_t m = 0; m < plan_.modifiers.size(); ++m) {
      auto const& modifier = plan_.modifiers[m];
      auto const& factors = modifiers.factors_of_modifier(m);
      if (!factors.empty() && !modifier.is_uniform() && plan_.given.eikonal.beat == Beat::stored)
        throw InputError(
            modifier.at.name() +
            ": currents that differ from place to place need eikonal.beat = \"cells\"");
      for (auto const& entry : factors) {
        if (lowercase(entry.first) == "ina")
          reporter_.warning(
              modifier.at.name() +
              ": INa does not change an eikonal wave's velocity; use sigma_scale for that");
      }
    }
  }

  void report_activation(TetDomain<Exec> const& domain, Vector const& on_device) {
    auto const& times = maps_.at("activation_ms").values;
    auto const& labels = domain.labels();
    std::vector<double> models(labels.cells.begin(), labels.cells.end());
    std::replace(models.begin(), models.end(), double{no_tissue}, std::nan(""));
    detail::report_activation(domain, times, models, reporter_, summary());
    if (summary()["activated_nodes"] == 0)
      throw InputError(plan_.source.in_file("nothing activates the tissue"));
    if (summary()["activated_nodes"].template get<std::int64_t>() +
            summary()["scar_nodes"].template get<std::int64_t>() <
        domain.points())
      reporter_.warning("no wave reaches some of the tissue, which stays at rest");
    summary()["first_activation"] =
        extreme_time(domain, times, /*is_last=*/false, [](auto /*v*/) { return true; });
    if (auto const depth = labels.arrays.find("phi_epi"); depth != labels.arrays.end()) {
      auto const is_outer = [&](std::size_t v) { return is_one(depth->second[v]); };
      summary()["breakthrough"] = extreme_time(domain, times, /*is_last=*/false, is_outer);
      summary()["last_epicardium"] = extreme_time(domain, times, /*is_last=*/true, is_outer);
    }
    if (plan_.given.purkinje)
      summary()["purkinje"] = {{"nodes", domain.purkinje().nodes.size()},
                               {"junctions", domain.purkinje().junctions.size()}};
    auto const& probes = plan_.given.probes;
    probes_.emplace(domain.partition());
    for (std::size_t k = 0; k < probes.size(); ++k) add_case_probe(plan_, domain, k, *probes_);
    auto const at_probes = probes_->sample(exec_, on_device);
    for (std::size_t k = 0; k < probes.size(); ++k)
      summary()["probes"][probes[k].name]["activation_ms"] = at_probes[k];
  }

  /// The latest time at which any point repolarises, or infinity while one is still to.
  double last_repolarisation_ms(CaseBeat<Exec> const& beat) const {
    auto const& times = maps_.at("activation_ms").values;
    auto const ends = beat.repolarisation_ms();
    double last = 0;
    for (std::size_t v = 0; v < ends.size(); ++v) {
      if (!std::isnan(times[v])) last = std::isnan(ends[v]) ? HUGE_VAL : std::max(last, ends[v]);
    }
    return all_reduce(comm_, last, Reduction::max);
  }

  void play(TetDomain<Exec>& domain, CaseBeat<Exec>& beat) {
    auto const& given = plan_.given;
    std::size_t const electrodes = plan_.electrodes.size();
    auto const weights =
        uninitialized<Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>>(
            exec_, "kordis::cases::weights", domain.partition().local_points(), electrodes);
    if (electrodes > 0) {
      auto const write_field = electrode_fields(exec_, plan_, domain);
      auto const column = uninitialized<Vector>(exec_, "kordis::cases::weights", length(weights));
      for (std::size_t k = 0; k < electrodes; ++k) {
        write_field(k, column);
        copy_rows(exec_, column, Kokkos::subview(weights, Kokkos::ALL, k));
      }
    }
    auto const& leads = leads_.emplace(plan_, reporter_);
    results_.ecg = empty_traces(leads.names());
    std::vector<std::string> names;
    for (auto const& probe : given.probes) names.push_back(probe.name);
    results_.probes = empty_traces(names);

    constexpr double tail_ms = 80;
    constexpr double longest_action_potential_ms = 2000;
    double const latest_ms =
        summary()["last_activation_ms"].template get<double>() + longest_action_potential_ms;
    double end_ms = given.solver.end_ms > 0 ? given.solver.end_ms : latest_ms;
    plan_.member("output.trace_interval_ms")
        .require(end_ms / given.output.trace_interval_ms < 5e7,
                 "gives more than the limit of 5e7 samples");
    SampleBuffer<Exec> samples(exec_, comm_, electrodes);
    bool const has_samples = electrodes > 0 || !names.empty() || given.eikonal.beat == Beat::cells;
    std::vector<double> sampled_ms;
    for (std::int64_t k = 0;
         has_samples && static_cast<double>(k) * given.output.trace_interval_ms <= end_ms; ++k) {
      double const now_ms =
          sampled_ms.emplace_back(static_cast<double>(k) * given.output.trace_interval_ms);
      auto const& voltage = beat.voltage_at(now_ms);
      if (electrodes > 0) weighted_potentials(exec_, weights, voltage, samples.add_row(exec_));
      if (!names.empty()) add_sample(results_.probes, now_ms, probes_->sample(exec_, voltage));
      if (k % 20 == 0) stop_if_asked(comm_, reporter_, "playing the beat");
      if (k % 100 == 0 && end_ms == latest_ms)
        end_ms = std::min(end_ms, last_repolarisation_ms(beat) + tail_ms);
    }
    auto const potentials = samples.take(exec_);
    for (std::size_t k = 0; k < sampled_ms.size() && electrodes > 0; ++k) {
      auto const row = potentials.begin() + k * electrodes;
      add_sample(results_.ecg, sampled_ms[k], leads.row({row, row + electrodes}));
    }
    auto& apd = maps_["apd_ms"].values = maps_["repolarisation_ms"].values =
        beat.repolarisation_ms();
    for (std::size_t v = 0; v < apd.size(); ++v) apd[v] -= maps_.at("activation_ms").values[v];
  }

  static void write_tree(Path const& vtu, PurkinjeTree const& tree,
                         std::vector<double> const& times) {
    io::MeshData data;
    data.mesh.points = tree.nodes;
    data.point_data["activation_ms"].values = times;
    std::vector<std::array<std::int32_t, 2>> lines;
    lines.reserve(tree.branches.size());
    for (auto const& branch : tree.branches) lines.push_back({branch.from, branch.to});
    constexpr std::uint8_t vtk_line = 3;
    OutputFile out(vtu);
    write_vtu(out, data, vtk_line, 2, stored_bytes(lines));
    out.commit();
  }

  void write(TetDomain<Exec> const& domain, std::vector<double> const& in_tree) {
    on_root(comm_, [&] {
      if (folder_) folder_->begin(plan_.inputs());
      if (leads_) report_ecg(plan_, *leads_, results_.ecg, path_, reporter_, summary());
      if (!path_) return;
      write_traces(results_.probes, *path_ / "probes.csv");
      write_probe_plot(*path_ / "probes.png", results_.probes, results_.probes.names.size());
      if (!in_tree.empty()) write_tree(*path_ / "purkinje.vtu", domain.purkinje(), in_tree);
    });
    if (path_ && plan_.given.output.pictures) domain.draw(*path_, maps_, 0);
    results_.maps = write_maps(plan_, domain, std::move(maps_), path_);
    lap("write");
    summary().update({{"seconds", seconds_}, {"version", version()}, {"ranks", comm_.size()}});
    if (auto const& source = plan_.source; !source.file.empty())
      summary().update({{"case_file", source.file.string()}, {"case", source.settings}});
    if (!path_) return;
    on_root(comm_, [&] { cases::write_summary(*path_ / "summary.json", summary()); });
    reporter_.note("the results are in " + path_->string());
  }

  Exec exec_;
  Communicator comm_;
  CasePlan plan_;
  cases::Offerings<Exec> const& offered_;
  std::optional<Path> path_;
  cases::Reporter const& reporter_;
  std::optional<ResultsFolder> folder_;  ///< on rank 0
  std::optional<Probes<Exec>> probes_;
  std::optional<EcgColumns> leads_;
  NamedArrays maps_;  ///< at local points
  cases::MonodomainResults results_;
  cases::Summary seconds_;
  Stopwatch clock_;
};

}  // namespace kordis::detail
