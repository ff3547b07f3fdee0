// An index of a SPIR-V module: where each id is defined, its decorations, and the entry points.

#ifndef TEPUI_TARGETS_SPIRV_BINARY_H
#define TEPUI_TARGETS_SPIRV_BINARY_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#define SPV_ENABLE_UTILITY_CODE
#include "spirv/unified1/spirv.hpp11"

#include <optional>
#include <string>
#include <vector>

namespace tepui::spirv {

using Id = uint32_t;
using spv::Op;

struct Instruction {
  /// With the opcode first. Empty for an id that nothing defines.
  llvm::ArrayRef<uint32_t> words;

  spv::Op getOp() const { return spv::Op((*this)[0] & spv::OpCodeMask); }
  size_t size() const { return words.size(); }
  /// 0, which is no id, beyond the end.
  uint32_t operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
  llvm::ArrayRef<uint32_t> from(size_t index) const {
    return words.drop_front(std::min(index, words.size()));
  }
  llvm::StringRef getString(size_t index) const;
};

struct Decoration {
  /// kWhole unless it is a member's.
  uint32_t member;
  spv::Decoration kind;
  uint32_t value;
  /// The next decoration of the same id, or 0.
  uint32_t next;

  static constexpr uint32_t kWhole = ~0u;
};

struct EntryPoint {
  spv::ExecutionModel model;
  Id function;
  llvm::StringRef name;
  llvm::ArrayRef<Id> interface;
  /// For `Binary::getObject`.
  unsigned object = 0;
};

/// A function or variable that an object imports or exports.
struct Symbol {
  llvm::StringRef name;
  Id id;
  spv::LinkageType linkage;
  unsigned object = 0;
};

class Binary {
public:
  /// Takes either byte order, and keeps no reference to `bytes`. Reports errors at `loc`.
  /// Modules of kernels that follow the first are linked to it.
  static std::optional<Binary> parse(llvm::StringRef bytes, mlir::Location loc);
  Binary(Binary &&) = default;

  size_t getBound() const { return ids.size(); }
  Instruction getDefinition(Id id) const { return at(getInfo(id).definition); }
  /// The empty instruction after the last.
  Instruction getNext(Instruction instruction) const {
    return at(instruction.words.end() - words.data());
  }
  size_t getOffset(Instruction instruction) const {
    return instruction.words.data() - words.data();
  }
  llvm::StringRef getName(Id id) const { return at(getInfo(id).name).getString(2); }

  /// Such as `OpLoad %12 at word 345`.
  std::string describe(Instruction instruction) const;
  /// Counts the functions from 1, in their order. 0 for what comes before the first.
  size_t getFunctionNumber(Instruction instruction) const;

  template <typename Visit>
  void forEachDecoration(Id id, Visit visit) const {
    forEachFrom(getInfo(id).decorations, visit);
  }
  template <typename Visit>
  void forEachMemberDecoration(Id id, Visit visit) const {
    forEachFrom(getInfo(id).memberDecorations, visit);
  }
  /// The operand of a decoration of the whole id, or 0 if it has none.
  std::optional<uint32_t> getDecoration(Id id, spv::Decoration kind) const {
    std::optional<uint32_t> value;
    forEachDecoration(id, [&](const Decoration &decoration) {
      if (decoration.kind == kind)
        value = decoration.value;
    });
    return value;
  }

  /// The functions that `function` calls, once for each call.
  llvm::SmallVector<Id> getCallees(Id function) const;

  /// 0 is this module, and the others are those that are linked to it.
  const Binary &getObject(unsigned index) const { return index ? linked[index - 1] : *this; }
  size_t getNumObjects() const { return 1 + linked.size(); }
  /// What one of the objects exports under this name, or null.
  const Symbol *findExport(llvm::StringRef name) const;
  /// Null unless this module imports the id.
  const Symbol *findImport(Id id) const;

  /// Of all objects.
  llvm::SmallVector<EntryPoint, 1> entryPoints;
  /// Sorted by id.
  llvm::SmallVector<Symbol, 0> imports;
  /// The pointer types that a structure may name before they are defined.
  llvm::SmallVector<Id, 0> forwardPointers;
  /// The strings that say what the arguments of kernels are.
  llvm::SmallVector<llvm::StringRef, 0> argumentStrings;
  llvm::SmallVector<Instruction, 4> executionModes;
  /// The specialization constants that are lengths of arrays.
  llvm::SmallVector<Id, 0> specLengths;
  /// The variables that have a binding.
  llvm::SmallVector<Id> resources;
  /// OpenGL's uniforms outside blocks, but for images and samplers.
  llvm::SmallVector<Id, 0> looseUniforms;
  /// The constant that is decorated as the workgroup size.
  Id workgroupSize = 0;
  bool hasInvariants = false;
  bool isOpenGl = false;
  bool isOpenCl = false;
  bool hasWidePointers = false;

private:
  struct IdInfo {
    uint32_t definition = 0, name = 0, decorations = 0, memberDecorations = 0;
  };

  Binary() = default;
  /// Takes one module off the front of `bytes`, and its ids off `spareIds`.
  static std::optional<Binary> parseObject(llvm::StringRef &bytes, uint32_t &spareIds,
                                           mlir::Location loc);
  void link(Binary object);
  bool checkExports(mlir::Location loc);
  const IdInfo &getInfo(Id id) const { return ids[id < ids.size() ? id : 0]; }
  Instruction at(size_t offset) const {
    if (!offset || offset >= words.size())
      return {};
    return {llvm::ArrayRef(&words[offset], words[offset] >> spv::WordCountShift)};
  }
  template <typename Visit>
  void forEachFrom(uint32_t index, Visit visit) const {
    for (; index; index = decorations[index].next)
      visit(decorations[index]);
  }
  /// These give what is wrong, or null.
  const char *index(Instruction instruction, Id &function);
  const char *decorate(Id id, Decoration decoration);

  std::vector<uint32_t> words;
  std::vector<IdInfo> ids;
  std::vector<Decoration> decorations;
  llvm::SmallVector<uint32_t, 8> functionStarts;
  /// Pairs of caller and callee, sorted by caller.
  std::vector<std::pair<uint32_t, Id>> calls;
  /// Of all objects, with their kernels, and sorted by name.
  llvm::SmallVector<Symbol, 0> exports;
  std::vector<Binary> linked;
  bool isLinkable = false;
};

/// Reports that a module breaks the rules of SPIR-V.
void emitInvalid(mlir::Location loc, const llvm::Twine &problem);

/// The name of the stage in messages and tables.
llvm::StringRef getStageName(spv::ExecutionModel model);

} // namespace tepui::spirv

#endif
