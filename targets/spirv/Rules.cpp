// What Vulkan and OpenGL allow in each stage and storage class. The rules that nir has itself are
// left to its verifiers.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Patterns.h"

using namespace mlir;
using tepui::nir::Builtin;
using tepui::nir::Mode;
using tepui::nir::SystemValue;
using tepui::nir::VarFlags;

namespace tepui::spirv {

/// Far more than any target has, and few enough that no sum of slots overflows.
static constexpr uint64_t kMaxSlots = 1024;
/// Direct3D and the targets' own resources have the sets from here on.
static constexpr uint32_t kFirstReservedSet = 0xfffffff0;

static unsigned getStages(SystemValue kind) {
  switch (kind) {
  case SystemValue::ViewIndex:
    return ~kWorkgroups;
  case SystemValue::DeviceIndex:
  case SystemValue::SubgroupSize:
  case SystemValue::SubgroupLane:
    return ~0u;
  case SystemValue::PrimitiveId:
    return kTessellation | kGeometry | kFragment;
  case SystemValue::InvocationId:
    return kTessControl | kGeometry;
  case SystemValue::PatchVertices:
    return kTessellation;
  case SystemValue::TessCoord:
    return kTessEval;
  default:
    return kind <= SystemValue::DrawIndex          ? kVertex
           : kind <= SystemValue::BaryCoordNoPersp ? kFragment
           : kind <= SystemValue::NumSubgroups     ? kWorkgroups
                                                   : ~0u;
  }
}

static unsigned getStages(Builtin builtin, bool isInput) {
  constexpr unsigned kReaders = kTessellation | kGeometry, kWriters = kVertex | kReaders;
  // clang-format off
  switch (builtin) {
  case Builtin::None: return ~kWorkgroups;
  case Builtin::Position:
  case Builtin::PointSize: return isInput ? kReaders : kWriters;
  case Builtin::ClipDistance:
  case Builtin::CullDistance: return isInput ? kReaders | kFragment : kWriters;
  case Builtin::Layer:
  case Builtin::ViewportIndex: return isInput ? kFragment : kVertex | kTessEval | kGeometry;
  case Builtin::PrimitiveId: return kGeometry;
  case Builtin::ShadingRate: return kVertex | kGeometry;
  case Builtin::TessLevelOuter:
  case Builtin::TessLevelInner: return isInput ? kTessEval : kTessControl;
  default: return kFragment;
  }
  // clang-format on
}

bool Reader::requireStage(unsigned stages, const char *what) {
  if (LLVM_LIKELY(stages >> unsigned(entry.model) & 1))
    return true;
  invalid(Twine(what) + " that a " + getStageName(entry.model) + " shader cannot have");
  return false;
}

void Reader::checkSystemValue(std::optional<SystemValue> kind) {
  requireStage(kind ? getStages(*kind) : kFragment, "is a built-in");
}

void Reader::checkVarying(nir::VarOp var) {
  bool isInput = var.getMode() == Mode::Input, isBuiltin = var.getBuiltin() != Builtin::None;
  bool isTessLevel =
      var.getBuiltin() == Builtin::TessLevelOuter || var.getBuiltin() == Builtin::TessLevelInner;
  requireStage(getStages(var.getBuiltin(), isInput), isInput ? "is an input" : "is an output");
  if (var.has(VarFlags::Patch))
    requireStage(isBuiltin && !isTessLevel ? 0
                 : isInput                 ? kTessEval
                                           : kTessControl,
                 "is a variable of a patch");
  if (var.has(VarFlags::PerVertex))
    requireStage(var.has(VarFlags::Patch) ? 0
                 : !isInput               ? kTessControl
                 : isBuiltin              ? kTessellation | kGeometry
                                          : kTessellation | kGeometry | kFragment,
                 "is a variable for each vertex");
  check(var.getStream() < 4, "has a stream beyond the fourth");
  check(var.getIndex() < 2, "has an index beyond the second");
  Type leaf = nir::stripArrays(var.getPointee());
  check(var.getBuiltin() != Builtin::Position || nir::getNumComponents(leaf) == 4,
        "is a position without four components");
  if (isBuiltin || failed)
    return;

  check(var.getLocation() != nir::kNone, "has neither a location nor a built-in");
  if (uint64_t(var.getLocation()) + nir::getSize(var, nir::Unit::Slots) > kMaxSlots)
    fail("an input or output lies beyond location " + Twine(kMaxSlots - 1) +
         "; give it a lower location, or make it smaller");
  if (uint32_t first = var.getComponent()) {
    unsigned words = nir::isNumeric(leaf) && nir::getWidth(leaf) == 64 ? 2 : 1;
    check(nir::isNumeric(leaf) && first % words == 0 &&
              first + words * nir::getNumComponents(leaf) <= 4,
          "does not fit its location from that component on");
  }
}

void Reader::checkStorage(Instruction variable, const TypeInfo &type, Mode mode) {
  auto storage = spv::StorageClass(variable[3]);
  check(variable[3] == binary.getDefinition(variable[1])[2] && storage != spv::StorageClass::Image,
        "has a storage class that is not its type's, or that no variable has");
  if (program) {
    check(!type.isUnsized &&
              llvm::is_contained(
                  {Mode::Function, Mode::Shared, Mode::Global, Mode::Constant, Mode::Input}, mode),
          "is a variable that a kernel cannot have");
    return;
  }
  if (variable[4])
    check(mode == Mode::Shared ? binary.getDefinition(variable[4]).getOp() == Op::OpConstantNull
                               : mode <= Mode::Uniform && mode != Mode::Input,
          "has an initializer that its storage class does not allow");
  if (mode == Mode::Shared)
    requireStage(kWorkgroups, "is workgroup memory");

  bool isBuffer = mode == Mode::Ubo || mode == Mode::Ssbo;
  const TypeInfo &block = isBuffer || mode == Mode::Handle ? stripArrays(type) : type;
  check(!block.isUnsized || isBuffer, "has a run-time array outside a buffer");
  if (isBuffer || mode == Mode::PushConstant ||
      (mode == Mode::Shared && binary.getDecoration(block.id, spv::Decoration::Block)))
    check(block.op == Op::OpTypeStruct && block.hasLayout,
          "needs a structure of numbers in which every offset and stride is given, and aligned");
}

void Reader::checkVariable(nir::VarOp var) {
  if (!obeys(var))
    return;
  if (var.getMode() == Mode::Input || var.getMode() == Mode::Output)
    return checkVarying(var);
  if (var.getSet() >= kFirstReservedSet && var.getSet() != nir::kNone)
    fail("the descriptor set " + Twine(var.getSet()) + " is reserved; choose a lower one");
  if (var.getMode() == Mode::AtomicCounter)
    check(var.getOffset() % 4 == 0 || var.getOffset() == nir::kNone,
          "has an offset that is not aligned");
  if (auto image = dyn_cast<nir::ImageType>(nir::stripArrays(var.getPointee()));
      image && image.getDim() == nir::Dim::Subpass)
    requireStage(kFragment, "is an input attachment");
}

} // namespace tepui::spirv
