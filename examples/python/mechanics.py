"""Fibers and calcium for a mechanics code, which has its own mesh and its own time loop."""

import kordis
import numpy as np

# Any points in mm and tets from 0 will do. Kordis finds the surfaces by their shape.
own = kordis.make_mesh("ventricle", 5)
points, tets = own.points, own.elements

heart = kordis.fibers(kordis.Mesh(points, tets))
starts_ms = np.where(heart.mesh.point_data["phi_lv"] > 0.999, 0, np.nan)
fires_ms = kordis.Eikonal(heart.mesh, 0.6, 0.3).solve(starts_ms)

cells = kordis.Cells("tp06-endo", len(points), dt_ms=0.02)
for time_ms in range(80):
    cells.advance(50, stimulus=52.0 * (np.floor(fires_ms) == time_ms))
    calcium_uM = 1000 * cells.read("Cai")[tets].mean(axis=1)
    tension_kPa = 100 * calcium_uM**2 / (calcium_uM**2 + 0.8**2)
    stress_kPa = tension_kPa[:, None, None] * heart.fiber[:, :, None] * heart.fiber[:, None, :]
    # Solve for the deformation under this active stress here.
print(f"the mean active tension is {np.trace(stress_kPa.mean(axis=0)):.0f} kPa")
