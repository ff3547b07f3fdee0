"""Code and reference pages generated from TableGen."""

load("@llvm//:prefix.bzl", "PREFIX")

_TdInfo = provider("TableGen files.", fields = ["files"])

def _td_files(ctx):
    return depset(ctx.files.srcs, transitive = [dep[_TdInfo].files for dep in ctx.attr.deps])

td_library = rule(
    doc = "TableGen files that others include by their path from the root of the repository.",
    implementation = lambda ctx: [_TdInfo(files = _td_files(ctx))],
    attrs = {
        "deps": attr.label_list(providers = [_TdInfo]),
        "srcs": attr.label_list(allow_files = [".td"]),
    },
)

def _tablegen_impl(ctx):
    for output, flags in zip(ctx.outputs.outs, ctx.attr.flags):
        includes = ["-I" + (ctx.label.workspace_root or "."), "-I%s/include" % PREFIX]
        ctx.actions.run(
            executable = ctx.file.tool,
            arguments = flags.split(" ") + includes + [ctx.files.srcs[0].path, "-o", output.path],
            inputs = _td_files(ctx),
            outputs = [output],
            mnemonic = "TableGen",
        )

_tablegen = rule(
    implementation = _tablegen_impl,
    attrs = {
        "deps": attr.label_list(providers = [_TdInfo]),
        "flags": attr.string_list(),
        "outs": attr.output_list(),
        "srcs": attr.label_list(allow_files = [".td"]),
        "tool": attr.label(allow_single_file = True),
    },
)

def tablegen(name, src, outs, tool = "mlir-tblgen", **kwargs):
    """Runs `tool` on `src` for each entry of `outs`, which maps a file to the flags that make it."""
    _tablegen(
        name = name,
        srcs = [src],
        outs = outs.keys(),
        flags = outs.values(),
        tool = "@llvm//:bin/" + tool,
        **kwargs
    )

def tablegen_ops(name, deps):
    """Makes <name>.h.inc and <name>.cpp.inc, the classes of the ops in <name>.td."""
    tablegen(
        name = name + "_gen",
        src = name + ".td",
        outs = {name + ".h.inc": "-gen-op-decls", name + ".cpp.inc": "-gen-op-defs"},
        deps = deps,
    )

def tablegen_passes(name, group):
    """Makes Passes.h.inc from Passes.td, with the function register<group>Passes."""
    tablegen(name = name, src = "Passes.td", outs = {"Passes.h.inc": "-gen-pass-decls -name=" + group})
