"""Compiles the programs in cpp/ around a model, and runs them."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .errors import InputError
from .numeric import Array

PULSE_START_MS = 10.0
VOLTAGE_LIMIT_MV = 300.0

_MOST_SECONDS = 600
_SOURCES = Path(__file__).parent / "cpp"


def _compiler() -> list[str]:
    """The system's comes first, because $CXX may be one for a GPU."""
    for command in (["c++"], ["g++"], ["clang++"], shlex.split(os.environ.get("CXX", ""))):
        if command and shutil.which(command[0]):
            return command
    raise InputError(
        "checking the model needs a C++ compiler; install g++ or clang++, or name one in CXX"
    )


class Program:
    """`source` compiled with `header`, which holds the class `Model`, in a new part of `folder`."""

    def __init__(self, folder: Path, source: str, header: str) -> None:
        own = Path(tempfile.mkdtemp(dir=folder))
        self._path = own / "program"
        code = re.sub(r"(?m)^#include .*", "", header)
        (own / "Model.hpp").write_text(f'#include "number.hpp"\n{code}', encoding="ascii")
        flags = ["-std=c++17", "-O1", "-fno-math-errno", "-w", f"-I{own}", f"-I{_SOURCES}"]
        _run([*_compiler(), *flags, str(_SOURCES / source), "-o", str(self._path)])

    def run(self, pulse: tuple[float, float], end_ms: float, width: int, *more: float) -> Array:
        """Rows of `width` numbers, the first being the time. `pulse` is a duration and a height."""
        numbers = (PULSE_START_MS, *pulse, end_ms, VOLTAGE_LIMIT_MV, *more)
        return np.frombuffer(_run([str(self._path), *map(str, numbers)])).reshape(-1, width)


def _run(command: list[str]) -> bytes:
    try:
        result = subprocess.run(command, capture_output=True, check=False, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"checking the model takes over {_MOST_SECONDS} s; give --no-check"
        ) from error
    except OSError as error:
        raise InputError(f"cannot check the model: {command[0]}: {error.strerror}") from error
    if result.returncode != 0:
        said = result.stderr.decode(errors="replace")[:2000]
        raise InputError(
            f"cannot check the model: {command[0]} ended with status {result.returncode}\n{said}"
        )
    return result.stdout
