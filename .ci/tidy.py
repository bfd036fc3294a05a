"""Runs clang-tidy on all that the default build compiles, joined into a few files.

Nearly all of clang-tidy's time goes to the headers of Kokkos and Trilinos, so joining is several
times faster. Each file gets a namespace, which keeps its private names apart from the others'.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def group_of(file: Path) -> str:
    top, folder = file.parts[:2]
    if top == "cmake":
        return "library-trilinos" if "trilinos" in file.parts else "library"
    if folder == "support" or file.name in ("solvers.cpp", "catalog.cpp"):
        return f"{folder}-{file.stem}"
    if folder == "bindings":
        return "python" if "python" in file.parts else f"bindings-{file.stem}"
    if top == "tests":
        return "tests-of-files" if folder in ("io", "cases") else "tests-of-kernels"
    return top


def joined(files: list[Path]) -> str:
    """The includes come first, and are then skipped inside the namespaces."""
    includes, bodies = [], []
    for number, file in enumerate(files):
        source = file.read_text(encoding="utf-8")
        for name in re.findall(r'^#include (["<].*[">])', source, re.MULTILINE):
            beside = file.parent / name[1:-1]
            includes.append(f'#include "{beside}"' if beside.is_file() else f"#include {name}")
        body = f'#include "{file}"'
        shares_names = re.search(
            r"^(namespace (driver|kordis|binding)|double measure\()", source, re.M
        )
        bodies.append(
            body
            if shares_names or "compiled" in file.parts
            else f"namespace file_{number} {{\n{body}\n}}"
        )
    return "\n".join([*dict.fromkeys(includes), *bodies, ""])


def check(name: str, commands: dict[Path, str]) -> int:
    flags = [
        flag
        for command in commands.values()
        for flag in shlex.split(command.replace("-isystem ", "-isystem"))
        if flag.startswith(("-I", "-isystem", "-D", "-std", "-march"))
    ]
    file = next(iter(commands))
    if len(commands) > 1:
        file = BUILD / f"tidy-{name}.cpp"
        file.write_text(joined(list(commands)), encoding="utf-8")
    left_out = "-bugprone-suspicious-include"
    if name.startswith("library"):
        left_out += ",-misc-definitions-in-headers"  # There each is included once.
    tidy = ["clang-tidy", "--quiet", f"--checks={left_out}"]
    done = subprocess.run(
        [*tidy, str(file), "--", *dict.fromkeys(flags)],
        capture_output=True,
        text=True,
        check=False,
    )
    print(f"clang-tidy: {name}, {len(commands)} file(s)\n{done.stdout}", end="", flush=True)
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
    return done.returncode


def main() -> None:
    groups: dict[str, dict[Path, str]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_bytes()):
        file = Path(entry["file"])
        if file.suffix == ".cpp" and file.is_relative_to(ROOT) and not file.is_relative_to(BUILD):
            groups.setdefault(group_of(file.relative_to(ROOT)), {})[file] = entry["command"]
    chosen = sorted(sys.argv[2:] or groups, key=lambda name: -len(groups[name]))
    with ThreadPoolExecutor(int(sys.argv[1])) as pool:
        sys.exit(any(list(pool.map(lambda name: check(name, groups[name]), chosen))))


if __name__ == "__main__":
    main()
