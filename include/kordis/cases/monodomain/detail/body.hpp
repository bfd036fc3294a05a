#pragma once

// The torso of a case, and the fields of the electrodes on its skin.

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/detail/mesh_input.hpp"
#include "kordis/cases/detail/surface_choice.hpp"
#include "kordis/cases/mesh/detail/whole_volume.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cases/monodomain/options.hpp"
#include "kordis/ecg/generic_torso.hpp"
#include "kordis/ecg/torso.hpp"
#include "kordis/fem/interpolate.hpp"
#include "kordis/mesh/detail/triangle_tree.hpp"
#include "kordis/mesh/views.hpp"
#include "kordis/meshing/from_image.hpp"
#include "kordis/parallel/detail/group_graph.hpp"
#include "kordis/pictures/detail/anatomy.hpp"
#include "kordis/solvers/pcg.hpp"

namespace kordis::detail {

template <class Exec>
struct BulkConductivity {
  Array<double, Exec> in_tets;

  KORDIS_INLINE SymmetricTensor<double> operator()(std::int64_t e) const {
    return {in_tets(e), in_tets(e), in_tets(e), 0, 0, 0};
  }
};

/// Does the work of rank 0.
class BodyMaker {
 public:
  using Electrodes = std::vector<MonodomainCase::NamedPoint>;

  BodyMaker(CasePlan const& plan, cases::Reporter const& reporter)
      : plan_(plan), ecg_(plan.given.ecg), reporter_(reporter) {}

  /// `to_heart_mm` has each of the case's own electrodes' distance from the heart.
  template <class Exec>
  BodyFields solve(Exec const& exec, std::optional<Anatomy> const& anatomy, Bounds const& heart,
                   std::vector<double> const& to_heart_mm, LinearSolver<Exec> const& solver,
                   cases::Summary& summary) {
    ecg_.has_generic_torso ? make_generic(anatomy) : read_torso();
    take_electrodes(to_heart_mm);
    BodyFields fields;
    std::vector<Point> positions;
    for (auto const& one : on_skin_) {
      fields.names.push_back(one.name);
      positions.push_back(one.position_mm);
      summary["torso"]["electrodes_mm"][one.name] = one.position_mm;
    }
    summary["torso"]["tets"] = torso_.tets.size();
    auto const mesh = copy_to_views(exec, torso_);
    auto const solved =
        uninitialized<Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>>(
            exec, "kordis::cases::lead_fields", torso_.points.size(), positions.size());
    with_context(plan_.member("ecg.torso").name(), [&] {
      BulkConductivity<Exec> const sigma{
          to_device(exec, "kordis::cases::organs", conductivities())};
      solve_lead_fields(exec, mesh.points, mesh.tets, Partition(length(mesh.points)), sigma,
                        positions, solver, solved);
    });
    reporter_.note(text("solved for ", positions.size(), " lead fields in a torso of ",
                        torso_.tets.size(), " tets"));
    fields.mesh.points = std::move(torso_.points);
    for (auto const& tet : torso_.tets) {
      if (is_near(fields.mesh.points, tet, heart)) fields.mesh.tets.push_back(tet);
    }
    fields.values = to_host(exec, solved);
    keep_rows(fields.values, drop_unused_points(fields.mesh), positions.size());
    return fields;
  }

 private:
  static bool is_near(std::vector<Point> const& points, Tet const& tet, Bounds const& heart) {
    constexpr double margin_mm = 5;
    auto const box = bounds_of({points[tet[0]], points[tet[1]], points[tet[2]], points[tet[3]]});
    for (int d = 0; d < 3; ++d) {
      if (box.low[d] > heart.high[d] + margin_mm || box.high[d] < heart.low[d] - margin_mm)
        return false;
    }
    return true;
  }

  void make_generic(std::optional<Anatomy> const& anatomy) {
    auto const at = plan_.member("ecg.torso");
    if (!anatomy || !anatomy->to_right_ventricle)
      throw InputError(text(at.name(), ": the generic torso is placed by two ventricles, and ",
                            plan_.mesh_name(), " has no arrays of kordis-fibers that show them"));
    double const long_axis_mm = norm(anatomy->apex - anatomy->base);
    if (long_axis_mm < 60 || long_axis_mm > 140)
      reporter_.warning(text(at.name(), ": the generic torso is an adult's, and this heart is ",
                             long_axis_mm, " mm long, so the ECG's heights mean little"));
    auto made = with_context(at.name(), [&] {
      return make_generic_torso(
          {point(anatomy->apex), point(anatomy->base), point(*anatomy->to_right_ventricle)},
          ecg_.torso_edge_mm);
    });
    torso_ = std::move(made.mesh);
    for (std::size_t k = 0; k < made.electrodes.size(); ++k)
      on_skin_.push_back({torso_electrode_names[k], made.electrodes[k]});
  }

  void read_torso() {
    if (format_by_extension(with_mesh_extension(ecg_.torso)) != nullptr) {
      torso_ = read_whole_in_millimetres(ecg_.torso, "", reporter_).mesh;
      if (has_sheets(torso_))
        throw InputError(ecg_.torso.string() + ": a torso needs tets, and this is only a surface");
      return;
    }
    auto const image = load_image(ecg_.torso, {}, "", reporter_);
    ImageVolume const volume{image, ecg_.torso};
    volume.require_finite();
    MeshingOptions options{{}, ecg_.torso_edge_mm};
    for (auto const label : volume.labels()) {
      if (label != 0) options.labels.push_back(static_cast<int>(label));
    }
    torso_ = with_whole_volume(image, ecg_.torso, [&](auto const& labels) {
               return kordis::mesh_labels(image.grid, labels, options);
             }).mesh;
    for (auto const& [key, name] : image.names)
      torso_.volume_names[static_cast<int>(key.second)] = name;
    for (int const label : options.labels) torso_.volume_names.try_emplace(label);
  }

  /// Those that are nearer to the heart than to the skin are on a catheter.
  void take_electrodes(std::vector<double> const& to_heart_mm) {
    auto const faces = boundary_faces(torso_);
    TriangleTree const skin(torso_.points, faces);
    for (std::size_t k = 0; k < to_heart_mm.size(); ++k) {
      auto const& [name, position] = plan_.given.electrodes[k];
      auto const hit = skin.nearest(vec(position), HUGE_VAL);
      if (to_heart_mm[k] < hit.distance) continue;
      constexpr double most_mm = 30;
      if (hit.distance > most_mm) {
        throw InputError(text(plan_.member("electrodes")[k].name(), ": the electrode is ",
                              hit.distance, " mm from the torso's skin. Check its unit and axes"));
      }
      auto const wanted = lowercase(name);
      auto same = std::find_if(on_skin_.begin(), on_skin_.end(),
                               [&](auto const& one) { return lowercase(one.name) == wanted; });
      if (same == on_skin_.end()) same = on_skin_.insert(same, {name});
      same->position_mm = point(hit.place);
    }
  }

  std::vector<double> conductivities() const {
    std::set<int> const tags(torso_.tet_tags.begin(), torso_.tet_tags.end());
    std::map<int, double> by_tag;
    for (auto const& [organ, sigma] : ecg_.organs)
      by_tag[find_volumes(torso_.volume_names, tags, {organ})[0]] = sigma;
    std::vector<int> others;
    for (int const tag : tags) {
      if (by_tag.try_emplace(tag, ecg_.bath_S_per_m).second) others.push_back(tag);
    }
    if (!others.empty())
      reporter_.note(text("the torso has ", ecg_.bath_S_per_m, " S/m in the tags ", join(others)));
    std::vector<double> in_tets;
    in_tets.reserve(torso_.tets.size());
    for (int const tag : torso_.tet_tags) in_tets.push_back(by_tag[tag]);
    return in_tets;
  }

  CasePlan const& plan_;
  MonodomainCase::Ecg const& ecg_;
  cases::Reporter const& reporter_;
  TetMesh torso_;
  Electrodes on_skin_;
};

template <class Exec>
LinearSolver<Exec> body_solver(cases::Offerings<Exec> const& offered) {
  return offered.body_solver ? *offered.body_solver : pcg_solver<Exec>();
}

/// Collective. Gives the plan its `body` and all its `electrodes`. `heart` has this rank's points.
template <class Exec>
void settle_body(Exec const& exec, Communicator const& comm, CasePlan& plan,
                 std::vector<Point> const& heart, std::optional<Anatomy> const& anatomy,
                 LinearSolver<Exec> const& solver, cases::Reporter const& reporter,
                 cases::Summary& summary) {
  auto const& given = plan.given;
  std::vector<double> to_heart_mm;
  for (auto const& one : given.electrodes) {
    double least = HUGE_VAL;
    for (auto const& p : heart) least = std::min(least, norm(vec(p) - vec(one.position_mm)));
    to_heart_mm.push_back(all_reduce(comm, least, Reduction::min));
  }
  auto const bounds = bounds_on_all_ranks(comm, heart);
  auto& body = plan.body;
  bool const is_stored = !given.ecg.lead_fields.empty();
  on_root(comm, [&] {
    body =
        is_stored
            ? read_lead_fields(given.ecg.lead_fields)
            : BodyMaker(plan, reporter).solve(exec, anatomy, bounds, to_heart_mm, solver, summary);
  });
  body.mesh.points = broadcast(comm, body.mesh.points);
  body.mesh.tets = broadcast(comm, body.mesh.tets);
  body.values = broadcast(comm, body.values);
  body.names.resize(all_reduce(comm, body.names.size(), Reduction::max));
  plan.electrodes.clear();
  for (auto& name : body.names) plan.electrodes.push_back({name = broadcast(comm, name)});
  for (std::size_t k = 0; k < given.electrodes.size(); ++k) {
    auto const& one = given.electrodes[k];
    if (std::any_of(body.names.begin(), body.names.end(),
                    [&](auto const& name) { return lowercase(name) == lowercase(one.name); }))
      continue;
    constexpr double most_mm = 40;
    plan.member("electrodes")[k].require(
        !is_stored || to_heart_mm[k] < most_mm,
        "is far from the heart, and has no field in ecg.lead_fields");
    reporter.note(
        text("the electrode ", one.name, " is at the heart, and is read as in an infinite bath"));
    plan.electrodes.push_back(one);
  }
}

/// Collective. The weights (points, electrodes on the skin), from the heart's intracellular
/// stiffness.
template <class Exec>
Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space> body_weights(
    Exec const& exec, Communicator const& comm, CasePlan const& plan,
    Rows<double, 3, Exec> const& points, CsrMatrix<Exec> const& intracellular) {
  using Table = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  auto const& body = plan.body;
  std::size_t const count = body.names.size();
  auto const mesh = copy_to_views(exec, body.mesh);
  // The stiffness is that of the diffusivities, which the fields make up for.
  auto scaled = body.values;
  double const per_sigma = diffusivities(plan.tissue_with({1, 1, 1})).x;
  for (double& value : scaled) value /= per_sigma;
  auto const values = to_device(exec, "kordis::cases::lead_fields", scaled);
  Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space> const fields(
      device_pointer<Exec>(values), body.mesh.points.size(), count);
  auto const at_heart =
      uninitialized<Table>(exec, "kordis::cases::lead_fields", length(points), count);
  auto const outside =
      all_reduce(comm, interpolate_in_tets(exec, mesh.points, mesh.tets, fields, points, at_heart),
                 Reduction::sum);
  if (outside > 0) {
    throw InputError(text(
        plan.member(plan.given.ecg.lead_fields.empty() ? "ecg.torso" : "ecg.lead_fields").name(),
        ": ", outside,
        " points of the heart lie outside its tets. It must have the heart's axes and unit, and no "
        "hole for the heart"));
  }
  auto const weights =
      uninitialized<Table>(exec, "kordis::cases::lead_weights", length(points), count);
  for (std::size_t k = 0; k < count; ++k)
    lead_weights(exec, intracellular, Kokkos::subview(at_heart, Kokkos::ALL, k),
                 Kokkos::subview(weights, Kokkos::ALL, k));
  exec.fence();
  return weights;
}

}  // namespace kordis::detail
