#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "shapes/field.h"
#include "shapes/shape.h"
#include "shapes/varray.h"

// Derives a shape from what a struct declares. Each of these is optional:
//
//   static constexpr auto kShape = Fields(&T::a, &T::b);  // Fields, arrays of them, or structs
//   void Scan(Scanner&);                                  // whatever offsets cannot describe
//   void Finalise(Mutator&);
//   ~T();
//   static constexpr bool kPinned = true;                 // never move it
namespace gclab {

template <class... Members>
constexpr auto Fields(Members... members) {
  return std::tuple(members...);
}

template <class T>
concept HasFields = requires { T::kShape; };
template <class T>
concept HasScanner = requires(T& object, Scanner& scanner) { object.Scan(scanner); };
template <class T>
concept HasFinaliser = requires(T& object, Mutator& mutator) { object.Finalise(mutator); };
template <class T>
concept IsVarray = std::derived_from<T, VarrayBase>;

std::string NameOfType(const std::type_info& type);

namespace detail {

// What a type is made of: a varray's element, or else the type itself.
template <class T>
struct UnitOf {
  using Type = T;
};
template <IsVarray T>
struct UnitOf<T> {
  using Type = typename T::Element;
};

template <class T>
concept FixedArray = std::is_bounded_array_v<T> || requires(T& array) {
  std::tuple_size<T>::value;
  array.data();
};

// `part` is never constructed; only its members' addresses are taken.
template <class T>
void AddReferences(T* part, uintptr_t base, std::vector<uint32_t>& offsets) {
  if constexpr (kIsField<T>) {
    offsets.push_back(static_cast<uint32_t>(AddressOf(part) - base));
  } else if constexpr (FixedArray<T>) {
    for (auto& element : *part) AddReferences(&element, base, offsets);
  } else {
    static_assert(HasFields<T>, "kShape lists a member that holds no Field");
    std::apply([&](auto... member) { (AddReferences(&(part->*member), base, offsets), ...); },
               T::kShape);
  }
}

template <class T>
std::vector<uint32_t> ReferencesIn() {
  std::vector<uint32_t> offsets;
  if constexpr (kIsField<T> || HasFields<T>) {
    std::vector<uint64_t> storage(sizeof(T) / kGranule);
    AddReferences(reinterpret_cast<T*>(storage.data()), AddressOf(storage.data()), offsets);
  }
  return offsets;
}

template <class T, class Action>
void ForEachUnit(Object* object, Action action) {
  if constexpr (IsVarray<T>) {
    for (auto& element : static_cast<T*>(object)->elements()) action(element);
  } else {
    action(*static_cast<T*>(object));
  }
}

}  // namespace detail

template <class T>
struct TraitsOf {
  using Unit = typename detail::UnitOf<T>::Type;

  static constexpr bool kSpecial = HasFinaliser<Unit> || !std::is_trivially_destructible_v<Unit>;
  static constexpr bool kImmobile =
      kSpecial || !std::is_trivially_copyable_v<Unit> || requires { requires Unit::kPinned; };
  static constexpr Layout::Contents kContents = HasScanner<Unit> ? Layout::kCustom
                                                : kIsField<Unit> || HasFields<Unit> ? Layout::kPlain
                                                                                    : Layout::kLeaf;
  static constexpr size_t kSize = sizeof(T) < kMinObjectBytes ? kMinObjectBytes : sizeof(T);
};

template <std::derived_from<Object> T>
Shape DeriveShape() {
  using Unit = typename TraitsOf<T>::Unit;
  static_assert(!std::is_polymorphic_v<T>, "the header must be an object's first word");
  static_assert(alignof(Unit) <= kGranule, "objects are aligned to eight bytes");
  Shape shape = {.name = NameOfType(typeid(T)), .size = sizeof(T)};
  shape.immobile = TraitsOf<T>::kImmobile;
  if constexpr (IsVarray<T>) {
    shape.element_size = sizeof(Unit);
    shape.element_references = detail::ReferencesIn<Unit>();
  } else {
    shape.references = detail::ReferencesIn<T>();
    // Members cannot be listed, but only an array makes a struct long enough to be looped over.
    shape.ends_in_array = sizeof(T) > 8 * kGranule;
  }
  if constexpr (HasScanner<Unit>) {
    shape.scan = [](Object* object, Scanner& scanner) {
      detail::ForEachUnit<T>(object, [&](Unit& unit) { unit.Scan(scanner); });
    };
  }
  if constexpr (HasFinaliser<Unit>) {
    shape.finalise = [](Object* object, Mutator& mutator) {
      detail::ForEachUnit<T>(object, [&](Unit& unit) { unit.Finalise(mutator); });
    };
  }
  if constexpr (!std::is_trivially_destructible_v<Unit>) {
    shape.destroy = [](Object* object) {
      detail::ForEachUnit<T>(object, [](Unit& unit) { std::destroy_at(&unit); });
    };
  }
  return shape;
}

// Set while the program loads, so a static initialiser must not allocate.
template <class T>
inline const uint64_t kHeaderOf = header::For(RegisterShape(DeriveShape<T>()));

// Whether the object was made as exactly this type.
template <class T>
bool Is(const Object* object) {
  return object != nullptr && object->shape_id() == header::ShapeIn(kHeaderOf<T>);
}

}  // namespace gclab
