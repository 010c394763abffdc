#pragma once

// How to put references into a type and take them out, which is all that the validator needs:
//
//   const bool kRegistered = RegisterType(Recipe<Stack>{
//       .insert = [](auto& at) { at.self->Push(at.m, at.item); },
//       .remove = [](auto& at) { return at.self->Pop(at.m); },
//   });

#include <functional>
#include <limits>
#include <string>

#include "heap/gclab.h"
#include "heap/registry.h"

namespace gclab {

// Where an element might go. A recipe uses whichever of these suit its type.
struct Place {
  size_t index = 0;   // The lowest that no element has, so it is below the capacity.
  uintptr_t key = 0;  // No other element has it. It looks like an address, and is a multiple of 8.
  unsigned choice = 0;  // Random, below 256: for choosing a member, an arm or an end.
};

template <class T, class Element>
struct Use : Place {
  Mutator& m;
  Local<T> self;
  Local<Element> item;
};

inline constexpr size_t kUnbounded = std::numeric_limits<size_t>::max();

// Only `insert` is needed. With the default Element, the validator makes the elements.
template <class T, class Element = Object>
struct Recipe {
  using At = Use<T, Element>;

  std::string name = NameOfType(typeid(T));
  // How many elements the type can hold.
  size_t capacity = kUnbounded;
  // Shares the object, so that each change must hold its PMC.
  bool shared = false;
  // These two default to New.
  std::function<Local<T>(Mutator&)> create = {};
  std::function<Local<Element>(Mutator&)> element = {};
  std::function<void(At&)> insert = {};
  // Given an element that is there, with its place. Takes out that or any other, and returns it.
  std::function<Local<Element>(At&)> remove = {};
  // The same, but leaves it in.
  std::function<Local<Element>(At&)> find = {};
  // Gives the type a pointer that it does not own, and so must not report.
  std::function<void(At&)> borrow = {};
  // Anything that keeps the same elements: rehash, sort, shrink, or store `key` as plain data.
  std::function<void(At&)> change = {};
};

// A recipe without its types.
struct TypeRecipe : Recipe<Object> {
  // The rest are for a struct outside the heap, which stands behind the object. It may have no
  // barriers or edit guards to check, and holds its elements as words of its own.
  bool foreign = false;
  bool barriers = true;
  bool guards = true;
  std::function<Range(Object*)> foreign_memory = {};
  std::function<std::vector<uintptr_t>(Object*)> words_for = {};
};

namespace detail {

template <class T, class Element, class Result>
auto Untyped(const std::function<Result(Use<T, Element>&)>& typed) {
  std::function<std::conditional_t<std::is_void_v<Result>, void, Local<Object>>(TypeRecipe::At&)>
      untyped;
  if (!typed) return untyped;
  untyped = [typed](TypeRecipe::At& at) {
    Use<T, Element> use = {at, at.m, at.m.Hold(static_cast<T*>(at.self.get())),
                           at.m.Hold(static_cast<Element*>(at.item.get()))};
    return typed(use);
  };
  return untyped;
}

template <class T>
std::function<Local<Object>(Mutator&)> MakerOf(const std::function<Local<T>(Mutator&)>& given) {
  constexpr bool kHasDefault = std::is_aggregate_v<T> || std::is_constructible_v<T, Birth> ||
                               std::is_constructible_v<T, Birth, Mutator&>;
  if (given) return given;
  if constexpr (kHasDefault && !std::is_same_v<T, Object> && !std::is_same_v<T, Ephemeron>) {
    return [](Mutator& m) { return m.New<T>(); };
  }
  return {};
}

}  // namespace detail

template <class T, class Element>
TypeRecipe Untyped(const Recipe<T, Element>& recipe) {
  TypeRecipe untyped = {{recipe.name, recipe.capacity, recipe.shared,
                         detail::MakerOf(recipe.create), detail::MakerOf(recipe.element),
                         detail::Untyped(recipe.insert), detail::Untyped(recipe.remove),
                         detail::Untyped(recipe.find), detail::Untyped(recipe.borrow),
                         detail::Untyped(recipe.change)}};
  if (!untyped.element && !std::is_same_v<Element, Object>) {
    untyped.element = [](Mutator&) -> Local<Object> {
      throw UsageError("the recipe needs `element`, since its elements have no default");
    };
  }
  return untyped;
}

// The types that plugins have registered.
Registry<TypeRecipe>& Types();

template <class T, class Element>
bool RegisterType(const Recipe<T, Element>& recipe) {
  return Types().Add(Untyped(recipe));
}

}  // namespace gclab
