#pragma once

// What the checks of the surfaces and of the helix angle found, in words and for the summary.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/fibers/detail/surfaces.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/fibers/check_helix.hpp"

namespace kordis::detail {

class SurfaceReport {
 public:
  SurfaceReport(TetMesh const& mesh, FiberSurfaces const& surfaces, cases::Reporter const& reporter)
      : mesh_(mesh),
        surfaces_(surfaces),
        check_(surfaces.check()),
        reporter_(reporter),
        flags_(surfaces.flags()) {}

  void write(cases::Summary& summary) const {
    reporter_.note(surfaces_.was_found() ? "surfaces, found from the shape:" : "surfaces:");
    summary["surfaces_found_from_shape"] = surfaces_.was_found();
    std::set<int> used;
    for (int k = 0; k < S::count; ++k) {
      auto const points = std::count_if(flags_.begin(), flags_.end(),
                                        [&](auto on) { return (on & S::flag(k)) != 0; });
      bool const is_end = k == S::apex && surfaces_.takes_end();
      auto const& tags = is_end ? check_.end.tags : surfaces_[k].tags;
      used.insert(tags.begin(), tags.end());
      if (k == S::apex && points == 0) continue;
      summary["surfaces"][S::names[k]] = {{"tags", tags}, {"points", points}};
      reporter_.note(text("  ", S::names[k], ": ", points, " points",
                          tags.empty() ? "" : ", tag " + join(tags),
                          is_end ? "; the cut opposite the base" : ""));
    }
    std::vector<int> unused;
    for (auto const& entry : mesh_.surfaces) {
      if (used.count(entry.first) == 0) unused.push_back(entry.first);
    }
    if (!unused.empty()) reporter_.note("  not used: " + named(unused));
    std::size_t uncovered = 0;
    for (auto const& gap : check_.gaps) uncovered += gap.triangles.size();
    summary["boundary"] = {{"triangles", check_.boundary_triangles},
                           {"in_no_surface", uncovered},
                           {"on_sides", check_.side_triangles},
                           {"unused_tags", unused}};
    warn_of_gaps(uncovered);
    for (int k = 0; k < S::count; ++k) warn_of_fit(k);
    warn_of_shape();
  }

 private:
  using S = FiberSurfaces;

  std::string named(std::vector<int> const& tags) const {
    std::vector<std::string> all;
    all.reserve(tags.size());
    for (int const tag : tags) all.push_back(name_of_surface(mesh_, tag));
    return (tags.size() > 1 ? "tags " : "tag ") + join(all);
  }

  std::string advice(SurfaceCheck::Patch const& gap) const {
    int k = S::base;
    for (int side = S::epi; side <= S::rv; ++side) k = gap.part_of == S::flag(side) ? side : k;
    std::string words = text(gap.triangles.size(), " around ", vec(gap.place), " mm");
    if (!gap.tags.empty()) words += ", with the unused " + named(gap.tags) + ",";
    if (gap.part_of == 0) {
      words += " cross the wall, as the base does";
    } else if (k == S::rv && surfaces_[k].empty()) {
      words += " line a second cavity, but no right endocardium was found";
    } else {
      words += text(" seem to belong to the ", S::words[k]);
    }
    if (gap.tags.empty()) return words;
    std::vector<std::string> all = surfaces_[k].files;
    for (auto const& tags : {surfaces_[k].tags, gap.tags}) {
      for (int const tag : tags) all.push_back(text(tag));
    }
    return text(words, " (if so, give ", S::options[k], " ", join(all, ","), ")");
  }

  void warn_of_gaps(std::size_t uncovered) const {
    // Fields are fixed at points, so a gap without a point of its own changes nothing.
    auto const is_free = [&](Triangle const& t) {
      return flags_[t[0]] == 0 || flags_[t[1]] == 0 || flags_[t[2]] == 0;
    };
    constexpr std::size_t most = 4;
    std::vector<std::string> accounts;
    std::size_t gaps = 0;
    for (auto const& gap : check_.gaps) {
      if (std::any_of(gap.triangles.begin(), gap.triangles.end(), is_free) && ++gaps <= most)
        accounts.push_back(advice(gap));
    }
    if (gaps == 0) return;
    if (gaps > most) accounts.push_back(text("there are ", gaps - most, " smaller gaps"));
    reporter_.warning(text(uncovered, " of ", check_.boundary_triangles,
                           " boundary triangles are in no surface, so the fibers under them "
                           "cannot be trusted: ",
                           join(accounts, "; ")));
  }

  void warn_of_fit(int k) const {
    auto const& fit = check_.fits[k];
    auto const warn = [&](auto const&... parts) {
      reporter_.warning(text("the ", S::words[k], " has ", parts...));
    };
    if (fit.inner_triangles > 0) {
      warn(fit.inner_triangles, " triangles inside the volume, and not on its boundary; ",
           "what lies beyond them gets fibers that mean nothing");
    }
    if (fit.inner_points > 0)
      warn(fit.inner_points, " listed points inside the volume, and not on its boundary");
    if (fit.stray_points > 0)
      warn(fit.stray_points, " listed points that lie apart from the rest, and bend the fibers");
    if (fit.shared_triangles > 0) {
      warn(fit.shared_triangles, " triangles that overlap the epicardium",
           k == S::rv ? " or the left endocardium" : "", ", and count as that");
    }
    if (fit.parts > 1) {
      warn(fit.parts, " separate parts; does it take in some of another surface?",
           k == S::lv ? " The right cavity and its side of the septum belong to --rv" : "");
    }
  }

  void warn_of_shape() const {
    if (!surfaces_[S::rv].empty() && check_.fits[S::rv].bulge < 1.2 * check_.fits[S::lv].bulge &&
        check_.fits[S::lv].bulge < 0) {
      reporter_.warning(
          "the right cavity is rounder than the left one; check that --lv and --rv are not "
          "swapped");
    }
    if (!check_.end.triangles.empty() && !surfaces_.takes_end()) {
      reporter_.warning(text("the mesh ends in a cut around ", vec(check_.end.place),
                             " mm, and the fibers will fan out from the point of --apex; without "
                             "that option the whole cut is the apex"));
    }
  }

  TetMesh const& mesh_;
  FiberSurfaces const& surfaces_;
  SurfaceCheck const& check_;
  cases::Reporter const& reporter_;
  std::vector<std::uint8_t> flags_;
};

inline cases::Summary report_helix(HelixCheck const& helix, cases::Reporter const& reporter) {
  cases::Summary summary{{"passes", helix.passes()},
                         {"samples", helix.samples.size()},
                         {"measured_share", helix.measured_share},
                         {"median_error_deg", helix.median_error_deg},
                         {"p95_error_deg", helix.p95_error_deg},
                         {"far_off_share", helix.far_off_share},
                         {"worst_mm", nullptr}};
  auto const worst = std::max_element(
      helix.samples.begin(), helix.samples.end(),
      [](auto const& a, auto const& b) { return std::abs(a.error_deg) < std::abs(b.error_deg); });
  if (worst != helix.samples.end()) {
    summary["worst_mm"] = worst->place;
    reporter.note(text("helix angle against the wall's shape, at ", helix.samples.size(),
                       " places: half within ", std::ceil(helix.median_error_deg),
                       " degrees of that asked for, and 95% within ",
                       std::ceil(helix.p95_error_deg)));
  }
  if (helix.measured_share < HelixCheck::least_measured_share) {
    reporter.warning(text("the helix angle could be checked in only ",
                          std::floor(100 * helix.measured_share),
                          "% of the mesh: the epicardium and the endocardia hardly face each other "
                          "across a wall that runs to the base. Check the surfaces"));
  } else if (!helix.passes()) {
    reporter.warning(text("the fibers do not follow the wall: in ",
                          std::round(100 * helix.far_off_share), "% of it the helix angle is over ",
                          HelixCheck::far_off_deg, " degrees from that asked for, and at ",
                          vec(worst->place), " mm it is ", std::round(std::abs(worst->error_deg)),
                          " off. Check the surfaces and the apex"));
  }
  return summary;
}

}  // namespace kordis::detail
