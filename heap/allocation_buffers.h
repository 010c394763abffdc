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

// Anything larger is a large object, which always comes from the collector.
inline constexpr size_t kMaxSmallBytes = 8192;

// A row of objects that grows towards `end`.
struct BumpBuffer {
  void Reset(Range range) { *this = {range.begin, range.begin, range.end}; }
  Range used() const { return {begin, cursor}; }
  Range unused() const { return {cursor, end}; }

  void* TryAllocate(size_t size) {
    if (size > end - cursor) return nullptr;
    cursor += size;
    return At(cursor - size);
  }

  uintptr_t begin = 0;
  uintptr_t cursor = 0;
  uintptr_t end = 0;
};

// A thread's bump buffer. The cursor shares a word with the count of objects, so one addition and
// one store keep both: a counter of its own costs a tenth of the time of allocation-bound programs.
class InlineBuffer {
 public:
  // Any more could overflow the count.
  static constexpr size_t kMaxBytes = kMinObjectBytes * 0xffff;

  // The buffer has been retired, and the range is at most kMaxBytes long.
  void Reset(Range range) {
    tally_ = range.begin << kCountBits;
    range_ = range;
  }

  // The inline path. It is closed unless the buffer is armed.
  [[gnu::always_inline]] bool TryBump(size_t size, void*& memory) {
    const uint64_t next = tally_ + (size << kCountBits | 1);
    if (next >= limit_) return false;
    memory = At(tally_ >> kCountBits);
    tally_ = next;
    return true;
  }
  void Arm(bool open) { limit_ = open ? (range_.end + 1) << kCountBits : 0; }

  void* TryAllocate(size_t size) {
    const uintptr_t start = tally_ >> kCountBits;
    if (size > range_.end - start) return nullptr;
    tally_ += size << kCountBits | 1;
    return At(start);
  }

  BumpBuffer extent() const { return {range_.begin, tally_ >> kCountBits, range_.end}; }
  size_t objects() const { return static_cast<uint16_t>(tally_); }

 private:
  // Linux maps nothing above 48 bits unless it is asked to.
  static constexpr int kCountBits = 16;

  uint64_t tally_ = 0;
  uint64_t limit_ = 0;
  Range range_;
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
  // Allocations from it on the inline path, which the thread adds up.
  uint64_t taken = 0;
};

inline constexpr size_t kMaxListedBytes = 256;

// By Layout::Contents, then by size in granules.
using FreeLists = std::array<std::array<FreeList, kMaxListedBytes / kGranule + 1>, 3>;

}  // namespace gclab
