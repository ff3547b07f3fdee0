// Reads an entry point: its execution modes, its functions, and each instruction by its kind.

#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Size.h"

#include "llvm/ADT/DenseSet.h"

#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

using namespace mlir;

namespace tepui::spirv {

Reader::Reader(const Binary &binary, const EntryPoint &entry, nir::ShaderOp shader,
               Program *program, bool namesInstructions)
    : binary(binary), entry(entry), program(program), shader(shader), rewriter(shader.getContext()),
      constants(shader.getBody()), b(rewriter, shader.getLoc(), &constants),
      objects(static_cast<Object *>(llvm::safe_calloc(binary.getBound(), sizeof(Object)))),
      namesInstructions(namesInstructions),
      noLine(NameLoc::get(rewriter.getStringAttr(""), shader.getLoc())),
      handler(shader.getContext(),
              [this](Diagnostic &diagnostic) { return overhear(diagnostic); }) {
  b.loc = noLine;
  rewriter.setListener(this);
}

void Reader::spend(uint64_t scalars) {
  constexpr unsigned kBytesPerScalar = 32;
  if ((size += scalars) + allocator.getBytesAllocated() / kBytesPerScalar >
          limits::kOps.value * nir::kScalarsPerOp &&
      !failed)
    fail(limits::kOps.explain("the shader"));
}

void Reader::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) {
  spend(nir::kScalarsPerOp * nir::weigh(op) +
        nir::kScalarsPerOp * openBlocks.size() / nir::kLevelsPerOp);
}

void Reader::begin() {
  rewriter.setInsertionPointToEnd(shader.getBody());
  openBlocks.push_back(functionBody = shader.getBody());
  globalsEnd = nir::UndefOp::create(rewriter, b.loc, b.getInt(32));
}

LogicalResult Reader::read() {
  begin();
  // What feeds an invariant output must be computed alike in every shader.
  isExact = binary.hasInvariants;
  if (binary.isOpenGl)
    shader.setFlags(nir::ShaderFlags::Opengl);

  for (Instruction mode : binary.executionModes)
    if (mode[1] == entry.function)
      readExecutionMode(enter(mode));
  current = {};
  if (binary.workgroupSize && shader.getStage() == nir::Stage::Compute) {
    Value size = getInts(binary.workgroupSize, 3);
    readGroupSize({b.extract(size, 0), b.extract(size, 1), b.extract(size, 2)});
  }
  llvm::SmallDenseSet<uint64_t> lengths;
  for (Id length : binary.specLengths)
    if (lengths.insert(length).second)
      nir::SpecLengthOp::create(rewriter, b.loc, length, getInts(length, 1));
  if (binary.findImport(entry.function))
    failUndefined(entry.function);
  declareLooseUniforms();
  declareInterface();
  LogicalResult result = readFunctions();
  globalsEnd->erase();
  return result;
}

LogicalResult Reader::readFunctions() {
  for (auto [reader, function] : sortFunctions()) {
    if (!failed)
      reader->readFunction(function);
    failed |= reader->failed;
  }
  // An empty entry point is work too, and all stay in memory until the last is read.
  constexpr unsigned kLeastSteps = 1024;
  nir::WorkMeter::add(shader, kLeastSteps + size + allocator.getBytesAllocated() / 16);
  return failure(failed);
}

void Reader::readGroupSize(ArrayRef<Value> size) {
  for (auto earlier : llvm::make_early_inc_range(shader.getBody()->getOps<nir::SpecGroupSizeOp>()))
    earlier.erase();
  SmallVector<int32_t, 3> known;
  SmallVector<Value, 3> words;
  for (Value value : size) {
    words.push_back(b.convert(nir::Alu::U2U, b.getInt(32), value));
    if (std::optional<uint64_t> constant = nir::getConstant(words.back()))
      known.push_back(*constant);
  }
  if (known.size() < 3)
    nir::SpecGroupSizeOp::create(rewriter, b.loc, words[0], words[1], words[2]);
  else if (check(*llvm::min_element(known) > 0, "has a workgroup size that is not positive"))
    shader.setGroupSize(known);
}

void Reader::readExecutionMode(Instruction in) {
  using Flags = nir::ShaderFlags;
  using Mode = spv::ExecutionMode;
  using nir::Primitive;
  auto set = [&](Flags flag) { shader.setFlags(shader.getFlags() | flag); };
  // clang-format off
  switch (Mode(in[2])) {
  case Mode::OriginLowerLeft: return set(Flags::OriginLowerLeft);
  case Mode::PixelCenterInteger: return set(Flags::PixelCenterInteger);
  case Mode::EarlyFragmentTests: return set(Flags::EarlyFragmentTests);
  case Mode::DepthGreater: return set(Flags::DepthGreater);
  case Mode::DepthLess: return set(Flags::DepthLess);
  case Mode::DepthUnchanged: return set(Flags::DepthUnchanged);
  case Mode::PostDepthCoverage: return set(Flags::PostDepthCoverage);
  case Mode::PointMode: return set(Flags::PointMode);
  case Mode::VertexOrderCw: return set(Flags::Clockwise);
  case Mode::VertexOrderCcw: return set(Flags::Counterclockwise);
  case Mode::DerivativeGroupQuadsKHR: return set(Flags::DerivativeQuads);
  case Mode::DerivativeGroupLinearKHR: return set(Flags::DerivativeLinear);
  case Mode::Xfb: return set(Flags::TransformFeedback);
  case Mode::InputPoints: return shader.setInputPrimitive(Primitive::Points);
  case Mode::InputLines: return shader.setInputPrimitive(Primitive::Lines);
  case Mode::InputLinesAdjacency: return shader.setInputPrimitive(Primitive::LinesAdjacency);
  case Mode::Triangles: return shader.setInputPrimitive(Primitive::Triangles);
  case Mode::InputTrianglesAdjacency: return shader.setInputPrimitive(Primitive::TrianglesAdjacency);
  case Mode::Quads: return shader.setInputPrimitive(Primitive::Quads);
  case Mode::Isolines: return shader.setInputPrimitive(Primitive::Isolines);
  case Mode::OutputPoints: return shader.setOutputPrimitive(Primitive::Points);
  case Mode::OutputLineStrip: return shader.setOutputPrimitive(Primitive::LineStrip);
  case Mode::OutputTriangleStrip: return shader.setOutputPrimitive(Primitive::TriangleStrip);
  case Mode::SpacingEqual: return shader.setSpacing(nir::Spacing::Equal);
  case Mode::SpacingFractionalEven: return shader.setSpacing(nir::Spacing::FractionalEven);
  case Mode::SpacingFractionalOdd: return shader.setSpacing(nir::Spacing::FractionalOdd);
  case Mode::OutputVertices: return shader.setOutputVertices(in[3]);
  case Mode::Invocations: return shader.setInvocations(in[3]);
  case Mode::SubgroupSize: return shader.setSubgroupSize(in[3]);
  case Mode::LocalSize: return readGroupSize({b.i32(in[3]), b.i32(in[4]), b.i32(in[5])});
  case Mode::LocalSizeId:
    return readGroupSize({getInts(in[3], 1), getInts(in[4], 1), getInts(in[5], 1)});
  // clang-format on
  case Mode::DenormPreserve:
  case Mode::DenormFlushToZero:
    // Both targets keep the subnormals of other widths.
    if (in[3] == 32)
      set(Mode(in[2]) == Mode::DenormPreserve ? Flags::DenormPreserve : Flags::DenormFlush);
    else if (Mode(in[2]) == Mode::DenormFlushToZero)
      unsupported("flushing subnormals of " + Twine(in[3]) + " bits");
    [[fallthrough]];
  case Mode::SignedZeroInfNanPreserve:
  case Mode::FPFastMathDefault:
  case Mode::ContractionOff:
    isExact = true;
    return;
  case Mode::RoundingModeRTE:
    roundsHalves |= in[3] == 16;
    return;
  // These ask for what is always done, or only permit something.
  case Mode::OriginUpperLeft:
  case Mode::DepthReplacing:
  case Mode::StencilRefReplacingEXT:
  case Mode::SubgroupUniformControlFlowKHR:
  case Mode::MaximallyReconvergesKHR:
  case Mode::StencilRefUnchangedFrontAMD:
  case Mode::StencilRefUnchangedBackAMD:
    return;
  default:
    unsupported(Twine("the execution mode ") + spv::ExecutionModeToString(Mode(in[2])));
  }
}

/// The functions that the entry point reaches, each after those that it calls, unless they call it.
SmallVector<Reader::Definition> Reader::sortFunctions() {
  SmallVector<Definition> sorted;
  llvm::SmallDenseSet<Definition> seen;
  SmallVector<std::pair<Definition, bool>> stack = {{{this, entry.function}, false}};
  while (!stack.empty()) {
    auto [function, isLeaving] = stack.pop_back_val();
    auto [reader, id] = function;
    if (isLeaving) {
      sorted.push_back(function);
    } else if (!reader->binary.findImport(id) && seen.insert(function).second) {
      stack.push_back({function, true});
      if (!program || !program->isSignature)
        for (Id callee : reader->binary.getCallees(id))
          stack.push_back({reader->resolve(callee), false});
    }
  }
  return sorted;
}

void Reader::readFunction(Id id) {
  b.loc = noLine;
  enter(binary.getDefinition(id));
  if (!check(current.getOp() == Op::OpFunction, "is exported as a function"))
    return;
  functionNumber = binary.getFunctionNumber(current);
  const TypeInfo &result = getType(current[1]);
  functionBody = shader.getBody();
  rewriter.setInsertionPointToEnd(functionBody);
  nir::FuncOp function;
  if (id != entry.function || program) {
    StringRef name = binary.getName(id).take_until([](char c) { return c == '('; });
    function = nir::FuncOp::create(rewriter, b.loc, (name + "." + Twine(firstId + id)).str(),
                                   rewriter.getFunctionType({}, {}));
    openBlocks.push_back(functionBody = rewriter.createBlock(&function.getRegion()));
  }

  Instruction in = binary.getNext(current);
  for (; in.getOp() != Op::OpLabel && !failed; in = binary.getNext(in)) {
    if (enter(in).getOp() == Op::OpFunctionEnd)
      return fail("the function '" + binary.getName(id) + "' has no body; link it in first");
    if (in.getOp() != Op::OpFunctionParameter || !check(function, "belongs to an entry point"))
      continue;
    Leaves leaves;
    for (Type type : getType(in[1]).leaves)
      leaves.push_back(functionBody->addArgument(type, b.loc));
    if (program && leaves.size() == 1)
      leaves[0] = copyByValue(in, leaves[0]);
    define(in, leaves);
  }
  if (failed)
    return;
  if (function)
    function.setType(rewriter.getFunctionType(functionBody->getArgumentTypes(), result.leaves));
  if (program && program->isSignature)
    b.make<nir::UnreachableOp>();
  else if (program)
    readGraph(in);
  else
    readBody(*this, in);
  functions[id] = function;
  openBlocks.truncate(1);
}

Id Reader::getLabel(Id id) {
  Instruction in = binary.getDefinition(id);
  return check(in.getOp() == Op::OpLabel && binary.getFunctionNumber(in) == functionNumber,
               "names something that is not a block of its function")
             ? id
             : 0;
}

void Reader::readCall(Instruction in) {
  auto [owner, id] = resolve(in[3]);
  nir::FuncOp callee = owner->functions.lookup(id);
  if (!callee && owner->binary.findImport(id))
    return readMangledBuiltin(in) ? void() : failUndefined(id);
  if (!callee)
    return fail("the function '" + owner->binary.getName(id) + "' calls itself, which a " +
                (program ? "kernel" : "shader") + " may not; write it as a loop");
  ArrayRef<Type> inputs = callee.getType().getInputs();
  Leaves args;
  for (Id arg : in.from(4))
    args.append(getLeaves(arg));
  // Objects need not agree on what a pointer points to.
  if (owner != this)
    for (auto [arg, type] : llvm::zip(args, inputs))
      arg = castPointer(arg, type);
  if (!check(ValueRange(args).getTypes() == inputs,
             "does not match the parameters of its function"))
    return;
  locals.releasePrivate();
  Leaves results(nir::CallOp::create(rewriter, b.loc, callee.getType().getResults(),
                                     FlatSymbolRefAttr::get(callee.getSymNameAttr()), args)
                     .getResults());
  if (owner != this)
    for (auto [result, type] : llvm::zip(results, getType(in[1]).leaves))
      result = castPointer(result, type);
  define(in, results);
}

void Reader::readReturn(Instruction in) {
  auto function = dyn_cast<nir::FuncOp>(functionBody->getParentOp());
  Leaves values = in[1] ? getLeaves(in[1]) : Leaves();
  check(ValueRange(values).getTypes() ==
            (function ? function.getType().getResults() : ArrayRef<Type>()),
        "returns the wrong type");
  b.make<nir::ReturnOp>(values);
}

void Reader::setLine(Id file, uint32_t line, uint32_t column) {
  b.loc =
      FileLineColLoc::get(b.getContext(), binary.getDefinition(file).getString(2), line, column);
}

void Reader::readExtended(Instruction in) {
  StringRef set = binary.getDefinition(in[3]).getString(2);
  if (set == "GLSL.std.450")
    return readGlsl(in);
  if (set == "OpenCL.std" && program)
    return readOpenCl(in, /*isFast=*/b.exactness == nir::AluFlags::None);
  if (set == "NonSemantic.Shader.DebugInfo.100" && in[4] == NonSemanticShaderDebugInfo100DebugLine)
    return setLine(binary.getDefinition(in[5])[5], getLiteral(in[6]), getLiteral(in[8]));
  if (!set.starts_with("NonSemantic.") && !set.contains("DebugInfo"))
    unsupported("the extended instruction set " + set);
}

void Reader::readInstruction(Instruction in) {
  enter(in);
  bool isPrecise = isExact;
  binary.forEachDecoration(in[2], [&](const Decoration &decoration) {
    if (decoration.kind == spv::Decoration::FPFastMathMode && program)
      isPrecise = !(decoration.value & uint32_t(spv::FPFastMathModeMask::Fast));
    else
      isPrecise |= decoration.kind == spv::Decoration::NoContraction ||
                   decoration.kind == spv::Decoration::FPFastMathMode;
  });
  b.exactness = isPrecise ? nir::AluFlags::Exact : nir::AluFlags::None;
  if ((program && readKernelInstruction(in)) || readMemory(in) || readComposite(in) ||
      readArithmetic(in) || readImageOp(in) || readSubgroup(in))
    return;

  auto getStream = [&] {
    uint32_t stream = in[1] ? getLiteral(in[1]) : 0;
    requireStage(kGeometry);
    check(stream < 4, "has a stream beyond the fourth");
    return stream;
  };
  switch (in.getOp()) {
  case Op::OpNop:
  case Op::OpAssumeTrueKHR:
  case Op::OpLifetimeStart:
  case Op::OpLifetimeStop:
    return;
  case Op::OpUndef:
    readConstant(in);
    return;
  case Op::OpLine:
    return setLine(in[1], in[2], in[3]);
  case Op::OpNoLine:
    b.loc = noLine;
    return;
  case Op::OpExtInst:
  case Op::OpExtInstWithForwardRefsKHR:
    return readExtended(in);
  case Op::OpFunctionCall:
    return readCall(in);
  case Op::OpDemoteToHelperInvocation:
    requireStage(kFragment);
    b.make<nir::DiscardOp>(nir::Discard::Demote, b.boolean(true));
    return;
  case Op::OpIsHelperInvocationEXT:
    requireStage(kFragment);
    return define(in, b.make<nir::IsHelperOp>(b.getInt(1)));
  case Op::OpEmitVertex:
  case Op::OpEmitStreamVertex:
    b.make<nir::EmitVertexOp>(getStream());
    return;
  case Op::OpEndPrimitive:
  case Op::OpEndStreamPrimitive:
    b.make<nir::EndPrimitiveOp>(getStream());
    return;
  default:
    // Up to here, the opcodes are those of declarations.
    check(in.getOp() > Op::OpFunctionEnd, "cannot stand in a block");
    unsupported(Twine("the instruction ") + spv::OpToString(in.getOp()) + " (opcode " +
                Twine(unsigned(in.getOp())) + ")");
  }
}

static LogicalResult readKernel(Program &program, const EntryPoint &entry, nir::ShaderOp shader) {
  nir::FuncOp function = Reader::readProgram(program, entry, shader);
  return function ? program.readers[entry.object]->callKernel(function) : failure();
}

static LogicalResult import(Program program, const EntryPoint &entry, ModuleOp module) {
  // The first seven stages have SPIR-V's numbers.
  if (entry.model > spv::ExecutionModel::Kernel)
    return emitError(module.getLoc(), "the ")
           << getStageName(entry.model)
           << " stage is not supported; compile the other entry points by name";
  if (program.binary.isOpenCl && entry.model != spv::ExecutionModel::Kernel)
    return emitInvalid(module.getLoc(), "'" + entry.name + "' is a shader in a module for OpenCL"),
           failure();
  module.getContext()->getOrLoadDialect<nir::NirDialect>();
  OpBuilder builder = OpBuilder::atBlockEnd(module.getBody());
  auto shader =
      nir::ShaderOp::create(builder, module.getLoc(), entry.name, nir::Stage(entry.model));
  if (succeeded(
          entry.model == spv::ExecutionModel::Kernel
              ? readKernel(program, entry, shader)
              : Reader(program.binary, entry, shader, nullptr, program.namesInstructions).read()))
    return success();
  shader.erase();
  return failure();
}

LogicalResult importEntryPoint(const Binary &binary, const EntryPoint &entry, ModuleOp module,
                               Builtins *builtins, bool namesInstructions) {
  return import({binary, builtins, /*isSignature=*/false, namesInstructions}, entry, module);
}

LogicalResult importSignature(const Binary &binary, const EntryPoint &entry, ModuleOp module) {
  return import({binary, nullptr, /*isSignature=*/true}, entry, module);
}

SmallVector<EntryPoint, 1> findEntryPoints(const Binary &binary, StringRef name, Location loc) {
  auto found = llvm::filter_to_vector<1>(
      binary.entryPoints, [&](auto &entry) { return name.empty() || entry.name == name; });
  if (binary.entryPoints.empty()) {
    emitError(loc, "there is no kernel");
  } else if (found.empty()) {
    InFlightDiagnostic error = emitError(loc, "no entry point is called '")
                               << name << "'; there is";
    for (const EntryPoint &entry : binary.entryPoints)
      error << " '" << entry.name << "'";
  }
  return found;
}

OwningOpRef<ModuleOp> importModule(StringRef bytes, Location loc, StringRef entry,
                                   Builtins *builtins) {
  std::optional<Binary> binary = Binary::parse(bytes, loc);
  if (!binary)
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  for (const EntryPoint &found : findEntryPoints(*binary, entry, loc))
    if (mlir::failed(importEntryPoint(*binary, found, *module, builtins)))
      return nullptr;
  return module->getBody()->empty() ? nullptr : std::move(module);
}

} // namespace tepui::spirv
