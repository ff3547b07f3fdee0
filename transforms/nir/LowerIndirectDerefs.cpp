// Replaces an index that is not constant by a choice among the elements.

#include "tepui/transforms/nir/Layout.h"
#include "tepui/transforms/nir/Patterns.h"
#include "tepui/transforms/nir/Pointers.h"

using namespace mlir;

namespace tepui::nir {
namespace {

/// The first indirect index of a pointer. The accesses that take its place lose the next one.
class Choice {
public:
  /// Finds none unless all the indirect indices together choose among at most `maxLength`.
  static std::optional<Choice> find(Value pointer, Modes modes, unsigned maxLength) {
    PointerType type = getPointerType(pointer);
    if (!modes.contains(type.getMode()) || !isNumeric(type.getPointee()))
      return std::nullopt;
    Choice choice(pointer);
    auto var = choice.path.root.getDefiningOp<VarOp>();
    Type object = getPointerType(choice.path.root).getPointee();
    uint64_t total = 1;
    for (auto [position, index] : llvm::enumerate(choice.path.indices)) {
      std::optional<uint64_t> known = getConstant(index);
      bool isVertex = position == 0 && var && var.has(VarFlags::PerVertex);
      if (!known && !isVertex) {
        total *= getNumElements(object);
        if (!total || total > maxLength)
          return std::nullopt;
        if (!choice.count)
          choice.position = position, choice.count = total;
      }
      object = getElementType(object, known.value_or(0));
    }
    return choice.count ? std::optional(choice) : std::nullopt;
  }

  Value isChosen(Builder &b, unsigned i) const { return b.ieq(path.indices[position], i); }

  Value getElement(Builder &b, unsigned i) const {
    SmallVector<Value, 8> indices = path.indices;
    indices[position] = b.i32(i);
    return deref(b, path.root, indices, path.access);
  }

  // read(a[i]) -> i == 2 ? read(a[2]) : i == 1 ? read(a[1]) : read(a[0])
  Value select(Builder &b, function_ref<Value(Value)> read) const {
    Value result = read(getElement(b, 0));
    for (unsigned i = 1; i < count; ++i) {
      Value element = read(getElement(b, i));
      result = b.select(isChosen(b, i), element, result);
    }
    return result;
  }

  unsigned count = 0;

private:
  explicit Choice(Value pointer) : path(pointer) {}

  Path path;
  unsigned position = 0;
};

} // namespace

// a[i] = x -> a[0] = i == 0 ? x : a[0]; a[1] = i == 1 ? x : a[1]; ...
// Where others may see the memory, only the chosen element is written.
static void storeEach(Builder &b, StoreOp op, const Choice &choice) {
  Mode mode = op.getPointer().getType().getMode();
  bool isOwn = mode == Mode::Function || mode == Mode::Private;
  for (unsigned i = 0; i < choice.count; ++i) {
    Value element = choice.getElement(b, i), isChosen = choice.isChosen(b, i);
    auto write = [&](Value value) {
      return b.make<StoreOp>(element, value, op.getAccess(), op.getAlign());
    };
    if (isOwn)
      write(b.select(isChosen, op.getValue(), load(b, element)));
    else
      b.ifElse(isChosen, {}, [&] { return write(op.getValue()); });
  }
}

void populateLowerIndirectDerefsPatterns(RewritePatternSet &patterns, Modes modes,
                                         unsigned maxLength) {
  auto lowerLoad = [=](Builder &b, LoadOp op) -> Value {
    std::optional<Choice> choice = Choice::find(op.getPointer(), modes, maxLength);
    return !choice ? nullptr : choice->select(b, [&](Value element) {
      return b.make<LoadOp>(op.getType(), element, op.getAccess(), op.getAlign());
    });
  };
  auto lowerInterpolate = [=](Builder &b, InterpolateOp op) -> Value {
    std::optional<Choice> choice = Choice::find(op.getPointer(), modes, maxLength);
    return !choice ? nullptr : choice->select(b, [&](Value element) {
      return b.make<InterpolateOp>(op.getType(), op.getAt(), element, op.getWhere());
    });
  };
  auto lowerStore = [=](Builder &b, StoreOp op) {
    std::optional<Choice> choice = Choice::find(op.getPointer(), modes, maxLength);
    if (choice)
      storeEach(b, op, *choice);
    return choice.has_value();
  };
  addLowering<LoadOp>(patterns, lowerLoad, LoadOp::getOperationName(), kExpandBenefit);
  addLowering<InterpolateOp>(patterns, lowerInterpolate, InterpolateOp::getOperationName(),
                             kExpandBenefit);
  addLowering<StoreOp>(patterns, lowerStore, StoreOp::getOperationName(), kExpandBenefit);
}

} // namespace tepui::nir
