// Checks the framing of a SPIR-V module and indexes it, in one pass.

#include "tepui/targets/spirv/Binary.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Endian.h"

using namespace mlir;

namespace tepui::spirv {

static constexpr size_t kHeaderWords = 5;
/// From the specification's table of universal limits.
static constexpr uint32_t kMaxBound = 4194303;
/// Those of an id are searched at each use of it.
static constexpr unsigned kMaxDecorations = 255;
static constexpr const char *kCutShort = "the SPIR-V module is cut short; copy or build it again";

void emitInvalid(Location loc, const Twine &problem) {
  emitError(loc, "invalid SPIR-V: " + problem + "; check the module with spirv-val");
}

StringRef Instruction::getString(size_t index) const {
  ArrayRef<uint32_t> rest = from(index);
  return StringRef(reinterpret_cast<const char *>(rest.data()), rest.size() * 4)
      .take_until([](char c) { return c == 0; });
}

std::string Binary::describe(Instruction in) const {
  bool hasResult, hasType;
  spv::HasResultAndType(in.getOp(), &hasResult, &hasType);
  std::string name = spv::OpToString(in.getOp());
  return (name == "Unknown" ? "the instruction" : name) +
         (hasResult ? " %" + std::to_string(in[1 + hasType]) : "") + " at word " +
         std::to_string(getOffset(in));
}

size_t Binary::getFunctionNumber(Instruction in) const {
  return llvm::upper_bound(functionStarts, getOffset(in)) - functionStarts.begin();
}

std::optional<Binary> Binary::parseObject(StringRef &bytes, uint32_t &spareIds, Location loc) {
  auto invalid = [&](const Twine &problem) {
    emitInvalid(loc, problem);
    return std::nullopt;
  };
  auto fail = [&](const Twine &message) {
    emitError(loc, message);
    return std::nullopt;
  };
  if (bytes.empty())
    return fail("the file is empty");
  uint32_t magic = bytes.size() < 4 ? 0 : llvm::support::endian::read32le(bytes.data());
  if (magic != spv::MagicNumber && llvm::byteswap(magic) != spv::MagicNumber)
    return fail("not SPIR-V: it does not start with the magic number; compile GLSL or HLSL to "
                "SPIR-V first, and name assembly .spvasm");
  if (bytes.size() % 4 || bytes.size() <= kHeaderWords * 4)
    return fail(kCutShort);

  Binary binary;
  std::vector<uint32_t> &words = binary.words;
  words.resize(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber)
    for (uint32_t &word : words)
      word = llvm::byteswap(word);
  if (words[1] < 0x10000 || words[1] > 0x106ff)
    return fail("SPIR-V " + Twine(words[1] >> 16) + "." + Twine(words[1] >> 8 & 0xff) +
                " is not supported; versions 1.0 to 1.6 are");
  if (!words[3] || words[3] > spareIds)
    return fail("the bound on ids is " + Twine(words[3]) + ", and 1 to " + Twine(spareIds) +
                " are allowed; renumber them with spirv-opt --compact-ids");
  spareIds -= words[3];
  binary.ids.resize(words[3]);
  binary.decorations.reserve(64);
  binary.decorations.emplace_back();

  Id function = 0;
  for (size_t offset = kHeaderWords; offset < words.size();) {
    // No instruction has the opcode that the magic number would stand for.
    if (words[offset] == spv::MagicNumber && binary.isOpenCl) {
      words.resize(offset);
      break;
    }
    size_t size = words[offset] >> spv::WordCountShift;
    if (size > words.size() - offset)
      return fail(Twine(kCutShort) + " (the instruction at word " + Twine(offset) + ")");
    if (!size)
      return invalid("the instruction at word " + Twine(offset) + " has no length");
    if (const char *problem = binary.index(binary.at(offset), function))
      return invalid(binary.describe(binary.at(offset)) + " " + problem);
    offset += size;
  }
  if (function)
    return fail(kCutShort);
  auto functions = llvm::to_vector(llvm::make_second_range(binary.calls));
  for (const EntryPoint &entry : binary.entryPoints)
    functions.push_back(entry.function);
  for (Id id : functions)
    if (binary.getDefinition(id).getOp() != Op::OpFunction)
      return fail(Twine(kCutShort) + " (it lacks the function %" + Twine(id) + ")");
  if (binary.entryPoints.empty() && !(binary.isOpenCl && binary.isLinkable))
    return fail("the SPIR-V module has no entry point, or is cut short; build it with one");
  llvm::sort(binary.imports, [](const Symbol &a, const Symbol &b) { return a.id < b.id; });
  bytes = bytes.drop_front(words.size() * 4);
  return binary;
}

void Binary::link(Binary object) {
  for (EntryPoint entry : object.entryPoints)
    entryPoints.emplace_back(entry).object = getNumObjects();
  for (Symbol symbol : object.exports)
    exports.emplace_back(symbol).object = getNumObjects();
  linked.push_back(std::move(object));
}

bool Binary::checkExports(Location loc) {
  for (const EntryPoint &entry : entryPoints)
    exports.push_back({entry.name, entry.function, spv::LinkageType::Export, entry.object});
  // Of several definitions that may be merged, an ordinary one comes first.
  llvm::sort(exports, [](const Symbol &a, const Symbol &b) {
    return std::tie(a.name, a.linkage, a.object) < std::tie(b.name, b.linkage, b.object);
  });
  auto *twice = llvm::adjacent_find(exports, [](const Symbol &a, const Symbol &b) {
    return a.name == b.name && a.object != b.object && b.linkage == spv::LinkageType::Export;
  });
  if (twice != exports.end())
    emitError(loc, "'") << twice->name << "' is defined in two of the objects that are linked";
  return twice == exports.end();
}

std::optional<Binary> Binary::parse(StringRef bytes, Location loc) {
  uint32_t spareIds = kMaxBound;
  std::optional<Binary> binary = parseObject(bytes, spareIds, loc);
  if (!binary || !binary->isOpenCl)
    return binary;
  while (!bytes.empty()) {
    std::optional<Binary> object = parseObject(bytes, spareIds, loc);
    if (object && !object->isOpenCl)
      emitError(loc, "a shader cannot be linked to a kernel");
    if (!object || !object->isOpenCl)
      return std::nullopt;
    binary->link(std::move(*object));
  }
  return binary->checkExports(loc) ? std::move(binary) : std::nullopt;
}

const Symbol *Binary::findExport(StringRef name) const {
  const Symbol *found =
      llvm::partition_point(exports, [&](auto &other) { return other.name < name; });
  return found != exports.end() && found->name == name ? found : nullptr;
}

const Symbol *Binary::findImport(Id id) const {
  const Symbol *found = llvm::partition_point(imports, [&](auto &other) { return other.id < id; });
  return found != imports.end() && found->id == id ? found : nullptr;
}

const char *Binary::decorate(Id id, Decoration decoration) {
  if (!id || id >= ids.size())
    return "decorates an id that is out of bounds";
  if (decoration.kind == spv::Decoration::RelaxedPrecision)
    return nullptr;
  hasInvariants |= decoration.kind == spv::Decoration::Invariant;
  if (decoration.kind == spv::Decoration::Binding)
    resources.push_back(id);
  if (decoration.kind == spv::Decoration::BuiltIn) {
    auto builtIn = spv::BuiltIn(decoration.value);
    isOpenGl |= builtIn == spv::BuiltIn::VertexId || builtIn == spv::BuiltIn::InstanceId;
    if (builtIn == spv::BuiltIn::WorkgroupSize)
      workgroupSize = id;
  }
  unsigned count = 0;
  forEachDecoration(id, [&](const Decoration &) { ++count; });
  decoration.next = std::exchange(
      decoration.member == Decoration::kWhole ? ids[id].decorations : ids[id].memberDecorations,
      decorations.size());
  decorations.push_back(decoration);
  // Groups could otherwise make the list quadratic in the size of the module.
  return count < kMaxDecorations && decorations.size() < 16 * words.size()
             ? nullptr
             : "makes too many decorations";
}

static bool pointsToNumbers(const Binary &binary, Id pointer) {
  constexpr unsigned kMaxDimensions = 16;
  Instruction type = binary.getDefinition(binary.getDefinition(pointer)[3]);
  for (unsigned i = 0; i < kMaxDimensions && type.getOp() == Op::OpTypeArray; ++i)
    type = binary.getDefinition(type[2]);
  return (type.getOp() >= Op::OpTypeBool && type.getOp() <= Op::OpTypeMatrix) ||
         type.getOp() == Op::OpTypeStruct;
}

const char *Binary::index(Instruction in, Id &function) {
  bool hasResult, hasType;
  const char *problem = nullptr;
  spv::HasResultAndType(in.getOp(), &hasResult, &hasType);
  if (hasResult) {
    Id id = in[1 + hasType];
    if (!id || id >= ids.size() || ids[id].definition)
      return "defines an id twice, or one that is out of bounds";
    ids[id].definition = getOffset(in);
  }

  switch (in.getOp()) {
  case Op::OpName:
    if (in[1] && in[1] < ids.size())
      ids[in[1]].name = getOffset(in);
    break;
  case Op::OpDecorate:
    problem = decorate(in[1], {Decoration::kWhole, spv::Decoration(in[2]), in[3]});
    if (spv::Decoration(in[2]) == spv::Decoration::LinkageAttributes) {
      auto linkage = spv::LinkageType(in.words.back());
      (linkage == spv::LinkageType::Import ? imports : exports)
          .push_back({in.getString(3), in[1], linkage});
    }
    break;
  case Op::OpString:
    if (in.getString(2).starts_with("kernel_arg_type"))
      argumentStrings.push_back(in.getString(2));
    break;
  case Op::OpMemoryModel:
    isOpenCl = spv::MemoryModel(in[2]) == spv::MemoryModel::OpenCL;
    hasWidePointers = spv::AddressingModel(in[1]) == spv::AddressingModel::Physical64;
    break;
  case Op::OpTypeForwardPointer:
    forwardPointers.push_back(in[1]);
    break;
  case Op::OpMemberDecorate:
    problem = decorate(in[1], {in[2], spv::Decoration(in[3]), in[4]});
    break;
  case Op::OpGroupDecorate:
  case Op::OpGroupMemberDecorate:
    for (size_t i = 2, step = in.getOp() == Op::OpGroupDecorate ? 1 : 2; i < in.size(); i += step)
      forEachDecoration(problem ? 0 : in[1], [&](Decoration decoration) {
        decoration.member = step == 2 ? in[i + 1] : Decoration::kWhole;
        problem = problem ? problem : decorate(in[i], decoration);
      });
    break;
  case Op::OpCapability:
    isOpenGl |= spv::Capability(in[1]) == spv::Capability::AtomicStorage;
    isLinkable |= spv::Capability(in[1]) == spv::Capability::Linkage;
    break;
  case Op::OpEntryPoint:
    entryPoints.push_back({spv::ExecutionModel(in[1]), in[2], in.getString(3),
                           in.from(4 + in.getString(3).size() / 4)});
    break;
  case Op::OpExecutionMode:
  case Op::OpExecutionModeId:
    isOpenGl |= spv::ExecutionMode(in[2]) == spv::ExecutionMode::OriginLowerLeft;
    executionModes.push_back(in);
    break;
  case Op::OpTypeArray:
    if (getDefinition(in[3]).getOp() != Op::OpConstant)
      specLengths.push_back(in[3]);
    break;
  case Op::OpVariable:
    if (spv::StorageClass(in[3]) == spv::StorageClass::UniformConstant && !isOpenCl &&
        pointsToNumbers(*this, in[1]))
      looseUniforms.push_back(in[2]), isOpenGl = true;
    break;
  case Op::OpFunction:
    if (std::exchange(function, in[2]))
      return "starts a function inside another";
    functionStarts.push_back(getOffset(in));
    break;
  case Op::OpFunctionEnd:
    function = 0;
    break;
  case Op::OpFunctionCall:
    if (!function)
      return "is a call outside any function";
    calls.push_back({ids[function].definition, in[3]});
    break;
  default:
    break;
  }
  return problem;
}

SmallVector<Id> Binary::getCallees(Id function) const {
  auto [first, last] =
      std::equal_range(calls.begin(), calls.end(), std::pair(getInfo(function).definition, Id()),
                       llvm::less_first());
  return llvm::to_vector(llvm::make_second_range(llvm::make_range(first, last)));
}

StringRef getStageName(spv::ExecutionModel model) {
  static constexpr StringLiteral kNames[] = {"vertex",   "tess-control", "tess-eval", "geometry",
                                             "fragment", "compute",      "kernel"};
  return unsigned(model) < std::size(kNames) ? StringRef(kNames[unsigned(model)])
                                             : StringRef(spv::ExecutionModelToString(model));
}

} // namespace tepui::spirv
