"""libFuzzer targets. scripts/fuzz builds and runs them."""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:cc.bzl", "tepui_library")

def tepui_fuzzer(name, srcs, deps):
    """A program that needs --config=sanitize. Every build compiles and lints its sources.

    Args:
      name: The name that scripts/fuzz takes.
      srcs: They define LLVMFuzzerTestOneInput.
      deps: What they test.
    """
    tepui_library(name = name + "_main", srcs = srcs, deps = deps + [":oracle"], alwayslink = True)
    cc_binary(
        name = name,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name + "_main", "@llvm//:static"],
    )
