#pragma once

// A time series as XDMF: an index in XML, the mesh in one raw file, and a raw file for each frame.

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/core/vec3.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/scanner.hpp"

namespace kordis::detail {

struct SeriesMesh {
  std::vector<Point> points;
  int points_each;
  std::vector<std::int32_t> connectivity;
  bool of_tets = false;  ///< as against quadrilaterals
};

class XdmfSeries {
 public:
  /// Keeps only the points that the elements use. Raw files go in the folder "series" beside
  /// `index`.
  XdmfSeries(Path index, SeriesMesh mesh);

  double bytes_for(double frames) const;

  Path folder() const { return index_.parent_path() / "series"; }

  void write_mesh();

  static std::string frame_name(std::size_t frame) { return text("V_", frame, ".bin"); }
  std::size_t frame_bytes() const { return used_.size() * sizeof(float); }

  /// `values` are at all points of the mesh that was given. Returns the file's CRC-32.
  std::uint32_t write_frame(std::size_t frame, std::vector<double> const& values) const;

  void write_index(std::vector<double> const& times_ms,
                   std::set<std::size_t> const& left_out) const;

 private:
  template <class T>
  static std::string_view raw(T const* values, std::size_t count) {
    return {reinterpret_cast<char const*>(values), count * sizeof(T)};
  }

  Path index_;
  SeriesMesh mesh_;
  std::vector<std::int32_t> used_;
  std::size_t elements_;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/xdmf/series_definitions.hpp"
#endif
