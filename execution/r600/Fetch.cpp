// Runs the instructions of fetch clauses that read buffers and textures.

#include "tepui/execution/r600/Wave.h"
#include "tepui/execution/texels/Cube.h"

#include <cmath>

namespace tepui::execution::simulator {

Texel getTexel(const Register &gpr, unsigned lane) {
  return {gpr[0].words[lane], gpr[1].words[lane], gpr[2].words[lane], gpr[3].words[lane]};
}

static void setTexel(Register &gpr, unsigned lane, const Texel &texel) {
  for (unsigned i = 0; i < 4; ++i)
    gpr[i].set(lane, texel[i]);
}

TexelAddress getAddress(ImageShape shape, const Texel &coordinates) {
  TexelAddress address;
  std::copy_n(coordinates.begin(), shape.axes(), address.coordinates.begin());
  if (shape.axes() < 3 && (shape.arrayed || shape.kind == ImageShape::Cube))
    address.coordinates[shape.axes()] = coordinates[2];
  return address;
}

static std::optional<Format> getFormat(const FetchInstruction &fetch) {
  // The number of each layout, and that of its float form.
  constexpr std::tuple<uint8_t, uint8_t, const char *> kLayouts[] = {
      {1, 0, "R8"},         {5, 6, "R16"},      {7, 0, "R8G8"},           {13, 14, "R32"},
      {15, 16, "R16G16"},

      {26, 0, "R8G8B8A8"},  {29, 30, "R32G32"}, {31, 32, "R16G16B16A16"}, {34, 35, "R32G32B32A32"},
      {47, 48, "R32G32B32"}};
  if (fetch.dataFormat == 22)
    return Format::B10G11R11_UFLOAT_PACK32;
  if (fetch.dataFormat == 25 && !fetch.isSigned && fetch.numberFormat != NumberFormat::Scaled)
    return fetch.numberFormat == NumberFormat::Integer ? Format::A2B10G10R10_UINT_PACK32
                                                       : Format::A2B10G10R10_UNORM_PACK32;
  for (auto [fixed, floating, channels] : kLayouts) {
    if (floating && fetch.dataFormat == floating)
      return findFormat(channels + std::string("_SFLOAT"));
    // Whole words are never converted, and Mesa reads addresses as scaled ones.
    if (fetch.dataFormat == fixed && llvm::StringRef(channels).starts_with("R32"))
      return findFormat(channels + std::string("_UINT"));
    if (fetch.dataFormat == fixed)
      return findFormat(channels + std::string(fetch.isSigned ? "_S" : "_U") +
                        std::array{"NORM", "INT", "SCALED", ""}[unsigned(fetch.numberFormat)]);
  }
  return std::nullopt;
}

void Wave::fetchBuffer(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                       Register &result) {
  const Bound *buffer = find(machine.resources, fetch.resource, fetch.resourceIndex, "resource");
  if (!buffer)
    return;
  Binding::Kind kind = buffer->binding->kind;
  Format own = kind == Binding::TexelBuffer     ? buffer->view.texelFormat
               : kind <= Binding::PushConstants ? Format::R32G32B32A32_UINT
                                                : Format::R32_UINT;
  uint64_t stride = kind == Binding::GlobalMemory || fetch.noStride ? 1 : getInfo(own).bytes();
  stride = buffer->stride.value_or(stride);
  llvm::ArrayRef<uint8_t> bytes = buffer->view.bytes;
  if (fetch.opcode == FetchOpcode::GET_BUFFER_RESINFO)
    return result[0].fill(bytes.size() / (kind == Binding::TexelBuffer ? stride : 1));
  std::optional<Format> format = fetch.useResourceFormat ? own : getFormat(fetch);
  if (!format || fetch.endianSwap)
    return failUnsupported("data format " + std::to_string(fetch.dataFormat) + " in this form");
  for (unsigned lane : Lanes(lanes)) {
    uint32_t element = source[0].words[lane];
    if (fetch.fetchType == 1 && machine.environment->draw)
      element += machine.environment->draw->firstInstance;
    Returned texel{{}, *format, true};
    if (buffer->isReturnBuffer) {
      // The buffer of an indexed RAT has the same index.
      auto found = returned.find(
          {*buffer->binding->rat + fetch.resource - *buffer->binding->returnResource, element});
      if (found == returned.end() && !(helpers & laneBit(lane)))
        return fail("a return buffer is read before WAIT_ACK has seen a value there");
      if (found != returned.end())
        texel = found->second;
      if (!fetch.useResourceFormat)
        texel.format = *format;
    } else if (uint64_t at = element * stride + fetch.offset; at < bytes.size()) {
      llvm::copy(bytes.drop_front(at).take_front(getInfo(*format).bytes()), texel.bytes.begin());
    } else {
      texel.isInRange = false;
    }
    setTexel(result, lane,
             texel.isInRange ? decodeTexel(texel.format, texel.bytes.data()) : Texel{});
  }
  // Before Evergreen, the channels that a format lacks do not become 0 and 1.
  for (unsigned i = getInfo(*format).channels(); i < 4 && !machine.chip->isEvergreenOrLater(); ++i)
    result[i].defined = 0;
}

/// A cube's coordinates run from 1 to 2, and z is the face plus eight times the cube.
static std::array<float, 4> getCoordinates(const FetchInstruction &fetch, const Bound &image,
                                           const Register &source, unsigned lane) {
  std::array<float, 4> place = {};
  std::array<uint32_t, 3> size = image.view.size(image.shape, 0);
  for (unsigned i = 0; i < image.shape.axes(); ++i)
    place[i] = asFloat(source[i].words[lane]) / (fetch.normalized[i] ? 1 : size[i]);
  float layer = std::fmin(std::fmax(std::floor(asFloat(source[2].words[lane])), 0.0f), 0x1p20f);
  if (image.shape.kind == ImageShape::Cube) {
    unsigned face = std::min(unsigned(layer) % 8, 5u);
    llvm::copy(getDirection({face, {2 * place[0] - 3, 2 * place[1] - 3, 1}}), place.begin());
    place[3] = std::floor(layer / 8);
  } else if (image.shape.arrayed) {
    place[image.shape.axes()] = layer;
  }
  return place;
}

Lookup Wave::getLookup(const FetchInstruction &fetch, const Bound &image, const Register &source,
                       unsigned lane) const {
  Lookup lookup{image.shape, getCoordinates(fetch, image, source, lane)};
  // The parts of the mnemonic say which operands there are.
  llvm::SmallVector<llvm::StringRef, 4> parts;
  stringifyEnum(fetch.opcode).split(parts, '_');
  auto has = [&](llvm::StringRef part) { return llvm::is_contained(parts, part); };
  float last = asFloat(source[3].words[lane]);
  for (unsigned i = 0; i < 3; ++i)
    lookup.offset[i] = has("O") ? int16_t(textureOffsets[i].words[lane]) : fetch.texelOffset[i] / 2;
  if (has("C"))
    lookup.reference = has("L") || has("LB") ? asFloat(source[2].words[lane]) : last;
  if (has("L") || has("LZ") || has("GATHER4")) {
    lookup.lod = has("L") ? last : 0;
    return lookup;
  }
  lookup.bias = has("LB") ? last : 0;
  for (auto [axis, derivative] : llvm::enumerate(std::array{&lookup.ddx, &lookup.ddy})) {
    auto [from, to] = derivativeLanes(lane, axis, false, machine.info.hasQuads ? active : 0);
    auto first = getCoordinates(fetch, image, source, from);
    auto second = getCoordinates(fetch, image, source, to);
    for (unsigned i = 0; i < image.shape.sampleAxes(); ++i)
      (*derivative)[i] = has("G") ? asFloat(gradients[axis][i].words[lane]) : second[i] - first[i];
    if (has("G") && image.shape.kind == ImageShape::Cube) {
      auto [x, y, z, cube] = lookup.coordinates;
      *derivative = getDirection(
          {projectOnCube({x, y, z}).face, {2 * (*derivative)[0], 2 * (*derivative)[1], 0}});
    }
  }
  return lookup;
}

static Texel gatherTexels(const Bound &image, const Sampler &sampler, Lookup lookup,
                          unsigned channel, const Chip &chip) {
  // The texture unit places the footprint of an integer format as for the nearest texel.
  if (getInfo(image.view.format(image.shape)).isInteger() && image.shape.kind != ImageShape::Cube)
    for (unsigned i = 0; i < 2; ++i)
      lookup.coordinates[i] += 0.5f / float(image.view.size(image.shape, 0)[i]);
  Texel texels = gather(image.view, sampler, lookup, channel);
  if (chip.generation == Generation::Cayman)
    return texels;
  return {texels[2], texels[0], texels[1], texels[3]};
}

static Texel loadTexel(const FetchInstruction &fetch, const Bound &image, Texel coordinates) {
  // The map from samples to their places is that of an image that is not compressed.
  if (fetch.modifier)
    return {0x76543210};
  for (unsigned i = 0; i < image.shape.axes(); ++i)
    coordinates[i] += fetch.texelOffset[i] / 2;
  TexelAddress address = getAddress(image.shape, coordinates);
  (image.binding->multisampled ? address.sample : address.level) = coordinates[3];
  return image.view.load(image.shape, address);
}

void Wave::fetchTexture(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                        Register &result) {
  const Bound *image = find(machine.resources, fetch.resource, fetch.resourceIndex, "resource");
  llvm::StringRef name = stringifyEnum(fetch.opcode);
  bool filters = name.starts_with("SAMPLE"), gathers = name.starts_with("GATHER4");
  const Bound *sampler = filters || gathers || fetch.opcode == FetchOpcode::GET_LOD
                             ? find(machine.samplers, fetch.sampler, fetch.samplerIndex, "sampler")
                             : image;
  if (!image || !sampler)
    return;
  if (image->binding->kind != Binding::Image || image->shape.kind == ImageShape::Buffer)
    return fail("resource " + llvm::Twine(fetch.resource) + " is not an image");
  const View &view = image->view;
  for (unsigned lane : Lanes(lanes)) {
    auto lookup = [&] { return getLookup(fetch, *image, source, lane); };
    if (filters) {
      setTexel(result, lane, sample(view, sampler->view.sampler, lookup()));
    } else if (gathers) {
      setTexel(
          result, lane,
          gatherTexels(*image, sampler->view.sampler, lookup(), fetch.modifier, *machine.chip));
    } else if (fetch.opcode == FetchOpcode::GET_LOD) {
      auto [level, lod] = queryLod(view, sampler->view.sampler, lookup());
      setTexel(result, lane, {asWord(lod), asWord(level)});
    } else if (fetch.opcode == FetchOpcode::LD) {
      setTexel(result, lane, loadTexel(fetch, *image, getTexel(source, lane)));
    } else if (fetch.opcode == FetchOpcode::GET_TEXTURE_RESINFO) {
      auto [x, y, z] = view.size(image->shape, source[0].words[lane]);
      setTexel(result, lane,
               {x, y, z, image->binding->multisampled ? view.samples() : view.levels()});
      // The number of cubes is a driver constant.
      if (image->shape.kind == ImageShape::Cube)
        result[2].defined = 0;
    } else if (fetch.opcode == FetchOpcode::GET_NUMBER_OF_SAMPLES) {
      result[3].set(lane, view.samples());
    } else {
      return failUnsupported(name);
    }
  }
  for (Channel &channel : result)
    for (unsigned i = 0; i < image->shape.axes() && (filters || gathers); ++i)
      channel.defined &= source[i].defined;
}

static void differentiate(const Register &source, unsigned axis, bool fine, LaneMask lanes,
                          Register &result) {
  for (unsigned lane : Lanes(lanes)) {
    auto [from, to] = derivativeLanes(lane, axis, fine, lanes);
    for (auto [in, out] : llvm::zip(source, result))
      out.set(lane, asWord(asFloat(in.words[to]) - asFloat(in.words[from])),
              in.defined & laneBit(lane));
  }
}

void Wave::runFetch(const FetchInstruction &fetch, LaneMask lanes) {
  ++machine.work.fetches;
  if (fetch.relative || fetch.sourceRelative)
    return failUnsupported("the loop index");
  // Which pixels are helpers differs from quad to quad.
  if (machine.program.instructions[position].validPixelMode)
    invocations.front().noteVarying();
  Register source, result;
  for (auto [channel, swizzle] : llvm::zip(source, fetch.usedSourceSwizzle()))
    channel = select(fetch.source, swizzle);
  for (Channel &channel : result)
    channel.defined = lanes;
  switch (FetchOpcode opcode = fetch.opcode) {
  case FetchOpcode::SET_GRADIENTS_H:
  case FetchOpcode::SET_GRADIENTS_V:
    gradients[opcode == FetchOpcode::SET_GRADIENTS_V] = source;
    return;
  case FetchOpcode::SET_TEXTURE_OFFSETS:
    textureOffsets = source;
    return;
  case FetchOpcode::GET_GRADIENTS_H:
  case FetchOpcode::GET_GRADIENTS_V:
    differentiate(source, opcode == FetchOpcode::GET_GRADIENTS_V ? 1 : 0,
                  fetch.modifier || machine.environment->command.fineDerivatives, lanes, result);
    break;
  case FetchOpcode::VFETCH:
    fetchBuffer(fetch, source, lanes, result);
    for (Channel &channel : result)
      channel.defined &= source[0].defined;
    break;
  case FetchOpcode::GET_BUFFER_RESINFO:
    fetchBuffer(fetch, source, lanes, result);
    break;
  case FetchOpcode::READ_SCRATCH:
    readScratch(fetch, source, lanes, result);
    break;
  default:
    if (getInfo(opcode).form == FetchForm::Gds)
      runGds(fetch, source, lanes, result);
    else
      fetchTexture(fetch, source, lanes, result);
  }
  Channel one = select(0, kSwizzleOne);
  if (fetch.opcode == FetchOpcode::VFETCH && fetch.numberFormat == NumberFormat::Integer)
    one.fill(1);
  for (auto [channel, swizzle] : llvm::zip(registers[fetch.gpr], fetch.swizzle))
    if (swizzle != kSwizzleMasked)
      channel.assign(swizzle < 4              ? result[swizzle]
                     : swizzle == kSwizzleOne ? one
                                              : select(0, swizzle),
                     lanes);
}

} // namespace tepui::execution::simulator
