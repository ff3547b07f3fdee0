// Takes any bytes as an R600 object or as bare words: decodes, lists, encodes, checks and runs
// them.

#include "tepui/api/Compiler.h"
#include "tepui/execution/r600/Simulator.h"
#include "tepui/targets/r600/Encoding.h"
#include "tepui/test/fuzzers/Oracle.h"
#include "tepui/test/fuzzers/StandIns.h"

#include "llvm/Support/JSON.h"

#include <random>

using namespace llvm;
using namespace tepui;
using namespace tepui::execution;

/// What is decoded and encoded again must then stay the same.
static void translate(ArrayRef<uint32_t> words, const r600::Chip &chip) {
  std::optional<r600::Program> program = expectedToOptional(r600::decode(words, chip));
  if (!program)
    return;
  r600::printListing(*program, chip, nulls());
  std::optional<std::vector<uint32_t>> first = expectedToOptional(r600::encode(*program, chip));
  if (!first)
    return;
  program = expectedToOptional(r600::decode(*first, chip));
  fuzz::require(program && expectedToOptional(r600::encode(*program, chip)) == first,
                "the words change on a second round trip");
}

/// A tessellation shader cannot run without the other.
static std::string compileStandIn(Stage stage) {
  CompileOptions options;
  options.target = Target::R600;
  Compilation result =
      Compiler().compile({"shader", fuzz::asBytes(fuzz::getStandIn(stage))}, options);
  fuzz::require(result.succeeded, result.messages);
  return {result.shaders[0].code.begin(), result.shaders[0].code.end()};
}

static Bindings bindAll(const r600::Metadata &metadata, Resources &resources) {
  resources.buffers = {Bytes(70, 1)};
  resources.samplers = {{Filter::Linear, Filter::Linear, Filter::Linear}};
  for (Format format : {Format::R8G8B8A8_UNORM, Format::R32_UINT, Format::R8G8B8A8_UNORM})
    resources.images.emplace_back(Image{format, 2, {4, 2, 1}, 6, 2}).allocate();
  Bindings bindings{{}, Bytes(16, 2)};
  bindings.descriptors[{kStreamOutputSet, 0}].buffer = 0;
  for (const r600::Binding &binding : metadata.bindings)
    bindings.descriptors[{binding.set, binding.binding}] = {
        0, 0, ~0u, Format::R16G16_UINT, binding.binding % 2, 0, 0};
  return bindings;
}

static Outcome run(StringRef file, const r600::Metadata &metadata) {
  static const std::string control = compileStandIn(Stage::TessControl),
                           evaluation = compileStandIn(Stage::TessEvaluation);
  auto stage = Stage(metadata.stage);
  bool tessellates = stage == Stage::TessControl || stage == Stage::TessEvaluation;
  Pipeline pipeline{{{stage}}};
  std::vector<std::string> files = {file.str()};
  if (tessellates) {
    pipeline.shaders = {{Stage::TessControl}, {Stage::TessEvaluation}};
    files = {control, evaluation};
    files[stage == Stage::TessEvaluation] = file;
  }
  std::unique_ptr<Executor> simulator = createR600Simulator(
      [&](const Pipeline &, std::vector<std::string> &given) {
        return given = files, Outcome::pass();
      },
      {kMaxWaveSize, /*stepLimit=*/512}, /*checksLayouts=*/file.size() % 8 == 0);
  std::unique_ptr<execution::Program> program;
  TEPUI_TRY(simulator->load(pipeline, program));

  Resources resources;
  Command command{bindAll(metadata, resources)};
  if (stage == Stage::Compute)
    return program->dispatch({command}, resources);
  Draw draw{command, tessellates ? Topology::Patches : Topology::Triangles, 3, 3};
  draw.attributes = {{0, Format::R32G32_SFLOAT, 0, 0, 8}, {1, Format::R8_SNORM, 0, 1, 1, true}};
  for (std::array<float, 4> position :
       {std::array{-1.f, -1.f, 0.f, 1.f}, {1, -1, 0, 1}, {0, 2, 1, 2}})
    draw.vertices.emplace_back(Vertex{{}, position}).varyings.fill(asWord(position[0]));
  draw.width = 4, draw.height = 2;
  draw.colorTargets = {2};
  return program->draw(draw, resources);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef bytes(data, size);
  if (std::optional<r600::Object> object = expectedToOptional(r600::readObject(bytes))) {
    r600::printMetadata(object->metadata, nulls());
    translate(object->code, *r600::findChip(object->metadata.chip));
    Outcome outcome = run(bytes, object->metadata);
    fuzz::require(outcome.passed() || !outcome.reason.empty(), "there is no reason");
  } else if (auto words = expectedToOptional(r600::readWords(bytes))) {
    translate(*words, r600::getChips()[words->size() % r600::getChips().size()]);
  }
  return 0;
}

//===-- Mutation ----------------------------------------------------------------------------===//

// Few changes to bytes leave an ELF file with JSON in it readable, so most are made to its parts.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

static void mutateCode(std::vector<uint32_t> &words, std::minstd_rand &random) {
  if (words.empty() || random() % 4 == 0) {
    words.resize(std::max<size_t>(words.size(), 2));
    LLVMFuzzerMutate(reinterpret_cast<char *>(words.data()), 4 * words.size(), 4 * words.size());
    return;
  }
  // One field, or a whole instruction from elsewhere.
  size_t at = random() % words.size(), from = random() % words.size();
  if (random() % 4)
    words[at] ^= random() % (2 << random() % 9) << random() % 32;
  else if ((at | 1) < words.size() && (from | 1) < words.size())
    words[at & ~1] = words[from & ~1], words[at | 1] = words[from | 1];
}

/// Changes a value, or takes it from `donor`, which has the same form.
static void mutateJson(json::Value &value, const json::Value *donor, std::minstd_rand &random) {
  if (json::Object *object = value.getAsObject(); object && !object->empty()) {
    const json::Object *other = donor ? donor->getAsObject() : nullptr;
    const json::Object &from = other && !other->empty() && random() % 2 ? *other : *object;
    // The order of an object's keys differs from run to run.
    auto keys = to_vector_of<std::string>(
        map_range(from, [](const auto &field) { return field.first.str(); }));
    sort(keys);
    const std::string &key = keys[random() % keys.size()];
    if (&from != object)
      (*object)[key] = *from.get(key);
    else if (random() % 8 == 0)
      object->erase(key);
    else
      mutateJson((*object)[key], other ? other->get(key) : nullptr, random);
  } else if (json::Array *array = value.getAsArray(); array && !array->empty()) {
    const json::Array *other = donor ? donor->getAsArray() : nullptr;
    mutateJson((*array)[random() % array->size()],
               other && !other->empty() ? &(*other)[random() % other->size()] : nullptr, random);
  } else if (value.getAsInteger()) {
    value = uint32_t(random() % 2 ? random() % 130 : (uint64_t(1) << random() % 33) - random() % 2);
  } else if (donor) {
    value = *donor;
  }
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t maxSize, unsigned seed) {
  // The metadata of an earlier input.
  static json::Value donor = nullptr;
  std::minstd_rand random(seed);
  std::optional<r600::Object> object = expectedToOptional(r600::readObject({data, size}));
  if (!object || random() % 16 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  if (unsigned part = random() % 16; part == 0) {
    object->metadata.chip = r600::getChips()[random() % r600::getChips().size()].name;
  } else if (part < 6) {
    json::Value value = toJSON(object->metadata);
    json::Value other = random() % 8 ? donor : std::exchange(donor, value);
    mutateJson(value, &other, random);
    consumeError(r600::readMetadata(value).moveInto(object->metadata));
  } else {
    std::vector<uint32_t> &other =
        object->copyShader.empty() ? object->fetchShader : object->copyShader;
    mutateCode(part < 9 && (!other.empty() || random() % 32 == 0) ? other : object->code, random);
  }
  SmallVector<char, 0> file;
  r600::writeObject(*object, file);
  return file.size() <= maxSize ? copy(file, data) - data : size;
}
