"""Compares one beat of every CellML file in a folder with Myokit's CVODES.

Each file is generated with no option, compiled with beat.cpp, and stepped by `CellStepper`.
Myokit needs SUNDIALS. Its beats are kept in the work folder, and used again.
"""

import argparse
import os
import pickle
import re
import shlex
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import myokit
import myokit.formats
import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.insert(0, str(ROOT / "examples/cellml"))

from kordis_cellml import beats, reader, roles  # noqa: E402
from kordis_cellml.numeric import Array  # noqa: E402

PULSE_START_MS = 10
PACED_MS = 1010
SPONTANEOUS_MS = 4000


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


def measured(trace: Array, amplitude: float) -> beats.Beat | None:
    return beats.paced_beat(trace) if amplitude else beats.spontaneous_beat(trace)


def reference(path: Path, folder: Path, pulse: tuple[float, float], end_ms: float) -> Any:  # noqa: ANN401
    """CVODES' beat, and its CPU seconds at tolerances of 1e-6."""
    kept = folder / f"cvodes-{pulse[0]:g}-{pulse[1]:g}-{end_ms:g}.pickle"
    if not kept.exists():
        solver = Cvodes(path, *pulse)
        beat = measured(solver.trace(end_ms), pulse[1])
        kept.write_bytes(pickle.dumps((beat, solver.seconds(end_ms, 1e-6))))
    return pickle.loads(kept.read_bytes())


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=-1).stdout


def compare(path: Path, options: argparse.Namespace) -> bool | None:
    """Prints one row. Returns whether the model is within the bounds, or None if it is refused."""
    folder = options.work / path.stem
    folder.mkdir(parents=True, exist_ok=True)
    header, program, trace_file = folder / "Model.hpp", folder / "beat", folder / "trace"
    start = sum(os.times()[2:4])
    generator = [sys.executable, ROOT / "examples/cellml/kordis-cellml", "--name", "Model"]
    result = subprocess.run([*generator, "-o", header, path], capture_output=True, text=True)
    if result.returncode != 0:
        print(f"{path.stem}: refused: {result.stderr.splitlines()[-1][:200]}")
        return None if result.returncode == 2 else False
    row = [f"{sum(os.times()[2:4]) - start:.1f} s to generate"]
    stated = dict(re.findall(r"constexpr \w+ (\w+) = (.*);", header.read_text()))
    if options.real == "float" and stated["needs_double"] == "true":
        print(f"{path.stem}: refused: it needs double")
        return None
    pulse = float(stated["stimulus_duration_ms"]), float(stated["stimulus_amplitude_A_per_F"])
    end_ms = PACED_MS if pulse[1] else SPONTANEOUS_MS
    right, seconds = reference(path, folder, pulse, end_ms)
    if right.apd90_ms is None:
        end_ms *= 3
        right, seconds = reference(path, folder, pulse, end_ms)
    row += [
        f"step {float(stated['longest_step_ms']):.3g} ms",
        f"APD90 {right.apd90_ms or 0:.2f} ms",
    ]
    output(
        *shlex.split(options.compiler),
        *(f"-DREAL={options.real}", f"-I{ROOT / 'include'}", f"-I{folder}"),
        *(HERE / "beat.cpp", "-o", program, *shlex.split(options.libraries)),
    )
    is_right = True
    for dt_ms in options.steps:
        output(program, dt_ms, end_ms, 1, trace_file)
        samples = np.fromfile(trace_file).reshape(-1, 2)
        trace = np.column_stack([dt_ms * np.arange(len(samples)), samples])
        beat = measured(trace, pulse[1]) if np.isfinite(trace).all() else None
        errors = beats.errors(beat, right, spontaneous=not pulse[1]) if beat else {}
        is_right &= abs(errors.get("APD90", np.inf)) <= 0.01
        is_right &= abs(errors.get("peak calcium", 0)) <= 0.03
        row.append(f"at {dt_ms} ms: " + ", ".join(f"{n} {e:+.2%}" for n, e in errors.items()))
    if options.cells:
        ours = min(
            float(output(program, 0.02, end_ms, options.cells, trace_file)) for _ in range(3)
        )
        row.append(f"a cell takes {1e3 * ours / options.cells:.2f} ms, CVODES {1e3 * seconds:.1f}")
    trace_file.unlink()
    print(f"{path.stem}: {'right' if is_right else 'WRONG'}; " + "; ".join(row), flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="a folder of .cellml files")
    parser.add_argument("work", type=Path, help="a folder for headers, programs and references")
    parser.add_argument("--only", default="", help="a regular expression for the files' names")
    parser.add_argument("--steps", type=float, nargs="+", default=[0.02, 0.01], metavar="MS")
    parser.add_argument("--real", choices=["double", "float"], default="double")
    parser.add_argument("--cells", type=int, help="also time a population of this size")
    parser.add_argument(
        "--compiler",
        default="c++ -std=c++17 -O2 -march=native -fno-math-errno -isystem /usr/include/trilinos",
        help="with its flags for Kokkos; the default suits Debian's",
    )
    parser.add_argument("--libraries", default="-ltrilinos_kokkoscore")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(20_000)
    paths = [p for p in sorted(options.models.glob("*.cellml")) if re.search(options.only, p.stem)]
    results = [compare(path, options) for path in paths]
    print(
        f"{results.count(True)} right, {results.count(False)} wrong, {results.count(None)} refused"
    )
    return 1 if False in results else 0


if __name__ == "__main__":
    sys.exit(main())
