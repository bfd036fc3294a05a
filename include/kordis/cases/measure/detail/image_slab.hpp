#pragma once

// Each rank measures a slab of an image, along the slowest axis.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kordis/cases/detail/image_input.hpp"
#include "kordis/grid/integrals.hpp"
#include "kordis/grid/shape.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

/// A rank's own slices with their ghosts, and the grid that they lie on.
struct SlabShape {
  Slices slices;
  VoxelGrid grid;

  /// With so many `spare` ghosts more than the integrals need.
  SlabShape(Communicator const& comm, io::Image const& image, IntegralOptions const& options,
            int spare = 0)
      : slices{0, slices_of(image)}, grid(image.grid) {
    if (comm.size() == 1) return;
    int const axis = image.dimensions - 1;
    auto const ghosts_for = [&](auto const& view) {
      return ghost_layers(grid, labelled(view, 1), axis, options);
    };
    // Only the rank of a view matters to that.
    std::uint8_t const voxel = 0;
    int const wanted =
        spare +
        (axis == 1
             ? ghosts_for(Kokkos::View<std::uint8_t const**, Kokkos::HostSpace>(&voxel, 1, 1))
             : ghosts_for(Kokkos::View<std::uint8_t const***, Kokkos::HostSpace>(&voxel, 1, 1, 1)));
    bool const wraps = std::exchange(grid.edges[axis], GridEdge::open) == GridEdge::periodic;
    std::int64_t const all = slices.count;
    std::int64_t const own = all * comm.rank() / comm.size();
    std::int64_t const end = all * (comm.rank() + 1) / comm.size();
    auto const ghosts = [&](std::int64_t room) {
      return wraps || room > wanted ? wanted : static_cast<int>(room);
    };
    grid.ghosts[axis] = {ghosts(own), ghosts(all - end)};
    slices = {own - ghosts(own), end - own + ghosts(own) + ghosts(all - end)};
    grid.origin =
        point(vec(grid.origin) + static_cast<double>(slices.first) * vec(grid.steps[axis]));
  }
};

template <class Exec, class T>
class ImageSlab {
  using Memory = typename Exec::memory_space;
  using View =
      Kokkos::View<T const***, Kokkos::LayoutLeft, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

 public:
  /// `voxels` are those of the shape's slices. A CPU reads them where they are.
  ImageSlab(Exec const& exec, SlabShape const& shape, io::Image const& image, T const* voxels)
      : grid_(shape.grid), size_(image.size), dimensions_(image.dimensions), data_(voxels) {
    size_[dimensions_ - 1] = static_cast<int>(shape.slices.count);
    if (runs_on_host<Exec>) return;
    copy_ = uninitialized<Array<T, Exec>>(exec, "kordis::cases::slab",
                                          shape.slices.count * voxels_in_a_slice(image));
    copy_across<Kokkos::HostSpace, Memory>(exec, voxels, device_pointer<Exec>(copy_), copy_.size());
    data_ = device_pointer<Exec>(copy_);
  }

  VoxelGrid const& grid() const { return grid_; }
  View view() const { return View(data_, size_[0], size_[1], size_[2]); }

  /// Calls `work` with a view of the image's rank.
  template <class Work>
  auto with_view(Work const& work) const {
    using Flat = Kokkos::View<T const**, Kokkos::LayoutLeft, Memory,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    return dimensions_ == 2 ? work(Flat(data_, size_[0], size_[1])) : work(view());
  }

 private:
  VoxelGrid grid_;
  std::array<int, 3> size_;
  int dimensions_;
  T const* data_;
  Array<T, Exec> copy_;
};

/// The place of a slice's first voxel among those that a volume holds.
inline std::int64_t start_of(ImageVolume const& volume, Slices const& slices) {
  return (slices.first - volume.held.first) * voxels_in_a_slice(volume.image);
}

/// Calls `work` with the body that `rule` picks from a view.
template <class View, class Work>
auto with_body(View const& view, VoxelRule const& rule, Work const& work) {
  return rule.is_mask ? work(VoxelMask<View>{view, rule.low, rule.high})
                      : work(LevelSetBody<View>{view, rule.iso, rule.is_above});
}

/// The rule for the `height`s of another.
inline VoxelRule rule_of_heights(VoxelRule const& rule) {
  return {rule.is_mask, /*low=*/-HUGE_VAL, /*high=*/0};
}

/// Collective.
template <class Exec>
std::vector<ShapeMeasures> measure_bodies(Exec const& exec, SlabShape const& slab_shape,
                                          ImageVolume const& volume,
                                          std::vector<VoxelRule> const& rules,
                                          IntegralOptions const& options) {
  auto const& comm = volume.comm;
  std::vector<ShapeMeasures> shapes;
  check_collectively(comm, [&] {
    volume.visit([&](auto const* voxels) {
      ImageSlab const slab(exec, slab_shape, volume.image,
                           voxels + start_of(volume, slab_shape.slices));
      for (auto const& rule : rules) {
        shapes.push_back(slab.with_view([&](auto const& view) {
          return with_body(view, rule, [&](auto const& body) {
            return measure_shape(exec, slab.grid(), body, options);
          });
        }));
      }
    });
  });
  for (auto& shape : shapes) {
    for (auto const& part : all_gather(comm, std::exchange(shape, {}))) shape += part;
  }
  return shapes;
}

/// A body in some slices as a field of floats, whatever its image's type.
struct BodyHeights {
  std::vector<float> values;
  VoxelRule rule;

  BodyHeights(ImageVolume const& volume, VoxelRule const& of, Slices const& slices)
      : values(slices.count * voxels_in_a_slice(volume.image)), rule(rule_of_heights(of)) {
    volume.visit([&](auto const* given) {
      given += start_of(volume, slices);
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = of.height(given[at]);
    });
  }

  float const* voxels() const { return values.data(); }  // host
};

/// Collective. Where two masks only abut, the curve is the rim of their contact.
template <class Exec>
double curve_length(Exec const& exec, Communicator const& comm, SlabShape const& shape,
                    io::Image const& image, BodyHeights const& first, BodyHeights const& second,
                    BodyHeights const* cut, IntegralOptions const& options) {
  double length = 0;
  check_collectively(comm, [&] {
    ImageSlab const a(exec, shape, image, first.voxels());
    ImageSlab const b(exec, shape, image, second.voxels());
    length = with_body(a.view(), first.rule, [&](auto const& one) {
      return with_body(b.view(), second.rule, [&](auto const& other) {
        if (cut == nullptr) return line_integral(exec, a.grid(), one, other, UnitWeight{}, options);
        ImageSlab const c(exec, shape, image, cut->voxels());
        return cut_line_integral(exec, a.grid(), one, other, below(c.view()), UnitWeight{},
                                 options);
      });
    });
  });
  bool abut = first.rule.is_mask && second.rule.is_mask;
  for (std::size_t at = 0; abut && at < first.values.size(); ++at) {
    abut = first.values[at] > 0 || second.values[at] > 0;
  }
  return (all_reduce(comm, abut, Reduction::min) ? 2 : 1) *
         all_reduce(comm, length, Reduction::sum);
}

}  // namespace kordis::detail
