#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "shapes/object.h"

namespace gclab {

// One thread's precise roots. Slots are freed in any order, so a handle can be returned and moved.
class HandleTable {
 public:
  Object** Acquire(Object* target) {
    if (free_ == nullptr) [[unlikely]]
      Grow();
    Object** slot = free_;
    free_ = At<Object*>(AddressOf(*slot) - kFreeTag);
    *slot = target;
    return slot;
  }

  void Release(Object** slot) {
    *slot = At(AddressOf(free_) + kFreeTag);
    free_ = slot;
  }

  void AddSlotsInUse(std::vector<Object**>& slots);

 private:
  static constexpr uintptr_t kFreeTag = 1;
  using Chunk = std::array<Object*, 64>;

  void Grow();

  Object** free_ = nullptr;
  std::vector<std::unique_ptr<Chunk>> chunks_;
};

}  // namespace gclab
