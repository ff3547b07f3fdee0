// The metadata that describes a shader: versions, resources, signatures and stage state.

#include "tepui/targets/dxil/Steps.h"

using namespace llvm;

namespace tepui::dxil {
using namespace bitcode;
namespace {

enum EntryTag : unsigned {
  ShaderFlagsTag = 0,
  GeometryTag = 1,
  DomainTag = 2,
  HullTag = 3,
  ThreadsTag = 4,
  WaveSizeTag = 11,
  WaveRangeTag = 23,
};
enum ElementTag : unsigned { StreamTag = 0, IndexedColumnsTag = 2, UsedColumnsTag = 3 };
enum ResourceTag : unsigned { TexelTypeTag = 0, Atomic64Tag = 3 };

using Nodes = SmallVector<NodeId, 16>;

class MetadataBuilder {
public:
  MetadataBuilder(const Declarations &declarations, const Usage &usage, const Code &code,
                  Module &module)
      : declarations(declarations), info(declarations.info), usage(usage), code(code),
        module(module) {}

  void build(const Dependencies &dependencies, SmallVectorImpl<uint64_t> &storage) {
    constexpr StringLiteral profiles[] = {"ps", "vs", "gs", "hs", "ds", "cs"};
    module.addNamedNode("llvm.ident", module.addNode(module.addString("Tepui")));
    module.addNamedNode("dx.version", integers({1, unsigned(info.model)}));
    module.addNamedNode("dx.valver", integers({1, unsigned(info.validator)}));
    module.addNamedNode("dx.shaderModel",
                        module.addNode({module.addString(profiles[unsigned(info.stage)]), i32(6),
                                        i32(unsigned(info.model))}));
    NodeId resources = describeLists(declarations.resources);
    if (resources)
      module.addNamedNode("dx.resources", resources);
    if (!dependencies.empty())
      module.addNamedNode("dx.viewIdState", describeDependencies(dependencies, storage));
    module.addNamedNode("dx.entryPoints", module.addNode({function(0), module.addString(info.name),
                                                          describeLists(declarations.signatures),
                                                          resources, describeState()}));
    if (any_of(module.bodies, [](const Body &body) { return !body.precise.empty(); }))
      module.preciseNode = integers({1});
  }

private:
  NodeId constant(ValueKind kind, uint64_t bits) {
    return module.getConstantNode(module.getConstant(kind, bits));
  }
  NodeId i1(bool value) { return constant(ValueKind::I1, value); }
  NodeId i8(uint8_t value) { return constant(ValueKind::I8, value); }
  NodeId i32(uint32_t value) { return constant(ValueKind::I32, value); }
  NodeId function(unsigned i) {
    return module.addValueNode(module.getPointerType(code.functionType), code.functions[i]);
  }
  NodeId nodeOrNull(ArrayRef<NodeId> nodes) { return nodes.empty() ? 0 : module.addNode(nodes); }
  NodeId integers(ArrayRef<uint32_t> values) {
    Nodes nodes;
    for (uint32_t value : values)
      nodes.push_back(i32(value));
    return module.addNode(nodes);
  }

  /// A node of lists, each of which is null if it is empty; null if all are.
  template <typename Lists>
  NodeId describeLists(const Lists &lists) {
    Nodes listNodes;
    for (const auto &list : lists) {
      Nodes nodes;
      for (auto op : list)
        nodes.push_back(describe(op, nodes.size()));
      listNodes.push_back(nodeOrNull(nodes));
    }
    return any_of(listNodes, [](NodeId node) { return node != 0; }) ? module.addNode(listNodes) : 0;
  }

  /// The validator takes the number of components of a texel from this type.
  TypeId getSymbolType(const Resource &resource) {
    bool isFloat = resource.type >= ComponentType::F16;
    bool is64 = resource.type == ComponentType::I64 || resource.type == ComponentType::U64;
    ValueKind kind = isFloat ? ValueKind::F32 : is64 ? ValueKind::I64 : ValueKind::I32;
    TypeId type = module.getType(kind);
    bool isVector = resource.isTyped() && resource.components > 1;
    if (isVector)
      type = module.getVectorType(type, resource.components);
    constexpr StringLiteral names[] = {"", "scalar", "vector2", "vector3", "vector4"};
    type = module.getStructType("resource.", names[isVector ? resource.components : 1], kind, type);
    if (resource.count != 1)
      type = module.getArrayType(type, resource.count == Resource::unbounded ? 0 : resource.count);
    return module.getPointerType(type);
  }

  NodeId describe(ResourceOp op, unsigned id) {
    const Resource &resource = op.getInfo();
    if (!emptyString)
      emptyString = module.addString("");
    Nodes nodes = {i32(id),
                   module.getConstantNode(module.getUndefined(getSymbolType(resource))),
                   emptyString,
                   i32(resource.space),
                   i32(resource.firstRegister),
                   i32(resource.count)};
    switch (resource.resourceClass) {
    case ResourceClass::SRV:
      nodes.append({i32(unsigned(resource.kind)), /*samples=*/i32(0)});
      break;
    case ResourceClass::UAV:
      nodes.append({i32(unsigned(resource.kind)), i1(resource.coherent), /*counter=*/i1(false),
                    /*rasterizerOrdered=*/i1(false)});
      break;
    case ResourceClass::CBV:
      nodes.push_back(i32(resource.size));
      break;
    case ResourceClass::Sampler:
      nodes.push_back(i32(resource.comparison));
      break;
    }
    Nodes tags;
    if (resource.isTyped())
      tags.append({i32(TexelTypeTag), i32(unsigned(resource.type))});
    if (usage.atomic64Resources.contains(op))
      tags.append({i32(Atomic64Tag), i32(1)});
    nodes.push_back(nodeOrNull(tags));
    return module.addNode(nodes);
  }

  NodeId describe(ElementOp op, unsigned id) {
    const Element &element = op.getInfo();
    Nodes indices, tags;
    for (unsigned row = 0; row < element.rows; ++row)
      indices.push_back(i32(element.index + row));
    if (element.stream)
      tags.append({i32(StreamTag), i32(element.stream)});
    if (unsigned indexed = usage.columns[unsigned(element.signature)][id].indexed)
      tags.append({i32(IndexedColumnsTag), i32(indexed)});
    if (unsigned used = getReportedUse(declarations, usage, element, id);
        used && info.validator >= Validator::V1_5)
      tags.append({i32(UsedColumnsTag), i32(used)});
    if (!lastName || element.getSemanticName() != lastNameText) {
      lastNameText = element.getSemanticName();
      lastName = module.addString(lastNameText);
    }
    bool isPacked = element.isPacked(info.stage);
    return module.addNode({i32(id), lastName, i8(unsigned(element.type)),
                           i8(unsigned(element.semantic)), module.addNode(indices),
                           i8(unsigned(element.interpolation)), i32(element.rows),
                           i8(element.columns), i32(isPacked ? element.row : ~0u),
                           i8(isPacked ? element.column : 0xff), nodeOrNull(tags)});
  }

  NodeId describeState() {
    Nodes tags;
    if (usage.flags)
      tags.append({i32(ShaderFlagsTag), constant(ValueKind::I64, usage.flags)});
    switch (info.stage) {
    case Stage::Geometry:
      tags.append(
          {i32(GeometryTag), integers({unsigned(info.inputPrimitive), info.maxVertices,
                                       info.streamMask, unsigned(info.topology), info.instances})});
      break;
    case Stage::Hull: {
      constexpr float maxFactor = 64;
      tags.append(
          {i32(HullTag),
           module.addNode({function(1), i32(info.inputControlPoints), i32(info.outputControlPoints),
                           i32(unsigned(info.domain)), i32(unsigned(info.partitioning)),
                           i32(unsigned(info.tessellatorOutput)),
                           constant(ValueKind::F32, bit_cast<uint32_t>(maxFactor))})});
      break;
    }
    case Stage::Domain:
      tags.append({i32(DomainTag), integers({unsigned(info.domain), info.inputControlPoints})});
      break;
    case Stage::Compute:
      tags.append({i32(ThreadsTag), integers(info.threads)});
      if (info.waveSize && info.model < ShaderModel::SM6_8)
        tags.append({i32(WaveSizeTag), integers({info.waveSize})});
      else if (info.waveSize)
        tags.append({i32(WaveRangeTag), integers({info.waveSize, 0, 0})});
      break;
    default:
      break;
    }
    return nodeOrNull(tags);
  }

  NodeId describeDependencies(const Dependencies &dependencies, SmallVectorImpl<uint64_t> &words) {
    words.push_back(dependencies.front().inputRows * 4);
    for (const DependencyTable &table : dependencies) {
      bool isFromPatch = info.stage == Stage::Domain && &table == &dependencies.back();
      words.push_back((isFromPatch ? table.inputRows : table.outputRows) * 4);
      append_range(words, table.onViewId);
      append_range(words, table.onInputs);
    }
    TypeId type = module.getArrayType(module.getType(ValueKind::I32), words.size());
    return module.addNode(module.getConstantNode(module.addData(type, words)));
  }

  const Declarations &declarations;
  const ShaderInfo &info;
  const Usage &usage;
  const Code &code;
  Module &module;
  NodeId emptyString = 0, lastName = 0;
  StringRef lastNameText;
};

} // namespace

void addMetadata(const Declarations &declarations, const Usage &usage, const Code &code,
                 const Dependencies &dependencies, SmallVectorImpl<uint64_t> &storage,
                 Module &module) {
  MetadataBuilder(declarations, usage, code, module).build(dependencies, storage);
}

} // namespace tepui::dxil
