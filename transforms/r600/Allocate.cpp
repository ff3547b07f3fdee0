// Gives values registers. The scheduler has chosen their channels, so each channel is filled by
// itself, first fit in program order, except where values share a register.

#include "tepui/transforms/r600/Liveness.h"
#include "tepui/transforms/r600/Steps.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

constexpr unsigned kManyRegisters = 48;

/// When one channel of one register is in use.
class Timeline {
public:
  bool isFree(Segment segment) {
    auto *next = findAfter(segment);
    return next == taken.end() || next->begin >= segment.end;
  }
  /// The values of a web may overlap where they are equal.
  void take(Segment segment) {
    auto *first = findAfter(segment), *last = first;
    for (; last != taken.end() && last->begin < segment.end; ++last)
      segment = {std::min(segment.begin, last->begin), std::max(segment.end, last->end)};
    taken.insert(taken.erase(first, last), segment);
  }

private:
  Segment *findAfter(Segment segment) {
    return llvm::partition_point(taken, [&](Segment other) { return other.end <= segment.begin; });
  }

  SmallVector<Segment, 4> taken;
};

/// The registers that are loaded at the start count even if nothing reads them.
uint32_t countPreloaded(const Metadata &metadata) {
  uint32_t count = metadata.stage == ShaderStage::Compute ? 2 : 1;
  count = std::max<uint32_t>(count, llvm::divideCeil(llvm::popcount(metadata.barycentrics), 2));
  for (std::optional<uint32_t> gpr : {metadata.positionGpr, metadata.faceGpr, metadata.sampleGpr})
    count = std::max(count, gpr.value_or(0) + 1);
  for (Attribute attribute : metadata.attributes)
    count = std::max(count, attribute.gpr + 1);
  return count;
}

class Allocator {
public:
  explicit Allocator(ShaderOp shader) : shader(shader), liveness(shader), ties(liveness.size()) {}

  /// Fails if there are too few registers, or a value has no channel.
  LogicalResult run() {
    addTies();
    std::vector<Tenant> tenants = collectTenants();
    if (!hasChannels)
      return failure();
    ShaderInfo &info = shader.getProperties().info;
    for (unsigned rank : {Tenant::Input, Tenant::Vector, Tenant::Scalar, Tenant::Local})
      for (Tenant &tenant : tenants)
        if (tenant.rank == rank && !tenant.pieces.empty() &&
            !place(tenant, kFirstClauseTemporary - info.arrays))
          return failure();
    for (const Tenant &tenant : tenants)
      for (const Piece &piece : tenant.pieces)
        setPlace(liveness.getValue(piece.id), {tenant.gpr, piece.channel});
    info.metadata.gprs =
        std::max<size_t>(countPreloaded(info.metadata), registers.size()) + info.arrays;
    return success();
  }

private:
  struct Piece {
    Segment segment;
    Id id;
    uint8_t channel;
  };
  /// The values that share a register.
  struct Tenant {
    /// The order in which they choose. A local value lives within one ALU clause.
    enum Rank : uint8_t { Input, Vector, Scalar, Local };
    SmallVector<Piece, 1> pieces;
    Rank rank = Local;
    uint8_t gpr = kOpen;
  };
  using Register = std::array<Timeline, 4>;

  void addTies() {
    auto tie = [&](Value a, Value b) { ties.join(liveness.getId(a), liveness.getId(b)); };
    for (Operation *op : liveness.senders)
      for (auto [value, receiver] : llvm::zip(op->getOperands(), getReceivers(op)))
        if (!value.getDefiningOp<UndefOp>())
          tie(value, receiver);
    for (Operation *op : liveness.vectors) {
      for (Value result : op->getResults())
        tie(result, op->getResult(0));
      Value shared[3];
      for (auto [i, arg] : llvm::enumerate(getArgs(op)))
        if (arg.value)
          tie(arg.value, shared[i / 4] ? shared[i / 4] : shared[i / 4] = arg.value);
    }
  }

  std::vector<Tenant> collectTenants() {
    ties.compress();
    std::vector<Tenant> tenants(ties.getNumClasses());
    for (Id id = 0; id < liveness.size(); ++id) {
      Value value = liveness.getValue(id);
      Operation *op = value.getDefiningOp();
      auto alu = dyn_cast_or_null<AluOp>(op);
      // An instruction with three sources writes even what no register need hold.
      if (!liveness.needsPlace(id) ||
          (alu && !liveness.isRead(id) && getInfo(alu.getInstruction().getAlu()).hasModifiers()))
        continue;
      Tenant &tenant = tenants[ties[id]];
      uint8_t channel = getPlace(value).channel;
      hasChannels &= channel != kOpen;
      for (Segment segment : liveness.getRange(id))
        tenant.pieces.push_back({segment, id, channel});
      Tenant::Rank rank = Tenant::Scalar;
      if (auto input = dyn_cast_or_null<InputOp>(op))
        rank = Tenant::Input, tenant.gpr = input.getInstruction().base;
      else if (channel != tenant.pieces[0].channel)
        rank = Tenant::Vector;
      else if (tenant.pieces.back().segment.end <= liveness.getClauseEnd(id))
        rank = Tenant::Local;
      tenant.rank = std::min(tenant.rank, rank);
    }
    return tenants;
  }

  static bool tryTake(Register &candidate, const Tenant &tenant) {
    for (const Piece &piece : tenant.pieces)
      if (!candidate[piece.channel].isFree(piece.segment))
        return false;
    for (const Piece &piece : tenant.pieces)
      candidate[piece.channel].take(piece.segment);
    return true;
  }

  bool place(Tenant &tenant, unsigned limit) {
    for (unsigned i = 0; tenant.rank == Tenant::Local && i < temporaries.size(); ++i)
      if (tryTake(temporaries[i], tenant))
        return tenant.gpr = kFirstClauseTemporary + i, true;
    // Where many registers are full, the one that was free last saves trying them all.
    uint8_t &last = lastFree[tenant.pieces[0].channel];
    if (last >= kManyRegisters && tenant.rank != Tenant::Input && tryTake(registers[last], tenant))
      return tenant.gpr = last, true;
    for (unsigned gpr = tenant.rank == Tenant::Input ? tenant.gpr : 0; gpr < limit; ++gpr) {
      if (gpr >= registers.size())
        registers.resize(gpr + 1);
      if (tryTake(registers[gpr], tenant))
        return tenant.gpr = last = gpr, true;
    }
    return false;
  }

  ShaderOp shader;
  Liveness liveness;
  llvm::IntEqClasses ties;
  /// A schedule that was written by hand may lack some, and is then made anew.
  bool hasChannels = true;
  SmallVector<Register, 8> registers;
  /// By channel.
  std::array<uint8_t, 4> lastFree = {};
  std::array<Register, kRegisters - kFirstClauseTemporary> temporaries;
};

} // namespace

LogicalResult allocateRegisters(ShaderOp shader) {
  // Channels are never evenly full, so the first budget leaves room. With the last, every value
  // could have a register to itself.
  constexpr unsigned kLeastBudget = 16;
  // The field that says the size has twelve bits.
  constexpr unsigned kMaxScratch = 1 << 12;
  unsigned budget = 3 * (kFirstClauseTemporary - shader.getInfo().arrays);
  for (; failed(Allocator(shader).run()); budget = budget * 2 / 3) {
    if (budget < kLeastBudget)
      return emitError(shader.getLoc(), "its inputs and arrays need more registers than ")
             << shader.getChip().name << " has";
    spill(shader, budget);
    if (uint32_t elements = shader.getMetadata().scratchBytes / kScratchElement;
        elements > kMaxScratch)
      return emitError(shader.getLoc(), "arrays and spilled values of ")
             << elements << " vectors exceed the limit of " << kMaxScratch
             << " in an R600 chip's scratch memory; keep fewer values live, or split the shader";
    schedule(shader);
  }
  return success();
}

} // namespace tepui::r600
