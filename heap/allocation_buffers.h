#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "heap/range.h"
#include "heap/sanitizers.h"
#include "shapes/shape.h"

// What a thread allocates from inline. A collector fills whichever kind suits it.
namespace gclab {

// Immobile objects are kept apart, so that they do not get in the way of compaction.
enum Mobility : uint8_t { kMovable, kImmobile };
inline constexpr std::array kMobilities = {kMovable, kImmobile};

inline Mobility MobilityOf(const Layout& layout) {
  return layout.Is(Layout::kImmobile) ? kImmobile : kMovable;
}

struct BumpBuffer {
  void Reset(Range range) { *this = {range.begin, 0, range.begin, range.end}; }
  Range used() const { return {begin, cursor}; }
  Range unused() const { return {cursor, end}; }

  void* TryAllocate(size_t size) {
    if (size > end - cursor) return nullptr;
    cursor += size;
    return At(cursor - size);
  }

  uintptr_t cursor = 0;
  // What the inline path tests: `end`, or zero while each allocation must take the slow path.
  uintptr_t limit = 0;
  uintptr_t begin = 0;
  uintptr_t end = 0;
};

// Cells linked through their first word, which is even, and so never a header.
struct FreeList {
  void* Pop(size_t size) {
    void* cell = head;
    head = *static_cast<void**>(cell);
    Unpoison(AddressOf(cell), size);
    return cell;
  }

  void Push(void* cell, size_t size) {
    *static_cast<void**>(cell) = head;
    head = cell;
    Poison(AddressOf(cell) + kGranule, size - kGranule);
  }

  void* head = nullptr;
};

inline constexpr size_t kMaxListedBytes = 256;

// By Layout::Contents, then by size in granules.
using FreeLists = std::array<std::array<FreeList, kMaxListedBytes / kGranule + 1>, 3>;

}  // namespace gclab
