#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/parallel/detail/collectives.hpp"
#include "kordis/potential/detail/layer.hpp"
#include "kordis/potential/detail/nodes.hpp"
#include "kordis/potential/gmres.hpp"

namespace kordis::detail {

/// The discrete system of a `LaplaceProblem`, which documents the members.
template <class Exec>
class LaplaceSystem {
  using Layer = LayerFor<Exec>;

 public:
  template <class Body>
  LaplaceSystem(Exec const& exec, VoxelGrid const& grid, Body const& body, bool is_interior,
                Communicator comm)
      : comm_(std::move(comm)), lattice_(make_lattice(grid, body.samples, 1)) {
    auto const packed = pack_body(exec, lattice_, body);
    found_ = find_faces(exec, lattice_, packed, is_interior ? 1 : 0);
    faces_ = to_device(exec, "kordis::potential::faces", found_.faces);
    place_nodes(exec, packed.bits, body);
    layer_.is_interior = is_interior;
    layer_.dimensions = lattice_.dimensions;
    layer_.nearest = lattice_.shortest_step() / 2;
    layer_.sorted_by = lattice_.dual[lattice_.dimensions - 1];
    layer_.reach = 3 * lattice_.longest_step();
    for (int d = 0; d < lattice_.dimensions; ++d) {
      layer_.extent += 2.0 * packed.bounds.size(d) * norm(lattice_.step[d]);
      layer_.step[d] = lattice_.step[d];
    }
    store_nodes(exec);
    store_holes(exec);
  }

  std::vector<Point> nodes() const {
    std::vector<Point> points;
    points.reserve(nodes_.size());
    for (auto const& node : nodes_) points.push_back(point(node.position));
    return points;
  }

  std::vector<std::array<std::array<int, 3>, 2>> node_voxels() const {
    std::vector<std::array<std::array<int, 3>, 2>> pairs(nodes_.size());
    for (std::size_t n = 0; n < pairs.size(); ++n) {
      auto const& face = found_.faces[n];
      for (int d = 0; d < 3; ++d) {
        pairs[n][0][lattice_.view_axis[d]] = face.low.at[d];
        pairs[n][1][lattice_.view_axis[d]] = face.low.moved(face.axis, 1).at[d];
      }
    }
    return pairs;
  }

  SolveReport solve(Exec const& exec, std::vector<double> const& values,
                    MatrixFreeSolver const& solver) {
    if (values.size() != nodes_.size()) {
      throw InputError(text("there are ", values.size(), " values for ", nodes_.size(), " nodes"));
    }
    if (!std::isfinite(inner(values, values))) {
      throw InputError("a boundary value is not finite, or is too large");
    }
    std::vector<double> density;
    auto const report = solver.solve([&](std::vector<double> const& x) { return product(exec, x); },
                                     values, density);
    store_density(exec, density);
    if (layer_.panels == nullptr) {
      fit_slopes(exec,
                 {device_pointer<Exec>(crossings_), layer_.count, layer_.sorted_by, layer_.reach},
                 density_row(), slopes_);
    }
    is_solved_ = true;
    return report;
  }

  template <class Points, class Values>
  void evaluate(Exec const& exec, Points const& points, Values const& values) const {
    static_assert(
        usable_views<Exec, 2, Points> && usable_views<Exec, 1, Values>,
        "points and values must be views of rank 2 and 1 that the execution space can reach");
    if (!is_solved_) throw InputError("call solve before evaluate");
    require_shape("points", points, length(values), 3);
    layer_at_points(exec, layer_, slopes_, points, values);
  }

  Layer const& layer() const { return layer_; }
  Array<Vec3d, Exec> const& slopes() const { return slopes_; }

 private:
  template <class View>
  void place_nodes(Exec const& exec, BitGrid const& bits, LevelSetBody<View> const& body) {
    crossings_ = crossing_nodes(exec, lattice_, level_surface<Exec>(lattice_, bits, body), faces_);
    nodes_ = to_host(exec, crossings_);
  }

  template <class View>
  void place_nodes(Exec const& /*exec*/, BitGrid const& /*bits*/, VoxelMask<View> const& /*body*/) {
    nodes_ = face_centres(lattice_, found_.faces);
    layer_.panels = device_pointer<Exec>(faces_);
  }

  double* density_row() const {
    return device_pointer<Exec>(rows_) + Layer::density_row * layer_.padded;
  }

  void store_nodes(Exec const& exec) {
    constexpr int width = Layer::Real::width;
    auto const count = layer_.count = static_cast<std::int64_t>(nodes_.size());
    auto const padded = layer_.padded = (count + width - 1) / width * width;
    double const scale = (layer_.is_interior ? 1 : -1) / (2 * pi * (layer_.dimensions - 1));
    std::vector<double> rows(Layer::rows * padded);
    for (std::int64_t j = 0; j < padded; ++j) {
      auto const& node = nodes_[std::min(j, count - 1)];
      for (int d = 0; d < 3; ++d) {
        rows[(Layer::position_rows + d) * padded + j] = node.position[d];
        rows[(Layer::area_rows + d) * padded + j] =
            j < count ? scale * node.area * node.normal[d] : 0;
      }
    }
    rows_ = to_device(exec, "kordis::potential::layer", rows);
    layer_.data = device_pointer<Exec>(rows_);
    slopes_ = zeros<decltype(slopes_)>(exec, "kordis::potential::slopes", count);
    values_ = zeros<decltype(values_)>(exec, "kordis::potential::values", count);
  }

  /// Adds each node's area, times `term`, to the sum of its hole.
  template <class Term>
  std::vector<double> over_holes(Term const& term) const {
    std::vector<double> sums(found_.deepest.size());
    for (std::size_t n = 0; n < nodes_.size(); ++n) {
      int const hole = found_.faces[n].hole;
      if (hole >= 0) sums[hole] += nodes_[n].area * term(n, hole);
    }
    return sums;
  }

  void store_holes(Exec const& exec) {
    auto const centre = [&](std::size_t hole) { return lattice_.position(found_.deepest[hole]); };
    hole_areas_ = over_holes([](std::size_t, int) { return 1.0; });
    auto const radii = over_holes([&](std::size_t n, int hole) {
      return norm(nodes_[n].position - centre(hole)) / hole_areas_[hole];
    });
    std::vector<HoleSource> holes;
    for (std::size_t k = 0; k < radii.size(); ++k) {
      holes.push_back({centre(k), std::max(layer_.nearest, radii[k])});
    }
    holes_ = to_device(exec, "kordis::potential::holes", holes);
    strengths_ = to_device(exec, "kordis::potential::strengths", hole_areas_);
    layer_.holes = device_pointer<Exec>(holes_);
    layer_.strengths = device_pointer<Exec>(strengths_);
    layer_.hole_count = static_cast<int>(holes.size());
  }

  /// A source's strength is the mean density around its hole.
  void store_density(Exec const& exec, std::vector<double> const& density) {
    auto const means =
        over_holes([&](std::size_t n, int hole) { return density[n] / hole_areas_[hole]; });
    upload(exec, means, device_pointer<Exec>(strengths_));
    upload(exec, density, density_row());
  }

  static void upload(Exec const& exec, std::vector<double> const& values, double* to) {
    double const* const from = values.data();  // host
    copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec, from, to, values.size());
  }

  std::vector<double> product(Exec const& exec, std::vector<double> const& density) {
    store_density(exec, density);
    layer_at_nodes(exec, layer_, layer_.count * comm_.rank() / comm_.size(),
                   layer_.count * (comm_.rank() + 1) / comm_.size(), values_);
    auto values = to_host(exec, values_);
    auto const count = static_cast<int>(values.size());
    comm_.transport().all_reduce(values.data(), count, Reduction::sum);  // host
    return values;
  }

  Communicator comm_;
  Lattice lattice_;
  FacesAndHoles found_;
  std::vector<SurfaceNode> nodes_;
  std::vector<double> hole_areas_;
  Layer layer_{};
  Array<CrossedFace, Exec> faces_;
  Array<SurfaceNode, Exec> crossings_;  ///< the nodes of a level set
  Array<double, Exec> rows_;
  Array<double, Exec> values_;  ///< zero at other ranks' nodes
  Array<double, Exec> strengths_;
  Array<HoleSource, Exec> holes_;
  Array<Vec3d, Exec> slopes_;
  bool is_solved_ = false;
};

}  // namespace kordis::detail
