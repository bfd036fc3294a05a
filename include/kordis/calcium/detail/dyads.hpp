#pragma once

// One step of all the dyads of a cell, in sweeps: random numbers, channels, fluxes and buffers.

#include <cstdint>

#include "kordis/calcium/detail/buffers.hpp"
#include "kordis/calcium/detail/lattice.hpp"
#include "kordis/calcium/detail/receptors.hpp"
#include "kordis/cells/ohara_rudy_2011.hpp"
#include "kordis/core/random.hpp"

namespace kordis::detail {

inline constexpr int l_type_channels = 15;

/// What all dyads of a population share.
struct DyadConstants {
  OHaraRudy2011 model;
  DyadLattice lattice;
  double const* links = nullptr;
  CumulativeTable closings;
  std::uint64_t seed = 0;
  std::int64_t recovery_step = -1;
  double dt = 0;
  double refractory_steps = 0;
  double opening_half4 = 0;  ///< the fourth power of Km_RyR
  double receptor_conductance = 0;
  double refill_rate = 0;
  double per_uptake_scale = 1;
  double cytosol_coupling[3] = {};  ///< 1/ms along each axis
  double network_coupling[3] = {};
  FastBuffer myoplasm[2];
  FastBuffer submembrane[2];
  FastBuffer junctional[1];
};

/// What the membrane gives the dyads of one cell for one step. Fluxes are in mM um^3/ms.
struct DyadDrive {
  /// An L-type channel's chance to be open: [phosphorylated][in the calcium-dependent mode].
  double open[2][2];
  double mode_barrier;  ///< j_Ca / 1000
  double mode_step;
  double entry, exit_per_mM;  ///< through one open L-type channel
  double background_entry, background_exit_per_mM;
  double pump_scale;
  OHaraRudy2011::ExchangerCycle<double> cycle, cycle_per_mM;
};

/// Sums over a cell's dyads.
struct DyadSum {
  enum Name { l_type_open, l_type_entry, camk, sparks, release, exchange, pump, calcium, count };
};

struct DyadSums {
  double values[DyadSum::count];

  KORDIS_INLINE double& operator[](int sum) { return values[sum]; }
};

enum class DyadSweep { random_numbers, channels, fluxes, buffers };

/// The sweeps follow each other chunk by chunk, so that a step reads the cell from memory once.
/// Concentrations change in the last, which stays behind until no neighbour needs the old values.
/// Until then their changes wait in `scratch`, a ring. If the cell is `Spread` over several teams,
/// the scratch holds all its dyads, and the last sweep is a kernel of its own.
template <int Width, bool Spread = false>
class DyadSweeps {
  using T = Pack<double, Width>;
  using Field = DyadField;
  using Volume = DyadGeometry;

 public:
  /// In doubles.
  static std::int64_t scratch_size(DyadLattice const& lattice) {
    return scratch_fields * (Spread ? lattice.padded() : ring_size(lattice) + DyadLattice::padding);
  }

  KORDIS_INLINE DyadSweeps(DyadConstants const& constants, DyadDrive const& drive,
                           RandomKey const& key, double* dyads, double* scratch)
      : c_(constants),
        drive_(drive),
        key_(key),
        dyads_(dyads),
        scratch_(scratch),
        padded_(constants.lattice.padded()),
        ring_(ring_size(constants.lattice)),
        wait_kept_(static_cast<std::int64_t>(key.step) == constants.recovery_step ? 0 : 1) {
    KORDIS_UNROLL
    for (auto& sum : sums_) sum = 0;
  }

  /// Collective. Every member of the team gets the sums.
  template <class Team>
  KORDIS_INLINE void run(Team const& team, double (&totals)[DyadSum::count]) {
    std::int64_t const own = team.team_rank() * Width;
    std::int64_t const stride = team.team_size() * Width;
    std::int64_t const dyads = c_.lattice.dyads();
    std::int64_t finished = 0;
    for (std::int64_t first = 0; first < dyads; first += chunk) {
      std::int64_t const end = first + chunk < dyads ? first + chunk : dyads;
      draw_uniforms(first + own, end, stride);
      for (auto at = first + own; at < end; at += stride) gate_channels(at);
      for (auto at = first + own; at < end; at += stride) balance_fluxes(at);
      team.team_barrier();
      std::int64_t const ready = end == dyads ? end : end - c_.lattice.reach();
      for (auto at = finished + own; at < ready; at += stride) free_calcium(at);
      if (ready > finished) finished = ready;
    }
    KORDIS_UNROLL
    for (int k = 0; k < DyadSum::count; ++k) totals[k] = total(team, k);
  }

  /// Collective. All sweeps but the last, for the dyads from `first` up to `end`.
  template <class Team>
  KORDIS_INLINE void find_changes(Team const& team, std::int64_t first, std::int64_t end,
                                  DyadSums& sums) {
    std::int64_t const own = first + team.team_rank() * Width;
    std::int64_t const stride = team.team_size() * Width;
    draw_uniforms(own, end, stride);
    for (auto at = own; at < end; at += stride) gate_channels(at);
    for (auto at = own; at < end; at += stride) balance_fluxes(at);
    KORDIS_UNROLL
    for (int k = 0; k < DyadSum::calcium; ++k) {
      double const sum = total(team, k);
      if (team.team_rank() == 0) sums[k] = sum;
    }
  }

  /// Collective. The last sweep, once the changes of all the cell's dyads are found.
  template <class Team>
  KORDIS_INLINE void apply_changes(Team const& team, std::int64_t first, std::int64_t end,
                                   DyadSums& sums) {
    for (auto at = first + team.team_rank() * Width; at < end; at += team.team_size() * Width)
      free_calcium(at);
    double const sum = total(team, DyadSum::calcium);
    if (team.team_rank() == 0) sums[DyadSum::calcium] = sum;
  }

  /// One sweep alone, so that it can be timed.
  template <class Team>
  KORDIS_INLINE void sweep(Team const& team, DyadSweep which, std::int64_t first,
                           std::int64_t end) {
    std::int64_t const own = first + team.team_rank() * Width;
    std::int64_t const stride = team.team_size() * Width;
    if (which == DyadSweep::random_numbers) return draw_uniforms(own, end, stride);
    for (auto at = own; at < end; at += stride) {
      if (which == DyadSweep::channels) gate_channels(at);
      if (which == DyadSweep::fluxes) balance_fluxes(at);
      if (which == DyadSweep::buffers) free_calcium(at);
    }
  }

 private:
  static constexpr int chunk = Width > 1 ? 256 : 1024;
  static constexpr int scratch_fields = 4;

  template <class Team>
  KORDIS_INLINE double total(Team const& team, int k) const {
    double sum = sum_of_lanes(sums_[k]);
    if (team.team_size() > 1) team.team_reduce(Kokkos::Sum<double>(sum));
    return sum;
  }

  /// Some members of a team can be a chunk ahead of the rest.
  KORDIS_INLINE static std::int64_t ring_size(DyadLattice const& lattice) {
    std::int64_t size = DyadLattice::padding;
    while (size < lattice.padded() && size < lattice.reach() + 2 * chunk) size *= 2;
    return size;
  }

  KORDIS_INLINE double* place(Field::Name field, std::int64_t at) const {
    return dyads_ + field * padded_ + at;
  }
  KORDIS_INLINE T load(Field::Name field, std::int64_t at) const {
    return T::load(place(field, at));
  }
  KORDIS_INLINE double* spare(int field, std::int64_t at) const {
    return Spread ? scratch_ + field * padded_ + at
                  : scratch_ + field * (ring_ + DyadLattice::padding) + (at & (ring_ - 1));
  }
  KORDIS_INLINE void add(DyadSum::Name sum, T const& links, T const& value) {
    sums_[sum] = select(has_bit(links, DyadLattice::counted_bit), sums_[sum] + value, sums_[sum]);
  }

  template <int Packs = (Width > 1 ? 4 : 1)>
  KORDIS_INLINE void draw_uniforms(std::int64_t at, std::int64_t end, std::int64_t stride) const {
    for (; at + (Packs - 1) * stride < end; at += Packs * stride) {
      RandomPair<Words<Width>> bits[Packs];
      KORDIS_UNROLL
      for (int k = 0; k < Packs; ++k) bits[k].first = consecutive<Width>(at + k * stride);
      threefry(key_, bits);
      KORDIS_UNROLL
      for (int k = 0; k < Packs; ++k) {
        to_uniform<Width>(bits[k].first).store(spare(0, at + k * stride));
        to_uniform<Width>(bits[k].second).store(spare(1, at + k * stride));
      }
    }
    if constexpr (Packs > 1) draw_uniforms<1>(at, end, stride);
  }

  /// Open channels, with a phosphorylated one counting 1.1.
  KORDIS_INLINE T draw_l_type(T const& phosphorylated, T const& mode, T uniform) const {
    auto const& open = drive_.open;
    T const plain = (1 - phosphorylated) * (open[0][0] + mode * (open[0][1] - open[0][0]));
    T const boosted = phosphorylated * (open[1][0] + mode * (open[1][1] - open[1][0]));
    if (!any(uniform >= 1 - l_type_channels * (plain + boosted))) return 0;
    T const first = draw_binomial<4, T>(l_type_channels, boosted, uniform);
    return 1.1 * first + draw_binomial<4>(l_type_channels - first, plain / (1 - boosted), uniform);
  }

  KORDIS_INLINE ReceptorChances<T> receptor_chances(T const& cleft4, T const& junctional,
                                                    T const& wait) const {
    T const empty = 1 / (1 + square(square(square(junctional * (1 / 0.5)))));
    return {ReceptorRates::opening * c_.dt * cleft4 / (cleft4 + c_.opening_half4),
            ReceptorRates::inhibition * c_.dt * empty,
            select(wait > 0, 0, ReceptorRates::recovery * c_.dt * (1 - empty)),
            ReceptorRates::closing * c_.dt, c_.closings};
  }

  KORDIS_INLINE void gate_channels(std::int64_t at) {
    auto const& model = c_.model;
    RandomPair<T> const random{T::load(spare(0, at)), T::load(spare(1, at))};
    T const links = T::load(c_.links + at);
    T const cleft = load(Field::cleft, at);
    T const cleft4 = square(square(cleft));
    T const junctional = load(Field::junctional, at);

    T const trapped = load(Field::trapped_camk, at);
    T const bound = model.CaMKo * (1 - trapped) * cleft / (cleft + model.KmCaM);
    T const active = bound + trapped;
    T const phosphorylated = active / (active + model.KmCaMK);
    (trapped + c_.dt * (model.aCaMK * bound * active - model.bCaMK * trapped))
        .store(place(Field::trapped_camk, at));
    phosphorylated.store(spare(0, at));

    T mode = load(Field::mode, at);
    T const steady = cleft4 / (cleft4 + drive_.mode_barrier * square(square(cleft + model.Kmn)));
    mode += drive_.mode_step * (steady - mode);
    mode.store(place(Field::mode, at));
    T const l_type = draw_l_type(phosphorylated, mode, random.first);

    auto receptors = Receptors<T>::unpack(load(Field::gating, at));
    receptors.wait = max(receptors.wait - 1, 0) * wait_kept_;
    move_receptors(receptors, receptor_chances(cleft4, junctional, receptors.wait), random.second);
    auto const fires = receptors.open > Receptors<T>::spark_threshold;
    add(DyadSum::sparks, links, select(fires, 1 - receptors.sparking, 0));
    receptors.sparking = select(fires, 1, min(receptors.sparking, receptors.open));
    receptors.wait = select(fires, c_.refractory_steps, receptors.wait);
    receptors.packed().store(place(Field::gating, at));

    // The dyadic space settles within a microsecond, so it is in steady state.
    T const conductance = c_.receptor_conductance * receptors.open;
    T const settled = (Volume::cleft_conductance * load(Field::submembrane, at) +
                       conductance * junctional + l_type * drive_.entry) /
                      (Volume::cleft_conductance + conductance + l_type * drive_.exit_per_mM);
    settled.store(place(Field::cleft, at));
    T const entry = l_type * (drive_.entry - drive_.exit_per_mM * settled);
    entry.store(spare(1, at));
    (conductance * (junctional - settled)).store(spare(2, at));
    add(DyadSum::l_type_open, links, l_type);
    add(DyadSum::l_type_entry, links, entry);
    add(DyadSum::camk, links, active);
  }

  KORDIS_INLINE T diffusion(Field::Name field, std::int64_t at, T const& links,
                            double const (&coupling)[3]) const {
    double const* const here = place(field, at);
    T const own = T::load(here);
    auto const difference = [&](int link, int offset) -> T {
      if (Width == 1 && !any(has_bit(links, link))) return 0;
      return select(has_bit(links, link), T::load(here + offset) - own, 0);
    };
    T rate = 0;
    KORDIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      int const stride = c_.lattice.stride(axis);
      rate += coupling[axis] * (difference(2 * axis, -stride) + difference(2 * axis + 1, stride));
    }
    return rate;
  }

  KORDIS_INLINE T exchanger(T const& calcium) const {
    return c_.model.template exchanger<T>(
        {drive_.cycle.charge + drive_.cycle_per_mM.charge * calcium,
         drive_.cycle.weight + drive_.cycle_per_mM.weight * calcium},
        calcium);
  }

  /// Finds the total calcium that each compartment gains.
  KORDIS_INLINE void balance_fluxes(std::int64_t at) {
    constexpr double kappa = Volume::flux_per_current;
    T const links = T::load(c_.links + at);
    T const myoplasm = load(Field::myoplasm, at);
    T const submembrane = load(Field::submembrane, at);
    T const network = load(Field::network, at);
    T const junctional = load(Field::junctional, at);
    T const entry = T::load(spare(1, at));
    T const release = T::load(spare(2, at));

    T const uptake =
        c_.model.net_uptake(myoplasm * c_.per_uptake_scale, network, T::load(spare(0, at)));
    T const refill = c_.refill_rate * (network - junctional);
    T const inward = (submembrane - myoplasm) * (1 / 0.1);
    T const exchange_myoplasm = 0.8 * exchanger(myoplasm);
    T const exchange_submembrane = 0.2 * exchanger(submembrane);
    T const pump = drive_.pump_scale * c_.model.calcium_pump(myoplasm);
    T const through_membrane = drive_.background_entry - drive_.background_exit_per_mM * myoplasm +
                               kappa * (2 * exchange_myoplasm - pump);

    (c_.dt * ((Volume::submembrane * inward - Volume::network * uptake + through_membrane) *
                  (1 / Volume::myoplasm) +
              diffusion(Field::myoplasm, at, links, c_.cytosol_coupling)))
        .store(spare(0, at));
    (c_.dt * ((release + entry + 2 * kappa * exchange_submembrane) * (1 / Volume::submembrane) -
              inward + diffusion(Field::submembrane, at, links, c_.cytosol_coupling)))
        .store(spare(1, at));
    (c_.dt * (uptake - Volume::junctional / Volume::network * refill +
              diffusion(Field::network, at, links, c_.network_coupling)))
        .store(spare(2, at));
    (c_.dt * (refill - release * (1 / Volume::junctional))).store(spare(3, at));
    add(DyadSum::release, links, release);
    add(DyadSum::exchange, links, exchange_myoplasm + exchange_submembrane);
    add(DyadSum::pump, links, pump);
  }

  KORDIS_INLINE void free_calcium(std::int64_t at) {
    BufferedCalcium<T, 2> myoplasm(c_.myoplasm, load(Field::myoplasm, at), T::load(spare(0, at)));
    BufferedCalcium<T, 2> submembrane(c_.submembrane, load(Field::submembrane, at),
                                      T::load(spare(1, at)));
    BufferedCalcium<T, 1> junctional(c_.junctional, load(Field::junctional, at),
                                     T::load(spare(3, at)));
    settle(myoplasm, submembrane, junctional);
    junctional.free().store(place(Field::junctional, at));
    myoplasm.free().store(place(Field::myoplasm, at));
    submembrane.free().store(place(Field::submembrane, at));
    (load(Field::network, at) + T::load(spare(2, at))).store(place(Field::network, at));
    add(DyadSum::calcium, T::load(c_.links + at), myoplasm.free());
  }

  DyadConstants const& c_;
  DyadDrive const drive_;
  RandomKey const key_;
  double* const dyads_;
  double* const scratch_;
  std::int64_t const padded_;
  std::int64_t const ring_;
  double const wait_kept_;
  T sums_[DyadSum::count];
};

}  // namespace kordis::detail
