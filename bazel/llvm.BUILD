# LLVM and MLIR as the system has them. Their headers are part of the toolchain and are named by
# absolute path, because a precompiled header records where it found each file.

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@rules_cc//cc:defs.bzl", "cc_library", "cc_toolchain")
load(":prefix.bzl", "ARCHIVES", "PREFIX")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/*"]))

# A linker takes from an archive only what is used.
cc_library(
    name = "static",
    linkopts = ["-L%s/lib" % PREFIX] + [
        "-l:lib%s.a" % archive
        for archive in ARCHIVES
        if archive.startswith(("MLIR", "LLVM")) and not archive.startswith(("MLIRTest", "MLIRCAPI"))
    ] + [
        "-l:libz.a",
        "-l:libzstd.a",
    ],
)

cc_library(
    name = "shared",
    linkopts = [
        "-L%s/lib" % PREFIX,
        "-Wl,-rpath,%s/lib" % PREFIX,
        "-lMLIR",
        "-lLLVM",
    ],
)

config_setting(
    name = "forces_pic",
    values = {"force_pic": "true"},
)

cc_toolchain_config(
    name = "config",
    abi_libc_version = "local",
    abi_version = "local",
    compile_flags = [
        "-isystem%s/include" % PREFIX,
        "-fno-exceptions",
        "-fno-semantic-interposition",
        "-fvisibility-inlines-hidden",
        "-ffunction-sections",
        "-fdata-sections",
        # Folding must round each operation, as the hardware does.
        "-ffp-contract=off",
    ] + select({
        ":forces_pic": [],
        # In another workspace. The precompiled header serves only code with the same model.
        "//conditions:default": ["-fPIC"],
    }),
    compiler = "clang",
    cpu = "local",
    cxx_builtin_include_directories = [
        PREFIX,
        "/usr/include",
        "/usr/lib",
    ],
    cxx_flags = ["-std=c++17"],
    dbg_compile_flags = ["-g"],
    host_system_name = "local",
    link_flags = [
        "--driver-mode=g++",
        "-fuse-ld=lld",
        "-Wl,--gc-sections,--as-needed",
    ],
    opt_compile_flags = [
        "-O2",
        "-DNDEBUG",
    ],
    supports_start_end_lib = True,
    target_libc = "local",
    target_system_name = "local",
    tool_paths = {
        name: "%s/bin/%s" % (PREFIX, tool)
        for name, tool in {
            "ar": "llvm-ar",
            "cpp": "clang-cpp",
            "dwp": "llvm-dwp",
            "gcc": "clang",
            "gcov": "llvm-profdata",
            "ld": "ld.lld",
            "llvm-cov": "llvm-cov",
            "nm": "llvm-nm",
            "objcopy": "llvm-objcopy",
            "objdump": "llvm-objdump",
            "strip": "llvm-strip",
        }.items()
    },
    toolchain_identifier = "clang-22",
)

filegroup(name = "nothing")

cc_toolchain(
    name = "clang",
    all_files = ":nothing",
    # Makes the LLVM release part of the cache key of every compile.
    compiler_files = "bin/llvm-config",
    dwp_files = ":nothing",
    linker_files = ":nothing",
    objcopy_files = ":nothing",
    strip_files = ":nothing",
    supports_param_files = True,
    toolchain_config = ":config",
)

toolchain(
    name = "toolchain",
    toolchain = ":clang",
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
