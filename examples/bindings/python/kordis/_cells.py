import operator
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._calls import Reals, for_each
from ._core import InputError

CELL_STEPS_BETWEEN_SIGNALS = 2_000_000


def models() -> list[str]:
    """The names of the cell models."""
    return _core.models()


class Cells:
    """Uncoupled cells for the caller's own time loop.

    `scale` has factors on currents, and `parameters` has values in the model's units.
    """

    def __init__(
        self,
        model: str,
        count: int,
        dt_ms: float = 0.02,
        *,
        scale: Mapping[str, float] | None = None,
        parameters: Mapping[str, float] | None = None,
    ) -> None:
        if operator.index(count) < 1:
            raise InputError(f"the count of cells must be positive, not {count}")
        self._voltage = np.empty(count)
        self._cells = _core.Cells(
            model, dict(scale or {}), dict(parameters or {}), dt_ms, self._voltage
        )

    @property
    def voltage(self) -> Reals:
        """In mV. The steps work in this very array, so writing to it changes the cells."""
        return self._voltage

    def advance(self, steps: int = 1, stimulus: ArrayLike | None = None) -> None:
        """`stimulus` is in A/F, for all cells or for each. A positive one depolarises."""
        count = len(self._voltage)
        currents = np.empty(0) if stimulus is None else for_each("stimulus", stimulus, count)
        if operator.index(steps) < 0:
            raise InputError(f"the number of steps must not be negative, but is {steps}")
        at_once = max(1, CELL_STEPS_BETWEEN_SIGNALS // max(count, 16))
        for done in range(0, steps, at_once):
            self._cells.advance(self._voltage, currents, min(at_once, steps - done))

    def read(self, variable: str) -> Reals:
        """A copy of one variable of each cell, such as "Cai" in mM."""
        values = np.empty(len(self._voltage))
        self._cells.read(variable, values)
        return values


def pace(
    model: str,
    *,
    scale: Mapping[str, ArrayLike] | None = None,
    parameters: Mapping[str, ArrayLike] | None = None,
    bcl_ms: float = 1000,
    beats: int = 1,
    dt_ms: float = 0.01,
) -> dict[str, Reals]:
    """Paces a population, and returns figures of each cell's last beat, such as "apd90_ms".

    Each entry of `scale` and `parameters` has a value for each cell, or one for all. A figure is
    NaN for a cell that lacks it, or that has blown up.
    """
    given = (scale or {}, parameters or {})
    count = max((np.size(values) for table in given for values in table.values()), default=1)
    factors, values = (
        {name: for_each(name, column, count).tolist() for name, column in table.items()}
        for table in given
    )
    return _core.pace(model, count, factors, values, bcl_ms, beats, dt_ms)
