"""Expressions as a graph in which equal subexpressions are one object."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


class Level(enum.IntEnum):
    """The most changeable thing that an expression depends on."""

    CONSTANT = 0
    PARAMETER = 1
    VOLTAGE = 2
    CELL = 3


@dataclass(frozen=True, eq=False)
class Node:
    op: str
    args: tuple[Node, ...]
    level: Level
    inputs: frozenset[Node]  # the leaves under it that change in time
    serial: int  # orders nodes, so that the output does not depend on addresses
    number: float = 0  # of a constant, or the exponent of "ipow"
    name: str = ""  # of a leaf


def _x_over_expm1(x: Any) -> Any:  # noqa: ANN401
    return np.where(np.abs(x) < 1e-20, 1, x / np.expm1(x))


COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
CONDITIONS = COMPARISONS | {"&&", "||", "!"}

# Operations by their C++ spelling.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide,
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": np.equal, "!=": np.not_equal,
    "&&": np.logical_and, "||": np.logical_or, "!": np.logical_not, "select": np.where,
    "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "pow": np.power, "abs": np.abs,
    "floor": np.floor, "ceil": np.ceil, "sin": np.sin, "cos": np.cos, "tan": np.tan,
    "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "x_over_expm1": _x_over_expm1,
}  # fmt: skip

_nodes: dict[tuple[str, tuple[Node, ...], float, str], Node] = {}


def intern(
    op: str, args: tuple[Node, ...], level: Level, number: float = 0, name: str = ""
) -> Node:
    """The one node with these contents, unsimplified."""
    key = (op, args, number, name)
    if key not in _nodes:
        inputs = frozenset(leaf for arg in args for leaf in arg.inputs)
        node = Node(op, args, level, inputs, len(_nodes), number, name)
        if not args and level >= Level.VOLTAGE:
            object.__setattr__(node, "inputs", frozenset([node]))
        _nodes[key] = node
    return _nodes[key]


def constant(value: float) -> Node:
    return intern("constant", (), Level.CONSTANT, number=float(value))


def parameter(name: str) -> Node:
    return intern("parameter", (), Level.PARAMETER, name=name)


def leaf(op: str, name: str = "") -> Node:
    """A "variable" of the file, a "state", a current's "scale", or one of those below."""
    return intern(op, (), Level.CELL, name=name)


ZERO, ONE, MINUS_ONE = constant(0), constant(1), constant(-1)
VOLTAGE = intern("voltage", (), Level.VOLTAGE)
STIMULUS = leaf("stimulus")
TIME = leaf("time")
STEP = leaf("step")  # over which stiff states are solved for


def apply(op: str, *args: Node) -> Node:
    """An operation, with constants folded and identities dropped."""
    level = max(arg.level for arg in args)
    if level == Level.CONSTANT:
        with np.errstate(all="ignore"):
            return constant(OPERATIONS[op](*(arg.number for arg in args)))
    return _simplified(op, args) or intern(op, args, level)


def _simplified(op: str, args: tuple[Node, ...]) -> Node | None:
    first, last = args[0], args[-1]
    if op == "select":
        if first.op == "constant":
            return args[1] if first.number else last
        return last if args[1] is last else None
    if op in ("&&", "||"):
        for fixed, other in ((first, last), (last, first)):
            if fixed.op == "constant":
                return other if bool(fixed.number) == (op == "&&") else fixed
    if op in ("*", "/") and first is ZERO:
        return ZERO
    if (op in ("+", "-") and last is ZERO) or (op in ("*", "/") and last is ONE):
        return first
    if (op == "+" and first is ZERO) or (op == "*" and first is ONE):
        return last
    if op == "-" and first is ZERO:
        return negate(last)
    if op == "*" and last.op == "constant":
        return apply("*", last, first)
    if op == "*" and first.op == "constant" and last.op == "*" and last.args[0].op == "constant":
        return apply("*", constant(first.number * last.args[0].number), last.args[1])
    return None


def negate(node: Node) -> Node:
    return apply("*", MINUS_ONE, node)


def integer_power(base: Node, exponent: int) -> Node:
    if base.op == "constant":
        return apply("pow", base, constant(exponent))
    if exponent < 0:
        return apply("/", ONE, integer_power(base, -exponent))
    if exponent <= 1:
        return base if exponent else ONE
    return intern("ipow", (base,), base.level, number=exponent)


def power(base: Node, exponent: Node) -> Node:
    """Uses products and a square root where the exponent allows, as they cost less than `pow`."""
    twice = 2 * exponent.number
    if exponent.op != "constant" or not abs(twice) <= 64 or twice != math.floor(twice):
        return apply("pow", base, exponent)
    whole, half = divmod(abs(int(twice)), 2)
    result = apply("*", integer_power(base, whole), apply("sqrt", base) if half else ONE)
    return result if twice >= 0 else apply("/", ONE, result)


def with_args(node: Node, args: Iterable[Node]) -> Node:
    if not node.args:
        return node
    if node.op == "ipow":
        return integer_power(next(iter(args)), int(node.number))
    if node.op == "term":
        return intern("term", tuple(args), node.level, node.number)
    return apply(node.op, *args)


def rewriter(rule: Callable[[Node], Node]) -> Callable[[Node], Node]:
    """A function that applies `rule` once to every node of an expression, from the leaves up."""
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            done[node] = rule(with_args(node, map(visit, node.args)))
        return done[node]

    return visit


def substitute(node: Node, replacements: Mapping[Node, Node]) -> Node:
    return rewriter(lambda part: replacements.get(part, part))(node)


def walk(roots: Iterable[Node]) -> list[Node]:
    """Every node under `roots` once, operands first."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for arg in node.args:
                visit(arg)
            seen[node] = None

    for root in roots:
        visit(root)
    return list(seen)
