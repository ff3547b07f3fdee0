"""Generates valid inputs that ask for much: each in one way, and as much as its number says."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measuring import compile_glsl
from shapes import repeat

Writer = Callable[[int], str]


@dataclass(frozen=True)
class Extreme:
    suffix: str
    write: Writer
    # Near the most that compiles, for each target; and far more than that.
    within: tuple[int, int]
    past: int

    def generate(self, number: int, folder: Path) -> Path:
        source = folder / f"input{self.suffix}"
        source.write_text(self.write(number))
        is_glsl = self.suffix not in (".cl", ".spvasm")
        return compile_glsl(source, source.with_suffix(".spv")) if is_glsl else source


EXTREMES: dict[str, Extreme] = {}
ENDLESS = 2**60


def extreme(suffix: str, dxil: int, r600: int, past: int = ENDLESS) -> Callable[[Writer], Writer]:
    def add(write: Writer) -> Writer:
        EXTREMES[write.__name__.replace("_", " ")] = Extreme(suffix, write, (dxil, r600), past)
        return write

    return add


def chain(count: int, line: str) -> str:
    """`line` for each number from 1 to `count`, which is its `#`. Its `@` is the number before."""
    return "".join(line.replace("#", str(i + 1)).replace("@", str(i)) + "\n" for i in range(count))


def nest(depth: int, opening: str, inside: str) -> str:
    return repeat(depth, opening + " {") + inside + "}" * depth


def multiply(count: int, body: str, parameter: str = "", argument: str = "") -> str:
    """Functions that each call the one before twice, and `f`, which runs `body` `count` times."""
    head = f"({parameter}float x)"
    levels = count.bit_length()
    calls = "".join(f"x = f{i}({argument}x);" for i in range(levels) if count >> i & 1)
    return (
        f"float f0{head} {{ {body} return x; }}\n"
        + chain(levels, f"float f#{head} {{ return f@({argument}f@({argument}x)); }}")
        + f"float f{head} {{ {calls} return x; }}\n"
    )


# GLSL. The number of a `repeated` shape is that of the copies which inlining makes.


def shader(declarations: str, body: str) -> str:
    return (
        "#version 450\nlayout(binding = 0) buffer D { int n; float d[]; };\n"
        f"{declarations}\nvoid main() {{ float x = d[0];\n{body}\nd[0] = x; }}\n"
    )


def copies(count: int, body: str, declarations: str = "") -> str:
    return shader(declarations + multiply(count, body), "x = f(x);")


@extreme(".comp", 120_000, 95_000)
def repeated_arithmetic(n: int) -> str:
    return copies(n, "x = x * x + sin(x);")


@extreme(".comp", 60_000, 30_000)
def repeated_branches(n: int) -> str:
    return copies(n, "if (x > d[1]) d[2] = x++;")


@extreme(".comp", 60_000, 25_000)
def repeated_loops(n: int) -> str:
    return copies(n, "while (x < d[1]) x *= 2;")


@extreme(".comp", 30, 12)
def repeated_switches(n: int) -> str:
    return copies(n, f"switch (n) {{ {repeat(4000, 'case #: x += d[#]; break;')} }}")


@extreme(".comp", 100, 40)
def repeated_spills(n: int) -> str:
    loop = f"while (x < 9) {{ {repeat(600, 'v# += x; x *= v#;')} }}"
    return copies(n, repeat(600, "float v# = d[#];") + loop + repeat(600, "d[#] = v#;"))


@extreme(".comp", 5000, 1, 50_000)
def repeated_tables(n: int) -> str:
    return copies(n, "float a[3000]; a[1] = 2; x += a[n];")


@extreme(".comp", 10_000, 10_000)
def repeated_members(n: int) -> str:
    return copies(n, "s.m3999[n] += x;", f"shared struct {{ {repeat(4000, 'float m#[2];')} }} s;")


@extreme(".comp", 50, 1, 100_000)
def repeated_array_copies(n: int) -> str:
    return copies(n, "a = b;", "shared float a[8][256], b[8][256];")


@extreme(".comp", 15_000, 10_000)
def repeated_unrolling(n: int) -> str:
    return copies(n, "float a[2] = {x, 1}; for (int i = 0; i < 32; i++) x *= a[i & 1] += x;")


@extreme(".comp", 50_000, 100, 80_000)
def repeated_double_divisions(n: int) -> str:
    return copies(n, "e = 1 / e;", "layout(binding = 1) buffer E { double e; };")


@extreme(".comp", 750, 750)
def code_in_240_loops(n: int) -> str:
    return shader(multiply(n, "d[n] += x;"), nest(240, "while (d[#]++ < x)", "x = f(x);"))


@extreme(".comp", 246, 246, 1000)
def nested_unrolling(n: int) -> str:
    return shader("", nest(n, "for (int i# = 0; i# < 2; i#++)", "x *= x;"))


@extreme(".comp", 256, 256, 5000)
def nested_calls(n: int) -> str:
    functions = "void f0() { n++; }" + chain(n, "void f#() { if (d[#]++ > 0) f@(); }")
    return shader(functions, f"f{n}();")


@extreme(".comp", 700, 600, 5000)
def exits_times_values(n: int) -> str:
    loop = f"for (;;) {{ {repeat(n, 'v# += x; if (v# > 9) break;')} }}"
    return shader("", repeat(n, "float v# = d[#];") + loop + repeat(n, "x += v#;"))


@extreme(".comp", 10_000, 200, 10_000)
def exits_beside_a_large_result(n: int) -> str:
    leave = f"if (n > 9) {{ {repeat(1000, 's.v[#] = d[#];')} return s; }}"
    loop = f"for (;;) {{ {leave} {repeat(n, 'if (d[n]++ > #) break;')} }}"
    return shader(
        f"struct S {{ float v[1000]; }}; S f() {{ S s; {loop} return s; }}",
        "S s = f();" + repeat(1000, "x += s.v[#];"),
    )


@extreme(".comp", 100, 5, 20_000)
def array_values(n: int) -> str:
    return shader("shared float a[1024], b[1024];", "a = b; b = a;" * n)


@extreme(".comp", 4096, 59, 2**31 - 1)
def specialized_lengths(n: int) -> str:
    array = f"layout(constant_id = 0) const int N = {n}; float a[N][N];"
    return shader(array, "a[n][n] = x; x = a[n + 1][2];")


def stage(layout: str, body: str) -> str:
    return (
        f"#version 450\n{layout} layout(location = 0) out vec4 v[24];\n"
        f"layout(binding = 0) uniform U {{ vec4 u; }};\nvoid main() {{ {body} }}\n"
    )


@extreme(".vert", 3000, 1000, 30_000)
def outputs_times_returns(n: int) -> str:
    return stage("", repeat(n, "v[0] += u; if (v[0].x > #) return;"))


@extreme(".geom", 5000, 5000, 50_000)
def outputs_times_vertices(n: int) -> str:
    layout = "layout(points) in; layout(points, max_vertices = 4) out;"
    return stage(layout, "v[0] += u; EmitVertex();" * n)


# SPIR-V assembly, for what glslang itself would take too long over.


def module(entries: str, declarations: str, body: str) -> str:
    return f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        {entries}
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %int = OpTypeInt 32 0
        %zero = OpConstant %int 0
        %two = OpConstant %int 2
        %t0 = OpTypeFloat 32
        %c0 = OpConstant %t0 1
        %shared = OpTypePointer Workgroup %t0
        %private = OpTypePointer Private %t0
        %out = OpVariable %shared Workgroup
        {declarations}
        %main = OpFunction %void None %fn
        %start = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"""


def copy_constant(depth: int, kind: str, parts: int) -> str:
    """Each type is a `kind` of the one before, and each constant has so many of the one before."""
    levels = chain(depth, f"%t# = {kind}\n%c# = OpConstantComposite %t#" + " %c@" * parts)
    return module(
        "",
        f"{levels}%p = OpTypePointer Private %t{depth}\n"
        f"%a = OpVariable %p Private %c{depth}\n%b = OpVariable %p Private",
        f"OpCopyMemory %b %a\n%first = OpAccessChain %private %b {'%zero ' * depth}\n"
        "OpCopyMemory %out %first",
    )


@extreme(".spvasm", 11, 11, 200)
def structures_that_double(n: int) -> str:
    return copy_constant(n, "OpTypeStruct %t@ %t@", 2)


@extreme(".spvasm", 17, 10, 22)
def constants_that_double(n: int) -> str:
    return copy_constant(n, "OpTypeArray %t@ %two", 2)


@extreme(".spvasm", 250, 250, 20_000)
def nested_types(n: int) -> str:
    return copy_constant(n, "OpTypeStruct %t@", 1)


@extreme(".spvasm", 3, 2, 5000)
def entry_points(n: int) -> str:
    """All have the same body, which is 65,536 products once it is inlined."""
    function = "%f# = OpFunction %void None %fn\n%l# = OpLabel\n{}\nOpReturn\nOpFunctionEnd"
    square = "%x = OpLoad %t0 %out\n%y = OpFMul %t0 %x %x\nOpStore %out %y"
    calls = "%a# = OpFunctionCall %void %f@\n%b# = OpFunctionCall %void %f@"
    return module(
        repeat(n - 1, 'OpEntryPoint GLCompute %main "main#"'),
        repeat(1, function.format(square)) + chain(16, function.format(calls)),
        "%call = OpFunctionCall %void %f16",
    )


# OpenCL C.


def kernel(declarations: str, body: str) -> str:
    return f"{declarations}\nkernel void k(global float *d) {{ float x = *d;\n{body}\n*d = x; }}\n"


@extreme(".cl", 100_000, 100_000)
def repeated_private_pointers(n: int) -> str:
    functions = multiply(n, "*p = *p * x + 1;", "float *p, ", "p, ")
    return kernel(functions, "float y = x; f(&y, x); x = y;")


@extreme(".cl", 16, 1, 16)
def double_gamma_functions(n: int) -> str:
    return kernel("", "global double4 *e = (global void *)d;" + "*e = lgamma(*e);" * n)


@extreme(".cl", 100_000, 100_000, 350_000)
def pointer_steps(n: int) -> str:
    return kernel("", "*d++ = x;" * n)


@extreme(".cl", 0, 0, 20_000)
def irreducible_cycles(n: int) -> str:
    """Each of 60 levels is a cycle with two entries, around so many tests."""
    start = repeat(60, "if (d[#] == 1) goto b#;")
    entries = repeat(60, "a#: x += 1; b#:")
    return kernel(
        "",
        start + entries + repeat(n, "if (x > #) d[#] = x;") + repeat(60, "if (x < d[#]) goto a#;"),
    )


@extreme(".cl", 17, 17, 60)
def macros_that_double(n: int) -> str:
    macros = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(n))
    return kernel("#define M0 x = x * x + 1;\n" + macros, f"M{n}")


@extreme(".cl", 2, 2, 10)
def macro_arguments(n: int) -> str:
    return kernel("#define M(a)" + " a" * 300, "M(" * n + "x *= x;" + ")" * n)


@extreme(".cl", 22, 22, 60)
def names_that_double(n: int) -> str:
    return kernel("#define P(a) a##a\n#define M(a) P(a)", "int " + "M(" * n + "y" + ")" * n + ";")


@extreme(".cl", 15, 15, 60)
def includes_that_double(n: int) -> str:
    twice = f"#if __INCLUDE_LEVEL__ < {n}\n" + '#include "input.cl"\n' * 2 + "#endif\n"
    return f"{twice}#if !__INCLUDE_LEVEL__\n{kernel('', '')}#endif\n"


@extreme(".cl", 8000, 8000, 1_000_000)
def long_sums(n: int) -> str:
    return kernel("", "x = x" + " + x" * n + ";")


@extreme(".cl", 500, 500, 1_000_000)
def nested_operators(n: int) -> str:
    return kernel("", "x = " + "- " * n + "x;")


@extreme(".cl", 15_000, 15_000, 300_000)
def nested_typedefs(n: int) -> str:
    types = "typedef float t0;" + chain(n, "typedef struct { t@ m; } t#;")
    return kernel(types, f"x = sizeof(t{n});")


@extreme(".cl", 60_000, 60_000, 200_000)
def chained_calls(n: int) -> str:
    functions = chain(n, "static float f#(float x) { return f@(x * x); }")
    return kernel("static float f0(float x) { return x; }" + functions, f"x = f{n}(x);")
