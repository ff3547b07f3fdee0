"""Runs the `sh` blocks of a page in the current folder. Any other block is an excerpt of what the
last of them printed, in which values, registers, channels and slots may have other names."""

import re
import subprocess
import sys
from pathlib import Path

from pages import BLOCK, find_missing_line

NAMES = {
    r"(?<=%)\d+|(?<=\^bb)\d+|(?<=\b[RT])\d+|(?<= @)\d+": "N",
    r"(?m)^ *\d+ (?=[A-Z])": "",
    r"\b[xyzwt]\b": "x",
    r"\bPS\b": "PV.x",
}


def hide_names(text: str) -> str:
    for pattern, name in NAMES.items():
        text = re.sub(pattern, name, text)
    return text


def main() -> None:
    output, excerpts = "", 0
    for block in BLOCK.finditer(Path(sys.argv[1]).read_text()):
        if block["language"] == "sh":
            command = ["bash", "-euo", "pipefail", "-c", block["text"]]
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        elif missing := find_missing_line(hide_names(block["text"]), hide_names(output)):
            sys.exit(f"{output}\nerror: the output above lacks: {missing.strip()}")
        else:
            excerpts += 1
    print(excerpts, "excerpts agree")


if __name__ == "__main__":
    main()
