#pragma once

#include <type_traits>

#include "kordis/cases/detail/image_input.hpp"

namespace kordis::detail {

/// Calls `work(view)` with the voxels of an image that is one volume.
template <class Work>
auto with_whole_volume(io::Image const& image, Path const& file, Work const& work) {
  if (image.dimensions != 3 || image.frames > 1 || image.layers > 1)
    throw InputError(file.string() + ": a mesh needs a 3D image of one frame and one layer");
  return ImageVolume{image, file}.visit([&](auto const* first) {
    using Voxels = Kokkos::View<std::remove_pointer_t<decltype(first)>***, Kokkos::LayoutLeft,
                                Kokkos::HostSpace>;
    return with_context(file.string(), [&] {
      return work(Voxels(first, image.size[0], image.size[1], image.size[2]));
    });
  });
}

}  // namespace kordis::detail
