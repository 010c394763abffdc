#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "absl/functional/function_ref.h"
#include "heap/budget.h"
#include "heap/machine.h"

namespace gclab {

class Heap;
class Thread;

// A collector's own thread, which runs one cycle at a time when asked. Cycles are numbered from 1.
// What a cycle throws aborts the heap.
class CycleThread {
 public:
  CycleThread(Heap& heap, std::function<void(const char* cause)> cycle);
  CycleThread(const CycleThread&) = delete;
  CycleThread& operator=(const CycleThread&) = delete;
  ~CycleThread() { Join(); }

  // Returns the number of a cycle that will serve: the one under way, if any, unless the request is
  // thorough.
  uint64_t Request(const CollectionRequest& request);
  // The latest that has been asked for.
  uint64_t last() const { return requested_; }
  bool Finished(uint64_t cycle) const { return finished_ >= cycle; }
  bool idle() const { return Finished(last()); }

  // Waits in a safe region, for at most `limit`. Throws Aborted.
  void Await(Thread& thread, uint64_t cycle, Nanos limit);

  // For the cycle itself: all that has been asked of it so far.
  CollectionRequest Demands();
  // Runs one of its phases, and logs it.
  void Phase(const char* name, absl::FunctionRef<void()> work);

  // Lets the cycle under way finish, and starts no more.
  void Join();

 private:
  void Serve();

  Heap& heap_;
  std::function<void(const char*)> cycle_;
  std::mutex mutex_;
  std::condition_variable asked_;
  std::condition_variable ended_;
  std::atomic<uint64_t> requested_ = 0;
  uint64_t started_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  CollectionRequest current_ = {""};
  CollectionRequest next_ = {""};
  bool quitting_ = false;
  std::thread thread_;
};

}  // namespace gclab
