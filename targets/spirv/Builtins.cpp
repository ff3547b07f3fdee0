// Prepares the functions of libclc, which come unoptimised, and copies them into kernels.

#include "tepui/targets/spirv/Builtins.h"
#include "tepui/targets/spirv/Reader.h"
#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Lowerings.h"
#include "tepui/transforms/nir/Pointers.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tepui::spirv {

/// One function may use the instruction that stands for another, but no library needs more.
static constexpr unsigned kMaxDepth = 8;

Builtins::Builtins(MLIRContext *context, Loader load) : context(context), load(std::move(load)) {}
Builtins::~Builtins() = default;

ModuleOp Builtins::getPrepared() {
  if (!prepared)
    prepared = ModuleOp::create(UnknownLoc::get(context));
  return *prepared;
}

bool Builtins::adopt(ModuleOp saved) {
  auto isPrepared = [](Operation &op) {
    auto shader = dyn_cast<nir::ShaderOp>(op);
    return shader &&
           isa_and_nonnull<nir::FuncOp>(SymbolTable::lookupSymbolIn(shader, shader.getEntry()));
  };
  if (!llvm::all_of(*saved.getBody(), isPrepared))
    return false;
  Block *own = getPrepared().getBody();
  own->getOperations().splice(own->end(), saved.getBody()->getOperations());
  return true;
}

/// Leaves one function, with all that `callee` calls inlined, and a result for each pointer.
static LogicalResult flatten(nir::ShaderOp shader, nir::FuncOp callee) {
  IRRewriter rewriter(shader.getContext());
  rewriter.setInsertionPointToEnd(shader.getBody());
  nir::Builder b(rewriter, shader.getLoc());
  Operation *start = b.undef(b.getInt(32)).getDefiningOp();
  Leaves args, inputs, outputs;
  for (Type type : callee.getType().getInputs()) {
    if (auto pointer = dyn_cast<nir::PointerType>(type))
      args.push_back(outputs.emplace_back(
          nir::VarOp::create(rewriter, b.loc, pointer.getPointee(), nir::Mode::Function)));
    else
      args.push_back(inputs.emplace_back(b.undef(type)));
  }
  Leaves results(nir::CallOp::create(rewriter, b.loc, callee.getType().getResults(),
                                     FlatSymbolRefAttr::get(callee.getSymNameAttr()), args)
                     .getResults());
  for (Value output : outputs)
    results.push_back(nir::load(b, output));
  auto type =
      rewriter.getFunctionType(ValueRange(inputs).getTypes(), ValueRange(results).getTypes());
  b.make<nir::ReturnOp>(results);
  if (failed(nir::inlineCalls(shader)))
    return failure();

  rewriter.setInsertionPoint(start);
  auto function = nir::FuncOp::create(rewriter, b.loc, shader.getEntry(), type);
  b.make<nir::ReturnOp>(ValueRange());
  Block &body = function.getRegion().emplaceBlock();
  body.getOperations().splice(body.end(), shader.getBody()->getOperations(), start->getIterator(),
                              shader.getBody()->end());
  for (Value input : inputs)
    input.replaceAllUsesWith(body.addArgument(input.getType(), b.loc));
  return success();
}

Operation *Builtins::prepare(StringRef symbol, Location loc) {
  if (!binary) {
    std::string problem;
    StringRef bytes = load(problem);
    if (bytes.empty())
      return emitError(loc, problem), nullptr;
    std::optional<Binary> parsed = Binary::parse(bytes, loc);
    if (!parsed)
      return nullptr;
    binary.emplace(std::move(*parsed));
    RewritePatternSet set(context);
    nir::populateOptimizePatterns(set);
    patterns = std::make_unique<nir::PatternTable>(std::move(set));
  }
  llvm::SaveAndRestore nesting(depth, depth + 1);
  const Symbol *found = binary->findExport(symbol);
  if (!found || depth > kMaxDepth)
    return emitError(loc, "the built-in library has no '") << symbol << "'", nullptr;

  OpBuilder builder(context);
  OwningOpRef shader =
      nir::ShaderOp::create(builder, builder.getUnknownLoc(), symbol, nir::Stage::Kernel);
  EntryPoint entry{spv::ExecutionModel::Kernel, found->id, symbol, {}, found->object};
  Program program{*binary, this};
  nir::FuncOp function = Reader::readProgram(program, entry, *shader);
  if (!function || failed(flatten(*shader, function)))
    return nullptr;
  for (unsigned round = 0; round < 2; ++round) {
    nir::varsToSsa(*shader);
    if (failed(nir::rewrite(*shader, *patterns)))
      return nullptr;
  }
  getPrepared().push_back(*shader);
  return shader.release();
}

Operation *Builtins::copy(StringRef symbol, nir::Builder &b, llvm::StringMap<Operation *> &copies) {
  auto shaders = getPrepared().getOps<nir::ShaderOp>();
  auto known = llvm::find_if(shaders, [&](nir::ShaderOp op) { return op.getEntry() == symbol; });
  auto shader =
      known != shaders.end() ? *known : cast_or_null<nir::ShaderOp>(prepare(symbol, b.loc));
  if (!shader)
    return nullptr;
  IRMapping mapping;
  for (Operation &op : shader.getBody()->without_terminator()) {
    if (auto constant = dyn_cast<nir::ConstOp>(op)) {
      mapping.map(constant.getResult(), b.constant(constant.getType(), constant.getBits()));
    } else if (auto table = dyn_cast<nir::VarOp>(op); table && table.getLabelAttr()) {
      Operation *&copy = copies[table.getLabelAttr()];
      mapping.map(table.getResult(), (copy = copy ? copy : b.rewriter.clone(op))->getResult(0));
    } else if (Operation *copy = b.rewriter.clone(op, mapping); isa<nir::FuncOp>(copy)) {
      copies[symbol] = copy;
    }
  }
  return copies.lookup(symbol);
}

} // namespace tepui::spirv
