#pragma once

// How a `Monodomain` saves and loads its state, whole or in blocks.

#include <utility>

#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

template <class Exec, class Real>
TissueState<Exec> Monodomain<Exec, Real>::save(Exec const& exec) const {
  require_whole_long_step("save the state");
  require_sound(exec);
  auto const copy = [&](auto const& view) {
    auto const table =
        detail::uninitialized<Table>(exec, "kordis::tissue::saved", view.extent(0), view.extent(1));
    detail::copy_rows(exec, view, table);
    return table;
  };
  auto const voltage =
      detail::uninitialized<Table>(exec, "kordis::tissue::saved", layout().owned, local_ ? 2 : 1);
  detail::copy_rows(exec, owned_voltage(), voltage);
  if (local_)
    detail::copy_rows(exec, local_->voltage_before(), Kokkos::subview(voltage, Kokkos::ALL, 1));
  return {steps_, voltage, cells_->save(exec), copy(recorder_.table())};
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::load(Exec const& exec, TissueState<Exec> const& state) {
  detail::check_collectively(layout().comm, [&] {
    detail::require_shape("state.voltage", state.voltage, layout().owned,
                          state.voltage.extent(1) == 2 ? 2 : 1);
    detail::require_extent("state.upstrokes", state.upstrokes, 0, layout().owned);
    cells_->load(exec, state.cells);
  });
  detail::copy_rows(exec, Kokkos::subview(state.voltage, Kokkos::ALL, 0), voltage_);
  begin_load(exec, state.steps, state.upstrokes.extent(1));
  detail::copy_rows(exec, state.upstrokes, recorder_.table());
  if (local_ && state.voltage.extent(1) == 2) {
    detail::copy_rows(exec, Kokkos::subview(state.voltage, Kokkos::ALL, 1),
                      local_->voltage_before());
  }
}

template <class Exec, class Real>
std::int64_t Monodomain<Exec, Real>::saved_columns(Exec const& exec, StatePart part) const {
  require_sound(exec);
  if (part == StatePart::cells) return cells_->saved_columns(exec);
  return part == StatePart::voltage ? (local_ ? 2 : 1) : recorder_.table().extent_int(1);
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::save_block(Exec const& exec, StatePart part,
                                        Values<std::int32_t const> const& cells,
                                        std::int64_t first_column, Table const& block) const {
  using namespace detail;
  require_whole_long_step("save the state");
  if (part == StatePart::voltage) {
    copy_block<to_block>(exec, owned_voltage(), cells, first_column, block);
    copy_voltage_before<to_block>(exec, cells, first_column, block);
  }
  if (part == StatePart::cells) cells_->save_block(exec, cells, first_column, block);
  if (part == StatePart::upstrokes)
    copy_block<to_block>(exec, recorder_.table(), cells, first_column, block);
}

template <class Exec, class Real>
template <detail::BlockCopy Direction>
void Monodomain<Exec, Real>::copy_voltage_before(Exec const& exec,
                                                 Values<std::int32_t const> const& cells,
                                                 std::int64_t first_column,
                                                 Table const& block) const {
  std::int64_t const column = 1 - first_column;
  if (!local_ || column < 0 || column >= block.extent_int(1)) return;
  detail::copy_block<Direction>(
      exec, local_->voltage_before(), cells, 0,
      Table(Kokkos::subview(block, Kokkos::ALL, std::pair(column, column + 1))));
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::begin_load(Exec const& exec, std::int64_t steps,
                                        std::int64_t upstroke_columns) {
  recorder_.forget(exec, upstroke_columns);
  recorder_.record(exec, voltage_, 0, dt_ms_);
  if (local_) local_->forget(exec);
  steps_ = steps;
  has_thrown_ = false;
}

template <class Exec, class Real>
void Monodomain<Exec, Real>::load_block(Exec const& exec, StatePart part,
                                        Values<std::int32_t const> const& cells,
                                        std::int64_t first_column, Table const& block) {
  using namespace detail;
  if (part == StatePart::voltage) {
    copy_block<from_block>(exec, owned_voltage(), cells, first_column, block);
    copy_block<from_block>(exec, recorder_.voltage_before(), cells, first_column, block);
    copy_voltage_before<from_block>(exec, cells, first_column, block);
  }
  if (part == StatePart::cells) cells_->load_block(exec, cells, first_column, block);
  if (part == StatePart::upstrokes)
    copy_block<from_block>(exec, recorder_.table(), cells, first_column, block);
}

}  // namespace kordis
