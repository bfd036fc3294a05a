#pragma once

// A time series as XDMF: an index in XML, and in the folder "series" beside it the mesh and a file
// for each frame. A frame that is being written therefore puts no earlier one at risk.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/core/detail/linkage.hpp"
#include "kordis/io/detail/xdmf/writer.hpp"

namespace kordis::detail {

/// A series' mesh on rank 0, which is empty elsewhere.
struct SeriesMesh {
  std::vector<Point> points;
  int points_each;
  std::vector<std::int32_t> connectivity;
  bool of_tets = false;  ///< as against quadrilaterals
  /// Collective. From values at a rank's own points to those at these.
  std::function<std::vector<double>(std::vector<double> const&)> gather = {};
};

inline char const* xdmf_topology(std::size_t points_each, bool of_tets = false) {
  constexpr char const* shapes[] = {"", "", "Polyline", "Triangle",  "Quadrilateral",
                                    "", "", "",         "Hexahedron"};
  return of_tets ? "Tetrahedron" : shapes[points_each];
}

/// Names of files are relative to the index.
class SeriesFiles {
 public:
  virtual ~SeriesFiles() = default;

  // Collective.

  virtual void write_mesh() = 0;
  /// Takes each variable's values at this rank's points. Rank 0 gets the frame's checksum.
  virtual std::uint32_t write_frame(std::size_t frame,
                                    std::vector<std::vector<double>> variables) const = 0;

  // On rank 0.

  virtual double bytes_for(double frames) const = 0;
  virtual std::string mesh_name() const = 0;
  virtual std::string frame_name(std::size_t frame) const = 0;
  /// Whether the frame is there and whole, and has this checksum unless that is 0.
  virtual bool has_frame(std::size_t frame, std::uint32_t checksum) const = 0;
  virtual void write_index(std::vector<double> const& times_ms,
                           std::set<std::size_t> const& left_out) const = 0;
};

/// Raw floats of the voltage alone, which rank 0 writes.
KORDIS_ONCE std::unique_ptr<SeriesFiles> raw_series(Communicator const& comm, Path const& index,
                                                    SeriesMesh mesh);

/// HDF5, which all ranks write. `ids` are those of this rank's values, and must outlive it.
KORDIS_ONCE std::unique_ptr<SeriesFiles> hdf5_series(Communicator const& comm, Path const& index,
                                                     std::vector<std::string> const& variables,
                                                     XdmfGrid grid, Ids const& ids);
/// Collective.
KORDIS_ONCE std::unique_ptr<SeriesFiles> hdf5_series(Communicator const& comm, Path const& index,
                                                     std::vector<std::string> const& variables,
                                                     SeriesMesh mesh);

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/io/detail/xdmf/hdf5_series_definitions.hpp"
#include "kordis/io/detail/xdmf/raw_series_definitions.hpp"
#endif
