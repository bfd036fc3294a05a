#pragma once

// What the image readers share: sizes, voxels and the grid's check.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "kordis/core/detail/memory.hpp"
#include "kordis/grid/voxel_grid.hpp"
#include "kordis/io/detail/byte_reader.hpp"
#include "kordis/io/detail/image_part.hpp"
#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/image.hpp"

namespace kordis::detail {

enum class VoxelType { u8, i8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// Calls `visit(stored, kept)` with a value of the file's type, and of the one that holds it here.
template <class Visit>
void visit_voxel_type(VoxelType type, Visit const& visit) {
  switch (type) {
    case VoxelType::u8:
      return visit(std::uint8_t{}, std::uint8_t{});
    case VoxelType::i8:
      return visit(std::int8_t{}, std::int16_t{});
    case VoxelType::i16:
      return visit(std::int16_t{}, std::int16_t{});
    case VoxelType::u16:
      return visit(std::uint16_t{}, float{});
    case VoxelType::i32:
      return visit(std::int32_t{}, double{});
    case VoxelType::u32:
      return visit(std::uint32_t{}, double{});
    case VoxelType::i64:
      return visit(std::int64_t{}, double{});
    case VoxelType::u64:
      return visit(std::uint64_t{}, double{});
    case VoxelType::f32:
      return visit(float{}, float{});
    case VoxelType::f64:
      return visit(double{}, double{});
  }
}

inline int checked_size(ByteReader const& file, std::int64_t size, std::size_t axis) {
  if (size < 1 || size > std::int64_t{1} << 30U) {
    file.fail("axis ", axis, " has size ", size, ", which is not from 1 to 2^30");
  }
  return static_cast<int>(size);
}

/// The voxels that the header promises, if the rest of the file could hold them.
inline std::size_t promised_voxels(ByteReader const& file, io::Image const& image,
                                   std::size_t bytes_each) {
  double const count =
      1.0 * image.size[0] * image.size[1] * image.size[2] * image.frames * image.layers;
  if (count * static_cast<double>(bytes_each) > static_cast<double>(file.most_left())) {
    file.fail("the header promises ", join(image.size, " x "),
              image.frames * image.layers > 1 ? text(" x ", image.frames * image.layers) : "",
              " voxels, which is more data than the file holds; it is truncated or damaged");
  }
  return static_cast<std::size_t>(count);
}

/// Calls `take(first, count)` for each run of an image's voxels that lies in the slices.
template <class Take>
void for_each_run(io::Image const& image, Slices const& slices, Take const& take) {
  std::int64_t const all = slices_of(image);
  std::int64_t const each = voxels_in_a_slice(image);
  for (std::int64_t volume = 0; volume < std::int64_t{image.frames} * image.layers; ++volume) {
    for (std::int64_t done = 0; done < slices.count;) {
      std::int64_t const from = ((slices.first + done) % all + all) % all;
      std::int64_t const count = std::min(all - from, slices.count - done);
      take((volume * all + from) * each, count * each);
      done += count;
    }
  }
}

/// Lets a reader that can pass over data read only some slices.
struct SliceRequest {
  SliceChoice choose = {};  ///< empty for all
  bool was_met = false;
};

/// Memory is touched only as data arrives, so a false header costs little.
inline void read_voxels(ByteReader& file, VoxelType type, bool swap, io::Image& image,
                        SliceRequest& request) {
  request.was_met = request.choose && file.is_plain();
  Slices const slices = request.was_met ? request.choose(image) : Slices{0, slices_of(image)};
  visit_voxel_type(type, [&](auto stored, auto kept) {
    using OnDisk = decltype(stored);
    using Kept = decltype(kept);
    std::size_t const count = promised_voxels(file, image, sizeof(OnDisk));
    std::size_t const wanted = count / slices_of(image) * slices.count;
    require_memory(file.name() + ": the image that the header describes",
                   static_cast<double>(wanted * sizeof(Kept)), "Is the header right?");
    auto& voxels = image.voxels.emplace<std::vector<Kept>>();
    voxels.reserve(wanted);
    std::vector<OnDisk> piece;
    auto const read_more = [&](std::size_t more) {
      for (std::size_t const end = voxels.size() + more; voxels.size() < end;) {
        piece.resize(std::min<std::size_t>(1U << 15U, end - voxels.size()));
        auto* const bytes = reinterpret_cast<char*>(piece.data());
        std::size_t const arrived =
            file.read(bytes, piece.size() * sizeof(OnDisk)) / sizeof(OnDisk);
        if (arrived < piece.size()) {
          file.fail("the header promises ", count, " voxels, but the file holds ",
                    voxels.size() + arrived, "; it is truncated or damaged");
        }
        for (std::size_t i = 0; swap && i < piece.size(); ++i) {
          piece[i] = from_bytes<OnDisk>(bytes + i * sizeof(OnDisk), true);
        }
        voxels.insert(voxels.end(), piece.begin(), piece.end());
      }
    };
    if (!request.was_met) return read_more(count);
    std::uint64_t const left = file.most_left();
    for_each_run(image, slices, [&](std::size_t first, std::size_t more) {
      file.go_to(left - first * sizeof(OnDisk));
      read_more(more);
    });
    file.go_to(left - count * sizeof(OnDisk));
  });
  if (file.has_more()) {
    image.notes.push_back(file.name() + ": there is more data than the header describes");
  }
}

/// Puts the grid in millimetres, and refuses one that cannot be measured on.
inline void finish_grid(ByteReader const& file, double millimetres, io::Image& image) {
  auto& grid = image.grid;
  grid.origin = point(millimetres * vec(grid.origin));
  for (auto& step : grid.steps) step = point(millimetres * vec(step));
  try {
    grid.steps[2] = point(checked_steps(grid, image.dimensions)[2]);
  } catch (InputError const& error) {
    file.fail("in the ", image.affine, ", ", error.what());
  }
}

}  // namespace kordis::detail
