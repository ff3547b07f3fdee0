// Gives memory to the things that a kernel's pointers point into. See Objects.h.

#include "tepui/transforms/cl/Objects.h"
#include "tepui/transforms/nir/Lowerings.h"

using namespace mlir;
using tepui::nir::Mode;

namespace tepui::opencl {
namespace {

/// A pointer that is kept in a private object shows its owner only when that has been promoted.
constexpr unsigned kMaxRounds = 3;
/// Larger constant data is a buffer, as Direct3D has little room for a shader's own constants.
constexpr uint32_t kMaxTableBytes = 16 << 10;
/// That of `long16`.
constexpr uint32_t kMaxAlign = 128;

/// What is known of an object, and where it has been put.
struct Usage {
  nir::SpecConstOp owner;
  SmallVector<MemoryAccess, 0> accesses;
  /// The owner is used as a number.
  bool escapes = false;
  /// In local or private memory, the first byte. In global memory, the id or the input that has the
  /// address.
  uint32_t place = 0;
};

class Placer {
public:
  Placer(Kernel &kernel, MutableArrayRef<Object> objects)
      : kernel(kernel), metadata(kernel.metadata), objects(objects),
        isPool(metadata.memory == MemoryModel::Pool) {}

  LogicalResult run() {
    for (unsigned round = 1; true; ++round) {
      survey();
      if (!separateArrays() || !llvm::is_contained(isReached, true) || round == kMaxRounds)
        break;
      nir::varsToSsa(kernel.shader);
      if (failed(kernel.rewrite(kernel.tables.simplify)))
        return failure();
    }
    if (failed(checkAtomics()) || failed(placeLocal()) || failed(placePrivate()))
      return failure();
    placeGlobal();
    for (auto [object, usage] : llvm::zip(objects, usages))
      for (const MemoryAccess &access : usage.accesses)
        replace(access, accessObject(access, object, usage));
    for (const MemoryAccess &access : unknown)
      replace(access, accessAny(access));
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (usage.escapes)
        usage.owner.replaceAllUsesWith(getNumber(object, usage));
      if (usage.owner)
        usage.owner.erase();
    }
    return success();
  }

private:
  //===-- Finding the accesses --------------------------------------------------------------===//

  void survey() {
    usages.assign(objects.size(), {});
    unknown.clear();
    kernel.shader.getBody()->walk([&](Operation *op) {
      if (auto owner = dyn_cast<nir::SpecConstOp>(op))
        usages[owner.getId()].owner = owner;
      if (auto barrier = dyn_cast<nir::BarrierOp>(op))
        isCoherent |= barrier.getMemory() == nir::Scope::Device;
      if (!MemoryAccess::isOne(op))
        return;
      MemoryAccess access(op);
      if (!access.getOwner() || !access.getOwner().getType().isInteger(32))
        return;
      auto owner = access.getOwner().getDefiningOp<nir::SpecConstOp>();
      (owner ? usages[owner.getId()].accesses : unknown).push_back(access);
    });
    isReached = {};
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      usage.escapes = usage.owner && !usage.owner.getResult().hasNUses(usage.accesses.size());
      isReached[unsigned(object.space)] |= usage.escapes;
    }
  }

  /// Local memory is an array of words, so 64-bit atomics need an array of their own.
  static bool needsWideArray(const Usage &usage) {
    return !usage.escapes && getUnit(usage.accesses, 8) == 8 &&
           llvm::any_of(usage.accesses, isAtomic);
  }

  LogicalResult checkAtomics(ArrayRef<MemoryAccess> accesses, bool isInWords) {
    for (const MemoryAccess &access : accesses) {
      if (!isAtomic(access) || nir::getWidth(access.type) != 64)
        continue;
      // The chips that need a pool have none.
      if (isPool || kernel.launch.lower64Bit)
        return emitError(access.op->getLoc(), "the device has no 64-bit atomics");
      if (isInWords ||
          (access.mode == Mode::Shared && !access.getOwner().getDefiningOp<nir::SpecConstOp>()))
        return emitError(access.op->getLoc(),
                         "a 64-bit atomic needs a local variable that is known, "
                         "and that is only accessed 64 bits at a time");
    }
    return success();
  }

  LogicalResult checkAtomics() {
    for (auto [object, usage] : llvm::zip(objects, usages))
      if (failed(
              checkAtomics(usage.accesses, object.space == Space::Local && !needsWideArray(usage))))
        return failure();
    return checkAtomics(unknown, /*isInWords=*/false);
  }

  static void replace(const MemoryAccess &access, Value result) {
    if (result)
      access.op->getResult(0).replaceAllUsesWith(result);
    access.op->erase();
  }

  //===-- Objects that are variables of their own -------------------------------------------===//

  static bool isAtomic(const MemoryAccess &access) { return isa<nir::AtomicMemOp>(access.op); }

  static uint32_t getUnit(ArrayRef<MemoryAccess> accesses, uint32_t unit = 4) {
    for (const MemoryAccess &access : accesses)
      unit = std::min(unit, access.getUnit());
    return unit;
  }

  /// Each element holds one unit, so that no store has to keep part of one.
  nir::VarOp declareArray(uint32_t size, uint32_t unit, bool holdsFloats, Mode mode,
                          StringRef name) {
    nir::Builder &b = kernel.atStart();
    Type element = holdsFloats ? b.getFloat(32) : b.getInt(unit == 8 ? 64 : 32);
    return kernel.declare(nir::ArrayType::get(element, std::max(llvm::divideCeil(size, unit), 1u)),
                          mode, name);
  }

  nir::VarOp moveToArray(const Object &object, Usage &usage, Mode mode, uint32_t unit) {
    bool holdsFloats = unit == 4 && llvm::all_of(usage.accesses, [](const MemoryAccess &access) {
                         return nir::getScalarType(access.type).isF32();
                       });
    nir::VarOp array = declareArray(*object.size, unit, holdsFloats, mode, object.name);
    array->setLoc(object.loc);
    if (object.isConstant) {
      SmallVector<int64_t> elements(nir::getNumElements(array.getPointee()));
      for (auto [i, byte] : llvm::enumerate(object.bytes))
        elements[i / unit] |= int64_t(byte) << i % unit * 8;
      array.setInit(elements);
    }
    for (const MemoryAccess &access : std::exchange(usage.accesses, {}))
      replace(access, access.redirect(kernel.at(access.op), array, unit, nullptr));
    return array;
  }

  /// Takes the private and constant objects that no other access can reach. Gives whether there
  /// are private ones, which may now be promoted.
  bool separateArrays() {
    bool found = false;
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (usage.escapes || usage.accesses.empty() || llvm::any_of(usage.accesses, isAtomic))
        continue;
      bool isIndexed = llvm::any_of(usage.accesses, [](const MemoryAccess &access) {
        return !nir::getConstant(access.getOffset());
      });
      if (object.space == Space::Private) {
        metadata.privateSize += isIndexed ? *object.size : 0;
        moveToArray(object, usage, Mode::Function, getUnit(usage.accesses));
        found = true;
      } else if (object.isConstant && *object.size <= kMaxTableBytes && !(isIndexed && isPool) &&
                 llvm::all_of(usage.accesses,
                              [](auto &one) { return isa<nir::LoadMemOp>(one.op); })) {
        moveToArray(object, usage, isIndexed ? Mode::Constant : Mode::Private,
                    getUnit(usage.accesses));
      }
    }
    return found;
  }

  //===-- Objects that share a space --------------------------------------------------------===//

  static bool isUsed(const Usage &usage) { return usage.escapes || !usage.accesses.empty(); }

  LogicalResult placeLocal() {
    uint64_t end = 0, apart = 0, unsized = 0;
    SmallVector<nir::VarOp> wide;
    auto place = [&](const Object &object, Usage &usage) {
      if (object.argument) {
        object.argument->localOffset = llvm::alignTo(end, object.align);
        object.argument->localSize = *object.size;
      }
      if (needsWideArray(usage)) {
        wide.push_back(moveToArray(object, usage, Mode::Shared, 8));
        wide.back().setDriverLocation(apart);
        apart += llvm::alignTo(*object.size, 8);
        return;
      }
      usage.place = llvm::alignTo(end, object.align);
      end = llvm::alignTo(end, object.align) + llvm::alignTo(*object.size, 4);
    };
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (object.space == Space::Local && !object.size)
        ++unsized;
      else if (object.space == Space::Local && (object.argument || isUsed(usage)))
        place(object, usage);
    }
    uint64_t taken = llvm::alignTo(end, kMaxAlign) + apart;
    uint64_t rest = kMaxLocalBytes - std::min<uint64_t>(taken, kMaxLocalBytes);
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (object.space == Space::Local && !object.size) {
        object.size = std::max<uint64_t>(llvm::alignDown(rest / unsized, kMaxAlign), kMaxAlign);
        object.align = kMaxAlign;
        place(object, usage);
      }
    }
    end = llvm::alignTo(end, apart ? 8 : 4);
    for (nir::VarOp array : wide)
      array.setDriverLocation(end + array.getDriverLocation());
    if (end + apart > kMaxLocalBytes)
      return emitError(kernel.shader.getLoc())
             << "'" << metadata.name << "' needs " << end + apart
             << " bytes of local memory, and there are " << kMaxLocalBytes;
    kernel.shader.setSharedSize(end);
    metadata.localSize = end + apart;
    return success();
  }

  LogicalResult placePrivate() {
    uint64_t end = 0;
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (object.space != Space::Private || !isUsed(usage))
        continue;
      if (auto *atomic = llvm::find_if(usage.accesses, isAtomic); atomic != usage.accesses.end())
        return emitError(atomic->op->getLoc(), "private memory has no atomics");
      usage.place = llvm::alignTo(end, 4);
      end = llvm::alignTo(end, 4) + *object.size;
      if (end >> kSpaceShift)
        return emitError(object.loc, "private memory needs over 512 MiB");
      privateUnit = getUnit(usage.accesses, privateUnit);
    }
    if (!end)
      return success();
    for (const MemoryAccess &access : unknown)
      if (getSpace(access.mode).value_or(Space::Private) == Space::Private)
        privateUnit = getUnit(access, privateUnit);
    metadata.privateSize += end;
    privateMemory = declareArray(end, privateUnit, false, Mode::Function, "private");
    return success();
  }

  void placeGlobal() {
    metadata.firstBufferId = metadata.numUavs;
    metadata.numUavs += isPool;
    for (auto [object, usage] : llvm::zip(objects, usages)) {
      if (object.space != Space::Global)
        continue;
      if (object.argument && !isPool) {
        object.argument->id = usage.place = metadata.numUavs++;
      } else if (!object.argument && isUsed(usage)) {
        ProgramData data{object.name.str(), object.isConstant, std::move(object.bytes)};
        usage.place = isPool ? kernel.addInput() : metadata.numUavs++;
        (isPool ? data.offset : data.id) = usage.place;
        metadata.data.push_back(std::move(data));
      }
    }
  }

  /// The owner as a pointer holds it.
  Value getNumber(const Object &object, const Usage &usage) {
    nir::Builder &b = kernel.at(kernel.getInputs()->getNextNode());
    if (object.space != Space::Global)
      return b.i32(uint32_t(object.space) << kSpaceShift | usage.place);
    // Arguments may be null, or share a buffer, which only the runtime knows.
    if (object.argument)
      return isPool ? b.i32(0) : kernel.loadInput(object.argument->offset + 4);
    return isPool ? kernel.loadInput(usage.place) : b.i32(usage.place);
  }

  //===-- Accesses --------------------------------------------------------------------------===//

  Value getBuffer(Value index, nir::Access access = nir::Access::None) {
    if (!buffers) {
      uint32_t count = std::max(metadata.numUavs - metadata.firstBufferId, 1u);
      metadata.numUavs = metadata.firstBufferId + count;
      buffers = kernel.declareResource(nir::ArrayType::get(kernel.getBlockType(0), count),
                                       Mode::Ssbo, "buffers", kUavSet, metadata.firstBufferId);
      buffers.setFlags(isCoherent ? nir::VarFlags::Coherent : nir::VarFlags::None);
    }
    return kernel.getDescriptor(buffers, index, access);
  }

  /// `start` is where the object is in its space. An access that its space does not allow is
  /// undefined, and does nothing.
  Value accessSpace(nir::Builder &b, const MemoryAccess &access, Space space, Value start) {
    if (space == Space::Global)
      return access.redirect(b, Mode::Ssbo, getBuffer(nullptr), start);
    if (space == Space::Local)
      return access.redirect(b, Mode::Shared, nullptr, start);
    if (space == Space::Private && privateMemory && !isAtomic(access))
      return access.redirect(b, privateMemory, privateUnit, start);
    if (space == Space::Inputs && isa<nir::LoadMemOp>(access.op))
      return access.redirect(b, Mode::Ubo, kernel.getDescriptor(kernel.getInputs()), nullptr);
    return access.op->getNumResults() ? b.undef(access.type) : nullptr;
  }

  Value accessObject(const MemoryAccess &access, const Object &object, const Usage &usage) {
    nir::Builder &b = kernel.at(access.op);
    if (object.space != Space::Global)
      return accessSpace(b, access, object.space, b.i32(usage.place));
    if (isPool)
      return accessSpace(b, access, object.space,
                         object.argument ? nullptr : kernel.loadInput(usage.place));
    return access.redirect(b, Mode::Ssbo, getBuffer(b.i32(usage.place - metadata.firstBufferId)),
                           nullptr);
  }

  static std::optional<Space> getSpace(Mode mode) {
    if (mode == Mode::Generic)
      return std::nullopt;
    return mode == Mode::Global || mode == Mode::Constant ? Space::Global
           : mode == Mode::Shared                         ? Space::Local
           : mode == Mode::KernelInput                    ? Space::Inputs
                                                          : Space::Private;
  }

  /// The owner is in one of `spaces`.
  Value accessOneOf(nir::Builder &b, const MemoryAccess &access, ArrayRef<Space> spaces) {
    Value owner = access.getOwner();
    if (spaces.size() > 1)
      return b.ifElse(
          isInSpace(b, owner, spaces[0]), access.op->getResultTypes(),
          [&] { return accessOneOf(b, access, spaces.take_front()); },
          [&] { return accessOneOf(b, access, spaces.drop_front()); });
    if (spaces[0] != Space::Global)
      return accessSpace(b, access, spaces[0], b.iand(owner, llvm::maxUIntN(kSpaceShift)));
    if (isPool)
      return accessSpace(b, access, Space::Global, owner);
    Value buffer = getBuffer(b.isub(owner, metadata.firstBufferId), nir::Access::NonUniform);
    return access.redirect(b, Mode::Ssbo, buffer, nullptr);
  }

  Value accessAny(const MemoryAccess &access) {
    SmallVector<Space, 4> spaces;
    std::optional<Space> stated = getSpace(access.mode);
    for (Space space : {Space::Local, Space::Private, Space::Inputs})
      if (!stated && isReached[unsigned(space)])
        spaces.push_back(space);
    // A pointer that comes from memory may be into any buffer.
    spaces.push_back(stated.value_or(Space::Global));
    return accessOneOf(kernel.at(access.op), access, spaces);
  }

  Kernel &kernel;
  Metadata &metadata;
  MutableArrayRef<Object> objects;
  bool isPool;

  std::vector<Usage> usages;
  /// The accesses whose owner is not known.
  SmallVector<MemoryAccess, 0> unknown;
  /// By space, whether such an access may go there.
  std::array<bool, 8> isReached = {};
  /// A fence for the whole device orders only coherent buffers.
  bool isCoherent = false;

  nir::VarOp buffers, privateMemory;
  uint32_t privateUnit = 4;
};

} // namespace

LogicalResult placeObjects(Kernel &kernel, MutableArrayRef<Object> objects) {
  return Placer(kernel, objects).run();
}

} // namespace tepui::opencl
