// Plain structures that live in ops and attributes. A record names its fields once, and gets
// equality, a hash, a text form and an attribute form from that list.

#ifndef TEPUI_DIALECTS_DXIL_RECORD_H
#define TEPUI_DIALECTS_DXIL_RECORD_H

#include "tepui/dialects/dxil/Enums.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace tepui::dxil {

/// The base of a record `R`, which defines `static void fields(auto visit)` to call
/// `visit(name, &R::member)` for each field.
template <typename R>
struct Record {
  friend bool operator==(const R &a, const R &b) {
    bool same = true;
    R::fields([&](llvm::StringRef, auto member) { same = same && a.*member == b.*member; });
    return same;
  }
  friend bool operator!=(const R &a, const R &b) { return !(a == b); }

  friend llvm::hash_code hash_value(const R &record) { // NOLINT(readability-identifier-naming)
    if constexpr (std::has_unique_object_representations_v<R>)
      return llvm::hash_value(llvm::StringRef(reinterpret_cast<const char *>(&record), sizeof(R)));
    llvm::hash_code hash(0);
    R::fields([&](llvm::StringRef, auto member) {
      if constexpr (std::is_scalar_v<std::decay_t<decltype(record.*member)>>)
        hash = llvm::hash_combine(hash, record.*member);
    });
    return hash;
  }
};

namespace detail {
template <typename T>
constexpr bool isOptional = false;
template <typename T>
constexpr bool isOptional<std::optional<T>> = true;
template <typename T>
constexpr bool isVector = false;
template <typename T>
constexpr bool isVector<std::vector<T>> = true;

void printFields(mlir::AsmPrinter &printer, llvm::ArrayRef<mlir::NamedAttribute> fields);
mlir::ParseResult parseFields(mlir::AsmParser &parser, mlir::Attribute &fields);
} // namespace detail

template <typename T>
mlir::Attribute encodeField(mlir::MLIRContext *context, const T &value);

/// The fields that differ from their defaults, in order.
template <typename R>
llvm::SmallVector<mlir::NamedAttribute> encodeFields(mlir::MLIRContext *context, const R &record) {
  llvm::SmallVector<mlir::NamedAttribute> fields;
  const R defaults{};
  R::fields([&](llvm::StringRef name, auto member) {
    if (record.*member != defaults.*member)
      fields.emplace_back(name, encodeField(context, record.*member));
  });
  return fields;
}

template <typename T>
mlir::Attribute encodeField(mlir::MLIRContext *context, const T &value) {
  mlir::Builder builder(context);
  if constexpr (std::is_same_v<T, bool>) {
    return builder.getUnitAttr();
  } else if constexpr (std::is_integral_v<T>) {
    return builder.getI64IntegerAttr(value);
  } else if constexpr (std::is_enum_v<T>) {
    return builder.getStringAttr(stringifyEnum(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return builder.getStringAttr(value);
  } else if constexpr (detail::isOptional<T>) {
    return encodeField(context, *value);
  } else if constexpr (std::is_base_of_v<Record<T>, T>) {
    return builder.getDictionaryAttr(encodeFields(context, value));
  } else {
    llvm::SmallVector<mlir::Attribute> elements;
    for (const auto &element : value)
      elements.push_back(encodeField(context, element));
    return builder.getArrayAttr(elements);
  }
}

template <typename T>
mlir::LogicalResult decodeField(mlir::Attribute attribute, T &value,
                                llvm::function_ref<mlir::InFlightDiagnostic()> emitError) {
  if constexpr (std::is_same_v<T, bool>) {
    if (llvm::isa<mlir::UnitAttr>(attribute))
      return mlir::success(value = true);
  } else if constexpr (std::is_integral_v<T>) {
    auto number = llvm::dyn_cast<mlir::IntegerAttr>(attribute);
    if (number && number.getType().isSignlessInteger(64)) {
      value = T(number.getInt());
      if (int64_t(value) == number.getInt())
        return mlir::success();
    }
  } else if constexpr (std::is_enum_v<T>) {
    auto keyword = llvm::dyn_cast<mlir::StringAttr>(attribute);
    if (std::optional<T> known = keyword ? symbolizeEnum<T>(keyword) : std::nullopt) {
      value = *known;
      return mlir::success();
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (auto text = llvm::dyn_cast<mlir::StringAttr>(attribute)) {
      value = text.str();
      return mlir::success();
    }
  } else if constexpr (detail::isOptional<T>) {
    return decodeField(attribute, value.emplace(), emitError);
  } else if constexpr (std::is_base_of_v<Record<T>, T>) {
    if (auto fields = llvm::dyn_cast<mlir::DictionaryAttr>(attribute)) {
      for (mlir::NamedAttribute field : fields) {
        std::optional<mlir::LogicalResult> result;
        T::fields([&](llvm::StringRef name, auto member) {
          if (name == field.getName())
            result = decodeField(field.getValue(), value.*member, emitError);
        });
        if (!result)
          return emitError() << "unknown field " << field.getName();
        if (failed(*result))
          return mlir::failure();
      }
      return mlir::success();
    }
  } else if (auto elements = llvm::dyn_cast<mlir::ArrayAttr>(attribute)) {
    if constexpr (detail::isVector<T>)
      value.resize(elements.size());
    if (value.size() == elements.size())
      return mlir::success(llvm::all_of(llvm::seq(elements.size()), [&](size_t i) {
        return succeeded(decodeField(elements[i], value[i], emitError));
      }));
  }
  return emitError() << "invalid field value " << attribute;
}

/// Prints `<name = value, flag>`.
template <typename R>
void printRecord(mlir::AsmPrinter &printer, const R &record, mlir::MLIRContext *context) {
  detail::printFields(printer, encodeFields(context, record));
}

template <typename R>
void printRecord(mlir::AsmPrinter &printer, mlir::Operation *op, const R &record) {
  printRecord(printer, record, op->getContext());
}

template <typename R>
mlir::ParseResult parseRecord(mlir::AsmParser &parser, R &record) {
  llvm::SMLoc location = parser.getCurrentLocation();
  mlir::Attribute fields;
  if (detail::parseFields(parser, fields))
    return mlir::failure();
  return decodeField(fields, record, [&] { return parser.emitError(location); });
}

} // namespace tepui::dxil

#endif
