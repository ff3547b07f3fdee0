// Puts OpenGL's loose uniforms where push constants would be.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::r600 {

static constexpr uint64_t kMaxBytes = 1 << 16;

static uint64_t getBytes(Type type) { return uint64_t(kVectorBytes) * nir::countSlots(type); }

/// The same type with each scalar, vector and column in vectors of its own, or null if it holds
/// anything else.
static Type withVectors(Type type) {
  MLIRContext *context = type.getContext();
  if (auto matrix = dyn_cast<nir::MatrixType>(type))
    return nir::MatrixType::get(context, matrix.getColumn(), matrix.getColumns(),
                                getBytes(matrix.getColumn()), /*rowMajor=*/false);
  if (auto array = dyn_cast<nir::ArrayType>(type)) {
    Type element = withVectors(array.getElement());
    return element ? nir::ArrayType::get(context, element, array.getLength(), getBytes(element),
                                         array.getSpec())
                   : nullptr;
  }
  auto record = dyn_cast<nir::StructType>(type);
  if (!record)
    return nir::isNumeric(type) ? type : nullptr;
  SmallVector<Type> members = llvm::map_to_vector(record.getMembers(), withVectors);
  SmallVector<uint32_t> offsets;
  uint32_t next = 0;
  for (Type member : record.getMembers())
    offsets.push_back(std::exchange(next, next + getBytes(member)));
  return llvm::is_contained(members, Type()) ? nullptr
                                             : nir::StructType::get(context, members, offsets);
}

static void appendWords(Type type, ArrayRef<int64_t> &scalars, std::vector<uint32_t> &words) {
  for (uint32_t i = 0; i < nir::getNumElements(type); ++i)
    appendWords(nir::getElementType(type, i), scalars, words);
  if (!type.isIntOrFloat())
    return;
  uint64_t bits = scalars.consume_front();
  for (unsigned done = 0; done < nir::getWidth(type); done += 32)
    words.push_back(bits >> done);
}

// A uniform -> the one member of a block of push constants, at `offset`
static void moveToBlock(nir::VarOp var, Type type, uint32_t offset) {
  IRRewriter rewriter(var);
  nir::Builder b(rewriter, var.getLoc());
  auto block = nir::VarOp::create(
      rewriter, b.loc, nir::StructType::get(b.getContext(), type, offset), Mode::PushConstant);
  nir::VariableUses uses(var);
  rewriter.replaceOp(var, nir::deref(b, block, b.i32(0)));
  for (nir::DerefOp deref : uses.derefs) {
    Type element = deref.getBase().getType().getPointee();
    for (Value index : deref.getIndices())
      element = nir::getElementType(element, nir::getConstant(index).value_or(0));
    deref.getResult().setType(nir::PointerType::get(element, Mode::PushConstant));
  }
}

LogicalResult lowerLooseUniforms(nir::ShaderOp shader) {
  SmallVector<nir::VarOp> uniforms;
  bool hasPushConstants = false;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    hasPushConstants |= var.getMode() == Mode::PushConstant;
    if (var.getMode() == Mode::Uniform && !var.use_empty())
      uniforms.push_back(var);
  }
  if (uniforms.empty())
    return success();
  return describe(shader, [&](Metadata &metadata) -> LogicalResult {
    uint32_t offset = 0;
    for (nir::VarOp var : uniforms) {
      uint64_t bytes = getBytes(var.getPointee());
      if (hasPushConstants || offset + bytes > kMaxBytes)
        return emitError(var.getLoc(), "R600 chips have 64 KiB for either loose uniforms or push "
                                       "constants");
      Type type = withVectors(var.getPointee());
      if (!type || nir::VariableUses(var).escapes)
        return emitError(var.getLoc(),
                         "a loose uniform must hold only numbers, and cannot be passed by address");
      LooseUniform &uniform = metadata.uniforms.emplace_back();
      uniform.name = var.getLabel().value_or("").str();
      uniform.offset = std::exchange(offset, offset + bytes), uniform.bytes = bytes;
      if (var.getLocation() != nir::kNone)
        uniform.location = var.getLocation();
      if (std::optional<ArrayRef<int64_t>> initial = var.getInit())
        appendWords(type, *initial, uniform.initial);
      moveToBlock(var, type, uniform.offset);
    }
    return success();
  });
}

} // namespace tepui::r600
