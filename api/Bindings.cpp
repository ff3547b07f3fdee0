// Reads the options for DXIL from JSON, by the lists of fields that their records have.

#include "tepui/api/Options.h"
#include "tepui/targets/text/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <set>

using namespace llvm;

namespace tepui {

static Error refuse(const Twine &place, const Twine &expected) {
  return createStringError((place.isTriviallyEmpty() ? "the file" : place.str().substr(1)) +
                           " must be " + expected);
}

template <typename T>
static Error read(const json::Value &value, T &field, const Twine &place);

template <typename Enum>
static Error readCase(const json::Value &value, Enum &field, const Twine &place) {
  // Every enumeration is small, and has no name for a number that is not a case.
  constexpr unsigned kMaxCase = 255;
  SmallVector<StringRef> names;
  for (unsigned number = 0; number <= kMaxCase; ++number) {
    StringRef name = stringifyEnum(Enum(number));
    if (name.empty())
      continue;
    if (value.getAsString() == name)
      return field = Enum(number), Error::success();
    names.push_back(name);
  }
  return refuse(place, "one of \"" + join(names, "\", \"") + "\"");
}

template <typename R>
static Error readRecord(const json::Value &value, R &record, const Twine &place) {
  const json::Object *object = value.getAsObject();
  if (!object)
    return refuse(place, "an object");
  SmallVector<StringRef> names;
  Error error = Error::success();
  R::fields([&](StringRef name, auto member) {
    names.push_back(name);
    if (const json::Value *field = object->get(name); !error && field)
      error = read(*field, record.*member, place + "." + name);
  });
  if (error)
    return error;
  std::set<StringRef> unknown;
  for (StringRef key : make_first_range(*object))
    if (!is_contained(names, key))
      unknown.insert(key);
  if (unknown.empty())
    return Error::success();
  return refuse(place, "without \"" + escapeText(*unknown.begin()) + "\"; its keys are " +
                           join(names, ", "));
}

template <typename List>
static Error readList(const json::Value &value, List &list, const Twine &place) {
  const json::Array *array = value.getAsArray();
  if constexpr (dxil::detail::isVector<List>)
    list.assign(array ? array->size() : 0, {});
  if (!array || array->size() != list.size())
    return refuse(place, list.empty() ? "an array" : "an array of " + utostr(list.size()));
  for (auto [index, element] : enumerate(*array))
    if (Error error = read(element, list[index], place + "[" + Twine(index) + "]"))
      return error;
  return Error::success();
}

template <typename T>
static Error read(const json::Value &value, T &field, const Twine &place) {
  if constexpr (std::is_same_v<T, bool>) {
    field = value.getAsBoolean().value_or(false);
    return value.getAsBoolean() ? Error::success() : refuse(place, "true or false");
  } else if constexpr (std::is_integral_v<T>) {
    constexpr T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    std::optional<double> number = value.getAsNumber();
    field = T(std::clamp<double>(number.value_or(0), low, high));
    return number == field ? Error::success()
                           : refuse(place, "an integer from " + Twine(low) + " to " + Twine(high));
  } else if constexpr (std::is_enum_v<T>) {
    return readCase(value, field, place);
  } else if constexpr (dxil::detail::isOptional<T>) {
    return read(value, field.emplace(), place);
  } else if constexpr (std::is_base_of_v<dxil::Record<T>, T>) {
    return readRecord(value, field, place);
  } else {
    return readList(value, field, place);
  }
}

Error readBindings(const json::Value &value, dxil::Options &options) {
  return read(value, options, "");
}

} // namespace tepui
