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

template <class Exec, class T>
class ImageSlab {
  using Memory = typename Exec::memory_space;
  using View =
      Kokkos::View<T const***, Kokkos::LayoutLeft, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

 public:
  /// A CPU reads the voxels where they are.
  ImageSlab(Exec const& exec, Communicator const& comm, io::Image const& image, T const* voxels,
            IntegralOptions const& options)
      : grid_(image.grid), size_(image.size), dimensions_(image.dimensions), data_(voxels) {
    int const axis = dimensions_ - 1;
    std::int64_t const layers = size_[axis];
    std::int64_t const each = image.voxel_count() / layers;
    std::int64_t first = 0;
    if (comm.size() > 1) {
      int const wanted = with_view(
          [&](auto const& view) { return ghost_layers(grid_, labelled(view, 1), axis, options); });
      bool const wraps = std::exchange(grid_.edges[axis], GridEdge::open) == GridEdge::periodic;
      std::int64_t const own = layers * comm.rank() / comm.size();
      std::int64_t const end = layers * (comm.rank() + 1) / comm.size();
      auto const ghosts = [&](std::int64_t room) {
        return wraps || room > wanted ? wanted : static_cast<int>(room);
      };
      grid_.ghosts[axis] = {ghosts(own), ghosts(layers - end)};
      first = own - ghosts(own);
      size_[axis] = static_cast<int>(end - first) + ghosts(layers - end);
      grid_.origin = point(vec(grid_.origin) + static_cast<double>(first) * vec(grid_.steps[axis]));
    }
    if (runs_on_host<Exec> && first >= 0 && first + size_[axis] <= layers) {
      data_ += first * each;
      return;
    }
    copy_ = uninitialized<Array<T, Exec>>(exec, "kordis::cases::slab", size_[axis] * each);
    for (std::int64_t done = 0; done < size_[axis];) {
      std::int64_t const from = ((first + done) % layers + layers) % layers;
      std::int64_t const count = std::min(layers - from, size_[axis] - done);
      copy_across<Kokkos::HostSpace, Memory>(
          exec, voxels + from * each, device_pointer<Exec>(copy_) + done * each, count * each);
      done += count;
    }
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
std::vector<ShapeMeasures> measure_bodies(Exec const& exec, Communicator const& comm,
                                          ImageVolume const& volume,
                                          std::vector<VoxelRule> const& rules,
                                          IntegralOptions const& options) {
  std::vector<ShapeMeasures> shapes;
  check_collectively(comm, [&] {
    volume.visit([&](auto const* voxels) {
      ImageSlab const slab(exec, comm, volume.image, voxels, options);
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

/// A body as a field of floats, whatever its image's type.
struct BodyHeights {
  std::vector<float> values;
  VoxelRule rule;

  BodyHeights(ImageVolume const& volume, VoxelRule const& of)
      : values(volume.image.voxel_count()), rule(rule_of_heights(of)) {
    volume.visit([&](auto const* given) {
      for (std::size_t at = 0; at < values.size(); ++at) values[at] = of.height(given[at]);
    });
  }

  float const* voxels() const { return values.data(); }  // host
};

/// Collective. Where two masks only abut, the curve is the rim of their contact.
template <class Exec>
double curve_length(Exec const& exec, Communicator const& comm, io::Image const& image,
                    BodyHeights const& first, BodyHeights const& second, BodyHeights const* cut,
                    IntegralOptions const& options) {
  double length = 0;
  check_collectively(comm, [&] {
    ImageSlab const a(exec, comm, image, first.voxels(), options);
    ImageSlab const b(exec, comm, image, second.voxels(), options);
    length = with_body(a.view(), first.rule, [&](auto const& one) {
      return with_body(b.view(), second.rule, [&](auto const& other) {
        if (cut == nullptr) return line_integral(exec, a.grid(), one, other, UnitWeight{}, options);
        ImageSlab const c(exec, comm, image, cut->voxels(), options);
        return cut_line_integral(exec, a.grid(), one, other, below(c.view()), UnitWeight{},
                                 options);
      });
    });
  });
  bool abut = first.rule.is_mask && second.rule.is_mask;
  for (std::size_t at = 0; abut && at < first.values.size(); ++at) {
    abut = first.values[at] > 0 || second.values[at] > 0;
  }
  return (abut ? 2 : 1) * all_reduce(comm, length, Reduction::sum);
}

}  // namespace kordis::detail
