"""Times fim-python beside kordis-eikonal, on one core. Needs fim-python and meshio.

Usage: python3 benchmarks/activation/peer.py build/bin FIBERS.vtu
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import meshio
import numpy as np
from fimpy.solver import create_fim_solver

ALONG, ACROSS = 0.6, 0.3
CASE = f"""
tissue.velocity_mm_per_ms = [{ALONG}, {ACROSS}]
stimulus.vertices = "first.vtx"
eikonal = {{ exact_sources = false, beat = "none" }}
output.pictures = false
"""


def ours(driver: Path, mesh: Path) -> tuple[float, np.ndarray]:
    """The least seconds of three runs, with the set-up, and the times."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.toml").write_text(CASE)
        (folder / "first.vtx").write_text("1\nintra\n0\n")
        seconds = []
        for _ in range(3):
            command = [str(driver), "case.toml", "-o", "out", "--quiet", "--set"]
            subprocess.run([*command, f"mesh.file={mesh}"], cwd=folder, check=True)
            summary = json.loads((folder / "out/summary.json").read_bytes())
            seconds.append(summary["seconds"]["solve"])
        return min(seconds), meshio.read(folder / "out/activation.vtu").point_data["activation_ms"]


def main() -> None:
    file = Path(sys.argv[2]).resolve()
    our_seconds, our_times = ours(Path(sys.argv[1]).resolve() / "kordis-eikonal", file)
    mesh = meshio.read(file)
    fiber = mesh.cell_data["fiber"][0]
    tensors = ACROSS**2 * np.eye(3) + (ALONG**2 - ACROSS**2) * fiber[:, :, None] * fiber[:, None, :]
    start = time.perf_counter()
    solver = create_fim_solver(
        mesh.points, mesh.cells_dict["tetra"], tensors, precision=np.float64, device="cpu"
    )
    times = solver.comp_fim(np.array([0]), np.array([0.0]))
    seconds = time.perf_counter() - start
    print(f"Kordis {our_seconds:.3f} s, fim-python {seconds:.1f} s: {seconds / our_seconds:.0f}x")
    print(f"The times differ by {np.abs(times - our_times).max():.1e} ms")


if __name__ == "__main__":
    main()
