// Builds r600 ops in a `nir.shader`.

#ifndef TEPUI_TRANSFORMS_R600_EMIT_H
#define TEPUI_TRANSFORMS_R600_EMIT_H

#include "tepui/dialects/r600/Ops.h"
#include "tepui/transforms/nir/Builder.h"

namespace tepui::r600 {

/// The data formats of one to four words.
inline constexpr int32_t kWordFormats[] = {13, 29, 47, 34};

/// Gives the first result, if there is one.
template <typename Op>
mlir::Value emit(nir::Builder &b, Instruction instruction, mlir::TypeRange types,
                 llvm::ArrayRef<Arg> args, mlir::ValueRange with = {}) {
  auto operands = bindArgs(instruction, args, with);
  return b.make<Op>(types, operands, instruction);
}

/// Gives the four components as a vector.
template <typename Op = FetchOp>
mlir::Value emitFour(nir::Builder &b, Instruction instruction, mlir::Type scalar,
                     llvm::ArrayRef<Arg> args, mlir::ValueRange with = {}) {
  instruction.mask = 15;
  mlir::Type types[] = {scalar, scalar, scalar, scalar};
  mlir::Operation *op = emit<Op>(b, instruction, types, args, with).getDefiningOp();
  return b.map(4, [&](unsigned i) { return op->getResult(i); });
}

inline mlir::Value readDriverConstant(nir::Builder &b, mlir::Type type, DriverConstant::Kind kind,
                                      unsigned word = 0, mlir::Value image = {}) {
  return b.make<DriverOp>(type, stringifyEnum(kind), word, image);
}

/// What a channel of a register holds when the shader starts.
inline mlir::Value readRegister(nir::Builder &b, mlir::Type type, unsigned gpr, unsigned channel) {
  Instruction input;
  input.base = gpr, input.mask = 1 << channel;
  return emit<InputOp>(b, input, type, {});
}

inline Instruction fetchWords(unsigned count) {
  Instruction fetch(FetchOpcode::VFETCH);
  fetch.format = kWordFormats[count - 1];
  fetch.numberFormat = 1;
  return fetch;
}

inline bool hasWords(mlir::Type type) {
  return nir::getWidth(type) == 32 && nir::getNumComponents(type) <= 4;
}

inline bool isNarrow(nir::Shape shape) { return shape.width == 8 || shape.width == 16; }

/// A 64-bit component is two words, and any other one. A narrow one is extended with zeros.
llvm::SmallVector<mlir::Value> toWords(nir::Builder &b, mlir::Value value);
mlir::Value fromWords(nir::Builder &b, mlir::Type type, llvm::ArrayRef<mlir::Value> words);
unsigned countWords(mlir::Type type);
mlir::Type getWordType(mlir::Type type);

/// For the accesses to memory, inputs and outputs whose values have these shapes.
void populateWordAccessPatterns(mlir::RewritePatternSet &patterns, bool (*isWanted)(nir::Shape));

/// That of the shader being built, or the default if there is no chip of its name.
const Chip &getChip(nir::Builder &b);

/// `offset >> shift`, for an offset that is a multiple of `1 << shift`.
mlir::Value divideExactly(nir::Builder &b, mlir::Value offset, unsigned shift);

/// Reads a texel of a texture, an input attachment or a storage image that is not written.
mlir::Value fetchTexel(nir::Builder &b, mlir::Type scalar, mlir::Value image, mlir::Value coord,
                       mlir::Value lod, mlir::Value sample);

/// In all dimensions of its variable; 0 if one has no size.
uint32_t countDescriptors(nir::DescriptorOp descriptor);
bool fitsIndexRegister(nir::DescriptorOp descriptor, const Chip &chip);

/// In bytes for a storage buffer, and in texels for a texel buffer.
mlir::Value getBufferSize(nir::Builder &b, mlir::Value descriptor);

/// The first three sources for these coordinates: a layer is always the third.
Args placeCoordinates(nir::Builder &b, mlir::Value image, mlir::Value coord);

} // namespace tepui::r600

#endif
