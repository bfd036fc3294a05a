#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/cases/detail/long_work.hpp"
#include "kordis/cases/monodomain/detail/domain.hpp"

namespace kordis::detail {

/// Three numbers to three decimals, with a dash for one that is not known.
inline std::string rounded_velocities(Point const& velocities) {
  std::vector<std::string> words;
  for (double const v : velocities)
    words.push_back(std::isnan(v) ? "-" : text(std::round(1000 * v) / 1000));
  return "(" + join(words) + ") mm/ms";
}

/// What is worth a warning, as a share of a velocity.
inline constexpr double notable_miss = 0.03;

inline std::string reached_in_words(TunedConductivities const& tuned) {
  std::string words = "plane waves reach " + rounded_velocities(tuned.reached_mm_per_ms);
  for (int k = 0; k < 3; ++k) {
    double const spread = tuned.fastest_mm_per_ms[k] - tuned.slowest_mm_per_ms[k];
    if (!(spread > notable_miss * tuned.reached_mm_per_ms[k])) continue;
    return text(words, " on average, and from ", rounded_velocities(tuned.slowest_mm_per_ms),
                " to ", rounded_velocities(tuned.fastest_mm_per_ms), " in single places");
  }
  return words;
}

/// Whether a direction has less than a third of its real share of the largest conductivity.
inline bool lives_on_leaks(TunedConductivities const& tuned, int axis) {
  auto const share = [&](Point const& sigma) {
    return sigma[axis] / *std::max_element(sigma.begin(), sigma.end());
  };
  return 3 * share(tuned.sigma_S_per_m) < share(tuned.real_sigma_S_per_m);
}

inline void warn_of_missed_velocities(CasePlan const& plan, CasePlan::Conduction const& conduction,
                                      TunedConductivities const& tuned,
                                      cases::Reporter const& reporter) {
  constexpr double uneven = 0.15;
  auto const& wanted = conduction.given();
  std::vector<std::string> said;
  bool is_unchecked = false;
  for (int k = 0; k < 3; ++k) {
    double const reached = tuned.reached_mm_per_ms[k];
    double const slowest = tuned.slowest_mm_per_ms[k];
    double const fastest = tuned.fastest_mm_per_ms[k];
    is_unchecked = is_unchecked || std::isnan(reached);
    auto const say = [&](std::string const& words) {
      // Axes that share their trials are reported once.
      if (!said.empty() && said.back() == words) return;
      said.push_back(words);
      reporter.warning(conduction.at.name() + ": " + words);
    };
    auto const rounded = [](double v) { return std::round(1000 * v) / 1000; };
    if (std::abs(reached / wanted[k] - 1) > notable_miss) {
      say(text("no conductivity gives ", wanted[k], " mm/ms on this mesh, and the run has ",
               rounded(reached), " mm/ms in its place. Refine the mesh to reach it"));
    } else if (slowest < (1 - uneven) * reached || fastest > (1 + uneven) * reached) {
      say(text(wanted[k], " mm/ms holds only on average: from place to place plane waves ",
               slowest > 0 ? text("run at ", rounded(slowest), " to ") : "block, or run at up to ",
               rounded(fastest), " mm/ms. A finer or more even mesh narrows that"));
    } else if (lives_on_leaks(tuned, k)) {
      say(text("the wave of ", wanted[k],
               " mm/ms runs mostly on current that this mesh leaks from the fast direction. Over a "
               "long way it may be faster than the trials were. Refine the mesh"));
    }
  }
  // In a flat box, it is a direction that no wave can take.
  if (is_unchecked && !plan.is_box()) {
    reporter.warning(conduction.at.name() +
                     ": the mesh has no room for a plane wave, so a cable of its spacing stood in "
                     "for it, and the velocities are not checked");
  }
}

/// Collective. Gives the plan the conductivities for its velocities.
template <class Exec>
void tune_conductions(Exec const& /*exec*/, Communicator const& comm, CasePlan& plan,
                      TissueDomain<Exec> const& domain,
                      std::vector<ChosenCells<Exec>> const& all_cells,
                      cases::Reporter const& reporter, cases::Summary& summary) {
  for (int label = 0; label < static_cast<int>(plan.conductions.size()); ++label) {
    auto& conduction = plan.conductions[label];
    if (!conduction.velocity_mm_per_ms) continue;
    if (plan.earlier_tuning) {
      auto const& known = plan.earlier_tuning->at(summary["tuning"].size());
      known.at("sigma_S_per_m").get_to(conduction.sigma_S_per_m);
      known.at("real_sigma_S_per_m").get_to(conduction.real_sigma_S_per_m);
      summary["tuning"].push_back(known);
      continue;
    }
    LongWork work(comm, reporter, "tuning the velocities of " + conduction.region);
    TuningOptions options{plan.scheme.name, plan.tissue_with(conduction.sigma_S_per_m),
                          plan.stepping, plan.given.solver.mass, plan.solving()};
    options.single_precision = plan.given.solver.single_precision;
    options.equal_stay_equal = false;
    options.allowed_miss = 1;
    options.progress = [&](double done) { work.reached(done); };
    auto const tuned = with_context(conduction.at.name(), [&] {
      return domain.tune(label, all_cells[conduction.cells], options);
    });
    conduction.sigma_S_per_m = tuned.sigma_S_per_m;
    conduction.real_sigma_S_per_m = tuned.real_sigma_S_per_m;
    summary["tuning"].push_back({{"region", conduction.region},
                                 {"velocity_mm_per_ms", conduction.given()},
                                 {"sigma_S_per_m", tuned.sigma_S_per_m},
                                 {"spacing_mm", tuned.spacing_mm},
                                 {"reached_mm_per_ms", tuned.reached_mm_per_ms},
                                 {"slowest_mm_per_ms", tuned.slowest_mm_per_ms},
                                 {"fastest_mm_per_ms", tuned.fastest_mm_per_ms},
                                 {"real_sigma_S_per_m", tuned.real_sigma_S_per_m}});
    reporter.note(text("tuned the conductivities of ", conduction.region, " to ",
                       vec(tuned.sigma_S_per_m), " S/m; ", reached_in_words(tuned)));
    warn_of_missed_velocities(plan, conduction, tuned, reporter);
  }
}

}  // namespace kordis::detail
