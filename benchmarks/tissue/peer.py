"""Times Finitewave beside kordis-monodomain on Niederer's slab, on one core. Needs finitewave.

Usage: python3 benchmarks/tissue/peer.py build/bin
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import finitewave as fw
import numpy as np

CASE = Path(__file__).resolve().parents[2] / "examples/cases/niederer.toml"
NODES = (101, 36, 16)
DT_MS, STEPS = 0.02, 300


def ours(driver: Path, scheme: str) -> float:
    """The seconds of the time loop."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(driver), str(CASE), "-o", folder, "--quiet"]
        for setting in (f"diffusion={scheme}", f"dt_ms={DT_MS}", f"end_ms={DT_MS * STEPS}"):
            command += ["--set", f"solver.{setting}"]
        subprocess.run(command, check=True)
        summary = json.loads((Path(folder) / "summary.json").read_bytes())
        return float(summary["seconds"]["time_loop"])


def theirs() -> float:
    """The seconds of as many steps, after a run that compiles."""
    shape = [n + 2 for n in NODES]  # Its outermost nodes are no tissue.
    model = fw.TenTusscherPanfilov2006()
    model.dt, model.dr, model.t_max, model.prog_bar = DT_MS, 0.2, 2 * DT_MS, False
    model.cardiac_tissue = fw.CardiacTissue(shape)
    model.cardiac_tissue.fibers = np.zeros([*shape, 3])
    model.cardiac_tissue.fibers[..., 0] = 1
    model.stim_sequence = fw.StimSequence()
    model.stim_sequence.add_stim(fw.StimVoltageCoord(0, 20, 1, 9, 1, 9, 1, 9))
    model.run(num_of_threads=1)
    first, model.t_max = model.step, DT_MS * (STEPS + 2)
    start = time.perf_counter()
    model.run(initialize=False, num_of_threads=1)
    return float((time.perf_counter() - start) * STEPS / (model.step - first))


def main() -> None:
    millions = np.prod(NODES) * STEPS / 1e6
    peer = min(theirs() for _ in range(2))
    print(f"Finitewave: {millions / peer:.2f} M node steps/s")
    for scheme in ("fd", "fem-explicit"):
        seconds = min(ours(Path(sys.argv[1]) / "kordis-monodomain", scheme) for _ in range(3))
        print(f"{scheme}: {millions / seconds:.1f} M node steps/s, {peer / seconds:.1f}x")


if __name__ == "__main__":
    main()
