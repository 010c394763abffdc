#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "shapes/field.h"
#include "shapes/scanner.h"
#include "shapes/shape_of.h"

// One scanner for the standard and Abseil containers, nested in any way:
//
//   void Scan(Scanner& scanner) { Trace(scanner, items_); }
namespace gclab {

// A reference that is hashed or ordered by address, and so pins its target. From Edit::AddBare.
template <class T>
class Key {
 public:
  Key() = default;
  // For lookups. To be stored, a key must come from Edit::AddBare.
  explicit Key(T* target) : target_(target) {}

  T* get() const { return target_; }
  T* operator->() const { return target_; }
  friend std::strong_ordering operator<=>(const Key&, const Key&) = default;

 private:
  T* target_ = nullptr;
};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class T>
constexpr bool HoldsReferences();

template <template <class...> class Template, class... Parts>
constexpr bool AnyHoldsReferences(std::type_identity<Template<Parts...>> /*whole*/) {
  return (HoldsReferences<std::remove_const_t<Parts>>() || ...);
}

template <class T>
constexpr bool HoldsReferences() {
  if constexpr (kIsA<T, Edge> || kIsA<T, Key> || kIsField<T> || HasScanner<T> || HasFields<T>) {
    return true;
  } else if constexpr (kIsA<T, std::pair> || kIsA<T, std::tuple> || kIsA<T, std::variant> ||
                       kIsA<T, std::optional> || kIsA<T, std::unique_ptr>) {
    return AnyHoldsReferences(std::type_identity<T>());
  } else if constexpr (std::ranges::range<T>) {
    return HoldsReferences<std::ranges::range_value_t<T>>();
  } else {
    return false;
  }
}

template <class Qualified>
void TracePart(Scanner& scanner, Qualified& part) {
  using T = std::remove_const_t<Qualified>;
  if constexpr (!HoldsReferences<T>()) {
    return;
  } else if constexpr (kIsA<T, Key>) {
    scanner.Bare(part.get());
  } else if constexpr (kIsA<T, Edge> || kIsField<T>) {
    static_assert(!std::is_const_v<Qualified>, "a container's key must be a Key, not an Edge");
    scanner.Slot(part.slot());
  } else if constexpr (HasScanner<T> || HasFields<T>) {
    static_assert(!std::derived_from<T, Object>, "trace an object's members, not the object");
    if constexpr (HasFields<T>) {
      std::apply([&](auto... member) { (TracePart(scanner, part.*member), ...); }, T::kShape);
    }
    if constexpr (HasScanner<T>) part.Scan(scanner);
  } else if constexpr (kIsA<T, std::pair> || kIsA<T, std::tuple>) {
    std::apply([&](auto&... member) { (TracePart(scanner, member), ...); }, part);
  } else if constexpr (kIsA<T, std::variant>) {
    if (part.valueless_by_exception()) return;
    std::visit([&](auto& alternative) { TracePart(scanner, alternative); }, part);
  } else if constexpr (kIsA<T, std::optional> || kIsA<T, std::unique_ptr>) {
    if (part) TracePart(scanner, *part);
  } else {
    for (auto& element : part) TracePart(scanner, element);
  }
}

}  // namespace detail

template <class... Parts>
void Trace(Scanner& scanner, Parts&... parts) {
  static_assert((detail::HoldsReferences<std::remove_const_t<Parts>>() && ...),
                "Trace was given something in which it can see no Edge or Key");
  (detail::TracePart(scanner, parts), ...);
}

}  // namespace gclab

template <class T>
struct std::hash<gclab::Key<T>> {
  size_t operator()(gclab::Key<T> key) const noexcept { return std::hash<T*>()(key.get()); }
};
