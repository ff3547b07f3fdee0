// The launch configuration as an attribute:
//   cl.launch = {group_size = [8, 8, 1], local_sizes = {"2" = 64}, samplers = {"3" = 18},
//                no_global_offset, no_group_offset, lower_16_bit, lower_64_bit}

#include "tepui/transforms/cl/Lowering.h"

using namespace mlir;

namespace tepui::opencl {

using Table = std::map<uint32_t, uint32_t>;

static constexpr std::pair<StringLiteral, bool Launch::*> kFlags[] = {
    {"no_global_offset", &Launch::noGlobalOffset},
    {"no_group_offset", &Launch::noGroupOffset},
    {"lower_16_bit", &Launch::lower16Bit},
    {"lower_64_bit", &Launch::lower64Bit}};
static constexpr std::pair<StringLiteral, Table Launch::*> kTables[] = {
    {"local_sizes", &Launch::localSizes}, {"samplers", &Launch::samplers}};
static constexpr StringLiteral kGroupSize = "group_size";

void setLaunch(Operation *op, const Launch &launch) {
  Builder builder(op);
  NamedAttrList fields;
  if (auto size = launch.groupSize)
    fields.set(kGroupSize, builder.getI64ArrayAttr({(*size)[0], (*size)[1], (*size)[2]}));
  for (auto [name, flag] : kFlags)
    if (launch.*flag)
      fields.set(name, builder.getUnitAttr());
  for (auto [name, table] : kTables) {
    NamedAttrList entries;
    for (auto [index, value] : launch.*table)
      entries.set(std::to_string(index), builder.getI64IntegerAttr(value));
    if (!entries.empty())
      fields.set(name, entries.getDictionary(op->getContext()));
  }
  if (!fields.empty())
    op->setDiscardableAttr(kLaunchName, fields.getDictionary(op->getContext()));
}

static bool read(Attribute attribute, uint32_t &number) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  if (!integer || !integer.getValue().isIntN(32))
    return false;
  number = integer.getValue().getZExtValue();
  return true;
}

static bool read(Attribute attribute, Table &table) {
  auto entries = dyn_cast<DictionaryAttr>(attribute);
  return entries && llvm::all_of(entries, [&](NamedAttribute entry) {
           uint32_t index;
           return !entry.getName().getValue().getAsInteger(10, index) &&
                  read(entry.getValue(), table[index]);
         });
}

static bool read(NamedAttribute field, Launch &launch) {
  for (auto [name, flag] : kFlags)
    if (field.getName() == name)
      return launch.*flag = isa<UnitAttr>(field.getValue());
  for (auto [name, table] : kTables)
    if (field.getName() == name)
      return read(field.getValue(), launch.*table);
  auto sizes = dyn_cast<ArrayAttr>(field.getValue());
  auto &size = launch.groupSize.emplace();
  return field.getName() == kGroupSize && sizes && sizes.size() == 3 &&
         llvm::all_of(llvm::seq(3), [&](int i) { return read(sizes[i], size[i]); });
}

FailureOr<Launch> getLaunch(Operation *op) {
  Launch launch;
  while (op && !op->getDiscardableAttr(kLaunchName))
    op = op->getParentOp();
  if (!op)
    return launch;
  auto fields = dyn_cast<DictionaryAttr>(op->getDiscardableAttr(kLaunchName));
  if (!fields)
    return emitError(op->getLoc()) << kLaunchName << " must be a dictionary";
  for (NamedAttribute field : fields)
    if (!read(field, launch))
      return emitError(op->getLoc())
             << kLaunchName << " has an unknown or invalid field " << field.getName();
  return launch;
}

} // namespace tepui::opencl
