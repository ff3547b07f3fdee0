"""What the scripts share: where the tools are, and how one run is measured."""

import argparse
import csv
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "bazel-bin"
# The defaults are those of scripts/environment.
_USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("TEPUI_CACHE") or _USER_CACHE / "tepui")
KHRONOS = Path(os.environ.get("TEPUI_KHRONOS") or CACHE / "khronos")
LLVM = Path(os.environ.get("TEPUI_LLVM") or "/usr/lib/llvm-22")
TARGETS = ("dxil", "r600")

Command = Sequence[str | Path]
Rows = dict[str, dict[str, str]]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tepuic", type=Path, default=BIN / "tools/tepuic")
    return parser


def read_stats(command: Command) -> Rows:
    """From the table that `command` prints, the first row of each file that compiled."""
    table = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
    first = {row["file"]: row for row in reversed(rows)}
    return {file: row for file, row in first.items() if row.get("status", "ok") == "ok"}


def get_peak_kib(command: Command) -> int | None:
    """None if it fails. GNU time starts it, since a child counts the memory of its parent too."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed: Command = ["time", "--format=%M", "--output", peak.name, *command]
        return None if subprocess.run(timed, capture_output=True).returncode else int(peak.read())


def run_counted(command: Command) -> dict[str, tuple[int, int]]:
    """The steps and fetches that `tepui-run --compare` reports for each module that agrees."""
    table = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    rows = re.findall(r"^(.*)\tpass\t.* (\d+) steps, (\d+) fetches$", table, re.MULTILINE)
    return {file: (int(steps), int(fetches)) for file, steps, fetches in rows}


def compile_glsl(source: Path, module: Path) -> Path:
    subprocess.run([KHRONOS / "bin/glslang", "-V", "--quiet", source, "-o", module], check=True)
    return module


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*titles: str) -> None:
    """Of a Markdown table whose first column is text and whose others are numbers."""
    print_row(titles)
    print_row(["---"] + ["---:"] * (len(titles) - 1))
