// Turns the records that a kernel's printf calls wrote into text, by section 6.12.13 of the
// OpenCL 1.2 specification.

#include "tepui/execution/Scalar.h"
#include "tepui/execution/kernels/Runtime.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;

namespace tepui::execution {
namespace {

constexpr size_t kMaxPrinted = 1 << 26;

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion {
  /// Takes it from the front of `format`, which is past the `%`.
  explicit Conversion(StringRef &format) {
    layout = format.take_front(format.find_first_not_of("-+ #.0123456789"));
    format = format.drop_front(layout.size());
    if (format.consume_front("v"))
      format = format.drop_while(llvm::isDigit);
    bits = format.consume_front("hh")   ? 8
           : format.consume_front("hl") ? 32
           : format.consume_front("h")  ? 16
                                        : 64;
    format = format.ltrim('l');
    letter = format.empty() ? '\0' : format.front();
    format = format.substr(1);
  }

  /// The C library fails for another layout, or fills gigabytes.
  bool hasValidLayout() const {
    auto [width, precision] = layout.ltrim("-+ #0").split('.');
    auto isShort = [](StringRef digits) {
      return digits.size() <= 3 && llvm::all_of(digits, llvm::isDigit);
    };
    return isShort(width) && isShort(precision);
  }

  template <typename T>
  void print(llvm::raw_ostream &out, StringRef suffix, T value) const {
    out << llvm::format(("%" + layout + suffix).str().c_str(), value);
  }

  /// Gives false for a letter that takes no number.
  bool printNumber(llvm::raw_ostream &out, uint64_t value, uint8_t bytes) const {
    unsigned width = std::min(bits, 8u * bytes);
    if (StringRef("fFeEgGaA").contains(letter) && bytes > 1)
      print(out, {&letter, 1}, Scalar{Scalar::Float, bytes}.toDouble(value));
    else if (letter == 'd' || letter == 'i')
      print(out, "lld", static_cast<long long>(llvm::SignExtend64(value, width)));
    else if (StringRef("ouxX").contains(letter))
      print(out, std::string("ll") + letter,
            static_cast<unsigned long long>(value & llvm::maxUIntN(width)));
    else if (letter == 'c')
      print(out, "c", int(value));
    else if (letter == 'p')
      print(out, "s", ("0x" + llvm::utohexstr(value, /*LowerCase=*/true)).c_str());
    else
      return false;
    return true;
  }

  StringRef layout;
  unsigned bits;
  char letter;
};

} // namespace

static uint32_t getStride(const opencl::PrintfArgument &argument) {
  return std::max(argument.size, 4u);
}

static Outcome printRecord(const opencl::PrintfCall &call, const uint8_t *values,
                           llvm::function_ref<std::string(uint64_t)> readString,
                           llvm::raw_ostream &out) {
  llvm::ArrayRef<opencl::PrintfArgument> arguments = call.arguments;
  for (StringRef format = call.format; true;) {
    size_t next = format.find('%');
    out << format.take_front(next);
    if (next == StringRef::npos)
      return Outcome::pass();
    format = format.drop_front(next + 1);
    Conversion conversion(format);
    if (conversion.letter == '%') {
      out << '%';
      continue;
    }
    if (!conversion.hasValidLayout())
      return Outcome::fail("printf takes a width and a precision of up to 999, unlike '" +
                           call.format + "'");
    if (arguments.empty())
      return Outcome::fail("printf has too few arguments for '" + call.format + "'");
    const opencl::PrintfArgument &argument = arguments.consume_front();
    if (argument.text)
      conversion.print(out, "s", argument.text->c_str());
    for (uint32_t i = 0; i < argument.count; ++i, values += getStride(argument)) {
      uint64_t value = Scalar{Scalar::UInt, uint8_t(argument.size)}.load(values);
      out << (i ? "," : "");
      if (conversion.letter == 's')
        conversion.print(out, "s", readString(value).c_str());
      else if (!conversion.printNumber(out, value, argument.size))
        return Outcome::fail("printf has an invalid conversion in '" + call.format + "'");
    }
  }
}

Outcome decodePrintf(llvm::ArrayRef<opencl::PrintfCall> calls, llvm::ArrayRef<uint8_t> buffer,
                     llvm::function_ref<std::string(uint64_t)> readString, std::string &printed) {
  llvm::raw_string_ostream out(printed);
  buffer = buffer.drop_front(4).take_front(kUInt32.load(buffer.data()));
  // A record that did not fit has left zeros.
  for (uint64_t number; buffer.size() >= 4 && (number = kUInt32.load(buffer.data()));) {
    if (number > calls.size())
      return Outcome::fail("the printf buffer has a record of no call");
    size_t size = 4;
    for (const opencl::PrintfArgument &argument : calls[number - 1].arguments)
      size += size_t(argument.count) * getStride(argument);
    if (size > buffer.size())
      return Outcome::fail("the printf buffer ends within a record");
    TEPUI_TRY(printRecord(calls[number - 1], buffer.data() + 4, readString, out));
    if (printed.size() > kMaxPrinted)
      return Outcome::fail("the kernel prints more than 64 MB");
    buffer = buffer.drop_front(size);
  }
  return Outcome::pass();
}

} // namespace tepui::execution
