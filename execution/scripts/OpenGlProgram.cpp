// Assigns locations and bindings, and writes uniforms.

#include "tepui/execution/scripts/OpenGlProgram.h"

#include "tepui/execution/scripts/OpenGlSource.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using spv::Decoration;
using spv::StorageClass;

namespace tepui::execution {

namespace {
/// The variables of one name on both sides of an interface.
struct Match {
  std::vector<std::pair<Shader *, uint32_t>> unplaced;
  std::optional<uint32_t> location;
  uint32_t size = 0;
};

/// The outputs of a stage and the inputs of the next. Either may be missing.
class Interface {
public:
  void add(const spirv::Module &module, StorageClass storage, Shader &shader);
  Outcome assignLocations();

private:
  llvm::MapVector<StringRef, Match> matches;
  std::set<uint32_t> taken;
};
} // namespace

void Interface::add(const spirv::Module &module, StorageClass storage, Shader &shader) {
  for (const spirv::Variable &variable : module.variables) {
    if (variable.storage != storage || variable.isBuiltIn())
      continue;
    const spirv::Type &type = getTypePerVertex(module.stage, variable),
                      &block = type.withoutArrays();
    Match &match = matches[block.has(Decoration::Block) ? block.name : variable.name];
    std::vector<spirv::Varying> parts;
    uint32_t end = splitVaryings(type, variable.get(Decoration::Location), 0, parts);
    if (parts.empty())
      continue;
    if (variable.has(Decoration::Location) ||
        (block.isStruct() && block.members[0].has(Decoration::Location))) {
      match.location = parts[0].location;
      for (const spirv::Varying &part : parts)
        taken.insert({part.location, part.location + (part.count * part.wordsEach() > 4)});
    } else {
      match.unplaced.emplace_back(&shader, variable.id);
      match.size = std::max(match.size, end);
    }
  }
}

Outcome Interface::assignLocations() {
  for (auto &[name, match] : matches) {
    if (!match.location) {
      match.location = 0;
      for (uint32_t used : taken)
        if (used < *match.location + match.size)
          match.location = used + 1;
      for (uint32_t i = 0; i < match.size; ++i)
        taken.insert(*match.location + i);
    }
    for (auto [shader, id] : match.unplaced)
      spirv::decorate(shader->spirv, id, Decoration::Location, *match.location);
  }
  if (!taken.empty() && *taken.rbegin() >= kMaxLocations)
    return Outcome::skip("the varyings need more than 32 locations");
  return Outcome::pass();
}

Outcome OpenGlProgram::addResources(const spirv::Module &module, Shader &shader, Session &session) {
  for (const spirv::Variable &variable : module.variables) {
    std::optional<spirv::DescriptorKind> kind = variable.descriptorKind();
    if (!kind)
      continue;
    const spirv::Type &type = variable.type->withoutArrays();
    Resource resource{Resource::UniformBlock,
                      variable.get(Decoration::Binding),
                      {0, uint32_t(resources.size())},
                      &variable};
    if (kind == spirv::DescriptorKind::StorageBuffer)
      resource.target = StringRef(type.name).starts_with("gl_AtomicCounterBlock")
                            ? Resource::AtomicCounters
                            : Resource::StorageBlock;
    else if (kind != spirv::DescriptorKind::UniformBuffer)
      resource.target = type.image.storage ? Resource::Image : Resource::Texture;
    if (resource.target >= Resource::Texture &&
        (type.image.dim == spv::Dim::Rect ||
         (variable.type->isArray() && variable.type->element->isArray())))
      return Outcome::skip("Vulkan has no rectangle textures, or arrays of arrays of textures");

    spirv::decorate(shader.spirv, variable.id, Decoration::DescriptorSet, 0);
    spirv::decorate(shader.spirv, variable.id, Decoration::Binding, resource.slot.binding);
    double extent = resource.target == Resource::UniformBlock ? type.extent : 0;
    TEPUI_TRY(session.allowance.takeBytes({}, variable.descriptorCount() *
                                                  uint64_t(extent + sizeof(Resource))));
    for (; resource.slot.element < variable.descriptorCount(); ++resource.slot.element) {
      if (resource.target == Resource::UniformBlock) {
        uint64_t size = 0;
        spirv::forEachScalar({&type}, 1, [&](uint64_t offset, Scalar scalar) {
          size = std::max(size, offset + scalar.bytes);
        });
        resource.buffer = session.addBuffer(Bytes(llvm::alignTo(size, 16)));
      }
      resources.push_back(resource);
      ++resource.unit;
    }
  }
  return Outcome::pass();
}

Outcome OpenGlProgram::link(std::vector<Shader> shaders, Session &session) {
  modules = std::vector<spirv::Module>(shaders.begin(), shaders.end());
  for (const spirv::Module &module : modules)
    TEPUI_TRY(module.checkSizes());
  for (size_t next = 0; next <= shaders.size(); ++next) {
    Interface interface;
    if (next > 0)
      interface.add(modules[next - 1], StorageClass::Output, shaders[next - 1]);
    if (next < shaders.size())
      interface.add(modules[next], StorageClass::Input, shaders[next]);
    TEPUI_TRY(interface.assignLocations());
  }
  modules = std::vector<spirv::Module>(shaders.begin(), shaders.end());
  for (auto [module, shader] : llvm::zip(modules, shaders))
    TEPUI_TRY(addResources(module, shader, session));
  pipeline.shaders = std::move(shaders);
  return Outcome::pass();
}

Outcome OpenGlProgram::load(uint32_t patchVertices, Session &session, Program *&program) {
  pipeline.patchVertices = patchVertices;
  std::unique_ptr<Program> &loaded = programs[patchVertices];
  if (!loaded)
    TEPUI_TRY(session.load(pipeline, loaded));
  program = loaded.get();
  return Outcome::pass();
}

/// Follows a path such as `.a[2].b`. An array at its end stands for its first element.
static std::optional<spirv::Place> findPlace(spirv::Place place, StringRef path) {
  while (!path.empty()) {
    uint32_t index = 0;
    if (path.consume_front("[")) {
      if (path.consumeInteger(10, index) || !path.consume_front("]") || !place.type->isArray() ||
          index >= place.type->count)
        return std::nullopt;
    } else {
      StringRef name = path.drop_front().take_until([](char c) { return c == '.' || c == '['; });
      path = path.drop_front(1 + name.size());
      const std::vector<spirv::Member> &members = place.type->members;
      index =
          llvm::find_if(members, [&](const spirv::Member &member) { return member.name == name; }) -
          members.begin();
      if (index == members.size())
        return std::nullopt;
    }
    place = place[index];
  }
  while (place.type->isArray())
    place = place[0];
  return place;
}

bool OpenGlProgram::setUniform(StringRef path, llvm::ArrayRef<uint64_t> values, uint32_t element,
                               Resources &memory) {
  bool found = false;
  for (Resource &resource : resources) {
    const spirv::Variable &variable = *resource.variable;
    if (resource.target >= Resource::Texture) {
      StringRef name = variable.name;
      name.consume_front(kCompatibilityPrefix);
      if ((path == name && resource.slot.element == 0) ||
          path == (name + "[" + llvm::Twine(resource.slot.element) + "]").str()) {
        resource.unit = values[0];
        found = true;
      }
    }
    if (resource.target != Resource::UniformBlock ||
        (variable.type->isArray() && resource.slot.element != element))
      continue;
    // The members of a block with an instance name are known by the name of the block.
    const spirv::Type &block = variable.type->withoutArrays();
    StringRef member = path;
    if (!variable.name.empty() && !member.consume_front(block.name + "."))
      continue;
    std::optional<spirv::Place> place = findPlace({&block}, "." + member.str());
    if (!place)
      continue;
    size_t n = 0;
    forEachScalar(*place, 0, [&](uint64_t offset, Scalar scalar) {
      if (n < values.size())
        scalar.store(values[n++], &memory.buffers[resource.buffer][offset]);
    });
    found = true;
  }
  return found;
}

} // namespace tepui::execution
