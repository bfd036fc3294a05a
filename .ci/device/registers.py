"""Prints the registers and spills of the cell and dyad kernels, from a build's log.

Usage: registers.py cuda|hip LOG. It fails if a kernel is over its limit, or is missing.
"""

import re
import subprocess
import sys
from pathlib import Path

REPORT = {
    "cuda": r"Compiling entry function '(?P<name>\w+)'.*?(?P<spilled>\d+) bytes spill stores"
    r".*?Used (?P<registers>\d+) registers",
    "hip": r"Function Name: (?P<name>\w+).*? VGPRs: (?P<registers>\d+)"
    r".*?AGPRs: (?P<more>\d+).*?VGPRs Spill: (?P<spilled>\d+)",
}
BYTES_IN_A_SPILL = {"cuda": 1, "hip": 4}
METHODS = {"OneStage": "Rush-Larsen", "Generalised": "generalised"}

# Kernels by the start of their line, with the most registers on sm_90 and the most bytes spilled.
# The first that matches counts.
LIMITS = {
    "TenTusscher2006, double, Rush-Larsen": (128, 0),
    "TenTusscher2006, float, Rush-Larsen": (128, 0),
    "OHaraRudy2011, double, paced Rush-Larsen": (255, 80),  # its long steps spill on gfx90a
    "OHaraRudy2011": (255, 63),
    "Model_": (255, 0),
}


def title(kernel: str) -> str | None:
    if cell := re.search(r"CellKernel<[\w:]*::(\w+), (?:[\w:]*::)?(\w+), (\w+),", kernel):
        method, model, precision = cell.groups()
        paced = "paced " if "PacingKernel" in kernel else ""
        return f"{model}, {precision}, {paced}{METHODS[method]}"
    if dyads := re.search(r"kordis::detail::(\w*(?:step|sweep)\w*(?:dyad|myocyte)\w*)<", kernel):
        return f"DyadMyocyte, {dyads[1]}"
    return None


def main() -> None:
    back_end, log = sys.argv[1:]
    found = list(re.finditer(REPORT[back_end], Path(log).read_text(encoding="utf-8"), re.DOTALL))
    names = subprocess.run(
        ["c++filt", "--no-recurse-limit"],
        input="\n".join(report["name"] for report in found),
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    kernels: dict[str, tuple[int, int]] = {}
    for name, report in zip(names, found, strict=True):
        if line := title(name):
            registers = int(report["registers"]) + int(report.groupdict().get("more", 0))
            spilled = int(report["spilled"]) * BYTES_IN_A_SPILL[back_end]
            before = kernels.get(line, (0, 0))
            kernels[line] = max(before[0], registers), max(before[1], spilled)

    problems = [
        f"no kernel of {start} was reported"
        for start in LIMITS
        if not any(line.startswith(start) for line in kernels)
    ]
    for line, (registers, spilled) in sorted(kernels.items()):
        print(f"{line}: {registers} registers, {spilled} B spilled")
        for start, (most_registers, most_spilled) in LIMITS.items():
            too_many = back_end == "cuda" and registers > most_registers
            if line.startswith(start):
                if too_many or spilled > most_spilled:
                    problems.append(f"{line} is over its limit")
                break
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
