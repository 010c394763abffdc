#include <atomic>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "heap/cycle_thread.h"
#include "heap/region_collector.h"
#include "heap/stall.h"
#include "heap/tracing/marker.h"
#include "heap/tracing/weak_resolver.h"
#include "heap/verifier.h"
#include "pacer.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

// Snapshot-at-the-beginning marking over a region space, on a thread of its own.
//
// Mutators go on allocating in the holes of the live map while a second map is marked, and what
// they allocate is marked from birth. A cycle has three pauses, none of which looks at the heap:
//
//   initial mark   copies the stacks and turns the barrier on
//   final mark     takes the barrier's last entries; it is tried again if they lead far
//   flip           makes the marks the live map
class Concurrent final : public RegionCollector {
 public:
  using RegionCollector::RegionCollector;

  std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) override {
    return std::make_unique<State>();
  }

  void* Allocate(Thread& thread, const Allocation& wanted) override {
    if (phase_ == kMarking && pacer_.Behind()) Assist(thread);
    void* memory = RegionCollector::Allocate(thread, wanted);
    if (memory == nullptr) return nullptr;
    const BumpBuffer buffer = thread.buffer(wanted.mobility).extent();
    pacer_.NoteAllocated(wanted.size > kMaxSmallBytes ? wanted.size : buffer.end - buffer.begin);
    if (cycles_.idle() && pacer_.ShouldStart(Spare(), arena_.capacity())) {
      cycles_.Request({.cause = "pacer"});
    }
    return memory;
  }

  void Collect(Thread& thread, const CollectionRequest& request) override {
    Await(thread, cycles_.Request(request));
  }
  void Quiesce(Thread& thread) override { Await(thread, cycles_.last()); }
  bool Busy() const override { return busy_; }
  void Stress(Thread& thread) override {
    Quiesce(thread);
    cycles_.Request({.cause = "stress", .thorough = true});
  }
  void Shutdown() override { cycles_.Join(); }

  void OnWrite(Thread& thread, const Write& write) override {
    if (phase_ == kMarking) Shade(thread, write.old_value);
  }

  Object* ReadWeak(Thread& thread, Ephemeron& ephemeron, Object* Ephemeron::* which) override {
    if (phase_ == kClearing) {
      // A key that is marked only for its finaliser was cleared first, which the read below sees.
      const Object* key = ReadSlot(&ephemeron.key);
      if (key == nullptr || !marks_.Has(key)) return nullptr;
    }
    Object* target = ReadSlot(&(ephemeron.*which));
    if (phase_ == kMarking) Shade(thread, target);
    return target;
  }

  void OnDetach(Thread& thread) override {
    Retire(thread);
    HandOverShaded(thread);
  }

  size_t CollectStopped(StoppedWorld& /*world*/, const CollectionRequest& /*request*/) override {
    Fatal("the concurrent collector never collects in one pause");
  }

 private:
  // Changes only in a pause.
  enum Phase : uint8_t { kIdle, kMarking, kClearing };

  static constexpr size_t kShadedBatch = 256;
  static constexpr size_t kAssistSteps = 8192;
  static constexpr size_t kFinalMarkSteps = 512;

  struct State : Cursors {
    MarkPacket shaded;
    std::optional<Marker> assistant;
  };

  void Shade(Thread& thread, Object* object) {
    if (object == nullptr || marks_.Has(object)) return;
    std::vector<Object*>& shaded = thread.state<State>().shaded.objects;
    shaded.push_back(object);
    if (shaded.size() >= kShadedBatch) HandOverShaded(thread);
  }

  void HandOverShaded(Thread& thread) {
    pool_.Add(std::exchange(thread.state<State>().shaded, {}));
  }

  // One small slice of marking. Returns false if there was none to be had.
  bool Assist(Thread& thread) {
    const std::optional<MarkPacket> packet = pool_.Take(MarkPool::kAssistant);
    if (!packet) return false;
    const Stall stall(thread, "mark assist");
    std::optional<Marker>& marker = thread.state<State>().assistant;
    if (!marker) marker.emplace(marks_, pool_);
    marker->Load(*packet);
    marker->Mark<Marker::kAssisting>(kAssistSteps);
    marker->Unload();
    pacer_.NoteMarked(marker->TakeMarkedBytes());
    pool_.Done();
    return true;
  }

  void Await(Thread& thread, uint64_t cycle) {
    if (cycles_.Finished(cycle)) return;
    // One stall, since the program gets nothing done between the slices.
    const Stall stall(thread, "wait for collector", Stall::kWaiting);
    while (!cycles_.Finished(cycle)) {
      const bool helped = phase_ == kMarking && Assist(thread);
      cycles_.Await(thread, cycle, helped ? 0 : kMillisecond);
    }
    heap().ThrowIfAborted();
  }

  void RunCycle(const char* cause) {
    RootSet roots;
    std::vector<SpecialList> specials;
    heap().StopTheWorld(nullptr, "initial mark", cause, [&](StoppedWorld& world) {
      busy_ = true;
      roots = BeginMarking(world);
      specials = heap().specials().TakeLists();
    });
    cycles_.Phase("mark", [&] { MarkStrongGraph(roots); });

    MarkLiveness liveness(marks_);
    WeakResolver weak(heap(), liveness, SpecialRegistry::Join(std::move(specials)));
    cycles_.Phase("ephemerons", [&] { weak.TraceEphemerons(); });
    while (phase_ == kMarking) {
      ReachShaded(weak);
      weak.Drain();
      heap().StopTheWorld(nullptr, "final mark", cause,
                          [&](StoppedWorld& world) { TryEndMarking(world, weak); });
    }
    cycles_.Phase("weak", [&] {
      SpecialList remaining = weak.Conclude();
      heap().specials().Adopt(remaining);
    });

    uint64_t allocated_bytes = 0;
    heap().StopTheWorld(nullptr, "flip", cause, [&](StoppedWorld& world) {
      Flip(world);
      allocated_bytes = world.allocated_bytes();
    });
    const size_t born_marked = pacer_.allocated();
    cycles_.Phase("sweep", [&] {
      const size_t kept = large_.Sweep() + region_.FinishSweep().live_bytes;
      heap().budget().Collected(cycles_.Demands(), kept - std::min(kept, born_marked),
                                allocated_bytes);
      OnResized();
      marks_.Wipe(arena_.extent());
    });
    heap().events().Sample(
        {Now(), arena_.capacity() - std::min(arena_.capacity(), Spare()), heap().budget().limit()});
    heap().events().CountCollection();
    busy_ = false;
  }

  RootSet BeginMarking(StoppedWorld& world) {
    world.BeginPhase("roots");
    for (Thread* thread : world.threads()) {
      for (const Mobility mobility : kMobilities) RetireBuffer(*thread, mobility);
    }
    Verify(world);
    world.GatherSpecials();
    RootSet roots = world.ThreadRoots();
    roots.pinned = PacketOf(roots).objects;
    roots.slots.clear();
    // A constructor takes no edit guard for its own members, so its object is scanned now.
    for (Object* object : roots.unfinished) {
      marks_.Add<Access::kShared>(object, SizeOf(object));
      ForEachSlot(object, LayoutOf(object), [&](Object** slot) {
        if (*slot != nullptr) roots.pinned.push_back(*slot);
      });
    }
    phase_ = kMarking;
    born_marked_in_ = &marks_;
    set_barrier_bits(header::kValid);
    pacer_.BeginCycle(Spare(), arena_.capacity());
    return roots;
  }

  void MarkStrongGraph(RootSet& roots) {
    ResolveWords(roots);
    // A count that is dropped before this copy is made goes through the barrier.
    heap().root_table().CopyTo(roots.pinned);
    pool_.Add(PacketOf(roots), /*reserved=*/true);
    pool_.OpenToAssistants();
    Marker marker(marks_, pool_);
    for (int turn = 0; !pool_.finished() || !pool_.TryCloseToAssistants();) {
      const std::optional<MarkPacket> packet = pool_.Take();
      if (!packet) {
        SpinLock::Backoff(turn);
        continue;
      }
      marker.Load(*packet);
      for (bool done = false; !done; pacer_.NoteMarked(marker.TakeMarkedBytes())) {
        done = marker.Mark<Marker::kBesideMutators>(kAssistSteps);
      }
      pool_.Done();
      turn = 0;
    }
  }

  // From here on only the resolver marks, as it must see each key come alive.
  void ReachShaded(WeakResolver& weak) {
    while (std::optional<MarkPacket> packet = pool_.Take()) {
      for (Object*& object : packet->objects) weak.Reach(&object);
      pool_.Done();
    }
  }

  void TryEndMarking(StoppedWorld& world, WeakResolver& weak) {
    world.BeginPhase("mark");
    if (!pool_.finished()) return;
    for (Thread* thread : world.threads()) HandOverShaded(*thread);
    ReachShaded(weak);
    if (!weak.DrainBriefly(kFinalMarkSteps)) return;
    phase_ = kClearing;
    set_barrier_bits(0);
    pacer_.EndMarking();
  }

  void Flip(StoppedWorld& world) {
    world.BeginPhase("sweep");
    for (Thread* thread : world.threads()) {
      Retire(*thread);
      thread->state<State>().assistant.reset();
    }
    std::swap(live_, marks_);
    born_marked_in_ = nullptr;
    phase_ = kIdle;
    region_.BeginSweep();
    Verify(world);
  }

  // The graph changes during a cycle, so only its structure can be checked.
  void Verify(StoppedWorld& world) {
    if (!heap().options().verify) return;
    world.BeginPhase("verify");
    const Verifier checked(heap(), world);
  }

  LiveMap marks_{arena_};
  MarkPool pool_;
  Pacer pacer_;
  Phase phase_ = kIdle;
  std::atomic<bool> busy_ = false;
  CycleThread cycles_{heap(), [this](const char* cause) { RunCycle(cause); }};
};

const bool kConcurrentRegistered = RegisterCollector<Concurrent>({
    .name = "concurrent",
    .summary = "Snapshot marking and sweeping beside the mutators, for short pauses",
    .capabilities = {.root_styles = {RootStyle::kConservative, RootStyle::kPrecise}},
});

}  // namespace
}  // namespace gclab
