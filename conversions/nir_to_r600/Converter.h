// Selects instructions: one walk over a lowered `nir.shader` builds its `r600.shader`.

#ifndef TEPUI_CONVERSIONS_NIR_TO_R600_CONVERTER_H
#define TEPUI_CONVERSIONS_NIR_TO_R600_CONVERTER_H

#include "tepui/dialects/nir/Ops.h"
#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/r600/Stages.h"

#include <map>

namespace tepui::r600 {

/// The chip that the shader or its module names. Reports what we cannot compile for, or compile.
const Chip *getTarget(nir::ShaderOp shader);

/// Holds what each component of a nir value has become: a source, which need not be a register.
/// So constants, uniforms, swizzles and signs cost no instruction. A boolean is 0 or all ones.
class Emitter {
public:
  Emitter(nir::ShaderOp source, const Chip &chip);

  Arg get(mlir::Value value, unsigned component = 0) const;
  Args getAll(mlir::ValueRange values) const;
  /// Takes the value's components from the front of `args`.
  void set(mlir::Value value, llvm::ArrayRef<Arg> args);
  void setAll(mlir::ValueRange values, mlir::ValueRange words);

  /// Moves into registers the sources that the instruction cannot take.
  template <typename Op>
  Op create(Instruction instruction, mlir::TypeRange types, llvm::ArrayRef<Arg> args,
            mlir::ValueRange with = {}) {
    return llvm::cast<Op>(create(getName<Op>(), instruction, types, args, with));
  }
  mlir::Operation *create(mlir::OperationName name, Instruction instruction, mlir::TypeRange types,
                          llvm::ArrayRef<Arg> args, mlir::ValueRange with = {});
  Arg alu(Instruction instruction, llvm::ArrayRef<Arg> args) {
    return create(aluName, instruction, word, args)->getResult(0);
  }
  mlir::Value toRegister(const Arg &arg);
  llvm::SmallVector<mlir::Type> getWords(unsigned count) const {
    return llvm::SmallVector<mlir::Type>(count, word);
  }

  /// Reports, unless something has been, that the chip lacks the feature, or that we do.
  void lacks(const llvm::Twine &feature);
  void isUnsupported(const llvm::Twine &feature);

  nir::ShaderOp source;
  const Chip &chip;
  ShaderOp shader;
  Metadata &metadata;
  mlir::OpBuilder builder;
  mlir::Location loc;
  mlir::Type word, state;
  bool hasFailed = false;
  /// For the float instructions that are built.
  bool isExact = false;

private:
  template <typename Op>
  mlir::OperationName getName() {
    return *mlir::RegisteredOperationName::lookup(mlir::TypeID::get<Op>(), source.getContext());
  }

  mlir::OperationName aluName;
  llvm::DenseMap<mlir::Value, uint32_t> firstArgs;
  std::vector<Arg> args;
};

/// A comparison that decides a branch, a kill or a select.
struct Condition {
  /// The instruction that gives all ones where it holds.
  AluOpcode opcode;
  Arg left, right;

  Condition(Emitter &emitter, mlir::Value condition);
  Condition(AluOpcode opcode, Arg left, Arg right) : opcode(opcode), left(left), right(right) {}
  /// Fails for an order of floats, which a NaN keeps from having an opposite.
  bool invert();
  mlir::Value emitPredicate(Emitter &emitter) const;
  void emitKill(Emitter &emitter) const;
};

/// Reports the first thing that the shader needs of a later generation than its chip's.
void requireFeatures(Emitter &emitter);

/// Whether the opcode needs no lowering on 32-bit scalars.
bool isNativeArithmetic(nir::Alu opcode, Generation generation);
void convertArithmetic(Emitter &emitter, nir::AluOp op);

/// Gives slots to the buffers, images and samplers that the shader uses.
class Resources {
public:
  Resources(Emitter &emitter, const Options &options);

  /// Turns a descriptor into fields of the instruction, and loads an index register if need be.
  void bind(Instruction &instruction, mlir::Value descriptor, bool isRat);
  /// The first of `args` is the index from the counter that the instruction names.
  void bindCounter(Instruction &instruction, Args &args);
  Arg readUniform(mlir::Value descriptor, uint32_t offset);
  /// `image` is for the number of cubes.
  Arg readDriverConstant(DriverConstant::Kind kind, unsigned component = 0, mlir::Value image = {});

private:
  void assignSlots(unsigned targets);
  void loadIndex(Instruction &instruction, unsigned which, const Arg &index);
  std::pair<const Binding &, std::optional<uint32_t>> find(mlir::Value descriptor);

  Emitter &emitter;
  /// By variable and whether it is its sampler: an index into the bindings.
  llvm::SmallDenseMap<std::pair<mlir::Operation *, unsigned>, unsigned, 8> bindings;
  uint32_t nextDriverConstant = 128;
};

/// Inputs and system values.
class Interface {
public:
  Interface(Emitter &emitter, Resources &resources, const Options &options)
      : emitter(emitter), resources(resources), options(options) {}

  void load(nir::LoadIoOp op);
  void load(nir::SystemValueOp op);
  void load(nir::IsHelperOp op);
  void load(InputOp op);
  Arg getSystemValue(nir::SystemValue kind, unsigned component);
  /// Gives the inputs their registers.
  void placeInputs();

private:
  /// What the hardware loads into registers, in their order. A pair or an attribute adds its
  /// number.
  enum Preload : uint32_t { kIds = 0, kPairs = 2, kFragCoord = 8, kFace, kSample, kAttributes };

  Arg getPreloaded(uint32_t preload, unsigned channel);
  Arg getPrimitiveId();
  uint32_t getParameter(uint32_t semantic, bool isFlat);
  Arg getInterpolated(Varying wanted, unsigned channel);
  Arg loadFlat(uint32_t semantic, unsigned channel);
  std::array<Arg, 2> getBarycentrics(nir::LoadIoOp op);
  Arg interpolate(uint32_t semantic, unsigned channel, std::array<Arg, 2> pair);
  mlir::Operation *fetchSamplePosition(Arg sample);

  Emitter &emitter;
  Resources &resources;
  const Options &options;
  /// Each value stands in until the registers are known.
  std::map<uint32_t, std::array<mlir::Value, 4>> preloads;
  /// By parameter and half, and by the first of the pair.
  llvm::SmallDenseMap<std::pair<uint32_t, mlir::Value>, mlir::Operation *, 16> interpolations;
};

class Outputs {
public:
  Outputs(Emitter &emitter, const Options &options) : emitter(emitter), options(options) {}

  void store(nir::StoreIoOp op);
  void set(uint32_t semantic, unsigned channel, llvm::ArrayRef<Arg> args);
  void emitVertex(ControlOp op);
  /// Sends what has been stored to the next stage.
  void finish();

private:
  void storePixel(nir::StoreIoOp op, nir::VarOp var, llvm::ArrayRef<Arg> args);
  void emitExport(Instruction instruction, llvm::ArrayRef<Arg> vector);
  /// `place` counts vectors.
  void writeRing(const Item &item, unsigned stream, Arg place);
  void exportPixel();

  Emitter &emitter;
  const Options &options;
  /// By semantic, or by colour target. All were stored in `block`.
  Vectors vectors;
  mlir::Block *block = nullptr;
  /// The depth, the stencil reference and the sample mask.
  Vector extras;
  llvm::SmallVector<std::pair<Vector, mlir::Operation *>, 8> exported;
};

/// Reports an input or output that has none, and notes which distances it has.
uint32_t findSemantic(Emitter &emitter, nir::VarOp var, uint32_t slot);

/// The colour targets come before the RATs of a fragment shader.
unsigned countColorTargets(nir::ShaderOp shader, const Options &options);

/// Builds the `r600.shader` before `shader`.
mlir::LogicalResult convert(nir::ShaderOp shader);

} // namespace tepui::r600

#endif
