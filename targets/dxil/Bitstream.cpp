// Writes a module as LLVM 3.7 bitcode.

#include "tepui/targets/dxil/Module.h"

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace tepui::dxil::bitcode {
namespace {

constexpr unsigned abbreviationWidth = 3, chunkWidth = 6;

/// The first kind of metadata that LLVM 3.7 leaves free.
constexpr unsigned preciseKind = 16;

/// Gathers fields, most of which are six bits, so that the stream gets a word at a time. As a local
/// variable it stays in registers.
class Packer {
public:
  explicit Packer(BitstreamWriter &stream) : stream(stream) {}
  ~Packer() {
    if (width)
      stream.Emit(uint32_t(pending), width);
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE void fixed(uint32_t bits, unsigned count) {
    pending |= uint64_t(bits) << width;
    width += count;
    if (width >= 32) {
      stream.Emit(uint32_t(pending), 32);
      pending >>= 32;
      width -= 32;
    }
  }

  /// In chunks of five bits and one that says whether more follow.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void number(uint64_t value) {
    for (; value >= 1024; value >>= 5)
      fixed(value % 32 | 32, chunkWidth);
    uint32_t high = value / 32;
    fixed(value % 32 | (high ? 32 : 0) | high << chunkWidth, high ? 2 * chunkWidth : chunkWidth);
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE void beginRecord(unsigned code, size_t fields) {
    fixed(bitc::UNABBREV_RECORD, abbreviationWidth);
    number(code);
    number(fields);
  }

  /// Bytes, as an array.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void text(StringRef bytes) {
    number(bytes.size());
    for (; bytes.size() >= 4; bytes = bytes.drop_front(4))
      fixed(support::endian::read32le(bytes.data()), 32);
    for (uint8_t byte : bytes)
      fixed(byte, 8);
  }

private:
  BitstreamWriter &stream;
  uint64_t pending = 0;
  unsigned width = 0;
};

class Writer {
public:
  Writer(const Module &module, SmallVectorImpl<char> &out) : module(module), stream(out) {
    starts[Field::Function] = module.globalCount;
    starts[Field::Constant] = starts[Field::Function] + module.functionCount;
    starts[Field::LocalConstant] = starts[Field::Constant] + module.constants.size();
  }

  void write() {
    stream.Emit(0xdec04342, 32);
    block(bitc::MODULE_BLOCK_ID, [&] {
      record(bitc::MODULE_CODE_VERSION, {1});
      writeAttributes();
      block(bitc::TYPE_BLOCK_ID_NEW, [&] {
        record(bitc::TYPE_CODE_NUMENTRY, {module.typeCount});
        defineTextAbbreviation();
        records(module.types);
      });
      writeTarget();
      records(module.declarations);
      block(bitc::CONSTANTS_BLOCK_ID, [&] { writeConstants(); });
      block(bitc::METADATA_BLOCK_ID, [&] { writeMetadata(); });
      block(bitc::VALUE_SYMTAB_BLOCK_ID, [&] { writeSymbols(); });
      for (const Body &body : module.bodies)
        block(bitc::FUNCTION_BLOCK_ID, [&] { writeBody(body); });
    });
  }

private:
  template <typename WriteContents>
  void block(unsigned id, WriteContents writeContents) {
    stream.EnterSubblock(id, abbreviationWidth);
    writeContents();
    stream.ExitBlock();
  }

  uint32_t resolve(Field field) const {
    uint32_t value = starts[field.getList()] + field.getPosition();
    if (field.getEncoding() == Field::Absolute)
      return value;
    int32_t distance = nextValue - value;
    if (field.getEncoding() == Field::Relative)
      return distance;
    return distance < 0 ? -distance << 1 | 1 : distance << 1;
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE void record(Packer &out, unsigned code, ArrayRef<Field> fields) {
    out.beginRecord(code, fields.size());
    for (Field field : fields)
      out.number(resolve(field));
  }
  void record(unsigned code, ArrayRef<Field> fields) {
    Packer out(stream);
    record(out, code, fields);
  }

  /// Defines the block's only abbreviation: these fields, and then an array.
  void defineAbbreviation(ArrayRef<BitCodeAbbrevOp> fields, BitCodeAbbrevOp element) {
    auto abbreviation = std::make_shared<BitCodeAbbrev>();
    for (const BitCodeAbbrevOp &field : fields)
      abbreviation->Add(field);
    abbreviation->Add(BitCodeAbbrevOp(BitCodeAbbrevOp::Array));
    abbreviation->Add(element);
    stream.EmitAbbrev(std::move(abbreviation));
  }

  /// A code, a number if asked for, and bytes.
  void defineTextAbbreviation(bool withNumber = false) {
    BitCodeAbbrevOp number(BitCodeAbbrevOp::VBR, chunkWidth);
    defineAbbreviation(ArrayRef<BitCodeAbbrevOp>({number, number}).take_front(1 + withNumber),
                       BitCodeAbbrevOp(BitCodeAbbrevOp::Fixed, 8));
  }

  void textRecord(unsigned code, StringRef text, std::optional<uint32_t> number = std::nullopt) {
    Packer out(stream);
    out.fixed(bitc::FIRST_APPLICATION_ABBREV, abbreviationWidth);
    out.number(code);
    if (number)
      out.number(*number);
    out.text(text);
  }

  void records(const Records &list) {
    Packer out(stream);
    for (unsigned i = 0, count = list.headers.size(); i < count; ++i) {
      Records::Header header = list.headers[i];
      ArrayRef<Field> fields = list.getFields(i);
      if (header.form == Records::Plain)
        out.beginRecord(header.code, fields.size());
      else
        out.fixed(bitc::FIRST_APPLICATION_ABBREV, abbreviationWidth);
      if (header.form == Records::Text) {
        out.number(header.code);
        out.text(module.text.substr(fields[0].getPosition(), fields[1].getPosition()));
        continue;
      }
      if (header.form == Records::Call)
        out.number(fields.size());
      for (Field field : fields)
        out.number(resolve(field));
      nextValue += header.definesValue;
    }
  }

  /// One set of attributes for each FunctionAttribute, all with nounwind.
  void writeAttributes() {
    constexpr uint32_t kinds[] = {0, bitc::ATTR_KIND_READ_NONE, bitc::ATTR_KIND_READ_ONLY,
                                  bitc::ATTR_KIND_NO_DUPLICATE};
    constexpr uint32_t wholeFunction = ~0u, keyAndValue = 4;
    bool hasMode = module.denormals != Denormals::Any;
    block(bitc::PARAMATTR_GROUP_BLOCK_ID, [&] {
      for (auto [i, kind] : enumerate(kinds)) {
        Field fields[] = {uint32_t(i + 1), wholeFunction, 0, bitc::ATTR_KIND_NO_UNWIND, 0, kind};
        record(bitc::PARAMATTR_GRP_CODE_ENTRY, ArrayRef(fields).drop_back(kind ? 0 : 2));
      }
      if (!hasMode)
        return;
      SmallVector<Field, 40> fields = {Module::bodyAttributes, wholeFunction, keyAndValue};
      for (StringRef text : {StringRef("fp32-denorm-mode"), stringifyEnum(module.denormals)}) {
        append_range(fields, text.bytes());
        fields.push_back(0);
      }
      record(bitc::PARAMATTR_GRP_CODE_ENTRY, fields);
    });
    block(bitc::PARAMATTR_BLOCK_ID, [&] {
      for (uint32_t group = 1; group <= std::size(kinds) + hasMode; ++group)
        record(bitc::PARAMATTR_CODE_ENTRY, {group});
    });
  }

  void writeTarget() {
    defineTextAbbreviation();
    textRecord(bitc::MODULE_CODE_TRIPLE, "dxil-ms-dx");
    textRecord(
        bitc::MODULE_CODE_DATALAYOUT,
        module.nativeLowPrecision
            ? "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
            : "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64");
  }

  void writeConstants() {
    Packer out(stream);
    std::optional<TypeId> type;
    for (const Constant &constant : module.constants) {
      if (type != constant.type)
        record(out, bitc::CST_CODE_SETTYPE, {*(type = constant.type)});
      if (constant.hasFields) {
        record(out, constant.code,
               ArrayRef(module.constantFields).slice(Lo_32(constant.bits), Hi_32(constant.bits)));
        continue;
      }
      ArrayRef<uint64_t> numbers = constant.data.empty() ? ArrayRef(constant.bits) : constant.data;
      out.beginRecord(constant.code, numbers.size());
      for (uint64_t number : numbers)
        out.number(number);
    }
  }

  void writeMetadata() {
    defineTextAbbreviation();
    records(module.metadata);
    if (module.preciseNode) {
      SmallVector<Field, 12> fields = {preciseKind};
      append_range(fields, StringRef("dx.precise").bytes());
      record(bitc::METADATA_KIND, fields);
    }
  }

  void writeSymbols() {
    defineTextAbbreviation(/*withNumber=*/true);
    for (const Module::Symbol &symbol : module.symbols)
      textRecord(bitc::VST_CODE_ENTRY, module.text.substr(symbol.offset, symbol.length),
                 resolve(symbol.value));
  }

  void writeBody(const Body &body) {
    nextValue = starts[Field::Local] = starts[Field::LocalConstant] + body.constantCount;
    record(bitc::FUNC_CODE_DECLAREBLOCKS, {body.blocks});
    if (body.constantCount)
      block(bitc::CONSTANTS_BLOCK_ID, [&] { records(body.constants); });
    // A call has no attributes of its own, and names the type of its function.
    constexpr unsigned explicitType = 1 << 15;
    defineAbbreviation({BitCodeAbbrevOp(bitc::FUNC_CODE_INST_CALL), BitCodeAbbrevOp(0),
                        BitCodeAbbrevOp(explicitType)},
                       BitCodeAbbrevOp(BitCodeAbbrevOp::VBR, chunkWidth));
    records(body.instructions);
    if (!body.precise.empty())
      block(bitc::METADATA_ATTACHMENT_ID, [&] {
        for (uint32_t instruction : body.precise)
          record(bitc::METADATA_ATTACHMENT, {instruction, preciseKind, module.preciseNode - 1});
      });
  }

  const Module &module;
  BitstreamWriter stream;
  uint32_t starts[Field::Local + 1] = {};
  uint32_t nextValue = 0;
};

} // namespace

void write(const Module &module, SmallVectorImpl<char> &out) { Writer(module, out).write(); }

} // namespace tepui::dxil::bitcode
