"""Runs Mesa's binaries against the nir interpreter, with metadata that is read from its log."""

import re
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .mesa_stages import describe_geometry, describe_tessellation
from .running import Fields, Result, Skip, simulate

STAGES = {"VS": "vertex", "FS": "fragment", "CS": "compute", "GS": "geometry"}
STAGES |= {"TCS": "tessControl", "TES": "tessEvaluation"}


def is_before_evergreen(log: str) -> bool:
    return bool(re.search(r"^shader \d+ -- [67]", log, re.MULTILINE))


def read_log(binary: Path) -> str:
    log = binary.with_suffix("").with_suffix(".txt").read_text(errors="replace")
    if is_before_evergreen(log) and re.search(r"^ \d{4} .* SET_CF_IDX", log, re.MULTILINE):
        raise Skip("Mesa has written an instruction of Evergreen, with -1 for its opcode")
    return log


def read_descriptors(module: Path) -> dict[str, int]:
    """Set * 16 + binding of each named variable. Mesa's log has this for buffers only."""
    data, at = module.read_bytes(), 20
    names, numbers = {}, Counter[int]()
    while at < len(data):
        opcode, size, target, kind, value = struct.unpack_from(
            "<2H3I", data[at : at + 16] + bytes(12)
        )
        if opcode == 5:  # OpName
            names[target] = data[at + 8 : data.index(0, at + 8)].decode()
        elif opcode == 71 and kind in (33, 34):  # OpDecorate with Binding or DescriptorSet
            numbers[target] += value * (16 if kind == 34 else 1)
        at += 4 * size
    return {names[target]: number for target, number in numbers.items() if target in names}


def read_mesa_bindings(log: str, module: Path, rat_base: int) -> list[Fields]:
    """Mesa had set * 16 + binding as the binding, and push constants as uniform block 79."""
    pattern = r"^decl_var (ubo|ssbo|uniform|image) .* (\S+) (\S+) \(\S+, (\d+), (\d+)\)"
    variables = re.findall(pattern, log, re.MULTILINE)
    images = sum(mode == "image" for mode, *_ in variables)
    bindings = []
    for mode, kind, name, place, number in variables:
        slot, number = int(place), int(number) - (mode == "ubo")
        if number < 0 or slot >> 31:
            continue
        shape = re.fullmatch(r"[iu]?(?:sampler|image)([123]D|Cube)(MS)?(Array)?(?:Shadow)?", kind)
        if "[" in kind or (mode in ("uniform", "image") and not shape):
            raise Skip("OpenGL's own state, separate samplers, or an array of descriptors")
        if shape and (number := read_descriptors(module).get(name, -1)) < 0:
            raise Skip("an image without a name")
        binding: Fields = {"set": number // 16, "binding": number % 16}
        if shape:
            binding |= {"kind": "image", "shape": shape[1].lower()}
            binding |= {"multisampled": bool(shape[2]), "arrayed": bool(shape[3])}
        if mode == "ubo":
            binding |= {"constantBuffer": slot, "resource": slot}
            binding["kind"] = "pushConstants" if number == 79 else "uniformBuffer"
        elif mode == "uniform":
            binding |= {"resource": 18 + slot, "sampler": slot}
        else:
            slot += images * (mode == "ssbo")
            if slot > 7:
                raise Skip("Mesa's resources overlap beyond eight RATs")
            binding.setdefault("kind", "storageBuffer")
            binding |= {"rat": rat_base + slot, "resource": 168 + slot}
            binding["returnResource"] = 160 + slot
        bindings.append(binding)
    return bindings


def describe_input(row: Counter[str]) -> Fields:
    """A fragment input of R600 or R700, which arrives in a register."""
    at = "linearCenter" if row["interpolate"] == 1 else "perspectiveCenter"
    return {"semantic": row["spi_sid"], "gpr": row["gpr"], "flat": not row["interpolate"], "at": at}


def read_mesa_metadata(log: str, module: Path, stage: str) -> Fields:
    fields = {k: int(v) for k, v in re.findall(r"shader->(\S+?) ?=(-?\d+);", log)}

    def table(name: str) -> Iterator[Counter[str]]:
        for i in range(fields.get("n" + name, 0)):
            prefix = f"{name}[{i}]."
            yield Counter({k[len(prefix) :]: v for k, v in fields.items() if k.startswith(prefix)})

    def number(pattern: str) -> int:
        found = re.search(pattern, log, re.MULTILINE)
        return int(found[1]) if found else 0

    if any(int(sizes, 16) & 0x18 for sizes in re.findall(r"^bit_sizes_\w+: (\w+)", log, re.M)):
        raise Skip("8- or 16-bit values, which Mesa takes for 32-bit ones")
    if re.search(r"@load_(base_|draw_id|first_vertex|instance_id)|SLOT_PNTC|STENCIL", log):
        raise Skip("a built-in that means something else in OpenGL")
    if "[CB0:" in log:
        raise Skip("OpenGL's own state, in constant buffer 0")
    if re.search(r"FRAG_RESULT_DATA[1-7]|subpassInput", log):
        raise Skip("Mesa compiles for one colour target and no input attachments")
    metadata: Fields = {
        "stage": stage,
        "gprs": number(r"(\d+) gprs"),
        "stackEntries": number(r"(\d+) nstack"),
        "scratchBytes": 16 * number(r"^scratch: (\d+)"),
        "ldsBytes": number(r"^shared_size: (\d+)"),
        "writesMemory": "MEM_RAT" in log,
        "usesDoubles": "_64 " in log,
        "kills": "uses_kill" in fields,
        "earlyFragmentTests": "early_fragment_tests: true" in log,
        "bindings": read_mesa_bindings(log, module, fields.get("rat_base", 0)),
    }
    if stage == "compute":
        sizes = [number(f"BLOCK_{axis} = (\\d+)") for axis in ("WIDTH", "HEIGHT", "DEPTH")]
        constants = [{"kind": "groupSize", "offset": 0}, {"kind": "groupCount", "offset": 16}]
        return metadata | {"groupSize": sizes, "driverConstants": constants}
    if stage == "geometry":
        described, copy = describe_geometry(log, list(table("input")), list(table("output")))
        return metadata | described | {"copyCode": copy}
    if stage.startswith("tess"):
        metadata |= describe_tessellation(log, stage == "tessControl")
    if stage != "fragment":
        loads = re.findall(r"@load_input .*?base=(\d+).*?VERT_ATTRIB_GENERIC(\d+)", log)
        outputs = sorted(table("output"), key=lambda row: row["export_param"])
        return metadata | {
            "attributes": [{"gpr": int(b) + 1, "location": int(at)} for b, at in set(loads)],
            "varyings": [{"semantic": r["spi_sid"]} for r in outputs if r["export_param"] >= 0],
            "writesPointSize": "vs_out_point_size" in fields,
            "clipMask": fields.get("clip_dist_write", 0),
        }
    inputs = sorted(table("input"), key=lambda row: row["lds_pos"])
    for row in inputs:
        if row["varying_slot"] in (0, 24):
            metadata["faceGpr" if row["varying_slot"] else "positionGpr"] = row["gpr"]
    pairs = set(re.findall(r"@load_barycentric_(\w+) .*INTERP_MODE_(\w+)", log))
    bits = {
        {"sample": 0, "centroid": 2}.get(at, 1) + 3 * (mode == "NOPERSPECTIVE")
        for at, mode in pairs
    }
    varyings: list[Fields] = [{"semantic": row["spi_sid"]} for row in inputs if row["spi_sid"]]
    if is_before_evergreen(log):
        varyings, bits = [describe_input(row) for row in inputs if row["spi_sid"]], set()
    return metadata | {
        "varyings": varyings,
        "barycentrics": sum(1 << bit for bit in bits),
        "colorMask": fields.get("ps_color_export_mask", 0),
        "writesDepth": "FRAG_RESULT_DEPTH" in log,
    }


def check_mesa(binary: Path, module: Path, chip: str, tools: Path) -> Result:
    metadata = read_mesa_metadata(read_log(binary), module, STAGES[binary.suffixes[-2][1:]])
    for shader in metadata, *metadata.get("copyShader", []):
        shader["chip"] = chip
    flags = "--compare", "nir,r600", "--chip", chip
    status, reason = simulate(tools, binary.read_bytes(), metadata, *flags, module)
    if "different domains" in reason:
        raise Skip("Mesa compiles a lone control shader for triangles")
    return status, reason
