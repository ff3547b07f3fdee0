// Reads the instructions on subgroups and quads.

#include "tepui/targets/spirv/Reader.h"

using namespace mlir;
using tepui::nir::Combine;
using tepui::nir::Subgroup;
using tepui::nir::SystemValue;

namespace tepui::spirv {

/// In the order of the opcodes from OpGroupNonUniformIAdd to OpGroupNonUniformLogicalXor.
static constexpr Combine kCombines[] = {Combine::Iadd, Combine::Fadd, Combine::Imul, Combine::Fmul,
                                        Combine::Imin, Combine::Umin, Combine::Fmin, Combine::Imax,
                                        Combine::Umax, Combine::Fmax, Combine::Iand, Combine::Ior,
                                        Combine::Ixor, Combine::Iand, Combine::Ior,  Combine::Ixor};

static Value testBit(nir::Builder &b, Value ballot, Value lane) {
  return b.ine(b.iand(b.ushr(b.extractAt(ballot, b.ushr(lane, 5)), lane), 1), 0);
}

/// The bits of the lanes that a subgroup has.
static Value getLaneMask(nir::Builder &b) {
  return b.ior(b.systemValue(SystemValue::SubgroupGeMask),
               b.systemValue(SystemValue::SubgroupLtMask));
}

static Value findBit(nir::Builder &b, Value ballot, bool highest) {
  Value place = b.i32(-1);
  for (unsigned step = 0; step < 4; ++step) {
    unsigned i = highest ? step : 3 - step;
    Value word = b.extract(ballot, i);
    place = b.select(b.ine(word, 0), b.iadd(highest ? b.ufind_msb(word) : b.find_lsb(word), 32 * i),
                     place);
  }
  return place;
}

/// Gives null for an instruction that is not one of these.
Value Reader::readSubgroupValue(Instruction in) {
  Type i1 = b.getInt(1);
  // The instructions of the older extensions have no scope before their operands.
  size_t at =
      in.getOp() >= Op::OpSubgroupBallotKHR && in.getOp() != Op::OpGroupNonUniformRotateKHR ? 3 : 4;
  auto getMask = [&] { return nir::getVectorType(b.getInt(32), 4); };
  auto vote = [&](Subgroup kind, Type type) {
    return b.make<nir::SubgroupOp>(type, kind, getValue(in[at], i1));
  };
  auto read = [&](Subgroup kind, Value lane = {}) {
    Value value = getValue(in[at]);
    return b.make<nir::SubgroupOp>(value.getType(), kind,
                                   ArrayRef({value, lane}).take_front(lane ? 2 : 1));
  };
  auto getLane = [&] { return b.systemValue(SystemValue::SubgroupLane); };
  auto getIndex = [&] { return getWords(in[at + 1]); };

  switch (in.getOp()) {
  case Op::OpGroupNonUniformElect:
    return b.make<nir::SubgroupOp>(i1, Subgroup::Elect, ValueRange());
  case Op::OpGroupNonUniformAll:
  case Op::OpSubgroupAllKHR:
    return vote(Subgroup::All, i1);
  case Op::OpGroupNonUniformAny:
  case Op::OpSubgroupAnyKHR:
    return vote(Subgroup::Any, i1);
  case Op::OpGroupNonUniformAllEqual:
  case Op::OpSubgroupAllEqualKHR:
    return b.make<nir::SubgroupOp>(i1, Subgroup::AllEqual, getValue(in[at]));
  case Op::OpGroupNonUniformBallot:
  case Op::OpSubgroupBallotKHR:
    return vote(Subgroup::Ballot, getMask());
  case Op::OpGroupNonUniformBroadcastFirst:
  case Op::OpSubgroupFirstInvocationKHR:
    return read(Subgroup::BroadcastFirst);
  case Op::OpGroupNonUniformBroadcast:
  case Op::OpSubgroupReadInvocationKHR:
    return read(Subgroup::Broadcast, getIndex());
  case Op::OpGroupNonUniformShuffle:
    return read(Subgroup::Shuffle, getIndex());
  case Op::OpGroupNonUniformShuffleXor:
    return read(Subgroup::Shuffle, b.ixor(getLane(), getIndex()));
  case Op::OpGroupNonUniformShuffleUp:
    return read(Subgroup::Shuffle, b.isub(getLane(), getIndex()));
  case Op::OpGroupNonUniformShuffleDown:
    return read(Subgroup::Shuffle, b.iadd(getLane(), getIndex()));
  case Op::OpGroupNonUniformRotateKHR: {
    Value lane = getLane();
    Value low = b.isub(in[6] ? getWords(in[6]) : b.systemValue(SystemValue::SubgroupSize), 1);
    return read(Subgroup::Shuffle,
                b.ixor(lane, b.iand(b.ixor(lane, b.iadd(lane, getIndex())), low)));
  }
  case Op::OpGroupNonUniformQuadBroadcast:
    return read(Subgroup::QuadBroadcast, getIndex());
  case Op::OpGroupNonUniformQuadSwap: {
    Value value = getValue(in[4]);
    return choose(in[5], {0, 1, 2}, value.getType(), [&](uint32_t direction) {
      auto kind = Subgroup(unsigned(Subgroup::QuadSwapX) + std::min(direction, 2u));
      return b.make<nir::SubgroupOp>(value.getType(), kind, value);
    });
  }
  case Op::OpGroupNonUniformInverseBallot:
    return testBit(b, getValue(in[4], getMask()), getLane());
  case Op::OpGroupNonUniformBallotBitExtract:
    return testBit(b, getValue(in[4], getMask()), getIndex());
  case Op::OpGroupNonUniformBallotFindLSB:
    return findBit(b, getValue(in[4], getMask()), /*highest=*/false);
  case Op::OpGroupNonUniformBallotFindMSB:
    return findBit(b, b.iand(getValue(in[4], getMask()), getLaneMask(b)), /*highest=*/true);
  case Op::OpGroupNonUniformBallotBitCount: {
    Value lanes = in[4] == 0 ? getLaneMask(b)
                             : b.systemValue(in[4] == 1 ? SystemValue::SubgroupLeMask
                                                        : SystemValue::SubgroupLtMask);
    Value counts = b.bit_count(b.iand(getValue(in[5], getMask()), lanes)),
          sum = b.extract(counts, 0);
    for (unsigned i = 1; i < 4; ++i)
      sum = b.iadd(sum, b.extract(counts, i));
    return sum;
  }
  default:
    break;
  }

  size_t index = size_t(in.getOp()) - size_t(Op::OpGroupNonUniformIAdd);
  if (index >= std::size(kCombines))
    return {};
  auto operation = spv::GroupOperation(in[4]);
  if (operation > spv::GroupOperation::ClusteredReduce)
    unsupported(Twine("the group operation ") + spv::GroupOperationToString(operation));
  Value value = getNumbers(in[5], 0, kCombines[index] >= Combine::Fadd);
  auto scan = [&](uint32_t cluster) -> Value {
    check(!in[6] || llvm::isPowerOf2_32(cluster), "needs a power of two as its cluster size");
    return makeChecked<nir::ScanOp>(value.getType(), nir::Scan(in[4] % 3), kCombines[index], value,
                                    cluster);
  };
  return operation == spv::GroupOperation::ClusteredReduce
             ? choose(in[6], {1, 2, 4, 8, 16, 32, 64, 128}, value.getType(), scan)
             : scan(0);
}

bool Reader::readSubgroup(Instruction in) {
  Value result = readSubgroupValue(in);
  if (result)
    define(in, result);
  return bool(result);
}

} // namespace tepui::spirv
