"""Decodes Mesa's binaries, compares them with its listings, and encodes them again."""

import re
from pathlib import Path

from .mesa import read_log
from .running import Result, Skip, run


def summarize(line: str) -> list[str]:
    """The slot, mnemonic and register operands of an instruction, as both listings have them."""
    # Mesa discards a result by writing R123, and lists that as PV or PS.
    line = re.sub(r"([xyzwt]:[^,]* )(?:R123\.\w|PV\.\w|PS\.\w),", r"\1", line)
    line = line.replace("[AR]", "").replace("]._", "].w").replace("R0.____", "")
    line = re.sub(r"\bT(\d)\.", lambda m: f"R{124 + int(m[1])}.", line)
    line = re.sub(r"R\[(\d+)\+AR\]", r"R\1", line)
    if alu := re.match(r" *\d* ([xyzwt]):(?:M|.P|[ 01])* (\w+)(.*)", line):
        operands = re.findall(r"-?\|?(?:R\d+\.\w|KC\d\[\d+\]\.\w|PV\.\w|PS\b|Param\d+)", alu[3])
        return [alu[1], re.sub(r"^ALU_|_sat$", "", alu[2]), *operands]
    first = re.search(r"\bR\d+(?:-\d+)?\.\S{4}", line)
    return [line.split()[0].removeprefix("CF_"), re.sub(r"-\d+", "", first[0]) if first else ""]


def check_words(binary: Path, chip: str, tools: Path) -> Result:
    translate, log = tools / "tepui-translate", read_log(binary)
    again = run(translate, "--reencode-r600", f"--chip={chip}", binary)
    if again.stdout != binary.read_bytes():
        return "fail", again.stderr.decode().strip() or "the words differ"
    listing = run(translate, "--disassemble-r600", f"--chip={chip}", binary).stdout.decode()
    ours = [summarize(re.sub(r"^ {0,3}\d+ ", "", line)) for line in listing.splitlines()]
    log = log[log.index(f"bytecode {len(again.stdout) // 4} dw") :].split("\n-----")[0]
    if "\0" in log:
        raise Skip("the words are the same, but Mesa lists a swizzle that has no name")
    lines = re.findall(r"^ ?\d{4,} (?:[0-9A-F]{8} ){2,3}(.*)", log, re.MULTILINE)
    theirs = [summarize(line) for line in lines if "ALU_EXT" not in line]
    if ours != theirs and sorted(ours) == sorted(theirs):
        raise Skip("the words are the same, but Mesa lists the fetches of a clause by kind")
    for mine, other in zip(ours, theirs, strict=False):
        if mine != other:
            return "fail", f"{mine} against {other}"
    return ("pass", "") if len(ours) == len(theirs) else ("fail", "the lengths differ")
