#pragma once

// The checks of a case's conduction system, spiral, playback and body.

#include "kordis/cases/monodomain/detail/plan.hpp"

namespace kordis::detail {

inline void validate_purkinje(MonodomainCase const& given, CaseMember const& at) {
  if (!given.purkinje) return;
  auto const& [left_file, right_file, conduction, growth, radius_mm] = *given.purkinje;
  at.require(!given.mesh.box_mm, "needs the mesh of a heart, and not a box");
  at.require(!has_protocol(given), "does not go with a protocol, which does all the pacing");
  (at / "junction_radius_mm").require_positive(radius_mm);
  (at / "conduction.velocity_mm_per_ms").require_positive(conduction.velocity_mm_per_ms);
  (at / "conduction.into_muscle_ms").require_not_negative(conduction.into_muscle_ms);
  (at / "conduction.from_muscle_ms").require_not_negative(conduction.from_muscle_ms);
  (at / "conduction.start_ms").require_not_negative(conduction.start_ms);
  (at / "growth.junction_spacing_mm").require_positive(growth.junction_spacing_mm);
  for (auto const& [key, height] : {std::pair("growth.highest_left", growth.highest_left),
                                    std::pair("growth.highest_right", growth.highest_right)})
    (at / key).require(height > 0 && height <= 1, "must be above 0 and at most 1");
}

inline void validate_eikonal(MonodomainCase::Eikonal const& eikonal, CaseMember const& at) {
  (at / "endocardium_mm_per_ms").require_not_negative(eikonal.endocardium_mm_per_ms);
  (at / "apd_by_depth_ms").require_finite(eikonal.apd_by_depth_ms);
  (at / "apd_by_height_ms").require_finite(eikonal.apd_by_height_ms);
  (at / "apd_by_activation").require_finite(eikonal.apd_by_activation);
}

inline void validate_spiral(MonodomainCase const& given, CaseMember const& at, bool is_eikonal) {
  if (!given.spiral) return;
  at.require(!has_protocol(given) && !is_eikonal,
             "goes with neither a protocol nor an eikonal run");
  (at / "shape.center_mm").require_finite(given.spiral->shape.center_mm);
  (at / "shape.axis").require(norm(vec(given.spiral->shape.axis)) > 0, "needs a direction");
  (at / "shape.wavelength_mm").require_not_negative(given.spiral->shape.wavelength_mm);
  (at / "phase_array")
      .require(given.spiral->phase_array.empty() ||
                   (!given.mesh.box_mm && !scheme_of(given).has(SchemeTraits::cells_are_tets)),
               "needs a mesh with that array, and fem-explicit or fem-cn");
}

inline void validate_playback(MonodomainCase const& given, CaseMember const& at) {
  auto const& output = given.output;
  if (!output.movie && !output.phase) return;
  (at / (output.movie ? "movie" : "phase"))
      .require(
          output.series_interval_ms && !has_maps_in_hdf5(given) && output.series_variables.empty(),
          "needs series_interval_ms, format = \"vtu\", and no series_variables");
  if (!output.phase) return;
  (at / "series_interval_ms")
      .require(output.series_interval_ms.value_or(0) <= 20, "must be at most 20 for phase");
  (at / "phase_delay_ms").require_positive(output.phase_delay_ms);
  (at / "phase_center_mV").require_finite(output.phase_center_mV);
  (at / "phase_reach_mm").require_positive(output.phase_reach_mm);
}

inline void validate_body(MonodomainCase const& given, CaseMember const& at) {
  auto const& ecg = given.ecg;
  (at / "torso")
      .require(!ecg.has_generic_torso || ecg.torso.empty(), "is either generic or a file");
  if (has_body(ecg))
    (at / (ecg.lead_fields.empty() ? "torso" : "lead_fields"))
        .require(!given.mesh.box_mm || !scheme_of(given).uses_grid(*given.mesh.box_mm),
                 "needs a scheme on tets");
  (at / "torso_edge_mm").require_positive(ecg.torso_edge_mm);
  (at / "organs").require(ecg.organs.empty() || !ecg.torso.empty(), "needs a torso from a file");
  for (auto const& [organ, sigma] : ecg.organs)
    require_positive(text((at / "organs").name(), ".", organ), sigma);
  for (double const sigma : ecg.intracellular_S_per_m.value_or(Point{1, 1, 1}))
    (at / "intracellular_S_per_m").require_positive(sigma);
  for (auto const& [name, pair] : ecg.bipolar)
    (at / "bipolar")
        .require(pair.size() == 2, text("has ", name, ", which must be two electrodes"));
  (at / "bipolar")
      .require(ecg.bipolar.empty() || has_body(ecg) || !given.electrodes.empty(),
               "needs electrodes");
}

}  // namespace kordis::detail
