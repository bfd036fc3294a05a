#pragma once

// From a case's tissue, stimuli and tree to its activation times.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kordis/activation/point_source.hpp"
#include "kordis/activation/sinus.hpp"
#include "kordis/cases/monodomain/detail/tet_domain.hpp"

namespace kordis::detail {

/// The tissue's elements, and after them the triangles of a fast layer.
template <class Exec>
struct LayeredVelocity {
  TissueOnTets<Exec> tissue;
  double layer;  ///< the square of its velocity

  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t e) const {
    return e < length(tissue.tets) ? tissue(e)
                                   : SymmetricTensor<double>{layer, layer, layer, 0, 0, 0};
  }
};

/// All calls are collective.
template <class Exec>
class CaseActivation {
  using Vector = Array<double, Exec>;

 public:
  /// The diffusivities of `tissue` are the squares of its velocities.
  CaseActivation(Exec const& exec, CasePlan const& plan, TetDomain<Exec> const& domain,
                 TissueOnTets<Exec> const& tissue)
      : exec_(exec),
        plan_(plan),
        domain_(domain),
        velocity_{tissue, std::pow(plan.given.eikonal.endocardium_mm_per_ms, 2)},
        elements_(with_layer()),
        eikonal_(with_context(plan.mesh_name(), [&] {
          return Eikonal<Exec>(exec, tissue.points, elements_, domain.partition(), velocity_);
        })) {}

  /// Returns the times of the tree's nodes.
  std::vector<double> solve(Vector const& times, cases::Summary& summary) const {
    auto const starts = paced(summary);
    std::vector<double> in_tree;
    if (auto const& purkinje = plan_.given.purkinje) {
      in_tree = activate_with_purkinje(exec_, eikonal_, domain_.purkinje(), purkinje->conduction,
                                       starts, times);
    } else {
      eikonal_.solve(exec_, starts, times);
    }
    // A junction may lie in scar.
    auto found = to_host(exec_, times);
    for (std::size_t v = 0; v < found.size(); ++v)
      found[v] = domain_.labels().cells[v] == no_tissue ? std::nan("") : found[v];
    copy_rows(exec_, to_device(exec_, "kordis::cases::activation", found), times);
    return in_tree;
  }

  /// How much later than the mean each point is in the heart's usual rhythm, to which its action
  /// potentials have adapted. That is the tree's without blocks or leads, if there is a tree.
  std::vector<double> usual_lateness_ms(Vector const& times) const {
    auto const& partition = domain_.partition();
    auto usual = to_host(exec_, times);
    auto const& purkinje = plan_.given.purkinje;
    if (purkinje && (purkinje->conduction.block != BundleBlock::none || !plan_.stimuli.empty())) {
      auto healthy = purkinje->conduction;
      healthy.block = BundleBlock::none;
      auto const sinus =
          to_device(exec_, "kordis::cases::sinus", std::vector(usual.size(), std::nan("")));
      activate_with_purkinje(exec_, eikonal_, domain_.purkinje(), healthy, sinus, sinus);
      usual = to_host(exec_, sinus);
    }
    std::vector<double> sums(2, 0);
    for (std::size_t v = 0; v < usual.size(); ++v) {
      if (std::isnan(usual[v]) || partition.owners()[v] != partition.communicator().rank())
        continue;
      sums[0] += usual[v];
      ++sums[1];
    }
    sum_over_ranks(partition.communicator(), sums);
    for (double& time_ms : usual) time_ms = std::isnan(time_ms) ? 0 : time_ms - sums[0] / sums[1];
    return usual;
  }

 private:
  Rows<std::int32_t, 4, Exec> with_layer() const {
    if (velocity_.layer == 0) return velocity_.tissue.tets;
    auto const& tets = domain_.living_mesh().tets;
    auto elements = tets;
    for (char const* name : {"phi_lv", "phi_rv"}) {
      auto const& field = domain_.labels().arrays.at(name);
      for (auto const& tet : tets) {
        for (auto const& [a, b, c] : tet_faces) {
          if (corner_count(tet) == 4 && is_one(field[tet[a]]) && is_one(field[tet[b]]) &&
              is_one(field[tet[c]]))
            elements.push_back({tet[a], tet[b], tet[c], tet[c]});
        }
      }
    }
    return rows_to_device(exec_, "kordis::cases::elements", elements);
  }

  Vector paced(cases::Summary& summary) const {
    auto const& partition = domain_.partition();
    auto const& comm = partition.communicator();
    auto const& labels = domain_.labels();
    std::vector<double> starts(partition.local_points(), std::nan(""));
    std::vector<PointSource> points;
    summary["stimuli"] = cases::Summary::array();
    for (std::size_t k = 0; k < plan_.stimuli.size(); ++k) {
      auto const& stimulus = plan_.stimuli[k];
      std::vector<double> sums(5, 0);
      for (std::size_t v = 0; v < starts.size(); ++v) {
        if (labels.stimulated[k][v] == 0) continue;
        double const start_ms =
            stimulus.pulse.start_ms +
            (stimulus.delays.empty() ? 0 : labels.arrays.at(stimulus.delays)[v]);
        starts[v] = std::fmin(starts[v], start_ms);
        if (partition.owners()[v] != comm.rank()) continue;
        auto const& [x, y, z] = domain_.living_mesh().points[v];
        sums = {x, y, z, start_ms, sums[4] + 1};
      }
      sum_over_ranks(comm, sums);
      if (sums[4] == 0)
        throw InputError(stimulus.where.at.name() +
                         ": the stimulus covers no node; move or enlarge it");
      summary["stimuli"].push_back({{"name", stimulus.name}, {"nodes", std::llround(sums[4])}});
      constexpr double edges = 7;
      if (sums[4] == 1 && plan_.given.eikonal.exact_sources)
        points.push_back({{sums[0], sums[1], sums[2]},
                          sums[3],
                          edges * domain_.summary()["mean_edge_mm"].template get<double>()});
    }
    auto const on_device = to_device(exec_, "kordis::cases::starts", starts);
    for (auto const& source : points)
      start_along_rays(exec_, velocity_.tissue.points, elements_, partition, velocity_, source,
                       on_device);
    return on_device;
  }

  Exec exec_;
  CasePlan const& plan_;
  TetDomain<Exec> const& domain_;
  LayeredVelocity<Exec> velocity_;
  Rows<std::int32_t, 4, Exec> elements_;
  Eikonal<Exec> eikonal_;
};

/// Collective. When the first or last of the points that `counts` is activated, and where.
template <class Exec, class Counts>
cases::Summary extreme_time(TetDomain<Exec> const& domain, std::vector<double> const& times,
                            bool is_last, Counts const& counts) {
  struct Found {
    double score = -HUGE_VAL;
    Point position = {};
    double apicobasal = NAN;
  } best;
  auto const& arrays = domain.labels().arrays;
  for (std::size_t v = 0; v < times.size(); ++v) {
    double const score = is_last ? times[v] : -times[v];
    if (score > best.score && counts(v))
      best = {score, domain.living_mesh().points[v],
              arrays.count("apicobasal") > 0 ? arrays.at("apicobasal")[v] : NAN};
  }
  for (auto const& other : all_gather(domain.partition().communicator(), best))
    best = other.score > best.score ? other : best;
  if (best.score == -HUGE_VAL) return nullptr;
  return {{"time_ms", is_last ? best.score : 0 - best.score},
          {"position_mm", best.position},
          {"apicobasal", best.apicobasal}};
}

}  // namespace kordis::detail
