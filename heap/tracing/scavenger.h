#pragma once

#include <cstddef>

#include "heap/root_set.h"
#include "heap/spaces/nursery.h"
#include "heap/tracing/remembered_set.h"
#include "heap/tracing/weak_resolver.h"
#include "heap/tracing/work_stack.h"

namespace gclab {

// Promotes the survivors of one thread's nursery, while other threads run on. That is sound because
// sharing promotes, so no other thread can reach a young object. A copied object's header becomes
// its forwarding address. What is pinned, immobile or large is promoted in place, and so is
// anything for which there is no room: no copy reserve is needed.
class Scavenger final : private Liveness {
 public:
  struct Survivors {
    size_t copied_bytes = 0;
    size_t in_place_bytes = 0;
  };

  Scavenger(RegionSpace& region, const LiveMap& live) : region_(region), live_(live) {}

  // The thread is stopped, or is the caller and inside Stack::Freeze. Its buffers are retired.
  Survivors Scavenge(Thread& thread, Nursery& nursery, RememberedSet& remembered, bool copy);

  // Promotes one young object, in place, without what it points to.
  void Tenure(Object* object, size_t size) {
    object->set_header(object->header() | header::kOld);
    // A busy container is there already, in a block that may be another thread's.
    if (!live_.Has(object)) live_.Add<Access::kExclusive>(object, size);
  }

  // Gives back the block that survivors are being copied to.
  void Retire();

 private:
  Object* Survivor(Object* object) override;
  Object* Keep(Object* object) override;

  bool Stays(uint64_t word, const Layout& layout) const {
    return !copying_ || (word & header::kPinned) != 0 || layout.Is(Layout::kImmobile);
  }
  Object* Promote(Object* object);
  void Enqueue(Object* promoted);
  void Pin(Object* object);
  void Visit(Object** slot);
  void Drain();
  void DrainSlots();
  bool DrainPlainSlots();
  void* RefillAndAllocate(size_t size);

  RegionSpace& region_;
  LiveMap live_;
  HoleCursor cursor_;
  BumpBuffer to_;
  bool copying_ = false;
  // Slots that are not null, and the objects whose slots a mask cannot give.
  WorkStack<Object**> slots_;
  WorkStack<> unscanned_;
  RootSet roots_;
  Survivors survivors_;
};

}  // namespace gclab
