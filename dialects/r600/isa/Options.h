// The state of a pipeline that selects a variant of a shader. See docs/r600-stages.md.

#ifndef TEPUI_DIALECTS_R600_ISA_OPTIONS_H
#define TEPUI_DIALECTS_R600_ISA_OPTIONS_H

#include "tepui/dialects/r600/isa/Metadata.h"

namespace tepui::r600 {

/// Where the attribute at a location comes from.
struct VertexElement {
  uint32_t location = 0;
  /// As Vulkan names it, such as R8G8B8A8_UNORM.
  std::string format;
  uint32_t buffer = 0;
  uint32_t offset = 0;
  /// So many instances share an element. With 0, each vertex has its own.
  uint32_t divisor = 0;
};

/// On a back face, a fragment shader that reads location `front` gets location `back`.
struct TwoSidedColor {
  uint32_t front = 0;
  uint32_t back = 0;
};

/// A stage ignores those that are for other stages.
struct Options {
  bool isDefault() const {
    return role == Role::Rasterizer && vertexLayout.empty() && !exportPrimitiveId &&
           !tessellationDomain && !stripAdjacencyFix && !colorBuffers && !writeAll &&
           twoSidedColors.empty() && !alphaToOne && !dualSource && !applySampleMask &&
           !firstCounter;
  }

  /// Of a vertex or tessellation evaluation shader.
  Role role = Role::Rasterizer;
  /// If not empty, the object of a vertex shader has a fetch shader.
  std::vector<VertexElement> vertexLayout;
  /// For a fragment shader that reads it, where there is no geometry shader.
  bool exportPrimitiveId = false;
  /// For a tessellation shader that names none. Without either, it is a driver constant.
  Tessellation::Domain tessellationDomain = Tessellation::NoDomain;
  /// A geometry shader gets the odd triangles of a strip with adjacency in OpenGL's order.
  bool stripAdjacencyFix = false;

  /// Colours beyond are dropped. By default there are as many as the shader declares.
  std::optional<uint32_t> colorBuffers;
  /// Location 0 goes to every colour buffer.
  bool writeAll = false;
  std::vector<TwoSidedColor> twoSidedColors;
  bool alphaToOne = false;
  /// Locations 0 and 1 are the two sources of buffer 0, as an index of 1 also says.
  bool dualSource = false;
  /// The sample mask that a fragment shader reads has only the bit of its own sample.
  bool applySampleMask = false;

  /// The first of the hardware's atomic counters that the shader may use.
  uint32_t firstCounter = 0;
};

llvm::json::Value toJSON(const Options &options);
llvm::Expected<Options> readOptions(const llvm::json::Value &value);

} // namespace tepui::r600

#endif
