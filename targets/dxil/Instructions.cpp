// Turns the ops of a shader into the records of globals, functions and instructions.

#include "tepui/targets/dxil/Steps.h"

#include "llvm/Bitcode/LLVMBitCodes.h"

using namespace mlir;
namespace bitc = llvm::bitc;

namespace tepui::dxil {
using namespace bitcode;
namespace {

constexpr unsigned sharedAddressSpace = 3;
constexpr unsigned fastMath = 31, sequentiallyConsistent = 6, crossThread = 1;
constexpr unsigned createHandle = 57, annotateHandle = 216, createHandleFromBinding = 217;

unsigned getAddressSpace(const Array &array) {
  return array.memory == Memory::Shared ? sharedAddressSpace : 0;
}

/// Bitcode holds an alignment as its logarithm plus one.
unsigned encodeAlignment(ValueKind kind) { return llvm::Log2_32(getBitWidth(kind) / 8) + 1; }

class Translator {
public:
  Translator(const Declarations &declarations, const Usage &usage, Module &module)
      : declarations(declarations), module(module), values(usage.valueCount),
        valueCount(usage.valueCount) {}

  Code translate() {
    for (ArrayRef<ResourceOp> resources : declarations.resources)
      for (auto [id, resource] : llvm::enumerate(resources))
        values[resource->getResult(0)] = uint32_t(id);
    for (ArrayOp global : declarations.globals)
      values[global] = declareGlobal(global.getInfo());
    code.functionType = module.getFunctionType(module.getType(ValueKind::Void));
    for (unsigned i = 0; i < declarations.functions.size(); ++i)
      code.functions.push_back(module.addFunction(declarations.info.name, i ? ".patch" : "",
                                                  ValueKind::Void, code.functionType,
                                                  std::nullopt));
    for (FunctionOp function : declarations.functions)
      translate(function.getBody());
    return std::move(code);
  }

private:
  struct Callee {
    Field function;
    TypeId type = 0;
  };

  /// Constants get their numbers when they are first used, so their place in the IR has no effect.
  Field lookup(Value value) {
    if (auto constant = value.getDefiningOp<ConstantOp>())
      return module.getConstant(getKind(value.getType()), constant.getProperties().bits);
    return values.find(value)->second;
  }
  Field use(Value value) { return lookup(value).encoded(); }
  TypeId getType(Value value) { return module.getType(getKind(value.getType())); }
  TypeId getType(const Array &array) {
    return module.getArrayType(module.getType(array.type), array.length);
  }

  /// Starts an instruction that has a result.
  Field define(unsigned instruction, ArrayRef<Field> fields) {
    body->instructions.add(instruction, fields, /*definesValue=*/true);
    return {Field::Local, body->values++};
  }
  void append(Field field) { body->instructions.append(field); }

  /// LLVM 3.7 has no data records of halves.
  Field addInitialValue(TypeId type, const Array &array) {
    if (array.type != ValueKind::F16)
      return module.addData(type, array.data);
    auto getElement = [&](uint64_t bits) { return module.getConstant(array.type, bits); };
    return module.addConstant(type, llvm::bitc::CST_CODE_AGGREGATE,
                              llvm::map_to_vector(array.data, getElement));
  }

  Field declareGlobal(const Array &array) {
    constexpr unsigned external = 0, internal = 3, explicitType = 2;
    TypeId type = getType(array);
    module.getPointerType(type, getAddressSpace(array));
    bool isConstant = array.memory == Memory::Constant;
    // The initial value is held as its number plus one.
    Field initial = isConstant
                        ? Field(Field::Constant, addInitialValue(type, array).getPosition() + 1)
                        : Field();
    return module.addGlobal(array.name,
                            {type, getAddressSpace(array) << 2 | explicitType | isConstant, initial,
                             isConstant ? internal : external, encodeAlignment(array.type), 0});
  }

  void translate(Region &region) {
    body = &module.bodies.emplace_back();
    body->instructions.headers.reserve(valueCount * 3 / 2);
    body->instructions.fields.reserve(valueCount * 6);
    blocks.clear();
    for (Block &block : region)
      blocks[&block].number = body->blocks++;
    for (Block &block : region) {
      if (block.getNumArguments())
        reservePhis(block);
      for (Operation &op : block)
        translate(op);
    }
    for (Block &block : region)
      if (auto branch = dyn_cast<BranchOp>(block.back()); branch && branch.getNumOperands())
        fillPhis(branch);
  }

  void reservePhis(Block &block) {
    BlockInfo &info = blocks[&block];
    unsigned edges = std::distance(block.use_begin(), block.use_end());
    info.nextField = body->instructions.fields.size() + 1;
    info.fieldsPerPhi = 1 + 2 * edges;
    for (Value argument : block.getArguments()) {
      values[argument] = define(bitc::FUNC_CODE_INST_PHI, {getType(argument)});
      body->instructions.fields.append(2 * edges, Field());
    }
  }

  void fillPhis(BranchOp branch) {
    uint32_t from = blocks[branch->getBlock()].number;
    branch.forEachEdge([&](Block *target, ValueRange arguments) {
      BlockInfo &info = blocks[target];
      for (auto [i, argument] : llvm::enumerate(arguments)) {
        Field *slot = &body->instructions.fields[info.nextField + i * info.fieldsPerPhi];
        slot[0] = lookup(argument).encoded(Field::SignedRelative);
        slot[1] = from;
      }
      info.nextField += 2;
    });
  }

  void translate(Operation &op) {
    if (isa<ConstantOp>(op))
      return;
    if (auto call = dyn_cast<CallOp>(op))
      return translateCall(call);
    if (op.getNumResults()) {
      Field result = translateExpression(op);
      values[op.getResult(0)] = result;
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      body->instructions.add(bitc::FUNC_CODE_INST_STORE,
                             {use(store.getAddress()), use(store.getValue()),
                              encodeAlignment(getKind(store.getValue().getType())), 0});
    } else if (auto branch = dyn_cast<BranchOp>(op)) {
      translateBranch(branch);
    } else {
      body->instructions.add(bitc::FUNC_CODE_INST_RET);
    }
  }

  Field translateExpression(Operation &op) {
    auto operand = [&](unsigned i) { return use(op.getOperand(i)); };
    if (auto binary = dyn_cast<BinaryOp>(op)) {
      const BinaryOp::Properties &properties = binary.getProperties();
      Field result = define(bitc::FUNC_CODE_INST_BINOP,
                            {operand(0), operand(1), unsigned(properties.kind) & 15});
      if (properties.kind >= BinaryKind::FAdd && !properties.precise)
        append(fastMath);
      return result;
    }
    if (auto compare = dyn_cast<CompareOp>(op)) {
      // vkd3d looks the result's type up in the table.
      module.getType(ValueKind::I1);
      return define(bitc::FUNC_CODE_INST_CMP2,
                    {operand(0), operand(1), unsigned(compare.getPredicate())});
    }
    if (auto cast = dyn_cast<CastOp>(op))
      return define(bitc::FUNC_CODE_INST_CAST,
                    {operand(0), getType(cast), unsigned(cast.getKind())});
    if (isa<SelectOp>(op))
      return define(bitc::FUNC_CODE_INST_VSELECT, {operand(1), operand(2), operand(0)});
    if (auto handle = dyn_cast<HandleOp>(op))
      return translateHandle(handle);
    if (auto address = dyn_cast<AddressOp>(op))
      return translateAddress(address);
    if (auto load = dyn_cast<LoadOp>(op))
      return define(bitc::FUNC_CODE_INST_LOAD,
                    {operand(0), getType(load), encodeAlignment(getKind(load.getType())), 0});
    if (auto atomic = dyn_cast<AtomicOp>(op))
      return translateAtomic(atomic);

    constexpr unsigned explicitType = 1 << 6;
    const Array &array = cast<ArrayOp>(op).getInfo();
    module.getPointerType(getType(array));
    return define(bitc::FUNC_CODE_INST_ALLOCA,
                  {getType(array), module.getType(ValueKind::I32), module.getInt(1),
                   encodeAlignment(array.type) | explicitType});
  }

  Field translateAddress(AddressOp op) {
    const Array &array = getArray(op).getInfo();
    TypeId pointer = module.getPointerType(module.getType(array.type), getAddressSpace(array));
    TypeId type = getType(array), i32 = module.getType(ValueKind::I32);
    Field base = lookup(op.getArray()), zero = module.getInt(0), index = lookup(op.getIndex());
    if (base.getList() == Field::Global && index.getList() == Field::Constant) {
      body->constants.add(bitc::CST_CODE_SETTYPE, {pointer});
      body->constants.add(
          bitc::CST_CODE_CE_INBOUNDS_GEP,
          {type, module.getPointerType(type, getAddressSpace(array)), base, i32, zero, i32, index});
      return {Field::LocalConstant, body->constantCount++};
    }
    return define(bitc::FUNC_CODE_INST_GEP,
                  {/*inBounds=*/1, type, base.encoded(), zero.encoded(), index.encoded()});
  }

  Field translateAtomic(AtomicOp op) {
    Field address = use(op.getAddress()), first = use(op.getValues()[0]);
    if (op.getKind() != AtomicKind::CmpXchg)
      return define(bitc::FUNC_CODE_INST_ATOMICRMW_OLD,
                    {address, first, unsigned(op.getKind()), /*volatile=*/0, sequentiallyConsistent,
                     crossThread});
    module.getStructType("", "", ValueKind::Void, {getType(op), module.getType(ValueKind::I1)});
    Field pair = define(bitc::FUNC_CODE_INST_CMPXCHG,
                        {address, first, use(op.getValues()[1]), /*volatile=*/0,
                         sequentiallyConsistent, crossThread, sequentiallyConsistent, /*weak=*/0});
    return define(bitc::FUNC_CODE_INST_EXTRACTVAL, {pair.encoded(), 0});
  }

  void translateBranch(BranchOp op) {
    auto target = [&](unsigned i) { return blocks[op->getSuccessor(i)].number; };
    Value selector = op.getSelector();
    ArrayRef<uint64_t> cases = op.getCases().values;
    if (!selector)
      return body->instructions.add(bitc::FUNC_CODE_INST_BR, {target(0)});
    if (cases.empty())
      return body->instructions.add(bitc::FUNC_CODE_INST_BR, {target(0), target(1), use(selector)});
    body->instructions.add(bitc::FUNC_CODE_INST_SWITCH,
                           {getType(selector), use(selector), target(0)});
    for (auto [i, value] : llvm::enumerate(cases)) {
      append(module.getConstant(getKind(selector.getType()), value));
      append(target(i + 1));
    }
  }

  Callee declare(StringRef name, ValueKind overload, ArrayRef<TypeId> signature,
                 FunctionAttribute attribute) {
    TypeId type = module.getFunctionType(signature);
    return {module.addFunction("dx.op.", name, overload, type, attribute), type};
  }

  Callee getCallee(const OperationInfo &operation, ValueKind overload) {
    auto [entry, isNew] = callees.try_emplace(unsigned(operation.opcode) << 8 | unsigned(overload));
    if (!isNew)
      return entry->second;
    // Operations of one class share a function.
    for (const auto &[name, kind, callee] : classes)
      if (kind == overload && name == operation.className)
        return entry->second = callee;

    SmallVector<TypeId, OperationInfo::maxParameters + 2> types;
    for (ValueKind kind : operation.results)
      types.push_back(module.getType(resolve(kind, overload)));
    if (!operation.structure.empty()) {
      bool isOverloaded = operation.results.kinds[0] == ValueKind::Overload;
      types = {module.getStructType("dx.types.", operation.structure,
                                    isOverloaded ? overload : ValueKind::Void, types)};
    } else if (types.empty()) {
      types = {module.getType(ValueKind::Void)};
    }
    types.push_back(module.getType(ValueKind::I32));
    for (ValueKind kind : operation.parameters)
      types.push_back(module.getType(resolve(kind, overload)));
    entry->second = declare(operation.className, overload, types, operation.attribute);
    classes.emplace_back(operation.className, overload, entry->second);
    return entry->second;
  }

  /// Starts a call; its arguments after the opcode are to be appended.
  Field beginCall(const Callee &callee, unsigned opcode, bool hasResult = true) {
    body->instructions.add(
        bitc::FUNC_CODE_INST_CALL,
        {callee.type, callee.function.encoded(), module.getInt(opcode).encoded()}, hasResult,
        Records::Call);
    return hasResult ? Field(Field::Local, body->values++) : Field();
  }

  void translateCall(CallOp op) {
    const Call &call = op.getProperties().info;
    const OperationInfo &operation = CallOp::getOperationInfo(call.opcode);
    unsigned position = body->instructions.headers.size();
    if (operation.has(OperationInfo::Element) || call.opcode == Opcode::ViewID)
      code.accesses.push_back({unsigned(module.bodies.size() - 1), position, op});
    if (call.precise)
      body->precise.push_back(position);

    Field result = beginCall(getCallee(operation, call.overload), unsigned(call.opcode),
                             operation.results.count);
    unsigned operand = 0, immediate = 0;
    for (auto [i, parameter] : llvm::enumerate(operation.parameters)) {
      ValueKind kind = resolve(parameter, call.overload);
      if (call.operandMask >> i & 1)
        append(use(op->getOperand(operand++)));
      else if (call.immediateMask >> i & 1)
        append(module.getConstant(kind, uint32_t(call.immediates[immediate++])).encoded());
      else
        append(module.getUndefined(module.getType(kind)).encoded());
    }
    for (OpResult member : op->getResults()) {
      if (member.use_empty())
        continue;
      values[member] = operation.structure.empty()
                           ? result
                           : define(bitc::FUNC_CODE_INST_EXTRACTVAL,
                                    {result.encoded(), member.getResultNumber()});
    }
  }

  Field callWith(const Callee &callee, unsigned opcode, ArrayRef<Field> arguments) {
    Field result = beginCall(callee, opcode);
    for (Field argument : arguments)
      append(argument.encoded());
    return result;
  }

  /// The two words of dx.types.ResourceProperties.
  static std::pair<uint32_t, uint32_t> getProperties(const Resource &resource) {
    uint32_t basic = unsigned(resource.kind) |
                     (resource.resourceClass == ResourceClass::UAV) << 12 |
                     resource.coherent << 14 | resource.comparison << 15;
    return {basic, resource.isTyped() ? unsigned(resource.type) | resource.components << 8
                                      : resource.size};
  }

  Field translateHandle(HandleOp op) {
    const Resource &resource = getResource(op).getInfo();
    TypeId handle = module.getType(ValueKind::Handle), i1 = module.getType(ValueKind::I1),
           i8 = module.getType(ValueKind::I8), i32 = module.getType(ValueKind::I32);
    Field resourceClass = module.getConstant(ValueKind::I8, unsigned(resource.resourceClass));
    Field index = op.getIndex() ? lookup(op.getIndex()) : module.getInt(resource.firstRegister);
    Field nonUniform = module.getConstant(ValueKind::I1, op.getNonUniform());
    if (declarations.info.model < ShaderModel::SM6_6) {
      if (!create)
        create = declare("createHandle", ValueKind::Void, {handle, i32, i8, i32, i32, i1},
                         FunctionAttribute::ReadOnly);
      Field id = module.getInt(lookup(op.getResource()).getPosition());
      return callWith(*create, createHandle, {resourceClass, id, index, nonUniform});
    }

    if (!create) {
      rangeType =
          module.getStructType("dx.types.", "ResBind", ValueKind::Void, {i32, i32, i32, i8});
      propertiesType =
          module.getStructType("dx.types.", "ResourceProperties", ValueKind::Void, {i32, i32});
      create = declare("createHandleFromBinding", ValueKind::Void,
                       {handle, i32, rangeType, i32, i1}, FunctionAttribute::ReadNone);
      annotate = declare("annotateHandle", ValueKind::Void, {handle, i32, handle, propertiesType},
                         FunctionAttribute::ReadNone);
    }
    Field range = module.addConstant(rangeType, bitc::CST_CODE_AGGREGATE,
                                     {module.getInt(resource.firstRegister),
                                      module.getInt(resource.getLastRegister()),
                                      module.getInt(resource.space), resourceClass});
    auto [basic, extended] = getProperties(resource);
    Field properties = module.addConstant(propertiesType, bitc::CST_CODE_AGGREGATE,
                                          {module.getInt(basic), module.getInt(extended)});
    Field bare = callWith(*create, createHandleFromBinding, {range, index, nonUniform});
    return callWith(*annotate, annotateHandle, {bare, properties});
  }

  struct BlockInfo {
    uint32_t number;
    /// Where the next edge goes in the block's first phi.
    uint32_t nextField, fieldsPerPhi;
  };

  const Declarations &declarations;
  Module &module;
  Code code;
  Body *body = nullptr;
  /// A resource has its id here.
  llvm::DenseMap<Value, Field> values;
  size_t valueCount;
  llvm::SmallDenseMap<Block *, BlockInfo, 16> blocks;
  llvm::SmallDenseMap<unsigned, Callee, 32> callees;
  SmallVector<std::tuple<StringRef, ValueKind, Callee>, 16> classes;
  std::optional<Callee> create, annotate;
  TypeId rangeType = 0, propertiesType = 0;
};

} // namespace

Code translateCode(const Declarations &declarations, const Usage &usage, Module &module) {
  return Translator(declarations, usage, module).translate();
}

} // namespace tepui::dxil
