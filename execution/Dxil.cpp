// The part of a D3D12 runtime that executors of DXIL share.

#include "tepui/execution/Dxil.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/Endian.h"

namespace tepui::execution {

const RegisterRange *DxilShader::findRange(RegisterClass registerClass, uint32_t space,
                                           uint32_t index) const {
  for (const RegisterRange &range : ranges)
    if (range.registerClass == registerClass && range.space == space && index >= range.first &&
        index - range.first < range.count)
      return &range;
  return nullptr;
}

/// Fields that are not named are zero: no base group, flip, draw id, view index or depth bias.
static Bytes layOut(std::initializer_list<std::pair<unsigned, uint32_t>> fields) {
  Bytes data(48);
  for (auto [offset, value] : fields)
    llvm::support::endian::write32le(&data[offset], value);
  return data;
}

Bytes getRuntimeData(const Dispatch &command) {
  return layOut({{0, command.groups[0]}, {4, command.groups[1]}, {8, command.groups[2]}});
}

Bytes getRuntimeData(const Draw &command) {
  return layOut({{0, command.firstVertex},
                 {4, command.firstInstance},
                 {20, llvm::bit_cast<uint32_t>(float(command.width))},
                 {24, llvm::bit_cast<uint32_t>(float(command.height))}});
}

} // namespace tepui::execution
