from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._calls import Integers, Reals, integers, reals, triple, warning
from ._core import InputError

Path = str | PathLike[str]


@dataclass(eq=False)
class Mesh:
    """Points (n, 3) in mm, and elements with 4, 3 or 2 corners each, counted from 0.

    A segment among triangles repeats its last corner. `surfaces` has triangles (k, 3) for each tag,
    and on a sheet (a, b, b) is an edge.
    """

    points: NDArray[Any]
    elements: NDArray[Any]
    tags: NDArray[Any] | None = None
    surfaces: dict[int, NDArray[Any]] = field(default_factory=dict)
    surface_names: dict[int, str] = field(default_factory=dict)
    volume_names: dict[int, str] = field(default_factory=dict)
    point_data: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    cell_data: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)


def geometry_of(mesh: Mesh) -> tuple[Reals, Integers]:
    if not isinstance(mesh, Mesh):
        raise TypeError(f"the mesh must be a kordis.Mesh, not {type(mesh).__name__}")
    points = reals("points", mesh.points, (None, 3))
    elements = integers("elements", mesh.elements, (None, None), range(len(points)))
    if not 2 <= elements.shape[1] <= 4:
        raise InputError(f"elements must have 2, 3 or 4 columns, not {elements.shape[1]}")
    return points, elements


def fibers_of(mesh: Mesh, along: float, across: float) -> Reals:
    if along == across:
        return np.array([[1.0, 0, 0]])
    if "fiber" not in mesh.cell_data:
        raise InputError("the mesh has no cell_data['fiber']; kordis.fibers makes it")
    return reals("fiber", mesh.cell_data["fiber"], (len(mesh.elements), 3))


def to_members(mesh: Mesh) -> dict[str, Any]:
    points, elements = geometry_of(mesh)

    def arrays(named: dict[str, NDArray[Any]], rows: int) -> dict[str, tuple[int, Reals, bool]]:
        checked = {}
        for name, values in named.items():
            sides = (rows,) if np.ndim(values) < 2 else (rows, max(1, np.shape(values)[1]))
            numbers = reals(name, values, sides, may_be_nan=True)
            is_integer = np.asarray(values).dtype.kind != "f"
            checked[str(name)] = (sides[1] if len(sides) > 1 else 1, numbers, is_integer)
        return checked

    tags = np.zeros(len(elements), np.int32) if mesh.tags is None else mesh.tags
    return {
        "points": points,
        "elements": np.pad(elements, ((0, 0), (0, 4 - elements.shape[1])), "edge"),
        "tags": integers("tags", tags, (len(elements),), range(-(2**31), 2**31)),
        "surfaces": {
            int(tag): integers(f"surfaces[{tag}]", faces, (None, 3), range(len(points)))
            for tag, faces in mesh.surfaces.items()
        },
        "surface_names": {int(tag): str(name) for tag, name in mesh.surface_names.items()},
        "volume_names": {int(tag): str(name) for tag, name in mesh.volume_names.items()},
        "point_data": arrays(mesh.point_data, len(points)),
        "cell_data": arrays(mesh.cell_data, len(elements)),
    }


def from_members(members: dict[str, Any]) -> Mesh:
    mesh = Mesh(**members)
    while mesh.elements.shape[1] > 2 and np.array_equal(mesh.elements[:, -1], mesh.elements[:, -2]):
        mesh.elements = mesh.elements[:, :-1]
    return mesh


def read_mesh(path: Path, units: Literal["mm", "um", "cm", "m"] | None = None) -> Mesh:
    """Reads any of the drivers' formats into mm. `units` is the file's, if it is unusual."""
    with warning() as said:
        return from_members(_core.read_mesh(fspath(path), units or "", said))


def write_mesh(path: Path, mesh: Mesh) -> None:
    """Writes .vtu or .msh in mm, or openCARP's files in micrometres."""
    with warning() as said:
        _core.write_mesh(fspath(path), to_members(mesh), said)


def make_mesh(
    shape: Literal["ventricle", "biventricle", "atrium"], edge_mm: float, scale: float = 1
) -> Mesh:
    """An idealised heart with named surfaces, at `scale` times the size of an adult's."""
    shapes = ("ventricle", "biventricle", "atrium")
    if shape not in shapes:
        raise InputError(f"the shape must be one of {shapes}, not {shape!r}")
    return from_members(_core.make_mesh(shapes.index(shape), edge_mm, scale))


def make_slab(size_mm: ArrayLike, spacing_mm: float) -> Mesh:
    """A box of tets from the origin, with the endocardium at z = 0."""
    return from_members(_core.make_slab(triple("size_mm", size_mm), spacing_mm))
