#pragma once

#include "kordis/cases/monodomain/case.hpp"

namespace kordis::detail {

/// The names of a struct's members, in their order. Checkpoints hold them, and messages show them.
template <class T>
inline constexpr char const* member_names = "";
template <>
inline constexpr char const* member_names<cases::MonodomainCase> =
    "mesh tissue regions stimuli solver probes electrodes ecg output checkpoint modifiers protocol "
    "purkinje eikonal spiral";
template <>
inline constexpr char const* member_names<cases::SpiralStart> = "shape phase_array cycle_ms";
template <>
inline constexpr char const* member_names<Spiral> = "center_mm axis wavelength_mm";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Protocol> =
    "sites aha_segments radius_mm pulse extrastimuli watch_ms groups keep_checkpoints";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Site> = "name where";
template <>
inline constexpr char const* member_names<Extrastimuli> =
    "count longest_ms shortest_ms decrement_ms";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Mesh> =
    "box_mm spacing_mm file units data refine fiber sheet fiber_turn_deg_per_mm weld tag_array "
    "fiber_array sheet_array thickness_mm segment_area_mm2";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Tissue> =
    "cells conduction surface_to_volume_per_mm capacitance_uF_per_cm2";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Place> =
    "box_mm center_mm radius_mm tags surfaces vertices vertex_numbers wall_depth apicobasal "
    "rotational_deg aha_segments ventricle ranges";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Region> =
    "name where cells conduction conducting fibrosis fibrosis_seed fibrosis_size_mm";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Modifier> =
    "name where scale sigma_scale ic50 hill drug_table drug dose grade";
template <>
inline constexpr char const* member_names<cases::Grading> = "by from to";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Stimulus> =
    "name where pulse times";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Solver> =
    "end_ms dt_ms stop_when_quiet diffusion splitting precision cell_method lookup_tables "
    "max_diffusion_substeps mass linear_solver tolerance max_iterations stability_check_steps "
    "rank_shares activation_threshold_mV repolarisation_threshold_mV adaptive long_step_ms "
    "measures_rank_shares solves_in_float";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Ecg> =
    "bath_S_per_m electrode_radius_mm has_generic_torso torso torso_edge_mm organs lead_fields "
    "intracellular_S_per_m bipolar";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Eikonal> =
    "endocardium_mm_per_ms exact_sources beat apd_by_depth_ms apd_by_height_ms apd_by_activation";
template <>
inline constexpr char const* member_names<cases::Purkinje> =
    "left_file right_file conduction growth junction_radius_mm";
template <>
inline constexpr char const* member_names<PurkinjeConduction> =
    "velocity_mm_per_ms into_muscle_ms from_muscle_ms start_ms block";
template <>
inline constexpr char const* member_names<PurkinjeGrowth> =
    "fascicles junction_spacing_mm highest_left highest_right";
template <>
inline constexpr char const* member_names<PurkinjeGrowth::Fascicle> =
    "side apicobasal rotational_deg length_mm";
template <>
inline constexpr char const* member_names<cases::MonodomainCase::Output> =
    "trace_interval_ms probe_variables max_upstrokes series_interval_ms series_window_ms "
    "series_surface_only maps pictures format series_variables opencarp movie phase phase_delay_ms "
    "phase_center_mV phase_reach_mm";
template <>
inline constexpr char const* member_names<cases::TissueCells> =
    "model scale parameters initial_state prepace";
template <>
inline constexpr char const* member_names<cases::Prepace> = "beats bcl_ms";
template <>
inline constexpr char const* member_names<cases::Conduction> = "sigma_S_per_m velocity_mm_per_ms";
template <>
inline constexpr char const* member_names<Pulse> =
    "start_ms duration_ms amplitude_A_per_F voltage_mV intervals_ms";
template <>
inline constexpr char const* member_names<Box> = "low high";
template <>
inline constexpr char const* member_names<Vec3<double>> = "x y z";
template <>
inline constexpr char const* member_names<io::MeshData> =
    "mesh point_data cell_data notes point_numbers tissue_points";
template <>
inline constexpr char const* member_names<io::DataArray> = "components values is_integer";
template <>
inline constexpr char const* member_names<TetMesh> = "points tets tet_tags volume_names surfaces";
template <>
inline constexpr char const* member_names<Surface> = "name triangles";

}  // namespace kordis::detail
