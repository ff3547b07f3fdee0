// Runs the compute part of AmberScript.

#include "tepui/execution/kernels/Runtime.h"
#include "tepui/execution/scripts/Data.h"
#include "tepui/execution/scripts/Languages.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::StringRef;

namespace tepui::execution {

namespace {
/// Amber's buffers and images are one thing, which can be bound as either.
struct Buffer {
  DataType type;
  std::optional<Format> format;
  /// An index into the images if `isImage`, and else into the buffers.
  ResourceId id = kNoResource;
  bool isImage = false;
};

struct ComputePipeline {
  Pipeline pipeline;
  Dispatch dispatch;
  const Buffer *pushConstants = nullptr;
  std::shared_ptr<Program> program;
  /// Has a program if the shader is a kernel.
  Enqueue kernel;
};

class AmberScript {
public:
  explicit AmberScript(Session &session) : session(session) {}
  Outcome run(Text text);

private:
  Outcome readShader(Line &line, Text &text);
  Outcome readContents(Line &line, Text &text, const DataType &type, size_t elements, Bytes &bytes);
  Outcome readBuffer(Line &line, Text &text);
  Outcome readImage(Line &line, Text &text);
  Outcome readSampler(Line &line);
  Outcome readAttach(Line &line, ComputePipeline &pipeline);
  Outcome readKernelArgument(Line &line, Enqueue &kernel, bool isBuffer);
  Outcome readBind(Line &line, ComputePipeline &pipeline);
  Outcome readPipeline(Text &text, ComputePipeline &pipeline);
  Outcome runPipeline(Line &line);
  Outcome expect(Line &line);
  Outcome repeat(Line &line, Text &text);

  Bytes &getBytes(const Buffer &buffer) {
    return buffer.isImage ? session.resources.images[buffer.id].data
                          : session.resources.buffers[buffer.id];
  }

  Session &session;
  llvm::StringMap<Shader> shaders;
  /// Of the shaders that are OpenCL C.
  llvm::StringMap<KernelProgram> programs;
  llvm::StringMap<Buffer> buffers;
  llvm::StringMap<ResourceId> samplers;
  llvm::StringMap<ComputePipeline> pipelines;
};
} // namespace

template <typename Thing>
static Outcome readName(Line &line, llvm::StringMap<Thing> &things, Thing *&thing) {
  StringRef name = line.word();
  auto found = things.find(name);
  if (found == things.end())
    return line.fail("'" + name + "' is not declared");
  thing = &found->second;
  return Outcome::pass();
}

/// Takes the lines up to END, and that line too.
static Text takeBlock(Text &text) {
  Text block = text;
  while (!text.rest.empty())
    if (StringRef line = text.takeRawLine(); line.trim() == "END")
      return {block.rest.take_front(line.data() - block.rest.data()), block.lineNumber};
  return block;
}

Outcome AmberScript::readShader(Line &line, Text &text) {
  line.expect("compute");
  StringRef name = line.word();
  Shader &shader = shaders[name];
  if (line.accept("OPENCL-C")) {
    TEPUI_TRY(line.end());
    return session.build(name, takeBlock(text).rest, {}, programs[name]);
  }
  // Its code comes from the command line.
  if (line.accept("OBJECT"))
    return line.end();
  bool isAssembly = line.choice({"GLSL", "SPIRV-ASM"});
  unsigned minorVersion = 0;
  if (line.accept("TARGET_ENV"))
    minorVersion =
        line.choice({"spv1.0", "spv1.1", "spv1.2", "spv1.3", "spv1.4", "spv1.5", "spv1.6"});
  TEPUI_TRY(line.end());
  StringRef source = takeBlock(text).rest;
  return isAssembly ? session.options.tools.assemble(source, minorVersion, shader.spirv)
                    : session.options.tools.compileGlsl(source.str(), {minorVersion}, shader);
}

/// Reads a type such as int32, vec3<float> or mat2x4<double>, or a format with channels of one
/// size.
static Buffer readType(Line &line) {
  Buffer buffer;
  DataType &type = buffer.type;
  StringRef name = line.word();
  if ((buffer.format = findFormat(name))) {
    const FormatInfo &info = getInfo(*buffer.format);
    bool isSigned = info.numeric == Numeric::SInt || info.numeric == Numeric::SNorm;
    type.scalar = {info.numeric == Numeric::Float ? Scalar::Float
                   : isSigned                     ? Scalar::SInt
                                                  : Scalar::UInt,
                   uint8_t(info.bits[0] / 8)};
    type.rows = info.channels();
    if (info.bits[0] % 8)
      type = {kUInt32};
    return buffer;
  }

  if (auto [shape, element] = name.split('<'); !element.empty()) {
    Line glsl(shape, 0);
    type = readGlslType(glsl);
    if (!glsl.end().passed())
      line.reject();
    name = element.rtrim('>');
  }
  unsigned bits = name == "double" ? 64 : 32;
  type.scalar.kind = name.consume_front("uint")  ? Scalar::UInt
                     : name.consume_front("int") ? Scalar::SInt
                                                 : Scalar::Float;
  if (type.scalar.isFloat() && !name.consume_front("float") && !name.consume_front("double"))
    line.reject();
  if (!name.empty() &&
      (name.getAsInteger(10, bits) || !llvm::is_contained({8u, 16u, 32u, 64u}, bits))) {
    line.reject();
    bits = 32;
  }
  if (type.scalar.isFloat() && bits == 8)
    line.reject();
  type.scalar.bytes = bits / 8;

  std::string format;
  for (char channel : StringRef("RGBA").take_front(type.rows))
    format += channel + std::to_string(bits);
  buffer.format = findFormat(format + (type.scalar.isFloat()              ? "_SFLOAT"
                                       : type.scalar.kind == Scalar::SInt ? "_SINT"
                                                                          : "_UINT"));
  return buffer;
}

/// Reads DATA, FILL, SERIES_FROM or FILE TEXT. Without any, the contents are zero.
Outcome AmberScript::readContents(Line &line, Text &text, const DataType &type, size_t elements,
                                  Bytes &bytes) {
  size_t count = elements * type.count(), n = 0;
  TEPUI_TRY(session.allowance.resize(line, bytes, type.offsetOf(count)));
  if (line.accept("DATA")) {
    do
      TEPUI_TRY(storeNumbers(line, type, 0, n, bytes, session.allowance));
    while (line.empty() && text.takeLine(line));
    line.expect("END");
  } else if (line.accept("FILE TEXT")) {
    std::string path, contents;
    TEPUI_TRY(session.readText(line, line.word(), path, contents));
    Text file{contents};
    for (Line numbers; file.takeLine(numbers);) {
      TEPUI_TRY(storeNumbers(numbers, type, 0, n, bytes, session.allowance));
      if (!numbers.empty())
        return line.fail(path + " holds '" + numbers.word() + "', which is not a number");
    }
  } else if (line.accept("FILL")) {
    for (uint64_t bits = line.number(type.scalar); n < count; ++n)
      type.scalar.store(bits, &bytes[type.offsetOf(n)]);
  } else if (line.accept("SERIES_FROM")) {
    double first = kFloat64.toDouble(line.number(kFloat64));
    line.expect("INC_BY");
    for (double step = kFloat64.toDouble(line.number(kFloat64)); n < count; ++n)
      type.scalar.store(type.scalar.fromDouble(first + n * step), &bytes[type.offsetOf(n)]);
  }
  return line.end();
}

Outcome AmberScript::readBuffer(Line &line, Text &text) {
  Buffer &buffer = buffers[line.word()];
  line.expect("DATA_TYPE");
  buffer = readType(line);
  buffer.id = session.addBuffer();
  buffer.type.std140 = !line.accept("STD430") && line.accept("STD140");
  size_t elements = line.accept("SIZE") ? line.integer() : 0;
  return readContents(line, text, buffer.type, elements, getBytes(buffer));
}

Outcome AmberScript::readImage(Line &line, Text &text) {
  Buffer &buffer = buffers[line.word()];
  line.choice({"DATA_TYPE", "FORMAT"});
  buffer = readType(line);
  if (!buffer.format || buffer.type.rows == 3 || buffer.type.columns != 1)
    return line.unsupported();
  buffer.isImage = true;
  buffer.id = session.resources.images.size();
  Image &image = session.resources.images.emplace_back();
  image.format = *buffer.format;
  image.dimensions = 1 + line.choice({"DIM_1D", "DIM_2D", "DIM_3D"});
  for (unsigned axis = 0; axis < image.dimensions; ++axis) {
    line.expect(std::array{"WIDTH", "HEIGHT", "DEPTH"}[axis]);
    image.size[axis] = std::max(line.integer(1 << 14), 1u);
  }
  TEPUI_TRY(readContents(line, text, buffer.type,
                         size_t(image.size[0]) * image.size[1] * image.size[2], image.data));
  image.data.resize(image.levelOffset(1));
  return Outcome::pass();
}

Outcome AmberScript::readSampler(Line &line) {
  samplers[line.word()] = session.resources.samplers.size();
  Sampler &sampler = session.resources.samplers.emplace_back();
  sampler.maxLod = 1;
  auto filter = [&] { return Filter(line.choice({"nearest", "linear"})); };
  auto address = [&] {
    return AddressMode(
        line.choice({"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border"}));
  };
  while (true) {
    if (line.accept("MIN_FILTER"))
      sampler.minFilter = filter();
    else if (line.accept("MAG_FILTER"))
      sampler.magFilter = filter();
    else if (line.accept("ADDRESS_MODE_U"))
      sampler.address[0] = address();
    else if (line.accept("ADDRESS_MODE_V"))
      sampler.address[1] = address();
    else if (line.accept("ADDRESS_MODE_W"))
      sampler.address[2] = address();
    else if (line.accept("MIN_LOD"))
      sampler.minLod = line.real();
    else if (line.accept("MAX_LOD"))
      sampler.maxLod = line.real();
    else
      return line.end();
  }
}

Outcome AmberScript::readAttach(Line &line, ComputePipeline &compute) {
  auto program = programs.find(line.peek());
  compute.kernel.program = program == programs.end() ? nullptr : &program->second;
  Pipeline &pipeline = compute.pipeline;
  Shader *declared;
  TEPUI_TRY(readName(line, shaders, declared));
  pipeline.shaders = {*declared};
  Shader &shader = pipeline.shaders[0];
  if (line.accept("ENTRY_POINT"))
    shader.entryPoint = line.word();
  while (line.accept("SPECIALIZE")) {
    uint64_t &bits = shader.specialization[line.integer()];
    line.expect("AS");
    bits = line.number(readType(line).type.scalar);
  }
  return line.end();
}

/// Buffers may also be bound as clspv numbers them, by their place among the arguments.
Outcome AmberScript::readKernelArgument(Line &line, Enqueue &kernel, bool isBuffer) {
  Buffer *buffer = nullptr;
  if (isBuffer)
    TEPUI_TRY(readName(line, buffers, buffer));
  bool isNamed = line.choice({"KERNEL ARG_NAME", "KERNEL ARG_NUMBER",
                              "AS storage DESCRIPTOR_SET 0 BINDING"}) == 0;
  KernelValue &value =
      isNamed ? kernel.namedArguments[line.word().str()] : kernel.arguments[line.integer()];
  value = {};
  if (buffer) {
    (buffer->isImage ? value.image : value.buffer) = buffer->id;
  } else {
    line.expect("AS");
    size_t count = 0;
    TEPUI_TRY(storeNumbers(line, readType(line).type, 0, count, value.bytes, session.allowance));
  }
  return line.end();
}

Outcome AmberScript::readBind(Line &line, ComputePipeline &pipeline) {
  std::vector<Descriptor> descriptors;
  auto readSampler = [&](Descriptor &descriptor) {
    ResourceId *id;
    TEPUI_TRY(readName(line, samplers, id));
    descriptor.sampler = *id;
    return Outcome::pass();
  };
  if (line.accept("SAMPLER") || line.accept("SAMPLER_ARRAY")) {
    while (line.peek() != "DESCRIPTOR_SET")
      TEPUI_TRY(readSampler(descriptors.emplace_back()));
  } else {
    line.choice({"BUFFER", "BUFFER_ARRAY"});
    Buffer *buffer;
    do {
      TEPUI_TRY(readName(line, buffers, buffer));
      Descriptor &descriptor = descriptors.emplace_back();
      (buffer->isImage ? descriptor.image : descriptor.buffer) = buffer->id;
      descriptor.texelFormat = buffer->format.value_or(descriptor.texelFormat);
    } while (!line.accept("AS"));
    if (line.accept("push_constant")) {
      pipeline.pushConstants = buffer;
      return line.end();
    }
    if (line.word().contains("image") != buffer->isImage)
      line.reject();
    if (line.accept("SAMPLER")) {
      TEPUI_TRY(readSampler(descriptors[0]));
      for (Descriptor &descriptor : descriptors)
        descriptor.sampler = descriptors[0].sampler;
    }
  }

  Slot slot;
  line.expect("DESCRIPTOR_SET");
  slot.set = line.integer();
  line.expect("BINDING");
  slot.binding = line.integer();
  while (line.accept("OFFSET") || line.accept("DESCRIPTOR_OFFSET"))
    for (Descriptor &descriptor : descriptors)
      descriptor.offset += line.integer();
  if (line.accept("DESCRIPTOR_RANGE"))
    for (Descriptor &descriptor : descriptors)
      descriptor.range = line.number(kUInt32);
  for (const Descriptor &descriptor : descriptors) {
    pipeline.dispatch.bindings.descriptors[slot] = descriptor;
    ++slot.element;
  }
  return line.end();
}

Outcome AmberScript::readPipeline(Text &text, ComputePipeline &pipeline) {
  pipeline.program.reset();
  for (Line line; text.takeLine(line) && !line.accept("END");) {
    if (line.accept("ATTACH")) {
      TEPUI_TRY(readAttach(line, pipeline));
    } else if (bool isBuffer = false;
               pipeline.kernel.program &&
               ((isBuffer = line.accept("BIND BUFFER")) || line.accept("SET"))) {
      TEPUI_TRY(readKernelArgument(line, pipeline.kernel, isBuffer));
    } else if (line.accept("COMPILE_OPTIONS")) {
      // They tell clspv where to put arguments, and here the metadata says that.
      takeBlock(text);
    } else if (line.accept("BIND")) {
      TEPUI_TRY(readBind(line, pipeline));
    } else if (line.accept("SHADER_OPTIMIZATION") && !pipeline.pipeline.shaders.empty()) {
      for (Text block = takeBlock(text); block.takeLine(line);)
        while (!line.empty())
          TEPUI_TRY(
              session.options.tools.optimize(line.word(), pipeline.pipeline.shaders[0].spirv));
    } else if (line.accept("SUBGROUP")) {
      // Subgroups are always as full as the group allows, and never vary in size.
      for (Text block = takeBlock(text); block.takeLine(line);) {
        if (line.accept("REQUIRED_SIZE"))
          pipeline.pipeline.subgroupSize = line.integer(128);
        else if (line.accept("FULLY_POPULATED") || line.accept("VARYING_SIZE"))
          line.word();
        TEPUI_TRY(line.end());
      }
    } else {
      return line.unsupported();
    }
  }
  return Outcome::pass();
}

Outcome AmberScript::runPipeline(Line &line) {
  line.accept("TIMED_EXECUTION");
  ComputePipeline *compute;
  TEPUI_TRY(readName(line, pipelines, compute));
  compute->dispatch.groups = {line.integer(), line.integer(), line.integer()};
  TEPUI_TRY(line.end());
  if (compute->pipeline.shaders.empty())
    return line.fail("there is no compute shader");
  if (Enqueue &kernel = compute->kernel; kernel.program) {
    kernel.kernel = compute->pipeline.shaders[0].entryPoint;
    kernel.dimensions = 3;
    kernel.globalSize = compute->dispatch.groups;
    kernel.localSize = {1, 1, 1};
    return session.enqueue(line, kernel);
  }
  if (!compute->program) {
    std::unique_ptr<Program> program;
    TEPUI_TRY(session.load(compute->pipeline, program));
    compute->program = std::move(program);
  }
  if (compute->pushConstants) {
    // Vulkan takes push constants in whole words.
    Bytes &constants = compute->dispatch.bindings.pushConstants = getBytes(*compute->pushConstants);
    constants.resize(llvm::alignTo(constants.size(), 4));
  }
  return session.dispatch(line, *compute->program, compute->dispatch);
}

Outcome AmberScript::expect(Line &line) {
  Buffer *buffer;
  TEPUI_TRY(readName(line, buffers, buffer));
  const Bytes &bytes = getBytes(*buffer);
  ++session.checks;
  if (!line.accept("EQ_BUFFER")) {
    line.expect("IDX");
    size_t offset = line.integer();
    std::vector<Tolerance> tolerances;
    if (line.accept("TOLERANCE"))
      tolerances = readTolerances(line);
    return checkNumbers(line, buffer->type, offset, tolerances, bytes);
  }
  TEPUI_TRY(readName(line, buffers, buffer));
  TEPUI_TRY(line.end());
  const Bytes &other = getBytes(*buffer);
  if (bytes == other)
    return Outcome::pass();
  auto difference = std::mismatch(bytes.begin(), bytes.end(), other.begin(), other.end());
  return line.fail(
      llvm::formatv("the buffers differ at byte {0}", difference.first - bytes.begin()));
}

Outcome AmberScript::repeat(Line &line, Text &text) {
  uint32_t count = line.integer();
  TEPUI_TRY(line.end());
  // The block ends at the first END, so it cannot hold another that has one.
  Text block = takeBlock(text);
  if (block.rest.contains("REPEAT"))
    return line.unsupported();
  TEPUI_TRY(session.allowance.takeWork(line, {count, uint32_t(block.rest.count('\n'))}));
  for (uint32_t i = 0; i < count; ++i)
    TEPUI_TRY(run(block));
  return Outcome::pass();
}

Outcome AmberScript::run(Text text) {
  for (Line line; text.takeLine(line);) {
    if (line.accept("SHADER")) {
      TEPUI_TRY(readShader(line, text));
    } else if (line.accept("BUFFER")) {
      TEPUI_TRY(readBuffer(line, text));
    } else if (line.accept("IMAGE")) {
      TEPUI_TRY(readImage(line, text));
    } else if (line.accept("SAMPLER")) {
      TEPUI_TRY(readSampler(line));
    } else if (line.accept("PIPELINE compute")) {
      TEPUI_TRY(readPipeline(text, pipelines[line.word()]));
    } else if (line.accept("DERIVE_PIPELINE")) {
      ComputePipeline &derived = pipelines[line.word()], *parent;
      line.expect("FROM");
      TEPUI_TRY(readName(line, pipelines, parent));
      derived = *parent;
      TEPUI_TRY(readPipeline(text, derived));
    } else if (line.accept("RUN")) {
      TEPUI_TRY(runPipeline(line));
    } else if (line.accept("EXPECT")) {
      TEPUI_TRY(expect(line));
    } else if (line.accept("REPEAT")) {
      TEPUI_TRY(repeat(line, text));
    } else if (!line.peek().starts_with("DEVICE_") && line.peek() != "INSTANCE_EXTENSION") {
      // What a shader needs is found from the shader itself.
      return line.unsupported();
    }
  }
  return Outcome::pass();
}

Outcome runAmberScript(StringRef text, Session &session) {
  return AmberScript(session).run({text});
}

} // namespace tepui::execution
