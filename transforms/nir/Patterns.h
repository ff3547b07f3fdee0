// The rewrite patterns of the nir dialect, to be composed into walks. Passes.td says what each
// set does. They are ordinary patterns and run on any driver.

#ifndef TEPUI_TRANSFORMS_NIR_PATTERNS_H
#define TEPUI_TRANSFORMS_NIR_PATTERNS_H

#include "tepui/dialects/nir/Ops.h"

#include "mlir/IR/PatternMatch.h"

#include <functional>

namespace tepui::nir {

/// A set of the cases of an enumeration with at most 64.
template <typename Enum>
class EnumSet {
public:
  constexpr EnumSet(std::initializer_list<Enum> cases = {}) {
    for (Enum value : cases)
      insert(value);
  }
  template <typename Range>
  static EnumSet of(const Range &cases) {
    EnumSet set;
    for (Enum value : cases)
      set.insert(value);
    return set;
  }
  static EnumSet all() {
    EnumSet set;
    set.bits = ~uint64_t(0);
    return set;
  }
  constexpr void insert(Enum value) { bits |= uint64_t(1) << unsigned(value); }
  constexpr bool contains(Enum value) const { return bits >> unsigned(value) & 1; }

private:
  uint64_t bits = 0;
};
using Modes = EnumSet<Mode>;

/// Within a walk, vectors are split first, then rules simplify, then ops are expanded, then types
/// are changed.
inline constexpr unsigned kScalarizeBenefit = 8, kSimplifyBenefit = 6, kExpandBenefit = 4,
                          kRetypeBenefit = 2;

void populateAlgebraicPatterns(mlir::RewritePatternSet &patterns);
void populateControlFlowPatterns(mlir::RewritePatternSet &patterns);
/// The two above, and the simplification of memory accesses.
void populateOptimizePatterns(mlir::RewritePatternSet &patterns);
/// The optimiser, and the splitting of copies: what lets more variables be promoted.
void populateSimplifyPatterns(mlir::RewritePatternSet &patterns);

/// Splits arithmetic that works on each component, derivatives, subgroup operations and merges.
/// `fdot`, `bitcast` between shapes and packing stay whole; `populateLowerAluPatterns` expands
/// them.
void populateScalarizePatterns(mlir::RewritePatternSet &patterns, llvm::ArrayRef<Alu> keep = {});

/// Says whether a target lacks an op, which has the opcode that the filter was given for.
using AluFilter = std::function<bool(AluOp)>;
/// The opcodes that `populateLowerAluPatterns` can expand. Conversions are among them, for their
/// rounding modes and saturation, and so is `bitcast`, whose expansion leaves only casts between
/// scalars, and between a 64-bit scalar and `vector<2xi32>`.
llvm::ArrayRef<Alu> getLowerableAlu();
void populateLowerAluPatterns(mlir::RewritePatternSet &patterns, llvm::ArrayRef<Alu> opcodes,
                              const AluFilter &filter = nullptr);

/// Division by constants only, or all 32-bit division.
void populateLowerIdivPatterns(mlir::RewritePatternSet &patterns, bool constantsOnly);
/// Widens 8-bit integers to 32 bits, and 16-bit integers and floats too if asked. Loads, stores
/// and the like keep their narrow types, with a conversion beside each.
void populateLowerBitSizePatterns(mlir::RewritePatternSet &patterns, bool also16);
void populateLowerInt64Patterns(mlir::RewritePatternSet &patterns);
/// Expands these opcodes on doubles, or all if none is given. Quotients and roots need `ffma`,
/// `ldexp` and `frexp`; sums, products, comparisons and conversions need 64-bit integers.
void populateLowerFp64Patterns(mlir::RewritePatternSet &patterns, llvm::ArrayRef<Alu> opcodes);

struct TexLowering {
  bool projectors = true;
  bool fetchOffsets = false;
  bool gatherOffsets = true;
  /// Where the stage has no derivatives.
  bool implicitLod = true;
  /// Rectangle textures become 2D, and are sampled with normalized coordinates.
  bool rectangles = true;
};
void populateLowerTexPatterns(mlir::RewritePatternSet &patterns, const TexLowering &options = {});

/// Each value in `derived` is computed from others, and each in `zero` becomes zero. 64-bit ids
/// always come from 32-bit ones, and a known group or subgroup size is always a constant.
///   vertex_index, instance_index, workgroup_id: from their `_zero_base` forms and their bases
///   base_vertex: from is_indexed and first_vertex
///   global_id: from workgroup_id, workgroup_size, local_id and, in a kernel, global_offset
///   local_index: from local_id             global_size: from num_workgroups
///   subgroup masks: from subgroup_lane and subgroup_size
void populateLowerSystemValuesPatterns(mlir::RewritePatternSet &patterns,
                                       EnumSet<SystemValue> derived,
                                       EnumSet<SystemValue> zero = {});

/// What a driver location counts.
enum class Unit { Slots, Dwords, Bytes };
unsigned getSize(mlir::Type type, Unit unit);
/// The size of a variable, without its per-vertex array, and packed if it is compact.
unsigned getSize(VarOp var, Unit unit);

struct IoLowering {
  Modes modes = {Mode::Input, Mode::Output};
  /// For loose uniforms; inputs and outputs are in slots, and shared memory is in bytes.
  Unit uniformUnit = Unit::Slots;
  bool perSample = false;
  /// 64-bit values are read and written as pairs of `i32`.
  bool split64 = false;
};
/// Booleans become `i32`. An index into a compact array or a vector that is not constant becomes
/// selects for a load and branches for a store.
void populateLowerIoPatterns(mlir::RewritePatternSet &patterns, const IoLowering &options = {});

enum class AddressFormat {
  /// A `nir.descriptor` and a 32-bit offset. In `handle` mode, the descriptor alone.
  Descriptor,
  /// A 32-bit offset from the variable's driver location.
  Offset32,
  /// The same, held in 64 bits where a pointer is a value.
  Offset32As64,
  Global32,
  Global64,
  /// A 64-bit address in a buffer whose size is checked.
  BoundedGlobal64,
  /// A buffer's index and a 32-bit offset; where a pointer is a value, they are its two halves.
  IndexOffset,
};
void populateLowerExplicitIoPatterns(mlir::RewritePatternSet &patterns, Modes modes,
                                     AddressFormat format);

/// With `keepTables`, a variable that is only read keeps its initial value.
void populateLowerInitializersPatterns(mlir::RewritePatternSet &patterns, Modes modes,
                                       bool keepTables = false);
void populateLowerMemcpyPatterns(mlir::RewritePatternSet &patterns);
/// Splits `nir.load_mem` and `nir.store_mem` that are aligned to less than their components, and
/// to less than `enough` bytes.
void populateSplitUnalignedPatterns(mlir::RewritePatternSet &patterns, uint32_t enough = 8);
/// Indices that are not constant, into arrays of at most `maxLength` elements.
void populateLowerIndirectDerefsPatterns(mlir::RewritePatternSet &patterns, Modes modes,
                                         unsigned maxLength);

} // namespace tepui::nir

#endif
