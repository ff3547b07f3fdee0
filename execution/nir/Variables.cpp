// Finds each variable its place: in the interpreter's own memory, in a record, or in a binding.

#include "tepui/execution/nir/Code.h"

namespace tepui::execution::machine {

constexpr uint64_t kMaxPrivateBytes = 1 << 22, kMaxSharedBytes = 1 << 24;

static uint32_t getFirstWord(nir::VarOp variable) {
  switch (variable.getBuiltin()) {
  case nir::Builtin::None:
    if (variable.getLocation() >= kMaxLocations)
      return Record::Size;
    return (variable.getIndex() ? Record::SecondSource : 4 * variable.getLocation()) +
           variable.getComponent();
  case nir::Builtin::Position:
    return Record::Position;
  case nir::Builtin::PointSize:
    return Record::PointSize;
  case nir::Builtin::ClipDistance:
    return Record::ClipDistance;
  case nir::Builtin::CullDistance:
    return Record::CullDistance;
  case nir::Builtin::Layer:
    return Record::Layer;
  case nir::Builtin::ViewportIndex:
    return Record::Viewport;
  case nir::Builtin::PrimitiveId:
    return Record::PrimitiveId;
  case nir::Builtin::ShadingRate:
    return Record::ShadingRate;
  case nir::Builtin::TessLevelOuter:
    return Record::OuterLevel;
  case nir::Builtin::TessLevelInner:
    return Record::InnerLevel;
  case nir::Builtin::FragDepth:
    return Record::Depth;
  case nir::Builtin::FragStencil:
    return Record::StencilReference;
  case nir::Builtin::SampleMask:
    return Record::SampleMask;
  default:
    return Record::Size;
  }
}

static void placeInterface(Region &region) {
  nir::VarOp variable = region.variable;
  uint32_t word = getFirstWord(variable);
  region.space = variable.getMode() == nir::Mode::Input ? Region::Input : Region::Output;
  region.offset = 4 * word;
  region.isPerPatch = variable.has(nir::VarFlags::Patch) || word == Record::OuterLevel ||
                      word == Record::InnerLevel;
  if (!variable.has(nir::VarFlags::Flat | nir::VarFlags::PerVertex))
    region.interpolation = variable.has(nir::VarFlags::NoPerspective) ? Interpolation::Linear
                                                                      : Interpolation::Perspective;
}

/// The modes that lowered ops address by an offset alone.
static std::map<nir::Mode, uint64_t> findLoweredModes(nir::ShaderOp shader) {
  std::map<nir::Mode, uint64_t> sizes;
  shader.walk([&](mlir::Operation *op) {
    llvm::TypeSwitch<mlir::Operation *>(op).Case<nir::LoadMemOp, nir::StoreMemOp, nir::AtomicMemOp>(
        [&](auto access) {
          nir::Mode mode = access.getMode();
          if (!access.getBuffer() && mode != nir::Mode::Global && mode != nir::Mode::Generic)
            sizes[mode] = mode == nir::Mode::Shared    ? shader.getSharedSize()
                          : mode == nir::Mode::Scratch ? shader.getScratchSize()
                                                       : 0;
        });
  });
  return sizes;
}

Outcome placeVariables(nir::ShaderOp shader, llvm::ArrayRef<nir::VarOp> variables, Code &code) {
  uint64_t privateBytes = 0, sharedBytes = 0;
  auto allocate = [&](nir::Mode mode, uint64_t size) {
    uint64_t &end = mode == nir::Mode::Shared ? sharedBytes : privateBytes;
    return Region{mode == nir::Mode::Shared ? Region::Shared : Region::Private,
                  uint32_t(std::exchange(end, end + size)), uint32_t(size)};
  };

  // Variables lie within one region if their mode is lowered, or if they alias.
  std::map<nir::Mode, uint64_t> sizes = findLoweredModes(shader);
  std::map<nir::Mode, uint64_t> lowered = sizes;
  auto isWithinMode = [&](nir::VarOp variable) {
    return lowered.count(variable.getMode()) || variable.has(nir::VarFlags::AliasedBlock);
  };
  for (nir::VarOp variable : llvm::make_filter_range(variables, isWithinMode)) {
    uint64_t &size = sizes[variable.getMode()];
    size = std::max(size,
                    variable.getDriverLocation() + code.layouts.getVariableLayout(variable)->size);
  }
  for (auto [mode, size] : sizes) {
    code.modeRegions[mode] = code.regions.size();
    code.regions.push_back(allocate(mode, size));
  }

  for (nir::VarOp variable : variables) {
    auto orZero = [](uint32_t number) { return number == nir::kNone ? 0 : number; };
    nir::Mode mode = variable.getMode();
    const Layout *layout = code.layouts.getVariableLayout(variable);
    Region region;
    if (isWithinMode(variable)) {
      region = code.regions[code.modeRegions[mode]];
      region.offset += variable.getDriverLocation();
      region.size = layout->size;
    }
    switch (mode) {
    case nir::Mode::Input:
    case nir::Mode::Output:
      region.variable = variable;
      placeInterface(region);
      break;
    case nir::Mode::Handle:
    case nir::Mode::Ubo:
    case nir::Mode::Ssbo:
    case nir::Mode::AtomicCounter:
      region.space = Region::Descriptor;
      region.slot = {orZero(variable.getSet()), orZero(variable.getBinding())};
      region.offset = mode == nir::Mode::AtomicCounter ? orZero(variable.getOffset()) : 0;
      break;
    // A loose uniform is in the push constants, with 16 bytes for each location.
    case nir::Mode::Uniform:
    case nir::Mode::PushConstant:
      region.space = Region::PushConstants;
      region.offset = mode == nir::Mode::Uniform ? 16 * orZero(variable.getLocation()) : 0;
      break;
    case nir::Mode::Global:
    case nir::Mode::Generic:
    case nir::Mode::KernelInput:
      return Outcome::skip("the nir interpreter cannot bind a variable of mode " +
                           nir::stringifyMode(mode));
    default:
      if (!isWithinMode(variable))
        region = allocate(mode, layout->size);
    }
    region.variable = variable;
    region.layout = layout;
    code.regions.push_back(region);
  }
  if (privateBytes > kMaxPrivateBytes || sharedBytes > kMaxSharedBytes)
    return Outcome::skip("the shader's variables are too large to interpret");
  code.privateBytes = privateBytes;
  code.sharedBytes = sharedBytes;
  return Outcome::pass();
}

} // namespace tepui::execution::machine
