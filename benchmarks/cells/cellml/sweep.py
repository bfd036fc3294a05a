"""Compares one beat of every CellML file in a folder with Myokit's CVODES.

kordis-cell runs each file with no option for the generator, and its summary is what is compared.
Myokit needs SUNDIALS. Its beats and the compiled models stay in the work folder for the next sweep.
"""

import argparse
import json
import math
import os
import pickle
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import myokit
import myokit.formats
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "examples/cellml"))

from kordis_cellml import beats, reader, roles
from kordis_cellml.numeric import Array

PULSE_START_MS = 10
PACED_MS = 1010
SPONTANEOUS_MS = 4000
BOUNDS = {"apd90_ms": 0.01, "peak_cai_mM": 0.03}


class Cvodes:
    """The file as Myokit reads it, with a pulse in ms and A/F in the place of its own."""

    def __init__(self, path: Path, duration: float, amplitude: float) -> None:
        source = reader.read(path)
        voltage, calcium = roles.find_voltage(source, None), roles.find_calcium(source, None)
        stimulus = roles.VoltageEquation(source, voltage).find_stimulus(None)
        model = myokit.formats.importer("cellml").model(str(path))
        v = model.get(voltage.name)
        self._ms = float(myokit.Unit.conversion_factor(model.time().unit(), "ms"))
        self._columns = {model.time().qname(): self._ms}
        for variable, unit in ((voltage, "mV"), (calcium, "mM")):
            if variable is not None:
                factor = myokit.Unit.conversion_factor(variable.unit, unit)
                self._columns[variable.name] = float(factor)

        pace = v.parent().add_variable_allow_renaming("pace")
        pace.set_rhs(0)
        if stimulus is None:
            v.set_rhs(myokit.Plus(v.rhs(), myokit.Name(pace)))
        else:
            model.get(stimulus.name).set_rhs(myokit.Name(pace))
        slopes = []
        for level in (0, 1):
            pace.set_rhs(level)
            slopes.append(v.rhs().eval() * self._columns[voltage.name] / self._ms)
        pace.set_binding("pace")
        protocol = myokit.Protocol()
        protocol.schedule(
            amplitude / (slopes[1] - slopes[0]), PULSE_START_MS / self._ms, duration / self._ms
        )
        self._simulation = myokit.Simulation(model, protocol)

    def trace(self, end_ms: float) -> Array:
        self._simulation.reset()
        self._simulation.set_tolerance(1e-10, 1e-10)
        log = self._simulation.run(
            end_ms / self._ms, log=list(self._columns), log_interval=0.005 / self._ms
        )
        columns = [np.array(log[name]) * unit for name, unit in self._columns.items()]
        return np.column_stack([*columns, 0 * columns[0]][:3])

    def seconds(self, end_ms: float, tolerance: float) -> float:
        self._simulation.set_tolerance(tolerance, tolerance)
        times = []
        for _ in range(3):
            self._simulation.reset()
            start = time.process_time()
            self._simulation.run(end_ms / self._ms, log=myokit.LOG_NONE)
            times.append(time.process_time() - start)
        return min(times)


def reference(path: Path, work: Path, pulse: tuple[float, float], end_ms: float) -> Any:  # noqa: ANN401
    """CVODES' beat, and its CPU seconds at tolerances of 1e-6."""
    kept = work / path.stem / f"cvodes-{pulse[0]:g}-{pulse[1]:g}-{end_ms:g}.pickle"
    if not kept.exists():
        solver = Cvodes(path, *pulse)
        beat = (beats.paced_beat if pulse[1] else beats.spontaneous_beat)(solver.trace(end_ms))
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(pickle.dumps((beat, solver.seconds(end_ms, 1e-6))))
    return pickle.loads(kept.read_bytes())


class Driver:
    """kordis-cell with one model."""

    def __init__(self, path: Path, options: argparse.Namespace) -> None:
        self._work: Path = options.work
        self._command = [options.driver, "--model", path, "--precision", options.precision]
        self.warnings: set[str] = set()

    def summary(self, *words: object) -> Any:  # noqa: ANN401
        file = self._work / "summary.json"
        result = subprocess.run(
            [str(word) for word in (*self._command, "--summary", file, *words)],
            env=os.environ | {"KORDIS_CACHE_DIR": str(self._work / "cache")},
            capture_output=True,
            text=True,
            check=True,
        )
        self.warnings.update(re.findall(r"warning: (?:.*\.cellml: )?(.*)", result.stderr))
        return json.loads(file.read_text())

    def traced_beat(self, dt_ms: float, end_ms: float) -> beats.Beat:
        """For a response that is too low to have an APD in the summary."""
        file = self._work / "trace.csv"
        self.summary("--dt", dt_ms, "--sample", dt_ms, "--bcl", end_ms, "-o", file)
        return beats.paced_beat(np.loadtxt(file, delimiter=",", skiprows=1, usecols=(0, 1, 1)))

    def seconds(self, cells: int, end_ms: float) -> float:
        """Of CPU time for a cell's beat at 0.02 ms. A difference leaves out the start."""
        table = self._work / "population.csv"
        table.write_text("name\n" + "".join(f"cell{k}\n" for k in range(cells)))
        words = ("--population", table, "-o", self._work / "cells.csv", "--dt", 0.02)
        times = []
        for count in (1, 6):
            start = sum(os.times()[2:4])
            self.summary(*words, "--bcl", end_ms, "--beats", count)
            times.append(sum(os.times()[2:4]) - start)
        return (times[1] - times[0]) / 5 / cells


def compare(path: Path, driver: Driver, options: argparse.Namespace) -> tuple[bool, list[str]]:
    """Whether the model is within the bounds, and its row of the table."""
    stated = driver.summary("--describe")
    pulse = stated["stimulus_duration_ms"], stated["stimulus_amplitude_A_per_F"]
    end_ms = PACED_MS if pulse[1] else SPONTANEOUS_MS
    right, seconds = reference(path, options.work, pulse, end_ms)
    if right.apd90_ms is None:
        end_ms *= 3
        right, seconds = reference(path, options.work, pulse, end_ms)
    expected = {"apd90_ms": right.apd90_ms or math.nan}
    if right.peak_calcium > 0:
        expected["peak_cai_mM"] = right.peak_calcium
    row = [f"step {stated['longest_step_ms']:.3g} ms", f"APD90 {expected['apd90_ms']:.2f} ms"]
    # The summary has a pacemaker's last whole beat, so its run ends soon after the one compared.
    run_ms = end_ms if pulse[1] else 1.02 * right.recovered_ms
    is_right = True
    for dt_ms in options.steps:
        found = driver.summary("--dt", dt_ms, "--bcl", run_ms)
        if pulse[1] and not right.is_action_potential:
            found["apd90_ms"] = driver.traced_beat(dt_ms, run_ms).apd90_ms
        errors = {name: (found[name] or math.nan) / value - 1 for name, value in expected.items()}
        is_right &= all(abs(error) <= BOUNDS[name] for name, error in errors.items())
        row.append(f"at {dt_ms} ms: " + ", ".join(f"{n} {e:+.2%}" for n, e in errors.items()))
    if options.cells:
        ours = driver.seconds(options.cells, end_ms)
        row.append(f"a cell's beat takes {1e3 * ours:.1f} ms, and with CVODES {1e3 * seconds:.1f}")
    return is_right, row + sorted(driver.warnings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="kordis-cell")
    parser.add_argument("models", type=Path, help="a folder of .cellml files")
    parser.add_argument("work", type=Path, help="a folder for compiled models and references")
    parser.add_argument("--only", default="", help="a regular expression for the files' names")
    parser.add_argument("--steps", type=float, nargs="+", default=[0.01, 0.02], metavar="MS")
    parser.add_argument("--precision", choices=["double", "float"], default="double")
    parser.add_argument("--cells", type=int, help="also time a population of this size")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)
    counts = dict.fromkeys(["right", "WRONG", "refused"], 0)
    for path in sorted(options.models.glob("*.cellml")):
        if not re.search(options.only, path.stem):
            continue
        try:
            is_right, row = compare(path, Driver(path, options), options)
            verdict = "right" if is_right else "WRONG"
        except subprocess.CalledProcessError as error:
            verdict = "refused" if error.returncode == 2 else "WRONG"
            row = error.stderr.splitlines()
        counts[verdict] += 1
        print(f"{path.stem}: {verdict}; " + "; ".join(row), flush=True)
    print(", ".join(f"{count} {verdict.lower()}" for verdict, count in counts.items()))
    return 1 if counts["WRONG"] else 0


if __name__ == "__main__":
    sys.exit(main())
