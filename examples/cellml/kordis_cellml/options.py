"""What the user decided in the generator's place."""

from dataclasses import dataclass, field


@dataclass
class Options:
    voltage: str | None = None
    stimulus: str | None = None
    calcium: str | None = None
    currents: list[str] = field(default_factory=list)
    exponential: list[str] = field(default_factory=list)
    time_in_ms: float | None = None
    voltage_in_mv: float | None = None
    voltage_offset_mv: float = 0
    calcium_in_mm: float | None = None
    stimulus_duration: float | None = None
    stimulus_amplitude: float | None = None
    implicit: list[str] = field(default_factory=list)
    no_check: bool = False
