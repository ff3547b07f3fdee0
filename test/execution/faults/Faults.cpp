// Lowerings with a mistake planted in each, for a build of tepui-run that only tests use. Each is
// the real set of patterns, and one more that outranks them.

#include "tepui/transforms/nir/PatternPass.h"
#include "tepui/transforms/nir/Patterns.h"

#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace tepui::nir;

namespace {

constexpr unsigned kFirst = 100;

struct Fault {
  StringLiteral name;
  void (*populate)(RewritePatternSet &);
};

template <typename Op, typename Function>
void plant(RewritePatternSet &patterns, Function lower) {
  addLowering<Op>(patterns, lower, Op::getOperationName(), kFirst);
}

// A vector's last component is computed from the first components of its operands.
void scalarize(RewritePatternSet &patterns) {
  populateScalarizePatterns(patterns);
  auto lower = [](tepui::nir::Builder &b, AluOp op) -> Value {
    unsigned count = getNumComponents(op.getType());
    if (count == 1)
      return {};
    return b.map(count, [&](unsigned i) {
      i %= count - 1;
      return b.fmax(b.extract(op.getOperand(0), i), b.extract(op.getOperand(1), i));
    });
  };
  addLowering(patterns, Alu::FMax, lower, kFirst);
}

// A modulus takes the sign of the dividend.
void lowerAlu(RewritePatternSet &patterns) {
  populateLowerAluPatterns(patterns, getLowerableAlu());
  auto lower = [](tepui::nir::Builder &b, AluOp op) {
    return b.frem(op.getOperand(0), op.getOperand(1));
  };
  addLowering(patterns, Alu::FMod, lower, kFirst);
}

// The projector multiplies.
void lowerTex(RewritePatternSet &patterns) {
  populateLowerTexPatterns(patterns);
  plant<TexOp>(patterns, [](tepui::nir::Builder &b, TexOp op) -> Value {
    TexArgs args = op.getArgs();
    if (!args.projector)
      return {};
    args.coord = b.fmul(args.coord, std::exchange(args.projector, nullptr));
    return b.make<TexOp>(op.getResultTypes(), args);
  });
}

// An input's Component decoration is forgotten.
void lowerIo(RewritePatternSet &patterns) {
  populateLowerIoPatterns(patterns);
  plant<LoadIoOp>(patterns, [](tepui::nir::Builder &b, LoadIoOp op) -> Value {
    if (!op.getComponent() ||
        op.getComponent() != op.getVar().getDefiningOp<VarOp>().getComponent())
      return {};
    return b.make<LoadIoOp>(op.getType(), op.getAt(), op.getVar(), op.getOffset(), op.getWhere(),
                            op.getBase(), 0u);
  });
}

// The elements of a uniform array are taken to be packed.
void lowerExplicitIo(RewritePatternSet &patterns) {
  populateLowerExplicitIoPatterns(patterns, {Mode::Ubo, Mode::Handle}, AddressFormat::Descriptor);
  plant<LoadMemOp>(patterns, [](tepui::nir::Builder &b, LoadMemOp op) -> Value {
    if (op.getAlign() != 16)
      return {};
    return b.make<LoadMemOp>(op.getType(), op.getMode(), b.ushr(op.getOffset(), 2), op.getBuffer(),
                             op.getBase(), 4u, op.getAccess());
  });
}

constexpr Fault kFaults[] = {{"faulty-nir-scalarize", scalarize},
                             {"faulty-nir-lower-alu", lowerAlu},
                             {"faulty-nir-lower-tex", lowerTex},
                             {"faulty-nir-lower-io", lowerIo},
                             {"faulty-nir-lower-explicit-io", lowerExplicitIo}};

template <size_t Index>
struct FaultyPass : PatternPass<PassWrapper<FaultyPass<Index>, OperationPass<ShaderOp>>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyPass)
  StringRef getArgument() const override { return kFaults[Index].name; }
  void populate(RewritePatternSet &patterns) override { kFaults[Index].populate(patterns); }
};

const std::tuple<PassRegistration<FaultyPass<0>>, PassRegistration<FaultyPass<1>>,
                 PassRegistration<FaultyPass<2>>, PassRegistration<FaultyPass<3>>,
                 PassRegistration<FaultyPass<4>>>
    kRegistrations;

} // namespace
