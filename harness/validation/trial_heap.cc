#include "harness/validation/trial_heap.h"

#include <algorithm>
#include <cstring>

#include "harness/validation/memory_search.h"
#include "heap/collector.h"
#include "heap/spaces/mapping.h"
#include "shapes/slots.h"

namespace gclab {
namespace {

class Hoarder final : public Collector {
 public:
  using Collector::Collector;

  void* Allocate(Thread& /*thread*/, const Allocation& wanted) override {
    // The gap shows a scanner that runs past its object.
    const size_t padded = wanted.size + kMinObjectBytes;
    void* memory = unused_.TryAllocate(padded);
    if (memory == nullptr)
      throw OutOfMemory("the operations allocated over " + FormatBytes(kBytes));
    return std::memset(memory, kPoisonByte, padded);
  }
  void Retire(Thread& /*thread*/) override {}
  void Collect(Thread& /*thread*/, const CollectionRequest& /*request*/) override {}
  size_t CollectStopped(StoppedWorld& /*world*/, const CollectionRequest& /*request*/) override {
    return 0;
  }
  void ForEachObject(StoppedWorld& /*world*/, absl::FunctionRef<void(Object*)> /*visit*/) override {
  }

  Range extent() const { return unused_.used(); }

 private:
  static constexpr size_t kBytes = 512 * kMiB;

  Mapping memory_{kBytes};
  BumpBuffer unused_ = {memory_.begin(), memory_.begin(), memory_.begin() + kBytes};
};

// Along what the barriers were told.
std::string PathTo(const TrialHeap& heap, Object* holder) {
  std::map<Object*, Object*> parents = {{heap.subject, nullptr}};
  std::vector<Object*> order = {heap.subject};
  for (size_t next = 0; next < order.size(); ++next) {
    const auto edges = heap.stored.find(order[next]);
    if (edges == heap.stored.end()) continue;
    for (const auto& [target, count] : edges->second) {
      if (count > 0 && parents.emplace(target, order[next]).second) order.push_back(target);
    }
  }
  if (holder == nullptr || !parents.contains(holder)) return "";
  RetentionPath path = {RetentionPath::Root::kLocal};
  for (Object* object = holder; object != nullptr; object = parents[object]) {
    path.links.push_back(
        {object, heap.recipe.foreign ? heap.recipe.name : ShapeOf(object).name, ""});
  }
  std::ranges::reverse(path.links);
  return path.Text();
}

std::vector<std::string> TextsOf(const TrialHeap& heap, Object* holder, uintptr_t address,
                                 const std::string& detail) {
  std::string place = address == 0 ? "" : PlaceIn(heap.LikelyMemoryOf(holder), address);
  if (!place.empty() && holder != heap.subject && !heap.recipe.foreign) {
    place = "a " + ShapeOf(holder).name + ", " + place;
  }
  return {place, detail, PathTo(heap, holder)};
}

}  // namespace

HeapOptions TrialHeap::OptionsFor(HeapObserver& observer) {
  const std::string name = "the validator's";
  RegisterCollector<Hoarder>(
      {.name = name, .summary = "", .capabilities = {.collects = false, .moves = true}});
  return {.collector = name, .gc_threads = 1, .verify = true, .observer = &observer};
}

std::vector<Range> TrialHeap::ExactMemoryOf(Object* holder) const {
  if (recipe.foreign) return {recipe.foreign_memory(holder)};
  return MemoryOf(mutator->heap(), holder);
}

std::vector<Range> TrialHeap::LikelyMemoryOf(Object* holder) const {
  Heap& heap = mutator->heap();
  return WithMallocBlocks(ExactMemoryOf(holder),
                          {{AddressOf(&heap), AddressOf(&heap + 1)},
                           {AddressOf(mutator), AddressOf(mutator) + sizeof(Mutator)},
                           static_cast<Hoarder&>(heap.collector()).extent()});
}

std::vector<uintptr_t> TrialHeap::WordsFor(Object* target) const {
  return recipe.foreign && objects.contains(target) ? recipe.words_for(target)
                                                    : std::vector{AddressOf(target)};
}

bool TrialHeap::Holds(const Object* item) const {
  return std::ranges::find(entries, item, &Entry::item) != entries.end();
}

bool TrialHeap::MoveEverything() {
  Heap& heap = mutator->heap();
  std::vector<Object*> rooted;
  heap.root_table().CopyTo(rooted);
  std::map<Object*, Object*> copies;
  for (Object* object : objects) {
    if (MobilityOf(LayoutOf(object)) == kImmobile || object->Has(header::kPinned) ||
        borrowed.contains(object) || std::ranges::count(rooted, object) != 0) {
      continue;
    }
    const size_t size = SizeOf(object);
    void* copy = heap.collector().Allocate(*mutator, {size, kMovable, Layout::kLeaf});
    copies[object] = static_cast<Object*>(std::memcpy(copy, object, size));
    std::memset(static_cast<void*>(WordsOf(object) + 1), kPoisonByte, size - kGranule);
    old_copies.insert(object);
  }
  const auto now = [&](Object* object) {
    const auto copy = copies.find(object);
    return copy == copies.end() ? object : copy->second;
  };
  subject = now(subject);
  for (Entry& entry : entries) entry.item = now(entry.item);
  for (std::set<Object*>* set : {&objects, &removed}) {
    for (Object* object : std::exchange(*set, {})) set->insert(now(object));
  }
  for (const auto& [holder, counts] : std::exchange(stored, {})) {
    for (const auto& [target, count] : counts) stored[now(holder)][now(target)] = count;
  }
  for (Object* object : objects) {
    ForEachSlotEvenWeak(object, LayoutOf(object), [&](Object** slot) {
      if (copies.contains(*slot)) *slot = copies[*slot];
    });
  }
  return std::ranges::any_of(entries, [&](const Entry& entry) {
    return std::ranges::any_of(copies, [&](const auto& copy) { return copy.second == entry.item; });
  });
}

void TrialHeap::Suggest(Fault fault, Object* holder, uintptr_t address,
                        const std::string& detail) const {
  lifeline.Suggest(static_cast<int>(fault), TextsOf(*this, holder, address, detail));
}

void TrialHeap::Fail(Fault fault, Object* holder, uintptr_t address,
                     const std::string& detail) const {
  lifeline.Conclude(static_cast<int>(fault), TextsOf(*this, holder, address, detail));
}

}  // namespace gclab
