// Turns a `nir.shader` into `Code`.

#include "tepui/execution/nir/Code.h"

namespace tepui::execution::machine {
namespace {

class Decoder {
public:
  Decoder(const std::map<uint32_t, uint64_t> &specialization, StageInfo &info, Code &code)
      : specialization(specialization), info(info), code(code) {}
  Outcome decodeShader(nir::ShaderOp shader);

private:
  /// The edges to one place, each as its block and its case, or -1.
  using Label = std::vector<std::pair<uint32_t, int>>;
  struct Function {
    mlir::Block *entry = nullptr;
    /// Where returns meet. It goes back to the block that `Block::selector` names.
    uint32_t exit = 0;
    llvm::SmallVector<Register> results;
  };

  Outcome decodeFunction(nir::FuncOp function);
  Outcome decodeBlock(mlir::Block &block);
  Outcome decodeConstruct(mlir::Operation *op);
  Outcome decodeCall(nir::CallOp call);
  Outcome decodeOp(mlir::Operation *op);
  void decodeTerminator(mlir::Operation *op);

  Register allocate(mlir::Type type);
  Register getRegister(mlir::Value value);
  llvm::SmallVector<Register> getRegisters(mlir::ValueRange values) {
    return llvm::map_to_vector(values, [&](mlir::Value value) { return getRegister(value); });
  }
  void evaluateConstants(nir::ShaderOp shader);

  uint32_t current() const { return code.blocks.size() - 1; }
  void resolve(const Label &label, uint32_t target);
  /// Starts a block, which the edges of a label lead to.
  void bind(const Label &label) {
    code.blocks.emplace_back();
    resolve(label, current());
  }
  /// Ends the current block with an edge that copies `values` to `receivers`.
  void jump(Label &label, llvm::ArrayRef<Register> receivers = {}, mlir::ValueRange values = {});

  const std::map<uint32_t, uint64_t> &specialization;
  StageInfo &info;
  Code &code;
  llvm::DenseMap<mlir::Value, Register> registers;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<uint64_t, 2>> constants;
  /// For a construct or a function, its end; for a block, its start.
  std::map<const void *, Label> labels;
  std::vector<std::pair<mlir::Block *, uint32_t>> starts;
  llvm::StringMap<Function> functions;
  Function *function = nullptr;
};

} // namespace

Register Decoder::allocate(mlir::Type type) {
  nir::Shape shape = nir::isNumeric(type)
                         ? nir::getShape(type)
                         : nir::Shape{64, uint8_t(1 + llvm::isa<nir::PointerType>(type))};
  return {std::exchange(code.cells, code.cells + shape.count * info.waveSize), shape};
}

Register Decoder::getRegister(mlir::Value value) {
  auto [entry, isNew] = registers.try_emplace(value);
  if (isNew) {
    entry->second = allocate(value.getType());
    if (llvm::isa_and_nonnull<nir::ConstOp, nir::SpecConstOp>(value.getDefiningOp())) {
      std::optional<uint64_t> bits = nir::getConstant(value);
      code.constants.push_back({entry->second, {bits ? *bits : constants[value].front()}});
    }
  }
  return entry->second;
}

/// Array lengths and the group size are needed before anything runs.
void Decoder::evaluateConstants(nir::ShaderOp shader) {
  auto get = [&](mlir::Value value, unsigned index = 0) -> uint64_t {
    auto found = constants.find(value);
    return found == constants.end() ? nir::getConstant(value).value_or(0) : found->second[index];
  };
  auto getAll = [&](mlir::Value value) {
    return llvm::map_to_vector<2>(llvm::seq(nir::getNumComponents(value.getType())),
                                  [&](unsigned i) { return get(value, i); });
  };
  shader.walk([&](nir::SpecConstOp op) {
    auto found = specialization.find(op.getId());
    uint64_t bits = found == specialization.end() ? op.getBits() : found->second;
    unsigned width = nir::getWidth(op.getType());
    constants[op] = {width == 1 ? bits != 0 : bits & llvm::maxUIntN(width)};
  });
  if (shader.getOps<nir::SpecLengthOp>().empty() && shader.getOps<nir::SpecGroupSizeOp>().empty())
    return;
  for (mlir::Operation &op : *shader.getBody()) {
    llvm::SmallVector<uint64_t, 2> result;
    if (auto alu = llvm::dyn_cast<nir::AluOp>(op)) {
      auto values = llvm::map_to_vector(alu.getArgs(), getAll);
      llvm::SmallVector<nir::AluValue> args;
      for (auto [arg, value] : llvm::zip(alu.getArgs(), values))
        args.push_back({nir::getShape(arg.getType()), value.data()});
      result.resize(nir::getNumComponents(alu.getType()));
      nir::evaluate(alu.getOpcode(), alu.getFlags(), args, nir::getShape(alu.getType()),
                    result.data());
    } else if (llvm::isa<nir::VecOp, nir::ExtractOp>(op)) {
      for (unsigned i = 0; i < nir::getNumComponents(op.getResult(0).getType()); ++i) {
        nir::Component source = nir::trace({op.getResult(0), i});
        result.push_back(get(source.value, source.index));
      }
    } else if (auto length = llvm::dyn_cast<nir::SpecLengthOp>(op)) {
      code.layouts.specLengths[length.getNumber()] = get(length.getLength());
    } else if (auto size = llvm::dyn_cast<nir::SpecGroupSizeOp>(op)) {
      for (unsigned axis = 0; axis < 3; ++axis)
        info.groupSize[axis] = get(size->getOperand(axis));
    }
    if (!result.empty())
      constants[op.getResult(0)] = result;
  }
}

void Decoder::resolve(const Label &label, uint32_t target) {
  for (auto [from, index] : label) {
    Block &block = code.blocks[from];
    (index < 0 ? *block.otherwise : block.cases[index].second).target = target;
  }
}

void Decoder::jump(Label &label, llvm::ArrayRef<Register> receivers, mlir::ValueRange values) {
  Edge &edge = code.blocks.back().otherwise.emplace();
  for (auto [receiver, value] : llvm::zip(receivers, values))
    edge.copies.emplace_back(receiver, getRegister(value));
  label.emplace_back(current(), -1);
}

void Decoder::decodeTerminator(mlir::Operation *op) {
  const void *target = op->getParentOp();
  if (auto exit = llvm::dyn_cast<nir::BreakOp>(op)) {
    target = nir::getLevel(op, exit.getLevels());
  } else if (auto next = llvm::dyn_cast<nir::ContinueOp>(op)) {
    target = llvm::cast<nir::LoopOp>(nir::getLevel(op, next.getLevels())).getContinue();
  } else if (llvm::isa<nir::YieldOp>(op)) {
    if (auto loop = llvm::dyn_cast<nir::LoopOp>(op->getParentOp()))
      target = op->getBlock() == loop.getBody() ? loop.getContinue() : loop.getBody();
  } else if (auto branch = llvm::dyn_cast<nir::BrOp>(op)) {
    return jump(labels[branch.getDest()], getRegisters(branch.getDest()->getArguments()),
                op->getOperands());
  } else if (auto choice = llvm::dyn_cast<nir::CondBrOp>(op)) {
    code.blocks.back().selector = getRegister(choice.getCondition());
    code.blocks.back().cases.emplace_back(1, Edge());
    labels[choice.getTrueDest()].emplace_back(current(), 0);
    return jump(labels[choice.getFalseDest()]);
  } else {
    if (function && llvm::isa<nir::ReturnOp>(op))
      jump(labels[function], function->results, op->getOperands());
    return;
  }
  jump(labels[target], getRegisters(nir::getReceivers(op)), op->getOperands());
}

Outcome Decoder::decodeConstruct(mlir::Operation *op) {
  auto getStart = [&](unsigned region) -> Label & {
    return labels[&op->getRegion(region).front()];
  };
  auto addCase = [&](uint64_t value, unsigned region) {
    Block &block = code.blocks.back();
    block.selector = getRegister(op->getOperand(0));
    getStart(region).emplace_back(current(), block.cases.size());
    block.cases.emplace_back(value, Edge());
  };
  if (auto loop = llvm::dyn_cast<nir::LoopOp>(op)) {
    jump(getStart(0), getRegisters(loop.getBody()->getArguments()), loop.getInits());
  } else {
    if (llvm::isa<nir::IfOp>(op))
      addCase(1, 0);
    if (auto choice = llvm::dyn_cast<nir::SwitchOp>(op))
      for (auto [value, region] : llvm::zip(choice.getLabels(), choice.getTargets()))
        addCase(value, region);
    jump(getStart(op->getNumRegions() - 1));
  }
  for (mlir::Region &region : op->getRegions())
    TEPUI_TRY(decodeBlock(region.front()));
  bind(labels[op]);
  return Outcome::pass();
}

/// A function's blocks come before its caller's, so all lanes of one call finish it before any
/// other lane moves, and one set of registers serves every call.
Outcome Decoder::decodeCall(nir::CallOp call) {
  const Function &callee = functions[call.getCallee()];
  if (&callee == function)
    return Outcome::skip("function '" + call.getCallee() + "' is recursive");
  jump(labels[callee.entry], getRegisters(callee.entry->getArguments()), call.getArgs());

  Register link = allocate(mlir::IntegerType::get(call.getContext(), 32));
  code.constants.push_back({link, {current()}});
  Block &exit = code.blocks[callee.exit];
  code.blocks.back().otherwise->copies.emplace_back(exit.selector, link);
  Edge &back = exit.cases.emplace_back(current(), Edge{current() + 1}).second;
  for (auto [result, value] : llvm::zip(call.getResults(), callee.results))
    back.copies.emplace_back(getRegister(result), value);
  bind({});
  return Outcome::pass();
}

Outcome Decoder::decodeOp(mlir::Operation *op) {
  // Another dialect's op without values only declares something to a back end.
  if (llvm::isa<nir::ConstOp, nir::SpecConstOp, nir::SpecLengthOp, nir::SpecGroupSizeOp,
                nir::FuncOp>(op) ||
      (!llvm::isa_and_nonnull<nir::NirDialect>(op->getDialect()) && !op->getNumOperands() &&
       op->use_empty()))
    return Outcome::pass();
  if (llvm::isa<nir::IfOp>(op) || nir::isLevel(op))
    return decodeConstruct(op);
  if (auto call = llvm::dyn_cast<nir::CallOp>(op))
    return decodeCall(call);

  Instruction instruction{nullptr, op, Instruction::Spreads};
  for (auto find : {findValueHandler, findMemoryHandler, findImageHandler, findStageHandler})
    if ((instruction.run = find(op)))
      break;
  if (!instruction.run)
    return Outcome::skip("the nir interpreter cannot run '" + op->getName().getStringRef() + "'");
  if (llvm::isa<nir::AluOp, nir::VecOp, nir::ExtractOp, nir::StoreOp, nir::StoreMemOp>(op))
    instruction.taint = Instruction::Handled;
  else if (!op->getNumResults() ||
           llvm::isa<nir::AtomicOp, nir::AtomicMemOp, nir::ImageAtomicOp>(op))
    instruction.taint = Instruction::Shows;
  llvm::append_range(instruction.operands, getRegisters(op->getOperands()));
  llvm::append_range(instruction.results, getRegisters(op->getResults()));
  code.blocks.back().instructions.push_back(std::move(instruction));
  return Outcome::pass();
}

Outcome Decoder::decodeBlock(mlir::Block &block) {
  code.blocks.emplace_back().isSource = true;
  starts.emplace_back(&block, current());
  for (mlir::Operation &op : block.without_terminator())
    TEPUI_TRY(decodeOp(&op));
  decodeTerminator(block.getTerminator());
  return Outcome::pass();
}

Outcome Decoder::decodeFunction(nir::FuncOp op) {
  function = &functions[op.getSymName()];
  function->entry = &op.getRegion().front();
  for (mlir::Type type : op.getType().getResults())
    function->results.push_back(allocate(type));
  for (mlir::Block &block : op.getRegion())
    TEPUI_TRY(decodeBlock(block));
  bind(labels[function]);
  code.blocks.back().selector = allocate(mlir::IntegerType::get(op.getContext(), 32));
  std::exchange(function, nullptr)->exit = current();
  return Outcome::pass();
}

static bool writesMemory(mlir::Operation *op) {
  auto isExternal = [](nir::Mode mode) {
    return llvm::is_contained({nir::Mode::Ssbo, nir::Mode::Global, nir::Mode::Generic}, mode);
  };
  if (llvm::isa<nir::StoreOp, nir::CopyOp>(op))
    return isExternal(llvm::cast<nir::PointerType>(op->getOperand(0).getType()).getMode());
  if (auto store = llvm::dyn_cast<nir::StoreMemOp>(op))
    return isExternal(store.getMode());
  return llvm::isa<nir::AtomicOp, nir::AtomicMemOp, nir::ImageStoreOp, nir::ImageAtomicOp>(op);
}

Outcome Decoder::decodeShader(nir::ShaderOp shader) {
  evaluateConstants(shader);
  std::vector<nir::VarOp> variables;
  shader.walk([&](mlir::Operation *op) {
    info.writesMemory |= writesMemory(op);
    if (auto variable = llvm::dyn_cast<nir::VarOp>(op))
      variables.push_back(variable);
  });
  TEPUI_TRY(placeVariables(shader, variables, code));
  for (auto [index, region] : llvm::enumerate(code.regions))
    if (region.variable)
      code.constants.push_back(
          {getRegister(region.variable), {index << 32, uintptr_t(region.layout)}});

  for (nir::FuncOp op : shader.getOps<nir::FuncOp>())
    TEPUI_TRY(decodeFunction(op));
  code.entryBlock = code.blocks.size();
  TEPUI_TRY(decodeBlock(*shader.getBody()));
  for (auto [block, index] : starts)
    resolve(labels[block], index);
  return Outcome::pass();
}

Outcome decode(nir::ShaderOp shader, const std::map<uint32_t, uint64_t> &specialization,
               StageInfo &info, Code &code) {
  return Decoder(specialization, info, code).decodeShader(shader);
}

} // namespace tepui::execution::machine
