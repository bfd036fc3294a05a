#pragma once

// The table, the picture and the summary of an inducibility study.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/protocol/branches.hpp"
#include "kordis/cases/monodomain/detail/protocol/sites.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/pictures/detail/tile_chart.hpp"

namespace kordis::detail {

/// In the order of `TrialOutcome`.
inline constexpr std::array outcome_names{"not captured", "captured", "induced", "inconclusive"};

inline TrialOutcome outcome_of(cases::Summary const& run) {
  auto const& verdict = run.at("verdict");
  auto const& captured = run.at("stimuli").at(0).at("captured").back();
  if (verdict.at("outlasts_pacing") == true) return TrialOutcome::induced;
  if (captured == false) return TrialOutcome::not_captured;
  return captured == true && verdict.at("conclusive") == true ? TrialOutcome::captured
                                                              : TrialOutcome::inconclusive;
}

/// Such as "S2 340, S3 250 ms".
inline std::string intervals_in_words(CouplingIntervals const& intervals) {
  std::vector<std::string> parts;
  for (double const interval : intervals)
    parts.push_back(text("S", parts.size() + 2, " ", interval));
  return join(parts) + " ms";
}

/// A trial's entry in the study's summary, from the summary of its own run.
inline cases::Summary trial_summary(Branch const& trial, cases::Summary const& run,
                                    SegmentMap const& map) {
  auto const& verdict = run.at("verdict");
  auto const& captured = run.at("stimuli").at(0).at("captured");
  auto beat = verdict.at("first_unpaced_beat");
  if (beat.is_object()) {
    if (auto const segment = map.segment_at(beat.at("position_mm").get<Point>()))
      beat["aha_segment"] = *segment;
  }
  return {{"intervals_ms", trial.intervals},
          {"outcome", outcome_names.at(static_cast<std::size_t>(outcome_of(run)))},
          {"earlier_pulses_lost", std::count(captured.begin(), captured.end() - 1, false)},
          {"sustained", verdict.at("sustained")},
          {"extra_beats", verdict.at("extra_beats")},
          {"cycle_length_ms", verdict.at("cycle_length_ms")},
          {"first_unpaced_beat", beat},
          {"folder", trial.folder().generic_string()}};
}

/// What a reader should know of a site's trials besides their outcomes.
inline std::vector<std::string> doubts_about(cases::Summary const& site,
                                             Extrastimuli const& pulses) {
  std::vector<std::string> doubts;
  auto const first_that = [&](auto const& holds, std::string const& words) {
    auto const& trials = site["trials"];
    auto const found = std::find_if(trials.begin(), trials.end(), holds);
    if (found == trials.end()) return;
    doubts.push_back(text(site["name"].get<std::string>(), ", ",
                          intervals_in_words((*found)["intervals_ms"]), ": ", words));
  };
  first_that([](auto const& trial) { return trial["outcome"] == "inconclusive"; },
             "the run cannot tell what the pulse did; its summary says why. If the tissue was not "
             "yet quiet, lengthen protocol.watch_ms");
  first_that([](auto const& trial) { return trial["earlier_pulses_lost"] > 0; },
             "an earlier pulse did not capture, so the interval is not what it seems. Strengthen "
             "the pulse, or lengthen protocol.period_ms");
  first_that(
      [&](auto const& trial) {
        return trial["outcome"] == "not captured" &&
               trial["intervals_ms"].back() == pulses.longest_ms;
      },
      "even the longest interval does not capture; raise protocol.longest_ms");
  first_that(
      [&](auto const& trial) {
        return trial["outcome"] != "not captured" &&
               trial["intervals_ms"].back() == coupling_intervals_ms(pulses).back();
      },
      "even the shortest interval captures, so a shorter one might induce; lower "
      "protocol.shortest_ms");
  return doubts;
}

inline void write_inducibility_table(Path const& file, cases::Summary const& sites) {
  OutputFile out(file);
  out << "site,s2_ms,s3_ms,s4_ms,outcome,earlier_pulses_lost,sustained,extra_beats,cycle_length_ms,"
         "cause,arose_ms,arose_x_mm,arose_y_mm,arose_z_mm,arose_aha_segment,folder\n";
  for (auto const& site : sites) {
    for (auto const& trial : site["trials"]) {
      out << csv_text(site["name"].get<std::string>());
      for (char const* field :
           {"/intervals_ms/0", "/intervals_ms/1", "/intervals_ms/2", "/outcome",
            "/earlier_pulses_lost", "/sustained", "/extra_beats", "/cycle_length_ms",
            "/first_unpaced_beat/cause", "/first_unpaced_beat/time_ms",
            "/first_unpaced_beat/position_mm/0", "/first_unpaced_beat/position_mm/1",
            "/first_unpaced_beat/position_mm/2", "/first_unpaced_beat/aha_segment", "/folder"}) {
        cases::Summary::json_pointer const path(field);
        auto const value = trial.contains(path) ? trial[path] : cases::Summary();
        out << ',';
        if (value.is_string()) out << csv_text(value.get<std::string>());
        if (value.is_boolean()) out << value.dump();
        if (value.is_number() && !std::isnan(value.get<double>())) out << text(value.get<double>());
      }
      out << '\n';
    }
  }
  out.commit();
}

/// Of a site's first trial that induced; empty if none did.
inline std::string origin_in_words(cases::Summary const& site) {
  for (auto const& trial : site["trials"]) {
    auto const& beat = trial["first_unpaced_beat"];
    if (trial["outcome"] != "induced" || !beat.is_object()) continue;
    auto position = beat["position_mm"].get<Point>();
    for (double& x : position) x = std::round(x) + 0.0;
    int const segment = beat.value("aha_segment", -1);
    return text(beat["cause"] == "reentry" ? "re-entered" : "arose", " at ", vec(position), " mm",
                segment > 0 ? text(", in AHA ", segment) : (segment == 0 ? ", in the RV" : ""));
  }
  return {};
}

inline void write_inducibility_picture(Path const& file, cases::Summary const& sites,
                                       Extrastimuli const& pulses) {
  constexpr int sustained = 4;
  auto intervals = coupling_intervals_ms(pulses);
  std::reverse(intervals.begin(), intervals.end());
  TileChart chart{"Inducibility by pacing site", {}, {}, {}, {}};
  chart.legend = {{"not captured", no_value_colour},
                  {"captured", {160, 200, 230}},
                  {"induced", {245, 160, 70}},
                  {"inconclusive", {150, 110, 190}},
                  {"induced and sustained", {170, 20, 45}}};
  for (int k = 0; k < pulses.count; ++k) chart.panels.push_back(text("S", k + 2, " interval (ms)"));
  for (double const interval : intervals) chart.columns.push_back(text(interval));
  for (auto const& site : sites) {
    TileChart::Row row{site["name"].get<std::string>(),
                       std::vector<int>(chart.panels.size() * intervals.size(), -1),
                       site["finished"] == true ? origin_in_words(site) : "unfinished"};
    for (auto const& trial : site["trials"]) {
      auto const tried = trial["intervals_ms"].get<CouplingIntervals>();
      auto const column = std::find(intervals.begin(), intervals.end(), tried.back());
      row.tiles[(tried.size() - 1) * intervals.size() + (column - intervals.begin())] =
          trial["sustained"] == true
              ? sustained
              : index_of("outcome", trial["outcome"].get<std::string>(), outcome_names);
    }
    chart.rows.push_back(std::move(row));
  }
  write_tile_chart(file, chart);
}

}  // namespace kordis::detail
