#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kordis/core/detail/views.hpp"
#include "kordis/core/vec3.hpp"
#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/sparse/detail/sliced_ell.hpp"
#include "kordis/tissue/detail/activation.hpp"
#include "kordis/tissue/detail/explicit_operator.hpp"

namespace kordis::detail {

struct WeightedCell {
  std::int32_t cell;
  double weight;
};

/// Between values in a rank's own cells and values at the caller's local points. Collective.
template <class Exec>
class PointMap {
 public:
  using Vector = Array<double, Exec>;
  virtual ~PointMap() = default;
  virtual void to_points(Exec const& exec, Vector const& cells, Vector const& points) const = 0;
  virtual void from_points(Exec const& exec, Vector const& points, Vector const& cells) const = 0;
  /// The transpose of `to_points`. `points` has this rank's shares of some weights, and is spoilt.
  virtual void weights_in_cells(Exec const& exec, Vector const& points,
                                Vector const& cells) const = 0;
  /// For each of these local points, this rank's terms of the sum that `to_points` gives it.
  virtual std::vector<std::vector<WeightedCell>> terms(
      Exec const& exec, std::vector<std::int32_t> const& points) const = 0;
  virtual Partition const& partition() const = 0;
};

/// The cells that a scheme gives this rank. Those that other ranks need come first.
template <class Exec>
struct CellLayout {
  Communicator comm;
  std::int64_t border = 0;  ///< no other rank needs a cell from here on
  std::int64_t owned = 0;
  std::int64_t with_ghosts = 0;  ///< the length of a vector of voltages
  std::int64_t points = 0;       ///< the length of the caller's fields
  std::int64_t items = 0;        ///< the caller's points or tets, whichever the cells are
  std::int64_t global_cells = 0;
  std::int64_t global_entries = 0;
  Array<Vec3<double>, Exec> positions;
  Array<std::int64_t, Exec> global_ids;
  Array<std::int32_t, Exec> item_of_cell;
  std::shared_ptr<PointMap<Exec> const> map;
  HaloPlan halo;  ///< fills the ghosts of a vector of voltages
};

/// mass dV/dt = -K V, on one rank.
template <class Exec>
struct Discretisation {
  OwnedRows<Exec> stiffness;
  Array<double, Exec> mass;
  CellLayout<Exec> layout;

  /// Collective. Allocates what goes with `rows`, for the caller to fill.
  Discretisation(Exec const& exec, OwnedRows<Exec> rows, std::int64_t points)
      : stiffness(std::move(rows)) {
    auto const& shared = stiffness.halo.shared.indices;
    constexpr std::int64_t whole_packs = 32;
    std::int64_t const needed =
        shared.empty() ? 0 : *std::max_element(shared.begin(), shared.end()) + 1;
    layout.comm = stiffness.halo.comm;
    layout.halo = stiffness.halo;
    layout.owned = stiffness.rows();
    layout.border = std::min(layout.owned, (needed + whole_packs - 1) / whole_packs * whole_packs);
    layout.with_ghosts = stiffness.columns();
    layout.points = layout.items = points;
    layout.item_of_cell = stiffness.point_of_row;
    layout.global_cells = stiffness.global_rows;
    layout.global_entries =
        all_reduce(layout.comm, length(stiffness.matrix.values), Reduction::sum);
    layout.positions =
        uninitialized<Array<Vec3<double>, Exec>>(exec, "kordis::tissue::positions", layout.owned);
    layout.global_ids =
        uninitialized<Array<std::int64_t, Exec>>(exec, "kordis::tissue::global_ids", layout.owned);
    mass = uninitialized<Array<double, Exec>>(exec, "kordis::tissue::mass", layout.owned);
  }
};

template <class Exec, class Real>
class DiffusionScheme {
 public:
  using Voltages = Array<Real, Exec>;

  DiffusionScheme(Exec const& exec, Discretisation<Exec> const& space)
      : layout_(space.layout), halo_(owners_to_ghosts<Real>(exec, space.stiffness.halo)) {}
  virtual ~DiffusionScheme() = default;

  CellLayout<Exec> const& layout() const { return layout_; }
  virtual double stability_limit_ms() const = 0;
  /// After `prepare`. Not zero where current passes between two cells.
  virtual SlicedEll<Exec, Real> const& couplings() const = 0;
  /// Null for an implicit scheme.
  virtual ExplicitOperator<Exec, Real> const* explicit_operator() const { return nullptr; }

  /// Once, before any step; all steps then have this length.
  virtual void prepare(Exec const& exec, double dt_ms) = 0;

  /// One step, which `watch` sees the end of. It may swap `voltage` for another vector of the same
  /// length. `inner_work` may change the cells after the border, while those before it travel.
  template <class Work>
  void step(Exec const& exec, Voltages& voltage, ActivationWatch<Real> const& watch,
            Work const& inner_work) {
    halo_.start_beside(exec, voltage, inner_work);
    halo_.finish(exec, voltage, Overwrite{});
    diffuse(exec, voltage, watch);
  }

  void step(Exec const& exec, Voltages& voltage, ActivationWatch<Real> const& watch = {}) {
    halo_.run(exec, voltage);
    diffuse(exec, voltage, watch);
  }

  /// `voltage` has its ghosts.
  virtual void diffuse(Exec const& exec, Voltages& voltage, ActivationWatch<Real> const& watch) = 0;

  /// Collective. -K V in the owned cells.
  void sources(Exec const& exec, Voltages const& voltage, Array<double, Exec> const& out) const {
    halo_.run(exec, voltage);
    apply_stiffness(exec, voltage, out);
  }
  virtual void apply_stiffness(Exec const& exec, Voltages const& voltage,
                               Array<double, Exec> const& out) const = 0;

 protected:
  OneWayHalo<Real, Exec> const& halo() const { return halo_; }

 private:
  CellLayout<Exec> layout_;
  OneWayHalo<Real, Exec> halo_;
};

}  // namespace kordis::detail
