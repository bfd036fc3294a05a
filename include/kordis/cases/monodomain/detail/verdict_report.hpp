#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/study/rhythm.hpp"

namespace kordis::detail {

inline cases::Summary capture_summary(std::optional<bool> captured) {
  if (!captured) return nullptr;
  return *captured;
}

/// A pulse in a checkpoint. The first checkpoints had only its start and its capture.
struct SavedPulse {
  static constexpr std::int64_t unknown = -1;

  double start_ms = 0;
  std::optional<bool> captured = {};
  double duration_ms = Pulse().duration_ms;
  std::int64_t site = unknown;       ///< a checksum of the cells under it
  std::int64_t couplings = unknown;  ///< how many the tissue had, which new scar changes
};

inline cases::Summary save_pulses(std::vector<SavedPulse> const& pulses) {
  auto saved = cases::Summary::array();
  for (auto const& pulse : pulses) {
    saved.push_back({{"start_ms", pulse.start_ms},
                     {"captured", capture_summary(pulse.captured)},
                     {"duration_ms", pulse.duration_ms},
                     {"site", pulse.site},
                     {"couplings", pulse.couplings}});
  }
  return saved;
}

inline std::vector<SavedPulse> load_pulses(cases::Summary const& saved) {
  std::vector<SavedPulse> pulses;
  for (auto const& one : saved) {
    auto& pulse = pulses.emplace_back();
    one.at("start_ms").get_to(pulse.start_ms);
    if (one.at("captured").is_boolean()) pulse.captured = one["captured"].get<bool>();
    if (!one.contains("site")) continue;
    one.at("duration_ms").get_to(pulse.duration_ms);
    one.at("site").get_to(pulse.site);
    one.at("couplings").get_to(pulse.couplings);
  }
  return pulses;
}

/// A rhythm, with what else decides how far it can be trusted.
struct VerdictReport {
  Rhythm rhythm;
  bool is_quiet = false;
  std::int64_t pulses_to_come = 0;
  double now_ms = 0;
  std::int64_t cells = 0;
  std::int64_t low_beat_cells = 0;  ///< that had a beat under the activation threshold

  /// A few such cells lie wherever a wave dies out.
  bool misses_beats() const { return low_beat_cells >= 10 && 100 * low_beat_cells >= cells; }

  bool is_conclusive() const {
    return pulses_to_come == 0 &&
           (rhythm.verdict.outlasts_pacing || (is_quiet && !rhythm.overflow_ms && !misses_beats()));
  }

  std::string in_words() const {
    auto words = rhythm.verdict.outlasts_pacing ? outlasting() : not_outlasting();
    if (pulses_to_come > 0) {
      words += text("; ", pulses_to_come,
                    " pulse(s) are still to come, so the run cannot tell how the pacing ends");
    }
    if (auto const& first = rhythm.first_unpaced) {
      words += text("; the first unpaced beat arose at ", first->time_ms, " ms at ",
                    vec(first->position_mm), " mm, ", names_of(first->cause).words);
    }
    if (misses_beats()) {
      words += text("; at least ", low_beat_cells, " of ", cells,
                    " cells had a beat that stayed under solver.activation_threshold_mV, so the "
                    "maps, the captures and this verdict may miss waves. Lower it, to -30 for "
                    "instance");
    } else if (rhythm.has_concealed_waves) {
      words +=
          "; a wave that came out of tissue without upstrokes was taken for paced, and a lower "
          "solver.activation_threshold_mV would trace it";
    }
    return words;
  }

  cases::Summary summary() const {
    auto const& verdict = rhythm.verdict;
    cases::Summary first;
    if (auto const& beat = rhythm.first_unpaced) {
      first = {{"time_ms", beat->time_ms},
               {"position_mm", beat->position_mm},
               {"cause", names_of(beat->cause).key}};
    }
    cases::Summary all{{"paced_beats", verdict.paced_beats},
                       {"outlasts_pacing", verdict.outlasts_pacing},
                       {"conclusive", is_conclusive()},
                       {"sustained", verdict.sustained},
                       {"extra_beats", verdict.extra_beats},
                       {"cycle_length_ms", verdict.cycle_length_ms},
                       {"last_upstroke_ms", verdict.last_upstroke_ms},
                       {"quiet_at_end", is_quiet},
                       {"first_unpaced_beat", first},
                       {"concealed_waves", rhythm.has_concealed_waves},
                       {"low_beat_cells", low_beat_cells},
                       {"words", in_words()}};
    if (rhythm.overflow_ms && !verdict.outlasts_pacing) {
      for (auto const* key : {"outlasts_pacing", "sustained", "extra_beats"}) all[key] = nullptr;
    }
    return all;
  }

 private:
  struct CauseNames {
    char const* key;
    char const* words;
  };

  static CauseNames names_of(BeatCause cause) {
    if (cause == BeatCause::reentry) return {"reentry", "where a wave re-entered"};
    if (cause == BeatCause::focus) return {"focus", "where the tissue fired by itself"};
    return {"concealed", "from a focus or from a wave that cannot be followed back"};
  }

  std::string outlasting() const {
    auto const& verdict = rhythm.verdict;
    auto const words = text("activity outlasts the pacing by ", verdict.extra_beats, " beat(s)",
                            verdict.cycle_length_ms > 0
                                ? text(" at a cycle length of ", verdict.cycle_length_ms, " ms")
                                : std::string());
    if (verdict.sustained) return words + ", and goes on";
    // A focus rests between its beats.
    bool const is_reentry =
        rhythm.first_unpaced && rhythm.first_unpaced->cause == BeatCause::reentry;
    if (is_quiet && is_reentry) return words + ", and has ended";
    return text(words, ", and no cell has fired since ", verdict.last_upstroke_ms, " ms");
  }

  std::string not_outlasting() const {
    if (rhythm.overflow_ms) {
      return text("the run cannot tell whether any activity outlasts the pacing, as its record of ",
                  "upstrokes is full from ", *rhythm.overflow_ms,
                  " ms on; raise output.max_upstrokes");
    }
    if (is_conclusive()) return "no activity outlasts the pacing";
    std::string const words = "no activity has outlasted the pacing so far";
    if (pulses_to_come > 0) return words;
    if (is_quiet) return "no activity is seen to outlast the pacing";
    constexpr double long_beat_ms = 600;
    bool const is_stuck = now_ms - rhythm.verdict.last_upstroke_ms > long_beat_ms;
    return words + "; the tissue is not yet quiet, so the run cannot tell whether any will" +
           (is_stuck ? ". No cell has fired for long, so some may rest above "
                       "solver.repolarisation_threshold_mV; if so, raise that"
                     : "");
  }
};

}  // namespace kordis::detail
