// The rules of Microsoft's validator that need the whole shader, and that only a faulty compiler
// breaks. Those that a source shader can break are in Limits.cpp.

#include "tepui/dialects/dxil/Analysis.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tepui::dxil {

static LogicalResult verifyPlacement(const Declarations &declarations) {
  ShaderOp shader = declarations.shader;
  unsigned functions = declarations.info.stage == Stage::Hull ? 2 : 1;
  if (declarations.functions.size() != functions)
    return shader.emitOpError() << "needs " << functions << " functions";
  if (declarations.info.name.empty())
    return shader.emitOpError("needs a name");
  auto isPrivateArray = [](Operation &op) {
    return isa<ArrayOp>(op) && cast<ArrayOp>(op).getInfo().memory == Memory::Private;
  };
  auto isDeclaration = [&](Operation &op) {
    return isa<ElementOp, ResourceOp, ArrayOp, FunctionOp, ShaderOp>(op) && !isPrivateArray(op);
  };
  for (Operation &op : *shader.getBody()) {
    if (!isDeclaration(op) || isa<ShaderOp>(op))
      return op.emitOpError("cannot stand at the top of a shader");
    if (isa<ArrayOp>(op) && op.use_empty())
      return op.emitOpError("is never used");
  }
  for (FunctionOp function : declarations.functions)
    for (Block &block : function.getBody())
      for (Operation &op : block)
        if (op.getDialect() != shader->getDialect() || isDeclaration(op) ||
            (isPrivateArray(op) && !block.isEntryBlock()))
          return op.emitOpError("cannot stand here in a function");
  return success();
}

/// Blocks come after their dominators, loops have one way in, and each has a way out.
static LogicalResult verifyControlFlow(FunctionOp function) {
  Region &body = function.getBody();
  DominanceInfo dominance;
  llvm::SmallPtrSet<Block *, 32> seen, reached = {&body.front()};
  for (Block &block : body) {
    if (!reached.contains(&block))
      return block.front().emitOpError("is in a block that no earlier block branches to");
    seen.insert(&block);
    for (Block *successor : block.getSuccessors()) {
      reached.insert(successor);
      if (seen.contains(successor) && !dominance.dominates(successor, &block))
        return block.back().emitOpError("goes back to a block that is not the head of its loop");
    }
  }
  for (auto component = llvm::scc_begin(&body); !component.isAtEnd(); ++component) {
    llvm::SmallPtrSet<Block *, 16> loop(llvm::from_range, *component);
    auto staysInside = [&](Block *block) {
      return llvm::all_of(block->getSuccessors(), [&](Block *to) { return loop.contains(to); });
    };
    if (component.hasCycle() && llvm::all_of(*component, staysInside))
      return component->front()->back().emitOpError("is in a loop that has no exit");
  }
  return success();
}

static LogicalResult verifyElementAccess(CallOp call, const Declarations &declarations) {
  ArrayRef<ElementOp> signature = declarations.getSignature(getAccessedSignature(call.getOpcode()));
  uint64_t id = call.getArgument(0).getConstant().value_or(signature.size());
  if (id >= signature.size())
    return call.emitOpError("names no element of the signature");
  const Element &element = ElementOp(signature[id]).getInfo();
  if (call.getArgument(1).getConstant() >= element.rows ||
      call.getArgument(2).getConstant().value_or(4) >= element.columns)
    return call.emitOpError("is outside its element");

  bool isFlat = element.interpolation == Interpolation::Constant;
  bool inPatchFunction = call->getParentOp() != declarations.functions.front();
  switch (call.getOpcode()) {
  case Opcode::LoadInput:
    if (unsigned vertices = declarations.info.getInputVertexCount();
        vertices ? call.getArgument(3).getConstant() >= vertices
                 : !call.getArgument(3).isUndefined())
      return call.emitOpError("names a vertex that the input does not have");
    return success();
  case Opcode::AttributeAtVertex:
    return isFlat ? success() : call.emitOpError("needs an input that is not interpolated");
  case Opcode::StorePatchConstant:
  case Opcode::LoadOutputControlPoint:
    return inPatchFunction ? success() : call.emitOpError("belongs in the patch-constant function");
  case Opcode::StoreOutput:
  case Opcode::LoadPatchConstant:
    return success();
  default:
    return isFlat ? call.emitOpError("needs an input that is interpolated") : success();
  }
}

static LogicalResult verifyResourceAccess(CallOp call) {
  const OperationInfo &operation = call.getOperationInfo();
  const Resource &resource = getResource(call.getOperand(0)).getInfo();
  bool takesSampler = operation.parameters.kinds[1] == ValueKind::Handle;
  bool fits = resource.resourceClass <= ResourceClass::UAV;
  if (operation.opcode == Opcode::CBufferLoadLegacy)
    fits = resource.resourceClass == ResourceClass::CBV;
  else if (operation.attribute == FunctionAttribute::None)
    fits = resource.resourceClass == ResourceClass::UAV;
  else if (takesSampler)
    fits = resource.resourceClass == ResourceClass::SRV;
  if (!fits)
    return call.emitOpError() << "cannot access a " << stringifyEnum(resource.resourceClass);

  if (operation.opcode == Opcode::CBufferLoadLegacy &&
      call.getArgument(1).getConstant() >= llvm::divideCeil(resource.size, 16))
    return call.emitOpError("reads past the end of the constant buffer");
  if (takesSampler && operation.opcode != Opcode::CalculateLOD) {
    const Resource &sampler = getResource(call.getOperand(1)).getInfo();
    if (sampler.resourceClass != ResourceClass::Sampler ||
        sampler.comparison != operation.has(OperationInfo::Compare))
      return call.emitOpError("needs a sampler that compares if and only if the operation does");
  }
  return success();
}

static bool isInfinite(Argument argument, ValueKind kind) {
  uint64_t bits = argument.getConstant().value_or(0);
  return kind == ValueKind::F16 ? (bits & 0x7fff) == 0x7c00 : (bits & 0x7fffffff) == 0x7f800000;
}

static LogicalResult verifyCall(CallOp call, const Declarations &declarations) {
  const OperationInfo &operation = call.getOperationInfo();
  if (operation.has(OperationInfo::Element))
    return verifyElementAccess(call, declarations);
  if (operation.parameters.kinds[0] == ValueKind::Handle)
    return verifyResourceAccess(call);
  if (rejectsInfinity(operation.opcode) && isInfinite(call.getArgument(0), call.getInfo().overload))
    return call.emitOpError("takes an infinite constant");
  if (operation.opcode == Opcode::Barrier) {
    uint64_t mode = call.getArgument(0).getConstant().value_or(0);
    constexpr unsigned uavFences = GlobalFence | GroupFence;
    if (declarations.info.stage == Stage::Compute
            ? mode <= SyncGroup || (mode & uavFences) == uavFences
            : mode != GlobalFence)
      return call.emitOpError("has a mode that this stage does not allow");
  }
  return success();
}

static LogicalResult verifyOutputsAreWritten(const Declarations &declarations, const Usage &usage) {
  SignatureKind kind =
      declarations.info.stage == Stage::Hull ? SignatureKind::Patch : SignatureKind::Output;
  for (auto [id, constOp] : llvm::enumerate(declarations.getSignature(kind))) {
    ElementOp op = constOp;
    const Element &element = op.getInfo();
    if (element.semantic != Semantic::Arbitrary && element.semantic != Semantic::Target &&
        usage.columns[unsigned(kind)][id].used != element.getColumnMask())
      return op.emitOpError("is a system value that is not written whole");
  }
  return success();
}

LogicalResult ShaderOp::verifyRegions() {
  Declarations declarations(*this);
  if (failed(verifyPlacement(declarations)))
    return failure();
  Usage usage(declarations);
  if (failed(checkLimits(declarations, usage)))
    return failure();
  for (FunctionOp function : declarations.functions) {
    if (failed(verifyControlFlow(function)))
      return failure();
    for (CallOp call : function.getBody().getOps<CallOp>())
      if (failed(verifyCall(call, declarations)))
        return failure();
  }
  return verifyOutputsAreWritten(declarations, usage);
}

} // namespace tepui::dxil
