#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/fibers/find_surfaces.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string list_surfaces(TetMesh const& mesh) {
  std::vector<std::string> all;
  all.reserve(mesh.surfaces.size());
  for (auto const& [tag, surface] : mesh.surfaces) {
    all.push_back(text(tag, surface.name.empty() ? "" : " \"" + surface.name + "\""));
  }
  return all.empty() ? "The mesh has no tagged surfaces" : "The mesh's surfaces are " + join(all);
}

KORDIS_ONCE std::optional<int> find_surface(TetMesh const& mesh, std::string const& tag_or_name) {
  for (auto const& [tag, surface] : mesh.surfaces) {
    if (text(tag) == tag_or_name || lowercase(surface.name) == lowercase(tag_or_name)) return tag;
  }
  return std::nullopt;
}

KORDIS_ONCE SurfaceChoice::SurfaceChoice(io::MeshData& data,
                                         std::array<std::vector<std::string>, 4> const& chosen)
    : data_(data), mesh_(data.mesh) {
  for (int k = 0; k < 4; ++k) {
    if (chosen[k].empty()) parts_[k].tags = tags_named_as(mesh_, flag(k));
    for (auto const& choice : chosen[k]) add(k, choice);
  }
  was_found_ = std::all_of(parts_.begin(), parts_.end(), [](auto& p) { return p.empty(); });
  if (was_found_) find_by_shape();
  std::map<int, int> uses;
  for (int k = 0; k < 4; ++k) {
    if (parts_[k].empty() && flag(k) != OnSurface::rv) {
      throw InputError(text("no surface has a usual name for --", names[k],
                            "; give its tag with --", names[k], " TAG. ", list_surfaces(mesh_)));
    }
    for (int const tag : parts_[k].tags) {
      if (++uses[tag] == 1) continue;
      throw InputError(text("tag ", tag, " is given for the same surface twice, or for two. ",
                            list_surfaces(mesh_)));
    }
  }
  has_spare_tags_ = uses.size() < mesh_.surfaces.size();
}

KORDIS_ONCE std::vector<std::uint8_t> SurfaceChoice::flags() const {
  auto marks = surface_flags(mesh_, {parts_[0].tags, parts_[1].tags, parts_[2].tags, parts_[3].tags,
                                     tags_named_as(mesh_, OnSurface::apex)});
  for (int k = 0; k < 4; ++k) {
    for (auto const v : parts_[k].points) marks[v] |= flag(k);
  }
  return marks;
}

KORDIS_ONCE void SurfaceChoice::report(cases::Summary& summary,
                                       cases::Reporter const& reporter) const {
  auto const marks = flags();
  reporter.note(was_found_ ? "surfaces, found from the shape:" : "surfaces:");
  summary["surfaces_found_from_shape"] = was_found_;
  for (int k = 0; k < 4; ++k) {
    auto const points =
        std::count_if(marks.begin(), marks.end(), [&](auto on) { return (on & flag(k)) != 0; });
    summary["surfaces"][names[k]] = {{"tags", parts_[k].tags}, {"points", points}};
    reporter.note(text("  ", names[k], ": ", points, " points",
                       parts_[k].tags.empty() ? "" : ", tag " + join(parts_[k].tags)));
  }
  if (parts_[3].empty() && has_spare_tags_ && !was_found_ &&
      tags_named_as(mesh_, OnSurface::apex).empty()) {
    reporter.warning(
        "no right endocardium was found, so this is a single ventricle; if it has one, give it "
        "with --rv TAG. " +
        list_surfaces(mesh_));
  }
}

KORDIS_ONCE void SurfaceChoice::add(int k, std::string const& choice) {
  std::error_code absent;
  if (auto const tag = find_surface(mesh_, choice)) return parts_[k].tags.push_back(*tag);
  if (!std::filesystem::exists(choice, absent)) {
    throw InputError(text("--", names[k], ": no surface has the tag or name '", choice,
                          "', and there is no such vertex list. ", list_surfaces(mesh_)));
  }
  for (auto const v : io::read_vertex_list(choice, data_)) parts_[k].points.push_back(v);
}

KORDIS_ONCE void SurfaceChoice::find_by_shape() {
  try {
    auto const found = find_surfaces(mesh_);
    int k = 0;
    for (auto const& tags : {found.base, found.epi, found.lv, found.rv}) parts_[k++].tags = tags;
  } catch (InputError const& error) {
    throw InputError(text("no surface has a usual name, and ", error.what(),
                          ". Give --base, --epi, --lv and --rv as tags or vertex lists. ",
                          list_surfaces(mesh_)));
  }
}

}  // namespace kordis::detail
