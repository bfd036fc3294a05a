#pragma once

// Fibers in some volumes of a mesh, which is written whole.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/refine_data.hpp"
#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/io/detail/tidy.hpp"
#include "kordis/io/mesh_share.hpp"
#include "kordis/mesh/detail/skin.hpp"

namespace kordis::detail {

/// A whole mesh, of which a part is being worked on. It lives on rank 0.
class ChosenVolumes {
 public:
  /// Leaves in `data` the tets with these tags or names.
  ChosenVolumes(io::MeshData& data, std::vector<std::string> const& names) : whole_(data) {
    auto const& tags = data.mesh.tet_tags;
    chosen_ = find_volumes(data.mesh.volume_names, {tags.begin(), tags.end()}, names);
    drop_tets(data, left_out());
    Skin const outer(whole_.mesh.points, boundary_faces(whole_.mesh));
    Skin const skin(data.mesh.points, boundary_faces(data.mesh));
    for (auto& entry : data.mesh.surfaces) {
      auto& faces = entry.second.triangles;
      faces.erase(std::remove_if(faces.begin(), faces.end(),
                                 [&](auto const& t) { return skin.find(t) < 0; }),
                  faces.end());
    }
    std::vector<Triangle> cut;
    for (std::int32_t f = 0; f < skin.size(); ++f) {
      if (outer.find(skin[f]) < 0) cut.push_back(skin[f]);
    }
    int const tag = unused_surface_tag(whole_.mesh);
    data.mesh.surfaces[tag].triangles = std::move(cut);
    drop_loose_points(data);
    if (auto const kept = data.mesh.surfaces.extract(tag)) cut_ = kept.mapped().triangles;
    for (auto const& entry : data.mesh.surfaces) given_.insert(entry.first);
  }

  /// The faces between the part and the rest, in the part's numbers.
  std::vector<Triangle> const& cut() const { return cut_; }

  /// The whole mesh with the part's arrays. Elsewhere an array keeps the values that it had. A new
  /// one is 0 there if it has directions or labels, and otherwise NaN.
  io::MeshData put_back(io::MeshData const& part, int refinements) && {
    refine_with_data(whole_, refinements);
    auto const tets = unmarked_rows(left_out());
    std::vector<std::int32_t> points(part.mesh.points.size());
    for (std::size_t e = 0; e < tets.size(); ++e) {
      for (int k = 0; k < 4; ++k) points[part.mesh.tets[e][k]] = whole_.mesh.tets[tets[e]][k];
    }
    put_rows(part.point_data, points, whole_.mesh.points.size(), whole_.point_data);
    put_rows(part.cell_data, tets, whole_.mesh.tets.size(), whole_.cell_data);
    for (auto [tag, found] : part.mesh.surfaces) {
      if (given_.count(tag) > 0) continue;
      for (auto& triangle : found.triangles) {
        for (auto& v : triangle) v = points[v];
      }
      whole_.mesh.surfaces[unused_surface_tag(whole_.mesh)] = std::move(found);
    }
    return std::move(whole_);
  }

 private:
  std::vector<bool> left_out() const {
    std::vector<bool> marks;
    for (int const tag : whole_.mesh.tet_tags)
      marks.push_back(std::count(chosen_.begin(), chosen_.end(), tag) == 0);
    return marks;
  }

  static void put_rows(NamedArrays const& from, std::vector<std::int32_t> const& rows,
                       std::size_t count, NamedArrays& to) {
    for (auto const& [name, part] : from) {
      std::size_t const width = part.components;
      auto& all = to[name];
      if (all.values.size() != count * width) {
        all = {part.components,
               std::vector(count * width, width == 3 || part.is_integer ? 0 : std::nan("")),
               part.is_integer};
      }
      for (std::size_t i = 0; i < rows.size(); ++i)
        std::copy_n(&part.values[i * width], width, &all.values[rows[i] * width]);
    }
  }

  io::MeshData whole_;
  std::vector<int> chosen_;
  std::set<int> given_;  ///< the tags of the part's surfaces, before any were found
  std::vector<Triangle> cut_;
};

/// Collective. Warns of volumes that lie beyond the base, or between no endocardium and epicardium.
inline void warn_of_idle_volumes(io::MeshShare const& share, cases::Reporter const& reporter) {
  auto const& local = share.local;
  auto const& epi = local.point_data.at("phi_epi").values;
  auto const& psi = local.point_data.at("psi_ab").values;
  std::map<int, std::int64_t> votes;
  for (std::size_t e = 0; e < local.mesh.tet_tags.size(); ++e) {
    auto const all_over = [&](std::vector<double> const& field, double bound) {
      auto const& tet = local.mesh.tets[e];
      return std::all_of(tet.begin(), tet.end(), [&](auto v) { return field[v] > bound; });
    };
    votes[local.mesh.tet_tags[e]] += all_over(epi, 0.99) || all_over(psi, 1 - 1e-7) ? 1 : -1;
  }
  std::vector<std::array<std::int64_t, 2>> mine;
  for (auto const& [tag, vote] : std::exchange(votes, {})) mine.push_back({tag, vote});
  for (auto const& [tag, vote] : all_gather_lists(share.numbering.comm, mine))
    votes[static_cast<int>(tag)] += vote;
  std::vector<std::string> idle;
  std::vector<int> others;
  for (auto const& [tag, vote] : votes) {
    auto const name = local.mesh.volume_names.find(tag);
    if (vote <= 0) others.push_back(tag);
    if (vote > 0)
      idle.push_back(
          text(tag, name == local.mesh.volume_names.end() ? "" : " \"" + name->second + "\""));
  }
  if (idle.empty() || others.empty()) return;
  reporter.warning(text("most of volume ", join(idle, " and of "),
                        " lies beyond the base or in no ventricle's wall, so its fibers mean "
                        "nothing. Keep to the rest with --volumes ",
                        join(others, ",")));
}

}  // namespace kordis::detail
