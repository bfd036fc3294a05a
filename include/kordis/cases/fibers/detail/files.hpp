#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/shared_input.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/fibers/check_helix.hpp"
#include "kordis/fibers/coordinates.hpp"
#include "kordis/fibers/fields.hpp"

namespace kordis {

namespace cases {
struct FiberJob;
}

namespace detail {

class ChosenVolumes;

/// All that the fiber job does on the host: it reads, keeps the record, and writes.
class FiberFiles {
 public:
  struct Flags {
    std::vector<std::uint8_t> surfaces;
    std::vector<std::uint8_t> valves;
  };

  /// A mesh `in_memory`, unless that is null, takes the place of both files.
  FiberFiles(Communicator comm, cases::FiberJob const& job, io::MeshData* in_memory,
             std::string solver, cases::Reporter const& reporter);
  FiberFiles(FiberFiles const&) = delete;
  FiberFiles& operator=(FiberFiles const&) = delete;
  ~FiberFiles();

  /// Collective. Also checks the outputs, and settles the surfaces.
  void read();

  /// Collective, after `read`. Gives each rank its refined share, and returns its points' flags.
  Flags share_out();

  io::MeshShare& share() { return share_; }

  FieldOptions field_options() const;

  void record(FieldReport const& report);
  void record(FieldReport::Solve const& solve);
  void record(HeartAxes const& axes);
  void record(FrameReport const& report);
  void record_seconds(char const* stage, double seconds);

  /// In tets or at points, as the job asks.
  void add_with_frames(char const* name, io::DataArray array);

  /// Collective, once the share has the frames.
  void check_fibers();

  /// Collective. It gives up the share.
  void write();

  /// `seconds` have passed since the reading.
  cases::Summary finish(double seconds);

 private:
  io::ShareOptions share_options() const;
  void read_on_root();
  void read_together();
  void settle_surfaces(io::MeshData& data, std::vector<Triangle> faces, Ids const& ids);

  Communicator comm_;
  cases::FiberJob const& job_;
  io::MeshData* in_memory_;
  std::string solver_;
  cases::Reporter const& reporter_;
  bool is_shared_ = false;
  io::MeshShare share_;
  cases::Summary summary_;
  cases::Summary seconds_;

  // On rank 0.
  io::MeshData whole_;  ///< until it is shared
  std::optional<io::MeshData> with_bath_;
  std::unique_ptr<ChosenVolumes> volumes_;
  std::array<std::vector<int>, 9> tags_;  ///< of each of `FiberSurfaces`, and then of each valve
  std::array<Ids, 9> listed_;             ///< its points that no tag gives
  std::vector<Point> wall_points_;
  WallGeometry wall_;
  HelixCheck helix_;
};

}  // namespace detail

}  // namespace kordis
