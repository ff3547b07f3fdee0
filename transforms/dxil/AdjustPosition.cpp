// Changes what a vertex hands to the rasteriser, where the caller asks: flips, and the layer.

#include "tepui/dialects/dxil/Ops.h"
#include "tepui/transforms/dxil/Passes.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::Mode;

namespace tepui::dxil {
namespace {

class Adjuster {
public:
  Adjuster(nir::ShaderOp shader, const Options &options)
      : shader(shader), options(options), rewriter(shader.getContext()),
        b(rewriter, shader.getLoc()), position(find(Builtin::Position)),
        viewport(find(Builtin::ViewportIndex)), layer(find(Builtin::Layer)) {
    rewriter.setInsertionPointToStart(shader.getBody());
    if (options.viewIndexAsLayer && !layer) {
      layer = nir::VarOp::create(rewriter, b.loc, b.getInt(32), Mode::Output);
      layer.setBuiltin(Builtin::Layer);
    }
    if (options.flipY == Flip::Runtime || options.flipZ == Flip::Runtime) {
      Type block = nir::StructType::get(b.getContext(), {b.getInt(32)}, {FlipMaskOffset});
      runtimeData = nir::VarOp::create(rewriter, b.loc, block, Mode::Ubo);
      runtimeData.setSet(kRuntimeDataSet);
      runtimeData.setBinding(0);
    }
  }

  /// Adjusts the outputs just before `op`, which hands them on.
  void adjust(Operation *op) {
    rewriter.setInsertionPoint(op);
    if (options.viewIndexAsLayer)
      nir::store(b, layer, b.systemValue(nir::SystemValue::ViewIndex));
    if (!position || (options.flipY == Flip::Never && options.flipZ == Flip::Never))
      return;
    // Without w, the position is undefined anyway.
    if (!nir::isNumeric(position.getPointee()) || nir::getNumComponents(position.getPointee()) < 4)
      return;
    b.exactness =
        position.has(nir::VarFlags::Invariant) ? nir::AluFlags::Exact : nir::AluFlags::None;
    Value original = nir::load(b, position), value = original, y = b.extract(value, 1),
          z = b.extract(value, 2);
    value = b.insert(value, 1, choose(options.flipY, 0, b.fneg(y), y));
    value = b.insert(value, 2, choose(options.flipZ, 16, b.fsub(b.extract(value, 3), z), z));
    nir::store(b, position, value);
    // Shaders count on the position staying for the next vertex, though they should not.
    if (isa<nir::EmitVertexOp>(op)) {
      rewriter.setInsertionPointAfter(op);
      nir::store(b, position, original);
    }
  }

private:
  /// An output that the shader uses, moved to the start so that every exit sees it.
  nir::VarOp find(Builtin builtin) {
    for (nir::VarOp variable : shader.getBody()->getOps<nir::VarOp>()) {
      if (variable.getBuiltin() != builtin || variable.getMode() != Mode::Output ||
          variable.use_empty())
        continue;
      if (variable != &shader.getBody()->front())
        variable->moveBefore(&shader.getBody()->front());
      return variable;
    }
    return nullptr;
  }

  /// The mask of the runtime data has a bit for each viewport, from `firstBit` up.
  Value choose(Flip flip, unsigned firstBit, Value flipped, Value plain) {
    if (flip != Flip::Runtime)
      return flip == Flip::Always ? flipped : plain;
    Value mask = nir::load(b, nir::deref(b, runtimeData, b.i32(0)));
    if (viewport)
      mask = b.ushr(mask, nir::load(b, viewport));
    return b.select(b.ine(b.iand(mask, 1u << firstBit), 0), flipped, plain);
  }

  nir::ShaderOp shader;
  const Options &options;
  IRRewriter rewriter;
  nir::Builder b;
  nir::VarOp position, viewport, layer, runtimeData;
};

} // namespace

void adjustPosition(nir::ShaderOp shader) {
  nir::Stage stage = shader.getStage();
  if (stage == nir::Stage::TessControl || stage > nir::Stage::Geometry)
    return;
  const Options &options = getOptions(shader);
  if (options.flipY == Flip::Never && options.flipZ == Flip::Never && !options.viewIndexAsLayer)
    return;
  Adjuster adjuster(shader, options);
  shader.walk([&](Operation *op) {
    auto emit = dyn_cast<nir::EmitVertexOp>(op);
    if (stage == nir::Stage::Geometry
            ? emit && emit.getStream() == 0
            : isa<nir::ReturnOp>(op) && !op->getParentOfType<nir::FuncOp>())
      adjuster.adjust(op);
  });
}

} // namespace tepui::dxil
