// Compilers of HLSL copy the vertices of a patch or primitive into a local array, and index that.
// Here the inputs can be indexed themselves, which loads one vertex and not all.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Stages.h"

using namespace mlir;

namespace tepui::r600 {
namespace {

using Steps = SmallVector<uint64_t, 4>;

/// A part of each vertex of an input.
struct Origin {
  bool operator!=(const Origin &other) const { return var != other.var || steps != other.steps; }

  Value var;
  Steps steps;
};

} // namespace

/// The indices after the first, up to one that is not constant.
static Steps getSteps(const nir::Path &path) {
  Steps steps;
  for (Value index : llvm::drop_begin(path.indices)) {
    if (!nir::getConstant(index))
      break;
    steps.push_back(*nir::getConstant(index));
  }
  return steps;
}

/// Succeeds if the store is `local[v].part = input[v].part`, with the same input part as all others
/// to that local one. Then it does not matter when it runs: before it, the element is undefined.
static bool addOrigin(nir::StoreOp store, std::map<Steps, Origin> &origins) {
  auto load = store.getValue().getDefiningOp<nir::LoadOp>();
  if (!load)
    return false;
  nir::Path to(store.getPointer()), from(load.getPointer());
  auto input = from.root.getDefiningOp<nir::VarOp>();
  if (!input || input.getMode() != nir::Mode::Input || to.indices.empty() || from.indices.empty() ||
      !isa<nir::ArrayType>(input.getPointee()))
    return false;
  Origin origin{input, getSteps(from)};
  Steps part = getSteps(to);
  std::optional<uint64_t> vertex = nir::getConstant(to.indices[0]);
  if ((vertex ? vertex != nir::getConstant(from.indices[0]) : to.indices[0] != from.indices[0]) ||
      part.size() + 1 != to.indices.size() || origin.steps.size() + 1 != from.indices.size())
    return false;
  return !(origins.try_emplace(part, origin).first->second != origin);
}

// load local[i].part -> load input[i].part
static void forward(nir::VarOp local) {
  nir::VariableUses uses(local);
  std::map<Steps, Origin> origins;
  for (Operation *access : uses.accesses) {
    auto store = dyn_cast<nir::StoreOp>(access);
    if (store ? !addOrigin(store, origins) : !isa<nir::LoadOp>(access))
      return;
  }
  // A vector that is stored whole and by component has no one origin.
  auto isWithin = [](const Steps &part, const Steps &whole) {
    return ArrayRef(part).take_front(whole.size()) == ArrayRef(whole);
  };
  if (uses.escapes || llvm::adjacent_find(origins, [&](auto &a, auto &b) {
                        return isWithin(b.first, a.first);
                      }) != origins.end())
    return;
  for (auto load : llvm::make_filter_range(uses.accesses, llvm::IsaPred<nir::LoadOp>)) {
    nir::Path path(load->getOperand(0));
    Steps part = getSteps(path);
    auto found = origins.upper_bound(part);
    if (found == origins.begin() || !isWithin(part, (--found)->first))
      continue;
    // The input may be declared after the load.
    found->second.var.getDefiningOp()->moveBefore(&local->getBlock()->front());
    IRRewriter rewriter(load);
    nir::Builder b(rewriter, load->getLoc());
    SmallVector<Value> indices = {path.indices[0]};
    for (uint64_t step : found->second.steps)
      indices.push_back(b.i32(step));
    llvm::append_range(indices, ArrayRef(path.indices).drop_front(1 + found->first.size()));
    load->setOperand(0, nir::deref(b, found->second.var, indices));
  }
}

void forwardInputs(nir::ShaderOp shader) {
  for (nir::VarOp var : llvm::to_vector(shader.getOps<nir::VarOp>()))
    if ((var.getMode() == nir::Mode::Function || var.getMode() == nir::Mode::Private) &&
        isa<nir::ArrayType>(var.getPointee()) && !var.isInitialized())
      forward(var);
}

} // namespace tepui::r600
