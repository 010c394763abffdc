#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "heap/allocation_buffers.h"
#include "heap/heap.h"
#include "heap/range.h"
#include "heap/spaces/bitmap.h"
#include "heap/spaces/mapping.h"
#include "heap/spin_lock.h"

namespace gclab {

inline constexpr size_t kPageBytes = 4 * kKiB;
// Small objects live in aligned blocks, and never cross from one to the next.
inline constexpr size_t kBlockBytes = 32 * kKiB;

inline Range BlockOf(uintptr_t address) {
  const uintptr_t begin = address & ~(kBlockBytes - 1);
  return {begin, begin + kBlockBytes};
}

// The memory of every space in a heap: one range of addresses, handed out as blocks or as runs of
// pages, and charged to the budget with its share of the side tables.
//
// The range is twice what the budget allows, so that a large object is not refused for want of
// neighbouring addresses. Free pages stay resident for reuse, until they and the pages in use come
// to more than the budget; then the highest go back to the system.
class PageArena {
 public:
  explicit PageArena(Heap& heap);
  PageArena(const PageArena&) = delete;
  PageArena& operator=(const PageArena&) = delete;
  ~PageArena();

  // A zeroed table with an entry for each `span` bytes of the arena. Before any page is acquired.
  template <class Entry>
  Entry* NewSideTable(size_t span) {
    return At<Entry>(AddSideTable(sizeof(Entry), span));
  }

  // These return zero when the budget is spent. The memory is not cleared.
  uintptr_t AcquireBlock();
  uintptr_t AcquirePages(size_t count);
  void Release(Range pages);

  // Keeps blocks from taking the pages that large objects and owned memory may need. Where nothing
  // moves, a block may never be empty again. Once after each full collection.
  void RenewLargeReserve();

  // Faults in the budget's pages, if the heap was asked to. After the last NewSideTable.
  void Prepare();
  // Gives back the free pages that the budget no longer covers.
  void Trim();

  uintptr_t base() const { return range_.begin; }
  // All that has ever been handed out, in whole blocks.
  Range extent() const { return {range_.begin, high_water_}; }
  // How many bytes of blocks the budget could still pay for, and of pages in all.
  size_t room() const;
  size_t capacity() const;

 private:
  struct SideTable {
    SideTable(size_t bytes, size_t entry, size_t covers)
        : memory(bytes), entry_bytes(entry), span(covers) {}
    Mapping memory;
    size_t entry_bytes;
    size_t span;
  };

  uintptr_t AddSideTable(size_t entry_bytes, size_t span);
  template <class Search>
  uintptr_t Acquire(size_t count, Search search);
  size_t LargeReserve() const;
  void TrimLocked();

  Budget& budget_;
  size_t touched_bytes_;
  bool reserves_;
  std::atomic<size_t> large_bytes_ = 0;
  std::atomic<size_t> earlier_large_bytes_ = 0;
  Mapping memory_;
  Range range_;
  size_t pages_;
  std::deque<SideTable> side_tables_;
  size_t charge_per_page_ = kPageBytes;
  Bitmap used_;
  Bitmap resident_;
  SpinLock lock_;
  size_t resident_pages_ = 0;
  // No block is free below the first. Searches for runs go on from the second.
  size_t block_hint_ = 0;
  size_t run_hint_ = 0;
  std::atomic<uintptr_t> high_water_;
};

}  // namespace gclab
