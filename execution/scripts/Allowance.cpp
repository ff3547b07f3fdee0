// Keeps the accounts of a script's memory and work.

#include "tepui/execution/scripts/Allowance.h"

#include "llvm/Support/MathExtras.h"

namespace tepui::execution {

Outcome Allowance::Account::take(const Line &line, uint64_t amount, llvm::StringRef unit) {
  if (amount > limit - spent)
    return line.skip("the script asks for more than " + llvm::Twine(limit) + " " + unit);
  spent += amount;
  return Outcome::pass();
}

Outcome Allowance::takeBytes(const Line &line, uint64_t count) {
  return bytes.take(line, count, "bytes");
}

Outcome Allowance::takeWork(const Line &line, llvm::ArrayRef<uint32_t> factors) {
  uint64_t product = 1;
  for (uint64_t factor : factors)
    product = llvm::SaturatingMultiply(product, std::max<uint64_t>(factor, 1));
  return work.take(line, product, "groups, work-items, vertices and repeats");
}

Outcome Allowance::resize(const Line &line, Bytes &buffer, uint64_t size) {
  TEPUI_TRY(takeBytes(line, size - std::min<uint64_t>(size, buffer.size())));
  buffer.resize(size);
  return Outcome::pass();
}

} // namespace tepui::execution
