# OpenCL's built-in functions, from the prefix that scripts/setup fills.

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "spirv",
    srcs = ["lib/clc/spirv64-mesa3d-.spv"],
)

filegroup(
    name = "copyright",
    srcs = glob(["share/doc/libclc-*/copyright"]),
)
