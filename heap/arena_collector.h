#pragma once

#include <cstddef>
#include <cstdint>

#include "heap/collector.h"
#include "heap/spaces/large_space.h"
#include "heap/spaces/live_map.h"
#include "heap/spaces/page_arena.h"
#include "heap/tracing/mark_pool.h"

namespace gclab {

// What collectors that mark have in common: an arena, its live map and its large objects.
class ArenaCollector : public Collector {
 public:
  explicit ArenaCollector(Heap& heap) : Collector(heap), arena_(heap) {}

  void OnCreated() override { arena_.Prepare(); }
  void OnResized() override {
    arena_.RenewLargeReserve();
    arena_.Trim();
  }

 protected:
  // The small object that holds the address, which is in the arena, or null.
  virtual Object* ResolveSmall(uintptr_t address) const = 0;

  // Adds to `pinned` whatever the conservative words point into, or just past.
  void ResolveWords(RootSet& roots) const;

  // Leaves in the live map what survives, having dealt with the special objects. Returns the roots.
  RootSet MarkFromRoots(StoppedWorld& world);
  // The same from other roots, and for other special objects. Returns those that remain.
  SpecialList Mark(StoppedWorld& world, const MarkPacket& roots, SpecialList specials);

  PageArena arena_;
  LiveMap live_{arena_};
  LargeSpace large_{arena_, live_};
};

}  // namespace gclab
