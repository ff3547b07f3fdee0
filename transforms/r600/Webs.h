// Decides, before scheduling, which values share a place and which a register.

#ifndef TEPUI_TRANSFORMS_R600_WEBS_H
#define TEPUI_TRANSFORMS_R600_WEBS_H

#include "tepui/transforms/r600/Liveness.h"

namespace tepui::r600 {

/// A web is the values that a merge joins: they share a place, and no two live at once. A bundle
/// is up to four webs that share a register, because an instruction reads or writes them together.
///
/// Merges are isolated by copies, and then each copy goes whose two sides do not interfere, with
/// equal values allowed to overlap (Boissinot et al., "Revisiting Out-of-SSA Translation"). The
/// copies that remain are in the shader.
class Webs {
public:
  /// Takes the shader's schedule away, if it has one.
  explicit Webs(ShaderOp shader, bool needsRanges = false);

  /// Its values include the copies that have gone again.
  const Liveness &getLiveness() const { return liveness; }

  size_t size() const { return webs.size(); }
  Id getId(mlir::Value value) const { return liveness.getId(value); }
  /// A web is known by one of its values.
  Id getWeb(Id id) {
    while (webs[id].parent != id)
      id = webs[id].parent = webs[webs[id].parent].parent;
    return id;
  }
  /// Whether the web has several values.
  bool isShared(Id web) const { return webs[web].isShared; }

  size_t countBundle(Id web) const { return getBundle(web).size(); }

  /// A bit for each channel that leaves channels for the rest of the web's bundle.
  unsigned getChannels(Id web) const {
    unsigned taken = 0;
    for (Id other = webs[web].next; other != web; other = webs[other].next)
      taken |= webs[other].channels == 15 ? 0 : webs[other].channels;
    return webs[web].channels & ~taken;
  }
  /// Without regard to the bundle.
  unsigned getOwnChannels(Id web) const { return webs[web].channels; }
  unsigned exchangeChannels(Id web, unsigned channels) {
    return std::exchange(webs[web].channels, channels);
  }
  void setChannel(Id web, unsigned channel) { webs[web].channels = 1 << channel; }

  /// Inserts a copy of `value` before `op`, as a web of its own.
  AluOp addCopy(mlir::Operation *op, mlir::Value value);

private:
  /// Where a web holds the value `origin`. Positions count down here, as webs grow backwards.
  struct Held : Segment {
    Id origin;
  };
  struct Web {
    Id parent;
    /// The ring of its bundle.
    Id next;
    /// One more than its place in `held`, once it is there.
    uint32_t heldAt = 0;
    /// One, or all four.
    uint8_t channels = 15;
    /// An input: its register is given.
    bool isPinned = false;
    bool isShared = false;
    /// Its place is written while an address or a queue is in use, which cannot wait.
    bool staysAlone = false;
  };
  using Bundle = llvm::SmallVector<Id, 8>;

  void addValue(mlir::Value value);
  Bundle getBundle(Id web) const;
  bool isPinned(llvm::ArrayRef<Id> bundle) const;
  bool fitsRegister(llvm::ArrayRef<Id> bundle) const;
  void link(llvm::ArrayRef<Id> bundle);

  Id getOrigin(mlir::Value value);
  llvm::SmallVector<Held, 2> &getHeld(Id web);
  bool tryJoin(Id a, Id b);
  void coalesceMerges();
  void bundleSources(mlir::Operation *op);
  bool bundleInPlace(llvm::ArrayRef<Arg> args);
  void bundle(mlir::Operation *op, llvm::MutableArrayRef<Arg> args, bool keepsChannels);

  /// The copies that isolate merges, which are inserted before values are numbered.
  struct Isolation {
    explicit Isolation(ShaderOp shader) { walk(*shader.getBody()); }
    void walk(mlir::Block &block);

    bool hasSenders = false;
    llvm::SmallVector<AluOp> receiverCopies, senderCopies;
  } isolation;
  Liveness liveness;
  std::vector<Web> webs;
  std::vector<llvm::SmallVector<Held, 2>> held;
};

/// The op whose state `op` uses, or null.
inline mlir::Operation *getLeader(mlir::Operation *op) {
  unsigned count = op->getNumOperands();
  return count && isState(op->getOperand(count - 1)) ? op->getOperand(count - 1).getDefiningOp()
                                                     : nullptr;
}

} // namespace tepui::r600

#endif
