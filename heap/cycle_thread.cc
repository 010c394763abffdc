#include "heap/cycle_thread.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "heap/heap.h"
#include "heap/thread.h"
#include "shapes/errors.h"

namespace gclab {

CycleThread::CycleThread(Heap& heap, std::function<void(const char*)> cycle)
    : heap_(heap), cycle_(std::move(cycle)), thread_([this] { Serve(); }) {}

uint64_t CycleThread::Request(const CollectionRequest& request) {
  const std::lock_guard lock(mutex_);
  const bool join_current = started_ > finished_ && !request.thorough;
  CollectionRequest& merged = join_current ? current_ : next_;
  if (!join_current && requested_ == started_) {
    next_ = request;
    ++requested_;
    asked_.notify_one();
  }
  // A cycle keeps all that is allocated while it runs, so only a fresh one can prove a shortage.
  merged.shortage |= request.shortage && !join_current;
  merged.wanted_bytes = std::max(merged.wanted_bytes, request.wanted_bytes);
  return join_current ? started_ : requested_.load();
}

void CycleThread::Await(Thread& thread, uint64_t cycle, Nanos limit) {
  thread.SafeRegion([&] {
    if (limit == 0) return;
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, std::chrono::nanoseconds(limit), [&] { return Finished(cycle); });
  });
  heap_.ThrowIfAborted();
}

CollectionRequest CycleThread::Demands() {
  const std::lock_guard lock(mutex_);
  return current_;
}

void CycleThread::Phase(const char* name, absl::FunctionRef<void()> work) {
  const Nanos start = Now();
  work();
  heap_.events().AddConcurrentPhase({name, start, Now()});
}

void CycleThread::Join() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    quitting_ = true;
  }
  asked_.notify_one();
  thread_.join();
}

void CycleThread::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    asked_.wait(lock, [&] { return quitting_ || requested_ > started_; });
    if (quitting_) return;
    ++started_;
    current_ = next_;
    const char* cause = current_.cause;
    lock.unlock();
    const Nanos cpu = ThreadCpuTime();
    try {
      if (heap_.sound()) cycle_(cause);
    } catch (...) {
      heap_.AbortUnsound(std::current_exception());
    }
    heap_.events().AddCollectorCpu(ThreadCpuTime() - cpu);
    lock.lock();
    ++finished_;
    ended_.notify_all();
  }
}

}  // namespace gclab
