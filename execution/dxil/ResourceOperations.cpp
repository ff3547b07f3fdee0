// Handles, buffers and textures.

#include "tepui/execution/dxil/Operations.h"
#include "tepui/execution/texels/Sampling.h"

namespace tepui::execution::dxil {

uint32_t Shader::bind(RegisterClass registerClass, uint32_t space, uint32_t index) {
  auto [entry, isNew] = viewIndices.try_emplace({registerClass, space, index}, views.size());
  if (!isNew)
    return entry->second;
  View &view = views.emplace_back();
  const RegisterRange *range = source.findRange(registerClass, space, index);
  if (!range)
    failure = (llvm::Twine("register ") + llvm::Twine("tubs"[unsigned(registerClass)]) +
               llvm::Twine(index) + " of space " + llvm::Twine(space) + " is bound to nothing")
                  .str();
  else if (range->source == RegisterRange::Descriptors)
    view = environment->resolve({range->set, range->binding, index - range->first});
  else
    view.bytes = range->source == RegisterRange::PushConstants ? pushConstants : runtimeData;
  return entry->second;
}

/// Makes a handle for each lane's register in a range that the metadata declares.
static void createHandles(Wave &wave, const Instruction &instruction, RegisterClass registerClass,
                          const ResourceRange *range, unsigned indexOperand) {
  if (!range) {
    wave.shader.failure = "a handle names a resource that the metadata lacks";
    return;
  }
  std::optional<uint32_t> lastIndex;
  Handle handle = {0, uint16_t(range->stride), range->kind};
  wave.map(instruction, [&](const Operands &x, unsigned) {
    uint32_t index = x.u(indexOperand);
    if (std::exchange(lastIndex, index) != index) {
      handle.view = range->holds(index) ? wave.shader.bind(registerClass, range->space, index) : 0;
      if (!handle.view)
        wave.shader.noteUndefined("an index outside an array of resources");
    }
    return llvm::bit_cast<uint64_t>(handle);
  });
}

static void createHandle(Wave &wave, const Instruction &instruction) {
  Operands x = wave.operands(instruction, 0);
  const auto &ranges = wave.shader.interface.resources[x.u(0) % 4];
  auto found = ranges.find(x.u(1));
  createHandles(wave, instruction, RegisterClass(x.u(0) % 4),
                found == ranges.end() ? nullptr : &found->second, 2);
}

/// The binding is the first and last register, the space and the class.
static void createHandleFromBinding(Wave &wave, const Instruction &instruction) {
  Operands x = wave.operands(instruction, 0);
  const ResourceRange *found = nullptr;
  for (const auto &[id, range] : wave.shader.interface.resources[x.u(3) % 4])
    if (range.first == x.u(0) && range.space == x.u(2))
      found = &range;
  createHandles(wave, instruction, RegisterClass(x.u(3) % 4), found, 4);
}

static void annotateHandle(Wave &wave, const Instruction &instruction) {
  wave.map(instruction, [](const Operands &x, unsigned) {
    auto handle = llvm::bit_cast<Handle>(x.u(0));
    handle.kind = ResourceKind(x.u(1));
    handle.stride = x.u(2);
    return llvm::bit_cast<uint64_t>(handle);
  });
}

namespace {

/// One lane's use of the resource that is its first operand.
struct Access {
  Access(Wave &wave, const Instruction &instruction, unsigned lane)
      : wave(wave), instruction(instruction), lane(lane), x(wave.operands(instruction, lane)),
        handle(llvm::bit_cast<Handle>(x.u(0))), view(wave.view(x.u(0))) {}

  ImageShape shape() const;
  bool isRaw() const { return handle.kind >= ResourceKind::RawBuffer; }
  bool isMultisampled() const {
    return handle.kind == ResourceKind::Texture2DMS ||
           handle.kind == ResourceKind::Texture2DMSArray;
  }
  TexelAddress address(unsigned first) const {
    return {{uint32_t(x.u(first)), uint32_t(x.u(first + 1)), uint32_t(x.u(first + 2))}};
  }
  /// A component of a raw or structured buffer. Hardware ignores the bits that misalign it.
  uint8_t *locateRaw(unsigned first, unsigned component) const {
    uint64_t offset = x.u(first), size = instruction.width / 8;
    if (handle.kind == ResourceKind::StructuredBuffer)
      offset = offset * handle.stride + x.u(first + 1);
    return view.locate((offset & ~(std::min<uint64_t>(size, 4) - 1)) + component * size, size);
  }
  void set(unsigned member, uint64_t value) const { wave.set(instruction, lane, value, member); }
  void setTexel(const Texel &texel) const {
    bool isHalf = instruction.isFloat && instruction.width == 16;
    for (unsigned i = 0; i < 4; ++i)
      set(i, isHalf ? toHalf(asFloat(texel[i])) : texel[i]);
  }
  void storeTexel(const TexelAddress &address, unsigned first) const {
    Texel texel;
    for (unsigned i = 0; i < 4; ++i)
      texel[i] = instruction.width == 16 ? widenChannel(view.format(shape()), x.u(first + i))
                                         : x.u(first + i);
    view.store(shape(), address, texel);
  }

  Wave &wave;
  const Instruction &instruction;
  unsigned lane;
  Operands x;
  Handle handle;
  const View &view;
};

} // namespace

ImageShape Access::shape() const {
  // By resource kind, from Texture1D.
  constexpr ImageShape shapes[] = {
      {ImageShape::D1},       {ImageShape::D2},       {ImageShape::D2},
      {ImageShape::D3},       {ImageShape::Cube},     {ImageShape::D1, true},
      {ImageShape::D2, true}, {ImageShape::D2, true}, {ImageShape::Cube, true}};
  unsigned index = unsigned(handle.kind) - 1;
  return index < std::size(shapes) ? shapes[index] : ImageShape{ImageShape::Buffer};
}

template <void (*Read)(const Access &)>
static void reads(Wave &wave, const Instruction &instruction) {
  for (unsigned lane : Lanes(wave.active))
    Read(Access(wave, instruction, lane));
}

template <void (*Write)(const Access &)>
static void writes(Wave &wave, const Instruction &instruction) {
  for (unsigned lane : Lanes(wave.active & ~wave.helpers))
    Write(Access(wave, instruction, lane));
}

static void loadConstant(const Access &a) {
  unsigned width = a.instruction.width;
  a.set(0, readBits(a.view.locate(a.x.u(1), width / 8), width));
}

static void loadConstantRow(const Access &a) {
  unsigned width = a.instruction.width, size = width / 8;
  for (uint64_t i = 0; i < 16 / size; ++i)
    a.set(i, readBits(a.view.locate(16 * a.x.u(1) + i * size, size), width));
}

static void loadBuffer(const Access &a) {
  if (!a.isRaw())
    return a.setTexel(a.view.load(a.shape(), {{uint32_t(a.x.u(1))}}));
  uint64_t mask = Op(a.instruction.code) == Op::RawBufferLoad ? a.x.u(3) : 15;
  for (unsigned i = 0; i < 4; ++i)
    a.set(i, readBits(mask >> i & 1 ? a.locateRaw(1, i) : nullptr, a.instruction.width));
}

static void storeBuffer(const Access &a) {
  if (!a.isRaw())
    return a.storeTexel(a.address(1), 3);
  for (unsigned i : Lanes(a.x.u(7) & 15))
    writeBits(a.locateRaw(1, i), a.instruction.width, a.x.u(3 + i));
}

static void loadTexture(const Access &a) {
  TexelAddress address = a.address(2);
  (a.isMultisampled() ? address.sample : address.level) = a.x.u(1);
  for (unsigned axis = 0; axis < a.shape().axes(); ++axis)
    address.coordinates[axis] += llvm::SignExtend32<4>(a.x.u(5 + axis));
  a.setTexel(a.view.load(a.shape(), address));
}

static void storeTexture(const Access &a) {
  TexelAddress address = a.address(1);
  if (Op(a.instruction.code) == Op::TextureStoreSample)
    address.sample = a.x.u(9);
  a.storeTexel(address, 4);
}

static void updateAtomically(const Access &a) {
  bool compares = Op(a.instruction.code) == Op::AtomicCompareExchange;
  unsigned first = compares ? 1 : 2, width = a.instruction.width;
  uint8_t *place = nullptr;
  if (a.isRaw())
    place = a.locateRaw(first, 0);
  else if (getInfo(a.view.format(a.shape())).bytes() * 8 == width)
    place = a.view.locate(a.shape(), a.address(first));
  a.set(0, applyAtomic(compares ? Atomic::Compare : Atomic(a.x.u(1)), place, width, a.x.u(5),
                       a.x.u(4)));
}

static void getDimensions(const Access &a) {
  if (a.isRaw()) {
    bool isStructured = a.handle.kind == ResourceKind::StructuredBuffer && a.handle.stride;
    return a.set(0, a.view.bytes.size() / (isStructured ? a.handle.stride : 1));
  }
  auto [x, y, z] = a.view.size(a.shape(), a.x.u(1));
  a.setTexel({x, y, z, a.isMultisampled() ? a.view.samples() : a.view.levels()});
}

/// The operands after the texture and the sampler start with the coordinates.
static Lookup getLookup(const Access &a, unsigned coordinates) {
  Lookup lookup{a.shape()};
  for (unsigned i = 0; i < coordinates; ++i)
    lookup.coordinates[i] = asFloat(a.x.u(2 + i));
  return lookup;
}

static void setImplicitDerivatives(const Access &a, Lookup &lookup) {
  for (unsigned axis = 0; axis < 2; ++axis) {
    auto [from, to] = derivativeLanes(a.lane, axis, /*fine=*/false, a.wave.active);
    for (unsigned i = 0; i < 3; ++i)
      (axis ? lookup.ddy : lookup.ddx)[i] = asFloat(a.wave.operands(a.instruction, to).u(2 + i)) -
                                            asFloat(a.wave.operands(a.instruction, from).u(2 + i));
  }
}

static void sampleTexture(const Access &a) {
  auto op = Op(a.instruction.code);
  auto isAny = [&](std::initializer_list<Op> ops) { return llvm::is_contained(ops, op); };
  Lookup lookup = getLookup(a, 4);
  for (unsigned i = 0; i < 3; ++i)
    lookup.offset[i] = llvm::SignExtend32<4>(a.x.u(6 + i));

  unsigned position = 9;
  auto next = [&] { return asFloat(a.x.u(position++)); };
  if (!isAny({Op::Sample, Op::SampleBias, Op::SampleLevel, Op::SampleGrad}))
    lookup.reference = next();
  if (isAny({Op::SampleLevel, Op::SampleCmpLevel, Op::SampleCmpLevelZero})) {
    lookup.lod = op == Op::SampleCmpLevelZero ? 0 : next();
  } else {
    if (isAny({Op::SampleGrad, Op::SampleCmpGrad})) {
      lookup.ddx = {next(), next(), next()};
      lookup.ddy = {next(), next(), next()};
    } else {
      setImplicitDerivatives(a, lookup);
    }
    if (isAny({Op::SampleBias, Op::SampleCmpBias}))
      lookup.bias = next();
    lookup.minLod = next();
  }
  a.setTexel(sample(a.view, a.wave.view(a.x.u(1)).sampler, lookup));
}

static void gatherTexture(const Access &a) {
  Lookup lookup = getLookup(a, 4);
  lookup.offset = {llvm::SignExtend32<6>(a.x.u(6)), llvm::SignExtend32<6>(a.x.u(7))};
  if (Op(a.instruction.code) == Op::TextureGatherCmp)
    lookup.reference = asFloat(a.x.u(9));
  a.setTexel(gather(a.view, a.wave.view(a.x.u(1)).sampler, lookup, a.x.u(8)));
}

static void calculateLod(const Access &a) {
  Lookup lookup = getLookup(a, 3);
  setImplicitDerivatives(a, lookup);
  a.set(0, asWord(queryLod(a.view, a.wave.view(a.x.u(1)).sampler, lookup)[!a.x.u(5)]));
}

llvm::ArrayRef<Operation> getResourceOperations() {
  constexpr uint8_t kResult = Operation::kResult;
  static constexpr Operation table[] = {
      {Op::CreateHandle, 4, kResult, createHandle},
      {Op::CreateHandleFromBinding, 6, kResult, createHandleFromBinding},
      {Op::AnnotateHandle, 3, kResult, annotateHandle},
      {Op::CBufferLoad, 3, kResult, reads<loadConstant>},
      {Op::CBufferLoadLegacy, 2, kResult, reads<loadConstantRow>},
      {Op::BufferLoad, 3, kResult, reads<loadBuffer>},
      {Op::RawBufferLoad, 5, kResult, reads<loadBuffer>},
      {Op::BufferStore, 8, 3, writes<storeBuffer>},
      {Op::RawBufferStore, 9, 3, writes<storeBuffer>},
      {Op::TextureLoad, 8, kResult, reads<loadTexture>},
      {Op::TextureStore, 9, 4, writes<storeTexture>},
      {Op::TextureStoreSample, 10, 4, writes<storeTexture>},
      {Op::AtomicBinOp, 6, kResult, writes<updateAtomically>},
      {Op::AtomicCompareExchange, 6, kResult, writes<updateAtomically>},
      {Op::GetDimensions, 2, kResult, reads<getDimensions>},
      {Op::Sample, 10, kResult, reads<sampleTexture>},
      {Op::SampleBias, 11, kResult, reads<sampleTexture>},
      {Op::SampleLevel, 10, kResult, reads<sampleTexture>},
      {Op::SampleGrad, 16, kResult, reads<sampleTexture>},
      {Op::SampleCmp, 11, kResult, reads<sampleTexture>},
      {Op::SampleCmpLevelZero, 10, kResult, reads<sampleTexture>},
      {Op::SampleCmpLevel, 11, kResult, reads<sampleTexture>},
      {Op::SampleCmpBias, 12, kResult, reads<sampleTexture>},
      {Op::SampleCmpGrad, 17, kResult, reads<sampleTexture>},
      {Op::TextureGather, 9, kResult, reads<gatherTexture>},
      {Op::TextureGatherCmp, 10, kResult, reads<gatherTexture>},
      {Op::CalculateLod, 6, kResult, reads<calculateLod>},
  };
  return table;
}

} // namespace tepui::execution::dxil
