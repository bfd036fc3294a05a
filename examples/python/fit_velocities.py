"""Fits the conduction velocities of a heart to a QRS complex, which here is a simulated one."""

import tempfile
from pathlib import Path

import kordis
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

LEADS = ("I", "II", "V1", "V2", "V3", "V4", "V5", "V6")
heart = kordis.fibers(kordis.make_mesh("biventricle", 3.5)).mesh


def qrs(
    velocities: NDArray[np.float64], body: dict[str, object], output: str | None = None
) -> NDArray[np.float64]:
    case = {
        "mesh": heart,
        "tissue": {"velocity_mm_per_ms": velocities},
        "purkinje": {"block": "left"},
        "solver": {"end_ms": 180},
        "ecg": {"intracellular_S_per_m": [0.1, 0.03], **body},
        "output": {"trace_interval_ms": 2, "pictures": False},
    }
    ecg = kordis.eikonal(case, output=output).ecg
    return np.concatenate([ecg[lead] for lead in LEADS])


with tempfile.TemporaryDirectory() as folder:
    # The first run solves for the lead fields, and the others read them.
    measured = qrs(np.array([0.62, 0.27]), {"torso": "generic", "torso_edge_mm": 15}, folder)
    measured += np.random.default_rng(1).normal(0, 0.01, measured.size)
    known: dict[str, object] = {"lead_fields": Path(folder) / "lead_fields.vtu"}
    fit = least_squares(
        lambda v: qrs(v, known) - measured, [0.5, 0.35], bounds=(0.1, 1.5), diff_step=1e-3
    )
print(f"along the fibers {fit.x[0]:.2f} mm/ms, and across them {fit.x[1]:.2f}")
