// Takes one op after another out of a program, outer and late ones first.

#include "tepui/test/execution/checker/Reduce.h"

#include "tepui/transforms/nir/Builder.h"
#include "tepui/transforms/nir/Driver.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

namespace tepui::execution {

static std::vector<Operation *> listCandidates(ModuleOp module) {
  std::vector<Operation *> ops;
  module.walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (!isa<ModuleOp, nir::ShaderOp, nir::ConstOp, nir::VecOp>(op) &&
        !op->hasTrait<OpTrait::IsTerminator>() &&
        llvm::all_of(op->getResultTypes(), nir::isNumeric))
      ops.push_back(op);
  });
  return ops;
}

/// Each result becomes an operand of the same type, or else zero.
static void remove(Operation *op) {
  IRRewriter rewriter(op);
  nir::Builder b(rewriter, op->getLoc());
  auto shader = op->getParentOfType<nir::ShaderOp>();
  rewriter.replaceOp(op, llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
                       auto same = llvm::find_if(op->getOperands(),
                                                 [&](Value x) { return x.getType() == type; });
                       return same != op->operand_end() ? *same : b.constant(type, 0);
                     }));
  nir::eraseDeadCode(shader);
}

OwningOpRef<ModuleOp> reduce(ModuleOp module, function_ref<bool(ModuleOp)> fails) {
  OwningOpRef<ModuleOp> smallest = module.clone();
  for (bool shrank = true; std::exchange(shrank, false);) {
    for (size_t next = 0; next < listCandidates(*smallest).size();) {
      OwningOpRef<ModuleOp> copy = smallest->clone();
      remove(listCandidates(*copy)[next]);
      if (succeeded(verify(*copy)) && fails(*copy))
        smallest = std::move(copy), shrank = true;
      else
        ++next;
    }
  }
  return smallest;
}

} // namespace tepui::execution
