"""Turns Myokit's reading of a CellML model into expressions."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import myokit
from myokit.formats.cellml import v1, v2

from . import imports
from .errors import InputError, warn
from .expression import (
    CONDITIONS,
    ONE,
    TIME,
    ZERO,
    Node,
    apply,
    constant,
    leaf,
    negate,
    parameter,
    power,
    with_args,
)

MyokitObject: TypeAlias = Any

_MATHML = "{http://www.w3.org/1998/Math/MathML}"
_OPERATIONS = {
    myokit.Plus: "+", myokit.Minus: "-", myokit.Multiply: "*", myokit.Divide: "/",
    myokit.Less: "<", myokit.LessEqual: "<=", myokit.More: ">", myokit.MoreEqual: ">=",
    myokit.Equal: "==", myokit.NotEqual: "!=", myokit.Sqrt: "sqrt", myokit.Exp: "exp",
    myokit.Abs: "abs", myokit.Floor: "floor", myokit.Ceil: "ceil", myokit.Sin: "sin",
    myokit.Cos: "cos", myokit.Tan: "tan", myokit.ASin: "asin", myokit.ACos: "acos",
    myokit.ATan: "atan",
}  # fmt: skip
_LOGIC = {myokit.And: "&&", myokit.Or: "||", myokit.Not: "!"}


@dataclass
class Variable:
    name: str  # component.variable
    unit: MyokitObject
    labels: set[str]  # its annotation and identifier
    definition: Node | None  # over other variables; of a state, its derivative in the model's time
    initial: float | None = None  # of a state

    @property
    def short_name(self) -> str:
        return self.name.split(".")[-1]

    @property
    def node(self) -> Node:
        return leaf("variable", self.name)


@dataclass
class Source:
    """A model as its file states it."""

    name: str
    time_unit: MyokitObject
    variables: dict[str, Variable] = field(default_factory=dict)
    parameters: dict[Node, float] = field(default_factory=dict)

    @property
    def states(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.initial is not None]

    def inliner(
        self,
        replacements: Mapping[Node, Node] | None = None,
        factors: Mapping[Node, Node] | None = None,
    ) -> Callable[[Node], Node]:
        """A function that replaces variables by their definitions, down to the states.

        `replacements` stand in for some variables, and `factors` multiply others.
        """
        done = dict(replacements or {})

        def visit(node: Node) -> Node:
            if node not in done:
                if node.op != "variable":
                    done[node] = with_args(node, map(visit, node.args))
                elif self.variables[node.name].initial is not None:
                    done[node] = node
                else:
                    value = visit(self.definition(node))
                    done[node] = apply("*", (factors or {}).get(node, ONE), value)
            return done[node]

        return visit

    def definition(self, node: Node) -> Node:
        definition = self.variables[node.name].definition
        if definition is None:
            raise InputError(f"{node.name} has no value")
        return definition


def unit_factor(unit: MyokitObject, target: MyokitObject) -> float | None:
    """How many `target` one `unit` is, or None if they measure different things."""
    try:
        factor = myokit.Unit.conversion_factor(unit, target)
    except myokit.IncompatibleUnitError:
        return None
    return float(f"{float(factor):.13g}")  # Myokit keeps logarithms, which blur powers of ten


def read(path: Path) -> Source:
    root = imports.load(path)
    is_version_2 = imports.namespace(root) == imports.CELLML_2_0
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        try:
            document = (v2 if is_version_2 else v1).CellMLParser().parse(root)
            model = document.myokit_model()
            model.validate()
        except Exception as error:  # Myokit raises many unrelated types for faults in a file.
            raise InputError(f"{path}: {error}") from error
    for message in dict.fromkeys(str(complaint.message) for complaint in complaints):
        warn(message)
    if model.count_states() == 0:
        raise InputError(f"{path} has no differential equations")
    return _Converter(root, document, model, is_version_2).source


class _Converter:
    def __init__(
        self, root: imports.Element, document: MyokitObject, model: MyokitObject, version_2: bool
    ) -> None:
        self.source = Source(model.name(), model.time().unit())
        self._time_ratios = self._find_time_ratios(root, document)
        for variable in model.variables(deep=True):
            stated = document[variable.parent().name()][variable.name()]
            if version_2:
                undefined = stated.is_free()
            else:
                undefined = (
                    stated.is_local() and stated.rhs() is None and stated.initial_value() is None
                )
            if variable.is_state() and stated.initial_value() is None:
                raise InputError(f"the state {variable.qname()} has no initial value")
            labels = {variable.meta.get(key, "") for key in ("oxmeta", "cmeta:id", "id")}
            definition = None if undefined and not variable.is_bound() else self._define(variable)
            initial = variable.initial_value(as_float=True) if variable.is_state() else None
            self.source.variables[variable.qname()] = Variable(
                variable.qname(), variable.unit(), labels, definition, initial
            )

    def _find_time_ratios(self, root: imports.Element, document: MyokitObject) -> dict[str, float]:
        """Myokit takes no account of a component that differentiates by a time in other units."""
        ratios = {}
        for component in root.findall(imports.namespace(root) + "component"):
            for time in component.iterfind(f".//{_MATHML}bvar/{_MATHML}ci"):
                unit = document[component.get("name")][time.text.strip()].units().myokit_unit()
                ratio = unit_factor(self.source.time_unit, unit)
                if ratio is None:
                    raise InputError(f"time has incompatible units in {component.get('name')}")
                ratios[component.get("name")] = ratio
        return ratios

    def _time_ratio(self, variable: MyokitObject) -> Node:
        return constant(self._time_ratios[variable.parent().name()])

    def _define(self, variable: MyokitObject) -> Node:
        if variable.is_bound():
            return TIME
        value = self._number(variable.rhs(), variable)
        if variable.is_state():
            return apply("*", self._time_ratio(variable), value)
        if value.op == "constant" and math.isfinite(value.number):
            self.source.parameters[parameter(variable.qname())] = value.number
            return parameter(variable.qname())
        return value

    def _number(self, expression: MyokitObject, owner: MyokitObject) -> Node:
        node = self._convert(expression, owner)
        return apply("select", node, ONE, ZERO) if node.op in CONDITIONS else node

    def _condition(self, expression: MyokitObject, owner: MyokitObject) -> Node:
        node = self._convert(expression, owner)
        return node if node.op in CONDITIONS else apply("!=", node, ZERO)

    def _convert(self, expression: MyokitObject, owner: MyokitObject) -> Node:
        kind = type(expression)
        if kind is myokit.Number:
            return constant(expression.eval())
        if kind is myokit.Name:
            return leaf("variable", expression.var().qname())
        if kind is myokit.Derivative:
            return apply("/", self._define(expression.var()), self._time_ratio(owner))
        if kind in _LOGIC:
            return apply(_LOGIC[kind], *(self._condition(part, owner) for part in expression))
        if kind in (myokit.Piecewise, myokit.If):
            *pieces, otherwise = expression
            result = self._number(otherwise, owner)
            for test, value in reversed(list(zip(pieces[::2], pieces[1::2], strict=True))):
                result = apply(
                    "select", self._condition(test, owner), self._number(value, owner), result
                )
            return result
        return _arithmetic(kind, [self._number(part, owner) for part in expression], owner.qname())


def _arithmetic(kind: type, args: list[Node], where: str) -> Node:
    if kind in _OPERATIONS:
        return apply(_OPERATIONS[kind], *args)
    if kind is myokit.PrefixPlus:
        return args[0]
    if kind is myokit.PrefixMinus:
        return negate(args[0])
    if kind is myokit.Power:
        return power(*args)
    if kind is myokit.Log and len(args) == 1:
        return apply("log", *args)
    if kind in (myokit.Log, myokit.Log10):
        base = args[1] if len(args) == 2 else constant(10)
        return apply("/", apply("log", args[0]), apply("log", base))
    if kind in (myokit.Quotient, myokit.Remainder):
        ratio = apply("/", *args)  # MathML rounds it towards zero
        whole = apply(
            "select", apply("<", ratio, ZERO), apply("ceil", ratio), apply("floor", ratio)
        )
        return whole if kind is myokit.Quotient else apply("-", args[0], apply("*", whole, args[1]))
    raise InputError(f"{where} uses {kind.__name__}, which is not supported")
