#include "heap/owned_memory.h"

#include <cstdlib>
#include <cstring>

#include "heap/heap.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// With malloc's own header and rounding.
size_t Footprint(size_t bytes) { return RoundUp(bytes + kGranule, 2 * kGranule); }

}  // namespace

OwnedMemory& OwnedMemoryOf(Thread& thread) { return thread.heap().owned_memory(); }

void OwnedMemory::Charge(size_t bytes) {
  heap_.budget().ChargeOwned(bytes);
  if (!heap_.budget().overdrawn()) return;
  if (Thread* thread = heap_.CurrentThread()) thread->RequestCollection();
}

void OwnedMemory::Refund(size_t bytes) noexcept { heap_.budget().RefundOwned(bytes); }

void* OwnedMemory::Allocate(const Object* owner, size_t bytes) {
  heap_.budget().CheckPossible(bytes);
  Charge(Footprint(bytes));
  void* block = std::malloc(bytes);
  if (block == nullptr) {
    Refund(Footprint(bytes));
    throw OutOfMemory("the system refused " + FormatBytes(bytes));
  }
  if (heap_.options().verify) {
    std::memset(block, kPoisonByte, bytes);
    const std::lock_guard lock(mutex_);
    blocks_[{owner, AddressOf(block)}] = bytes;
  }
  return block;
}

void OwnedMemory::Free(const Object* owner, void* block, size_t bytes) noexcept {
  if (heap_.options().verify) {
    const std::lock_guard lock(mutex_);
    blocks_.erase({owner, AddressOf(block)});
  }
  Refund(Footprint(bytes));
  std::free(block);
}

std::vector<Range> OwnedMemory::BlocksOf(const Object* owner) {
  const std::lock_guard lock(mutex_);
  std::vector<Range> blocks;
  for (auto at = blocks_.lower_bound({owner, 0}); at != blocks_.end() && at->first.first == owner;
       ++at) {
    blocks.push_back({at->first.second, at->first.second + at->second});
  }
  return blocks;
}

}  // namespace gclab
