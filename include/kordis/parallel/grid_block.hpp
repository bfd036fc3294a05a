#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kordis/core/vec3.hpp"
#include "kordis/parallel/detail/grid_shape.hpp"
#include "kordis/parallel/detail/shares.hpp"
#include "kordis/parallel/partition.hpp"

namespace kordis {

/// One rank's cuboid of a regular grid, built in place. Its local points, with x fastest, are its
/// own nodes and one layer of its neighbours'. Global ids also count with x fastest.
class GridBlock {
 public:
  /// Collective. The grid fills a box from the origin, whose sides of zero make it 2D or 1D. Along
  /// each axis the spacing is the nearest that fits. `shares` are the ranks' relative sizes; empty
  /// for equal.
  /// \throws InputError for a box with no size, or too many nodes
  GridBlock(Point const& size_mm, double spacing_mm, Communicator const& comm = {},
            std::vector<double> const& shares = {})
      : shape_(detail::whole_grid(size_mm, spacing_mm)), partition_(0) {
    std::vector<detail::Cuboid> blocks;
    auto const parts = detail::normalized_shares(shares, comm.size());
    detail::bisect(shape_.whole, parts.data(), parts.size(), blocks);  // host
    for (auto const& block : blocks)
      detail::require_local_count(block.grown_within(shape_.whole).count());
    shape_.owned = blocks[comm.rank()];
    shape_.local = shape_.owned.grown_within(shape_.whole);

    detail::PartitionData data;
    data.global_ids.resize(shape_.local.count());
    data.owners.resize(shape_.local.count());
    for (int r = 0; r < comm.size(); ++r) {
      auto const part = blocks[r].overlap(shape_.local);
      for (std::int64_t k = 0; k < part.count(); ++k) {
        int node[3];
        part.locate(k, node);
        data.global_ids[shape_.local.number(node)] = shape_.whole.number(node);
        data.owners[shape_.local.number(node)] = r;
      }
    }
    data.halo = detail::plan_halo(comm, data.global_ids, data.owners);
    partition_ = Partition(std::move(data));
  }

  /// Who owns each local point.
  Partition const& partition() const { return partition_; }

  /// The nodes of the whole grid, along each axis.
  std::array<int, 3> nodes() const {
    return {shape_.whole.last[0], shape_.whole.last[1], shape_.whole.last[2]};
  }

  /// A new (local points, 3) view of their positions in mm. Not collective.
  template <class Exec>
  Kokkos::View<double* [3], Kokkos::LayoutRight, typename Exec::memory_space> points(
      Exec const& exec) const {
    auto const shape = shape_;
    auto const out = detail::uninitialized<detail::Rows<double, 3, Exec>>(
        exec, "kordis::parallel::grid_points", shape.local.count());
    Kokkos::parallel_for(
        "kordis::parallel::grid_points", detail::range(exec, shape.local.count()),
        KOKKOS_LAMBDA(std::int64_t v) {
          int node[3];
          shape.local.locate(v, node);
          detail::store_row(out, v, shape.position(node));
        });
    return out;
  }

  /// \cond
  detail::GridShape const& shape() const {
    return shape_;
  }
  /// \endcond

 private:
  detail::GridShape shape_;
  Partition partition_;
};

}  // namespace kordis
