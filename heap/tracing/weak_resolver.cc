#include "heap/tracing/weak_resolver.h"

#include <bit>

#include "absl/hash/hash.h"
#include "heap/claim.h"
#include "heap/collector.h"
#include "heap/heap.h"

namespace gclab {
void WeakResolver::TraceEphemerons() {
  for (uint32_t index = 0; index < specials_.size(); ++index) {
    if (AsEphemeron(specials_[index].object) != nullptr) Consider(index);
  }
  Drain();
}

uint32_t& WeakResolver::BucketOf(const Object* object) {
  // Neighbours in the heap stay neighbours here, which spares cache misses.
  const uintptr_t address = AddressOf(object);
  return buckets_[(address / kMinObjectBytes + absl::HashOf(address / kPageBytes)) &
                  (buckets_.size() - 1)];
}

void WeakResolver::Consider(uint32_t index) {
  Ephemeron* ephemeron = EphemeronAt(index);
  if (ephemeron->key == nullptr || ephemeron->value == nullptr) return;
  Object* needed = liveness_.Survivor(ephemeron) == nullptr ? ephemeron : ephemeron->key;
  if (liveness_.Survivor(needed) != nullptr) {
    Reach(&ephemeron->value);
    return;
  }
  if (buckets_.empty()) {
    buckets_.assign(std::bit_ceil(specials_.size()), kNone);
    next_waiting_.resize(specials_.size());
  }
  next_waiting_[index] = std::exchange(BucketOf(needed), index);
}

void WeakResolver::WakeWaitersFor(const Object* object) {
  if (buckets_.empty()) return;
  for (uint32_t* link = &BucketOf(object); *link != kNone;) {
    const Ephemeron* waiter = EphemeronAt(*link);
    if (waiter == object || waiter->key == object) {
      woken_.push_back(std::exchange(*link, next_waiting_[*link]));
    } else {
      link = &next_waiting_[*link];
    }
  }
}

void WeakResolver::Reach(Object** slot) {
  Object* object = ReadSlot(slot);
  if (object == nullptr) return;
  Object* survivor = liveness_.Survivor(object);
  if (survivor == nullptr) {
    survivor = liveness_.Keep(object);
    unscanned_.push_back(survivor);
    WakeWaitersFor(object);
  }
  if (survivor != object) *slot = survivor;
}

void WeakResolver::Step() {
  if (unscanned_.empty()) {
    const uint32_t index = woken_.back();
    woken_.pop_back();
    Consider(index);
    return;
  }
  Object* object = unscanned_.back();
  unscanned_.pop_back();
  const auto reach = [this](Object** slot) { Reach(slot); };
  if (heap_.collector().marking_concurrently()) {
    ForEachSlotClaimed(object, reach);
  } else {
    ForEachSlot(object, LayoutOf(object), reach);
  }
}

void WeakResolver::Drain() {
  while (!unscanned_.empty() || !woken_.empty()) Step();
}

bool WeakResolver::DrainBriefly(size_t steps) {
  for (size_t taken = 0; !unscanned_.empty() || !woken_.empty(); Step()) {
    Object* next = unscanned_.empty() ? nullptr : unscanned_.back();
    if (next != nullptr && LayoutOf(next).Is(Layout::kIrregular)) return false;
    const bool array = next != nullptr && LayoutOf(next).Is(Layout::kReferenceArray);
    taken += 1 + (array ? static_cast<VarrayBase*>(next)->size() : 0);
    if (taken > steps) return false;
  }
  return true;
}

void WeakResolver::ClearDeadKeys() {
  for (const Special& special : specials_) {
    Ephemeron* ephemeron = AsEphemeron(special.object);
    if (ephemeron == nullptr) continue;
    Object* key = ephemeron->key == nullptr ? nullptr : liveness_.Survivor(ephemeron->key);
    if (key != ephemeron->key) WriteSlot(&ephemeron->key, key);
    if (key == nullptr) WriteSlot(&ephemeron->value, nullptr);
  }
}

SpecialList WeakResolver::Conclude() {
  ClearDeadKeys();
  // All are chosen before any is kept, or one in a cycle would keep the next from its turn.
  SpecialList finalisable;
  for (const Special& special : specials_) {
    if (liveness_.Survivor(special.object) == nullptr && Finalisers::Outstanding(special.object)) {
      finalisable.push_back(special);
    }
  }
  for (Special& special : finalisable) Reach(&special.object);
  Drain();
  std::erase_if(specials_, [&](const Special& special) {
    Object* object = special.object;
    if (liveness_.Survivor(object) == nullptr) {
      Destroy(object);
      return true;
    }
    const Ephemeron* ephemeron = AsEphemeron(object);
    return ephemeron != nullptr && ephemeron->key == nullptr;
  });
  heap_.finalisers().Queue(finalisable);
  return std::move(specials_);
}

}  // namespace gclab
