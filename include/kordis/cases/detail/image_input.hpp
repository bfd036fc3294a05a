#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/body_choice.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/grid/body.hpp"
#include "kordis/grid/detail/packing.hpp"
#include "kordis/io/detail/image_part.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/image_file.hpp"
#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

inline constexpr std::size_t most_labels = 4096;

/// One frame or layer of an image. If ranks hold only slices, all its functions that look at the
/// voxels are collective, but for `visit` and `for_each_change`.
struct ImageVolume {
  io::Image const& image;
  Path file;
  int index = 0;
  Slices held = {0, slices_of(image)};
  Communicator comm = {};

  std::int64_t voxel_count() const { return held.count * voxels_in_a_slice(image); }

  /// Calls `work(first)` with a pointer to the voxels.
  template <class Work>
  auto visit(Work const& work) const {
    return std::visit([&](auto const& all) { return work(all.data() + index * voxel_count()); },
                      image.voxels);
  }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    throw InputError(
        text(file.string(), image.frames > 1 ? text(", frame ", index) : "", ": ", parts...));
  }

  std::string voxel_name(std::int64_t at) const;

  void require_finite() const;

  /// Calls `see(value, at)` for each voxel that differs from the one before, while it returns true.
  template <class See>
  void for_each_change(See const& see) const {
    visit([&](auto const* first) {
      std::int64_t const count = voxel_count();
      for (std::int64_t at = 0; at < count && see(static_cast<double>(first[at]), at);) {
        auto const value = first[at];
        at = std::find_if(first + at + 1, first + count,
                          [value](auto next) { return next != value; }) -
             first;
      }
    });
  }

  /// With 0, if there is background. Scaled storage may leave labels a little off.
  std::set<std::int64_t> labels() const;

  /// A field with so few values has terraces, which only a mask's normals see through.
  bool is_stepped() const;
};

/// Which voxels are in a body, and how its surface is to be found.
struct VoxelRule {
  bool is_mask;
  double low;
  double high;
  double iso = 0;
  bool is_above = false;

  static VoxelRule of_label(std::int64_t label) {
    constexpr double slack = 0.25;
    return {/*is_mask=*/true, static_cast<double>(label) - slack,
            static_cast<double>(label) + slack};
  }

  static VoxelRule of_iso(ImageVolume const& volume, double iso, bool is_above);

  void require_any(ImageVolume const& volume) const;

  bool holds(double value) const { return value >= low && value <= high; }

  /// A field that is negative just inside the body.
  float height(double value) const {
    if (is_mask) return holds(value) ? -0.5F : 0.5F;
    double const distance = std::clamp(std::abs(value - iso), 1e-37, 1e37);
    return static_cast<float>(holds(value) ? -distance : distance);
  }
};

[[noreturn]] KORDIS_ONCE void refuse_label(ImageVolume const& volume, std::int64_t label,
                                           std::set<std::int64_t> const& present);

KORDIS_ONCE void require_one_rule(bool has_label, bool has_iso, bool above);

KORDIS_ONCE VoxelRule choose_body(ImageVolume const& volume, cases::BodyChoice const& choice);

/// `space` is where x, y and z are to point, such as "RAS"; empty keeps the file's.
KORDIS_ONCE io::Image load_image(Path const& file, io::NiftiAffine affine, std::string const& space,
                                 cases::Reporter const& reporter, SliceChoice const& choose = {});

KORDIS_ONCE cases::Summary describe_image(Path const& file, io::Image const& image);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/image_input_definitions.hpp"
#endif
