// Inputs, outputs, system values and what else ties a shader to its stage.

#include "tepui/execution/dxil/Operations.h"

namespace tepui::execution::dxil {
namespace {

/// An instruction as one invocation runs it.
struct Call {
  /// The element that the first operand names.
  const Element &element(const Signature &signature) const {
    static constexpr Element missing;
    auto found = signature.find(x.u(0));
    if (found != signature.end())
      return found->second;
    shader.failure = "an instruction names a signature element that the metadata lacks";
    return missing;
  }
  /// The word that the element, row and column in the first three operands name.
  uint32_t word(const Element &element) const {
    uint32_t word = element.locate(x.u(1), x.u(2));
    if (x.u(2) >= element.columns && element.rows)
      shader.failure = "an instruction names a column that its signature element lacks";
    else if (word == Record::Size && !invocation.helper)
      shader.noteUndefined("an index outside a signature element");
    return word;
  }
  Narrow narrow() const {
    const Instruction &instruction = x.instruction;
    return instruction.width != 16 ? Narrow::No
           : instruction.isFloat   ? Narrow::Float16
                                   : Narrow::Int16;
  }

  Shader &shader;
  Invocation &invocation;
  Operands x;
};

} // namespace

template <typename Body>
static void forEach(Wave &wave, const Instruction &instruction, Body body) {
  for (unsigned lane : Lanes(wave.active)) {
    Call call{wave.shader, wave.invocations[lane], wave.operands(instruction, lane)};
    if constexpr (std::is_void_v<decltype(body(call))>)
      body(call);
    else
      wave.set(instruction, lane, body(call));
  }
}

#define EACH(...)                                                                                  \
  [](Wave &wave, const Instruction &instruction) {                                                 \
    forEach(wave, instruction, [](const Call &c) { return __VA_ARGS__; });                         \
  }

/// With one sample, the centroid and the sample are at the centre of the pixel.
static uint64_t loadInput(const Call &c, float dx = 0, float dy = 0) {
  const Element &element = c.element(c.shader.interface.inputs);
  const Invocation &invocation = c.invocation;
  if (element.semantic == Semantic::VertexId)
    return invocation.vertexId;
  if (element.semantic == Semantic::InstanceId)
    return invocation.instanceId;
  if (!invocation.primitive)
    return invocation.loadInput(c.x.u(3), c.word(element), c.narrow());

  unsigned column = (element.firstColumn + c.x.u(2)) % 4;
  switch (element.semantic) {
  case Semantic::Position:
    return asWord(column == 3 ? 1 / invocation.fragCoord(3) : invocation.fragCoord(column));
  case Semantic::PrimitiveId:
    return invocation.primitiveId;
  case Semantic::IsFrontFace:
    return invocation.primitive->frontFacing ? ~0u : 0;
  case Semantic::SampleIndex:
    return 0;
  case Semantic::Barycentrics:
    return c.x.real(invocation.barycentrics(element.interpolation, dx, dy)[c.x.u(2) % 3]);
  default:
    return invocation.interpolate(c.word(element), element.interpolation, c.narrow(), dx, dy);
  }
}

/// An offset is in sixteenths of a pixel, and has four bits.
static uint64_t loadSnappedInput(const Call &c) {
  auto offset = [&](unsigned i) { return float(llvm::SignExtend32<4>(c.x.u(i))) / 16; };
  return loadInput(c, offset(3), offset(4));
}

static void storeOutput(const Call &c) {
  uint32_t vertex = c.shader.info.stage == Stage::TessControl ? c.invocation.index : 0;
  c.invocation.storeOutput(vertex, c.word(c.element(c.shader.interface.outputs)), c.x.u(3),
                           c.narrow());
}

static uint32_t *locatePatchConstant(const Call &c) {
  uint32_t word = c.word(c.element(c.shader.interface.patchConstants));
  return c.invocation.patch && word < Record::Size ? &c.invocation.patch->words[word] : nullptr;
}

static uint64_t loadPatchConstant(const Call &c) {
  uint32_t *word = locatePatchConstant(c);
  return word ? *word : 0;
}

static void storePatchConstant(const Call &c) {
  if (uint32_t *word = locatePatchConstant(c))
    *word = c.x.u(3);
}

static uint32_t getThreadId(const Call &c) {
  unsigned axis = c.x.u(0) % 3;
  return c.invocation.groupId[axis] * c.shader.info.groupSize[axis] + c.invocation.localId[axis];
}

/// A discarded pixel goes on as a helper for as long as its quad needs one.
static void discard(Wave &wave, const Instruction &instruction) {
  for (unsigned lane : Lanes(wave.active))
    if (wave.operands(instruction, lane).u(0)) {
      wave.invocations[lane].helper = true;
      wave.helpers |= laneBit(lane);
    }
  wave.active &= wholeQuads(~wave.helpers);
}

/// Memory is always coherent, so only the bit that asks the group to meet matters.
static void barrier(Wave &wave, const Instruction &instruction) {
  wave.atBarrier = wave.operands(instruction, 0).u(instruction.operands.size() - 1) & 1;
}

static void getSamplePosition(Wave &wave, const Instruction &instruction) {
  for (unsigned lane : Lanes(wave.active))
    for (unsigned member : {0, 1})
      wave.set(instruction, lane, asWord(0), member);
}

static const Draw &getDraw(const Call &c) {
  static const Draw none;
  return c.shader.environment->draw ? *c.shader.environment->draw : none;
}

llvm::ArrayRef<Operation> getStageOperations() {
  constexpr uint8_t kResult = Operation::kResult;
  static constexpr Operation table[] = {
      {Op::LoadInput, 4, kResult, EACH(loadInput(c))},
      {Op::EvalCentroid, 3, kResult, EACH(c.invocation.primitive ? loadInput(c) : 0)},
      {Op::EvalSampleIndex, 4, kResult, EACH(loadInput(c))},
      {Op::EvalSnapped, 5, kResult, EACH(loadSnappedInput(c))},
      {Op::AttributeAtVertex, 4, kResult,
       EACH(c.invocation.loadInput(c.x.u(3), c.word(c.element(c.shader.interface.inputs)),
                                   c.narrow()))},
      {Op::StoreOutput, 4, 3, EACH(storeOutput(c))},
      {Op::LoadOutputControlPoint, 4, kResult,
       EACH(c.invocation.loadOutput(c.x.u(3), c.word(c.element(c.shader.interface.outputs))))},
      {Op::LoadPatchConstant, 3, kResult, EACH(loadPatchConstant(c))},
      {Op::StorePatchConstant, 4, 3, EACH(storePatchConstant(c))},
      {Op::DomainLocation, 1, kResult, EACH(asWord(c.invocation.tessCoord[c.x.u(0) % 3]))},
      {Op::OutputControlPointId, 0, kResult, EACH(c.invocation.index)},
      {Op::GSInstanceId, 0, kResult, EACH(c.invocation.index)},
      {Op::PrimitiveId, 0, kResult, EACH(c.invocation.primitiveId)},
      {Op::EmitStream, 1, 0, EACH(c.invocation.emitVertex(c.x.u(0)))},
      {Op::CutStream, 1, 0, EACH(c.invocation.endPrimitive(c.x.u(0)))},
      {Op::EmitThenCutStream, 1, 0,
       EACH(c.invocation.emitVertex(c.x.u(0)), c.invocation.endPrimitive(c.x.u(0)))},
      {Op::ThreadId, 1, kResult, EACH(getThreadId(c))},
      {Op::GroupId, 1, kResult, EACH(c.invocation.groupId[c.x.u(0) % 3])},
      {Op::ThreadIdInGroup, 1, kResult, EACH(c.invocation.localId[c.x.u(0) % 3])},
      {Op::FlattenedThreadIdInGroup, 0, kResult, EACH(c.invocation.index)},
      {Op::StartVertexLocation, 0, kResult, EACH(getDraw(c).firstVertex)},
      {Op::StartInstanceLocation, 0, kResult, EACH(getDraw(c).firstInstance)},
      {Op::ViewId, 0, kResult, EACH(0)},
      {Op::SampleIndex, 0, kResult, EACH(0)},
      {Op::RenderTargetGetSampleCount, 0, kResult, EACH(1)},
      {Op::RenderTargetGetSamplePosition, 1, kResult, getSamplePosition},
      {Op::Coverage, 0, kResult, EACH(c.invocation.noteVarying(), c.invocation.covered)},
      {Op::IsHelperLane, 0, kResult, EACH(c.invocation.noteVarying(), c.invocation.helper)},
      {Op::Discard, 1, 0, discard},
      {Op::Barrier, 1, 0, barrier},
      {Op::BarrierByMemoryType, 2, 1, barrier},
      {Op::BarrierByMemoryHandle, 2, 1, barrier},
  };
  return table;
}

} // namespace tepui::execution::dxil
