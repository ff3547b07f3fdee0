"""Finds what Tepui takes from the system."""

_PREFIX_VARIABLES = {
    # A prefix with the headers, libraries and tools of LLVM and MLIR 22.
    "llvm": ("TEPUI_LLVM", "/usr/lib/llvm-22", "include/mlir/IR/Operation.h"),
    # A prefix with SPIRV-Headers, SPIRV-Tools, glslang, Vulkan's loader and lavapipe.
    "khronos": ("TEPUI_KHRONOS", None, "include/spirv/unified1/spirv.hpp11"),
    # A prefix with libclc as SPIR-V.
    "libclc": ("TEPUI_LIBCLC", "/usr", "lib/clc/spirv64-mesa3d-.spv"),
}

def _system_prefix_impl(ctx):
    variable, default, witness = _PREFIX_VARIABLES[ctx.attr.kind]
    prefix = ctx.getenv(variable) or default
    if not prefix or not ctx.path(prefix).get_child(witness).exists:
        fail("%s is missing: run scripts/setup, or set %s to a prefix that has it" % (witness, variable))
    for link in ctx.attr.links:
        ctx.symlink(ctx.path(prefix).get_child(link), link)
    ctx.symlink(ctx.attr.build_file, "BUILD.bazel")
    archives = [file.basename[3:-2] for file in ctx.path(prefix).get_child("lib").readdir() if file.basename.endswith(".a")]
    ctx.file("prefix.bzl", "PREFIX = %r\nARCHIVES = %r\n" % (prefix, sorted(archives)))

_system_prefix = repository_rule(
    implementation = _system_prefix_impl,
    attrs = {
        "build_file": attr.label(),
        "kind": attr.string(),
        "links": attr.string_list(),
    },
)

def _vkd3d_impl(ctx):
    prefix = ctx.getenv("TEPUI_VKD3D") or ""
    for file in ["include/vkd3d_shader.h", "include/vkd3d_types.h", "lib/libvkd3d-shader.a"] if prefix else []:
        if not ctx.path(prefix).get_child(file).exists:
            fail("TEPUI_VKD3D names a prefix that lacks %s" % file)
        ctx.symlink(ctx.path(prefix).get_child(file), file)
    ctx.symlink(Label("//bazel:vkd3d.BUILD"), "BUILD.bazel")
    ctx.file("prefix.bzl", "PREFIX = %r\n" % prefix)

_vkd3d = repository_rule(implementation = _vkd3d_impl)

# buildifier: disable=unnamed-macro
def tepui_repositories():
    """Declares @llvm, with its C++ toolchain, @khronos, @libclc, and @vkd3d, which may be empty."""
    _vkd3d(name = "vkd3d")
    _system_prefix(
        name = "llvm",
        kind = "llvm",
        build_file = Label("//bazel:llvm.BUILD"),
        links = ["bin"],
    )
    _system_prefix(
        name = "khronos",
        kind = "khronos",
        build_file = Label("//bazel:khronos.BUILD"),
        links = ["bin", "include/glslang", "include/spirv", "include/spirv-tools", "include/vk_video", "include/vulkan", "lib"],
    )
    _system_prefix(
        name = "libclc",
        kind = "libclc",
        build_file = Label("//bazel:libclc.BUILD"),
        links = ["lib/clc", "share/doc/libclc-15"],
    )
    native.register_toolchains("@llvm//:toolchain")
