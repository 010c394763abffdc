#include "heap/spaces/compactor.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>

#include "heap/sanitizers.h"

namespace gclab {

// Decides where the units of one stretch of blocks go. None goes higher than it is, as its own
// place is always free for it.
class Compactor::Planner {
 public:
  Planner(const Compactor& compactor, std::span<const uintptr_t> blocks)
      : live_(compactor.live_), destinations_(compactor.destinations_), blocks_(blocks) {}

  std::span<const uintptr_t> blocks() const { return blocks_; }
  // Where the objects will be.
  const std::vector<Range>& occupied() const { return occupied_; }

  void Plan() {
    room_ = BlockOf(blocks_[0]);
    for (const uintptr_t block : blocks_) {
      Unit unit;
      live_.ForEachObject(BlockOf(block), [&](Object* object, size_t size) {
        const uintptr_t address = AddressOf(object);
        if ((address ^ unit.span.begin) >= LiveMap::kChunkBytes) {
          Place(unit);
          unit = {.span = {address, address}};
        }
        unit.span.end = address + size;
        unit.bytes += size;
        unit.headers |= object->header();
      });
      Place(unit);
    }
  }

 private:
  struct Unit {
    Range span;
    size_t bytes = 0;
    uint64_t headers = 0;
  };

  void Place(const Unit& unit) {
    if (unit.bytes == 0) return;
    uintptr_t& entry = destinations_[live_.Chunk(unit.span.begin)];
    if (entry == kPinnedChunk || (unit.headers & header::kPinned) != 0) {
      obstacles_.push_back(unit.span);
      for (Range run = live_.NextRun<true>(unit.span); !run.empty();
           run = live_.NextRun<true>({run.end, unit.span.end})) {
        Occupy(run);
      }
      return;
    }
    const uintptr_t destination = FindRoom(unit.bytes);
    entry = destination - live_.LiveBytesBefore(unit.span.begin);
    Occupy({destination, destination + unit.bytes});
  }

  uintptr_t FindRoom(size_t bytes) {
    while (true) {
      const bool blocked = !obstacles_.empty() && obstacles_.front().begin < room_.end;
      if (room_.begin + bytes <= (blocked ? obstacles_.front().begin : room_.end)) {
        room_.begin += bytes;
        return room_.begin - bytes;
      }
      if (blocked) {
        room_.begin = obstacles_.front().end;
        obstacles_.pop_front();
      } else {
        room_ = BlockOf(blocks_[++filling_]);
      }
    }
  }

  void Occupy(Range range) {
    if (!occupied_.empty() && occupied_.back().end == range.begin) {
      occupied_.back().end = range.end;
    } else {
      occupied_.push_back(range);
    }
  }

  LiveMap live_;
  uintptr_t* destinations_;
  std::span<const uintptr_t> blocks_;
  size_t filling_ = 0;
  Range room_;
  std::deque<Range> obstacles_;
  std::vector<Range> occupied_;
};

size_t Compactor::Relocate(uintptr_t block) const {
  size_t moved = 0;
  live_.ForEachObject(BlockOf(block), [&](Object* object, size_t size) {
    ForEachSlotEvenWeak(object, LayoutOf(object), [this](Object** slot) {
      if (*slot == nullptr) return;
      if (Object* target = Forward(*slot); target != *slot) *slot = target;
    });
    Object* destination = Forward(object);
    if (destination == object) return;
    CopyDown(destination, object, size);
    moved += size;
  });
  return moved;
}

size_t Compactor::Compact(const RegionSpace& space, const RootSet& roots, bool thorough) {
  const size_t full_enough = kBlockBytes - kBlockBytes / (thorough ? 256 : 16);
  std::vector<uintptr_t> sliding = space.MovableBlocks();
  std::erase_if(sliding, [&](uintptr_t block) {
    const size_t live_bytes = live_.Survey(BlockOf(block)).live_bytes;
    return live_bytes == 0 || live_bytes >= full_enough;
  });
  if (sliding.empty()) return 0;
  for (Object* object : roots.pinned) destinations_[live_.Chunk(AddressOf(object))] = kPinnedChunk;

  // Each stretch leaves one block partly filled, so they are long.
  constexpr size_t kLeastStretch = 128;
  const size_t stretch = std::max(kLeastStretch, sliding.size() / (8 * size_t{workers_.count()}));
  std::vector<Planner> planners;
  for (size_t first = 0; first < sliding.size(); first += stretch) {
    planners.emplace_back(
        *this, std::span(sliding).subspan(first, std::min(stretch, sliding.size() - first)));
  }
  workers_.ForEach(planners.size(), [&](size_t index) { planners[index].Plan(); });

  for (Object** slot : roots.slots) {
    if (*slot != nullptr) *slot = Forward(*slot);
  }
  const Range extent = arena_.extent();
  constexpr size_t kStripeBytes = kLeastStretch * kBlockBytes;
  const size_t stripes = RoundUp(extent.size(), kStripeBytes) / kStripeBytes;
  std::atomic<size_t> moved = 0;
  workers_.ForEach(planners.size() + stripes, [&](size_t index) {
    if (index < planners.size()) {
      for (const uintptr_t block : planners[index].blocks()) {
        Unpoison(block, kBlockBytes);
        moved += Relocate(block);
      }
      return;
    }
    const uintptr_t first = extent.begin + (index - planners.size()) * kStripeBytes;
    for (uintptr_t block = first; block < std::min(first + kStripeBytes, extent.end);
         block += kBlockBytes) {
      if (!std::ranges::binary_search(sliding, block)) Relocate(block);
    }
  });

  workers_.ForEach(planners.size(), [&](size_t index) {
    for (const uintptr_t block : planners[index].blocks()) {
      live_.Wipe(BlockOf(block));
      std::fill_n(destinations_ + live_.Chunk(block), kBlockBytes / LiveMap::kChunkBytes,
                  kUnplanned);
    }
    for (const Range range : planners[index].occupied()) live_.AddRange<Access::kExclusive>(range);
  });
  for (Object* object : roots.pinned) destinations_[live_.Chunk(AddressOf(object))] = kUnplanned;
  return moved;
}

}  // namespace gclab
