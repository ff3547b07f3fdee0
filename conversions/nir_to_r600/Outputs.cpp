// Gathers outputs by vector, and sends them where docs/r600-objects.md says they go.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/dialects/r600/isa/Streams.h"

using namespace mlir;
using tepui::nir::Builtin;

namespace tepui::r600 {

static constexpr unsigned kMaxColorTargets = 8;
static constexpr uint32_t kDepthExport = 61;

unsigned countColorTargets(nir::ShaderOp shader, const Options &options) {
  if (shader.getStage() != nir::Stage::Fragment)
    return 0;
  uint32_t declared = 0, sources = 2 * options.dualSource;
  for (nir::VarOp var : shader.getOps<nir::VarOp>()) {
    if (var.getMode() != nir::Mode::Output || var.getBuiltin() != Builtin::None)
      continue;
    declared = std::max(declared, var.getDriverLocation() + nir::countSlots(var.getPointee()));
    sources = var.getIndex() ? 2 : sources;
  }
  return sources ? sources : options.colorBuffers.value_or(declared);
}

uint32_t findSemantic(Emitter &emitter, nir::VarOp var, uint32_t slot) {
  Builtin builtin = var.getBuiltin();
  if (builtin == Builtin::ClipDistance || builtin == Builtin::CullDistance) {
    Metadata &metadata = emitter.metadata;
    (builtin == Builtin::ClipDistance ? metadata.clipMask : metadata.cullMask) =
        getDistanceMask(var);
    if (nir::getNumElements(var.getPointee()) > kMaxDistances ||
        metadata.clipMask & metadata.cullMask)
      emitter.lacks("room for more than 8 clip and cull distances");
  }
  uint32_t semantic = getSemantic(var, slot);
  if (!semantic && builtin == Builtin::None)
    emitter.lacks("location " + Twine(slot));
  else if (!semantic || var.has(nir::VarFlags::Patch))
    emitter.lacks("built-in " + stringifyEnum(builtin) + " in this stage");
  return semantic;
}

void Outputs::storePixel(nir::StoreIoOp op, nir::VarOp var, ArrayRef<Arg> args) {
  Metadata &metadata = emitter.metadata;
  auto setExtra = [&](unsigned channel, bool &isWritten) {
    extras[channel] = args[0], isWritten = true;
  };
  uint32_t target = op.getBase() + var.getIndex();
  if (var.getBuiltin() == Builtin::FragDepth) {
    setExtra(0, metadata.writesDepth);
  } else if (var.getBuiltin() == Builtin::FragStencil) {
    setExtra(1, metadata.writesStencil);
  } else if (var.getBuiltin() == Builtin::SampleMask) {
    if (!op.getBase() && !op.getComponent())
      setExtra(2, metadata.writesSampleMask);
  } else if (var.getBuiltin() != Builtin::None) {
    emitter.lacks("built-in " + stringifyEnum(var.getBuiltin()) + " in this stage");
  } else if (target >= kMaxColorTargets) {
    emitter.lacks("colour target " + Twine(target));
  } else {
    metadata.dualSource |= var.getIndex();
    llvm::copy(args, vectors[target].begin() + op.getComponent());
    if (options.alphaToOne && nir::isFloat(op.getValue().getType()))
      vectors[target][3] = Arg::literal(kFloatOneBits);
  }
}

void Outputs::store(nir::StoreIoOp op) {
  nir::VarOp var = nir::getVariable(op.getVar());
  // Those of a geometry shader stand just before the vertex is emitted.
  if (vectors.empty())
    block = emitter.metadata.geometry ? op->getBlock() : emitter.source.getBody();
  if (!var || op->getBlock() != block || op.getVertex() || nir::getConstant(op.getOffset()) != 0u)
    return emitter.isUnsupported("an output that is not lowered to a temporary is");
  Args args = emitter.getAll(op.getValue());
  if (emitter.metadata.stage == ShaderStage::Fragment)
    storePixel(op, var, args);
  else
    set(findSemantic(emitter, var, op.getBase()), op.getComponent(), args);
}

void Outputs::set(uint32_t semantic, unsigned channel, ArrayRef<Arg> args) {
  llvm::copy(args, vectors[semantic].begin() + channel);
}

void Outputs::emitExport(Instruction instruction, ArrayRef<Arg> vector) {
  // An equal vector shares the moves that it may need.
  auto isEqual = [](const Arg &a, const Arg &b) {
    return a.value == b.value && !std::memcmp(&a, &b, sizeof(Source));
  };
  auto *same =
      llvm::find_if(exported, [&](auto &one) { return llvm::equal(one.first, vector, isEqual); });
  Args args = same == exported.end() ? Args(vector) : getArgs(same->second);
  llvm::copy(vector, exported.emplace_back().first.begin());
  exported.back().second = emitter.create<ExportOp>(instruction, {}, args);
}

void Outputs::writeRing(const Item &item, unsigned stream, Arg place) {
  constexpr uint32_t kReach = 1 << 10;
  // A place that is known and near needs no register.
  bool isDirect = place.kind == Source::Literal && place.bits < kReach;
  Value index = isDirect ? Value() : emitter.toRegister(place);
  for (const Item::Vector &vector : item.vectors) {
    auto found = vectors.find(vector.semantic);
    if (found == vectors.end())
      continue;
    Instruction write(kRingOpcodes[stream]);
    write.base = vector.offset / 4 + (isDirect ? 4 * place.bits : 0);
    Args args(found->second.begin(), found->second.end());
    if (index)
      args.push_back(index);
    emitter.create<StreamOp>(write, {}, args);
  }
  vectors.clear();
}

void Outputs::emitVertex(ControlOp op) {
  uint32_t stream = op.getInstruction().target;
  if (stream >= std::min<size_t>(emitter.metadata.outputs.size(), kStreams) ||
      op->getNumOperands() != 1 || (!vectors.empty() && block != op->getBlock()))
    return emitter.isUnsupported("a vertex that is not lowered is");
  writeRing(emitter.metadata.outputs[stream], stream, emitter.get(op->getOperand(0)));
  emitter.create<ControlOp>(op.getInstruction(), {}, {});
}

void Outputs::exportPixel() {
  Metadata &metadata = emitter.metadata;
  metadata.dualSource |= options.dualSource;
  if (options.colorBuffers > kMaxColorTargets)
    return emitter.lacks("room for more than 8 colour buffers");
  if (options.writeAll && (!options.colorBuffers || metadata.dualSource))
    return emitter.isUnsupported(
        "writing all colour buffers without their number, or with two sources, is");
  unsigned count = vectors.empty() ? 0 : vectors.rbegin()->first + 1;
  count = metadata.dualSource         ? 2
          : options.writeAll && count ? *options.colorBuffers
                                      : std::min(count, options.colorBuffers.value_or(count));
  auto send = [&](uint32_t base, const Vector &vector) {
    Instruction instruction;
    instruction.target = kPixel, instruction.base = base;
    emitExport(instruction, vector);
  };
  for (unsigned target = 0; target < count; ++target)
    for (auto [channel, arg] : llvm::enumerate(vectors[options.writeAll ? 0 : target]))
      metadata.colorMask |= uint32_t(arg.kind != Source::None) << (4 * target + channel);
  if (!metadata.dualSource)
    count = llvm::divideCeil(llvm::bit_width(metadata.colorMask), 4);
  for (unsigned target = 0; target < count; ++target)
    send(target, vectors[options.writeAll ? 0 : target]);
  if (metadata.writesDepth || metadata.writesStencil || metadata.writesSampleMask)
    send(kDepthExport, extras);
  else if (!count)
    send(0, {});
}

void Outputs::finish() {
  Metadata &metadata = emitter.metadata;
  if (metadata.stage == ShaderStage::Fragment) {
    exportPixel();
  } else if (metadata.role == Role::Export) {
    auto isOutput = [](nir::VarOp var) { return var.getMode() == nir::Mode::Output; };
    Item &item = metadata.outputs.emplace_back();
    emitter.hasFailed |= failed(describeItem(emitter.source, isOutput, placeInRing, item));
    writeRing(item, 0, Arg::literal(0));
    metadata.clipMask = metadata.cullMask = 0;
  } else if (metadata.feedsRasterizer()) {
    sendVertex(vectors, 0, metadata, [&](bool isStream, Instruction write, ArrayRef<Arg> args) {
      if (isStream)
        emitter.create<StreamOp>(write, {}, args);
      else
        emitExport(write, args);
    });
  } else if (!vectors.empty()) {
    emitter.isUnsupported("an output that is not lowered is");
  }
  size_t varyings = metadata.varyings.size();
  // Those of a geometry shader are left to its copy shader.
  if (metadata.geometry)
    for (Item::Vector vector : metadata.outputs[0].vectors)
      varyings += vector.semantic > kSemanticClipVertex;
  if (varyings > kLocations)
    emitter.lacks("room for more than 32 varyings");
}

} // namespace tepui::r600
