"""C++ libraries and programs with the project's warnings and include prefix."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

_PCH = Label("//bazel:mlir_pch")

_WARNINGS = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Wno-missing-field-initializers"]

def tepui_library(name, copts = [], **kwargs):
    """A library whose headers are included as tepui/<package>/<file>."""
    cc_library(
        name = name,
        additional_compiler_inputs = [_PCH],
        copts = _WARNINGS + ["-include-pch", "$(location %s)" % _PCH] + copts,
        include_prefix = "tepui/" + native.package_name(),
        linkstatic = True,
        **kwargs
    )

def tepui_binary(name, srcs, deps, mlir = "static", **kwargs):
    """A program or plugin, which picks its MLIR: "static" or "shared"."""
    tepui_library(name = name + "_main", srcs = srcs, deps = deps, alwayslink = True)
    cc_binary(name = name, deps = [name + "_main", "@llvm//:" + mlir], **kwargs)
