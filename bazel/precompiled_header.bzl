"""A clang precompiled header of LLVM headers."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@llvm//:prefix.bzl", "PREFIX")

# buildifier: disable=native-cc-common
def compile_flags(ctx):
    """Returns the toolchain and the flags with which it compiles C++ in this configuration.

    Args:
      ctx: The context of a rule or aspect that has the cpp fragment.

    Returns:
      A pair of the toolchain and a list of flags.
    """
    toolchain = find_cpp_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
        use_pic = True,
    )
    return toolchain, cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = ACTION_NAMES.cpp_compile,
        variables = variables,
    )

def _precompiled_header_impl(ctx):
    toolchain, flags = compile_flags(ctx)
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    paths = ["%s/include/%s" % (PREFIX, header) for header in ctx.attr.headers]
    args = ctx.actions.args().add_all(flags).add_all(paths[1:], before_each = "-include")
    args.add_all(["-w", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"])
    args.add_all(["-xc++-header", paths[0], "-o", output])
    ctx.actions.run(
        executable = toolchain.compiler_executable,
        arguments = [args],
        inputs = [ctx.file._release],
        outputs = [output],
        mnemonic = "PrecompileHeader",
    )
    return DefaultInfo(files = depset([output]))

precompiled_header = rule(
    implementation = _precompiled_header_impl,
    attrs = {
        "headers": attr.string_list(),
        "_release": attr.label(default = "@llvm//:bin/llvm-config", allow_single_file = True),
    },
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)
