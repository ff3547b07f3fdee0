// The container's header and hash.

#include "tepui/targets/dxil/Container.h"

#include "llvm/ADT/bit.h"

#include <array>
#include <utility>

using namespace llvm;
using support::endian::read32le;
using support::endian::write32le;

namespace tepui::dxil {
namespace {

constexpr size_t hashOffset = 4, hashedOffset = 20, sizeOffset = 24, partTableOffset = 32;
constexpr size_t blockSize = 64;

using State = std::array<uint32_t, 4>;

/// Step `I` of MD5 (RFC 1321). llvm::MD5 cannot serve: it gives no state without its own padding.
template <size_t I>
LLVM_ATTRIBUTE_ALWAYS_INLINE void step(State &state, const char *block) {
  constexpr uint32_t sines[] = {
      0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
      0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
      0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
      0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
      0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
      0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
      0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
      0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
      0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
      0xeb86d391};
  constexpr int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr size_t round = I / 16, words[] = {I, 5 * I + 1, 3 * I + 5, 7 * I};
  auto [a, b, c, d] = state;
  uint32_t mixed[] = {d ^ (b & (c ^ d)), (d & b) + (~d & c), b ^ (c ^ d), c ^ (b | ~d)};
  uint32_t sum = a + sines[I] + read32le(block + words[round] % 16 * 4) + mixed[round];
  state = {d, b + llvm::rotl(sum, shifts[round][I % 4]), b, c};
}

template <size_t... I>
void compress(State &state, const char *block, std::index_sequence<I...>) {
  State next = state;
  (step<I>(next, block), ...);
  for (size_t i = 0; i < state.size(); ++i)
    state[i] += next[i];
}

/// MD5, except that the last block starts with the length in bits and ends with twice the length
/// plus one.
State hash(StringRef data) {
  State state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  auto add = [&](const char *block) { compress(state, block, std::make_index_sequence<64>()); };
  uint32_t length = data.size();
  for (; data.size() >= blockSize; data = data.drop_front(blockSize))
    add(data.data());

  char tail[2 * blockSize] = {};
  bool fitsInLast = data.size() < blockSize - 8;
  char *last = tail + blockSize;
  *llvm::copy(data, fitsInLast ? last + 4 : tail) = char(0x80);
  write32le(last, length << 3);
  write32le(last + blockSize - 4, length << 1 | 1);
  if (!fitsInLast)
    add(tail);
  add(last);
  return state;
}

} // namespace

ContainerWriter::ContainerWriter(SmallVectorImpl<char> &out, unsigned parts) : out(out) {
  out.clear();
  writeText("DXBC");
  writeWords({0, 0, 0, 0, /*version=*/1, /*size=*/0, parts});
  out.append(size_t(4) * parts, 0);
}

size_t ContainerWriter::beginPart(StringRef name) {
  patch(partTableOffset + size_t(4) * nextPart++, out.size());
  writeText(name);
  writeWords({/*size=*/0});
  return out.size();
}

void ContainerWriter::sign() {
  patch(sizeOffset, out.size());
  State digest = hash(StringRef(out.data(), out.size()).drop_front(hashedOffset));
  for (size_t i = 0; i < digest.size(); ++i)
    patch(hashOffset + 4 * i, digest[i]);
}

bool isSigned(StringRef bytes) {
  if (!bytes.starts_with("DXBC") || bytes.size() < partTableOffset)
    return false;
  State digest = hash(bytes.drop_front(hashedOffset));
  for (size_t i = 0; i < digest.size(); ++i)
    if (read32le(bytes.data() + hashOffset + 4 * i) != digest[i])
      return false;
  return true;
}

} // namespace tepui::dxil
