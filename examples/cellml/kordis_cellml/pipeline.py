"""The stages from a file to a header."""

import tempfile
from pathlib import Path

from . import checks, kernel, reader, reference, singularities, system, writer
from .beats import UNITLESS_MV
from .errors import InputError, warn
from .options import Options
from .reference import Reference
from .step_search import StepSearch
from .stiffness import Scheme, Stiffness
from .system import System

# At a shorter step than this, it may pay to make more states implicit, which costs about as much
# as this many steps.
_SHORT_STEP_MS = 0.005
_COST_OF_MORE = 2


def generate(path: Path, name: str, options: Options) -> tuple[str, str]:
    """The header, and a summary of what was found."""
    equations = singularities.cancel_exponentials(system.build(reader.read(path), options))
    if options.no_check:
        scheme = Stiffness(equations, {}).scheme()
        split, limits, verdict = kernel.build(equations, scheme), None, "not checked"
    else:
        is_given = options.stimulus_amplitude is not None
        with tempfile.TemporaryDirectory(prefix="kordis-cellml-") as folder:
            right = reference.solve(equations, Path(folder), keeps_amplitude=is_given)
            best = _best_attempt(right, Path(folder))
            limits = writer.Limits(best.step_ms, not best.search.holds_in_float(best.step_ms))
        equations, scheme, split = right.system, best.scheme, best.kernel
        verdict = f"{best.step_ms:.3g} ms, with errors of {best.trial}"
        verdict += "; float is not accurate" if limits.needs_double else ""
    checks.warn_unless_finite(split, equations.values)
    summary = {
        "states": len(split.states),
        "voltage gates": " ".join(split.voltage_gates),
        "other exponential updates": " ".join(split.gates),
        "implicit groups": "; ".join(" ".join(group) for group in scheme.groups),
        "currents": " ".join(split.currents),
        "other table terms": len(split.terms),
        "pulse": _pulse(equations),
        "longest step": verdict,
    }
    lines = "\n".join(f"{label}: {value or 'none'}" for label, value in summary.items())
    return writer.header(equations, split, name, limits), lines


def _pulse(equations: System) -> str:
    duration, amplitude = equations.pulse
    return (
        f"{amplitude:g} A/F for {duration:g} ms" if amplitude else "none, as the cell beats alone"
    )


class _Attempt:
    """One way to step the model, and how it fares."""

    def __init__(self, right: Reference, scheme: Scheme, folder: Path, *, tables: bool) -> None:
        self.scheme = scheme
        self.kernel = kernel.build(right.system, scheme, tables=tables)
        self.search = StepSearch(right, self.kernel, folder)
        self.trial, is_good = self.search.longest()
        self.step_ms = self.trial.step_ms if is_good else 0


def _best_attempt(right: Reference, folder: Path) -> _Attempt:
    stiffness = Stiffness(right.system, right.samples)
    tables = not right.beat.has_no_unit  # or else it would span only a few rows
    if not tables:
        warn(
            f"the voltage stays within {UNITLESS_MV:g} mV of 0, so beats will not be "
            "recognised; scale it with --voltage-in-mV and --voltage-offset-mV"
        )
    best = _Attempt(right, stiffness.scheme(), folder, tables=tables)
    if best.step_ms < _SHORT_STEP_MS and (rest := stiffness.left_over(best.scheme)):
        other = _Attempt(right, stiffness.scheme(rest), folder, tables=tables)
        best = other if other.step_ms > _COST_OF_MORE * best.step_ms else best
    if best.step_ms == 0 and tables:  # whose rows may be too far apart for a steep function
        best = _Attempt(right, best.scheme, folder, tables=False)
    if best.step_ms == 0:
        raise InputError(
            f"the model cannot be stepped accurately. Even at {best.trial.step_ms:g} ms, against "
            f"an implicit solver: {best.trial}. Name stiff states with --implicit, or give "
            "--no-check"
        )
    return best
