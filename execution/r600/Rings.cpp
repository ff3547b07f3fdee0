// The memory between the stages before the rasteriser. The pipeline passes records, so this lays
// them out for one shader as a driver and the fixed-function units would, and reads its results
// back.

#include "tepui/execution/r600/Rings.h"

#include "tepui/execution/r600/Simulator.h"

namespace tepui::execution::simulator {

/// Not zero, so that code which leaves them out goes wrong.
constexpr uint32_t kPadding = 16, kFirstFactorByte = 64;

std::optional<uint32_t> findWord(uint32_t semantic, unsigned channel, uint32_t cullMask) {
  auto among = [&](uint32_t first, unsigned count) {
    return channel < count ? std::optional(first + channel) : std::nullopt;
  };
  if (semantic - kSemanticLocation0 < 2 * kMaxLocations)
    return among(4 * ((semantic - kSemanticLocation0) % kMaxLocations), 4);
  // Clip and cull distances share eight places.
  if (uint32_t half = semantic - kSemanticClipDistance0, index = 4 * half + channel; half < 2)
    return cullMask >> index & 1
               ? Record::CullDistance + llvm::popcount(cullMask & ((1u << index) - 1))
               : Record::ClipDistance + index;
  // clang-format off
  switch (semantic) {
  case kSemanticPosition: return among(Record::Position, 4);
  case kSemanticPointSize: return among(Record::PointSize, 1);
  case kSemanticLayer: return among(Record::Layer, 1);
  case kSemanticViewport: return among(Record::Viewport, 1);
  case kSemanticPrimitiveId: return among(Record::PrimitiveId, 1);
  case kSemanticOuterLevels: return among(Record::OuterLevel, 4);
  case kSemanticInnerLevels: return among(Record::InnerLevel, 2);
  default: return std::nullopt;
  }
  // clang-format on
}

/// Calls `visit(byte of the item, word of a record)`.
static void forEachWord(const Item &item, llvm::function_ref<void(uint32_t, uint32_t)> visit) {
  for (const Item::Vector &vector : item.vectors)
    for (unsigned channel = 0; channel < 4; ++channel)
      if (std::optional<uint32_t> word = findWord(vector.semantic, channel, item.cullMask))
        visit(vector.offset + 4 * channel, *word);
}

static void write(const Item &item, const Record &record, Bytes &memory, uint32_t start) {
  forEachWord(item, [&](uint32_t byte, uint32_t word) {
    storeBytes(memory, uint64_t(start) + byte, record.words[word]);
  });
}

static void read(const Item &item, Record &record, const Bytes &memory, uint32_t start) {
  forEachWord(item, [&](uint32_t byte, uint32_t word) {
    record.words[word] = loadWord(memory, uint64_t(start) + byte);
  });
}

static const Item &orEmpty(const std::optional<Item> &item) {
  static const Item empty;
  return item ? *item : empty;
}

static const Item &getOutputs(const Metadata &metadata, size_t stream = 0) {
  return stream < metadata.outputs.size() ? metadata.outputs[stream] : orEmpty(std::nullopt);
}

void bindDriverBuffer(Machine &machine, unsigned resource, Bytes &bytes, uint32_t stride) {
  static const Binding kConstants;
  Bound bound{&kConstants};
  bound.view.bytes = bytes;
  bound.stride = stride;
  machine.resources[resource] = bound;
}

//===-- Tessellation ------------------------------------------------------------------------===//

/// A patch is one of three in its group.
static uint32_t getOwnPatch(const Invocation &invocation) { return invocation.primitiveId % 2 + 1; }

static uint32_t get(const Machine &machine, PatchWord word) {
  return loadWord(machine.patchWords, size_t(4) * word);
}

/// Where the invocation's patch has a vertex that a control shader writes, or without one its own
/// data.
static uint32_t locateOutput(const Machine &machine, std::optional<uint32_t> vertex) {
  return getOwnPatch(machine.group.front()) * get(machine, kOutputPatchSize) +
         (vertex ? get(machine, kFirstOutputVertex) + *vertex * get(machine, kOutputVertexSize)
                 : get(machine, kFirstOutputPatch));
}

static void layOutPatches(Machine &machine, const Item &input, uint32_t inputs, const Item &output,
                          uint32_t outputs) {
  constexpr uint32_t kPatches = 3;
  uint32_t inputSize = input.bytes + kPadding, outputSize = output.bytes + kPadding;
  uint32_t first = kPatches * inputs * inputSize;
  uint32_t patchSize = outputs * outputSize + orEmpty(machine.metadata.patch).bytes;
  machine.patchWords.resize(32);
  for (auto [i, word] :
       llvm::enumerate(std::array{inputs * inputSize, inputSize, inputs, outputs, patchSize,
                                  outputSize, first, first + outputs * outputSize}))
    storeBytes(machine.patchWords, 4 * i, word);
  bindDriverBuffer(machine, kPatchResource, machine.patchWords, 16);
  machine.localShare.assign(first + kPatches * patchSize, 0);
}

static void preparePatch(Machine &machine) {
  const Metadata &metadata = machine.metadata;
  const Invocation &first = machine.group.front();
  const Item &inputs = orEmpty(metadata.inputs);
  if (metadata.stage == ShaderStage::TessControl) {
    layOutPatches(machine, inputs, first.inputs.size(), getOutputs(metadata), first.outputs.size());
    for (auto [i, vertex] : llvm::enumerate(first.inputs))
      write(inputs, *vertex, machine.localShare,
            getOwnPatch(first) * get(machine, kInputPatchSize) +
                i * get(machine, kInputVertexSize));
    return;
  }
  layOutPatches(machine, {}, machine.environment->draw->patchVertices, inputs, first.inputs.size());
  for (auto [i, vertex] : llvm::enumerate(first.inputs))
    write(inputs, *vertex, machine.localShare, locateOutput(machine, i));
  write(orEmpty(metadata.patch), *first.patch, machine.localShare, locateOutput(machine, {}));
}

static Outcome collectPatch(Machine &machine) {
  const Invocation &first = machine.group.front();
  for (auto [i, vertex] : llvm::enumerate(first.outputs))
    read(getOutputs(machine.metadata), vertex, machine.localShare, locateOutput(machine, i));
  read(orEmpty(machine.metadata.patch), *first.patch, machine.localShare,
       locateOutput(machine, {}));
  // The tessellator takes the levels from its own ring, those of isolines in the opposite order.
  uint32_t count = 2 * machine.domain, outer = machine.domain + 1;
  if (machine.factors.size() != count)
    return Outcome::fail("the tessellator needs " + llvm::Twine(count) + " factors for a patch");
  for (uint32_t i = 0; i < count; ++i) {
    auto found = machine.factors.find(kFirstFactorByte + 4 * (getOwnPatch(first) * count + i));
    if (found == machine.factors.end())
      return Outcome::fail("tessellation factor " + llvm::Twine(i) + " is not written");
    first.patch->words[i >= outer ? Record::InnerLevel + i - outer
                                  : Record::OuterLevel + (count == 2 ? 1 - i : i)] = found->second;
  }
  return Outcome::pass();
}

//===-- Geometry shaders --------------------------------------------------------------------===//

static uint32_t locateInput(const Machine &machine, size_t invocation, size_t vertex) {
  return (6 * invocation + 5 - vertex) * (orEmpty(machine.metadata.inputs).bytes + kPadding);
}

static void prepareRing(Machine &machine) {
  machine.ring.assign(locateInput(machine, machine.group.size(), 5), 0);
  for (auto [i, invocation] : llvm::enumerate(machine.group))
    for (auto [vertex, record] : llvm::enumerate(invocation.inputs.take_front(6)))
      write(orEmpty(machine.metadata.inputs), *record, machine.ring,
            locateInput(machine, i, vertex));
  bindDriverBuffer(machine, kRingResource, machine.ring, 4);
}

/// A ring is reached through the same words in every invocation.
static Bytes getRing(Sent &sent, unsigned stream, size_t bytes) {
  Bytes ring(bytes);
  for (auto [word, value] : sent.words[kRingOpcodes[stream]])
    storeBytes(ring, uint64_t(4) * word, value);
  return ring;
}

Outcome runCopyShader(Machine &geometry, Machine &copy, StageRunner &runner) {
  const Metadata &metadata = geometry.metadata;
  for (auto [invocation, sent] : llvm::zip(geometry.group, geometry.sent)) {
    std::vector<Record> records;
    // Stream 0 comes last, so that its records are left.
    for (unsigned stream = std::min<size_t>(metadata.outputs.size(), kStreams); stream--;) {
      size_t size = metadata.outputs[stream].bytes;
      size_t count = llvm::count(sent.events, Sent::Event{stream, false});
      records.assign(std::min<size_t>(count, metadata.geometry->maxVertices), {});
      copy.ring = getRing(sent, stream, records.size() * size);
      bindDriverBuffer(copy, kRingResource, copy.ring, 4);
      std::vector<Invocation> vertices(records.size());
      for (auto [i, vertex] : llvm::enumerate(vertices))
        vertex.vertexId = stream << 30 | i * size / 4, vertex.outputs = records[i];
      TEPUI_TRY(runInWaves(runner, vertices));
    }
    llvm::ArrayRef<Record> rest = records;
    for (auto [stream, cuts] : sent.events) {
      if (cuts) {
        invocation.endPrimitive(stream);
      } else if (stream == 0 && !rest.empty()) {
        invocation.outputs.front() = rest.consume_front();
        invocation.emitVertex(0);
      }
    }
  }
  return Outcome::pass();
}

//===-- All stages --------------------------------------------------------------------------===//

void Wave::loadVertexIds() {
  for (auto [lane, invocation] : llvm::enumerate(invocations)) {
    uint32_t index = &invocation - machine.group.data();
    auto place = [&](size_t vertex) { return locateInput(machine, index, vertex) / 4; };
    auto load = [&, lane = lane](std::initializer_list<std::optional<uint32_t>> words) {
      for (auto [i, word] : llvm::enumerate(words))
        registers[i / 4][i % 4].set(lane, word.value_or(0), word.has_value());
    };
    uint32_t primitive = invocation.primitiveId;
    if (metadata.role == Role::Copy)
      load({invocation.vertexId});
    else if (metadata.stage == ShaderStage::Vertex)
      load({machine.environment->draw->firstVertex + invocation.vertexId,
            metadata.role == Role::Local ? std::optional(index) : std::nullopt, primitive,
            invocation.instanceId});
    else if (metadata.stage == ShaderStage::TessControl)
      load({primitive, getOwnPatch(invocation), invocation.index, kFirstFactorByte});
    else if (metadata.stage == ShaderStage::TessEvaluation)
      load({asWord(invocation.tessCoord[0]), asWord(invocation.tessCoord[1]),
            getOwnPatch(invocation), primitive});
    else
      load({place(0), place(1), primitive, place(2), place(3), place(4), place(5),
            invocation.index});
  }
}

Sent &Wave::getSent(unsigned lane) {
  return machine.sent[&invocations[lane] - machine.group.data()];
}

/// Mesa writes whole vectors, so channels that hold nothing are no fault here.
void Wave::writeStream(const CfInstruction &cf) {
  const Export &output = cf.output;
  const Channel &index = registers[output.indexGpr][0];
  if (output.burst || (output.isIndexed() && output.elementSize != 3))
    return failUnsupported("this form of " + stringifyEnum(cf.opcode).str());
  if (output.isIndexed())
    requireDefined(index, active, "a place in a ring");
  for (unsigned lane : Lanes(active)) {
    uint32_t first = output.arrayBase + (output.isIndexed() ? 4 * index.words[lane] : 0);
    for (unsigned channel : Lanes(output.mask))
      if (const Channel &value = registers[output.gpr][channel]; value.defined & laneBit(lane))
        getSent(lane).words[cf.opcode][first + channel] = value.words[lane];
    requireRoom(getSent(lane).words[cf.opcode].size(), "a ring");
  }
}

void Wave::emitVertex(const CfInstruction &cf) {
  for (unsigned lane : Lanes(active)) {
    if (cf.opcode != CfOpcode::CUT_VERTEX)
      getSent(lane).events.emplace_back(cf.count, false);
    if (cf.opcode != CfOpcode::EMIT_VERTEX)
      getSent(lane).events.emplace_back(cf.count, true);
    requireRoom(getSent(lane).events.size(), "the streams");
  }
}

void prepareInputs(Machine &machine) {
  machine.sent.assign(machine.group.size(), {});
  machine.factors.clear();
  if (machine.metadata.role == Role::Local)
    layOutPatches(machine, getOutputs(machine.metadata), llvm::divideCeil(machine.group.size(), 3),
                  {}, 0);
  else if (machine.metadata.stage == ShaderStage::Geometry)
    prepareRing(machine);
  else if (machine.metadata.stage != ShaderStage::Vertex)
    preparePatch(machine);
}

/// Appends a vertex to each buffer of its stream.
static void capture(Machine &machine, Sent &sent, uint32_t stream) {
  for (uint32_t buffer = 0; buffer < kStreamBuffers; ++buffer) {
    auto output = llvm::find_if(machine.metadata.streamOutputs, [&](const StreamOutput &one) {
      return one.stream == stream && one.buffer == buffer;
    });
    if (output == machine.metadata.streamOutputs.end())
      continue;
    uint64_t &start = machine.streamedBytes[buffer];
    for (auto [word, value] : sent.words[getStreamOpcode(*output, *machine.chip)])
      storeBytes(machine.environment->resolve({kStreamOutputSet, buffer}).bytes,
                 start + uint64_t(4) * word, value);
    start += output->stride;
  }
}

Outcome collectOutputs(Machine &machine) {
  const Metadata &metadata = machine.metadata;
  if (metadata.stage == ShaderStage::TessControl)
    return collectPatch(machine);
  const Item &item = getOutputs(metadata);
  for (auto [i, invocation, sent] : llvm::enumerate(machine.group, machine.sent)) {
    if (metadata.role == Role::Local)
      read(item, invocation.outputs.front(), machine.localShare,
           i * get(machine, kInputVertexSize));
    else if (metadata.role == Role::Export)
      read(item, invocation.outputs.front(), getRing(sent, 0, item.bytes), 0);
    else if (metadata.feedsRasterizer())
      capture(machine, sent, metadata.role == Role::Copy ? invocation.vertexId >> 30 : 0);
  }
  return Outcome::pass();
}

static Outcome checkAgreement(const Item &written, const Item &read) {
  for (const Item::Vector &vector : read.vectors)
    if (const Item::Vector *other = written.find(vector.semantic);
        other && (other->offset != vector.offset || other->offset + 16 > written.bytes))
      return Outcome::fail("two stages disagree on the place of semantic " +
                           llvm::Twine(vector.semantic));
  return Outcome::pass();
}

Outcome connect(Machine &first, Machine &second, bool checksLayouts) {
  const Metadata &producer = first.metadata, &consumer = second.metadata;
  Role needed = consumer.stage == ShaderStage::TessControl ? Role::Local
                : consumer.stage == ShaderStage::Geometry  ? Role::Export
                                                           : Role::Rasterizer;
  if (producer.role != needed)
    return Outcome::fail("the role of a shader does not fit the stage after it");
  if (consumer.stage == ShaderStage::TessEvaluation) {
    if (first.domain && second.domain && first.domain != second.domain)
      return Outcome::fail("the tessellation shaders are for different domains");
    first.domain = second.domain = std::max(first.domain, second.domain);
  }
  if (!checksLayouts)
    return Outcome::pass();
  TEPUI_TRY(checkAgreement(orEmpty(producer.patch), orEmpty(consumer.patch)));
  return checkAgreement(getOutputs(producer), orEmpty(consumer.inputs));
}

} // namespace tepui::execution::simulator
