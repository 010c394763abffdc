#include "heap/spaces/region_space.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "heap/sanitizers.h"

namespace gclab {
namespace {

constexpr size_t kSweepBatchBytes = 32 * kBlockBytes;
constexpr size_t kRoomyHole = 512;
constexpr size_t kDependableHole = 64;

}  // namespace

Range HoleCursor::Next(const LiveMap& live, size_t size) {
  while (!rest_.empty()) {
    const Range hole = live.NextRun<false>(rest_);
    rest_.begin = hole.end;
    if (hole.size() >= size) {
      Unpoison(hole.begin, hole.size());
      return hole;
    }
    largest_skipped_ = std::max(largest_skipped_, hole.size());
    if (hole.size() >= kDependableHole) dependable_bytes_ += hole.size();
  }
  return {};
}

Range RegionSpace::TakeHole(HoleCursor& cursor, Mobility mobility, size_t size) {
  while (true) {
    if (const Range hole = cursor.Next(live_, size); !hole.empty()) return hole;
    PutBack(cursor);
    uintptr_t block = TakeUsedBlock(mobility, std::max(size, kRoomyHole));
    if (block == 0) block = TakeFreshBlock(mobility);
    if (block == 0) block = TakeLastResort(mobility, size);
    if (block != 0) {
      cursor = HoleCursor(block);
    } else if (!SweepSome()) {
      return {};
    }
  }
}

void RegionSpace::PutBack(HoleCursor& cursor) {
  cursor.Finish(live_);
  if (cursor.largest_skipped() >= kMinObjectBytes) {
    const std::lock_guard lock(lock_);
    const Mobility mobility =
        TagOf(cursor.block()).load().use == kHoldsMovable ? kMovable : kImmobile;
    File({cursor.block(), cursor.dependable_bytes()}, mobility, cursor.largest_skipped());
  }
  cursor = {};
}

void RegionSpace::PoisonHoles(uintptr_t block) const {
  HoleCursor cursor(block);
  for (Range hole; !(hole = cursor.Next(live_, 1)).empty();) Poison(hole.begin, hole.size());
}

void RegionSpace::File(Filed filed, Mobility mobility, size_t largest_hole) {
  by_largest_hole_[mobility][std::min(largest_hole, kMaxSmallBytes)].push_back(filed);
  filed_bytes_ += filed.free_bytes;
}

uintptr_t RegionSpace::TakeFreshBlock(Mobility mobility) {
  const uintptr_t block = arena_.AcquireBlock();
  if (block != 0) TagOf(block) = Tag{mobility == kMovable ? kHoldsMovable : kHoldsImmobile, sweep_};
  return block;
}

uintptr_t RegionSpace::TakeUsedBlock(Mobility mobility, size_t size) {
  const std::lock_guard lock(lock_);
  auto& bins = by_largest_hole_[mobility];
  const auto bin = bins.lower_bound(size);
  if (bin == bins.end()) return 0;
  const Filed filed = bin->second.back();
  bin->second.pop_back();
  if (bin->second.empty()) bins.erase(bin);
  filed_bytes_ -= filed.free_bytes;
  return filed.block;
}

uintptr_t RegionSpace::TakeLastResort(Mobility mobility, size_t size) {
  const uintptr_t block = TakeUsedBlock(mobility, size);
  return block == 0 && mobility == kMovable ? TakeUsedBlock(kImmobile, size) : block;
}

void RegionSpace::ReleaseBlock(uintptr_t block) {
  TagOf(block) = Tag{kUnused, 0};
  arena_.Release(BlockOf(block));
}

void RegionSpace::BeginSweep() {
  forgotten_ = std::exchange(by_largest_hole_, {});
  filed_bytes_ = 0;
  totals_ = {};
  ++sweep_;
  sweep_next_ = arena_.extent().begin;
  sweep_end_ = arena_.extent().end;
}

bool RegionSpace::SweepSome() {
  if (sweep_next_ >= sweep_end_) return false;
  ++sweepers_;
  const absl::Cleanup done = [&] { --sweepers_; };
  const uintptr_t first = sweep_next_.fetch_add(kSweepBatchBytes);
  absl::InlinedVector<std::pair<Filed, Mobility>, kSweepBatchBytes / kBlockBytes> partial;
  Totals found;
  for (uintptr_t block = first; block < std::min(first + kSweepBatchBytes, sweep_end_);
       block += kBlockBytes) {
    const Tag tag = TagOf(block);
    if (tag.use == kUnused || tag.sweep == sweep_) continue;
    const LiveMap::Occupancy occupancy = live_.Survey(BlockOf(block));
    if (occupancy.live_bytes == 0) {
      ReleaseBlock(block);
      continue;
    }
    TagOf(block) = Tag{tag.use, sweep_};
    if (kAddressSanitizer) PoisonHoles(block);
    const size_t free_bytes = kBlockBytes - occupancy.live_bytes;
    found.live_bytes += occupancy.live_bytes;
    found.hole_bytes += free_bytes;
    found.holes += occupancy.holes;
    if (free_bytes >= kMinObjectBytes) {
      partial.push_back({{block, free_bytes}, tag.use == kHoldsMovable ? kMovable : kImmobile});
    }
  }
  const std::lock_guard lock(lock_);
  // The free bytes bound the largest hole. Few bins keep the filing cheap.
  for (const auto& [filed, mobility] : partial) {
    File(filed, mobility, std::bit_ceil(filed.free_bytes));
  }
  totals_.live_bytes += found.live_bytes;
  totals_.hole_bytes += found.hole_bytes;
  totals_.holes += found.holes;
  return true;
}

RegionSpace::Totals RegionSpace::FinishSweep() {
  forgotten_ = {};
  while (SweepSome()) {
  }
  for (int turn = 0; sweepers_ != 0;) SpinLock::Backoff(turn);
  const std::lock_guard lock(lock_);
  return totals_;
}

std::vector<uintptr_t> RegionSpace::MovableBlocks() const {
  std::vector<uintptr_t> blocks;
  const Range extent = arena_.extent();
  for (uintptr_t block = extent.begin; block < extent.end; block += kBlockBytes) {
    if (TagOf(block).load().use == kHoldsMovable) blocks.push_back(block);
  }
  return blocks;
}

}  // namespace gclab
