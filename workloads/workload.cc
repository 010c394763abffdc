#include "workloads/workload.h"

#include <chrono>
#include <thread>

namespace gclab {

void Worker::WaitUntil(Mutator& mutator, Nanos due) {
  // A sleep may overrun by this much, which would count as latency.
  constexpr Nanos kSleepError = 200 * kMicrosecond;
  if (Now() >= due) return;
  mutator.SafeRegion([due] {
    std::this_thread::sleep_for(std::chrono::nanoseconds(due - kSleepError - Now()));
    while (Now() < due) std::this_thread::yield();
  });
}

}  // namespace gclab
