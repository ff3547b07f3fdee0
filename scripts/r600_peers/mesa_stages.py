"""Reads from Mesa's log what an object says of a geometry or tessellation shader."""

import re
import struct
from collections import Counter

from .running import Fields

DOMAINS = {1: "isolines", 4: "triangles", 7: "quads"}
PRIMITIVES = {"POINTS": "points", "LINE_STRIP": "lineStrip", "TRIANGLE_STRIP": "triangleStrip"}
POSITION, POINT_SIZE, LOCATION_0, PATCH_LOCATION_0 = 1, 13, 33, 65


def read_header(log: str, name: str) -> str:
    found = re.search(rf"^{name}: (\w+)", log, re.MULTILINE)
    return found[1] if found else "0"


def make_item(offsets: dict[int, int]) -> Fields:
    """From the offset of each semantic."""
    vectors = [{"semantic": semantic, "offset": offset} for semantic, offset in offsets.items()]
    return {"bytes": max(offsets.values(), default=-16) + 16, "vectors": vectors}


def describe_tessellation(log: str, is_control: bool) -> Fields:
    """Mesa's places in the local data share are fixed, so the items can list them all."""
    vertex = {POSITION: 0, POINT_SIZE: 0x10, 18: 0x20, 19: 0x30}
    vertex |= {LOCATION_0 + i: 0x90 + 16 * i for i in range(32)}
    patch = {27: 0, 28: 0x10} | {PATCH_LOCATION_0 + i: 0x20 + 16 * i for i in range(32)}
    domain = re.search(r"tcs_prim_mode=(\d+)|TES_PRIM_MODE = (\d+)", log)
    mode = {
        "domain": DOMAINS.get(int(domain[1] or domain[2]), "none") if domain else "none",
        "spacing": ["none", "equal", "fractionalOdd", "fractionalEven"][
            int(read_header(log, "spacing"))
        ],
        "points": read_header(log, "point_mode") == "true",
        "outputVertices": int(read_header(log, "tcs_vertices_out")),
    }
    return {
        "tessellation": mode,
        "inputs": make_item(vertex),
        "outputs": [make_item(vertex)] * is_control,
        "patch": make_item(patch),
    }


def describe_geometry(
    log: str, inputs: list[Counter[str]], outputs: list[Counter[str]]
) -> tuple[Fields, bytes]:
    """Also gives the words of the copy shader, which only the listing has."""
    listing = log[log.rindex("\nbytecode ") :].split("\n-----")[0]
    size, gprs, stack = map(int, re.findall(r"(\d+) (?:dw|gprs|nstack)", listing)[:3])
    code = bytearray(4 * size)
    for address, text in re.findall(r"^ ?(\d{4,})((?: [0-9A-F]{8})+)", listing, re.MULTILINE):
        for i, word in enumerate(text.split()):
            struct.pack_into("<I", code, 4 * (int(address) + i), int(word, 16))
    semantics = [row["varying_slot"] + 1 for row in outputs]
    copy = {
        "stage": "vertex",
        "role": "copy",
        "gprs": gprs,
        "stackEntries": stack,
        "varyings": [{"semantic": row["spi_sid"]} for row in outputs if row["spi_sid"]],
        "writesPointSize": POINT_SIZE in semantics,
        "writesLayer": 23 in semantics,
        "writesViewport": 24 in semantics,
    }
    geometry = {
        "outputPrimitive": PRIMITIVES[read_header(log, "output_primitive")],
        "maxVertices": int(read_header(log, "vertices_out")),
        "invocations": int(read_header(log, "invocations")),
    }
    return {
        "geometry": geometry,
        "inputs": make_item({row["varying_slot"] + 1: row["ring_offset"] for row in inputs}),
        "outputs": [make_item({semantic: 16 * i for i, semantic in enumerate(semantics)})],
        "copyShader": [copy],
    }, bytes(code)
