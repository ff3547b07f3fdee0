// Registers upstream's dialects, and compiles a gpu.module for a target attribute.

#include "tepui/api/Upstream.h"
#include "tepui/api/Compiler.h"
#include "tepui/api/Registration.h"
#include "tepui/conversions/gpu_to_nir/Passes.h"
#include "tepui/dialects/r600/Ops.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tepui {

static CompileOptions getOptions(Attribute target) {
  CompileOptions options;
  options.reflect = true;
  if (auto dxil = dyn_cast<dxil::TargetAttr>(target)) {
    options.dxil = dxil.getValue();
  } else {
    options.target = Target::R600;
    options.chip = cast<r600::TargetAttr>(target).getChip();
  }
  return options;
}

/// The shaders cross to a compiler as bytecode: its passes must not run in a context that is in the
/// middle of the host's.
static Compilation compile(ArrayRef<gpu_to_nir::Kernel> kernels, Location loc,
                           const CompileOptions &options) {
  OwningOpRef<ModuleOp> shaders = ModuleOp::create(loc);
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  for (const gpu_to_nir::Kernel &kernel : kernels)
    if (failed(gpu_to_nir::importKernel(kernel, *shaders)))
      return {{}, "", /*succeeded=*/false};
  (void)writeBytecodeToFile(*shaders, out);
  return kernels.empty() ? Compilation()
                         : Compiler().compile({"", bytes, Source::Format::Mlir}, options);
}

/// Each kernel begins at a multiple of 16 bytes.
static size_t getOffsetAfter(size_t end) { return llvm::alignTo(end, 16); }

namespace {
struct GpuTarget : gpu::TargetAttrInterface::FallbackModel<GpuTarget> {
  std::optional<SmallVector<char, 0>> serializeToObject(Attribute target, Operation *module,
                                                        const gpu::TargetOptions &given) const {
    if (given.getCompilationTarget() < gpu::CompilationTarget::Binary) {
      emitError(module->getLoc()) << target << " makes only binaries";
      return std::nullopt;
    }
    CompileOptions options = getOptions(target);
    options.report = [&](const Message &message) {
      Location loc = message.line ? FileLineColLoc::get(module->getContext(), message.file,
                                                        message.line, message.column)
                                  : module->getLoc();
      message.isError ? emitError(loc, message.text) : emitWarning(loc, message.text);
    };
    Compilation result = compile(gpu_to_nir::findKernels(module), module->getLoc(), options);
    if (!result.succeeded)
      return std::nullopt;
    SmallVector<char, 0> object;
    for (const CompiledShader &shader : result.shaders) {
      object.resize(getOffsetAfter(object.size()));
      object.append(shader.code);
    }
    return object;
  }

  /// The interface passes nothing but the bytes on, so the reflection takes a second compile.
  Attribute createObject(Attribute target, Operation *module, const SmallVector<char, 0> &object,
                         const gpu::TargetOptions &) const {
    Builder b(module);
    SmallVector<gpu_to_nir::Kernel> kernels = gpu_to_nir::findKernels(module);
    Compilation result = compile(kernels, module->getLoc(), getOptions(target));
    SmallVector<gpu::KernelMetadataAttr> table;
    size_t end = 0;
    for (auto [kernel, shader] : llvm::zip(kernels, result.shaders)) {
      size_t offset = getOffsetAfter(end);
      end = offset + shader.code.size();
      table.push_back(gpu::KernelMetadataAttr::get(
          cast<FunctionOpInterface>(kernel.function),
          b.getDictionaryAttr({b.getNamedAttr("offset", b.getI64IntegerAttr(offset)),
                               b.getNamedAttr("size", b.getI64IntegerAttr(shader.code.size())),
                               b.getNamedAttr("reflection", b.getStringAttr(llvm::formatv(
                                                                "{0}", toJSON(shader))))})));
    }
    return gpu::ObjectAttr::get(target, gpu::CompilationTarget::Binary,
                                b.getStringAttr(StringRef(object.data(), object.size())), nullptr,
                                gpu::KernelTableAttr::get(b.getContext(), table));
  }
};
} // namespace

template <typename TargetDialect, typename TargetAttr>
static void attachTarget(MLIRContext *context, TargetDialect *, gpu::GPUDialect *) {
  TargetAttr::template attachInterface<GpuTarget>(*context);
  // No dialect can be loaded once a pass is running.
  DialectRegistry created;
  gpu_to_nir::insertCreatedDialects(created);
  for (StringRef name : created.getDialectNames())
    created.getDialectAllocator(name)(context);
}

void registerGpuTargets(DialectRegistry &registry) {
  registry.addExtension(attachTarget<dxil::DXILDialect, dxil::TargetAttr>);
  registry.addExtension(attachTarget<r600::R600Dialect, r600::TargetAttr>);
}

void registerInputDialects(DialectRegistry &registry) {
  registerDialects(registry);
  registerGpuTargets(registry);
  gpu_to_nir::insertCreatedDialects(registry);
  registry.insert<affine::AffineDialect, func::FuncDialect, gpu::GPUDialect, index::IndexDialect,
                  math::MathDialect, memref::MemRefDialect, mlir::spirv::SPIRVDialect,
                  vector::VectorDialect>();
}

} // namespace tepui
