#include <atomic>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "collectors/boehm/boehm_runtime.h"
#include "heap/collector.h"
#include "heap/tracing/marker.h"
#include "heap/tracing/weak_resolver.h"

namespace gclab {
namespace {

// Boehm GC allocates, marks and sweeps. Threads take batches of cells, as its fastest clients do.
class Boehm final : public Collector, private Liveness {
 public:
  explicit Boehm(Heap& heap) : Collector(heap), runtime_(heap.workers().count()) {
    BoehmRuntime::SetSize(heap.budget().ceiling(), heap.budget().fixed(),
                          heap.options().touch_pages);
  }

  void* Allocate(Thread& thread, const Allocation& wanted) override {
    void* memory = nullptr;
    if (wanted.size > kMaxListedBytes) {
      memory = BoehmRuntime::AllocateOne(wanted.size, wanted.contents);
      if (!Settle()) return nullptr;
    } else {
      FreeList& list = thread.free_lists()[wanted.contents][wanted.size / kGranule];
      if (list.head == nullptr) {
        ++thread.log().short_stalls;
        void* batch = BoehmRuntime::AllocateBatch(wanted.size, wanted.contents);
        if (batch == nullptr || !Settle()) return nullptr;
        list.head = batch;
      }
      memory = list.Pop(wanted.size);
    }
    if (heap().options().verify && memory != nullptr) {
      const std::lock_guard lock(known_mutex_);
      known_.insert(static_cast<Object*>(memory));
    }
    return memory;
  }

  // Nothing marks the lists, so the next sweep finds their cells again.
  void Retire(Thread& thread) override { thread.RetireFreeLists(); }

  size_t CollectStopped(StoppedWorld& world, const CollectionRequest& /*request*/) override {
    world.BeginPhase("roots");
    RootSet roots = world.Roots();
    BoehmRuntime::AddEndsOfArrays(roots.words);
    for (const Object* object : PacketOf(roots).objects) roots.words.push_back(AddressOf(object));
    world.BeginPhase("mark");
    // The work is on Boehm's own threads, whose clocks cannot be read, but nothing else is running.
    const Nanos others_cpu = ProcessCpuTime() - ThreadCpuTime();
    BoehmRuntime::Collect(roots.words, [&] {
      world.BeginPhase("weak");
      SpecialList remaining = WeakResolver(heap(), *this, heap().specials().TakeAll()).Resolve();
      heap().specials().Adopt(remaining);
      absl::erase_if(known_, [](Object* object) { return GC_is_marked(object) == 0; });
      world.BeginPhase("sweep");
    });
    heap().events().AddCollectorCpu(ProcessCpuTime() - ThreadCpuTime() - others_cpu);
    Settle();
    // Boehm knows only how many blocks are in use. Counting objects would lengthen the pause, so
    // that is done only where the heap's size or an error message depends on it.
    if (heap().budget().fixed() && !heap().budget().struggling()) return charged_;
    size_t live_bytes = 0;
    BoehmRuntime::ForEachMarked([&](Object* /*object*/, size_t size) { live_bytes += size; });
    return live_bytes;
  }

  // Without --verify, only what the last collection marked.
  void ForEachObject(StoppedWorld& /*world*/, absl::FunctionRef<void(Object*)> visit) override {
    if (heap().options().verify) {
      for (Object* object : known_) visit(object);
      return;
    }
    BoehmRuntime::ForEachMarked([&](Object* object, size_t /*size*/) {
      if (object->Has(header::kValid)) visit(object);
    });
  }

 private:
  Object* Survivor(Object* object) override { return GC_is_marked(object) != 0 ? object : nullptr; }
  Object* Keep(Object* object) override {
    GC_set_mark_bit(object);
    return object;
  }

  // Charges the budget for Boehm's blocks. Returns false if they have grown past it.
  bool Settle() {
    const size_t used = BoehmRuntime::UsedBytes();
    if (used == charged_) return true;
    const size_t before = charged_.exchange(used);
    // Unsigned wrapping makes a fall a refund.
    heap().budget().Charge(used - before);
    return used < before || !heap().budget().overdrawn();
  }

  BoehmRuntime runtime_;
  std::atomic<size_t> charged_ = 0;
  // For the verifier. A stale word can mark a dead cell again, so marks do not tell what is sound.
  std::mutex known_mutex_;
  absl::flat_hash_set<Object*> known_;
};

const bool kBoehmRegistered = RegisterCollector<Boehm>({
    .name = "boehm",
    .summary = "Boehm GC, with parallel marking and batched allocation: the baseline",
    .capabilities = {.root_styles = {RootStyle::kConservative}, .several_heaps = false},
});

}  // namespace
}  // namespace gclab
