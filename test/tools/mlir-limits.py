"""Writes MLIR at and beyond each limit on input, and damaged bytecode, into the current folder."""

from pathlib import Path


def shader(body: str, aliases: str = "") -> str:
    return f'{aliases}\nnir.shader vertex "main" {{\n{body}\nnir.return\n}}\n'


def chain(sigil: str, first: str, next_one: str, count: int) -> str:
    """Aliases `a0` to `a<count>`. In `next_one`, @ stands for the one before."""
    rest = (next_one.replace("@", f"{sigil}a{i}") for i in range(count))
    return "".join(f"{sigil}a{i} = {text}\n" for i, text in enumerate([first, *rest]))


def number(value: int) -> bytes:
    return bytes([value << 1 | 1]) if value < 128 else b"\0" + value.to_bytes(8, "little")


def section(kind: int, data: bytes) -> bytes:
    return bytes([kind]) + number(len(data)) + data


def bytecode(attribute: list[int], version: int = 6, types: tuple[list[int], ...] = ()) -> bytes:
    """A module whose location is attribute 0; 1 is the unknown location, and 2 a string."""
    entries = [b"".join(map(number, entry)) for entry in (attribute, [15], [2, 0], *types)]
    sizes = [number(len(entry) << 1 | 1) for entry in entries]
    groups = [number(0) + number(len(g)) + b"".join(g) for g in (sizes[:3], sizes[3:]) if g]
    sections = {
        0: b"".join(map(number, [2, 7, 8])) + b"builtin\0module\0",
        1: b"".join(map(number, [1, 0, 1, 0, 1, 3])),
        2: b"".join(entries),
        3: number(3) + number(len(types)) + b"".join(groups),
        4: number(2) + number(0) + b"\x10" + b"".join(map(number, [0, 2, 1, 0, 0])),
        8: number(0),
    }
    return b"ML\xefR" + number(version) + b"\0" + b"".join(section(*s) for s in sections.items())


DEEP_TYPE = "!nir.array<1 x " * 256 + "f32" + ">" * 256
VARIABLE = "%v = nir.var : !nir.ptr<{}, function>\n"
FUSED, DENSE_ARRAY, DENSE, SPARSE, INTEGER = 12, 17, 18, 20, 8
I32, I128 = [0, 32 << 2], [0, 128 << 2]
TEXTS = {
    "deepest": shader(
        '"nir.scope"() ({' * 256 + VARIABLE.format(DEEP_TYPE) + "nir.yield }) : () -> ()\n" * 256
    ),
    "attributions": 'gpu.module @m { "gpu.func"() <{function_type = (i32) -> ()}> ({ ^a(%a: i32): '
    'gpu.return }) {sym_name = "k", workgroup_attributions = -1} : () -> () }',
    "brackets": "#a = " + "[" * 1025,
    "compared": "#a = " + "[affine_set<(d) : (d >= 0, d >= 0)>, " * 1025,
    "aliases": chain("#", "0", "[@]", 1025),
    "doubling": chain("!", "f32", "tuple<@, @>", 40),
    "result-number": shader("nir.return %x#4000000000 : i32"),
    "operators": "#a = affine_map<(d) -> (" + "-" * 257 + "d)>",
    "indices": "#a = array<index: 1>",
    "digits": "#a = " + "9" * 2049,
    "width": "!a = vector<2xi4097>",
    "comment": "!a = !nir.sampler<//> " + "[" * 100000,
    "tokens": "#a = [" + "0," * (1 << 22) + "0]",
    "type-depth": shader(VARIABLE.format("!a257"), chain("!", "f32", "!nir.array<1 x @>", 257)),
    "type-parts": shader(VARIABLE.format("!a14"), chain("!", "f32", "!nir.struct<@, @>", 14)),
}
BYTECODES = {
    "sound": bytecode([15]),
    "version": bytecode([15], version=5),
    "count": bytecode([FUSED, 1 << 60]),
    "cycle": bytecode([FUSED, 1, 0]),
    "sparse": bytecode([SPARSE]),
    "number": bytecode([INTEGER, 0, 1 << 60], types=(I128,)),
    "tensor": bytecode([DENSE, 1, 1, 0], types=(I32, [19, 1, 8, 0])),
    "array": bytecode([DENSE_ARRAY, 0, 100, 0], types=(I32,)),
    "dictionary": bytecode([1, 2, 2, 1, 2, 1]),
    "vector": bytecode([6, 1], types=(I32, [19, 1, 0, 0])),
}
for name, text in TEXTS.items():
    Path(name + ".mlir").write_text(text)
for name, data in BYTECODES.items():
    Path(name + ".mlirbc").write_bytes(data)
