"""Configures lit for a test that Bazel started in its runfiles."""

import os
from pathlib import Path

import lit.formats

root = Path.cwd()
llvm = Path(os.environ["TEPUI_LLVM"])
khronos = Path(os.environ["TEPUI_KHRONOS"])

config.name = "Tepui"
config.test_format = lit.formats.ShTest()
config.suffixes = [
    ".mlir",
    ".spvasm",
    ".test",
    ".vert",
    ".tesc",
    ".tese",
    ".geom",
    ".frag",
    ".comp",
]
config.suffixes += [".amber", ".cl", ".shader_test"]
config.test_source_root = str(root / "test")
config.test_exec_root = os.environ["TEST_TMPDIR"]

folders = [
    root / "tools",
    root / "test/execution/checker",
    root / "test/execution/r600",
    llvm / "bin",
    khronos / "bin",
]
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])

# Lavapipe and its LLVM leak, and lavapipe has been unloaded by the time that LeakSanitizer looks.
leaks = Path(config.test_exec_root, "leaks")
leaks.write_text("leak:libLLVM.so\nleak:<unknown module>\n")
# A sanitizer's report must not pass for the failure that `not` expects. LLVM poisons memory in its
# headers and unpoisons it in its libraries, which have no ASan, and it has its own signal stack.
for name, options in {
    "ASAN_OPTIONS": "abort_on_error=1:allow_user_poisoning=0:use_sigaltstack=0",
    "LSAN_OPTIONS": f"suppressions='{leaks}':print_suppressions=0",
    "UBSAN_OPTIONS": "abort_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "abort_on_error=1:halt_on_error=1",
}.items():
    config.environment[name] = f"{options}:{os.environ.get(name, '')}"

config.substitutions.append(("%{root}", str(root)))
config.substitutions.append(("%{llvm}", str(llvm)))
config.substitutions.append(
    (
        "%check-script",
        " && ".join(f"tepui-run --strict --on {name} %s" for name in ["vulkan", "nir", "dxil"]),
    )
)
kernel_runs = ["nir", "dxil --containers %t", "dxil --unspecialized --containers %t"]
kernel_runs += ["r600", "r600 --chip cayman --unspecialized"]
kernel_checks = [f"tepui-run --strict %s --on {run}" for run in kernel_runs]
config.substitutions.append(
    ("%check-kernel", " && ".join(["rm -rf %t", *kernel_checks, "%validate %t/*.dxil"]))
)

# Microsoft's validator is optional: `%validate FILE...` checks containers where it is present.
if os.environ.get("DXIL_LIBRARY"):
    config.available_features.add("dxil-validator")
    config.environment["DXIL_LIBRARY"] = os.environ["DXIL_LIBRARY"]
# `%disassemble FILE` prints a container's code. LLVM no longer accepts DXIL's data layout.
extract = 'llvm-objcopy --dump-section=DXIL="$0.bc" "$0" /dev/null'
config.substitutions.append(("%disassemble", f"sh -c '{extract} && opt -data-layout=e -S $0.bc'"))
config.substitutions.append(("%validate", str(root / "test/targets/dxil/validate")))

# `%dxil-ir FILE.spv` prints the shader in the dxil dialect.
to_dxil = "tepui-translate --import-spirv $0 | tepui-opt --nir-to-dxil-pipeline"
config.substitutions.append(("%dxil-ir", f"sh -c '{to_dxil}'"))

# `%run-kernel TARGET` compiles kernel.mlir, and runs the result as kernel.amber says.
to_object = "tepuic --target $0 kernel.mlir -o kernel.$0"
run_object = "tepui-run --strict --on $0 --object kernel.$0 kernel.amber"
config.substitutions.append(("%run-kernel", f"sh -c '{to_object} && {run_object}'"))
