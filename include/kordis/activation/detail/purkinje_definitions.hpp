#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kordis/activation/purkinje.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/mesh/detail/point_tree.hpp"
#include "kordis/mesh/detail/shortest_paths.hpp"

namespace kordis {
namespace detail {

/// Grows one bundle's part of a tree.
class NetworkGrower {
  using Side = PurkinjeGrowth::Side;

 public:
  NetworkGrower(std::vector<Point> const& points, Endocardia const& endocardia, bool is_right,
                PurkinjeTree& tree)
      : points_(points),
        endocardia_(endocardia),
        is_right_(is_right),
        tree_(tree),
        paths_(points.size(), edges_of(points, is_right ? endocardia.right : endocardia.left)),
        node_at_(points.size(), -1) {}

  void grow(PurkinjeGrowth const& growth) {
    auto const root = static_cast<std::int32_t>(tree_.nodes.size());
    (is_right_ ? tree_.right_roots : tree_.left_roots).push_back(root);
    constexpr double basal = 0.9;
    tree_.nodes.push_back(
        points_[nearest({is_right_ ? Side::right_septum : Side::left, basal, 0, 0})]);
    std::vector<ShortestPaths::Start> ends;
    for (auto const& fascicle : growth.fascicles) {
      if ((fascicle.side != Side::left) != is_right_) continue;
      require_not_negative("the length of a fascicle", fascicle.length_mm);
      ends.push_back({nearest(fascicle), fascicle.length_mm});
      tree_.branches.push_back({root, node(ends.back().point), fascicle.length_mm});
    }
    auto const in_order = paths_.lower(ends);
    auto const parents = paths_.parents();
    paths_.forget();
    for (auto const v : in_order) {
      if (!(endocardia_.apicobasal[v] <=
            (is_right_ ? growth.highest_right : growth.highest_left)) ||
          paths_.distance(v) < growth.junction_spacing_mm)
        continue;
      paths_.lower({{v, 0}}, growth.junction_spacing_mm);
      bool is_joined = node_at_[v] >= 0;
      for (auto w = v; !is_joined; w = parents[w]) {
        is_joined = node_at_[parents[w]] >= 0;
        auto const from = node(parents[w]);
        tree_.branches.push_back({from, node(w), norm(vec(points_[w]) - vec(points_[parents[w]]))});
      }
      tree_.junctions.push_back({node(v), v});
    }
  }

 private:
  static std::vector<ShortestPaths::Edge> edges_of(std::vector<Point> const& points,
                                                   std::vector<Triangle> const& lining) {
    std::vector<ShortestPaths::Edge> edges;
    for (auto const& t : lining) {
      for (int k = 0; k < 3; ++k)
        edges.push_back(
            {t[k], t[(k + 1) % 3], norm(vec(points[t[k]]) - vec(points[t[(k + 1) % 3]]))});
    }
    return edges;
  }

  std::int32_t node(std::int32_t v) {
    if (node_at_[v] < 0) {
      node_at_[v] = static_cast<std::int32_t>(tree_.nodes.size());
      tree_.nodes.push_back(points_[v]);
    }
    return node_at_[v];
  }

  std::int32_t nearest(PurkinjeGrowth::Fascicle const& place) const {
    std::pair<double, std::int32_t> best{HUGE_VAL, -1};
    for (auto const& triangle : is_right_ ? endocardia_.right : endocardia_.left) {
      for (auto const v : triangle) {
        if (is_right_ && (endocardia_.aha_segment[v] == 0) != (place.side == Side::right_wall))
          continue;
        // Half a turn is about as long as the way from apex to base.
        double const turn =
            std::remainder(endocardia_.rotational_deg[v] - place.rotational_deg, 360) / 180;
        best = std::min(best, {std::hypot(turn, endocardia_.apicobasal[v] - place.apicobasal), v});
      }
    }
    if (best.second < 0)
      throw InputError("the endocardium has no place for a fascicle; check its coordinates");
    return best.second;
  }

  std::vector<Point> const& points_;
  Endocardia const& endocardia_;
  bool is_right_;
  PurkinjeTree& tree_;
  ShortestPaths paths_;
  std::vector<std::int32_t> node_at_;
};

}  // namespace detail

KORDIS_ONCE PurkinjeTree grow_purkinje(std::vector<Point> const& points,
                                       Endocardia const& endocardia, PurkinjeGrowth const& growth) {
  using namespace detail;
  require_positive("the junctions' spacing", growth.junction_spacing_mm);
  for (auto const* values :
       {&endocardia.apicobasal, &endocardia.rotational_deg, &endocardia.aha_segment}) {
    if (values->size() != points.size())
      throw InputError(
          text("a coordinate has ", values->size(), " values for ", points.size(), " points"));
  }
  PurkinjeTree tree;
  NetworkGrower(points, endocardia, /*is_right=*/false, tree).grow(growth);
  if (!endocardia.right.empty())
    NetworkGrower(points, endocardia, /*is_right=*/true, tree).grow(growth);
  return tree;
}

KORDIS_ONCE double add_purkinje_lines(PurkinjeTree& tree, bool is_right,
                                      std::vector<Point> const& nodes,
                                      std::vector<std::array<std::int32_t, 2>> const& segments,
                                      std::vector<Point> const& points) {
  using namespace detail;
  if (segments.empty() || points.empty())
    throw InputError("the tree has no lines, or the mesh no points");
  auto const count = static_cast<std::int32_t>(nodes.size());
  std::vector<ShortestPaths::Edge> edges;
  std::vector<int> degrees(count, 0);
  for (auto const& [a, b] : segments) {
    if (std::min(a, b) < 0 || std::max(a, b) >= count)
      throw InputError(
          text("a segment joins ", a, " and ", b, ", but there are ", count, " nodes"));
    edges.push_back({a, b, norm(vec(nodes[a]) - vec(nodes[b]))});
    ++degrees[a];
    ++degrees[b];
  }
  ShortestPaths paths(count, edges);
  paths.lower({{0, 0}});
  for (std::int32_t v = 0; v < count; ++v) {
    if (degrees[v] > 0 && paths.distance(v) == HUGE_VAL)
      throw InputError(text("no line joins the node at ", vec(nodes[v]),
                            " to the first one, which is the root"));
  }
  auto const root = static_cast<std::int32_t>(tree.nodes.size());
  (is_right ? tree.right_roots : tree.left_roots).push_back(root);
  tree.nodes.insert(tree.nodes.end(), nodes.begin(), nodes.end());
  for (auto const& edge : edges)
    tree.branches.push_back({root + edge.from, root + edge.to, edge.length});
  PointTree const muscle(points);
  double farthest_mm = 0;
  for (std::int32_t v = 1; v < count; ++v) {
    if (degrees[v] != 1) continue;
    auto const hit = muscle.nearest(vec(nodes[v]));
    tree.junctions.push_back({root + v, hit.point});
    farthest_mm = std::max(farthest_mm, hit.distance);
  }
  return farthest_mm;
}

KORDIS_ONCE std::vector<double> purkinje_times(PurkinjeTree const& tree,
                                               PurkinjeConduction const& conduction,
                                               std::vector<double> const& muscle_ms) {
  using namespace detail;
  require_positive("the tree's velocity", conduction.velocity_mm_per_ms);
  require_not_negative("the delay into the muscle", conduction.into_muscle_ms);
  require_not_negative("the delay from the muscle", conduction.from_muscle_ms);
  if (!muscle_ms.empty() && muscle_ms.size() != tree.junctions.size())
    throw InputError(
        text("there are ", muscle_ms.size(), " times for ", tree.junctions.size(), " junctions"));
  std::vector<ShortestPaths::Edge> edges;
  edges.reserve(tree.branches.size());
  for (auto const& branch : tree.branches)
    edges.push_back({branch.from, branch.to, branch.length_mm / conduction.velocity_mm_per_ms});
  std::vector<ShortestPaths::Start> starts;
  auto const enter = [&](std::vector<std::int32_t> const& roots, BundleBlock own) {
    if (conduction.block == own || conduction.block == BundleBlock::both) return;
    for (auto const root : roots) starts.push_back({root, conduction.start_ms});
  };
  enter(tree.left_roots, BundleBlock::left);
  enter(tree.right_roots, BundleBlock::right);
  for (std::size_t k = 0; k < muscle_ms.size(); ++k)
    starts.push_back({tree.junctions[k].node, muscle_ms[k] + conduction.from_muscle_ms});
  ShortestPaths paths(tree.nodes.size(), edges);
  std::vector<double> times(tree.nodes.size(), std::nan(""));
  for (auto const v : paths.lower(starts)) times[v] = paths.distance(v);
  return times;
}

}  // namespace kordis
