#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "kordis/fibers/check_surfaces.hpp"
#include "kordis/mesh/detail/skin.hpp"

namespace kordis {
namespace detail {

/// Labels each boundary face with its surfaces, and then looks at what is left.
class SurfaceChecker {
 public:
  SurfaceChecker(TetMesh const& mesh, std::vector<Triangle> boundary, SurfaceTags const& tags,
                 std::vector<std::uint8_t> listed)
      : mesh_(mesh),
        skin_(mesh.points, std::move(boundary)),
        listed_(std::move(listed)),
        at_points_(surface_flags(mesh, tags)),
        on_faces_(skin_.size(), 0) {
    check_.boundary_triangles = skin_.size();
    listed_.resize(mesh.points.size(), 0);
    label_faces(tags);
    count_loose_points();
    count_shared_faces();
    find_cuts();
    find_gaps();
    describe_walls();
  }

  SurfaceCheck take() { return std::move(check_); }

 private:
  using Faces = Skin::Faces;
  static constexpr unsigned endocardia = OnSurface::lv | OnSurface::rv;
  static constexpr unsigned walls = OnSurface::epi | endocardia;
  static constexpr unsigned ends = OnSurface::base | OnSurface::apex;
  /// Labels for faces that rightly are in no surface.
  static constexpr unsigned slab_side = 32;
  static constexpr unsigned between_lists = 64;

  static unsigned flag(int k) { return 1U << static_cast<unsigned>(k); }

  /// Where sides of the wall overlap, the first wins, as it does in the solver.
  static unsigned wall_of(unsigned flags) { return flags & walls & ~((flags & walls) - 1); }

  static unsigned on_all(std::vector<std::uint8_t> const& flags, Triangle const& t) {
    return flags[t[0]] & flags[t[1]] & flags[t[2]];
  }

  static unsigned on_any(std::vector<std::uint8_t> const& flags, Triangle const& t) {
    return flags[t[0]] | flags[t[1]] | flags[t[2]];
  }

  bool has(unsigned surface) const { return (present_ & surface) != 0; }

  void label_faces(SurfaceTags const& tags) {
    int k = 0;
    for (auto const& chosen : {tags.base, tags.epi, tags.lv, tags.rv, tags.apex}) {
      for (int const tag : chosen) {
        auto const surface = mesh_.surfaces.find(tag);
        if (surface == mesh_.surfaces.end()) continue;
        for (auto const& triangle : surface->second.triangles) {
          auto const f = skin_.find(triangle);
          if (f < 0) ++check_.fits[k].inner_triangles;
          if (f >= 0) on_faces_[f] |= flag(k);
        }
      }
      ++k;
    }
    for (std::int32_t f = 0; f < skin_.size(); ++f) on_faces_[f] |= on_all(listed_, skin_[f]);
    for (std::size_t v = 0; v < listed_.size(); ++v) {
      at_points_[v] |= listed_[v];
      present_ |= at_points_[v];
    }
  }

  /// Lists need not share their rims, so a wall's triangle may have corners on the base, and a
  /// narrow base may be just a line.
  void count_loose_points() {
    auto loose = listed_;
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      auto const& face = skin_[f];
      if (on_any(loose, face) == 0) continue;
      unsigned sheets = walls;
      unsigned lines = 0;
      for (int c = 0; c < 3; ++c) {
        unsigned const here = at_points_[face[c]];
        if ((here & ends) == 0) sheets &= here;
        lines |= here & at_points_[face[(c + 1) % 3]] & ends;
      }
      for (auto const v : face) loose[v] &= ~(sheets | lines);
    }
    if (std::all_of(loose.begin(), loose.end(), [](auto flags) { return flags == 0; })) return;
    auto stray = loose;
    for (auto const& tet : mesh_.tets) {
      for (auto const& corners : tet_faces) {
        Triangle const face{tet[corners[0]], tet[corners[1]], tet[corners[2]]};
        if (unsigned const sheets = on_all(at_points_, face); sheets != 0) {
          for (auto const v : face) stray[v] &= ~sheets;
        }
      }
    }
    for (std::size_t v = 0; v < loose.size(); ++v) {
      for (int k = 0; k < 5; ++k) {
        if ((loose[v] & flag(k)) == 0) continue;
        // An apex may be single points.
        if ((stray[v] & flag(k)) == 0) {
          ++check_.fits[k].inner_points;
        } else if (flag(k) != OnSurface::apex) {
          ++check_.fits[k].stray_points;
        }
      }
    }
  }

  /// A ragged rim that two lists share has triangles in both, but no point amid such triangles.
  void count_shared_faces() {
    std::vector<std::uint8_t> all_around(mesh_.points.size(), walls);
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      for (auto const v : skin_[f]) all_around[v] &= on_faces_[f];
    }
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      unsigned losers = 0;
      for (auto const v : skin_[f]) losers |= all_around[v] & ~wall_of(all_around[v]);
      for (int k = 2; k < 4; ++k)
        check_.fits[k].shared_triangles += (losers & flag(k)) != 0 ? 1 : 0;
    }
  }

  unsigned touched_by(Faces const& faces) const {
    unsigned flags = 0;
    for (auto const f : faces) flags |= on_any(at_points_, skin_[f]);
    return flags;
  }

  Vec3<double> mean_point(unsigned required) const {
    Vec3<double> sum;
    double count = 0;
    for (std::size_t v = 0; v < at_points_.size(); ++v) {
      if ((at_points_[v] & required) != required) continue;
      sum += vec(mesh_.points[v]);
      ++count;
    }
    return (1 / count) * sum;
  }

  /// The cut of a valve that was left out of the base crosses the wall too. But it does not face
  /// away from the base with all of the mesh between the two.
  bool is_far_end(Faces const& faces, Vec3<double> const& base, Vec3<double> const& middle) const {
    auto const cut = skin_.moments(faces);
    auto const away = normalized(cut.centre - base);
    if (!(dot(cut.normal, away) > 0.7) ||
        !(dot(normalized(cut.centre - middle), normalized(base - middle)) < -0.7))
      return false;
    double const slack = 0.1 * norm(cut.centre - base);
    return std::all_of(mesh_.points.begin(), mesh_.points.end(), [&](Point const& p) {
      return dot(vec(p) - cut.centre, cut.normal) < slack;
    });
  }

  /// A slab's end and sides, which meet each other and the wall's surfaces at sharp edges.
  void find_cuts() {
    auto cuts = skin_.patches([&](auto f) { return on_faces_[f] == 0; },
                              [&](auto f, auto g) {
                                constexpr double cos_40_deg = 0.766;
                                return dot(skin_.normal(f), skin_.normal(g)) > cos_40_deg;
                              });
    auto const stays_on_one_side = [&](Faces const& faces) {
      unsigned const touched = touched_by(faces);
      return (touched & OnSurface::epi) == 0 || (touched & endocardia) == 0;
    };
    cuts.erase(std::remove_if(cuts.begin(), cuts.end(), stays_on_one_side), cuts.end());
    if (cuts.empty()) return;

    Faces end;
    if (!has(OnSurface::apex)) {
      auto const base = mean_point(OnSurface::base);
      auto const middle = mean_point(0);
      for (auto const& cut : cuts) {
        if ((touched_by(cut) & OnSurface::base) == 0 && is_far_end(cut, base, middle))
          end.insert(end.end(), cut.begin(), cut.end());
      }
    }
    if (!end.empty()) check_.end = describe(end, OnSurface::apex);
    for (auto const f : end) {
      on_faces_[f] = OnSurface::apex;
      for (auto const v : skin_[f]) at_points_[v] |= OnSurface::apex;
    }
    for (auto const& cut : cuts) {
      if (on_faces_[cut[0]] != 0 || (touched_by(cut) & OnSurface::apex) == 0) continue;
      for (auto const f : cut) on_faces_[f] = slab_side;
      check_.side_triangles += static_cast<std::int64_t>(cut.size());
    }
  }

  void find_gaps() {
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      auto const& [a, b, c] = skin_[f];
      bool const is_between_lists = on_any(listed_, skin_[f]) != 0 && at_points_[a] != 0 &&
                                    at_points_[b] != 0 && at_points_[c] != 0;
      if (on_faces_[f] == 0 && is_between_lists) on_faces_[f] = between_lists;
    }
    for (auto const& gap : skin_.patches([&](auto f) { return on_faces_[f] == 0; },
                                         [](auto /*f*/, auto /*g*/) { return true; })) {
      unsigned const around = surface_around(gap);
      check_.gaps.push_back(describe(gap, around));
      for (auto const f : gap) on_faces_[f] = around;
    }
  }

  /// The side of the wall that has most of a gap's rim, but for the base's part. A cavity of
  /// its own is the right one.
  unsigned surface_around(Faces const& gap) const {
    std::array<std::size_t, 3> corners{};
    for (auto const f : gap) {
      for (auto const v : skin_[f]) {
        for (int k = 0; k < 3; ++k) corners[k] += wall_of(at_points_[v]) == flag(k + 1) ? 1 : 0;
      }
    }
    std::size_t const all = corners[0] + corners[1] + corners[2];
    if (corners[1] == 0 && (all == 0 || !has(OnSurface::rv)) &&
        bulge(skin_.moments(gap)) < -SurfaceCheck::clearly_curved)
      return OnSurface::rv;
    for (int k = 0; k < 3; ++k) {
      if (4 * corners[k] > 3 * all) return flag(k + 1);
    }
    return all > 0 ? 0 : touched_by(gap) & OnSurface::base;
  }

  static double bulge(Skin::Moments const& patch) {
    return patch.area > 0 ? 3 * patch.volume / std::pow(patch.area, 1.5) : 0;
  }

  SurfaceCheck::Patch describe(Faces const& faces, unsigned part_of) {
    if (tag_of_face_.empty()) {
      tag_of_face_.resize(skin_.size(), nullptr);
      for (auto const& [tag, surface] : mesh_.surfaces) {
        for (auto const& triangle : surface.triangles) {
          // Of several tags, that with the fewest triangles says most.
          auto const f = skin_.find(triangle);
          if (f >= 0 &&
              (tag_of_face_[f] == nullptr ||
               surface.triangles.size() < mesh_.surfaces.at(*tag_of_face_[f]).triangles.size()))
            tag_of_face_[f] = &tag;
        }
      }
    }
    SurfaceCheck::Patch patch;
    std::set<int> tags;
    auto const centre = skin_.moments(faces).centre;
    double nearest = HUGE_VAL;
    for (auto const f : faces) {
      patch.triangles.push_back(skin_[f]);
      if (tag_of_face_[f] != nullptr) tags.insert(*tag_of_face_[f]);
      if (double const distance = norm(skin_.centre(f) - centre); distance < nearest) {
        nearest = distance;
        patch.place = point(skin_.centre(f));
      }
    }
    patch.tags.assign(tags.begin(), tags.end());
    patch.part_of = static_cast<std::uint8_t>(part_of);
    return patch;
  }

  void describe_walls() {
    auto const parts = skin_.patches(
        [&](auto f) { return wall_of(on_faces_[f]) != 0; },
        [&](auto f, auto g) { return wall_of(on_faces_[f]) == wall_of(on_faces_[g]); });
    std::vector<Triangle>* const sides[] = {&check_.wall.epi, &check_.wall.lv, &check_.wall.rv};
    for (int k = 1; k < 4; ++k) {
      std::vector<Skin::Moments> moments;
      Skin::Moments largest;
      double area = 0;
      for (auto const& part : parts) {
        if (wall_of(on_faces_[part[0]]) != flag(k)) continue;
        for (auto const f : part) sides[k - 1]->push_back(skin_[f]);
        moments.push_back(skin_.moments(part));
        area += moments.back().area;
        if (moments.back().area > largest.area) largest = moments.back();
      }
      for (auto const& part : moments) check_.fits[k].parts += 20 * part.area > area ? 1 : 0;
      check_.fits[k].bulge = bulge(largest);
      if (flag(k) == OnSurface::lv) {
        Vec3<double> centre;
        for (auto const& part : moments) centre += part.area / area * part.centre;
        check_.wall.to_base = normalized(centre_of_left_rim() - centre);
      }
    }
  }

  Vec3<double> centre_of_left_rim() const {
    Vec3<double> sum;
    double length = 0;
    for (std::int32_t f = 0; f < skin_.size(); ++f) {
      auto const& face = skin_[f];
      unsigned const side = on_faces_[f] == between_lists ? on_any(at_points_, face) : on_faces_[f];
      if (wall_of(side) != OnSurface::lv || (on_all(at_points_, face) & OnSurface::base) != 0)
        continue;
      for (int c = 0; c < 3; ++c) {
        auto const a = face[c];
        auto const b = face[(c + 1) % 3];
        if ((at_points_[a] & at_points_[b] & OnSurface::base) == 0) continue;
        double const edge = norm(vec(mesh_.points[a]) - vec(mesh_.points[b]));
        sum += edge / 2 * (vec(mesh_.points[a]) + vec(mesh_.points[b]));
        length += edge;
      }
    }
    return length > 0 ? (1 / length) * sum : mean_point(OnSurface::base);
  }

  TetMesh const& mesh_;
  Skin skin_;
  std::vector<std::uint8_t> listed_;
  std::vector<std::uint8_t> at_points_;
  std::vector<std::uint8_t> on_faces_;
  std::vector<int const*> tag_of_face_;
  unsigned present_ = 0;
  SurfaceCheck check_;
};

KORDIS_ONCE SurfaceCheck check_surfaces_on(TetMesh const& mesh, std::vector<Triangle> faces,
                                           SurfaceTags const& tags,
                                           std::vector<std::uint8_t> const& listed) {
  return SurfaceChecker(mesh, std::move(faces), tags, listed).take();
}

}  // namespace detail

KORDIS_ONCE SurfaceCheck check_surfaces(TetMesh const& mesh, SurfaceTags const& tags,
                                        std::vector<std::uint8_t> const& listed) {
  if (!listed.empty() && listed.size() != mesh.points.size()) {
    throw InputError(detail::text("argument 'listed' has ", listed.size(), " flags for ",
                                  mesh.points.size(), " points"));
  }
  return detail::check_surfaces_on(mesh, detail::boundary_faces(mesh), tags, listed);
}

}  // namespace kordis
