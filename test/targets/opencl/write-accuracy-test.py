"""Prints a program test that holds each math function to the error that OpenCL allows it.

    write-accuracy-test.py half|float|double COUNT [FUNCTION...]

The reference is the C library in double precision, so a double gets one ulp more.
"""

import ctypes
import math
import random
import struct
import sys
from collections.abc import Callable

LIBM = ctypes.CDLL("libm.so.6")
# The format for `struct`, and the lowest and highest exponent of a normal number.
TYPES = {"half": ("e", -14, 15), "float": ("f", -126, 127), "double": ("d", -1022, 1023)}
# The ulps that the specification allows a float or a double. A half gets at most 4.
UNARY = {
    0: "ceil floor logb rint round trunc",
    2: "cbrt log1p rsqrt",
    3: "exp exp2 exp10 expm1 log log2 log10 sqrt",
    4: "acos acosh asin asinh cos cosh cospi sin sinh sinpi",
    5: "acospi asinpi atan atanh atanpi tan tanh",
    6: "tanpi",
    16: "erf erfc tgamma",
}
BINARY = {
    0: "copysign fdim fmod ldexp remainder",
    4: "hypot",
    6: "atan2 atan2pi",
    16: "pow pown rootn",
}
TERNARY = {0: "fma"}
WITH_INTEGER = ("ldexp", "pown", "rootn")
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, math.inf, -math.inf, math.nan]


def call(name: str, *args: float) -> float:
    function = getattr(LIBM, name)
    function.restype = ctypes.c_double
    return float(function(*map(ctypes.c_double, args)))


def sinpi(x: float) -> float:
    turn = call("remainder", x, 2)
    return call("sin", math.pi * (math.copysign(1, turn) - turn if abs(turn) > 0.5 else turn))


def cospi(x: float) -> float:
    turn = abs(call("remainder", x, 2))
    return call("cos", math.pi * turn) if turn < 0.25 else sinpi(0.5 - turn)


def compute(name: str, *args: float) -> float:
    formulas: dict[str, Callable[[float], float]] = {
        "sinpi": sinpi,
        "cospi": cospi,
        # The sign at a pole is left to piglit's tests: 0 leaves the case out.
        "tanpi": lambda x: sinpi(x) / cospi(x) if cospi(x) else 1e-320,
        "rsqrt": lambda x: call("pow", x, -0.5) if x > 0 else 1e-320,
    }
    if name in WITH_INTEGER:
        x, n = args
        if name == "rootn":
            # 1 / n is rounded, so a step of Newton's method follows.
            root = call("pow", x, 1 / n) if 1e-30 < x < 1e30 and n else 1e-320
            return root * (1 + (x / root**n - 1) / n) if root > 1e-300 else root
        return call("pow", x, n) if name == "pown" else x * 2**n
    if name in formulas:
        return formulas[name](*args)
    return call(name[:-2], *args) / math.pi if name.endswith("pi") else call(name, *args)


def narrow(x: float, scalar: str) -> float:
    try:
        return float(struct.unpack(TYPES[scalar][0], struct.pack(TYPES[scalar][0], x))[0])
    except OverflowError:
        return math.copysign(math.inf, x)


def choose(scalar: str) -> float:
    _, low, high = TYPES[scalar]
    exponent = random.choice(
        [0, 1, 3, 5, 6, random.randint(-8, 11), random.randint(low + 12, high)]
    )
    number = math.ldexp(random.uniform(-1, 1), exponent)
    return narrow(random.choice(SPECIAL) if random.random() < 0.15 else number, scalar)


def write_test(name: str, arity: int, ulps: int, scalar: str, count: int) -> str:
    """Prints the test, and gives its kernel. Subnormals may be flushed, so none is used."""
    rows: list[list[float]] = []
    while len(rows) < count:
        args = [choose(scalar) for _ in range(arity)]
        if name in WITH_INTEGER:
            args[1] = float(random.randint(-9, 9))
        elif arity == 3 and random.random() < 0.5:
            args[2] = narrow(-args[0] * args[1], scalar)
        row = [compute(name, *args), *args]
        if not any(0 < abs(x) < math.ldexp(2, TYPES[scalar][1]) for x in row):
            rows.append([narrow(x, scalar) for x in row])
    results, *columns = (" ".join(x.hex() for x in column) for column in zip(*rows, strict=True))
    ulps = min(ulps, 4) if scalar == "half" else ulps + (scalar == "double" and ulps > 0)
    print(f"[test]\nname: {name}\nkernel_name: test_{name}\nglobal_size: {count} 0 0")
    print(f"arg_out: 0 buffer {scalar}[{count}] {results} tolerance {ulps} ulp")
    for index, column in enumerate(columns, 1):
        print(f"arg_in: {index} buffer {scalar}[{count}] {column}")
    parameters = ", ".join(f"global {scalar} *{x}" for x in "rxyz"[: arity + 1])
    operands = ", ".join(f"{x}[i]" for x in "xyz"[:arity])
    operands = operands.replace("y", "(int)y") if name in WITH_INTEGER else operands
    body = f"int i = get_global_id(0); r[i] = {name}({operands});"
    return f"kernel void test_{name}({parameters}) {{ {body} }}"


def main() -> None:
    scalar, count, *only = sys.argv[1:]
    random.seed(1)
    print("/*!")
    kernels = [
        write_test(name, arity, ulps, scalar, int(count))
        for arity, table in ((1, UNARY), (2, BINARY), (3, TERNARY))
        for ulps, names in table.items()
        for name in names.split()
        if not only or name in only
    ]
    print("!*/\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable", *kernels, sep="\n")


if __name__ == "__main__":
    main()
