// The rules of Microsoft's validator that need the whole shader, and that only a faulty compiler
// breaks. Those that a source shader can break are in Limits.cpp.

#include "tepui/dialects/dxil/Rules.h"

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
  // In LLVM, dots make reserved prefixes.
  if (StringRef name = declarations.info.name;
      name.empty() || name.contains('.') || name.contains(0))
    return shader.emitOpError("needs a name, without dots");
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
        else if (auto constant = dyn_cast<ConstantOp>(op);
                 constant &&
                 !llvm::isUIntN(constant.getType().getIntOrFloatBitWidth(), constant.getBits()))
          return op.emitOpError("has more bits than its type");
  return success();
}

static bool isConsistent(const Resource &resource) {
  bool isView = resource.resourceClass <= ResourceClass::UAV;
  bool isWritable = resource.resourceClass == ResourceClass::UAV;
  bool isSampler = resource.resourceClass == ResourceClass::Sampler;
  bool isCube =
      resource.kind == ResourceKind::TextureCube || resource.kind == ResourceKind::TextureCubeArray;
  if (isView ? resource.kind > ResourceKind::RawBuffer || (isWritable && isCube)
             : resource.kind != (isSampler ? ResourceKind::Sampler : ResourceKind::CBuffer))
    return false;
  return resource.isTyped() == (resource.type != ComponentType::None) && resource.components &&
         resource.components <= 4 && (isWritable || !resource.coherent) &&
         (isSampler || !resource.comparison) &&
         (resource.resourceClass == ResourceClass::CBV || !resource.size);
}

static bool hasForeignState(const ShaderInfo &info) {
  auto isSet = [&](auto... fields) { return ((info.*fields != ShaderInfo().*fields) || ...); };
  using I = ShaderInfo;
  return (info.stage != Stage::Compute && isSet(&I::threads, &I::waveSize)) ||
         (info.stage != Stage::Pixel && info.earlyDepthStencil) || !info.streamMask ||
         (info.stage != Stage::Geometry && isSet(&I::inputPrimitive, &I::topology, &I::maxVertices,
                                                 &I::instances, &I::streamMask)) ||
         (info.stage != Stage::Hull &&
          isSet(&I::outputControlPoints, &I::partitioning, &I::tessellatorOutput)) ||
         (info.stage != Stage::Hull && info.stage != Stage::Domain &&
          isSet(&I::inputControlPoints, &I::domain));
}

static LogicalResult verifyDeclarations(const Declarations &declarations) {
  const ShaderInfo &info = declarations.info;
  for (ArrayRef<ResourceOp> resources : declarations.resources)
    for (ResourceOp op : resources)
      if (!isConsistent(op.getInfo()))
        return op.emitOpError("has a kind or a field that does not go with its class");
  bool hasNamed = false;
  for (ArrayOp op : declarations.globals) {
    if (op.getInfo().memory == Memory::Shared && info.stage != Stage::Compute)
      return op.emitOpError("is shared, in a stage that has no groups");
    if (!op.getInfo().name.empty() &&
        (op.getInfo().name != "dx.break.cond" || std::exchange(hasNamed, true)))
      return op.emitOpError("has a name, which only the one dx.break.cond may have");
  }
  if (hasForeignState(info))
    return declarations.shader->emitOpError("has state that its stage cannot have");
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
  if (failed(checkLimits(declarations, usage)) || failed(verifyDeclarations(declarations)) ||
      failed(verifySignatures(declarations)))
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
