// Inlines every call, once it has found that the result is within the limits.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Size.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tepui::nir {
namespace {

static_assert(limits::kNesting.value == kMaxNesting);

/// Says how many operations an op counts as, with what the passes before the next count make of it.
class Scale {
public:
  /// Takes a variable of the shader's body. Gives whether it may make some op weigh much.
  bool note(VarOp var) {
    if (var.getMode() == Mode::Output)
      outputs += countLeaves(var.getPointee());
    return isa<ArrayType, StructType>(var.getPointee()) && weigh(var) > 1;
  }

  uint64_t weigh(Operation *op) {
    if (auto deref = dyn_cast<DerefOp>(op))
      return nir::weigh(op) + getSearchCost(deref.getBase().getType());
    if (auto copy = dyn_cast<CopyOp>(op))
      return 1 + getSearchCost(copy.getSource().getType()) *
                     countLeaves(copy.getSource().getType().getPointee());
    auto var = dyn_cast<VarOp>(op);
    if (!var)
      return isa<EmitVertexOp>(op) ? 1 + kOpsPerOutput * outputs : nir::weigh(op);
    // Each leaf may get a store or a copy.
    uint64_t given = var.getInit() ? var.getInit()->size() : 0, cost = getSearchCost(var.getType());
    cost += var.getMode() == Mode::Input || var.getMode() == Mode::Output;
    return 1 + given / kScalarsPerOp +
           (cost ? cost * std::max(given, countLeaves(var.getPointee())) : 0);
  }

private:
  /// To emit a vertex copies each output, and then writes it.
  static constexpr unsigned kOpsPerOutput = 4;

  /// Lowerings find the place of a member by adding up those before it, except in a buffer, whose
  /// types say it.
  uint64_t getSearchCost(PointerType type) {
    constexpr unsigned kPartsPerOp = 64;
    bool isBuffer = llvm::is_contained({Mode::Ubo, Mode::Ssbo, Mode::PushConstant}, type.getMode());
    return isBuffer ? 0 : countParts(type.getPointee()) / kPartsPerOp;
  }

  /// The scalars that a copy goes through outside loops, at most.
  uint64_t countLeaves(Type type) {
    return std::min(countScalars(type), kMaxUnrolledScalars * countParts(type));
  }

  uint64_t countParts(Type type) {
    auto record = dyn_cast<StructType>(stripArrays(type));
    uint64_t count = record ? parts.lookup(record) : 1;
    if (count)
      return count;
    for (Type member : record.getMembers())
      count += countParts(member);
    return parts[record] = std::min(1 + count, limits::kOps.value);
  }

  DenseMap<Type, uint64_t> parts;
  uint64_t outputs = 0;
};

class Inliner {
public:
  Inliner(MLIRContext *context, Scale &scale) : rewriter(context), scale(scale) {}

  LogicalResult run(ShaderOp shader, ArrayRef<FuncOp> ops) {
    // A function comes before its callers.
    for (FuncOp op : ops) {
      if (!op.getRegion().hasOneBlock())
        return op.emitError("cannot inline a graph of blocks; run nir-structurize first");
      Function function{op};
      gatherReturns(&op.getRegion().front(), op.getType().getResults());
      if (failed(measure(op.getRegion().front(), 0, 0, function)))
        return failure();
      functions[op.getSymNameAttr()] = std::move(function);
    }
    Function entry;
    if (failed(measure(*shader.getBody(), 0, 0, entry)))
      return failure();
    if (entry.depth > kMaxNesting)
      return emitError(shader.getLoc(), limits::kNesting.explain("control flow after inlining"));
    if (entry.getSize() > limits::kOps.value)
      return emitError(shader.getLoc(),
                       limits::kOps.explain(ops.empty() ? "the shader" : "the inlined shader"));
    WorkMeter::add(shader, kStepsPerOp * entry.getSize());

    // How many copies of each function there will be, so that the last can take the original.
    count(entry.calls, 1);
    for (FuncOp op : llvm::reverse(ops))
      count(functions[op.getSymNameAttr()].calls, functions[op.getSymNameAttr()].copies);
    for (SmallVector<CallOp> pending = entry.calls; !pending.empty();)
      inlineCall(pending.pop_back_val(), pending);
    for (FuncOp op : ops)
      op.erase();
    return success();
  }

private:
  struct Function {
    FuncOp op;
    SmallVector<CallOp> calls;
    /// With all that it calls: the number of ops, their weight, and the sum of the levels around
    /// each.
    uint64_t ops = 0, weight = 0, levels = 0;
    unsigned depth = 0;
    uint64_t copies = 0;

    uint64_t getSize() const { return weight + levels / kLevelsPerOp; }
  };

  Function &getCallee(CallOp call) {
    return functions.find(call.getCalleeAttr().getAttr())->second;
  }

  /// In `levels` a loop counts several times, since it is searched most often.
  LogicalResult measure(Block &block, unsigned depth, unsigned levels, Function &function) {
    constexpr unsigned kLevelsPerLoop = 4;
    function.depth = std::max(function.depth, depth);
    for (Operation &op : block) {
      ++function.ops;
      function.weight += scale.weigh(&op);
      function.levels += levels;
      if (auto call = dyn_cast<CallOp>(op)) {
        if (!functions.contains(call.getCalleeAttr().getAttr()))
          return call.emitError("the function '")
                 << call.getCallee() << "' calls itself, which a shader may not";
        function.calls.push_back(call);
        const Function &callee = getCallee(call);
        function.depth = std::max(function.depth, depth + callee.depth);
        // What is too large already need not grow until it overflows.
        if (function.weight > limits::kOps.value)
          continue;
        function.ops += callee.ops;
        function.weight += std::min(callee.weight, limits::kOps.value + 1);
        function.levels += callee.levels + levels * callee.ops;
      } else if (op.getNumRegions() && isConstruct(&op)) {
        for (Region &region : op.getRegions())
          if (failed(measure(region.front(), depth + 1,
                             levels + (isa<LoopOp>(op) ? kLevelsPerLoop : 1), function)))
            return failure();
      }
    }
    return success();
  }

  void count(ArrayRef<CallOp> calls, uint64_t copies) {
    for (CallOp call : calls)
      getCallee(call).copies += copies;
  }

  void inlineCall(CallOp call, SmallVectorImpl<CallOp> &pending) {
    Function &callee = getCallee(call);
    Block *body = &callee.op.getRegion().front();
    if (--callee.copies == 0) {
      Operation *exit = &body->back();
      rewriter.inlineBlockBefore(body, call, call.getArgs());
      rewriter.replaceOp(call, exit->getOperands());
      exit->erase();
      return pending.append(callee.calls);
    }
    IRMapping mapping;
    mapping.map(body->getArguments(), call.getArgs());
    rewriter.setInsertionPoint(call);
    for (Operation &op : body->without_terminator())
      rewriter.clone(op, mapping);
    for (auto [result, value] : llvm::zip(call.getResults(), body->back().getOperands()))
      result.replaceAllUsesWith(mapping.lookupOrDefault(value));
    call.erase();
    for (CallOp inner : callee.calls)
      pending.push_back(cast<CallOp>(mapping.lookup(inner.getOperation())));
  }

  IRRewriter rewriter;
  Scale &scale;
  DenseMap<StringAttr, Function> functions;
};

} // namespace

LogicalResult inlineCalls(ShaderOp shader) {
  SmallVector<FuncOp> functions;
  Scale scale;
  bool mayBeLarge = shader.getStage() == Stage::Geometry;
  for (Operation &op : *shader.getBody()) {
    if (auto function = dyn_cast<FuncOp>(op))
      functions.push_back(function);
    else if (auto var = dyn_cast<VarOp>(op))
      mayBeLarge |= scale.note(var);
  }
  if (functions.empty() && !mayBeLarge)
    return success();
  return Inliner(shader.getContext(), scale).run(shader, functions);
}

} // namespace tepui::nir
