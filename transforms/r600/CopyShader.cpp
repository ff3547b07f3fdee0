// The end of the last stage before the rasteriser. For a geometry shader that is a shader of its
// own, which the hardware runs on each vertex in the rings.

#include "tepui/dialects/r600/isa/Streams.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;

namespace tepui::r600 {

static constexpr uint32_t kFirstPosition = 60;

static bool isWritten(ArrayRef<Arg> vector) {
  return llvm::any_of(vector, [](const Arg &arg) { return arg.kind != Source::None; });
}

static Vector find(const Vectors &vertex, uint32_t semantic) {
  auto found = vertex.find(semantic);
  return found == vertex.end() ? Vector() : found->second;
}

/// Channel c goes to word `base` + c. So the channels stay in place unless that would need a
/// negative base.
static void capture(const Vector &vector, const StreamOutput &output, const Chip &chip, Sink sink) {
  uint32_t first = output.offset / 4 >= output.channel ? output.channel : 0;
  Vector words;
  for (uint32_t i = 0; i < output.count && output.channel + uint64_t(i) < 4; ++i)
    words[first + i] = vector[output.channel + i];
  Instruction write(getStreamOpcode(output, chip));
  write.base = output.offset / 4 - first;
  if (isWritten(words))
    sink(/*isStream=*/true, write, words);
}

void sendVertex(const Vectors &vertex, unsigned stream, Metadata &metadata, Sink sink) {
  for (const StreamOutput &output : metadata.streamOutputs)
    if (output.stream == stream)
      capture(find(vertex, output.semantic), output, *findChip(metadata.chip), sink);
  if (stream)
    return;
  auto send = [&](ExportTarget target, uint32_t base, const Vector &vector) {
    Instruction instruction;
    instruction.target = target, instruction.base = base;
    sink(/*isStream=*/false, instruction, vector);
  };
  uint32_t next = kFirstPosition;
  send(kPosition, next++, find(vertex, kSemanticPosition));
  Vector extras = {find(vertex, kSemanticPointSize)[0], Arg(), find(vertex, kSemanticLayer)[0],
                   find(vertex, kSemanticViewport)[0]};
  metadata.writesPointSize = isWritten(extras[0]);
  metadata.writesLayer = isWritten(extras[2]);
  metadata.writesViewport = isWritten(extras[3]);
  if (isWritten(extras))
    send(kPosition, next++, extras);
  for (unsigned half : {0, 1})
    if ((metadata.clipMask | metadata.cullMask) >> 4 * half & 15)
      send(kPosition, next++, find(vertex, kSemanticClipDistance0 + half));
  // A fragment shader can read all that comes after the clip vertex.
  for (const auto &[semantic, vector] :
       llvm::make_range(vertex.upper_bound(kSemanticClipVertex), vertex.end())) {
    send(kParameter, metadata.varyings.size(), vector);
    metadata.varyings.push_back({semantic});
  }
  if (metadata.varyings.empty())
    send(kParameter, 0, {});
}

namespace {

/// R0.x has the stream in its two highest bits, and the word of the ring in the others.
class CopyShader {
public:
  explicit CopyShader(ShaderOp geometry)
      : source(geometry.getMetadata()), loc(geometry.getLoc()), builder(geometry.getContext()),
        word(builder.getI32Type()) {
    ShaderInfo info;
    Metadata &own = info.metadata;
    own.chip = source.chip, own.entryPoint = source.entryPoint;
    own.stage = ShaderStage::Vertex, own.role = Role::Copy;
    own.clipMask = source.clipMask, own.cullMask = source.cullMask;
    own.streamOutputs = source.streamOutputs;
    builder.setInsertionPointAfter(geometry);
    shader = ShaderOp::create(builder, loc, info);
    builder.setInsertionPointToStart(&shader.getBodyRegion().emplaceBlock());
  }

  void build() {
    constexpr uint32_t kStreamShift = 30;
    Instruction input;
    input.mask = 1;
    Value both = create<InputOp>(input, word, {})->getResult(0);
    if (source.outputs.size() == 1)
      return copy(0, both);
    Value address = alu(AluOpcode::AND_INT, word, both, (1u << kStreamShift) - 1);
    Value stream = alu(AluOpcode::LSHR_INT, word, both, kStreamShift);
    for (unsigned i = std::min<size_t>(source.outputs.size(), kStreams); i--;) {
      if (i && llvm::none_of(source.streamOutputs, [&](auto &one) { return one.stream == i; }))
        continue;
      Value isStream = alu(AluOpcode::PRED_SETE_INT, builder.getNoneType(), stream, i);
      auto branch = IfOp::create(builder, loc, TypeRange(), isStream, ArrayRef<int32_t>());
      OpBuilder::InsertionGuard guard(builder);
      for (Region *region : branch.getRegions()) {
        builder.setInsertionPointToStart(&region->emplaceBlock());
        if (region == &branch.getThenRegion())
          copy(i, address);
        YieldOp::create(builder, loc, ValueRange());
      }
    }
  }

private:
  template <typename Op>
  Operation *create(Instruction instruction, TypeRange types, ArrayRef<Arg> args) {
    auto operands = bindArgs(instruction, args);
    return Op::create(builder, loc, types, operands, instruction);
  }

  Value alu(AluOpcode opcode, Type type, Value left, uint32_t right) {
    return create<AluOp>(opcode, type, {left, Arg::literal(right)})->getResult(0);
  }

  void copy(unsigned stream, Value address) {
    Vectors vertex;
    for (const Item::Vector &vector : source.outputs[stream].vectors) {
      Operation *fetch =
          create<FetchOp>(fetchFromRing(vector.offset), SmallVector<Type, 4>(4, word), {address});
      llvm::copy(fetch->getResults(), vertex[vector.semantic].begin());
    }
    sendVertex(vertex, stream, shader.getMetadata(),
               [&](bool isStream, Instruction instruction, ArrayRef<Arg> args) {
                 isStream ? create<StreamOp>(instruction, {}, args)
                          : create<ExportOp>(instruction, {}, args);
               });
  }

  const Metadata &source;
  Location loc;
  OpBuilder builder;
  Type word;
  ShaderOp shader;
};

} // namespace

void addCopyShader(ShaderOp geometry) { CopyShader(geometry).build(); }

} // namespace tepui::r600
