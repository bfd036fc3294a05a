#pragma once

// What a finished run reads from its time series: a movie, and maps of phase and frequency.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/core/detail/memory.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/mesh/detail/sheets.hpp"
#include "kordis/pictures/detail/field_picture.hpp"
#include "kordis/pictures/movie.hpp"
#include "kordis/study/phase.hpp"

namespace kordis::detail {

template <class Exec>
class Playback {
 public:
  /// Collective. The other members are for rank 0.
  Playback(Exec const& exec, CasePlan const& plan, TissueDomain<Exec> const& domain,
           std::size_t frames)
      : exec_(exec), plan_(plan) {
    auto seen = domain.series_mesh(/*surface_only=*/true);
    auto const& ids = domain.partition().global_ids();
    rows_ = seen.gather({ids.begin(), ids.end()});
    if (plan.given.output.series_surface_only) std::iota(rows_.begin(), rows_.end(), 0.0);
    surface_.points = std::move(seen.points);
    for (std::size_t k = 0; k < seen.connectivity.size(); k += seen.points_each) {
      auto const* const v = &seen.connectivity[k];
      faces_.push_back({v[0], v[1], v[std::min(2, seen.points_each - 1)]});
      if (seen.points_each == 4) faces_.push_back({v[0], v[2], v[3]});
    }
    orient_triangles(surface_.points, faces_);
    on_root(domain.partition().communicator(), [&] {
      double const values = static_cast<double>(rows_.size()) * static_cast<double>(frames);
      plan.member("output.series_interval_ms")
          .require(values <= 3e8,
                   "gives over 3e8 voltages on the surface, which is the limit for a movie and for "
                   "phase");
      require_memory("the frames of the surface", 10 * values,
                     "Use a longer output.series_interval_ms");
    });
  }

  /// `files` have a float for each point of the series.
  void write(Path const& folder, std::vector<Path> const& files,
             std::vector<double> const& times_ms, cases::Reporter const& reporter,
             cases::Summary& summary) const {
    std::size_t const frames = files.size();
    std::vector<float> voltages(rows_.size() * frames);
    for (std::size_t t = 0; t < frames; ++t) {
      auto const bytes = read_file(files[t]);
      for (std::size_t v = 0; v < rows_.size(); ++v) {
        std::size_t const end = sizeof(float) * (static_cast<std::size_t>(rows_[v]) + 1);
        if (end > bytes.size()) throw RunError(files[t].string() + ": the frame is cut short");
        std::memcpy(&voltages[v * frames + t], &bytes[end - sizeof(float)], sizeof(float));
      }
    }
    if (plan_.given.output.movie)
      io::write_voltage_movie(folder / "movie.html", surface_.points, faces_, times_ms, voltages);
    if (!plan_.given.output.phase) return;
    auto const delay =
        frames < 8
            ? frames
            : static_cast<std::size_t>(std::max(1.0, std::round(plan_.given.output.phase_delay_ms /
                                                                (times_ms[1] - times_ms[0]))));
    if (delay >= frames) return reporter.warning("the series is too short for maps of phase");
    write_phase(folder, voltages, times_ms, delay, reporter, summary["phase"]);
  }

 private:
  void write_phase(Path const& folder, std::vector<float> const& voltages,
                   std::vector<double> const& times_ms, std::size_t delay,
                   cases::Reporter const& reporter, cases::Summary& summary) const {
    auto const& output = plan_.given.output;
    auto const stored = to_device(exec_, "kordis::cases::frames", voltages);
    Kokkos::View<float**, Kokkos::LayoutRight, typename Exec::memory_space> const samples(
        device_pointer<Exec>(stored), rows_.size(), times_ms.size());
    auto const triangles = rows_to_device(exec_, "kordis::cases::triangles", faces_);
    auto const field =
        uninitialized<Array<double, Exec>>(exec_, "kordis::cases::phase", rows_.size());
    auto const charges =
        uninitialized<Array<int, Exec>>(exec_, "kordis::cases::charges", faces_.size());
    SingularityTracker tracker(output.phase_reach_mm);
    for (std::size_t t = delay; t < times_ms.size(); ++t) {
      delay_phase(exec_, Kokkos::subview(samples, Kokkos::ALL, t),
                  Kokkos::subview(samples, Kokkos::ALL, t - delay), output.phase_center_mV, field);
      phase_charges(exec_, triangles, field, charges);
      auto const found = to_host(exec_, charges);
      std::vector<SingularityTracker::Sighting> seen;
      for (std::size_t f = 0; f < found.size(); ++f) {
        if (found[f] != 0)
          seen.push_back({times_ms[t], point(centroid(surface_.points, faces_[f])), found[f]});
      }
      tracker.add_frame(std::move(seen));
    }
    io::MeshData maps{surface_};
    for (auto const& [a, b, c] : faces_) maps.mesh.tets.push_back({a, b, c, c});
    auto const& phase = maps.point_data["phase_rad"].values = to_host(exec_, field);
    dominant_frequency(exec_, samples, times_ms[1] - times_ms[0], field);
    auto frequencies = maps.point_data["dominant_frequency_Hz"].values = to_host(exec_, field);
    io::write_mesh(folder / "phase.vtu", maps);
    if (output.pictures) {
      ShownSurface const shown{surface_, faces_, {}, {}, "mm"};
      write_field_picture(folder / "phase.png", shown,
                          {text("Phase at ", times_ms.back(), " ms (radians)"), phase});
      write_field_picture(
          folder / "frequency.png", shown,
          {"Dominant frequency (Hz)", frequencies, /*is_voltage=*/false, /*least_span=*/2});
    }
    frequencies.erase(std::remove_if(frequencies.begin(), frequencies.end(),
                                     [](double f) { return std::isnan(f); }),
                      frequencies.end());
    std::sort(frequencies.begin(), frequencies.end());
    double const median_Hz =
        frequencies.empty() ? std::nan("") : frequencies[frequencies.size() / 2];
    summary["dominant_frequency_Hz"] = median_Hz;
    if (median_Hz * (times_ms.back() - times_ms.front()) < 3000)
      reporter.warning("the series has under three cycles, so its dominant frequency means little");
    write_tracks(folder / "singularities.csv", tracker.tracks(), times_ms.back(), summary);
    reporter.note(text(tracker.tracks().size(), " tracks of phase singularities, ",
                       summary["singularities_at_end"], " at the end; the longest lasts ",
                       summary["longest_lifetime_ms"], " ms"));
  }

  static void write_tracks(Path const& csv, std::vector<SingularityTracker::Track> const& tracks,
                           double end_ms, cases::Summary& summary) {
    OutputFile out(csv);
    out << "track,charge,lifetime_ms,time_ms,x_mm,y_mm,z_mm\n";
    double longest_ms = 0;
    int at_end = 0;
    for (std::size_t k = 0; k < tracks.size(); ++k) {
      double const lifetime_ms = tracks[k].back().time_ms - tracks[k].front().time_ms;
      longest_ms = std::max(longest_ms, lifetime_ms);
      at_end += tracks[k].back().time_ms == end_ms ? 1 : 0;
      for (auto const& [time_ms, p, charge] : tracks[k])
        write_csv_numbers(out, {static_cast<double>(k + 1), 1.0 * charge, lifetime_ms, time_ms,
                                p[0], p[1], p[2]});
    }
    out.commit();
    summary.update({{"tracks", tracks.size()},
                    {"singularities_at_end", at_end},
                    {"longest_lifetime_ms", longest_ms}});
  }

  Exec exec_;
  CasePlan const& plan_;
  TetMesh surface_;  ///< its points alone
  std::vector<Triangle> faces_;
  std::vector<double> rows_;  ///< of its points in a frame
};

}  // namespace kordis::detail
