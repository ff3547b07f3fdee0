// Damages SPIR-V so that it gets past the header and the framing.

#ifndef TEPUI_TEST_FUZZERS_DAMAGE_H
#define TEPUI_TEST_FUZZERS_DAMAGE_H

#include <cstdint>
#include <string>
#include <string_view>

namespace tepui::fuzz {

/// Makes one to four changes to `module`. Some take instructions from `donor`. Gives nothing if
/// `module` has no instruction.
std::string damage(std::string_view module, std::string_view donor, uint32_t seed);

} // namespace tepui::fuzz

#endif
