import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _core
from ._calls import Communicator, Reals, handle_of, triple, warning
from ._core import InputError
from ._mesh import Mesh, from_members, to_members

Tags = int | str | Iterable[int | str]
VENTRICULAR_PARTS = ("base", "epi", "lv", "rv", "volumes", "mv", "av", "tv", "pv")
ATRIAL_PARTS = ("mv", "lpv", "rpv", "laa", "la", "tv", "svc", "ivc", "raa", "ra")


@dataclass(eq=False)
class Fibers:
    """The mesh with its new arrays, and what kordis-fibers would have in its summary."""

    mesh: Mesh
    summary: dict[str, Any]
    at_points: bool = False

    def _direction(self, name: str) -> Reals:
        return (self.mesh.point_data if self.at_points else self.mesh.cell_data)[name]

    @property
    def fiber(self) -> Reals:
        """A unit vector for each element, or for each point."""
        return self._direction("fiber")

    @property
    def sheet(self) -> Reals:
        """The same across the wall."""
        return self._direction("sheet")

    @property
    def normal(self) -> Reals:
        """The cross product of the two."""
        return self._direction("normal")


def fibers(
    mesh: Mesh,
    *,
    rule: Literal["blend", "bayer", "doste", "piersanti"] = "blend",
    alpha_endo: float | None = None,
    alpha_epi: float | None = None,
    beta_endo: float | None = None,
    beta_epi: float | None = None,
    apex: ArrayLike | None = None,
    at_points: bool = False,
    solver: str = "pcg",
    comm: Communicator | None = None,
    **parts: Tags,
) -> Fibers:
    """Rule-based fibers, as kordis-fibers gives them. Angles are in degrees.

    `parts` are that driver's options with tags or names, as in `base=[5, 6]` or `lv="endo"`. Those
    that are left out are found by name or shape. With `comm`, rank 0's mesh is used, and only
    rank 0 gets the result.
    """
    if rule not in ("blend", "bayer", "doste", "piersanti"):
        raise InputError(f"the rule must be blend, bayer, doste or piersanti, not {rule!r}")
    known = ATRIAL_PARTS if rule == "piersanti" else VENTRICULAR_PARTS
    for name in parts.keys() - set(known):
        raise TypeError(f"the rule {rule} has no part {name!r}, only {', '.join(known)}")
    angles = [alpha_endo, alpha_epi, beta_endo, beta_epi]
    if rule == "piersanti" and (at_points or apex is not None or angles != [None] * 4):
        raise InputError("angles, apex and at_points are for ventricles")
    names = {
        name: [str(tags)]
        if isinstance(tags, str) or not isinstance(tags, Iterable)
        else [str(tag) for tag in tags]
        for name, tags in parts.items()
    }
    point = None if apex is None else triple("apex", apex)
    with warning() as said:
        summary, members = _core.fibers(
            to_members(mesh), names, rule, angles, point, at_points, solver, handle_of(comm), said
        )
    return Fibers(from_members(members), json.loads(summary), at_points)
