// Maps nir values to sources, and builds instructions that the hardware can encode.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/dialects/r600/Model.h"
#include "tepui/transforms/nir/Walk.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;

namespace tepui::r600 {

const Chip *getTarget(nir::ShaderOp shader) {
  StringRef name = getChipName(shader);
  const Chip *chip = findChip(name);
  if (!chip)
    emitError(shader.getLoc(), "there is no chip called '") << name << "'";
  else if (shader.getStage() == nir::Stage::Kernel)
    emitError(shader.getLoc(), "a kernel needs cl-lower{pool} first");
  else
    return chip;
  return nullptr;
}

static ShaderOp createShader(nir::ShaderOp source, const Chip &chip) {
  OpBuilder builder(source);
  ShaderInfo info;
  info.metadata.chip = chip.name.str();
  info.metadata.entryPoint = source.getEntry().str();
  info.metadata.stage = ShaderStage(source.getStage());
  auto shader = ShaderOp::create(builder, source.getLoc(), info);
  shader.getBodyRegion().emplaceBlock();
  return shader;
}

Emitter::Emitter(nir::ShaderOp source, const Chip &chip)
    : source(source), chip(chip), shader(createShader(source, chip)),
      metadata(shader.getMetadata()), builder(shader.getBodyRegion()), loc(source.getLoc()),
      word(builder.getI32Type()), state(builder.getNoneType()), aluName(getName<AluOp>()) {
  size_t ops = nir::countFirstOps(*source.getBody());
  firstArgs.reserve(ops);
  args.reserve(2 * ops);
  requireFeatures(*this);
}

Arg Emitter::get(Value value, unsigned component) const {
  if (std::optional<uint64_t> bits = nir::getConstant(value))
    return Arg::literal(value.getType().isInteger(1) ? -uint32_t(*bits) : *bits);
  // What is undefined, or has been reported, is zero.
  auto found = firstArgs.find(value);
  return found == firstArgs.end()
             ? Arg::literal(0)
             : args[found->second + (isa<VectorType>(value.getType()) ? component : 0)];
}

Args Emitter::getAll(ValueRange values) const {
  Args all;
  for (Value value : values)
    for (unsigned i = 0; i < nir::getNumComponents(value.getType()); ++i)
      all.push_back(get(value, i));
  return all;
}

void Emitter::set(Value value, ArrayRef<Arg> components) {
  firstArgs[value] = args.size();
  llvm::append_range(args, components.take_front(nir::getNumComponents(value.getType())));
}

void Emitter::setAll(ValueRange values, ValueRange words) {
  size_t first = args.size();
  llvm::append_range(args, words);
  for (Value value : values)
    firstArgs[value] = std::exchange(first, first + nir::getNumComponents(value.getType()));
}

Value Emitter::toRegister(const Arg &arg) {
  return arg.value && !arg.isModified() ? arg.value : alu(AluOpcode::MOV, arg).value;
}

Operation *Emitter::create(OperationName name, Instruction instruction, TypeRange types,
                           ArrayRef<Arg> given, ValueRange with) {
  Args sources(given);
  instruction.exact |= isExact && name == aluName;
  ConstantPorts ports;
  for (Arg &arg : sources) {
    if (name != aluName) {
      if (fitsVector(name, instruction, arg))
        continue;
      // An export may name one channel several times.
      const Arg *same = llvm::find_if(given, [&](const Arg &one) {
        return one.value == arg.value && !std::memcmp(&one, &arg, sizeof(Source));
      });
      const Arg &earlier = sources[same - given.begin()];
      arg = toRegister(name.getTypeID() == TypeID::get<ExportOp>() ? earlier : arg);
      continue;
    }
    // -1.0 and -0.5 are inline constants with a sign.
    if ((arg.is(kSignBit | kFloatOneBits) || arg.is(kSignBit | kInlineConstants[4])) &&
        getInfo(instruction.getAlu()).is(AluInfo::FloatIn))
      arg.bits ^= kSignBit, arg.negate = true;
    // The clause may have no lock left for a constant, and must not end while state is in use.
    bool needsLock = arg.kind == Source::Constant && !with.empty();
    if (needsLock || !canModify(instruction.getAlu(), arg) || !ports.add(arg)) {
      OpBuilder::InsertionGuard guard(builder);
      if (!with.empty())
        builder.setInsertionPoint(with[0].getDefiningOp());
      arg = toRegister(arg);
    }
  }
  auto operands = bindArgs(instruction, sources, with);
  return builder.insert(
      Operation::create(loc, name, types, operands, NamedAttrList(), &instruction, {}, 0));
}

void Emitter::lacks(const Twine &feature) {
  if (!std::exchange(hasFailed, true))
    emitError(loc) << chip.name << " has no " << feature;
}

void Emitter::isUnsupported(const Twine &feature) {
  if (!std::exchange(hasFailed, true))
    emitError(loc) << feature << " not supported for " << chip.name;
}

} // namespace tepui::r600
