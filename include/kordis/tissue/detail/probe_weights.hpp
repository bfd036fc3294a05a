#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "kordis/sparse/csr.hpp"
#include "kordis/tissue/detail/scheme.hpp"
#include "kordis/tissue/detail/stencils.hpp"

namespace kordis::detail {

/// Collective. A row for each probe, with the weights of this rank's cells. A probe's points are
/// known to one rank, but the cells that make up a point may be on any rank that holds it.
template <class Exec>
CsrMatrix<Exec> probe_weights(Exec const& exec, PointMap<Exec> const& map,
                              std::vector<Stencil> const& stencils) {
  struct Corner {
    std::size_t probe;
    std::int64_t global_id;
    double weight;
  };
  auto const& ids = map.partition().global_ids();
  std::vector<Corner> mine;
  for (std::size_t probe = 0; probe < stencils.size(); ++probe) {
    auto const& [count, point, weight] = stencils[probe];
    for (int k = 0; k < count; ++k) {
      if (weight[k] > 0) mine.push_back({probe, ids[point[k]], weight[k]});
    }
  }
  std::multimap<std::int64_t, Corner> wanted;
  for (auto const& corner : all_gather_lists(map.partition().communicator(), mine))
    wanted.emplace(corner.global_id, corner);
  std::vector<std::int32_t> points;
  for (std::size_t v = 0; v < ids.size(); ++v) {
    if (wanted.find(ids[v]) != wanted.end()) points.push_back(static_cast<std::int32_t>(v));
  }

  auto const terms = map.terms(exec, points);
  std::vector<std::map<std::int32_t, double>> rows(stencils.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    for (auto [at, end] = wanted.equal_range(ids[points[k]]); at != end; ++at) {
      for (auto const& term : terms[k])
        rows[at->second.probe][term.cell] += at->second.weight * term.weight;
    }
  }
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  for (auto const& row : rows) {
    for (auto const& [cell, weight] : row) {
      columns.push_back(cell);
      values.push_back(weight);
    }
    offsets.push_back(static_cast<std::int64_t>(values.size()));
  }
  return {to_device(exec, "kordis::tissue::probe_weights", offsets),
          to_device(exec, "kordis::tissue::probe_weights", columns),
          to_device(exec, "kordis::tissue::probe_weights", values)};
}

}  // namespace kordis::detail
