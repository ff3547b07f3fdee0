// Syntax and rules of shaders, functions and control flow.

#include "tepui/dialects/nir/Ops.h"
#include "tepui/dialects/nir/Verify.h"

#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace tepui::nir;

#define GET_OP_CLASSES
#include "tepui/dialects/nir/ControlOps.cpp.inc"

void NirDialect::registerControlOps() {
  addOperations<
#define GET_OP_LIST
#include "tepui/dialects/nir/ControlOps.cpp.inc"
      >();
}

Operation *tepui::nir::getLevel(Operation *op, unsigned levels) {
  while ((op = op->getParentOp()) && !isa<FuncOp, ShaderOp>(op))
    if (isLevel(op) && --levels == 0)
      return op;
  return nullptr;
}

ValueRange tepui::nir::getReceivers(Operation *terminator) {
  if (auto exit = dyn_cast<BreakOp>(terminator))
    return getLevel(exit, exit.getLevels())->getResults();
  if (auto next = dyn_cast<ContinueOp>(terminator))
    return cast<LoopOp>(getLevel(next, next.getLevels())).getContinue()->getArguments();
  auto loop = dyn_cast<LoopOp>(terminator->getParentOp());
  if (!loop)
    return terminator->getParentOp()->getResults();
  bool inBody = terminator->getBlock() == loop.getBody();
  return (inBody ? loop.getContinue() : loop.getBody())->getArguments();
}

//===-- Shaders and functions ---------------------------------------------------------------===//

void ShaderOp::build(OpBuilder &builder, OperationState &state, StringRef entry, Stage stage) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.entry = builder.getStringAttr(entry);
  properties.stage = stage;
  state.addRegion()->emplaceBlock();
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  Properties &properties = state.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> args;
  SmallVector<Type> results;
  if (parser.parseSymbolName(properties.sym_name) ||
      parser.parseArgumentList(args, AsmParser::Delimiter::Paren, /*allowType=*/true) ||
      parser.parseOptionalArrowTypeList(results))
    return failure();
  auto inputs = llvm::map_to_vector(args, [](auto &arg) { return arg.type; });
  properties.type = TypeAttr::get(parser.getBuilder().getFunctionType(inputs, results));
  return parser.parseRegion(*state.addRegion(), args);
}

static void printArguments(OpAsmPrinter &printer, Region &region) {
  printer << '(';
  llvm::interleaveComma(region.getArguments(), printer,
                        [&](BlockArgument arg) { printer.printRegionArgument(arg); });
  printer << ')';
}

static void printBody(OpAsmPrinter &printer, Region &region) {
  printer << ' ';
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

void FuncOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printArguments(printer, getRegion());
  printer.printOptionalArrowTypeList(getType().getResults());
  printBody(printer, getRegion());
}

LogicalResult FuncOp::verify() {
  if (getRegion().getArgumentTypes() != getType().getInputs())
    return emitOpError("has arguments that differ from its type");
  if (!llvm::all_of(getType().getResults(), isValueType))
    return emitOpError("returns a type that cannot be a value");
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FuncOp>(*this, getCalleeAttr());
  if (!callee)
    return emitOpError("names no function of this shader");
  if (getOperandTypes() != callee.getType().getInputs() ||
      getResultTypes() != callee.getType().getResults())
    return emitOpError("does not match the function's type ") << callee.getType();
  Operation *caller = callee->getBlock()->findAncestorOpInBlock(**this);
  if (caller != callee && caller->isBeforeInBlock(callee))
    return emitOpError("comes before the function that it calls");
  return success();
}

//===-- Constructs --------------------------------------------------------------------------===//

static void addBlocks(OperationState &state, TypeRange types, unsigned count) {
  state.addTypes(types);
  while (count--)
    state.addRegion()->emplaceBlock();
}

static LogicalResult verifyConstruct(Operation *op) {
  unsigned depth = 0;
  for (Operation *outer = op; outer && !isa<FuncOp, ShaderOp>(outer); outer = outer->getParentOp())
    if (++depth > kMaxNesting)
      return op->emitOpError("is nested more than ") << kMaxNesting << " deep";
  for (Region &region : op->getRegions())
    if (!isa<LoopOp>(op) && region.getNumArguments())
      return op->emitOpError("cannot have block arguments");
  return success();
}

void IfOp::build(OpBuilder &, OperationState &state, TypeRange types, Value condition) {
  state.addOperands(condition);
  addBlocks(state, types, 2);
}

ParseResult IfOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand condition;
  if (parser.parseOperand(condition) ||
      parser.resolveOperand(condition, parser.getBuilder().getI1Type(), state.operands) ||
      parser.parseOptionalArrowTypeList(state.types) || parser.parseRegion(*state.addRegion()))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("else")))
    return parser.parseRegion(*state.addRegion());
  OpBuilder builder(parser.getContext());
  builder.createBlock(state.addRegion());
  YieldOp::create(builder, state.location, ValueRange());
  return success();
}

void IfOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getCondition();
  printer.printOptionalArrowTypeList(getResultTypes());
  printBody(printer, getThenRegion());
  if (getNumResults() || !isa<YieldOp>(getElse()->front())) {
    printer << " else";
    printBody(printer, getElseRegion());
  }
}

LogicalResult IfOp::verify() { return verifyConstruct(*this); }

void SwitchOp::build(OpBuilder &builder, OperationState &state, TypeRange types, Value selector,
                     ArrayRef<int64_t> labels, ArrayRef<int32_t> targets, unsigned numCases) {
  state.addOperands(selector);
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.labels = builder.getDenseI64ArrayAttr(labels);
  properties.targets = builder.getDenseI32ArrayAttr(targets);
  addBlocks(state, types, numCases);
}

ParseResult SwitchOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand selector;
  Type type;
  if (parser.parseOperand(selector) || parser.parseColonType(type) ||
      parser.resolveOperand(selector, type, state.operands) ||
      parser.parseOptionalArrowTypeList(state.types))
    return failure();
  SmallVector<int64_t> labels;
  SmallVector<int32_t> targets;
  auto parseLabel = [&] {
    targets.push_back(state.regions.size());
    return parser.parseInteger(labels.emplace_back());
  };
  while (succeeded(parser.parseOptionalKeyword("case")))
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseLabel) ||
        parser.parseRegion(*state.addRegion()))
      return failure();
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.labels = parser.getBuilder().getDenseI64ArrayAttr(labels);
  properties.targets = parser.getBuilder().getDenseI32ArrayAttr(targets);
  return failure(parser.parseKeyword("default") || parser.parseRegion(*state.addRegion()));
}

void SwitchOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getSelector() << " : " << getSelector().getType();
  printer.printOptionalArrowTypeList(getResultTypes());
  ArrayRef<int64_t> labels = getLabels();
  ArrayRef<int32_t> targets = getTargets();
  for (auto [index, region] : llvm::enumerate(getCases().drop_back())) {
    size_t count = llvm::upper_bound(targets, int32_t(index)) - targets.begin();
    printer.printNewline();
    printer << "case [" << labels.take_front(count) << ']';
    printBody(printer, region);
    labels = labels.drop_front(count);
    targets = targets.drop_front(count);
  }
  printer.printNewline();
  printer << "default";
  printBody(printer, getCases().back());
}

LogicalResult SwitchOp::verify() {
  ArrayRef<int32_t> targets = getTargets();
  if (getCases().empty() || targets.size() != getLabels().size() || !llvm::is_sorted(targets) ||
      (!targets.empty() &&
       (targets[0] < 0 || targets.back() + int64_t(1) >= int64_t(getNumRegions()))))
    return emitOpError("needs a default, and labels in the order of their cases");
  SmallVector<int64_t> labels(getLabels());
  llvm::sort(labels);
  if (std::adjacent_find(labels.begin(), labels.end()) != labels.end())
    return emitOpError("has a label twice");
  for (int64_t label : labels)
    if (!llvm::isUIntN(getWidth(getSelector().getType()), label))
      return emitOpError("has a label that its selector cannot hold: ") << label;
  return verifyConstruct(*this);
}

/// The body gets an argument for each of `inits`; the continue region gets none.
void LoopOp::build(OpBuilder &, OperationState &state, TypeRange types, ValueRange inits) {
  state.addOperands(inits);
  addBlocks(state, types, 2);
  for (Value init : inits)
    state.regions[0]->addArgument(init.getType(), state.location);
}

ParseResult LoopOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::Argument> args, continueArgs;
  auto parseInit = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand init;
    return failure(parser.parseArgument(args.emplace_back(), /*allowType=*/true) ||
                   parser.parseEqual() || parser.parseOperand(init) ||
                   parser.resolveOperand(init, args.back().type, state.operands));
  };
  return failure(
      parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalParen, parseInit) ||
      parser.parseOptionalArrowTypeList(state.types) ||
      parser.parseRegion(*state.addRegion(), args) || parser.parseKeyword("continue") ||
      parser.parseArgumentList(continueArgs, AsmParser::Delimiter::OptionalParen, true) ||
      parser.parseRegion(*state.addRegion(), continueArgs));
}

void LoopOp::print(OpAsmPrinter &printer) {
  if (getNumOperands()) {
    printer << " (";
    llvm::interleaveComma(getBody()->getArguments(), printer, [&](BlockArgument arg) {
      printer.printRegionArgument(arg);
      printer << " = " << getOperand(arg.getArgNumber());
    });
    printer << ')';
  }
  printer.printOptionalArrowTypeList(getResultTypes());
  printBody(printer, getBodyRegion());
  printer << " continue";
  if (getContinue()->getNumArguments())
    printArguments(printer << ' ', getContinueRegion());
  printBody(printer, getContinueRegion());
}

LogicalResult LoopOp::verify() {
  if (getOperandTypes() != getBody()->getArgumentTypes())
    return emitOpError("needs an initial value for each argument of its body");
  return verifyConstruct(*this);
}

void ScopeOp::build(OpBuilder &, OperationState &state, TypeRange types) {
  addBlocks(state, types, 1);
}

ParseResult ScopeOp::parse(OpAsmParser &parser, OperationState &state) {
  return failure(parser.parseOptionalArrowTypeList(state.types) ||
                 parser.parseRegion(*state.addRegion()));
}

void ScopeOp::print(OpAsmPrinter &printer) {
  printer.printOptionalArrowTypeList(getResultTypes());
  printBody(printer, getRegion());
}

LogicalResult ScopeOp::verify() { return verifyConstruct(*this); }

//===-- Terminators -------------------------------------------------------------------------===//

static LogicalResult verifyPassed(Operation *op, TypeRange expected) {
  if (op->getOperandTypes() != expected)
    return op->emitOpError("must pass (") << expected << ")";
  return success();
}

LogicalResult YieldOp::verify() {
  if (!isa<IfOp>((*this)->getParentOp()) && !isLevel((*this)->getParentOp()))
    return emitOpError("must end a region of an if, switch, scope or loop");
  return verifyPassed(*this, getReceivers(*this));
}

LogicalResult BreakOp::verify() {
  if (!getLevel(*this, getLevels()))
    return emitOpError("leaves more levels than enclose it");
  return verifyPassed(*this, getReceivers(*this));
}

LogicalResult ContinueOp::verify() {
  auto loop = dyn_cast_or_null<LoopOp>(getLevel(*this, getLevels()));
  if (!loop || !loop.getBodyRegion().isAncestor((*this)->getParentRegion()))
    return emitOpError("must be in the body of the loop at its level");
  return verifyPassed(*this, getReceivers(*this));
}

LogicalResult ReturnOp::verify() {
  auto function = (*this)->getParentOfType<FuncOp>();
  return verifyPassed(*this, function ? function.getType().getResults() : TypeRange());
}

SuccessorOperands BrOp::getSuccessorOperands(unsigned) {
  return SuccessorOperands(getValuesMutable());
}

SuccessorOperands CondBrOp::getSuccessorOperands(unsigned) {
  return SuccessorOperands(MutableOperandRange(*this, 1, 0));
}
