/* Fibers and a beat in a slab of the caller's own tets. */

#include <kordis.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 11, points = side * side * side, tets = 6 * (side - 1) * (side - 1) * (side - 1) };

static double xyz[3 * points], fiber[3 * tets], activation[points];
static int32_t corners[4 * tets];
static uint8_t surfaces[points], paced[points];

static void check(int status) {
  if (status == KORDIS_OK) return;
  fprintf(stderr, "Kordis: %s\n", kordis_message());
  exit(status);
}

static void make_slab(void) {
  int const steps[] = {1, side, side * side};
  int32_t* next = corners;
  for (int v = 0; v < points; ++v) {
    int const at[] = {v % side, v / side % side, v / side / side};
    for (int d = 0; d < 3; ++d) xyz[3 * v + d] = 0.2 * at[d];
    surfaces[v] = (at[2] == 0 ? KORDIS_LV : 0) | (at[2] == side - 1 ? KORDIS_EPI : 0) |
                  (at[1] == 0 ? KORDIS_APEX : 0) | (at[1] == side - 1 ? KORDIS_BASE : 0);
    paced[v] = at[2] < 3;
    for (int k = 0; k < 6 && at[0] < side - 1 && at[1] < side - 1 && at[2] < side - 1; ++k) {
      *next++ = v;
      *next++ = v + steps[k / 2];
      *next++ = v + steps[k / 2] + steps[(k / 2 + 1 + k % 2) % 3];
      *next++ = v + steps[0] + steps[1] + steps[2];
    }
  }
}

int main(void) {
  make_slab();
  struct kordis_mesh* mesh = NULL;
  struct kordis_tissue* tissue = NULL;
  check(kordis_mesh_create(xyz, 3 * points, corners, 4 * tets, 4, 0, &mesh));
  check(kordis_fibers(mesh, surfaces, points, 60, -60, fiber, NULL, 3 * tets));
  check(kordis_tissue_create(mesh, "tp06-epi", 0.02, 0.3, 0.1, fiber, 3 * tets, &tissue));
  check(kordis_tissue_stimulate(tissue, paced, points, 0, 2, 80));
  check(kordis_tissue_advance(tissue, 500));
  check(kordis_tissue_read(tissue, "activation_ms", activation, points));
  kordis_tissue_destroy(tissue);
  kordis_mesh_destroy(mesh);
  kordis_finalize();

  printf("helix angle in the first tet: %.1f degrees\n", asin(fabs(fiber[1])) * 45 / atan(1));
  printf("the far side is activated at %.1f ms\n", activation[points - 1]);
  return 0;
}
