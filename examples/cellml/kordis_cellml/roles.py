"""Finds the variables that are the voltage, the calcium, the stimulus and the currents."""

import re
from collections import Counter
from collections.abc import Callable

from .algebra import PRODUCTS, factors
from .errors import InputError
from .expression import TIME, Level, Node, walk
from .reader import Source, Variable, unit_factor


def named(source: Source, name: str, option: str, *, state: bool | None) -> Variable:
    """The variable that an option names, with or without its component."""
    found = [v for v in source.variables.values() if name in (v.name, v.short_name)]
    if not found:
        raise InputError(f"{option}: the model has no variable {name!r}")
    found = [v for v in found if state in (None, v.initial is not None)]
    if not found:
        raise InputError(f"{option}: {name} must {'' if state else 'not '}be a state")
    if len(found) > 1:
        raise InputError(f"{option}: {name} could be {_listed(found)}")
    return found[0]


def _listed(variables: list[Variable]) -> str:
    return ", ".join(variable.name for variable in variables)


def _labelled(variables: list[Variable], label: str) -> list[Variable]:
    return [variable for variable in variables if label in variable.labels]


def _called(variables: list[Variable], pattern: str) -> list[Variable]:
    return [v for v in variables if re.fullmatch(pattern, v.short_name, re.IGNORECASE)]


def _only(clues: list[list[Variable]]) -> Variable | None:
    return next((found[0] for found in clues if len(found) == 1), None)


def find_voltage(source: Source, choice: str | None) -> Variable:
    if choice is not None:
        return named(source, choice, "--voltage", state=True)
    states = source.states
    in_volts = [state for state in states if unit_factor(state.unit, "mV") is not None]
    by_name = _called(in_volts or states, r"v_?m?|e_?m|voltage")
    found = _only([_labelled(states, "membrane_voltage"), in_volts, by_name])
    if found is None:  # Of several membranes, the outer one gets the stimulus.
        inline = source.inliner()
        found = _only([[v for v in in_volts if TIME in inline(source.definition(v.node)).inputs]])
    if found is None:
        raise InputError(
            "cannot tell which state is the voltage; give --voltage one of "
            + _listed(in_volts or states)
        )
    return found


def find_calcium(source: Source, choice: str | None) -> Variable | None:
    if choice is not None:
        return None if choice == "none" else named(source, choice, "--calcium", state=None)
    states = source.states
    inline = source.inliner()
    # With instantaneous buffers, the state may be the total, from which the free part is computed.
    computed = [
        v
        for v in source.variables.values()
        if v.initial is None and v.definition is not None and v.definition.level == Level.CELL
    ]
    label, pattern = "cytosolic_calcium_concentration", r"ca_?(i|in|cyt|cyto|myo|i_?bulk)?"
    found = _only([_labelled(states, label), _called(states, pattern)])
    if found is None:
        clues = [_labelled(computed, label), _called(computed, pattern)]
        found = _only([[v for v in clue if inline(v.node).inputs] for clue in clues])
    if found is None and (doubtful := _called(states, r"ca.*")):
        raise InputError(
            "cannot tell which state is the cytosolic calcium; give --calcium one of "
            f"{_listed(doubtful)}, or none"
        )
    return found


def _is_plain_sum(variable: Variable) -> bool:
    if variable.initial is not None or variable.definition is None:
        return False
    return {node.op for node in walk([variable.definition])} == {"+", "variable"}


class VoltageEquation:
    """The variables that are added up to make dV/dt."""

    def __init__(self, source: Source, voltage: Variable) -> None:
        self._source = source
        self._inline = source.inliner()
        self._rate = source.definition(voltage.node)

    def find_stimulus(self, choice: str | None) -> Variable | None:
        if choice == "none":
            return None
        if choice is not None:
            return self._origin(named(self._source, choice, "--stimulus", state=False))
        terms = self._terms(self._rate, self._depends_on_states)
        terms = [term for term in terms if not self._depends_on_states(term)]
        labelled = _labelled(list(self._source.variables.values()), "membrane_stimulus_current")
        timed = [term for term in terms if TIME in self._inline(term.node).inputs]
        found = _only([labelled, timed, _called(terms, r".*stim.*|[ij]_?(st|app|ext|inj)")])
        if found is None and not timed:
            return None
        if found is None:
            raise InputError(
                "cannot tell which variable is the stimulus; give --stimulus its name, or none "
                "to add one to dV/dt"
            )
        return self._origin(found)

    def find_currents(self, stimulus: Variable | None, choices: list[str]) -> dict[Node, str]:
        """The variables that the currents' factors multiply, each with its current's name."""
        if choices:
            terms = [named(self._source, name, "--current", state=False) for name in choices]
        else:
            terms = self._without_totals(self._current_terms(stimulus))
        # Fluxes often read the parts of a current, or what it is a multiple of, and not itself.
        # So those are what is scaled, unless something else in dV/dt uses them.
        uses = {term.name: self._uses(term) for term in terms}
        currents = {}
        for term in terms:
            others = set().union(*(used for name, used in uses.items() if name != term.name))
            parts = self._parts(term)
            beside = [others.union(*(self._uses(o) for o in parts if o is not p)) for p in parts]
            if any(part.node in used for part, used in zip(parts, beside, strict=True)):
                parts, beside = [term], [others]
            for inner, used in zip(parts, beside, strict=True):
                while (flux := self._multiple_of(inner)) and flux.node not in used:
                    inner = flux
                currents[inner.node] = term.name
        return currents

    def _without_totals(self, terms: list[Variable]) -> list[Variable]:
        """Opens the totals of each ion, which give themselves away by sharing a pump or exchanger.

        Their parts are joined again where the file adds some up, as those of two compartments.
        """
        parts = {term.name: self._parts(term) for term in terms}
        counts = Counter(part.name for found in parts.values() for part in found)
        totals = {name for name, found in parts.items() if any(counts[p.name] > 1 for p in found)}
        owners = {part.name: part for name in totals for part in parts[name]}
        free = set(owners)
        variables = self._source.variables.values() if totals else ()
        sums = [v for v in variables if _is_plain_sum(v) and v.name not in totals - free]
        for whole in sorted(sums, key=lambda v: len(self._parts(v))):
            names = {part.name for part in self._parts(whole)}
            if names <= free:
                free -= names
                owners |= dict.fromkeys(names, whole)
        opened = [
            [owners[p.name] for p in parts[t.name]] if t.name in totals else [t] for t in terms
        ]
        return list({current.name: current for found in opened for current in found}.values())

    def _parts(self, variable: Variable) -> list[Variable]:
        """The currents of which it is just a weighted sum, opened in the same way; or itself."""

        def addends(node: Node) -> list[Node]:
            if node.op in ("+", "-"):
                return [addend for arg in node.args for addend in addends(arg)]
            weighted = self._weighted(node) if node.op in PRODUCTS else None
            return addends(weighted) if weighted else [node]

        definition = self._source.definition(variable.node)
        if definition.op not in ("+", "-"):  # a sum within a product may be a driving force
            return [variable]
        nodes = addends(definition)
        found = [self._source.variables[node.name] for node in nodes if node.op == "variable"]
        are_currents = all(v.initial is None and self._depends_on_states(v) for v in found)
        if len(found) < len(nodes) or not are_currents:
            return [variable]
        return list({part.name: part for v in found for part in self._parts(v)}.values())

    def _current_terms(self, stimulus: Variable | None) -> list[Variable]:
        def holds_stimulus(variable: Variable) -> bool:
            return stimulus is not None and stimulus.node in self._uses(variable)

        def currents_in(node: Node) -> list[Variable]:
            terms = self._terms(node, lambda v: v is not stimulus and holds_stimulus(v))
            return [term for term in terms if self._depends_on_states(term)]

        terms = currents_in(self._rate)
        if len(terms) != 1:
            return terms
        # A lone term is the total current, if it has parts.
        total = terms[0]
        while inner := self._multiple_of(total):
            total = inner
        parts = currents_in(self._source.definition(total.node))
        return parts if len(parts) > 1 else terms

    def _terms(self, node: Node, may_open: Callable[[Variable], bool]) -> list[Variable]:
        """The variables, states aside, that `node` adds up with fixed weights."""
        if node.op == "variable":
            variable = self._source.variables[node.name]
            if variable.initial is not None:
                return []
            if may_open(variable):
                return self._terms(self._source.definition(node), may_open)
            return [variable]
        if node.op in ("+", "-"):
            parts = list(node.args)
        else:
            weighted = self._weighted(node) if node.op in PRODUCTS else None
            parts = [weighted] if weighted else []
        found = {term.name: term for part in parts for term in self._terms(part, may_open)}
        return list(found.values())

    def _weighted(self, node: Node) -> Node | None:
        """What `node` is a fixed multiple of."""
        parts = factors(node)
        changing = [base for base in parts if self._inline(base).level > Level.PARAMETER]
        return changing[0] if len(changing) == 1 and parts[changing[0]] == 1 else None

    def _multiple_of(self, variable: Variable) -> Variable | None:
        inner = self._weighted(self._source.definition(variable.node))
        if inner is None or inner.op != "variable":
            return None
        found = self._source.variables[inner.name]
        return found if found.initial is None else None

    def _origin(self, variable: Variable) -> Variable:
        """Sees through the copies of a variable that only change its units."""
        parts = [b for b in factors(variable.definition or TIME) if b.level > Level.CONSTANT]
        if len(parts) == 1 and parts[0].op == "variable":
            inner = self._source.variables[parts[0].name]
            if not self._depends_on_states(inner):
                return self._origin(inner)
        return variable

    def _uses(self, variable: Variable) -> set[Node]:
        """The variable, and those it is computed from."""
        found, waiting = {variable.node}, [variable]
        while waiting:
            current = waiting.pop()
            if current.initial is None and current.definition is not None:
                new = {node for node in walk([current.definition]) if node.op == "variable"} - found
                found |= new
                waiting += [self._source.variables[node.name] for node in new]
        return found

    def _depends_on_states(self, variable: Variable) -> bool:
        return any(self._source.variables[n.name].initial is not None for n in self._uses(variable))
