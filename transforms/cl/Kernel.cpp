// What the steps of a kernel's lowering share, and their order.

#include "tepui/transforms/cl/Kernel.h"

#include "tepui/transforms/nir/Lowerings.h"

using namespace mlir;
using tepui::nir::ArgumentFlags;
using tepui::nir::Mode;

namespace tepui::opencl {

static constexpr uint64_t kMaxInputs = 1 << 15;

PatternTables::PatternTables(bool lowersArithmetic)
    : simplify(nir::populateOptimizePatterns), pointers([=](RewritePatternSet &patterns) {
        nir::populateOptimizePatterns(patterns);
        populateLowerPointersPatterns(patterns);
        if (lowersArithmetic) {
          populateScaleFdivPatterns(patterns);
          populateLowerSignsPatterns(patterns);
        }
      }) {}

Kernel::Kernel(nir::ShaderOp shader, MemoryModel memory, PatternTables &tables)
    : shader(shader), tables(tables), rewriter(shader.getContext()), constants(shader.getBody()),
      b(rewriter, shader.getLoc(), &constants) {
  auto toArray = [](std::optional<ArrayRef<int32_t>> given) {
    std::optional<std::array<uint32_t, 3>> size;
    if (given)
      llvm::copy(given->take_front(3), size.emplace().begin());
    return size;
  };
  metadata.name = shader.getEntry();
  metadata.memory = memory;
  metadata.requiredGroupSize = toArray(shader.getGroupSize());
  metadata.groupSizeHint = toArray(shader.getGroupSizeHint());
  metadata.vectorTypeHint = shader.getVecTypeHint().value_or("");
}

static KernelArgument::Kind getKind(Type type) {
  if (auto image = dyn_cast<nir::ImageType>(type))
    return image.isStorage() ? KernelArgument::StorageImage : KernelArgument::Texture;
  if (auto pointer = dyn_cast<nir::PointerType>(type))
    return pointer.getMode() == Mode::KernelInput ? KernelArgument::Value
           : pointer.getMode() == Mode::Shared    ? KernelArgument::Local
           : pointer.getMode() == Mode::Constant  ? KernelArgument::Constant
                                                  : KernelArgument::Global;
  return isa<nir::SamplerType>(type) ? KernelArgument::Sampler : KernelArgument::Value;
}

LogicalResult Kernel::describeArguments() {
  uint64_t end = 0;
  for (nir::ArgumentOp op : arguments) {
    if (op.getIndex() != metadata.arguments.size())
      return emitError(op.getLoc(), "the arguments of a kernel must be numbered in order, from 0");
    KernelArgument argument{op.getLabel().value_or("").str(),
                            op.getTypeName().value_or("").str(),
                            getKind(op.getType()),
                            op.has(ArgumentFlags::Const),
                            op.has(ArgumentFlags::Restrict),
                            op.has(ArgumentFlags::Volatile),
                            op.has(ArgumentFlags::Read),
                            op.has(ArgumentFlags::Write)};
    bool isValue = argument.kind == KernelArgument::Value;
    argument.size = isValue ? op.getSize() : argument.kind == KernelArgument::Sampler ? 4 : 8;
    end = llvm::alignTo(end, isValue ? std::max(op.getAlign(), 1u) : argument.size);
    argument.offset = end;
    end += argument.size;
    if (end > kMaxInputs)
      return emitError(op.getLoc()) << "the arguments take more than " << kMaxInputs << " bytes";
    metadata.arguments.push_back(std::move(argument));
  }
  metadata.inputsSize = llvm::alignTo(end, 4);

  auto check = [&](auto &table, KernelArgument::Kind kind, StringRef what) -> LogicalResult {
    for (uint32_t index : llvm::make_first_range(table))
      if (index >= arguments.size() || metadata.arguments[index].kind != kind)
        return emitError(shader.getLoc())
               << "argument " << index << " of '" << metadata.name << "' is not " << what;
    return success();
  };
  return failure(failed(check(launch.localSizes, KernelArgument::Local, "a local pointer")) ||
                 failed(check(launch.samplers, KernelArgument::Sampler, "a sampler")));
}

/// Gives false if an image or a sampler goes through a merge.
bool Kernel::survey() {
  printfs.clear(), samples.clear(), systemValues.clear(), variables.clear(), arguments.clear();
  bool isDirect = true;
  auto noteMerged = [&](TypeRange types) {
    isDirect &= llvm::none_of(types, llvm::IsaPred<nir::ImageType, nir::SamplerType>);
  };
  shader.getBody()->walk([&](Operation *op) {
    if (op->getNumRegions()) {
      noteMerged(op->getResultTypes());
      for (Region &region : op->getRegions())
        noteMerged(region.getArgumentTypes());
    } else if (auto argument = dyn_cast<nir::ArgumentOp>(op)) {
      arguments.push_back(argument);
    } else if (auto variable = dyn_cast<nir::VarOp>(op)) {
      variables.push_back(variable);
    } else if (auto value = dyn_cast<nir::SystemValueOp>(op)) {
      systemValues.push_back(value);
    } else if (auto call = dyn_cast<nir::PrintfOp>(op)) {
      printfs.push_back(call);
    } else if (auto tex = dyn_cast<nir::TexOp>(op); tex && tex.getSampler()) {
      samples.push_back(tex);
    }
  });
  return isDirect;
}

LogicalResult Kernel::prepare() {
  FailureOr<Launch> given = getLaunch(shader);
  if (failed(given) || failed(nir::specialize(shader)) || failed(nir::inlineCalls(shader)))
    return failure();
  launch = std::move(*given);
  nir::varsToSsa(shader);
  if (!survey()) {
    if (failed(rewrite(tables.simplify)))
      return failure();
    survey();
  }
  // A pass that ran alone has left these.
  for (nir::VarOp variable : variables)
    if (variable.getSet() == kUavSet)
      metadata.numUavs = std::max(metadata.numUavs, variable.getBinding() + 1);
  return describeArguments();
}

LogicalResult Kernel::rewrite(nir::LazyPatterns &patterns) {
  // The walk may erase what these point to.
  inputs = nullptr;
  constants = nir::ConstantPool(shader.getBody());
  return nir::rewrite(shader, patterns);
}

nir::Builder &Kernel::at(Operation *op) {
  rewriter.setInsertionPoint(op);
  b.loc = op->getLoc();
  return b;
}

nir::Builder &Kernel::atStart() {
  rewriter.setInsertionPointToStart(shader.getBody());
  b.loc = shader.getLoc();
  return b;
}

nir::VarOp Kernel::declare(Type type, Mode mode, StringRef name) {
  OpBuilder builder = OpBuilder::atBlockBegin(shader.getBody());
  auto variable = nir::VarOp::create(builder, shader.getLoc(), type, mode);
  if (!name.empty())
    variable.setLabel(name);
  return variable;
}

nir::VarOp Kernel::declareResource(Type type, Mode mode, StringRef name, ResourceSet set,
                                   uint32_t id) {
  nir::VarOp variable = declare(type, mode, name);
  variable.setSet(set);
  variable.setBinding(id);
  return variable;
}

Type Kernel::getBlockType(uint32_t size) {
  Type words = nir::ArrayType::get(b.getInt(32), llvm::divideCeil(size, 4), 4);
  return nir::StructType::get(b.getContext(), words, 0u);
}

Value Kernel::getDescriptor(nir::VarOp buffer, Value index, nir::Access access) {
  return b.make<nir::DescriptorOp>(nir::BufferType::get(b.getContext()), buffer,
                                   index ? index : b.i32(0), access);
}

Value Kernel::loadConstant(nir::VarOp buffer, Type type, uint32_t offset) {
  Value descriptor = getDescriptor(buffer);
  return b.make<nir::LoadMemOp>(type, Mode::Ubo, b.i32(0), descriptor, offset, /*align=*/16,
                                nir::Access::None);
}

nir::VarOp Kernel::getInputs() {
  if (inputs)
    return inputs;
  for (nir::VarOp variable : shader.getOps<nir::VarOp>())
    if (variable.getSet() == kConstantBufferSet && variable.getBinding() == kInputsId)
      return inputs = variable;
  return inputs = declareResource(getBlockType(std::max(metadata.inputsSize, 4u)), Mode::Ubo,
                                  "inputs", kConstantBufferSet, kInputsId);
}

uint32_t Kernel::addInput() {
  metadata.inputsSize += 4;
  getInputs().getResult().setType(
      nir::PointerType::get(getBlockType(metadata.inputsSize), Mode::Ubo));
  return metadata.inputsSize - 4;
}

FailureOr<unsigned> Kernel::findArgument(Value handle, Operation *user) {
  while (auto view = handle.getDefiningOp<nir::ImageViewOp>())
    handle = view.getImage();
  if (auto argument = handle.getDefiningOp<nir::ArgumentOp>())
    return argument.getIndex();
  return emitError(user->getLoc(), "an image or a sampler cannot be chosen at run time");
}

FailureOr<Metadata> KernelLowering::run(nir::ShaderOp shader, MemoryModel memory) {
  Kernel kernel(shader, memory, tables);
  if (failed(kernel.prepare()))
    return failure();
  for (auto *step : {lowerPrintf, lowerSamplers, lowerImages, lowerKernelArgs})
    if (failed(step(kernel)))
      return failure();
  return std::move(kernel.metadata);
}

} // namespace tepui::opencl
