"""Gain and error of adaptive steps and of the corrected mass. Needs numpy and meshio.

Usage: python3 benchmarks/tissue/adaptive.py build/bin [slab] [ventricle] [reentry] [mass]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import meshio
import numpy as np

CASES = Path(__file__).resolve().parents[2] / "examples" / "cases"
DRIVERS = Path(sys.argv[1]).resolve()
FIXED = {"solver.dt_ms": 0.02, "solver.adaptive": "false", "output.pictures": "false"}
ADAPTIVE = FIXED | {"solver.adaptive": "true"}


def run(case: str, folder: Path, settings: dict[str, Any], ranks: int = 1) -> dict[str, Any]:
    command = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    command += [str(DRIVERS / "kordis-monodomain"), str(CASES / case), "-o", str(folder), "--quiet"]
    for key, value in settings.items():
        command += ["--set", f"{key}={value}"]
    subprocess.run(command, check=True)
    return json.loads((folder / "summary.json").read_bytes())


def compare(case: str, scratch: Path, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Runs both ways, into the folders `fixed` and `adaptive`."""
    fixed = run(case, scratch / "fixed", FIXED | settings)
    adaptive = run(case, scratch / "adaptive", ADAPTIVE | settings)
    slow, fast = fixed["seconds"]["time_loop"], adaptive["seconds"]["time_loop"]
    print(f"{case}, {settings}: {fixed['cells']} nodes, edges of {fixed['mean_edge_mm']:.2f} mm")
    print(f"  {slow:.1f} s and {fast:.1f} s: {slow / fast:.1f} times")
    return [fixed, adaptive]


def compare_maps(scratch: Path) -> None:
    a, b = (meshio.read(scratch / way / "activation.vtu") for way in ("fixed", "adaptive"))
    for name in ("activation_ms", "apd_ms"):
        print(f"  {name}: within {np.max(np.abs(a.point_data[name] - b.point_data[name])):.2g}")


def slab(scratch: Path) -> None:
    for model in ("tp06-epi", "ord-endo-tissue"):
        compare("niederer.toml", scratch, {"solver.end_ms": 1000, "tissue.model": model})
        compare_maps(scratch)


def ventricle(scratch: Path) -> None:
    heart, fibers = scratch / "heart.vtu", scratch / "fibers.vtu"
    make = ["make", "biventricle", "--scale", "0.25", "--size", "0.4", "--quiet", "-o", heart]
    subprocess.run([DRIVERS / "kordis-mesh", *make], check=True)
    subprocess.run([DRIVERS / "kordis-fibers", heart, "--quiet", "-o", fibers], check=True)
    settings = {
        "mesh.file": fibers,
        "solver.end_ms": 800,
        "solver.stop_when_quiet": "false",
        "solver.mass": "lumped",
        "solver.precision": "double",
        "probes.endocardium": [5.5, 0, -6],
        "probes.epicardium": [7.5, 0, -6],
    }
    # Those of Niederer's conductivities, and those of the example.
    for velocities in ([0.6, 0.25], [0.7, 0.55]):
        settings["tissue.velocity_mm_per_ms"] = velocities
        _, one = compare("ecg.toml", scratch, settings)
        compare_maps(scratch)
        a, b = (
            np.loadtxt(scratch / way / "ecg.csv", delimiter=",", skiprows=1)[:, 1:]
            for way in ("fixed", "adaptive")
        )
        print(f"  ECG: within {np.max(np.abs(a - b) / np.abs(a).max(axis=0)):.2%} of a lead's peak")
        two = run("ecg.toml", scratch / "two", ADAPTIVE | settings, ranks=2)
        print(f"  two ranks: {one['seconds']['time_loop'] / two['seconds']['time_loop']:.2f} times")


def reentry(scratch: Path) -> None:
    for s2_ms in (330, 345, 360, 400, 450):
        for summary in compare("reentry.toml", scratch, {"stimulus.s2_ms": s2_ms}):
            print("  " + summary["verdict"]["words"])


def mass(scratch: Path) -> None:
    """The reference is extrapolated, at second order, from the two finest lumped runs."""

    def nine_points(spacing_mm: float, kind: str, way: dict[str, Any]) -> tuple[np.ndarray, float]:
        settings = {"mesh.spacing_mm": spacing_mm, "solver.mass": kind, "solver.end_ms": 60}
        summary = run("niederer.toml", scratch / "mass", way | settings | {"output.maps": "false"})
        times = [probe["activation_ms"] for probe in summary["probes"].values()]
        return np.array(times), summary["seconds"]["time_loop"]

    runs = {
        (spacing, kind, way is ADAPTIVE): nine_points(spacing, kind, way)
        for spacing, kind, way in [
            (0.2, "lumped", FIXED),
            (0.2, "corrected", FIXED),
            (0.15, "corrected", ADAPTIVE),
            (0.1, "corrected", ADAPTIVE),
            (0.1, "lumped", FIXED),
            (0.075, "lumped", FIXED),
            (0.0625, "lumped", FIXED),
        ]
    }
    coarse, fine = runs[0.1, "lumped", False][0], runs[0.0625, "lumped", False][0]
    reference = fine + (fine - coarse) / ((0.1 / 0.0625) ** 2 - 1)
    print("reference, ms:", reference.round(2))
    for (spacing, kind, adaptive), (times, seconds) in runs.items():
        error = np.abs(times - reference).max()
        print(
            f"  {spacing} mm, {kind}{', adaptive' if adaptive else ''}: {seconds:.1f} s; largest "
            f"error {error:.2f} ms, {error / reference.max():.1%} of the last activation; {times}"
        )


def main() -> None:
    parts = {part.__name__: part for part in (slab, ventricle, reentry, mass)}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
