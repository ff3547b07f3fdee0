// What the fixed-function units give a wavefront, and what they take from its exports.

#include "tepui/execution/r600/Rings.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tepui::execution::simulator {

void Wave::loadInputs() {
  if (metadata.stage == ShaderStage::Fragment)
    return loadFragmentInputs();
  if (metadata.stage != ShaderStage::Compute)
    return loadVertexIds();
  for (auto [lane, invocation] : llvm::enumerate(invocations)) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      registers[0][axis].set(lane, invocation.localId[axis]);
      registers[1][axis].set(lane, invocation.groupId[axis]);
    }
  }
}

/// Barycentrics make a difference only where `mixParameter` says so.
static auto getWeights(Invocation &fragment, Barycentric at) {
  llvm::SaveAndRestore unchanged(fragment.primitive->varies);
  return fragment.barycentrics(at >= Barycentric::LinearSample ? Interpolation::Linear
                                                               : Interpolation::Perspective);
}

void Wave::loadFragmentInputs() {
  for (auto [lane, fragment] : llvm::enumerate(invocations)) {
    unsigned word = 0;
    for (unsigned pair : Lanes(metadata.barycentrics % 64)) {
      auto weights = getWeights(fragment, Barycentric(pair));
      for (unsigned vertex = 1; vertex < 3; ++vertex, ++word)
        registers[word / 4][word % 4].set(lane, asWord(weights[vertex]));
    }
    auto load = [&, lane = lane](std::optional<uint32_t> gpr, unsigned channel, uint32_t value) {
      registers[*gpr % kRegisters][channel].set(lane, value);
    };
    for (unsigned i = 0; i < 4 && metadata.positionGpr; ++i)
      load(metadata.positionGpr, i,
           asWord(i < 3 ? fragment.fragCoord(i) : 1 / fragment.fragCoord(i)));
    if (metadata.faceGpr) {
      fragment.noteVarying();
      load(metadata.faceGpr, 0, asWord(fragment.primitive->frontFacing ? 1 : -1));
      load(metadata.faceGpr, 2, fragment.covered);
    }
    if (metadata.sampleGpr)
      load(metadata.sampleGpr, 3, 0);
    for (auto [index, varying] : llvm::enumerate(metadata.varyings))
      for (unsigned i = 0; i < 4 && varying.gpr; ++i)
        load(varying.gpr, i, loadInterpolated(index, i, lane));
  }
}

uint32_t Wave::readParameter(unsigned parameter, unsigned channel, unsigned vertex,
                             unsigned lane) const {
  const Varying &varying = metadata.varyings[parameter];
  if (varying.semantic == kSemanticPrimitiveId)
    return invocations[lane].primitiveId;
  if (varying.semantic == kSemanticPointCoord)
    return asWord(0.5);
  std::optional<uint32_t> word = findWord(varying.semantic, channel, metadata.cullMask);
  return word ? invocations[lane].loadInput(varying.flat ? 0 : vertex, *word, Narrow::No) : 0;
}

/// The weights are those of the second and the third vertex.
uint32_t Wave::mixParameter(unsigned parameter, unsigned channel, unsigned lane, float second,
                            float third) {
  auto at = [&](unsigned vertex) { return readParameter(parameter, channel, vertex, lane); };
  uint32_t first = at(0);
  if (first == at(1) && first == at(2))
    return first;
  invocations[lane].noteVarying();
  double origin = asFloat(first);
  return asWord(origin + second * (asFloat(at(1)) - origin) + third * (asFloat(at(2)) - origin));
}

/// Before Evergreen, inputs are interpolated before the shader starts.
uint32_t Wave::loadInterpolated(unsigned parameter, unsigned channel, unsigned lane) {
  auto weights = getWeights(invocations[lane], metadata.varyings[parameter].at);
  return mixParameter(parameter, channel, lane, weights[1], weights[2]);
}

/// Of each pair of slots, the even one brings the weight of the third vertex and the odd one that
/// of the second. Only the slots that the opcode names have a result.
void Wave::interpolate(const AluInstruction &alu, unsigned slot, Channel &result) {
  const AluSource &parameter = alu.usedSources().back();
  bool isFlat = alu.opcode == AluOpcode::INTERP_LOAD_P0;
  if (parameter.select < kParameter0 || (!isFlat && alu.usedSources().size() == 1))
    return failUnsupported("this form of interpolation");
  llvm::StringRef channels = stringifyEnum(alu.opcode).rsplit('_').second;
  const Channel &second = operands[slot | 1][0], &third = operands[slot & 2][0];
  if (!isFlat)
    result.defined = channels.contains("XYZW"[slot]) ? second.defined & third.defined : 0;
  unsigned index = parameter.select - kParameter0;
  for (unsigned lane : Lanes(active & result.defined))
    result.words[lane] = isFlat ? readParameter(index, parameter.channel, 0, lane)
                                : mixParameter(index, slot, lane, asFloat(second.words[lane]),
                                               asFloat(third.words[lane]));
}

std::optional<uint32_t> Wave::findOutputWord(Export::Type type, unsigned index,
                                             unsigned channel) const {
  auto ifSet = [](bool isSet, uint32_t word) { return isSet ? std::optional(word) : std::nullopt; };
  if (type == Export::Parameter) {
    uint32_t semantic = index < metadata.varyings.size() ? metadata.varyings[index].semantic : 0;
    // A record has one place for what is exported both as a position and as a parameter.
    return semantic < kSemanticLocation0 && semantic != kSemanticPrimitiveId
               ? std::nullopt
               : findWord(semantic, channel, 0);
  }
  if (type == Export::Pixel && index == Export::kDepth)
    return std::array{ifSet(metadata.writesDepth, Record::Depth),
                      ifSet(metadata.writesStencil, Record::StencilReference),
                      ifSet(metadata.writesSampleMask, Record::SampleMask),
                      ifSet(false, 0)}[channel];
  if (type == Export::Pixel && metadata.dualSource && index == 1)
    return Record::SecondSource + channel;
  if (type == Export::Pixel)
    return ifSet(metadata.colorMask >> (4 * index + channel) & 1, 4 * index + channel);
  index -= Export::kFirstPosition;
  if (index-- == 0)
    return Record::Position + channel;
  if ((metadata.writesPointSize || metadata.writesLayer || metadata.writesViewport) && index-- == 0)
    return std::array{ifSet(metadata.writesPointSize, Record::PointSize), ifSet(false, 0),
                      ifSet(metadata.writesLayer, Record::Layer),
                      ifSet(metadata.writesViewport, Record::Viewport)}[channel];
  uint32_t distances = metadata.clipMask | metadata.cullMask;
  uint32_t distance = 4 * (index + !(distances & 15)) + channel;
  return ifSet(
      distances >> distance & 1,
      findWord(kSemanticClipDistance0 + distance / 4, channel, metadata.cullMask).value_or(0));
}

void Wave::runExport(const Export &output) {
  for (unsigned i = 0; i <= output.burst; ++i) {
    for (auto [channel, swizzle] : llvm::enumerate(output.swizzle)) {
      std::optional<uint32_t> word = findOutputWord(output.type, output.arrayBase + i, channel);
      if (!word || swizzle == kSwizzleMasked)
        continue;
      Channel value = select(output.gpr + i, swizzle);
      requireDefined(value, active, "an export");
      for (unsigned lane : Lanes(active))
        invocations[lane].storeOutput(0, *word, value.words[lane], Narrow::No);
    }
  }
}

} // namespace tepui::execution::simulator
