// Rules of the ops that only kernels have.

#include "tepui/dialects/nir/Ops.h"

using namespace mlir;
using namespace tepui::nir;

#define GET_OP_CLASSES
#include "tepui/dialects/nir/KernelOps.cpp.inc"

void NirDialect::registerKernelOps() {
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/nir/KernelOps.cpp.inc"
      >();
}

void ArgumentOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  if (getLabelAttr() && !getLabelAttr().empty())
    setName(getResult(), getLabelAttr());
}

LogicalResult ArgumentOp::verify() {
  if (getParentOp().getStage() != Stage::Kernel)
    return emitOpError("must be in a kernel");
  if (!llvm::isPowerOf2_32(getAlign()))
    return emitOpError("needs a power of two as its alignment");
  auto pointer = dyn_cast<PointerType>(getType());
  if (pointer ? !llvm::is_contained({Mode::Global, Mode::Constant, Mode::Shared, Mode::KernelInput},
                                    pointer.getMode())
              : isa<BufferType>(getType()) || getScalarType(getType()).isInteger(1))
    return emitOpError("cannot have the type ") << getType();
  return success();
}

LogicalResult PtrIsOp::verify() {
  if (getPointer().getType().getMode() != Mode::Generic ||
      !llvm::is_contained({Mode::Global, Mode::Shared, Mode::Function}, getMode()))
    return emitOpError("asks whether a generic pointer is global, shared or function");
  return success();
}

LogicalResult ImageViewOp::verify() {
  ImageType from = getImage().getType(), to = getType();
  if (from.getDim() != to.getDim() || from.getFlags() != to.getFlags())
    return emitOpError("can change only the texel type");
  return success();
}
