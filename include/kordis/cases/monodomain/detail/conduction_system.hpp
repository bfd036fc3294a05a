#pragma once

// What starts a beat at different times in different places, from the whole mesh on rank 0.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kordis/activation/purkinje.hpp"
#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/io/detail/opencarp/results.hpp"
#include "kordis/io/detail/vtk/polydata.hpp"
#include "kordis/mesh/detail/point_tree.hpp"

namespace kordis::detail {

inline std::vector<double> const& coordinate_of(io::MeshData const& data, CasePlan const& plan,
                                                CaseMember const& user, char const* name) {
  auto const found = data.point_data.find(name);
  if (found != data.point_data.end() && found->second.components == 1) return found->second.values;
  throw InputError(text(user.name(), ": ", plan.mesh_name(), " has no array '", name,
                        "' at points; kordis-fibers makes it"));
}

/// Whether a field of the fibers has the value that it is given on its surface.
inline bool is_one(double field) { return field > 1 - 1e-6; }

inline PurkinjeTree grown_tree(io::MeshData const& data, CasePlan const& plan,
                               PurkinjeGrowth const& growth) {
  auto const array = [&](char const* name) -> auto const& {
    return coordinate_of(data, plan, plan.member("purkinje"), name);
  };
  Endocardia endocardia{{}, {}, array("apicobasal"), array("rotational_deg"), array("aha_segment")};
  auto const& left = array("phi_lv");
  auto const& right = array("phi_rv");
  for (auto const& face : boundary_faces(data.mesh)) {
    auto const is_on = [&](std::vector<double> const& field) {
      return std::all_of(face.begin(), face.end(), [&](auto v) { return is_one(field[v]); });
    };
    if (is_on(left)) endocardia.left.push_back(face);
    if (is_on(right)) endocardia.right.push_back(face);
  }
  return with_context(plan.member("purkinje").name(),
                      [&] { return grow_purkinje(data.mesh.points, endocardia, growth); });
}

inline PurkinjeTree tree_of(io::MeshData const& data, CasePlan const& plan,
                            cases::Purkinje const& given) {
  if (given.left_file.empty() && given.right_file.empty())
    return grown_tree(data, plan, given.growth);
  PurkinjeTree tree;
  auto const& mesh = plan.given.mesh;
  double const factor =
      mesh.file.empty() ? 1 : millimetres_per(unit_of_mesh(mesh.file, mesh.units));
  double const near_mm = 2 + mean_edge_length(data.mesh);
  for (bool const is_right : {false, true}) {
    Path const& file = is_right ? given.right_file : given.left_file;
    if (file.empty()) continue;
    auto lines = parse_polydata(read_named_text(file));
    for (auto& p : lines.points) p = point(factor * vec(p));
    with_context(file.string(), [&] {
      double const gap_mm =
          add_purkinje_lines(tree, is_right, lines.points, lines.segments, data.mesh.points);
      if (gap_mm > near_mm)
        throw InputError(text("a free end is ", gap_mm,
                              " mm from the mesh. The tree must have the mesh's pose and unit"));
    });
  }
  return tree;
}

/// When the tree alone stimulates each point: those around a junction at its time.
inline std::vector<double> junction_stimulus(PurkinjeTree const& tree, cases::Purkinje const& given,
                                             std::vector<Point> const& points) {
  auto const in_tree = purkinje_times(tree, given.conduction);
  std::vector<double> at_junction(points.size(), std::nan(""));
  for (auto const& [node, v] : tree.junctions)
    at_junction[v] = std::fmin(at_junction[v], in_tree[node] + given.conduction.into_muscle_ms);
  PointTree const junctions(points, [&](auto v) { return !std::isnan(at_junction[v]); });
  std::vector<double> times;
  times.reserve(points.size());
  for (auto const& p : points) {
    auto const hit = junctions.nearest(vec(p), given.junction_radius_mm);
    times.push_back(hit.point < 0 ? std::nan("") : at_junction[hit.point]);
  }
  return times;
}

/// From a mesh's "activation_ms", or from a number on each line.
inline std::vector<double> read_start_times(Path const& file, io::MeshData const& data) {
  auto const& points = data.mesh.points;
  std::vector<double> times;
  if (format_by_extension(file) == nullptr) {
    times = parse_carp_times(read_named_text(file));
    if (times.size() != points.size() && times.size() == data.point_numbers.size()) {
      auto const all = std::exchange(times, std::vector(points.size(), std::nan("")));
      for (std::size_t v = 0; v < all.size(); ++v) {
        if (data.point_numbers[v] >= 0) times[data.point_numbers[v]] = all[v];
      }
    }
  } else {
    auto maps = read_whole_in_millimetres(file, "", {});
    if (maps.point_data.count("activation_ms") == 0)
      throw InputError(file.string() + ": has no array 'activation_ms' at points");
    times = std::move(maps.point_data["activation_ms"].values);
    double const near_mm = mean_edge_length(data.mesh) / 10;
    for (std::size_t v = 0; v < points.size() && maps.mesh.points.size() == points.size(); ++v) {
      if (norm(vec(points[v]) - vec(maps.mesh.points[v])) > near_mm)
        throw InputError(
            text(file.string(), ": its point ", v, " is not the mesh's, at ", vec(points[v])));
    }
  }
  if (times.size() != points.size())
    throw InputError(text(file.string(), ": has ", times.size(), " times, and the mesh has ",
                          points.size(), " points before it is refined"));
  for (double& time_ms : times)
    time_ms = time_ms >= 0 && std::isfinite(time_ms) ? time_ms : std::nan("");
  return times;
}

/// The arrays that must follow the points until the run, as `CellLabels::arrays`.
inline NamedArrays timing_arrays(io::MeshData const& data, CasePlan const& plan,
                                 PurkinjeTree const& tree) {
  NamedArrays arrays;
  auto const& given = plan.given;
  for (std::size_t k = 0; k < plan.stimuli.size(); ++k) {
    auto const& name = plan.stimuli[k].delays;
    if (name.empty()) continue;
    if (k < given.stimuli.size()) {
      arrays[name].values = read_start_times(given.stimuli[k].times, data);
    } else if (given.purkinje) {
      arrays[name].values = junction_stimulus(tree, *given.purkinje, data.mesh.points);
    }
  }
  if (given.spiral && !given.spiral->phase_array.empty()) {
    auto const found = data.point_data.find(given.spiral->phase_array);
    plan.member("spiral.phase_array")
        .require(found != data.point_data.end() && found->second.components == 1,
                 "is no array of one number at each point of the mesh");
    // As labels, so that refining takes no mean across a jump of a whole turn.
    arrays["phase"] = {1, found->second.values, /*is_integer=*/true};
  }
  if (!plan.is_eikonal) return arrays;
  auto const keep = [&](char const* name, bool is_needed, char const* key) {
    if (is_needed || data.point_data.count(name) > 0)
      arrays[name].values = coordinate_of(data, plan, plan.member("eikonal") / key, name);
  };
  keep("phi_epi", given.eikonal.apd_by_depth_ms != 0, "apd_by_depth_ms");
  keep("apicobasal", given.eikonal.apd_by_height_ms != 0, "apd_by_height_ms");
  keep("phi_lv", given.eikonal.endocardium_mm_per_ms > 0, "endocardium_mm_per_ms");
  keep("phi_rv", given.eikonal.endocardium_mm_per_ms > 0, "endocardium_mm_per_ms");
  return arrays;
}

/// Collective.
inline PurkinjeTree broadcast(Communicator const& comm, PurkinjeTree const& tree) {
  return {broadcast(comm, tree.nodes), broadcast(comm, tree.branches),
          broadcast(comm, tree.junctions), broadcast(comm, tree.left_roots),
          broadcast(comm, tree.right_roots)};
}

}  // namespace kordis::detail
