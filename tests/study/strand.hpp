#pragma once

#include <map>
#include <numeric>
#include <string>

#include "kordis/study/rhythm.hpp"
#include "upstrokes.hpp"

/// Cells in a line along x, or in a circle. Each rank has all the points, and they own runs of them
/// in turn.
struct Strand {
  enum Shape { cable, ring };

  int cells;
  double spacing_mm;
  Shape shape;
  kordis::Communicator comm;
  int run;

  Strand(int count, double spacing, Shape form, kordis::Communicator ranks = {}, int at_once = 1)
      : cells(count), spacing_mm(spacing), shape(form), comm(std::move(ranks)), run(at_once) {}

  int owner(int cell) const { return cell / run % comm.size(); }

  kordis::Point position(int cell) const {
    if (shape == cable) return {spacing_mm * cell, 0, 0};
    double const radius = spacing_mm * cells / (2 * M_PI);
    double const angle = 2 * M_PI * cell / cells;
    return {radius * std::cos(angle), radius * std::sin(angle), 0};
  }

  kordis::Partition partition() const {
    std::vector<int> ids(cells);
    std::iota(ids.begin(), ids.end(), 0);
    auto owners = ids;
    for (int& one : owners) one = owner(one);
    Plain views;
    return {Exec(), comm, views.upload<int>(ids), views.upload<int>(owners)};
  }

  /// Of the segments that begin at this rank's cells, but for those that begin at `cuts`.
  kordis::CsrMatrix<Exec> stiffness(double diffusivity, std::vector<int> const& cuts = {}) const {
    std::vector<std::map<int, double>> rows(cells);
    for (int a = 0; a < (shape == ring ? cells : cells - 1); ++a) {
      if (owner(a) != comm.rank() || std::count(cuts.begin(), cuts.end(), a) > 0) continue;
      int const b = (a + 1) % cells;
      for (int const row : {a, b}) {
        rows[row][row] += diffusivity / spacing_mm;
        rows[row][a + b - row] -= diffusivity / spacing_mm;
      }
    }
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;
    for (auto const& row : rows) {
      for (auto const& [column, value] : row) {
        columns.push_back(column);
        values.push_back(value);
      }
      offsets.push_back(static_cast<std::int64_t>(columns.size()));
    }
    using kordis::detail::to_device;
    return {to_device(Exec(), "offsets", offsets), to_device(Exec(), "columns", columns),
            to_device(Exec(), "values", values)};
  }
};

/// A history of upstrokes that a test writes out, so that the right verdict is known exactly.
struct DrawnWaves {
  Strand strand;
  std::vector<std::vector<double>> times;
  std::vector<kordis::PulseTrain<Exec>> trains;
  std::vector<int> cuts;

  explicit DrawnWaves(Strand on) : strand(std::move(on)), times(strand.cells) {}

  /// From one cell to another, whose numbers go on past the end of a ring.
  DrawnWaves& wave(int from, int to, double start_ms, double ms_per_cell = 1) {
    int const step = to < from ? -1 : 1;
    for (int cell = from; cell != to + step; cell += step) {
      times[(cell % strand.cells + strand.cells) % strand.cells].push_back(
          start_ms + ms_per_cell * std::abs(cell - from));
    }
    return *this;
  }

  /// A pulse of 2 ms, in the middle of which its cells may fire.
  DrawnWaves& pulse(int from, int to, double start_ms, bool fires = true) {
    std::vector<std::int32_t> under;
    for (int cell = 0, own = 0; cell <= to; ++cell) {
      if (strand.owner(cell) != strand.comm.rank()) continue;
      if (cell >= from) under.push_back(own);
      ++own;
    }
    trains.push_back({kordis::detail::to_device(Exec(), "under", under), {start_ms}});
    return fires ? wave(from, to, start_ms + 1, 0) : *this;
  }

  template <class Kind = Plain, std::size_t Kept = 8>
  kordis::Rhythm trace(double now_ms, kordis::RhythmOptions const& options = {}) const {
    std::vector<kordis::Point> positions;
    std::vector<std::vector<double>> own;
    for (int cell = 0; cell < strand.cells; ++cell) {
      if (strand.owner(cell) != strand.comm.rank()) continue;
      positions.push_back(strand.position(cell));
      auto& so_far = own.emplace_back(times[cell]);
      std::sort(so_far.begin(), so_far.end());
      so_far.erase(std::upper_bound(so_far.begin(), so_far.end(), now_ms), so_far.end());
    }
    Kind views;
    kordis::DistributedMatrix<Exec> const matrix(Exec(), strand.stiffness(1, cuts),
                                                 strand.partition());
    return trace_rhythm(Exec(), cell_graph(Exec(), matrix, views.upload(positions)),
                        record_of<Kept>(views, own), trains, now_ms, options);
  }
};

inline std::string captures(kordis::Rhythm const& rhythm) {
  std::string words;
  for (auto const& train : rhythm.captured) {
    for (auto const& answer : train)
      words += std::string(words.empty() ? "" : " ") + (answer ? (*answer ? "yes" : "no") : "?");
  }
  return words;
}
