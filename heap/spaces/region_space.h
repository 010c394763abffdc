#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "heap/allocation_buffers.h"
#include "heap/spaces/live_map.h"
#include "heap/spaces/page_arena.h"
#include "heap/spin_lock.h"

namespace gclab {

// A place in a block that one thread has to itself.
class HoleCursor {
 public:
  HoleCursor() = default;
  explicit HoleCursor(uintptr_t block) : block_(block), rest_(BlockOf(block)) {}

  // The block's next hole of at least `size` bytes, or an empty range.
  Range Next(const LiveMap& live, size_t size);
  // Makes the unused end of the last hole available again.
  void GiveBack(Range unused) {
    if (!unused.empty()) rest_.begin = unused.begin;
  }

  uintptr_t block() const { return block_; }
  // Passes the rest of the block, so that these two cover all its holes.
  void Finish(const LiveMap& live) { Next(live, kBlockBytes + 1); }
  size_t largest_skipped() const { return largest_skipped_; }
  // Holes under 64 bytes are used if they fit, but are not counted on.
  size_t dependable_bytes() const { return dependable_bytes_; }

 private:
  uintptr_t block_ = 0;
  Range rest_;
  size_t largest_skipped_ = 0;
  size_t dependable_bytes_ = 0;
};

// Mark-region: threads bump-allocate through the holes that the live map shows in blocks, and enter
// what they used when they move on. The map is thus the whole truth about a block, which may be
// put back at any time. Blocks are filed by their largest hole, so a hole that was too small for
// one object is still there for another.
class RegionSpace {
 public:
  struct Totals {
    size_t live_bytes = 0;
    size_t hole_bytes = 0;  // In blocks that are partly live.
    size_t holes = 0;
  };

  RegionSpace(PageArena& arena, const LiveMap& live) : arena_(arena), live_(live) {}

  // Moves `cursor` to a hole of at least `size` bytes, or returns an empty range. Old blocks are
  // filled before a new one is taken, but those with only small holes, which are slow, come last.
  Range TakeHole(HoleCursor& cursor, Mobility mobility, size_t size);
  void PutBack(HoleCursor& cursor);

  // Single blocks, or zero. The second has, or may have, a hole of `size` bytes.
  uintptr_t TakeFreshBlock(Mobility mobility);
  uintptr_t TakeUsedBlock(Mobility mobility, size_t size);
  // The same, but a movable object may go among immobile ones, whose blocks are never compacted.
  uintptr_t TakeLastResort(Mobility mobility, size_t size);
  void PoisonHoles(uintptr_t block) const;
  // For a block in which nothing is live.
  void ReleaseBlock(uintptr_t block);

  // Forgets every filed block, in constant time. No cursor may be in use, now or from before.
  void BeginSweep();
  // Files or releases a few more blocks. Returns false when none is left. Any thread may call it.
  bool SweepSome();
  // Sweeps the rest, and returns the totals of the whole sweep. For the thread that began it.
  Totals FinishSweep();

  // The blocks that hold movable objects, in address order.
  std::vector<uintptr_t> MovableBlocks() const;
  // Roughly what TakeHole could find without a new block.
  size_t filed_bytes() const { return filed_bytes_; }

 private:
  enum Use : uint8_t { kUnused, kHoldsMovable, kHoldsImmobile };
  struct Filed {
    uintptr_t block;
    size_t free_bytes;
  };
  using Bins = std::array<std::map<size_t, std::vector<Filed>>, 2>;
  // What a block is for, and the sweep that it was taken in or last seen by.
  struct alignas(2) Tag {
    Use use;
    uint8_t sweep;
  };

  void File(Filed filed, Mobility mobility, size_t largest_hole);
  std::atomic<Tag>& TagOf(uintptr_t block) const {
    return tags_[(block - arena_.base()) / kBlockBytes];
  }

  PageArena& arena_;
  const LiveMap& live_;
  std::atomic<Tag>* tags_ = arena_.NewSideTable<std::atomic<Tag>>(kBlockBytes);
  SpinLock lock_;
  Bins by_largest_hole_;
  // Freed by FinishSweep, since that takes time in a large heap and BeginSweep is in a pause.
  Bins forgotten_;
  std::atomic<size_t> filed_bytes_ = 0;
  uint8_t sweep_ = 0;
  uintptr_t sweep_end_ = 0;
  std::atomic<uintptr_t> sweep_next_ = 0;
  std::atomic<size_t> sweepers_ = 0;
  Totals totals_;
};

}  // namespace gclab
