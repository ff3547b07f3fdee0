// Calls Microsoft's validator.

#include "tepui/test/targets/dxil/Validator.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Process.h"

using namespace llvm;

// The library's COM interfaces, as tables of functions.
namespace com {

struct Id {
  uint32_t first;
  uint16_t second, third;
  uint8_t rest[8];
};
constexpr Id validatorClass = {
    0x8ca3e215, 0xf728, 0x4cf3, {0x8c, 0xdd, 0x88, 0xaf, 0x91, 0x75, 0x87, 0xa1}};
constexpr Id validatorInterface = {
    0xa6e82bd2, 0x1fd7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xe7, 0x97, 0xf4, 0x9a}};

struct Unknown {
  virtual int32_t queryInterface(const Id &, void **) { return int32_t(0x80004002); }
  virtual uint32_t addReference() { return 1; }
  virtual uint32_t release() { return 1; }
};
struct Blob : Unknown {
  virtual const char *getData() = 0;
  virtual size_t getSize() = 0;
  StringRef getBytes() { return {getData(), getSize()}; }
};
struct Outcome : Unknown {
  virtual int32_t getStatus(int32_t *status) = 0;
  virtual int32_t getSigned(Blob **container) = 0;
  virtual int32_t getMessages(Blob **text) = 0;
};
struct Validator : Unknown {
  virtual int32_t validate(Blob *container, uint32_t flags, Outcome **outcome) = 0;
};

struct Bytes final : Blob {
  explicit Bytes(StringRef bytes) : bytes(bytes) {}
  const char *getData() override { return bytes.data(); }
  size_t getSize() override { return bytes.size(); }
  StringRef bytes;
};

} // namespace com

static Expected<com::Validator *> load(const std::string &path) {
  std::string message = "the library has no validator";
  auto library = sys::DynamicLibrary::getPermanentLibrary(path.c_str(), &message);
  auto create = reinterpret_cast<int32_t (*)(const com::Id &, const com::Id &, com::Validator **)>(
      library.getAddressOfSymbol("DxcCreateInstance"));
  com::Validator *validator = nullptr;
  if (!create || create(com::validatorClass, com::validatorInterface, &validator) < 0)
    return createStringError(message);
  return validator;
}

static Error validate(com::Validator &validator, StringRef container) {
  com::Bytes input(container);
  com::Outcome *outcome = nullptr;
  com::Blob *output = nullptr;
  int32_t status = validator.validate(&input, /*flags=*/0, &outcome);
  if (status < 0)
    return createStringError("the validator did not run");
  scope_exit release([&] { output->release(), outcome->release(); });
  outcome->getStatus(&status);
  if (status < 0) {
    outcome->getMessages(&output);
    return createStringError(output->getBytes());
  }
  outcome->getSigned(&output);
  return output->getBytes() == container ? Error::success() : createStringError("wrong hash");
}

Error tepui::validateContainer(StringRef container) {
  static com::Validator *validator = nullptr;
  std::string library = sys::Process::GetEnv("DXIL_LIBRARY").value_or("");
  if (library.empty())
    return Error::success();
  if (Error error = validator ? Error::success() : load(library).moveInto(validator))
    return error;
  return validate(*validator, container);
}
