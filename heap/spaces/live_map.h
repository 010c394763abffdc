#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "heap/range.h"
#include "heap/spaces/bitmap.h"
#include "heap/spaces/page_arena.h"
#include "shapes/slots.h"

namespace gclab {

// One bit for each granule of the arena, set for every granule of a small object and for the first
// of a large one. So one table gives the marks, the exact holes between objects, the live bytes of
// a block and the distances that compaction slides. And as a run of set bits is a row of whole
// objects, a conservative pointer is resolved by walking its run, with no start bit to write at
// each allocation.
//
// A LiveMap is a view: copies share the bits.
class LiveMap {
 public:
  // The bytes that one word covers.
  static constexpr size_t kChunkBytes = Bitmap::kWordBits * kGranule;

  struct Occupancy {
    size_t live_bytes = 0;
    size_t holes = 0;
  };

  explicit LiveMap(PageArena& arena)
      : bits_(arena.NewSideTable<uint64_t>(kChunkBytes)), base_(arena.base()) {}

  bool Has(uintptr_t address) const { return bits_.Test(Bit(address)); }
  bool Has(const Object* object) const { return Has(AddressOf(object)); }
  void Prefetch(const Object* object) const {
    __builtin_prefetch(bits_.words() + Chunk(AddressOf(object)));
  }

  template <Access kAccess>
  [[gnu::always_inline]] void Add(const Object* object, size_t size) const {
    bits_.Set<kAccess>(Bit(AddressOf(object)), size <= kMaxSmallBytes ? size / kGranule : 1);
  }
  template <Access kAccess>
  void AddRange(Range range) const {
    if (!range.empty()) bits_.Set<kAccess>(Bit(range.begin), range.size() / kGranule);
  }
  void RemoveRange(Range range) const {
    if (!range.empty()) bits_.Clear(Bit(range.begin), range.size() / kGranule);
  }
  // For whole blocks that nothing else is using.
  void Wipe(Range blocks) const {
    std::memset(bits_.words() + Chunk(blocks.begin), 0, blocks.size() / kChunkBytes * kGranule);
  }

  // The first stretch of `within` that is live, or that is not. Empty if there is none.
  template <bool kLive>
  Range NextRun(Range within) const {
    const size_t first = bits_.Find<kLive>(Bit(within.begin), Bit(within.end));
    return {Address(first), Address(bits_.Find<!kLive>(first, Bit(within.end)))};
  }

  Occupancy Survey(Range block) const {
    Occupancy found;
    uint64_t carry = 1;
    for (size_t chunk = Chunk(block.begin); chunk < Chunk(block.end); ++chunk) {
      const uint64_t word = bits_.Word(chunk);
      found.live_bytes += static_cast<size_t>(std::popcount(word)) * kGranule;
      found.holes += static_cast<size_t>(std::popcount(~word & (word << 1 | carry)));
      carry = word >> (Bitmap::kWordBits - 1);
    }
    return found;
  }

  size_t Chunk(uintptr_t address) const { return (address - base_) / kChunkBytes; }
  // The live bytes of the address's chunk that lie before it.
  size_t LiveBytesBefore(uintptr_t address) const {
    const uint64_t below = (uint64_t{1} << Bit(address) % Bitmap::kWordBits) - 1;
    return static_cast<size_t>(std::popcount(bits_.Word(Chunk(address)) & below)) * kGranule;
  }

  // The small object that holds the address, or null.
  Object* Resolve(uintptr_t address) const {
    if (!Has(address)) return nullptr;
    const size_t start = bits_.RunStart(Bit(address), Bit(BlockOf(address).begin));
    return ObjectContaining(Address(start), address);
  }

  // Calls `visit(Object*, size)` on each object that starts in these whole blocks.
  template <class Visit>
  void ForEachObject(Range blocks, Visit&& visit) const {
    for (Range run = NextRun<true>(blocks); !run.empty();
         run = NextRun<true>({run.end, blocks.end})) {
      ForEachObjectIn(run.begin, run.end, visit);
    }
  }

 private:
  size_t Bit(uintptr_t address) const { return (address - base_) / kGranule; }
  uintptr_t Address(size_t bit) const { return base_ + bit * kGranule; }

  Bitmap bits_;
  uintptr_t base_;
};

}  // namespace gclab
