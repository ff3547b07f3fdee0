// Inputs and system values, where docs/r600-objects.md says they are.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/transforms/r600/Emit.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::IoAt;
using tepui::nir::SystemValue;

namespace tepui::r600 {

Arg Interface::getPreloaded(uint32_t preload, unsigned channel) {
  Value &value = preloads[preload][channel];
  if (!value) {
    auto top = OpBuilder::atBlockBegin(emitter.shader.getBody());
    value = UndefOp::create(top, emitter.loc, emitter.word);
  }
  return value;
}

uint32_t Interface::getParameter(uint32_t semantic, bool isFlat) {
  std::vector<Varying> &all = emitter.metadata.varyings;
  auto found = llvm::find_if(all, [&](Varying one) { return one.semantic == semantic; });
  if (found == all.end())
    found = all.insert(found, {semantic, isFlat});
  if (all.size() > kLocations)
    emitter.lacks("room for more than 32 varyings");
  return found - all.begin();
}

/// Before Evergreen, input i arrives interpolated in register i. A varying that is read in two ways
/// is two inputs.
Arg Interface::getInterpolated(Varying wanted, unsigned channel) {
  std::vector<Varying> &all = emitter.metadata.varyings;
  auto found = llvm::find_if(all, [&](const Varying &one) {
    return one.semantic == wanted.semantic && one.flat == wanted.flat && one.at == wanted.at;
  });
  wanted.gpr = found - all.begin();
  if (found == all.end())
    all.push_back(wanted);
  if (all.size() > kLocations)
    emitter.lacks("room for more than 32 varyings");
  return getPreloaded(kAttributes + *wanted.gpr, channel);
}

Arg Interface::loadFlat(uint32_t semantic, unsigned channel) {
  if (!emitter.chip.isEvergreenOrLater())
    return getInterpolated({semantic, /*flat=*/true}, channel);
  Instruction load(AluOpcode::INTERP_LOAD_P0);
  load.mask = 1 << channel;
  return emitter.alu(load, {Source{Source::Parameter, uint8_t(channel), false, false,
                                   getParameter(semantic, /*isFlat=*/true)}});
}

/// One group gives x and y, or z and w. `pair` is j and i.
Arg Interface::interpolate(uint32_t semantic, unsigned channel, std::array<Arg, 2> pair) {
  uint32_t parameter = getParameter(semantic, /*isFlat=*/false);
  Operation *&known = interpolations[{2 * parameter + channel / 2, pair[0].value}];
  if (!known || known->getBlock() != emitter.builder.getInsertionBlock()) {
    Instruction instruction(channel < 2 ? AluOpcode::INTERP_XY : AluOpcode::INTERP_ZW);
    instruction.mask = 3 << (channel & 2);
    Args args;
    for (uint8_t lane = 0; lane < 4; ++lane)
      args.append({pair[~lane & 1], Source{Source::Parameter, lane, false, false, parameter}});
    known = emitter.create<AluOp>(instruction, emitter.getWords(2), args);
  }
  return known->getResult(channel & 1);
}

/// Gives x and y, and then the same from the centre of the pixel.
Operation *Interface::fetchSamplePosition(Arg sample) {
  resources.readDriverConstant(DriverConstant::SamplePositions);
  Instruction fetch = fetchWords(4);
  fetch.mask = 15, fetch.resource = kDriverConstantBuffer;
  return emitter.create<FetchOp>(fetch, emitter.getWords(4), sample);
}

static Barycentric getMode(nir::LoadIoOp op) {
  unsigned index = unsigned(op.getAt() == IoAt::Sample     ? Barycentric::PerspectiveSample
                            : op.getAt() == IoAt::Centroid ? Barycentric::PerspectiveCentroid
                                                           : Barycentric::PerspectiveCenter);
  bool isLinear = nir::getVariable(op.getVar()).has(nir::VarFlags::NoPerspective);
  return Barycentric(index + (isLinear ? unsigned(Barycentric::LinearSample) : 0));
}

std::array<Arg, 2> Interface::getBarycentrics(nir::LoadIoOp op) {
  IoAt at = op.getAt();
  unsigned index = unsigned(getMode(op));
  std::array<Arg, 2> pair = {getPreloaded(kPairs + index, 0), getPreloaded(kPairs + index, 1)};
  if (at != IoAt::AtOffset && at != IoAt::AtSample)
    return pair;

  // x + ddx(x) * offset.x + ddy(x) * offset.y. Under perspective, what is linear on the screen is
  // pair / w and 1 / w.
  Args offset = emitter.getAll(op.getWhere());
  if (at == IoAt::AtSample)
    offset = Args(fetchSamplePosition(offset[0])->getResults().drop_front(2));
  Args moved = {pair[0], pair[1], {}, {}};
  unsigned count = index < unsigned(Barycentric::LinearSample) ? 3 : 2;
  FetchOp slopes[2];
  {
    // In a branch, the neighbours may be inactive.
    OpBuilder::InsertionGuard guard(emitter.builder);
    if (Block *top = emitter.shader.getBody(); emitter.builder.getInsertionBlock() != top)
      emitter.builder.setInsertionPoint(top, llvm::find_if_not(*top, llvm::IsaPred<UndefOp>));
    if (count == 3) {
      moved[2] = getSystemValue(SystemValue::FragCoord, 3);
      for (unsigned i : {0, 1})
        moved[i] = emitter.alu(AluOpcode::MUL_IEEE, {pair[i], moved[2]});
    }
    for (unsigned axis : {0, 1}) {
      Instruction fetch(axis ? FetchOpcode::GET_GRADIENTS_V : FetchOpcode::GET_GRADIENTS_H);
      fetch.mask = (1 << count) - 1, fetch.modifier = 1;
      slopes[axis] = emitter.create<FetchOp>(fetch, emitter.getWords(count), moved);
    }
  }
  for (unsigned axis : {0, 1})
    for (unsigned i = 0; i < count; ++i)
      moved[i] =
          emitter.alu(AluOpcode::MULADD_IEEE, {slopes[axis].getResult(i), offset[axis], moved[i]});
  if (count == 2)
    return {moved[0], moved[1]};
  Arg w = emitter.alu(AluOpcode::RECIP_IEEE, moved[2]);
  return {emitter.alu(AluOpcode::MUL_IEEE, {moved[0], w}),
          emitter.alu(AluOpcode::MUL_IEEE, {moved[1], w})};
}

void Interface::load(nir::LoadIoOp op) {
  nir::VarOp var = nir::getVariable(op.getVar());
  bool isVertex = emitter.metadata.stage == ShaderStage::Vertex;
  if (!isVertex && emitter.metadata.stage != ShaderStage::Fragment)
    return emitter.lacks("such input in this stage");
  if (op.getAt() == IoAt::Vertex)
    return emitter.lacks("per-vertex fragment inputs");
  if (!var || var.getMode() != nir::Mode::Input || nir::getConstant(op.getOffset()) != 0u)
    return emitter.isUnsupported("reading an output, or an input that is not lowered, is");
  uint32_t semantic = findSemantic(emitter, var, op.getBase());
  if (semantic && semantic <= kSemanticClipVertex)
    return emitter.lacks("built-in " + stringifyEnum(var.getBuiltin()) + " in this stage");
  auto sides = llvm::find_if(options.twoSidedColors, [&](TwoSidedColor one) {
    return !isVertex && var.getBuiltin() == Builtin::None && one.front == op.getBase();
  });
  std::array<Arg, 2> pair;
  bool isFlat = op.getAt() == IoAt::Direct;
  emitter.metadata.perSample |= op.getAt() == IoAt::Sample;
  if (!isFlat && emitter.chip.isEvergreenOrLater())
    pair = getBarycentrics(op);
  Args args;
  for (unsigned i = 0; i < nir::getNumComponents(op.getType()); ++i) {
    unsigned channel = op.getComponent() + i;
    auto read = [&](uint32_t varying) {
      return pair[0].value ? interpolate(varying, channel, pair)
             : isFlat      ? loadFlat(varying, channel)
                           : getInterpolated({varying, false, {}, getMode(op)}, channel);
    };
    args.push_back(isVertex ? getPreloaded(kAttributes + op.getBase(), channel) : read(semantic));
    if (sides != options.twoSidedColors.end())
      args.back() = emitter.alu(AluOpcode::CNDGT, {getPreloaded(kFace, 0), args.back(),
                                                   read(findSemantic(emitter, var, sides->back))});
  }
  emitter.set(op, args);
}

static bool shadesSamples(nir::ShaderOp shader) {
  auto asksForSample = [](Operation *op) {
    auto value = dyn_cast<nir::SystemValueOp>(op);
    auto load = dyn_cast<nir::LoadIoOp>(op);
    bool asks = value ? value.getKind() == SystemValue::SampleId ||
                            value.getKind() == SystemValue::SamplePosition
                      : load && load.getAt() == IoAt::Sample;
    return asks ? WalkResult::interrupt() : WalkResult::advance();
  };
  return shader.has(nir::ShaderFlags::SampleShading) || shader.walk(asksForSample).wasInterrupted();
}

Arg Interface::getPrimitiveId() {
  ShaderStage stage = emitter.metadata.stage;
  if (stage == ShaderStage::Fragment)
    return loadFlat(kSemanticPrimitiveId, 0);
  return getPreloaded(kIds, stage == ShaderStage::TessControl      ? 0
                            : stage == ShaderStage::TessEvaluation ? 3
                                                                   : 2);
}

Arg Interface::getSystemValue(SystemValue kind, unsigned component) {
  switch (kind) {
  case SystemValue::VertexIndex:
  case SystemValue::LocalId:
    return getPreloaded(kIds, component);
  case SystemValue::InstanceIndexZeroBase:
    return getPreloaded(kIds, 3);
  case SystemValue::WorkgroupId:
    return getPreloaded(kIds + 1, component);
  case SystemValue::NumWorkgroups:
    return resources.readDriverConstant(DriverConstant::GroupCount, component);
  case SystemValue::FirstVertex:
    return resources.readDriverConstant(DriverConstant::FirstVertex);
  case SystemValue::BaseInstance:
    return resources.readDriverConstant(DriverConstant::BaseInstance);
  case SystemValue::DrawIndex:
    return resources.readDriverConstant(DriverConstant::DrawIndex);
  case SystemValue::ViewIndex:
    return resources.readDriverConstant(DriverConstant::ViewIndex);
  case SystemValue::IsIndexed:
    return emitter.alu(AluOpcode::SETNE_INT,
                       {resources.readDriverConstant(DriverConstant::IsIndexed), Arg::literal(0)});
  case SystemValue::PrimitiveId:
    return getPrimitiveId();
  case SystemValue::InvocationId:
    return emitter.metadata.geometry ? getPreloaded(kIds + 1, 3) : getPreloaded(kIds, 2);
  case SystemValue::FragCoord: {
    Arg coordinate = getPreloaded(kFragCoord, component);
    if (component < 2 && emitter.source.has(nir::ShaderFlags::PixelCenterInteger))
      return emitter.alu(AluOpcode::ADD,
                         {coordinate, Arg::literal(llvm::bit_cast<uint32_t>(-0.5f))});
    return component == 3 ? emitter.alu(AluOpcode::RECIP_IEEE, coordinate) : coordinate;
  }
  case SystemValue::FrontFacing:
    return emitter.alu(AluOpcode::SETGT_DX10, {getPreloaded(kFace, 0), Arg::literal(0)});
  case SystemValue::PointCoord: {
    if (!emitter.chip.isEvergreenOrLater())
      return getInterpolated({kSemanticPointCoord}, component);
    uint32_t pair = kPairs + unsigned(Barycentric::PerspectiveCenter);
    return interpolate(kSemanticPointCoord, component,
                       {getPreloaded(pair, 0), getPreloaded(pair, 1)});
  }
  case SystemValue::SampleId:
    emitter.metadata.perSample = true;
    return getPreloaded(kSample, 3);
  case SystemValue::SamplePosition:
    return fetchSamplePosition(getSystemValue(SystemValue::SampleId, 0))->getResult(component);
  case SystemValue::SampleMask: {
    // The hardware gives the coverage of the whole pixel.
    Arg coverage = getPreloaded(kFace, 2);
    if (!options.applySampleMask && !shadesSamples(emitter.source))
      return coverage;
    Arg own = emitter.alu(AluOpcode::LSHL_INT, {Arg::literal(1), getPreloaded(kSample, 3)});
    return emitter.alu(AluOpcode::AND_INT, {coverage, own});
  }
  default:
    emitter.lacks(
        (kind >= SystemValue::SubgroupSize ? "subgroup operations, and so no " : "system value ") +
        stringifyEnum(kind));
    return Arg::literal(0);
  }
}

void Interface::load(nir::SystemValueOp op) {
  Args args;
  for (unsigned i = 0; i < nir::getNumComponents(op.getType()); ++i)
    args.push_back(getSystemValue(op.getKind(), i));
  emitter.set(op, args);
}

void Interface::load(InputOp op) {
  const Instruction &input = op.getInstruction();
  if (unsigned(input.base) >= kPairs - kIds)
    return emitter.isUnsupported("reading this register is");
  for (OpResult result : op.getResults())
    emitter.set(result,
                getPreloaded(kIds + input.base, getNthBit(input.mask, result.getResultNumber())));
}

// A helper covers no sample. One that was demoted does.
void Interface::load(nir::IsHelperOp op) {
  auto demotes = [](nir::DiscardOp discard) {
    return discard.getKind() == nir::Discard::Demote ? WalkResult::interrupt()
                                                     : WalkResult::advance();
  };
  if (emitter.source.walk(demotes).wasInterrupted())
    emitter.isUnsupported("asking for helpers in a shader that demotes is");
  emitter.set(op, emitter.alu(AluOpcode::SETE_INT, {getPreloaded(kFace, 2), Arg::literal(0)}));
}

void Interface::placeInputs() {
  Metadata &metadata = emitter.metadata;
  // Two pairs share a register.
  std::map<uint32_t, std::array<Value, 4>> registers;
  uint32_t pairs = 0, next = metadata.stage == ShaderStage::Vertex;
  bool isInterpolated =
      metadata.stage == ShaderStage::Fragment && !emitter.chip.isEvergreenOrLater();
  if (isInterpolated)
    next = metadata.varyings.size();
  for (auto &[preload, values] : preloads) {
    if (isInterpolated && preload >= kAttributes) {
      registers[preload - kAttributes] = values;
    } else if (preload < kPairs) {
      registers[preload] = values;
    } else if (preload < kFragCoord) {
      metadata.barycentrics |= 1 << (preload - kPairs);
      std::copy_n(values.begin(), 2, registers[pairs / 2].begin() + pairs % 2 * 2);
      next = pairs++ / 2 + 1;
    } else {
      if (preload >= kAttributes)
        metadata.attributes.push_back({preload - kAttributes, next});
      else
        (preload == kFragCoord ? metadata.positionGpr
         : preload == kFace    ? metadata.faceGpr
                               : metadata.sampleGpr) = next;
      registers[next++] = values;
    }
  }
  for (auto &[gpr, values] : llvm::reverse(registers)) {
    Instruction input;
    input.base = gpr;
    for (auto [channel, value] : llvm::enumerate(values))
      input.mask |= bool(value) << channel;
    emitter.builder.setInsertionPointToStart(emitter.shader.getBody());
    auto op =
        emitter.create<InputOp>(input, emitter.getWords(llvm::popcount(unsigned(input.mask))), {});
    for (OpResult result : op.getResults()) {
      Value standIn = values[getNthBit(input.mask, result.getResultNumber())];
      standIn.replaceAllUsesWith(result);
      standIn.getDefiningOp()->erase();
    }
  }
}

} // namespace tepui::r600
