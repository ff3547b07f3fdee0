"""Fails unless the JSON on standard input has all that the file has. Objects may have more keys."""

import json
import sys
from pathlib import Path


def check(old: object, new: object, path: str) -> None:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        for key, value in old.items():
            check(value, new[key], f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, value in enumerate(old):
            check(value, new[index], f"{path}.{index}")
    elif old != new:
        sys.exit(f"{path} was {old} and is {new}")


check(json.loads(Path(sys.argv[1]).read_bytes()), json.load(sys.stdin), "")
