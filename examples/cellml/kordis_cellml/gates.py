"""Decides which states get an exponential update."""

from dataclasses import dataclass

import numpy as np

from .algebra import affine, factors, quotient
from .errors import InputError
from .expression import ONE, Level, Node, negate
from .numeric import at_voltages, voltages
from .system import State, System

# Forward Euler follows anything slower than this well at the usual steps.
_FAST_PER_MS = 1.0


@dataclass
class Gate:
    steady: Node
    tau: Node

    @property
    def by_voltage_alone(self) -> bool:
        return max(self.steady.level, self.tau.level) <= Level.VOLTAGE


def find_gates(system: System, coupled: list[State]) -> dict[str, Gate]:
    """By state: voltage gates, and other linear states that are fast or written as gates.

    The `coupled` ones are left out. An exponential would not take from them what others receive.
    """
    values = system.values
    grid = voltages(-100, 60, 1)
    gates = {}
    for state in system.states[1:]:
        line = affine(state.rate, state.node)
        decay = -at_voltages(line[0], values, grid) if line else np.zeros(1)
        if line is None or not np.all(decay > 0):
            if state.wants_exponential:
                raise InputError(f"--exponential: {state.name} does not decay linearly")
            continue
        gate = Gate(quotient(line[1], negate(line[0])), quotient(ONE, negate(line[0])))
        pays = decay.max() > _FAST_PER_MS or _is_relaxation(state)
        if state.wants_exponential or ((gate.by_voltage_alone or pays) and state not in coupled):
            gates[state.name] = gate
    return gates


def _is_relaxation(state: State) -> bool:
    """Whether the rate is written (steady - y) / tau, so that both are at hand."""
    own = [base for base in factors(state.rate) if state.node in base.inputs]
    return len(own) == 1 and own[0].op == "-" and state.node in own[0].args
