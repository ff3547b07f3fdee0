// The opcodes of arithmetic, their signatures, and what each computes.

#ifndef TEPUI_DIALECTS_NIR_ALU_H
#define TEPUI_DIALECTS_NIR_ALU_H

#include "tepui/dialects/nir/Types.h"

#include "mlir/IR/Operation.h"

#include <array>
#include <optional>

namespace tepui::nir {

enum class Alu : uint8_t {
#define ALU(Name, ...) Name,
#include "tepui/dialects/nir/Alu.def"
};

inline constexpr unsigned kNumAlu =
    std::initializer_list<Alu>{
#define ALU(Name, ...) Alu::Name,
#include "tepui/dialects/nir/Alu.def"
    }
        .size();

inline constexpr unsigned kMaxAluArgs = 4;

struct AluInfo {
  /// A letter of the signature in Alu.def, and the count before it, or 0.
  struct Slot {
    char letter = 0;
    char count = 0;
  };
  /// With the `nir.` prefix.
  llvm::StringLiteral name;
  unsigned arity;
  std::array<Slot, kMaxAluArgs> args;
  Slot result;
  /// Of the first two operands.
  bool commutative;

  bool isPerComponent() const { return !result.count; }
  llvm::StringRef getMnemonic() const { return name.drop_front(4); }
};

extern const AluInfo kAluInfos[kNumAlu];
inline const AluInfo &getInfo(Alu opcode) { return kAluInfos[unsigned(opcode)]; }

/// The ops' type ids are in one array, so that an opcode is a subtraction away. They are spaced,
/// because MLIR hashes their addresses and close ones collide.
struct alignas(64) AluId : mlir::SelfOwningTypeID {};
extern const AluId kAluIds[kNumAlu];

inline std::optional<Alu> getAlu(mlir::Operation *op) {
  uintptr_t id = uintptr_t(op->getName().getTypeID().getAsOpaquePointer());
  uintptr_t index = (id - uintptr_t(kAluIds)) / sizeof(kAluIds[0]);
  return index < kNumAlu ? std::optional(Alu(index)) : std::nullopt;
}

mlir::OperationName getOperationName(Alu opcode, mlir::MLIRContext *context);

/// The result type for these operands. Conversions and `bitcast` have none of their own.
mlir::Type inferType(Alu opcode, llvm::ArrayRef<mlir::Value> args);

/// The components of a scalar or vector, each extended with zeros.
struct AluValue {
  Shape shape;
  const uint64_t *components;
};

/// Computes an op into `shape.count` components. The folder and the interpreter both call this.
void evaluate(Alu opcode, AluFlags flags, llvm::ArrayRef<AluValue> args, Shape shape,
              uint64_t *result);

double decodeFloat(uint64_t bits, unsigned width);
/// Rounds to nearest even.
uint64_t encodeFloat(double value, unsigned width);

} // namespace tepui::nir

#endif
