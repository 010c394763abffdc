// Recipes for the runtime's types that have custom scanners.

#include <cstdlib>

#include "harness/recipes/built_in.h"
#include "harness/validation/recipe.h"
#include "workloads/runtime/c_memory.h"
#include "workloads/runtime/fibres.h"

namespace gclab {

void RegisterRuntimeTypes() {
  using namespace runtime::felix;
  RegisterType(Recipe<Deque<std::pair<uintptr_t, Edge<Object>>>>{
      .name = "Deque",
      .insert =
          [](auto& at) {
            Edit edit(at.m, at.self);
            at.self->items.emplace_back(at.key, edit.Add(at.item));
          },
      .remove =
          [](auto& at) {
            Edit edit(at.m, at.self);
            auto item = at.m.Hold(at.self->items.front().second);
            edit.Remove(item);
            at.self->items.pop_front();
            return item;
          }});

  constexpr size_t kLength = 20;
  static const CShape kShape = {24, {0, 16}};
  RegisterType(Recipe<CMemory>{
      .name = "felix::CMemory",
      .capacity = 2 * kLength,
      .create =
          [](Mutator& m) {
            return CMemory::Adopt(m, std::calloc(kLength, kShape.size), kShape, kLength);
          },
      .insert = [](auto& at) { at.self->Store(at.m, at.index / 2, at.index % 2, at.item.get()); },
      .remove =
          [](auto& at) {
            auto item = at.m.Hold(at.self->Load(at.index / 2, at.index % 2));
            at.self->Store(at.m, at.index / 2, at.index % 2, nullptr);
            return item;
          },
      .change =
          [](auto& at) { static_cast<uintptr_t*>(at.self->At(at.choice % kLength))[1] = at.key; }});
}

}  // namespace gclab
