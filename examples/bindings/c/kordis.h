/* Kordis for C: fibers, cells, tissue and shapes, on the caller's arrays.
 *
 * Lengths are in mm, times in ms and voltages in mV. An array of rows is stored row after row, and
 * its `count` is that of its numbers. No call keeps a pointer to an array. One thread may call at a
 * time. On a distributed mesh, all ranks must make each call on it and on its tissue. */
#ifndef KORDIS_H
#define KORDIS_H

#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

/* What each call returns. After a failure, kordis_message says why. */
enum { KORDIS_OK = 0, KORDIS_RUN_FAILED = 1, KORDIS_BAD_INPUT = 2 };

/* Flags for the points of a ventricle, which combine with `|`. */
enum { KORDIS_BASE = 1, KORDIS_EPI = 2, KORDIS_LV = 4, KORDIS_RV = 8, KORDIS_APEX = 16 };

struct kordis_mesh;
struct kordis_cells;
struct kordis_tissue;

/* The volume in mm^3, the area in mm^2 and the centroid of a body. */
struct kordis_shape {
  double volume;
  double area;
  double centroid[3];
};

/* The reason for this thread's last failure. It lasts until the next one. */
char const* kordis_message(void);

/* Ends Kokkos once all handles are destroyed, unless the caller started it. Call it last, and
 * before MPI_Finalize. Nothing need be called first. */
void kordis_finalize(void);

/* Copies a mesh. Each element has 4, 3 or 2 `corners`, whose numbers start at `first_index`. */
int kordis_mesh_create(double const* points, int64_t point_count, int32_t const* elements,
                       int64_t element_count, int corners, int first_index,
                       struct kordis_mesh** mesh);

/* Makes it one rank's part of a larger mesh, in which each element is on one rank. `comm` is what
 * MPI_Comm_c2f gives. Each point has a global id, and a rank that owns it, on which all agree. */
int kordis_mesh_distribute(struct kordis_mesh* mesh, int comm, int64_t const* global_ids,
                           int32_t const* owners, int64_t count);

/* Like the others of its kind, it ignores a null pointer. */
void kordis_mesh_destroy(struct kordis_mesh* mesh);

/* Rule-based fibers in tets, from the `surfaces` flags of each point and the helix angles in
 * degrees. It writes three numbers for each tet to `fiber`, and to `sheet` unless that is null. */
int kordis_fibers(struct kordis_mesh const* mesh, uint8_t const* surfaces, int64_t surface_count,
                  double alpha_endo, double alpha_epi, double* fiber, double* sheet, int64_t count);

/* Makes `count` uncoupled cells of a model such as "tp06-epi", and writes their first `voltage`. */
int kordis_cells_create(char const* model, double dt, double* voltage, int64_t count,
                        struct kordis_cells** cells);

/* Takes `steps` steps, and updates `voltage`. `stimulus` is in A/F for each cell, or null. */
int kordis_cells_advance(struct kordis_cells* cells, int64_t steps, double* voltage,
                         double const* stimulus, int64_t count);

/* Writes a variable of each cell, such as "Cai" in mM. */
int kordis_cells_read(struct kordis_cells const* cells, char const* variable, double* out,
                      int64_t count);

void kordis_cells_destroy(struct kordis_cells* cells);

/* Monodomain tissue with explicit finite elements. `fiber` has three numbers for each element, or
 * three for all. The conductivities along and across it are in S/m. The mesh need not outlive it.
 */
int kordis_tissue_create(struct kordis_mesh const* mesh, char const* model, double dt,
                         double sigma_along, double sigma_across, double const* fiber,
                         int64_t count, struct kordis_tissue** tissue);

/* Adds a pulse in A/F at the points whose `marks` are not 0. */
int kordis_tissue_stimulate(struct kordis_tissue* tissue, uint8_t const* marks, int64_t count,
                            double start, double duration, double amplitude);

int kordis_tissue_advance(struct kordis_tissue* tissue, int64_t steps);

/* Writes "V", a variable of the cells, "activation_ms" or "repolarisation_ms" at each point. A time
 * is NaN until it has come. */
int kordis_tissue_read(struct kordis_tissue const* tissue, char const* variable, double* out,
                       int64_t count);

void kordis_tissue_destroy(struct kordis_tissue* tissue);

/* Measures the voxels that are not 0. The first of the three `sizes` and `spacings` is along x,
 * which runs fastest in memory. The first voxel's centre is the origin. */
int kordis_measure_mask(uint8_t const* mask, int64_t const* sizes, double const* spacings,
                        struct kordis_shape* shape);

/* The same for the part of a smooth field that is below `level`. */
int kordis_measure_level_set(double const* samples, int64_t const* sizes, double const* spacings,
                             double level, struct kordis_shape* shape);

#ifdef __cplusplus
}
#endif

#endif
