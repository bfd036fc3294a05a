"""Restates a model in Kordis's terms: ms, mV, mM, A/F, and a stimulus that depolarises."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from . import roles
from .algebra import affine
from .errors import InputError, warn
from .expression import (
    STIMULUS,
    TIME,
    VOLTAGE,
    ZERO,
    Level,
    Node,
    apply,
    constant,
    leaf,
    negate,
    walk,
)
from .names import short_names
from .numeric import evaluate
from .options import Options
from .reader import MyokitObject, Source, Variable, unit_factor

# A computed calcium becomes a state, so that it can be read, which follows it this closely.
_CALCIUM_LAG_MS = 0.01


@dataclass(eq=False)
class State:
    name: str
    node: Node
    initial: float
    rate: Node
    wants_exponential: bool = False
    wants_implicit: bool = False


@dataclass
class System:
    name: str
    states: list[State]  # the voltage is first
    currents: dict[str, Node]  # outward, before scaling
    parameters: dict[Node, float]
    pulse_ms: float | None
    pulse_amplitude: float | None

    @property
    def pulse(self) -> tuple[float, float]:
        """Its duration and amplitude."""
        if self.pulse_ms is None or self.pulse_amplitude is None:
            raise InputError(
                "the file has no depolarising pulse in its first 10 s; give --stimulus-duration "
                "and --stimulus-amplitude"
            )
        return self.pulse_ms, self.pulse_amplitude

    @property
    def values(self) -> dict[Node, float]:
        """Of every leaf, at the start."""
        scales = {leaf("scale", name): 1.0 for name in self.currents}
        states = {state.node: state.initial for state in self.states}
        return {**self.parameters, **states, **scales, STIMULUS: 0}

    def rewritten(self, rewrite: Callable[[Node], Node]) -> "System":
        return replace(
            self,
            states=[replace(state, rate=rewrite(state.rate)) for state in self.states],
            currents={name: rewrite(value) for name, value in self.currents.items()},
        )


def _factor(given: float | None, unit: MyokitObject, target: str, what: str, option: str) -> float:
    factor = given or unit_factor(unit, target)
    if factor is None:
        raise InputError(f"{what} is in {unit}; say with {option} how many {target} that is")
    return factor


def build(source: Source, options: Options) -> System:
    voltage = roles.find_voltage(source, options.voltage)
    calcium = roles.find_calcium(source, options.calcium)
    if calcium is voltage:
        raise InputError(f"{voltage.name} cannot be both the voltage and the calcium")
    equation = roles.VoltageEquation(source, voltage)
    stimulus = equation.find_stimulus(options.stimulus)
    currents = equation.find_currents(stimulus, options.currents)

    # One of the file's units of each state, in ours.
    ms = _factor(options.time_in_ms, source.time_unit, "ms", "time", "--time-in-ms")
    units = {state.name: 1.0 for state in source.states}
    units[voltage.name] = _factor(
        options.voltage_in_mv, voltage.unit, "mV", voltage.name, "--voltage-in-mV"
    )
    fixed_names = {voltage.name: "V"}
    if calcium is not None:
        units[calcium.name] = _factor(
            options.calcium_in_mm, calcium.unit, "mM", calcium.name, "--calcium-in-mM"
        )
        fixed_names[calcium.name] = "Cai"
    names = fixed_names | short_names((n for n in units if n not in fixed_names), ["V", "Cai"])

    def rate(state: Variable) -> Node:
        return apply("*", constant(units[state.name] / ms), source.definition(state.node))

    order = [voltage, *(state for state in source.states if state is not voltage)]
    nodes = {s.name: VOLTAGE if s is voltage else leaf("state", names[s.name]) for s in order}
    offsets = {s.name: options.voltage_offset_mv if s is voltage else 0 for s in order}
    replacements = {
        s.node: apply(
            "*", constant(1 / units[s.name]), apply("-", nodes[s.name], constant(offsets[s.name]))
        )
        for s in order
    }

    # A term's weight in dV/dt converts it to A/F and gives its sign, whatever units it declares.
    terms = [*currents, *([stimulus.node] if stimulus else [])]
    balance = source.inliner({term: term for term in terms})(rate(voltage))
    weights = {term: _weight(balance, term) for term in terms}
    pulse = ZERO
    if stimulus is not None:
        if not 0 < abs(float(evaluate(weights[stimulus.node], source.parameters))) < math.inf:
            raise InputError(f"the stimulus {stimulus.name} has no finite effect on dV/dt")
        replacements[stimulus.node] = apply("/", STIMULUS, weights[stimulus.node])
        if stimulus.definition is not None:
            pulse = apply("*", weights[stimulus.node], source.inliner()(stimulus.node))

    current_names = short_names(currents.values())
    scales = {node: leaf("scale", current_names[name]) for node, name in currents.items()}
    inline = source.inliner(replacements, scales)
    forced = [roles.named(source, n, "--exponential", state=True) for n in options.exponential]
    implicit = [roles.named(source, n, "--implicit", state=True) for n in options.implicit]
    if both := [state.name for state in implicit if state in forced]:
        raise InputError(f"{both[0]} cannot be both --exponential and --implicit")
    states = [
        State(
            names[s.name],
            nodes[s.name],
            (s.initial or 0) * units[s.name] + offsets[s.name],
            inline(rate(s)),
            s in forced,
            s in implicit,
        )
        for s in order
    ]
    if calcium is not None and calcium.initial is None:
        free = apply("*", constant(units[calcium.name]), inline(calcium.node))
        states.append(_follower("Cai", free, {s.node: s.initial for s in states}, source))
    if stimulus is None:
        states[0].rate = apply("+", states[0].rate, STIMULUS)
    for state in states:
        if TIME in state.rate.inputs:
            raise InputError(
                f"the rate of {state.name} depends on time other than through the stimulus, "
                "which is not supported"
            )
    outward: dict[str, Node] = {}
    for node, scale in scales.items():
        part = apply("*", negate(weights[node]), inline(source.definition(node)))
        outward[scale.name] = apply("+", outward.get(scale.name, ZERO), part)
    used = set(walk([*(state.rate for state in states), *outward.values()]))
    parameters = {node: value for node, value in source.parameters.items() if node in used}
    return System(source.name, states, outward, parameters, *_pulse(pulse, ms, source, options))


def _follower(name: str, value: Node, start: dict[Node, float], source: Source) -> State:
    if not value.inputs <= start.keys():
        raise InputError("--calcium: it must be a state, or a function of the states alone")
    node = leaf("state", name)
    rate = apply("/", apply("-", value, node), constant(_CALCIUM_LAG_MS))
    initial = float(evaluate(value, source.parameters | start))
    return State(name, node, initial, rate, wants_exponential=True)


def _weight(balance: Node, term: Node) -> Node:
    line = affine(balance, term)
    if line is None or line[0] is ZERO or line[0].level > Level.PARAMETER:
        raise InputError(
            f"dV/dt does not add up {term.name} with a fixed weight; name the stimulus with "
            "--stimulus and each current with --current"
        )
    return line[0]


def _pulse(
    protocol: Node, ms: float, source: Source, options: Options
) -> tuple[float | None, float | None]:
    """The duration and amplitude of the file's first pulse, unless options give them."""
    duration, amplitude = options.stimulus_duration, options.stimulus_amplitude
    if (duration is None or amplitude is None) and protocol.inputs == {TIME}:

        def at(time_ms: float | np.typing.NDArray[np.float64]) -> np.typing.NDArray[np.float64]:
            return evaluate(protocol, {**source.parameters, TIME: time_ms / ms})

        def edge(off: float, on: float) -> float:
            for _ in range(50):
                middle = (off + on) / 2
                off, on = (off, middle) if at(middle) > 0 else (middle, on)
            return on

        step = 0.02
        times = np.arange(step / np.pi, 10_000, step)
        on = np.concatenate([[False], at(times) > 0])
        changes = np.flatnonzero(np.diff(on))
        if len(changes) >= 2:
            first, after = times[changes[:2]]
            start, end = edge(max(first - step, 0), first), edge(after, after - step)
            duration = round(end - start, 9) if duration is None else duration
            if amplitude is None:
                amplitude = float(f"{float(at((start + end) / 2)):.13g}")
        elif amplitude is None and np.any(at(times) != 0):
            warn("the file's stimulus is no depolarising pulse, and is left out")
    elif amplitude is None and not protocol.inputs and evaluate(protocol, source.parameters) != 0:
        warn("the file's stimulus is a constant, and is left out")
    return duration, amplitude
