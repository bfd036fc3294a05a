#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kordis/activation/purkinje.hpp"
#include "kordis/cells/options.hpp"
#include "kordis/io/mesh_data.hpp"
#include "kordis/study/inducibility.hpp"
#include "kordis/study/spiral.hpp"
#include "kordis/tissue/fem_crank_nicolson.hpp"
#include "kordis/tissue/monodomain.hpp"

namespace kordis::cases {

// These six are not nested in the case, as Clang could not then `emplace()` an optional of one.

/// The pacing of one cell, whose last state all then start from.
struct Prepace {
  int beats = 20;        ///< 0 for none
  double bcl_ms = 1000;  ///< the time between them
};

/// A kind of myocyte.
struct TissueCells {
  std::string model = "tp06-epi";            ///< a name in `Offerings::models`
  std::map<std::string, double> scale;       ///< factors on currents, by name
  std::map<std::string, double> parameters;  ///< of the model, by name
  std::filesystem::path initial_state;       ///< a saved state, or empty for the model's own
  std::optional<Prepace> prepace;            ///< from that state
};

/// How waves spread, along fiber, sheet and normal.
struct Conduction {
  Point sigma_S_per_m = TissueProperties{}.sigma_S_per_m;  ///< the conductivities
  /// If given, conductivities are tuned to these instead. Each is from 0.01 to 10.
  std::optional<Point> velocity_mm_per_ms;
};

/// How a modifier's strength varies: in a straight line from 0 to 1, and level beyond.
struct Grading {
  /// "x", "y" or "z" in mm, "distance" in mm from the place's `center_mm`, "wall_depth",
  /// "apicobasal", or the name of an array of the mesh.
  std::string by;
  double from = 0;  ///< the value at which the modifier does nothing
  double to = 1;    ///< the value at which it has its whole effect
};

/// A conduction system, which starts a sinus beat; see docs/activation.md.
struct Purkinje {
  /// The left bundle's tree, as lines in a VTK file. Without either file, the tree is grown.
  std::filesystem::path left_file;
  std::filesystem::path right_file;  ///< the right one's
  PurkinjeConduction conduction;     ///< its velocity, delays and blocks
  PurkinjeGrowth growth;             ///< its shape, if it is grown
  double junction_radius_mm = 2;  ///< in a monodomain run, of the tissue that a junction stimulates
};

/// Reentry from the first step; see docs/atria.md.
struct SpiralStart {
  Spiral shape;             ///< of the phase
  std::string phase_array;  ///< or else this array at the mesh's points, in radians
  double cycle_ms = 200;    ///< of the paced cell whose states the tissue takes
};

/// All that a run of tissue needs, as plain data. Fill it in, or get it from
/// `read_monodomain_case`, and give it to `run_monodomain_case`. The members have the names and
/// defaults of a case file's keys, and docs/case-file.md says more about each. A mesh and
/// `solver.end_ms` or a protocol are required. Positions are in mm.
struct MonodomainCase {
  /// A lower and an upper end.
  using Range = std::array<double, 2>;

  /// Exactly one of `box_mm`, `file` and `data`. A mesh has its directions in the arrays "fiber"
  /// and "sheet", in tets or at points.
  struct Mesh {
    std::optional<Point> box_mm;       ///< from the origin; sides of zero make a sheet or a line
    std::optional<double> spacing_mm;  ///< which a box needs
    std::filesystem::path file;        ///< of any format that `io::read_mesh` reads
    std::string units;  ///< of the file: "mm", "um", "cm" or "m"; empty for its format's usual one
    /// A mesh in memory, in mm. Only rank 0's is used, so the others may hold an empty one.
    std::optional<io::MeshData> data;
    int refine = 0;              ///< times to halve every edge
    std::optional<Point> fiber;  ///< one direction everywhere; in a box x, if not given
    std::optional<Point> sheet;  ///< the same; in a box level and across the fiber, if not given
    std::optional<double> fiber_turn_deg_per_mm;  ///< in a box, both turn about z with height
    bool weld = false;             ///< makes one point of those that a file or `data` has twice
    std::string tag_array = {};    ///< the file's array of tags, if its name is not a usual one
    std::string fiber_array = {};  ///< likewise
    std::string sheet_array = {};  ///< likewise
    double thickness_mm = 1;       ///< of its triangles
    double segment_area_mm2 = 1;   ///< across its segments
  };

  /// The tissue outside all regions.
  struct Tissue {
    TissueCells cells;                      ///< its myocytes
    Conduction conduction;                  ///< its conductivities or velocities
    double surface_to_volume_per_mm = 140;  ///< chi, also in the regions
    double capacitance_uF_per_cm2 = 1;      ///< C_m, also in the regions
  };

  /// A part of a heart.
  enum class Ventricle {
    both,  ///< all of it
    left,  ///< with the septum
    right  ///< the rest
  };

  /// Where all that is given holds; everywhere if nothing is. A box of tissue takes only the first
  /// three members. From `wall_depth` on they need the coordinates that kordis-fibers writes.
  struct Place {
    std::optional<Box> box_mm;                 ///< inside this box
    std::optional<Point> center_mm;            ///< inside the sphere around this
    double radius_mm = 0;                      ///< of that sphere
    std::vector<std::string> tags;             ///< in tets with one of these tags or names
    std::vector<std::string> surfaces;         ///< on a surface with one of these tags or names
    std::filesystem::path vertices;            ///< at the points that this file lists
    std::vector<std::int32_t> vertex_numbers;  ///< or at these, from 0 and before refinement
    std::optional<Range> wall_depth;           ///< 0 is the endocardia, and 1 the epicardium
    std::optional<Range> apicobasal;           ///< 0 is the apex, and 1 the base
    std::optional<Range> rotational_deg;       ///< may wrap round, as 330 to 30 does
    std::vector<int> aha_segments;             ///< in one of these, from 1 to 17
    Ventricle ventricle = Ventricle::both;     ///< in this one
    /// Where each of these arrays of the mesh, at points or in tets, is in its range.
    std::map<std::string, Range> ranges = {};
  };

  /// Tissue that differs. Where regions overlap, later ones win, but scar stays scar.
  struct Region {
    std::string name;  ///< for messages; empty for "region 1" and so on
    Place where;       ///< an element is judged at its centre
    /// Its own myocytes. They take nothing from `Tissue::cells`, so copy those to vary them.
    std::optional<TissueCells> cells;
    std::optional<Conduction> conduction;  ///< its own conductivities or velocities
    bool conducting = true;                ///< false makes scar
    double fibrosis = 0;          ///< the share of elements that become scar at random, from 0 to 1
    int fibrosis_seed = 0;        ///< of that pattern
    double fibrosis_size_mm = 0;  ///< above 0, whole cubes of this side go
  };

  /// A drug or a disease. It multiplies whatever cells and conductivities its place has, after
  /// tuning. Modifiers that overlap multiply.
  struct Modifier {
    std::string name;                     ///< for messages; empty for "modifier 1" and so on
    Place where;                          ///< everywhere, if nothing is given
    std::map<std::string, double> scale;  ///< factors on currents, by name
    Point sigma_scale = {1, 1, 1};  ///< factors on the conductivities along fiber, sheet and normal
    std::map<std::string, double> ic50;  ///< the dose that halves each current, by name
    std::map<std::string, double> hill;  ///< Hill coefficients for these; 1 if left out
    std::filesystem::path drug_table;    ///< or a file with the IC50s of drugs
    std::string drug;                    ///< the one to take from it
    std::optional<double> dose;          ///< in the unit of the IC50s, which need it
    std::optional<Grading> grade;        ///< or else it has its whole effect in all its place
  };

  /// Pacing at one site.
  struct Stimulus {
    std::string name;  ///< for the summary; empty for "stimulus 0" and so on
    Place where;       ///< which must be given, and cover a node
    Pulse pulse;       ///< or a train of them
    /// A file with a delay for each point: a run's activation.vtu, or a number on each line. The
    /// place may then be left out.
    std::filesystem::path times = {};
  };

  /// Where a protocol paces.
  struct Site {
    std::string name;  ///< for the results; empty for "site 1" and so on
    Place where;       ///< which must be given, and cover a node
  };

  /// An inducibility study, if it has sites or segments. It takes the place of the stimuli and of
  /// `solver.end_ms`, and needs an output folder that all ranks share; see docs/protocol.md.
  struct Protocol {
    std::vector<Site> sites;        ///< each is studied by itself
    std::vector<int> aha_segments;  ///< and so is the middle of each of these, on the endocardium
    double radius_mm = 3;           ///< of the electrode there
    Pulse pulse;                    ///< the train of S1; premature pulses have its shape
    Extrastimuli extrastimuli;      ///< S2 to S4
    double watch_ms = 2000;         ///< a trial ends so long after its last pulse, or when quiet
    int groups = 0;  ///< of ranks that run side by side; 0 for one a site, as far as the ranks go
    bool keep_checkpoints = true;  ///< or remove a site's once it is done
  };

  /// How the equations are solved.
  struct Solver {
    double end_ms = 0;             ///< required; at most 4e9 steps
    double dt_ms = 0.02;           ///< the time step
    bool stop_when_quiet = false;  ///< once the pulses are over and all cells have repolarised
    /// "fem-explicit", "fem-cn", "fv" or "fd". Empty is the first, or in a flat box the last.
    std::string diffusion;
    Splitting splitting = Splitting::godunov;          ///< of each step
    bool single_precision = false;                     ///< floats in place of doubles
    CellMethod cell_method = CellMethod::rush_larsen;  ///< of all cells
    bool lookup_tables = true;                         ///< as in `CellOptions`
    int max_diffusion_substeps = 100;                  ///< a step that needs more is refused
    MassMatrix mass = MassMatrix::consistent;          ///< which an explicit scheme takes as lumped
    std::string linear_solver = "pcg";                 ///< for "fem-cn"; see `Offerings::solver`
    double tolerance = 1e-6;                           ///< for "fem-cn", of the relative residual
    int max_iterations = 1000;                         ///< for "fem-cn"
    int stability_check_steps = 2000;                  ///< for "fv"; 0 skips the check
    std::vector<double> rank_shares;           ///< a relative size for each rank; empty for equal
    double activation_threshold_mV = 0;        ///< an upstroke rises through this
    double repolarisation_threshold_mV = -70;  ///< an action potential ends at this
    bool adaptive = false;  ///< takes steps of `dt_ms` only near a front or a stimulus
    double long_step_ms = MonodomainOptions{}.long_step_ms;  ///< and elsewhere these
    bool measures_rank_shares = false;  ///< in a trial at the start, in place of `rank_shares`
    bool solves_in_float = false;       ///< for "fem-cn", as `SolverOptions::single_precision`
  };

  /// A probe or an electrode.
  struct NamedPoint {
    std::string name;        ///< of its trace
    Point position_mm = {};  ///< a probe may be at most one element outside the tissue
  };

  /// The ECG.
  struct Ecg {
    double bath_S_per_m = 0.2;         ///< the conductivity around the tissue
    double electrode_radius_mm = 1;    ///< an electrode reads the mean potential in such a ball
    bool has_generic_torso = false;    ///< with its ten electrodes, in place of an infinite bath
    std::filesystem::path torso = {};  ///< or a mesh or an image of labels, around the heart
    double torso_edge_mm = 9;          ///< of the tets that are made for either
    std::map<std::string, double> organs =
        {};  ///< S/m by the torso's tags or names; others are bath
    std::filesystem::path lead_fields =
        {};  ///< of an earlier run, in place of solving in the torso
    /// The tissue's sigma_i along fiber, sheet and normal, in place of its real conductivities.
    std::optional<Point> intracellular_S_per_m = {};
    /// Leads that are one electrode's potential less another's, by their names.
    std::map<std::string, std::vector<std::string>> bipolar = {};
  };

  /// What only `run_eikonal_case` reads.
  struct Eikonal {
    /// Where the voltages come from.
    enum class Beat {
      stored,  ///< one action potential of each kind of cell, played at each point
      cells,   ///< a cell at each point
      none     ///< there are activation times alone
    };
    double endocardium_mm_per_ms = 0;  ///< of a fast layer on the endocardia, or 0 for none
    bool exact_sources = true;         ///< starts a stimulus of one node along straight rays
    Beat beat = Beat::stored;          ///< which
    /// Of stored beats: the epicardium's duration less the endocardium's.
    double apd_by_depth_ms = 0;
    double apd_by_height_ms = 0;  ///< and the base's less the apex's
    /// And the slope of the duration against the activation time in sinus rhythm.
    double apd_by_activation = 0;
  };

  /// What is recorded. Intervals are rounded to whole steps.
  struct Output {
    double trace_interval_ms = 0.5;            ///< for probes and the ECG
    std::vector<std::string> probe_variables;  ///< traced besides the voltage, such as "Cai"
    int max_upstrokes = 100;                   ///< kept for each node, at 16 bytes each
    std::optional<double>
        series_interval_ms;                 ///< writes a time series of the voltage to the folder
    std::optional<Range> series_window_ms;  ///< or else the whole run
    bool series_surface_only = false;       ///< leaves the inside out of the series
    bool maps = true;                       ///< writes activation.vtu or activation.xdmf
    bool pictures = true;                   ///< writes the pictures of the maps
    /// The files of the maps and the series.
    enum class Format {
      as_mesh,  ///< `xdmf` if the mesh's file is, and otherwise `vtu`
      vtu,      ///< rank 0 gathers them, and writes activation.vtu and raw frames
      xdmf      ///< all ranks write activation.xdmf and the frames, in HDF5; results have no maps
    };
    Format format = Format::as_mesh;  ///< which
    /// In the series besides the voltage, such as "Cai". With any, the frames are in HDF5.
    std::vector<std::string> series_variables = {};
    /// Also writes the mesh, the maps of times as .dat, and any series as vm.igb.
    bool opencarp = false;
    bool movie = false;          ///< writes movie.html, from the series
    bool phase = false;          ///< finds phase, its singularities and frequency, from the series
    double phase_delay_ms = 10;  ///< between the two voltages that give a phase
    double phase_center_mV = -50;  ///< about which they turn
    double phase_reach_mm = 8;     ///< how far a singularity may move between frames
  };

  /// Saved states, which go to the folder.
  struct Checkpoint {
    std::optional<double> interval_ms;  ///< replaces checkpoint.kordis this often, and at the end
    std::vector<double> times_ms;       ///< also keeps one at each of these
    std::filesystem::path from;         ///< branches from this one, with or without a folder
  };

  Mesh mesh;                               ///< where the tissue is
  Tissue tissue;                           ///< what it is made of
  std::vector<Region> regions;             ///< where it differs
  std::vector<Stimulus> stimuli;           ///< how it is paced
  Solver solver;                           ///< how it is run
  std::vector<NamedPoint> probes;          ///< where the voltage is traced
  std::vector<NamedPoint> electrodes;      ///< RA, LA, LL and V1 to V6 give the twelve leads
  Ecg ecg;                                 ///< for the electrodes
  Output output;                           ///< what is recorded
  Checkpoint checkpoint;                   ///< when the state is saved
  std::vector<Modifier> modifiers = {};    ///< drugs and disease
  Protocol protocol = {};                  ///< an inducibility study
  std::optional<Purkinje> purkinje = {};   ///< a conduction system
  Eikonal eikonal = {};                    ///< for an eikonal run
  std::optional<SpiralStart> spiral = {};  ///< in place of resting tissue
};

}  // namespace kordis::cases
