// The functions that run each kind of instruction.

#ifndef TEPUI_EXECUTION_DXIL_OPERATIONS_H
#define TEPUI_EXECUTION_DXIL_OPERATIONS_H

#include "tepui/execution/dxil/Wave.h"

namespace tepui::execution::dxil {

/// The opcodes of dx.op calls, up to shader model 6.8, for the six stages.
enum class Op : uint16_t {
  // clang-format off
  LoadInput = 4, StoreOutput, FAbs, Saturate, IsNaN, IsInf, IsFinite, IsNormal, Cos, Sin, Tan, Acos,
  Asin, Atan, Hcos, Hsin, Htan, Exp, Frc, Log, Sqrt, Rsqrt, RoundNearest, RoundDown, RoundUp,
  RoundZero, Bfrev, Countbits, FirstbitLo, FirstbitHi, FirstbitSHi, FMax, FMin, IMax, IMin, UMax,
  UMin, IMul, UMul, UDiv, UAddc, USubb, FMad, Fma, IMad, UMad, Ibfe = 51, Ubfe, Bfi, Dot2, Dot3,
  Dot4,
  CreateHandle = 57, CBufferLoad, CBufferLoadLegacy, Sample, SampleBias, SampleLevel, SampleGrad,
  SampleCmp, SampleCmpLevelZero, TextureLoad, TextureStore, BufferLoad, BufferStore,
  CheckAccessFullyMapped = 71, GetDimensions, TextureGather, TextureGatherCmp,
  RenderTargetGetSamplePosition = 76, RenderTargetGetSampleCount,
  AtomicBinOp, AtomicCompareExchange, Barrier, CalculateLod, Discard, DerivCoarseX, DerivCoarseY,
  DerivFineX, DerivFineY, EvalSnapped, EvalSampleIndex, EvalCentroid, SampleIndex, Coverage,
  ThreadId = 93, GroupId, ThreadIdInGroup, FlattenedThreadIdInGroup, EmitStream, CutStream,
  EmitThenCutStream, GSInstanceId, MakeDouble, SplitDouble, LoadOutputControlPoint,
  LoadPatchConstant, DomainLocation, StorePatchConstant, OutputControlPointId, PrimitiveId,
  WaveIsFirstLane = 110, WaveGetLaneIndex, WaveGetLaneCount, WaveAnyTrue, WaveAllTrue,
  WaveActiveAllEqual, WaveActiveBallot, WaveReadLaneAt, WaveReadLaneFirst, WaveActiveOp,
  WaveActiveBit, WavePrefixOp, QuadReadLaneAt, QuadOp, BitcastI16ToF16, BitcastF16ToI16,
  BitcastI32ToF32, BitcastF32ToI32, BitcastI64ToF64, BitcastF64ToI64, LegacyF32ToF16,
  LegacyF16ToF32, LegacyDoubleToFloat, LegacyDoubleToSInt32, LegacyDoubleToUInt32, WaveAllBitCount,
  WavePrefixBitCount, AttributeAtVertex, ViewId, RawBufferLoad, RawBufferStore,
  Dot2AddHalf = 162, Dot4AddI8Packed, Dot4AddU8Packed, WaveMatch, WaveMultiPrefixOp,
  WaveMultiPrefixBitCount,
  AnnotateHandle = 216, CreateHandleFromBinding,
  Unpack4x8 = 219, Pack4x8, IsHelperLane, QuadVote,
  SampleCmpLevel = 224, TextureStoreSample,
  BarrierByMemoryType = 244, BarrierByMemoryHandle,
  SampleCmpGrad = 254, SampleCmpBias, StartVertexLocation, StartInstanceLocation,
  // clang-format on
};

/// How to run a dx.op call.
struct Operation {
  Op op;
  /// Without the opcode, and with a struct counted as its members.
  uint8_t operands;
  /// The operand whose type the operation is overloaded on, or `kResult`.
  uint8_t overload;
  Instruction::Handler run;

  static constexpr uint8_t kResult = 255;
};

llvm::ArrayRef<Operation> getResourceOperations();
llvm::ArrayRef<Operation> getStageOperations();
llvm::ArrayRef<Operation> getWaveOperations();

/// A call that each lane computes from its operands alone, which are of the overloaded type from
/// the last on. It has a formula for each member of its result.
struct Arithmetic {
  Op op;
  uint8_t operands;
  std::array<Formula, 4> formulas;
};

llvm::ArrayRef<Arithmetic> getArithmeticOperations();

/// The formula of an LLVM opcode that computes a scalar from scalars, or null.
Formula findFormula(unsigned opcode);
void runFormula(Wave &wave, const Instruction &instruction);

// These take a pointer first. An address adds to it a constant, and pairs of an index and a scale.
void runAddress(Wave &wave, const Instruction &instruction);
void runLoad(Wave &wave, const Instruction &instruction);
void runStore(Wave &wave, const Instruction &instruction);
/// The code is an `Atomic`.
void runAtomic(Wave &wave, const Instruction &instruction);

/// Has the values of atomicBinOp's operand, up to Exchange.
enum class Atomic : uint8_t { Add, And, Or, Xor, IMin, IMax, UMin, UMax, Exchange, Sub, Compare };

/// Null reads as zero and ignores writes.
uint64_t readBits(const uint8_t *place, unsigned width);
void writeBits(uint8_t *place, unsigned width, uint64_t value);
/// Returns the old value. `Compare` writes only if that is `expected`.
uint64_t applyAtomic(Atomic atomic, uint8_t *place, unsigned width, uint64_t value,
                     uint64_t expected);

} // namespace tepui::execution::dxil

#endif // TEPUI_EXECUTION_DXIL_OPERATIONS_H
