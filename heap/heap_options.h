#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "heap/collector_info.h"
#include "heap/machine.h"

namespace gclab {

class HeapObserver;

struct HeapOptions {
  // A name and any options: "generational:nursery=4M".
  std::string collector = std::string(kDefaultCollector);
  // Everything counts: side tables, large objects, PMCs, owned memory. 0 lets the heap size itself.
  size_t budget_bytes = 0;
  // Threads that trace in a pause. 0 means one for each usable core.
  unsigned gc_threads = 0;
  // Checks the whole heap around each collection, and the sharing rules at each store.
  bool verify = false;
  // Collects at every Nth allocation of each thread. 0 is off.
  uint64_t stress = 0;
  // Counts every store, and collects whenever the heap passes its peak, to measure the live bytes.
  bool calibrate = false;
  // Faults in a fixed budget's pages up front, so that a timed run does not.
  bool touch_pages = false;
  // What a collector that never collects, and so has no budget, touches in its place.
  size_t expected_bytes = 0;
  // Turned off only to measure what the log costs.
  bool log_events = true;
  // How long a stop waits for a thread before it names the thread and gives up.
  Nanos safepoint_timeout = 30 * kSecond;
  // It must outlive the heap.
  HeapObserver* observer = nullptr;
};

}  // namespace gclab
