// The state of reading one entry point. Each group of methods has a file of its own.

#ifndef TEPUI_TARGETS_SPIRV_READER_H
#define TEPUI_TARGETS_SPIRV_READER_H

#include "tepui/targets/spirv/Import.h"
#include "tepui/targets/spirv/Locals.h"
#include "tepui/transforms/nir/Builder.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Allocator.h"

#include <map>
#include <thread>

namespace tepui::spirv {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::SmallVectorImpl;
using mlir::Type;
using mlir::Value;

/// A composite value is the list of its leaves: scalars, vectors, columns, pointers and handles.
using Leaves = SmallVector<Value, 8>;

struct TypeInfo {
  Op op = Op::OpNop;
  /// As it is in memory. Null for void.
  Type type;
  /// The members of a structure, or the one type that an array, matrix, vector or pointer has.
  ArrayRef<const TypeInfo *> elements;
  /// The types of its leaves. A sampled image has two.
  ArrayRef<Type> leaves;
  Id id = 0;
  uint32_t depth = 0;
  /// Too large for a list of leaves, or of unknown length: a value is a pointer to a copy.
  bool inMemory = false;
  bool isSigned = false;
  /// Whether a member, at any depth, is coherent or volatile.
  nir::VarFlags memberFlags = nir::VarFlags::None;
  /// Whether it is or holds a run-time array, and whether an array whose length is specialized.
  bool isUnsized = false, hasSpecLength = false;
  /// Whether it holds only numbers, with every offset and stride given and aligned.
  bool hasLayout = false;
  /// In bytes. Only a kernel's types have a size.
  uint32_t size = 0, align = 1;
  /// How many types a walk through all its members and elements meets.
  uint32_t weight = 1;

  const TypeInfo &getElement(uint32_t index) const {
    return *elements[op == Op::OpTypeStruct ? index : 0];
  }
};

inline const TypeInfo &stripArrays(const TypeInfo &type) {
  bool isArray = type.op == Op::OpTypeArray || type.op == Op::OpTypeRuntimeArray;
  return isArray ? stripArrays(*type.elements[0]) : type;
}

/// Sets of stages, with a bit for each execution model.
inline constexpr unsigned kVertex = 1, kTessControl = 2, kTessEval = 4, kGeometry = 8,
                          kFragment = 16, kWorkgroups = 32 | 64,
                          kTessellation = kTessControl | kTessEval;

/// An access chain, which becomes an op only where it is used. So does a kernel's cast: until then
/// the pointer keeps its pointee and mode, whatever its SPIR-V type says.
struct Pointer {
  /// Null for a system value or a block of inputs or outputs, which `variable` then names.
  Value base;
  Id variable = 0;
  ArrayRef<Value> indices;
  /// With the layout of matrices, which the SPIR-V type lacks.
  Type pointee;
  nir::Mode mode = nir::Mode::Function;
  nir::Access access = nir::Access::None;
  /// 0 for that of the scalar type.
  uint32_t align = 0;
};

/// What an id stands for. A texel pointer has the image, coordinate and any sample as its leaves.
struct Object {
  const TypeInfo *type = nullptr;
  ArrayRef<Value> leaves;
  const Pointer *pointer = nullptr;
};

class Reader;

/// What the readers of a kernel's objects share.
struct Program {
  const Binary &binary;
  Builtins *builtins;
  /// Whether the kernel is read without its code.
  bool isSignature = false;
  bool namesInstructions = false;
  SmallVector<std::unique_ptr<Reader>, 1> readers;
  /// The functions and tables that have been copied from `builtins`, by name.
  llvm::StringMap<mlir::Operation *> copies;
  /// The local memory through which work-items exchange values, by their type.
  llvm::DenseMap<Type, Value> exchanges{};
  uint64_t size = 0;
};

/// The first error is kept, and reading stops after the instruction that raised it. Until then
/// every accessor gives something of the type that was asked for, so callers need not check.
class Reader : mlir::OpBuilder::Listener {
public:
  Reader(const Binary &binary, const EntryPoint &entry, nir::ShaderOp shader, Program *program,
         bool namesInstructions);
  mlir::LogicalResult read();
  /// Reads a kernel's function, after all that it calls in any object. Null after an error.
  static nir::FuncOp readProgram(Program &program, const EntryPoint &entry, nir::ShaderOp shader);
  /// Has the shader call that function with its arguments.
  mlir::LogicalResult callKernel(nir::FuncOp function);

private:
  friend class FunctionReader;

  // Errors.cpp
  mlir::Location getLine();
  void fail(const llvm::Twine &message);
  void invalid(const llvm::Twine &problem);
  void unsupported(const llvm::Twine &feature);
  bool check(bool condition, const char *problem) {
    if (LLVM_UNLIKELY(!condition))
      invalid(problem);
    return condition;
  }
  /// Has the dialect check its own rules, so that they are written once. That is too slow for
  /// arithmetic, loads and stores.
  bool obeys(llvm::function_ref<mlir::LogicalResult()> verifier);
  template <typename Op, typename = decltype(Op().getOperation())>
  bool obeys(Op op) {
    return obeys([&] { return op.verify(); });
  }
  template <typename Op, typename... Args>
  Op makeChecked(Args &&...args) {
    Op op = Op::create(rewriter, b.loc, std::forward<Args>(args)...);
    obeys(op);
    return op;
  }
  mlir::LogicalResult overhear(mlir::Diagnostic &diagnostic);
  /// What follows, messages and ops, is about `in`.
  Instruction enter(Instruction in) {
    current = in;
    if (LLVM_UNLIKELY(namesInstructions))
      nameInstruction();
    return in;
  }
  void nameInstruction();

  // Rules.cpp
  bool requireStage(unsigned stages, const char *what = "is an instruction");
  void checkStorage(Instruction variable, const TypeInfo &type, nir::Mode mode);
  void checkVariable(nir::VarOp var);
  void checkVarying(nir::VarOp var);
  /// Without a kind, it is whether the fragment is a helper.
  void checkSystemValue(std::optional<nir::SystemValue> kind);

  // Reader.cpp
  /// Counts what has been made, in scalars of an initial value, and fails past the limit. One
  /// instruction may stand for thousands of ops or leaves.
  void spend(uint64_t scalars);
  void notifyOperationInserted(mlir::Operation *op, mlir::OpBuilder::InsertPoint) override;
  void readExecutionMode(Instruction in);
  void readGroupSize(ArrayRef<Value> size);
  /// A function or variable, with the reader of the object that defines it.
  using Definition = std::pair<Reader *, Id>;
  void begin();
  mlir::LogicalResult readFunctions();
  SmallVector<Definition> sortFunctions();
  void readFunction(Id id);
  /// `id`, if it is a block of the function that is being read; else 0, after an error.
  Id getLabel(Id id);
  void readCall(Instruction in);
  void readReturn(Instruction in);
  void readInstruction(Instruction in);
  void readExtended(Instruction in);
  void setLine(Id file, uint32_t line, uint32_t column);
  template <typename T>
  ArrayRef<T> keep(ArrayRef<T> items) {
    return items.copy(allocator);
  }

  // Types.cpp
  const TypeInfo &getType(Id id);
  Type getNumericType(Id id);
  /// The type of the components, which must be integers.
  Type getIntegerType(Id id);
  void readType(Instruction in, TypeInfo &info);
  void readStruct(Instruction in, TypeInfo &info);
  Type readImage(Instruction in);
  void summarize(TypeInfo &info);
  void findLeaves(TypeInfo &info);
  void layOut(TypeInfo &info);
  const TypeInfo &getPointee(const TypeInfo &pointer);
  nir::Mode getMode(spv::StorageClass storage, const TypeInfo &pointee);

  // Values.cpp
  const Object &getObject(Id id);
  Leaves getLeaves(Id id, const TypeInfo *expected = nullptr);
  /// A scalar or vector, of this type if one is given.
  Value getValue(Id id, Type expected = {});
  /// Of any width, with `count` components unless that is 0.
  Value getFloats(Id id, unsigned count = 0) { return getNumbers(id, count, true); }
  Value getInts(Id id, unsigned count = 0) { return getNumbers(id, count, false); }
  Value getNumbers(Id id, unsigned count, bool isFloat);
  /// Integers converted to 32 bits.
  Value getWords(Id id, unsigned count = 1, bool isSigned = false);
  /// The value of an integer constant that cannot be specialized.
  uint32_t getLiteral(Id id);
  /// What `build` makes for the value of a constant. If that may be specialized, it is made for
  /// each of `choices`, in branches that specialization folds.
  Value choose(Id constant, ArrayRef<uint32_t> choices, Type type,
               llvm::function_ref<Value(uint32_t)> build);
  /// Defines the result of `in`.
  void define(Instruction in, ArrayRef<Value> leaves);
  void readGlobal(Instruction in);
  bool readConstant(Instruction in);
  bool flattenConstant(Id id, const TypeInfo &type, SmallVectorImpl<int64_t> &bits);
  bool readComposite(Instruction in);
  Leaves construct(const TypeInfo &type, ArrayRef<Id> parts);
  Leaves extractOrInsert(Id composite, ArrayRef<uint32_t> path, Id inserted);
  /// `value`, where the insertion point can see it.
  Value use(Value value) {
    return value.getParentBlock() == rewriter.getInsertionBlock() ? value : useFromOutside(value);
  }
  Value useFromOutside(Value value);
  Value createLocal(Type type);
  void markNonUniform(Id id);
  /// Calls `visit` with each phi of the block `to`, and its value on the way from the block `from`.
  void forEachPhi(Id from, Id to, llvm::function_ref<void(Instruction, ArrayRef<Value>)> visit);

  // Variables.cpp
  struct Qualifiers;
  /// A variable or a system value. With neither, it is whether the fragment is a helper.
  struct Root {
    Value var;
    std::optional<nir::SystemValue> systemValue;
  };
  void readVariable(Instruction in);
  void initialize(Instruction in, const Pointer &pointer);
  Root getRoot(Id variable, uint32_t member);
  Root createRoot(Id variable, Qualifiers qualifiers, const TypeInfo &info, Type type,
                  nir::Mode mode);
  bool isPerVertex(const Qualifiers &qualifiers, nir::Mode mode);
  bool isAliased(Id variable);
  uint32_t countLocations(const TypeInfo &type);
  void declareInterface();
  void declareLooseUniforms();

  // Memory.cpp
  bool readMemory(Instruction in);
  Pointer getPointer(Id id);
  Pointer pointTo(Value pointer);
  void definePointer(Instruction in, const Pointer &pointer);
  void readAccessChain(Instruction in, bool stepsFirst);
  Pointer select(Pointer pointer, ArrayRef<Value> indices);
  /// The nir pointer; or, for a system value, null and the value.
  Value materialize(const Pointer &pointer, Value *systemValue = nullptr);
  std::optional<Locals::Place> getLocal(const Pointer &pointer);
  void forEachLeaf(const Pointer &pointer, llvm::function_ref<void(const Pointer &)> visit);
  Leaves load(const Pointer &pointer, const TypeInfo &type);
  void store(const Pointer &pointer, const TypeInfo &type, ArrayRef<Value> leaves);
  Pointer withAccess(Pointer pointer, ArrayRef<uint32_t> words);
  void readAtomic(Instruction in, nir::Atomic kind);
  void emitBarrier(nir::Scope execution, Id scope, uint32_t semantics);
  nir::Scope getScope(Id id);

  // Arithmetic.cpp
  bool readArithmetic(Instruction in);
  /// An op on these ids, once they are found to fit its signature.
  Value applyChecked(nir::Alu opcode, ArrayRef<Id> ids, bool swaps = false);
  Value readFormula(Instruction in);
  Value readConversion(Instruction in, nir::Alu opcode);
  Value readBitcast(Type type, Value source);
  Value readDotProduct(Instruction in);
  bool readAggregate(Instruction in);
  Leaves getColumns(Id id);
  Value combineColumns(ArrayRef<Value> columns, Value weights);

  // Glsl.cpp
  void readGlsl(Instruction in);
  Value readGlslFormula(Instruction in);

  // Images.cpp
  bool readImageOp(Instruction in);
  void readTex(Instruction in, nir::Tex kind, unsigned traits);
  void readImageQuery(Instruction in, nir::Tex kind);
  void readStorageImage(Instruction in);
  void readTexelPointer(Instruction in);
  nir::Access readImageOperands(Instruction in, size_t at, nir::TexArgs &args);
  /// Null after an error.
  Value getImage(Id id, Value *sampler = nullptr);
  Value getCoord(Id id, unsigned count, bool isFloat);
  Value getTexelCoord(Id id, Value image);
  SmallVector<Type, 2> getTexelTypes(Instruction in, unsigned count, bool isSparse);
  void defineTexel(Instruction in, mlir::ValueRange results);

  // Subgroups.cpp
  bool readSubgroup(Instruction in);
  Value readSubgroupValue(Instruction in);

  // Graph.cpp
  void readGraph(Instruction first);
  void checkDominance();

  // Kernel.cpp
  Definition resolve(Id id);
  void failUndefined(Id id);
  void readKernelMode(Instruction in);
  Value copyByValue(Instruction parameter, Value pointer);
  Value readArgument(Instruction parameter, mlir::BlockArgument inner);
  Value readWorkItem(nir::SystemValue kind, const Pointer &pointer);
  /// What only kernels have, and what they have otherwise than shaders.
  bool readKernelInstruction(Instruction in);
  Value readKernelConversion(Instruction in);
  Value readClassification(Instruction in);
  bool readMangledBuiltin(Instruction in);

  // KernelMemory.cpp
  Value castPointer(Value pointer, Type type);
  Pointer withPointee(Pointer pointer, Type pointee);
  Value getAddress(Id pointer);
  bool readKernelMemory(Instruction in);
  void readPointerCast(Instruction in);
  void readAsyncCopy(Instruction in);
  void readVectorAccess(Instruction in);
  void readPrintf(Instruction in);

  // KernelGroups.cpp
  Value readGroupFunction(Instruction in);
  Value getExchange(Type type);

  // KernelImages.cpp
  bool readKernelImageOp(Instruction in);
  void readKernelTexel(Instruction in);
  Value getImageView(Id id, Type texel, uint32_t operands, Value *sampler = nullptr);

  // OpenCl.cpp
  void readOpenCl(Instruction in, bool isFast);
  Value readIntegerFunction(Instruction in);
  Value readFloatFunction(Instruction in, uint32_t instruction);
  Value readShuffle(Instruction in);

  // OpenClLibrary.cpp
  Value readLibraryFunction(Instruction in, uint32_t instruction);
  Value readRemainder(Instruction in);
  Value getGamma(Value x);
  /// The result, and then what the function writes through its last parameter if `writes`.
  Leaves callLibrary(llvm::StringRef name, ArrayRef<Value> args, Type writes = {});

  const Binary &binary;
  const EntryPoint &entry;
  /// Null unless this is a kernel.
  Program *program;
  /// Added to ids, it keeps the names of the objects' functions apart.
  size_t firstId = 0;
  nir::ShaderOp shader;
  mlir::IRRewriter rewriter;
  nir::ConstantPool constants;
  nir::Builder b;
  llvm::BumpPtrAllocator allocator;

  /// For each id. Cleared memory costs nothing until it is used, and the bound may be far too high.
  std::unique_ptr<Object[], llvm::FreeDeleter> objects;
  llvm::DenseMap<std::pair<Id, uint32_t>, Root> roots;
  llvm::DenseMap<Id, nir::FuncOp> functions;
  /// How many variables have each set and binding.
  std::map<std::pair<std::optional<uint32_t>, std::optional<uint32_t>>, unsigned> bindingUsers;
  /// Variables and specialization constants go before this op.
  mlir::Operation *globalsEnd = nullptr;
  /// The blocks around the insertion point, the shader's body first.
  SmallVector<mlir::Block *, 16> openBlocks;
  mlir::Block *functionBody = nullptr;
  /// The variables that carry values out of the regions that define them.
  llvm::DenseMap<Value, Value> spills;
  Locals locals{b};
  /// For each block, where among a phi's operands the last search ended.
  llvm::DenseMap<Id, size_t> phiHints;
  /// Whether every float operation is exact.
  bool isExact = false;
  /// Whether conversions to halves must round to the nearest.
  bool roundsHalves = false;
  unsigned globalDepth = 0;
  uint64_t ownSize = 0, &size = program ? program->size : ownSize;
  /// In a graph: each use in another block than the definition's.
  struct DistantUse {
    mlir::Block *definition, *use;
    Instruction user;
  };
  SmallVector<DistantUse, 0> distantUses;
  size_t functionNumber = 0;

  Instruction current;
  bool namesInstructions;
  /// The location of what has no source line.
  mlir::Location noLine;
  bool failed = false, isVerifying = false;
  std::string brokenRule;
  std::thread::id thread = std::this_thread::get_id();
  mlir::ScopedDiagnosticHandler handler;
};

/// The flag for an `FPRoundingMode`.
inline nir::AluFlags getRounding(uint32_t mode) {
  constexpr nir::AluFlags kFlags[] = {nir::AluFlags::None, nir::AluFlags::Rtz, nir::AluFlags::Rtp,
                                      nir::AluFlags::Rtn};
  return kFlags[mode & 3];
}

/// The integers with the same bits.
inline Value toBits(nir::Builder &b, Value value) {
  nir::Shape shape = nir::getShape(value.getType());
  return b.as(nir::getVectorType(b.getInt(shape.width), shape.count), value);
}

/// Whether `selector` is one of `labels`, or `earlier` holds.
Value isAnyOf(nir::Builder &b, Value selector, ArrayRef<int64_t> labels, Value earlier = {});
Value countWorkItems(nir::Builder &b);
/// `x` with the sign of `y`.
Value copySign(nir::Builder &b, Value x, Value y);

inline bool endsBlock(Op op) {
  return (op >= Op::OpLabel && op <= Op::OpUnreachable) || op == Op::OpTerminateInvocation ||
         op == Op::OpFunctionEnd;
}

/// Reads the blocks of a function, from `label`, as structured control flow.
void readBody(Reader &reader, Instruction label);

} // namespace tepui::spirv

#endif
