#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "kordis/activation/stored_beat.hpp"
#include "kordis/cases/monodomain/detail/cell_modifiers.hpp"
#include "kordis/cases/monodomain/detail/tet_domain.hpp"

namespace kordis::detail {

/// The voltage at a rank's points in the beat that follows an activation.
template <class Exec>
class CaseBeat {
  using Vector = Array<double, Exec>;

 public:
  /// Collective.
  CaseBeat(Exec const& exec, CasePlan const& plan, TetDomain<Exec> const& domain,
           TissueOnTets<Exec> const& tissue, std::vector<ChosenCells<Exec>> const& cells,
           CellModifiers<Exec> const& modifiers, Vector const& activation,
           std::vector<double> usual_lateness_ms)
      : exec_(exec),
        plan_(plan),
        labels_(domain.labels()),
        usual_lateness_ms_(std::move(usual_lateness_ms)),
        voltage_(zeros<Vector>(exec, "kordis::cases::voltage", length(activation))),
        activation_(activation),
        repolarisation_(to_device(exec, "kordis::cases::repolarisation",
                                  std::vector(length(activation), std::nan("")))) {
    auto const spreads = uninitialized<Vector>(exec, "kordis::cases::spreads", length(activation));
    upstroke_spreads(exec, tissue.points, tissue.tets, domain.partition(), activation, spreads);
    auto const times = to_host(exec, activation);
    auto const all_spreads = to_host(exec, spreads);
    check_collectively(domain.partition().communicator(), [&] {
      for (std::size_t k = 0; k < modifiers.kinds(); ++k) {
        std::vector<std::int32_t> points;
        for (std::int32_t v = 0; v < length(activation); ++v) {
          if (labels_.cells[v] == static_cast<int>(k)) points.push_back(v);
        }
        if (points.empty()) continue;
        Kind kind{to_device(exec, "kordis::cases::points", points), at(points, times),
                  at(points, all_spreads), at(points, times)};
        with_context(plan.cells[k].at.name(), [&] {
          if (plan.given.eikonal.beat == MonodomainCase::Eikonal::Beat::stored)
            return store(kind, points, times, cells[k]);
          auto const factors = modifiers.factors_by(
              exec, k, [&](std::size_t m) { return at(points, labels_.modified[m]); });
          kind.cells.emplace(exec, cells[k].model.population(cells[k].options, factors),
                             kind.activation, plan.stepping.dt_ms);
        });
        kinds_.push_back(std::move(kind));
      }
    });
  }

  /// Times must not fall. It is 0 in scar.
  Vector const& voltage_at(double time_ms) {
    for (auto& kind : kinds_) {
      if (kind.shape)
        play_action_potentials(exec_, *kind.shape, kind.activation, kind.apd, kind.spread, time_ms,
                               kind.voltage);
      if (kind.cells) {
        kind.cells->advance(exec_,
                            std::llround((time_ms - kind.cells->time_ms()) / plan_.stepping.dt_ms));
        copy_rows(exec_, kind.cells->voltage(), kind.voltage);
      }
      scatter_rows(exec_, kind.points, kind.voltage, voltage_, 0, length(kind.points));
    }
    if (plan_.given.eikonal.beat == MonodomainCase::Eikonal::Beat::cells)
      note_repolarisation(time_ms);
    return voltage_;
  }

  /// NaN where it is not yet known.
  std::vector<double> repolarisation_ms() const { return to_host(exec_, repolarisation_); }

  // nvcc wants functions that hold kernels to be public.

  void note_repolarisation(double time_ms) const {
    auto const voltage = voltage_;
    auto const activation = activation_;
    auto const ends = repolarisation_;
    double const threshold_mV = plan_.stepping.repolarisation_threshold_mV;
    Kokkos::parallel_for(
        "kordis::cases::note_repolarisation", range(exec_, length(ends)),
        KOKKOS_LAMBDA(std::int64_t v) {
          if (!(ends(v) >= 0) && time_ms > activation(v) + 2 && voltage(v) < threshold_mV)
            ends(v) = time_ms;
        });
  }

 private:
  /// The points that have one kind of cell.
  struct Kind {
    Array<std::int32_t, Exec> points;
    Vector activation;
    Vector spread;
    Vector voltage;
    Vector apd = {};
    std::optional<StoredActionPotential<Exec>> shape = {};
    std::optional<ReactionEikonal<Exec>> cells = {};
  };

  Vector at(std::vector<std::int32_t> const& points, std::vector<double> values) const {
    keep_rows(values, points);
    return to_device(exec_, "kordis::cases::in_kind", values);
  }

  void store(Kind& kind, std::vector<std::int32_t> const& points, std::vector<double> ends,
             ChosenCells<Exec> const& cells) const {
    double const own_ms =
        kind.shape
            .emplace(record_action_potential(exec_, cells.model.population(cells.options),
                                             plan_.stepping.dt_ms))
            .apd90_ms();
    std::vector<double> apd(ends.size(), own_ms);
    auto const add = [&](char const* coordinate, double across_ms) {
      if (across_ms == 0) return;
      for (auto const v : points) apd[v] += across_ms * (labels_.arrays.at(coordinate)[v] - 0.5);
    };
    add("phi_epi", plan_.given.eikonal.apd_by_depth_ms);
    add("apicobasal", plan_.given.eikonal.apd_by_height_ms);
    for (auto const v : points) {
      apd[v] += plan_.given.eikonal.apd_by_activation * usual_lateness_ms_[v];
      if (apd[v] != own_ms && !(apd[v] > 30))
        throw InputError(
            text("the gradients of [eikonal] leave an action potential of ", apd[v], " ms"));
      ends[v] += apd[v];
    }
    kind.apd = at(points, apd);
    scatter_rows(exec_, kind.points, at(points, ends), repolarisation_, 0, length(kind.points));
    exec_.fence();
  }

  Exec exec_;
  CasePlan const& plan_;
  CellLabels const& labels_;
  std::vector<double> usual_lateness_ms_;
  Vector voltage_;
  Vector activation_;
  Vector repolarisation_;
  std::vector<Kind> kinds_;
};

}  // namespace kordis::detail
