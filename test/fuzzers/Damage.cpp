// Changes the operands, the opcodes and the order of SPIR-V instructions.

#include "tepui/test/fuzzers/Damage.h"

#define SPV_ENABLE_UTILITY_CODE
#include "spirv/unified1/spirv.hpp11"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

namespace tepui::fuzz {
namespace {

using Words = std::vector<uint32_t>;
using spv::Op;

constexpr size_t kHeaderWords = 5, kGenerator = 2, kBound = 3;

/// The first word of an instruction is its opcode alone.
struct Module {
  explicit Module(std::string_view bytes) {
    Words words(bytes.size() / 4);
    if (words.size() <= kHeaderWords)
      return;
    std::memcpy(words.data(), bytes.data(), words.size() * 4);
    header.assign(words.data(), &words[kHeaderWords]);
    for (size_t at = kHeaderWords, size; at < words.size(); at += size) {
      size = std::clamp<size_t>(words[at] >> spv::WordCountShift, 1, words.size() - at);
      code.emplace_back(&words[at], &words[at] + size)[0] &= spv::OpCodeMask;
    }
  }

  std::string write() const {
    Words words = header;
    for (const Words &in : code) {
      words.push_back(in[0] | in.size() << spv::WordCountShift);
      words.insert(words.end(), in.begin() + 1, in.end());
    }
    return {reinterpret_cast<const char *>(words.data()), words.size() * 4};
  }

  Words header;
  std::vector<Words> code;
};

/// The place of the result's id: 2 if a type comes before it, and 0 if there is none.
size_t findResult(const Words &in) {
  bool hasResult, hasType;
  spv::HasResultAndType(Op(in[0]), &hasResult, &hasType);
  return hasResult && in.size() > 1u + hasType ? 1 + hasType : 0;
}

class Damager {
public:
  Damager(Module &module, const Module &donor, uint32_t seed)
      : header(module.header), code(module.code), donor(donor.code), random(seed) {}

  size_t below(size_t count) { return random() % count; }

  void change() {
    size_t at = pick(code);
    Words &in = code[at];
    switch (below(20)) {
    case 0:
      if (code.size() > 1)
        code.erase(code.begin() + at);
      return;
    case 1:
      return std::swap(in, code[below(2) ? pick(code) : (at + 1) % code.size()]);
    case 2:
      return insert(in, below(2) ? at + 1 : pick(code));
    case 3:
      return donor.empty() ? void() : insert(donor[pick(donor)], at);
    case 4:
    case 5:
      in[0] = (below(2) ? in[0] + below(17) - 8 : below(below(8) ? 405 : 6000)) & spv::OpCodeMask;
      return;
    case 6:
      return below(2) && in.size() > 1 ? in.pop_back() : in.push_back(getAnyId());
    case 7:
      return decorate(at);
    case 8:
      header[kGenerator] = random();
      return;
    case 9:
      return retype();
    default:
      if (size_t place = 1 + below(in.size()); place < in.size() && place != findResult(in))
        in[place] = below(5) < 3 ? getSimilarId(in[place]) : getNumber(in[place]);
      else if (in.size() > 1)
        in.back() = getNumber(in.back());
    }
  }

private:
  /// Prefers an instruction whose opcode is rare in the module.
  size_t pick(const std::vector<Words> &from) {
    size_t best = 0, least = SIZE_MAX;
    for (size_t tries = 1 + below(6); tries--;) {
      size_t at = below(from.size());
      // Names and other text mean little.
      size_t count = from[at][0] <= uint32_t(Op::OpLine)
                         ? from.size()
                         : std::count_if(from.begin(), from.end(),
                                         [&](const Words &in) { return in[0] == from[at][0]; });
      if (count < least)
        best = at, least = count;
    }
    return best;
  }

  /// Changes a numeric type for all its users, or a storage class wherever it stands.
  void retype() {
    const Words &model = code[below(code.size())];
    uint32_t oldClass = model.size() > 2 ? model[2] : 0, newClass = below(13);
    bool changesClass = Op(model[0]) == Op::OpTypePointer;
    for (Words &in : code) {
      Op op = Op(in[0]);
      size_t place = op == Op::OpVariable || op == Op::OpTypeVector ? 3 : 2;
      if (in.size() <= place)
        continue;
      if (changesClass && (op == Op::OpTypePointer || op == Op::OpVariable))
        in[place] = in[place] == oldClass ? newClass : in[place];
      else if (!changesClass && (op == Op::OpTypeInt || op == Op::OpTypeFloat) && !below(2))
        below(8) ? in[place] = 8 << below(4) : in[0] = uint32_t(Op::OpTypeBool);
      else if (!changesClass && op == Op::OpTypeVector && !below(8))
        in[place] = below(2) ? 2 + below(3) : 8 << below(2);
    }
  }

  /// With a result of its own, which one later operand uses.
  void insert(Words in, size_t at) {
    if (size_t result = findResult(in)) {
      uint32_t old = std::exchange(in[result], header[kBound]++);
      for (size_t i = at; i < code.size(); ++i) {
        auto use = std::find(code[i].begin() + 1 + findResult(code[i]), code[i].end(), old);
        if (use != code[i].end()) {
          *use = in[result];
          break;
        }
      }
    }
    code.insert(code.begin() + at, std::move(in));
  }

  void decorate(size_t at) {
    auto kind = uint32_t(below(8) ? below(46) : uint32_t(spv::Decoration::NonUniform));
    uint32_t id = findResult(code[at]) ? code[at][findResult(code[at])] : getAnyId();
    insert(Op(code[at][0]) == Op::OpTypeStruct && below(4)
               ? Words{uint32_t(Op::OpMemberDecorate), id, uint32_t(below(3)), kind, getNumber(0)}
               : Words{uint32_t(Op::OpDecorate), id, kind, getNumber(0)},
           0);
  }

  uint32_t getAnyId() { return below(uint64_t(header[kBound]) + 1); }

  /// Mostly a type for a type, and a value of the same type or from the same opcode for a value.
  uint32_t getSimilarId(uint32_t id) {
    auto old = std::find_if(code.begin(), code.end(), [&](const Words &in) {
      return findResult(in) && in[findResult(in)] == id;
    });
    if (old == code.end())
      return getNumber(id);
    size_t result = findResult(*old), likeness = below(4);
    for (int tries = 0; tries < 200; ++tries) {
      const Words &other = code[below(code.size())];
      if (findResult(other) == result && other[result] != id &&
          (likeness == 0 ||
           (likeness == 1 || result == 1 ? other[0] == (*old)[0] : other[1] == (*old)[1])))
        return other[result];
    }
    return getAnyId();
  }

  uint32_t getNumber(uint32_t old) {
    switch (below(8)) {
    case 0:
      return old ^ 1u << below(32);
    case 1:
      return (uint64_t(1) << below(33)) - below(2);
    case 2:
    case 3:
      return old + below(7) - 3;
    case 4:
    case 5:
      return below(8);
    default:
      return below(below(4) ? 48 : 200);
    }
  }

  Words &header;
  std::vector<Words> &code;
  const std::vector<Words> &donor;
  std::mt19937 random;
};

} // namespace

std::string damage(std::string_view bytes, std::string_view donorBytes, uint32_t seed) {
  Module module(bytes), donor(donorBytes);
  if (module.code.empty())
    return {};
  Damager damager(module, donor, seed);
  for (size_t count = damager.below(2) ? 1 : 1 + damager.below(4); count--;)
    damager.change();
  return module.write();
}

} // namespace tepui::fuzz
