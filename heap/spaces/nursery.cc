#include "heap/spaces/nursery.h"

#include <algorithm>

#include "heap/sanitizers.h"

namespace gclab {
namespace {

// Past either of these, allocating around a block's survivors costs more than a cold block.
constexpr size_t kMaxKeptLiveBytes = kBlockBytes / 4;
constexpr size_t kMaxKeptHoles = 16;

}  // namespace

Range Nursery::TakeHole(Mobility mobility, size_t size) {
  Lane& lane = lanes_[mobility];
  while (true) {
    if (const Range hole = lane.cursor.Next(live_, size); !hole.empty()) return hole;
    if (lane.entered == lane.blocks.size()) {
      // Immobile survivors keep their blocks, so fresh ones would soon all have a few.
      uintptr_t block = mobility == kImmobile ? region_.TakeUsedBlock(mobility, kMaxSmallBytes) : 0;
      if (block == 0) block = region_.TakeFreshBlock(mobility);
      if (block == 0) block = region_.TakeUsedBlock(mobility, std::max(size, kMaxSmallBytes / 8));
      if (block == 0) block = region_.TakeLastResort(mobility, size);
      if (block == 0) return {};
      lane.blocks.push_back(block);
    }
    lane.cursor = HoleCursor(lane.blocks[lane.entered++]);
    // A block counts for something however little fits in it, which bounds how many are taken.
    consumed_ += kBlockBytes / 16;
  }
}

void Nursery::Record(const BumpBuffer& buffer) {
  if (buffer.used().empty()) return;
  AddRow(buffer.used());
  consumed_ += (buffer.end - buffer.begin) / 16 * 15;
}

void Nursery::AddRow(Range row) {
  span_ =
      used_.empty() ? row : Range{std::min(span_.begin, row.begin), std::max(span_.end, row.end)};
  used_.push_back(row);
  allocated_ += row.size();
}

void* Nursery::AllocateLarge(size_t size) {
  void* memory = large_.Allocate(size);
  if (memory == nullptr) return nullptr;
  large_objects_.push_back(static_cast<Object*>(memory));
  AddRow({AddressOf(memory), AddressOf(memory) + size});
  consumed_ += size;
  return memory;
}

void Nursery::Resolve(std::vector<uintptr_t>& words, std::vector<Object*>& found) {
  std::erase_if(words, [&](uintptr_t word) { return word < span_.begin || word > span_.end; });
  if (words.empty()) return;
  std::ranges::sort(words);
  for (const Range range : used_) {
    auto word = std::ranges::lower_bound(words, range.begin);
    // Each walk goes on from the last, so a row is walked once at most.
    for (uintptr_t from = range.begin; word != words.end() && *word <= range.end; ++word) {
      if (*word > from) {
        Object* before = ObjectContaining(from, *word - 1);
        from = AddressOf(before);
        const bool inside = *word < from + SizeOf(before);
        if (inside || LayoutOf(before).Is(Layout::kEndsInArray)) found.push_back(before);
        if (inside) continue;
      }
      if (*word < range.end) found.push_back(At(*word));
    }
  }
}

void Nursery::PromoteAll() {
  for (const Range row : used_) {
    size_t last_size = 0;
    ForEachObjectIn(row.begin, row.end, [&](Object* object, size_t size) {
      // One that is old already may be shared, and then its header is not ours alone.
      if (!object->Has(header::kOld)) object->set_header(object->header() | header::kOld);
      last_size = size;
    });
    if (last_size <= kMaxSmallBytes) live_.AddRange<Access::kExclusive>(row);
  }
}

void Nursery::Reset(size_t keep_bytes) {
  for (Object* object : large_objects_) {
    if (!object->Has(header::kOld)) large_.Free(object);
  }
  // Each lane keeps a share like the one that it has just used.
  const size_t entered = std::max<size_t>(lanes_[0].entered + lanes_[1].entered, 1);
  for (const Mobility mobility : kMobilities) {
    ResetLane(mobility, keep_bytes / entered * lanes_[mobility].entered);
  }
  large_objects_.clear();
  used_.clear();
  consumed_ = 0;
  allocated_ = 0;
}

void Nursery::ResetLane(Mobility mobility, size_t keep_bytes) {
  Lane& lane = lanes_[mobility];
  const size_t most = keep_bytes == 0 ? 0 : keep_bytes / kBlockBytes + 2;
  size_t kept = 0;
  for (const uintptr_t block : lane.blocks) {
    const LiveMap::Occupancy found = live_.Survey(BlockOf(block));
    if (kAddressSanitizer) region_.PoisonHoles(block);
    if (kept < most && found.live_bytes <= kMaxKeptLiveBytes && found.holes <= kMaxKeptHoles) {
      lane.blocks[kept++] = block;
    } else if (found.live_bytes == 0) {
      region_.ReleaseBlock(block);
    } else {
      HoleCursor whole(block);
      region_.PutBack(whole);
    }
  }
  lane.blocks.resize(kept);
  lane.entered = 0;
  lane.cursor = {};
}

}  // namespace gclab
