// Runs the steps of the export and puts the parts together.

#include "tepui/targets/dxil/Export.h"

#include "tepui/targets/dxil/Container.h"
#include "tepui/targets/dxil/Steps.h"

using namespace mlir;

namespace tepui::dxil {

/// The SFI0 part has the optional features of the shader flags, at other bits.
static uint64_t getFeatures(const Usage &usage) {
  constexpr std::pair<ShaderFlag, uint8_t> features[] = {{ShaderFlag::Doubles, 0},
                                                         {ShaderFlag::UavsAtEveryStage, 2},
                                                         {ShaderFlag::ManyUavs, 3},
                                                         {ShaderFlag::DoubleExtensions, 5},
                                                         {ShaderFlag::TiledResources, 8},
                                                         {ShaderFlag::StencilRef, 9},
                                                         {ShaderFlag::InnerCoverage, 10},
                                                         {ShaderFlag::TypedUavLoads, 11},

                                                         {ShaderFlag::LayerFromAnyStage, 13},
                                                         {ShaderFlag::WaveOps, 14},
                                                         {ShaderFlag::Int64, 15},
                                                         {ShaderFlag::ViewId, 16},
                                                         {ShaderFlag::Barycentrics, 17},
                                                         {ShaderFlag::LowPrecision, 18},
                                                         {ShaderFlag::ShadingRate, 19},
                                                         {ShaderFlag::TypedAtomic64, 22},
                                                         {ShaderFlag::SharedAtomic64, 23},
                                                         {ShaderFlag::AdvancedTextureOps, 29},
                                                         {ShaderFlag::WritableMultisampling, 30},
                                                         {ShaderFlag::SampleCmpGradientOrBias, 31},
                                                         {ShaderFlag::ExtendedCommandInfo, 32}};
  uint64_t bits = 0;
  for (auto [flag, bit] : features)
    bits |= uint64_t(usage.has(flag)) << bit;
  return bits;
}

static void writeProgram(const ShaderInfo &info, StringRef bitcode, ContainerWriter &out) {
  constexpr uint32_t headerWords = 6, bitcodeOffset = 16;
  uint32_t minor = unsigned(info.model), size = bitcode.size();
  out.writeWords({unsigned(info.stage) << 16 | 6 << 4 | minor, headerWords + size / 4});
  out.writeText("DXIL");
  out.writeWords({1 << 8 | minor, bitcodeOffset, size});
  out.writeText(bitcode);
}

LogicalResult exportContainer(ShaderOp shader, SmallVectorImpl<char> &container,
                              unsigned *instructions) {
  Declarations declarations(shader);
  Usage usage(declarations);
  if (failed(checkLimits(declarations, usage)))
    return failure();

  bitcode::Module module;
  module.nativeLowPrecision = usage.has(ShaderFlag::NativeLowPrecision);
  module.denormals = declarations.info.denormals;
  Code code = translateCode(declarations, usage, module);
  Dependencies dependencies = findDependencies(declarations, usage, module, code);
  SmallVector<uint64_t, 128> storage;
  addMetadata(declarations, usage, code, dependencies, storage, module);
  SmallString<4096> bitcode;
  bitcode::write(module, bitcode);
  if (instructions) {
    *instructions = 0;
    for (const bitcode::Body &body : module.bodies)
      *instructions += body.instructions.headers.size();
  }

  constexpr StringLiteral signatureParts[] = {"ISG1", "OSG1", "PSG1"};
  unsigned signatures = declarations.getSignature(SignatureKind::Patch).empty() ? 2 : 3;
  container.reserve(bitcode.size() + 2048);
  ContainerWriter out(container, signatures + 3);
  uint64_t features = getFeatures(usage);
  out.addPart("SFI0", [&] { out.writeWords({llvm::Lo_32(features), llvm::Hi_32(features)}); });
  for (unsigned i = 0; i < signatures; ++i)
    out.addPart(signatureParts[i],
                [&] { writeSignature(declarations, usage, SignatureKind(i), out); });
  out.addPart("PSV0", [&] { writePipelineState(declarations, usage, dependencies, out); });
  out.addPart("DXIL", [&] { writeProgram(declarations.info, bitcode, out); });
  out.sign();
  return success();
}

} // namespace tepui::dxil
