#pragma once

// Results in openCARP's formats, which meshalyzer and meshtool read.

#include <cmath>
#include <string>
#include <vector>

#include "kordis/io/detail/input_file.hpp"
#include "kordis/io/detail/mesh_scanning.hpp"
#include "kordis/io/detail/opencarp/writer.hpp"

namespace kordis::detail {

/// The .pts and .elem files of a mesh in mm.
inline void write_carp_geometry(Path const& pts, TetMesh mesh) {
  for (auto& p : mesh.points) p = point(1000 * vec(p));
  OutputFile points(pts);
  write_carp_points(points, mesh);
  points.commit();
  OutputFile elements(Path(pts).replace_extension(".elem"));
  write_carp_elements(elements, mesh);
  elements.commit();
}

/// A value on each line. NaN becomes -1, which is openCARP's time for "never".
inline void write_carp_times(Path const& dat, std::vector<double> const& times_ms) {
  OutputFile out(dat);
  for (double const time_ms : times_ms) out << (std::isnan(time_ms) ? -1 : time_ms) << '\n';
  out.commit();
}

/// The reverse, where a negative time stays as it is.
inline std::vector<double> parse_carp_times(NamedText file) {
  auto in = scan_rows(file);
  std::vector<double> times_ms;
  for (in.next_row("a time"); !in.at_end(); in.end_row())
    times_ms.push_back(in.number<double>("a time"));
  return times_ms;
}

/// Joins files that each hold a float in mV for every point.
inline void write_igb(Path const& igb, std::size_t points, std::vector<Path> const& frames,
                      double first_ms, double interval_ms) {
  auto const steps = static_cast<double>(frames.size()) - 1;
  std::string header =
      text("x:", points, " y:1 z:1 t:", frames.size(),
           " type:float systeme:", host_is_big_endian() ? "big" : "little", "_endian\r\n",
           "org_t:", first_ms, " inc_t:", interval_ms, " dim_t:", steps * interval_ms,
           "\r\nunites:mV unites_t:ms facteur:1 zero:0\r\n");
  // Readers take the header line by line, up to a form feed.
  constexpr std::size_t header_bytes = 1024;
  while (header.size() + 64 < header_bytes) header += std::string(58, ' ') + "\r\n";
  header.resize(header_bytes - 3, ' ');
  OutputFile out(igb);
  out << header << "\r\n\f";
  for (auto const& frame : frames) out << read_file(frame);
  out.commit();
}

}  // namespace kordis::detail
