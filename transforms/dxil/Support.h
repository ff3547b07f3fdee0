// Pieces of code that several lowerings build.

#ifndef TEPUI_TRANSFORMS_DXIL_SUPPORT_H
#define TEPUI_TRANSFORMS_DXIL_SUPPORT_H

#include "tepui/transforms/nir/Pointers.h"

namespace tepui::dxil {

/// The bits of a scalar in an integer of `width` bits, extended with zeros, and the reverse.
mlir::Value toBits(nir::Builder &b, mlir::Value scalar, unsigned width);
mlir::Value fromBits(nir::Builder &b, mlir::Value bits, mlir::Type scalar);

/// Whether DXIL has this atomic.
bool isNativeAtomic(nir::Atomic kind, mlir::Type type);
/// Any atomic, from the native ones that `emit` makes on integers of the same width.
mlir::Value buildAtomic(nir::Builder &b, nir::Atomic kind, mlir::Type type, mlir::ValueRange data,
                        llvm::function_ref<mlir::Value(nir::Atomic, mlir::ValueRange)> emit);

} // namespace tepui::dxil

#endif
