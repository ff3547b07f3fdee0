// A fetch shader divides the instance where an attribute needs it, fetches, and returns.

#include "tepui/targets/r600/FetchShader.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

struct Layout {
  StringLiteral name;
  /// The hardware's number for fixed-point channels and for floats; 0 where it has none.
  uint8_t fixed, floating;
  /// The channels from the lowest bits on.
  StringLiteral order;
};

// Three narrow channels are fetched as four.
constexpr Layout kLayouts[] = {
    {"R8", 1, 0, "R"},
    {"R8G8", 7, 0, "RG"},
    {"R8G8B8", 26, 0, "RGB"},
    {"B8G8R8", 26, 0, "BGR"},
    {"R8G8B8A8", 26, 0, "RGBA"},
    {"B8G8R8A8", 26, 0, "BGRA"},
    {"A8B8G8R8", 26, 0, "RGBA"},
    {"A2B10G10R10", 25, 0, "RGBA"},
    {"A2R10G10B10", 25, 0, "BGRA"},
    {"B10G11R11", 0, 22, "RGB"},
    {"R16", 5, 6, "R"},
    {"R16G16", 15, 16, "RG"},
    {"R16G16B16", 31, 32, "RGB"},
    {"R16G16B16A16", 31, 32, "RGBA"},
    {"R32", kFormat32, kFormat32Float, "R"},
    {"R32G32", kFormat32x2, kFormat32x2Float, "RG"},
    {"R32G32B32", kFormat32x3, kFormat32x3Float, "RGB"},
    {"R32G32B32A32", kFormat32x4, kFormat32x4Float, "RGBA"},
};

} // namespace

/// How many words a format of 64-bit channels has, or 0 for another.
static unsigned countWideWords(StringRef format) {
  StringRef channels = format.split('_').first;
  return StringRef("R64G64B64A64").starts_with(channels) && channels.ends_with("64")
             ? channels.size() / 3 * 2
             : 0;
}

static bool setFormat(FetchInstruction &fetch, StringRef format) {
  auto [channels, numbers] = format.split('_');
  numbers.consume_back("_PACK32");
  const Layout *layout = find_if(
      kLayouts, [&, channels = channels](const Layout &one) { return one.name == channels; });
  fetch.isSigned = numbers.consume_front("S");
  if (layout == std::end(kLayouts) || (!fetch.isSigned && !numbers.consume_front("U")) ||
      !is_contained({"NORM", "INT", "SCALED", "FLOAT"}, numbers))
    return false;
  // Most chips take a two-bit alpha as unsigned, whatever the format says.
  if (fetch.isSigned && channels.starts_with("A2"))
    return false;
  // Whole words are never converted.
  if (channels.starts_with("R32") && numbers != "INT" && numbers != "FLOAT")
    return false;
  fetch.dataFormat = numbers == "FLOAT" ? layout->floating : layout->fixed;
  fetch.numberFormat = numbers == "INT"      ? NumberFormat::Integer
                       : numbers == "SCALED" ? NumberFormat::Scaled
                                             : NumberFormat::Normalized;
  fetch.isSigned &= numbers != "FLOAT";
  for (auto [i, name] : enumerate(StringRef("RGBA"))) {
    size_t channel = layout->order.find(name);
    fetch.swizzle[i] = channel < 4 ? channel : i < 3 ? kSwizzleZero : kSwizzleOne;
  }
  return fetch.dataFormat;
}

/// gpr.w = instance / divisor, exactly while instance * divisor < 2^32.
static AluGroup divideInstance(uint8_t gpr, uint32_t divisor, const Chip &chip) {
  AluGroup group;
  group.literals = {uint32_t(divideCeil(uint64_t(1) << 32, divisor))};
  for (uint8_t channel = chip.hasTransSlot() ? 3 : 0; channel < 4; ++channel) {
    AluInstruction &alu = group.instructions.emplace_back();
    alu.opcode = AluOpcode::MULHI_UINT;
    alu.sources = {AluSource{0, 3}, AluSource{kLiteral}};
    alu.gpr = gpr, alu.channel = channel, alu.write = channel == 3;
  }
  return group;
}

static Expected<FetchInstruction> fetchAttribute(const Attribute &attribute,
                                                 const VertexElement &element, const Chip &chip) {
  FetchInstruction fetch;
  std::string format = element.format;
  uint64_t offset = element.offset;
  if (unsigned words = countWideWords(format)) {
    unsigned half = attribute.location - element.location;
    format = words - 4 * half > 2 ? "R32G32B32A32_UINT" : "R32G32_UINT";
    offset += uint64_t(16) * half;
  }
  if (!setFormat(fetch, format))
    return createStringError("a fetch shader cannot read the format '" + element.format + "'");
  unsigned buffers = chip.isEvergreenOrLater() ? 32 : 16;
  if (element.buffer >= buffers || !isUInt<16>(offset))
    return createStringError("a fetch shader has " + Twine(buffers) +
                             " buffers, and offsets of up to 65535");
  fetch.resource = getFirstVertexBuffer(chip) + element.buffer;
  fetch.offset = offset;
  fetch.gpr = attribute.gpr;
  fetch.fetchType = element.divisor != 0;
  fetch.source = element.divisor > 1 ? attribute.gpr : 0;
  fetch.sourceSwizzle[0] = element.divisor ? 3 : 0;
  return fetch;
}

Expected<Program> buildFetchShader(ArrayRef<Attribute> attributes, ArrayRef<VertexElement> layout,
                                   const Chip &chip) {
  CfInstruction divisions;
  divisions.opcode = CfOpcode::ALU;
  Program program;
  std::vector<CfInstruction> &code = program.instructions;
  for (const Attribute &attribute : attributes) {
    auto feeds = [&](const VertexElement &element) {
      return attribute.location - element.location <= (countWideWords(element.format) > 4);
    };
    if (count_if(layout, feeds) != 1)
      return createStringError("the vertex layout needs exactly one element for location " +
                               Twine(attribute.location));
    const VertexElement &element = *find_if(layout, feeds);
    Expected<FetchInstruction> fetch = fetchAttribute(attribute, element, chip);
    if (!fetch)
      return fetch.takeError();
    if (element.divisor > 1) {
      if (divisions.groups.size() == kMaxAluClauseSlots / 5)
        code.insert(code.begin(), divisions), divisions.groups.clear();
      divisions.groups.push_back(divideInstance(attribute.gpr, element.divisor, chip));
    }
    if (code.empty() || code.back().fetches.size() == chip.maxFetchesInClause())
      code.emplace_back().opcode =
          chip.generation == Generation::Cayman ? CfOpcode::TEX : CfOpcode::VTX;
    code.back().fetches.push_back(*fetch);
  }
  if (!divisions.groups.empty())
    code.insert(code.begin(), divisions);
  code.emplace_back().opcode = CfOpcode::RETURN;
  return program;
}

} // namespace tepui::r600
