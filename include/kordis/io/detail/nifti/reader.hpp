#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "kordis/core/quaternion.hpp"
#include "kordis/io/detail/voxel_data.hpp"

namespace kordis::detail {

/// The fields that matter here, from either version of the header.
struct NiftiHeader {
  std::size_t bytes = 0;
  bool swap = false;
  bool is_pair = false;  ///< the data is in an .img file
  int datatype = 0;
  int units = 0;
  int qform_code = 0;
  int sform_code = 0;
  double data_offset = 0;
  std::array<std::int64_t, 8> dim{};
  std::array<double, 8> pixdim{};
  std::array<double, 2> scaling{};
  std::array<double, 6> qform{};
  std::array<double, 12> sform{};

  explicit NiftiHeader(ByteReader& file) {
    std::string raw(540, '\0');
    file.read(raw.data(), 4);
    for (bool const swapped : {false, true}) {
      auto const stated = from_bytes<std::uint32_t>(raw.data(), swapped);
      if (stated != 348 && stated != 540) continue;
      bytes = stated;
      swap = swapped;
    }
    if (bytes == 0) file.fail("not a NIfTI or NRRD file");
    if (file.read(&raw[4], bytes - 4) < bytes - 4)
      file.fail("the file ends within its header; it is truncated");
    bool const is_first = bytes == 348;
    std::string const magic = raw.substr(is_first ? 344 : 4, 3);
    is_pair = magic == (is_first ? "ni1" : "ni2");
    if (!is_pair && magic != (is_first ? "n+1" : "n+2")) {
      file.fail("the header lacks NIfTI's mark; if it is an Analyze file, convert it first");
    }
    auto const one = [&](auto type, std::size_t at) {
      return from_bytes<decltype(type)>(&raw[at], swap);
    };
    auto const many = [&](auto type, std::size_t at, auto& values) {
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = one(type, at + k * sizeof type);
    };
    if (is_first) {
      many(std::int16_t{}, 40, dim);
      datatype = one(std::int16_t{}, 70);
      many(float{}, 76, pixdim);
      data_offset = one(float{}, 108);
      many(float{}, 112, scaling);
      units = one(std::uint8_t{}, 123);
      qform_code = one(std::int16_t{}, 252);
      sform_code = one(std::int16_t{}, 254);
      many(float{}, 256, qform);
      many(float{}, 280, sform);
    } else {
      datatype = one(std::int16_t{}, 12);
      many(std::int64_t{}, 16, dim);
      many(double{}, 104, pixdim);
      data_offset = static_cast<double>(one(std::int64_t{}, 168));
      many(double{}, 176, scaling);
      qform_code = one(std::int32_t{}, 344);
      sform_code = one(std::int32_t{}, 348);
      many(double{}, 352, qform);
      many(double{}, 400, sform);
      units = one(std::uint8_t{}, swap != host_is_big_endian() ? 503 : 500);
    }
  }

  double spacing(int axis) const { return std::abs(pixdim[axis + 1]); }

  VoxelGrid sform_grid() const {
    VoxelGrid grid;
    for (std::size_t r = 0; r < 3; ++r) {
      for (std::size_t d = 0; d < 3; ++d) grid.steps[d][r] = sform[4 * r + d];
      grid.origin[r] = sform[4 * r + 3];
    }
    return grid;
  }

  /// Without a qform, the spacing alone.
  VoxelGrid qform_grid() const {
    if (qform_code <= 0) return aligned_grid({spacing(0), spacing(1), spacing(2)});
    Vec3d const v{qform[0], qform[1], qform[2]};
    // Near half a turn, the root would magnify the rounding of the stored numbers.
    double const rest = 1 - dot(v, v);
    auto const q = normalized(Quaternion<double>{rest < 2e-7 ? 0 : std::sqrt(rest), v.x, v.y, v.z});
    return {{qform[3], qform[4], qform[5]},
            {point(spacing(0) * q.x_axis()), point(spacing(1) * q.y_axis()),
             point((pixdim[0] < 0 ? -1 : 1) * spacing(2) * q.z_axis())}};
  }
};

inline void choose_affine(ByteReader const& file, NiftiHeader const& header, io::NiftiAffine asked,
                          io::Image& image) {
  bool const has_qform = header.qform_code > 0;
  bool const has_sform = header.sform_code > 0;
  if (asked == io::NiftiAffine::sform && !has_sform) file.fail("the header has no sform");
  if (asked == io::NiftiAffine::qform && !has_qform) file.fail("the header has no qform");
  VoxelGrid const sform = header.sform_grid();
  VoxelGrid const qform = header.qform_grid();
  std::vector<double> stated;
  std::vector<double> lengths;
  bool same_spacing = true;
  bool same_pose = true;
  bool is_unit = true;
  for (int d = 0; d < image.dimensions; ++d) {
    stated.push_back(header.spacing(d));
    lengths.push_back(norm(vec(sform.steps[d])));
    if (asked != io::NiftiAffine::sform && !(stated[d] > 0 && std::isfinite(stated[d]))) {
      file.fail("the spacing pixdim[", d + 1, "] is ", stated[d], ", and must be positive",
                has_sform ? "; if the sform is right, choose it with --affine sform" : "");
    }
    same_spacing &= std::abs(lengths[d] - stated[d]) <= 1e-3 * stated[d];
    same_pose &= norm(vec(sform.steps[d]) - vec(qform.steps[d])) <= 2e-3 * stated[d];
    is_unit &= std::abs(lengths[d] - 1) < 1e-5;
  }
  same_pose &= norm(vec(sform.origin) - vec(qform.origin)) <= 0.05 * stated[0];

  bool const trusts_sform = asked == io::NiftiAffine::automatic
                                ? has_sform && (same_spacing || !has_qform)
                                : asked == io::NiftiAffine::sform;
  image.grid = trusts_sform ? sform : qform;
  image.affine = trusts_sform ? "sform" : (has_qform ? "qform" : "pixdim");
  image.space = has_qform || has_sform ? "RAS" : "";
  if (asked == io::NiftiAffine::automatic && trusts_sform && !same_spacing && is_unit) {
    // Such an sform holds the directions, and was never given the spacing.
    for (int d = 0; d < image.dimensions; ++d)
      image.grid.steps[d] = point(stated[d] * vec(sform.steps[d]));
    image.affine = "sform scaled by pixdim";
  }
  image.affines_disagree = has_sform && !(same_spacing && (same_pose || !has_qform));
  if (image.affines_disagree) {
    image.notes.push_back(
        text(file.name(), ": the sform and the ", has_qform ? "qform" : "pixdim", " disagree, ",
             same_spacing
                 ? "in position or direction"
                 : text("with spacings of ", join(lengths, " x "), " and ", join(stated, " x ")),
             "; the ", image.affine, " was used (see --affine)"));
  }
}

inline void read_nifti_sizes(ByteReader const& file, NiftiHeader const& header, io::Image& image) {
  auto const rank = header.dim[0];
  if (rank < 2 || rank > 7) file.fail("dim[0] is ", rank, ", and an image has from 2 to 7 axes");
  for (int d = 0; d < rank; ++d) {
    // Some writers leave the sizes of unused axes at 0.
    int const size = d > 2 && header.dim[d + 1] == 0 ? 1 : checked_size(file, header.dim[d + 1], d);
    if (d > 3 && size > 1)
      file.fail("each voxel has ", size, " components; only scalars can be measured");
    if (d < 4) (d < 3 ? image.size[d] : image.frames) = size;
  }
  image.dimensions = rank == 2 || (image.size[2] == 1 && header.spacing(2) == 0) ? 2 : 3;
  auto const time_unit = static_cast<unsigned>(header.units) & 0x38U;
  double const interval =
      header.pixdim[4] *
      (time_unit == 8 ? 1e3 : (time_unit == 16 ? 1 : (time_unit == 24 ? 1e-3 : 0)));
  if (image.frames > 1 && interval > 0 && std::isfinite(interval))
    image.frame_interval_ms = interval;
}

inline VoxelType nifti_voxel_type(ByteReader const& file, int datatype) {
  std::map<int, VoxelType> const types{
      {2, VoxelType::u8},     {4, VoxelType::i16},   {8, VoxelType::i32},   {16, VoxelType::f32},
      {64, VoxelType::f64},   {256, VoxelType::i8},  {512, VoxelType::u16}, {768, VoxelType::u32},
      {1024, VoxelType::i64}, {1280, VoxelType::u64}};
  auto const found = types.find(datatype);
  if (found == types.end())
    file.fail("datatype ", datatype, " is not an integer or real of up to 64 bits");
  return found->second;
}

inline void rescale(double slope, double intercept, io::Image& image) {
  if (!std::isfinite(intercept)) intercept = 0;
  if (slope == 0 || !std::isfinite(slope) || (slope == 1 && intercept == 0)) return;
  std::visit(
      [&](auto& stored) {
        using Kept = std::conditional_t<sizeof(stored[0]) == sizeof(double), double, float>;
        std::vector<Kept> scaled(stored.size());
        for (std::size_t i = 0; i < scaled.size(); ++i)
          scaled[i] = static_cast<Kept>(slope * stored[i] + intercept);
        image.voxels = std::move(scaled);
      },
      image.voxels);
}

/// The data file of the header NAME.hdr or NAME.hdr.gz.
inline Path paired_data_file(Path path) {
  if (path.extension() == ".gz") path.replace_extension();
  path.replace_extension(path.extension() == ".HDR" ? ".IMG" : ".img");
  Path const compressed = path.string() + ".gz";
  std::error_code absent;
  return !exists(path, absent) && exists(compressed, absent) ? compressed : path;
}

inline io::Image read_nifti(ByteReader& file, io::NiftiAffine affine, SliceRequest& request) {
  if (file.at_gzip()) file.start_inflating();
  NiftiHeader const header(file);
  io::Image image;
  read_nifti_sizes(file, header, image);
  VoxelType const type = nifti_voxel_type(file, header.datatype);
  choose_affine(file, header, affine, image);
  auto const length_unit = static_cast<unsigned>(header.units) & 7U;
  finish_grid(file, length_unit == 1 ? 1e3 : (length_unit == 3 ? 1e-3 : 1), image);

  if (!(header.data_offset >= 0 && header.data_offset < 1e18)) {
    file.fail("the data's offset is ", header.data_offset, "; the header is damaged");
  }
  auto const offset = static_cast<std::uint64_t>(header.data_offset);
  if (header.is_pair) {
    ByteReader data(paired_data_file(file.path()), file.path());
    if (data.path().extension() == ".gz") data.start_inflating();
    data.skip(offset);
    read_voxels(data, type, header.swap, image, request);
    image.data_file = data.path();
  } else {
    // Four bytes follow the header in any case.
    file.skip(std::max<std::uint64_t>(offset, header.bytes + 4) - header.bytes);
    read_voxels(file, type, header.swap, image, request);
  }
  rescale(header.scaling[0], header.scaling[1], image);
  return image;
}

}  // namespace kordis::detail
