#pragma once

// A large mesh is partitioned by groups of points that follow each other on a space-filling curve.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kordis/mesh/detail/ordering.hpp"
#include "kordis/parallel/detail/slabs.hpp"

namespace kordis::detail {

/// Collective.
inline Bounds bounds_on_all_ranks(Communicator const& comm, std::vector<Point> const& points) {
  Bounds box = bounds_of(points);
  comm.transport().all_reduce(box.low.data(), 3, Reduction::min);   // host
  comm.transport().all_reduce(box.high.data(), 3, Reduction::max);  // host
  return box;
}

/// Collective. The place on the curve of each point in this rank's slab, whatever the ranks.
inline Ids places_on_curve(Slabs const& slabs, std::vector<Point> const& points) {
  auto const& comm = slabs.comm();
  MortonCurve const curve(bounds_on_all_ranks(comm, points));
  struct Key {
    std::uint64_t key;
    std::int64_t id;
    bool operator<(Key const& other) const {
      return key != other.key ? key < other.key : id < other.id;
    }
  };
  std::vector<Key> keys(points.size());
  for (std::size_t v = 0; v < keys.size(); ++v)
    keys[v] = {curve(points[v]), slabs.first() + static_cast<std::int64_t>(v)};

  // A sample sort. An odd stride does not keep step with the rows of a lattice.
  std::vector<Key> samples;
  auto const stride = static_cast<std::size_t>(slabs.rows() / (256LL * comm.size())) | 1U;
  for (std::size_t v = 0; v < keys.size(); v += stride) samples.push_back(keys[v]);
  samples = all_gather_lists(comm, samples);
  std::sort(samples.begin(), samples.end());
  std::vector<Key> splitters;
  for (int r = 1; r < comm.size(); ++r)
    splitters.push_back(samples[r * samples.size() / comm.size()]);
  auto const home = [&](Key const& key) {
    return static_cast<int>(std::upper_bound(splitters.begin(), splitters.end(), key) -
                            splitters.begin());
  };
  return ask<std::int64_t>(comm, keys, home, [&](std::vector<Key> const& all) {
    std::vector<std::pair<Key, std::size_t>> sorted(all.size());
    for (std::size_t k = 0; k < all.size(); ++k) sorted[k] = {all[k], k};
    std::sort(sorted.begin(), sorted.end());
    std::int64_t next = sum_before(comm, static_cast<std::int64_t>(all.size()));
    Ids places(all.size());
    for (auto const& entry : sorted) places[entry.second] = next++;
    return places;
  });
}

/// The rows of this rank's slab of the groups.
struct GroupGraph {
  /// How many tets of a sample join two groups; or, from a group to itself, begin in it.
  struct Link {
    std::int64_t from;
    std::int64_t to;
    std::int64_t tets;
  };

  Slabs slabs;
  Ids weights;
  std::vector<Link> links = {};  ///< sorted, and between different groups
};

inline void merge_links(std::vector<GroupGraph::Link>& links) {
  std::sort(links.begin(), links.end(), [](auto const& a, auto const& b) {
    return a.from != b.from ? a.from < b.from : a.to < b.to;
  });
  std::size_t count = 0;
  for (auto const& link : links) {
    if (count > 0 && links[count - 1].from == link.from && links[count - 1].to == link.to) {
      links[count - 1].tets += link.tets;
    } else {
      links[count++] = link;
    }
  }
  links.resize(count);
}

/// Collective. Cuts the curve into parts with these shares of the weight, which sum to 1.
inline std::vector<int> curve_parts(GroupGraph const& graph, std::vector<double> const& shares) {
  auto const& comm = graph.slabs.comm();
  auto const mine = std::accumulate(graph.weights.begin(), graph.weights.end(), std::int64_t{0});
  auto const total = static_cast<double>(all_reduce(comm, mine, Reduction::sum));
  std::int64_t before = sum_before(comm, mine);
  std::vector<int> parts;
  std::size_t part = 0;
  double reached = shares[0];
  for (auto const weight : graph.weights) {
    while (part + 1 < shares.size() && static_cast<double>(before) >= reached * total)
      reached += shares[++part];
    parts.push_back(static_cast<int>(part));
    before += weight;
  }
  return parts;
}

}  // namespace kordis::detail
