"""Finds the longest step at which a generated model follows the reference beat."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import beats, writer
from .kernel import Kernel
from .programs import Program
from .reference import Reference, calcium_index, with_calcium

# Below the usual step of 0.02 ms, each is a whole part of it.
STEPS_MS = (0.1, 0.05, 0.025, 0.02, 0.01, 0.02 / 3, 0.005, 0.0025, 0.001, 0.0005)
_SHORTEST_USUAL_MS = 0.005

_LIMITS = {
    "APD90": 0.01,
    "peak calcium": 0.03,
    "peak voltage": 0.06,
    "last voltage": 0.01,
    "time of the beat": 0.01,
}
_MARGIN = 0.8  # the share of the limits that a step may use up


@dataclass
class Trial:
    step_ms: float
    errors: dict[str, float] | None  # None if there is no beat to compare

    def is_within(self, share: float) -> bool:
        return self.errors is not None and all(
            abs(error) <= share * _LIMITS[name] for name, error in self.errors.items()
        )

    def __str__(self) -> str:
        if self.errors is None:
            return "it diverges or does not beat"
        return ", ".join(f"{name} {error:+.2%}" for name, error in self.errors.items())


class StepSearch:
    def __init__(self, reference: Reference, kernel: Kernel, folder: Path) -> None:
        self._reference = reference
        self._calcium = calcium_index([state.name for state in kernel.states])
        header = writer.header(reference.system, kernel, "Model")
        self._program = Program(folder, "stepped.cpp", header)

    def longest(self) -> tuple[Trial, bool]:
        """The first good trial whose successors are good too, since errors can cancel at one step.

        If there is none, the last that failed. The flag tells which.
        """
        good: Trial | None = None
        for step_ms in STEPS_MS:
            trial = self._trial(step_ms, 64)
            if not trial.is_within(_MARGIN):
                good, failed = None, trial
                if step_ms <= STEPS_MS[-2]:
                    break
            elif good is None:
                good = trial
            elif step_ms <= _SHORTEST_USUAL_MS:
                return good, True
        return failed, False

    def holds_in_float(self, step_ms: float) -> bool:
        return self._trial(step_ms, 32).is_within(1)

    def _trial(self, step_ms: float, bits: int) -> Trial:
        right = self._reference
        trace = self._program.run(right.system.pulse, right.end_ms, 3, step_ms, bits, self._calcium)
        if trace[-1, 0] < right.end_ms or not np.isfinite(trace).all():
            return Trial(step_ms, None)
        measure = beats.spontaneous_beat if right.is_spontaneous else beats.paced_beat
        beat = measure(with_calcium(trace, right.system))
        if beat is None:
            return Trial(step_ms, None)
        return Trial(step_ms, beats.errors(beat, right.beat, spontaneous=right.is_spontaneous))
