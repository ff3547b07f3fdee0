// The layouts are those of DXIL.rst, in the DirectXShaderCompiler project.

#include "tepui/execution/dxil/Container.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/DataExtractor.h"

namespace tepui::execution::dxil {

/// The bitcode in the DXIL part, or nothing.
static llvm::StringRef findBitcode(llvm::ArrayRef<uint8_t> container) {
  llvm::DataExtractor data(container, /*IsLittleEndian=*/true, /*AddressSize=*/4);
  auto word = [&](uint64_t offset) { return data.getU32(&offset); };
  llvm::StringRef bytes = data.getData();
  if (!bytes.starts_with("DXBC") || word(24) != bytes.size())
    return {};
  for (uint64_t i = 0; i < word(28) && data.isValidOffset(32 + 4 * i); ++i) {
    // After the part's header and the program's comes "DXIL", a version, an offset and a size.
    uint64_t part = word(32 + 4 * i), header = part + 16;
    if (bytes.substr(part, 4) == "DXIL")
      return bytes.substr(header + word(header + 8), word(header + 12));
  }
  return {};
}

Outcome parseContainer(llvm::ArrayRef<uint8_t> container, llvm::LLVMContext &context,
                       std::unique_ptr<llvm::Module> &module) {
  llvm::StringRef bitcode = findBitcode(container);
  if (bitcode.empty())
    return Outcome::fail("not a container with a DXIL part");
  // LLVM no longer takes DXIL's alignment of bytes.
  llvm::ParserCallbacks callbacks([](llvm::StringRef, llvm::StringRef layout) {
    auto [before, after] = layout.split("i8:32");
    return before == layout ? layout.str() : (before + "i8:8" + after).str();
  });
  auto parsed = llvm::parseBitcodeFile({bitcode, "DXIL"}, context, callbacks);
  if (!parsed)
    return Outcome::fail("unreadable DXIL bitcode: " + llvm::toString(parsed.takeError()));
  module = std::move(*parsed);

  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  for (const llvm::Function &function : *module)
    if (!function.isDeclaration() && llvm::verifyFunction(function, &stream))
      return Outcome::fail("invalid DXIL: " + llvm::StringRef(complaint).split('\n').first);
  return Outcome::pass();
}

namespace {

/// A metadata value. What is absent is an empty tuple, and zero.
class Node {
public:
  explicit Node(const llvm::Metadata *metadata = nullptr) : metadata(metadata) {}
  static Node named(const llvm::Module &module, llvm::StringRef name) {
    const llvm::NamedMDNode *list = module.getNamedMetadata(name);
    return Node(list && list->getNumOperands() ? list->getOperand(0) : nullptr);
  }

  unsigned size() const { return tuple() ? tuple()->getNumOperands() : 0; }
  Node operator[](unsigned i) const {
    return Node(i < size() ? tuple()->getOperand(i).get() : nullptr);
  }
  /// The value of a tag, in a tuple where tags and values alternate.
  Node find(uint32_t tag) const {
    for (unsigned i = 0; i < size(); i += 2)
      if ((*this)[i].number() == tag)
        return (*this)[i + 1];
    return Node();
  }
  uint32_t number() const {
    auto *value = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(metadata);
    return value ? value->getZExtValue() : 0;
  }
  llvm::StringRef text() const {
    auto *value = llvm::dyn_cast_or_null<llvm::MDString>(metadata);
    return value ? value->getString() : "";
  }
  llvm::Function *function() const {
    auto *value = llvm::mdconst::dyn_extract_or_null<llvm::Function>(metadata);
    return value && !value->isDeclaration() ? value : nullptr;
  }

private:
  const llvm::MDNode *tuple() const { return llvm::dyn_cast_or_null<llvm::MDNode>(metadata); }

  const llvm::Metadata *metadata;
};

} // namespace

uint32_t Element::locate(uint32_t row, uint32_t column) const {
  if (row >= rows || column >= columns)
    return Record::Size;
  uint32_t scalar = 4 * (firstRow + row) + firstColumn + column;
  switch (semantic) {
  case Semantic::Arbitrary:
  case Semantic::Target:
    return scalar < Record::Position ? scalar : Record::Size;
  case Semantic::Position:
    return Record::Position + scalar % 4;
  // The distances share two rows: see docs/bindings.md.
  case Semantic::ClipDistance:
    return Record::ClipDistance + scalar % 8;
  case Semantic::CullDistance:
    return Record::CullDistance + 7 - scalar % 8;
  case Semantic::Layer:
    return Record::Layer;
  case Semantic::Viewport:
    return Record::Viewport;
  case Semantic::PrimitiveId:
    return Record::PrimitiveId;
  case Semantic::ShadingRate:
    return Record::ShadingRate;
  case Semantic::Coverage:
    return Record::SampleMask;
  case Semantic::Depth:
  case Semantic::DepthLessEqual:
  case Semantic::DepthGreaterEqual:
    return Record::Depth;
  case Semantic::StencilReference:
    return Record::StencilReference;
  case Semantic::TessFactor:
    return Record::OuterLevel + row;
  case Semantic::InsideTessFactor:
    return Record::InnerLevel + row;
  default:
    return Record::Size;
  }
}

static Signature readSignature(Node list, bool byRegister) {
  Signature signature;
  for (unsigned i = 0; i < list.size(); ++i) {
    Node node = list[i];
    Element &element = signature[node[0].number()];
    element.semantic = Semantic(node[3].number());
    // The modes are undefined, constant, linear, and linear with centroid; three that lack
    // perspective are 4, 5 and 7.
    uint32_t mode = node[5].number();
    element.interpolation = mode < 2                ? Interpolation::Flat
                            : mode < 4 || mode == 6 ? Interpolation::Perspective
                                                    : Interpolation::Linear;
    element.rows = node[6].number();
    element.columns = node[7].number();
    // The point size has no location, so its index must not be taken for one.
    bool byIndex =
        element.semantic == Semantic::Target ||
        (element.semantic == Semantic::Arbitrary && !byRegister && node[1].text() != "PSIZE");
    element.firstRow = byIndex ? node[4][0].number() : node[8].number();
    element.firstColumn = node[9].number();
  }
  return signature;
}

static void readResources(Node lists, Interface &interface) {
  for (auto [index, ranges] : llvm::enumerate(interface.resources)) {
    auto registerClass = RegisterClass(index);
    for (unsigned i = 0; i < lists[index].size(); ++i) {
      Node node = lists[index][i];
      ResourceRange &range = ranges[node[0].number()];
      range = {node[3].number(), node[4].number(), node[5].number()};
      if (registerClass != RegisterClass::SRV && registerClass != RegisterClass::UAV)
        continue;
      range.kind = ResourceKind(node[6].number());
      range.stride = node[node.size() - 1].find(1).number();
    }
  }
}

static void readProperties(Node properties, EntryPoint &entry, StageInfo &info) {
  enum Tag : uint8_t { Flags, Geometry, Domain, Hull, Threads, WaveSize = 11, WaveSizeRange = 23 };
  info.earlyFragmentTests = properties.find(Flags).number() & 8;
  if (Node threads = properties.find(Threads); threads.size())
    info.groupSize = {threads[0].number(), threads[1].number(), threads[2].number()};
  for (Node sizes : {properties.find(WaveSize), properties.find(WaveSizeRange)})
    if (uint32_t least = sizes[0].number())
      info.waveSize = std::clamp(info.waveSize, least, std::max(least, sizes[1].number()));

  if (Node state = properties.find(Geometry); state.size()) {
    info.outputVertices = state[1].number();
    uint32_t topology = state[3].number();
    info.geometryOutput = topology == 1   ? Topology::Points
                          : topology == 3 ? Topology::LineStrip
                                          : Topology::TriangleStrip;
    info.geometryInstances = state[4].number();
  }
  // The hull shader alone controls the tessellator.
  if (Node state = properties.find(Hull); state.size()) {
    entry.patchConstantFunction = state[0].function();
    info.outputVertices = state[2].number();
    uint32_t partitioning = state[4].number(), primitive = state[5].number();
    info.tessellation = {TessellationMode::Domain(state[3].number() % 4),
                         partitioning == 3   ? TessellationMode::FractionalOdd
                         : partitioning == 4 ? TessellationMode::FractionalEven
                                             : TessellationMode::Equal,
                         primitive == 3, primitive == 1};
  }
}

Outcome readMetadata(const llvm::Module &module, Neighbours neighbours, EntryPoint &entry,
                     StageInfo &info, Interface &interface) {
  constexpr llvm::StringLiteral kinds[] = {"vs", "hs", "ds", "gs", "ps", "cs"};
  llvm::StringRef kind = Node::named(module, "dx.shaderModel")[0].text();
  if (!llvm::is_contained(kinds, kind))
    return Outcome::skip("DXIL shaders of kind '" + kind + "' are not supported");
  info.stage = Stage(llvm::find(kinds, kind) - kinds);

  Node node = Node::named(module, "dx.entryPoints");
  entry.main = node[0].function();
  if (!entry.main)
    return Outcome::fail("the DXIL has no entry point");
  interface.inputs = readSignature(node[2][0], neighbours.before);
  interface.outputs = readSignature(node[2][1], neighbours.after);
  interface.patchConstants = readSignature(node[2][2], /*byRegister=*/true);
  readResources(node[3], interface);
  readProperties(node[4], entry, info);
  info.writesMemory = !interface.resources[unsigned(RegisterClass::UAV)].empty();
  return Outcome::pass();
}

} // namespace tepui::execution::dxil
