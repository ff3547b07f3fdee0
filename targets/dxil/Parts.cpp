// The parts that repeat the metadata for the runtime: signatures and pipeline state validation.

#include "tepui/targets/dxil/Container.h"
#include "tepui/targets/dxil/Steps.h"

using namespace llvm;

namespace tepui::dxil {

/// D3D_REGISTER_COMPONENT_TYPE.
static uint8_t getRegisterType(ComponentType type) {
  constexpr uint8_t types[] = {0, 0, 5, 4, 2, 1, 8, 7, 6, 3, 0, 0, 0, 0, 0};
  return types[unsigned(type)];
}

/// D3D_NAME.
static uint32_t getSystemValue(Semantic semantic, Domain domain, unsigned row) {
  constexpr std::pair<Semantic, uint8_t> names[] = {{Semantic::Arbitrary, 0},
                                                    {Semantic::Position, 1},
                                                    {Semantic::Target, 64},
                                                    {Semantic::ClipDistance, 2},
                                                    {Semantic::CullDistance, 3},
                                                    {Semantic::RenderTargetArrayIndex, 4},
                                                    {Semantic::ViewportArrayIndex, 5},
                                                    {Semantic::VertexID, 6},
                                                    {Semantic::PrimitiveID, 7},
                                                    {Semantic::InstanceID, 8},
                                                    {Semantic::IsFrontFace, 9},
                                                    {Semantic::SampleIndex, 10},
                                                    {Semantic::Barycentrics, 23},
                                                    {Semantic::ShadingRate, 24},
                                                    {Semantic::Depth, 65},
                                                    {Semantic::Coverage, 66},
                                                    {Semantic::DepthGreaterEqual, 67},
                                                    {Semantic::DepthLessEqual, 68},
                                                    {Semantic::StencilRef, 69}};
  for (auto [known, name] : names)
    if (known == semantic)
      return name;
  if (domain == Domain::Isoline)
    return row ? 15 : 16;
  return (domain == Domain::Quad ? 11 : 13) + (semantic == Semantic::InsideTessFactor);
}

namespace {

/// Strings that end in a zero.
class StringTable {
public:
  /// The offset of the string. Without `share`, it gets a copy of its own.
  uint32_t add(StringRef string, bool share = true) {
    for (auto [known, offset] : offsets)
      if (share && known == string)
        return offset;
    offsets.emplace_back(string, bytes.size());
    bytes += string;
    bytes += '\0';
    return offsets.back().second;
  }

  StringRef getBytes(bool aligned) {
    bytes.resize(alignTo(bytes.size(), aligned ? 4 : 1));
    return bytes;
  }

private:
  SmallString<128> bytes;
  SmallVector<std::pair<StringRef, uint32_t>, 8> offsets;
};

} // namespace

void writeSignature(const Declarations &declarations, const Usage &usage, SignatureKind kind,
                    ContainerWriter &out) {
  const ShaderInfo &info = declarations.info;
  enum Word { Stream, Name, Index, SystemValue, Type, Row, Masks, Precision, WordCount };
  using Entry = std::array<uint32_t, WordCount>;
  SmallVector<Entry, 16> entries;
  StringTable names;
  bool isCompact = info.validator >= Validator::V1_7;
  unsigned id = 0;
  for (ElementOp op : declarations.getSignature(kind)) {
    const Element &element = op.getInfo();
    uint32_t name =
        names.add(element.getSemanticName(), isCompact || element.semantic != Semantic::Arbitrary);
    unsigned mask = element.getColumnMask() << element.column;
    unsigned used = getReportedUse(declarations, usage, element, id++) << element.column;
    // An input has the columns that are always read, and an output those that are never written.
    unsigned second = element.isRead(info.stage) ? used : ~used & 15;
    if (info.validator < Validator::V1_5)
      second = element.isRead(info.stage) ? 0 : ~mask & 255;
    for (unsigned row = 0; row < element.rows; ++row)
      entries.push_back(
          {element.stream, name, element.index + row,
           getSystemValue(element.semantic, info.domain, row), getRegisterType(element.type),
           element.isPacked(info.stage) ? element.row + row : ~0u, mask | second << 8, 0});
  }
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return std::tie(a[Stream], a[Row], a[Name], a[Index]) <
           std::tie(b[Stream], b[Row], b[Name], b[Index]);
  });
  constexpr uint32_t headerSize = 8;
  out.writeWords({uint32_t(entries.size()), headerSize});
  for (Entry &entry : entries) {
    entry[Name] += headerSize + entries.size() * sizeof(Entry);
    out.writeWords(entry);
  }
  out.writeText(names.getBytes(isCompact));
}

/// The four words at the start of PSVRuntimeInfo0.
static std::array<uint32_t, 4> getStageWords(const Declarations &declarations) {
  const ShaderInfo &info = declarations.info;
  auto writes = [&](Semantic semantic) -> uint32_t {
    return declarations.has(SignatureKind::Output, semantic);
  };
  switch (info.stage) {
  case Stage::Vertex:
    return {writes(Semantic::Position)};
  case Stage::Hull:
    return {info.inputControlPoints, info.outputControlPoints, unsigned(info.domain),
            unsigned(info.tessellatorOutput)};
  case Stage::Domain:
    return {info.inputControlPoints, writes(Semantic::Position), unsigned(info.domain)};
  case Stage::Geometry:
    return {unsigned(info.inputPrimitive), unsigned(info.topology), info.streamMask,
            writes(Semantic::Position)};
  case Stage::Pixel: {
    uint32_t depth = writes(Semantic::Depth) | writes(Semantic::DepthLessEqual) |
                     writes(Semantic::DepthGreaterEqual);
    bool perSample = any_of(declarations.getSignature(SignatureKind::Input), [](ElementOp op) {
      return op.getInfo().semantic == Semantic::SampleIndex ||
             op.getInfo().interpolation >= Interpolation::LinearSample;
    });
    return {depth | perSample << 8};
  }
  case Stage::Compute:
    return {};
  }
  llvm_unreachable("unknown stage");
}

static void writeRuntimeInfo(const Declarations &declarations, const Usage &usage,
                             StringTable &strings, ContainerWriter &out) {
  const ShaderInfo &info = declarations.info;
  bool hasThreads = info.validator >= Validator::V1_6, hasName = info.validator >= Validator::V1_8;
  out.writeWords({36u + 12 * hasThreads + 4 * hasName});
  out.writeWords(getStageWords(declarations));
  out.writeWords({info.waveSize, info.waveSize ? info.waveSize : ~0u});
  uint32_t stageData = info.stage == Stage::Geometry ? info.maxVertices
                                                     : declarations.countRows(SignatureKind::Patch);
  out.writeWords({unsigned(info.stage) | usage.has(ShaderFlag::ViewId) << 8 | stageData << 16});
  for (ArrayRef<ElementOp> signature : declarations.signatures)
    out.writeBytes(uint8_t(signature.size()));
  out.writeBytes(uint8_t(declarations.countRows(SignatureKind::Input)));
  for (unsigned stream = 0; stream < 4; ++stream)
    out.writeBytes(uint8_t(declarations.countRows(SignatureKind::Output, stream)));
  if (hasThreads)
    out.writeWords(info.threads);
  if (hasName)
    out.writeWords({strings.add(info.name)});
}

/// PSVResourceType.
static uint32_t getBindingType(const Resource &resource) {
  bool isRaw = resource.kind == ResourceKind::RawBuffer;
  uint32_t byClass[] = {3u + isRaw, 6u + isRaw, 2, 1};
  return byClass[unsigned(resource.resourceClass)];
}

static void writeBindings(const Declarations &declarations, const Usage &usage,
                          ContainerWriter &out) {
  uint32_t count = 0, words = declarations.info.validator >= Validator::V1_6 ? 6 : 4;
  for (ArrayRef<ResourceOp> resources : declarations.resources)
    count += resources.size();
  out.writeWords({count});
  if (count)
    out.writeWords({words * 4});
  for (ResourceClass resourceClass :
       {ResourceClass::CBV, ResourceClass::Sampler, ResourceClass::SRV, ResourceClass::UAV}) {
    for (ResourceOp op : declarations.getResources(resourceClass)) {
      const Resource &resource = op.getInfo();
      uint32_t binding[] = {getBindingType(resource), resource.space,
                            resource.firstRegister,   resource.getLastRegister(),
                            unsigned(resource.kind),  usage.atomic64Resources.contains(op)};
      out.writeWords({binding, words});
    }
  }
}

void writePipelineState(const Declarations &declarations, const Usage &usage,
                        const Dependencies &dependencies, ContainerWriter &out) {
  StringTable strings;
  strings.add("");
  writeRuntimeInfo(declarations, usage, strings, out);
  writeBindings(declarations, usage, out);

  SmallVector<uint32_t, 32> indices;
  SmallVector<uint32_t, 64> elements;
  for (ArrayRef<ElementOp> signature : declarations.signatures) {
    unsigned id = 0;
    for (ElementOp op : signature) {
      const Element &element = op.getInfo();
      uint32_t place = element.rows | element.columns << 16 | unsigned(element.semantic) << 24;
      if (element.isPacked(declarations.info.stage))
        place |= element.row << 8 | element.column << 20 | 1 << 22;
      unsigned indexed = usage.columns[unsigned(element.signature)][id++].indexed;
      elements.append({element.semantic == Semantic::Arbitrary ? strings.add(element.name) : 0,
                       uint32_t(indices.size()), place,
                       getRegisterType(element.type) | unsigned(element.interpolation) << 8 |
                           indexed << 16 | element.stream << 20});
      append_range(indices, seq(element.index, element.index + element.rows));
    }
  }
  StringRef text = strings.getBytes(/*aligned=*/true);
  out.writeWords({uint32_t(text.size())});
  out.writeText(text);
  out.writeWords({uint32_t(indices.size())});
  out.writeWords(indices);
  if (!elements.empty())
    out.writeWords({/*bytes of an element=*/16});
  out.writeWords(elements);
  for (const DependencyTable &table : dependencies)
    out.writeWords(table.onViewId);
  for (const DependencyTable &table : dependencies)
    out.writeWords(table.onInputs);
}

} // namespace tepui::dxil
