"""Runs clang's code for piglit's OpenCL tests against their expected values."""

import re
import struct
from pathlib import Path

from .running import Result, Skip, run, simulate

FORMATS = {"char": "b", "short": "h", "int": "i", "long": "q", "float": "f"}
# The part of constant buffer 0 that comes before a kernel's arguments.
IMPLICIT_BYTES = 36
# A script needs a shader, for which the object then stands.
PLACEHOLDER = """#!amber
SHADER compute shader SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
OpReturn
OpFunctionEnd
END"""


def pack_values(kind: str, text: str, count: int) -> tuple[bytes, list[bool]]:
    """The bytes of piglit's values, and which of the scalars are not a vector's padding."""
    parts = re.fullmatch(r"(u?)(char|short|int|long|float)(\d*)", kind)
    if not parts:
        raise Skip("an argument of an unsupported type")
    code, width = FORMATS[parts[2]], int(parts[3] or 1)
    words = text.replace("NULL", "repeat 0").split() or ["repeat", "0"]
    if words[0] == "random" or count > 4096:
        raise Skip("random values, or a large buffer")
    if words[0] == "repeat":
        words = (words[1:] * count * width)[: count * width]
    size, data, used = struct.calcsize(code), b"", []
    for i, word in enumerate(words):
        if code == "f":
            data += struct.pack("<f", float.fromhex(word) if "x" in word else float(word))
        else:
            value = int(word, 8 if re.fullmatch(r"0\d+", word) else 0)
            data += (value % (1 << 8 * size)).to_bytes(size, "little")
        padded = width == 3 and i % 3 == 2
        data += bytes(size * padded)
        used += [True] + [False] * padded
    return data, used


def write_script(test: list[tuple[str, str]], settings: dict[str, str]) -> tuple[str, list[int]]:
    """An Amber script that runs one case with all buffers in one, and its group size."""
    arguments: dict[int, bytes] = {}
    places: dict[int, int] = {}
    memory, checks = bytearray(128), []
    for key, value in sorted(pair for pair in test if pair[0].startswith("arg_")):
        pattern = r"(\d+) (buffer )?(\w+)(?:\[(\d+)\])? ?(.*?)(?: tolerance (\S+)( ulp)?)?"
        if not (parts := re.fullmatch(pattern, " ".join(value.split()))):
            raise Skip("an argument of an unsupported type")
        index, kind = int(parts[1]), parts[3]
        data, used = pack_values(kind, parts[5], int(parts[4] or 1))
        if parts[2] and index not in places:
            places[index] = len(memory)
            memory += (data if key == "arg_in" else b"\xcd" * len(data)) + bytes(-len(data) % 128)
        arguments[index] = struct.pack("<I", places[index]) if parts[2] else data
        size = len(data) // len(used)
        for i in (i for i, is_used in enumerate(used) if is_used and key == "arg_out"):
            at, word = places[index] + i * size, data[i * size : (i + 1) * size]
            if kind.startswith("float"):
                number = struct.unpack("<f", word)[0]
                slack = float(parts[6] or 0) * (abs(number) * 2**-23 if parts[7] else 1)
                within = f"TOLERANCE {slack!r} " if 0 < slack < float("inf") else ""
                checks.append(f"EXPECT floats IDX {at} {within}EQ {number!r}")
            else:
                checks.append(f"EXPECT bytes IDX {at} EQ {' '.join(map(str, word))}")
    total = [int(n) for n in (settings.get("global_size", "1") + " 0 0").split()[:3]]
    local = [int(n) for n in (settings.get("local_size", "1") + " 0 0").split()[:3]]
    dimensions = int(settings.get("dimensions", 1))
    total, local = ([n if i < dimensions else 1 for i, n in enumerate(v)] for v in (total, local))
    local = [max(n, 1) for n in local]
    groups = [a // b for a, b in zip(total, local, strict=True)]
    constants = struct.pack("<9I", *groups, *total, *local)
    for _, data in sorted(arguments.items()):
        constants += bytes(-(len(constants) - IMPLICIT_BYTES) % len(data)) + data
    constants += bytes(-len(constants) % 4) + struct.pack("<4I", dimensions, 0, 0, 0)
    floats = any("floats" in check for check in checks)
    if floats and any("bytes" in check for check in checks):
        raise Skip("both float and integer results")
    lines = [
        PLACEHOLDER,
        f"BUFFER arguments DATA_TYPE uint8 DATA {' '.join(map(str, constants))} END",
    ]
    name = "floats" if floats else "bytes"
    values = struct.unpack(f"<{len(memory) // 4}f", memory) if floats else tuple(memory)
    if floats and struct.pack(f"<{len(values)}f", *(float(repr(v)) for v in values)) != memory:
        raise Skip("inputs that are no floats beside float results")
    lines += [
        f"BUFFER {name} DATA_TYPE {'float' if floats else 'uint8'} DATA",
        " ".join(map(repr, values)) + " END",
        "PIPELINE compute pipeline\nATTACH shader",
        f"BIND BUFFER {name} AS storage DESCRIPTOR_SET 0 BINDING 0",
        "BIND BUFFER arguments AS storage DESCRIPTOR_SET 0 BINDING 1\nEND",
        "RUN pipeline {} {} {}".format(*groups),
    ]
    return "\n".join(lines + checks) + "\n", local


def read_kernels(elf: bytes) -> dict[str, tuple[bytes, int]]:
    """The code and the resource register of each function. Each has its turn in .AMDGPU.config."""
    start, count, names = struct.unpack_from("<I12xHH", elf, 32)
    headers = [struct.unpack_from("<6I", elf, start + 40 * i) for i in range(count)]

    def name_at(table: int, offset: int) -> str:
        return elf[table + offset : elf.index(0, table + offset)].decode()

    sections = {name_at(headers[names][4], h[0]): elf[h[4] : h[4] + h[5]] for h in headers}
    if ".rel.text" in sections or sections.get(".rodata"):
        raise Skip("constant data or relocations")
    symbols = sorted(
        (at, size, name_at(headers[names][4], name))
        for name, at, size, info in struct.iter_unpack("<3IB3x", sections[".symtab"])
        if info & 15 == 2
    )
    config = struct.iter_unpack("<2I", sections[".AMDGPU.config"])
    resources = [value for register, value in config if register == 0x288D4]
    return {
        name: (sections[".text"][at : at + size], resource)
        for (at, size, name), resource in zip(symbols, resources, strict=True)
    }


def check_llvm(source: Path, libclc: Path, tools: Path, folder: Path) -> Result:
    text = source.read_text(errors="replace")
    comment = re.search(r"/\*!(.*?)!\*/", text, re.DOTALL)
    body = re.sub(r"\\\s*\n", " ", re.sub(r"#.*", "", comment[1] if comment else ""))
    sections = [
        [(k, v.strip()) for k, v in re.findall(r"^\s*(\w+)\s*:(.*)", part, re.MULTILINE)]
        for part in body.split("[test]")
    ]
    if len(sections) < 2 or re.search("expect_test_fail|global_offset|device_regex", body):
        raise Skip("no expected values, or a setting that is not supported")
    if re.search(r"atomic.*-global", source.name):
        raise Skip("LLVM gives a RAT's atomics an address in bytes, but its stores one in words")
    if re.search(r"cl_khr_(fp16|fp64|int64)", body):
        raise Skip("an extension that the chip lacks")
    flags = ["-target", "r600", "-mcpu=cypress", "-O2", "-c", "-o", "-", "-cl-std=CL1.1"]
    built = run("clang-22", *flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc, source)
    if built.returncode:
        raise Skip("clang does not compile it")
    kernels = read_kernels(built.stdout)
    memory = {"kind": "globalMemory", "binding": 0, "resource": 1, "rat": 0}
    arguments = {"kind": "globalMemory", "binding": 1, "resource": 3, "constantBuffer": 0}
    for test in sections[1:]:
        settings = dict(sections[0] + test)
        script, group_size = write_script(test, settings)
        (folder / "case.amber").write_text(script)
        code, resources = kernels[settings["kernel_name"]]
        metadata = {"gprs": resources & 255, "stackEntries": resources >> 8 & 255}
        metadata |= {"ldsBytes": 32768}
        more = {"groupSize": group_size, "writesMemory": True, "bindings": [memory, arguments]}
        status, reason = simulate(
            tools, code, {**metadata, **more}, "--on", "r600", folder / "case.amber"
        )
        if status != "pass":
            return status, f"{settings.get('name')}: {reason}"
    return "pass", f"{len(sections) - 1} cases"
