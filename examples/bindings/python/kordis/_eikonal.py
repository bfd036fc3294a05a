import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._calls import Reals, reals
from ._mesh import Mesh, fibers_of, geometry_of


class Eikonal:
    """Activation times on one mesh, for many sets of sources.

    The velocities are along and across the mesh's cell_data["fiber"].
    """

    def __init__(self, mesh: Mesh, along_mm_per_ms: float, across_mm_per_ms: float) -> None:
        points, elements = geometry_of(mesh)
        fiber = fibers_of(mesh, along_mm_per_ms, across_mm_per_ms)
        self._points = len(points)
        velocities = [along_mm_per_ms, across_mm_per_ms, across_mm_per_ms]
        self._solver = _core.Eikonal(points, elements, fiber, velocities)

    def solve(self, starts_ms: ArrayLike) -> Reals:
        """From the times of the sources, which are NaN at other points: (n), or (n, sets).

        The result has the same shape, and is NaN where no wave comes.
        """
        sides = (self._points,) if np.ndim(starts_ms) < 2 else (self._points, None)
        starts = reals("starts_ms", starts_ms, sides, may_be_nan=True)
        times = np.empty_like(starts)
        if times.size > 0:
            self._solver.solve(starts.reshape(self._points, -1), times.reshape(self._points, -1))
        return times
