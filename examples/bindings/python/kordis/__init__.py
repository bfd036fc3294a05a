"""Computational cardiology on NumPy arrays, in mm, ms and mV. See docs/python.md."""

import atexit

from . import _core
from ._calls import KordisWarning
from ._cells import Cells, models, pace
from ._core import InputError, RunError
from ._eikonal import Eikonal
from ._fibers import Fibers, fibers
from ._mesh import Mesh, make_mesh, make_slab, read_mesh, write_mesh
from ._runs import Results, Run, eikonal, monodomain
from ._shape import Shape, measure
from ._torso import generic_torso, lead_fields, lead_weights

__version__ = _core.version()
__all__ = [
    "Cells",
    "Eikonal",
    "Fibers",
    "InputError",
    "KordisWarning",
    "Mesh",
    "Results",
    "Run",
    "RunError",
    "Shape",
    "eikonal",
    "fibers",
    "generic_torso",
    "lead_fields",
    "lead_weights",
    "make_mesh",
    "make_slab",
    "measure",
    "models",
    "monodomain",
    "pace",
    "read_mesh",
    "write_mesh",
]

atexit.register(_core.release_runtime)
