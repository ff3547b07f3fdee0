// The parts of the checker.

#ifndef TEPUI_TARGETS_R600_CHECKS_H
#define TEPUI_TARGETS_R600_CHECKS_H

#include "tepui/targets/r600/Check.h"

namespace tepui::r600 {

/// Keeps the first complaint, with the place that was being looked at.
class Findings {
public:
  void enter(size_t index, std::optional<size_t> part = std::nullopt) {
    instruction = index;
    group = part;
  }
  bool require(bool holds, const llvm::Twine &message) {
    if (!holds && first.empty())
      first = ("instruction " + llvm::Twine(instruction) +
               (group ? ", group " + std::to_string(*group) : "") + ": " + message)
                  .str();
    return holds;
  }

  std::string first;

private:
  size_t instruction = 0;
  std::optional<size_t> group;
};

/// For each control-flow instruction, those that an invocation may take part in next.
using Successors = std::vector<llvm::SmallVector<uint32_t, 2>>;

void checkAluClause(const CfInstruction &cf, size_t index, const Metadata &metadata,
                    const Chip &chip, Findings &findings);
Successors checkControlFlow(const Program &program, const Metadata &metadata, const Chip &chip,
                            Findings &findings);
void checkStage(const Program &program, const Metadata &metadata, const Chip &chip,
                Findings &findings);
void checkValues(const Program &program, const Successors &successors, const Metadata &metadata,
                 const Chip &chip, Findings &findings);

} // namespace tepui::r600

#endif // TEPUI_TARGETS_R600_CHECKS_H
