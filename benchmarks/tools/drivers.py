"""Runs the built drivers in a scratch folder, and reads their summaries."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

Summary = dict[str, Any]


class Drivers:
    def __init__(self, folder: Path, launcher: str, scratch: Path) -> None:
        self.folder, self.launcher, self.scratch = folder, shlex.split(launcher), scratch

    def output_of(self, ranks: int, name: str, *arguments: object) -> str:
        command = [*self.launcher, str(ranks), str(self.folder / name), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.scratch, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def run(self, ranks: int, name: str, *arguments: object) -> Summary:
        self.output_of(ranks, name, *arguments, "--quiet", "--summary", "summary.json")
        summary: Summary = json.loads((self.scratch / "summary.json").read_bytes())
        return summary
