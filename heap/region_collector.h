#pragma once

#include <array>
#include <memory>

#include "heap/arena_collector.h"
#include "heap/spaces/region_space.h"

namespace gclab {

// A collector whose small objects are in a region space, and are bump-allocated in its holes.
class RegionCollector : public ArenaCollector {
 public:
  using ArenaCollector::ArenaCollector;

  void* Allocate(Thread& thread, const Allocation& wanted) override;
  void Retire(Thread& thread) override;
  void ForEachObject(StoppedWorld& world, absl::FunctionRef<void(Object*)> visit) override;
  std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) override {
    return std::make_unique<Cursors>();
  }

 protected:
  struct Cursors : CollectorState {
    std::array<HoleCursor, 2> by_mobility;
  };

  Object* ResolveSmall(uintptr_t address) const override { return live_.Resolve(address); }

  // Roughly what could still be allocated, in new blocks and in holes.
  size_t Spare() const { return arena_.room() + region_.filed_bytes(); }

  // Enters what the thread allocated from one buffer in the live map.
  void RetireBuffer(Thread& thread, Mobility mobility);
  // Sweeps at once. The live bytes include the large objects.
  RegionSpace::Totals Sweep(StoppedWorld& world);

  RegionSpace region_{arena_, live_};
  // While this is set, new objects are entered in it too, before they exist.
  const LiveMap* born_marked_in_ = nullptr;
};

}  // namespace gclab
