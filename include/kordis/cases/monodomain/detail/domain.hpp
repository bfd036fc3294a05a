#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/labels.hpp"
#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/ecg/lead_field.hpp"
#include "kordis/io/detail/xdmf/series.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/parallel/scatter_plan.hpp"
#include "kordis/tissue/probes.hpp"

namespace kordis::detail {

/// Collective. Moves rows between rank 0, which has `rows` of them, and ranks that hold these.
template <class Ids>
ScatterPlan scatter_plan_of(Communicator const& comm, Ids const& ids, std::int64_t rows) {
  std::vector<std::vector<std::int32_t>> to_root(comm.size());
  to_root[0].assign(ids.begin(), ids.end());
  return {comm, all_to_all(comm, std::move(to_root)),
          static_cast<std::size_t>(comm.rank() == 0 ? rows : 0)};
}

/// Where a case's tissue is: on tets that rank 0 reads and scatters, or on a grid built in place.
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
  /// From local points to the whole domain's, on rank 0.
  virtual std::vector<double> gather(std::vector<double> local) const = 0;

  // On any rank.

  virtual Partition const& partition() const = 0;
  CellLabels const& labels() const { return labels_; }
  /// With the real conductivities. Once only, after `diffusion`, and if the case has electrodes.
  virtual LeadField take_lead_field() = 0;

  // On rank 0.

  virtual cases::Summary summary() const = 0;
  /// Tells meshes apart, and has the count of the whole domain's "cells".
  virtual cases::Summary signature() const = 0;
  virtual SeriesMesh series_mesh(bool surface_only) const = 0;
  /// The mesh for the maps. Once only, as it gives it up.
  virtual io::MeshData take_mesh() = 0;
  virtual void write(Path const& vtu, io::MeshData const& maps) const = 0;
  virtual void draw(Path const& folder, io::MeshData const& maps, double time_ms) const = 0;

 protected:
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
};

}  // namespace kordis::detail
