#include "kordis/study/inducibility.hpp"

#include <random>

#include "support/catch.hpp"

using namespace kordis;

namespace {

/// A tissue whose refractory period falls by 30 ms with each pulse, and which S3 induces at 240.
TrialOutcome respond(CouplingIntervals const& trial) {
  if (trial.back() < 285 - 30 * static_cast<double>(trial.size() - 1) - 20)
    return TrialOutcome::not_captured;
  return trial.size() == 2 && trial.back() == 240 ? TrialOutcome::induced : TrialOutcome::captured;
}

}  // namespace

TEST_CASE("Each pulse is shortened until it fails, however many trials run ahead", "[study]") {
  Extrastimuli const pulses{3, 300, 200, 20};
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U));
  std::map<CouplingIntervals, TrialOutcome> known;
  auto search = search_intervals(pulses, known);
  for (; !search.next.empty(); search = search_intervals(pulses, known)) {
    auto const& trial = search.next[random() % search.next.size()];
    known[trial] = respond(trial);
  }
  CHECK(search.done ==
        std::vector<CouplingIntervals>{
            {300}, {280}, {260}, {280, 300}, {280, 280}, {280, 260}, {280, 240}, {280, 220}});
  CHECK(search_intervals(pulses, {{{300}, TrialOutcome::not_captured}}).next.empty());
  CHECK(coupling_intervals_ms({1, 200.3, 200, 0.1}).size() == 4);
  CHECK_THROWS_WITH(search_intervals({4, 300, 200, 20}, {}), Says("1 to 3"));
  CHECK_THROWS_WITH(search_intervals({1, 100, 200, 20}, {}), Says("less than the shortest"));
}
