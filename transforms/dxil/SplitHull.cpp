// Divides a tessellation control shader into the two functions of a hull shader.
//
// In Direct3D a control point sees only its own outputs, and one more invocation makes the patch
// constants. Both parts are copies of the whole shader in which the other part's outputs go to
// private variables, so that the optimiser removes what a part does not need. A part that needs
// the other invocations runs them itself: a loop over them for each stretch between barriers.

#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/dxil/Signatures.h"
#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Pointers.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::dxil {
namespace {

using Ops = ArrayRef<Operation *>;

bool hasMode(Value pointer, Mode mode) {
  return cast<nir::PointerType>(pointer.getType()).getMode() == mode;
}

/// The pointers that an op reads and writes through, or null.
Value getRead(Operation *op) {
  return isa<nir::LoadOp>(op)   ? op->getOperand(0)
         : isa<nir::CopyOp>(op) ? op->getOperand(1)
                                : nullptr;
}
Value getWritten(Operation *op) {
  return isa<nir::StoreOp, nir::CopyOp, nir::AtomicOp>(op) ? op->getOperand(0) : nullptr;
}

bool isBuffer(Value pointer) {
  return pointer && (hasMode(pointer, Mode::Ssbo) || hasMode(pointer, Mode::AtomicCounter));
}

bool contains(Operation *root, function_ref<bool(Operation *)> matches) {
  return root
      ->walk([&](Operation *op) {
        return WalkResult(!matches(op) ? WalkResult::advance() : WalkResult::interrupt());
      })
      .wasInterrupted();
}

bool writesControlPoint(Operation *op) {
  Value pointer = getWritten(op);
  nir::VarOp variable =
      pointer && hasMode(pointer, Mode::Output) ? nir::getVariable(pointer) : nullptr;
  return variable && getSignature(variable) == SignatureKind::Output;
}

bool readsOutput(Operation *op) { return getRead(op) && hasMode(getRead(op), Mode::Output); }

bool isWaiting(Operation *op) {
  return isa<nir::BarrierOp>(op) &&
         cast<nir::BarrierOp>(op).getExecution() >= nir::Scope::Workgroup;
}

/// Writes one copy of the shader's code at the builder's insertion point.
class Copier {
public:
  Copier(nir::Builder &b, ArrayRef<nir::VarOp> variables, unsigned invocations)
      : b(b), variables(variables), invocations(invocations) {}

  /// Runs the code as this invocation, which writes its control point directly.
  void copyOwn(Ops code) {
    IRMapping mapping;
    for (nir::VarOp variable : variables)
      if (isLocal(variable) ||
          (variable.getMode() == Mode::Output && getSignature(variable) == SignatureKind::Patch))
        mapping.map(variable.getResult(), declare(variable, variable.getPointee()));
    copy(code, mapping, nullptr);
  }

  /// Runs the code as every invocation, and then writes the outputs of one signature.
  void copyAll(Ops code, SignatureKind written) {
    for (nir::VarOp variable : variables)
      if (variable.getMode() == Mode::Output)
        outputs[variable] = declare(variable, variable.getPointee());
    for (Ops rest = code; !rest.empty();) {
      Ops stretch = rest.take_until(isWaiting);
      rest = rest.drop_front(std::min(stretch.size() + 1, rest.size()));
      copyStretch(stretch, rest);
    }
    for (nir::VarOp variable : variables) {
      if (variable.getMode() != Mode::Output || getSignature(variable) != written ||
          variable.use_empty())
        continue;
      Value target = variable, source = outputs[variable];
      if (written == SignatureKind::Output) {
        Value id = b.systemValue(nir::SystemValue::InvocationId);
        target = nir::deref(b, target, id);
        source = nir::deref(b, source, id);
      }
      nir::copyObject(b, target, source);
    }
  }

private:
  static bool isLocal(nir::VarOp variable) {
    return variable.getMode() == Mode::Function || variable.getMode() == Mode::Private;
  }

  /// A private variable like `original`, or an array of those.
  Value declare(nir::VarOp original, Type type) {
    auto variable = nir::VarOp::create(b.rewriter, b.loc, type, Mode::Private);
    if (!original)
      return variable;
    if (original.has(nir::VarFlags::Zeroed))
      variable.setFlags(nir::VarFlags::Zeroed);
    if (std::optional<ArrayRef<int64_t>> bits = original.getInit()) {
      SmallVector<int64_t> repeated;
      for (unsigned i = 0; i < (type == original.getPointee() ? 1 : invocations); ++i)
        llvm::append_range(repeated, *bits);
      variable.setInit(repeated);
    }
    return variable;
  }

  void copyStretch(Ops stretch, Ops rest) {
    // A number that outlives the stretch is kept for each invocation.
    SmallVector<Value> saved;
    for (Operation *op : stretch)
      for (Value result : op->getResults())
        if (!rest.empty() && nir::isNumeric(result.getType()) && !result.use_empty())
          kept[saved.emplace_back(result)] =
              declare(nullptr, nir::ArrayType::get(result.getType(), invocations));
    for (nir::VarOp variable : variables)
      if (isLocal(variable) && !kept.count(variable))
        kept[variable] = declare(variable, nir::ArrayType::get(variable.getPointee(), invocations));

    nir::buildLoop(b, b.i32(0), b.i32(invocations), 1, [&](Value id) {
      IRMapping mapping;
      for (Operation *op : stretch)
        op->walk([&](Operation *user) {
          for (Value operand : user->getOperands())
            restore(operand, stretch.front(), id, mapping);
        });
      copy(stretch, mapping, id, [&] {
        for (Value value : saved)
          nir::store(b, nir::deref(b, kept[value], id), mapping.lookup(value));
      });
    });
  }

  /// Maps a value that comes from before `first` to what it is for invocation `id`.
  void restore(Value root, Operation *first, Value id, IRMapping &mapping) {
    SmallVector<Value> pending = {root};
    auto isMissing = [&](Value value) {
      Operation *op = value.getDefiningOp();
      return op && op->getBlock() == first->getBlock() && op->isBeforeInBlock(first) &&
             !mapping.contains(value);
    };
    while (!pending.empty()) {
      Value value = pending.back();
      Operation *op = value.getDefiningOp();
      if (!isMissing(value)) {
        pending.pop_back();
      } else if (Value array = kept.lookup(value)) {
        Value own = nir::deref(b, array, id);
        mapping.map(value, isa<nir::VarOp>(op) ? own : nir::load(b, own));
      } else if (isa<nir::VarOp, nir::ConstOp>(op)) {
        mapping.map(value, outputs.lookup_or(value, value));
      } else if (auto operand = llvm::find_if(op->getOperands(), isMissing);
                 operand != op->operand_end()) {
        pending.push_back(*operand);
      } else {
        retype(b.rewriter.clone(*op, mapping));
      }
    }
  }

  static void retype(Operation *op) {
    if (auto deref = dyn_cast<nir::DerefOp>(op))
      deref.getResult().setType(
          nir::PointerType::get(deref.getType().getPointee(), deref.getBase().getType().getMode()));
  }

  /// Copies the ops into a scope that a return leaves.
  void copy(Ops code, IRMapping &mapping, Value id, function_ref<void()> atEnd = nullptr) {
    auto scope = nir::ScopeOp::create(b.rewriter, b.loc, TypeRange());
    OpBuilder::InsertionGuard guard(b.rewriter);
    b.rewriter.setInsertionPointToEnd(scope.getBody());
    for (Operation *op : code)
      b.rewriter.clone(*op, mapping);
    scope.walk<WalkOrder::PreOrder>(retype);
    if (atEnd)
      atEnd();
    nir::YieldOp::create(b.rewriter, b.loc, ValueRange());
    scope.walk([&](Operation *op) {
      auto value = dyn_cast<nir::SystemValueOp>(op);
      if (id && value && value.getKind() == nir::SystemValue::InvocationId)
        value.replaceAllUsesWith(id);
      else if (isa<nir::BarrierOp>(op))
        op->erase();
    });
    SmallVector<std::pair<Operation *, unsigned>> returns;
    nir::walkTerminators(scope.getBody(), [&](Operation *op, unsigned depth) {
      if (isa<nir::ReturnOp, nir::UnreachableOp>(op))
        returns.emplace_back(op, depth + 1);
    });
    for (auto [op, levels] : returns) {
      b.rewriter.setInsertionPoint(op);
      b.rewriter.replaceOpWithNewOp<nir::BreakOp>(op, ValueRange(), levels);
    }
  }

  nir::Builder &b;
  ArrayRef<nir::VarOp> variables;
  unsigned invocations;
  /// The private variable for each output, and the array for each local variable or number.
  DenseMap<Value, Value> outputs, kept;
};

/// Memory is written once, by the patch part, so the control points must not depend on it.
LogicalResult dropMemoryWrites(Block::iterator first, Block::iterator end) {
  SmallVector<Operation *> writes;
  for (Operation &root : llvm::make_range(first, end)) {
    WalkResult result = root.walk([&](Operation *op) {
      bool isWrite = isBuffer(getWritten(op)) || isa<nir::ImageStoreOp, nir::ImageAtomicOp>(op);
      if (isWrite)
        writes.push_back(op);
      if (isWrite ? op->use_empty()
                  : writes.empty() || !(isBuffer(getRead(op)) || isa<nir::ImageLoadOp>(op)))
        return WalkResult::advance();
      return WalkResult(emitError(op->getLoc(), "DXIL cannot express a control point that may "
                                                "depend on the hull shader's writes to memory"));
    });
    if (result.wasInterrupted())
      return failure();
  }
  for (Operation *op : writes)
    op->erase();
  return success();
}

} // namespace

std::optional<uint32_t> getPatchSize(nir::ShaderOp shader, ArrayRef<nir::VarOp> variables) {
  if (uint32_t given = getOptions(shader).patchControlPoints)
    return given;
  // HLSL declares the real size, and GLSL always the largest.
  for (nir::VarOp variable : variables)
    if (variable.getMode() == Mode::Input && variable.has(nir::VarFlags::PerVertex))
      if (uint32_t length = nir::getNumElements(variable.getPointee()); length && length < 32)
        return length;
  return std::nullopt;
}

/// Whether the code shows that a patch has a control point for each invocation, and no more: it
/// reads the invocation's own or the last, and neither asks for the size nor could read beyond.
static bool keepsPatchSize(nir::ShaderOp shader) {
  bool readsLast = false;
  auto is = [](Operation *op, nir::SystemValue kind) {
    return isa_and_nonnull<nir::SystemValueOp>(op) &&
           cast<nir::SystemValueOp>(op).getKind() == kind;
  };
  bool needsSize = contains(shader, [&](Operation *op) {
    nir::VarOp variable =
        getRead(op) && hasMode(getRead(op), Mode::Input) ? nir::getVariable(getRead(op)) : nullptr;
    if (!variable || !variable.has(nir::VarFlags::PerVertex))
      return is(op, nir::SystemValue::PatchVertices);
    nir::Path path(getRead(op));
    if (path.indices.empty())
      return true;
    uint64_t last = shader.getOutputVertices() - 1;
    std::optional<uint64_t> point =
        is(path.indices[0].getDefiningOp(), nir::SystemValue::InvocationId)
            ? last
            : nir::getConstant(path.indices[0]);
    readsLast |= point == last;
    return !point || point > last;
  });
  return readsLast && !needsSize;
}

LogicalResult splitHull(nir::ShaderOp shader) {
  if (shader.getStage() != nir::Stage::TessControl)
    return success();
  if (!shader.getOutputVertices() || shader.getOutputVertices() > 32)
    return emitError(shader.getLoc(), "a hull shader needs from 1 to 32 output vertices");
  if (contains(shader, [](Operation *op) {
        return isa<nir::LoadIoOp, nir::StoreIoOp>(op) && hasMode(op->getOperand(0), Mode::Output);
      }))
    return emitError(shader.getLoc(), "split a hull shader once, before its outputs are lowered");
  Block *body = shader.getBody();
  SmallVector<nir::VarOp> variables;
  SmallVector<Operation *> code;
  for (Operation &op : llvm::make_early_inc_range(body->without_terminator())) {
    if (!isa<nir::VarOp, nir::ConstOp, ElementOp>(op))
      code.push_back(&op);
    else if (!code.empty())
      op.moveBefore(code.front());
    if (auto variable = dyn_cast<nir::VarOp>(op))
      variables.push_back(variable);
    if (op.getNumRegions() && contains(&op, isWaiting))
      return emitError(op.getLoc(), "DXIL cannot express a hull shader's barrier in control flow");
  }

  // Vulkan gives the size of a patch with the pipeline, but Direct3D wants it in the shader. One
  // that is not linked will be told so first.
  if (!body->getOps<ElementOp>().empty() && !getPatchSize(shader, variables) &&
      !keepsPatchSize(shader))
    return emitError(shader.getLoc(),
                     "the hull shader does not show how many control points a patch has; give the "
                     "number of the draw (--patch-control-points)");

  IRRewriter rewriter(body->getTerminator());
  nir::Builder b(rewriter, shader.getLoc());
  Operation *marker = nir::BarrierOp::create(rewriter, b.loc, nir::Scope::Workgroup,
                                             nir::Scope::Workgroup, nir::Memories::Output);
  b.ifElse(b.ieq(b.systemValue(nir::SystemValue::InvocationId), 0), {}, [&] {
    Copier(b, variables, shader.getOutputVertices()).copyAll(code, SignatureKind::Patch);
    return Value();
  });

  Ops needed = code;
  while (!needed.empty() && !contains(needed.back(), writesControlPoint))
    needed = needed.drop_back();
  rewriter.setInsertionPoint(marker);
  Copier copier(b, variables, shader.getOutputVertices());
  if (llvm::any_of(needed, [](Operation *op) { return contains(op, readsOutput); }))
    copier.copyAll(needed, SignatureKind::Output);
  else
    copier.copyOwn(needed);
  if (!code.empty() &&
      failed(dropMemoryWrites(std::next(code.back()->getIterator()), marker->getIterator())))
    return failure();
  for (Operation *op : llvm::reverse(code))
    op->erase();
  return success();
}

} // namespace tepui::dxil
