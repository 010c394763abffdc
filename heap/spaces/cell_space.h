#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/allocation_buffers.h"
#include "heap/spaces/live_map.h"
#include "heap/spaces/page_arena.h"
#include "heap/spin_lock.h"

namespace gclab {

// Size classes: each block is a row of equal cells. After marking, a block is swept only when a
// thread wants its cells, which are then in that thread's cache.
//
// A cell holds an object if its first word is a header, and its block is swept or it is marked.
class CellSpace {
 public:
  // Exact up to kMaxListedBytes, then about an eighth apart.
  static constexpr size_t kMaxClasses = 64;

  CellSpace(PageArena& arena, const LiveMap& marks);

  size_t ClassOf(size_t size) const { return class_by_granules_[size / kGranule]; }
  size_t CellBytes(size_t size_class) const { return cell_bytes_[size_class]; }

  // Fills an empty list from one block. It stays empty if the budget is spent.
  void Refill(FreeList& list, size_t size_class);

  // After marking, with every free list dropped. Releases the empty blocks, leaves the rest to be
  // swept, and returns the live bytes.
  size_t BeginSweep();
  // Sweeps what is left, so that the marks are no longer needed.
  void FinishSweep();

  Object* Resolve(uintptr_t address) const;

  // Calls `visit(Object*)` on each object.
  template <class Visit>
  void ForEach(Visit&& visit) const {
    const Range extent = arena_.extent();
    for (uintptr_t block = extent.begin; block < extent.end; block += kBlockBytes) {
      const Block info = InfoOf(block);
      if (info.cell_bytes == 0) continue;
      const uintptr_t last = block + kBlockBytes - info.cell_bytes;
      for (uintptr_t cell = block; cell <= last; cell += info.cell_bytes) {
        if (Occupied(cell, info)) visit(At(cell));
      }
    }
  }

 private:
  struct Block {
    uint16_t cell_bytes;  // Zero for a block that is not this space's.
    bool swept;
  };

  Block& InfoOf(uintptr_t address) const {
    return blocks_[(address - arena_.base()) / kBlockBytes];
  }
  bool Occupied(uintptr_t cell, Block info) const {
    return (info.swept || marks_.Has(cell)) && At(cell)->Has(header::kValid);
  }
  uintptr_t TakeUnswept(size_t size_class);
  // Returns its free cells, linked.
  void* Sweep(uintptr_t block);

  PageArena& arena_;
  const LiveMap& marks_;
  Block* blocks_;
  std::array<uint8_t, kMaxSmallBytes / kGranule + 1> class_by_granules_{};
  std::vector<uint16_t> cell_bytes_;
  SpinLock lock_;
  std::array<std::vector<uintptr_t>, kMaxClasses> unswept_;
};

}  // namespace gclab
