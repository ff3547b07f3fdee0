// Changes MLIR so that it often still verifies, and chooses what is to be run on it.

#include "MlirMutator.h"

#include "tepui/dialects/dxil/Ops.h"
#include "tepui/dialects/r600/Ops.h"
#include "tepui/transforms/nir/Passes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tepui::fuzz {

using Words = std::vector<std::string>;

template <typename List>
static auto pick(const List &list, Random &random) {
  return list[random() % std::size(list)];
}

static Words split(StringRef text) {
  return {llvm::split(text, ' ').begin(), llvm::split(text, ' ').end()};
}

//===-- Text --------------------------------------------------------------------------------===//

template <typename Enum>
static Words listCases(StringRef prefix = "") {
  Words words;
  for (unsigned i = 0; i < 512; ++i)
    if (StringRef name = stringifyEnum(Enum(i)); !name.empty())
      words.push_back((prefix + name).str());
  return words;
}

template <typename Flags>
static Words listFlags(unsigned count) {
  Words words;
  for (unsigned bit = 0; bit < count; ++bit)
    words.push_back(stringifyEnum(Flags(1 << bit)));
  return words;
}

/// The words that may stand for one another.
static const std::vector<Words> &getFamilies() {
  using namespace nir;
  // clang-format off
  static const std::vector<Words> families = {
      split("i1 i8 i16 i32 i64 f16 f32 f64"), split("f32 f16 si32 ui32 si64 ui16"),
      split("index i32 i4 bf16"), split("nir.break nir.continue"),
      split("nir.return nir.unreachable nir.yield"), split("ubo ssbo push_constant"),
      split("input output uniform"), split("function private shared scratch constant"),
      listCases<Alu>("nir."), listCases<Stage>(), listCases<Mode>(), listCases<Builtin>(),
      listCases<SystemValue>(), listCases<Primitive>(), listCases<Atomic>(), listCases<IoAt>(),
      listCases<Dim>(), listCases<Format>(), listCases<Tex>(), listCases<Subgroup>(),
      listCases<Scan>(), listCases<Combine>(), listCases<Scope>(), listFlags<VarFlags>(16),
      listFlags<ShaderFlags>(17), listFlags<ImageFlags>(3), listFlags<Access>(4),
      listFlags<AluFlags>(5), listCases<dxil::Opcode>(), listCases<dxil::Stage>(),
      listCases<dxil::Semantic>(), listCases<dxil::Interpolation>(), listCases<dxil::BinaryKind>(),
      listCases<dxil::ResourceKind>(), listCases<dxil::ResourceClass>(),
      listCases<dxil::ComponentType>(), listCases<dxil::SignatureKind>(), listCases<dxil::Memory>(),
      listCases<r600::AluOpcode>(), listCases<r600::FetchOpcode>(), listCases<r600::CfOpcode>(),
      listCases<r600::RatOpcode>(), split("cypress cayman rv770 r600 barts")};
  // clang-format on
  return families;
}

static bool isLetter(char c) { return llvm::isAlpha(c) || c == '_' || c == '.'; }

/// Numbers, names, and single characters. `4xf32` is three.
static SmallVector<StringRef> tokenize(StringRef text) {
  SmallVector<StringRef> tokens;
  while (!text.empty()) {
    auto continues = [&](char c) { return llvm::isDigit(c) || isLetter(c); };
    bool isName = isLetter(text[0]) || text[0] == '%' || text[0] == '^';
    size_t size = llvm::isDigit(text[0]) ? text.find_if_not(llvm::isDigit)
                  : isName && !text.starts_with("xf") && !text.starts_with("xi")
                      ? text.find_if_not(continues, 1)
                      : 1;
    tokens.push_back(text.take_front(size));
    text = text.drop_front(tokens.back().size());
  }
  return tokens;
}

/// A number that is often a limit, a relative of the word, or a token of `others` of the same sort.
static std::string findReplacement(StringRef token, ArrayRef<StringRef> others, Random &random) {
  constexpr uint64_t limits[] = {15,  16,   31,    32,    33,       64,        127,       128,
                                 255, 1024, 65535, 65536, 1u << 28, INT32_MAX, UINT32_MAX};
  if (llvm::isDigit(token[0]))
    return std::to_string(random() % 3 ? random() % 9 : pick(limits, random));
  SmallVector<const Words *> families;
  for (const Words &family : getFamilies())
    if (llvm::is_contained(family, token))
      families.push_back(&family);
  if (!families.empty())
    return pick(*pick(families, random), random);
  auto alike = llvm::filter_to_vector(others, [&](StringRef other) {
    return token.contains('.') ? other.starts_with(token.split('.').first)
                               : other[0] == token[0] || (isLetter(other[0]) && isLetter(token[0]));
  });
  return alike.empty() ? "" : pick(alike, random).str();
}

static std::string changeLines(StringRef text, StringRef donor, Random &random) {
  auto lines = llvm::to_vector(llvm::split(text, '\n'));
  StringRef *line = &lines[random() % lines.size()];
  switch (random() % 3) {
  case 0:
    lines.erase(line);
    break;
  case 1:
    std::swap(*line, lines[random() % lines.size()]);
    break;
  default:
    lines.insert(line, pick(llvm::to_vector(llvm::split(donor, '\n')), random));
  }
  return llvm::join(lines, "\n");
}

std::string changeText(StringRef text, StringRef donor, Random &random) {
  constexpr StringLiteral clauses[] = {
      " flags(compact)", " flags(per_vertex)", " flags(patch)",  " flags(zeroed)", " flags(flat)",
      " flags(opengl)",  " builtin position",  " component 3",   " stream 1",      " index 1",
      " xfb_buffer 0",   " offset 4",          " xfb_stride 16", " align 1",       " non_uniform",
      " exact",          " saturate",          " mask 3",        " base 5",        " indexed 1",
      " to_array 1",     " volatile 1",        ", rows = 2",     ", index = 1",    ", stream = 1"};
  SmallVector<StringRef> tokens = tokenize(text);
  if (tokens.empty() || random() % 8 == 0)
    return changeLines(text, donor, random);
  size_t at = random() % tokens.size();
  if (random() % 8 == 0) {
    // Most clauses stand before the colon of an op.
    while (at + 1 < tokens.size() && !StringRef(":{>\n").contains(tokens[at + 1]))
      ++at;
    tokens.insert(tokens.begin() + at + 1, pick(clauses, random));
    return llvm::join(tokens, "");
  }
  while (at + 1 < tokens.size() && tokens[at].size() == 1 && !llvm::isAlnum(tokens[at][0]) &&
         random() % 64)
    ++at;
  StringRef old = tokens[at];
  std::string replacement = findReplacement(old, tokenize(old[0] == '%' ? text : donor), random);
  // Types are written many times. The tokens around tell a length from other numbers.
  size_t reach = random() % 4;
  auto getContext = [&](size_t i) {
    return StringRef(tokens[i].data(), std::min<size_t>(tokens[i].size() + 2 * (reach - 1),
                                                        text.end() - tokens[i].data()));
  };
  std::string result;
  for (auto [i, token] : llvm::enumerate(tokens))
    result += i == at || (reach && old[0] != '%' && token == old && getContext(i) == getContext(at))
                  ? StringRef(replacement)
                  : token;
  return result;
}

//===-- Ops ---------------------------------------------------------------------------------===//

static SmallVector<Operation *> listOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (op != module && op->getParentOp() != module)
      ops.push_back(op);
  });
  return ops;
}

/// One of the values of this type that `op` can see, or null.
static Value findValue(Operation *op, Type type, Random &random) {
  SmallVector<Value> values;
  for (; !op->hasTrait<OpTrait::IsIsolatedFromAbove>(); op = op->getParentOp()) {
    llvm::append_range(values, op->getBlock()->getArguments());
    for (Operation *earlier = op; (earlier = earlier->getPrevNode());)
      llvm::append_range(values, earlier->getResults());
  }
  llvm::erase_if(values, [&](Value value) { return value.getType() != type; });
  return values.empty() ? nullptr : pick(values, random);
}

/// Copies `op` before `place`. An operand is a value that is there, or a copy of its own.
static bool graft(Operation *op, Operation *place, IRMapping &mapping, Random &random) {
  auto provide = [&](Operation *user) {
    for (Value value : user->getOperands()) {
      if (mapping.contains(value) || op->isAncestor(value.getParentRegion()->getParentOp()))
        continue;
      Operation *source = value.getDefiningOp();
      Value known = findValue(place, value.getType(), random);
      if (known && (!source || (source->getNumOperands() && random() % 2)))
        mapping.map(value, known);
      else if (!source || !source->getParentOp()->getParentOp() ||
               !graft(source, place, mapping, random))
        return WalkResult::interrupt();
    }
    return WalkResult::advance();
  };
  if (op->getNumSuccessors() || op->walk(provide).wasInterrupted())
    return false;
  OpBuilder builder(place);
  if (auto shader = place->getParentOfType<nir::ShaderOp>(); shader && isa<nir::VarOp>(op))
    builder.setInsertionPointToStart(shader.getBody());
  if (auto shader = place->getParentOfType<dxil::ShaderOp>(); shader && isa<dxil::ResourceOp>(op))
    builder.setInsertionPointToStart(shader.getBody());
  builder.clone(*op, mapping);
  return true;
}

void changeOps(ModuleOp module, ModuleOp donor, Random &random) {
  SmallVector<Operation *> ops = listOps(module), offers = listOps(donor);
  if (ops.empty() || offers.empty())
    return;
  Operation *op = pick(ops, random), *offer = pick(offers, random);
  IRMapping mapping;
  if (random() % 4 && !offer->hasTrait<OpTrait::IsTerminator>() &&
      offer->getDialect() == op->getDialect())
    graft(offer, op, mapping, random);
  if (!op->getNumOperands())
    return;
  OpOperand &operand = op->getOpOperand(random() % op->getNumOperands());
  Type type = operand.get().getType();
  if (isa<nir::NirDialect>(op->getDialect()) && nir::isValueType(type) && random() % 8 == 0) {
    OpBuilder builder(op);
    operand.set(nir::UndefOp::create(builder, op->getLoc(), type));
  } else if (Value other = findValue(op, type, random)) {
    operand.set(other);
  }
}

//===-- Plans -------------------------------------------------------------------------------===//

static Words listPasses() {
  // The registry tells its passes only to the command line.
  static PassPipelineCLParser parser("", "");
  Words names;
  for (const auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (PassInfo::lookup(name))
      names.emplace_back(name);
  llvm::sort(names);
  llvm::append_range(
      names,
      split("nir-lower-io{modes=input,output,uniform,shared} nir-lower-io{split-64} "
            "nir-lower-io{modes=uniform} nir-lower-explicit-io{format=bounded-global64} "
            "nir-lower-explicit-io{format=index-offset} nir-lower-explicit-io{format=global64} "
            "nir-lower-explicit-types{opencl} nir-lower-io-to-temporaries{all-outputs} "
            "nir-lower-bit-size{also-16} nir-lower-vars-to-scratch{threshold=0} "
            "nir-lower-indirect-derefs{modes=input,output,shared} dxil-assign-signatures{link} "
            "cl-lower{pool} cl-lower-kernel-args{pool}"));
  return names;
}

std::string choosePlan(StringRef input, Random &random) {
  static const Words passes = listPasses();
  static const Words compiles = split("compile:dxil compile:dxil compile:dxil:link compile:cypress "
                                      "compile:cypress:link compile:cayman compile:rv770");
  static const Words machine = split("r600-optimize r600-schedule r600-allocate-registers "
                                     "r600-allocate-registers r600-geometry-copy-shader");
  static const Words endings = {"convert-nir-to-dxil", "dxil-lower convert-nir-to-dxil",
                                "convert-nir-to-r600 r600-optimize r600-allocate-registers",
                                "r600-lower convert-nir-to-r600 r600-allocate-registers"};
  bool isMachine = input.contains("r600.shader");
  if (input.contains("dxil.shader") || (isMachine && random() % 4 == 0))
    return "";
  if (!isMachine && (random() % 3 == 0 || !input.contains("nir.")))
    return random() % 4 ? pick(compiles, random) : "convert-gpu-to-nir convert-spirv-to-nir";
  std::string plan = !isMachine && random() % 2 ? "nir-inline " : "";
  for (unsigned count = random() % 4 + isMachine; count--;)
    plan += pick(isMachine ? machine : passes, random) + " ";
  return isMachine || random() % 2 ? plan : plan + pick(endings, random);
}

} // namespace tepui::fuzz
