// Makes Tepui's dialects and passes known to a tool or a host.

#ifndef TEPUI_API_REGISTRATION_H
#define TEPUI_API_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace tepui {

void registerDialects(mlir::DialectRegistry &registry);

/// Adds the passes and pipelines to MLIR's registry, so that text can name them.
void registerPasses();

} // namespace tepui

#endif
