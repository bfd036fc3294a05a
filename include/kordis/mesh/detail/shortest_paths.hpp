#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "kordis/mesh/detail/topology.hpp"

namespace kordis::detail {

/// Dijkstra's method, on edges that lead both ways.
class ShortestPaths {
 public:
  struct Edge {
    std::int32_t from;
    std::int32_t to;
    double length;
  };
  struct Start {
    std::int32_t point;
    double distance;
  };

  ShortestPaths(std::size_t points, std::vector<Edge> const& edges)
      : neighbours_(points,
                    [&](auto const& put) {
                      for (auto const& edge : edges) {
                        if (std::max<std::size_t>(edge.from, edge.to) >= points)
                          throw InputError("an edge leads to no node");
                        put(edge.from, {edge.to, edge.length});
                        put(edge.to, {edge.from, edge.length});
                      }
                    }),
        distances_(points, HUGE_VAL),
        parents_(points, -1) {}

  /// Returns the points that these starts bring nearer, up to `reach`, with the nearest first.
  std::vector<std::int32_t> lower(std::vector<Start> const& starts, double reach = HUGE_VAL) {
    using Entry = std::pair<double, std::int32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    auto const offer = [&](std::int32_t v, double distance, std::int32_t parent) {
      if (!(distance < distances_.at(v) && distance < reach)) return;
      distances_[v] = distance;
      parents_[v] = parent;
      queue.emplace(distance, v);
    };
    for (auto const& start : starts) offer(start.point, start.distance, -1);
    std::vector<std::int32_t> reached;
    while (!queue.empty()) {
      auto const [distance, v] = queue.top();
      queue.pop();
      if (distance != distances_[v]) continue;
      reached.push_back(v);
      for (auto const& next : neighbours_[v]) offer(next.point, distance + next.distance, v);
    }
    return reached;
  }

  /// Infinite where nothing has reached.
  double distance(std::int32_t v) const { return distances_[v]; }
  /// The point before each, or -1.
  std::vector<std::int32_t> const& parents() const { return parents_; }
  void forget() { std::fill(distances_.begin(), distances_.end(), HUGE_VAL); }

 private:
  Buckets<Start> neighbours_;
  std::vector<double> distances_;
  std::vector<std::int32_t> parents_;
};

}  // namespace kordis::detail
