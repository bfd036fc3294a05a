"""Writes out the solution of a small sparse linear system."""

from collections.abc import Mapping
from functools import reduce

from .expression import ONE, STEP, ZERO, Node, apply, constant
from .system import State


def _add(total: Node, a: Node, b: Node) -> Node:
    return apply("+", total, apply("*", a, b))


def mean_rates(
    jacobian: Mapping[tuple[str, str], Node], rates: Mapping[str, Node]
) -> dict[str, Node]:
    """The r of (I - h J) r = f, for each state with an entry in J.

    The matrices of chains and buffers have positive pivots in any order, so the order is chosen
    for the least work.
    """
    names = list(dict.fromkeys(name for place in jacobian for name in place))
    rows: dict[str, dict[str, Node]] = {name: {} for name in names}  # of h J
    for (row, column), entry in jacobian.items():
        rows[row][column] = apply("*", STEP, entry)
    right = {name: rates[name] for name in names}
    solved = []
    while rows:
        readers = {n: [r for r, row in rows.items() if n in row and r != n] for n in rows}
        work = {n: len(readers[n]) * len(rows[n].keys() - {n}) for n in rows}
        pivot = min(work, key=work.__getitem__)
        own = rows.pop(pivot)
        inverse = apply("/", ONE, apply("-", ONE, own.pop(pivot, ZERO)))
        for reader in readers[pivot]:
            other = rows[reader]
            factor = apply("*", other.pop(pivot), inverse)
            right[reader] = _add(right[reader], factor, right[pivot])
            for column, entry in own.items():
                other[column] = _add(other.get(column, ZERO), factor, entry)
        solved.append((pivot, inverse, own))
    result: dict[str, Node] = {}
    for pivot, inverse, own in reversed(solved):
        total = right[pivot]
        for column, entry in own.items():
            total = _add(total, entry, result[column])
        result[pivot] = apply("*", inverse, total)
    return result


def with_fixed_sum(chain: list[State], rates: Mapping[str, Node]) -> dict[str, Node]:
    """Takes out what rounding adds to a chain's sum, which in float would grow with each beat."""
    gain = reduce(lambda a, b: apply("+", a, b), (rates[state.name] for state in chain))
    share = apply("*", constant(-1 / sum(state.initial for state in chain)), gain)
    return {state.name: _add(rates[state.name], share, state.node) for state in chain}
