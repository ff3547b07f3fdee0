// The walk that converts a shader, and its control flow. The hardware has `if`, and a loop that
// `break` leaves; scopes, switches, `continue` and jumps of several levels are built from these.

#include "tepui/conversions/nir_to_r600/Converter.h"
#include "tepui/dialects/Limits.h"
#include "tepui/transforms/nir/ControlFlow.h"
#include "tepui/transforms/r600/Patterns.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

/// A switch with more cases is flat, so that it takes little of the stack.
constexpr unsigned kMaxNestedCases = 8;
/// Its predicate, its two yields, and the clause and group that it begins.
constexpr unsigned kOpsPerBranch = 5;
/// Each takes up to a kilobyte until registers are allocated.
constexpr Limit kMaxOps{600000, "operations for R600", limits::kSplit};
constexpr unsigned kMaxGroupSize = 1024;

unsigned countWords(ValueRange values) {
  return llvm::sum_of(llvm::map_range(values.getTypes(), nir::getNumComponents), 0u);
}

class Converter {
public:
  Converter(nir::ShaderOp shader, const Chip &chip, const Options &options)
      : e(shader, chip), options(options), resources(e, options), interface(e, resources, options),
        outputs(e, options) {}

  LogicalResult run(Metadata &&lowered) {
    describe();
    describeStage(std::move(lowered));
    convertBlock(*e.source.getBody());
    if (options.exportPrimitiveId && e.metadata.feedsRasterizer())
      outputs.set(kSemanticPrimitiveId, 0,
                  interface.getSystemValue(nir::SystemValue::PrimitiveId, 0));
    if (!e.hasFailed)
      outputs.finish(), interface.placeInputs();
    if (e.hasFailed)
      e.shader.erase();
    return failure(e.hasFailed);
  }

private:
  /// Where a jump goes: past a construct, or to the continue region of a loop.
  struct Target {
    const void *key;
    unsigned words;
  };
  /// A loop of the hardware. A jump further out breaks it with the number of its target, and is
  /// taken again after it.
  struct Loop {
    Target own;
    SmallVector<Target, 2> outer;
    /// With 0 for its own target, and else one more than the index into `outer`.
    SmallVector<std::pair<BreakOp, unsigned>, 4> breaks;
  };

  static Target getExit(Operation *construct) {
    return {construct, countWords(construct->getResults())};
  }
  static Target getContinue(nir::LoopOp loop) {
    return {loop.getContinue(), countWords(loop.getContinue()->getArguments())};
  }
  static Target getTarget(Operation *jump) {
    Operation *construct = nir::getLevel(jump, nir::getLevels(jump));
    return isa<nir::BreakOp>(jump) ? getExit(construct) : getContinue(cast<nir::LoopOp>(construct));
  }

  /// Whether some jump names it. Only loops and switches ask.
  bool isJumpedTo(Target target) {
    if (!targets)
      nir::walkTerminators(e.source.getBody(),
                           [&, &all = targets.emplace()](Operation *terminator, unsigned) {
                             if (nir::getLevels(terminator))
                               all.insert(getTarget(terminator).key);
                           });
    return targets->contains(target.key);
  }

  void describe() {
    nir::ShaderOp source = e.source;
    e.metadata.scratchBytes = source.getScratchSize();
    e.metadata.ldsBytes = source.getSharedSize();
    e.metadata.earlyFragmentTests = source.has(nir::ShaderFlags::EarlyFragmentTests);
    e.metadata.perSample = source.has(nir::ShaderFlags::SampleShading);
    if (auto arrays = source->getAttrOfType<IntegerAttr>(kArraysName))
      e.shader.getProperties().info.arrays = arrays.getInt();
    uint64_t invocations = 1;
    if (source.getGroupSize())
      for (auto [size, given] : llvm::zip(e.metadata.groupSize, *source.getGroupSize()))
        invocations = llvm::SaturatingMultiply<uint64_t>(invocations, size = given);
    if (invocations > kMaxGroupSize)
      e.lacks("groups of more than " + Twine(kMaxGroupSize) + " invocations");
    if (e.metadata.ldsBytes > kMaxLdsBytes)
      e.lacks("more than " + Twine(kMaxLdsBytes) + " bytes of shared memory");
    if (source.has(nir::ShaderFlags::DenormPreserve))
      e.lacks("subnormal floats");
    if (source.has(nir::ShaderFlags::PostDepthCoverage))
      e.lacks("post-depth coverage");
    if (source.has(nir::ShaderFlags::DerivativeQuads | nir::ShaderFlags::DerivativeLinear))
      e.lacks("derivatives in compute shaders");
  }

  /// Takes over what the lowerings have found.
  void describeStage(Metadata &&lowered) {
    Metadata &own = e.metadata;
    own.role = options.role;
    own.uniforms = std::move(lowered.uniforms), own.counters = std::move(lowered.counters);
    own.streamOutputs = std::move(lowered.streamOutputs);
    own.inputs = std::move(lowered.inputs), own.outputs = std::move(lowered.outputs);
    own.patch = std::move(lowered.patch);
    own.tessellation = lowered.tessellation, own.geometry = lowered.geometry;
    if (own.stage == ShaderStage::Vertex && !options.vertexLayout.empty())
      e.shader->setDiscardableAttr(kOptionsName, toAttribute(e.shader.getContext(), options));
    if ((own.stage == ShaderStage::Geometry) != (own.geometry && !own.outputs.empty()))
      return e.isUnsupported("a geometry shader that is not lowered is");
    if (e.chip.isEvergreenOrLater())
      return;
    if (own.role == Role::Local)
      e.lacks("tessellation");
    if (own.geometry && (own.geometry->invocations > 1 || own.outputs.size() > 1))
      e.lacks("geometry shaders with several invocations or streams");
    // The first generation hangs if a geometry shader ends without having emitted or cut.
    if (own.geometry && e.chip.generation == Generation::R600)
      e.create<ControlOp>(CfOpcode::CUT_VERTEX, {}, {});
  }

  //===-- Control flow ----------------------------------------------------------------------===//

  /// R600 code can be much larger than its source: a branch takes several ops, each word that a
  /// jump passes may need a copy, and all the breaks of a loop pass as many as the widest. False if
  /// the conversion has failed.
  bool grow(uint64_t ops) {
    if ((size += ops) > kMaxOps.value && !std::exchange(e.hasFailed, true))
      emitError(e.source.getLoc(), kMaxOps.explain("the shader"));
    return !e.hasFailed;
  }

  SmallVector<Value> toRegisters(ArrayRef<Arg> args) {
    grow(args.size());
    return llvm::map_to_vector(args, [&](const Arg &arg) { return e.toRegister(arg); });
  }

  void jump(Target target, ArrayRef<Arg> args) {
    Loop &loop = loops.back();
    auto *found = llvm::find_if(loop.outer, [&](Target one) { return one.key == target.key; });
    unsigned exit = target.key == loop.own.key ? 0 : found - loop.outer.begin() + 1;
    if (exit > loop.outer.size())
      loop.outer.push_back(target);
    loop.breaks.push_back({BreakOp::create(e.builder, e.loc, toRegisters(args)), exit});
  }

  /// What a region passes on where it ends, or nothing if it has jumped.
  using Outcome = std::optional<Args>;
  using Body = function_ref<Outcome()>;

  void fill(Block *block, Body body) {
    OpBuilder::InsertionGuard guard(e.builder);
    e.builder.setInsertionPointToStart(block);
    if (Outcome values = body())
      YieldOp::create(e.builder, e.loc, toRegisters(*values));
  }

  ValueRange emitIf(const Condition &condition, unsigned words, Body then, Body otherwise) {
    grow(kOpsPerBranch);
    Value predicate = condition.emitPredicate(e);
    auto op = IfOp::create(e.builder, e.loc, e.getWords(words), predicate, ArrayRef<int32_t>());
    fill(&op.getThenRegion().emplaceBlock(), then);
    fill(&op.getElseRegion().emplaceBlock(), otherwise);
    return op.getResults();
  }

  void emitIf(const Condition &condition, function_ref<void()> jump) {
    emitIf(condition, 0, [&] { return jump(), Outcome(); }, [] { return Args(); });
  }

  /// The results are those for its own target, the number of the exit, and those for others.
  ValueRange emitLoop(Target target, ArrayRef<Arg> inits, function_ref<Outcome(ValueRange)> body) {
    SmallVector<Value> operands = toRegisters(inits);
    auto block = std::make_unique<Block>();
    for (Value init : operands)
      block->addArgument(e.word, init.getLoc());
    loops.push_back({target});
    fill(block.get(), [&] { return body(block->getArguments()); });
    Loop loop = loops.pop_back_val();

    unsigned words = target.words;
    for (Target outer : loop.outer)
      words = std::max(words, target.words + 1 + outer.words);
    for (auto [op, exit] : loop.breaks) {
      if (!grow(words - op->getNumOperands()))
        break;
      OpBuilder::InsertionGuard guard(e.builder);
      e.builder.setInsertionPoint(op);
      SmallVector<Value> values(words);
      if (op->getNumOperands() < words)
        values.assign(words, UndefOp::create(e.builder, e.loc, e.word));
      llvm::copy(op.getValues(), values.begin() + (exit ? target.words + 1 : 0));
      if (!loop.outer.empty())
        values[target.words] = e.toRegister(Arg::literal(exit));
      op->setOperands(values);
    }
    auto op = LoopOp::create(e.builder, e.loc, e.getWords(words), operands, ArrayRef<int32_t>());
    op.getBodyRegion().push_back(block.release());
    for (unsigned i = 0; i < loop.outer.size(); ++i)
      emitIf({AluOpcode::SETE_INT, op.getResult(target.words), Arg::literal(i + 1)}, [&] {
        jump(loop.outer[i], Args(op.getResults().slice(target.words + 1, loop.outer[i].words)));
      });
    return op.getResults().take_front(target.words);
  }

  void leave(Target target, Block &block) {
    if (Outcome values = convertBlock(block))
      jump(target, *values);
  }

  /// A loop that runs once.
  ValueRange emitScope(Target target, Block &block) {
    return emitLoop(target, {}, [&](ValueRange) { return leave(target, block), Outcome(); });
  }

  void convertIf(nir::IfOp op) {
    Condition condition(e, op.getCondition());
    Block *then = op.getThen(), *otherwise = op.getElse();
    if (isa<nir::YieldOp>(then->front()) && !isa<nir::YieldOp>(otherwise->front()) &&
        condition.invert())
      std::swap(then, otherwise);
    e.setAll(op.getResults(),
             emitIf(
                 condition, countWords(op.getResults()), [&] { return convertBlock(*then); },
                 [&] { return convertBlock(*otherwise); }));
  }

  void convertLoop(nir::LoopOp op) {
    auto body = [&](ValueRange arguments) -> Outcome {
      e.setAll(op.getBody()->getArguments(), arguments);
      Outcome values = isJumpedTo(getContinue(op)) ? Args(emitScope(getContinue(op), *op.getBody()))
                                                   : convertBlock(*op.getBody());
      if (!values)
        return std::nullopt;
      ArrayRef<Arg> rest = *values;
      for (Value argument : op.getContinue()->getArguments())
        e.set(argument, rest), rest = rest.drop_front(countWords(argument));
      return convertBlock(*op.getContinue());
    };
    e.setAll(op.getResults(), emitLoop(getExit(op), e.getAll(op.getInits()), body));
  }

  Condition matchCase(nir::SwitchOp op, ArrayRef<uint32_t> labels) {
    Arg selector = e.get(op.getSelector()), any = Arg::literal(0);
    if (labels.size() == 1)
      return {AluOpcode::SETE_INT, selector, Arg::literal(labels[0])};
    for (uint32_t label : labels) {
      Arg matches = e.alu(AluOpcode::SETE_INT, {selector, Arg::literal(label)});
      any = any.value ? e.alu(AluOpcode::OR_INT, {any, matches}) : matches;
    }
    return {AluOpcode::SETNE_INT, any, Arg::literal(0)};
  }

  void convertSwitch(nir::SwitchOp op) {
    MutableArrayRef<Region> cases = op.getCases();
    std::vector<SmallVector<uint32_t, 1>> labels(cases.size());
    for (auto [label, target] : llvm::zip(op.getLabels(), op.getTargets()))
      labels[target].push_back(label);
    Target exit = getExit(op);
    // if (case 0) { ... } else { if (case 1) { ... } else { default } }
    std::function<ValueRange(unsigned)> nest = [&](unsigned i) {
      return emitIf(
          matchCase(op, labels[i]), exit.words, [&] { return convertBlock(cases[i].front()); },
          [&] {
            return i + 2 < cases.size() ? Args(nest(i + 1)) : convertBlock(cases.back().front());
          });
    };
    // loop { if (case 0) { ...; break } if (case 1) { ...; break } default; break }
    auto list = [&](ValueRange) {
      for (unsigned i = 0; i + 1 < cases.size(); ++i)
        emitIf(matchCase(op, labels[i]), [&] { leave(exit, cases[i].front()); });
      return leave(exit, cases.back().front()), Outcome();
    };
    bool nests = cases.size() > 1 && cases.size() <= kMaxNestedCases && !isJumpedTo(exit);
    e.setAll(op.getResults(), nests ? nest(0) : emitLoop(exit, {}, list));
  }

  Outcome convertBlock(Block &block) {
    for (Operation &op : block.without_terminator()) {
      e.loc = op.getLoc();
      if (grow(!isa<nir::ConstOp, nir::ExtractOp, nir::VecOp>(op)))
        convertOp(&op);
    }
    Operation *last = block.getTerminator();
    if (isa<nir::YieldOp>(last))
      return e.getAll(last->getOperands());
    if (nir::getLevels(last))
      return jump(getTarget(last), e.getAll(last->getOperands())), Outcome();
    if (isa<nir::ReturnOp>(last) && last->getParentOp() != e.source)
      e.isUnsupported("a return that is not lowered is");
    // What is not reached need only end.
    if (!loops.empty())
      return jump(loops.back().own, Args(loops.back().own.words, Arg::literal(0))), Outcome();
    return Args(countWords(last->getParentOp()->getResults()), Arg::literal(0));
  }

  //===-- Other ops -------------------------------------------------------------------------===//

  /// An instruction that a lowering has made.
  void convertInstruction(Operation *op) {
    Instruction instruction = getInstruction(op);
    if (auto input = dyn_cast<InputOp>(op))
      return interface.load(input);
    if (isa<ControlOp>(op) && CfOpcode(instruction.opcode) == CfOpcode::EMIT_VERTEX)
      return outputs.emitVertex(cast<ControlOp>(op));
    Args args = getArgs(op);
    for (Arg &arg : args)
      if (arg.value)
        arg = e.get(arg.value);
    if (isa<FetchOp>(op) && getInfo(instruction.getFetch()).form == FetchForm::Gds &&
        instruction.getFetch() != FetchOpcode::TF_WRITE)
      resources.bindCounter(instruction, args);
    SmallVector<Value, 1> with;
    for (Value value : getWith(op)) {
      if (isState(value))
        with.push_back(e.get(value).value);
      else
        resources.bind(instruction, value, isa<RatOp>(op));
    }
    SmallVector<Type> types = e.getWords(op->getNumResults());
    if (!types.empty() && isState(op->getResult(0)))
      types[0] = e.state;
    e.setAll(op->getResults(),
             e.create(op->getName(), instruction, types, args, with)->getResults());
  }

  void convertLoad(nir::LoadMemOp op) {
    if (!op.getBuffer() || nir::getConstant(op.getOffset()) != 0u)
      return reject(op);
    Args args;
    for (unsigned i = 0; i < nir::getNumComponents(op.getType()); ++i)
      args.push_back(resources.readUniform(op.getBuffer(), op.getBase() + 4 * i));
    e.set(op, args);
  }

  void convertBarrier(nir::BarrierOp op) {
    if (bitEnumContainsAny(op.getMemories(), nir::Memories::Buffer | nir::Memories::Image) &&
        e.metadata.writesMemory)
      e.create<ControlOp>(CfOpcode::WAIT_ACK, {}, {});
    if (op.getExecution() == nir::Scope::Workgroup)
      e.create<AluOp>(AluOpcode::GROUP_BARRIER, {}, {});
  }

  /// Says why no lowering has taken the op.
  void reject(Operation *op) {
    auto tex = dyn_cast<nir::TexOp>(op);
    bool isImage = isa<nir::ImageLoadOp, nir::ImageStoreOp, nir::ImageAtomicOp>(op);
    if (isa<nir::SubgroupOp, nir::ScanOp>(op))
      e.lacks("subgroup operations");
    else if (tex && tex.getMinLod())
      e.lacks("clamp of the level of detail in a sample with gradients");
    else if (tex && tex.getOffset())
      e.lacks("texel offsets other than constants from -8 to 7, except in a gather");
    else if (isImage && cast<nir::ImageType>(op->getOperand(0).getType()).isMultisampled())
      e.lacks("writable multisampled images");
    else if (isa<nir::AtomicMemOp, nir::ImageAtomicOp>(op) && op->getResult(0).getType().isF32())
      e.lacks("atomic arithmetic on floats");
    else
      e.isUnsupported(op->getName().getStringRef() + " in this form is");
  }

  void checkType(Operation *op, Type type) {
    if (isa<NoneType>(type))
      return;
    if (!nir::isNumeric(type))
      return e.lacks(isa<nir::PointerType>(type) ? "pointers as values" : "descriptors as values");
    unsigned width = nir::getWidth(type);
    if (width == 32 || width == 1)
      return;
    auto isAtomic = llvm::IsaPred<nir::AtomicMemOp, nir::ImageAtomicOp>;
    auto isSubgroup = llvm::IsaPred<nir::SubgroupOp, nir::ScanOp>;
    if (isSubgroup(op) || llvm::any_of(op->getUsers(), isSubgroup))
      e.lacks("subgroup operations");
    else if (isAtomic(op) || llvm::any_of(op->getUsers(), isAtomic))
      e.lacks("atomic operations on " + Twine(width) + " bits");
    else
      e.isUnsupported(Twine(width) + "-bit " + (nir::isFloat(type) ? "floats" : "integers") +
                      " in " + op->getName().getStringRef() + " are");
  }

  void convertOp(Operation *op) {
    if (isa<nir::ConstOp, nir::UndefOp, nir::VarOp, nir::DerefOp, nir::DescriptorOp>(op))
      return;
    // The type of what is left over says more than its name.
    auto check = [&](Value value) {
      Type type = value.getType();
      if (type != e.word && !isa<Float32Type>(type) &&
          (nir::isNumeric(type) || op->getNumRegions()))
        checkType(op, type);
    };
    for (unsigned i = 0; i < op->getNumResults(); ++i)
      check(op->getResult(i));
    for (OpOperand &operand : op->getOpOperands())
      check(operand.get());
    if (e.hasFailed)
      return;
    if (isInstruction(op))
      return convertInstruction(op);
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](nir::AluOp op) { convertArithmetic(e, op); })
        .Case([&](nir::ExtractOp op) { e.set(op, e.get(op.getSource(), op.getIndex())); })
        .Case([&](nir::VecOp op) {
          Args args;
          for (Value source : op.getSources())
            args.push_back(e.get(source, op.getIndex(args.size())));
          e.set(op, args);
        })
        .Case([&](nir::LoadMemOp op) { convertLoad(op); })
        .Case([&](DriverOp op) {
          e.set(op, resources.readDriverConstant(*findDriverConstant(op.getKind()), op.getWord(),
                                                 op.getImage()));
        })
        .Case<nir::LoadIoOp, nir::SystemValueOp, nir::IsHelperOp>(
            [&](auto op) { interface.load(op); })
        .Case([&](nir::StoreIoOp op) { outputs.store(op); })
        .Case([&](nir::IfOp op) { convertIf(op); })
        .Case([&](nir::LoopOp op) { convertLoop(op); })
        .Case([&](nir::SwitchOp op) { convertSwitch(op); })
        .Case([&](nir::ScopeOp op) {
          e.setAll(op.getResults(), emitScope(getExit(op), *op.getBody()));
        })
        .Case([&](nir::DiscardOp op) { Condition(e, op.getCondition()).emitKill(e); })
        .Case([&](nir::BarrierOp op) { convertBarrier(op); })
        .Default([&](Operation *op) { reject(op); });
  }

  Emitter e;
  const Options &options;
  Resources resources;
  Interface interface;
  Outputs outputs;
  std::optional<llvm::SmallPtrSet<const void *, 8>> targets;
  SmallVector<Loop, 4> loops;
  uint64_t size = 0;
};

} // namespace

LogicalResult convert(nir::ShaderOp shader) {
  const Chip *chip = getTarget(shader);
  FailureOr<Options> options = getOptions(shader);
  FailureOr<Metadata> lowered = getDescription(shader);
  if (!chip || failed(options) || failed(lowered))
    return failure();
  return Converter(shader, *chip, *options).run(std::move(*lowered));
}

} // namespace tepui::r600
