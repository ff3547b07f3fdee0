// The gpu dialect: kernels and their arguments, ids, barriers, and work across invocations.

#include "tepui/conversions/gpu_to_nir/Converter.h"
#include "tepui/conversions/gpu_to_nir/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using tepui::nir::Alu;
using tepui::nir::Mode;
using tepui::nir::SystemValue;

namespace tepui::gpu_to_nir {

#define GEN_PASS_DEF_CONVERTGPUTONIR
#include "tepui/conversions/gpu_to_nir/Passes.h.inc"

bool isWorkgroupSpace(Attribute space) {
  if (auto number = dyn_cast_if_present<IntegerAttr>(space))
    return number.getValue() == 3;
  auto named = dyn_cast_if_present<gpu::AddressSpaceAttr>(space);
  return named && named.getValue() == gpu::AddressSpace::Workgroup;
}

//===-- Work across invocations -------------------------------------------------------------===//

static void buildBarrier(nir::Builder &b, nir::Memories memories) {
  b.make<nir::BarrierOp>(nir::Scope::Workgroup, nir::Scope::Workgroup, memories);
}

/// A tree in shared memory, which needs no subgroups and adds in the same order on every device.
static Value reduceGroup(Converter &c, gpu::AllReduceOp op) {
  nir::Builder &b = c.b;
  Type type = op.getType();
  int64_t count = llvm::product_of(*c.shader.getGroupSize(), int64_t(1));
  Value &known = c.sharedMemories[type.getAsOpaquePointer()];
  if (!known)
    known = allocate(c, MemRefType::get(count, type), Mode::Shared).memory;
  Value memory = known, index = b.systemValue(SystemValue::LocalIndex);
  store(c, memory, index, c.get(op.getValue()));
  buildBarrier(b, nir::Memories::Shared);
  for (int64_t half = llvm::PowerOf2Ceil(count) / 2; half; half /= 2) {
    b.ifElse(b.ult(index, std::min(half, count - half)), {}, [&] {
      Scalars own = load(c, memory, index, type, 1);
      Scalars other = load(c, memory, b.iadd(index, half), type, 1);
      if (op.getOp())
        store(c, memory, index, combine(b, stringifyEnum(*op.getOp()), own[0], other[0]));
      else if (Values result = c.inlineRegion(op.getBody(), {{own}, {other}}); !c.hasFailed())
        store(c, memory, index, result[0].scalars);
      return Value();
    });
    buildBarrier(b, nir::Memories::Shared);
  }
  Value result = load(c, memory, b.i32(0), type, 1)[0];
  buildBarrier(b, nir::Memories::Shared);
  return result;
}

static Value buildSubgroup(nir::Builder &b, nir::Subgroup kind, ValueRange args) {
  return b.make<nir::SubgroupOp>(args[0].getType(), kind, args);
}

static Value reduceSubgroup(nir::Builder &b, gpu::SubgroupReduceOp op, Value value) {
  using nir::Combine;
  StringRef kind = stringifyEnum(op.getOp());
  uint32_t size = op.getClusterSize().value_or(0), stride = op.getClusterStride();
  if (stride != 1) {
    Value lane = b.systemValue(SystemValue::SubgroupLane);
    for (uint32_t step = 1; step < size; step *= 2)
      value =
          combine(b, kind, value,
                  buildSubgroup(b, nir::Subgroup::Shuffle, {value, b.ixor(lane, step * stride)}));
    return value;
  }
  bool isFloat = nir::isFloat(value.getType()), keepsNan = kind.ends_with("imumf");
  Combine how = llvm::StringSwitch<Combine>(kind)
                    .Case("add", isFloat ? Combine::Fadd : Combine::Iadd)
                    .Case("mul", isFloat ? Combine::Fmul : Combine::Imul)
                    .Case("minui", Combine::Umin)
                    .Case("maxui", Combine::Umax)
                    .Cases({"minsi", "minimumf"}, Combine::Imin)
                    .Cases({"maxsi", "maximumf"}, Combine::Imax)
                    .Case("minnumf", Combine::Fmin)
                    .Case("maxnumf", Combine::Fmax)
                    .Case("and", Combine::Iand)
                    .Case("or", Combine::Ior)
                    .Default(Combine::Ixor);
  if (keepsNan)
    value = toOrdered(b, value, how == Combine::Imax);
  value = b.make<nir::ScanOp>(value.getType(), nir::Scan::Reduce, how, value, size);
  return keepsNan ? fromOrdered(b, value) : value;
}

static Value getSourceLane(nir::Builder &b, gpu::ShuffleMode mode, Value lane, Value offset) {
  return mode == gpu::ShuffleMode::XOR    ? b.ixor(lane, offset)
         : mode == gpu::ShuffleMode::UP   ? b.isub(lane, offset)
         : mode == gpu::ShuffleMode::DOWN ? b.iadd(lane, offset)
                                          : offset;
}

bool convertGpu(Converter &c, Operation *op) {
  nir::Builder &b = c.b;
  auto set = [&](Value value) { c.set(op->getResult(0), value); };
  auto axisOf = [&](SystemValue kind) {
    return [&, kind](auto id) { set(b.extract(b.systemValue(kind), unsigned(id.getDimension()))); };
  };
  auto valueOf = [&](SystemValue kind) { return [&, kind](auto) { set(b.systemValue(kind)); }; };
  auto mapOperand = [&](function_ref<Value(Value)> compute) {
    c.set(op->getResult(0), llvm::map_to_vector(c.get(op->getOperand(0)), compute));
  };
  // A lane whose source is out of range keeps its own value.
  auto shuffle = [&](Value lane, Value source, Value isValid) {
    source = b.select(isValid, source, lane);
    mapOperand([&](Value x) { return buildSubgroup(b, nir::Subgroup::Shuffle, {x, source}); });
    c.set(op->getResult(1), isValid);
  };
  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case<gpu::ThreadIdOp>(axisOf(SystemValue::LocalId))
      .Case<gpu::BlockIdOp>(axisOf(SystemValue::WorkgroupId))
      .Case<gpu::GlobalIdOp>(axisOf(SystemValue::GlobalId))
      .Case<gpu::GridDimOp>(axisOf(SystemValue::NumWorkgroups))
      .Case<gpu::LaneIdOp>(valueOf(SystemValue::SubgroupLane))
      .Case<gpu::SubgroupIdOp>(valueOf(SystemValue::SubgroupId))
      .Case<gpu::NumSubgroupsOp>(valueOf(SystemValue::NumSubgroups))
      .Case<gpu::SubgroupSizeOp>(valueOf(SystemValue::SubgroupSize))
      .Case([&](gpu::BlockDimOp size) {
        set(b.i32((*c.shader.getGroupSize())[unsigned(size.getDimension())]));
      })
      .Case([&](gpu::BarrierOp) { buildBarrier(b, nir::Memories::Shared | nir::Memories::Buffer); })
      .Case([&](gpu::AllReduceOp reduce) { set(reduceGroup(c, reduce)); })
      .Case([&](gpu::SubgroupReduceOp reduce) {
        mapOperand([&](Value x) { return reduceSubgroup(b, reduce, x); });
      })
      .Case([&](gpu::ShuffleOp move) {
        Value lane = b.systemValue(SystemValue::SubgroupLane);
        Value source = getSourceLane(b, move.getMode(), lane, c.getScalar(move.getOffset()));
        shuffle(lane, source, b.ult(source, c.getScalar(move.getWidth())));
      })
      .Case([&](gpu::RotateOp rotate) {
        Value lane = b.systemValue(SystemValue::SubgroupLane);
        shuffle(lane, b.iand(b.iadd(lane, rotate.getOffset()), rotate.getWidth() - 1),
                b.ult(lane, rotate.getWidth()));
      })
      .Case([&](gpu::SubgroupBroadcastOp broadcast) {
        Value lane = broadcast.getLane();
        if (isa<MemRefType>(broadcast.getType()))
          return void(isKnown = false);
        mapOperand([&](Value x) {
          return lane ? buildSubgroup(b, nir::Subgroup::Broadcast, {x, c.getScalar(lane)})
                      : buildSubgroup(b, nir::Subgroup::BroadcastFirst, x);
        });
      })
      .Case([&](gpu::DynamicSharedMemoryOp) {
        c.fail() << "workgroup memory needs a static size: use a workgroup attribution";
      })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

//===-- Kernels -----------------------------------------------------------------------------===//

namespace {
/// Gives a kernel its arguments: memrefs as storage buffers, and numbers as push constants.
class Arguments {
public:
  explicit Arguments(Converter &c) : c(c), b(c.b) {}

  /// The block's type depends on what is read from it, so a first pass only counts.
  void declareConstants(TypeRange types) {
    for (Type type : types) {
      if (auto memref = dyn_cast<MemRefType>(type))
        makeView(c, memref, {}, [&] { return reserve(32); });
      else
        for (Type scalar : c.flatten(type))
          reserve(nir::getWidth(scalar));
    }
    if (members.empty())
      return;
    constants =
        c.declare(nir::StructType::get(b.getContext(), members, offsets), Mode::PushConstant);
    constants.setLabel("arguments");
  }

  void bind(BlockArgument argument) {
    auto memref = dyn_cast<MemRefType>(argument.getType());
    if (!memref)
      return c.set(argument, llvm::map_to_vector(c.flatten(argument.getType()),
                                                 [&](Type scalar) { return read(scalar); }));
    if (isWorkgroupSpace(memref.getMemorySpace()))
      c.fail() << "a kernel cannot take workgroup memory: use a workgroup attribution";
    Type stored = c.getStoredType(memref, Mode::Ssbo);
    Type array = nir::ArrayType::get(stored, 0, nir::getWidth(stored) / 8);
    nir::VarOp buffer = c.declare(nir::StructType::get(b.getContext(), array, 0u), Mode::Ssbo);
    buffer.setLabel("arg" + std::to_string(argument.getArgNumber()));
    buffer.setSet(0);
    buffer.setBinding(nextBinding++);
    c.set(argument,
          makeView(c, memref, getMember(buffer, array, 0), [&] { return read(b.getInt(32)); }));
  }

private:
  Value reserve(unsigned width) {
    unsigned size = width == 64 ? 8 : 4;
    members.push_back(b.getInt(8 * size));
    offsets.push_back(llvm::alignTo(end, size));
    end = offsets.back() + size;
    return b.i32(0);
  }

  Value getMember(nir::VarOp block, Type type, unsigned index) {
    return b.make<nir::DerefOp>(nir::PointerType::get(type, block.getMode()), block, b.i32(index));
  }

  Value read(Type type) {
    unsigned index = nextMember++, width = nir::getWidth(type);
    Value bits = b.make<nir::LoadOp>(members[index], getMember(constants, members[index], index));
    return width == 1 ? b.ine(bits, 0) : b.as(type, b.convert(Alu::U2U, b.getInt(width), bits));
  }

  Converter &c;
  nir::Builder &b;
  SmallVector<Type> members;
  SmallVector<uint32_t> offsets;
  nir::VarOp constants;
  unsigned end = 0, nextMember = 0, nextBinding = 0;
};
} // namespace

static bool hasFloatAtomics(Operation *root) {
  bool found = false;
  root->walk([&](Operation *op) {
    found |= op->getName().getStringRef().ends_with("atomic_rmw") &&
             llvm::any_of(op->getResultTypes(), llvm::IsaPred<FloatType>);
  });
  return found;
}

LogicalResult importKernel(const Kernel &kernel, ModuleOp module) {
  auto function = cast<gpu::GPUFuncOp>(kernel.function);
  DenseI32ArrayAttr size = function.getKnownBlockSizeAttr();
  if (!size || *llvm::min_element(size.asArrayRef()) < 1)
    return emitError(function.getLoc(), "the group size is part of a shader: give the kernel '")
           << function.getName() << "' a known_block_size, or launch it with a constant one";
  if (*llvm::max_element(size.asArrayRef()) > UINT16_MAX)
    return emitError(function.getLoc(), "a known_block_size is at most 65535 in each dimension");
  OpBuilder builder(module.getContext());
  OwningOpRef<nir::ShaderOp> shader =
      nir::ShaderOp::create(builder, function.getLoc(), kernel.entry, nir::Stage::Compute);
  shader->setGroupSizeAttr(size);
  Converter c(*shader, function->getParentOp());
  c.storesFloatsAsBits = hasFloatAtomics(function->getParentOp());
  ValueRange all = function.getBody().getArguments();
  if (!llvm::all_of(all.getTypes(), [&](Type type) { return c.checkType(type); }))
    return failure();

  Arguments arguments(c);
  arguments.declareConstants(function.getArgumentTypes());
  for (Value argument : all.take_front(function.getNumArguments()))
    arguments.bind(cast<BlockArgument>(argument));
  for (Value memref : function.getWorkgroupAttributions())
    c.set(memref, allocate(c, cast<MemRefType>(memref.getType()), Mode::Shared));
  for (Value memref : function.getPrivateAttributions())
    c.set(memref, allocate(c, cast<MemRefType>(memref.getType()), Mode::Function));
  c.inlineRegion(function.getBody(), c.getAll(all));
  if (c.hasFailed())
    return failure();
  nir::ReturnOp::create(c.rewriter, function.getLoc(), ValueRange());
  if (failed(verify(*shader)))
    return failure();
  module.push_back(shader.release());
  return success();
}

SmallVector<Kernel> findKernels(Operation *root) {
  SmallVector<Kernel> kernels;
  llvm::StringMap<unsigned> counts;
  root->walk([&](gpu::GPUFuncOp function) {
    if (!function.isKernel())
      return;
    kernels.push_back({function, function.getName().str()});
    ++counts[function.getName()];
  });
  for (Kernel &kernel : kernels)
    if (counts[kernel.entry] > 1)
      kernel.entry.insert(0,
                          SymbolTable::getSymbolName(kernel.function->getParentOp()).str() + ".");
  return kernels;
}

namespace {
struct ConvertGpuToNir : impl::ConvertGpuToNirBase<ConvertGpuToNir> {
  void getDependentDialects(DialectRegistry &registry) const override {
    insertCreatedDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (const Kernel &kernel : findKernels(module))
      if (failed(importKernel(kernel, module)))
        return signalPassFailure();
    DenseSet<Attribute> launched;
    module.walk([&](gpu::LaunchFuncOp launch) { launched.insert(launch.getKernelModuleName()); });
    module.walk([&](gpu::GPUModuleOp kernels) {
      if (!launched.contains(kernels.getNameAttr()))
        kernels.erase();
    });
  }
};
} // namespace

} // namespace tepui::gpu_to_nir
