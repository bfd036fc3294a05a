"""The command line."""

import argparse
import importlib.util
import math
import os
import sys
from dataclasses import fields
from pathlib import Path

from .errors import InputError
from .names import check_class_name
from .options import Options


def finite_number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def positive_number(text: str) -> float:
    if finite_number(text) <= 0:
        raise ValueError(text)
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kordis-cellml",
        description="Writes a CellML 1.0, 1.1 or 2.0 model as the class kordis::generated::NAME.",
    )
    parser.add_argument("model", type=Path, metavar="MODEL.cellml")
    parser.add_argument("--name", required=True, help="of the C++ class")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="NAME.hpp")
    parser.add_argument("-q", "--quiet", action="store_true", help="do not say what was found")
    parser.add_argument(
        "--no-check",
        action="store_true",
        help="do not compare a beat with an implicit solver's, and state no longest step",
    )

    group = parser.add_argument_group("variables, as NAME or COMPONENT.NAME, where not found")
    group.add_argument("--voltage", metavar="STATE")
    group.add_argument("--calcium", metavar="VARIABLE", help="cytosolic calcium, or none")
    group.add_argument("--stimulus", metavar="VARIABLE", help="or none, which adds one to dV/dt")
    group.add_argument(
        "--current",
        dest="currents",
        action="append",
        default=[],
        metavar="VARIABLE",
        help="once for each current that can be scaled",
    )
    group.add_argument(
        "--exponential",
        action="append",
        default=[],
        metavar="STATE",
        help="update this linear state as a gate; may be repeated",
    )
    group.add_argument(
        "--implicit",
        action="append",
        default=[],
        metavar="STATE",
        help="make all rates linearly implicit in this state; may be repeated",
    )

    group = parser.add_argument_group("numbers, where the file's are missing or wrong")
    for option, kind, meaning in (
        ("--time-in-ms", positive_number, "the file's unit of time"),
        ("--voltage-in-mV", positive_number, "the file's unit of voltage"),
        ("--voltage-offset-mV", finite_number, "the voltage that the file calls 0"),
        ("--calcium-in-mM", positive_number, "the file's unit of cytosolic calcium"),
        ("--stimulus-duration", positive_number, "of the model's default pulse, in ms"),
        ("--stimulus-amplitude", positive_number, "of the model's default pulse, in A/F"),
    ):
        name = option[2:].replace("-", "_").lower()
        default = getattr(Options, name)
        group.add_argument(option, dest=name, type=kind, default=default, metavar="X", help=meaning)
    return parser


def _write(path: Path, text: str) -> None:
    """A build that is reading `path` sees the old header or the new, and never part of one."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        try:
            draft.write_text(text, encoding="ascii")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def _run(arguments: argparse.Namespace) -> None:
    if importlib.util.find_spec("myokit") is None:
        raise InputError(
            "this command needs Myokit. Install it in a virtual environment, and run this there:\n"
            "  python3 -m venv venv && . venv/bin/activate && pip install 'myokit>=1.41,<2'"
        )
    check_class_name(arguments.name)
    if arguments.output.resolve() == arguments.model.resolve():
        raise InputError("the output would replace the model")
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    sys.setrecursionlimit(20_000)  # inlined expressions are as deep as a model's longest chain
    from .pipeline import generate  # needs Myokit

    text, summary = generate(arguments.model, arguments.name, options)
    _write(arguments.output, text)
    if not arguments.quiet:
        print(summary)


def main() -> int:
    try:
        _run(_parser().parse_args())
    except InputError as error:
        print(f"kordis-cellml: {error}", file=sys.stderr)
        return 2
    return 0
