// The passes that turn an OpenCL kernel into a compute shader.

#ifndef TEPUI_TRANSFORMS_CL_PASSES_H
#define TEPUI_TRANSFORMS_CL_PASSES_H

#include "tepui/dialects/nir/Ops.h"

#include "mlir/Pass/Pass.h"

namespace tepui::opencl {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tepui/transforms/cl/Passes.h.inc"

} // namespace tepui::opencl

#endif
