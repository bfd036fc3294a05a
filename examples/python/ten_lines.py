"""From a patient's mesh to fibers and a paced beat. Usage: ten_lines.py MESH"""

import sys

import kordis

heart = kordis.fibers(kordis.read_mesh(sys.argv[1]))
case = {
    "mesh": heart.mesh,
    "tissue": {"model": "tp06-epi", "sigma_S_per_m": [2.0, 1.0]},
    "solver": {"end_ms": 200, "adaptive": True},
    "stimulus": {"apicobasal": [0, 0.1]},
}
beat = kordis.monodomain(case)
print(f"the last node fires at {beat.summary['last_activation_ms']:.1f} ms")
