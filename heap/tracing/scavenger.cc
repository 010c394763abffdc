#include "heap/tracing/scavenger.h"

#include <utility>

namespace gclab {
namespace {

constexpr unsigned kNotMasked = Layout::kReferenceArray | Layout::kIrregular;

[[gnu::always_inline]] inline Object* Move(Object* object, uint64_t word, Object* copy,
                                           size_t size) {
  CopyDown(copy, object, size);
  copy->set_header(word | header::kOld);
  object->set_header(AddressOf(copy));
  return copy;
}

}  // namespace

Scavenger::Survivors Scavenger::Scavenge(Thread& thread, Nursery& nursery,
                                         RememberedSet& remembered, bool copy) {
  survivors_ = {};
  copying_ = copy;
  roots_.Clear();
  thread.AddRoots(roots_);
  remembered.busy.MakeOld();
  // Everything that must stay is promoted before anything is copied.
  nursery.Resolve(roots_.words, roots_.pinned);
  for (Object* object : roots_.pinned) Pin(object);
  remembered.ForEachUnslotted([this](Object* target) { Pin(target); });
  for (Object* holder : remembered.holders) {
    if (!holder->shared()) Enqueue(holder);
  }
  remembered.busy.ForEachSlotInUnshared([this](Object** slot) {
    Visit(slot);
    DrainSlots();
  });
  Drain();
  for (const auto* slots : {&roots_.slots, &remembered.slots}) {
    constexpr size_t kLookAhead = 8;
    for (size_t index = 0; index < slots->size(); ++index) {
      if (index + kLookAhead < slots->size()) __builtin_prefetch((*slots)[index + kLookAhead]);
      Visit((*slots)[index]);
      Drain();
    }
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
  if (!IsYoung(object)) return;
  const size_t size = SizeOf(object);
  Tenure(object, size);
  survivors_.in_place_bytes += size;
  Enqueue(object);
}

Object* Scavenger::Promote(Object* object) {
  const uint64_t word = object->header();
  const size_t size = SizeOf(object, LayoutIn(word));
  if (!Stays(word, LayoutIn(word)) && size <= kMaxSmallBytes) {
    void* memory = to_.TryAllocate(size);
    if (memory == nullptr) memory = RefillAndAllocate(size);
    if (memory != nullptr) {
      survivors_.copied_bytes += size;
      return Move(object, word, static_cast<Object*>(memory), size);
    }
  }
  Tenure(object, size);
  survivors_.in_place_bytes += size;
  return object;
}

void Scavenger::Enqueue(Object* promoted) {
  const Layout& layout = LayoutOf(promoted);
  if (layout.Is(kNotMasked)) {
    unscanned_.Push(promoted);
    return;
  }
  ForEachMaskedSlot(promoted, layout.reversed_mask, [this](Object** slot) {
    if (*slot != nullptr) slots_.Push(slot);
  });
}

void Scavenger::Visit(Object** slot) {
  // A remembered slot's holder may have been shared since, and then it holds nothing young.
  Object* object = ReadSlot(slot);
  if (object == nullptr) return;
  Object* survivor = Survivor(object);
  if (survivor == nullptr) {
    survivor = Promote(object);
    Enqueue(survivor);
  }
  if (survivor != object) *slot = survivor;
}

// Depth first from each root in turn, so that what is used together is copied together.
void Scavenger::Drain() {
  DrainSlots();
  while (!unscanned_.empty()) {
    Object* object = unscanned_.Pop();
    ForEachSlot(object, LayoutOf(object), [this](Object** slot) {
      Visit(slot);
      DrainSlots();
    });
  }
}

void Scavenger::DrainSlots() {
  while (!slots_.empty() && !DrainPlainSlots()) Visit(slots_.Pop());
}

// The hot loop, with all its state in registers. It stops at a slot that needs more than it can do,
// and returns whether there was none. Each object's address comes from the one before, so the loop
// is as slow as its chain of loads; while headers repeat, it keeps the layout out of that chain.
bool Scavenger::DrainPlainSlots() {
  constexpr size_t kWriteAhead = 512;
  slots_.Reserve(2 * Layout::kMaskedWords);
  Object*** top = slots_.top;
  Object*** const bottom = slots_.bottom();
  Object*** const limit = slots_.limit(Layout::kMaskedWords);
  const LiveMap live = live_;
  uintptr_t cursor = to_.cursor;
  size_t in_place_bytes = 0;
  // Neither a header, which is odd, nor a forwarding address, which is aligned.
  constexpr uint32_t kNoHeader = 2;
  uint32_t known = kNoHeader;
  uint32_t mask = 0;
  size_t size = 0;
  bool stays = false;
  while (top != bottom && top < limit) {
    Object** slot = top[-1];
    Object* object = *slot;
    const uint64_t word = object->header();
    if (static_cast<uint32_t>(word) != known) {
      if ((word & (header::kValid | header::kOld)) != header::kValid) {
        if ((word & header::kValid) == 0) *slot = At(word);
        --top;
        continue;
      }
      const Layout& layout = LayoutIn(word);
      size = SizeOf(object, layout);
      if (layout.Is(kNotMasked) || size > kMaxSmallBytes) break;
      // A header does not tell a varray's size.
      known = layout.element_size == 0 ? static_cast<uint32_t>(word) : kNoHeader;
      mask = layout.reversed_mask;
      stays = Stays(word, layout);
    }
    Object* promoted = object;
    if (stays) {
      object->set_header(word | header::kOld);
      live.AddRange<Access::kExclusive>({AddressOf(object), AddressOf(object) + size});
      in_place_bytes += size;
    } else {
      if (cursor + size > to_.end) break;
      __builtin_prefetch(At(cursor + kWriteAhead), 1);
      promoted = *slot = Move(object, word, At(cursor), size);
      cursor += size;
    }
    --top;
    // The original is read, as a load from the copy would wait for the wider store.
    ForEachMaskedSlot(object, mask, [&](Object** field) {
      if (*field != nullptr) *top++ = WordsOf(promoted) + (field - WordsOf(object));
    });
  }
  slots_.top = top;
  survivors_.copied_bytes += cursor - to_.cursor;
  survivors_.in_place_bytes += in_place_bytes;
  to_.cursor = cursor;
  return top == bottom;
}

void* Scavenger::RefillAndAllocate(size_t size) {
  live_.AddRange<Access::kExclusive>(to_.used());
  cursor_.GiveBack(to_.unused());
  to_.Reset(region_.TakeHole(cursor_, kMovable, size));
  copying_ = !to_.unused().empty();
  return to_.TryAllocate(size);
}

void Scavenger::Retire() {
  cursor_.GiveBack(std::exchange(to_, {}).unused());
  region_.PutBack(cursor_);
}

Object* Scavenger::Survivor(Object* object) {
  const uint64_t word = object->header();
  if ((word & header::kValid) == 0) return At(word);
  return (word & header::kOld) != 0 ? object : nullptr;
}

Object* Scavenger::Keep(Object* object) { return Promote(object); }

}  // namespace gclab
