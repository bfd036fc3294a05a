#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/fibers/check_helix.hpp"
#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/fields.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis {

namespace cases {
struct FiberJob;
}

namespace detail {

/// All that the fiber job does on the host: it reads, keeps the record, and writes.
class FiberFiles {
 public:
  FiberFiles(cases::FiberJob const& job, std::string solver, cases::Reporter const& reporter);
  FiberFiles(FiberFiles const&) = delete;
  FiberFiles& operator=(FiberFiles const&) = delete;
  ~FiberFiles();

  /// On rank 0. Also checks the outputs, and settles the surfaces.
  void read();

  /// These two are empty on other ranks.
  TetMesh const& mesh() const { return data_.mesh; }
  std::vector<std::uint8_t> const& surface_flags() const { return flags_; }

  FieldOptions field_options() const;

  void record(FieldReport const& report);
  void record(HeartAxes const& axes);
  void record(FrameReport const& report);
  void record_seconds(char const* stage, double seconds);

  void add_at_points(char const* name, io::DataArray array);
  /// In tets or at points, as the job asks.
  void add_with_frames(char const* name, io::DataArray array);

  /// On rank 0, once it has the frames.
  void check_fibers();

  /// On rank 0.
  void write();

  cases::Summary finish(std::string const& partitioned_by);

 private:
  cases::FiberJob const& job_;
  std::string solver_;
  cases::Reporter const& reporter_;
  io::MeshData data_;
  std::optional<io::MeshData> with_bath_;
  std::vector<std::uint8_t> flags_;
  WallGeometry wall_;
  HelixCheck helix_;
  cases::Summary summary_;
  cases::Summary seconds_;
};

}  // namespace detail

}  // namespace kordis
