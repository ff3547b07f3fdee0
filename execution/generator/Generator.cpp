// The statements of a random program: control flow, calls and subgroup operations. Every loop
// counts to a small limit.

#include "tepui/execution/generator/Generator.h"

#include "tepui/execution/generator/Storage.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;

namespace tepui::execution {
namespace {

constexpr unsigned kMaxDepth = 4;

class Generator : Storage {
public:
  Generator(MLIRContext &context, Random &random) : Storage(context, random) {}
  void generate(ModuleOp module, bool isBasic);

private:
  /// What `nir.break` and `nir.continue` can name.
  struct Level {
    Operation *op;
    /// For the body of a loop, the iteration.
    Value counter;
  };

  SmallVector<Type> pickTypes(unsigned most);
  void addStatements(unsigned count);
  void addStatement();
  void addSubgroupOp();
  void addCall();
  void addFunction();
  void addExchange();
  void addConstruct();
  void addLoop(TypeRange results);
  void fill(Block &block, function_ref<void()> finish);
  bool addJump();
  SmallVector<Value> pickContinued(Level level);

  bool usesSubgroups = false, mayReturn = false;
  int budget = 0;
  unsigned depth = 0;
  std::vector<Level> levels;
  std::vector<nir::FuncOp> functions;
  TypeRange returned;
};

} // namespace

SmallVector<Type> Generator::pickTypes(unsigned most) {
  SmallVector<Type> types(random.below(most + 1));
  for (Type &type : types)
    type = pickType();
  return types;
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
  } else if (random.oneIn(3)) {
    // The first lane is sure to be active.
    Value lane = create<nir::SubgroupOp>(
        i32, nir::Subgroup::BroadcastFirst,
        create<nir::SystemValueOp>(nir::SystemValue::SubgroupLane).getResult());
    auto kind = random.pick({nir::Subgroup::Broadcast, nir::Subgroup::Shuffle});
    value = create<nir::SubgroupOp>(type, kind, ValueRange{value, lane});
  } else if (random.oneIn(4)) {
    value = create<nir::SubgroupOp>(i1, nir::Subgroup::AllEqual, withoutNan(value));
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
  // The counter goes up or down from near zero. It takes at most four steps to its limit.
  int32_t first = random.oneIn(2) ? 0 : int32_t(random.below(9)) - 4,
          stride = random.pick({1, 1, 1, -1, 2, -3});
  Value limit = apply(Alu::IAdd, {apply(Alu::IMul, {pickIndex(5), word(stride)}), word(first)});
  inits.insert(inits.begin(), word(first));
  auto loop = create<nir::LoopOp>(results, inits);
  Block &body = *loop.getBody(), &next = *loop.getContinue();
  for (Type type : pickTypes(2))
    next.addArgument(type, loop.getLoc());
  // The continue region sees nothing of the body, so the counter is passed to it.
  Value counter = body.getArgument(0), passed = next.addArgument(counter.getType(), loop.getLoc());
  auto leaveIfDone = [&](Value iteration) {
    Value isDone = stride < 0        ? apply(Alu::IGe, {limit, iteration})
                   : random.oneIn(2) ? apply(Alu::IGe, {iteration, limit})
                                     : apply(Alu::INot, apply(Alu::ILt, {iteration, limit}));
    auto test = create<nir::IfOp>(TypeRange(), isDone);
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
  {
    llvm::SaveAndRestore outerCounter(innermostCounter, counter);
    fill(body, [&] { create<nir::YieldOp>(pickContinued(levels.back())); });
  }

  // As in SPIR-V, only the loop's own test leaves a continue region.
  llvm::SaveAndRestore outerLevels(levels, {});
  llvm::SaveAndRestore returning(mayReturn, false);
  fill(next, [&] {
    SmallVector<Value> arguments = pickAll(ValueRange(inits).drop_front().getTypes());
    arguments.insert(arguments.begin(), apply(Alu::IAdd, {passed, word(stride)}));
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
    // The labels may straddle zero, in any width.
    Type type = pickScalarType();
    type = nir::isFloat(type) || type.isInteger(1) ? builder.getI32Type() : type;
    int64_t least = random.pick({0, 0, -3, 100});
    for (int64_t label = random.below(2); label < 6; label += 1 + random.below(2)) {
      cases += !cases || !random.oneIn(3);
      labels.push_back(int64_t((label + least) & llvm::maxUIntN(nir::getWidth(type))));
      targets.push_back(cases - 1);
    }
    Value selector = apply(Alu::I2I, apply(Alu::IAdd, {pickIndex(7), word(least)}), type);
    op = create<nir::SwitchOp>(results, selector, labels, targets, cases + 1);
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
  uint32_t groupSize = random.pick({5, 8, 12});
  usesSubgroups = random.oneIn(3) && !isBasic;
  startShader(module, groupSize);
  if (isBasic) {
    avoidSubnormals();
    cast<nir::ShaderOp>(module.getBody()->back()).setFlags(nir::ShaderFlags::None);
  }
  declareMemory(groupSize);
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
