// The state of a wavefront, and what the wavefronts of one shader share.

#ifndef TEPUI_EXECUTION_R600_WAVE_H
#define TEPUI_EXECUTION_R600_WAVE_H

#include "tepui/dialects/r600/isa/Streams.h"
#include "tepui/execution/pipeline/Schedule.h"
#include "tepui/execution/pipeline/Stage.h"
#include "tepui/execution/texels/Sampling.h"
#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/r600/Object.h"

namespace tepui::execution::simulator {

using namespace r600;

/// One word in each lane.
struct Channel {
  void set(unsigned lane, uint32_t word, bool isDefined = true) {
    words[lane] = word;
    defined = (defined & ~laneBit(lane)) | LaneMask(isDefined) << lane;
  }
  void fill(uint32_t word) {
    words.fill(word);
    defined = ~LaneMask(0);
  }
  void assign(const Channel &other, LaneMask lanes) {
    for (unsigned lane : Lanes(lanes))
      words[lane] = other.words[lane];
    defined = (defined & ~lanes) | (other.defined & lanes);
    partial &= ~lanes;
    if (other.partial & lanes)
      partial = other.partial & lanes, knownBits = other.knownBits;
  }
  uint32_t getKnownBits(unsigned lane) const {
    return defined & laneBit(lane) ? ~0u : partial & laneBit(lane) ? knownBits : 0;
  }

  std::array<uint32_t, kMaxWaveSize> words = {};
  /// The other lanes have what was never written, or was computed from that.
  LaneMask defined = 0;
  /// Some of those others have these bits all the same.
  LaneMask partial = 0;
  uint32_t knownBits = 0;
};
using Register = std::array<Channel, 4>;

/// What a driver has bound to one slot of the hardware.
struct Bound {
  const Binding *binding = nullptr;
  View view;
  ImageShape shape;
  bool isReturnBuffer = false;
  /// In place of the one that its kind has.
  std::optional<uint32_t> stride;
};

/// What one invocation has sent to rings and streams.
struct Sent {
  /// A stream, and whether its strip is cut. Otherwise a vertex is emitted.
  using Event = std::pair<unsigned, bool>;
  std::vector<Event> events;
  /// By instruction and place.
  std::map<CfOpcode, std::map<uint32_t, uint32_t>> words;
};

struct Machine {
  Metadata metadata;
  const Chip *chip = nullptr;
  r600::Program program;
  StageInfo info;
  uint64_t stepLimit = 0;
  llvm::BitVector instructionsRun;
  Observations::Work work;

  Environment *environment = nullptr;
  Bytes pushConstants, driverConstants, localShare, globalShare;
  std::map<unsigned, Bound> constantBuffers, resources, samplers, rats;
  uint32_t wavesStarted = 0;

  // The stages before the rasteriser.
  r600::Program fetchShader;
  bool hasOwnFetchShader = false;
  std::map<unsigned, Bound> vertexBuffers;
  r600::Tessellation::Domain domain = r600::Tessellation::NoDomain;
  Bytes ring, patchWords;
  llvm::MutableArrayRef<Invocation> group;
  std::vector<Sent> sent;
  /// The tessellator's ring, by byte.
  std::map<uint32_t, uint32_t> factors;
  std::array<uint64_t, kStreamBuffers> streamedBytes = {};

  std::string failure;
};

Texel getTexel(const Register &gpr, unsigned lane);
/// The hardware has the layer or the face in z, whatever the shape.
TexelAddress getAddress(ImageShape shape, const Texel &coordinates);

/// The word at a byte of some memory. Beyond its end it is zero.
uint32_t loadWord(llvm::ArrayRef<uint8_t> memory, uint64_t address);
void storeBytes(llvm::MutableArrayRef<uint8_t> memory, uint64_t address, uint32_t value,
                unsigned size = 4);

/// The result of an instruction that depends on its own sources alone, if this is one.
std::optional<uint32_t> evaluate(AluOpcode opcode, uint32_t a, uint32_t b, uint32_t c);

bool givesDouble(AluOpcode opcode);

class Wave {
public:
  explicit Wave(Machine &machine) : machine(machine), metadata(machine.metadata) {}
  void start(llvm::MutableArrayRef<Invocation> invocations);
  WaveStatus resume();

private:
  using Sources = std::array<Channel, 3>;
  struct Frame {
    LaneMask entered = 0;
    bool isLoop = false;
    LaneMask broken = 0, continued = 0;
  };
  struct Write {
    const Channel *channel;
    LaneMask lanes;
    bool isIndexed;
  };
  struct Returned {
    std::array<uint8_t, kMaxTexelBytes> bytes = {};
    Format format = Format::R32_UINT;
    bool isInRange = false;
  };

  // Wave.cpp
  void fail(const llvm::Twine &reason);
  void failUnsupported(llvm::StringRef name) { fail("the simulator does not model " + name); }
  /// Keeps a loop from filling the host's memory with what it leaves in a ring or a queue.
  void requireRoom(size_t entries, llvm::StringRef place);
  void requireDefined(const Channel &channel, LaneMask lanes, llvm::StringRef use);
  Channel select(unsigned gpr, uint8_t swizzle) const;
  /// Adds the index register. Null if nothing is bound there.
  const Bound *find(const std::map<unsigned, Bound> &slots, unsigned slot, IndexMode mode,
                    llvm::StringRef kind);
  LaneMask getLanes(const CfInstruction &cf) const;
  Frame *findLoop();
  LaneMask getParked();
  void pop(unsigned count);
  void leaveIteration(LaneMask lanes, bool breaks);
  void finishAluClause(const CfInstruction &cf);
  void runCf(const CfInstruction &cf);

  // Alu.cpp
  void read(const AluSource &source, const AluGroup &group, const CfInstruction &cf, Channel &to);
  void requireSettled(const Channel &channel, LaneMask lanes, bool isIndexed);
  void readRelative(const AluSource &source, const CfInstruction &cf, Channel &to);
  uint32_t readConstant(const AluSource &source, const CfInstruction &cf, int32_t offset);
  bool computeAcrossSlots(const AluInstruction &alu, unsigned slot, Channel &result);
  void compute(const AluInstruction &alu, unsigned slot, Channel &result);
  void commit(const AluInstruction &alu, const Channel &result, LaneMask lanes);
  /// Returns whether it has a barrier.
  bool runGroup(const AluGroup &group, const CfInstruction &cf);

  // Doubles.cpp
  void computeDouble(const AluInstruction &alu, unsigned slot, Channel &result);

  // Fetch.cpp
  void runFetch(const FetchInstruction &fetch, LaneMask lanes);
  void fetchBuffer(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                   Register &result);
  void fetchTexture(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                    Register &result);
  Lookup getLookup(const FetchInstruction &fetch, const Bound &image, const Register &source,
                   unsigned lane) const;

  // Memory.cpp
  void runLds(const AluInstruction &alu, const Sources &sources);
  void runGds(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
              Register &result);
  void runRat(const Export &output, LaneMask lanes);
  Register *findScratch(unsigned base, unsigned size, const Channel *index, unsigned lane);
  void accessScratch(const Export &output, LaneMask lanes);
  void readScratch(const FetchInstruction &fetch, const Register &source, LaneMask lanes,
                   Register &result);
  void acknowledge();

  // Rings.cpp and VertexFetch.cpp
  void loadVertexIds();
  Sent &getSent(unsigned lane);
  void writeStream(const CfInstruction &cf);
  void emitVertex(const CfInstruction &cf);
  void fetchAttributes();

  // Stages.cpp
  void loadInputs();
  void loadFragmentInputs();
  uint32_t readParameter(unsigned parameter, unsigned channel, unsigned vertex,
                         unsigned lane) const;
  uint32_t mixParameter(unsigned parameter, unsigned channel, unsigned lane, float second,
                        float third);
  uint32_t loadInterpolated(unsigned parameter, unsigned channel, unsigned lane);
  void interpolate(const AluInstruction &alu, unsigned slot, Channel &result);
  std::optional<uint32_t> findOutputWord(Export::Type type, unsigned index, unsigned channel) const;
  void runExport(const Export &output);

  Machine &machine;
  const Metadata &metadata;
  llvm::MutableArrayRef<Invocation> invocations;
  uint32_t id = 0;
  uint64_t steps = 0;
  /// The control-flow instruction, and the group of its clause at which a barrier has stopped.
  size_t position = 0, nextGroup = 0;

  std::vector<Register> registers;
  LaneMask active = 0, helpers = 0, predicate = 0;
  /// What the ALU clause leaves of `active`.
  LaneMask nextActive = 0;
  std::vector<Frame> stack;

  /// These four are by slot, for the group that is running.
  std::array<const AluInstruction *, 5> running = {};
  std::array<Sources, 5> operands;
  std::array<Channel, 5> results, previous;
  /// Those of the group before, on a chip that may not have them ready.
  std::vector<Write> recentWrites;
  Channel address;
  std::array<std::optional<uint32_t>, 2> indices;
  std::array<std::deque<Channel>, 2> queues;

  std::array<Register, 2> gradients;
  Register textureOffsets;
  std::vector<Register> scratch;
  /// The lanes whose last write of each element has not been waited for, or never can be.
  std::map<Register *, LaneMask> scratchInFlight, scratchUnacknowledged;
  /// By RAT and return address.
  std::map<std::pair<unsigned, uint32_t>, Returned> returned, returnsInFlight;
};

} // namespace tepui::execution::simulator

#endif // TEPUI_EXECUTION_R600_WAVE_H
