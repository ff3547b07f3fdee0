"""Runs each of Tepui's passes alone on the IR of every stage of the pipelines, for the given IR."""

import re
import subprocess
import sys
from pathlib import Path

SEPARATOR = "// -----\n"
DXIL = ["cl-lower", "dxil-simplify", "dxil-lower", "convert-nir-to-dxil"]
R600 = ["cl-lower=pool", "r600-lower", "convert-nir-to-r600", "r600-geometry-copy-shader"]
R600 += ["r600-optimize", "r600-schedule", "r600-allocate-registers"]


def run(flag: str, text: str) -> subprocess.CompletedProcess[str]:
    command = ["tepui-opt", "--split-input-file", "--mlir-print-op-on-diagnostic=false", flag]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def split(text: str) -> list[str]:
    return [part for part in text.split(SEPARATOR) if part.strip()]


def main() -> int:
    sources = SEPARATOR.join(Path(path).read_text() for path in sys.argv[1:])
    modules = dict.fromkeys(split(sources))
    for pipeline in DXIL, R600:
        text = sources
        for step in pipeline:
            text = run("--" + step, text).stdout
            modules |= dict.fromkeys(split(text))
    text = SEPARATOR.join(modules)
    passes = re.findall(r"--(?:nir|dxil|r600|cl|convert)-\S+", run("--list-passes", "").stdout)
    print(len(passes), "passes on", len(modules), "modules")

    for flag in passes:
        result = run(flag, text)
        errors = re.findall(r"error: (.*)", result.stderr)
        invalid = [error for error in errors if re.search(r"' op |dominate", error)]
        silent = len(modules) - len(split(result.stdout)) > len(errors)
        if result.returncode not in (0, 1) or invalid or silent:
            print("FAILED", flag, result.returncode, invalid or result.stderr[-2000:])
    return 0


if __name__ == "__main__":
    sys.exit(main())
