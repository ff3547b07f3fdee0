// The lowerings that fit a `nir.shader` to its place in the pipeline, and what they share with the
// conversion. Passes.td says what each does, and docs/r600-stages.md where everything lies.

#ifndef TEPUI_TRANSFORMS_R600_STAGES_H
#define TEPUI_TRANSFORMS_R600_STAGES_H

#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/r600/Ops.h"

#include "mlir/IR/PatternMatch.h"

#include <map>

namespace tepui::r600 {

inline constexpr unsigned kLocations = 32, kVectorBytes = 16;
/// Clip and cull distances together.
inline constexpr uint32_t kMaxDistances = 8;

/// Those of the shader, or else of its module. A stage that has no role gets the default.
mlir::FailureOr<Options> getOptions(nir::ShaderOp shader);

/// Lowerings leave the metadata that only they know in the attribute `r600.metadata`.
mlir::FailureOr<Metadata> getDescription(nir::ShaderOp shader);
mlir::LogicalResult describe(nir::ShaderOp shader,
                             llvm::function_ref<mlir::LogicalResult(Metadata &)> change);

/// `slot` is a location, or counts the vectors of a built-in. Gives 0 if there is no such vector.
uint32_t getSemantic(nir::VarOp var, uint32_t slot);
/// Which of the eight distances a variable holds.
uint32_t getDistanceMask(nir::VarOp var);

/// Where a vector lies in an item, if it passes that way. It depends on nothing else, so stages
/// that are compiled apart agree.
using Placement = std::optional<uint32_t> (*)(uint32_t semantic);
std::optional<uint32_t> placeInRing(uint32_t semantic);
std::optional<uint32_t> placeInLocalShare(uint32_t semantic);

/// Lists the used variables that `wanted` picks. Without `place`, their vectors are packed.
mlir::LogicalResult describeItem(nir::ShaderOp shader, llvm::function_ref<bool(nir::VarOp)> wanted,
                                 Placement place, Item &item);

/// The one that a tessellation shader names, if any.
Tessellation::Domain getDomain(nir::ShaderOp shader);

/// The shaders are the stages of one pipeline, in order.
mlir::LogicalResult linkStages(llvm::ArrayRef<nir::ShaderOp> shaders);

/// Runs those of the next seven that apply. It comes after inlining, and before variables are
/// promoted.
mlir::LogicalResult prepareStage(nir::ShaderOp shader, const Options &options, bool isPlain);
void lowerClipVertex(nir::ShaderOp shader, const Options &options);
/// Without `isPlain`, an output may be written in a construct or by index.
void vectorizeIo(nir::ShaderOp shader, bool isPlain);
mlir::LogicalResult describeStreamOutput(nir::ShaderOp shader, const Options &options);
mlir::LogicalResult lowerEmits(nir::ShaderOp shader);
/// Shaders that use the same counter of a buffer get the same one of the hardware.
mlir::LogicalResult placeCounters(llvm::ArrayRef<nir::ShaderOp> shaders, uint32_t first);
mlir::LogicalResult lowerLooseUniforms(nir::ShaderOp shader);
void sizeDescriptorArrays(nir::ShaderOp shader);

/// For the stages between the vertex and the fragment stage, while local arrays are left.
void forwardInputs(nir::ShaderOp shader);

void populateVectorizeIoPatterns(mlir::RewritePatternSet &patterns);
void populateLowerImageFeaturesPatterns(mlir::RewritePatternSet &patterns);
void populateLowerAtomicCountersPatterns(mlir::RewritePatternSet &patterns);

/// Whether one of the next two applies. They come after `nir-lower-io` and the optimiser, which
/// merges the loads of an input.
bool passesThroughMemory(nir::ShaderOp shader, const Options &options);
mlir::LogicalResult lowerGeometryInputs(nir::ShaderOp shader, const Options &options);
/// For both tessellation stages, and for a vertex shader with the local role.
mlir::LogicalResult lowerTess(nir::ShaderOp shader, const Options &options);

/// Reads a vector of the ring of a geometry shader or a copy shader.
Instruction fetchFromRing(uint32_t offset);

/// What a shader leaves for the next stage, by semantic.
using Vector = std::array<Arg, 4>;
using Vectors = std::map<uint32_t, Vector>;
/// Builds a `r600.stream`, or else a `r600.export`.
using Sink = llvm::function_ref<void(bool isStream, Instruction, llvm::ArrayRef<Arg>)>;
/// Sends a vertex to the buffers of its stream and, from stream 0, to the rasteriser.
void sendVertex(const Vectors &vertex, unsigned stream, Metadata &metadata, Sink sink);
/// Builds the copy shader after a geometry shader.
void addCopyShader(ShaderOp geometry);

} // namespace tepui::r600

#endif
