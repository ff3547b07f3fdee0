# For a repository that is Tepui's unpacked tarball, or the prefix where it is installed.

load("@tepui//bazel/shaders:defs.bzl", "tepui_toolchain")

tepui_toolchain(
    name = "toolchain",
    compiler = "lib/tepui/tepuic",
    data = glob(["lib/tepui/libTepui*.so"]),
    visibility = ["//visibility:public"],
)
