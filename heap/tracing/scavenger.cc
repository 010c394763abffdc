#include "heap/tracing/scavenger.h"

#include <utility>

namespace gclab {

Scavenger::Survivors Scavenger::Scavenge(Thread& thread, Nursery& nursery,
                                         RememberedSet& remembered, bool copy) {
  survivors_ = {};
  out_of_room_ = !copy;
  roots_.Clear();
  thread.AddRoots(roots_);
  // Everything that must stay is promoted before anything is copied.
  nursery.Resolve(roots_.words, roots_.pinned);
  for (Object* object : roots_.pinned) Pin(object);
  for (const auto& entry : remembered.unslotted) Pin(entry.first);
  if (copy) {
    Trace<true>(remembered);
  } else {
    Trace<false>(remembered);
  }
  remembered.Clear();
  if (!thread.specials().empty()) {
    Heap& heap = thread.heap();
    SpecialList old = WeakResolver(heap, *this, std::exchange(thread.specials(), {})).Resolve();
    heap.specials().Adopt(old);
  }
  live_.AddRange<Access::kExclusive>(to_.used());
  to_.Reset(to_.unused());
  return survivors_;
}

void Scavenger::Pin(Object* object) {
  if (IsYoung(object)) unscanned_.Push(Promote<false>(object, object->header(), LayoutOf(object)));
}

template <bool kCopy>
[[gnu::always_inline]] inline Object* Scavenger::Promote(Object* object, uint64_t word,
                                                         const Layout& layout) {
  const size_t size = SizeOf(object, layout);
  if (kCopy && (word & header::kPinned) == 0 && !layout.Is(Layout::kImmobile) &&
      size <= kMaxSmallBytes) {
    void* memory = to_.TryAllocate(size);
    if (memory == nullptr) [[unlikely]] memory = RefillAndAllocate(size);
    if (auto* copy = static_cast<Object*>(memory)) [[likely]] {
      CopyDown(copy, object, size);
      copy->set_header(word | header::kOld);
      object->set_header(AddressOf(copy));
      survivors_.copied_bytes += size;
      return copy;
    }
  }
  Tenure(object, size);
  survivors_.in_place_bytes += size;
  return object;
}

template <bool kCopy>
[[gnu::always_inline]] inline void Scavenger::Visit(Object** slot) {
  // A remembered slot's holder may have been shared since, and then it holds nothing young.
  Object* object = ReadSlot(slot);
  if (object == nullptr) return;
  const uint64_t word = object->header();
  if ((word & header::kOld) != 0) return;
  if (kCopy && (word & header::kValid) == 0) {
    *slot = At(word);
    return;
  }
  const Layout& layout = LayoutIn(word);
  Object* promoted = Promote<kCopy>(object, word, layout);
  if (kCopy) *slot = promoted;
  if (layout.contents != Layout::kLeaf) unscanned_.Push(promoted);
}

template <bool kCopy>
void Scavenger::Trace(RememberedSet& remembered) {
  const auto visit = [this](Object** slot) __attribute__((always_inline)) { Visit<kCopy>(slot); };
  // Depth first from each root in turn, so that what is used together is copied together.
  const auto drain = [&] {
    while (!unscanned_.empty()) {
      Object* object = unscanned_.Pop();
      ForEachSlot(object, LayoutOf(object), visit);
    }
  };
  for (Object* holder : remembered.holders) {
    if (!holder->shared()) unscanned_.Push(holder);
  }
  drain();
  for (const auto* slots : {&roots_.slots, &remembered.slots}) {
    for (Object** slot : *slots) {
      visit(slot);
      drain();
    }
  }
}

void* Scavenger::RefillAndAllocate(size_t size) {
  if (out_of_room_) return nullptr;
  live_.AddRange<Access::kExclusive>(to_.used());
  cursor_.GiveBack(to_.unused());
  to_.Reset(region_.TakeHole(cursor_, kMovable, size));
  out_of_room_ = to_.unused().empty();
  return to_.TryAllocate(size);
}

void Scavenger::Retire() {
  cursor_.GiveBack(std::exchange(to_, {}).unused());
  region_.PutBack(cursor_, kMovable);
}

Object* Scavenger::Survivor(Object* object) {
  const uint64_t word = object->header();
  if ((word & header::kValid) == 0) return At(word);
  return (word & header::kOld) != 0 ? object : nullptr;
}

Object* Scavenger::Keep(Object* object) {
  return out_of_room_ ? Promote<false>(object, object->header(), LayoutOf(object))
                      : Promote<true>(object, object->header(), LayoutOf(object));
}

}  // namespace gclab
