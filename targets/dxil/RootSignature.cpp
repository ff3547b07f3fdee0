// Lays out and serializes root signatures.

#include "tepui/targets/dxil/RootSignature.h"

#include "tepui/targets/dxil/Container.h"

#include <map>

using namespace llvm;

namespace tepui::dxil {
namespace {

/// A range of registers, and a bit for each stage that uses it.
struct Use {
  Resource resource;
  unsigned stages = 0;
};

/// Joins the resources of all shaders, and checks that different ones keep apart.
Expected<std::vector<Use>> joinResources(ArrayRef<Reflection> shaders) {
  std::map<std::tuple<ResourceClass, uint32_t, uint32_t>, Use> byRegister;
  auto collide = [](const Resource &a, const Resource &b) {
    return createStringError("'" + a.name + "' and '" + b.name + "' share registers of space " +
                             Twine(a.space));
  };
  for (const Reflection &shader : shaders) {
    for (const Resource &resource : shader.resources) {
      Use &use = byRegister
                     .try_emplace({resource.resourceClass, resource.space, resource.firstRegister},
                                  Use{resource})
                     .first->second;
      if (std::tie(use.resource.set, use.resource.binding) !=
              std::tie(resource.set, resource.binding) ||
          (use.resource.role != resource.role &&
           std::max(use.resource.role, resource.role) >= ResourceRole::PushConstants))
        return collide(use.resource, resource);
      use.resource.count = std::max(use.resource.count, resource.count);
      use.resource.size = std::max(use.resource.size, resource.size);
      use.stages |= maskOf({shader.shader.stage});
    }
  }
  std::vector<Use> uses;
  for (const auto &[place, use] : byRegister) {
    const Resource *last = uses.empty() ? nullptr : &uses.back().resource;
    if (last && last->resourceClass == use.resource.resourceClass &&
        last->space == use.resource.space && last->getLastRegister() >= use.resource.firstRegister)
      return collide(*last, use.resource);
    uses.push_back(use);
  }
  return uses;
}

/// Resources with the same key share a parameter, and parameters are in the order of their keys.
auto getParameterKey(const Resource &resource) {
  bool isTable = resource.role < ResourceRole::PushConstants;
  bool isUnbounded = resource.count == Resource::unbounded;
  return std::tuple(isTable, isTable ? resource.set : unsigned(resource.role),
                    resource.resourceClass == ResourceClass::Sampler, isUnbounded,
                    isUnbounded ? resource.binding : 0);
}

/// Ranges that are views of one descriptor as different kinds start at the same offset.
void assignOffsets(std::vector<RootSignature::Range> &ranges) {
  auto getKey = [](const RootSignature::Range &range) {
    return std::tie(range.resource.binding, range.resource.resourceClass, range.resource.space);
  };
  llvm::sort(ranges, [&](const auto &a, const auto &b) { return getKey(a) < getKey(b); });
  uint32_t end = 0;
  const RootSignature::Range *last = nullptr;
  for (RootSignature::Range &range : ranges) {
    bool isAlias = last && last->resource.binding == range.resource.binding &&
                   last->resource.resourceClass == range.resource.resourceClass;
    range.offset =
        isAlias || range.resource.count == Resource::unbounded ? (last ? last->offset : 0) : end;
    end = std::max(end, SaturatingAdd(range.offset, range.resource.count));
    last = &range;
  }
}

/// In 32-bit words, of which a root signature has 64.
unsigned getCost(const RootSignature::Parameter &parameter) {
  if (parameter.kind == RootSignature::Parameter::Constants)
    return parameter.ranges.front().resource.size / 4;
  return parameter.kind == RootSignature::Parameter::Table ? 1 : 2;
}

} // namespace

Expected<RootSignature> RootSignature::layOut(ArrayRef<Reflection> shaders) {
  Expected<std::vector<Use>> uses = joinResources(shaders);
  if (!uses)
    return uses.takeError();
  std::map<decltype(getParameterKey({})), std::vector<Use>> groups;
  for (const Use &use : *uses)
    groups[getParameterKey(use.resource)].push_back(use);

  RootSignature signature;
  unsigned cost = 0;
  for (const auto &[key, group] : groups) {
    Parameter &parameter = signature.parameters.emplace_back();
    parameter.kind = std::get<0>(key) ? Parameter::Table : Parameter::Constants;
    unsigned stages = 0;
    for (const Use &use : group) {
      parameter.ranges.push_back({use.resource});
      stages |= use.stages;
    }
    if (has_single_bit(stages) && stages != maskOf({Stage::Compute}))
      parameter.stage = Stage(countr_zero(stages));
    assignOffsets(parameter.ranges);
    cost += getCost(parameter);
  }
  constexpr unsigned budget = 64;
  for (Parameter &parameter : signature.parameters) {
    if (cost > budget && parameter.kind == Parameter::Constants) {
      cost -= getCost(parameter);
      parameter.kind = Parameter::ConstantBuffer;
      cost += getCost(parameter);
    }
  }
  if (cost > budget)
    return createStringError("the root signature needs " + Twine(cost) +
                             " words, and Direct3D has 64");
  signature.hasVertexInputs = any_of(shaders, [](const Reflection &shader) {
    return shader.shader.stage == Stage::Vertex &&
           any_of(shader.elements, [](const Element &element) {
             return element.signature == SignatureKind::Input &&
                    element.semantic == Semantic::Arbitrary;
           });
  });
  return signature;
}

void RootSignature::serialize(SmallVectorImpl<char> &container) const {
  constexpr uint32_t headerSize = 24, parameterSize = 12, tableSize = 8;
  // D3D12_SHADER_VISIBILITY for each Stage.
  constexpr uint32_t visibilities[] = {5, 1, 4, 2, 3, 0};
  SmallVector<uint32_t> heads, payloads;
  uint32_t count = parameters.size();
  auto getEnd = [&]() -> uint32_t {
    return headerSize + count * parameterSize + 4 * payloads.size();
  };
  for (const Parameter &parameter : parameters) {
    heads.append(
        {parameter.kind, parameter.stage ? visibilities[unsigned(*parameter.stage)] : 0, getEnd()});
    if (parameter.kind != Parameter::Table) {
      const Resource &resource = parameter.ranges.front().resource;
      payloads.append({resource.firstRegister, resource.space});
      if (parameter.kind == Parameter::Constants)
        payloads.push_back(resource.size / 4);
      continue;
    }
    payloads.append({uint32_t(parameter.ranges.size()), getEnd() + tableSize});
    for (const auto &[resource, offset] : parameter.ranges)
      payloads.append({unsigned(resource.resourceClass), resource.count, resource.firstRegister,
                       resource.space, offset});
  }
  ContainerWriter out(container, 1);
  out.addPart("RTS0", [&] {
    out.writeWords({/*version=*/1, count, headerSize, /*static samplers=*/0, getEnd(),
                    /*flags=*/hasVertexInputs});
    out.writeWords(heads);
    out.writeWords(payloads);
  });
  out.sign();
}

json::Value toJSON(const RootSignature &signature) {
  constexpr StringLiteral kinds[] = {"table", "constants", "constant_buffer"};
  json::Array parameters;
  for (const RootSignature::Parameter &parameter : signature.parameters) {
    json::Object object{{"kind", kinds[parameter.kind]},
                        {"visibility", parameter.stage ? stringifyEnum(*parameter.stage) : "all"}};
    if (const Resource &first = parameter.ranges.front().resource;
        parameter.kind != RootSignature::Parameter::Table) {
      object["holds"] =
          first.role == ResourceRole::PushConstants ? "push_constants" : "runtime_data";
      object["size"] = first.size;
    } else {
      json::Array ranges;
      for (const auto &[resource, offset] : parameter.ranges)
        ranges.push_back(json::Object{{"set", resource.set},
                                      {"binding", resource.binding},
                                      {"class", stringifyEnum(resource.resourceClass)},
                                      {"offset", offset}});
      object["ranges"] = std::move(ranges);
    }
    parameters.push_back(std::move(object));
  }
  return json::Value(std::move(parameters));
}

} // namespace tepui::dxil
