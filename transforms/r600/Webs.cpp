// Decides, before scheduling, which values share a place and which a register.

#include "tepui/transforms/r600/Webs.h"
#include "tepui/dialects/r600/Model.h"
#include "tepui/transforms/r600/Steps.h"

using namespace mlir;

namespace tepui::r600 {

static AluOp createCopy(Operation *before, Value value) {
  OpBuilder builder(before);
  Instruction move(AluOpcode::MOV);
  auto operands = bindArgs(move, Arg(value));
  return AluOp::create(builder, value.getLoc(), value.getType(), operands, move);
}

// The results of a construct need no copies: they begin where all that is sent to them ends.
void Webs::Isolation::walk(Block &block) {
  for (Value argument : llvm::reverse(block.getArguments())) {
    if (argument.use_empty())
      continue;
    AluOp copy = receiverCopies.emplace_back(createCopy(&block.front(), argument));
    argument.replaceAllUsesExcept(copy.getResult(0), copy);
  }
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!unschedule(&op))
      continue;
    if (isa<YieldOp, BreakOp, LoopOp>(op)) {
      hasSenders |= op.getNumOperands() != 0;
      for (OpOperand &operand : op.getOpOperands())
        if (!operand.get().getDefiningOp<UndefOp>())
          operand.set(senderCopies.emplace_back(createCopy(&op, operand.get())).getResult(0));
    }
    for (Region &region : op.getRegions())
      walk(region.front());
  }
}

Webs::Webs(ShaderOp shader, bool needsRanges)
    : isolation(shader), liveness(shader, needsRanges || isolation.hasSenders) {
  webs.reserve(liveness.size() + 16);
  for (Id id = 0; id < liveness.size(); ++id)
    addValue(liveness.getValue(id));
  coalesceMerges();
  for (Operation *op : liveness.vectors)
    bundleSources(op);
}

/// R600 reads scratch memory as it writes it, without a swizzle.
static bool keepsChannels(Operation *op) {
  if (!isa<FetchOp>(op))
    return isa<RatOp, ScratchOp, StreamOp>(op);
  return getInstruction(op).getFetch() == FetchOpcode::READ_SCRATCH &&
         op->getParentOfType<ShaderOp>().getChip().generation == Generation::R600;
}

void Webs::addValue(Value value) {
  Id id = webs.size();
  Web &web = webs.emplace_back(Web{id, id});
  auto result = dyn_cast<OpResult>(value);
  if (!result || !isInstruction(result.getOwner()))
    return;
  Operation *op = result.getOwner();
  const Instruction &instruction = getInstruction(op);
  unsigned index = result.getResultNumber();
  if (isa<AluOp>(op)) {
    if (unsigned channels = r600::getChannels(instruction, index); channels != 15)
      web.channels = channels & -channels;
    web.staysAlone = getLeader(op);
    return;
  }
  web.isPinned = isa<InputOp>(op);
  if (web.isPinned || keepsChannels(op))
    web.channels = 1 << getNthBit(instruction.mask, index);
  if (index)
    std::swap(web.next, webs[id - 1].next);
}

AluOp Webs::addCopy(Operation *op, Value value) {
  AluOp copy = createCopy(op, value);
  liveness.addResults(copy);
  addValue(copy.getResult(0));
  return copy;
}

//===-- Bundles -----------------------------------------------------------------------------===//

Webs::Bundle Webs::getBundle(Id web) const {
  Bundle bundle = {web};
  while (webs[bundle.back()].next != web)
    bundle.push_back(webs[bundle.back()].next);
  return bundle;
}

void Webs::link(ArrayRef<Id> bundle) {
  for (size_t i = 0; i < bundle.size(); ++i)
    webs[bundle[i]].next = bundle[(i + 1) % bundle.size()];
}

bool Webs::isPinned(ArrayRef<Id> bundle) const {
  return llvm::any_of(bundle, [&](Id web) { return webs[web].isPinned; });
}

bool Webs::fitsRegister(ArrayRef<Id> bundle) const {
  unsigned taken = 0;
  for (Id web : bundle) {
    unsigned channels = webs[web].channels;
    if (channels != 15 && (!channels || std::exchange(taken, taken | channels) & channels))
      return false;
  }
  return bundle.size() <= 4;
}

/// Puts all the sources into one register, each in its own channel, if that needs no copy.
bool Webs::bundleInPlace(ArrayRef<Arg> args) {
  Bundle all;
  SmallVector<std::pair<Id, uint8_t>, 4> before;
  bool fits = true;
  for (auto [i, arg] : llvm::enumerate(args)) {
    if (!arg.value)
      continue;
    Id web = getWeb(getId(arg.value));
    if (!llvm::is_contained(all, web)) {
      Bundle own = getBundle(web);
      fits &= !isPinned(all) || !isPinned(own);
      all.append(own);
    }
    before.push_back({web, webs[web].channels});
    webs[web].channels &= 1 << i;
  }
  if (fits && fitsRegister(all)) {
    link(all);
    return true;
  }
  for (auto [web, channels] : llvm::reverse(before))
    webs[web].channels = channels;
  return false;
}

/// Keeps each source whose bundle fits beside the others, even if all the rest need copies.
void Webs::bundle(Operation *op, MutableArrayRef<Arg> args, bool keepsChannels) {
  if (keepsChannels && bundleInPlace(args))
    return;
  auto getWebOf = [&](const Arg &arg) { return getWeb(getId(arg.value)); };
  Bundle kept;
  unsigned taken = 0;
  for (auto [i, arg] : llvm::enumerate(args)) {
    if (!arg.value)
      continue;
    Id web = getWebOf(arg);
    Bundle next = kept;
    if (!llvm::is_contained(kept, web)) {
      Bundle own = getBundle(web);
      if (isPinned(kept) && isPinned(own))
        continue;
      next.append(own);
    }
    uint8_t before = webs[web].channels;
    webs[web].channels &= keepsChannels ? 1 << i : 15;
    // The sources that are not settled yet stand in for their copies.
    size_t real = next.size(), first = webs.size();
    for (auto [j, other] : llvm::enumerate(args)) {
      if (!other.value || j == i || taken >> j & 1)
        continue;
      Id otherWeb = getWebOf(other);
      if (llvm::is_contained(ArrayRef(next).take_front(real), otherWeb) &&
          (!keepsChannels || webs[otherWeb].channels == 1 << j))
        continue;
      next.push_back(webs.size());
      webs.push_back({0, 0, 0, uint8_t(keepsChannels ? 1 << j : 15)});
    }
    if (fitsRegister(next))
      kept.assign(next.begin(), next.begin() + real), taken |= 1 << i;
    else
      webs[web].channels = before;
    webs.resize(first);
  }
  for (auto [i, arg] : llvm::enumerate(args)) {
    if (!arg.value || (llvm::is_contained(kept, getWebOf(arg)) &&
                       (!keepsChannels || webs[getWebOf(arg)].channels == 1 << i)))
      continue;
    arg.value = addCopy(op, arg.value).getResult(0);
    kept.push_back(getId(arg.value));
    if (keepsChannels)
      setChannel(kept.back(), i);
  }
  link(kept);
}

void Webs::bundleSources(Operation *op) {
  Args args = getArgs(op);
  size_t count = webs.size();
  for (size_t first = 0; first < args.size(); first += 4)
    bundle(op, MutableArrayRef(args).drop_front(first).take_front(4), keepsChannels(op));
  if (webs.size() != count)
    setArgs(op, args);
}

//===-- Merges ------------------------------------------------------------------------------===//

/// The value behind the copies that isolate a merge, of which there are two in a row at most.
Id Webs::getOrigin(Value value) {
  for (unsigned step = 0; step < 2; ++step) {
    auto copy = value.getDefiningOp<AluOp>();
    if (!copy || !copy.getInstruction().isCopy())
      break;
    value = copy->getOperand(0);
  }
  return getId(value);
}

SmallVector<Webs::Held, 2> &Webs::getHeld(Id web) {
  if (uint32_t at = webs[web].heldAt)
    return held[at - 1];
  SmallVector<Held, 2> &own = held.emplace_back();
  webs[web].heldAt = held.size();
  SmallVector<Segment, 2> range = liveness.getRange(web);
  Id origin = getOrigin(liveness.getValue(web));
  for (Segment segment : llvm::reverse(range))
    own.push_back({{~segment.end, ~segment.begin}, origin});
  return own;
}

bool Webs::tryJoin(Id a, Id b) {
  if (a == b)
    return true;
  // The smaller range goes into the larger.
  getHeld(a);
  size_t size = getHeld(b).size();
  if (getHeld(a).size() < size)
    std::swap(a, b);
  SmallVector<Held, 2> &into = getHeld(a), &from = getHeld(b);
  auto getOverlap = [&](Held one) {
    auto *first = llvm::partition_point(into, [&](Held other) { return other.end <= one.begin; });
    return llvm::make_range(
        first, std::find_if(first, into.end(), [&](Held other) { return other.begin >= one.end; }));
  };
  for (Held one : from)
    for (Held other : getOverlap(one))
      if (other.origin != one.origin)
        return false;

  Bundle bundle = getBundle(a), other = getBundle(b);
  if (webs[a].staysAlone || webs[b].staysAlone)
    return false;
  if (!llvm::is_contained(bundle, b)) {
    if (isPinned(bundle) && isPinned(other))
      return false;
    bundle.append(other);
  }
  llvm::erase(bundle, b);
  uint8_t before = webs[a].channels;
  if (webs[a].channels &= webs[b].channels; !fitsRegister(bundle)) {
    webs[a].channels = before;
    return false;
  }

  link(bundle);
  webs[b].parent = a;
  webs[a].isShared = true;
  webs[a].isPinned |= webs[b].isPinned;
  for (Held one : from) {
    auto overlap = getOverlap(one);
    for (Held equal : overlap)
      one = {{std::min(one.begin, equal.begin), std::max(one.end, equal.end)}, one.origin};
    into.insert(into.erase(overlap.begin(), overlap.end()), one);
  }
  from = {};
  return true;
}

void Webs::coalesceMerges() {
  auto join = [&](Value a, Value b) { return tryJoin(getWeb(getId(a)), getWeb(getId(b))); };
  held.reserve(3 * (isolation.senderCopies.size() + isolation.receiverCopies.size()));
  for (Operation *sender : llvm::reverse(liveness.senders))
    for (auto [value, receiver] : llvm::zip(sender->getOperands(), getReceivers(sender)))
      if (!value.getDefiningOp<UndefOp>())
        join(value, receiver);
  // Backwards, so that a copy stays before a loop rather than in it.
  SmallVector<AluOp> needless;
  std::reverse(isolation.senderCopies.begin(), isolation.senderCopies.end());
  for (AluOp copy : llvm::concat<AluOp>(isolation.receiverCopies, isolation.senderCopies))
    if (join(copy->getResult(0), copy->getOperand(0)))
      needless.push_back(copy);
  for (AluOp copy : needless) {
    copy->replaceAllUsesWith(copy->getOperands());
    copy.erase();
  }
}

} // namespace tepui::r600
