// Generates inputs from a shader's declarations. Integers are small, so that most loops end and
// most indices are in range, and floats are near one, so that little overflows.

#include "tepui/execution/compare/Trial.h"

#include "tepui/execution/spirv/Neighbors.h"
#include "tepui/execution/texels/Texel.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>

using spv::Decoration;
using spv::ExecutionMode;
using spv::StorageClass;
using tepui::execution::spirv::DescriptorKind;

namespace tepui::execution {

namespace {
/// The ranges of a seed's numbers. Seeds take the styles in turn.
struct Style {
  double lowFloat, highFloat;
  uint32_t lowInteger, highInteger;
  uint32_t vertices;
  /// Long arrays of integers hold what reads as floats of any width, since many shaders unpack
  /// them.
  bool packed = false;
};

constexpr Style kStyles[] = {
    {0.1, 1, 1, 3, 2}, {0.05, 0.7, 0, 1, 2}, {-1, 1, 0, 7, 8}, {0.1, 1, 2, 9, 8, /*packed=*/true},
    {0, 2, 0, 3, 8},   {0.4, 0.6, 1, 1, 8},
};

constexpr uint32_t kImageSize = 16, kImageLayers = 4, kDescriptorsInArray = 16;

class Generator {
public:
  Generator(const spirv::Module &module, const TrialOptions &options, Trial &trial)
      : module(module), options(options), style(kStyles[getStyle(options.seed)]), trial(trial),
        draw(trial.draw), values(options.seed), nudges(options.nudge) {}

  Outcome addResources();
  void addDispatch();
  Outcome addAttributes();
  void addVertices(uint32_t count);
  void addFragments();
  void addCapture(const spirv::Module &last);

private:
  double real(double low, double high);
  uint64_t number(Scalar scalar, bool inLongArray = false);
  void fill(Format format, Bytes &bytes);
  Bytes makeBlock(const spirv::Type &type, std::vector<Output::Field> &fields);
  ResourceId addImage(Image image);
  ResourceId addImage(const spirv::Variable &variable);
  void addSampler(const spirv::Variable &variable, Descriptor &descriptor);
  void addDescriptor(const spirv::Variable &variable, Slot slot);

  const spirv::Module &module;
  const TrialOptions &options;
  const Style &style;
  Trial &trial;
  Draw &draw;
  // The standard fixes this engine's sequence, but not that of the distributions.
  std::mt19937 values, nudges;
};
} // namespace

unsigned getStyle(uint32_t seed) { return seed % std::size(kStyles); }

double Generator::real(double low, double high) {
  double value = low + (high - low) * values() * 0x1p-32;
  return options.nudge ? value * (1 + (nudges() * 0x1p-31 - 1) * 0x1p-16) : value;
}

uint64_t Generator::number(Scalar scalar, bool inLongArray) {
  if (scalar.isFloat())
    return scalar.fromDouble(real(style.lowFloat, style.highFloat));
  if (!inLongArray || !style.packed)
    return style.lowInteger + values() % (style.highInteger - style.lowInteger + 1);
  uint64_t word = 0x3c003c00 | (values() & 0x03ff03ff);
  return (word << 32 | word) & llvm::maxUIntN(8 * scalar.bytes);
}

static Scalar getChannelType(Format format) {
  const FormatInfo &info = getInfo(format);
  return !info.isInteger() ? kFloat32 : info.numeric == Numeric::SInt ? kInt32 : kUInt32;
}

void Generator::fill(Format format, Bytes &bytes) {
  for (size_t at = 0; at < bytes.size(); at += getInfo(format).bytes()) {
    Texel texel;
    for (uint32_t &channel : texel)
      channel = format == Format::D32_SFLOAT ? asWord(real(0, 1)) : number(getChannelType(format));
    encodeTexel(format, texel, &bytes[at]);
  }
}

Bytes Generator::makeBlock(const spirv::Type &type, std::vector<Output::Field> &fields) {
  // An open array gets about 8,192 numbers, and no fewer than 64 elements.
  std::array<size_t, 2> counts = {};
  for (uint32_t length : {0, 1})
    spirv::forEachScalar({&type}, length, [&](uint64_t, Scalar) { ++counts[length]; });
  uint32_t openLength = std::max<size_t>(64, 8192 / std::max<size_t>(counts[1] - counts[0], 1));
  Bytes bytes;
  spirv::forEachScalar({&type}, openLength, [&](uint64_t offset, Scalar scalar) {
    bytes.resize(std::max<size_t>(bytes.size(), llvm::alignTo(offset + scalar.bytes, 16)));
    scalar.store(number(scalar, counts[1] == counts[0] + 1 && fields.size() >= counts[0]),
                 &bytes[offset]);
    fields.push_back({offset, scalar});
  });
  return bytes;
}

static Format getWideFormat(Scalar scalar) {
  return scalar.isFloat()              ? Format::R32G32B32A32_SFLOAT
         : scalar.kind == Scalar::SInt ? Format::R32G32B32A32_SINT
                                       : Format::R32G32B32A32_UINT;
}

static Format getFormat(const spirv::Type &type) {
  using F = Format;
  // In the order of SPIR-V's image formats.
  constexpr Format kFormats[] = {F::R32G32B32A32_SFLOAT,
                                 F::R16G16B16A16_SFLOAT,
                                 F::R32_SFLOAT,
                                 F::R8G8B8A8_UNORM,
                                 F::R8G8B8A8_SNORM,
                                 F::R32G32_SFLOAT,
                                 F::R16G16_SFLOAT,
                                 F::B10G11R11_UFLOAT_PACK32,
                                 F::R16_SFLOAT,
                                 F::R16G16B16A16_UNORM,
                                 F::A2B10G10R10_UNORM_PACK32,
                                 F::R16G16_UNORM,
                                 F::R8G8_UNORM,
                                 F::R16_UNORM,
                                 F::R8_UNORM,
                                 F::R16G16B16A16_SNORM,
                                 F::R16G16_SNORM,
                                 F::R8G8_SNORM,
                                 F::R16_SNORM,
                                 F::R8_SNORM,
                                 F::R32G32B32A32_SINT,
                                 F::R16G16B16A16_SINT,
                                 F::R8G8B8A8_SINT,
                                 F::R32_SINT,
                                 F::R32G32_SINT,
                                 F::R16G16_SINT,
                                 F::R8G8_SINT,
                                 F::R16_SINT,
                                 F::R8_SINT,
                                 F::R32G32B32A32_UINT,
                                 F::R16G16B16A16_UINT,
                                 F::R8G8B8A8_UINT,
                                 F::R32_UINT,
                                 F::A2B10G10R10_UINT_PACK32,
                                 F::R32G32_UINT,
                                 F::R16G16_UINT,
                                 F::R8G8_UINT,
                                 F::R16_UINT,
                                 F::R8_UINT,
                                 F::R64_UINT,
                                 F::R64_SINT};
  auto declared = unsigned(type.image.format);
  return declared ? kFormats[declared - 1] : getWideFormat(type.scalar);
}

static std::vector<Output::Field> getChannels(Format format) {
  std::vector<Output::Field> fields;
  for (uint64_t channel = 0; channel < 4; ++channel)
    fields.push_back({4 * channel, getChannelType(format)});
  return fields;
}

ResourceId Generator::addImage(Image image) {
  image.allocate();
  trial.resources.images.push_back(std::move(image));
  return trial.resources.images.size() - 1;
}

ResourceId Generator::addImage(const spirv::Variable &variable) {
  const spirv::Type &type = variable.type->withoutArrays();
  spv::Dim dim = type.image.dim;
  Image shape;
  shape.format = variable.comparesDepth ? Format::D32_SFLOAT : getFormat(type);
  shape.dimensions = dim == spv::Dim::Dim1D ? 1 : dim == spv::Dim::Dim3D ? 3 : 2;
  // Sizes differ, so that an exchange of axes shows.
  bool cube = dim == spv::Dim::Cube;
  std::copy_n(std::array{kImageSize, cube ? kImageSize : kImageSize / 2, kImageLayers}.begin(),
              shape.dimensions, shape.size.begin());
  shape.layers = (type.image.arrayed ? kImageLayers : 1) * (cube ? 6 : 1);
  shape.samples = type.image.multisampled ? 4 : 1;
  shape.levels = type.image.storage || type.image.multisampled ? 1 : 3;
  ResourceId id = addImage(shape);
  fill(shape.format, trial.resources.images[id].data);
  return id;
}

void Generator::addSampler(const spirv::Variable &variable, Descriptor &descriptor) {
  descriptor.sampler = trial.resources.samplers.size();
  Sampler &sampler = trial.resources.samplers.emplace_back();
  // Integer textures cannot be filtered, and a lone sampler may meet any texture.
  bool meetsIntegers = llvm::any_of(module.variables, [&](const spirv::Variable &other) {
    return (&other == &variable || variable.descriptorKind() == DescriptorKind::Sampler) &&
           llvm::is_contained({DescriptorKind::CombinedImageSampler, DescriptorKind::SampledImage},
                              other.descriptorKind()) &&
           !other.type->scalar.isFloat();
  });
  sampler.magFilter = sampler.minFilter = sampler.mipFilter =
      meetsIntegers ? Filter::Nearest : Filter::Linear;
  sampler.address.fill(AddressMode(values() % 3));
  if (variable.comparesDepth)
    sampler.compare = CompareOp::Less;
  // Vulkan lets a driver approximate the level of detail that follows from derivatives.
  bool hasCube = llvm::any_of(module.variables, [](const spirv::Variable &other) {
    return other.used && other.type->withoutArrays().image.dim == spv::Dim::Cube;
  });
  if ((options.portable || (options.projectsCubes && hasCube)) && module.stage == Stage::Fragment)
    sampler.minLod = sampler.maxLod = options.seed % 2;
}

void Generator::addDescriptor(const spirv::Variable &variable, Slot slot) {
  Descriptor &descriptor = draw.bindings.descriptors[slot];
  DescriptorKind kind = *variable.descriptorKind();
  const spirv::Type &type = variable.type->withoutArrays();
  Output output{Output::Buffer,
                llvm::formatv("set {0}, binding {1}[{2}]", slot.set, slot.binding, slot.element)};
  if (kind <= DescriptorKind::CombinedImageSampler && descriptor.sampler == kNoResource)
    addSampler(variable, descriptor);
  if (kind == DescriptorKind::Sampler || descriptor.buffer != kNoResource ||
      descriptor.image != kNoResource)
    return;

  if (!isBuffer(kind)) {
    descriptor.image = addImage(variable);
    output = {Output::Texels, output.name, descriptor.image, getChannels(getFormat(type))};
  } else if (kind >= DescriptorKind::UniformBuffer) {
    output.id = descriptor.buffer = trial.resources.buffers.size();
    trial.resources.buffers.push_back(makeBlock(type, output.fields));
    // Few drivers bind more than this of a uniform buffer.
    if (options.portable && kind == DescriptorKind::UniformBuffer)
      descriptor.range = 1 << 16;
  } else {
    output.id = descriptor.buffer = trial.resources.buffers.size();
    const FormatInfo &info = getInfo(descriptor.texelFormat = getFormat(type));
    Bytes &bytes = trial.resources.buffers.emplace_back(1024 * info.bytes());
    fill(descriptor.texelFormat, bytes);
    Scalar scalar = info.numeric == Numeric::Float
                        ? Scalar{Scalar::Float, uint8_t(info.bits[0] / 8)}
                        : Scalar{Scalar::UInt, 1};
    for (size_t at = 0; at < bytes.size(); at += scalar.bytes)
      output.fields.push_back({at, scalar});
  }
  if (kind == DescriptorKind::StorageBuffer || kind == DescriptorKind::StorageImage ||
      kind == DescriptorKind::StorageTexelBuffer)
    trial.outputs.push_back(std::move(output));
}

Outcome Generator::addResources() {
  if (module.capabilities.count(spv::Capability::PhysicalStorageBufferAddresses))
    return Outcome::skip("buffer addresses cannot be generated");
  for (const spirv::Variable &variable : module.variables) {
    if (!variable.used)
      continue;
    if (variable.storage == StorageClass::PushConstant) {
      std::vector<Output::Field> fields;
      draw.bindings.pushConstants = makeBlock(*variable.type, fields);
    } else if (variable.descriptorKind()) {
      uint32_t count = variable.descriptorCount();
      for (uint32_t i = 0; i < std::min(count ? count : ~0u, kDescriptorsInArray); ++i)
        addDescriptor(variable, variable.slot(i));
    }
  }
  return Outcome::pass();
}

void Generator::addDispatch() {
  // A shader whose groups are a line mostly ignores y, and two rows would race.
  auto size = module.modes.find(ExecutionMode::LocalSize);
  uint32_t across = options.seed < 2 ? 1 : 2;
  trial.groups = {across, size != module.modes.end() && size->second[1] > 1 ? across : 1, 1};
}

Outcome Generator::addAttributes() {
  draw.topology = Topology::Points;
  draw.vertexCount = style.vertices;
  draw.firstVertex = draw.firstInstance = options.seed % 2;
  draw.instanceCount = 2;
  std::map<uint32_t, Format> formats;
  for (const spirv::Varying &input : getVaryings(module, StorageClass::Input)) {
    if (input.scalar.bytes == 8)
      return Outcome::skip("64-bit vertex inputs cannot be generated");
    formats[input.location] = getWideFormat(input.scalar);
  }
  for (auto [location, format] : formats) {
    draw.attributes.push_back(
        {location, format, ResourceId(trial.resources.buffers.size()), 0, 16});
    fill(format,
         trial.resources.buffers.emplace_back(size_t(16) * (draw.firstVertex + draw.vertexCount)));
  }
  return Outcome::pass();
}

void Generator::addVertices(uint32_t count) {
  draw.vertexCount = count;
  draw.vertices.resize(count);
  for (Vertex &vertex : draw.vertices) {
    for (float &coordinate : vertex.position)
      coordinate = asFloat(number(kFloat32));
    for (const spirv::Varying &input : getVaryings(module, StorageClass::Input)) {
      for (uint32_t i = 0; i < input.count; ++i) {
        uint64_t bits = number(input.scalar);
        for (uint32_t word = 0; word < input.wordsEach(); ++word)
          vertex.varyings[input.firstWord() + i * input.wordsEach() + word] = bits >> 32 * word;
      }
    }
  }
}

void Generator::addFragments() {
  // A front and a back face. No pixel centre lies on the diagonal between them, and each w is a
  // power of two, so that the corners stay exactly where they are.
  constexpr float kCorners[6][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}, {1, 1}};
  draw.width = 8;
  draw.height = 4;
  bool readsPointCoord = llvm::any_of(module.variables, [](const spirv::Variable &variable) {
    return variable.used && variable.get(Decoration::BuiltIn) == uint32_t(spv::BuiltIn::PointCoord);
  });
  draw.topology = readsPointCoord ? Topology::Points : Topology::Triangles;
  addVertices(6);
  for (auto [vertex, corner] : llvm::zip(draw.vertices, kCorners)) {
    float w = 1 << values() % 2;
    // A point lies at the centre of the pixel in that corner.
    float x = corner[0] * (readsPointCoord ? 0.875f : 1),
          y = corner[1] * (readsPointCoord ? 0.75f : 1);
    vertex.position = {x * w, y * w, float(real(0.1, 0.9)) * w, w};
  }

  auto addTarget = [&](Format format, std::string name) {
    ResourceId id = addImage({format, 2, {draw.width, draw.height, 1}});
    llvm::fill(trial.resources.images[id].data, 0x3d);
    trial.outputs.push_back({Output::Texels, std::move(name), id});
    return id;
  };
  for (const spirv::Varying &output : getVaryings(module, StorageClass::Output)) {
    Format format = getWideFormat(output.scalar);
    draw.colorTargets.resize(std::max<size_t>(draw.colorTargets.size(), output.location + 1),
                             kNoResource);
    ResourceId &target = draw.colorTargets[output.location];
    if (target == kNoResource)
      target = addTarget(format, llvm::formatv("target {0}", output.location));
    Output &written = *llvm::find_if(trial.outputs, [&](const Output &other) {
      return other.kind == Output::Texels && other.id == target;
    });
    llvm::append_range(written.fields,
                       llvm::ArrayRef(getChannels(format)).slice(output.component, output.count));
  }
  if (module.modes.count(ExecutionMode::DepthReplacing)) {
    draw.depthTarget = addTarget(Format::D32_SFLOAT, "depth");
    trial.outputs.back().fields = {{0, kFloat32}};
  }
}

void Generator::addCapture(const spirv::Module &last) {
  Output output{Output::Vertices, "vertex"};
  for (uint64_t at = offsetof(Vertex, position); at < offsetof(Vertex, unwritten); at += 4)
    output.fields.push_back({at, at < offsetof(Vertex, layer) ? kFloat32 : kUInt32});
  for (const spirv::Varying &varying : getVaryings(last, StorageClass::Output))
    for (uint32_t i = 0; i < varying.count; ++i)
      output.fields.push_back(
          {uint64_t(4) * (varying.firstWord() + i * varying.wordsEach()), varying.scalar});
  trial.outputs.push_back(std::move(output));
}

/// The topology that a geometry shader takes, and its vertices.
static std::pair<Topology, uint32_t> getInputPrimitive(const spirv::Module &module) {
  if (module.modes.count(ExecutionMode::InputPoints))
    return {Topology::Points, 1};
  if (module.modes.count(ExecutionMode::InputLines))
    return {Topology::Lines, 2};
  if (module.modes.count(ExecutionMode::InputLinesAdjacency))
    return {Topology::LinesWithAdjacency, 4};
  if (module.modes.count(ExecutionMode::InputTrianglesAdjacency))
    return {Topology::TrianglesWithAdjacency, 6};
  return {Topology::Triangles, 3};
}

/// A compiler may widen these, so they can only be exchanged with another stage that it compiled.
static bool hasNarrowVaryings(const spirv::Module &module, StorageClass storage) {
  return llvm::any_of(getVaryings(module, storage),
                      [](const spirv::Varying &varying) { return varying.scalar.bytes < 4; });
}

static bool needsVertexShader(const spirv::Module &module) {
  if (module.stage == Stage::Fragment)
    return hasNarrowVaryings(module, StorageClass::Input);
  return module.stage != Stage::Vertex && module.stage != Stage::Compute;
}

Outcome Subject::makePipeline(Pipeline &pipeline) {
  for (StorageClass storage : {StorageClass::Input, StorageClass::Output})
    for (const spirv::Varying &varying : getVaryings(module, storage))
      if (varying.firstWord() + varying.count * varying.wordsEach() > 4 * kMaxLocations)
        return Outcome::skip(llvm::formatv("location {0} is too high", varying.location));

  if (shader.stage == Stage::TessControl || shader.stage == Stage::TessEvaluation)
    pipeline.patchVertices = getOutputVertices(module);
  std::vector<Shader> &shaders = pipeline.shaders;
  if (needsVertexShader(module))
    TEPUI_TRY(makeVertexShader(module, shaders.emplace_back()));
  if (shader.stage == Stage::TessEvaluation)
    TEPUI_TRY(makeControlShader(module, shaders.emplace_back()));
  shaders.push_back(shader);
  if (shader.stage == Stage::TessControl)
    TEPUI_TRY(makeEvaluationShader(module, shaders.emplace_back()));
  else if (shader.stage == Stage::Vertex && hasNarrowVaryings(module, StorageClass::Output))
    TEPUI_TRY(makeWideningShader(module, shaders.emplace_back()));
  if (shaders.back().stage != shader.stage)
    next.emplace(shaders.back());
  return Outcome::pass();
}

Outcome Subject::makeTrial(const TrialOptions &options, Trial &trial) const {
  Generator generator(module, options, trial);
  trial.draw.roundingNoise = options.nudge;
  // A plain derivative may be either kind, and before Evergreen an R600 chip has only coarse ones.
  trial.draw.fineDerivatives = options.portable || options.projectsCubes;
  TEPUI_TRY(generator.addResources());
  if (shader.stage == Stage::Compute) {
    generator.addDispatch();
    return Outcome::pass();
  }
  if (shader.stage == Stage::Fragment) {
    generator.addFragments();
    if (needsVertexShader(module))
      feedVertexShader(module, trial.draw, trial.resources);
    return Outcome::pass();
  }
  Draw &draw = trial.draw;
  if (shader.stage == Stage::Vertex) {
    TEPUI_TRY(generator.addAttributes());
  } else {
    trial.sortsVertices = shader.stage != Stage::Geometry;
    std::tie(draw.topology, draw.patchVertices) =
        trial.sortsVertices ? std::pair(Topology::Patches, getOutputVertices(module))
                            : getInputPrimitive(module);
    generator.addVertices(2 * draw.patchVertices);
    feedVertexShader(module, draw, trial.resources);
  }
  generator.addCapture(next ? *next : module);
  return Outcome::pass();
}

} // namespace tepui::execution
