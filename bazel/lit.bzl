"""One Bazel test for each lit file."""

load("@khronos//:prefix.bzl", KHRONOS = "PREFIX")
load("@llvm//:prefix.bzl", LLVM = "PREFIX")

def lit_tests(name, srcs, tools, data = [], size = "small", tags = []):
    """Declares a test for each of `srcs`, and the suite `name` of them all.

    Args:
      name: The name of the suite.
      srcs: Files with RUN lines.
      tools: The project's programs that they call. LLVM's and Khronos's are always on PATH.
      data: Other files that they read.
      size: The size of each test.
      tags: "threads" for the tests that TSan runs; "no-sanitizers" for those that none can.
    """
    runs = [tool for tool in tools if tool.endswith((":tepui-run", ":check-passes", ":check-programs"))]
    for src in srcs:
        # buildifier: disable=native-sh-test
        native.sh_test(
            name = src + ".lit",
            size = size,
            srcs = [Label("//bazel:run_lit.sh")],
            args = ["$(rootpath %s)" % src],
            data = [src, Label("//test:lit.cfg.py")] + tools + data,
            tags = tags + (["runs-shaders"] if runs else []),
            env = {"TEPUI_KHRONOS": KHRONOS, "TEPUI_LLVM": LLVM},
        )
    native.test_suite(name = name, tests = [src + ".lit" for src in srcs])
