// Reads a kernel's arguments and work properties from constant buffers, and makes a pointer of each
// variable and pointer argument for PlaceObjects.cpp to resolve.

#include "tepui/transforms/cl/Objects.h"
#include "tepui/transforms/nir/Layout.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using tepui::nir::Mode;
using tepui::nir::Packing;
using tepui::nir::SystemValue;

namespace tepui::opencl {

static constexpr uint32_t kMaxObjectBytes = 1 << 28;

static LogicalResult chooseGroupSize(Kernel &kernel) {
  Metadata &metadata = kernel.metadata;
  auto size =
      kernel.launch.groupSize.value_or(metadata.requiredGroupSize.value_or(metadata.groupSize));
  auto print = [](std::array<uint32_t, 3> sizes) {
    return llvm::formatv("{0}x{1}x{2}", sizes[0], sizes[1], sizes[2]).str();
  };
  if (size != metadata.requiredGroupSize.value_or(size))
    return emitError(kernel.shader.getLoc())
           << "'" << metadata.name << "' requires the group size "
           << print(*metadata.requiredGroupSize) << ", not " << print(size);
  uint32_t items = llvm::SaturatingMultiply(llvm::SaturatingMultiply(size[0], size[1]), size[2]);
  if (!items || items > kMaxGroupSize)
    return emitError(kernel.shader.getLoc())
           << "a group has 1 to " << kMaxGroupSize << " work-items, not " << print(size);
  metadata.groupSize = size;
  kernel.shader.setGroupSize(SmallVector<int32_t, 3>(size.begin(), size.end()));
  return success();
}

namespace {

/// What the work-item functions give, from the ids of one dispatch and the work properties.
class WorkItems {
public:
  explicit WorkItems(Kernel &kernel) : kernel(kernel), b(kernel.atStart()) {}

  void lower(nir::SystemValueOp op) {
    kernel.at(op);
    if (Value value = get(op.getKind())) {
      op.replaceAllUsesWith(b.convert(nir::Alu::U2U, nir::getScalarType(op.getType()), value));
      op.erase();
    }
  }

private:
  Value get(SystemValue kind) {
    switch (kind) {
    case SystemValue::GlobalOffset:
      return load(offsetof(WorkProperties, globalOffset), 3, kernel.launch.noGlobalOffset);
    case SystemValue::WorkDim:
      return load(offsetof(WorkProperties, dimensions), 1);
    case SystemValue::NumWorkgroups:
      return load(offsetof(WorkProperties, groupCount), 3);
    case SystemValue::BaseWorkgroup:
      return load(offsetof(WorkProperties, groupOffset), 3, kernel.launch.noGroupOffset);
    case SystemValue::WorkgroupId:
      return addTo(kind, get(SystemValue::BaseWorkgroup));
    case SystemValue::GlobalSize:
      return toItems(SystemValue::NumWorkgroups);
    case SystemValue::GlobalId: {
      Value skipped = toItems(SystemValue::BaseWorkgroup);
      return addTo(kind, b.iadd(skipped, get(SystemValue::GlobalOffset)));
    }
    default:
      return nullptr;
    }
  }

  Value addTo(SystemValue kind, Value offset) { return b.iadd(b.systemValue(kind), offset); }

  Value toItems(SystemValue groups) {
    Value count = get(groups);
    return b.imul(count, b.systemValue(SystemValue::WorkgroupSize));
  }

  Value load(uint32_t offset, unsigned count, bool isZero = false) {
    Type type = nir::getVectorType(b.getInt(32), count);
    if (isZero)
      return b.constant(type, 0);
    if (!properties)
      properties = kernel.declareResource(kernel.getBlockType(sizeof(WorkProperties)), Mode::Ubo,
                                          "work properties", kConstantBufferSet, kWorkPropertiesId);
    return kernel.loadConstant(properties, type, offset);
  }

  Kernel &kernel;
  nir::Builder &b;
  nir::VarOp properties;
};

class Objects {
public:
  explicit Objects(Kernel &kernel) : kernel(kernel) {}

  Value lowerArgument(nir::ArgumentOp op, KernelArgument &argument) {
    nir::Builder &b = kernel.at(op);
    if (nir::isNumeric(op.getType()))
      return kernel.loadConstant(kernel.getInputs(), op.getType(), argument.offset);
    Object object{Space::Global, op.getLoc(), argument.name, &argument};
    Value offset;
    if (argument.kind == KernelArgument::Value) {
      object.space = Space::Inputs;
      offset = b.i32(argument.offset);
    } else if (argument.kind == KernelArgument::Local) {
      object.space = Space::Local;
      offset = b.i32(0);
      // The kernel may cast the pointer to any type that fits.
      if (auto given = kernel.launch.localSizes.find(op.getIndex());
          given != kernel.launch.localSizes.end()) {
        object.size = given->second;
        object.align = llvm::bit_floor(std::clamp(given->second, 4u, 128u));
      }
    } else {
      offset = kernel.loadInput(argument.offset);
    }
    return add(b, std::move(object), op.getType(), offset);
  }

  FailureOr<Value> lowerVariable(nir::VarOp variable) {
    nir::Builder &b = kernel.at(variable);
    Mode mode = variable.getMode();
    nir::Extent extent = nir::getExtent(variable.getPointee(), Packing::OpenCl);
    if (extent.size > kMaxObjectBytes)
      return emitError(variable.getLoc(), "a variable takes more than 256 MiB");
    bool hasData = mode == Mode::Global || mode == Mode::Constant || variable.isInitialized();
    if (hasData && (dataBytes += extent.size) > kMaxObjectBytes)
      return emitError(variable.getLoc(), "the kernel's data takes more than 256 MiB in all");
    Object object{
        Space::Global, variable.getLoc(), variable.getLabel().value_or(""),
        nullptr,       extent.size,       std::max({extent.align, variable.getAlign(), 4u})};
    if (mode == Mode::Global || mode == Mode::Constant)
      return addData(b, std::move(object), variable, mode);

    Object initial = object;
    object.space = mode == Mode::Shared ? Space::Local : Space::Private;
    Value pointer = add(b, std::move(object), variable.getType(), b.i32(0));
    if (variable.isInitialized() && mode == Mode::Shared)
      return emitError(variable.getLoc(), "local memory cannot have an initial value");
    if (variable.isInitialized()) {
      Value data = addData(b, std::move(initial), variable, Mode::Constant);
      b.make<nir::CopyOp>(pointer, data, b.i32(extent.size), /*align=*/4);
    }
    return pointer;
  }

  LogicalResult place() { return placeObjects(kernel, objects); }

private:
  /// Takes the scalars of `type` from the front of `bits`. Too short a stride cuts the last off.
  static void layOut(Type type, ArrayRef<int64_t> &bits, MutableArrayRef<uint8_t> bytes) {
    if (!nir::countScalars(type))
      return;
    if (!nir::getElementType(type)) {
      uint64_t value = bits.consume_front();
      for (unsigned i = 0; i < std::min<uint64_t>(nir::getExtent(type).size, bytes.size()); ++i)
        bytes[i] = value >> 8 * i;
      return;
    }
    auto record = dyn_cast<nir::StructType>(type);
    uint64_t stride = record                  ? 0
                      : isa<VectorType>(type) ? nir::getExtent(type).align
                                              : nir::getStride(type, Packing::OpenCl);
    for (uint32_t i = 0, count = nir::getNumElements(type); i < count; ++i)
      layOut(nir::getElementType(type, i), bits,
             bytes.drop_front(std::min<uint64_t>(
                 record ? nir::getOffset(record, i, Packing::OpenCl) : i * stride, bytes.size())));
  }

  Value addData(nir::Builder &b, Object object, nir::VarOp variable, Mode mode) {
    object.isConstant = mode == Mode::Constant;
    object.bytes.resize(*object.size);
    if (std::optional<ArrayRef<int64_t>> bits = variable.getInit(); bits && !bits->empty())
      layOut(variable.getPointee(), *bits, object.bytes);
    return add(b, std::move(object), nir::PointerType::get(variable.getPointee(), mode), b.i32(0));
  }

  Value add(nir::Builder &b, Object object, Type type, Value offset) {
    Value owner =
        b.make<nir::SpecConstOp>(b.getInt(32), uint32_t(objects.size()), /*bits=*/0, StringAttr());
    // Outside every construct, a merge of the owner with itself is seen to be trivial.
    owner.getDefiningOp()->moveBefore(&kernel.shader.getBody()->front());
    objects.push_back(std::move(object));
    return makePointer(b, type, offset, owner);
  }

  Kernel &kernel;
  std::vector<Object> objects;
  uint64_t dataBytes = 0;
};

} // namespace

static bool isObject(nir::VarOp variable) {
  return llvm::is_contained(
      {Mode::Function, Mode::Private, Mode::Shared, Mode::Global, Mode::Constant},
      variable.getMode());
}

LogicalResult lowerKernelArgs(Kernel &kernel) {
  if (failed(chooseGroupSize(kernel)))
    return failure();
  WorkItems items(kernel);
  for (nir::SystemValueOp op : kernel.systemValues)
    items.lower(op);

  Objects objects(kernel);
  for (auto [op, argument] : llvm::zip(kernel.arguments, kernel.metadata.arguments)) {
    if (argument.kind < KernelArgument::Texture)
      op.replaceAllUsesWith(objects.lowerArgument(op, argument));
    else if (!op.use_empty())
      return emitError(op.getLoc(), "an image or a sampler is used in a way that has no lowering");
    op.erase();
  }
  for (nir::VarOp variable : llvm::filter_to_vector(kernel.variables, isObject)) {
    if (!variable.use_empty()) {
      FailureOr<Value> pointer = objects.lowerVariable(variable);
      if (failed(pointer))
        return failure();
      variable.replaceAllUsesWith(*pointer);
    }
    variable.erase();
  }

  kernel.shader.setStage(nir::Stage::Compute);
  kernel.shader->setDiscardableAttr(kLoweredName, UnitAttr::get(kernel.shader.getContext()));
  return failed(kernel.rewrite(kernel.tables.pointers)) ? failure() : objects.place();
}

} // namespace tepui::opencl
