#pragma once

#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "kordis/activation/eikonal.hpp"
#include "kordis/activation/purkinje.hpp"

namespace kordis {

/// Activates the muscle and a Purkinje tree together, with waves that pass the junctions both ways.
/// Collective.
///
/// \param exec       where to run
/// \param eikonal    of the muscle
/// \param tree       the same on all ranks
/// \param conduction its velocity, delays and blocks
/// \param starts     (n): when leads pace the muscle, and NaN elsewhere
/// \param times      (n), written; NaN for never
/// \return the time of each node of the tree
/// \throws InputError as `Eikonal::solve` and `purkinje_times` do
template <class Exec, class Starts, class Times>
std::vector<double> activate_with_purkinje(Exec const& exec, Eikonal<Exec> const& eikonal,
                                           PurkinjeTree const& tree,
                                           PurkinjeConduction const& conduction,
                                           Starts const& starts, Times const& times) {
  using namespace detail;
  static_assert(usable_views<Exec, 1, Starts, Times>);
  auto const& partition = eikonal.partition();
  auto const& comm = partition.communicator();
  check_collectively(comm, [&] {
    require_extent("starts", starts, 0, partition.local_points());
    require_extent("times", times, 0, partition.local_points());
  });
  std::unordered_map<std::int64_t, std::int32_t> local;
  for (auto const& junction : tree.junctions) local[junction.point] = -1;
  for (std::int32_t v = 0; v < partition.local_points(); ++v) {
    if (auto const found = local.find(partition.global_ids()[v]); found != local.end())
      found->second = v;
  }
  auto sources = to_host(exec, converted<double>(exec, "kordis::activation::starts", starts));
  auto const muscle =
      to_device(exec, "kordis::activation::muscle", std::vector(sources.size(), std::nan("")));
  std::vector<double> at_junctions(tree.junctions.size(), HUGE_VAL);
  // Each round follows the waves through one more passage from the muscle into the tree.
  for (bool is_first = true;; is_first = false) {
    auto in_tree = purkinje_times(tree, conduction, at_junctions);
    bool is_earlier = is_first;
    for (std::size_t k = 0; k < at_junctions.size(); ++k) {
      double const arrival = in_tree[tree.junctions[k].node] + conduction.into_muscle_ms;
      if (!(arrival < at_junctions[k] - 1e-9)) continue;
      is_earlier = true;
      at_junctions[k] = arrival;
      if (auto const v = local[tree.junctions[k].point]; v >= 0)
        sources[v] = std::fmin(sources[v], arrival);
    }
    if (!is_earlier) {
      copy_rows(exec, muscle, times);
      return in_tree;
    }
    eikonal.add_sources(exec, to_device(exec, "kordis::activation::starts", sources), muscle);
    sources = to_host(exec, muscle);
    for (std::size_t k = 0; k < at_junctions.size(); ++k) {
      if (auto const v = local[tree.junctions[k].point]; v >= 0)
        at_junctions[k] = std::fmin(at_junctions[k], sources[v]);
    }
    double* const values = at_junctions.data();  // host
    comm.transport().all_reduce(values, static_cast<int>(at_junctions.size()), Reduction::min);
  }
}

}  // namespace kordis
