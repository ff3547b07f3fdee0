// An OpenCL image has no texel type, and a resource has one. So an image argument becomes a
// resource for each type that the kernel reads or writes it as.

#include "tepui/transforms/cl/Kernel.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::opencl {

static ImageView::Texel getTexel(Value image) {
  Type texel = cast<nir::ImageType>(image.getType()).getTexel();
  return isa<FloatType>(texel)     ? ImageView::Float
         : texel.isSignedInteger() ? ImageView::Int
                                   : ImageView::Uint;
}

static bool isQuery(Operation *op) {
  auto tex = dyn_cast<nir::TexOp>(op);
  return tex && tex.getKind() >= nir::Tex::Size;
}

static LogicalResult lowerImage(Kernel &kernel, nir::ArgumentOp op, KernelArgument &argument) {
  SmallVector<Operation *> views = {op}, users;
  for (size_t i = 0; i < views.size(); ++i) {
    for (Operation *user : views[i]->getUsers()) {
      if (!isa<nir::ImageViewOp, nir::ImageInfoOp, nir::TexOp, nir::ImageLoadOp, nir::ImageStoreOp,
               nir::ImageAtomicOp>(user))
        return emitError(user->getLoc(), "an image or a sampler cannot be chosen at run time");
      (isa<nir::ImageViewOp>(user) ? views : users).push_back(user);
    }
  }

  // A query takes whichever view there is.
  std::array<Type, 3> types;
  for (Operation *user : users)
    if (!isa<nir::ImageInfoOp>(user) && !isQuery(user))
      types[getTexel(user->getOperand(0))] = user->getOperand(0).getType();
  if (llvm::all_equal(types) && llvm::any_of(users, isQuery))
    types[getTexel(op)] = op.getType();

  bool isStorage = argument.kind == KernelArgument::StorageImage;
  std::array<nir::VarOp, 3> variables;
  for (auto texel : {ImageView::Float, ImageView::Int, ImageView::Uint}) {
    if (!types[texel])
      continue;
    uint32_t id = isStorage ? kernel.metadata.numUavs++ : kernel.metadata.numSrvs++;
    argument.views.push_back({texel, id});
    variables[texel] = kernel.declareResource(types[texel], nir::Mode::Handle, argument.name,
                                              isStorage ? kUavSet : kSrvSet, id);
  }

  for (Operation *user : users) {
    nir::Builder &b = kernel.at(user);
    if (auto info = dyn_cast<nir::ImageInfoOp>(user)) {
      info.replaceAllUsesWith(kernel.loadInput(argument.offset + 4 * unsigned(info.getKind())));
      info.erase();
      continue;
    }
    auto texel = isQuery(user) ? argument.views[0].texel : getTexel(user->getOperand(0));
    user->setOperand(0, nir::load(b, variables[texel]));
  }
  for (Operation *view : llvm::reverse(ArrayRef(views).drop_front()))
    view->erase();
  return success();
}

LogicalResult lowerImages(Kernel &kernel) {
  for (auto [op, argument] : llvm::zip(kernel.arguments, kernel.metadata.arguments))
    if (isa<nir::ImageType>(op.getType()) && failed(lowerImage(kernel, op, argument)))
      return failure();
  return success();
}

} // namespace tepui::opencl
