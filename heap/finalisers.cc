#include "heap/finalisers.h"

#include <chrono>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/mutator.h"
#include "heap/stall.h"

namespace gclab {
namespace {

constexpr uint32_t kCommonQueue = Safepoints::kEveryThread;

}  // namespace

bool Finalisers::Outstanding(const Object* object) {
  return !object->Has(header::kFinalised) && ShapeOf(object).finalise != nullptr;
}

void Finalisers::Queue(std::span<const Special> dead) {
  if (dead.empty()) return;
  Safepoints& safepoints = heap_.safepoints();
  for (const Special& special : dead) {
    const bool counted = heap_.root_style() == RootStyle::kCounted;
    special.object->AddToHeader(header::kFinalised + (counted ? header::kOneCount : 0));
    heap_.root_table().Add(special.object);
  }
  // Signals are sent under the lock, so a thread that answers one finds the entries.
  const std::lock_guard lock(mutex_);
  uint32_t owner = ~uint32_t{0};
  std::deque<Object*>* queue = nullptr;
  for (const Special& special : dead) {
    const uint32_t wanted = special.object->shared() ? kCommonQueue : special.owner;
    if (wanted != owner) {
      owner = wanted;
      const bool attached = safepoints.Signal(owner, SafepointRecord::kFinalise);
      if (!attached) safepoints.Signal(kCommonQueue, SafepointRecord::kFinalise);
      queue = &queues_[attached ? owner : kCommonQueue];
    }
    queue->push_back(special.object);
  }
  queued_ += dead.size();
}

Object* Finalisers::Next(uint32_t queue) {
  const std::lock_guard lock(mutex_);
  const auto found = queues_.find(queue);
  if (found == queues_.end() || found->second.empty()) return nullptr;
  Object* object = found->second.front();
  found->second.pop_front();
  return object;
}

size_t Finalisers::RunQueue(Mutator& mutator, uint32_t queue, bool& ran_unshared) {
  size_t ran = 0;
  for (Object* object = nullptr; (object = Next(queue)) != nullptr; ++ran) {
    {
      const absl::Cleanup unroot = [&] {
        mutator.RemoveRoot(object);
        --queued_;
      };
      ran_unshared |= !object->shared();
      ShapeOf(object).finalise(object, mutator);
    }
    mutator.Poll();
  }
  return ran;
}

size_t Finalisers::Run(Mutator& mutator) {
  std::atomic<uint32_t>& poll = mutator.record().poll;
  absl::Cleanup ask_again = [&] { poll |= SafepointRecord::kFinalise; };
  poll &= ~uint32_t{SafepointRecord::kFinalise};
  bool ran_unshared = false;
  size_t ran = RunQueue(mutator, mutator.id(), ran_unshared);
  if (!common_queue_taken_.exchange(true)) {
    ran_unshared = false;
    const absl::Cleanup hand_back = [&] {
      common_queue_taken_ = false;
      // Another thread may have been signalled meanwhile, and have found the queue taken.
      const std::lock_guard lock(mutex_);
      if (!queues_[kCommonQueue].empty()) poll |= SafepointRecord::kFinalise;
    };
    // Another thread may be the next to see what these finalisers stored.
    const auto publish = [&] {
      if (ran_unshared && heap_.sound()) heap_.collector().Publish(mutator);
    };
    try {
      ran += RunQueue(mutator, kCommonQueue, ran_unshared);
    } catch (...) {
      publish();
      throw;
    }
    publish();
  }
  std::move(ask_again).Cancel();
  return ran;
}

void Finalisers::AwaitOthers(Thread& thread) {
  constexpr Nanos kPatience = 50 * kMillisecond;
  if (empty() || heap_.safepoints().attached() == 1) return;
  const Stall stall(thread, "wait for finalisers", Stall::kWaiting);
  thread.SafeRegion([&] {
    for (const Nanos deadline = Now() + kPatience; !empty() && Now() < deadline;) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
}

void Finalisers::Orphan(uint32_t thread) {
  const std::lock_guard lock(mutex_);
  const auto left = queues_.extract(thread);
  if (left.empty() || left.mapped().empty()) return;
  std::deque<Object*>& common = queues_[kCommonQueue];
  common.insert(common.end(), left.mapped().begin(), left.mapped().end());
  heap_.safepoints().Signal(kCommonQueue, SafepointRecord::kFinalise);
}

}  // namespace gclab
