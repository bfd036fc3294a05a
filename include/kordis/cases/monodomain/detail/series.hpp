#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/cases/monodomain/detail/history.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/opencarp/results.hpp"

namespace kordis::detail {

/// "V", and then each of the others once.
inline std::vector<std::string> with_voltage(std::vector<std::string> const& variables) {
  std::vector<std::string> all{"V"};
  for (auto const& name : variables) {
    if (std::count(all.begin(), all.end(), name) == 0) all.push_back(name);
  }
  return all;
}

/// Collective. It writes nothing yet.
template <class Exec>
std::unique_ptr<SeriesFiles> series_files(Path const& folder, CasePlan const& plan,
                                          TissueDomain<Exec> const& domain) {
  auto const& comm = domain.partition().communicator();
  Path const index = folder / "voltage.xdmf";
  bool const surface_only = plan.given.output.series_surface_only;
  if (!plan.has_series_in_hdf5()) return raw_series(comm, index, domain.series_mesh(surface_only));
  auto names = with_voltage(plan.given.output.series_variables);
  names.front() = "V_mV";
  if (surface_only) return hdf5_series(comm, index, names, domain.series_mesh(surface_only));
  return hdf5_series(comm, index, names, domain.xdmf_grid(), domain.partition().global_ids());
}

/// A case's time series, and which of its frames there are.
class CaseSeries {
 public:
  CaseSeries(Communicator comm, Path folder, std::unique_ptr<SeriesFiles> files,
             cases::Reporter reporter)
      : comm_(std::move(comm)),
        folder_(std::move(folder)),
        files_(std::move(files)),
        reporter_(std::move(reporter)) {}

  /// On rank 0. Looks for the frames that a resumed run has taken, and returns the names of the
  /// files that it goes on with. Frames are another run's until one, from the end, has the right
  /// checksum.
  std::set<std::string> find(History const& history) {
    std::set<std::string> found{files_->mesh_name()};
    bool is_ours = false;
    for (std::size_t frame = history.frames_ms.size(); frame-- > 0;) {
      if (files_->has_frame(frame, is_ours ? 0 : history.frame_sums[frame])) {
        is_ours = true;
        found.insert(files_->frame_name(frame));
      } else {
        missing_.insert(frame);
      }
    }
    if (!missing_.empty()) {
      reporter_.warning(text(missing_.size(), " of the ", history.frames_ms.size(),
                             " earlier frames are missing from ", (folder_ / "series").string(),
                             ", between ", history.frames_ms[*missing_.begin()], " and ",
                             history.frames_ms[*missing_.rbegin()],
                             " ms; voltage.xdmf leaves them out"));
    }
    return found;
  }

  /// Collective. For this many more `frames`.
  void begin(std::int64_t frames, History const& history, cases::Summary& summary) {
    on_root(comm_, [&] { announce(frames, summary); });
    files_->write_mesh();
    on_root(comm_, [&] {
      if (!history.frames_ms.empty()) write_index(history);
    });
  }

  SeriesFiles const& files() const { return *files_; }

  /// On rank 0.
  void write_index(History const& history) {
    files_->write_index(history.frames_ms, missing_);
    indexed_ = history.frames_ms.size();
  }

  /// On rank 0. Empty if a frame is missing, as what reads them knows one interval and no gaps.
  std::vector<Path> all_frames(History const& history) const {
    if (!missing_.empty()) {
      reporter_.warning("as frames are missing, there is no vm.igb, movie or phase");
      return {};
    }
    std::vector<Path> frames;
    frames.reserve(history.frames_ms.size());
    for (std::size_t k = 0; k < history.frames_ms.size(); ++k)
      frames.push_back(folder_ / files_->frame_name(k));
    return frames;
  }

  /// On rank 0. A long index waits until it has grown by a tenth, or its cost would be quadratic.
  void update_index(History const& history) {
    if (indexed_ < 100 || 10 * history.frames_ms.size() >= 11 * indexed_) write_index(history);
  }

 private:
  void announce(std::int64_t frames, cases::Summary& summary) const {
    double const bytes = files_->bytes_for(static_cast<double>(frames));
    summary["series"] = {{"frames", frames}, {"estimated_bytes", bytes}};
    if (!missing_.empty()) summary["series"]["missing_frames"] = missing_.size();
    reporter_.note(
        text("the time series will take about ", in_bytes(bytes), " for ", frames, " frames"));
    std::error_code unknown;
    auto const room = static_cast<double>(std::filesystem::space(folder_, unknown).available);
    if (bytes <= room) return;
    reporter_.warning(text("the time series needs ", in_bytes(bytes), ", and the disk has ",
                           in_bytes(room),
                           " free; use a longer interval, a window, or the surface only"));
  }

  Communicator comm_;
  Path folder_;
  std::unique_ptr<SeriesFiles> files_;
  cases::Reporter reporter_;
  std::set<std::size_t> missing_;
  std::size_t indexed_ = 0;
};

}  // namespace kordis::detail
