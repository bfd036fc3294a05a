"""Writes a small CellML model for each kind of stiffness: stiff_models.py FOLDER."""

import sys
from pathlib import Path

import myokit
import myokit.formats.cellml


def leaky(leak: str = "1", pulse: str = "50") -> str:
    """A membrane with a time constant of 20 ms / `leak`, and a pulse from 10 to 11 ms."""
    return f"""
        dot(V) = -(i_leak + i_stim) in [mV]
        i_leak = 0.05 * (V + 80) * ({leak})
        i_stim = if(time >= 10 and time < 11, -{pulse}, 0)
    """


def excitable(bias: float, pulse: float = 0) -> str:
    """FitzHugh and Nagumo's equations, with no stimulus unless there is a `pulse`."""
    return f"""
        dot(V) = -(i_fast + i_slow{" + i_stim" if pulse else ""}) in [mV]
        {f"i_stim = if(time >= 10 and time < 12, -{pulse}, 0)" if pulse else ""}
        i_fast = 30 * (((V + 30) / 30)^3 / 3 - (V + 30) / 30 - {bias})
        i_slow = 30 * w
        dot(w) = 0.02 * ((V + 30) / 30 + 0.7 - 0.8 * w)
    """


# The initial state, with a voltage of -80 mV unless it is given, and the equations.
MODELS: dict[str, tuple[dict[str, float], str]] = {
    "Buffer": (
        {"Ca_i": 0.5, "bound": 1},
        leaky()
        + """
        uptake = 100 * Ca_i * (2 - bound) - 50 * bound
        dot(bound) = uptake
        dot(Ca_i) = 0.001 * (V + 80) - uptake - 0.0001 * (Ca_i - 0.5) in [mM]
        """,
    ),
    "Chain": (
        {"c1": 1, "c2": 0, "o": 0},
        leaky("1 + o")
        + """
        a = 2 * exp((V + 80) / 9)
        dot(c1) = 20 * c2 - a * c1
        dot(c2) = a * c1 + 5 * o - (20 + a) * c2
        dot(o) = a * c2 - 5 * o
        """,
    ),
    "Remainder": (
        {"c2": 0, "o": 0},
        leaky("1 + 10 * o")
        + """
        c1 = 1 - c2 - o
        dot(c2) = 0.01 * exp((V + 80) / 10) * c1 + 1000 * o - (0.1 + 1000) * c2
        dot(o) = 1000 * c2 - 1000 * o
        """,
    ),
    # The first state looks like a gate, but what it loses the second gains.
    "OneWay": (
        {"ready": 1, "o": 0, "spent": 0},
        leaky("1 + 10 * o")
        + """
        a = 500 / (1 + exp(-(V + 50) / 2))
        dot(ready) = -a * ready
        dot(o) = a * ready - 0.1 * o
        dot(spent) = 0.1 * o
        """,
    ),
    # Only a current through the membrane makes the calcium stiff.
    "Pump": (
        {"Ca_i": 0.001},
        """
        dot(V) = -(i_leak + i_pump + i_stim) in [mV]
        i_leak = 0.05 * (V + 80) - 0.5
        i_pump = 1 / (1 + 0.001 / Ca_i)
        i_stim = if(time >= 10 and time < 11, -50, 0)
        dot(Ca_i) = 10 * (0.5 + 0.004 * (V + 80) - i_pump) in [mM]
        """,
    ),
    # Two states that steer each other, and exchange nothing.
    "Loop": (
        {"x": 0.412, "y": 0.17},
        leaky("1 + 5 * x")
        + """
        dot(x) = 2000 * (1 + (V + 80) / 100 - x - 20 * y^2)
        dot(y) = 2000 * (x^2 - y)
        """,
    ),
    "Total": (
        {"total": 0.002},
        leaky()
        + """
        Ca_i = sqrt(1 + 1000 * total) - 1 in [uM]
        dot(total) = 1e-5 * (V + 80) - 1e-4 * (Ca_i - 0.73)
        """,
    ),
    # Calcium enters in a range of voltages that lies between two rows of the table.
    "Narrow": (
        {"Ca_i": 0.001},
        leaky() + "dot(Ca_i) = exp(-((V + 70.06) / 0.04)^2) - 0.01 * Ca_i in [mM]",
    ),
    # An adaptive solver could step over the 0.01 ms in which calcium enters.
    "Window": (
        {"Ca_i": 0.001, "clock": 0},
        leaky()
        + """
        dot(clock) = 1
        dot(Ca_i) = if(clock > 40.0001 and clock < 40.0101, 1, 0) in [mM]
        """,
    ),
    # dV/dt adds up a total for each ion, and the fluxes read the parts of a current.
    "Ions": (
        {"Ca_i": 1, "Ca_sub": 1},
        """
        dot(V) = -(i_Na_all + i_Ca_all + i_K + i_stim) in [mV]
        i_Na_all = i_Na + 3 * i_swap
        i_Ca_all = i_CaL_bulk + i_CaL_sub - 2 * i_swap
        i_CaL = i_CaL_bulk + i_CaL_sub
        i_K = i_K_bulk + i_K_sub
        i_Na = 0.001 * (V - 60)
        i_swap = -0.1 * Ca_i
        i_CaL_bulk = 0.002 * (V - 100)
        i_CaL_sub = 0.003 * (V - 100)
        i_K_bulk = 0.04 * (V + 90)
        i_K_sub = 0.05 * (V + 90)
        i_stim = if(time >= 10 and time < 11, -50, 0)
        dot(Ca_i) = 2 * i_swap - i_CaL_bulk in [mM]
        dot(Ca_sub) = -i_CaL_sub - i_K_sub
        """,
    ),
    "Pacemaker": ({"w": 0}, excitable(0.5)),
    "Quiet": ({"V": -65.98, "w": -0.6243}, excitable(0)),
    "Weak": ({"V": -65.98, "w": -0.6243}, excitable(0, pulse=1)),
    "Huge": ({}, leaky(pulse="5e10")),
    "Ringing": (
        {"Ca_i": 1, "speed": 0},
        leaky()
        + """
        dot(speed) = 100 * (1 - i_stim - Ca_i) - speed
        dot(Ca_i) = 100 * speed in [mM]
        """,
    ),
    "Runaway": ({"V": -70}, leaky("-1")),
    "Overflowing": ({"f": 1}, leaky("f") + "dot(f) = -exp(-11 * V) * f"),
    "Cancelling": ({"big": 1e9}, leaky("1 + ((big + V + 80) - big) / 10") + "dot(big) = 0"),
    "Rounding": ({"whole": 0, "rest": 0}, leaky() + "dot(whole) = V / 7\ndot(rest) = V^-7"),
}


def write(path: Path, initial: dict[str, float], equations: str) -> None:
    lines = ["[[model]]", f"name: {path.stem}"]
    lines += [f"cell.{name} = {value}" for name, value in ({"V": -80} | initial).items()]
    lines += ["[cell]", "time = 0 bind time", "    in [ms]"]
    lines += [line.strip().replace(" in [", "\n    in [") for line in equations.splitlines()]
    model = myokit.parse_model("\n".join(lines))
    myokit.formats.cellml.CellML1Exporter().model(str(path), model)


if __name__ == "__main__":
    for stem, parts in MODELS.items():
        write(Path(sys.argv[1]) / f"{stem}.cellml", *parts)
    # Myokit writes neither of these two operators.
    rounding = Path(sys.argv[1]) / "Rounding.cellml"
    text = rounding.read_text().replace("<divide/>", "<quotient/>").replace("<power/>", "<rem/>")
    rounding.write_text(text)
