import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np
import tomli_w

from . import _core
from ._calls import Communicator, Reals, handle_of, warning
from ._core import InputError
from ._mesh import Mesh, Path, from_members, to_members

Case = Mapping[str, Any]


@dataclass(eq=False)
class Results:
    """What the drivers write to summary.json, activation.vtu, probes.csv and ecg.csv.

    The summary and the mesh are complete on rank 0.
    """

    summary: dict[str, Any]
    mesh: Mesh
    probes: dict[str, Reals]
    ecg: dict[str, Reals]

    @property
    def activation_ms(self) -> Reals:
        """At each point; NaN where it never fired. The other maps are in `mesh.point_data`."""
        return self.mesh.point_data["activation_ms"]


def plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items() if entry is not None}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return fspath(value) if isinstance(value, PathLike) else value


@contextmanager
def parts_of(case: Case) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """The case as TOML, and any mesh in memory."""
    if not isinstance(case, Mapping):
        raise TypeError(f"a case is a dictionary of tables, not {type(case).__name__}")
    table = case.get("mesh", {})
    table = dict(table) if isinstance(table, Mapping) else {"data": table}
    mesh = table.pop("data", None)
    text = tomli_w.dumps(
        {key: plain(value) for key, value in {**case, "mesh": table}.items() if value is not None}
    )
    try:
        yield text, None if mesh is None else to_members(mesh)
    except InputError as error:
        # The caller has never seen these lines.
        raise InputError(re.sub(r"^case(:\d+)?: ", "", str(error))) from None


def results_of(parts: tuple[Any, ...]) -> Results:
    summary, members, probes, ecg = parts
    return Results(json.loads(summary), from_members(members), probes, ecg)


def folder(output: Path | None) -> str | None:
    return None if output is None else fspath(output)


def monodomain(
    case: Case,
    *,
    output: Path | None = None,
    resume: bool = False,
    comm: Communicator | None = None,
) -> Results:
    """Runs a case as kordis-monodomain does, but writes files only to an `output` folder.

    The case has the tables of a case file. Its "mesh" may also be a `Mesh`, or a table with one
    under "data".
    """
    with warning() as said, parts_of(case) as (text, mesh):
        return results_of(
            _core.run_case(text, mesh, False, folder(output), resume, handle_of(comm), said)
        )


def eikonal(case: Case, *, output: Path | None = None, comm: Communicator | None = None) -> Results:
    """The same for kordis-eikonal."""
    with warning() as said, parts_of(case) as (text, mesh):
        return results_of(
            _core.run_case(text, mesh, True, folder(output), False, handle_of(comm), said)
        )


class Run:
    """A monodomain run that is read as it goes. It takes the arguments of `monodomain`."""

    def __init__(
        self,
        case: Case,
        *,
        output: Path | None = None,
        resume: bool = False,
        comm: Communicator | None = None,
    ) -> None:
        with warning() as self._said, parts_of(case) as (text, mesh):
            self._run = _core.Run(text, mesh, folder(output), resume, handle_of(comm), self._said)

    @property
    def time_ms(self) -> float:
        """How far it is."""
        return self._run.time_ms()

    def advance(self, duration_ms: float) -> bool:
        """Goes on for so long, or to the end. Returns whether there is more to do."""
        if not duration_ms > 0:
            raise InputError(f"the duration must be positive, not {duration_ms}")
        with warning(self._said):
            return self._run.advance_to(min(self.time_ms + duration_ms, 1e12))

    def read(self, variable: str = "V") -> Reals:
        """The voltage, or a variable of the cells such as "Cai", at each point; on rank 0."""
        return np.asarray(self._run.read(variable))

    def finish(self) -> Results:
        """Runs to the end. No call may follow."""
        with warning(self._said):
            return results_of(self._run.finish())
