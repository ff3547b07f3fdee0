// Finds the op that already computes a value.

#include "tepui/transforms/nir/ValueTable.h"
#include "tepui/dialects/nir/Ops.h"

using namespace mlir;

namespace tepui::nir {

static std::optional<uint64_t> getImmediate(Operation *op) {
  if (auto alu = dyn_cast<AluOp>(op))
    return uint64_t(alu.getFlags());
  if (auto extract = dyn_cast<ExtractOp>(op))
    return extract.getIndex();
  if (auto vec = dyn_cast<VecOp>(op))
    return vec.getSwizzle();
  return std::nullopt;
}

/// The same for either order of the first two operands.
static uint32_t hashKey(const ValueTable::Key &key) {
  auto mix = [](uint64_t hash) { return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15; };
  OperationName name = key.name;
  uint64_t rest = key.properties ? uint64_t(name.hashOpProperties(key.properties)) : key.immediate;
  uint64_t hash = mix(mix(uintptr_t(key.name.getAsOpaquePointer()) + rest) +
                      uintptr_t(key.type.getAsOpaquePointer()));
  for (auto [index, operand] : llvm::enumerate(key.operands))
    hash = (index < 2 ? hash : mix(hash)) + mix(uintptr_t(operand.getAsOpaquePointer()));
  return mix(hash) >> 32;
}

static bool haveSameOperands(Operation *op, ArrayRef<Value> operands) {
  MutableArrayRef<OpOperand> own = op->getOpOperands();
  if (own.size() != operands.size())
    return false;
  size_t first = 0;
  if (own.size() >= 2 && own[0].get() == operands[1] && own[1].get() == operands[0])
    if (std::optional<Alu> opcode = getAlu(op); opcode && getInfo(*opcode).commutative)
      first = 2;
  for (size_t i = first; i < own.size(); ++i)
    if (own[i].get() != operands[i])
      return false;
  return true;
}

static bool matches(Operation *op, const ValueTable::Key &key, unsigned numResults) {
  if (op->getName() != key.name || op->getNumResults() != numResults ||
      op->getResult(0).getType() != key.type || !haveSameOperands(op, key.operands))
    return false;
  if (key.properties)
    return key.name.compareOpProperties(op->getPropertiesStorage(), key.properties);
  return getImmediate(op).value_or(0) == key.immediate;
}

ValueTable::Entry &ValueTable::probe(const Key &key, uint32_t hash, unsigned numResults) {
  Entry *vacant = nullptr;
  for (size_t index = hash;; ++index) {
    Entry &entry = entries[index & (entries.size() - 1)];
    if (!entry.op)
      return vacant ? *vacant : entry;
    if (!isOpen[entry.scope])
      vacant = vacant ? vacant : &entry;
    else if (entry.hash == hash && matches(entry.op, key, numResults))
      return entry;
  }
}

Operation *ValueTable::find(const Key &key) {
  Entry &entry = probe(key, hashKey(key), 1);
  return isVisible(entry) ? entry.op : nullptr;
}

Operation *ValueTable::findOrInsert(Operation *op) {
  SmallVector<Value, 16> operands;
  for (OpOperand &operand : op->getOpOperands())
    operands.push_back(operand.get());
  std::optional<uint64_t> immediate = getImmediate(op);
  // A key says nothing of attributes.
  if (!immediate && !op->getRawDictionaryAttrs().empty())
    return op;
  Key key{op->getName(), op->getResult(0).getType(), operands, immediate.value_or(0),
          immediate ? OpaqueProperties(nullptr) : op->getPropertiesStorage()};
  uint32_t hash = hashKey(key);
  Entry &entry = probe(key, hash, op->getNumResults());
  if (isVisible(entry))
    return entry.op;
  used += !entry.op;
  entry = {op, hash, scope};
  if (used * 2 > entries.size())
    grow();
  return op;
}

void ValueTable::grow() {
  auto isKept = [&](const Entry &entry) { return entry.op && isOpen[entry.scope]; };
  used = llvm::count_if(entries, isKept);
  size_t size = std::max<size_t>(entries.size(), llvm::PowerOf2Ceil(used * 4));
  std::vector<Entry> old = std::exchange(entries, std::vector<Entry>(size));
  for (const Entry &entry : llvm::make_filter_range(old, isKept)) {
    size_t index = entry.hash;
    while (entries[index & (entries.size() - 1)].op)
      ++index;
    entries[index & (entries.size() - 1)] = entry;
  }
}

} // namespace tepui::nir
