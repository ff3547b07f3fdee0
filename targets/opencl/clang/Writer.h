// The state of writing an LLVM module as Kernel SPIR-V. Each group of methods has its own file.
//
// LLVM's own SPIR-V back end takes longer than all of clang, and stops the process on what it
// cannot do. Most of its work is to guess the pointee types that LLVM no longer has. Here a pointer
// has the type that its maker names, or else points to bytes, and is cast where it is used.

#ifndef TEPUI_TARGETS_OPENCL_CLANG_WRITER_H
#define TEPUI_TARGETS_OPENCL_CLANG_WRITER_H

#include "tepui/targets/opencl/clang/Steps.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#define SPV_ENABLE_UTILITY_CODE
#include "spirv/unified1/spirv.hpp11"

#include <map>
#include <set>

namespace tepui::opencl {

using llvm::ArrayRef;
using llvm::CallInst;
using llvm::StringRef;
using llvm::Type;
using llvm::Value;
using spv::Op;
using Id = uint32_t;

/// By address space.
inline constexpr spv::StorageClass kStorageClasses[] = {
    spv::StorageClass::Function, spv::StorageClass::CrossWorkgroup,
    spv::StorageClass::UniformConstant, spv::StorageClass::Workgroup, spv::StorageClass::Generic};

/// An id, a literal or an enumerator.
struct Word {
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
  Word(T value) : value(uint32_t(value)) {}
  uint32_t value;
};
using Words = llvm::SmallVector<Word, 8>;

inline std::optional<uint64_t> getKnown(Value *value) {
  auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant ? std::optional(constant->getZExtValue()) : std::nullopt;
}

/// A call of one of OpenCL C's built-in functions.
struct Builtin {
  CallInst &call;
  /// Without its mangling.
  StringRef name;
  /// The type of the first parameter, or of what it points to, if that is a number.
  Type *element = nullptr;
  bool isSigned = false;

  Value *operator[](unsigned index) const { return call.getArgOperand(index); }
  unsigned size() const { return call.arg_size(); }
  Type *getType() const { return call.getType(); }
};

/// The first error is kept, and writing goes on to no purpose, so callers need not check.
class Writer {
public:
  Writer(llvm::Module &module, llvm::raw_ostream &log);
  std::vector<uint32_t> write();

private:
  /// In the order of a module.
  enum Section { Preamble, Entries, Modes, Strings, Names, Decorations, Globals, Imports, Code };

  // WriteModule.cpp
  void unsupported(const llvm::Twine &feature);
  void append(Section section, Op op, ArrayRef<Word> operands);
  static Words withText(Words words, StringRef text, ArrayRef<Word> rest = {});
  void decorate(Id target, spv::Decoration kind, ArrayRef<Word> operands = {});
  /// A type or, with `type`, a constant. Equal ones are made once.
  Id declare(Op op, ArrayRef<Word> operands, Id type = 0);
  Id getType(Type *type);
  Id readType(Type *type);
  Id getPointerType(Type *pointee, unsigned addressSpace);
  Id getConstant(llvm::Constant *constant);
  Id getWord(uint32_t value);
  Id getString(StringRef text);
  Id getSystemVariable(spv::BuiltIn kind, Type *type);
  void writeSymbol(llvm::GlobalValue &symbol);
  void writeVariable(llvm::GlobalVariable &variable);
  void writeEntryPoint(llvm::Function &kernel);
  void writeFunction(llvm::Function &function);

  // WriteInstructions.cpp
  /// What a pointer's own SPIR-V type points to.
  Type *getPointee(Value *pointer);
  /// With its own type. The id of an instruction is known before it is written.
  Id getId(Value *value);
  Id getPointer(Value *pointer, Type *pointee);
  /// With the type that `getType` gives, in which a pointer points to bytes.
  Id get(Value *value);
  Words get(llvm::iterator_range<llvm::Use *> values);
  Id emit(Op op, Id type, ArrayRef<Word> operands);
  Id emit(Op op, Type *type, ArrayRef<Word> operands) { return emit(op, getType(type), operands); }
  /// 1 or `bits` where a boolean is true, else 0.
  Id fromBoolean(Id boolean, Type *type, int64_t bits = 1);
  void writeBlock(llvm::BasicBlock &block);
  void writeLine(llvm::Instruction &instruction);
  Id writeInstruction(llvm::Instruction &instruction);
  Id writeCast(llvm::CastInst &cast);
  Id writeComparison(llvm::CmpInst &comparison);
  Id writePhi(llvm::PHINode &phi);
  void writeTerminator(llvm::Instruction &terminator);
  Id writeCall(CallInst &call);
  Id writeIntrinsic(CallInst &call);

  // WriteBuiltins.cpp. Each gives nothing if the name is not of its kind, and 0 for `void`.
  using Result = std::optional<Id>;
  Id emitExtended(Type *type, uint32_t instruction, ArrayRef<Word> operands);
  Result writeBuiltin(CallInst &call);
  Result writeMath(const Builtin &builtin);
  Result writeRelational(const Builtin &builtin);
  Result writeConversion(const Builtin &builtin);
  Result writeVectorAccess(const Builtin &builtin);
  Result writeWorkItem(const Builtin &builtin);
  Result writeImage(const Builtin &builtin);
  Result writeImageQuery(const Builtin &builtin);
  Result writeUnmangled(const Builtin &builtin);

  // WriteSynchronization.cpp, likewise
  Result writeSynchronization(const Builtin &builtin);
  Result writeCollective(const Builtin &builtin);
  Result writeAtomic(const Builtin &builtin);

  llvm::Module &module;
  llvm::raw_ostream &log;
  Type *i1, *i8, *i32, *i64;
  std::vector<uint32_t> sections[Code + 1];
  std::set<spv::Capability> capabilities;
  Id bound = 1, extendedSet = 0;
  std::map<std::vector<uint32_t>, Id> declared;
  llvm::DenseMap<Type *, Id> types;
  llvm::DenseMap<std::pair<Type *, unsigned>, Id> pointerTypes;
  llvm::DenseMap<Value *, Id> ids;
  llvm::StringMap<Id> strings;
  std::map<spv::BuiltIn, Id> systemVariables;
  /// Every variable of the module, which an entry point must list.
  Words interface;
  /// The pointers that a block casts for the phis of its successors.
  llvm::DenseMap<std::pair<llvm::BasicBlock *, Value *>, Id> phiCasts;
  llvm::Instruction *current = nullptr;
  /// Where the last instruction that was appended to the code starts, if it has a result.
  size_t lastResult = 0;
  const llvm::DILocation *line = nullptr;
  bool failed = false;
};

} // namespace tepui::opencl

#endif
