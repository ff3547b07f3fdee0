// What the ops of the dxil dialect hold, and the rows of the table of operations.

#ifndef TEPUI_DIALECTS_DXIL_PROPERTIES_H
#define TEPUI_DIALECTS_DXIL_PROPERTIES_H

#include "tepui/dialects/dxil/Record.h"

#include <array>

namespace tepui::dxil {

/// The shader as a whole. Each stage uses some of the fields.
struct ShaderInfo : Record<ShaderInfo> {
  std::string name;
  Stage stage = Stage::Pixel;
  ShaderModel model = ShaderModel::SM6_0;
  Validator validator = Validator::V1_8;
  bool noRefactoring = false;
  /// What happens to subnormal 32-bit floats.
  Denormals denormals = Denormals::Any;
  bool earlyDepthStencil = false;
  std::array<uint32_t, 3> threads = {};
  uint32_t waveSize = 0;
  InputPrimitive inputPrimitive = InputPrimitive::None;
  Topology topology = Topology::None;
  uint32_t maxVertices = 0, instances = 1, streamMask = 1;
  uint32_t inputControlPoints = 0, outputControlPoints = 0;
  Domain domain = Domain::None;
  Partitioning partitioning = Partitioning::None;
  TessellatorOutput tessellatorOutput = TessellatorOutput::None;

  /// How many vertices the inputs have, or 0 if they are not arrayed.
  unsigned getInputVertexCount() const;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("name", &ShaderInfo::name);
    visit("stage", &ShaderInfo::stage);
    visit("model", &ShaderInfo::model);
    visit("validator", &ShaderInfo::validator);
    visit("no_refactoring", &ShaderInfo::noRefactoring);
    visit("denormals", &ShaderInfo::denormals);
    visit("early_depth_stencil", &ShaderInfo::earlyDepthStencil);
    visit("threads", &ShaderInfo::threads);
    visit("wave_size", &ShaderInfo::waveSize);
    visit("input_primitive", &ShaderInfo::inputPrimitive);
    visit("topology", &ShaderInfo::topology);
    visit("max_vertices", &ShaderInfo::maxVertices);
    visit("instances", &ShaderInfo::instances);
    visit("stream_mask", &ShaderInfo::streamMask);
    visit("input_control_points", &ShaderInfo::inputControlPoints);
    visit("output_control_points", &ShaderInfo::outputControlPoints);
    visit("domain", &ShaderInfo::domain);
    visit("partitioning", &ShaderInfo::partitioning);
    visit("tessellator_output", &ShaderInfo::tessellatorOutput);
  }
};

/// A rectangle of a signature. Its rows have the semantic indices from `index` up.
struct Element : Record<Element> {
  SignatureKind signature = SignatureKind::Input;
  Semantic semantic = Semantic::Arbitrary;
  /// The name of an arbitrary semantic.
  std::string name;
  uint32_t index = 0;
  ComponentType type = ComponentType::F32;
  Interpolation interpolation = Interpolation::Undefined;
  uint32_t row = 0, column = 0, rows = 1, columns = 1, stream = 0;

  /// The semantic as HLSL spells it.
  llvm::StringRef getSemanticName() const;
  /// Whether the element has a row and a column in a shader of this stage.
  bool isPacked(Stage stage) const;
  /// Whether the element is an input of a shader of this stage.
  bool isRead(Stage stage) const {
    return signature == SignatureKind::Input ||
           (signature == SignatureKind::Patch && stage == Stage::Domain);
  }
  unsigned getColumnMask() const { return (1u << columns) - 1; }

  template <typename Visit>
  static void fields(Visit visit) {
    visit("signature", &Element::signature);
    visit("semantic", &Element::semantic);
    visit("name", &Element::name);
    visit("index", &Element::index);
    visit("type", &Element::type);
    visit("interpolation", &Element::interpolation);
    visit("row", &Element::row);
    visit("column", &Element::column);
    visit("rows", &Element::rows);
    visit("columns", &Element::columns);
    visit("stream", &Element::stream);
  }
};

struct Resource : Record<Resource> {
  static constexpr uint32_t unbounded = ~0u;

  std::string name;
  ResourceClass resourceClass = ResourceClass::SRV;
  ResourceKind kind = ResourceKind::RawBuffer;
  uint32_t space = 0, firstRegister = 0, count = 1;
  /// The texels of a texture or a typed buffer.
  ComponentType type = ComponentType::None;
  uint32_t components = 4;
  /// The bytes of a constant buffer.
  uint32_t size = 0;
  bool comparison = false, coherent = false;
  /// What the source calls it, for reflection.
  ResourceRole role = ResourceRole::Descriptor;
  uint32_t set = 0, binding = 0;

  bool isTyped() const { return kind <= ResourceKind::TypedBuffer; }
  bool isMultisampled() const {
    return kind == ResourceKind::Texture2DMS || kind == ResourceKind::Texture2DMSArray;
  }
  uint32_t getLastRegister() const {
    return count == unbounded ? unbounded : firstRegister + count - 1;
  }

  template <typename Visit>
  static void fields(Visit visit) {
    visit("name", &Resource::name);
    visit("class", &Resource::resourceClass);
    visit("kind", &Resource::kind);
    visit("space", &Resource::space);
    visit("register", &Resource::firstRegister);
    visit("count", &Resource::count);
    visit("type", &Resource::type);
    visit("components", &Resource::components);
    visit("size", &Resource::size);
    visit("comparison", &Resource::comparison);
    visit("coherent", &Resource::coherent);

    visit("role", &Resource::role);
    visit("set", &Resource::set);
    visit("binding", &Resource::binding);
  }
};

struct Array : Record<Array> {
  Memory memory = Memory::Private;
  ValueKind type = ValueKind::I32;
  uint32_t length = 1;
  /// The name of the global variable, where it matters.
  std::string name;
  /// The bits of each element of a constant array.
  std::vector<uint64_t> data;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("memory", &Array::memory);
    visit("type", &Array::type);
    visit("length", &Array::length);
    visit("name", &Array::name);
    visit("data", &Array::data);
  }
};

/// The values of a switch, one for each successor but the first.
struct Cases : Record<Cases> {
  std::vector<uint64_t> values;

  template <typename Visit>
  static void fields(Visit visit) {
    visit("values", &Cases::values);
  }
};

/// A call. Bit `i` of a mask is for argument `i`; one that is in neither mask is undefined.
struct Call : Record<Call> {
  Opcode opcode = Opcode::LoadInput;
  ValueKind overload = ValueKind::Void;
  uint32_t precise = false;
  uint32_t operandMask = 0, immediateMask = 0;
  std::array<int32_t, 4> immediates = {};

  template <typename Visit>
  static void fields(Visit visit) {
    visit("opcode", &Call::opcode);
    visit("overload", &Call::overload);
    visit("precise", &Call::precise);
    visit("operand_mask", &Call::operandMask);
    visit("immediate_mask", &Call::immediateMask);
    visit("immediates", &Call::immediates);
  }
};

/// An argument of a call: a value, an integer, or undefined.
struct Argument {
  Argument() = default;
  Argument(mlir::Value value) : value(value) {}
  template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
  Argument(Integer immediate) : immediate(int32_t(immediate)) {}

  bool isUndefined() const { return !value && !immediate; }
  /// The bits of an integer or of a dxil.constant.
  std::optional<uint64_t> getConstant() const;

  mlir::Value value;
  std::optional<int32_t> immediate;
};

template <typename Enum>
constexpr uint16_t maskOf(std::initializer_list<Enum> cases) {
  uint16_t mask = 0;
  for (Enum one : cases)
    mask |= 1 << unsigned(one);
  return mask;
}

/// A list of kinds that a constant expression can make.
template <unsigned Capacity>
struct KindList {
  constexpr KindList(std::initializer_list<ValueKind> list) {
    for (ValueKind kind : list)
      kinds[count++] = kind;
  }
  const ValueKind *begin() const { return kinds; }
  const ValueKind *end() const { return kinds + count; }

  unsigned count = 0;
  ValueKind kinds[Capacity] = {};
};

enum class FunctionAttribute : uint8_t { None, ReadNone, ReadOnly, NoDuplicate };

/// A row of Operations.td.
struct OperationInfo {
  enum Flag : uint8_t {
    Immutable = 1,
    /// Takes derivatives.
    Gradient = 2,
    Wave = 4,
    /// Starts with a signature element, a row and a column.
    Element = 8,
    /// Has three offsets after its coordinates.
    Sample = 16,
    /// Ends with an LOD clamp.
    Clamp = 32,
    /// Needs a comparison sampler.
    Compare = 64,
  };
  static constexpr unsigned maxParameters = 17;

  Opcode opcode;
  /// The function is dx.op.<className>.<overload>.
  llvm::StringLiteral className;
  /// The results are the members of dx.types.<structure>, unless this is empty.
  llvm::StringLiteral structure;
  uint16_t overloads;
  KindList<5> results;
  KindList<maxParameters> parameters;
  FunctionAttribute attribute;
  uint8_t flags;
  /// The stages that have the operation, or 0 if all do.
  uint16_t stages;
  ShaderModel model;

  bool has(Flag flag) const { return flags & flag; }
  bool isAvailableIn(Stage stage) const { return !stages || stages & maskOf({stage}); }
  /// The overload, if there is only one.
  std::optional<ValueKind> getOnlyOverload() const {
    if (!llvm::has_single_bit(overloads))
      return std::nullopt;
    return ValueKind(llvm::countr_zero(overloads));
  }
};

template <size_t Size>
constexpr auto indexByOpcode(const OperationInfo (&table)[Size]) {
  std::array<uint8_t, getMaxEnumValForOpcode() + 1> positions = {};
  for (size_t i = 0; i < Size; ++i)
    positions[unsigned(table[i].opcode)] = i;
  return positions;
}

/// The bits of the argument of Opcode::Barrier.
enum BarrierMode : unsigned { SyncGroup = 1, GlobalFence = 2, GroupFence = 4, SharedFence = 8 };

/// Whether the validator rejects the operation on an infinite constant.
inline bool rejectsInfinity(Opcode opcode) {
  return opcode == Opcode::Asin || opcode == Opcode::Acos || opcode == Opcode::Log ||
         (opcode >= Opcode::DerivCoarseX && opcode <= Opcode::DerivFineY);
}

/// The kind that a parameter or result has in a call with this overload.
inline ValueKind resolve(ValueKind kind, ValueKind overload) {
  return kind == ValueKind::Overload ? overload : kind;
}

inline bool isFloat(ValueKind kind) { return kind >= ValueKind::F16 && kind <= ValueKind::F64; }

inline unsigned getBitWidth(ValueKind kind) {
  constexpr uint8_t widths[] = {0, 1, 8, 16, 32, 64, 16, 32, 64, 0, 0};
  return widths[unsigned(kind)];
}

} // namespace tepui::dxil

#endif
