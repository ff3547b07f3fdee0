// The version that a dialect writes into MLIR bytecode.

#ifndef TEPUI_DIALECTS_VERSION_H
#define TEPUI_DIALECTS_VERSION_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace tepui {

/// Bytecode holds properties by position and enumerations by number, so a change to either needs a
/// higher version, and a reader for the ones before it. test/formats has a sample of each.
class BytecodeVersion : public mlir::BytecodeDialectInterface {
public:
  struct Number : mlir::DialectVersion {
    uint64_t value = 0;
  };

  BytecodeVersion(mlir::Dialect *dialect, uint64_t current)
      : BytecodeDialectInterface(dialect), current(current) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(current);
  }

  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override {
    auto number = std::make_unique<Number>();
    if (mlir::failed(reader.readVarInt(number->value)))
      return nullptr;
    if (number->value <= current)
      return number;
    reader.emitError("the bytecode has version ")
        << number->value << " of the " << getDialect()->getNamespace()
        << " dialect, and this release of Tepui reads up to version " << current;
    return nullptr;
  }

private:
  uint64_t current;
};

} // namespace tepui

#endif
