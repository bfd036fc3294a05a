#pragma once

// The faces between a body's voxels and the rest, and the holes in a problem's domain.

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "kordis/grid/detail/packing.hpp"

namespace kordis::detail {

struct CrossedFace {
  VoxelIndex low;  ///< the voxel before it
  int axis;
  bool low_is_body;
  int hole;  ///< that it borders, or -1
};

/// A double layer has no net flux, so each bounded component of what is not the domain needs a
/// source.
struct FacesAndHoles {
  std::vector<CrossedFace> faces;   ///< in the order of their voxels
  std::vector<VoxelIndex> deepest;  ///< in each hole
};

/// Works on the host, in a box that holds the body and a layer of voxels around it.
class HoleFinder {
 public:
  /// The domain is the voxels whose bit is `domain_bit`.
  HoleFinder(BitGrid const& bits, VoxelBox const& box, int dimensions, int domain_bit)
      : box_(box), dimensions_(dimensions), domain_bit_(domain_bit), component_(box.count()) {
    for_each_voxel(
        [&](VoxelIndex const& v) { component(v) = bits[v] == domain_bit ? domain : unseen; });
  }

  FacesAndHoles find() {
    VoxelIndex const corner{{box_.first[0], box_.first[1], box_.first[2]}};
    if (component(corner) == unseen) flood({corner}, unbounded);
    // The layer around the body is all one component, and so what is left is bounded.
    int holes = 0;
    for_each_voxel([&](VoxelIndex const& v) {
      if (component(v) == unseen) flood({v}, holes++);
    });

    FacesAndHoles found;
    std::vector<std::deque<VoxelIndex>> rims(holes);
    for_each_voxel([&](VoxelIndex const& v) {
      for (int d = 0; d < dimensions_; ++d) {
        VoxelIndex const next = v.moved(d, 1);
        if (next.at[d] == box_.last[d] || (component(v) == domain) == (component(next) == domain))
          continue;
        VoxelIndex const beyond = component(v) == domain ? next : v;
        found.faces.push_back(
            {v, d, (component(v) == domain) == (domain_bit_ == 1), component(beyond)});
        if (component(beyond) >= 0) rims[component(beyond)].push_back(beyond);
      }
    });
    for (auto& rim : rims) found.deepest.push_back(flood(std::move(rim), domain));
    return found;
  }

 private:
  static constexpr int unbounded = -1;
  static constexpr int domain = -2;
  static constexpr int unseen = -3;

  std::int32_t& component(VoxelIndex const& v) {
    return component_[v.at[0] - box_.first[0] +
                      box_.size(0) *
                          (v.at[1] - box_.first[1] + box_.size(1) * (v.at[2] - box_.first[2]))];
  }

  template <class Visit>
  void for_each_voxel(Visit const& visit) const {
    for (int k = box_.first[2]; k < box_.last[2]; ++k) {
      for (int j = box_.first[1]; j < box_.last[1]; ++j) {
        for (int i = box_.first[0]; i < box_.last[0]; ++i) visit(VoxelIndex{{i, j, k}});
      }
    }
  }

  /// Renames the component that holds `front`, breadth first, and returns the last voxel reached.
  VoxelIndex flood(std::deque<VoxelIndex> front, int name) {
    VoxelIndex last = front.front();
    int const before = component(last);
    for (auto const& v : front) component(v) = name;
    for (; !front.empty(); front.pop_front()) {
      last = front.front();
      for (int side = 0; side < 2 * dimensions_; ++side) {
        int const d = side / 2;
        VoxelIndex const next = last.moved(d, side % 2 == 0 ? -1 : 1);
        if (next.at[d] < box_.first[d] || next.at[d] == box_.last[d] || component(next) != before)
          continue;
        component(next) = name;
        front.push_back(next);
      }
    }
    return last;
  }

  VoxelBox box_;
  int dimensions_;
  int domain_bit_;
  std::vector<std::int32_t> component_;
};

template <class Exec>
FacesAndHoles find_faces(Exec const& exec, Lattice const& lattice, PackedBody<Exec> const& packed,
                         int domain_bit) {
  if (packed.bounds.count() == 0) throw InputError("the body has no voxels");
  auto words = to_host(exec, packed.storage);
  BitGrid bits = packed.bits;
  auto const origin = packed.bits.words - device_pointer<Exec>(packed.storage);
  bits.words = words.data() + origin;  // host
  for (int d = 0; d < lattice.dimensions; ++d) {
    if (lattice.periodic[d] || lattice.owned.size(d) != lattice.size[d]) {
      throw InputError("Laplace's equation needs a whole grid with open edges");
    }
    if (packed.bounds.first[d] == 0 || packed.bounds.last[d] == lattice.size[d]) {
      throw InputError(text("the body touches the grid's edge along axis ", lattice.view_axis[d],
                            ", so its surface is not closed"));
    }
  }
  return HoleFinder(bits, lattice.grown(packed.bounds, 1), lattice.dimensions, domain_bit).find();
}

}  // namespace kordis::detail
