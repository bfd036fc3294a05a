"""Splits the equations into tables of the voltage and what is left for each cell to compute."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from .algebra import PRODUCTS, Factors, affine, factors, multiply, product
from .elimination import mean_rates, with_fixed_sum
from .errors import warn
from .expression import (
    CONDITIONS,
    ONE,
    VOLTAGE,
    ZERO,
    Level,
    Node,
    apply,
    integer_power,
    intern,
    substitute,
    walk,
    with_args,
)
from .gates import Gate
from .numeric import TABLE_RANGE_MV, agree, at_voltages, disturbed, evaluate, voltages
from .singularities import bridge
from .stiffness import Scheme
from .system import State, System


@dataclass
class Kernel:
    """In `rates`, `gates` and `currents`, a "term" node reads `terms[number]` at its operand."""

    states: list[State]  # the voltage, its gates, then the rest
    voltage_gates: dict[str, Gate]
    terms: list[Node]
    rates: dict[str, Node]
    gates: dict[str, Gate]
    currents: dict[str, Node]
    mean_rates: dict[str, Node]  # over a step, of those in `rates` that are in implicit groups


def build(system: System, scheme: Scheme, *, tables: bool = True) -> Kernel:
    all_gates = scheme.gates

    def bridged(node: Node, name: str) -> Node:
        result, poles = bridge(node, system.values)
        for pole in poles:
            warn(f"the gate {name} has a pole at {pole:g} mV")
        return result

    voltage_gates = {
        name: Gate(bridged(gate.steady, name), bridged(gate.tau, name))
        for name, gate in all_gates.items()
        if tables and gate.by_voltage_alone
    }
    gates = {name: gate for name, gate in all_gates.items() if name not in voltage_gates}
    rates = {state.name: state.rate for state in system.states if state.name not in all_gates}
    gate_parts = [part for gate in gates.values() for part in (gate.steady, gate.tau)]
    roots = [*rates.values(), *system.currents.values(), *gate_parts, *scheme.jacobian.values()]
    splitter = _Splitter(roots, system.values, tables=tables)
    rates = {name: splitter.split(rate) for name, rate in rates.items()}
    means = mean_rates({at: splitter.split(entry) for at, entry in scheme.jacobian.items()}, rates)
    for chain in scheme.fixed_sums:
        means |= with_fixed_sum(chain, rates | means)
    return Kernel(
        sorted(system.states, key=lambda s: (s.node is not VOLTAGE, s.name not in voltage_gates)),
        voltage_gates,
        splitter.terms,
        rates,
        {name: Gate(splitter.split(g.steady), splitter.split(g.tau)) for name, g in gates.items()},
        {name: splitter.split(value) for name, value in system.currents.items()},
        means,
    )


@cache
def _is_costly(node: Node) -> bool:
    """Whether reading it from a table beats computing it."""
    if VOLTAGE not in node.inputs:
        return False
    if node.op == "/" and VOLTAGE in node.args[1].inputs:
        return True
    if node.op in ("voltage", "+", "-", "abs", "select", "floor", "ceil", *PRODUCTS, *CONDITIONS):
        return any(map(_is_costly, node.args))
    return True


@cache
def _degree(node: Node) -> float:
    """As a polynomial in what changes; infinite if it is none."""
    if node.level <= Level.PARAMETER:
        return 0
    if not node.args:
        return 1
    if node.op == "ipow":
        return node.number * _degree(node.args[0])
    if node.op in ("+", "-", "*"):
        degrees = [_degree(arg) for arg in node.args]
        return sum(degrees) if node.op == "*" else max(degrees)
    return np.inf


class _Splitter:
    def __init__(self, roots: list[Node], values: Mapping[Node, float], *, tables: bool) -> None:
        self.terms: list[Node] = []
        self._tables = tables
        self._values = values
        self._disturbed = disturbed(values)
        self._done: dict[Node, Node] = {}
        nodes = walk(roots)
        self._uses = Counter([*roots, *(arg for node in nodes for arg in node.args)])
        self._drives = dict(filter(None, map(self._as_drive, nodes))) if tables else {}

    def split(self, node: Node) -> Node:
        if node not in self._done:
            self._done[node] = self._tabulated(node) or self._computed(node)
        return self._done[node]

    def _as_drive(self, node: Node) -> tuple[Node, Node] | None:
        """If `node` is V - E for a reversal potential E that changes: E, and V - E in mV."""
        if node.op != "-" or node.args[0].level != Level.VOLTAGE:
            return None
        line, reversal = affine(node.args[0], VOLTAGE), node.args[1]
        if not line or reversal.level != Level.CELL or VOLTAGE in reversal.inputs:
            return None
        # Leaving the table makes a cell fall back on direct evaluation, which is slow.
        drive = apply("-", VOLTAGE, apply("/", reversal, line[0]))
        reach = at_voltages(drive, self._values, [-95, 55])
        return (reversal, drive) if np.abs(reach).max() < TABLE_RANGE_MV[1] else None

    def _as_function(self, node: Node) -> tuple[Node, Node] | None:
        """A function of the voltage, and the voltage or driving force at which it equals `node`."""
        if node.op in CONDITIONS or not _is_costly(node):
            return None
        if node.level == Level.VOLTAGE:
            return node, VOLTAGE
        grid = voltages(-100, 60, 1)
        for reversal, drive in self._drives.items():
            if node.inputs != drive.inputs:
                continue
            function = substitute(node, {reversal: ZERO})
            if function.level == Level.VOLTAGE and agree(
                at_voltages(node, self._disturbed, grid),
                at_voltages(function, self._disturbed, at_voltages(drive, self._disturbed, grid)),
            ):
                return function, drive
        return None

    def _tabulated(self, node: Node) -> Node | None:
        found = self._as_function(node)
        if found is None:
            return None
        function, poles = bridge(found[0], self._values)
        if poles:  # which interpolation would spread over their neighbourhood
            warn(f"a term has a pole at {poles[0]:g} mV, and is not finite there")
            return None
        if not self._tables:
            return function
        if function not in self.terms:
            self.terms.append(function)
        return intern("term", (self.split(found[1]),), Level.CELL, self.terms.index(function))

    def _computed(self, node: Node) -> Node:
        if node.level <= Level.PARAMETER:
            return node
        if node.op in PRODUCTS:
            return self._product(self._factors(node))
        if node.op == "log" and node.args[0].op == "/":
            above, below = node.args[0].args
            if above.level <= Level.PARAMETER and evaluate(above, self._values) > 0:
                return apply("-", apply("log", above), apply("log", self.split(below)))
        return with_args(node, map(self.split, node.args))

    def _factors(self, node: Node) -> Factors:
        """Products that are used elsewhere stay whole, so as to be computed once."""
        return factors(node, lambda part: part.level < Level.CELL or self._uses[part] <= 1)

    def _product(self, parts: Factors) -> Node:
        """One coefficient, one table term for each argument, and at most one division."""
        fixed: Factors = {}
        by_argument: dict[Node, Factors] = defaultdict(dict)
        rest: Counter[Node] = Counter()
        for base, exponent in parts.items():
            if base.level <= Level.PARAMETER:
                fixed[base] = exponent
            elif base.level == Level.VOLTAGE:
                by_argument[VOLTAGE][base] = exponent
            elif found := self._as_function(base):
                by_argument[found[1]][base] = exponent
            elif exponent == -1 and (cleared := self._without_fraction(base)):
                rest[cleared[0]] -= 1
                rest[cleared[1]] += 1
            else:
                rest[self.split(base)] += exponent
        for group in by_argument.values():
            if term := self._tabulated(product(group)):
                rest[term] += 1
            else:
                for base, exponent in group.items():
                    rest[self.split(base)] += exponent
        above = multiply(integer_power(b, n) for b, n in rest.items() if n > 0)
        below = multiply(integer_power(b, -n) for b, n in rest.items() if n < 0)
        return apply("/", apply("*", product(fixed), above), below)

    def _without_fraction(self, node: Node) -> tuple[Node, Node] | None:
        """a + b / c as (a c + b) and c, which saves a division when it is a denominator."""
        if node.op not in ("+", "-") or self._uses[node] > 1:
            return None
        whole, fraction = node.args
        if whole.level > Level.PARAMETER or self._uses[fraction] > 1:
            return None
        parts = self._factors(fraction)
        below = {b: -n for b, n in parts.items() if n < 0 and b.level == Level.CELL}
        # Higher powers could leave the range of float.
        if not 0 < sum(n * _degree(b) for b, n in below.items()) <= 4:
            return None
        divisor = self._product(below)
        above = self._product({b: n for b, n in parts.items() if b not in below} or {ONE: 1})
        return apply(node.op, apply("*", whole, divisor), above), divisor
