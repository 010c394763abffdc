#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "heap/spaces/live_map.h"
#include "heap/spaces/page_arena.h"

namespace gclab {

// Objects over kMaxSmallBytes, each on pages of its own. They never move.
class LargeSpace {
 public:
  LargeSpace(PageArena& arena, const LiveMap& live)
      : arena_(arena), live_(live), starts_(arena.NewSideTable<uint32_t>(kPageBytes)) {}

  // Null when the budget is spent. The object is entered in the live map, and in `also` if given.
  void* Allocate(size_t size, const LiveMap* also = nullptr);
  void Free(Object* object);

  // Frees those that are not in the live map, and returns the bytes of the rest. Threads may
  // allocate meanwhile.
  size_t Sweep();

  // The object whose pages hold the address, or null. It reads nothing of the object.
  Object* Resolve(uintptr_t address) const {
    const uint32_t start = StartAt(Page(address));
    return start == 0 ? nullptr : At(arena_.base() + (start - 1) * kPageBytes);
  }

  void ForEach(absl::FunctionRef<void(Object*)> visit) const;

 private:
  size_t Page(uintptr_t address) const { return (address - arena_.base()) / kPageBytes; }
  // Acquire pairs with the release in Fill: an object is seen only with its bits set.
  uint32_t StartAt(size_t page) const { return __atomic_load_n(starts_ + page, __ATOMIC_ACQUIRE); }
  void Fill(size_t first, size_t count, uint32_t start);
  size_t PagesOf(const Object* object) const;

  PageArena& arena_;
  const LiveMap& live_;
  // For each page, one more than the first page of its object, or zero.
  uint32_t* starts_;
};

}  // namespace gclab
