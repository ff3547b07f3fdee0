// Textures and storage images.

#include "tepui/execution/nir/Memory.h"
#include "tepui/execution/texels/Sampling.h"

namespace tepui::execution::machine {
namespace {

/// The operands of a `nir.tex`.
struct TexCells {
  Cells image, sampler, coord, projector, comparator, bias, lod, ddx, ddy, offset, offsets, minLod,
      sample;
};

struct ImageRunner {
  void run(nir::TexOp op);
  void run(nir::IsResidentOp op) {
    wave.map([](unsigned, unsigned) { return true; });
  }
  void run(nir::ImageLoadOp op);
  void run(nir::ImageStoreOp op);
  void run(nir::ImageAtomicOp op);

  Lookup getLookup(nir::TexOp op, const TexCells &args, unsigned lane);
  Texel filter(nir::TexOp op, const TexCells &args, unsigned lane);
  Texel query(nir::TexOp op, const TexCells &args, unsigned lane);
  /// Calls `visit(lane, view, shape, address)` for each active lane.
  template <typename Op, typename Visit>
  void forEachTexel(Op op, Visit visit);
  void setTexel(unsigned lane, const Texel &texel);

  Wave &wave;
  Machine &machine = wave.machine;
};

} // namespace

static ImageShape getShape(nir::ImageType type) {
  // By dimensionality.
  constexpr ImageShape::Kind kinds[] = {ImageShape::D1,   ImageShape::D2, ImageShape::D3,
                                        ImageShape::Cube, ImageShape::D2, ImageShape::Buffer,
                                        ImageShape::D2};
  return {kinds[unsigned(type.getDim())], type.isArrayed()};
}

void ImageRunner::setTexel(unsigned lane, const Texel &texel) {
  Cells to = wave.result();
  for (unsigned i = 0; i < to.shape.count; ++i) {
    if (to.shape.width == 64)
      to(lane, i) = i ? i == 3 : texel[0] | uint64_t(texel[1]) << 32;
    else if (to.shape.width == 16)
      to(lane, i) = to.shape.isFloat ? toHalf(asFloat(texel[i])) : uint16_t(texel[i]);
    else
      to(lane, i) = texel[i];
  }
}

Lookup ImageRunner::getLookup(nir::TexOp op, const TexCells &args, unsigned lane) {
  nir::ImageType type = op.getImage().getType();
  Lookup lookup{getShape(type)};
  unsigned rank = type.getRank();
  // The coordinates of a rectangle count texels.
  std::array<uint32_t, 3> scale = {1, 1, 1};
  if (type.getDim() == nir::Dim::Rect)
    scale = machine.getView(args.image(lane)).size(lookup.shape, 0);
  auto project = [&](unsigned other, float value) {
    return args.projector ? value / args.projector.real(other) : value;
  };
  auto getCoordinate = [&](unsigned other, unsigned i) {
    return project(other, args.coord.real(other, i)) / float(scale[i]);
  };
  bool isImplicit = op.hasImplicitLod() && machine.info.hasQuads;
  for (unsigned i = 0; i < rank; ++i) {
    lookup.coordinates[i] = getCoordinate(lane, i);
    lookup.offset[i] = int32_t(args.offset.word(lane, i));
    for (unsigned axis = 0; axis < 2; ++axis) {
      auto [from, to] = derivativeLanes(lane, axis, /*fine=*/false, wave.active);
      (axis ? lookup.ddy : lookup.ddx)[i] =
          isImplicit ? getCoordinate(to, i) - getCoordinate(from, i)
                     : (axis ? args.ddy : args.ddx).real(lane, i) / float(scale[i]);
    }
  }
  lookup.coordinates[rank] = args.coord.real(lane, rank);
  if (!isImplicit && !args.ddx)
    lookup.lod = args.lod.real(lane);
  if (args.comparator)
    lookup.reference = project(lane, args.comparator.real(lane));
  lookup.bias = args.bias.real(lane);
  lookup.minLod = args.minLod.real(lane);
  if (isImplicit && wholeQuads(laneBit(lane)) & ~wave.active)
    wave.taintResult(lane, Cause::InactiveLane);
  return lookup;
}

Texel ImageRunner::filter(nir::TexOp op, const TexCells &args, unsigned lane) {
  const View &view = machine.getView(args.image(lane));
  const Sampler &sampler = machine.getView(args.sampler(lane)).sampler;
  Lookup lookup = getLookup(op, args, lane);
  if (op.getKind() == nir::Tex::Sample)
    return sample(view, sampler, lookup);
  if (op.getKind() == nir::Tex::QueryLod) {
    auto [level, lod] = queryLod(view, sampler, lookup);
    return {asWord(level), asWord(lod)};
  }
  if (!args.offsets)
    return gather(view, sampler, lookup, op.getComponent());
  Texel texel;
  for (unsigned i = 0; i < 4; ++i) {
    lookup.offset = {int32_t(args.offsets(lane, 2 * i)), int32_t(args.offsets(lane, 2 * i + 1))};
    texel[i] = gather(view, sampler, lookup, op.getComponent())[3];
  }
  return texel;
}

Texel ImageRunner::query(nir::TexOp op, const TexCells &args, unsigned lane) {
  const View &view = machine.getView(args.image(lane));
  ImageShape shape = getShape(op.getImage().getType());
  TexelAddress address{{}, args.lod.word(lane), args.sample.word(lane)};
  if (address.level && address.level >= view.levels())
    wave.taintResult(lane, Cause::IndexOutOfRange);
  if (op.getKind() == nir::Tex::Fetch) {
    for (unsigned i = 0; i < 3; ++i)
      address.coordinates[i] = args.coord.word(lane, i) + args.offset.word(lane, i);
    return view.load(shape, address);
  }
  if (op.getKind() != nir::Tex::Size)
    return {op.getKind() == nir::Tex::Levels ? view.levels() : view.samples()};
  auto [x, y, z] = view.size(shape, address.level);
  return {x, y, z};
}

void ImageRunner::run(nir::TexOp op) {
  nir::TexArgs a = op.getArgs();
  TexCells args{wave[a.image],      wave[a.sampler], wave[a.coord],   wave[a.projector],
                wave[a.comparator], wave[a.bias],    wave[a.lod],     wave[a.ddx],
                wave[a.ddy],        wave[a.offset],  wave[a.offsets], wave[a.minLod],
                wave[a.sample]};
  for (unsigned lane : Lanes(wave.active))
    setTexel(lane, args.sampler ? filter(op, args, lane) : query(op, args, lane));
}

template <typename Op, typename Visit>
void ImageRunner::forEachTexel(Op op, Visit visit) {
  nir::ImageType type = op.getImage().getType();
  Cells image = wave[op.getImage()], coord = wave[op.getCoord()], sample = wave[op.getSample()];
  for (unsigned lane : wave.getWriters()) {
    TexelAddress address{
        {coord.word(lane, 0), coord.word(lane, 1), coord.word(lane, 2)}, 0, sample.word(lane)};
    if (type.getDim() == nir::Dim::Subpass) {
      const Invocation &invocation = wave.invocations[lane];
      invocation.noteVarying();
      address.coordinates[0] += invocation.x;
      address.coordinates[1] += invocation.y;
    }
    visit(lane, machine.getView(image(lane)), getShape(type), address);
  }
}

void ImageRunner::run(nir::ImageLoadOp op) {
  forEachTexel(op, [&](unsigned lane, const View &view, ImageShape shape, TexelAddress address) {
    setTexel(lane, view.load(shape, address));
    const uint8_t *place = machine.info.writesMemory ? view.locate(shape, address) : nullptr;
    if (place && machine.bufferRaces.read(place, wave.now(lane)))
      wave.taintResult(lane, Cause::Race);
  });
}

void ImageRunner::run(nir::ImageStoreOp op) {
  Cells value = wave[op.getValue()];
  forEachTexel(op, [&](unsigned lane, const View &view, ImageShape shape, TexelAddress address) {
    const uint8_t *place = view.locate(shape, address);
    if (!place || wave.invocations[lane].helper)
      return;
    Texel texel, old = view.load(shape, address);
    for (unsigned i = 0; i < 4; ++i)
      texel[i] = value.shape.width == 16   ? widenChannel(view.format(shape), value(lane, i))
                 : value.shape.width == 64 ? value(lane) >> 32 * (i % 2)
                                           : value(lane, i);
    view.store(shape, address, texel);
    if (machine.bufferRaces.write(place, wave.now(lane), view.load(shape, address) != old))
      wave.report(lane, Cause::Race);
  });
}

void ImageRunner::run(nir::ImageAtomicOp op) {
  Cells to = wave.result();
  forEachTexel(op, [&](unsigned lane, const View &view, ImageShape shape, TexelAddress address) {
    bool fits = getInfo(view.format(shape)).bytes() * 8 == to.shape.width;
    Memory{wave, lane}.update(fits ? view.locate(shape, address) : nullptr, machine.bufferRaces,
                              op.getKind(), op.getData());
  });
}

Handler findImageHandler(mlir::Operation *op) {
  using namespace nir;
  return findHandler<ImageRunner, TexOp, IsResidentOp, ImageLoadOp, ImageStoreOp, ImageAtomicOp>(
      op);
}

} // namespace tepui::execution::machine
