"""Differentiates expressions."""

from collections.abc import Callable, Container

from .algebra import multiply
from .expression import ONE, ZERO, Node, apply, constant, integer_power, negate


def differentiator(x: Node, held: Container[Node] = ()) -> Callable[[Node], Node]:
    """A function that differentiates by the leaf `x`, and takes the nodes in `held` as fixed."""
    done = {x: ONE}

    def slope(node: Node) -> Node:
        if x not in node.inputs or node in held:
            return ZERO
        if node not in done:
            done[node] = _rule(node, slope)
        return done[node]

    return slope


def _times(a: Node, b: Node) -> Node:
    return ZERO if ZERO in (a, b) else apply("*", a, b)


def _rule(node: Node, slope: Callable[[Node], Node]) -> Node:
    op, a, b = node.op, node.args[0], node.args[-1]
    if op == "select":
        return apply("select", a, slope(node.args[1]), slope(b))
    if op in ("+", "-"):
        return apply(op, slope(a), slope(b))
    if op == "*":
        return apply("+", _times(slope(a), b), _times(a, slope(b)))
    if op == "/":
        return apply("/", apply("-", slope(a), _times(node, slope(b))), b)
    if op == "pow":
        by_base = apply("select", apply("==", a, ZERO), ZERO, apply("/", apply("*", b, node), a))
        by_exponent = _times(node, apply("log", a))
        return apply("+", _times(by_base, slope(a)), _times(by_exponent, slope(b)))
    return _times(_outer(node, a), slope(a))


def _outer(node: Node, a: Node) -> Node:
    """The derivative of a function by its one operand."""
    square = integer_power(a, 2)
    match node.op:
        case "ipow":
            return multiply([constant(node.number), integer_power(a, int(node.number) - 1)])
        case "exp":
            return node
        case "log":
            return apply("/", ONE, a)
        case "sqrt":
            return apply("select", apply("==", a, ZERO), ZERO, apply("/", constant(0.5), node))
        case "abs":
            return apply("select", apply("<", a, ZERO), negate(ONE), ONE)
        case "sin":
            return apply("cos", a)
        case "cos":
            return negate(apply("sin", a))
        case "tan":
            return apply("+", ONE, integer_power(node, 2))
        case "asin" | "acos":
            sign = ONE if node.op == "asin" else negate(ONE)
            return apply("/", sign, apply("sqrt", apply("-", ONE, square)))
        case "atan":
            return apply("/", ONE, apply("+", ONE, square))
        case "x_over_expm1":
            series = apply("-", apply("/", a, constant(6)), constant(0.5))
            whole = apply("/", apply("*", node, apply("-", apply("-", ONE, node), a)), a)
            return apply("select", apply("<", square, constant(1e-3)), series, whole)
        case _:  # floor and ceil
            return ZERO
