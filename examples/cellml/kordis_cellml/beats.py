"""Measures one beat in a trace, and compares two."""

from dataclasses import dataclass

import numpy as np

from .numeric import Array
from .programs import PULSE_START_MS

_UPSTROKE_WITHIN_MS = 100.0
_LEAST_SPONTANEOUS_MV = 30.0
_LEAST_CAPTURED_MV = 40.0  # as in the drivers
UNITLESS_MV = 5.0


@dataclass
class Beat:
    rest_mv: float
    peak_mv: float
    upstroke_ms: float
    recovered_ms: float | None  # when the voltage is 90% of the way back to rest
    last_mv: float
    peak_calcium: float
    calcium_ms: float

    @property
    def apd90_ms(self) -> float | None:
        return None if self.recovered_ms is None else self.recovered_ms - self.upstroke_ms

    @property
    def scale_mv(self) -> float:
        """The beat's height, or for a low one the size of its voltages."""
        return max(self.peak_mv - self.rest_mv, abs(self.rest_mv), abs(self.peak_mv)) or 1

    @property
    def is_action_potential(self) -> bool:
        return self.peak_mv - self.rest_mv >= _LEAST_CAPTURED_MV

    @property
    def has_no_unit(self) -> bool:
        """Whether the voltage is too small to be in mV, as in models that run from 0 to 1."""
        return max(abs(self.rest_mv), abs(self.peak_mv)) <= UNITLESS_MV

    @property
    def has_duration(self) -> bool:
        return self.recovered_ms is not None and self.peak_mv - self.rest_mv > 0.01 * self.scale_mv


def paced_beat(trace: Array) -> Beat:
    """The response to the pulse. A row of `trace` is a time, a voltage and a calcium."""
    start, late = np.searchsorted(
        trace[:, 0], [PULSE_START_MS - 1e-9, PULSE_START_MS + _UPSTROKE_WITHIN_MS]
    )
    return _beat(trace[start:], int(late - start))


def spontaneous_beat(trace: Array) -> Beat | None:
    """The second beat, from the lowest voltage before it; the first may have begun already."""
    voltage = trace[:, 1]
    if np.ptp(voltage) < _LEAST_SPONTANEOUS_MV:
        return None
    high = voltage > (voltage.max() + voltage.min()) / 2
    rises = np.flatnonzero(~high[:-1] & high[1:]) + 1
    if len(rises) < 2:
        return None
    start = rises[0] + int(np.argmin(voltage[rises[0] : rises[1]]))
    fall = rises[1] + int(np.argmin(high[rises[1] :]))
    stop = rises[2] if len(rises) > 2 else len(trace)
    beat = _beat(trace[start:stop], int(fall - start))
    return beat if fall > rises[1] and beat.recovered_ms is not None else None


def _beat(trace: Array, early: int) -> Beat:
    """The trace starts at rest, and has its upstroke among the first `early` rows."""
    time, voltage, calcium = trace.T
    steepest = int(np.argmax(np.diff(voltage[:early]) / np.diff(time[:early])))
    top = int(np.argmax(voltage[:early]))
    while True:
        level = voltage[top] - 0.9 * (voltage[top] - voltage[0])
        below = np.flatnonzero(voltage[top:] < level)
        end = top + int(below[0]) if len(below) else len(voltage)
        if voltage[top:end].max() <= voltage[top]:
            break
        top += int(np.argmax(voltage[top:end]))  # a dome above the first peak
    recovered = None
    if len(below):
        recovered = float(np.interp(level, voltage[[end, end - 1]], time[[end, end - 1]]))
    return Beat(
        float(voltage[0]),
        float(voltage[top]),
        float(time[steepest] + time[steepest + 1]) / 2,
        recovered,
        float(voltage[-1]),
        float(calcium.max()),
        float(time[np.argmax(calcium)]),
    )


def errors(beat: Beat, right: Beat, *, spontaneous: bool) -> dict[str, float]:
    """Relative errors. Those of voltages are shares of `scale_mv`."""
    found = {"peak voltage": (beat.peak_mv - right.peak_mv) / right.scale_mv}
    if not right.apd90_ms or not right.has_duration:
        found["last voltage"] = (beat.last_mv - right.last_mv) / right.scale_mv
    elif beat.recovered_ms is None:
        found["APD90"] = np.inf
    else:
        # Without an upstroke, the steepest rise could be anywhere in the pulse.
        start = beat if right.is_action_potential or right.has_no_unit else right
        found["APD90"] = (beat.recovered_ms - start.upstroke_ms) / right.apd90_ms - 1
    if spontaneous:
        found["time of the beat"] = beat.upstroke_ms / right.upstroke_ms - 1
    if right.peak_calcium > 0:
        found["peak calcium"] = beat.peak_calcium / right.peak_calcium - 1
    return found
