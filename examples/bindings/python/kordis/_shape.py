from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._calls import Reals, for_each, reals, shaped


@dataclass(eq=False)
class Shape:
    """A body's measures. The first voxel's centre is the origin."""

    volume_mm3: float
    area_mm2: float
    centroid_mm: Reals
    inertia_mm5: Reals
    touches_edge: bool


def measure(image: ArrayLike, spacing_mm: ArrayLike = 1, *, below: float | None = None) -> Shape:
    """Measures a mask of booleans, or the part of a smooth field that is `below` a level.

    The spacing is one number, or one for each of the three axes.
    """
    samples = shaped("image", image, (None, None, None))
    steps = np.diag(for_each("spacing_mm", spacing_mm, 3))
    if samples.flags.f_contiguous:
        samples, steps = samples.T, steps[::-1]
    if below is not None:
        found = _core.measure_level_set(
            reals("image", samples, samples.shape), steps.tolist(), below
        )
    elif samples.dtype == np.bool_:
        found = _core.measure_mask(np.ascontiguousarray(samples).view(np.uint8), steps.tolist())
    else:
        raise TypeError("image must hold booleans, as `labels == 2` does, unless `below` is given")
    volume, area, centroid, inertia, touches_edge = found
    return Shape(volume, area, np.array(centroid), np.array(inertia), touches_edge)
