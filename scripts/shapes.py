"""Generates compute shaders that grow in one way each."""

from collections.abc import Callable
from pathlib import Path

from measuring import compile_glsl


def repeat(count: int, line: str) -> str:
    """`line` for each number below `count`, which stands for its `#`."""
    return "".join(line.replace("#", str(i)) + "\n" for i in range(count))


# Each gives the declarations and the body of a shader that updates x from the array d.
SHAPES: dict[str, Callable[[int], tuple[str, str]]] = {
    "one block": lambda n: ("", repeat(n, "x = x * x + d[#];")),
    "branches": lambda n: ("", repeat(n, "if (x > d[#]) { d[#] = x; x += 1; }")),
    "loops": lambda n: ("", repeat(n, "while (x < d[#]) x *= 2;")),
    "cases": lambda n: ("", f"switch (int(x)) {{ {repeat(n, 'case #: x += d[#]; break;')} }}"),
    "early returns": lambda n: (
        f"float f(float x) {{ {repeat(n, 'if (x > d[#]) return x; x += 1;')} return 0; }}",
        "x = f(x);",
    ),
    "functions": lambda n: (
        repeat(n, "float f#(float x) { return x * d[#] + 1; }"),
        repeat(n, "x = f#(x);"),
    ),
    "variables": lambda n: ("", repeat(n, "float v# = x; if (x > 1) v# = d[#]; x += v#;")),
    "live values": lambda n: (
        "",
        repeat(n, "float v# = d[#];")
        + f"while (x < 9) {{ {repeat(n, 'v# += x; x *= v#;')} }}"
        + repeat(n, "d[#] = v#;"),
    ),
    "resources": lambda n: (
        repeat(n, "layout(set = 1, binding = #) buffer B# { float b#; };"),
        repeat(n, "x += b#;"),
    ),
}


def generate(shape: str, size: int, folder: Path) -> Path:
    declarations, body = SHAPES[shape](size)
    source = folder / f"{shape} {size}.comp"
    source.write_text(
        "#version 450\nlayout(binding = 0) buffer D { float d[]; };\n"
        f"{declarations}\nvoid main() {{ float x = d[0];\n{body}\nd[0] = x; }}\n"
    )
    return compile_glsl(source, source.with_suffix(".spv"))


def limit_size(shape: str, target: str, size: int) -> int:
    """R600 has slots for 142 buffers that are only read."""
    return min(size, 140) if (shape, target) == ("resources", "r600") else size


def generate_opencl(size: int, folder: Path) -> Path:
    """The shape "one block", as a kernel."""
    source = folder / "kernel.cl"
    body = SHAPES["one block"](size)[1]
    source.write_text(f"kernel void k(global float *d) {{ float x = d[0];\n{body}d[0] = x; }}\n")
    return source


def generate_gpu(size: int, folder: Path) -> Path:
    """The same in upstream's dialects."""
    steps = "".join(
        f"%c{i} = arith.constant {i} : index\n"
        f"%d{i} = memref.load %d[%c{i}] : !data\n"
        f"%s{i} = arith.mulf %x{i}, %x{i} : f32\n"
        f"%x{i + 1} = arith.addf %s{i}, %d{i} : f32\n"
        for i in range(size)
    )
    source = folder / "kernel.mlir"
    source.write_text(
        f"!data = memref<{size}xf32>\ngpu.module @m {{\ngpu.func @k(%d: !data) kernel"
        " attributes {known_block_size = array<i32: 1, 1, 1>} {\n"
        "%first = arith.constant 0 : index\n%x0 = memref.load %d[%first] : !data\n"
        f"{steps}memref.store %x{size}, %d[%first] : !data\ngpu.return\n}}\n}}\n"
    )
    return source
