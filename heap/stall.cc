#include "heap/stall.h"

#include "heap/heap.h"
#include "heap/thread.h"

namespace gclab {

Stall::Stall(Thread& thread, const char* name, Kind kind)
    : thread_(thread), name_(name), kind_(kind) {
  if (!thread.heap().options().log_events) return;
  start_ = Now();
  // The CPU clock is a system call. With a core to each thread, elapsed time says the same.
  if (kind == kWorking && thread.heap().crowded()) start_cpu_ = ThreadCpuTime();
}

Stall::~Stall() {
  constexpr size_t kMaxStalls = size_t{1} << 20;
  if (start_ == 0) return;
  const Nanos end = Now();
  ThreadLog& log = thread_.log();
  if (kind_ == kWorking) {
    log.collector_cpu += start_cpu_ != 0 ? ThreadCpuTime() - start_cpu_ : end - start_;
  }
  if (log.stalls.size() < kMaxStalls) {
    log.stalls.push_back({name_, start_, end});
  } else {
    log.overflowed = true;
  }
}

}  // namespace gclab
