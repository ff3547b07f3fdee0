// Inlines every call.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Lowerings.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// The ops that a shader may have once everything is inlined.
constexpr uint64_t kMaxOps = 1 << 21;

class Inliner {
public:
  explicit Inliner(MLIRContext *context) : rewriter(context) {}

  LogicalResult run(ShaderOp shader, ArrayRef<FuncOp> ops) {
    // A function comes before its callers.
    for (FuncOp op : ops) {
      if (!op.getRegion().hasOneBlock())
        return op.emitError("cannot inline a graph of blocks; run nir-structurize first");
      Function function{op};
      gatherReturns(&op.getRegion().front(), op.getType().getResults());
      if (failed(measure(op.getRegion().front(), 0, function)))
        return failure();
      functions[op.getSymNameAttr()] = std::move(function);
    }
    Function entry;
    if (failed(measure(*shader.getBody(), 0, entry)))
      return failure();
    if (entry.size > kMaxOps)
      return shader.emitError("inlining would make more than ") << kMaxOps << " operations";
    if (entry.depth > kMaxNesting)
      return shader.emitError("inlining would nest control flow more than ")
             << kMaxNesting << " deep";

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
    /// With all that it calls.
    uint64_t size = 0;
    unsigned depth = 0;
    uint64_t copies = 0;
  };

  Function &getCallee(CallOp call) {
    return functions.find(call.getCalleeAttr().getAttr())->second;
  }

  LogicalResult measure(Block &block, unsigned depth, Function &function) {
    function.depth = std::max(function.depth, depth);
    for (Operation &op : block) {
      ++function.size;
      if (auto call = dyn_cast<CallOp>(op)) {
        if (!functions.contains(call.getCalleeAttr().getAttr()))
          return call.emitError("the function '")
                 << call.getCallee() << "' calls itself, which a shader may not";
        function.calls.push_back(call);
        function.size = std::min(function.size + getCallee(call).size, 2 * kMaxOps);
        function.depth = std::max(function.depth, depth + getCallee(call).depth);
      } else if (op.getNumRegions() && isConstruct(&op)) {
        for (Region &region : op.getRegions())
          if (failed(measure(region.front(), depth + 1, function)))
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
  DenseMap<StringAttr, Function> functions;
};

} // namespace

LogicalResult inlineCalls(ShaderOp shader) {
  auto functions = llvm::to_vector(shader.getBody()->getOps<FuncOp>());
  return functions.empty() ? success() : Inliner(shader.getContext()).run(shader, functions);
}

} // namespace tepui::nir
