"""Follows the rotors in a square sheet's series, and draws the run. Needs numpy and matplotlib.

Usage: python3 benchmarks/calcium/rotors.py RESULTS [PICTURE.png]
"""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

# The phase is the angle around this voltage, in the plane of a frame and a later one.
CENTRE_MV = -45
LATER_MS = 20
# Cells that a rotor's core may move in a frame.
REACH = 4


@dataclass
class Rotor:
    sense: int
    place: tuple[int, int]
    first: int
    last: int


def singularities(now: np.ndarray, later: np.ndarray) -> list[tuple[int, tuple[int, int]]]:
    """The squares of four cells around which the phase makes a whole turn, with its sense."""
    phase = (now - CENTRE_MV) + 1j * (later - CENTRE_MV)
    ring = [phase[:-1, :-1], phase[:-1, 1:], phase[1:, 1:], phase[1:, :-1]]
    turns = np.rint(sum(np.angle(ring[k] / ring[k - 1]) for k in range(4)) / (2 * np.pi))
    return [(int(turns[j, i]), (j, i)) for j, i in np.argwhere(turns)]


def follow(frames: np.ndarray, lag: int) -> list[Rotor]:
    rotors: list[Rotor] = []
    for k in range(len(frames) - lag):
        living = [rotor for rotor in rotors if rotor.last == k - 1]
        for sense, place in singularities(frames[k], frames[k + lag]):
            alike = [rotor for rotor in living if rotor.sense == sense and rotor.last < k]
            nearest = min(alike, key=lambda rotor: math.dist(rotor.place, place), default=None)
            if nearest and math.dist(nearest.place, place) <= REACH:
                nearest.place, nearest.last = place, k
            else:
                rotors.append(Rotor(sense, place, k, k))
    return rotors


def draw(folder: Path, frames: np.ndarray, frame_ms: float, picture: str) -> None:
    probes = np.genfromtxt(folder / "probes.csv", delimiter=",", names=True, deletechars="")
    ecg = np.genfromtxt(folder / "ecg.csv", delimiter=",", names=True, deletechars="")
    figure = Figure(figsize=(10, 7), layout="constrained")
    top, bottom = figure.subfigures(2, 1, height_ratios=[1, 3])
    maps = top.subplots(1, 6)
    for axes, k in zip(maps, np.linspace(0.12, 1, 6) * (len(frames) - 1), strict=True):
        image = axes.imshow(frames[round(k)], vmin=-90, vmax=45, origin="lower")
        axes.set(title=f"{round(k) * frame_ms:.0f} ms", xticks=[], yticks=[])
    top.colorbar(image, ax=maps, label="mV", shrink=0.8)
    curves = [(ecg, ecg.dtype.names[1])]
    curves += [(probes, name) for name in probes.dtype.names if name.startswith("corner")]
    for axes, (data, name) in zip(bottom.subplots(len(curves), sharex=True), curves, strict=True):
        axes.plot(data["time_ms"], data[name], linewidth=1)
        axes.set_title(name, fontsize=9, loc="left", pad=2)
    axes.set_xlabel("time (ms)")
    figure.savefig(picture, dpi=80)


def main() -> None:
    folder = Path(sys.argv[1])
    summary = json.loads((folder / "summary.json").read_bytes())
    frame_ms = summary["case"]["output.series_interval_ms"]
    count = len(list(folder.glob("series/V_*.bin")))
    side = math.isqrt(summary["cells"])
    frames = np.array([np.fromfile(folder / f"series/V_{k}.bin", "<f4") for k in range(count)])
    frames = frames.reshape(count, side, side)
    rotors = follow(frames, round(LATER_MS / frame_ms))
    stretch = longest = 0
    for k in range(count):
        stretch = stretch + 1 if any(one.first <= k <= one.last for one in rotors) else 0
        longest = max(longest, stretch)
    lives = sorted((frame_ms * (one.last - one.first) for one in rotors), reverse=True)
    print(f"{len(rotors)} wave breaks; the longest last {lives[:3]} ms")
    print(f"the sheet has one or more for {longest * frame_ms:.0f} ms on end")
    if len(sys.argv) > 2:
        draw(folder, frames, frame_ms, sys.argv[2])


if __name__ == "__main__":
    main()
