#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/ecg/lead_field.hpp"
#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/xdmf/series.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/tissue/probes.hpp"

namespace kordis::detail {

/// Where a case's tissue is: on tets that the ranks share, or on a grid built in place.
template <class Exec>
class TissueDomain {
 public:
  /// Writes `lead_field` for an electrode at this place.
  using LeadField =
      std::function<void(Point const&, LeadFieldOptions const&, Array<double, Exec> const&)>;

  virtual ~TissueDomain() = default;

  // Collective.

  /// Tunes one of the plan's conductions where it holds. Only before `diffusion`.
  virtual TunedConductivities tune(int conduction, ChosenCells<Exec> const& cells,
                                   TuningOptions const& options) const = 0;
  /// Once only, as it gives up the directions. The global ids of its cells are their numbers in the
  /// whole mesh. The first argument's type is the precision.
  virtual Diffusion<Exec, double> diffusion(double, SchemeOptions<Exec> const& options) = 0;
  virtual Diffusion<Exec, float> diffusion(float, SchemeOptions<Exec> const& options) = 0;
  virtual void add_probe(Probes<Exec>& probes, Point const& position) const = 0;
  /// For a probe that `add_probe` took to be outside.
  virtual bool has_scar_at(Point const& /*position*/) const { return false; }
  virtual SeriesMesh series_mesh(bool surface_only) const = 0;
  /// The mesh for the maps, of which each rank has a part.
  virtual XdmfGrid xdmf_grid() const = 0;
  /// The same, whole on rank 0.
  virtual io::MeshData whole_mesh() const = 0;
  /// From maps at local points. Rank 0 gets only their surface.
  virtual void draw(Path const& folder, NamedArrays const& maps, double time_ms) const = 0;

  /// From local points to the whole domain's, on rank 0.
  std::vector<double> gather(std::vector<double> const& local) const {
    return Slabs::on_root(partition().communicator(), points())
        .store(partition().global_ids(), local);
  }
  /// From local points to those that each rank wants.
  template <class T>
  std::vector<T> gather(std::vector<T> const& local, Ids const& wanted) const {
    return Slabs::even(partition().communicator(), points())
        .move(partition().global_ids(), local, wanted);
  }

  // On any rank.

  virtual Partition const& partition() const = 0;
  CellLabels const& labels() const { return labels_; }
  /// With the real conductivities. Once only, after `diffusion`, and if the case has electrodes.
  virtual LeadField take_lead_field() = 0;
  /// Collective, and before that. The weights of the electrodes of the plan's body.
  virtual Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space> weights_in_body()
      const {
    return {};
  }

  /// Of the whole domain.
  virtual std::int64_t points() const = 0;
  cases::Summary const& summary() const { return summary_; }
  /// Tells meshes apart, and has the count of the whole domain's "cells".
  cases::Summary const& signature() const { return signature_; }
  /// On rank 0, with what `whole_mesh` gave.
  virtual void write(Path const& vtu, io::MeshData const& maps) const = 0;

 protected:
  /// Collective. The maps that have pictures, at the points that each rank wants.
  NamedArrays pictured(NamedArrays const& maps, Ids const& wanted) const {
    NamedArrays shown;
    for (char const* name : {"activation_ms", "apd_ms", "V_mV", "last_activation_ms"}) {
      if (maps.count(name) > 0) shown[name].values = gather(maps.at(name).values, wanted);
    }
    return shown;
  }

  static TunedConductivities tune_box(Exec const& exec, Communicator const& comm,
                                      CasePlan const& plan, int conduction,
                                      ChosenCells<Exec> const& cells,
                                      TuningOptions const& options) {
    auto box = plan.box();
    box.fiber_turn_deg_per_mm = plan.given.mesh.fiber_turn_deg_per_mm.value_or(0);
    return tune_velocities(exec, comm, box, cells.model, cells.options,
                           plan.conductions[conduction].given(), options);
  }

  CellLabels labels_;
  cases::Summary summary_;
  cases::Summary signature_;
};

}  // namespace kordis::detail
