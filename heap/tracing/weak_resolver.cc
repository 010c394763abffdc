#include "heap/tracing/weak_resolver.h"

#include "heap/claim.h"
#include "heap/collector.h"
#include "heap/heap.h"

namespace gclab {
namespace {

Ephemeron* AsEphemeron(Object* object) {
  return LayoutOf(object).Is(Layout::kEphemeron) ? static_cast<Ephemeron*>(object) : nullptr;
}

}  // namespace

void WeakResolver::TraceEphemerons() {
  for (const Special& special : specials_) {
    if (Ephemeron* ephemeron = AsEphemeron(special.object)) Consider(ephemeron);
  }
  Drain();
}

void WeakResolver::Consider(Ephemeron* ephemeron) {
  if (ephemeron->key == nullptr || ephemeron->value == nullptr) return;
  if (liveness_.Survivor(ephemeron) == nullptr) {
    waiting_[ephemeron].push_back(ephemeron);
  } else if (liveness_.Survivor(ephemeron->key) == nullptr) {
    waiting_[ephemeron->key].push_back(ephemeron);
  } else {
    Reach(&ephemeron->value);
  }
}

void WeakResolver::Reach(Object** slot) {
  Object* object = ReadSlot(slot);
  if (object == nullptr) return;
  Object* survivor = liveness_.Survivor(object);
  if (survivor == nullptr) {
    survivor = liveness_.Keep(object);
    unscanned_.push_back(survivor);
    if (const auto waiters = waiting_.find(object); waiters != waiting_.end()) {
      woken_.insert(woken_.end(), waiters->second.begin(), waiters->second.end());
      waiting_.erase(waiters);
    }
  }
  if (survivor != object) *slot = survivor;
}

void WeakResolver::Step() {
  if (unscanned_.empty()) {
    Ephemeron* ephemeron = woken_.back();
    woken_.pop_back();
    Consider(ephemeron);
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
