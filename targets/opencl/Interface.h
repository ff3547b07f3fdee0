// The C boundary of libTepuiOpenCL.so, which holds clang, its own copy of LLVM, and libclc.

#ifndef TEPUI_TARGETS_OPENCL_INTERFACE_H
#define TEPUI_TARGETS_OPENCL_INTERFACE_H

#include <stddef.h>

extern "C" {

struct TepuiClBytes {
  const char *data;
  size_t size;
};

struct TepuiClFile {
  TepuiClBytes name, text;
};

struct TepuiClJob {
  TepuiClFile source;
  const TepuiClFile *headers;
  size_t numHeaders;
  const TepuiClBytes *arguments;
  size_t numArguments;
  /// Nothing will be linked to it, so only what its kernels reach is kept.
  bool isWholeProgram;
  /// Called once. `spirv` is empty after an error, and `log` has the warnings and errors.
  void (*finish)(void *receiver, TepuiClBytes spirv, TepuiClBytes log);
  void *receiver;
};

/// May run on many threads at once.
void tepuiClCompile(const TepuiClJob *job);
/// libclc as SPIR-V.
void tepuiClGetBuiltins(TepuiClBytes *spirv);
}

#endif
