#include "heap/spaces/cell_space.h"

#include <algorithm>
#include <mutex>

namespace gclab {

CellSpace::CellSpace(PageArena& arena, const LiveMap& marks)
    : arena_(arena), marks_(marks), blocks_(arena.NewSideTable<Block>(kBlockBytes)) {
  for (size_t size = kMinObjectBytes; size <= kMaxSmallBytes; size += kGranule) {
    if (cell_bytes_.empty() || size > cell_bytes_.back()) {
      // A large cell is stretched to waste no more of the block than it must.
      const size_t cells = kBlockBytes / std::min(size + size / 8, kMaxSmallBytes);
      const size_t stretched = kBlockBytes / cells / kGranule * kGranule;
      cell_bytes_.push_back(static_cast<uint16_t>(size <= kMaxListedBytes ? size : stretched));
    }
    class_by_granules_[size / kGranule] = static_cast<uint8_t>(cell_bytes_.size() - 1);
  }
}

void CellSpace::Refill(FreeList& list, size_t size_class) {
  while (list.head == nullptr) {
    uintptr_t block = TakeUnswept(size_class);
    if (block == 0) {
      block = arena_.AcquireBlock();
      if (block == 0) return;
      InfoOf(block).cell_bytes = cell_bytes_[size_class];
    }
    list.head = Sweep(block);
  }
}

uintptr_t CellSpace::TakeUnswept(size_t size_class) {
  const std::lock_guard lock(lock_);
  std::vector<uintptr_t>& blocks = unswept_[size_class];
  if (blocks.empty()) return 0;
  const uintptr_t block = blocks.back();
  blocks.pop_back();
  return block;
}

void* CellSpace::Sweep(uintptr_t block) {
  Block& info = InfoOf(block);
  info.swept = true;
  const size_t size = info.cell_bytes;
  const uintptr_t end = block + kBlockBytes / size * size;
  void* head = nullptr;
  void** link = &head;
  // Whole runs of dead cells at a time, in address order.
  for (uintptr_t cell = block; cell < end;) {
    const Range dead = marks_.NextRun<false>({cell, end});
    // An object may be shorter than its cell, so a run may begin inside one.
    cell = dead.begin == cell ? cell : block + RoundUp(dead.begin - block, size);
    for (; cell < dead.end; cell += size) {
      *link = At(cell);
      link = At<void*>(cell);
      Poison(cell + kGranule, size - kGranule);
    }
  }
  *link = nullptr;
  return head;
}

size_t CellSpace::BeginSweep() {
  for (auto& blocks : unswept_) blocks.clear();
  size_t live_bytes = 0;
  const Range extent = arena_.extent();
  // From the top, so that the lowest blocks are used first.
  for (uintptr_t block = extent.end; block > extent.begin;) {
    block -= kBlockBytes;
    Block& info = InfoOf(block);
    if (info.cell_bytes == 0) continue;
    const size_t live = marks_.Survey(BlockOf(block)).live_bytes;
    live_bytes += live;
    info.swept = live + info.cell_bytes > kBlockBytes;
    if (live == 0) {
      info = {};
      arena_.Release(BlockOf(block));
    } else if (!info.swept) {
      unswept_[ClassOf(info.cell_bytes)].push_back(block);
    }
  }
  return live_bytes;
}

void CellSpace::FinishSweep() {
  for (auto& blocks : unswept_) {
    for (const uintptr_t block : blocks) Sweep(block);
    blocks.clear();
  }
}

Object* CellSpace::Resolve(uintptr_t address) const {
  const Block info = InfoOf(address);
  if (info.cell_bytes == 0) return nullptr;
  const Range block = BlockOf(address);
  const uintptr_t cell = address - (address - block.begin) % info.cell_bytes;
  return cell + info.cell_bytes <= block.end && Occupied(cell, info) ? At(cell) : nullptr;
}

}  // namespace gclab
