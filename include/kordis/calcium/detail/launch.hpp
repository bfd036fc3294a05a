#pragma once

// The kernels of a population of dyad-resolved myocytes. A team works on a cell's dyads: one thread
// with packs on a CPU, and a block on a GPU. Where that would leave most of a GPU idle, each cell
// is cut into segments, with a team for each.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kordis/calcium/detail/setup.hpp"
#include "kordis/cells/detail/blocks.hpp"
#include "kordis/core/detail/views.hpp"

namespace kordis::detail {

/// Where a population is.
struct MyocyteMemory {
  double* columns = nullptr;  ///< (cells, `CellColumn::count`), column after column
  double* dyads = nullptr;
  double* scratch = nullptr;         ///< for each team, or for each cell if it has several segments
  DyadSums* partial_sums = nullptr;  ///< (cells, segments)
  CellExchange* exchange = nullptr;
  double const* factors = nullptr;  ///< laid out as the columns
  std::int64_t cells = 0;
  std::int64_t padded = 0;
  int teams = 0;
  int segments = 1;  ///< of each cell
  std::int64_t segment_dyads = 0;

  KORDIS_INLINE CellRow row(std::int64_t cell) const { return {columns + cell, cells}; }
  KORDIS_INLINE double* dyads_of(std::int64_t cell) const {
    return dyads + cell * DyadField::count * padded;
  }
  /// A column of a cell's saved state: its own columns, and then its dyads.
  KORDIS_INLINE double& saved(std::int64_t cell, std::int64_t column) const {
    return column < CellColumn::count ? columns[column * cells + cell]
                                      : dyads_of(cell)[column - CellColumn::count];
  }
  std::int64_t saved_columns() const { return CellColumn::count + DyadField::count * padded; }
};

/// Without a bound, compilers for AMD's GPUs allow 128 registers, and these kernels would spill. So
/// does nvcc, unless it is told that one block for each multiprocessor will do.
inline constexpr int most_team_threads = 256;
using MyocyteBounds = Kokkos::LaunchBounds<most_team_threads, 1>;

template <class Exec>
using MyocyteTeams = Kokkos::TeamPolicy<Exec, MyocyteBounds, LightWeight>;

/// The dyads in a segment, on a device: one for each thread, if the cells are few. One thread adds
/// up a cell's segments, so their number is limited.
inline std::int64_t dyads_per_segment(std::int64_t cells, std::int64_t dyads) {
  constexpr std::int64_t enough_cells = 256;
  constexpr std::int64_t most_segments = 256;
  if (cells >= enough_cells) return dyads;
  return most_team_threads * ((dyads - 1) / (most_team_threads * most_segments) + 1);
}

/// Each team has a scratch, and takes several cells in turn.
template <class Exec>
int teams_for(Exec const& exec, std::int64_t cells) {
  return static_cast<int>(
      std::min<std::int64_t>(cells, runs_on_host<Exec> ? exec.concurrency() : 1024));
}

/// On a CPU the order of a cell's sums must not depend on the number of threads.
template <class Exec>
MyocyteTeams<Exec> team_policy(Exec const& exec, std::int64_t teams) {
  if constexpr (runs_on_host<Exec>) {
    return MyocyteTeams<Exec>(exec, static_cast<int>(teams), 1);
  } else {
    return MyocyteTeams<Exec>(exec, static_cast<int>(teams), Kokkos::AUTO);
  }
}

template <class Exec>
using TeamOf = typename MyocyteTeams<Exec>::member_type;

template <class Exec, class Voltage>
void start_myocytes(Exec const& exec, MyocyteMemory const& memory, Voltage const& voltage,
                    std::vector<double> const& uniform_state) {
  Kokkos::Array<double, UniformState::size + 1> state{};
  for (int k = 0; k < UniformState::size; ++k) state[k] = uniform_state[k];
  state[UniformState::size] = mantissa_anchor + Receptors<double>::total;
  Kokkos::parallel_for(
      "kordis::calcium::start", team_policy(exec, memory.teams),
      KOKKOS_LAMBDA(TeamOf<Exec> const& team) {
        double const* const fields = &state[UniformState::first_field];
        for (std::int64_t cell = team.league_rank(); cell < memory.cells; cell += memory.teams) {
          for (std::int64_t k = team.team_rank(); k < DyadField::count * memory.padded;
               k += team.team_size()) {
            memory.dyads_of(cell)[k] = fields[k / memory.padded];
          }
          if (team.team_rank() > 0) continue;
          voltage(cell) = static_cast<ValueOf<Voltage>>(state[0]);
          CellRow const row = memory.row(cell);
          for (int c = 0; c < CellColumn::count; ++c)
            row[c] = c < CellColumn::Cai ? state[c + 1] : 0;
          row[CellColumn::Cai] = fields[DyadField::myoplasm];
          row[CellColumn::CaMKa] = fields[DyadField::trapped_camk];
        }
      });
}

template <int Width, class Team>
KORDIS_OUTLINED void step_dyads_of_cell(Team const& team, DyadConstants const& constants,
                                        RandomKey const& key, double* dyads, double* scratch,
                                        CellExchange& exchange) {
  double sums[DyadSum::count];
  DyadSweeps<Width>(constants, exchange.drive, key, dyads, scratch).run(team, sums);
  if (team.team_rank() > 0) return;
  for (int k = 0; k < DyadSum::count; ++k) exchange.sums[k] = sums[k];
}

template <int Width, class Exec>
void step_dyads(Exec const& exec, DyadConstants const& constants, MyocyteMemory const& memory,
                std::int64_t const* global_ids, std::int64_t first, std::int64_t last,
                std::int64_t step) {
  static std::string const label = "kordis::calcium::step_dyads";
  std::int64_t const scratch_size = DyadSweeps<Width>::scratch_size(constants.lattice);
  Kokkos::parallel_for(
      label, team_policy(exec, std::min<std::int64_t>(memory.teams, last - first)),
      KOKKOS_LAMBDA(TeamOf<Exec> const& team) {
        double* const scratch = memory.scratch + team.league_rank() * scratch_size;
        for (auto cell = first + team.league_rank(); cell < last; cell += team.league_size()) {
          RandomKey const key{constants.seed, static_cast<std::uint64_t>(global_ids[cell]),
                              static_cast<std::uint64_t>(step)};
          step_dyads_of_cell<Width>(team, constants, key, memory.dyads_of(cell), scratch,
                                    memory.exchange[cell]);
        }
      });
}

/// One of the two kernels that step cells which are cut into segments.
template <int Width, bool Applies, class Exec>
void sweep_segments(Exec const& exec, DyadConstants const& constants, MyocyteMemory const& memory,
                    std::int64_t const* global_ids, std::int64_t first, std::int64_t last,
                    std::int64_t step) {
  static std::string const label =
      Applies ? "kordis::calcium::apply_changes" : "kordis::calcium::find_changes";
  using Sweeps = DyadSweeps<Width, true>;
  std::int64_t const scratch_size = Sweeps::scratch_size(constants.lattice);
  Kokkos::parallel_for(
      label, team_policy(exec, (last - first) * memory.segments),
      KOKKOS_LAMBDA(TeamOf<Exec> const& team) {
        std::int64_t const cell = first + team.league_rank() / memory.segments;
        int const segment = team.league_rank() % memory.segments;
        std::int64_t const from = segment * memory.segment_dyads;
        std::int64_t const to =
            segment + 1 < memory.segments ? from + memory.segment_dyads : constants.lattice.dyads();
        RandomKey const key{constants.seed, static_cast<std::uint64_t>(global_ids[cell]),
                            static_cast<std::uint64_t>(step)};
        Sweeps sweeps(constants, memory.exchange[cell].drive, key, memory.dyads_of(cell),
                      memory.scratch + cell * scratch_size);
        DyadSums& sums = memory.partial_sums[cell * memory.segments + segment];
        if (Applies) {
          sweeps.apply_changes(team, from, to, sums);
        } else {
          sweeps.find_changes(team, from, to, sums);
        }
      });
}

/// The caller's side of a step.
template <class Real>
struct MyocyteStep {
  Real* voltage;
  Real const* stimulus;        ///< or null
  std::int32_t const* places;  ///< or null
  std::int64_t const* global_ids;
  std::int64_t first, last, number;

  KORDIS_INLINE std::int64_t place(std::int64_t cell) const {
    return places != nullptr ? places[cell] : cell;
  }
};

/// Which cells a kernel serves. The equations without the table take far more registers, so on a
/// device they have a kernel of their own.
enum class MembranePath { either, in_table, beyond_table };

template <MembranePath Path, class Exec, class Real>
void begin_steps(Exec const& exec, MembraneConstants const& membrane, MyocyteMemory const& memory,
                 MyocyteStep<Real> const& step) {
  static std::string const label = Path == MembranePath::beyond_table
                                       ? "kordis::calcium::begin_step_beyond_table"
                                       : "kordis::calcium::begin_step";
  Kokkos::parallel_for(
      label, range<MyocyteBounds>(exec, step.last - step.first), KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const cell = step.first + k;
        PackMemory<double> factors{};
        if (memory.factors != nullptr) factors.factors = memory.factors + cell;
        factors.factor_stride = memory.cells;
        CellRow const row = memory.row(cell);
        double const voltage = step.voltage[step.place(cell)];
        bool const tabulated =
            membrane.table != nullptr &&
            (Path == MembranePath::beyond_table
                 ? is_in_table(membrane, voltage)
                 : begin_cell_step<true>(membrane, voltage, row, factors, memory.exchange[cell]));
        if (Path != MembranePath::in_table && !tabulated)
          begin_cell_step<false>(membrane, voltage, row, factors, memory.exchange[cell]);
      });
}

template <class Exec, class Real>
void end_steps(Exec const& exec, MyocyteMemory const& memory, MyocyteStep<Real> const& step,
               double dyads, double dt) {
  static std::string const label = "kordis::calcium::end_step";
  Kokkos::parallel_for(
      label, range<MyocyteBounds>(exec, step.last - step.first), KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const cell = step.first + k;
        CellExchange& exchange = memory.exchange[cell];
        if (memory.segments > 1) {
          DyadSums sums{};
          for (int segment = 0; segment < memory.segments; ++segment) {
            for (int n = 0; n < DyadSum::count; ++n)
              sums[n] += memory.partial_sums[cell * memory.segments + segment][n];
          }
          for (int n = 0; n < DyadSum::count; ++n) exchange.sums[n] = sums[n];
        }
        std::int64_t const place = step.place(cell);
        step.voltage[place] +=
            end_cell_step(exchange, memory.row(cell),
                          step.stimulus != nullptr ? step.stimulus[place] : 0, dyads, dt);
      });
}

template <int Width, bool AsDevice, class Exec, class Real>
void step_myocytes(Exec const& exec, MembraneConstants const& membrane, DyadConstants const& dyads,
                   MyocyteMemory const& memory, MyocyteStep<Real> const& step) {
  if constexpr (AsDevice) {
    if (membrane.table != nullptr)
      begin_steps<MembranePath::in_table>(exec, membrane, memory, step);
    begin_steps<MembranePath::beyond_table>(exec, membrane, memory, step);
    if (memory.segments > 1) {
      sweep_segments<Width, false>(exec, dyads, memory, step.global_ids, step.first, step.last,
                                   step.number);
      sweep_segments<Width, true>(exec, dyads, memory, step.global_ids, step.first, step.last,
                                  step.number);
    }
  } else {
    begin_steps<MembranePath::either>(exec, membrane, memory, step);
  }
  if (memory.segments == 1)
    step_dyads<Width>(exec, dyads, memory, step.global_ids, step.first, step.last, step.number);
  end_steps(exec, memory, step, dyads.lattice.dyads(), dyads.dt);
}

template <class Exec>
void read_dyad_means(Exec const& exec, DyadConstants const& constants, MyocyteMemory const& memory,
                     int variable, double* out) {
  Kokkos::parallel_for(
      "kordis::calcium::read_means", team_policy(exec, memory.cells),
      KOKKOS_LAMBDA(TeamOf<Exec> const& team) {
        double const* const dyads = memory.dyads_of(team.league_rank());
        double total = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, constants.lattice.dyads()),
            [&](int dyad, double& sum) { sum += dyad_variable(constants, dyads + dyad, variable); },
            total);
        if (team.team_rank() == 0) out[team.league_rank()] = total / constants.lattice.dyads();
      });
}

template <class Exec>
void read_each_dyad(Exec const& exec, DyadConstants const& constants, double const* dyads,
                    int variable, double* out) {
  Kokkos::parallel_for(
      "kordis::calcium::read_dyads", range(exec, constants.lattice.dyads()),
      KOKKOS_LAMBDA(std::int64_t dyad) {
        out[dyad] = dyad_variable(constants, dyads + dyad, variable);
      });
}

/// Between `block(i, c)` and column `first_column` + c of cell `cells(i)`, where there is such an
/// entry. Without `cells`, row i is cell i.
template <BlockCopy Direction, class Exec, class Block>
void copy_myocytes(Exec const& exec, MyocyteMemory const& memory,
                   Array<std::int32_t const, Exec> const& cells, std::int64_t first_column,
                   Block const& block) {
  std::int64_t const rows = length(block);
  std::int64_t const columns = std::clamp<std::int64_t>(memory.saved_columns() - first_column, 0,
                                                        static_cast<std::int64_t>(block.extent(1)));
  Kokkos::parallel_for(
      "kordis::calcium::copy_states", range(exec, rows * columns), KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t const i = k % rows;
        std::int64_t const c = k / rows;
        std::int64_t const cell = length(cells) > 0 ? cells(i) : i;
        if (cell < 0 || cell >= memory.cells) return;
        if (Direction == to_block) {
          block(i, c) = memory.saved(cell, first_column + c);
        } else {
          memory.saved(cell, first_column + c) = block(i, c);
        }
      });
}

}  // namespace kordis::detail
