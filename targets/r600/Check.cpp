// The rules of fetch clauses and exports, and the order of the checks.

#include "tepui/targets/r600/Checks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

using namespace llvm;

namespace tepui::r600 {

static void requireDeclared(unsigned gpr, const Metadata &metadata, Findings &findings) {
  findings.require(gpr < metadata.gprs, "R" + Twine(gpr) + " is beyond the declared registers");
}

static void checkFetchClause(const CfInstruction &cf, const Metadata &metadata, const Chip &chip,
                             Findings &findings) {
  findings.require(!cf.fetches.empty() && cf.fetches.size() <= chip.maxFetchesInClause(),
                   "a fetch clause has 1 to " + Twine(chip.maxFetchesInClause()) + " instructions");
  SmallSet<unsigned, 16> written;
  for (const FetchInstruction &fetch : cf.fetches) {
    FetchForm form = getInfo(fetch.opcode).form;
    bool isTextureClause = cf.opcode == CfOpcode::TEX || cf.opcode == CfOpcode::TEX_ACK;
    bool fits = form == FetchForm::Gds ? cf.opcode == CfOpcode::GDS
                : form == FetchForm::Texture
                    ? isTextureClause
                    : cf.opcode != CfOpcode::GDS && (!isTextureClause || chip.isEvergreenOrLater());
    findings.require(!fetch.modifier || chip.isEvergreenOrLater(),
                     chip.name + " has no modifiers of fetches");
    findings.require(fits, stringifyEnum(fetch.opcode) + " cannot be in a " +
                               stringifyEnum(cf.opcode) + " clause");
    for (uint8_t channel : fetch.usedSourceSwizzle()) {
      if (channel > 3)
        continue;
      requireDeclared(fetch.source, metadata, findings);
      findings.require(!written.contains(4 * fetch.source + channel),
                       "a fetch reads the result of another in its clause");
    }
    for (auto [i, channel] : enumerate(fetch.swizzle)) {
      if (channel == kSwizzleMasked)
        continue;
      requireDeclared(fetch.gpr, metadata, findings);
      written.insert(4 * fetch.gpr + i);
    }
  }
}

static void checkExportRegisters(const Export &output, CfForm form, const Metadata &metadata,
                                 Findings &findings) {
  if (any_of(output.channels(form), [](uint8_t channel) { return channel < 4; }))
    requireDeclared(output.gpr + output.burst, metadata, findings);
  if (form != CfForm::Export && output.isIndexed())
    requireDeclared(output.indexGpr, metadata, findings);
}

/// The fixed-function units wait for exactly the exports that the metadata promises.
static void checkExports(const Program &program, const Metadata &metadata, Findings &findings) {
  std::array<uint64_t, 4> expected = {}, seen = {};
  std::array<bool, 4> done = {};
  if (metadata.feedsRasterizer()) {
    unsigned distances = metadata.clipMask | metadata.cullMask;
    unsigned positions =
        1 + (metadata.writesPointSize || metadata.writesLayer || metadata.writesViewport) +
        bool(distances & 0x0f) + bool(distances & 0xf0);
    expected[Export::Position] = maskTrailingOnes<uint64_t>(positions) << Export::kFirstPosition;
    expected[Export::Parameter] =
        maskTrailingOnes<uint64_t>(std::clamp<size_t>(metadata.varyings.size(), 1, 32));
  } else if (metadata.stage == ShaderStage::Fragment) {
    unsigned targets = divideCeil(bit_width(metadata.colorMask), 4);
    expected[Export::Pixel] = maskTrailingOnes<uint64_t>(metadata.dualSource ? 2 : targets);
    if (metadata.writesDepth || metadata.writesStencil || metadata.writesSampleMask)
      expected[Export::Pixel] |= uint64_t(1) << Export::kDepth;
  }
  constexpr const char *kTypes[] = {"pixel", "position", "parameter", "unknown"};
  // A fragment shader without outputs still exports pixel 0.
  bool isFragment = metadata.stage == ShaderStage::Fragment;
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    if (getInfo(cf.opcode).form != CfForm::Export)
      continue;
    Export::Type type = cf.output.type;
    findings.require(!done[type], Twine("a ") + kTypes[type] + " export follows EXPORT_DONE");
    done[type] = cf.opcode == CfOpcode::EXPORT_DONE;
    uint64_t allowed = expected[type] | (isFragment && type == Export::Pixel);
    for (unsigned i = cf.output.arrayBase; i <= cf.output.arrayBase + cf.output.burst; ++i)
      if (findings.require(i < 64 && allowed >> i & 1,
                           kTypes[type] + (" " + Twine(i)) + " is not declared"))
        seen[type] |= uint64_t(1) << i;
  }
  for (unsigned type = 0; type < 3; ++type) {
    uint64_t missing = expected[type] & ~seen[type];
    findings.require(!missing,
                     kTypes[type] + (" " + Twine(countr_zero(missing))) + " is never exported");
    findings.require(done[type] || !(expected[type] || (isFragment && type == Export::Pixel)),
                     Twine("no ") + kTypes[type] + " export is EXPORT_DONE");
  }
}

static void checkClauses(const Program &program, const Metadata &metadata, const Chip &chip,
                         Findings &findings) {
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    CfForm form = getInfo(cf.opcode).form;
    if (form == CfForm::Alu)
      checkAluClause(cf, index, metadata, chip, findings);
    else if (form == CfForm::Fetch)
      checkFetchClause(cf, metadata, chip, findings);
    else if (form >= CfForm::Export)
      checkExportRegisters(cf.output, form, metadata, findings);
  }
}

Error checkFetchShader(const Program &program, const Metadata &metadata) {
  Findings findings;
  checkClauses(program, metadata, *findChip(metadata.chip), findings);
  SmallSet<unsigned, 16> loaded;
  for (auto [index, cf] : enumerate(program.instructions)) {
    findings.enter(index);
    findings.require(index + 1 == program.instructions.size()
                         ? cf.opcode == CfOpcode::RETURN
                         : cf.opcode == CfOpcode::ALU || getInfo(cf.opcode).form == CfForm::Fetch,
                     "a fetch shader has clauses, and then returns");
    for (const FetchInstruction &fetch : cf.fetches)
      loaded.insert(fetch.gpr);
  }
  for (const Attribute &attribute : metadata.attributes)
    findings.require(loaded.contains(attribute.gpr),
                     "location " + Twine(attribute.location) + " is never fetched");
  return findings.first.empty() ? Error::success() : createStringError(findings.first);
}

Error check(const Program &program, const Metadata &metadata) {
  const Chip &chip = *findChip(metadata.chip);
  Findings findings;
  findings.require(metadata.gprs <= kFirstClauseTemporary, "more than 124 registers are declared");
  findings.require(metadata.ldsBytes <= kMaxLdsBytes, "more than 32 KiB of LDS are declared");
  checkClauses(program, metadata, chip, findings);
  checkStage(program, metadata, chip, findings);
  checkExports(program, metadata, findings);
  Successors successors = checkControlFlow(program, metadata, chip, findings);
  if (findings.first.empty())
    checkValues(program, successors, metadata, chip, findings);
  return findings.first.empty() ? Error::success() : createStringError(findings.first);
}

} // namespace tepui::r600
