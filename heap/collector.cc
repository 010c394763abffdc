#include "heap/collector.h"

#include <algorithm>

#include "heap/stall.h"
#include "heap/verifier.h"

namespace gclab {

void Collector::Collect(Thread& thread, const CollectionRequest& request) {
  const auto& sufficient = request.thorough ? thorough_collections_ : full_collections_;
  const uint64_t seen = sufficient;
  const auto collect = [&](StoppedWorld& world) {
    size_t live_bytes = 0;
    RetireAndVerify(world, [&] {
      PrepareFull(world);
      world.GatherSpecials();
      live_bytes = CollectStopped(world, request);
    });
    heap_.budget().Collected(request, live_bytes, world.allocated_bytes());
    OnResized();
    if (HeapObserver* observer = heap_.options().observer) observer->OnCollected();
    heap_.events().CountCollection();
    ++full_collections_;
    if (request.thorough) ++thorough_collections_;
  };
  // Threads tend to run out together, and one collection serves them all.
  heap_.StopTheWorld(&thread, "full", request.cause, collect,
                     [&] { return !request.shortage || sufficient == seen; });
}

SpecialList Collector::ListSpecials() {
  SpecialList all = heap_.specials().TakeAll();
  SpecialList kept = all;
  heap_.specials().Adopt(kept);
  return all;
}

void Collector::CollectAlone(Thread& thread, size_t spare_bytes,
                             absl::FunctionRef<size_t()> collect) {
  const Budget& budget = heap_.budget();
  const size_t used = budget.used();
  const size_t before = used - std::min(used, spare_bytes);
  size_t freed = 0;
  {
    const Stall stall(thread, "minor collection");
    thread.record().stack.Freeze([&] { freed = collect(); });
  }
  ThreadLog& log = thread.log();
  if (log.stalls.empty() || log.overflowed) return;
  log.local_collections.push_back(
      {log.stalls.back(), before, before - std::min(before, freed), budget.limit()});
}

void Collector::RetireAndVerify(StoppedWorld& world, absl::FunctionRef<void()> collect) {
  for (Thread* thread : world.threads()) Retire(*thread);
  if (!heap_.options().verify) {
    collect();
    return;
  }
  world.BeginPhase("verify");
  const Verifier verifier(heap_, world);
  collect();
  world.BeginPhase("verify");
  verifier.CheckUnchanged();
}

}  // namespace gclab
