#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>

#include "heap/special.h"

namespace gclab {

class Heap;
class Mutator;
class Thread;

// Dead objects that wait for their finalisers. Each has a root count until its finaliser has run.
class Finalisers {
 public:
  explicit Finalisers(Heap& heap) : heap_(heap) {}

  // Whether the object has a finaliser that has not been queued.
  static bool Outstanding(const Object* object);

  // The objects, and all that they reach, must be intact. Each goes to the thread that made it, or
  // to any thread if it is shared or that one has gone.
  void Queue(std::span<const Special> dead);

  // Runs all that this thread may. What a finaliser throws passes through, and the rest stay
  // queued.
  size_t Run(Mutator& mutator);

  // Gives other threads a moment to run theirs, before memory is declared to have run out.
  void AwaitOthers(Thread& thread);

  // Hands a departing thread's queue to the others.
  void Orphan(uint32_t thread);

  bool empty() const { return queued_ == 0; }

 private:
  Object* Next(uint32_t queue);
  size_t RunQueue(Mutator& mutator, uint32_t queue, bool& ran_unshared);

  Heap& heap_;
  std::mutex mutex_;
  std::map<uint32_t, std::deque<Object*>> queues_;
  std::atomic<size_t> queued_ = 0;
  // Orphans are unshared but may reach each other, so only one thread runs the common queue.
  std::atomic<bool> common_queue_taken_ = false;
};

}  // namespace gclab
