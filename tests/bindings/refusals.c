#include <kordis.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int status, int wanted, char const* words) {
  if (status == wanted && strstr(kordis_message(), words) != NULL) return;
  printf("wanted %d and '%s', but got %d and '%s'\n", wanted, words, status, kordis_message());
  ++failures;
}

static void refused(int status, char const* words) { expect(status, KORDIS_BAD_INPUT, words); }

int main(void) {
  double points[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, NAN};
  int32_t const tet[] = {0, 1, 2, 3};
  uint8_t const marks[] = {1, 1, 1, 1};
  double values[] = {1, 0, 0, 0};
  struct kordis_mesh* mesh = NULL;
  refused(kordis_mesh_create(points, 12, tet, 4, 4, 0, &mesh), "points must be finite");
  points[11] = 1;
  refused(kordis_mesh_create(points, 11, tet, 4, 4, 0, &mesh), "no rows of three");
  refused(kordis_mesh_create(NULL, 12, tet, 4, 4, 0, &mesh), "points is null");
  refused(kordis_mesh_create(points, 12, tet, 4, 0, 0, &mesh), "2, 3 or 4");
  refused(kordis_mesh_create(points, 12, tet, 4, 4, 1, &mesh), "element 1 uses point 0");
  refused(kordis_fibers(mesh, marks, 4, 60, -60, values, NULL, 3), "mesh is null");
  expect(kordis_mesh_create(points, 12, tet, 4, 4, 0, &mesh), KORDIS_OK, "");
  refused(kordis_fibers(mesh, marks, 3, 60, -60, values, NULL, 3), "'surfaces'");
  refused(kordis_fibers(mesh, marks, 4, 60, -60, values, NULL, 3), "epicardium has no points");
  refused(kordis_mesh_distribute(mesh, 0, NULL, NULL, 0), "MPI");

  struct kordis_tissue* tissue = NULL;
  refused(kordis_tissue_create(mesh, "none", 0.02, 0.1, 0.1, values, 3, &tissue), "tp06-epi");
  refused(kordis_tissue_create(mesh, "ms03", NAN, 0.1, 0.1, values, 3, &tissue), "step");
  refused(kordis_tissue_create(mesh, "ms03", 0.02, NAN, 0.1, values, 3, &tissue), "nan");
  refused(kordis_tissue_create(mesh, "ms03", 0.02, 0.1, 0.1, points, 6, &tissue), "2 rows for 1");
  expect(kordis_tissue_create(mesh, "lr91", 0.02, 0.1, 0.1, values, 3, &tissue), KORDIS_OK, "");
  kordis_mesh_destroy(mesh);
  refused(kordis_tissue_read(tissue, "V", values, 3), "4");
  refused(kordis_tissue_read(tissue, "colour", values, 4), "colour");
  refused(kordis_tissue_stimulate(tissue, marks, 4, 0, 2, NAN), "amplitude");
  expect(kordis_tissue_stimulate(tissue, marks, 4, 0, 2, 1e9), KORDIS_OK, "");
  expect(kordis_tissue_advance(tissue, 100), KORDIS_RUN_FAILED, "");

  struct kordis_cells* cells = NULL;
  expect(kordis_cells_create("lr91", 0.02, values, 4, &cells), KORDIS_OK, "");
  refused(kordis_cells_advance(cells, 1, values, NULL, 3), "3 values for 4 cells");
  values[2] = NAN;
  refused(kordis_cells_advance(cells, 1, values, NULL, 4), "after 2 good values");

  int64_t const sizes[] = {2, 2, 1};
  double const spacings[] = {1, 1, 1};
  struct kordis_shape shape;
  refused(kordis_measure_level_set(values, sizes, spacings, 0, &shape), "finite");

  /* Handles may outlive this, and one may never be destroyed. */
  kordis_finalize();
  kordis_cells_destroy(cells);
  return failures;
}
