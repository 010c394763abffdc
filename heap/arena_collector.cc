#include "heap/arena_collector.h"

#include <utility>

#include "heap/tracing/marker.h"
#include "heap/tracing/weak_resolver.h"

namespace gclab {

void ArenaCollector::ResolveWords(RootSet& roots) const {
  const Range extent = arena_.extent();
  const auto resolve = [&](uintptr_t address, bool past_the_end) {
    if (!extent.Contains(address)) return;
    Object* object = large_.Resolve(address);
    if (object == nullptr) {
      object = ResolveSmall(address);
      if (object == nullptr || (past_the_end && !LayoutOf(object).Is(Layout::kEndsInArray))) return;
    }
    roots.pinned.push_back(object);
  };
  for (const uintptr_t word : roots.words) {
    resolve(word, false);
    if (word % kGranule == 0) resolve(word - 1, true);
  }
}

RootSet ArenaCollector::MarkFromRoots(StoppedWorld& world) {
  world.BeginPhase("roots");
  RootSet roots = world.Roots();
  ResolveWords(roots);
  SpecialList remaining = Mark(world, PacketOf(roots), heap().specials().TakeAll());
  heap().specials().Adopt(remaining);
  // Those just queued for finalisers have root counts now, but never move in any case.
  return roots;
}

SpecialList ArenaCollector::Mark(StoppedWorld& world, const MarkPacket& roots,
                                 SpecialList specials) {
  world.BeginPhase("mark");
  live_.Wipe(arena_.extent());
  MarkInParallel(live_, roots, heap().workers());
  if (specials.empty()) return {};
  world.BeginPhase("weak");
  MarkLiveness liveness(live_);
  return WeakResolver(heap(), liveness, std::move(specials)).Resolve();
}

}  // namespace gclab
