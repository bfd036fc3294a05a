#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "kordis/cases/monodomain/detail/tet_domain.hpp"

namespace kordis::detail {

/// The AHA segment of each point of a mesh, if it has them.
class SegmentMap {
 public:
  SegmentMap() = default;

  explicit SegmentMap(io::MeshData data) {
    auto const take = [&](char const* name) {
      auto& array = data.point_data[name];
      return array.components == 1 ? std::move(array.values) : std::vector<double>();
    };
    segments_ = take("aha_segment");
    left_endocardium_ = take("phi_lv");
    if (!segments_.empty()) points_ = std::move(data.mesh.points);
  }

  bool has_endocardium() const { return !segments_.empty() && !left_endocardium_.empty(); }

  std::optional<int> segment_at(Point const& position) const {
    auto const v = nearest(position, [](std::size_t) { return true; });
    if (!v) return std::nullopt;
    return static_cast<int>(segments_[*v]);
  }

  /// The living point of a segment's left endocardium that is nearest its middle. `labels` are the
  /// points' own, or empty if there is no scar.
  std::optional<Point> middle_of(int segment, std::vector<double> const& labels) const {
    auto const is_inside = [&](std::size_t v) {
      return segments_[v] == segment && left_endocardium_[v] > 0.999;
    };
    Vec3<double> sum;
    double count = 0;
    for (std::size_t v = 0; v < points_.size(); ++v) {
      if (!is_inside(v)) continue;
      sum += vec(points_[v]);
      ++count;
    }
    auto const v = nearest(point((1 / count) * sum), [&](std::size_t k) {
      return is_inside(k) && (labels.empty() || labels[k] != no_tissue);
    });
    if (!v) return std::nullopt;
    return points_[*v];
  }

 private:
  template <class Wanted>
  std::optional<std::size_t> nearest(Point const& position, Wanted const& wanted) const {
    std::optional<std::size_t> best;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t v = 0; v < points_.size(); ++v) {
      double const distance = norm(vec(points_[v]) - vec(position));
      if (!(distance < least) || !wanted(v)) continue;
      least = distance;
      best = v;
    }
    return best;
  }

  std::vector<Point> points_;
  std::vector<double> segments_;
  std::vector<double> left_endocardium_;  ///< 1 on it
};

/// Collective. The listed sites, and then one for each segment that has living endocardium.
/// Rank 0 has the `map`.
template <class Exec>
std::vector<MonodomainCase::Site> pacing_sites(Exec const& exec, Communicator const& comm,
                                               CasePlan const& plan, SegmentMap const& map,
                                               cases::Reporter const& reporter) {
  auto const& protocol = plan.given.protocol;
  auto sites = protocol.sites;
  for (std::size_t k = 0; k < sites.size(); ++k) {
    if (sites[k].name.empty()) sites[k].name = text("site ", k + 1);
  }
  if (protocol.aha_segments.empty()) return sites;
  auto const at = plan.member("protocol.aha_segments");
  on_root(comm, [&] {
    at.require(map.has_endocardium(), "needs the arrays aha_segment and phi_lv, which " +
                                          plan.mesh_name() + " lacks; kordis-fibers makes them");
  });
  std::vector<double> labels;
  if (!plan.has_cells_in_tets() && plan.may_have_scar()) {
    TetDomain<Exec> const domain(exec, comm, plan, {});
    labels = domain.gather({domain.labels().cells.begin(), domain.labels().cells.end()});
  }
  struct Middle {
    int segment;
    Point position;
  };
  std::vector<Middle> middles;
  on_root(comm, [&] {
    for (int const segment : protocol.aha_segments) {
      if (auto const middle = map.middle_of(segment, labels)) {
        middles.push_back({segment, *middle});
      } else {
        reporter.warning(
            text(at.name(), ": segment ", segment, " has no living endocardium, and is not paced"));
      }
    }
    at.require(!middles.empty() || !sites.empty(), "leaves no site to pace");
  });
  for (auto const& middle : broadcast(comm, middles)) {
    auto& site = sites.emplace_back();
    site.name = text("AHA ", middle.segment);
    site.where.center_mm = middle.position;
    site.where.radius_mm = protocol.radius_mm;
  }
  return sites;
}

}  // namespace kordis::detail
