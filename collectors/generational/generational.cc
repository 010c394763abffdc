#include <algorithm>
#include <memory>

#include "collectors/generational/nursery_sizer.h"
#include "heap/region_collector.h"
#include "heap/spaces/compactor.h"
#include "heap/tracing/scavenger.h"

namespace gclab {
namespace {

// Each thread collects its own nursery, alone, as a stall. Only a full collection stops the world:
// it marks the mark-region old space in parallel, and compacts it if its holes are of little use.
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
    Young& young = thread.state<Young>();
    if (young.nursery.consumed() >= Target(young) && !CollectMinor(thread)) return nullptr;
    void* memory = AllocateYoung(thread, wanted);
    // A nursery that is cut short is still worth collecting alone, unless it is cut very short.
    if (memory == nullptr && young.nursery.consumed() >= Target(young) / 4 &&
        CollectMinor(thread)) {
      memory = AllocateYoung(thread, wanted);
    }
    return memory;
  }

  void OnWrite(Thread& thread, const Write& write) override {
    thread.state<Young>().remembered.Record(write);
  }

  void OnShare(Thread& thread, Object* object) override {
    if (IsYoung(object)) thread.state<Young>().scavenger.Tenure(object, SizeOf(object));
  }

  void Retire(Thread& thread) override {
    for (const Mobility mobility : kMobilities) {
      thread.state<Young>().nursery.Record(thread.RetireBuffer(mobility));
    }
  }

  void Publish(Thread& thread) override { CollectMinor(thread); }

  void OnDetach(Thread& thread) override {
    Young& young = thread.state<Young>();
    if (heap().sound()) Evacuate(thread);
    heap().events().Count("minor_collections", thread.log().collections);
    heap().events().Count("copied_bytes", young.total.copied_bytes);
    heap().events().Count("promoted_in_place_bytes", young.total.in_place_bytes);
  }

  void Stress(Thread& thread) override {
    constexpr uint64_t kMinorsToAFull = 8;
    if (++thread.state<Young>().stresses % kMinorsToAFull == 0) {
      RegionCollector::Stress(thread);
    } else {
      CollectMinor(thread);
    }
  }

  // Another thread's young object can only be on a stack by accident.
  bool StackKeeps(Thread& thread, const Object* object) override {
    return !IsYoung(object) || thread.state<Young>().nursery.Holds(object);
  }

  void PrepareFull(StoppedWorld& world) override {
    world.BeginPhase("nurseries");
    heap().workers().ForEach(world.threads().size(),
                             [&](size_t index) { Evacuate(*world.threads()[index]); });
  }

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& request) override {
    const RootSet roots = MarkFromRoots(world);
    RegionSpace::Totals totals = Sweep(world);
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

  struct Young : CollectorState {
    explicit Young(Generational& owner)
        : nursery(owner.region_, owner.large_, owner.live_),
          scavenger(owner.region_, owner.live_),
          // Each verified collection walks the whole heap, so there should be few.
          sizer(owner.heap().options().verify ? 4 * kLargestNursery : owner.cached_nursery_) {}

    Nursery nursery;
    RememberedSet remembered;
    Scavenger scavenger;
    NurserySizer sizer;
    size_t target = 0;
    bool copy = true;
    // How many nurseries to promote whole before the next is traced, and how many the last time.
    size_t untraced_left = 0;
    size_t untraced_run = 0;
    uint64_t stresses = 0;
    Scavenger::Survivors total;
  };

  size_t threads() const { return std::max<size_t>(heap().safepoints().attached(), 1); }

  // The most that one nursery may take, in whole blocks.
  size_t Affordable(const Young& young) const {
    return std::max(kBlockBytes, (arena_.room() / threads() + young.nursery.block_bytes()) / 8 * 7);
  }

  size_t Target(Young& young) const {
    if (fixed_nursery_ != 0) return fixed_nursery_ / threads();
    if (young.target == 0) {
      const size_t least = std::clamp(Spare() / threads() / 2, kBlockBytes, cached_nursery_);
      young.target = std::min(young.sizer.size(), std::max(least, Affordable(young)));
    }
    return young.target;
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
    if (heap().options().verify) {
      heap().StopTheWorld(&thread, "minor", "allocation", [&](StoppedWorld& world) {
        RetireAndVerify(world, [&] {
          world.BeginPhase("nurseries");
          survived = Scavenge(thread);
        });
      });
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
    young.nursery.PromoteAll();
    young.remembered.Clear();
    heap().specials().Adopt(thread.specials());
    young.nursery.Reset(Target(young));
    return promoted;
  }

  // Leaves the thread with no young object and no block.
  void Evacuate(Thread& thread) {
    Young& young = thread.state<Young>();
    Retire(thread);
    young.scavenger.Scavenge(thread, young.nursery, young.remembered, young.copy);
    young.scavenger.Retire();
    young.nursery.Reset(0);
    young.target = 0;
  }

  bool Fragmented(const RegionSpace::Totals& totals, size_t wanted_bytes) const {
    constexpr size_t kUsefulHole = 256;
    const size_t room = arena_.room();
    const size_t nurseries = (fixed_nursery_ != 0 ? fixed_nursery_ : cached_nursery_ * threads());
    // Holes serve promotion, if they are not tiny. Nurseries and large objects want whole pages.
    if (totals.hole_bytes > room && totals.hole_bytes < kUsefulHole * totals.holes) return true;
    return room < nurseries / 2 + wanted_bytes && totals.hole_bytes > 4 * room;
  }

  size_t fixed_nursery_;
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
