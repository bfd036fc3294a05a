#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "kordis/core/detail/search.hpp"
#include "kordis/fem/detail/checks.hpp"
#include "kordis/fem/detail/incidence.hpp"
#include "kordis/parallel/detail/owned_rows.hpp"

namespace kordis::detail {

/// Tets as cells. Those that touch another rank come first, and two layers of ghosts follow the
/// last.
template <class Exec>
struct TetCells {
  OwnedRows<Exec> numbering;            ///< with no matrix; `point_of_row` is each cell's tet
  Rows<std::int32_t, 4, Exec> corners;  ///< of the owned cells
  /// The cell across the face opposite each corner, or -1 at the boundary. Set for owned cells and
  /// the first layer of ghosts.
  Rows<std::int32_t, 4, Exec> across;
};

/// Across each face, `first` plus the number of the local tet; -1 if there is none, and -2 if
/// several.
template <class Exec>
Rows<std::int64_t, 4, Exec> match_local_faces(Exec const& exec,
                                              Rows<std::int32_t, 4, Exec> const& corners,
                                              std::int64_t points, std::int64_t first) {
  auto const around = incidence(exec, corners, points);
  auto const across =
      uninitialized<Rows<std::int64_t, 4, Exec>>(exec, "kordis::tissue::across", length(corners));
  Kokkos::parallel_for(
      "kordis::tissue::match_faces", range(exec, length(corners)), KOKKOS_LAMBDA(std::int64_t e) {
        for (int k = 0; k < 4; ++k) across(e, k) = -1;
        // Three faces hold corner 0, and the fourth holds corner 1.
        for (int pivot = 0; pivot < 2; ++pivot) {
          for (auto j = around.offsets(corners(e, pivot));
               j < around.offsets(corners(e, pivot) + 1); ++j) {
            auto const other = around.tets(j);
            int shared = 0;
            int lone = 0;
            for (int k = 0; k < 4; ++k) {
              int found = 0;
              for (int c = 0; c < 4; ++c) found += corners(other, c) == corners(e, k) ? 1 : 0;
              shared += found;
              lone += found == 0 ? k : 0;
            }
            if (shared == 3 && (lone == 0) == (pivot == 1))
              across(e, lone) = across(e, lone) == -1 ? first + other : -2;
          }
        }
      });
  return across;
}

template <class Exec>
class TetCellBuilder {
 public:
  template <class Points, class Tets>
  TetCellBuilder(Exec const& exec, Points const& points, Tets const& tets,
                 Partition const& partition)
      : exec_(exec),
        partition_(partition.data()),
        comm_(partition.communicator()),
        is_shared_(partition.local_points(), 0) {
    for (auto const* side : {&partition_.halo.shared, &partition_.halo.ghosts}) {
      for (auto const v : side->indices) is_shared_[v] = 1;
    }
    order_cells(tets);
    ends_ = number_rows_by_rank(comm_, length(tets), cells_.numbering);
    across_ = match_local_faces(exec, cells_.corners, length(points), first());
    check_collectively(comm_, [&] { require_manifold(points); });
    match_remote_faces();
    add_ghosts();
  }

  TetCells<Exec> take() { return std::move(cells_); }

  // nvcc wants functions that hold kernels to be public.

  template <class Tets>
  void order_cells(Tets const& tets) {
    auto const is_shared = to_device(exec_, "kordis::tissue::is_shared", is_shared_);
    auto const touches = KOKKOS_LAMBDA(std::int64_t e) {
      return is_shared(tets(e, 0)) + is_shared(tets(e, 1)) + is_shared(tets(e, 2)) +
                 is_shared(tets(e, 3)) >
             0;
    };
    auto const border = indices_where(exec_, "kordis::tissue::border", length(tets), touches);
    auto const inner = indices_where(
        exec_, "kordis::tissue::inner", length(tets),
        KOKKOS_LAMBDA(std::int64_t e) { return !touches(e); });
    border_ = length(border);
    auto const tet_of_cell = cells_.numbering.point_of_row =
        uninitialized<Array<std::int32_t, Exec>>(exec_, "kordis::tissue::tet_of_cell",
                                                 length(tets));
    auto const corners = cells_.corners =
        uninitialized<Rows<std::int32_t, 4, Exec>>(exec_, "kordis::tissue::corners", length(tets));
    Kokkos::parallel_for(
        "kordis::tissue::order_cells", range(exec_, length(tets)),
        KOKKOS_LAMBDA(std::int64_t cell) {
          tet_of_cell(cell) = cell < length(border) ? border(cell) : inner(cell - length(border));
          for (int k = 0; k < 4; ++k)
            corners(cell, k) = static_cast<std::int32_t>(tets(tet_of_cell(cell), k));
        });
  }

  template <class Points>
  void require_manifold(Points const& points) const {
    auto const across = across_;
    auto const bad = first_where(
        exec_, 4 * length(across),
        KOKKOS_LAMBDA(std::int64_t face) { return across(face / 4, face % 4) == -2; });
    if (bad < 0) return;
    throw InputError(text("a face of the tet at ",
                          locate_tet(exec_, points, cells_.corners, bad / 4),
                          " belongs to more than two tets; repair the mesh"));
  }

  /// Turns global cell numbers into local ones.
  void localise(Rows<std::int64_t, 4, Exec> const& global) {
    auto const ghosts =
        to_device(exec_, "kordis::tissue::ghost_cells", cells_.numbering.ghost_rows);
    auto const local = cells_.across =
        uninitialized<Rows<std::int32_t, 4, Exec>>(exec_, "kordis::tissue::across", length(global));
    std::int64_t const first_cell = first();
    std::int64_t const owned = length(across_);
    Kokkos::parallel_for(
        "kordis::tissue::localise_cells", range(exec_, 4 * length(global)),
        KOKKOS_LAMBDA(std::int64_t face) {
          std::int64_t const cell = global(face / 4, face % 4);
          std::int64_t place = cell < 0 ? -1 : cell - first_cell;
          if (cell >= 0 && (place < 0 || place >= owned)) {
            place = owned + partition_point(0, length(ghosts),
                                            [&](std::int64_t k) { return ghosts(k) < cell; });
          }
          local(face / 4, face % 4) = static_cast<std::int32_t>(place);
        });
  }

 private:
  struct Face {
    std::array<std::int64_t, 3> points;
    std::int64_t slot;  ///< 4 times the global cell, plus the face
  };

  std::int64_t first() const { return cells_.numbering.first_global_row; }

  template <class View>
  std::vector<ValueOf<View>> border_rows(View const& view) const {
    return to_host(exec_, Kokkos::subview(view, std::pair<std::int64_t, std::int64_t>(0, border_),
                                          Kokkos::ALL));
  }

  /// Open faces meet at the owner of their lowest point, which tells each side the other.
  void match_remote_faces() {
    auto const corners = border_rows(cells_.corners);
    border_across_ = border_rows(across_);
    std::vector<std::vector<Face>> offered(comm_.size());
    for (std::size_t slot = 0; slot < corners.size(); ++slot) {
      std::array<std::int32_t, 3> v{corners[slot ^ 1U], corners[slot ^ 2U], corners[slot ^ 3U]};
      if (border_across_[slot] >= 0 || is_shared_[v[0]] + is_shared_[v[1]] + is_shared_[v[2]] < 3)
        continue;
      auto const& ids = partition_.global_ids;
      std::sort(v.begin(), v.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
      offered[partition_.owners[v[0]]].push_back(
          {{ids[v[0]], ids[v[1]], ids[v[2]]}, 4 * first() + static_cast<std::int64_t>(slot)});
    }
    std::vector<Face> met;
    for (auto const& list : all_to_all(comm_, std::move(offered)))
      met.insert(met.end(), list.begin(), list.end());
    std::sort(met.begin(), met.end(),
              [](Face const& a, Face const& b) { return a.points < b.points; });
    std::vector<std::vector<std::array<std::int64_t, 2>>> pairs(comm_.size());
    for (std::size_t i = 1; i < met.size(); ++i) {
      if (met[i].points != met[i - 1].points) continue;
      std::int64_t const a = met[i].slot;
      std::int64_t const b = met[i - 1].slot;
      pairs[rank_of_row(ends_, a / 4)].push_back({a, b / 4});
      pairs[rank_of_row(ends_, b / 4)].push_back({b, a / 4});
    }
    for (auto const& list : all_to_all(comm_, std::move(pairs))) {
      for (auto const& [slot, cell] : list) border_across_[slot - 4 * first()] = cell;
    }
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(
        exec_, border_across_.data(),  // host
        device_pointer<Exec>(across_), border_across_.size());
  }

  /// Makes ghosts of the remote ones among `cells`, and returns `across_` with their rows added.
  Rows<std::int64_t, 4, Exec> with_ghost_rows(std::vector<std::int64_t> const& cells) {
    auto& numbering = cells_.numbering;
    std::int64_t const owned = length(across_);
    for (auto const cell : cells) {
      if (cell >= 0 && (cell < first() || cell >= first() + owned))
        numbering.ghost_rows.push_back(cell);
    }
    numbering.halo = plan_ghost_rows(comm_, ends_, numbering.ghost_rows);
    if (comm_.size() == 1) return across_;
    auto const extended = uninitialized<Rows<std::int64_t, 4, Exec>>(
        exec_, "kordis::tissue::across", owned + numbering.ghost_rows.size());
    copy_rows(exec_, across_, extended);
    update_ghosts(exec_, numbering.halo, extended);
    return extended;
  }

  void add_ghosts() {
    auto const one_layer = with_ghost_rows(border_across_);
    std::pair<std::int64_t, std::int64_t> const ghost_rows(length(across_), length(one_layer));
    localise(with_ghost_rows(to_host(exec_, Kokkos::subview(one_layer, ghost_rows, Kokkos::ALL))));
  }

  Exec exec_;
  PartitionData const& partition_;
  Communicator comm_;
  std::vector<std::uint8_t> is_shared_;
  std::int64_t border_ = 0;
  std::vector<std::int64_t> ends_;
  Rows<std::int64_t, 4, Exec> across_;  ///< in global cell numbers
  std::vector<std::int64_t> border_across_;
  TetCells<Exec> cells_;
};

}  // namespace kordis::detail
