import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._calls import Reals, for_each, reals, triple
from ._core import InputError
from ._mesh import Mesh, fibers_of, from_members, geometry_of


def generic_torso(
    apex: ArrayLike, base: ArrayLike, to_right_ventricle: ArrayLike, edge_mm: float = 9
) -> tuple[Mesh, dict[str, list[float]]]:
    """An adult's trunk around a heart, and its ten electrodes by name.

    `base` is the middle of the left ventricle's opening, and the third argument is a direction.
    """
    pose = (
        triple("apex", apex),
        triple("base", base),
        triple("to_right_ventricle", to_right_ventricle),
    )
    members, electrodes = _core.generic_torso(*pose, edge_mm)
    return from_members(members), electrodes


def lead_fields(
    torso: Mesh, electrodes: ArrayLike, heart: Mesh, sigma_S_per_m: ArrayLike = 0.2
) -> Reals:
    """The fields (points of the heart, k) of `electrodes` (k, 3), each against the mean of all.

    The torso's conductivity is one number, or one for each of its tets.
    """
    points, tets = geometry_of(torso)
    sigma = for_each("sigma_S_per_m", sigma_S_per_m, len(tets))
    if not (sigma > 0).all():
        raise InputError("sigma_S_per_m must be positive")
    places = reals("electrodes", electrodes, (None, 3))
    targets = geometry_of(heart)[0]
    fields = np.empty((len(targets), len(places)))
    _core.lead_fields(points, tets, sigma, places.tolist(), targets, fields)
    return fields


def lead_weights(
    heart: Mesh, fields: ArrayLike, along_S_per_m: float, across_S_per_m: float
) -> Reals:
    """The weights for which `voltage @ weights` is the electrodes' potentials in mV.

    The conductivities are intracellular, along and across the heart's cell_data["fiber"].
    """
    points, elements = geometry_of(heart)
    given = reals("fields", fields, (len(points), None))
    if not (along_S_per_m > 0 and across_S_per_m > 0):
        raise InputError("the conductivities must be positive")
    roots = np.sqrt([along_S_per_m, across_S_per_m, across_S_per_m]).tolist()
    weights = np.empty_like(given)
    _core.lead_weights(
        points, elements, fibers_of(heart, along_S_per_m, across_S_per_m), roots, given, weights
    )
    return weights
