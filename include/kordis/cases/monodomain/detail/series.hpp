#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/history.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/checksum.hpp"
#include "kordis/io/detail/xdmf/series.hpp"

namespace kordis::detail {

/// The files of a case's time series. It lives on rank 0.
class CaseSeries {
 public:
  CaseSeries(Path const& folder, SeriesMesh mesh, cases::Reporter reporter)
      : folder_(folder),
        files_(folder / "voltage.xdmf", std::move(mesh)),
        reporter_(std::move(reporter)) {}

  /// Looks for the frames that a resumed run has taken, and returns the names of the files that it
  /// goes on with. Frames are another run's until one, from the end, has the right checksum.
  std::set<std::string> find(History const& history) {
    std::set<std::string> found{"series/mesh.bin"};
    bool is_ours = false;
    for (std::size_t frame = history.frames_ms.size(); frame-- > 0;) {
      std::string const name = "series/" + XdmfSeries::frame_name(frame);
      auto const sum = history.frame_sums[frame];
      std::error_code absent;
      bool const fits = std::filesystem::file_size(folder_ / name, absent) == files_.frame_bytes();
      is_ours = is_ours || (fits && (sum == 0 || checksum_of_file(folder_ / name) == sum));
      if (fits && is_ours) {
        found.insert(name);
      } else {
        missing_.insert(frame);
      }
    }
    if (!missing_.empty()) {
      reporter_.warning(text(missing_.size(), " of the ", history.frames_ms.size(),
                             " earlier frames are missing from ", files_.folder().string(),
                             ", between ", history.frames_ms[*missing_.begin()], " and ",
                             history.frames_ms[*missing_.rbegin()],
                             " ms; voltage.xdmf leaves them out"));
    }
    return found;
  }

  /// For this many more `frames`.
  void begin(std::int64_t frames, History const& history, cases::Summary& summary) {
    double const bytes = files_.bytes_for(static_cast<double>(frames));
    summary["series"] = {{"frames", frames}, {"estimated_bytes", bytes}};
    if (!missing_.empty()) summary["series"]["missing_frames"] = missing_.size();
    reporter_.note(
        text("the time series will take about ", in_bytes(bytes), " for ", frames, " frames"));
    std::error_code unknown;
    auto const room = static_cast<double>(std::filesystem::space(folder_, unknown).available);
    if (bytes > room) {
      reporter_.warning(text("the time series needs ", in_bytes(bytes), ", and the disk has ",
                             in_bytes(room),
                             " free; use a longer interval, a window, or the surface only"));
    }
    files_.write_mesh();
    if (!history.frames_ms.empty()) write_index(history);
  }

  /// Returns its checksum.
  std::uint32_t write_frame(std::size_t frame, std::vector<double> const& voltage) const {
    return files_.write_frame(frame, voltage);
  }

  void write_index(History const& history) {
    files_.write_index(history.frames_ms, missing_);
    indexed_ = history.frames_ms.size();
  }

  /// A long index waits until it has grown by a tenth, or its cost would be quadratic.
  void update_index(History const& history) {
    if (indexed_ < 100 || 10 * history.frames_ms.size() >= 11 * indexed_) write_index(history);
  }

 private:
  Path folder_;
  XdmfSeries files_;
  cases::Reporter reporter_;
  std::set<std::size_t> missing_;
  std::size_t indexed_ = 0;
};

}  // namespace kordis::detail
