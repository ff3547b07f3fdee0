// Storage buffers and images: they are read by fetches, and written through RATs.

#include "tepui/transforms/nir/Driver.h"
#include "tepui/transforms/nir/Pointers.h"
#include "tepui/transforms/r600/Emit.h"
#include "tepui/transforms/r600/Patterns.h"

using namespace mlir;
using tepui::nir::Atomic;
using tepui::nir::VarFlags;

namespace tepui::r600 {

void findReadOnlyImages(nir::ShaderOp shader) {
  auto onlyReads = [](Operation *access) {
    return isa<nir::LoadOp>(access) &&
           llvm::all_of(access->getUsers(), llvm::IsaPred<nir::ImageLoadOp, nir::TexOp>);
  };
  // One binding may have several variables.
  SmallVector<nir::VarOp> images;
  llvm::SmallDenseSet<std::pair<uint64_t, uint64_t>> written;
  for (nir::VarOp var : shader.getOps<nir::VarOp>())
    if (isa<nir::ImageType>(nir::stripArrays(var.getPointee())) &&
        !llvm::all_of(nir::VariableUses(images.emplace_back(var)).accesses, onlyReads))
      written.insert({var.getSet(), var.getBinding()});
  for (nir::VarOp var : images)
    var.setFlags(bitEnumSet(var.getFlags(), VarFlags::NonWritable,
                            !written.contains({var.getSet(), var.getBinding()})));
}

/// Each lane of each wavefront has an element of a RAT's return buffer.
static Value getReturnIndex(nir::Builder &b) {
  Type word = b.getInt(32);
  Arg all = Arg::literal(~0u);
  Value lane = emit<AluOp>(b, AluOpcode::MBCNT_32LO_ACCUM_PREV_INT, word, {all, all});
  Value wave = emit<AluOp>(b, AluOpcode::MULADD_UINT24, word,
                           {Source{Source::EngineId}, Arg::literal(256), Source{Source::WaveId}});
  return emit<AluOp>(b, AluOpcode::MULADD_UINT24, word, {wave, Arg::literal(64), lane});
}

/// `data` is x, y, z and w; y is filled in if the old value is wanted, as a `scalar`.
static Value emitRat(nir::Builder &b, RatOpcode opcode, Args data, ArrayRef<Arg> address,
                     Value descriptor, Type scalar = {}, Instruction fetch = fetchWords(1)) {
  Value index = scalar ? getReturnIndex(b) : Value();
  data.resize(4);
  if (index)
    data[1] = index;
  data.append(address.begin(), address.end());
  emit<RatOp>(b, opcode, {}, data, descriptor);
  fetch.target = fetch.isVolatile = 1;
  return index ? emitFour(b, fetch, scalar, {index}, descriptor) : Value();
}

template <typename Op>
static Value lowerAtomic(nir::Builder &b, Op op, ArrayRef<Arg> address, Value descriptor) {
  using O = RatOpcode;
  // By nir::Atomic.
  static constexpr O kOpcodes[] = {O::OR_RTN,          O::XCHG_RTN,     O::XCHG_RTN,
                                   O::CMPXCHG_INT_RTN, O::ADD_RTN,      O::MIN_INT_RTN,
                                   O::MAX_INT_RTN,     O::MIN_UINT_RTN, O::MAX_UINT_RTN,
                                   O::AND_RTN,         O::OR_RTN,       O::XOR_RTN};
  Args data(4);
  data[0] = op.getKind() == Atomic::Load ? b.i32(0) : Value(op.getData()[0]);
  if (op.getKind() == Atomic::CompareExchange)
    data[getChip(b).generation == Generation::Cayman ? 2 : 3] = op.getData()[1];
  return b.extract(
      emitRat(b, kOpcodes[unsigned(op.getKind())], data, address, descriptor, op.getType()), 0);
}

template <typename Op>
static bool isNative(Op op) {
  return hasWords(op.getType()) && op.getKind() <= Atomic::Ixor;
}

// load_mem ssbo[base + offset] -> VFETCH(offset / 4) at base
static Value lowerLoad(nir::Builder &b, nir::LoadMemOp op) {
  if (op.getMode() != nir::Mode::Ssbo || !hasWords(op.getType()))
    return nullptr;
  unsigned count = nir::getNumComponents(op.getType());
  Instruction fetch = fetchWords(count);
  fetch.base = op.getBase() & 0xffff;
  fetch.isVolatile = nir::getEffect(op) != nir::Effect::None;
  Value index = b.iadd(divideExactly(b, op.getOffset(), 2), (op.getBase() - fetch.base) / 4);
  return b.slice(emitFour(b, fetch, nir::getScalarType(op.getType()), {index}, op.getBuffer()), 0,
                 count);
}

// store_mem ssbo[a], vec(x, y) -> STORE_TYPED(x, a / 4); STORE_TYPED(y, a / 4 + 1)
static bool lowerStore(nir::Builder &b, nir::StoreMemOp op) {
  if (op.getMode() != nir::Mode::Ssbo || !hasWords(op.getValue().getType()))
    return false;
  Value index = divideExactly(b, op.getOffset(), 2);
  for (unsigned i = 0; i < nir::getNumComponents(op.getValue().getType()); ++i)
    emitRat(b, RatOpcode::STORE_TYPED, {b.extract(op.getValue(), i)},
            {b.iadd(index, op.getBase() / 4 + i)}, op.getBuffer());
  return true;
}

/// A RAT takes every coordinate that its kind of resource has: one for a buffer, else three.
static Args getImageAddress(nir::Builder &b, Value image, Value coord) {
  if (cast<nir::ImageType>(image.getType()).getDim() == nir::Dim::Buffer)
    return {coord};
  Args address = placeCoordinates(b, image, coord);
  for (Arg &arg : address)
    arg = arg.value ? arg : Arg::literal(0);
  return address;
}

static Value lowerImageLoad(nir::Builder &b, nir::ImageLoadOp op) {
  Type type = op.getResult().getType(), scalar = nir::getScalarType(type);
  Value image = op.getImage(), coord = op.getCoord();
  nir::VarOp var = nir::getVariable(image);
  if (!var || !hasWords(type) || op.getResidency())
    return nullptr;
  if (op.getImage().getType().getDim() == nir::Dim::Subpass) {
    Value pixel = b.slice(b.systemValue(nir::SystemValue::FragCoord), 0, 2);
    coord = b.iadd(b.slice(coord, 0, 2), b.convert(nir::Alu::F2I, b.getInt(32), pixel));
    return fetchTexel(b, scalar, image, coord, {}, op.getSample());
  }
  // The texture cache does not see what RATs write.
  if (var.has(VarFlags::NonWritable) && !var.has(VarFlags::Coherent | VarFlags::Volatile) &&
      !bitEnumContainsAny(op.getAccess(), nir::Access::Coherent))
    return fetchTexel(b, scalar, image, coord, {}, op.getSample());
  if (op.getSample())
    return nullptr;
  return emitRat(b, RatOpcode::NOP_RTN, {}, getImageAddress(b, image, coord), image, scalar,
                 FetchOpcode::VFETCH);
}

static bool lowerImageStore(nir::Builder &b, nir::ImageStoreOp op) {
  if (op.getSample() || !hasWords(op.getValue().getType()))
    return false;
  Args data;
  for (unsigned i = 0; i < 4; ++i)
    data.push_back(b.extract(op.getValue(), i));
  emitRat(b, RatOpcode::STORE_TYPED, data, getImageAddress(b, op.getImage(), op.getCoord()),
          op.getImage());
  return true;
}

void populateLowerStoragePatterns(RewritePatternSet &patterns) {
  nir::addLowering<nir::LoadMemOp>(patterns, lowerLoad);
  nir::addLowering<nir::StoreMemOp>(patterns, lowerStore);
  nir::addLowering<nir::ImageLoadOp>(patterns, lowerImageLoad);
  nir::addLowering<nir::ImageStoreOp>(patterns, lowerImageStore);
  nir::addLowering<nir::AtomicMemOp>(patterns, [](nir::Builder &b, nir::AtomicMemOp op) {
    return op.getMode() == nir::Mode::Ssbo && isNative(op)
               ? lowerAtomic(b, op, {divideExactly(b, op.getOffset(), 2)}, op.getBuffer())
               : Value();
  });
  nir::addLowering<nir::ImageAtomicOp>(patterns, [](nir::Builder &b, nir::ImageAtomicOp op) {
    return !op.getSample() && isNative(op)
               ? lowerAtomic(b, op, getImageAddress(b, op.getImage(), op.getCoord()), op.getImage())
               : Value();
  });
  // The resource of a storage buffer states its size in bytes.
  nir::addLowering<nir::BufferSizeOp>(patterns, [](nir::Builder &b, nir::BufferSizeOp op) {
    return getBufferSize(b, op.getBuffer());
  });
}

} // namespace tepui::r600
