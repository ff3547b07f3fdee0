// What the metadata of an object may ask of the chip and its driver.

#ifndef TEPUI_EXECUTION_R600_DEMANDS_H
#define TEPUI_EXECUTION_R600_DEMANDS_H

#include "tepui/dialects/r600/isa/Metadata.h"
#include "tepui/execution/Executor.h"

namespace tepui::execution::simulator {

/// The second is more than a constant buffer can address.
constexpr unsigned kGlobalShareBytes = 1 << 16, kMaxConstantOffset = 1 << 16;

/// Fails, naming the field, for what no driver could set up. The simulator then trusts the rest.
Outcome checkDemands(const r600::Metadata &metadata);

} // namespace tepui::execution::simulator

#endif // TEPUI_EXECUTION_R600_DEMANDS_H
