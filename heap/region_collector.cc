#include "heap/region_collector.h"

namespace gclab {

void* RegionCollector::Allocate(Thread& thread, const Allocation& wanted) {
  if (wanted.size > kMaxSmallBytes) return large_.Allocate(wanted.size, born_marked_in_);
  RetireBuffer(thread, wanted.mobility);
  HoleCursor& cursor = thread.state<Cursors>().by_mobility[wanted.mobility];
  const Range hole = region_.TakeHole(cursor, wanted.mobility, wanted.size);
  if (born_marked_in_ != nullptr) born_marked_in_->AddRange<Access::kShared>(hole);
  thread.buffer(wanted.mobility).Reset(hole);
  return thread.buffer(wanted.mobility).TryAllocate(wanted.size);
}

void RegionCollector::RetireBuffer(Thread& thread, Mobility mobility) {
  const BumpBuffer buffer = thread.RetireBuffer(mobility);
  live_.AddRange<Access::kExclusive>(buffer.used());
  if (born_marked_in_ != nullptr) born_marked_in_->RemoveRange(buffer.unused());
  thread.state<Cursors>().by_mobility[mobility].GiveBack(buffer.unused());
}

void RegionCollector::Retire(Thread& thread) {
  for (const Mobility mobility : kMobilities) {
    RetireBuffer(thread, mobility);
    region_.PutBack(thread.state<Cursors>().by_mobility[mobility]);
  }
}

void RegionCollector::ForEachObject(StoppedWorld& /*world*/,
                                    absl::FunctionRef<void(Object*)> visit) {
  live_.ForEachObject(arena_.extent(), [&](Object* object, size_t /*size*/) { visit(object); });
}

RegionSpace::Totals RegionCollector::Sweep(StoppedWorld& world) {
  world.BeginPhase("sweep");
  region_.BeginSweep();
  RegionSpace::Totals totals = region_.FinishSweep();
  totals.live_bytes += large_.Sweep();
  return totals;
}

}  // namespace gclab
