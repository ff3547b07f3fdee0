// System values, and the ops that involve the pipeline or other invocations.

#include "tepui/execution/nir/Wave.h"

namespace tepui::execution::machine {
namespace {

struct StageOpRunner {
  void run(nir::SystemValueOp op);
  void run(nir::DerivativeOp op);
  void run(nir::DiscardOp op);
  void run(nir::IsHelperOp op);
  void run(nir::BarrierOp op);
  void run(nir::EmitVertexOp op) {
    for (unsigned lane : Lanes(wave.active))
      wave.invocations[lane].emitVertex(op.getStream());
  }
  void run(nir::EndPrimitiveOp op) {
    for (unsigned lane : Lanes(wave.active))
      wave.invocations[lane].endPrimitive(op.getStream());
  }
  void run(nir::SubgroupOp op);
  void run(nir::ScanOp op);

  uint64_t getSystemValue(nir::SystemValue kind, unsigned lane, unsigned i) const;
  /// Sets the result of each lane to the value of the lane `pick(lane)`.
  template <typename Pick>
  void shuffle(Cells value, Pick pick);

  Wave &wave;
};

} // namespace

uint64_t StageOpRunner::getSystemValue(nir::SystemValue kind, unsigned lane, unsigned i) const {
  using Value = nir::SystemValue;
  const Invocation &invocation = wave.invocations[lane];
  const StageInfo &info = wave.machine.info;
  const Draw *draw = wave.machine.environment->draw;
  const Dispatch *dispatch = wave.machine.environment->dispatch;
  uint32_t firstVertex = draw ? draw->firstVertex : 0,
           firstInstance = draw ? draw->firstInstance : 0;
  auto getGroups = [&] { return dispatch ? dispatch->groups[i] : 1; };
  auto getMask = [&](LaneMask mask) {
    return i < 2 ? (mask & firstLanes(info.waveSize)) >> 32 * i : 0;
  };
  auto interpolate = [&](Interpolation mode) {
    return asWord(float(invocation.barycentrics(mode)[i]));
  };
  if (kind >= Value::SubgroupLane || kind == Value::SampleMask)
    invocation.noteVarying();
  if (!invocation.primitive && kind >= Value::FragCoord && kind <= Value::BaryCoordNoPersp)
    return 0;
  // clang-format off
  switch (kind) {
  case Value::VertexIndex: return invocation.vertexId + firstVertex;
  case Value::VertexIndexZeroBase: return invocation.vertexId;
  case Value::InstanceIndex: return invocation.instanceId + firstInstance;
  case Value::InstanceIndexZeroBase: return invocation.instanceId;
  case Value::FirstVertex: return firstVertex;
  case Value::BaseInstance: return firstInstance;
  case Value::PrimitiveId: return invocation.primitiveId;
  case Value::InvocationId: return invocation.index;
  case Value::PatchVertices: return invocation.inputs.size();
  case Value::TessCoord: return asWord(invocation.tessCoord[i]);
  case Value::FragCoord: return asWord(invocation.fragCoord(i));
  case Value::FrontFacing: return invocation.primitive->frontFacing;
  case Value::PointCoord:
  case Value::SamplePosition: return asWord(0.5);
  case Value::SampleMask: return invocation.covered;
  case Value::BaryCoord: return interpolate(Interpolation::Perspective);
  case Value::BaryCoordNoPersp: return interpolate(Interpolation::Linear);
  case Value::GlobalId: return invocation.groupId[i] * info.groupSize[i] + invocation.localId[i];
  case Value::LocalId: return invocation.localId[i];
  case Value::LocalIndex: return invocation.index;
  case Value::WorkgroupId:
  case Value::WorkgroupIdZeroBase: return invocation.groupId[i];
  case Value::NumWorkgroups: return getGroups();
  case Value::WorkgroupSize: return info.groupSize[i];
  case Value::GlobalSize: return uint64_t(getGroups()) * info.groupSize[i];
  case Value::WorkDim: return 3;
  case Value::SubgroupSize: return info.waveSize;
  case Value::SubgroupLane: return lane;
  case Value::SubgroupId: return (wave.invocations.data() - wave.machine.group.data()) / info.waveSize;
  case Value::NumSubgroups: return llvm::divideCeil(wave.machine.group.size(), info.waveSize);
  case Value::SubgroupEqMask: return getMask(laneBit(lane));
  case Value::SubgroupGeMask: return getMask(~firstLanes(lane));
  case Value::SubgroupGtMask: return getMask(~firstLanes(lane + 1));
  case Value::SubgroupLeMask: return getMask(firstLanes(lane + 1));
  case Value::SubgroupLtMask: return getMask(firstLanes(lane));
  // A command has no index buffer, base group or offset, and one view, sample and shading rate.
  default: return 0;
  }
  // clang-format on
}

void StageOpRunner::run(nir::SystemValueOp op) {
  wave.map([&](unsigned lane, unsigned i) { return getSystemValue(op.getKind(), lane, i); });
}

void StageOpRunner::run(nir::DerivativeOp op) {
  Cells value = wave[op.getValue()];
  nir::Shape scalar{value.shape.width, 1, true};
  bool isCoarse =
      op.getKind() == nir::Derivative::XCoarse || op.getKind() == nir::Derivative::YCoarse;
  wave.map([&](unsigned lane, unsigned i) {
    auto [from, to] = derivativeLanes(
        lane, unsigned(op.getKind()) % 2,
        !isCoarse || wave.machine.environment->command.fineDerivatives, wave.active);
    wave.taintResult(lane, from == to ? Cause::InactiveLane
                                      : std::max(value.cause(from, i), value.cause(to, i)));
    uint64_t difference;
    nir::evaluate(nir::Alu::FSub, {}, {{scalar, &value(to, i)}, {scalar, &value(from, i)}}, scalar,
                  &difference);
    return difference;
  });
}

void StageOpRunner::run(nir::DiscardOp op) {
  Cells condition = wave[op.getCondition()];
  for (unsigned lane : Lanes(wave.active)) {
    if (!condition(lane))
      continue;
    wave.invocations[lane].helper = true;
    wave.helpers |= laneBit(lane);
    if (op.getKind() == nir::Discard::Terminate)
      wave.active &= ~laneBit(lane);
  }
  wave.active &= wholeQuads(~wave.helpers);
}

void StageOpRunner::run(nir::IsHelperOp op) {
  wave.invocations.front().noteVarying();
  wave.map([&](unsigned lane, unsigned) { return wave.invocations[lane].helper; });
}

void StageOpRunner::run(nir::BarrierOp op) {
  wave.atBarrier = op.getExecution() >= nir::Scope::Workgroup;
  wave.groupBarriers += wave.atBarrier;
  ++wave.waveBarriers;
}

template <typename Pick>
void StageOpRunner::shuffle(Cells value, Pick pick) {
  Cells to = wave.result();
  for (unsigned lane : Lanes(wave.active)) {
    uint32_t other = pick(lane);
    bool isActive = other < kMaxWaveSize && wave.active & laneBit(other);
    for (unsigned i = 0; i < to.shape.count; ++i)
      to.put(lane, i, isActive ? value.get(other, i) : Cell());
    wave.taintResult(lane, isActive ? Cause::None : Cause::InactiveLane);
  }
}

void StageOpRunner::run(nir::SubgroupOp op) {
  using nir::Subgroup;
  wave.invocations.front().noteVarying();
  LaneMask lanes = getVoters(wave.active, wave.helpers);
  unsigned first = *Lanes(lanes);
  Subgroup kind = op.getKind();
  if (kind == Subgroup::Elect)
    return wave.map([&](unsigned lane, unsigned) { return lane == first; });

  Cells value = wave[op.getArgs().front()], which = wave[op.getArgs().back()];
  switch (kind) {
  case Subgroup::BroadcastFirst:
    return shuffle(value, [&](unsigned) { return first; });
  case Subgroup::Broadcast:
  case Subgroup::Shuffle:
    return shuffle(value, which);
  case Subgroup::QuadBroadcast:
    return shuffle(
        value, [&](unsigned lane) { return which(lane) < 4 ? (lane & ~3) + which(lane) : ~0u; });
  case Subgroup::QuadSwapX:
  case Subgroup::QuadSwapY:
  case Subgroup::QuadSwapDiagonal:
    return shuffle(value, [&](unsigned lane) {
      return lane ^ (1 + unsigned(kind) - unsigned(Subgroup::QuadSwapX));
    });
  default:
    break;
  }

  LaneMask votes = 0;
  for (unsigned lane : Lanes(lanes)) {
    uint64_t equal[nir::kMaxComponents] = {value(lane)};
    if (kind == Subgroup::AllEqual)
      nir::evaluate(value.shape.isFloat ? nir::Alu::FEq : nir::Alu::IEq, {},
                    {{value.shape, &value(lane)}, {value.shape, &value(first)}},
                    {1, value.shape.count}, equal);
    votes |= LaneMask(!llvm::is_contained(llvm::ArrayRef(equal, value.shape.count), 0)) << lane;
  }
  wave.map([&](unsigned, unsigned i) -> uint64_t {
    if (kind == Subgroup::Ballot)
      return i < 2 ? votes >> 32 * i : 0;
    return kind == Subgroup::Any ? votes != 0 : votes == lanes;
  });
}

void StageOpRunner::run(nir::ScanOp op) {
  wave.invocations.front().noteVarying();
  Cells value = wave[op.getValue()];
  nir::Shape scalar{value.shape.width, 1, value.shape.isFloat};
  unsigned cluster = op.getCluster() ? std::min(op.getCluster(), kMaxWaveSize) : kMaxWaveSize;
  wave.map([&](unsigned lane, unsigned i) {
    LaneMask lanes = getVoters(wave.active, wave.helpers) &
                     (op.getKind() == nir::Scan::Reduce
                          ? firstLanes(cluster) << lane / cluster * cluster
                          : firstLanes(lane + (op.getKind() == nir::Scan::Inclusive)));
    uint64_t result = lanes ? value(*Lanes(lanes), i) : op.getIdentity();
    for (unsigned other : Lanes(lanes & (lanes - 1))) {
      uint64_t before = result;
      nir::evaluate(op.getOpcode(), {}, {{scalar, &before}, {scalar, &value(other, i)}}, scalar,
                    &result);
    }
    return result;
  });
}

Handler findStageHandler(mlir::Operation *op) {
  using namespace nir;
  return findHandler<StageOpRunner, SystemValueOp, DerivativeOp, DiscardOp, IsHelperOp, BarrierOp,
                     EmitVertexOp, EndPrimitiveOp, SubgroupOp, ScanOp>(op);
}

} // namespace tepui::execution::machine
