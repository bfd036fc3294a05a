"""Finds, from the form of the equations, which states pass something on to which."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from .algebra import PRODUCTS, affine, factors
from .expression import Level, Node, walk
from .system import State, System

# A term of a rate without its weight: the factors that differ from cell to cell at one voltage.
Flux = frozenset[tuple[Node, int]]

_MOST_FLUXES = 500


class Exchange:
    def __init__(self, system: System) -> None:
        self._states = system.states
        nodes = walk(state.rate for state in system.states)
        self.currents = {
            node: None for node in nodes if node.op == "*" and "scale" in (a.op for a in node.args)
        }
        self.buffering = {base for state in system.states for base in _buffering(state)}
        self.chains = _chains(system.states[1:])
        self.receivers = {state: self._receivers(state) for state in system.states}

    def _receivers(self, source: State) -> list[State]:
        """The states with a flux that both holds and changes `source`, and all in their chains."""
        expand = self._expander(source.node)

        def fluxes(state: State) -> set[Flux]:
            return {f for f in expand(state.rate) if any(source.node in b.inputs for b, _ in f)}

        own = fluxes(source)
        found = {source, *(state for state in self._states if own & fluxes(state))}
        found.update(*(chain for chain in self.chains if found.intersection(chain)))
        return [state for state in self._states if state in found and state is not source]

    def _expander(self, x: Node) -> Callable[[Node], set[Flux]]:
        """A function that multiplies out the sums that hold `x`, but not those within currents."""

        @cache
        def expand(node: Node) -> set[Flux]:
            whole = {frozenset([(node, 1)])}
            if node in self.currents or (x not in node.inputs and node.op not in PRODUCTS):
                return whole
            if node.op in ("+", "-", "select"):
                return expand(node.args[-2]) | expand(node.args[-1])
            if node.op not in PRODUCTS:
                return whole
            fluxes: set[Flux] = {frozenset()}
            for base, exponent in factors(node, lambda part: part not in self.currents).items():
                if base.level == Level.CELL and base not in self.buffering:
                    parts = expand(base) if exponent == 1 else {frozenset([(base, exponent)])}
                    fluxes = {flux | part for flux in fluxes for part in parts}
                    if len(fluxes) > _MOST_FLUXES:
                        return whole
            return fluxes

        return expand


def _buffering(state: State) -> list[Node]:
    """The factors by which an instantaneous buffer slows all of a state's fluxes."""
    parts = factors(state.rate)
    sums = [b for b, n in parts.items() if n == 1 and b.op in ("+", "-") and len(b.inputs) > 1]
    if state.node.op != "state" or len(sums) != 1:
        return []
    return [base for base, n in parts.items() if n < 0 and base.inputs == {state.node}]


def _chains(states: list[State]) -> list[list[State]]:
    """Markov chains: states whose rates are linear in each other, and that all reach each other."""

    def is_linear(state: State, other: State) -> bool:
        line = affine(state.rate, other.node)
        return line is not None and not {state.node, other.node} & line[0].inputs

    linear = {state.name: state for state in states if is_linear(state, state)}
    reads = {
        name: [o.name for o in linear.values() if o.node in s.rate.inputs and is_linear(s, o)]
        for name, s in linear.items()
    }
    reached = {name: reach(name, reads) for name in linear}
    groups = {
        tuple(other for other in linear if other in reached[name] and name in reached[other]): None
        for name in linear
    }
    return [[linear[name] for name in group] for group in groups if len(group) > 1]


def reach(start: str, links: Mapping[str, Iterable[str]]) -> set[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = set(links[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
