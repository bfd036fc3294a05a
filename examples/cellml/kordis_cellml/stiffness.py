"""Decides how each state takes a step: as a gate, in an implicit group, or by forward Euler.

A group takes a linearly implicit Euler step, (I - h J) r = f, with only a part of the Jacobian
in J. A flux is implicit in the fast states that it changes, in every rate where it appears. So
whatever it takes from one state it gives to another, as in the equations themselves.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from .derivatives import differentiator
from .exchange import Exchange, reach
from .expression import VOLTAGE, ZERO, Node, apply
from .gates import Gate, find_gates
from .numeric import Array, Values, at_voltages, disturbed, evaluate, voltages
from .system import State, System

# Forward Euler is stable for anything slower at the longest step that is tried, 0.1 ms.
_STIFF_PER_MS = 10.0
# An upstroke is faster than that, and gains nothing from being implicit.
_STIFF_VOLTAGE_PER_MS = 50.0


@dataclass
class Scheme:
    gates: dict[str, Gate]
    jacobian: dict[tuple[str, str], Node]  # by row and column
    fixed_sums: list[list[State]]

    @property
    def groups(self) -> list[list[str]]:
        links: dict[str, set[str]] = {}
        for row, column in self.jacobian:
            links.setdefault(row, set()).add(column)
            links.setdefault(column, set()).add(row)
        return [list(group) for group in {tuple(sorted(reach(n, links))): None for n in links}]


class Stiffness:
    """`samples` are states that the cell goes through."""

    def __init__(self, system: System, samples: Mapping[Node, Array]) -> None:
        self._system = system
        self._exchange = Exchange(system)
        self._on_beat: Values = {**system.values, **samples}
        # Tissue and shocks take a cell to voltages that its own beat does not reach.
        self._anywhere: Values = {
            **self._on_beat,
            VOLTAGE: np.linspace(-100, 60, 17)[:, None] + 0.3,
        }

    def scheme(self, wholly: Collection[str] = ()) -> Scheme:
        """The states in `wholly`, and any that the user chose, get their whole column of J."""
        states, exchange = self._system.states, self._exchange
        whole = [s for s in states if s.wants_implicit or s.name in wholly]
        givers = [s for s in states if set(exchange.receivers[s]) - {states[0]}]
        gates = find_gates(self._system, givers + whole)

        slopes = {s.name: self._slope_by(s) for s in states[1:] if s.name not in gates}
        stiff = {s.name for s in states if s.name in slopes and self._is_stiff(s, slopes[s.name])}
        chains = [chain for chain in exchange.chains if any(s.name in stiff for s in chain)]
        stiff |= {s.name for chain in chains for s in chain if s.name not in gates}

        entries = {
            (row.name, column.name): slopes[column.name](row.rate)
            for column in states
            if column.name in stiff and column not in whole
            for row in [column, *exchange.receivers[column]]
            if not row.wants_exponential
        }
        gates = {name: g for name, g in gates.items() if not any(name == r for r, _ in entries)}
        for column in whole:
            slope = differentiator(column.node)
            entries |= {(r.name, column.name): slope(r.rate) for r in states if r.name not in gates}
        return Scheme(
            gates,
            {place: entry for place, entry in entries.items() if entry is not ZERO},
            [c for c in chains if self._has_fixed_sum(c) and not any(s.name in gates for s in c)],
        )

    def left_over(self, scheme: Scheme) -> list[str]:
        """The states in fast loops of any kind, of which `scheme` may have missed some."""
        states = [
            s
            for s in self._system.states
            if s.name not in scheme.gates or not scheme.gates[s.name].by_voltage_alone
        ]
        slopes = {s.name: differentiator(s.node) for s in states}
        found = set()
        for k, a in enumerate(states):
            for b in states[: k + 1]:
                if a is b and a.name in scheme.gates:
                    continue
                if a.node in b.rate.inputs and b.node in a.rate.inputs:
                    loop = apply("*", slopes[a.name](b.rate), slopes[b.name](a.rate))
                    limit = _STIFF_VOLTAGE_PER_MS if b.node is VOLTAGE else _STIFF_PER_MS
                    if _largest(loop, self._on_beat) > limit**2:
                        found |= {a.name, b.name}
        return [s.name for s in states if s.name in found and not s.wants_exponential]

    def _slope_by(self, state: State) -> Callable[[Node], Node]:
        """Holds the membrane's currents fixed, unless they are what makes the state stiff."""
        held = {*self._exchange.currents, *self._exchange.buffering}
        alone = differentiator(state.node, held)(state.rate)

        def share(free: Collection[Node]) -> float:
            slope = differentiator(state.node, held.difference(free))(state.rate)
            return _largest(apply("-", slope, alone), self._on_beat)

        currents = [c for c in self._exchange.currents if state.node in c.inputs]
        if share(currents) > _STIFF_PER_MS / 2:
            held -= {c for c in currents if share([c]) > _STIFF_PER_MS / (2 * len(currents))}
        return differentiator(state.node, held)

    def _is_stiff(self, state: State, slope: Callable[[Node], Node]) -> bool:
        is_chained = any(state in chain for chain in self._exchange.chains)
        places = [self._on_beat, self._anywhere] if is_chained else [self._on_beat]
        decay = [np.nan_to_num(-evaluate(slope(state.rate), place)).max() for place in places]
        return bool(max(decay) > _STIFF_PER_MS)

    def _has_fixed_sum(self, chain: list[State]) -> bool:
        values = disturbed(self._system.values) | {s.node: 1 / (k + 2) for k, s in enumerate(chain)}
        rates = np.array([at_voltages(s.rate, values, voltages(-90, 50, 20)) for s in chain])
        cancels = np.abs(rates.sum(axis=0)) <= 1e-13 * np.abs(rates).sum(axis=0)
        return bool(cancels.all()) and sum(state.initial for state in chain) > 0


def _largest(node: Node, values: Values) -> float:
    return float(np.abs(np.nan_to_num(evaluate(node, values))).max())
