#include <bit>

#include "collectors/refcount/special_table.h"
#include "heap/cell_collector.h"
#include "heap/stall.h"
#include "heap/tracing/work_stack.h"

namespace gclab {
namespace {

// Immediate counts. The mutator changes them inline, and calls here when one reaches zero.
//
// Cycles are left until memory runs short. Trial deletion then covers the whole heap, so no
// decrement pays for buffering a candidate: take away the counts that objects give each other, mark
// from whatever still has one, and put back the counts that the marked objects give.
class Refcount final : public CellCollector {
 public:
  Refcount(Heap& heap, const Options& options)
      : CellCollector(heap), collects_cycles_(options.Text("cycles") == "on") {}

  std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) override {
    return std::make_unique<State>();
  }
  void OnSpecial(Thread& thread, Object* object) override { specials_.Add({object, thread.id()}); }
  SpecialList ListSpecials() override { return specials_.List(); }
  Object* ReadWeak(Thread& thread, Ephemeron& ephemeron, Object* Ephemeron::* which) override {
    Object* target = specials_.Read(ephemeron, which);
    // Sharing reads too, so no other thread is ever left to drop this thread's value.
    if (target == nullptr) thread.Release<RootStyle::kCounted>(specials_.TakeLeftValue(ephemeron));
    return target;
  }

  void OnLastRelease(Thread& thread, Object* object) noexcept override {
    // Reading the clock twice costs a fiftieth of a cascade of this length.
    constexpr size_t kTimedCascade = 1024;
    WorkStack<>& dead = thread.state<State>().dead;
    dead.Push(object);
    if (FreeDead(thread, dead, kTimedCascade)) [[likely]] {
      ++thread.log().short_stalls;
      return;
    }
    const Stall stall(thread, "release");
    while (!FreeDead(thread, dead, kTimedCascade)) {
    }
  }

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    world.BeginPhase("trial deletion");
    cells_.FinishSweep();
    if (!collects_cycles_) {
      // Nothing is freed, but cells go back to their blocks, for other threads and other sizes.
      live_.Wipe(arena_.extent());
      ForEach([&](Object* object) { live_.Add<Access::kExclusive>(object, SizeOf(object)); });
      return BeginSweep(world);
    }
    ForEach([](Object* object) { AdjustTargets(object, -header::kOneCount); });
    MarkPacket held_from_outside;
    SpecialList specials = specials_.List();
    ForEach([&](Object* object) {
      if (object->header() >= header::kOneCount) held_from_outside.objects.push_back(object);
      if (LayoutOf(object).Is(Layout::kEphemeron)) specials.push_back({object, 0});
    });
    specials_.Replace(Mark(world, held_from_outside, std::move(specials)));
    world.BeginPhase("restore counts");
    live_.ForEachObject(arena_.extent(), [](Object* object, size_t /*size*/) {
      AdjustTargets(object, header::kOneCount);
    });
    return BeginSweep(world);
  }

 private:
  struct State : Lists {
    WorkStack<> dead;
  };

  template <class Visit>
  static void ForEachCounted(Object* object, Visit visit) {
    const auto follow = [&](Object** slot) {
      if (*slot != nullptr) visit(*slot);
    };
    const Layout& layout = LayoutOf(object);
    ForEachSlot(object, layout, follow);
    if (layout.Is(Layout::kEphemeron)) follow(&static_cast<Ephemeron*>(object)->value);
  }

  static void AdjustTargets(Object* object, uint64_t delta) {
    ForEachCounted(object,
                   [delta](Object* target) { target->set_header(target->header() + delta); });
  }

  // Frees at most `limit` objects, and returns whether that was all. The last field goes first,
  // which undoes the usual order of allocation, so a free list keeps the order that it had.
  bool FreeDead(Thread& thread, WorkStack<>& dead, size_t limit) {
    for (; limit > 0 && !dead.empty(); --limit) {
      Object* object = dead.Pop();
      const uint64_t word = object->header();
      const Layout& layout = LayoutIn(word);
      if ((word & (header::kSpecial | header::kWatched)) != 0 ||
          layout.Is(Layout::kReferenceArray | Layout::kIrregular)) [[unlikely]] {
        FreeUnusual(thread, dead, object);
        continue;
      }
      dead.Reserve(Layout::kMaskedWords);
      for (uint32_t mask = layout.mask; mask != 0; mask &= mask - 1) {
        Object* target = WordsOf(object)[std::countr_zero(mask)];
        if (target != nullptr && Thread::DropCount(target)) *dead.top++ = target;
      }
      Free(thread, object, layout, SizeOf(object, layout));
    }
    return dead.empty();
  }

  [[gnu::noinline]] void FreeUnusual(Thread& thread, WorkStack<>& dead, Object* object) {
    const auto drop = [&](Object* target) {
      if (Thread::DropCount(target)) dead.Push(target);
    };
    if (object->Has(header::kWatched)) {
      for (Object* value : specials_.ClearWatchers(object)) drop(value);
    }
    const bool special = object->Has(header::kSpecial);
    if (special && Finalisers::Outstanding(object)) {
      // An unshared object's last count is dropped by the thread that has it now.
      const Special mine = {object, thread.id()};
      heap().finalisers().Queue({&mine, 1});
      return;
    }
    if (special) specials_.Remove(object);
    ForEachCounted(object, drop);
    const Layout& layout = LayoutOf(object);
    const size_t size = SizeOf(object, layout);
    if (special) Destroy(object);
    Free(thread, object, layout, size);
  }

  bool collects_cycles_;
  // The table is no part of the program's own live bytes.
  SpecialTable specials_{heap().budget(), heap().options().calibrate ? 0 : size_t{32}};
};

const bool kRefcountRegistered = RegisterCollector<Refcount>({
    .name = "refcount",
    .summary = "Immediate reference counts, with a stop-the-world cycle collector",
    .capabilities = {.root_styles = {RootStyle::kCounted}, .calibrates = true},
    .options = {OptionSpec::Choice("cycles", {"on", "off"},
                                   "Collect cycles; off leaks them as Perl does")},
});

}  // namespace
}  // namespace gclab
