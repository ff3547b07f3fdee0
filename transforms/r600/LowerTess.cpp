// The stages around the tessellator pass vertices and patches through the local data share. The
// driver lays these out, and tells the shaders how.

#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Stages.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using tepui::nir::Mode;
using tepui::nir::Stage;
using tepui::nir::SystemValue;

namespace tepui::r600 {

Tessellation::Domain getDomain(nir::ShaderOp shader) {
  if (shader.getStage() != Stage::TessControl && shader.getStage() != Stage::TessEval)
    return Tessellation::NoDomain;
  // clang-format off
  switch (shader.getInputPrimitive()) {
  case nir::Primitive::Isolines: return Tessellation::Isolines;
  case nir::Primitive::Triangles: return Tessellation::Triangles;
  case nir::Primitive::Quads: return Tessellation::Quads;
  default: return Tessellation::NoDomain;
  }
  // clang-format on
}

namespace {

constexpr unsigned kMaxPatchVertices = 32, kLevels = 6;

/// Which of a patch's six levels the store starts at, if it is to those.
std::optional<unsigned> getLevel(nir::StoreIoOp op) {
  uint32_t semantic = getSemantic(nir::getVariable(op.getVar()), op.getBase());
  if (semantic != kSemanticOuterLevels && semantic != kSemanticInnerLevels)
    return std::nullopt;
  return 4 * (semantic - kSemanticOuterLevels) + op.getComponent();
}

/// Whether invocation 0 runs the op whenever another one does.
bool includesFirstInvocation(Operation *op) {
  for (Block *block = op->getBlock(); !isa<nir::ShaderOp>(block->getParentOp());
       block = block->getParentOp()->getBlock()) {
    auto branch = dyn_cast<nir::IfOp>(block->getParentOp());
    nir::AluOp test = branch
                          ? nir::matchAlu(branch.getCondition(),
                                          block == branch.getThen() ? nir::Alu::IEq : nir::Alu::INe)
                          : nullptr;
    auto id = test ? test.getOperand(0).getDefiningOp<nir::SystemValueOp>() : nullptr;
    if (id && id.getKind() == SystemValue::InvocationId &&
        nir::getConstant(test.getOperand(1)) == 0u)
      return true;
  }
  return isa<nir::ShaderOp>(op->getParentOp());
}

class TessLowering {
public:
  TessLowering(nir::ShaderOp shader, const Options &options)
      : shader(shader), stage(shader.getStage()),
        rewriter(OpBuilder::atBlockBegin(shader.getBody())), b(rewriter, shader.getLoc()),
        word(b.getInt(32)),
        known(getDomain(shader) ? getDomain(shader) : options.tessellationDomain) {}

  LogicalResult describe(Metadata &metadata) {
    auto describeArea = [&](Area area, Item &item) {
      return describeItem(
          shader, [&](nir::VarOp var) { return getArea(var) == area; }, placeInLocalShare, item);
    };
    if (stage == Stage::Vertex)
      return describeArea(Inputs, metadata.outputs.emplace_back());
    if (shader.getOutputVertices() > kMaxPatchVertices)
      return emitError(shader.getLoc(), "a patch has at most ") << kMaxPatchVertices << " vertices";
    metadata.tessellation = getMode();
    Item &patch = metadata.patch.emplace();
    if (failed(describeArea(Patch, patch)))
      return failure();
    // The factors are read from there even if nothing writes them.
    patch.bytes = std::max(patch.bytes, 2 * kVectorBytes);
    if (stage == Stage::TessEval)
      return describeArea(Outputs, metadata.inputs.emplace());
    return failure(failed(describeArea(Inputs, metadata.inputs.emplace())) ||
                   failed(describeArea(Outputs, metadata.outputs.emplace_back())));
  }

  void run() {
    readLayout();
    if (stage == Stage::TessControl)
      keepOwnLevels();
    shader.walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      b.loc = op->getLoc();
      if (auto load = dyn_cast<nir::LoadIoOp>(op))
        lower(load);
      else if (auto store = dyn_cast<nir::StoreIoOp>(op))
        lower(store);
      else if (auto value = dyn_cast<nir::SystemValueOp>(op))
        lower(value);
    });
    rewriter.setInsertionPoint(shader.getBody()->getTerminator());
    if (stage == Stage::TessControl)
      writeFactors();
    if (!ownLevels.empty())
      nir::varsToSsa(shader);
  }

private:
  /// The first two are the vertices that a control shader reads and writes.
  enum Area : uint8_t { Inputs, Outputs, Patch, Elsewhere };

  Area getArea(nir::VarOp var) const {
    bool isInput = var.getMode() == Mode::Input, isOutput = var.getMode() == Mode::Output;
    if (stage == Stage::Vertex)
      return isOutput ? Inputs : Elsewhere;
    if (stage == Stage::TessControl ? isOutput : isInput)
      return var.has(nir::VarFlags::Patch) ? Patch : Outputs;
    return isInput ? Inputs : Elsewhere;
  }

  Tessellation getMode() {
    // By nir::Spacing.
    constexpr Tessellation::Spacing kSpacings[] = {Tessellation::NoSpacing, Tessellation::Equal,
                                                   Tessellation::FractionalEven,
                                                   Tessellation::FractionalOdd};
    return {known, kSpacings[unsigned(shader.getSpacing())],
            shader.has(nir::ShaderFlags::Clockwise)          ? Tessellation::Clockwise
            : shader.has(nir::ShaderFlags::Counterclockwise) ? Tessellation::Counterclockwise
                                                             : Tessellation::NoWinding,
            shader.has(nir::ShaderFlags::PointMode), shader.getOutputVertices()};
  }

  /// `count * size + start`, which needs no trans slot for numbers of this size.
  Value step(Value count, Value size, Value start) {
    if (std::optional<uint64_t> times = nir::getConstant(count); times && *times < 2)
      return *times ? b.iadd(start, size) : start;
    return emit<AluOp>(b, AluOpcode::MULADD_UINT24, word, {count, size, start});
  }

  /// This comes first in the shader, where all can use it. What none does is dead.
  void readLayout() {
    for (unsigned half : {0, 1}) {
      Instruction fetch = fetchWords(4);
      fetch.resource = kPatchResource, fetch.base = kVectorBytes * half;
      Value words = emitFour(b, fetch, word, {b.i32(0)});
      for (unsigned i = 0; i < 4; ++i)
        layout[4 * half + i] = b.extract(words, i);
    }
    own = readRegister(b, word, 0, stage == Stage::TessEval ? 2 : 1);
    starts[Inputs] =
        step(own, layout[stage == Stage::Vertex ? kInputVertexSize : kInputPatchSize], b.i32(0));
    starts[Outputs] = step(own, layout[kOutputPatchSize], layout[kFirstOutputVertex]);
    starts[Patch] = step(own, layout[kOutputPatchSize], layout[kFirstOutputPatch]);
    domain = known ? b.i32(known) : readDriverConstant(b, word, DriverConstant::TessellationDomain);
  }

  /// If invocation 0 makes every store to the levels, it need not wait for them and read them back.
  void keepOwnLevels() {
    auto visit = [&](nir::StoreIoOp op) {
      return WalkResult(
          success(!getLevel(op) || shader.getOutputVertices() == 1 || includesFirstInvocation(op)));
    };
    if (shader.walk(visit).wasInterrupted())
      return;
    for (unsigned i = 0; i < kLevels; ++i) {
      ownLevels.push_back(nir::VarOp::create(rewriter, b.loc, word, Mode::Private));
      nir::store(b, ownLevels.back(), b.i32(0));
    }
  }

  /// Gives the address as a value and a constant, unless the access is not to the data share.
  template <typename Op>
  std::optional<std::pair<Value, uint32_t>> locate(Op op, Value vertex) {
    nir::VarOp var = nir::getVariable(op.getVar());
    Area area = getArea(var);
    std::optional<uint32_t> offset = placeInLocalShare(getSemantic(var, op.getBase()));
    if (area == Elsewhere || !offset)
      return std::nullopt;
    Value start = starts[area];
    if (vertex)
      start = step(vertex, layout[area == Inputs ? kInputVertexSize : kOutputVertexSize], start);
    return {{step(op.getOffset(), b.i32(kVectorBytes), start), *offset + 4 * op.getComponent()}};
  }

  Value load(Type type, Value address, uint32_t offset) {
    return b.make<nir::LoadMemOp>(type, Mode::Shared, address, Value(), offset, 4,
                                  nir::Access::None);
  }

  // load_io vertex(v) input[base + i] -> load_mem shared[patch + v * size + 16 * i + place of base]
  void lower(nir::LoadIoOp op) {
    if (auto address = locate(op, op.getAt() == nir::IoAt::Vertex ? op.getWhere() : Value()))
      rewriter.replaceOp(op, load(op.getType(), address->first, address->second));
  }

  void lower(nir::StoreIoOp op) {
    if (std::optional<unsigned> level = getLevel(op))
      for (unsigned i = 0; i < nir::getNumComponents(op.getValue().getType()); ++i)
        if (*level + i < ownLevels.size() && hasWords(op.getValue().getType()))
          nir::store(b, ownLevels[*level + i], b.as(word, b.extract(op.getValue(), i)));
    if (auto address = locate(op, op.getVertex()))
      b.make<nir::StoreMemOp>(Mode::Shared, address->first, op.getValue(), Value(), address->second,
                              4, nir::Access::None);
    // No tessellation shader can read the others, such as the layer.
    if (getArea(nir::getVariable(op.getVar())) != Elsewhere)
      op.erase();
  }

  // tess_coord -> (u, v, triangles ? 1 - u - v : 0)
  void lower(nir::SystemValueOp op) {
    if (op.getKind() == SystemValue::PatchVertices)
      return rewriter.replaceOp(
          op, layout[stage == Stage::TessEval ? kOutputVertices : kInputVertices]);
    if (op.getKind() != SystemValue::TessCoord || stage != Stage::TessEval)
      return;
    // Patches meet without cracks only if each computes this alike.
    llvm::SaveAndRestore exact(b.exactness, nir::AluFlags::Exact);
    Value u = readRegister(b, b.getFloat(32), 0, 0), v = readRegister(b, b.getFloat(32), 0, 1);
    Value w = b.select(b.ieq(domain, unsigned(Tessellation::Triangles)),
                       b.fadd(b.fadd(b.fneg(u), 1.0), b.fneg(v)), b.f32(0));
    rewriter.replaceOp(op, b.vec({u, v, w}));
  }

  /// The tessellator takes the outer levels of a domain and then its inner ones, two for each step
  /// from isolines to quads. Those of isolines are in the opposite order.
  void writeFactors() {
    if (ownLevels.empty())
      b.make<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup, nir::Memories::Shared);
    b.ifElse(b.ieq(b.systemValue(SystemValue::InvocationId), 0), {}, [&] {
      std::array<Value, kLevels> levels;
      for (auto [i, level] : llvm::enumerate(levels))
        level = ownLevels.empty() ? load(word, starts[Patch], 4 * i) : nir::load(b, ownLevels[i]);
      Value isLines = b.ieq(domain, unsigned(Tessellation::Isolines)),
            isQuads = b.ieq(domain, unsigned(Tessellation::Quads));
      Value start = step(own, b.ishl(domain, 3), readRegister(b, word, 0, 3));
      auto writePair = [&](unsigned pair, Value first, Value second) {
        emit<FetchOp>(b, FetchOpcode::TF_WRITE, {}, {b.iadd(start, 8 * pair), first});
        emit<FetchOp>(b, FetchOpcode::TF_WRITE, {}, {b.iadd(start, 8 * pair + 4), second});
        return Value();
      };
      Value first = b.select(isLines, levels[1], levels[0]);
      writePair(0, first, b.select(isLines, levels[0], levels[1]));
      b.ifElse(b.ine(domain, unsigned(Tessellation::Isolines)), {},
               [&] { return writePair(1, levels[2], b.select(isQuads, levels[3], levels[4])); });
      return b.ifElse(isQuads, {}, [&] { return writePair(2, levels[4], levels[5]); });
    });
  }

  nir::ShaderOp shader;
  Stage stage;
  IRRewriter rewriter;
  nir::Builder b;
  Type word;
  Tessellation::Domain known;
  /// By PatchWord, and by Area.
  std::array<Value, 8> layout;
  std::array<Value, 3> starts;
  /// The number of the patch within its group, or in a vertex shader that of the vertex.
  Value own;
  Value domain;
  /// Variables that mirror the levels, if they can.
  SmallVector<Value, kLevels> ownLevels;
};

} // namespace

LogicalResult lowerTess(nir::ShaderOp shader, const Options &options) {
  TessLowering lowering(shader, options);
  bool isDone = false;
  if (failed(describe(shader, [&](Metadata &metadata) {
        isDone = metadata.tessellation || !metadata.outputs.empty();
        return isDone ? success() : lowering.describe(metadata);
      })))
    return failure();
  if (!isDone)
    lowering.run();
  return success();
}

} // namespace tepui::r600
