# Khronos's headers, libraries and tools, from the prefix that scripts/setup fills.

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":prefix.bzl", "PREFIX")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/spirv-*"]) + ["bin/glslang"])

filegroup(
    name = "assembler",
    srcs = ["lib/libSPIRV-Tools-shared.so"],
)

# What a program that links :glslang_and_spirv_tools loads.
filegroup(
    name = "runtime_libraries",
    srcs = glob(
        [
            "lib/libglslang*.so.16",
            "lib/libSPIRV-Tools-opt.so*",
            "lib/libSPIRV-Tools.so*",
        ],
        allow_empty = True,
    ),
)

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

# The libraries are named by their full path, so that the prefix's other libraries stay out of the
# link. They need the prefix's C++ library at run time, and so does lavapipe.
cc_library(
    name = "glslang_and_spirv_tools",
    hdrs = glob(["include/glslang/**"]) + ["include/spirv-tools/libspirv.h"],
    includes = ["include"],
    linkopts = ["-Wl,-rpath,%s/lib" % PREFIX] + [
        "%s/lib/lib%s.so" % (PREFIX, name)
        for name in ("glslang", "glslang-default-resource-limits", "SPIRV-Tools", "SPIRV-Tools-opt")
    ],
)

cc_library(
    name = "vulkan_headers",
    hdrs = glob([
        "include/vk_video/*.h",
        "include/vulkan/*.h",
    ]),
    defines = [
        "TEPUI_LAVAPIPE_LIBRARY='\"%s/lib/libvulkan_lvp.so\"'" % PREFIX,
        "TEPUI_VULKAN_LIBRARY='\"libvulkan.so.1\"'",
        "VK_NO_PROTOTYPES",
    ],
    includes = ["include"],
)
