// Chooses the variables that can become SSA values, and tidies those that must stay in memory.

#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/nir/Promoter.h"
#include "tepui/transforms/nir/Size.h"

#include <map>

using namespace mlir;

namespace tepui::nir {

/// Larger variables stay in memory.
static constexpr uint64_t kMaxScalars = 1 << 14;
/// The same for all variables together.
static constexpr uint64_t kMaxTotalScalars = limits::kLoweredOps.value;

static bool isPlain(const VariableUses &uses) {
  return !uses.escapes && llvm::all_of(uses.accesses, llvm::IsaPred<LoadOp, StoreOp>);
}

/// The place of the first scalar that a constant path selects, unless it is out of bounds.
static std::optional<uint32_t> getScalarOffset(Type type, ArrayRef<Value> path) {
  uint64_t offset = 0;
  for (Value value : path) {
    uint64_t index = *getConstant(value);
    if (index >= getNumElements(type))
      return std::nullopt;
    if (auto record = dyn_cast<StructType>(type))
      for (Type earlier : record.getMembers().take_front(index))
        offset += countScalars(earlier);
    else
      offset += index * countScalars(getElementType(type));
    type = getElementType(type, index);
  }
  return offset;
}

static bool isConstantPath(ArrayRef<Value> path) {
  return llvm::all_of(path, [](Value index) { return getConstant(index).has_value(); });
}

/// The initial values of the scalars that lie on this path of members, through all elements.
static void pickInit(Type type, ArrayRef<uint32_t> members, ArrayRef<int64_t> init,
                     SmallVectorImpl<int64_t> &picked) {
  if (members.empty())
    return llvm::append_range(picked, init.take_front(countScalars(type)));
  if (auto record = dyn_cast<StructType>(type)) {
    for (Type earlier : record.getMembers().take_front(members[0]))
      init = init.drop_front(countScalars(earlier));
    return pickInit(record.getMembers()[members[0]], members.drop_front(), init, picked);
  }
  Type element = getElementType(type);
  for (uint64_t i = 0, size = countScalars(element); size && i < getNumElements(type); ++i)
    pickInit(element, members, init.drop_front(i * size), picked);
}

namespace {
class VarsToSsa {
public:
  explicit VarsToSsa(ShaderOp shader)
      : rewriter(shader.getContext()), constants(shader.getBody()),
        b(rewriter, shader.getLoc(), &constants) {}

  /// `body` is the shader's or a function's.
  bool run(Block *body) {
    SmallVector<FuncOp> functions;
    collect(body, functions);
    for (size_t i = 0; i < vars.size(); ++i)
      examine(vars[i], functions.empty() ? nullptr : body->getParentOp());
    bool changed = !accesses.empty() && promote(b, body, accesses);
    for (VarOp var : vars)
      tidy(var);
    for (FuncOp function : functions)
      if (function.getRegion().hasOneBlock())
        changed |=
            VarsToSsa(function->getParentOfType<ShaderOp>()).run(&function.getRegion().front());
    return changed;
  }

private:
  void collect(Block *block, SmallVectorImpl<FuncOp> &functions) {
    for (Operation &op : *block) {
      if (auto var = dyn_cast<VarOp>(op)) {
        if (var.getMode() == Mode::Function || var.getMode() == Mode::Private)
          vars.push_back(var);
      } else if (auto function = dyn_cast<FuncOp>(op)) {
        functions.push_back(function);
      } else {
        for (Region &region : op.getRegions())
          collect(&region.front(), functions);
      }
    }
  }

  /// `owner` is given if other functions might use the variable.
  void examine(VarOp var, Operation *owner) {
    VariableUses uses(var);
    auto isElsewhere = [](Operation *op) { return op->getParentOfType<FuncOp>(); };
    if (!uses.isRead || !isPlain(uses) || (owner && llvm::any_of(uses.accesses, isElsewhere)))
      return;
    uint64_t count = countScalars(var.getPointee());
    if (uses.isIndirect || count > kMaxScalars) {
      if (count && isa<StructType>(stripArrays(var.getPointee())))
        splitMembers(var, uses);
      return;
    }
    if (!count || numScalars + count > kMaxTotalScalars ||
        isa<SampledImageType>(stripArrays(var.getPointee())))
      return;
    accesses.push_back({var, numScalars, uint32_t(count), numVariables});
    for (Operation *op : uses.accesses)
      addAccess(var, op);
    numScalars += count;
    ++numVariables;
  }

  void addAccess(VarOp var, Operation *op) {
    Value pointer = op->getOperand(0);
    Path path(pointer);
    rewriter.setInsertionPoint(op);
    if (!isConstantPath(path.indices)) {
      // A component chosen at run time: access the whole vector.
      Value index = path.indices.pop_back_val(), whole = deref(b, var, path.indices);
      Value vector = load(b, whole);
      if (isa<LoadOp>(op)) {
        op->getResult(0).replaceAllUsesWith(b.extractAt(vector, index));
      } else {
        store(b, whole, b.insertAt(vector, index, op->getOperand(1)));
        addAccess(var, op->getPrevNode());
      }
      op->erase();
      return addAccess(var, vector.getDefiningOp());
    }
    Type type = getPointerType(pointer).getPointee();
    if (std::optional<uint32_t> offset = getScalarOffset(var.getPointee(), path.indices))
      return accesses.push_back({op, numScalars + *offset, getNumComponents(type), numVariables});
    if (isa<LoadOp>(op))
      op->getResult(0).replaceAllUsesWith(b.undef(op->getResult(0).getType()));
    op->erase();
  }

  /// Arrays of structures become an array for each member, so that an index into one member leaves
  /// the others free to be promoted.
  void splitMembers(VarOp var, const VariableUses &uses) {
    SmallVector<std::pair<Operation *, SmallVector<Value>>> rewrites;
    std::map<SmallVector<uint32_t>, SmallVector<size_t>> byMembers;
    for (Operation *op : uses.accesses) {
      SmallVector<uint32_t> members;
      SmallVector<Value> indices;
      Type type = var.getPointee();
      for (Value index : Path(op->getOperand(0)).indices) {
        if (isa<StructType>(type))
          members.push_back(*getConstant(index));
        else
          indices.push_back(index);
        type = getElementType(type, members.empty() ? 0 : members.back());
      }
      byMembers[members].push_back(rewrites.size());
      rewrites.push_back({op, indices});
    }
    for (auto &[members, users] : byMembers) {
      rewriter.setInsertionPoint(var);
      auto part = VarOp::create(rewriter, var.getLoc(), getMemberArray(var.getPointee(), members),
                                var.getMode());
      part.setFlags(var.getFlags());
      if (SmallVector<int64_t> init; var.getInit()) {
        pickInit(var.getPointee(), members, *var.getInit(), init);
        part.setInit(init);
      }
      vars.push_back(part);
      for (size_t user : users) {
        auto &[op, indices] = rewrites[user];
        rewriter.setInsertionPoint(op);
        op->setOperand(0, deref(b, part, indices));
      }
    }
  }

  static Type getMemberArray(Type type, ArrayRef<uint32_t> members) {
    if (members.empty())
      return type;
    if (isa<StructType>(type))
      return getMemberArray(getElementType(type, members[0]), members.drop_front());
    return ArrayType::get(getMemberArray(getElementType(type), members), getNumElements(type));
  }

  /// If each scalar is only ever given one constant, it may have it from the start: to read it
  /// sooner was undefined. That is how compilers write a constant array.
  bool makeTable(VarOp var, const VariableUses &uses) {
    uint64_t count = countScalars(var.getPointee());
    if (!count || count > kMaxScalars || var.isInitialized() || tabled > kMaxTotalScalars)
      return false;
    SmallVector<std::optional<uint64_t>> table;
    for (Operation *op : llvm::make_filter_range(uses.accesses, llvm::IsaPred<StoreOp>)) {
      uint64_t bits[kMaxComponents];
      Path path(op->getOperand(0));
      std::optional<uint32_t> offset;
      if (!getConstants(op->getOperand(1), bits) || !isConstantPath(path.indices) ||
          !(offset = getScalarOffset(var.getPointee(), path.indices)))
        return false;
      tabled += count - table.size();
      table.resize(count);
      for (unsigned i = 0; i < getNumComponents(op->getOperand(1).getType()); ++i)
        if (std::exchange(table[*offset + i], bits[i]).value_or(bits[i]) != bits[i])
          return false;
    }
    var.setInit(llvm::map_to_vector(table, [](auto bits) -> int64_t { return bits.value_or(0); }));
    return true;
  }

  void tidy(VarOp var) {
    if (var.use_empty())
      return var.erase();
    VariableUses uses(var);
    if (!isPlain(uses))
      return;
    if (!uses.isRead || (uses.isWritten && makeTable(var, uses)))
      for (Operation *op : uses.accesses)
        if (isa<StoreOp>(op))
          op->erase();
    for (DerefOp deref : llvm::reverse(uses.derefs))
      if (deref.use_empty())
        deref.erase();
    if (var.use_empty())
      var.erase();
  }

  IRRewriter rewriter;
  ConstantPool constants;
  Builder b;
  SmallVector<VarOp, 16> vars;
  SmallVector<ScalarAccess, 32> accesses;
  uint32_t numScalars = 0, numVariables = 0;
  uint64_t tabled = 0;
};
} // namespace

bool varsToSsa(ShaderOp shader) { return VarsToSsa(shader).run(shader.getBody()); }

} // namespace tepui::nir
