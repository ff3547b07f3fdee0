// Checks containers with Microsoft's validator: that it accepts them, and computes the same hash.
// Without the variable DXIL_LIBRARY, which names libdxil.so, it only checks that they parse. With
// --pipeline it also checks that each stage fits the next, as Direct3D 12 does.

#include "tepui/targets/dxil/Container.h"
#include "tepui/test/targets/dxil/Validator.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

/// Each part, with its name and size in front.
static Expected<SmallVector<StringRef>> getParts(StringRef container) {
  auto word = [&](size_t offset) {
    return offset + 4 <= container.size() ? support::endian::read32le(container.data() + offset)
                                          : 0;
  };
  if (!container.starts_with("DXBC") || word(24) != container.size())
    return createStringError("not a container");
  SmallVector<StringRef> parts;
  for (size_t i = 0; i < word(28); ++i)
    parts.push_back(container.substr(word(32 + 4 * i), 8 + word(word(32 + 4 * i) + 4)));
  return parts;
}

namespace {
/// A row of an ISG1, OSG1 or PSG1 part.
struct Entry {
  StringRef name;
  uint32_t stream, index, systemValue, type, row, mask, unusedOrRead;

  auto getPlace() const { return std::tie(name, index, systemValue, type, row); }
  bool operator==(const Entry &other) const {
    return getPlace() == other.getPlace() && mask == other.mask;
  }
};
} // namespace

static std::vector<Entry> getSignature(ArrayRef<StringRef> parts, StringRef name) {
  std::vector<Entry> entries;
  for (StringRef part : parts) {
    if (!part.starts_with(name))
      continue;
    const char *data = part.data() + 8;
    auto word = [&](size_t i) { return support::endian::read32le(data + 4 * i); };
    for (size_t i = 2; i < 2 + size_t(8) * word(0); i += 8)
      entries.push_back({data + word(i + 1), word(i), word(i + 2), word(i + 3), word(i + 4),
                         word(i + 5), word(i + 6) & 15, word(i + 6) >> 8 & 15});
  }
  return entries;
}

static Error checkMatch(ArrayRef<StringRef> producer, ArrayRef<StringRef> consumer) {
  std::vector<Entry> outputs = getSignature(producer, "OSG1"),
                     inputs = getSignature(consumer, "ISG1");
  std::vector<Entry> written = getSignature(producer, "PSG1"),
                     read = getSignature(consumer, "PSG1");
  if (!written.empty() && !read.empty() && (written != read || outputs != inputs))
    return createStringError("the signatures of the hull and the domain shader differ");
  constexpr uint32_t primitiveId = 7, frontFace = 9, shadingRate = 24, unpacked = ~0u;
  for (const Entry &input : inputs) {
    auto output = find_if(outputs, [&](const Entry &one) {
      return one.stream == 0 && one.row == input.row && one.mask & input.mask;
    });
    bool isGenerated = is_contained({primitiveId, frontFace, shadingRate}, input.systemValue);
    if (input.row == unpacked || (isGenerated && output == outputs.end()))
      continue;
    if (output == outputs.end() || output->getPlace() != input.getPlace() ||
        input.mask & ~output->mask || input.unusedOrRead & output->unusedOrRead)
      return createStringError(input.name + Twine(input.index) +
                               " is not an output of the stage before");
  }
  return Error::success();
}

int main(int argc, char **argv) {
  cl::list<std::string> files(cl::Positional, cl::OneOrMore, cl::desc("<containers>"));
  cl::opt<std::string> rootSignature("root-signature", cl::desc("Check each shader against this"));
  cl::opt<bool> pipeline("pipeline", cl::desc("The containers are stages, in order"));
  cl::ParseCommandLineOptions(argc, argv);
  ExitOnError exitOnError;
  auto read = [&](StringRef path) {
    exitOnError.setBanner((path + ": ").str());
    return exitOnError(errorOrToExpected(MemoryBuffer::getFileOrSTDIN(path)));
  };
  std::unique_ptr<MemoryBuffer> root = rootSignature.empty() ? nullptr : read(rootSignature);

  std::unique_ptr<MemoryBuffer> previous;
  for (const std::string &file : files) {
    std::unique_ptr<MemoryBuffer> shader = read(file);
    SmallVector<StringRef> parts = exitOnError(getParts(shader->getBuffer()));
    if (pipeline && previous)
      exitOnError(checkMatch(exitOnError(getParts(previous->getBuffer())), parts));
    SmallString<0> container = shader->getBuffer();
    if (root) {
      append_range(parts, exitOnError(getParts(root->getBuffer())));
      tepui::dxil::ContainerWriter writer(container, parts.size());
      for (StringRef part : parts)
        writer.addPart(part.take_front(4), [&] { writer.writeText(part.drop_front(8)); });
      writer.sign();
    }
    exitOnError(tepui::validateContainer(container));
    previous = std::move(shader);
  }
  return 0;
}
