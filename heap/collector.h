#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "heap/allocation_buffers.h"
#include "heap/budget.h"
#include "heap/collector_info.h"
#include "heap/heap.h"
#include "heap/observer.h"
#include "heap/stopped_world.h"
#include "heap/thread.h"

namespace gclab {

struct Allocation {
  size_t size;
  Mobility mobility;
  Layout::Contents contents;
};

// A collector's policy. The first four functions are all that a stop-the-world collector needs.
// Nothing here is on an inline path: a thread calls Allocate only when its buffers cannot serve it.
class Collector {
 public:
  explicit Collector(Heap& heap) : heap_(heap) {}
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  // Returns uninitialised memory, usually after refilling one of the thread's buffers, or null if
  // a collection is needed first.
  virtual void* Allocate(Thread& thread, const Allocation& wanted) = 0;
  // Takes back the thread's buffers, before a collection or when it detaches.
  virtual void Retire(Thread& thread) = 0;
  // Collects the whole heap, whose buffers are retired and special objects gathered. Returns the
  // live bytes.
  virtual size_t CollectStopped(StoppedWorld& world, const CollectionRequest& request) = 0;
  // Visits each object that has not been reclaimed, while the world is stopped and retired.
  virtual void ForEachObject(StoppedWorld& world, absl::FunctionRef<void(Object*)> visit) = 0;

  // Returns once a full collection has ended. By default, CollectStopped in one pause.
  virtual void Collect(Thread& thread, const CollectionRequest& request);
  // In that pause, while each thread still has its special objects.
  virtual void PrepareFull(StoppedWorld& /*world*/) {}
  // For the verifier: whether a word on this thread's stack keeps the object.
  virtual bool StackKeeps(Thread& /*thread*/, const Object* /*object*/) { return true; }
  // What --stress does at every Nth allocation.
  virtual void Stress(Thread& thread) { Collect(thread, {.cause = "stress", .thorough = true}); }
  // Once the collector is whole, before any thread attaches.
  virtual void OnCreated() {}
  // After a full collection has set the budget's limit.
  virtual void OnResized() {}
  // Returns once no collection is under way beside the mutators.
  virtual void Quiesce(Thread& /*thread*/) {}
  // In a pause: whether such a collection has begun since, so that the heap cannot be walked.
  virtual bool Busy() const { return false; }
  // Ends the collector's own threads.
  virtual void Shutdown() {}
  // Every special object that has not been reclaimed, when the heap is being destroyed.
  virtual SpecialList ListSpecials();

  // Called for each attaching thread; the result is its Thread::state.
  virtual std::unique_ptr<CollectorState> NewState(Thread& /*thread*/) { return nullptr; }
  // Other threads may now use any object that this thread has made.
  virtual void Publish(Thread& /*thread*/) {}
  virtual void OnDetach(Thread& thread) { Retire(thread); }

  // The write barrier, for holders whose header has one of barrier_bits, and for root counts.
  virtual void OnWrite(Thread& /*thread*/, const Write& /*write*/) {}
  // The object is about to become shared.
  virtual void OnShare(Thread& /*thread*/, Object* /*object*/) {}
  virtual void OnSpecial(Thread& thread, Object* object) {
    thread.specials().push_back({object, thread.id()});
  }
  // A counting collector returns the target with a count taken.
  virtual Object* ReadWeak(Thread& /*thread*/, Ephemeron& ephemeron, Object* Ephemeron::* which) {
    return ephemeron.*which;
  }
  // Under counted roots, the object's count has reached zero.
  virtual void OnLastRelease(Thread& /*thread*/, Object* /*object*/) noexcept {}

  uint64_t barrier_bits() const { return barrier_bits_; }
  // Edit guards must claim their objects.
  bool marking_concurrently() const { return barrier_bits_ == header::kValid; }

 protected:
  Heap& heap() const { return heap_; }

  // Only in the constructor or a pause. header::kValid means every store.
  void set_barrier_bits(uint64_t bits) { barrier_bits_ = bits; }

  // Runs a collection of the calling thread's own objects, as a stall, with its stack frozen.
  // `collect` returns the bytes that it freed, and `spare_bytes` are free inside charged blocks.
  void CollectAlone(Thread& thread, size_t spare_bytes, absl::FunctionRef<size_t()> collect);

  // Retires every buffer and runs `collect`, with the heap checked around it under --verify.
  void RetireAndVerify(StoppedWorld& world, absl::FunctionRef<void()> collect);

 private:
  Heap& heap_;
  uint64_t barrier_bits_ = 0;
  std::atomic<uint64_t> full_collections_ = 0;
  std::atomic<uint64_t> thorough_collections_ = 0;
};

// const bool kRegistered = RegisterCollector<Semispace>({.name = "semispace", ...});
template <class Policy>
bool RegisterCollector(CollectorInfo info) {
  info.make = [](Heap& heap, const Options& options) -> std::unique_ptr<Collector> {
    if constexpr (std::is_constructible_v<Policy, Heap&, const Options&>) {
      return std::make_unique<Policy>(heap, options);
    } else {
      return std::make_unique<Policy>(heap);
    }
  };
  return RegisterCollector(std::move(info));
}

}  // namespace gclab
