# Khronos's headers, libraries and tools, from the prefix that scripts/setup fills.

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":prefix.bzl", "PREFIX")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/spirv-*"]) + ["bin/glslang"])

cc_library(
    name = "spirv_headers",
    hdrs = glob(["include/spirv/unified1/*.h*"]),
    includes = ["include"],
)

# For a program that loads the library on first use.
cc_library(
    name = "spirv_tools_headers",
    hdrs = ["include/spirv-tools/libspirv.h"],
    defines = ["TEPUI_SPIRV_TOOLS_LIBRARY='\"%s/lib/libSPIRV-Tools-shared.so\"'" % PREFIX],
    includes = ["include"],
)
