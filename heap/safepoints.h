#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "heap/events.h"
#include "heap/stack.h"
#include "shapes/pmc.h"

namespace gclab {

class Thread;

// What a thread PMC's sync_data points to.
//
// The protocol is Dekker's, on `state` and the kStop bit of `poll`, all sequentially consistent.
// A stopper sets kStop and then waits until the state is not kRunning. A thread that wants to run
// sets kRunning and then looks for kStop, backing off if it is there. So one of them always sees
// the other, and a thread that is past that check has not been taken for stopped.
class SafepointRecord {
 public:
  enum State : uint32_t { kRunning, kSafe, kStopped };
  // Why the next poll takes its slow path.
  enum Request : uint32_t {
    kStop = 1U << 0,
    kFinalise = 1U << 1,
    kOverdraft = 1U << 2,  // Owned memory has gone past the budget.
    kAbort = 1U << 3,
    kEveryTime = 1U << 4,  // The heap is being stressed or verified.
    kInSafeRegion = 1U << 5,
  };

  SafepointRecord(Thread& owner, uintptr_t stack_top) : stack(stack_top), thread(owner) {}

  // Relaxed: a late answer only delays the stop, and the slow path synchronises.
  uint32_t requests() const { return poll.load(std::memory_order_relaxed); }

  // The thread calls these itself, inside Stack::Freeze.
  void Leave(State next);
  void Resume();

  std::atomic<uint32_t> poll = 0;
  std::atomic<uint32_t> state = kSafe;
  std::atomic<Nanos> arrival = 0;
  Stack stack;
  Thread& thread;
  uint32_t id = 0;
  std::string name;
};

inline SafepointRecord& RecordOf(Pmc& thread_pmc) {
  return *At<SafepointRecord>(thread_pmc.sync_data());
}

// The attached threads of one heap, and the one protocol that stops them.
class Safepoints {
 public:
  explicit Safepoints(Nanos timeout) : timeout_(timeout) {}

  // Runs `body` while no other thread stops the world, attaches or detaches. `self` is the caller's
  // record, if it is attached: it waits for its turn in a safe region, with its stack frozen.
  void TakeTurn(SafepointRecord* self, absl::FunctionRef<void()> body);

  // These need the turn.
  void Add(Pmc& thread_pmc);
  void Remove(Pmc& thread_pmc);
  std::vector<SafepointRecord*> Records() const;
  // Runs `work` while `targets` are stopped, and fills in the times of `pause`. Throws Stuck, with
  // the thread's name, if one does not arrive.
  void Stop(const std::vector<SafepointRecord*>& targets, Pause& pause,
            absl::FunctionRef<void()> work) const;

  static constexpr uint32_t kEveryThread = 0;
  // Sets a request bit. Returns false if no such thread is attached.
  bool Signal(uint32_t thread, SafepointRecord::Request request);

  size_t attached() const { return attached_; }

 private:
  void AwaitArrival(SafepointRecord& record, Nanos requested) const;

  Nanos timeout_;
  std::mutex turn_;
  // Changed under both locks, so either is enough to read it.
  std::vector<Pmc*> threads_;
  std::mutex list_lock_;
  std::atomic<size_t> attached_ = 0;
  uint32_t last_id_ = 0;
};

}  // namespace gclab
