"""Repeats the experiments of the five papers, and prints our figures beside theirs."""

import argparse
import json
import math
import os
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from drivers import Drivers, Summary
from results import table

CASES = Path(__file__).resolve().parents[2] / "examples" / "cases"


@dataclass
class Study:
    drivers: Drivers
    ranks: int
    full: bool
    heart: Path | None

    def coarse_heart(self) -> Path:
        """About 200,000 tets, so that two refinements give the poster's size."""
        if self.heart:
            return self.heart.resolve()
        self.drivers.run(1, "kordis-mesh", "make", "biventricle", "--size", 1.85, "-o", "heart.vtu")
        return Path("heart.vtu")

    def tissue(self, name: str, case: object, settings: dict[str, object], ranks: int) -> Summary:
        settings = settings | {"output.maps": "false", "output.pictures": "false"}
        sets = [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
        return self.drivers.run(ranks, name, case, "-o", "results", *sets)


def hardware(summary: Summary) -> str:
    device = summary["device"]
    if device == "host":
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        device = next((line.split(":")[1].strip() for line in lines if "model name" in line), "CPU")
    return f"Kordis, {summary['ranks']} x {device}"


def shown(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def hakonsen(study: Study) -> Iterator[str]:
    def row(name: str, tets: float, parts: list[float]) -> list[str]:
        total = sum(parts)
        shares = [f"{part / total:.1%}" for part in parts]
        return [name, shown(tets / 1e6), shown(total), shown(1e6 * total / tets), *shares]

    # The thesis' solves include their preconditioners. Its forming of systems is added to them.
    rows = [
        row(
            "Thesis, one core of an EPYC 7763", 255047053, [382.34, 4224.24, 7161.09, 279.35, 11.92]
        ),
        row("Thesis, one MI210", 255047053, [361.22, 4276.67, 367.24, 1.81, 9.92]),
    ]
    heart = study.coarse_heart()
    for times in range(4 if study.full else 3):
        arguments = [heart, "--refine", times, "-o", "fibers.xdmf"]
        run = study.drivers.run(study.ranks, "kordis-fibers", *arguments)
        seconds = run["seconds"]
        parts = [seconds["partition"], seconds["assemble"]]
        parts += [seconds["solver_setup"] + seconds["solve"], seconds["frames"]]
        rows.append(row(hardware(run), run["tets"], [*parts, seconds["compute"] - sum(parts)]))
    header = ["Håkonsen, Table 4.5", "M tets", "Seconds", "µs a tet", "Set-up", "Assemble"]
    yield table([*header, "Form and solve", "Gradient, projection and fiber", "Others"], rows)


HUSTAD_CASE = """
mesh = { file = "fibers.xdmf" }
tissue = { model = "tp06-epi", sigma_S_per_m = [0.1334177, 0.0176062] }
solver = { diffusion = "fv", dt_ms = 0.02, end_ms = 1000 }
stimulus = { apicobasal = [0, 0.1] }
"""


def hustad(study: Study) -> Iterator[str]:
    def row(name: str, cells: int, time_ms: float, seconds: float, triad: float) -> list[str]:
        rate = cells * time_ms / 0.02 / seconds
        figures = [cells / 1e6, time_ms, 1000 * seconds / time_ms, rate / 1e6, 520 * rate / 1e9]
        return [name, *map(shown, figures), f"{520 * rate / triad:.0%}"]

    drivers = study.drivers
    drivers.run(
        study.ranks, "kordis-fibers", study.coarse_heart(), "--refine", 2, "-o", "fibers.xdmf"
    )
    (drivers.scratch / "hustad.toml").write_text(HUSTAD_CASE, encoding="utf-8")
    short: dict[str, object] = {"solver.end_ms": 10, "solver.stability_check_steps": 100}
    run = study.tissue("kordis-monodomain", "hustad.toml", {} if study.full else short, study.ranks)
    # The triad runs on all ranks at once, as they share the machine's memory.
    arguments = ["--benchmark_filter=limits/triad", "--benchmark_format=csv"]
    lines = drivers.output_of(study.ranks, "kordis-benchmarks", *arguments).splitlines()
    column = (
        next(line for line in lines if line.startswith("name,"))
        .split(",")
        .index("items_per_second")
    )
    triad = sum(24 * float(line.split(",")[column]) for line in lines if "limits/triad" in line)
    seconds = run["seconds"]
    rows = [
        row("Poster, one V100", 11688851, 1000, 400.10, 887e9),
        row("Poster, 16 V100", 11688851, 1000, 28.16, 16 * 887e9),
        row(hardware(run), run["cells"], run["time_ms"], seconds["time_loop"], triad),
    ]
    header = ["Hustad et al., Table 1", "M cells", "ms run", "Seconds a beat", "M cell steps/s"]
    yield table([*header, "GB/s at 520 B", "Of the memory's rate"], rows)
    parts = ("cells", "diffusion", "halo_wait", "output")
    shares = ", ".join(f"{part} {seconds[part] / seconds['time_loop']:.0%}" for part in parts)
    yield f"Diffusion took {run['diffusion_substeps']} substep(s) in each step. Shares: {shares}.\n"


# Seconds of Tables 3 and 4: cells on the CPU and the GPU; diffusion on the CPU, and on the GPU with
# CSR and with ELLPACK.
ROCHA = {
    ("lr91", 16): [509.80, 3.86, 350.75, 236.28, 121.02],
    ("lr91", 32): [1728.64, 10.48, 1350.36, 689.38, 245.54],
    ("lr91", 64): [6776.98, 37.64, 5761.30, 2427.48, 648.78],
    ("tp06", 16): [8586.43, 130.30, 4338.50, 3029.73, 1607.76],
    ("tp06", 32): [34370.58, 463.38, 17834.58, 8984.83, 3217.05],
    ("tp06", 64): [136453.63, 1804.67, 77654.12, 31406.05, 8394.53],
}


def rocha(study: Study) -> Iterator[str]:
    cells, diffusion = [], []
    end_ms = 500 if study.full else 5
    for (model, side), theirs in ROCHA.items():
        settings: dict[str, object] = {"solver.end_ms": end_ms, "solver.precision": "float"}
        settings["solver.solves_in_float"] = "true"
        case = CASES / f"rocha-{side}mm-{model}.toml"
        runs = [
            study.tissue(
                "kordis-monodomain", case, settings | {"solver.linear_solver": solver}, study.ranks
            )
            for solver in ("pcg-csr", "pcg")
        ]
        csr, ellpack = (run["seconds"] for run in runs)
        ours = [ellpack["cells"], *(one["diffusion"] + one["halo_wait"] for one in (csr, ellpack))]
        ours = [seconds * 500 / end_ms for seconds in ours]
        name = f"{model}, {side} mm"
        cells.append([name, *map(shown, theirs[:2] + ours[:1])])
        diffusion.append([name, *map(shown, theirs[2:] + ours[1:])])
    cpu, gpu, here = "Paper, 4 cores of a Phenom 9950", "GTX 280", hardware(runs[0])
    yield table(["Rocha et al., Table 3: cells, s", cpu, gpu, here], cells)
    header = ["Table 4: diffusion, s", cpu, f"{gpu}, CSR", "ELLPACK", f"{here}, CSR", "ELLPACK"]
    yield table(header, diffusion)
    yield f"Ours are for 500 ms, scaled from {end_ms} ms.\n"
    yield "The step is 0.01 ms for lr91. For tp06 it is 0.02 ms here, and 0.001 ms in the paper.\n"


def yurtoglu(study: Study) -> Iterator[str]:
    sides = [64, 128, 256, 512] + [1024] * study.full
    chosen = f"--benchmark_filter=yurtoglu/(line|area/({'|'.join(map(str, sides))})/)"
    output = study.drivers.output_of(1, "kordis-benchmarks", chosen, "--benchmark_format=json")
    found = json.loads(output)["benchmarks"]
    runs = {tuple(run["name"].split("/")[1:4]): run for run in found}
    rows = []
    for side in sides:
        areas = [runs["area", str(side), f"genus-{genus}"] for genus in (1, 2, 3)]
        cells = [f"{shown(1000 * side**3 / run['best'])} ({run['error']:+.0e})" for run in areas]
        rows.append([f"{side}^3", *cells])
    yield table(["Yurtoglu: a torus' area, ms (error)", "Genus 1", "Genus 2", "Genus 3"], rows)
    rows = []
    sides = sorted({int(side) for kind, side, _ in runs if kind == "line"})
    for genus in (1, 4, 7):
        errors = [runs["line", str(side), f"genus-{genus}"]["rms_error"] for side in sides]
        fit = statistics.linear_regression([*map(math.log, sides)], [*map(math.log, errors)])
        rows.append([f"Genus {genus}", *(f"{error:.1e}" for error in errors), f"{-fit.slope:.2f}"])
    header = ["Where two spheres meet: RMS error of 250 poses", *(f"{side}^3" for side in sides)]
    yield table([*header, "Order"], rows)


LANGGUTH_CASE = """
tissue = { model = "calcium-healthy", sigma_S_per_m = 0.28 }
solver = { dt_ms = 0.05, diffusion = "fd" }
stimulus = { box_mm = [[0, 0, 0], [1e6, 1e6, 1e6]], duration_ms = 1, amplitude_A_per_F = 80 }
"""


def langguth(study: Study) -> Iterator[str]:
    rows = [
        ["Paper, two Ivy Bridge CPUs of 12 cores", "2,624", "6,152", ""],
        ["Paper, one Xeon Phi 31S1P", "1,792", "3,856", ""],
        ["Paper, both CPUs and three Phis", "8,000", "17,030", "96%"],
    ]
    (study.drivers.scratch / "langguth.toml").write_text(LANGGUTH_CASE, encoding="utf-8")
    side, end_ms = 20 if study.full else 4, 200
    alone = 0.0
    for ranks in sorted({study.ranks, *(2**k for k in range(study.ranks.bit_length()))}):
        box = [0.5 * (count - 1) for count in (side * ranks, side, side)]
        settings: dict[str, object] = {
            "mesh.box_mm": box,
            "mesh.spacing_mm": 0.5,
            "solver.end_ms": end_ms,
        }
        run = study.tissue("kordis-calcium", "langguth.toml", settings, ranks)
        rate = run["cell_steps_per_second"]
        alone = alone or rate
        rows.append(
            [hardware(run), f"{run['cells']:,}", shown(rate), f"{rate / ranks / alone:.0%}"]
        )
    yield table(["Langguth et al., Table I", "Cells", "Cell steps/s", "Of the parts' sum"], rows)
    one = study.drivers.run(1, "kordis-calcium", CASES / "calcium-healthy.toml", "-o", "cell")[
        "seconds"
    ]
    shares = (f"{part} {seconds / one['cells']:.0%}" for part, seconds in one["dyad_loop"].items())
    yield f"The dyad loop of one paced cell, as in Figure 4: {', '.join(shares)}.\n"


def main() -> None:
    papers = {paper.__name__: paper for paper in (hakonsen, hustad, rocha, yurtoglu, langguth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(papers), default=list(papers))
    parser.add_argument("--ranks", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--launcher", default="mpirun --oversubscribe -n", help="or: srun -n")
    parser.add_argument("--heart", type=Path, help="tagged ventricles of about 200,000 tets")
    parser.add_argument("--full", action="store_true", help="the papers' sizes, which take hours")
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory(dir=arguments.results) as scratch:
            drivers = Drivers(arguments.drivers.resolve(), arguments.launcher, Path(scratch))
            study = Study(drivers, arguments.ranks, arguments.full, arguments.heart)
            text = "\n".join(papers[name](study))
        (arguments.results / f"{name}.md").write_text(text, encoding="utf-8")
        print(text, flush=True)


if __name__ == "__main__":
    main()
