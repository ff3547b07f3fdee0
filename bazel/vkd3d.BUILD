# vkd3d's shader library, which is optional.

load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "shader",
    srcs = glob(["lib/*.a"]),
    hdrs = glob(["include/vkd3d_*.h"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)
