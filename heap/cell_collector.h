#pragma once

#include <array>
#include <memory>

#include "heap/arena_collector.h"
#include "heap/spaces/cell_space.h"

namespace gclab {

// A collector whose small objects are in size classes, and come from each thread's free lists.
class CellCollector : public ArenaCollector {
 public:
  using ArenaCollector::ArenaCollector;

  void* Allocate(Thread& thread, const Allocation& wanted) override {
    if (wanted.size > kMaxSmallBytes) return large_.Allocate(wanted.size);
    FreeList& list = ListFor(thread, wanted.size, wanted.contents);
    const size_t size_class = cells_.ClassOf(wanted.size);
    if (list.head == nullptr) {
      ++thread.log().short_stalls;
      cells_.Refill(list, size_class);
    }
    return list.head == nullptr ? nullptr : list.Pop(cells_.CellBytes(size_class));
  }

  // The next sweep finds the cells again.
  void Retire(Thread& thread) override {
    thread.RetireFreeLists();
    thread.state<Lists>().by_class = {};
  }

  void ForEachObject(StoppedWorld& /*world*/, absl::FunctionRef<void(Object*)> visit) override {
    ForEach(visit);
  }

  std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) override {
    return std::make_unique<Lists>();
  }

 protected:
  // For cells too large for the thread's inline lists.
  struct Lists : CollectorState {
    std::array<FreeList, CellSpace::kMaxClasses> by_class;
  };

  Object* ResolveSmall(uintptr_t address) const override { return cells_.Resolve(address); }

  template <class Visit>
  void ForEach(Visit visit) {
    cells_.ForEach(visit);
    large_.ForEach(visit);
  }

  // Makes the memory of a dead object available at once.
  [[gnu::always_inline]] void Free(Thread& thread, Object* object, const Layout& layout,
                                   size_t size) {
    if (size > kMaxSmallBytes) [[unlikely]] {
      large_.Free(object);
    } else {
      ListFor(thread, size, layout.contents).Push(object, size);
    }
  }

  // After marking. Returns the live bytes.
  size_t BeginSweep(StoppedWorld& world) {
    world.BeginPhase("sweep");
    return cells_.BeginSweep() + large_.Sweep();
  }

  CellSpace cells_{arena_, live_};

 private:
  FreeList& ListFor(Thread& thread, size_t size, Layout::Contents contents) const {
    return size <= kMaxListedBytes ? thread.free_lists()[contents][size / kGranule]
                                   : thread.state<Lists>().by_class[cells_.ClassOf(size)];
  }
};

}  // namespace gclab
