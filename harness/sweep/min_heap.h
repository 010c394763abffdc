#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "harness/json.h"
#include "harness/running/run_order.h"

namespace gclab {

enum class Fit : uint8_t { kFits, kTooSmall, kTimedOut, kFailed };

struct Boundary {
  std::optional<size_t> bytes;  // None if nothing up to the limit fits, or a run failed.
  bool decided_by_timeout = false;
};

// Bisects to 1%, from a first guess. Near the boundary a size must fit three times, since whether
// it does can depend on the schedule.
Boundary FindBoundary(size_t guess, size_t limit, const std::function<Fit(size_t bytes)>& attempt);

// An entry of minheap.json for the order's collector: {"variant", "threads", "series",
// "peak_live_bytes", "min_heap_bytes", "decided_by_timeout", "failure"}.
Json MeasureMinHeap(RunOrder order, const Json& calibration);

}  // namespace gclab
