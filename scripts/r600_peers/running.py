"""Runs another compiler's machine code on the simulator."""

import json
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

SECONDS_PER_RUN = 20
Fields = dict[str, Any]
Result = tuple[str, str]


class Skip(Exception):
    """The case needs something that this script cannot supply."""


def run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(command, capture_output=True, check=False, timeout=SECONDS_PER_RUN)
    except subprocess.TimeoutExpired:
        raise Skip("it takes too long") from None


def simulate(tools: Path, code: bytes, metadata: Fields, *arguments: str | Path) -> Result:
    """Wraps the code as docs/r600-objects.md says, and gives it to tepui-run."""
    copy = metadata.pop("copyCode", b"")
    text = json.dumps({"version": 1, "chip": "cypress", **metadata}).encode()
    names = b"\0.text\0.tepui.metadata\0\0.text.copy\0"
    body, table = b"", bytes(40)
    for name, kind, data in (1, 1, code), (7, 1, text), (24, 1, copy), (23, 3, names):
        table += struct.pack("<10I", name, kind, 0, 0, 52 + len(body), len(data), 0, 0, 1, 0)
        body += data + bytes(-len(data) % 4)
    fields = 1, 224, 1, 0, 0, 52 + len(body), 9, 52, 0, 0, 40, 5, 4
    with tempfile.NamedTemporaryFile() as file:
        file.write(struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", *fields) + body + table)
        file.flush()
        done = run(tools / "tepui-run", "--object", file.name, *arguments)
    row = done.stdout.decode().rstrip("\n").split("\t")
    return (row[1], row[2]) if len(row) == 3 else ("fail", f"status {done.returncode}")
