// Writes and reads the ELF file.

#include "tepui/targets/r600/Object.h"

#include "tepui/targets/text/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace tepui::r600 {

using Elf = object::ELF32LE;

constexpr StringLiteral kMetadataSection = ".tepui.metadata";
constexpr std::pair<StringLiteral, std::vector<uint32_t> Object::*> kCodeSections[] = {
    {".text", &Object::code},
    {".text.copy", &Object::copyShader},
    {".text.fetch", &Object::fetchShader}};
/// The address of a program in the hardware's registers drops eight bits.
constexpr unsigned kCodeAlignment = 256;

void writeObject(const Object &object, SmallVectorImpl<char> &file) {
  size_t start = file.size();
  raw_svector_ostream os(file);
  std::string names(1, '\0');
  SmallVector<Elf::Shdr, 4> sections(1, Elf::Shdr{});
  auto addSection = [&](StringRef name, unsigned type, function_ref<void()> write) -> Elf::Shdr & {
    Elf::Shdr &section = sections.emplace_back(Elf::Shdr{});
    section.sh_name = names.size();
    names.append(name).push_back('\0');
    section.sh_type = type;
    section.sh_addralign = 1;
    section.sh_offset = file.size() - start;
    write();
    section.sh_size = file.size() - start - section.sh_offset;
    return section;
  };

  os.write_zeros(kCodeAlignment);
  for (auto [name, member] : kCodeSections) {
    ArrayRef<uint32_t> words = object.*member;
    if (words.empty() && member != &Object::code)
      continue;
    os.write_zeros(offsetToAlignment(file.size() - start, Align(kCodeAlignment)));
    Elf::Shdr &code = addSection(name, ELF::SHT_PROGBITS, [&] {
      support::endian::write_array(os, words, endianness::little);
    });
    code.sh_flags = ELF::SHF_ALLOC | ELF::SHF_EXECINSTR;
    code.sh_addralign = kCodeAlignment;
  }
  addSection(kMetadataSection, ELF::SHT_PROGBITS, [&] {
    // The JSON writer gives a character at a time.
    os.SetBuffered();
    printMetadata(object.metadata, os);
    os.SetUnbuffered();
  });
  addSection(".shstrtab", ELF::SHT_STRTAB, [&] { os << names; });
  os.write_zeros(offsetToAlignment(file.size() - start, Align(4)));

  Elf::Ehdr header = {};
  std::copy_n(ELF::ElfMagic, 4, header.e_ident);
  header.e_ident[ELF::EI_CLASS] = ELF::ELFCLASS32;
  header.e_ident[ELF::EI_DATA] = ELF::ELFDATA2LSB;
  header.e_ident[ELF::EI_VERSION] = ELF::EV_CURRENT;
  header.e_version = ELF::EV_CURRENT;
  header.e_type = ELF::ET_REL;
  header.e_machine = ELF::EM_AMDGPU;
  header.e_flags = findChip(object.metadata.chip)->elfMachine;
  header.e_ehsize = sizeof(Elf::Ehdr);
  header.e_shoff = file.size() - start;
  header.e_shentsize = sizeof(Elf::Shdr);
  header.e_shnum = sections.size();
  header.e_shstrndx = sections.size() - 1;
  os.write(reinterpret_cast<const char *>(sections.data()), sections.size_in_bytes());
  os.pwrite(reinterpret_cast<const char *>(&header), sizeof header, start);
}

static Expected<StringRef> findSection(const object::ELFFile<Elf> &elf, StringRef wanted,
                                       bool isOptional = false) {
  Elf::ShdrRange sections;
  if (Error error = elf.sections().moveInto(sections))
    return error;
  for (const Elf::Shdr &section : sections) {
    StringRef name;
    ArrayRef<uint8_t> bytes;
    if (Error error = elf.getSectionName(section).moveInto(name))
      return error;
    if (name != wanted)
      continue;
    if (Error error = elf.getSectionContents(section).moveInto(bytes))
      return error;
    return toStringRef(bytes);
  }
  if (isOptional)
    return StringRef();
  return createStringError("the object has no section " + wanted);
}

Expected<std::vector<uint32_t>> readWords(StringRef bytes) {
  if (bytes.size() % 4)
    return createStringError("the size of the code is not a multiple of four bytes");
  std::vector<uint32_t> words(bytes.size() / 4);
  for (auto [i, word] : enumerate(words))
    word = support::endian::read32le(bytes.data() + 4 * i);
  return words;
}

Expected<Object> readObject(StringRef file) {
  auto elf = object::ELFFile<Elf>::create(file);
  if (!elf)
    return elf.takeError();
  const Elf::Ehdr &header = elf->getHeader();
  if (!header.checkMagic() || header.getFileClass() != ELF::ELFCLASS32 ||
      header.e_machine != ELF::EM_AMDGPU)
    return createStringError("not an ELF file for R600");
  Object object;
  StringRef code, metadata;
  for (auto [name, member] : kCodeSections) {
    if (Error error = findSection(*elf, name, member != &Object::code).moveInto(code))
      return error;
    if (Error error = readWords(code).moveInto(object.*member))
      return error;
  }
  if (Error error = findSection(*elf, kMetadataSection).moveInto(metadata))
    return error;
  Error error = checkJsonNesting(metadata);
  if (error || (error = parseMetadata(metadata).moveInto(object.metadata)))
    return createStringError(kMetadataSection + ": " + toString(std::move(error)));
  return object;
}

} // namespace tepui::r600
