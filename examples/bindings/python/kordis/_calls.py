"""Checks arguments on their way to the library, and passes its warnings on."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError

Reals = NDArray[np.float64]
Integers = NDArray[np.int32]
Sides = tuple[int | None, ...]


class KordisWarning(UserWarning):
    """A doubt about the input or the results."""


class Communicator(Protocol):
    """An mpi4py communicator."""

    def py2f(self) -> int: ...


def handle_of(comm: Communicator | None) -> int | None:
    if comm is not None and not hasattr(comm, "py2f"):
        raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
    return None if comm is None else comm.py2f()


@contextmanager
def warning(said: list[bytes] | None = None) -> Iterator[list[bytes]]:
    """Gives a list for the library's warnings, and raises them when the call is over."""
    said = [] if said is None else said
    try:
        yield said
    finally:
        while said:
            warnings.warn(said.pop(0).decode(errors="replace"), KordisWarning, stacklevel=4)


def shaped(name: str, values: ArrayLike, sides: Sides, kinds: str = "fiub") -> NDArray[Any]:
    """A side of None may have any length."""
    array = np.asarray(values)
    if array.dtype.kind not in kinds and array.size > 0:
        wanted = "real numbers" if "f" in kinds else "integers"
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    if array.ndim != len(sides) or any(
        side not in (None, length) for side, length in zip(sides, array.shape, strict=True)
    ):
        wanted = ", ".join("n" if side is None else str(side) for side in sides)
        raise InputError(f"{name} must have the shape ({wanted}), not {array.shape}")
    return array


def reals(name: str, values: ArrayLike, sides: Sides, *, may_be_nan: bool = False) -> Reals:
    """The same memory, if it is contiguous and of doubles."""
    array = np.asarray(shaped(name, values, sides), np.float64, order="C")
    is_bad = np.isinf(array) if may_be_nan else ~np.isfinite(array)
    if is_bad.any():
        raise InputError(f"{name}{np.argwhere(is_bad)[0].tolist()} is {array[is_bad][0]}")
    return array


def integers(name: str, values: ArrayLike, sides: Sides, allowed: range) -> Integers:
    array = shaped(name, values, sides, "iu")
    if array.size > 0 and not (int(array.min()) in allowed and int(array.max()) in allowed):
        raise InputError(
            f"{name} must be from {allowed.start} to {allowed.stop - 1}, "
            f"but is from {array.min()} to {array.max()}"
        )
    return np.asarray(array, np.int32, order="C")


def for_each(name: str, values: ArrayLike, count: int) -> Reals:
    """One number stands for all."""
    return reals(name, np.full(count, values) if np.ndim(values) == 0 else values, (count,))


def triple(name: str, values: ArrayLike) -> list[float]:
    return [float(x) for x in reals(name, values, (3,))]
