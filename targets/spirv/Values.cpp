// What ids stand for: constants, composites, and values that are used outside their region.

#include "tepui/dialects/Limits.h"
#include "tepui/targets/spirv/Reader.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::spirv {

const Object &Reader::getObject(Id id) {
  auto isDefined = [&] {
    return id < binary.getBound() && objects[id].type && objects[id].type->id != id;
  };
  if (LLVM_LIKELY(isDefined() && !globalDepth))
    return objects[id];
  // What is outside the functions can use nothing of theirs.
  if (Instruction in = binary.getDefinition(id); in.size() && !binary.getFunctionNumber(in)) {
    if (!isDefined())
      readGlobal(in);
    if (isDefined())
      return objects[id];
  }
  invalid("uses %" + Twine(id) + ", which is not a value that is defined before it");
  return objects[0] = {&getType(0), keep<Value>(b.i32(0))};
}

/// Constants and variables are read when first used, so only those that are reached cost anything.
void Reader::readGlobal(Instruction in) {
  llvm::SaveAndRestore depth(globalDepth, globalDepth + 1);
  if (globalDepth > nir::kMaxNesting)
    fail(limits::kNesting.explain("a deep or circular constant"));
  if (failed)
    return;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(globalsEnd);
  llvm::SaveAndRestore outer(current);
  llvm::SaveAndRestore outerLocation(b.loc);
  enter(in);
  llvm::SaveAndRestore body(functionBody, shader.getBody());
  if (in.getOp() == Op::OpVariable && spv::StorageClass(in[3]) != spv::StorageClass::Function)
    readVariable(in);
  else if (!readConstant(in) && in.getOp() == Op::OpUntypedVariableKHR)
    unsupported("the capability UntypedPointersKHR");
}

Leaves Reader::getLeaves(Id id, const TypeInfo *expected) {
  const Object &object = getObject(id);
  Leaves leaves;
  if (object.pointer)
    leaves.push_back(program ? castPointer(materialize(*object.pointer), object.type->type)
                             : materialize(*object.pointer));
  for (Value leaf : object.leaves)
    leaves.push_back(use(leaf));
  const TypeInfo &type = expected ? *expected : *object.type;
  if (check(ValueRange(leaves).getTypes() == type.leaves, "has an operand of the wrong type"))
    return leaves;
  return llvm::map_to_vector<8>(type.leaves, [&](Type leaf) { return b.undef(leaf); });
}

Value Reader::getValue(Id id, Type expected) {
  const Object &object = getObject(id);
  if (check(object.type->op <= Op::OpTypeVector && object.leaves.size() == 1 &&
                (!expected || object.type->type == expected),
            "has an operand of the wrong type"))
    return use(object.leaves[0]);
  return b.undef(expected ? expected : b.getInt(32));
}

Value Reader::getNumbers(Id id, unsigned count, bool isFloat) {
  Value value = getValue(id);
  nir::Shape shape = nir::getShape(value.getType());
  if (check(shape.isFloat == isFloat && (!count || shape.count == count),
            "has an operand of the wrong type"))
    return value;
  return b.undef(nir::getVectorType(isFloat ? b.getFloat(32) : b.getInt(32), std::max(count, 1u)));
}

Value Reader::getWords(Id id, unsigned count, bool isSigned) {
  Value value = getInts(id, count);
  if (nir::getWidth(value.getType()) == 32)
    return value;
  return b.convert(isSigned ? nir::Alu::I2I : nir::Alu::U2U, b.getInt(32), value);
}

uint32_t Reader::getLiteral(Id id) {
  Instruction in = binary.getDefinition(id);
  check(in.getOp() == Op::OpConstant || in.getOp() == Op::OpSpecConstant ||
            in.getOp() == Op::OpConstantNull,
        "needs a constant");
  check(!in[4], "needs a constant that fits 32 bits");
  if (in.getOp() == Op::OpSpecConstant && binary.getDecoration(id, spv::Decoration::SpecId))
    unsupported("a specialization constant as this operand");
  return in[3];
}

Value Reader::choose(Id constant, ArrayRef<uint32_t> choices, Type type,
                     function_ref<Value(uint32_t)> build) {
  Op op = binary.getDefinition(constant).getOp();
  if (op != Op::OpSpecConstant && op != Op::OpSpecConstantOp)
    return build(getLiteral(constant));
  Value given = getWords(constant), result = b.undef(type);
  for (uint32_t choice : choices)
    result =
        b.ifElse(b.ieq(given, choice), type, [&] { return build(choice); }, [&] { return result; });
  return result;
}

void Reader::define(Instruction in, ArrayRef<Value> leaves) {
  const TypeInfo &type = getType(in[1]);
  auto hasType = [](Value leaf, Type type) { return leaf && leaf.getType() == type; };
  if (failed || !check(llvm::equal(leaves, type.leaves, hasType), "has the wrong result type") ||
      !check(!type.isUnsized, "makes a value of a run-time array"))
    return;
  if (type.op == Op::OpTypePointer)
    return definePointer(in, pointTo(leaves[0]));
  objects[in[2]] = {&type, keep(leaves)};
  if (leaves.size() > 1)
    spend(0);
}

Value Reader::createLocal(Type type) {
  OpBuilder builder = OpBuilder::atBlockBegin(functionBody);
  return nir::VarOp::create(builder, b.loc, type, nir::Mode::Function);
}

/// SPIR-V lets a value be used wherever its definition dominates, but MLIR only within its region.
/// Such a value goes through a variable, which `nir-vars-to-ssa` turns into results.
Value Reader::useFromOutside(Value value) {
  Block *home = value.getParentBlock();
  if (llvm::is_contained(openBlocks, home))
    return value;
  Operation *op = value.getDefiningOp();
  // The blocks of a graph are all in one region.
  if (program) {
    Region &graph = *functionBody->getParent();
    if (!check(home->getParent() == &graph, "uses a value of another function"))
      return b.undef(value.getType());
    Block *here = graph.findAncestorBlockInRegion(*rewriter.getInsertionBlock());
    if (distantUses.empty() || distantUses.back().definition != home ||
        distantUses.back().use != here)
      distantUses.push_back({home, here, current});
    return value;
  }
  if (!check(op && functionBody->findAncestorOpInBlock(*op) &&
                 !op->getParentOfType<nir::FuncOp>() == (functionBody == shader.getBody()),
             "uses a value of another function"))
    return b.undef(value.getType());

  // No target can merge handles, so they are loaded again.
  auto load = dyn_cast<nir::LoadOp>(op);
  if ((load && load.getPointer().getType().getMode() == nir::Mode::Handle) ||
      isa<nir::DerefOp>(op)) {
    Operation *copy = op->clone();
    for (OpOperand &operand : copy->getOpOperands())
      operand.set(use(operand.get()));
    return rewriter.insert(copy)->getResult(0);
  }
  Value &spill = spills[value];
  if (!spill) {
    spill = createLocal(value.getType());
    OpBuilder after(b.getContext());
    after.setInsertionPointAfter(op);
    nir::StoreOp::create(after, op->getLoc(), spill, value);
  }
  return b.make<nir::LoadOp>(value.getType(), spill);
}

void Reader::forEachPhi(Id from, Id to, function_ref<void(Instruction, ArrayRef<Value>)> visit) {
  Instruction in = binary.getDefinition(getLabel(to));
  // Predecessors tend to be listed in the order in which they are read.
  size_t *hint = nullptr;
  while (!failed) {
    in = binary.getNext(in);
    if (in.getOp() == Op::OpLine || in.getOp() == Op::OpNoLine ||
        (in.getOp() == Op::OpExtInst && getType(in[1]).op == Op::OpTypeVoid))
      continue;
    if (in.getOp() != Op::OpPhi)
      return;
    hint = hint ? hint : &phiHints[to];
    size_t count = in.from(3).size() / 2, tried = 0;
    while (tried < count && in[4 + 2 * (*hint %= count)] != from)
      ++*hint, ++tried;
    if (!check(tried < count, "branches to a phi that has no value for it"))
      return;
    if (getType(in[1]).inMemory)
      return unsupported("a phi of a very large or specialized array");
    visit(in, getLeaves(in[3 + 2 * *hint], &getType(in[1])));
  }
}

//===-- Constants ---------------------------------------------------------------------------===//

static uint64_t getBits(Instruction in) {
  bool isTrue = in.getOp() == Op::OpConstantTrue || in.getOp() == Op::OpSpecConstantTrue;
  return isTrue ? 1 : uint64_t(in[4]) << 32 | in[3];
}

/// Lists the scalars of a constant, unless one of them is specialized.
bool Reader::flattenConstant(Id id, const TypeInfo &type, SmallVectorImpl<int64_t> &bits) {
  Instruction in = binary.getDefinition(id);
  bool isComposite = in.getOp() == Op::OpConstantComposite;
  bool isZero = in.getOp() == Op::OpConstantNull || in.getOp() == Op::OpUndef;
  if ((!isComposite && !isZero &&
       (in.getOp() < Op::OpConstantTrue || in.getOp() > Op::OpConstant)) ||
      getType(in[1]).type != type.type || type.isUnsized || type.hasSpecLength)
    return false;
  uint64_t count = type.type ? nir::countScalars(type.type) : 0;
  size_t end = bits.size() + count;
  spend(isZero ? count : 2 + type.weight / 16);
  if (failed || !count)
    return false;
  if (isZero)
    bits.resize(end);
  else if (isComposite && type.op < Op::OpTypeVector)
    return binary.getDefinition(in[3]).getOp() == Op::OpConstant &&
           flattenConstant(in[3], type, bits);
  else if (!isComposite)
    bits.push_back(getBits(in) &
                   llvm::maskTrailingOnes<uint64_t>(nir::getWidth(getNumericType(in[1]))));
  else if (in.from(3).size() == nir::getNumElements(type.type))
    for (auto [i, part] : llvm::enumerate(in.from(3)))
      if (!flattenConstant(part, type.getElement(i), bits))
        return false;
  return bits.size() == end;
}

/// The opcodes that `OpSpecConstantOp` may have are among these, none of which has an effect.
static bool isComputation(Op op) {
  auto within = [&](Op first, Op last) { return op >= first && op <= last; };
  return within(Op::OpAccessChain, Op::OpPtrAccessChain) || op == Op::OpInBoundsPtrAccessChain ||
         within(Op::OpVectorExtractDynamic, Op::OpCopyObject) ||
         within(Op::OpConvertFToU, Op::OpBitCount);
}

bool Reader::readConstant(Instruction in) {
  switch (in.getOp()) {
  case Op::OpConstant:
  case Op::OpConstantTrue:
  case Op::OpConstantFalse:
  case Op::OpSpecConstant:
  case Op::OpSpecConstantTrue:
  case Op::OpSpecConstantFalse: {
    Type type = nir::getScalarType(getNumericType(in[1]));
    uint64_t bits = getBits(in) & llvm::maskTrailingOnes<uint64_t>(nir::getWidth(type));
    std::optional<uint32_t> id = binary.getDecoration(in[2], spv::Decoration::SpecId);
    StringRef name = id ? binary.getName(in[2]) : "";
    define(in, id ? b.make<nir::SpecConstOp>(type, *id, bits,
                                             name.empty() ? nullptr : rewriter.getStringAttr(name))
                  : b.constant(type, bits));
    return true;
  }
  case Op::OpConstantComposite:
  case Op::OpSpecConstantComposite: {
    const TypeInfo &type = getType(in[1]);
    SmallVector<int64_t> bits;
    if (!type.inMemory || !flattenConstant(in[2], type, bits)) {
      define(in, construct(type, in.from(3)));
      return true;
    }
    Value copy = createLocal(type.type);
    copy.getDefiningOp<nir::VarOp>().setInit(bits);
    obeys(copy.getDefiningOp<nir::VarOp>());
    define(in, copy);
    return true;
  }
  case Op::OpConstantNull:
  case Op::OpUndef: {
    const TypeInfo &type = getType(in[1]);
    bool isNull = in.getOp() == Op::OpConstantNull;
    Leaves leaves;
    if (type.inMemory) {
      leaves.push_back(createLocal(type.type));
      leaves[0].getDefiningOp<nir::VarOp>().setFlags(nir::VarFlags::Zeroed);
    } else {
      for (Type leaf : type.leaves)
        leaves.push_back(isNull && nir::isNumeric(leaf) ? b.constant(leaf, 0)
                         : program && isa<nir::PointerType>(leaf)
                             ? b.make<nir::PtrCastOp>(leaf, b.constant(b.getInt(64), 0))
                             : b.undef(leaf));
    }
    define(in, leaves);
    return true;
  }
  case Op::OpSpecConstantOp: {
    SmallVector<uint32_t, 8> words = {in[3], in[1], in[2]};
    llvm::append_range(words, in.from(4));
    llvm::SaveAndRestore exact(b.exactness, nir::AluFlags::None);
    check(isComputation(Op(in[3])) &&
              ((program && (readKernelInstruction({words}) || readMemory({words}))) ||
               readComposite({words}) || readArithmetic({words})),
          "has an opcode that is not allowed");
    return true;
  }
  case Op::OpConstantSampler: {
    std::optional<nir::Addressing> addressing = nir::symbolizeAddressing(in[3]);
    if (requireStage(program ? ~0u : 0) &&
        check(addressing && in[4] < 2 && in[5] < 2, "has a state that no sampler has"))
      define(in, b.make<nir::ConstSamplerOp>(nir::SamplerType::get(b.getContext()), *addressing,
                                             nir::SamplerFlags(in[4] | in[5] << 1)));
    return true;
  }
  default:
    return false;
  }
}

//===-- Composites --------------------------------------------------------------------------===//

Leaves Reader::construct(const TypeInfo &type, ArrayRef<Id> parts) {
  if (type.op < Op::OpTypeVector && parts.size() == 1)
    return {getValue(parts[0])};
  if (type.op == Op::OpTypeVector) {
    SmallVector<nir::Component, nir::kMaxComponents> components;
    for (Id part : parts) {
      Value value = getValue(part);
      check(nir::getScalarType(value.getType()) == type.elements[0]->type,
            "has a part of the wrong type");
      for (unsigned i = 0; i < nir::getNumComponents(value.getType()); ++i)
        components.push_back({value, i});
    }
    if (!check(components.size() == nir::getNumElements(type.type),
               "has too few or too many parts"))
      return {};
    return {b.gather(components, type.type)};
  }
  bool hasSpecLength = type.op == Op::OpTypeArray && !nir::getNumElements(type.type);
  if (!check(type.type && (hasSpecLength || parts.size() == nir::getNumElements(type.type)),
             "has too few or too many parts"))
    return {};
  Leaves leaves;
  if (type.inMemory)
    leaves.push_back(createLocal(type.type));
  for (auto [i, part] : llvm::enumerate(parts)) {
    const TypeInfo &element = type.getElement(i);
    if (type.inMemory)
      store(select(pointTo(leaves[0]), b.i32(i)), element, getLeaves(part, &element));
    else
      leaves.append(getLeaves(part, &element));
  }
  return leaves;
}

Leaves Reader::extractOrInsert(Id composite, ArrayRef<uint32_t> path, Id inserted) {
  const Object &object = getObject(composite);
  const TypeInfo *whole = object.type, *part = whole;
  if (whole->op < Op::OpTypeVector && llvm::equal(path, ArrayRef(0u)))
    return getLeaves(inserted ? inserted : composite, whole);
  size_t first = 0;
  bool isComponent = false;
  for (uint32_t index : path) {
    uint32_t count = part->type ? nir::getNumElements(part->type) : 0;
    if (!check(index < count || (part->op == Op::OpTypeArray && !count),
               "has an index out of range"))
      return {};
    isComponent = part->op == Op::OpTypeVector;
    if (part->op == Op::OpTypeStruct)
      for (const TypeInfo *earlier : part->elements.take_front(index))
        first += earlier->leaves.size();
    else if (!isComponent)
      first += index * part->elements[0]->leaves.size();
    part = &part->getElement(index);
  }
  if (!check(!path.empty(), "has no index"))
    return {};

  if (whole->inMemory) {
    Value memory = use(object.leaves[0]);
    Leaves indices = llvm::map_to_vector<8>(path, [&](uint32_t index) { return b.i32(index); });
    if (!inserted)
      return load(select(pointTo(memory), indices), *part);
    Value copy = load(pointTo(memory), *whole)[0];
    store(select(pointTo(copy), indices), *part, getLeaves(inserted, part));
    return {copy};
  }
  if (!inserted && isComponent)
    return {b.extract(use(object.leaves[first]), path.back())};
  // Leaves that only pass through are made visible when something computes with them.
  if (!inserted)
    return Leaves(object.leaves.slice(first, part->leaves.size()));
  Leaves leaves(object.leaves), replacement = getLeaves(inserted, part);
  if (isComponent)
    leaves[first] = b.insert(use(leaves[first]), path.back(), replacement[0]);
  else
    llvm::copy(replacement, leaves.begin() + first);
  return leaves;
}

bool Reader::readComposite(Instruction in) {
  switch (in.getOp()) {
  case Op::OpCompositeConstruct:
    define(in, construct(getType(in[1]), in.from(3)));
    return true;
  case Op::OpCompositeExtract:
    define(in, extractOrInsert(in[3], in.from(4), 0));
    return true;
  case Op::OpCompositeInsert:
    define(in, extractOrInsert(in[4], in.from(5), in[3]));
    return true;
  case Op::OpVectorShuffle: {
    Type type = getNumericType(in[1]);
    Value first = getValue(in[3]), second = getValue(in[4]);
    unsigned count = nir::getNumComponents(first.getType());
    SmallVector<nir::Component, nir::kMaxComponents> components;
    for (uint32_t index : in.from(5)) {
      nir::Component next = index == ~0u    ? nir::Component{b.undef(nir::getScalarType(type))}
                            : index < count ? nir::Component{first, index}
                                            : nir::Component{second, index - count};
      check(next.index < nir::getNumComponents(next.value.getType()) &&
                nir::getScalarType(next.value.getType()) == nir::getScalarType(type),
            "has an index out of range");
      components.push_back(next);
    }
    if (check(components.size() == nir::getNumComponents(type), "has too few or too many parts") &&
        !failed)
      define(in, b.gather(components, type));
    return true;
  }
  case Op::OpVectorExtractDynamic:
    define(in, b.extractAt(getValue(in[3]), getInts(in[4], 1)));
    return true;
  case Op::OpVectorInsertDynamic: {
    Type type = getNumericType(in[1]);
    define(in, b.insertAt(getValue(in[3], type), getInts(in[5], 1),
                          getValue(in[4], nir::getScalarType(type))));
    return true;
  }
  case Op::OpCopyObject:
  case Op::OpCopyLogical:
  case Op::OpExpectKHR:
    if (const Object &source = getObject(in[3]); source.pointer)
      definePointer(in, *source.pointer);
    else if (source.type->op == Op::OpTypePointer)
      objects[in[2]] = source;
    else if (source.type->inMemory)
      define(in, load(pointTo(use(source.leaves[0])), getType(in[1])));
    else
      define(in, source.leaves);
    markNonUniform(in[2]);
    return true;
  default:
    return false;
  }
}

/// Any step on the way to an image may carry the decoration; the load of the handle keeps it.
void Reader::markNonUniform(Id id) {
  if (failed || !binary.getDecoration(id, spv::Decoration::NonUniform))
    return;
  for (Value leaf : objects[id].leaves)
    if (auto load = leaf.getDefiningOp<nir::LoadOp>(); load && !nir::isNumeric(load.getType()))
      load.setAccess(load.getAccess() | nir::Access::NonUniform);
}

} // namespace tepui::spirv
