#pragma once

// PT-Scotch's header needs these before it.
// clang-format off
#include <cstdint>
#include <cstdio>
#include <mpi.h>
#include <ptscotch.h>
// clang-format on

#include <cmath>
#include <string>
#include <vector>

#include "kordis/parallel/detail/group_graph.hpp"
#include "kordis/parallel/mpi.hpp"

namespace kordis::detail {

/// One of Scotch's objects, once its `...Init` has been called on `get()`.
template <class Object, void (*Exit)(Object*)>
class ScotchObject {
 public:
  template <class Init>
  explicit ScotchObject(Init const& init) {
    if (init(&object_) != 0) throw RunError("PT-Scotch could not start");
  }
  ScotchObject(ScotchObject const&) = delete;
  ScotchObject& operator=(ScotchObject const&) = delete;
  ~ScotchObject() { Exit(&object_); }

  Object* get() { return &object_; }

 private:
  Object object_{};
};

/// Multilevel bisection, refined by Fiduccia and Mattheyses' method. Scotch's own strategies also
/// refine by diffusion, after which one of two ranks had 27% more than the other.
inline std::string scotch_strategy() {
  std::string const refine = "f{bal=0.005}";
  auto const in_band = [](std::string const& how) {
    return "asc=b{width=3,bnd=" + how + ",org=" + how + "}";
  };
  auto const gathered = [](std::string const& how) { return "q{strat=" + how + "}"; };
  std::string const alone = "m{vert=80,low=h{pass=10}" + refine + "," + in_band(refine) + "}";
  return "r{bal=0.005,seq=r{bal=0.005,sep=" + alone + "},sep=m{vert=10000,low=" + gathered(alone) +
         ",seq=" + gathered(alone) + "," + in_band(gathered(refine)) + "}}";
}

/// Collective. Parts with these shares of the weight, which sum to 1, and few links between them.
/// The same graph on the same ranks gives the same parts, so a run resumes bit for bit.
inline std::vector<int> scotch_parts(GroupGraph const& graph, std::vector<double> const& shares) {
  auto const& comm = graph.slabs.comm();
  auto const groups = static_cast<SCOTCH_Num>(graph.weights.size());
  // Scotch sums weights in its own integers, and takes no null pointer for an empty array.
  auto const mine = std::accumulate(graph.weights.begin(), graph.weights.end(), std::int64_t{0});
  std::int64_t const unit = all_reduce(comm, mine, Reduction::sum) / (1 << 29) + 1;
  std::int64_t joined = 0;
  for (auto const& link : graph.links) joined += link.tets;
  std::int64_t const link_unit = all_reduce(comm, joined, Reduction::sum) / (1 << 29) + 1;
  std::vector<SCOTCH_Num> weights(groups + 1);
  std::vector<SCOTCH_Num> starts(groups + 1, 0);
  std::vector<SCOTCH_Num> ends(graph.links.size() + 1);
  std::vector<SCOTCH_Num> strengths(ends.size());
  for (SCOTCH_Num g = 0; g < groups; ++g)
    weights[g] = static_cast<SCOTCH_Num>((graph.weights[g] + unit / 2) / unit);
  for (std::size_t k = 0; k < graph.links.size(); ++k) {
    ++starts[graph.links[k].from - graph.slabs.first() + 1];
    ends[k] = static_cast<SCOTCH_Num>(graph.links[k].to);
    strengths[k] = static_cast<SCOTCH_Num>((graph.links[k].tets - 1) / link_unit + 1);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<SCOTCH_Num> sizes;
  sizes.reserve(shares.size());
  for (double const share : shares)
    sizes.push_back(static_cast<SCOTCH_Num>(std::ceil(share * 1e6)));
  auto const count = static_cast<SCOTCH_Num>(sizes.size());

  // Its messages must not meet ours.
  auto const apart = Communicator(comm.transport().split(0));
  auto const on_ranks = [&](SCOTCH_Dgraph* one) { return SCOTCH_dgraphInit(one, to_mpi(apart)); };
  ScotchObject<SCOTCH_Context, SCOTCH_contextExit> context(SCOTCH_contextInit);
  ScotchObject<SCOTCH_Dgraph, SCOTCH_dgraphExit> given(on_ranks);
  ScotchObject<SCOTCH_Dgraph, SCOTCH_dgraphExit> bound(on_ranks);
  ScotchObject<SCOTCH_Arch, SCOTCH_archExit> target(SCOTCH_archInit);
  ScotchObject<SCOTCH_Strat, SCOTCH_stratExit> strategy(SCOTCH_stratInit);
  auto const require = [](int status) {
    if (status != 0) throw RunError("PT-Scotch failed to partition the mesh");
  };
  require(SCOTCH_contextOptionSetNum(context.get(), SCOTCH_OPTIONNUMDETERMINISTIC, 1));
  require(SCOTCH_contextThreadSpawn(context.get(), 1, nullptr));
  require(SCOTCH_contextRandomClone(context.get()));
  SCOTCH_contextRandomSeed(context.get(), 1);
  require(SCOTCH_dgraphBuild(given.get(), 0, groups, groups, starts.data(), nullptr, weights.data(),
                             nullptr, starts.back(), starts.back(), ends.data(), nullptr,
                             strengths.data()));
  require(SCOTCH_contextBindDgraph(context.get(), given.get(), bound.get()));
  require(SCOTCH_archCmpltw(target.get(), count, sizes.data()));
  require(SCOTCH_stratDgraphMap(strategy.get(), scotch_strategy().c_str()));
  std::vector<SCOTCH_Num> parts(groups + 1);
  require(SCOTCH_dgraphMap(bound.get(), target.get(), strategy.get(), parts.data()));
  return {parts.begin(), parts.end() - 1};
}

}  // namespace kordis::detail
