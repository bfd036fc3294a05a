"""The stages from a file to a header."""

import tempfile
from pathlib import Path

from . import checks, kernel, reader, reference, singularities, system, writer
from .errors import InputError
from .options import Options
from .step_search import StepSearch, Trial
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
        with tempfile.TemporaryDirectory(prefix="kordis-cellml-") as folder:
            right = reference.solve(equations, Path(folder))
            equations = right.system
            scheme, split, trial, limits = _checked(right, Path(folder))
        verdict = f"{trial.step_ms:.3g} ms, with errors of {trial}"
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


def _checked(
    right: reference.Reference, folder: Path
) -> tuple[Scheme, kernel.Kernel, Trial, writer.Limits]:
    stiffness = Stiffness(right.system, right.samples)

    def attempt(scheme: Scheme) -> tuple[float, Scheme, kernel.Kernel, StepSearch, Trial]:
        split = kernel.build(right.system, scheme)
        search = StepSearch(right, split, folder)
        trial, is_good = search.longest()
        return trial.step_ms if is_good else 0, scheme, split, search, trial

    best = attempt(stiffness.scheme())
    if best[0] < _SHORT_STEP_MS and (rest := stiffness.left_over(best[1])):
        other = attempt(stiffness.scheme(rest))
        best = other if other[0] > _COST_OF_MORE * best[0] else best
    step_ms, scheme, split, search, trial = best
    if step_ms == 0:
        raise InputError(
            f"the model cannot be stepped accurately. Even at {trial.step_ms:g} ms, against an "
            f"implicit solver: {trial}. Name its stiff states with --implicit, or give --no-check"
        )
    return scheme, split, trial, writer.Limits(step_ms, not search.holds_in_float(step_ms))
