#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {
namespace detail {

inline int count_substeps(double limit_ms, MonodomainOptions const& options) {
  require_positive("the time step", options.dt_ms);
  // At the limit itself the finest mode would ring without decaying.
  double const safe_ms = 0.95 * limit_ms;
  double const needed = std::max(1.0, std::ceil(options.dt_ms / safe_ms));
  if (needed > options.max_diffusion_substeps) {
    throw InputError(
        text("a step of ", options.dt_ms, " ms is past diffusion's stability limit of ", limit_ms,
             " ms, and would need ", needed, " substeps where ", options.max_diffusion_substeps,
             " are allowed. Use a step under ", safe_ms * options.max_diffusion_substeps,
             " ms, raise max_diffusion_substeps, or check the mesh's unit and its thinnest tets"));
  }
  return static_cast<int>(needed);
}

/// What the rest of Kordis needs of a tissue, and its users are not promised.
struct TissueAccess {
  template <class Exec, class Real>
  static CellLayout<Exec> const& layout(Monodomain<Exec, Real> const& tissue) {
    return tissue.layout();
  }

  template <class Exec, class Real>
  static Population<Exec, Real> const& cells(Monodomain<Exec, Real> const& tissue) {
    return *tissue.cells_;
  }

  template <class Exec, class Real>
  static SlicedEll<Exec, Real> const& couplings(Monodomain<Exec, Real> const& tissue) {
    return tissue.diffusion_.scheme().couplings();
  }

  template <class Exec, class Real>
  static Array<Real, Exec> voltage(Monodomain<Exec, Real> const& tissue) {
    return tissue.owned_voltage();
  }

  template <class Exec, class Real>
  static typename TissueState<Exec>::Table const& upstrokes(Monodomain<Exec, Real> const& tissue) {
    return tissue.recorder_.table();
  }

  template <class Exec, class Real>
  static void require_sound(Exec const& exec, Monodomain<Exec, Real> const& tissue) {
    tissue.require_sound(exec);
  }

  /// Between long steps, for the next one.
  template <class Exec, class Real>
  static void make_all_hot(Exec const& exec, Monodomain<Exec, Real>& tissue) {
    if (tissue.local_) tissue.local_->forget(exec);
  }

  template <class Exec, class Real, class Field>
  static void read_record(Exec const& exec, Monodomain<Exec, Real> const& tissue, int column,
                          Field const& out) {
    tissue.write_field(exec, tissue.record_at_points(exec, column), out);
  }
};

/// The population's own spelling of a variable, or nothing for the voltage.
template <class Exec, class Real>
std::string variable_named(Population<Exec, Real> const& cells, std::string_view variable) {
  auto names = cells.variable_names();
  names.insert(names.begin(), "V");
  int const index = index_of("variable", variable, names);
  return index == 0 ? "" : names[index];
}

}  // namespace detail

template <class Exec, class Real>
Monodomain<Exec, Real>::Monodomain(Exec const& exec, Diffusion<Exec, Real> diffusion,
                                   std::unique_ptr<Population<Exec, Real>> cells,
                                   MonodomainOptions const& options)
    : diffusion_(std::move(diffusion)),
      cells_(std::move(cells)),
      dt_ms_(options.dt_ms),
      halves_(options.splitting == Splitting::strang ? 2 : 1),
      substeps_(halves_ *
                detail::count_substeps(halves_ * diffusion_.stability_limit_ms(), options)),
      voltage_(detail::zeros<Values<Real>>(exec, "kordis::tissue::voltage", layout().with_ghosts)),
      stimuli_(exec, layout().owned, dt_ms_),
      recorder_(exec, layout().owned, options.activation_threshold_mV,
                options.repolarisation_threshold_mV) {
  detail::check_collectively(layout().comm, [&] {
    if (!cells_) throw InputError("argument 'cells' is null");
    cells_->start(exec, owned_voltage(), dt_ms_);
  });
  diffusion_.scheme().prepare(exec, dt_ms_ / substeps_);
  recorder_.record(exec, voltage_, 0, dt_ms_);
  if (!options.adaptive) return;
  auto const* const op = diffusion_.scheme().explicit_operator();
  if (op == nullptr || options.splitting != Splitting::godunov)
    throw InputError("adaptive steps need an explicit scheme and Godunov's splitting");
  if (substeps_ > 1 << detail::Schedule::most_levels)
    throw InputError("adaptive steps allow at most 2^24 substeps of diffusion");
  int const count = detail::steps_in_long_step(options.long_step_ms, dt_ms_);
  local_ = std::make_unique<detail::LocalSteps<Exec, Real>>(
      exec, *op, layout(), diffusion_.stability_limit_ms(), dt_ms_, count);
  if (count > 1) cells_->allow_long_steps(exec, count * dt_ms_);
}

template <class Exec, class Real>
template <class Region>
std::int64_t Monodomain<Exec, Real>::add_stimulus(Exec const& exec, Region const& region,
                                                  Pulse const& pulse) {
  auto const positions = layout().positions;
  return add_site(exec,
                  detail::indices_where(
                      exec, "kordis::tissue::stimulated", layout().owned,
                      KOKKOS_LAMBDA(std::int64_t cell) { return region(positions(cell)); }),
                  pulse);
}

template <class Exec, class Real>
template <class Marks>
std::int64_t Monodomain<Exec, Real>::add_stimulus_at(Exec const& exec, Marks const& marks,
                                                     Pulse const& pulse) {
  static_assert(detail::usable_views<Exec, 1, Marks>);
  detail::check_collectively(layout().comm,
                             [&] { detail::require_extent("marks", marks, 0, layout().items); });
  auto const item = layout().item_of_cell;
  return add_site(exec,
                  detail::indices_where(
                      exec, "kordis::tissue::stimulated", layout().owned,
                      KOKKOS_LAMBDA(std::int64_t cell) { return marks(item(cell)) != 0; }),
                  pulse);
}

template <class Exec, class Real>
template <class Delays>
std::int64_t Monodomain<Exec, Real>::add_delayed_stimulus(Exec const& exec, Delays const& delays_ms,
                                                          Pulse const& pulse) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Delays>);
  auto const in_cells =
      uninitialized<Values<double>>(exec, "kordis::tissue::delays", layout().owned);
  check_collectively(layout().comm,
                     [&] { require_extent("delays_ms", delays_ms, 0, layout().items); });
  gather_rows(exec, layout().item_of_cell,
              converted<double>(exec, "kordis::tissue::delays", delays_ms), in_cells, 0,
              layout().owned);
  auto const bad = first_where(
      exec, layout().owned,
      KOKKOS_LAMBDA(std::int64_t cell) { return in_cells(cell) < 0 || in_cells(cell) > 1e15; });
  if (all_reduce(layout().comm, bad >= 0, Reduction::max))
    throw InputError("a stimulus' delay must be finite and not negative");
  auto const cells = indices_where(
      exec, "kordis::tissue::stimulated", layout().owned,
      KOKKOS_LAMBDA(std::int64_t cell) { return in_cells(cell) >= 0; });
  auto const delays = uninitialized<Values<double>>(exec, "kordis::tissue::delays", length(cells));
  gather_rows(exec, cells, in_cells, delays, 0, length(cells));
  return add_site(exec, cells, pulse, delays);
}

template <class Exec, class Real>
std::int64_t Monodomain<Exec, Real>::add_site(Exec const& exec, Values<std::int32_t> const& cells,
                                              Pulse const& pulse, Values<double> const& delays_ms) {
  detail::require_valid(pulse);
  require_whole_long_step("add a stimulus");
  auto const count =
      detail::all_reduce(layout().comm, detail::length(cells), detail::Reduction::sum);
  if (count == 0) throw InputError("the stimulus covers no node; move or enlarge it");
  stimuli_.add(exec, cells, pulse, delays_ms);
  return count;
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::advance(Exec const& exec, std::int64_t steps) {
  detail::StepTimer off;
  take_steps(exec, steps, off);
}

template <class Exec, class Real>
StepSeconds Monodomain<Exec, Real>::advance_timed(Exec const& exec, std::int64_t steps) {
  if (!detail::runs_on_host<Exec>) exec.fence();
  detail::StepTimer timer(layout().comm.transport());
  take_steps(exec, steps, timer);
  return timer.seconds();
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::take_steps(Exec const& exec, std::int64_t steps,
                                        detail::StepTimer& timer) {
  constexpr std::int64_t steps_between_checks = 128;
  for (std::int64_t taken = 1; taken <= steps; ++taken) {
    local_ ? step_locally(exec, timer) : step_all(exec, timer);
    ++steps_;
    if (taken == steps || taken % steps_between_checks == 0) throw_if_alarmed(exec);
    timer.charge(exec, &StepSeconds::diffusion);
  }
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::step_all(Exec const& exec, detail::StepTimer& timer) {
  auto& scheme = diffusion_.scheme();
  int const after_cells = substeps_ / halves_;
  for (int k = 0; k < substeps_ - after_cells; ++k) scheme.step(exec, voltage_);
  if (substeps_ > after_cells) timer.charge(exec, &StepSeconds::diffusion);
  auto const stimulus = stimuli_.apply(exec, voltage_, steps_);
  auto const advance_cells = [&](std::int64_t first, std::int64_t last) {
    if (first < last)
      cells_->advance(exec, {owned_voltage(), stimulus, layout().global_ids, first, last, steps_});
    timer.charge(exec, &StepSeconds::cells);
  };
  auto const watch = [&](int substep) {
    return substep + 1 < after_cells ? detail::ActivationWatch<Real>{}
                                     : recorder_.watch(steps_ + 1, dt_ms_, dt_ms_, stimulus);
  };
  // The cells that other ranks need go first, and travel while the rest are computed.
  advance_cells(0, layout().border);
  scheme.step(exec, voltage_, watch(0), [&] {
    timer.charge(exec, &StepSeconds::diffusion);
    advance_cells(layout().border, layout().owned);
  });
  for (int k = 1; k < after_cells; ++k) scheme.step(exec, voltage_, watch(k));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::step_locally(Exec const& exec, detail::StepTimer& timer) {
  auto const step = static_cast<int>(steps_ % local_->count());
  typename Population<Exec, Real>::Step all{owned_voltage(), {},    layout().global_ids, 0,
                                            layout().owned,  steps_};
  if (step == 0 || !local_->has_begun()) {
    // A state of a run with other steps may start within a long step, whose rest is then all hot.
    if (step != 0) local_->forget(exec);
    stimuli_.mark(exec, steps_, local_->count(), local_->voltage_before(),
                  std::numeric_limits<Real>::quiet_NaN());
    local_->begin(exec, voltage_);
    timer.charge(exec, &StepSeconds::diffusion);
    if (all.last > 0) cells_->try_long_step(exec, all, local_->hot());
  }
  all.stimulus = stimuli_.apply(exec, voltage_, steps_);
  if (all.last > 0) cells_->advance(exec, all);
  timer.charge(exec, &StepSeconds::cells);
  local_->diffuse(exec, voltage_, step, recorder_.watch(steps_ + 1, dt_ms_, dt_ms_, all.stimulus));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::require_whole_long_step(char const* action) const {
  if (!local_ || !local_->has_begun() || steps_ % local_->count() == 0) return;
  throw InputError(detail::text("cannot ", action, " within a long step; advance from step ",
                                steps_, " to a multiple of ", local_->count()));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::throw_if_alarmed(Exec const& exec) const {
  auto const& comm = layout().comm;
  if (!detail::all_reduce(comm, recorder_.is_alarmed(), detail::Reduction::max)) return;
  has_thrown_ = true;
  auto const mine = recorder_.first_blow_up(exec);
  std::int64_t const first =
      detail::all_reduce(comm, mine.step < 0 ? steps_ + 1 : mine.step, detail::Reduction::min);
  detail::check_collectively(comm, [&] {
    if (mine.step != first) return;
    throw RunError(detail::text("the voltage blew up at ", static_cast<double>(first) * dt_ms_,
                                " ms in cell ",
                                detail::read_one(exec, layout().global_ids, mine.cell), " at ",
                                detail::read_one(exec, layout().positions, mine.cell),
                                ". Use a shorter time step or a weaker stimulus"));
  });
}

// A caller who has been told of a blow-up may still look at it.
template <class Exec, class Real>
void Monodomain<Exec, Real>::require_sound(Exec const& exec) const {
  if (has_thrown_) return;
  exec.fence();
  throw_if_alarmed(exec);
}

template <class Exec, class Real>
template <class Field>
void Monodomain<Exec, Real>::read(Exec const& exec, std::string_view variable,
                                  Field const& out) const {
  write_field(exec, variable_at_points(exec, variable), out);
}

template <class Exec, class Real>
template <class Field>
void Monodomain<Exec, Real>::read_activation_ms(Exec const& exec, Field const& out,
                                                int upstroke) const {
  write_field(exec, record_at_points(exec, detail::Upstrokes::activation(kept(upstroke))), out);
}

template <class Exec, class Real>
template <class Field>
void Monodomain<Exec, Real>::read_repolarisation_ms(Exec const& exec, Field const& out,
                                                    int upstroke) const {
  write_field(exec, record_at_points(exec, detail::Upstrokes::repolarisation(kept(upstroke))), out);
}

template <class Exec, class Real>
template <class Field>
void Monodomain<Exec, Real>::write_field(Exec const& exec, Values<double> const& values,
                                         Field const& out) const {
  static_assert(detail::usable_views<Exec, 1, Field>);
  require_points(detail::length(out));
  detail::copy_rows(exec, values, out);
}

template <class Exec, class Real>
template <class Field>
void Monodomain<Exec, Real>::set_voltage(Exec const& exec, Field const& voltage) {
  static_assert(detail::usable_views<Exec, 1, Field>);
  set_voltage_from(exec, detail::converted<double>(exec, "kordis::tissue::at_points", voltage));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::set_voltage_from(Exec const& exec, Values<double> const& at_points) {
  require_points(detail::length(at_points));
  require_whole_long_step("set the voltage");
  if (local_) local_->forget(exec);
  auto const values =
      detail::uninitialized<Values<double>>(exec, "kordis::tissue::values", layout().owned);
  layout().map->from_points(exec, at_points, values);
  detail::copy_rows(exec, values, voltage_);
  recorder_.record(exec, voltage_, steps_, dt_ms_);
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::require_points(std::int64_t entries) const {
  detail::check_collectively(layout().comm, [&] {
    if (entries == layout().points) return;
    throw InputError(
        detail::text("argument 'field': extent(0) is ", entries, ", expected ", layout().points));
  });
}

template <class Exec, class Real>
auto Monodomain<Exec, Real>::at_points(Exec const& exec, Values<double> const& in_cells) const
    -> Values<double> {
  require_sound(exec);
  auto const field =
      detail::uninitialized<Values<double>>(exec, "kordis::tissue::at_points", layout().points);
  layout().map->to_points(exec, in_cells, field);
  return field;
}

template <class Exec, class Real>
auto Monodomain<Exec, Real>::variable_at_points(Exec const& exec, std::string_view variable) const
    -> Values<double> {
  std::string const name = detail::variable_named(*cells_, variable);
  auto const values = detail::converted<double>(exec, "kordis::tissue::values", owned_voltage());
  if (!name.empty()) cells_->read(exec, name, values);
  return at_points(exec, values);
}

template <class Exec, class Real>
auto Monodomain<Exec, Real>::record_at_points(Exec const& exec, int column) const
    -> Values<double> {
  return at_points(exec, Kokkos::subview(recorder_.table(), Kokkos::ALL, column));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::keep_upstrokes(Exec const& exec, int count) {
  recorder_.keep(exec, count);
}

template <class Exec, class Real>
int Monodomain<Exec, Real>::kept(int upstroke) const {
  if (upstroke >= 0 && upstroke < recorder_.kept()) return upstroke;
  throw InputError(detail::text("upstroke ", upstroke, " is not kept; call keep_upstrokes"));
}

template <class Exec, class Real>
int Monodomain<Exec, Real>::most_upstrokes(Exec const& exec) const {
  require_sound(exec);
  return detail::all_reduce(layout().comm, recorder_.most_upstrokes(exec), detail::Reduction::max);
}

template <class Exec, class Real>
bool Monodomain<Exec, Real>::is_quiet(Exec const& exec) const {
  require_sound(exec);
  return detail::all_reduce(layout().comm, recorder_.is_quiet(exec), detail::Reduction::min);
}

template <class Exec, class Real>
Kokkos::View<double const* [3], Kokkos::LayoutRight, typename Exec::memory_space>
Monodomain<Exec, Real>::cell_positions() const {
  static_assert(sizeof(Vec3<double>) == 3 * sizeof(double));
  return detail::Rows<double const, 3, Exec>(
      reinterpret_cast<double const*>(detail::device_pointer<Exec>(layout().positions)),
      layout().owned);
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::read_sources(Exec const& exec, Values<double> const& out) const {
  detail::check_collectively(layout().comm,
                             [&] { detail::require_extent("out", out, 0, layout().owned); });
  diffusion_.scheme().sources(exec, voltage_, out);
}

}  // namespace kordis
