// Random programs whose control flow is any graph, as that of a kernel may be.

#include "tepui/execution/generator/Expressions.h"
#include "tepui/execution/generator/Generator.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::execution {
namespace {

/// Makes a function of nodes. Each mixes values into a checksum, and spends one unit of fuel. It
/// goes on to random nodes while fuel lasts, and after that only to later ones.
class GraphGenerator : Expressions {
public:
  GraphGenerator(MLIRContext &context, Random &random)
      : Expressions(context, random), random(random) {}
  void generate(ModuleOp module);

private:
  void connect(Region &region);
  void fill(Block &block, DominanceInfo &dominance);
  Value update(Value variable, Alu opcode, Value operand);

  Random &random;
  Type i32 = builder.getI32Type();
  Value checksum, fuel;
  /// The branches that test the fuel.
  llvm::DenseSet<Operation *> guards;
};

} // namespace

Value GraphGenerator::update(Value variable, Alu opcode, Value operand) {
  Value value = apply(opcode, {create<nir::LoadOp>(i32, variable), operand});
  create<nir::StoreOp>(variable, value);
  return value;
}

/// Builds the blocks and their terminators, with operands that `fill` replaces.
void GraphGenerator::connect(Region &region) {
  Value anyWord = region.getArgument(0), anyCondition = constant(builder.getI1Type(), 0);
  SmallVector<Block *> nodes(3 + random.below(8));
  for (Block *&node : nodes)
    (node = &region.emplaceBlock())->addArgument(i32, region.getLoc());
  create<nir::BrOp>(anyWord, nodes.front());

  // A conditional branch passes no values, so each of its edges is a block.
  auto addEdge = [&](Block *target) {
    OpBuilder::InsertionGuard guard(builder);
    Block *edge = builder.createBlock(&region, region.end());
    if (target && !random.oneIn(12))
      create<nir::BrOp>(anyWord, target);
    else
      create<nir::ReturnOp>(anyWord);
    return edge;
  };
  for (auto [index, node] : llvm::enumerate(nodes)) {
    size_t later = index + 1 + random.below(2);
    Block *onward = addEdge(later < nodes.size() ? nodes[later] : nullptr);
    Block *choice = &region.emplaceBlock();
    builder.setInsertionPointToEnd(node);
    guards.insert(create<nir::CondBrOp>(anyCondition, choice, onward));
    builder.setInsertionPointToEnd(choice);
    Block *first = addEdge(random.pick(nodes));
    create<nir::CondBrOp>(anyCondition, first,
                          random.oneIn(2) ? onward : addEdge(random.pick(nodes)));
  }
}

/// Fills a block and those that it dominates, which may use its values.
void GraphGenerator::fill(Block &block, DominanceInfo &dominance) {
  size_t known = values.size();
  Operation *terminator = block.getTerminator();
  builder.setInsertionPoint(terminator);
  llvm::append_range(values, block.getArguments());
  compute();
  update(checksum, Alu::IMul, word(31));
  Value sum = update(checksum, Alu::IAdd,
                     apply(Alu::IXor, {digest(random.pick(values)), word(random.bits())}));
  if (guards.contains(terminator))
    terminator->setOperand(0, apply(Alu::IGe, {update(fuel, Alu::ISub, word(1)), word(0)}));
  else if (isa<nir::CondBrOp>(terminator))
    terminator->setOperand(0, apply(Alu::ILt, {sum, word(0)}));
  else
    terminator->setOperand(0, isa<nir::ReturnOp>(terminator) ? sum : pick(i32));
  for (auto *child : dominance.getNode(&block)->children())
    fill(*child->getBlock(), dominance);
  values.resize(known);
}

void GraphGenerator::generate(ModuleOp module) {
  startShader(module, 8);
  auto function = create<nir::FuncOp>("graph", builder.getFunctionType(i32, i32));
  Value words = create<nir::VarOp>(
      nir::StructType::get(builder.getContext(), {nir::ArrayType::get(i32, 0, 4)}, {0}),
      nir::Mode::Ssbo);
  words.getDefiningOp<nir::VarOp>().setSet(0);
  words.getDefiningOp<nir::VarOp>().setBinding(0);
  Value id = extract(create<nir::SystemValueOp>(nir::SystemValue::GlobalId), 0);
  Value own = create<nir::DerefOp>(nir::PointerType::get(i32, nir::Mode::Ssbo), words,
                                   ValueRange{word(0), id});
  Value input = create<nir::LoadOp>(i32, own);
  create<nir::StoreOp>(own, create<nir::CallOp>(i32, "graph", input).getResult(0));
  create<nir::ReturnOp>(ValueRange());

  Region &region = function.getRegion();
  Block *entry = builder.createBlock(&region, {}, i32, function.getLoc());
  checksum = create<nir::VarOp>(i32, nir::Mode::Function);
  fuel = create<nir::VarOp>(i32, nir::Mode::Function);
  create<nir::StoreOp>(checksum, entry->getArgument(0));
  create<nir::StoreOp>(fuel, word(20));
  connect(region);
  DominanceInfo dominance(function);
  fill(*entry, dominance);
}

OwningOpRef<ModuleOp> generateGraph(MLIRContext &context, uint64_t seed) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  Random random(seed);
  GraphGenerator(context, random).generate(*module);
  return module;
}

} // namespace tepui::execution
