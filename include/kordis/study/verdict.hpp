#pragma once

// The record of a run's upstrokes, and quick judgements that only count them; rhythm.hpp traces
// them to their causes. Every function that takes an execution space waits for the device.

#include <cstdint>
#include <optional>
#include <vector>

#include "kordis/parallel/communicator.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis {

/// Views of the upstrokes of this rank's own cells. Times are in ms, and NaN where there was none.
template <class Column, class Table>
struct UpstrokeRecord {
  Column count;         ///< (cells), how many each has had
  Column latest_ms;     ///< (cells), its last one
  Column previous_ms;   ///< (cells), the one before that
  Table activation_ms;  ///< (cells, k), its first k, for any k from 1
};

/// Takes the types from the views.
template <class Column, class Table>
UpstrokeRecord(Column, Column, Column, Table) -> UpstrokeRecord<Column, Table>;

/// The record that a `Monodomain` keeps.
template <class Exec>
using TissueUpstrokes =
    UpstrokeRecord<Kokkos::View<double const*, typename Exec::memory_space>,
                   Kokkos::View<double const**, Kokkos::LayoutStride, typename Exec::memory_space>>;

/// Where a stimulus acts, as numbers of this rank's cells.
template <class Exec>
struct PacingSite {
  /// On the device.
  using Cells = Kokkos::View<std::int32_t*, typename Exec::memory_space>;

  Cells inside;  ///< under the stimulus
  Cells shell;   ///< a little way from it, which a wave must reach
};

/// A pulse that was given.
struct JudgedPulse {
  double start_ms = 0;                ///< from the start of the run
  std::optional<bool> captured = {};  ///< as `is_captured` says
};

/// Whether activity outlasts the pacing.
struct Verdict {
  int paced_beats = 0;  ///< pulses that did not fail to capture; those within 50 ms are one
  /// Some cell has had an unpaced upstroke after the last pulse. For `judge_rhythm`, that is any
  /// upstroke beyond the number of paced beats.
  bool outlasts_pacing = false;
  bool sustained = false;       ///< it outlasts, and some cell fired in the last 50 ms
  int extra_beats = 0;          ///< the most unpaced upstrokes of such a cell
  double cycle_length_ms = 0;   ///< the median of such cells' last intervals, or NaN
  double last_upstroke_ms = 0;  ///< of any cell, or NaN
};

/// Finds a site's cells, and a shell: the second layer of cubes around it. Collective.
///
/// \param exec         where the views are
/// \param comm         the ranks
/// \param positions    (cells, 3), of this rank's own cells, in mm
/// \param marks        (cells), not zero under the stimulus
/// \param mean_edge_mm of the mesh; a cube's side is 1.5 times this, and at least 1 mm
/// \return numbers of the rows of `positions`
/// \throws InputError on all ranks if the extents disagree
template <class Exec, class Positions, class Marks>
PacingSite<Exec> pacing_site(Exec const& exec, Communicator const& comm, Positions const& positions,
                             Marks const& marks, double mean_edge_mm);

/// Whether a cell of `site` fired within 10 ms of the end of a pulse, and one of its shell within
/// 50 ms more. There is no answer if `now_ms` is too early to tell, or the record lacks upstrokes
/// that could decide it. Collective, and the same on all ranks. Allocates no view.
/// \throws InputError on all ranks if the extents disagree
template <class Exec, class Column, class Table>
std::optional<bool> is_captured(Exec const& exec, Communicator const& comm,
                                UpstrokeRecord<Column, Table> const& upstrokes,
                                PacingSite<Exec> const& site, double start_ms, double duration_ms,
                                double now_ms);

/// Compares the cells' upstrokes until `now_ms` with all `pulses` so far, which may be in any
/// order. One cell is enough, even under an electrode, so confirm with `trace_rhythm` that activity
/// outlasts the pacing. Collective, and the same on all ranks. Allocates no view.
/// \throws InputError on all ranks if the extents disagree
template <class Exec, class Column, class Table>
Verdict judge_rhythm(Exec const& exec, Communicator const& comm,
                     UpstrokeRecord<Column, Table> const& upstrokes,
                     std::vector<JudgedPulse> const& pulses, double now_ms);

/// A tissue's own record, and no copy of it. It is valid until `keep_upstrokes` makes more room or
/// a state is loaded. Not collective.
template <class Exec, class Real>
TissueUpstrokes<Exec> upstroke_record(Monodomain<Exec, Real> const& tissue);

/// `pacing_site` in a tissue, for `marks` as `Monodomain::add_stimulus_at` takes them. Collective.
template <class Exec, class Real, class Marks>
PacingSite<Exec> pacing_site(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                             Marks const& marks, double mean_edge_mm);

/// `is_captured` in a tissue, now. Collective.
template <class Exec, class Real>
std::optional<bool> is_captured(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                                PacingSite<Exec> const& site, double start_ms, double duration_ms);

/// `judge_rhythm` in a tissue, now. Collective.
template <class Exec, class Real>
Verdict judge_rhythm(Exec const& exec, Monodomain<Exec, Real> const& tissue,
                     std::vector<JudgedPulse> const& pulses);

}  // namespace kordis

#include "kordis/study/detail/verdict_definitions.hpp"
