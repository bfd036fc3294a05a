#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/fibers/detail/on_boundary.hpp"

namespace kordis::detail {

/// Settles the base, the epicardium, both endocardia and the apex, in that order, from what the
/// user chose by tag, name or vertex list; or else from their usual names; or else from the shape.
class FiberSurfaces {
 public:
  enum : int { base, epi, lv, rv, apex, count };
  static constexpr std::array names{"base", "epi", "lv", "rv", "apex"};
  static constexpr std::array options{"--base", "--epi", "--lv", "--rv", "--apex-surface"};
  static constexpr std::array words{"base", "epicardium", "left endocardium", "right endocardium",
                                    "apex"};
  static std::uint8_t flag(int k) { return static_cast<std::uint8_t>(OnSurface::base << k); }

  using Part = SurfacePart;

  /// Refuses surfaces that cannot be what was meant. `cut` is where other volumes were taken away.
  FiberSurfaces(io::MeshData& data, std::vector<Triangle> boundary,
                std::array<std::vector<std::string>, count> const& chosen, bool has_apex_point,
                std::vector<Triangle> const& cut)
      : data_(data), mesh_(data.mesh), boundary_(std::move(boundary)) {
    for (int k = 0; k < count; ++k) {
      if (chosen[k].empty()) parts_[k].tags = tags_named_as(mesh_, flag(k));
      for (auto const& choice : chosen[k]) parts_[k].add(data, options[k], choice);
    }
    was_found_ = std::all_of(&parts_[base], &parts_[apex], [](auto& p) { return p.empty(); });
    if (was_found_) find_by_shape();
    if (!cut.empty()) adopt_cut(cut);
    require_each_once();
    check_ = check_surfaces_on(mesh_, boundary_, tags(), listed());
    if (adopt_septum(chosen)) check_ = check_surfaces_on(mesh_, boundary_, tags(), listed());
    require_patches();
    require_outside_out();
    takes_end_ = !has_apex_point && !check_.end.triangles.empty();
  }

  Part const& operator[](int k) const { return parts_[k]; }
  SurfaceCheck const& check() const { return check_; }
  bool was_found() const { return was_found_; }
  /// Whether the apex is the cut opposite the base.
  bool takes_end() const { return takes_end_; }

  /// Those of a surface that come from lists, or from the cut.
  std::vector<std::int32_t> untagged_points(int k) const {
    auto points = parts_[k].points;
    if (k != apex || !takes_end_) return points;
    for (auto const& triangle : check_.end.triangles)
      points.insert(points.end(), triangle.begin(), triangle.end());
    return points;
  }

  std::vector<std::uint8_t> flags() const {
    auto marks = surface_flags(mesh_, tags());
    for (int k = 0; k < count; ++k) {
      for (auto const v : untagged_points(k)) marks[v] |= flag(k);
    }
    return marks;
  }

 private:
  SurfaceTags tags() const {
    return {parts_[base].tags, parts_[epi].tags, parts_[lv].tags, parts_[rv].tags,
            parts_[apex].tags};
  }

  std::vector<std::uint8_t> listed() const {
    std::vector<std::uint8_t> marks(mesh_.points.size(), 0);
    for (int k = 0; k < count; ++k) {
      for (auto const v : parts_[k].points) marks[v] |= flag(k);
    }
    return marks;
  }

  /// What the lists would mark with 1 subtracted from their numbers, which are the file's.
  std::vector<std::uint8_t> listed_from_one() const {
    auto const given = listed();
    auto const& numbers = data_.point_numbers;
    auto const point_of = [&](std::size_t n) {
      return numbers.empty() ? static_cast<std::int32_t>(n) : numbers[n];
    };
    std::vector<std::uint8_t> marks(given.size(), 0);
    for (std::size_t n = 1; n < std::max(numbers.size(), given.size()); ++n) {
      if (point_of(n) >= 0 && point_of(n - 1) >= 0) marks[point_of(n - 1)] |= given[point_of(n)];
    }
    return marks;
  }

  /// What the surfaces leave of a cut is base.
  void adopt_cut(std::vector<Triangle> cut) {
    auto const marks = flags();
    auto const is_taken = [&](Triangle const& t) {
      return (marks[t[0]] & marks[t[1]] & marks[t[2]]) != 0;
    };
    cut.erase(std::remove_if(cut.begin(), cut.end(), is_taken), cut.end());
    if (cut.empty()) return;
    parts_[base].tags.push_back(unused_surface_tag(mesh_));
    mesh_.surfaces[parts_[base].tags.back()] = {"base", std::move(cut)};
  }

  void find_by_shape() {
    try {
      auto const found = find_surfaces_on(mesh_, boundary_);
      int k = 0;
      for (auto const& tags : {found.base, found.epi, found.lv, found.rv}) parts_[k++].tags = tags;
    } catch (InputError const& error) {
      throw InputError(text("no surface has a usual name, and ", error.what(),
                            ". Give --base, --epi, --lv and --rv as tags or vertex lists. ",
                            list_surfaces(mesh_)));
    }
  }

  void require_each_once() const {
    std::set<int> used;
    for (int k = base; k <= rv; ++k) {
      if (parts_[k].empty() && k != rv) {
        throw InputError(text("no surface has a usual name for ", options[k],
                              "; give its tag with ", options[k], " TAG. ", list_surfaces(mesh_)));
      }
      for (int const tag : parts_[k].tags) {
        if (used.insert(tag).second) continue;
        throw InputError(text("tag ", tag, " is given for the same surface twice, or for two. ",
                              list_surfaces(mesh_)));
      }
    }
  }

  /// The name "septum" does not tell the side, but the surface around it does.
  bool adopt_septum(std::array<std::vector<std::string>, count> const& chosen) {
    bool adopted = false;
    for (int k = epi; k <= rv; ++k) {
      std::map<int, std::size_t> room;
      for (auto const& gap : check_.gaps) {
        if (gap.part_of != flag(k) || !chosen[k].empty()) continue;
        for (int const tag : gap.tags) room[tag] += gap.triangles.size();
      }
      for (auto const& [tag, triangles] : room) {
        auto const& surface = mesh_.surfaces.at(tag);
        if (lowercase(surface.name).find("sept") == std::string::npos ||
            surface.triangles.size() > triangles)
          continue;
        parts_[k].tags.push_back(tag);
        adopted = true;
      }
    }
    return adopted;
  }

  void require_patches() const {
    auto const loose = [](SurfaceCheck::Fit const& fit) {
      return fit.stray_points + fit.inner_points;
    };
    if (std::none_of(check_.fits.begin(), check_.fits.end(), loose)) return;
    auto const shifted = check_surfaces_on(mesh_, boundary_, tags(), listed_from_one());
    auto const marks = listed();
    std::vector<std::string> from_one;
    std::vector<std::string> scattered;
    for (int k = 0; k < count; ++k) {
      auto const points =
          std::count_if(marks.begin(), marks.end(), [&](auto on) { return (on & flag(k)) != 0; });
      auto const& fit = check_.fits[k];
      auto const account =
          text(loose(fit), " of the ", points, " points of ", join(parts_[k].files, " and "));
      if (4 * loose(shifted.fits[k]) < loose(fit)) from_one.push_back(account);
      if (10 * fit.stray_points > points) scattered.push_back(account);
    }
    if (!from_one.empty()) {
      throw InputError(text("the lists are no patches of the boundary: ", join(from_one),
                            " lie apart. They would be patches with 1 subtracted from each number, "
                            "so they seem to count from 1; vertex lists count from 0"));
    }
    if (!scattered.empty()) {
      throw InputError(text("the lists are no patches of the boundary: ", join(scattered),
                            " lie apart. Were they made for this mesh? They count from 0, in the "
                            "order of its file"));
    }
  }

  void require_outside_out() const {
    constexpr double curved = SurfaceCheck::clearly_curved;
    for (int const k : {lv, rv}) {
      if (check_.fits[epi].bulge > -curved || check_.fits[k].bulge < curved) continue;
      throw InputError(
          text("the epicardium lines a cavity, and the ", words[k],
               " is the outside: the two seem to be swapped. Give them with --epi and ", options[k],
               ". ", list_surfaces(mesh_)));
    }
  }

  io::MeshData const& data_;
  TetMesh& mesh_;
  std::vector<Triangle> boundary_;
  std::array<Part, count> parts_;
  SurfaceCheck check_;
  bool was_found_ = false;
  bool takes_end_ = false;
};

}  // namespace kordis::detail
