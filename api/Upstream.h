// Where Tepui meets upstream MLIR's dialects. docs/mlir.md says how to use them together.

#ifndef TEPUI_API_UPSTREAM_H
#define TEPUI_API_UPSTREAM_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tepui {

/// Makes `#dxil.target` and `#r600.target` targets for `gpu-module-to-binary`.
void registerGpuTargets(mlir::DialectRegistry &registry);

/// All that Tepui's tools read: its own dialects, those targets, and the upstream dialects that it
/// converts.
void registerInputDialects(mlir::DialectRegistry &registry);

} // namespace tepui

#endif
