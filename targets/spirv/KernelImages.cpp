// Reads the instructions on OpenCL's images, whose texels have the type that each access says.

#include "tepui/targets/spirv/Reader.h"

using namespace mlir;
using tepui::nir::Alu;

namespace tepui::spirv {

/// Before SPIR-V 1.4, nothing said whether the integers are signed.
Value Reader::getImageView(Id id, Type texel, uint32_t operands, Value *sampler) {
  Value image = getImage(id, sampler);
  if (!image || nir::isFloat(texel))
    return image;
  auto type = cast<nir::ImageType>(image.getType());
  bool isSigned = operands & uint32_t(spv::ImageOperandsMask::SignExtend);
  return b.make<nir::ImageViewOp>(nir::ImageType::get(b.getContext(), type.getDim(),
                                                      rewriter.getIntegerType(32, isSigned),
                                                      type.getFlags(), type.getFormat()),
                                  image);
}

/// Converts a texel's components to another width.
static Value resizeTexel(nir::Builder &b, Value texel, unsigned width) {
  return nir::isFloat(texel.getType()) ? b.convert(Alu::F2F, b.getFloat(width), texel)
                                       : b.convert(Alu::I2I, b.getInt(width), texel);
}

void Reader::readKernelTexel(Instruction in) {
  bool samples = in.getOp() == Op::OpImageSampleExplicitLod;
  Type type = getNumericType(in[1]);
  nir::TexArgs args{samples ? nir::Tex::Sample : nir::Tex::Fetch};
  if (!(args.image = getImageView(in[3], type, in[5], samples ? &args.sampler : nullptr)))
    return;
  auto image = cast<nir::ImageType>(args.image.getType());
  if (!check(!(samples && image.isStorage()), "samples an image that is not read-only"))
    return;
  bool hasFloats = samples && nir::isFloat(getValue(in[4]).getType());
  args.coord = getCoord(in[4], image.getRank() + image.isArrayed(), hasFloats);
  if (samples && !hasFloats)
    args.coord = b.convert(Alu::I2F, b.getFloat(32), args.coord);
  if (image.getDim() != nir::Dim::Buffer)
    args.lod = samples ? b.f32(0) : b.i32(0);
  Type words = nir::getVectorType(nir::isFloat(type) ? b.getFloat(32) : b.getInt(32), 4);
  Operation *op = image.isStorage()
                      ? makeChecked<nir::ImageLoadOp>(TypeRange(words), args.image, args.coord,
                                                      Value(), nir::Access::Coherent)
                      : makeChecked<nir::TexOp>(words, args);
  Value texel = b.slice(op->getResult(0), 0, std::min(nir::getNumComponents(type), 4u));
  define(in, resizeTexel(b, texel, nir::getWidth(type)));
}

bool Reader::readKernelImageOp(Instruction in) {
  auto requireFirstLevel = [&](size_t at) {
    using Mask = spv::ImageOperandsMask;
    if (in[at] & uint32_t(Mask::Grad) ||
        (in[at] & uint32_t(Mask::Lod) && nir::getConstant(getValue(in[at + 1])) != 0u))
      unsupported("a level of detail in a kernel (cl_khr_mipmap_image)");
  };
  switch (in.getOp()) {
  case Op::OpImageSampleExplicitLod:
  case Op::OpImageRead:
    requireFirstLevel(5);
    readKernelTexel(in);
    return true;
  case Op::OpImageWrite: {
    requireFirstLevel(4);
    Value texel = resizeTexel(b, getValue(in[3]), 32);
    texel = isa<VectorType>(texel.getType()) ? texel : b.splat(texel, 4);
    Value image = getImageView(in[1], texel.getType(), in[4]);
    if (image && check(nir::getNumComponents(texel.getType()) == 4, "needs four components"))
      makeChecked<nir::ImageStoreOp>(image, getTexelCoord(in[2], image), texel, Value(),
                                     nir::Access::None);
    return true;
  }
  case Op::OpImageQueryOrder:
  case Op::OpImageQueryFormat: {
    // SPIR-V counts from CL_R and CL_SNORM_INT8.
    bool isOrder = in.getOp() == Op::OpImageQueryOrder;
    if (Value image = getImage(in[3]))
      define(in, b.isub(b.make<nir::ImageInfoOp>(
                            b.getInt(32),
                            isOrder ? nir::ImageInfo::Order : nir::ImageInfo::ChannelType, image),
                        isOrder ? 0x10b0 : 0x10d0));
    return true;
  }
  default:
    return false;
  }
}

} // namespace tepui::spirv
