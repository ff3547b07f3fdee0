// What the fixed-function units give a wavefront, and what they take from its exports.

#include "tepui/execution/r600/Wave.h"

namespace tepui::execution::simulator {

/// Where a record has a channel of a varying, if it has it.
static std::optional<uint32_t> findVarying(uint32_t semantic, unsigned channel) {
  if (semantic - kSemanticLocation0 < kMaxLocations)
    return 4 * (semantic - kSemanticLocation0) + channel;
  if (semantic == kSemanticClipDistance0 || semantic == kSemanticClipDistance1)
    return Record::ClipDistance + 4 * (semantic - kSemanticClipDistance0) + channel;
  if (channel == 0 && (semantic == kSemanticLayer || semantic == kSemanticViewport))
    return semantic == kSemanticLayer ? Record::Layer : Record::Viewport;
  return std::nullopt;
}

/// Clip and cull distances share eight places. Without masks, all clip.
static uint32_t placeDistance(uint32_t word, const Metadata &metadata) {
  uint32_t index = word - Record::ClipDistance;
  if (index >= 8 || !(metadata.cullMask >> index & 1))
    return word;
  return Record::CullDistance + llvm::popcount(metadata.cullMask & ((1u << index) - 1));
}

void Wave::loadInputs() {
  if (metadata.stage == ShaderStage::Fragment)
    return loadFragmentInputs();
  for (auto [lane, invocation] : llvm::enumerate(invocations)) {
    if (metadata.stage == ShaderStage::Vertex) {
      registers[0][0].set(lane, machine.environment->draw->firstVertex + invocation.vertexId);
      registers[0][3].set(lane, invocation.instanceId);
      continue;
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      registers[0][axis].set(lane, invocation.localId[axis]);
      registers[1][axis].set(lane, invocation.groupId[axis]);
    }
  }
}

void Wave::loadFragmentInputs() {
  for (auto [lane, fragment] : llvm::enumerate(invocations)) {
    // Barycentrics make a difference only where `interpolate` says so.
    bool varied = fragment.primitive->varies;
    unsigned word = 0;
    for (unsigned pair : Lanes(metadata.barycentrics % 64)) {
      bool isLinear = pair >= unsigned(Barycentric::LinearSample);
      auto weights =
          fragment.barycentrics(isLinear ? Interpolation::Linear : Interpolation::Perspective);
      for (unsigned vertex = 1; vertex < 3; ++vertex, ++word)
        registers[word / 4][word % 4].set(lane, asWord(weights[vertex]));
    }
    fragment.primitive->varies = varied;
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
  }
}

void Wave::fetchAttributes() {
  if (metadata.stage != ShaderStage::Vertex)
    return fail("only a vertex shader has a fetch shader");
  for (const Attribute &attribute : metadata.attributes) {
    if (attribute.gpr >= metadata.gprs)
      return fail("an attribute is beyond the declared registers");
    for (unsigned lane : Lanes(active))
      for (unsigned i = 0; i < 4; ++i)
        registers[attribute.gpr][i].set(
            lane, invocations[lane].loadInput(0, 4 * attribute.location + i, Narrow::No));
  }
}

uint32_t Wave::readParameter(unsigned parameter, unsigned channel, unsigned vertex,
                             unsigned lane) const {
  const Varying &varying = metadata.varyings[parameter];
  if (varying.semantic == kSemanticPrimitiveId)
    return invocations[lane].primitiveId;
  if (varying.semantic == kSemanticPointCoord)
    return asWord(0.5);
  std::optional<uint32_t> word = findVarying(varying.semantic, channel);
  return word ? invocations[lane].loadInput(varying.flat ? 0 : vertex,
                                            placeDistance(*word, metadata), Narrow::No)
              : 0;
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
  for (unsigned lane : Lanes(active & result.defined)) {
    auto at = [&](unsigned vertex) {
      return readParameter(parameter.select - kParameter0, isFlat ? parameter.channel : slot,
                           vertex, lane);
    };
    uint32_t first = result.words[lane] = at(0);
    if (isFlat || (first == at(1) && first == at(2)))
      continue;
    invocations[lane].noteVarying();
    double origin = asFloat(first);
    result.words[lane] = asWord(origin + asFloat(second.words[lane]) * (asFloat(at(1)) - origin) +
                                asFloat(third.words[lane]) * (asFloat(at(2)) - origin));
  }
}

std::optional<uint32_t> Wave::findOutputWord(Export::Type type, unsigned index,
                                             unsigned channel) const {
  auto ifSet = [](bool isSet, uint32_t word) { return isSet ? std::optional(word) : std::nullopt; };
  if (type == Export::Parameter) {
    uint32_t semantic = index < metadata.varyings.size() ? metadata.varyings[index].semantic : 0;
    // A record has one place for what is exported both as a position and as a parameter.
    return semantic < kSemanticLocation0 ? std::nullopt : findVarying(semantic, channel);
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
  return ifSet(distances >> distance & 1, placeDistance(Record::ClipDistance + distance, metadata));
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
