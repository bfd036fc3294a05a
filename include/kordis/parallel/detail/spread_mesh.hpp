#pragma once

// Partitions a mesh that no rank holds whole, and brings each rank its share.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "kordis/mesh/detail/mixed_bits.hpp"
#include "kordis/mesh/detail/topology.hpp"
#include "kordis/parallel/detail/group_graph.hpp"
#include "kordis/parallel/detail/shares.hpp"
#include "kordis/parallel/mesh_numbering.hpp"
#ifdef KORDIS_HAVE_SCOTCH
#include "kordis/parallel/detail/scotch.hpp"
#endif

namespace kordis::detail {

struct NumberedTet {
  std::int64_t id;
  std::array<std::int64_t, 4> corners;
};

/// The tets that a rank begins with, which may be any. `get` is collective.
struct NumberedTets {
  std::size_t count;
  std::function<std::vector<NumberedTet>(std::size_t first, std::size_t last)> get;
};

/// Numbers ids from 0, in the order in which they first come.
class LocalNumbers {
 public:
  std::int32_t operator()(std::int64_t id) {
    if (2 * ids.size() >= slots_.size()) grow();
    auto& slot = find(id);
    if (slot < 0) {
      slot = static_cast<std::int32_t>(ids.size());
      ids.push_back(id);
    }
    return slot;
  }

  Ids ids;

 private:
  std::int32_t& find(std::int64_t id) {
    std::size_t at = mixed_bits(id) & (slots_.size() - 1);
    while (slots_[at] >= 0 && ids[slots_[at]] != id) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(64, 2 * slots_.size()), -1);
    for (std::size_t k = 0; k < ids.size(); ++k) find(ids[k]) = static_cast<std::int32_t>(k);
  }

  std::vector<std::int32_t> slots_;
};

/// All calls are collective.
class MeshSpreader {
 public:
  /// `points` are this rank's slab.
  MeshSpreader(Slabs slabs, std::vector<Point> const& points, NumberedTets tets)
      : slabs_(std::move(slabs)),
        comm_(slabs_.comm()),
        points_(points),
        source_(std::move(tets)),
        places_(places_on_curve(slabs_, points)) {}

  /// Once only. Part k, with that share of the points or of the tets, goes to rank k % ranks.
  /// Gives the local points and tets, and all of `numbering` but its count of tets and surfaces.
  TetMesh spread(std::vector<double> const& parts, bool balances_tets, MeshNumbering& numbering) {
    numbering.comm = comm_;
    numbering.points = slabs_.rows();
    auto const owners = choose_owners(parts, balances_tets, numbering.partitioner);
    // The least key among a tet's corners then tells its rank.
    for (std::size_t v = 0; v < places_.size(); ++v)
      places_[v] = places_[v] * comm_.size() + owners[v];
    LocalNumbers local;
    for (auto const id : owned_points()) local(id);
    std::size_t const owned = local.ids.size();
    TetMesh mesh;
    receive_tets(local, mesh.tets, numbering.tet_ids);
    numbering.point_ids = std::exchange(local, {}).ids;
    sort_tets(owned, mesh.tets, numbering.tet_ids);
    mesh.points = slabs_.fetch(points_, numbering.point_ids);
    numbering.owners = slabs_.fetch(owners, numbering.point_ids);
    return mesh;
  }

 private:
  Ids places_of_corners(std::vector<NumberedTet> const& tets) const {
    Ids corners;
    corners.reserve(4 * tets.size());
    for (auto const& tet : tets)
      corners.insert(corners.end(), tet.corners.begin(), tet.corners.end());
    return slabs_.fetch(places_, corners);
  }

  GroupGraph graph_of_groups(std::int64_t run, bool balances_tets) const {
    GroupGraph graph{Slabs::even(comm_, (slabs_.rows() + run - 1) / run), {}};
    auto const stride = static_cast<std::uint64_t>(run / 8 + 1);
    std::vector<GroupGraph::Link> links;
    Slabs::in_rounds(comm_, source_.count, [&](std::size_t first, std::size_t last) {
      auto tets = source_.get(first, last);
      auto const is_passed_over = [&](auto const& tet) { return mixed_bits(tet.id) % stride != 0; };
      tets.erase(std::remove_if(tets.begin(), tets.end(), is_passed_over), tets.end());
      auto groups = places_of_corners(tets);
      for (auto& place : groups) place /= run;
      std::vector<GroupGraph::Link> found;
      for (auto tet = groups.begin(); tet != groups.end(); tet += 4) {
        std::sort(tet, tet + 4);
        auto const end = std::unique(tet, tet + 4);
        found.push_back({*tet, *tet, 1});
        for (auto a = tet; a != end; ++a) {
          for (auto b = tet; b != a; ++b) found.insert(found.end(), {{*a, *b, 1}, {*b, *a, 1}});
        }
      }
      merge_links(found);
      std::vector<std::vector<GroupGraph::Link>> lists(comm_.size());
      for (auto const& link : found) lists[graph.slabs.rank_of(link.from)].push_back(link);
      for (auto const& list : all_to_all(comm_, std::move(lists)))
        links.insert(links.end(), list.begin(), list.end());
      if (links.size() > 16 * Slabs::rows_in_a_round) merge_links(links);
    });
    merge_links(links);
    graph.weights.assign(graph.slabs.size(), balances_tets ? 0 : 1);
    for (auto const& link : links) {
      if (link.from != link.to) graph.links.push_back(link);
      if (link.from == link.to && balances_tets)
        graph.weights[link.from - graph.slabs.first()] = link.tets;
    }
    return graph;
  }

  std::vector<int> choose_owners(std::vector<double> const& parts, bool balances_tets,
                                 std::string& method) const {
    method = "curve";
    if (comm_.size() == 1) return std::vector<int>(places_.size(), 0);
    constexpr std::int64_t groups_on_a_rank = 16000;
    std::int64_t const run = slabs_.rows() / (groups_on_a_rank * comm_.size()) + 1;
    auto const graph = graph_of_groups(run, balances_tets);
    auto* cut = &curve_parts;
#ifdef KORDIS_HAVE_SCOTCH
    // Scotch needs some groups for each part, and counts the links in its own integers.
    auto const links = all_reduce(comm_, static_cast<double>(graph.links.size()), Reduction::sum);
    if (graph.slabs.rows() >= 64 * static_cast<std::int64_t>(parts.size()) && links < 1 << 30) {
      cut = &scotch_parts;
      method = "scotch";
    }
#endif
    auto groups = places_;
    for (auto& place : groups) place /= run;
    auto owners = graph.slabs.fetch(cut(graph, parts), groups);
    for (int& owner : owners) owner %= comm_.size();
    return owners;
  }

  /// Along the curve.
  Ids owned_points() const {
    std::vector<std::vector<std::array<std::int64_t, 2>>> lists(comm_.size());
    std::int64_t id = slabs_.first();
    for (auto const key : places_) lists[key % comm_.size()].push_back({key, id++});
    std::vector<std::array<std::int64_t, 2>> mine;
    for (auto const& list : all_to_all(comm_, std::move(lists)))
      mine.insert(mine.end(), list.begin(), list.end());
    std::sort(mine.begin(), mine.end());
    Ids ids;
    ids.reserve(mine.size());
    for (auto const& entry : mine) ids.push_back(entry[1]);
    return ids;
  }

  void receive_tets(LocalNumbers& local, std::vector<Tet>& tets, Ids& ids) const {
    Slabs::in_rounds(comm_, source_.count, [&](std::size_t first, std::size_t last) {
      auto const given = source_.get(first, last);
      auto const keys = places_of_corners(given);
      std::vector<std::vector<NumberedTet>> lists(comm_.size());
      for (std::size_t e = 0; e < given.size(); ++e)
        lists[*std::min_element(&keys[4 * e], &keys[4 * e] + 4) % comm_.size()].push_back(given[e]);
      lists = all_to_all(comm_, std::move(lists));
      check_collectively(comm_, [&] {
        for (auto const& list : lists) {
          require_mesh_fits(static_cast<double>(tets.size() + list.size()), "use more ranks");
          for (auto const& [id, corners] : list) {
            tets.push_back(
                {local(corners[0]), local(corners[1]), local(corners[2]), local(corners[3])});
            ids.push_back(id);
          }
        }
      });
    });
  }

  /// By their first corner on the curve, which this rank owns.
  static void sort_tets(std::size_t owned, std::vector<Tet>& tets, Ids& ids) {
    Buckets<std::int32_t> by_first_corner(owned, [&](auto const& put) {
      for (std::size_t e = 0; e < tets.size(); ++e)
        put(*std::min_element(tets[e].begin(), tets[e].end()), static_cast<std::int32_t>(e));
    });
    auto const reorder = [&](auto& rows) {
      auto const unsorted = std::exchange(rows, {});
      rows.reserve(unsorted.size());
      for (std::size_t v = 0; v < owned; ++v) {
        for (auto const e : by_first_corner[v]) rows.push_back(unsorted[e]);
      }
    };
    reorder(tets);
    reorder(ids);
  }

  Slabs slabs_;
  Communicator comm_;
  std::vector<Point> const& points_;
  NumberedTets source_;
  Ids places_;  ///< of the slab's points on the curve; then those times the ranks, plus the owner
};

}  // namespace kordis::detail
