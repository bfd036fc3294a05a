"""Strong and weak scaling of kordis-fibers and kordis-monodomain over MPI ranks."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from drivers import Drivers
from results import table

CASE = """
mesh = { file = "fibers.vtu" }
tissue = { sigma_S_per_m = [0.3, 0.15] }
solver = { dt_ms = 0.01, end_ms = 3 }
stimulus = { apicobasal = [0, 0.2] }
"""


def rates(drivers: Drivers, ranks: int, edge_mm: float) -> dict[str, float]:
    (drivers.scratch / "case.toml").write_text(CASE, encoding="utf-8")
    mesh = drivers.run(
        1, "kordis-mesh", "make", "biventricle", "--size", edge_mm, "-o", "heart.vtu"
    )
    fibers = drivers.run(ranks, "kordis-fibers", "heart.vtu", "-o", "fibers.vtu")
    tissue = drivers.run(ranks, "kordis-monodomain", "case.toml", "-o", "results")
    return {
        "ranks": ranks,
        "tets": mesh["tets"],
        "fiber_tets_per_second": mesh["tets"] / fibers["seconds"]["compute"],
        "node_steps_per_second": tissue["node_steps_per_second"],
    }


def rows(kind: str, runs: list[dict[str, float]]) -> list[list[str]]:
    def cells(run: dict[str, float], key: str) -> list[str]:
        efficiency = run[key] / run["ranks"] / (runs[0][key] / runs[0]["ranks"])
        return [f"{run[key] / 1e6:.3g}", f"{efficiency:.0%}"]

    return [
        [
            kind,
            str(run["ranks"]),
            str(run["tets"]),
            *cells(run, "fiber_tets_per_second"),
            *cells(run, "node_steps_per_second"),
        ]
        for run in runs
    ]


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument(
        "--ranks", type=int, nargs="+", default=[2**k for k in range(cores.bit_length())]
    )
    parser.add_argument("--edge", type=float, default=0.9, help="in mm, on the fewest ranks")
    parser.add_argument("--launcher", default="mpirun --oversubscribe -n", help="or: srun -n")
    arguments = parser.parse_args()
    counts = sorted(arguments.ranks)
    with tempfile.TemporaryDirectory(dir=arguments.results) as scratch:
        drivers = Drivers(arguments.drivers.resolve(), arguments.launcher, Path(scratch))
        strong = [rates(drivers, ranks, arguments.edge) for ranks in counts]
        weak = strong[:1] + [
            rates(drivers, ranks, arguments.edge * (counts[0] / ranks) ** (1 / 3))
            for ranks in counts[1:]
        ]
    header = ["Scaling", "Ranks", "Tets", "Fibers, M tets/s", "Efficiency"]
    header += ["Tissue, M node steps/s", "Efficiency"]
    text = table(header, rows("strong", strong) + rows("weak", weak))
    (arguments.results / "scaling.md").write_text(text, encoding="utf-8")
    (arguments.results / "scaling.json").write_text(
        json.dumps({"strong": strong, "weak": weak}, indent=2), encoding="utf-8"
    )
    print(text, end="")


if __name__ == "__main__":
    main()
