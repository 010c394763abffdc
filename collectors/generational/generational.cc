#include <algorithm>
#include <memory>

#include "collectors/generational/nursery_bypass.h"
#include "collectors/generational/nursery_sizer.h"
#include "heap/region_collector.h"
#include "heap/spaces/compactor.h"
#include "heap/tracing/scavenger.h"

namespace gclab {
namespace {

// Each thread collects its own nursery, alone, as a stall. Only a full collection stops the world:
// it marks the mark-region old space in parallel, and compacts it if its holes are of little use.
// While nurseries are bypassed, that is all there is: no barrier runs, and no header says what is
// old.
class Generational final : public RegionCollector {
 public:
  Generational(Heap& heap, const Options& options)
      : RegionCollector(heap), fixed_nursery_(options.Bytes("nursery")) {
    set_barrier_bits(header::kOld);
  }

  std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) override {
    return std::make_unique<Young>(*this);
  }

  void* Allocate(Thread& thread, const Allocation& wanted) override {
    if (!bypass_.on()) {
      void* memory = AllocateOrCollectMinor(thread, wanted);
      // A verified minor collection is a safepoint, at which a bypass may begin.
      if (!bypass_.on()) return memory;
    }
    return RegionCollector::Allocate(thread, wanted);
  }

  void OnWrite(Thread& thread, const Write& write) override {
    if (!bypass_.on()) thread.state<Young>().remembered.Record(write);
  }

  void OnShare(Thread& thread, Object* object) override {
    if (bypass_.on() || !IsYoung(object)) return;
    Young& young = thread.state<Young>();
    const size_t size = SizeOf(object);
    young.scavenger.Tenure(object, size);
    young.in_place_bytes += size;
  }

  void Retire(Thread& thread) override {
    if (bypass_.on()) return RegionCollector::Retire(thread);
    for (const Mobility mobility : kMobilities) {
      thread.state<Young>().nursery.Record(thread.RetireBuffer(mobility));
    }
  }

  void Publish(Thread& thread) override {
    if (!bypass_.on()) CollectMinor(thread);
  }

  void OnDetach(Thread& thread) override {
    Young& young = thread.state<Young>();
    if (heap().sound()) Evacuate(thread);
    in_place_bytes_ += young.in_place_bytes;
    heap().events().Count("minor_collections", thread.log().collections);
    heap().events().Count("copied_bytes", young.total.copied_bytes);
    heap().events().Count("promoted_in_place_bytes", young.total.in_place_bytes);
  }

  void Stress(Thread& thread) override {
    constexpr uint64_t kMinorsToAFull = 8;
    if (bypass_.on() || ++thread.state<Young>().stresses % kMinorsToAFull == 0) {
      RegionCollector::Stress(thread);
    } else {
      CollectMinor(thread);
    }
  }

  // Another thread's young object can only be on a stack by accident.
  bool StackKeeps(Thread& thread, const Object* object) override {
    const Young& young = thread.state<Young>();
    return bypass_.on() || !IsYoung(object) || young.nursery.Holds(object) ||
           young.remembered.busy.Holds(object);
  }

  void PrepareFull(StoppedWorld& world) override {
    if (bypass_.on()) return;
    world.BeginPhase("nurseries");
    heap().workers().ForEach(world.threads().size(),
                             [&](size_t index) { Evacuate(*world.threads()[index]); });
    for (Thread* thread : world.threads())
      in_place_bytes_ += std::exchange(thread->state<Young>().in_place_bytes, 0);
  }

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& request) override {
    const RootSet roots = MarkFromRoots(world);
    RegionSpace::Totals totals = Sweep(world);
    if (fixed_nursery_ == 0) ReviewBypass(world, request, totals.live_bytes);
    if (request.thorough || Fragmented(totals, request.wanted_bytes)) {
      world.BeginPhase("compact");
      heap().events().Count("compacted_bytes",
                            compactor_.Compact(region_, roots, request.thorough));
      totals = Sweep(world);
    }
    spare_after_full_ = Spare();
    return totals.live_bytes;
  }

  void ForEachObject(StoppedWorld& world, absl::FunctionRef<void(Object*)> visit) override {
    RegionCollector::ForEachObject(world, visit);
    for (Thread* thread : world.threads()) thread->state<Young>().nursery.ForEachYoung(visit);
  }

 private:
  static constexpr size_t kLargestNursery = 64 * kMiB;

  static constexpr size_t kMaxUntraced = 7;

  struct Young : Cursors {
    explicit Young(Generational& owner)
        : nursery(owner.region_, owner.large_, owner.live_),
          scavenger(owner.region_, owner.live_),
          // Each verified collection walks the whole heap, so there should be few.
          sizer(owner.verifying_ ? 4 * kLargestNursery : owner.cached_nursery_) {}

    Nursery nursery;
    RememberedSet remembered;
    Scavenger scavenger;
    NurserySizer sizer;
    size_t target = 0;
    bool copy = true;
    // How many nurseries to promote whole before the next is traced, and how many the last time.
    size_t untraced_left = 0;
    size_t untraced_run = 0;
    size_t in_place_bytes = 0;  // Promoted since the last full collection.
    uint64_t stresses = 0;
    Scavenger::Survivors total;
  };

  size_t threads() const { return std::max<size_t>(heap().safepoints().attached(), 1); }
  // Under --verify every nursery is collected at once, so none need leave room for the others.
  size_t rivals() const { return verifying_ ? 1 : threads(); }

  // The most that one nursery may take, in whole blocks.
  size_t Affordable(const Young& young) const {
    return std::max(kBlockBytes, (arena_.room() / rivals() + young.nursery.block_bytes()) / 8 * 7);
  }

  size_t Target(Young& young) const {
    if (fixed_nursery_ != 0) return fixed_nursery_ / threads();
    if (young.target == 0) {
      const size_t least = std::clamp(Spare() / rivals() / 2, kBlockBytes, cached_nursery_);
      young.target = std::min(young.sizer.size(), std::max(least, Affordable(young)));
    }
    return young.target;
  }

  void* AllocateOrCollectMinor(Thread& thread, const Allocation& wanted) {
    Young& young = thread.state<Young>();
    if (young.nursery.consumed() >= Target(young) && !CollectMinor(thread)) return nullptr;
    void* memory = AllocateYoung(thread, wanted);
    // A nursery that is cut short is still worth collecting alone, unless it is cut very short.
    if (memory == nullptr && (verifying_ || young.nursery.consumed() >= Target(young) / 4) &&
        CollectMinor(thread)) {
      memory = AllocateYoung(thread, wanted);
    }
    return memory;
  }

  static void* AllocateYoung(Thread& thread, const Allocation& wanted) {
    Nursery& nursery = thread.state<Young>().nursery;
    if (wanted.size > kMaxSmallBytes) return nursery.AllocateLarge(wanted.size);
    nursery.Record(thread.RetireBuffer(wanted.mobility));
    thread.buffer(wanted.mobility).Reset(nursery.TakeHole(wanted.mobility, wanted.size));
    return thread.buffer(wanted.mobility).TryAllocate(wanted.size);
  }

  // Returns false if the old space is so full that a full collection should follow.
  bool CollectMinor(Thread& thread) {
    Retire(thread);
    const size_t allocated = thread.state<Young>().nursery.allocated();
    size_t survived = 0;
    if (verifying_) {
      // Another thread's pause may have done the work, and may have begun a bypass.
      if (!ScavengeAllVerified(thread, survived)) return !bypass_.on();
    } else {
      CollectAlone(thread, region_.filed_bytes(), [&] {
        survived = Scavenge(thread);
        return allocated - std::min(allocated, survived);
      });
    }
    ++thread.log().collections;
    const Young& young = thread.state<Young>();
    // A program that gains from a large nursery is better served by a full collection than by
    // letting old garbage squeeze it.
    if (young.sizer.enlarged()) {
      return Spare() + young.nursery.block_bytes() * threads() >= spare_after_full_ / 2;
    }
    return Spare() >= std::min(2 * survived * threads(), spare_after_full_ / 4);
  }

  // Returns false if the thread turns out to have nothing young.
  bool ScavengeAllVerified(Thread& thread, size_t& survived) {
    const Young& young = thread.state<Young>();
    bool needed = false;
    const auto scavenge_all = [&](StoppedWorld& world) {
      RetireAndVerify(world, [&] {
        world.BeginPhase("nurseries");
        for (Thread* other : world.threads()) {
          if (other != &thread) Evacuate(*other);
        }
        survived = Scavenge(thread);
      });
    };
    heap().StopTheWorld(&thread, "minor", "allocation", scavenge_all, [&] {
      return needed = young.nursery.allocated() != 0 || !young.remembered.busy.empty() ||
                      !thread.specials().empty();
    });
    return needed;
  }

  // The thread's buffers are retired.
  size_t Scavenge(Thread& thread) {
    Young& young = thread.state<Young>();
    if (young.untraced_left > 0) return PromoteWhole(thread);
    const auto found =
        young.scavenger.Scavenge(thread, young.nursery, young.remembered, young.copy);
    const size_t allocated = young.nursery.allocated();
    const size_t survived = found.copied_bytes + found.in_place_bytes;
    young.total.copied_bytes += found.copied_bytes;
    young.total.in_place_bytes += found.in_place_bytes;
    young.in_place_bytes += found.in_place_bytes;
    // When most objects survive, copying them frees little of the nursery.
    young.copy = survived <= allocated / 2;
    const bool futile = survived > allocated / 8 * 7 && young.sizer.resigned();
    young.untraced_run = futile ? std::min(2 * young.untraced_run + 1, kMaxUntraced) : 0;
    young.untraced_left = young.untraced_run;
    young.sizer.Update(allocated, survived, std::min(kLargestNursery, Affordable(young)));
    young.target = 0;
    young.nursery.Reset(Target(young));
    return survived;
  }

  // While nearly everything survives, finding the rest is not worth a trace.
  size_t PromoteWhole(Thread& thread) {
    Young& young = thread.state<Young>();
    const size_t promoted = young.nursery.allocated();
    --young.untraced_left;
    young.total.in_place_bytes += promoted;
    young.in_place_bytes += promoted;
    young.nursery.PromoteAll();
    young.remembered.busy.MakeOld();
    young.remembered.Clear();
    heap().specials().Adopt(thread.specials());
    young.nursery.Reset(Target(young));
    return promoted;
  }

  // Leaves the thread with no young object and no block.
  void Evacuate(Thread& thread) {
    Young& young = thread.state<Young>();
    Retire(thread);
    if (bypass_.on()) return;
    const auto found =
        young.scavenger.Scavenge(thread, young.nursery, young.remembered, young.copy);
    young.in_place_bytes += found.in_place_bytes;
    young.scavenger.Retire();
    young.remembered.busy.ForgetSizes();
    young.nursery.Reset(0);
    young.target = 0;
  }

  void ReviewBypass(StoppedWorld& world, const CollectionRequest& request, size_t live_bytes) {
    const bool was_on = bypass_.on();
    if (was_on) heap().events().Count("cycles_without_nurseries", 1);
    bypass_.Update({world.allocated_bytes(), std::exchange(in_place_bytes_, 0), live_bytes, Spare(),
                    request.shortage});
    set_barrier_bits(bypass_.on() ? 0 : header::kOld);
    if (was_on && !bypass_.on()) MakeAllOld(world);
  }

  void MakeAllOld(StoppedWorld& world) {
    constexpr size_t kStripeBytes = 32 * kBlockBytes;
    world.BeginPhase("nurseries");
    const Range extent = arena_.extent();
    heap().workers().ForEach((extent.size() + kStripeBytes - 1) / kStripeBytes, [&](size_t index) {
      const uintptr_t begin = extent.begin + index * kStripeBytes;
      live_.ForEachObject({begin, std::min(begin + kStripeBytes, extent.end)},
                          [](Object* object, size_t /*size*/) {
                            object->set_header(object->header() | header::kOld);
                          });
    });
  }

  bool Fragmented(const RegionSpace::Totals& totals, size_t wanted_bytes) const {
    constexpr size_t kUsefulHole = 256;
    const size_t room = arena_.room();
    if (bypass_.on()) return room < wanted_bytes && totals.hole_bytes > 4 * room;
    const size_t nurseries = (fixed_nursery_ != 0 ? fixed_nursery_ : cached_nursery_ * threads());
    // Holes serve promotion, if they are not tiny. Nurseries and large objects want whole pages.
    if (totals.hole_bytes > room && totals.hole_bytes < kUsefulHole * totals.holes) return true;
    return room < nurseries / 2 + wanted_bytes && totals.hole_bytes > 4 * room;
  }

  size_t fixed_nursery_;
  bool verifying_ = heap().options().verify;
  // These two change only in a pause, or in a thread's turn to detach.
  NurseryBypass bypass_;
  size_t in_place_bytes_ = 0;
  // Below a mebibyte, the fixed cost of each collection outweighs what a small cache gives.
  size_t cached_nursery_ = std::max(PrivateCacheBytes(), kMiB);
  size_t spare_after_full_ = arena_.capacity();
  Compactor compactor_{arena_, live_, heap().workers()};
};

const bool kGenerationalRegistered = RegisterCollector<Generational>({
    .name = "generational",
    .summary = "Thread-local nurseries over a mark-region old space that defragments",
    .capabilities = {.root_styles = {RootStyle::kConservative, RootStyle::kPrecise}, .moves = true},
    .options = {OptionSpec::Bytes("nursery", 0, 0, 64 * kGiB,
                                  "The total over all threads; 0 sizes it from what survives")},
});

}  // namespace
}  // namespace gclab
