// Attributes reach a vertex shader through a fetch shader, as on the hardware.

#include "tepui/execution/r600/Rings.h"
#include "tepui/targets/r600/Check.h"
#include "tepui/targets/r600/FetchShader.h"

namespace tepui::execution::simulator {

Outcome prepareFetch(Machine &machine) {
  static const Binding kVertices;
  Environment &environment = *machine.environment;
  machine.vertexBuffers.clear();
  // Buffers are numbered in the order in which the attributes name them.
  std::map<std::pair<ResourceId, uint32_t>, uint32_t> numbers;
  std::map<uint32_t, VertexElement> elements;
  for (const VertexAttribute &attribute : environment.draw->attributes) {
    uint32_t buffer =
        numbers.try_emplace({attribute.buffer, attribute.stride}, numbers.size()).first->second;
    Bound &bound =
        machine.vertexBuffers[getFirstVertexBuffer(*machine.chip) + buffer] = {&kVertices};
    bound.view = View({attribute.buffer}, environment.resources);
    bound.stride = attribute.stride;
    elements[attribute.location] = {attribute.location, getInfo(attribute.format).name.str(),
                                    buffer, attribute.offset, attribute.perInstance};
  }
  if (machine.hasOwnFetchShader)
    return Outcome::pass();

  Metadata fed = machine.metadata;
  llvm::erase_if(fed.attributes, [&](Attribute one) { return !elements.count(one.location); });
  r600::Program built;
  if (llvm::Error error =
          buildFetchShader(fed.attributes, llvm::to_vector(llvm::make_second_range(elements)),
                           *machine.chip)
              .moveInto(built))
    return Outcome::skip(toString(std::move(error)));
  llvm::Expected<std::vector<uint32_t>> words = encode(built, *machine.chip);
  return words ? loadFetchShader(machine, *words, fed) : Outcome::fail(toString(words.takeError()));
}

Outcome loadFetchShader(Machine &machine, llvm::ArrayRef<uint32_t> words, const Metadata &fed) {
  llvm::Error error =
      decode(words, *machine.chip, /*isSubroutine=*/true).moveInto(machine.fetchShader);
  if (!error)
    error = checkFetchShader(machine.fetchShader, fed);
  return error ? Outcome::fail(toString(std::move(error))) : Outcome::pass();
}

void Wave::fetchAttributes() {
  if (!active)
    return;
  // What the draw does not provide is zero.
  for (const Attribute &attribute : metadata.attributes) {
    if (attribute.gpr >= metadata.gprs)
      return fail("an attribute is beyond the declared registers");
    for (Channel &channel : registers[attribute.gpr])
      channel.fill(0);
  }
  std::swap(machine.resources, machine.vertexBuffers);
  predicate = nextActive = active;
  for (const CfInstruction &cf : machine.fetchShader.instructions) {
    steps += 1 + cf.groups.size();
    for (const AluGroup &group : cf.groups)
      runGroup(group, cf);
    for (const FetchInstruction &fetch : cf.fetches)
      runFetch(fetch, active);
  }
  std::swap(machine.resources, machine.vertexBuffers);
}

} // namespace tepui::execution::simulator
