"""An aspect that runs clang-tidy on each C++ file as an action, so that results are cached."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "use_cpp_toolchain")
load(":precompiled_header.bzl", "compile_flags")

def _clang_tidy_impl(target, ctx):
    if ctx.rule.kind != "cc_library" or ctx.label.workspace_name:
        return []

    # buildifier: disable=native-cc-info
    contexts = [one[CcInfo].compilation_context for one in [target] + ctx.rule.attr.implementation_deps]

    # buildifier: disable=native-cc-common
    context = cc_common.merge_compilation_contexts(compilation_contexts = contexts)
    defines = context.defines.to_list() + contexts[0].local_defines.to_list()
    _, flags = compile_flags(ctx)
    srcs = ctx.rule.files.srcs
    stamps = []
    for src in [src for src in srcs if src.extension == "cpp" and src.is_source]:
        stamp = ctx.actions.declare_file("%s.tidy/%s" % (ctx.label.name, src.short_path))
        args = ctx.actions.args().add_all([stamp, ctx.file._tool, "--quiet"])
        args.add(ctx.file._config, format = "--config-file=%s").add_all([src, "--"]).add_all(flags)
        args.add("-include-pch", ctx.file._pch)
        args.add_all(defines, format_each = "-D%s")
        args.add_all(context.includes, format_each = "-I%s")
        args.add_all(context.system_includes, before_each = "-isystem")
        ctx.actions.run_shell(
            command = 'stamp=$1; shift; "$@" >"$stamp" 2>&1 || { cat "$stamp"; exit 1; }',
            arguments = [args],
            inputs = depset(
                [src, ctx.file._config, ctx.file._pch, ctx.file._tool] + [file for file in srcs if file.extension != "cpp"],
                transitive = [context.headers],
            ),
            outputs = [stamp],
            mnemonic = "ClangTidy",
        )
        stamps.append(stamp)
    return [OutputGroupInfo(clang_tidy = depset(stamps))]

clang_tidy = aspect(
    implementation = _clang_tidy_impl,
    attrs = {
        "_config": attr.label(default = "//:.clang-tidy", allow_single_file = True),
        "_pch": attr.label(default = "//bazel:mlir_pch", allow_single_file = True),
        "_tool": attr.label(default = "@llvm//:bin/clang-tidy", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
