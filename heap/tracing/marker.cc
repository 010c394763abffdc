#include "heap/tracing/marker.h"

#include <algorithm>
#include <array>
#include <limits>

#include "heap/claim.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

constexpr size_t kBatchSteps = 1024;
constexpr size_t kGroupSize = 16;
constexpr size_t kSliceSlots = 256;
constexpr size_t kGroupRoom = kGroupSize * Layout::kMaskedWords;
// Waking a worker costs about as much as this many steps.
constexpr size_t kWorthSharing = 4096;
constexpr size_t kMaxPacket = 4096;

template <Marker::Mode kMode>
constexpr Access kAccessIn = kMode == Marker::kAlone ? Access::kExclusive : Access::kShared;
template <Marker::Mode kMode>
constexpr bool kClaims = kMode == Marker::kBesideMutators || kMode == Marker::kAssisting;

}  // namespace

void Marker::Load(const MarkPacket& packet) {
  stack_.Reserve(packet.objects.size());
  stack_.top = std::ranges::copy(packet.objects, stack_.top).out;
  slices_.insert(slices_.end(), packet.slices.begin(), packet.slices.end());
}

template <Marker::Mode kMode>
bool Marker::Mark(size_t steps) {
  for (size_t taken = 0; taken < steps; taken += kBatchSteps) {
    if (stack_.empty()) {
      if (slices_.empty()) return true;
      PushSlice();
    }
    MarkBatch<kMode>();
    if (kMode != kAlone && pool_.starved()) ShareHalf();
  }
  return stack_.empty() && slices_.empty();
}

template <Marker::Mode kMode>
void Marker::MarkBatch() {
  // One group is prefetched while the one before is marked. Whole groups, since popping straight
  // after each push would make every load wait for a store.
  std::array<std::array<Object*, kGroupSize>, 2> groups;
  std::span<Object*> ready;
  for (size_t steps = 0, turn = 0; steps < kBatchSteps || !ready.empty(); ++turn) {
    const size_t count = steps < kBatchSteps ? std::min(stack_.size(), kGroupSize) : 0;
    if (count == 0 && ready.empty()) return;
    const std::span<Object*> fetching(groups[turn % 2].data(), count);
    Object** top = stack_.top;
    for (Object*& next : fetching) {
      next = *--top;
      __builtin_prefetch(next);
      marks_.Prefetch(next);
    }
    stack_.top = top;
    steps += count;
    MarkGroup<kMode>(std::exchange(ready, fetching));
  }
}

template <Marker::Mode kMode>
[[gnu::always_inline]] inline void Marker::MarkGroup(std::span<Object*> group) {
  constexpr unsigned kUnusual =
      Layout::kReferenceArray | Layout::kIrregular | (kClaims<kMode> ? Layout::kGuarded : 0);
  const LiveMap marks = marks_;
  stack_.Reserve(kGroupRoom);
  Object** top = stack_.top;
  size_t bytes = 0;
  for (Object* object : group) {
    if (marks.Has(object)) continue;
    const Layout& layout = LayoutOf(object);
    if (layout.Is(kUnusual)) [[unlikely]] {
      stack_.top = top;
      MarkUnusual<kMode>(object);
      stack_.Reserve(kGroupRoom);
      top = stack_.top;
      continue;
    }
    const size_t size = SizeOf(object, layout);
    const uint32_t mask = layout.reversed_mask;
    bytes += size;
    marks.Add<kAccessIn<kMode>>(object, size);
    ForEachMaskedSlot(object, mask, [&top](Object** slot) {
      Object* target = ReadSlot(slot);
      // No branch, since a group mixes objects so that none could be predicted.
      *top = target;
      top += target != nullptr ? 1 : 0;
    });
  }
  stack_.top = top;
  marked_bytes_ += bytes;
}

template <Marker::Mode kMode>
void Marker::MarkUnusual(Object* object) {
  const Layout& layout = LayoutOf(object);
  if (kMode == kAssisting && layout.Is(Layout::kIrregular)) {
    left_for_collector_.objects.push_back(object);
    return;
  }
  const size_t size = SizeOf(object, layout);
  marked_bytes_ += size;
  marks_.Add<kAccessIn<kMode>>(object, size);
  const auto push = [this](Object** slot) {
    if (Object* target = ReadSlot(slot)) stack_.Push(target);
  };
  if (layout.Is(Layout::kReferenceArray) && ElementSlots(object, layout).size() > kSliceSlots) {
    ForEachMaskedSlot(object, layout.reversed_mask, push);
    slices_.push_back(ElementSlots(object, layout));
  } else if constexpr (kClaims<kMode>) {
    ForEachSlotClaimed(object, push);
  } else {
    ForEachSlot(object, layout, push);
  }
}

void Marker::PushSlice() {
  std::span<Object*>& rest = slices_.back();
  const size_t count = std::min(rest.size(), kSliceSlots);
  for (size_t index = count; index-- > 0;) {
    if (Object* target = ReadSlot(&rest[index])) stack_.Push(target);
  }
  rest = rest.subspan(count);
  if (rest.empty()) slices_.pop_back();
}

void Marker::ShareHalf() {
  if (!slices_.empty()) {
    std::span<Object*>& oldest = slices_.front();
    const size_t kept = oldest.size() > kSliceSlots ? oldest.size() / 2 : 0;
    pool_.Add({.slices = {oldest.subspan(kept)}});
    oldest = oldest.first(kept);
    if (kept == 0) slices_.erase(slices_.begin());
  } else if (stack_.size() > kMaxPacket) {
    // From the top, since closing a gap at the bottom of a long stack would be slow.
    stack_.top -= kMaxPacket / 2;
    pool_.Add({.objects = {stack_.top, stack_.top + kMaxPacket / 2}});
  } else if (stack_.size() > 1) {
    pool_.Add({.objects = stack_.TakeBottom(stack_.size() / 2)});
  }
}

void Marker::Unload() {
  pool_.Add({stack_.TakeBottom(stack_.size()), std::exchange(slices_, {})});
  pool_.Add(std::exchange(left_for_collector_, {}), /*reserved=*/true);
}

template bool Marker::Mark<Marker::kAlone>(size_t);
template bool Marker::Mark<Marker::kInParallel>(size_t);
template bool Marker::Mark<Marker::kBesideMutators>(size_t);
template bool Marker::Mark<Marker::kAssisting>(size_t);

MarkPacket PacketOf(const RootSet& roots) {
  MarkPacket packet = {.objects = roots.pinned};
  for (Object** slot : roots.slots) {
    if (*slot != nullptr) packet.objects.push_back(*slot);
  }
  return packet;
}

void MarkInParallel(const LiveMap& marks, const MarkPacket& roots, Workers& workers) {
  constexpr size_t kAll = std::numeric_limits<size_t>::max() / 2;
  MarkPool pool;
  Marker first(marks, pool);
  first.Load(roots);
  // A list has no work to share, however long it is, and atomic marks would only slow it.
  do {
    if (first.Mark<Marker::kAlone>(workers.count() == 1 ? kAll : kWorthSharing)) return;
  } while (!first.has_work_to_share());
  first.Unload();
  workers.Run([&] {
    Marker marker(marks, pool);
    for (int turn = 0; !pool.finished();) {
      if (const auto packet = pool.Take()) {
        marker.Load(*packet);
        marker.Mark<Marker::kInParallel>(kAll);
        pool.Done();
        turn = 0;
      } else {
        SpinLock::Backoff(turn);
      }
    }
  });
}

}  // namespace gclab
