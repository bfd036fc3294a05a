#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kordis/io/detail/encoding.hpp"
#include "kordis/io/detail/nrrd/header.hpp"
#include "kordis/io/detail/voxel_data.hpp"

namespace kordis::detail {

inline VoxelType nrrd_voxel_type(NrrdHeader const& header) {
  // In the order of VoxelType.
  constexpr std::array<std::string_view, 10> spellings{
      " uchar unsignedchar uint8 uint8_t ",
      " signedchar int8 int8_t ",
      " short shortint signedshort signedshortint int16 int16_t ",
      " ushort unsignedshort unsignedshortint uint16 uint16_t ",
      " int signedint int32 int32_t ",
      " uint unsignedint uint32 uint32_t ",
      " longlong longlongint signedlonglong signedlonglongint int64 int64_t ",
      " ulonglong unsignedlonglong unsignedlonglongint uint64 uint64_t ",
      " float ",
      " double "};
  for (std::size_t k = 0; k < spellings.size(); ++k) {
    if (spellings[k].find(" " + header.name("type") + " ") != std::string_view::npos)
      return static_cast<VoxelType>(k);
  }
  header.fail("type", "is ", excerpt(header.value("type")), ", which is not a type of number");
}

/// Millimetres in a unit of length; none is taken to be 1.
inline double nrrd_length(NrrdHeader const& header, char const* field, std::string const& unit) {
  std::map<std::string, double> const known{
      {"", 1},           {"mm", 1},           {"millimeter", 1}, {"millimeters", 1},
      {"cm", 10},        {"m", 1e3},          {"um", 1e-3},      {"micron", 1e-3},
      {"microns", 1e-3}, {"\xC2\xB5m", 1e-3}, {"nm", 1e-6}};
  if (known.count(unit) == 0) header.fail(field, "has the unknown unit ", excerpt(unit));
  return known.at(unit);
}

/// Which axes lie in space, and which one counts frames or layers.
struct NrrdAxes {
  std::vector<int> sizes;
  std::vector<std::size_t> spatial;
  std::optional<std::size_t> other;

  NrrdAxes(ByteReader const& file, NrrdHeader const& header) {
    auto const rank = header.number<std::size_t>("dimension", header.value("dimension"));
    if (rank < 2 || rank > 4)
      header.fail("dimension", "is ", rank, ", and an image has from 2 to 4 axes");
    header.value("sizes");
    auto const stated = header.items("sizes", rank);
    auto const directions = header.items("space directions", rank);
    auto const kinds = header.items("kinds", rank);
    for (std::size_t a = 0; a < rank; ++a) {
      sizes.push_back(checked_size(file, header.number<std::int64_t>("sizes", stated[a]), a));
      auto const is = [&](auto... names) { return ((kinds[a] == names) || ...); };
      bool const may_be_spatial = is("", "domain", "space", "???", "none");
      if (!may_be_spatial && !is("list", "time") && sizes[a] > 1) {
        header.fail("kinds", "has an axis of kind ", excerpt(kinds[a]),
                    "; only scalars can be measured");
      }
      if (may_be_spatial && directions[a] != "none" && spatial.size() < 3) {
        spatial.push_back(a);
      } else if (std::exchange(other, a)) {
        header.fail("kinds", "leaves more than one axis that is not in space");
      }
    }
    if (spatial.size() < 2) header.fail("kinds", "leaves fewer than two axes in space");
  }
};

inline void read_nrrd_grid(ByteReader const& file, NrrdHeader const& header, NrrdAxes const& axes,
                           io::Image& image) {
  std::size_t const rank = axes.sizes.size();
  bool const has_directions = header.has("space directions");
  image.affine =
      has_directions ? "space directions" : (header.has("spacings") ? "spacings" : "unit spacing");
  auto const directions = header.items("space directions", rank);
  auto const spacings = header.items("spacings", rank);
  auto const units = header.items("units", rank);
  auto const starts = header.items("axis mins", rank);
  auto const centres = header.items(header.has("centers") ? "centers" : "centerings", rank);
  for (std::size_t d = 0; d < axes.spatial.size(); ++d) {
    std::size_t const a = axes.spatial[d];
    if (has_directions) {
      image.grid.steps[d] = header.vector("space directions", directions[a]);
      continue;
    }
    double const unit = nrrd_length(header, "units", units[a]);
    double const step = spacings[a].empty() ? 1 : header.number<double>("spacings", spacings[a]);
    double const start = starts[a].empty() ? NAN : header.number<double>("axis mins", starts[a]);
    image.grid.steps[d][d] = unit * step;
    if (!std::isnan(start))
      image.grid.origin[d] = unit * (start + (centres[a] == "node" ? 0 : step / 2));
  }
  if (!has_directions && !header.has("spacings")) {
    image.notes.push_back(file.name() + ": the header gives no spacing; 1 mm was assumed");
  }
  if (header.has("space origin"))
    image.grid.origin = header.vector("space origin", header.items("space origin", 1)[0]);

  for (auto const& [space, spelled] :
       {std::pair{"RAS", "right-anterior-superior"}, std::pair{"LAS", "left-anterior-superior"},
        std::pair{"LPS", "left-posterior-superior"}}) {
    if (header.name("space") == lowercase(space) || header.name("space") == spelled)
      image.space = space;
  }
  auto const space_units =
      header.items("space units", header.name("space dimension") == "2" ? 2 : 3);
  if (space_units.front() != space_units[1] || space_units.front() != space_units.back()) {
    header.fail("space units", "differ between the axes");
  }
  finish_grid(file, nrrd_length(header, "space units", space_units[0]), image);

  if (axes.other && !spacings[*axes.other].empty()) {
    auto const& unit = units[*axes.other];
    double const interval =
        header.number<double>("spacings", spacings[*axes.other]) *
        (unit == "s" || unit == "sec" ? 1e3 : (unit == "ms" || unit == "msec" ? 1 : 0));
    if (interval > 0 && std::isfinite(interval)) image.frame_interval_ms = interval;
  }
}

/// 3D Slicer's. Before it shared layers, each segment had its own, and the label 1.
inline void read_segment_names(NrrdHeader const& header, io::Image& image) {
  for (int s = 0; auto const* const name = header.pair(text("Segment", s, "_Name")); ++s) {
    auto const number = [&](char const* what, int otherwise) {
      std::string const key = text("Segment", s, "_", what);
      return header.pair(key) != nullptr ? header.number<int>(key.c_str(), *header.pair(key))
                                         : otherwise;
    };
    image.names[{number("Layer", s), number("LabelValue", 1)}] = *name;
  }
}

inline void read_text_voxels(ByteReader& file, io::Image& image) {
  std::size_t const count = promised_voxels(file, image, 1);
  std::string content(file.most_left(), '\0');
  for (std::size_t at = 0; at < content.size();) {
    at += file.read(&content[at], std::min<std::size_t>(content.size() - at, 1U << 30U));
  }
  Scanner scanner(file.name() + " (data)", content);
  auto& voxels = image.voxels.emplace<std::vector<double>>();
  while (voxels.size() < count) voxels.push_back(scanner.number<double>("a voxel"));
  if (!scanner.at_end()) scanner.fail("there are more than the ", count, " voxels of the header");
}

inline void read_nrrd_data(ByteReader& file, NrrdHeader const& header, io::Image& image,
                           SliceRequest& request) {
  VoxelType const type = nrrd_voxel_type(header);
  std::size_t width = 0;
  visit_voxel_type(type, [&](auto stored, auto /*kept*/) { width = sizeof stored; });
  std::string const encoding = lowercase(header.value("encoding"));
  bool const is_text = encoding == "ascii" || encoding == "text" || encoding == "txt";
  bool const is_gzip = encoding == "gzip" || encoding == "gz";
  if (!is_text && !is_gzip && encoding != "raw") {
    header.fail("encoding", "is ", excerpt(encoding), "; save the image as raw, gzip or ascii");
  }
  auto const skip = [&](char const* field, int least) {
    auto const count =
        header.has(field) ? header.number<std::int64_t>(field, header.value(field)) : 0;
    if (count < least) header.fail(field, "cannot be ", count, " here");
    return count;
  };
  std::string passed;
  for (auto lines = skip("line skip", 0); lines > 0 && file.read_line(passed);) --lines;
  if (is_gzip) file.start_inflating();
  // -1 means that the data is the end of the file.
  auto const bytes = skip("byte skip", encoding == "raw" ? -1 : 0);
  file.skip(bytes >= 0 ? bytes : file.most_left() - promised_voxels(file, image, width) * width);
  if (is_text) return read_text_voxels(file, image);

  std::string const endian = width > 1 ? lowercase(header.value("endian")) : "little";
  if (endian != "little" && endian != "big") header.fail("endian", "must be little or big");
  read_voxels(file, type, (endian == "big") != host_is_big_endian(), image, request);
}

/// `inner` voxels came before each step along the axis of frames or layers.
inline void move_volumes_apart(std::size_t inner, std::size_t volumes, io::Image& image) {
  std::visit(
      [&](auto& voxels) {
        std::size_t const each = voxels.size() / volumes;
        auto const mixed = voxels;
        for (std::size_t at = 0, from = 0; at < each; at += inner) {
          for (std::size_t v = 0; v < volumes; ++v, from += inner) {
            std::copy_n(&mixed[from], inner, &voxels[v * each + at]);
          }
        }
      },
      image.voxels);
}

inline bool is_nrrd(ByteReader& file) {
  std::string const start = file.peek(16);
  return start.compare(byte_order_mark_length(start), 4, "NRRD") == 0;
}

inline io::Image read_nrrd(ByteReader& file, SliceRequest& request) {
  NrrdHeader const header(file);
  NrrdAxes const axes(file, header);
  io::Image image;
  image.dimensions = static_cast<int>(axes.spatial.size());
  for (int d = 0; d < image.dimensions; ++d) image.size[d] = axes.sizes[axes.spatial[d]];
  read_segment_names(header, image);
  int const volumes = axes.other ? axes.sizes[*axes.other] : 1;
  (image.names.empty() ? image.frames : image.layers) = volumes;
  read_nrrd_grid(file, header, axes, image);
  std::size_t inner = 1;
  for (std::size_t a = 0; a < axes.other.value_or(0); ++a) inner *= axes.sizes[a];
  bool const is_mixed = volumes > 1 && axes.other < axes.spatial.back();
  if (is_mixed) request.choose = {};

  if (header.has("data file")) {
    std::string const& name = header.value("data file");
    std::error_code absent;
    image.data_file = file.path().parent_path() / name;
    if (!exists(image.data_file, absent)) {
      bool const is_list = name.rfind("LIST", 0) == 0 || name.find('%') != std::string::npos;
      header.fail("data file", is_list ? "names several files; join them first"
                                       : "names " + excerpt(name) + ", which is not there");
    }
    ByteReader data(image.data_file, file.path());
    read_nrrd_data(data, header, image, request);
  } else {
    read_nrrd_data(file, header, image, request);
  }
  if (is_mixed) move_volumes_apart(inner, volumes, image);
  return image;
}

}  // namespace kordis::detail
