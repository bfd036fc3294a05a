#pragma once

// Traces each upstroke to its cause, and so finds the beats that no pulse explains; docs/verdict.md
// has the method. Every function is collective, gives the same on all ranks, and waits for the
// device.

#include <cstdint>
#include <optional>
#include <vector>

#include "kordis/parallel/distributed_matrix.hpp"
#include "kordis/study/verdict.hpp"

namespace kordis {

/// Which cells can excite each other, from `cell_graph`. Copies share their entries.
template <class Exec>
struct CellGraph {
  /// \cond
  detail::Array<std::int64_t, Exec> offsets;     // of each of this rank's own cells
  detail::Array<std::int32_t, Exec> neighbours;  // own cells, and after them ghosts
  detail::Rows<double, 3, Exec> positions;       // of both
  detail::HaloPlan halo;
  /// \endcond
};

/// The pulses of one electrode.
template <class Exec>
struct PulseTrain {
  /// On the device.
  using Cells = Kokkos::View<std::int32_t*, typename Exec::memory_space>;

  /// This rank's cells under it, as in `PacingSite::inside`. Without them, the place is unknown,
  /// and each pulse may explain one beat that arises anywhere. All ranks must agree on that.
  std::optional<Cells> cells;
  std::vector<double> starts_ms;  ///< ascending, from the start of the run
  double duration_ms = 2;         ///< of each pulse
};

/// The scales of the tissue's waves. The defaults suit myocardium from mouse to man.
struct RhythmOptions {
  /// An unpaced wave counts once it has excited all the tissue in a place this wide, and five
  /// cells.
  double least_size_mm = 3;
  /// The most that a wave takes from a cell to the next. A pulse may take twice this to start one.
  double longest_delay_ms = 50;
  /// A cell's upstrokes that are closer than this are one.
  double shortest_cycle_ms = 20;
};

/// Where a beat that no pulse explains came from.
enum class BeatCause {
  reentry,   ///< a wave came back to tissue that it had excited
  focus,     ///< the tissue fired by itself
  concealed  ///< its wave cannot be followed back, so it may be either
};

/// The beginning of a wave that no pulse explains.
struct UnpacedBeat {
  double time_ms = 0;                    ///< of its first upstroke
  Point position_mm = {};                ///< of that upstroke's cell
  BeatCause cause = BeatCause::reentry;  ///< of that upstroke
};

/// What came of the pacing.
struct Rhythm {
  /// Here activity outlasts the pacing if an unpaced wave runs after the last pulse so far.
  Verdict verdict;
  /// The first unpaced wave, also if later pulses ended it.
  std::optional<UnpacedBeat> first_unpaced;
  /// For each pulse of each train, whether its wave left the electrode. There is no answer if the
  /// record ends too soon, or a concealed wave may be the pulse's.
  std::vector<std::vector<std::optional<bool>>> captured;
  /// Where the record lacks upstrokes, if it does. Nothing later has been traced, so a verdict that
  /// nothing outlasts the pacing says nothing of that time.
  std::optional<double> overflow_ms;
  /// A wave came out of cells without an upstroke, and was taken for that of an earlier pulse.
  bool has_concealed_waves = false;
};

/// The graph of any solver's cells.
///
/// \param exec      where the views are
/// \param matrix    a row for each of this rank's own cells, which is not zero where current passes
///                  to another cell; the stiffness matrix will do
/// \param positions (rows, 3), of those cells, in mm
/// \throws InputError on all ranks if the extents disagree
template <class Exec, class Positions>
CellGraph<Exec> cell_graph(Exec const& exec, DistributedMatrix<Exec> const& matrix,
                           Positions const& positions);

/// The graph of a tissue's cells.
template <class Exec, class Real>
CellGraph<Exec> cell_graph(Exec const& exec, Monodomain<Exec, Real> const& tissue);

/// Judges a run until `now_ms`. While it works it takes about 60 bytes for each place in the
/// record.
///
/// \param exec      where the views are
/// \param graph     of the cells
/// \param upstrokes of the same cells, each one's in order
/// \param trains    all the stimuli, the same on all ranks but for their cells; pulses from
/// `now_ms`
///                  on are left out
/// \param now_ms    when the record ends
/// \param options   the scales of the waves
/// \throws InputError on all ranks if the extents disagree, or a train or an option is not valid
template <class Exec, class Column, class Table>
Rhythm trace_rhythm(Exec const& exec, CellGraph<Exec> const& graph,
                    UpstrokeRecord<Column, Table> const& upstrokes,
                    std::vector<PulseTrain<Exec>> const& trains, double now_ms,
                    RhythmOptions const& options = {});

/// `trace_rhythm` in a tissue, now. `Monodomain::keep_upstrokes` must have made room in time.
template <class Exec, class Real>
Rhythm trace_rhythm(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                    std::vector<PulseTrain<Exec>> const& trains, RhythmOptions const& options = {});

}  // namespace kordis

#include "kordis/study/detail/rhythm_definitions.hpp"
