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

uint32_t ValueTable::hash(const Key &key) {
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

Operation *ValueTable::find(const Key &key, uint32_t hash, unsigned numResults) {
  for (size_t index = hash; at(index).op; ++index)
    if (const Entry &entry = at(index); entry.hash == hash && isOpen[entry.scope] &&
                                        entry.op->getBlock() && matches(entry.op, key, numResults))
      return entry.op;
  return nullptr;
}

Operation *ValueTable::find(const Key &key, uint32_t hash) { return find(key, hash, 1); }

void ValueTable::insert(Operation *op, uint32_t hash) {
  size_t index = hash;
  while (at(index).op && isOpen[at(index).scope] &&
         (at(index).hash != hash || at(index).op->getBlock()))
    ++index;
  used += !at(index).op;
  at(index) = {op, hash, scope};
  if (used * 2 > entries.size())
    grow();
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
  uint32_t code = hash(key);
  if (Operation *known = find(key, code, op->getNumResults()))
    return known;
  insert(op, code);
  return op;
}

void ValueTable::grow() {
  auto isKept = [&](const Entry &entry) { return entry.op && isOpen[entry.scope]; };
  used = llvm::count_if(entries, isKept);
  size_t size = std::max<size_t>(entries.size(), llvm::PowerOf2Ceil(used * 4));
  std::vector<Entry> old = std::exchange(entries, std::vector<Entry>(size));
  for (const Entry &entry : llvm::make_filter_range(old, isKept)) {
    size_t index = entry.hash;
    while (at(index).op)
      ++index;
    at(index) = entry;
  }
}

} // namespace tepui::nir
