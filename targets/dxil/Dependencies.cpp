// Finds which outputs depend on which inputs, for view instancing.
//
// Each value has a set of the inputs that reach it, through operands, memory or the branches before
// it. The answer may only err towards more dependence, so all memory counts as one cell, and
// beyond 64 inputs several share a bit.

#include "tepui/targets/dxil/Steps.h"

#include "llvm/Bitcode/LLVMBitCodes.h"

using namespace llvm;

namespace tepui::dxil {
using namespace bitcode;
namespace {

using Inputs = uint64_t;
constexpr Inputs allInputs = ~Inputs(0);
constexpr unsigned scalarsPerSignature = 128;

class Analysis {
public:
  Analysis(const Declarations &declarations, const Usage &usage)
      : declarations(declarations), stage(declarations.info.stage),
        usesViewId(usage.has(ShaderFlag::ViewId)) {}

  void visitFunction(const Body &body, ArrayRef<SignatureAccess> accesses) {
    SmallVector<Inputs, 256> values(body.values);
    control = memory = 0;
    // A loop feeds values back. It seldom takes more than one more round to settle.
    constexpr unsigned rounds = 4;
    for (unsigned round = 0; round < rounds; ++round)
      if (!propagate(body, accesses, values))
        return;
    control = memory = allInputs;
    propagate(body, accesses, values);
  }

  Dependencies getTables() const {
    Dependencies tables;
    for (unsigned stream = 0; stream < (stage == Stage::Geometry ? 4 : 1); ++stream)
      tables.push_back(getTable(SignatureKind::Input, SignatureKind::Output, stream));
    if (stage == Stage::Hull)
      tables.push_back(getTable(SignatureKind::Input, SignatureKind::Patch, 0));
    if (stage == Stage::Domain)
      tables.push_back(getTable(SignatureKind::Patch, SignatureKind::Output, 0));
    return tables;
  }

private:
  /// Returns whether another round could add something.
  bool propagate(const Body &body, ArrayRef<SignatureAccess> accesses,
                 MutableArrayRef<Inputs> values) {
    bool hasLoop = false, changed = false;
    unsigned block = 0, nextValue = 0;
    auto merge = [&](Inputs &into, Inputs more) {
      changed |= (more & ~into) != 0;
      into |= more;
    };
    for (auto [position, header] : enumerate(body.instructions.headers)) {
      ArrayRef<Field> fields = body.instructions.getFields(position);
      Inputs inputs = 0;
      for (Field field : fields)
        if (field.getList() == Field::Local)
          inputs |= values[field.getPosition()];
      switch (header.code) {
      case bitc::FUNC_CODE_INST_BR:
      case bitc::FUNC_CODE_INST_SWITCH:
        hasLoop |= header.code == bitc::FUNC_CODE_INST_SWITCH || fields[0].getPosition() <= block ||
                   (fields.size() > 1 && fields[1].getPosition() <= block);
        merge(control, inputs);
        [[fallthrough]];
      case bitc::FUNC_CODE_INST_RET:
        ++block;
        break;
      case bitc::FUNC_CODE_INST_PHI:
        inputs |= control;
        break;
      case bitc::FUNC_CODE_INST_STORE:
        merge(memory, inputs | control);
        break;
      case bitc::FUNC_CODE_INST_LOAD:
        inputs |= memory;
        break;
      default:
        if (!accesses.empty() && accesses.front().instruction == position)
          inputs |= visitAccess(accesses.consume_front().call, block ? inputs | control : inputs);
      }
      if (header.definesValue)
        merge(values[nextValue++], inputs);
    }
    return hasLoop && changed;
  }

  Inputs &assignBit(Inputs &input) {
    if (!input)
      input = Inputs(1) << nextBit++ % 64;
    return input;
  }

  /// Records a store of a value that depends on `stored`, or returns what a load reads.
  Inputs visitAccess(CallOp call, Inputs stored) {
    Opcode opcode = call.getOpcode();
    if (opcode == Opcode::ViewID)
      return assignBit(viewId);
    if (opcode == Opcode::LoadOutputControlPoint)
      return allInputs;
    SignatureKind kind = getAccessedSignature(opcode);
    ElementOp op = declarations.getSignature(kind)[*call.getArgument(0).getConstant()];
    const Element &element = op.getInfo();
    if (!element.isPacked(stage))
      return 0;
    std::optional<uint64_t> row = call.getArgument(1).getConstant();
    unsigned column = element.column + *call.getArgument(2).getConstant();
    Inputs loaded = 0;
    for (unsigned i = row.value_or(0), end = row ? i + 1 : element.rows; i < end; ++i) {
      Inputs &scalar = scalars[getSlot(kind, element.stream)][(element.row + i) * 4 + column];
      if (element.isRead(stage))
        loaded |= assignBit(scalar);
      else
        scalar |= stored;
    }
    return loaded;
  }

  static unsigned getSlot(SignatureKind kind, unsigned stream) {
    return kind == SignatureKind::Input ? 0 : kind == SignatureKind::Patch ? 2 : 1 + stream;
  }

  DependencyTable getTable(SignatureKind from, SignatureKind to, unsigned stream) const {
    DependencyTable table;
    table.inputRows = declarations.countRows(from);
    table.outputRows = declarations.countRows(to, stream);
    unsigned words = divideCeil(table.outputRows, 8);

    // Transposes the sets: which outputs does each bit reach?
    uint32_t reached[64][4];
    std::memset(reached, 0, std::min(nextBit, 64u) * sizeof(*reached));
    for (unsigned output = 0; output < table.outputRows * 4; ++output) {
      Inputs inputs = scalars[getSlot(to, stream)][output];
      for (inputs &= maskTrailingOnes<Inputs>(std::min(nextBit, 64u)); inputs; inputs &= inputs - 1)
        reached[countr_zero(inputs)][output / 32] |= 1u << output % 32;
    }
    auto copyMask = [&](Inputs bit, uint32_t *into) {
      if (bit)
        std::copy_n(reached[countr_zero(bit)], words, into);
    };
    if (usesViewId && from == SignatureKind::Input) {
      table.onViewId.resize(words);
      copyMask(viewId, table.onViewId.data());
    }
    table.onInputs.resize(size_t(table.inputRows) * 4 * words);
    for (size_t input = 0; input < table.inputRows * 4; ++input)
      copyMask(scalars[getSlot(from, 0)][input], table.onInputs.data() + input * words);
    return table;
  }

  const Declarations &declarations;
  Stage stage;
  bool usesViewId;
  /// The bit of each input scalar, and the inputs of each output scalar. No stage has both patch
  /// constants and a second stream, so they share a slot.
  Inputs scalars[5][scalarsPerSignature] = {};
  Inputs viewId = 0, control = 0, memory = 0;
  unsigned nextBit = 0;
};

} // namespace

Dependencies findDependencies(const Declarations &declarations, const Usage &usage,
                              const Module &module, const Code &code) {
  if (declarations.info.stage == Stage::Compute)
    return {};
  Analysis analysis(declarations, usage);
  ArrayRef<SignatureAccess> rest = code.accesses;
  for (unsigned function = 0; function < module.bodies.size(); ++function) {
    ArrayRef<SignatureAccess> own =
        rest.take_while([&](const SignatureAccess &access) { return access.function == function; });
    analysis.visitFunction(module.bodies[function], own);
    rest = rest.drop_front(own.size());
  }
  return analysis.getTables();
}

} // namespace tepui::dxil
