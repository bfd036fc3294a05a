"""Solves the model's plain equations for one beat, and finds a pulse if the file has none."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import writer
from .beats import Beat, paced_beat, spontaneous_beat
from .errors import InputError, warn
from .expression import Node
from .kernel import Kernel
from .numeric import Array, evaluate
from .programs import PULSE_START_MS, VOLTAGE_LIMIT_MV, Program
from .system import System

_FOUND_PULSE_MS = 2.0
_SAMPLES = 200


@dataclass
class Reference:
    system: System  # with its pulse
    beat: Beat
    end_ms: float  # of a run that shows the whole beat
    samples: dict[Node, Array]  # of each state, more of them where it changes fast

    @property
    def is_spontaneous(self) -> bool:
        return self.system.pulse[1] == 0


def calcium_index(names: list[str]) -> int:
    """Without calcium it is the voltage's, which `with_calcium` then blanks."""
    return names.index("Cai") if "Cai" in names else 0


def with_calcium(trace: Array, system: System) -> Array:
    return trace if any(s.name == "Cai" for s in system.states) else trace * [1, 1, 0]


class _Solver:
    def __init__(self, system: System, folder: Path) -> None:
        self._system = system
        rates = {state.name: state.rate for state in system.states}
        plain = Kernel(system.states, {}, [], rates, {}, system.currents, {})
        any_pulse = replace(system, pulse_ms=1, pulse_amplitude=0)
        self._program = Program(folder, "reference.cpp", writer.header(any_pulse, plain, "Model"))

    def solve(self, pulse: tuple[float, float], end_ms: float) -> Array:
        rows = self._program.run(pulse, end_ms, 1 + len(self._system.states))
        time = rows[-1, 0]
        if time >= end_ms:
            return rows
        is_strong = pulse[0] * pulse[1] > VOLTAGE_LIMIT_MV / 2
        if is_strong and PULSE_START_MS <= time <= PULSE_START_MS + pulse[0]:
            raise InputError(
                f"a pulse of {pulse[1]:g} A/F for {pulse[0]:g} ms drives the voltage out of "
                "range; give a smaller one with --stimulus-amplitude"
            )
        raise InputError(
            "an implicit solver cannot follow the file's own equations: "
            f"{self._obstacle(rows[-1, 1:])} at {time:g} ms. Check its initial state and units, "
            "or give --no-check"
        )

    def _obstacle(self, last: Array) -> str:
        if abs(last[0]) >= VOLTAGE_LIMIT_MV:
            return f"the voltage leaves the range of +-{VOLTAGE_LIMIT_MV:g} mV"
        states = self._system.states
        values = self._system.values | {s.node: y for s, y in zip(states, last, strict=True)}
        for state in states:
            if not np.isfinite(evaluate(state.rate, values)):
                return f"the rate of {state.name} is not finite"
        return "the rates grow without bound, or jump back and forth,"

    def trace(self, rows: Array) -> Array:
        calcium = calcium_index([state.name for state in self._system.states])
        return with_calcium(rows[:, [0, 1, 1 + calcium]], self._system)

    def unpaced(self) -> tuple[Array, Beat] | None:
        for end_ms in (1000, 5000):
            rows = self.solve((_FOUND_PULSE_MS, 0), end_ms)
            if beat := spontaneous_beat(self.trace(rows)):
                return rows, beat
        return None

    def paced(self, pulse: tuple[float, float]) -> tuple[Array, Beat]:
        for span_ms in (1000, 3000):
            rows = self.solve(pulse, pulse[0] + span_ms)
            beat = paced_beat(self.trace(rows))
            if beat.recovered_ms is not None:
                return rows, beat
        warn(
            f"by the file's own equations, the cell is not back at rest {span_ms} ms after a pulse"
        )
        return rows, beat

    def exciting_amplitude(self, duration_ms: float) -> float:
        """Half as much again as the first pulse that does more than charge the membrane."""
        for charge_mv in (5, 10, 20, 30, 40, 60):
            rows = self.solve((duration_ms, charge_mv / duration_ms), duration_ms + 60)
            beat = paced_beat(self.trace(rows))
            if beat.peak_mv - beat.rest_mv > charge_mv + 20:
                return 1.5 * charge_mv / duration_ms
        raise InputError(
            "the file has no depolarising pulse, and the cell fires neither alone nor for any that "
            "was tried; give --stimulus-duration and --stimulus-amplitude"
        )


def _stronger_amplitude(solver: _Solver, duration_ms: float, beat: Beat) -> float | None:
    """One that fires the cell, if `beat` is no action potential and the cell has one."""
    if beat.is_action_potential or beat.has_no_unit:
        return None
    try:
        return solver.exciting_amplitude(duration_ms)
    except InputError:
        return None


def solve(system: System, folder: Path, *, keeps_amplitude: bool) -> Reference:
    solver = _Solver(system, folder)
    duration, amplitude = system.pulse_ms or _FOUND_PULSE_MS, system.pulse_amplitude
    found = solver.unpaced() if amplitude is None else None
    if amplitude is None:
        amplitude = 0 if found else solver.exciting_amplitude(duration)
    rows, beat = found or solver.paced((duration, amplitude))
    # A beat without an upstroke would pass the check at almost any step.
    if not found and (stronger := _stronger_amplitude(solver, duration, beat)):
        weak = f"a pulse of {amplitude:g} A/F for {duration:g} ms does not fire the cell"
        if keeps_amplitude:
            warn(f"{weak}, so no action potential is checked; {stronger:g} A/F would fire it")
        else:
            warn(f"{weak}, so the model's pulse is {stronger:g} A/F, and not the file's")
            amplitude = stronger
            rows, beat = solver.paced((duration, amplitude))
    picked = rows[np.linspace(0, len(rows) - 1, _SAMPLES).astype(int)]
    end_ms = rows[-1, 0]
    if beat.recovered_ms and beat.has_duration:
        end_ms = min(end_ms, 1.2 * max(beat.recovered_ms, beat.calcium_ms) + 100)
    return Reference(
        replace(system, pulse_ms=duration, pulse_amplitude=amplitude),
        beat,
        float(end_ms),
        {state.node: picked[:, 1 + i] for i, state in enumerate(system.states)},
    )
