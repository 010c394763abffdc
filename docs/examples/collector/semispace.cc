// A copying collector for any number of threads. Threads allocate in blocks until half the budget
// is gone. A collection then copies what is alive to fresh blocks, and frees the old ones whole.
// What may not move is marked where it is, and keeps its block.

#include <vector>

#include "heap/region_collector.h"
#include "heap/tracing/weak_resolver.h"

namespace {

using namespace gclab;

class Semispace final : public RegionCollector, private Liveness {
 public:
  using RegionCollector::RegionCollector;

  // Called when a thread's buffer is used up. Null asks for a collection.
  void* Allocate(Thread& thread, const Allocation& wanted) override {
    const Budget& budget = heap().budget();
    const bool half_full = budget.used() > budget.limit() / 2;
    // A heap that is half full of live objects goes on, and will copy only what it has room for.
    if (half_full && budget.used() > used_after_collection_ + budget.limit() / 8) return nullptr;
    return RegionCollector::Allocate(thread, wanted);
  }

  // Called with every thread stopped. The live map is wiped, and then holds what survives.
  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    world.BeginPhase("copy");
    const RootSet roots = world.Roots();
    live_.Wipe(arena_.extent());
    for (Object* object : roots.pinned) {
      if (!live_.Has(object)) unscanned_.push_back(MarkInPlace(object));
    }
    for (Object** slot : roots.slots) Forward(slot);
    while (!unscanned_.empty()) {
      Object* object = unscanned_.back();
      unscanned_.pop_back();
      ForEachSlot(object, LayoutOf(object), [&](Object** slot) { Forward(slot); });
    }

    // Ephemerons, finalisers and destructors are shared code, which calls Survivor and Keep.
    world.BeginPhase("weak");
    SpecialList remaining = WeakResolver(heap(), *this, heap().specials().TakeAll()).Resolve();
    heap().specials().Adopt(remaining);

    to_space_ = {};
    const size_t live_bytes = Sweep(world).live_bytes;
    used_after_collection_ = heap().budget().used();
    return live_bytes;
  }

 private:
  void Forward(Object** slot) {
    if (*slot == nullptr) return;
    Object* survivor = Survivor(*slot);
    if (survivor == nullptr) survivor = unscanned_.emplace_back(Keep(*slot));
    *slot = survivor;
  }

  // Where the object is now, or null if it has not been reached. A header is odd, so an old copy
  // can hold its new address in that word.
  Object* Survivor(Object* object) override {
    if (!object->Has(header::kValid)) return At(object->header());
    return live_.Has(object) ? object : nullptr;
  }

  Object* Keep(Object* object) override {
    const size_t size = SizeOf(object);
    const bool movable = MobilityOf(LayoutOf(object)) == kMovable &&
                         !object->Has(header::kPinned) && size <= kMaxSmallBytes;
    auto* copy = movable ? static_cast<Object*>(AllocateCopy(size)) : nullptr;
    if (copy == nullptr) return MarkInPlace(object);
    CopyDown(copy, object, size);
    object->set_header(AddressOf(copy));
    return MarkInPlace(copy);
  }

  Object* MarkInPlace(Object* object) {
    live_.Add<Access::kExclusive>(object, SizeOf(object));
    return object;
  }

  void* AllocateCopy(size_t size) {
    if (void* memory = to_space_.TryAllocate(size)) return memory;
    const uintptr_t block = region_.TakeFreshBlock(kMovable);
    if (block == 0) return nullptr;
    Unpoison(block, kBlockBytes);
    to_space_.Reset(BlockOf(block));
    return to_space_.TryAllocate(size);
  }

  BumpBuffer to_space_;
  std::vector<Object*> unscanned_;
  size_t used_after_collection_ = 0;
};

const bool kRegistered = RegisterCollector<Semispace>({
    .name = "semispace",
    .summary = "Copies what is alive into the other half of the heap",
    .capabilities = {.root_styles = {RootStyle::kPrecise}, .moves = true},
});

}  // namespace
