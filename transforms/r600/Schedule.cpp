// Schedules a shader: tries two schedules for the instructions between each two points of control
// flow, and writes the better into the ops.

#include "tepui/transforms/nir/Walk.h"
#include "tepui/transforms/r600/Packer.h"
#include "tepui/transforms/r600/Steps.h"

#include <bitset>

using namespace mlir;

namespace tepui::r600 {
namespace {

/// How many ops of each block that comes next are looked at for guests.
constexpr unsigned kGuestReach = 24;
/// More instructions than this fill their groups well enough in one schedule.
constexpr uint32_t kMaxRescheduled = 200;

class Scheduler {
public:
  explicit Scheduler(ShaderOp shader)
      : chip(shader.getChip()), clauseName(ClauseOp::getOperationName(), shader.getContext()),
        groupName(GroupOp::getOperationName(), shader.getContext()), webs(shader), values(webs),
        graph(webs, chip), packer(chip, graph, values) {}

  void scheduleBlock(Block &block) {
    for (BlockArgument argument : block.getArguments())
      define(argument, argument.getArgNumber());
    graph.clear();
    for (Operation &op : block) {
      if (isInstruction(&op) && !isa<InputOp>(op)) {
        graph.add(&op);
        continue;
      }
      if (isa<UndefOp>(op))
        continue;
      scheduleRun(block, op.getIterator());
      for (Value operand : op.getOperands())
        values.use(webs.getId(operand));
      for (Region &region : op.getRegions())
        scheduleBlock(region.front());
      for (OpResult result : op.getResults())
        define(result, result.getResultNumber());
    }
    scheduleRun(block, block.end());
  }

private:
  void define(Value value, unsigned preferred) {
    setPlace(value, {kOpen, uint8_t(values.define(value, webs.getId(value), preferred))});
  }

  /// Arithmetic whose operands exist can run early, unless a merge has a claim on its place.
  void addGuests(Block::iterator from, Block::iterator end) {
    auto exists = [&](Value operand) {
      Id id = webs.getId(operand);
      return !isState(operand) && (values.isDefined(id) || graph.defines(id));
    };
    auto isFree = [&](Value result) {
      return !isState(result) && !webs.isShared(webs.getWeb(webs.getId(result)));
    };
    for (unsigned reach = kGuestReach; reach && from != end; --reach, ++from) {
      if (!isa<AluOp>(*from) || !from->getNumResults() ||
          !llvm::all_of(from->getOperands(), exists) || !llvm::all_of(from->getResults(), isFree))
        continue;
      if (Accesses accesses = getAccesses(&*from); !accesses.reads && !accesses.writes)
        graph.add(&*from, /*isGuest=*/true);
    }
  }

  /// No schedule has fewer groups than the longest chain, or than the slots and ports allow.
  uint32_t getLeastGroups() const {
    uint32_t depth = 0, slots = 0, vectorSlots = 0, transSlots = 0;
    // Halves that fall on one bit make the bound lower, which is safe.
    std::bitset<256> halves;
    for (const Node &node : ArrayRef(graph.nodes).take_front(graph.residents)) {
      if (node.kind != Node::Alu)
        continue;
      unsigned width = llvm::popcount(*llvm::find_if(ArrayRef(node.footprint.slots).drop_back(),
                                                     [](uint8_t mask) { return mask; }));
      depth = std::max(depth, node.time + 1 - node.phase);
      slots += std::max(width, 1u);
      vectorSlots += node.footprint.fitsTrans ? 0 : width;
      transSlots += !width;
      for (uint32_t half : ArrayRef(node.constants.halves.keys, node.constants.halves.size))
        halves.set(half % 251);
    }
    return std::max({depth, llvm::divideCeil(slots, chip.slots()),
                     llvm::divideCeil(vectorSlots, 4u), transSlots,
                     uint32_t(halves.count() + 1) / 2});
  }

  /// Leaves the values as the better plan has them.
  const Plan &findPlan() {
    auto &[first, second] = plans;
    if (graph.residents > kMaxRescheduled)
      return packer.run(first, /*mayCopy=*/true), first;
    uint32_t least = getLeastGroups();
    values.startRecording(first.changes);
    packer.run(first, /*mayCopy=*/true);
    bool isBetter = false;
    if (first.groups > least && !first.isFinal && findHeights(graph, chip) < first.groups) {
      values.toggle(first.changes);
      values.startRecording(second.changes);
      isBetter = packer.run(second, /*mayCopy=*/false) &&
                 std::pair(second.groups, second.words) < std::pair(first.groups, first.words);
      if (!isBetter)
        values.toggle(second.changes), values.toggle(first.changes);
    }
    values.stopRecording();
    return isBetter ? second : first;
  }

  /// MULADD(c, d, MUL(a, b)) -> DOT(c, d, a, b). The last of `chain` becomes the dot product.
  void mergeChain(ArrayRef<const Node *> chain) {
    Args args;
    for (const Node *node : llvm::reverse(chain)) {
      for (auto [i, arg] : llvm::enumerate(getArgs(node->op)))
        if (i != node->chained)
          args.push_back(arg);
      if (args.size() % 2)
        args.push_back(Arg::literal(kFloatOneBits));
    }
    if (!chip.isEvergreenOrLater())
      args.resize(8, Arg::literal(0));
    chain.back()->getInstruction().opcode =
        uint16_t(args.size() == 8 ? AluOpcode::DOT4_IEEE : AluOpcode::DOT_IEEE);
    setArgs(chain.back()->op, args);
    for (const Node *node : llvm::reverse(chain.drop_back()))
      node->op->erase();
  }

  void apply(const Plan &plan, Block &block, Block::iterator end) {
    auto mark = [&](OperationName name, Operation *op) {
      block.getOperations().insert(
          end, Operation::create(op->getLoc(), name, {}, {}, NamedAttrList(), nullptr, {}, 0));
    };
    SmallVector<const Node *, 4> chain;
    for (const Placement &placement : plan.placements) {
      const Node &node = graph.nodes[placement.node];
      if (placement.start >= Placement::AluClause)
        mark(clauseName, node.op);
      if (placement.start == Placement::Group || placement.start == Placement::AluClause)
        mark(groupName, node.op);
      node.op->moveBefore(&block, end);
      Instruction &instruction = node.getInstruction();
      for (unsigned i = 0; i < node.results; ++i)
        instruction.places[i] = {kOpen, placement.channels[i]};
      if (node.kind != Node::Alu)
        continue;
      instruction.slot = placement.slot, instruction.bankSwizzles = placement.bankSwizzles;
      for (unsigned sources = placement.previous; sources; sources &= sources - 1)
        instruction.sources[llvm::countr_zero(sources)].kind = Source::Previous;
      chain.push_back(&node);
      if (placement.slot == kOpen)
        continue;
      if (chain.size() > 1)
        mergeChain(chain);
      chain.clear();
    }
  }

  /// Orders the instructions in the graph, which `end` follows, and empties it.
  void scheduleRun(Block &block, Block::iterator end) {
    if (graph.nodes.empty())
      return;
    if (end != block.end() && end->getNumRegions()) {
      for (Region &region : end->getRegions())
        addGuests(region.front().begin(), region.front().end());
      addGuests(std::next(end), block.end());
    }
    graph.finish();
    apply(findPlan(), block, end);
    graph.clear();
  }

  const Chip &chip;
  OperationName clauseName, groupName;
  Webs webs;
  Values values;
  Dependences graph;
  Packer packer;
  Plan plans[2];
};

} // namespace

bool unschedule(Operation *op) {
  if (isInstruction(op)) {
    Instruction &instruction = getInstruction(op);
    instruction.places = {};
    instruction.slot = kOpen;
    instruction.bankSwizzles = {};
    for (Source &source : MutableArrayRef(instruction.sources.data(), instruction.numSources))
      if (source.isOperand())
        source.kind = Source::Register;
  } else if (isa<ClauseOp, GroupOp>(op)) {
    return op->erase(), false;
  } else if (auto branch = dyn_cast<IfOp>(op)) {
    branch.getProperties().places.clear();
    getLeader(op)->moveBefore(op);
  } else if (auto loop = dyn_cast<LoopOp>(op)) {
    loop.getProperties().places.clear();
  }
  return true;
}

void schedule(ShaderOp shader) { Scheduler(shader).scheduleBlock(*shader.getBody()); }

// In a schedule, a clause begins before the first instruction that needs one.
bool isScheduled(ShaderOp shader) {
  return isa_and_nonnull<ClauseOp>(
      nir::findOp(*shader.getBody(), llvm::IsaPred<ClauseOp, AluOp, FetchOp>));
}

} // namespace tepui::r600
