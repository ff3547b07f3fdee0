// The statements of a random program: control flow, calls, memory and subgroup operations.
//
// No invocation can race with another. Each has its own part of the output buffer and of shared
// memory, reads a neighbour's only between two barriers, and adds to common counters without
// looking at their values. Every loop counts to a small limit.

#include "tepui/execution/generator/Generator.h"

#include "tepui/execution/generator/Expressions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::execution {
namespace {

constexpr unsigned kMaxDepth = 4, kChecksums = 4;

class Generator : Expressions {
public:
  Generator(MLIRContext &context, Random &random) : Expressions(context, random), random(random) {}
  void generate(ModuleOp module, bool isBasic);

private:
  /// What `nir.break` and `nir.continue` can name.
  struct Level {
    Operation *op;
    /// For the body of a loop, the iteration.
    Value counter;
  };
  /// A type with the size and alignment that it has in a buffer.
  struct Stored {
    Type type;
    uint32_t size, align;
  };

  Stored pickStored(Mode mode, unsigned depth);
  SmallVector<Type> pickTypes(unsigned most);
  Value declare(Type type, Mode mode, uint32_t binding = nir::kNone);
  void declareLocal(Mode mode);
  void declareMemory();
  Value step(Value pointer, Value index);
  Value pickPointer(ArrayRef<Value> roots);
  Value load(Value pointer);
  void observe(Value value);

  void addStatements(unsigned count);
  void addStatement();
  void addAccess();
  void addSubgroupOp();
  void addCall();
  void addFunction();
  void addExchange();
  void addConstruct();
  void addLoop(TypeRange results);
  void fill(Block &block, function_ref<void()> finish);
  bool addJump();
  SmallVector<Value> pickContinued(Level level);

  Random &random;
  uint32_t groupSize = 0;
  bool usesSubgroups = false, mayReturn = false;
  int budget = 0;
  unsigned depth = 0;
  Value checksums, counters, shared;
  std::vector<Value> readable, writable;
  std::vector<Level> levels;
  std::vector<nir::FuncOp> functions;
  TypeRange returned;
};

} // namespace

static Type getPointee(Value pointer) {
  return cast<nir::PointerType>(pointer.getType()).getPointee();
}

Generator::Stored Generator::pickStored(Mode mode, unsigned depth) {
  bool hasLayout = mode == Mode::Ubo || mode == Mode::Ssbo;
  uint32_t leastAlign = mode == Mode::Ubo ? 16 : 1;
  MLIRContext *context = builder.getContext();
  switch (depth ? random.below(6) : 0) {
  case 1:
  case 2: {
    Stored element = pickStored(mode, depth - 1);
    uint32_t length = 1 + random.below(4), align = std::max(element.align, leastAlign);
    uint32_t stride = llvm::alignTo(element.size, align);
    return {nir::ArrayType::get(element.type, length, hasLayout ? stride : 0), length * stride,
            align};
  }
  case 3:
  case 4: {
    SmallVector<Type> members;
    SmallVector<uint32_t> offsets;
    uint32_t size = 0, align = leastAlign;
    for (unsigned count = 1 + random.below(3); count--;) {
      Stored member = pickStored(mode, depth - 1);
      members.push_back(member.type);
      offsets.push_back(llvm::alignTo(size, member.align));
      size = offsets.back() + member.size;
      align = std::max(align, member.align);
    }
    offsets.resize(hasLayout ? offsets.size() : 0);
    return {nir::StructType::get(context, members, offsets), uint32_t(llvm::alignTo(size, align)),
            align};
  }
  case 5: {
    auto column = VectorType::get(2 + random.below(3), builder.getF32Type());
    uint32_t columns = 2 + random.below(3);
    return {nir::MatrixType::get(context, column, columns, hasLayout ? 16 : 0,
                                 hasLayout && random.oneIn(2)),
            64, 16};
  }
  default:
    Type type = pickType();
    while (hasLayout && nir::getWidth(type) == 1)
      type = pickType();
    uint32_t size = std::max(nir::getWidth(type) / 8, 1u) * nir::getNumComponents(type);
    return {type, size, llvm::bit_ceil(size)};
  }
}

SmallVector<Type> Generator::pickTypes(unsigned most) {
  SmallVector<Type> types(random.below(most + 1));
  for (Type &type : types)
    type = pickType();
  return types;
}

Value Generator::declare(Type type, Mode mode, uint32_t binding) {
  auto variable = create<nir::VarOp>(type, mode);
  if (binding != nir::kNone) {
    variable.setSet(0);
    variable.setBinding(binding);
  }
  return variable;
}

static void pickInitialValues(Random &random, Type type, SmallVectorImpl<int64_t> &values) {
  if (nir::isScalar(type))
    values.push_back(int64_t(random.scalar(nir::getShape(type))));
  for (uint32_t i = 0; i < nir::getNumElements(type); ++i)
    pickInitialValues(random, nir::getElementType(type, i), values);
}

void Generator::declareLocal(Mode mode) {
  // A second variable of a type lets one be copied to the other.
  Type type = !writable.empty() && random.oneIn(3) ? getPointee(writable.back()) : Type();
  if (!type || cast<nir::PointerType>(writable.back().getType()).getMode() == Mode::Ssbo)
    type = pickStored(mode, 2).type;
  auto variable = declare(type, mode).getDefiningOp<nir::VarOp>();
  SmallVector<int64_t> initial;
  pickInitialValues(random, type, initial);
  if (random.oneIn(3))
    variable.setFlags(nir::VarFlags::Zeroed);
  else
    variable.setInit(initial);
  // One that is never written becomes a table of constants.
  if (!random.oneIn(5))
    writable.push_back(variable);
  readable.push_back(variable);
}

void Generator::declareMemory() {
  Type i32 = builder.getI32Type();
  auto declareBuffer = [&](Type member, Mode mode, uint32_t binding) {
    auto block = nir::StructType::get(builder.getContext(), {member}, {0});
    return step(declare(block, mode, binding), word(0));
  };
  Value id = extract(create<nir::SystemValueOp>(nir::SystemValue::GlobalId), 0);
  Value local = create<nir::SystemValueOp>(nir::SystemValue::LocalIndex);
  values = {id, local};
  auto declareOwn = [&](Stored part, uint32_t binding) {
    auto array = nir::ArrayType::get(part.type, 0, llvm::alignTo(part.size, part.align));
    return step(declareBuffer(array, Mode::Ssbo, binding), id);
  };
  Stored words = {nir::ArrayType::get(i32, kChecksums, 4), 4 * kChecksums, 4};
  checksums = declareOwn(words, 0);
  counters = declareBuffer(words.type, Mode::Ssbo, 1);
  writable = {declareOwn(pickStored(Mode::Ssbo, 2), 2)};
  readable = {writable[0], declareBuffer(pickStored(Mode::Ubo, 3).type, Mode::Ubo, 3)};
  for (uint32_t i = 0; i < kChecksums; ++i)
    values.push_back(load(step(checksums, word(i))));

  if (random.oneIn(2)) {
    shared =
        declare(nir::ArrayType::get(pickStored(Mode::Shared, 1).type, groupSize), Mode::Shared);
    shared.getDefiningOp<nir::VarOp>().setFlags(nir::VarFlags::Zeroed);
    writable.push_back(step(shared, local));
    readable.push_back(writable.back());
  }
  for (unsigned count = random.below(3); count--;)
    declareLocal(Mode::Private);
}

Value Generator::step(Value pointer, Value index) {
  auto type = cast<nir::PointerType>(pointer.getType());
  Type element = nir::getElementType(type.getPointee(), nir::getConstant(index).value_or(0));
  return create<nir::DerefOp>(nir::PointerType::get(element, type.getMode()), pointer, index);
}

/// A pointer to a scalar or vector within one of some objects.
Value Generator::pickPointer(ArrayRef<Value> roots) {
  Value pointer = random.pick(roots);
  for (Type type; type = getPointee(pointer), !nir::isScalar(type);) {
    if (isa<VectorType>(type) && !random.oneIn(3))
      break;
    uint32_t count = nir::getNumElements(type);
    pointer =
        step(pointer, isa<nir::StructType>(type) ? word(random.below(count)) : pickIndex(count));
  }
  return pointer;
}

Value Generator::load(Value pointer) { return create<nir::LoadOp>(getPointee(pointer), pointer); }

void Generator::observe(Value value) {
  Value pointer = step(checksums, word(random.below(kChecksums)));
  Value mixed = apply(Alu::IMul, {load(pointer), word(0x01000193)});
  create<nir::StoreOp>(pointer, apply(Alu::IXor, {mixed, digest(value)}));
}

void Generator::addAccess() {
  unsigned choice = random.below(10);
  if (choice < 4)
    return values.push_back(load(pickPointer(readable)));
  if (choice == 4) {
    // Each counter has one operation, so that their order does not matter.
    constexpr nir::Atomic kinds[kChecksums] = {nir::Atomic::Iadd, nir::Atomic::Ixor,
                                               nir::Atomic::Imin, nir::Atomic::Umax};
    unsigned counter = random.below(kChecksums);
    Value pointer = step(counters, word(counter)), value = pick(builder.getI32Type());
    create<nir::AtomicOp>(value.getType(), kinds[counter], pointer, value);
    return;
  }
  Value target = random.pick(writable);
  for (Value source : readable) {
    if (choice == 5 && source != target && getPointee(source) == getPointee(target) &&
        cast<nir::PointerType>(target.getType()).getMode() != Mode::Ssbo) {
      create<nir::CopyOp>(target, source, Value());
      return;
    }
  }
  Value pointer = pickPointer(target), value = pick(getPointee(pointer));
  bool isSeen = cast<nir::PointerType>(pointer.getType()).getMode() == Mode::Ssbo;
  create<nir::StoreOp>(pointer, isSeen ? withoutNan(value) : value);
}

void Generator::addSubgroupOp() {
  using nir::Combine;
  Type i1 = builder.getI1Type(), i32 = builder.getI32Type();
  Value value = pick(random.oneIn(2) ? i32 : pickType());
  Type type = value.getType();
  if (random.oneIn(2) && !nir::isFloat(type) && nir::getWidth(type) > 1) {
    auto kind = random.pick({nir::Scan::Reduce, nir::Scan::Inclusive, nir::Scan::Exclusive});
    auto combine = Combine(random.below(unsigned(Combine::Fadd)));
    uint32_t cluster = kind == nir::Scan::Reduce ? random.pick({0, 0, 2, 4}) : 0;
    value = create<nir::ScanOp>(type, kind, combine, value, cluster);
  } else if (random.oneIn(2)) {
    value = create<nir::SubgroupOp>(type, nir::Subgroup::BroadcastFirst, value);
  } else if (random.oneIn(2)) {
    value = create<nir::SubgroupOp>(nir::getVectorType(i32, 4), nir::Subgroup::Ballot, pick(i1));
  } else {
    auto kind = random.pick({nir::Subgroup::Elect, nir::Subgroup::All, nir::Subgroup::Any});
    value = create<nir::SubgroupOp>(
        i1, kind, kind == nir::Subgroup::Elect ? SmallVector<Value>() : pickAll(i1));
  }
  values.push_back(value);
}

/// A pointer parameter gets the variable that the function was made for, or another of its type.
void Generator::addCall() {
  nir::FuncOp callee = random.pick(functions);
  SmallVector<Value> args;
  for (Type type : callee.getType().getInputs()) {
    auto fitting =
        llvm::filter_to_vector(writable, [&](Value root) { return root.getType() == type; });
    args.push_back(fitting.empty() ? pick(type) : random.pick(fitting));
  }
  auto call = create<nir::CallOp>(callee.getType().getResults(), callee.getSymName(), args);
  llvm::append_range(values, call.getResults());
}

void Generator::addFunction() {
  SmallVector<Type> inputs = pickTypes(3), results = pickTypes(2);
  Type pointer = random.pick(writable).getType();
  if (cast<nir::PointerType>(pointer).getMode() == Mode::Private)
    inputs.push_back(pointer);
  auto function = create<nir::FuncOp>("f" + std::to_string(functions.size()),
                                      builder.getFunctionType(inputs, results));
  Block &body = function.getRegion().emplaceBlock();
  body.addArguments(inputs, SmallVector<Location>(inputs.size(), function.getLoc()));
  llvm::SaveAndRestore returning(mayReturn, true);
  llvm::SaveAndRestore types(returned, TypeRange(results));
  budget = 15;
  fill(body, [&] { create<nir::ReturnOp>(pickAll(results)); });
  functions.push_back(function);
}

void Generator::addExchange() {
  auto wait = [&] {
    create<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup, nir::Memories::Shared);
  };
  wait();
  values.push_back(load(pickPointer(shared)));
  observe(values.back());
  wait();
}

/// The arguments of a loop's continue region, which end with the iteration.
SmallVector<Value> Generator::pickContinued(Level level) {
  ValueRange arguments = cast<nir::LoopOp>(level.op).getContinue()->getArguments();
  SmallVector<Value> picked = pickAll(arguments.drop_back().getTypes());
  picked.push_back(level.counter);
  return picked;
}

bool Generator::addJump() {
  unsigned count = random.below(levels.size() + 1);
  if (count == 0) {
    if (!mayReturn || !random.oneIn(2))
      return false;
    create<nir::ReturnOp>(pickAll(returned));
    return true;
  }
  Level level = levels[levels.size() - count];
  if (!level.counter || random.oneIn(2)) {
    create<nir::BreakOp>(pickAll(level.op->getResultTypes()), count);
    return true;
  }
  create<nir::ContinueOp>(pickContinued(level), count);
  return true;
}

/// Fills a block with statements, and ends it with `finish` or, sometimes, with a jump.
void Generator::fill(Block &block, function_ref<void()> finish) {
  OpBuilder::InsertionGuard guard(builder);
  llvm::SaveAndRestore outerValues(values), outerReadable(readable), outerWritable(writable);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  builder.setInsertionPointToEnd(&block);
  for (Value argument : block.getArguments())
    (isa<nir::PointerType>(argument.getType()) ? writable : values).push_back(argument);
  if (isa<nir::FuncOp>(block.getParentOp()))
    declareLocal(Mode::Function);
  addStatements(random.below(6));
  if (!(random.oneIn(4) && addJump()))
    finish();
}

void Generator::addLoop(TypeRange results) {
  SmallVector<Value> inits = pickAll(pickTypes(3));
  Value limit = pickIndex(5);
  inits.insert(inits.begin(), word(0));
  auto loop = create<nir::LoopOp>(results, inits);
  Block &body = *loop.getBody(), &next = *loop.getContinue();
  for (Type type : pickTypes(2))
    next.addArgument(type, loop.getLoc());
  // The continue region sees nothing of the body, so the counter is passed to it.
  Value counter = body.getArgument(0), passed = next.addArgument(counter.getType(), loop.getLoc());
  auto leaveIfDone = [&](Value iteration) {
    auto test = create<nir::IfOp>(TypeRange(), apply(Alu::IGe, {iteration, limit}));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(test.getThen());
    create<nir::BreakOp>(pickAll(results), 1);
    builder.setInsertionPointToEnd(test.getElse());
    create<nir::YieldOp>(ValueRange());
  };
  bool testsFirst = !random.oneIn(3);
  levels.push_back({loop, counter});
  if (testsFirst) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&body);
    leaveIfDone(counter);
  }
  fill(body, [&] { create<nir::YieldOp>(pickContinued(levels.back())); });

  // As in SPIR-V, only the loop's own test leaves a continue region.
  llvm::SaveAndRestore outerLevels(levels, {});
  llvm::SaveAndRestore returning(mayReturn, false);
  fill(next, [&] {
    SmallVector<Value> arguments = pickAll(ValueRange(inits).drop_front().getTypes());
    arguments.insert(arguments.begin(), apply(Alu::IAdd, {passed, word(1)}));
    if (!testsFirst)
      leaveIfDone(arguments.front());
    create<nir::YieldOp>(arguments);
  });
}

void Generator::addConstruct() {
  SmallVector<Type> results = pickTypes(2);
  llvm::SaveAndRestore outerLevels(levels);
  Operation *op;
  switch (random.below(7)) {
  case 0:
  case 1:
    addLoop(results);
    return llvm::append_range(values, levels.back().op->getResults());
  case 2:
    op = create<nir::ScopeOp>(results);
    break;
  case 3: {
    SmallVector<int64_t> labels;
    SmallVector<int32_t> targets;
    int32_t cases = 0;
    for (int64_t label = random.below(2); label < 6; label += 1 + random.below(2)) {
      cases += !cases || !random.oneIn(3);
      labels.push_back(label);
      targets.push_back(cases - 1);
    }
    op = create<nir::SwitchOp>(results, pickIndex(7), labels, targets, cases + 1);
    break;
  }
  default:
    op = create<nir::IfOp>(results, pick(builder.getI1Type()));
  }
  if (nir::isLevel(op))
    levels.push_back({op});
  for (Region &region : op->getRegions())
    fill(region.front(), [&] { create<nir::YieldOp>(pickAll(results)); });
  llvm::append_range(values, op->getResults());
}

void Generator::addStatement() {
  unsigned choice = random.below(20);
  if (choice < 4 && depth < kMaxDepth)
    addConstruct();
  else if (choice < 9)
    addAccess();
  else if (choice == 9 && usesSubgroups)
    addSubgroupOp();
  else if (choice == 10 && !functions.empty())
    addCall();
  else
    compute();
}

void Generator::addStatements(unsigned count) {
  for (; count && budget > 0; --count, --budget) {
    size_t known = values.size();
    addStatement();
    if (values.size() > known && random.oneIn(2))
      observe(values.back());
  }
}

void Generator::generate(ModuleOp module, bool isBasic) {
  groupSize = random.pick({5, 8, 12});
  usesSubgroups = random.oneIn(3) && !isBasic;
  startShader(module, groupSize);
  if (isBasic) {
    avoidSubnormals();
    cast<nir::ShaderOp>(module.getBody()->back()).setFlags(nir::ShaderFlags::None);
  }
  declareMemory();
  for (unsigned count = random.below(3); count--;)
    addFunction();
  for (unsigned count = random.below(3); count--;)
    declareLocal(Mode::Function);

  observe(values.front());

  // All invocations must reach a barrier, so only the last part returns early.
  for (unsigned parts = 1 + random.below(3); parts--;) {
    mayReturn = parts == 0;
    budget = 30;
    addStatements(12);
    if (parts && shared)
      addExchange();
  }
  for (unsigned count = 3; count--;)
    observe(load(pickPointer(readable)));
  create<nir::ReturnOp>(ValueRange());
}

static OwningOpRef<ModuleOp> generate(MLIRContext &context, uint64_t seed, bool isBasic) {

  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  Random random(seed);
  Generator(context, random).generate(*module, isBasic);
  return module;
}

OwningOpRef<ModuleOp> generateProgram(MLIRContext &context, uint64_t seed) {
  return generate(context, seed, /*isBasic=*/false);
}

OwningOpRef<ModuleOp> generateBasicProgram(MLIRContext &context, uint64_t seed) {
  return generate(context, seed, /*isBasic=*/true);
}

} // namespace tepui::execution
