// Runs piglit's OpenCL program tests: a .program_test file, or a .cl file with the same settings in
// a comment.

#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/scripts/Languages.h"
#include "tepui/execution/scripts/ProgramArgument.h"

#include "llvm/ADT/StringExtras.h"

#include <deque>

using llvm::StringRef;

namespace tepui::execution {
namespace {

/// What a result holds before the kernel writes it.
constexpr uint8_t kUnwritten = 0xcd;
constexpr size_t kMaxListed = 120;

/// `key: value`, without comments, and with the lines that backslashes join.
struct Setting {
  std::string key, value;
  unsigned lineNumber;
};

class ProgramTest {
public:
  ProgramTest(StringRef path, Session &session) : path(path), session(session) {}
  Outcome run(StringRef text);

private:
  /// Each test starts from what the configuration says.
  struct Case {
    /// The line that starts it.
    Line start;
    Enqueue command;
    bool expectsFailure = false;
    std::vector<ProgramArgument> inputs, outputs;
  };

  Outcome addCase(const Line &start);
  Outcome readCase(const Setting &setting, Case &test);
  Outcome readConfig(const Setting &setting);
  Outcome build();
  KernelValue makeValue(const ProgramArgument &argument, bool isOutput);
  Outcome runCase(Case test);

  std::string path, source;
  KernelProgram program;
  Session &session;
  /// The words of a `Line` point into these.
  std::deque<Setting> settings;
  std::vector<std::string> options;
  bool expectsBuildFailure = false;
  Case defaults;
  std::vector<Case> cases;
  /// Of all tests, so that a known one does not hide another.
  std::set<std::string> differences;
};

} // namespace

static bool takeSetting(Text &text, Setting &setting) {
  std::string joined;
  while (!text.rest.empty()) {
    if (joined.empty())
      setting.lineNumber = text.lineNumber;
    StringRef line = text.takeRawLine().split('#').first.trim();
    bool continues = line.consume_back("\\");
    joined += line;
    if (continues)
      joined += ' ';
    else if (!joined.empty())
      break;
  }
  auto [key, value] = StringRef(joined).split(':');
  setting.key = key.trim();
  setting.value = value.trim();
  return !joined.empty();
}

/// A wrong value outweighs a kernel that does not compile.
static void keepWorse(Outcome &worst, Outcome outcome) {
  if (worst.status != Outcome::Fail && !outcome.passed() && outcome.status != worst.status)
    worst = std::move(outcome);
}

static bool readBool(Line &line) { return line.choice({"false", "true", "0", "1"}) % 2; }

static std::array<uint32_t, 3> readSizes(Line &line) {
  return {line.integer(~0u), line.integer(~0u), line.integer(~0u)};
}

Outcome ProgramTest::addCase(const Line &start) {
  for (const ProgramArgument &argument :
       llvm::concat<ProgramArgument>(defaults.inputs, defaults.outputs))
    TEPUI_TRY(session.allowance.takeBytes(start, sizeof argument + argument.bytes.size()));
  cases.emplace_back(defaults).start = start;
  return Outcome::pass();
}

Outcome ProgramTest::readCase(const Setting &setting, Case &test) {
  Line line(setting.value, setting.lineNumber);
  StringRef key = setting.key;
  if (key == "name")
    return Outcome::pass();
  if (key == "kernel_name")
    test.command.kernel = line.word();
  else if (key == "expect_test_fail")
    test.expectsFailure = readBool(line);
  else if (key == "dimensions")
    test.command.dimensions = line.choice({"1", "2", "3"}) + 1;
  else if (key == "global_size")
    test.command.globalSize = readSizes(line);
  else if (key == "global_offset")
    test.command.globalOffset = line.accept("NULL") ? std::array<uint32_t, 3>{} : readSizes(line);
  else if (key == "local_size")
    test.command.localSize = line.accept("NULL") ? std::nullopt : std::optional(readSizes(line));
  else if (key == "arg_in" || key == "arg_out")
    return (key == "arg_in" ? test.inputs : test.outputs)
        .emplace_back()
        .read(line, session.allowance);
  else
    return Line(key, setting.lineNumber).unsupported();
  return line.end();
}

Outcome ProgramTest::readConfig(const Setting &setting) {
  Line line(setting.value, setting.lineNumber);
  StringRef key = setting.key;
  if (key == "device_regex" || key == "platform_regex")
    return Outcome::skip("the test is for other devices");
  if (key.starts_with("require_") || key == "need_image_support" || key == "clc_version_max")
    return Outcome::pass();
  if (key == "build_options") {
    for (auto [word, rest] = llvm::getToken(setting.value); !word.empty();
         std::tie(word, rest) = llvm::getToken(rest))
      options.push_back(word.str());
    return Outcome::pass();
  }
  if (key == "program_source_file")
    return session.readText(line, setting.value, path, source);
  if (key == "expect_build_fail")
    expectsBuildFailure = readBool(line);
  else if (key != "clc_version_min")
    return readCase(setting, defaults);
  else if (line.integer() > 12)
    options.insert(options.begin(), "-cl-std=CL3.0");
  return line.end();
}

Outcome ProgramTest::build() {
  Outcome built = session.build(path, source, options, program);
  if (!expectsBuildFailure || !session.options.kernels || built.status == Outcome::Fail)
    return built;
  return built.passed() ? Outcome::fail("the program builds, and should not") : Outcome::pass();
}

KernelValue ProgramTest::makeValue(const ProgramArgument &argument, bool isOutput) {
  KernelValue value;
  Bytes bytes = isOutput ? Bytes(argument.bytes.size(), kUnwritten) : argument.bytes;
  if (argument.isNull) {
    value.size = bytes.size();
  } else if (argument.kind == ProgramArgument::Buffer) {
    value.buffer = session.addBuffer(std::move(bytes));
  } else if (argument.kind == ProgramArgument::Image) {
    value.image = session.resources.images.size();
    session.resources.images.emplace_back(argument.image).data = std::move(bytes);
  } else if (argument.kind == ProgramArgument::Sampler) {
    value.sampler = argument.sampler;
  } else {
    value.bytes = std::move(bytes);
  }
  return value;
}

Outcome ProgramTest::runCase(Case test) {
  Enqueue &command = test.command;
  command.program = &program;
  if (command.kernel.empty())
    return Outcome::fail("there is no kernel_name");
  for (uint32_t i = command.dimensions; i < 3; ++i) {
    command.globalSize[i] = 1;
    command.globalOffset[i] = 0;
    if (command.localSize)
      (*command.localSize)[i] = 1;
  }
  if (command.localSize && llvm::is_contained(*command.localSize, 0u))
    return test.start.fail("local_size has a zero");
  session.resources = {};
  for (const ProgramArgument &input : test.inputs)
    command.arguments[input.index] = makeValue(input, /*isOutput=*/false);
  for (const ProgramArgument &output : test.outputs)
    if (!command.arguments.count(output.index))
      command.arguments[output.index] = makeValue(output, /*isOutput=*/true);
  if (Outcome ran = session.enqueue(test.start, command); !ran.passed()) {
    if (ran.status == Outcome::Fail && !differences.empty())
      differences.insert(ran.reason);
    return ran;
  }

  Outcome worst;
  std::set<std::string> intended;
  for (const ProgramArgument &output : test.outputs) {
    const KernelValue &value = command.arguments[output.index];
    if (output.isNull)
      continue;
    if (value.buffer == kNoResource && value.image == kNoResource)
      return output.line.fail("only a buffer or an image has a result");
    Outcome checked =
        output.check(value.image != kNoResource ? session.resources.images[value.image].data
                                                : session.resources.buffers[value.buffer],
                     test.expectsFailure ? intended : differences);
    if (checked.passed() == test.expectsFailure)
      keepWorse(worst,
                checked.passed() ? output.line.fail("the result agrees, and should not") : checked);
  }
  return worst;
}

Outcome ProgramTest::run(StringRef text) {
  if (StringRef(path).ends_with_insensitive(".cl")) {
    source = text;
    if (!text.contains("/*!"))
      return Outcome::skip("there is no /*! comment with a test");
    text = text.split("!*/").first;
  }
  for (Section &section : splitSections(text)) {
    if (section.name == "program source") {
      source = section.text.rest;
      continue;
    }
    if (section.name != "config" && section.name != "test")
      return Outcome::skip("unsupported section: [" + section.name + "]");
    if (section.name == "test")
      TEPUI_TRY(addCase(Line("", section.text.lineNumber - 1)));
    while (takeSetting(section.text, settings.emplace_back()))
      TEPUI_TRY(section.name == "test" ? readCase(settings.back(), cases.back())
                                       : readConfig(settings.back()));
  }
  TEPUI_TRY(build());
  ++session.checks;
  if (expectsBuildFailure)
    return Outcome::pass();

  // With nothing to run, the test is that the kernels compile.
  for (size_t i = 0; cases.empty() && i < program.kernels.size(); ++i) {
    opencl::Metadata metadata;
    std::unique_ptr<Program> loaded;
    TEPUI_TRY(session.options.kernels->load(program, program.kernels[i], {}, metadata, loaded));
  }
  Outcome worst;
  for (const Case &test : cases) {
    Outcome outcome = runCase(test);
    outcome.reason.insert(0, test.command.kernel + ": ");
    keepWorse(worst, std::move(outcome));
  }
  if (!differences.empty())
    worst.reason += "; the differences: " + llvm::join(differences, ", ").substr(0, kMaxListed);
  return worst;
}

Outcome runProgramTest(StringRef path, StringRef text, Session &session) {
  return ProgramTest(path, session).run(text);
}

} // namespace tepui::execution
