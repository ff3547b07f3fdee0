// The metadata of an object, and the options, as JSON. One list of fields serves for writing and
// for reading.

#include "tepui/dialects/r600/isa/Metadata.h"
#include "tepui/dialects/r600/isa/Options.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace tepui::r600 {
namespace {

constexpr int64_t kVersion = 1;

auto namesOf(ShaderStage) {
  return std::array{"vertex", "tessControl", "tessEvaluation", "geometry", "fragment", "compute"};
}
auto namesOf(Binding::Kind) {
  return std::array{"uniformBuffer", "pushConstants", "storageBuffer", "texelBuffer",
                    "image",         "sampler",       "globalMemory"};
}
auto namesOf(Binding::Shape) { return std::array{"none", "1d", "2d", "3d", "cube"}; }
auto namesOf(DriverConstant::Kind) {
  return std::array{"groupSize",  "groupCount",     "firstVertex", "baseInstance",
                    "drawIndex",  "viewIndex",      "cubeCount",   "samplePositions",
                    "bufferSize", "bufferChannels", "clipPlanes",  "tessellationDomain",
                    "isIndexed"};
}
auto namesOf(Role) { return std::array{"rasterizer", "export", "local", "copy"}; }
auto namesOf(Barycentric) {
  return std::array{"perspectiveSample", "perspectiveCenter", "perspectiveCentroid",
                    "linearSample",      "linearCenter",      "linearCentroid"};
}
auto namesOf(Geometry::Primitive) { return std::array{"points", "lineStrip", "triangleStrip"}; }
auto namesOf(Tessellation::Domain) { return std::array{"none", "isolines", "triangles", "quads"}; }
auto namesOf(Tessellation::Spacing) {
  return std::array{"none", "equal", "fractionalOdd", "fractionalEven"};
}
auto namesOf(Tessellation::Winding) { return std::array{"none", "clockwise", "counterclockwise"}; }

template <typename Enum>
std::optional<Enum> findCase(StringRef name) {
  auto names = namesOf(Enum());
  size_t index = find(names, name) - names.begin();
  return index < names.size() ? std::optional(Enum(index)) : std::nullopt;
}

/// Calls `visit(name, member pointer)` for each field of `Record`.
template <typename Record, typename Visit>
void forEachField(Visit visit) {
#define FIELD(name) visit(#name, &Record::name)
  if constexpr (std::is_same_v<Record, Attribute>) {
    FIELD(location), FIELD(gpr);
  } else if constexpr (std::is_same_v<Record, Varying>) {
    FIELD(semantic), FIELD(flat), FIELD(gpr), FIELD(at);
  } else if constexpr (std::is_same_v<Record, Item::Vector>) {
    FIELD(semantic), FIELD(offset);
  } else if constexpr (std::is_same_v<Record, Item>) {
    FIELD(bytes), FIELD(vectors), FIELD(cullMask);
  } else if constexpr (std::is_same_v<Record, StreamOutput>) {
    FIELD(semantic), FIELD(channel), FIELD(count);
    FIELD(stream), FIELD(buffer), FIELD(offset), FIELD(stride);
  } else if constexpr (std::is_same_v<Record, CounterRange>) {
    FIELD(binding), FIELD(offset), FIELD(count), FIELD(first);
  } else if constexpr (std::is_same_v<Record, LooseUniform>) {
    FIELD(name), FIELD(location), FIELD(offset), FIELD(bytes), FIELD(initial);
  } else if constexpr (std::is_same_v<Record, Geometry>) {
    FIELD(inputVertices), FIELD(outputPrimitive), FIELD(maxVertices), FIELD(invocations);
  } else if constexpr (std::is_same_v<Record, Tessellation>) {
    FIELD(domain), FIELD(spacing), FIELD(winding), FIELD(points), FIELD(outputVertices);
  } else if constexpr (std::is_same_v<Record, TwoSidedColor>) {
    FIELD(front), FIELD(back);
  } else if constexpr (std::is_same_v<Record, VertexElement>) {
    FIELD(location), FIELD(format), FIELD(buffer), FIELD(offset), FIELD(divisor);
  } else if constexpr (std::is_same_v<Record, Options>) {
    FIELD(role), FIELD(vertexLayout), FIELD(exportPrimitiveId), FIELD(tessellationDomain);
    FIELD(stripAdjacencyFix), FIELD(colorBuffers), FIELD(writeAll), FIELD(twoSidedColors);
    FIELD(alphaToOne), FIELD(dualSource), FIELD(applySampleMask), FIELD(firstCounter);
  } else if constexpr (std::is_same_v<Record, DriverConstant>) {
    FIELD(kind), FIELD(offset), FIELD(resource);
  } else if constexpr (std::is_same_v<Record, Binding>) {
    FIELD(kind), FIELD(set), FIELD(binding), FIELD(count);
    FIELD(shape), FIELD(arrayed), FIELD(multisampled);
    FIELD(constantBuffer), FIELD(resource), FIELD(sampler), FIELD(rat), FIELD(returnResource);
  } else {
    FIELD(chip), FIELD(entryPoint), FIELD(stage), FIELD(role), FIELD(gprs), FIELD(stackEntries);
    FIELD(scratchBytes), FIELD(writesMemory), FIELD(usesDoubles);
    FIELD(bindings), FIELD(driverConstants), FIELD(uniforms), FIELD(counters);
    FIELD(varyings), FIELD(attributes);
    FIELD(writesPointSize), FIELD(writesLayer), FIELD(writesViewport);
    FIELD(clipMask), FIELD(cullMask), FIELD(streamOutputs);
    FIELD(inputs), FIELD(outputs), FIELD(patch);
    FIELD(tessellation), FIELD(geometry), FIELD(copyShader);
    FIELD(barycentrics), FIELD(positionGpr), FIELD(faceGpr), FIELD(sampleGpr);
    FIELD(colorMask), FIELD(dualSource), FIELD(writesDepth), FIELD(writesStencil);
    FIELD(writesSampleMask), FIELD(kills), FIELD(earlyFragmentTests), FIELD(perSample);
    FIELD(groupSize), FIELD(ldsBytes);
  }
#undef FIELD
}

using Triple = std::array<uint32_t, 3>;

/// Writes to a stream, as building a json::Value would take longer than compiling a small shader.
struct Writer {
  /// A flag that is not set, a slot that is not used and an empty list are left out.
  static bool isPresent(bool flag) { return flag; }
  static bool isPresent(Role role) { return role != Role::Rasterizer; }
  static bool isPresent(Barycentric at) { return at != Barycentric::PerspectiveCenter; }
  template <typename T>
  static bool isPresent(const std::optional<T> &slot) {
    return slot.has_value();
  }
  template <typename T>
  static bool isPresent(const std::vector<T> &list) {
    return !list.empty();
  }
  template <typename T>
  static bool isPresent(const T &) {
    return true;
  }

  void write(const std::string &text) {
    out.value(json::isUTF8(text) ? text : json::fixUTF8(text));
  }
  template <typename T>
  void write(const std::optional<T> &slot) {
    if (slot)
      write(*slot);
  }
  void write(const Triple &triple) { writeList(triple); }
  template <typename T>
  void write(const std::vector<T> &list) {
    writeList(list);
  }
  template <typename T>
  void write(const T &value) {
    if constexpr (std::is_enum_v<T>)
      out.value(StringRef(namesOf(value)[size_t(value)]));
    else if constexpr (std::is_integral_v<T>)
      out.value(value);
    else
      out.object([&] { writeFields(value); });
  }
  template <typename List>
  void writeList(const List &list) {
    out.array([&] {
      for (const auto &element : list)
        write(element);
    });
  }
  template <typename Record>
  void writeFields(const Record &record) {
    forEachField<Record>([&](StringRef name, auto member) {
      if (!isPresent(record.*member))
        return;
      out.attributeBegin(name);
      write(record.*member);
      out.attributeEnd();
    });
  }

  json::OStream out;
};

struct Reader {
  static bool expect(bool holds, json::Path path, StringLiteral message) {
    if (!holds)
      path.report(message);
    return holds;
  }
  static bool read(const json::Value &value, bool &flag, json::Path path) {
    return fromJSON(value, flag, path);
  }
  static bool read(const json::Value &value, std::string &text, json::Path path) {
    return fromJSON(value, text, path);
  }
  static bool read(const json::Value &value, uint32_t &number, json::Path path) {
    uint64_t wide = value.getAsUINT64().value_or(-1);
    number = wide;
    return expect(isUInt<32>(wide), path, "expected an unsigned 32-bit integer");
  }
  template <typename T>
  static bool read(const json::Value &value, std::optional<T> &slot, json::Path path) {
    return read(value, slot.emplace(), path);
  }
  static bool read(const json::Value &value, Triple &triple, json::Path path) {
    std::vector<uint32_t> list;
    if (!read(value, list, path) || !expect(list.size() == 3, path, "expected three numbers"))
      return false;
    copy(list, triple.begin());
    return true;
  }
  template <typename T>
  static bool read(const json::Value &value, std::vector<T> &list, json::Path path) {
    const json::Array *array = value.getAsArray();
    return expect(array, path, "expected an array") && all_of(*array, [&](const json::Value &item) {
             json::Path place = path.index(list.size());
             return read(item, list.emplace_back(), place);
           });
  }
  template <typename T>
  static bool read(const json::Value &value, T &result, json::Path path) {
    if constexpr (std::is_enum_v<T>) {
      std::optional<T> found = findCase<T>(value.getAsString().value_or(""));
      result = found.value_or(T());
      return expect(found.has_value(), path, "unknown name");
    } else {
      const json::Object *object = value.getAsObject();
      bool ok = expect(object, path, "expected an object");
      size_t known = 0;
      forEachField<T>([&](StringRef name, auto member) {
        if (const json::Value *field = ok ? object->get(name) : nullptr)
          ok = read(*field, result.*member, path.field(name)), ++known;
      });
      // An object may be newer than its reader, but an unknown option is a mistake.
      if (ok && is_one_of<T, Options, VertexElement, TwoSidedColor>::value)
        return expect(known == object->size(), path, "unknown field");
      return ok;
    }
  }
};

} // namespace

const Item::Vector *Item::find(uint32_t semantic) const {
  auto found = find_if(vectors, [&](const Vector &one) { return one.semantic == semantic; });
  return found == vectors.end() ? nullptr : &*found;
}

StringRef stringifyEnum(DriverConstant::Kind kind) { return namesOf(kind)[kind]; }

std::optional<DriverConstant::Kind> findDriverConstant(StringRef name) {
  return findCase<DriverConstant::Kind>(name);
}

json::Value toJSON(const Options &options) {
  std::string text;
  raw_string_ostream os(text);
  Writer{json::OStream(os)}.write(options);
  return cantFail(json::parse(text));
}

Expected<Options> readOptions(const json::Value &value) {
  Options options;
  json::Path::Root root("options");
  if (!Reader::read(value, options, root))
    return root.getError();
  return options;
}

void printMetadata(const Metadata &metadata, raw_ostream &os, unsigned indent) {
  Writer writer{json::OStream(os, indent)};
  writer.out.object([&] {
    writer.out.attribute("version", kVersion);
    writer.writeFields(metadata);
  });
}

json::Value toJSON(const Metadata &metadata) {
  std::string text;
  raw_string_ostream os(text);
  printMetadata(metadata, os);
  return cantFail(json::parse(text));
}

Expected<Metadata> parseMetadata(StringRef json) {
  Expected<json::Value> value = json::parse(json);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  if (!object || object->getInteger("version") != kVersion)
    return createStringError("the metadata is not of version " + Twine(kVersion));
  return readMetadata(*value);
}

Expected<Metadata> readMetadata(const json::Value &value) {
  Metadata metadata;
  json::Path::Root root("metadata");
  if (!Reader::read(value, metadata, root))
    return root.getError();
  if (!findChip(metadata.chip))
    return createStringError("the metadata names the unknown chip '" + metadata.chip + "'");
  return metadata;
}

} // namespace tepui::r600
