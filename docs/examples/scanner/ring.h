#pragma once

#include <array>

#include "harness/validation/recipe.h"

// A queue of at most eight references, which wraps round. It has no scanner yet.
struct Ring : gclab::Object {
  static constexpr size_t kCapacity = 8;

  explicit Ring(gclab::Birth birth) : Object(birth) {}

  void Push(gclab::Mutator& m, const gclab::Local<Object>& item) {
    gclab::Edit edit(m, this);
    slots[(first + size++) % kCapacity] = edit.Add(item);
  }
  gclab::Local<Object> Pop(gclab::Mutator& m) {
    gclab::Edit edit(m, this);
    auto item = m.Hold(slots[first]);
    edit.Remove(item);
    first = (first + 1) % kCapacity;
    --size;
    return item;
  }

  size_t first = 0;
  size_t size = 0;
  std::array<gclab::Edge<Object>, kCapacity> slots;
};

template <class ScannedRing>
gclab::Recipe<ScannedRing> RingRecipe() {
  return {.capacity = Ring::kCapacity,
          .insert = [](auto& at) { at.self->Push(at.m, at.item); },
          .remove = [](auto& at) { return at.self->Pop(at.m); }};
}
