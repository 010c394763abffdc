#include "harness/sweep/min_heap.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "harness/running/runner.h"
#include "harness/sweep/plan.h"

namespace gclab {

Boundary FindBoundary(size_t guess, size_t limit, const std::function<Fit(size_t)>& attempt) {
  constexpr int kRepeats = 3;
  Boundary found;
  size_t too_small = 0;
  std::map<size_t, int> successes;
  // Returns false after a failure, which says nothing of size.
  const auto probe = [&](size_t bytes, int repeats) {
    Fit fit = Fit::kFits;
    while (successes[bytes] < repeats && (fit = attempt(bytes)) == Fit::kFits) ++successes[bytes];
    if (fit == Fit::kFits) {
      found.bytes = bytes;
    } else {
      too_small = bytes;
      found.decided_by_timeout = fit == Fit::kTimedOut;
    }
    return fit != Fit::kFailed;
  };
  for (size_t bytes = std::min(guess, limit); !found.bytes; bytes = std::min(2 * bytes, limit)) {
    if (too_small >= limit || !probe(bytes, 1)) return {};
  }
  const auto bisect = [&](int repeats) {
    while (*found.bytes - too_small > std::max<size_t>(*found.bytes / 100, 1)) {
      // Below the middle: a run that only just fits is many times slower than one that soon fails.
      const size_t step = (*found.bytes - too_small) / (found.decided_by_timeout ? 2 : 4);
      if (!probe(too_small + std::max<size_t>(step, 1), repeats)) return false;
    }
    return true;
  };
  if (!bisect(1)) return {};
  // One success may have been luck. Step up until a size holds, and close in again with more care.
  for (size_t bytes = *std::exchange(found.bytes, std::nullopt), step = 1; !found.bytes;
       step *= 2) {
    if (bytes > limit || !probe(bytes, kRepeats)) return {};
    bytes += bytes / 100 * step + 1;
  }
  return bisect(kRepeats) ? found : Boundary();
}

Json MeasureMinHeap(RunOrder order, const Json& calibration) {
  // A heap in which a run takes this many times as long as in a roomy one is of no use.
  constexpr double kMaxSlowdown = 20;
  constexpr double kLeastTimeout = 5;
  const auto peak = calibration["peak_live_bytes"].get<size_t>();
  const std::string series = SeriesLabel(order.spec.heap.collector);
  std::cerr << "Finding the smallest heap for " << CalibrationKey(order) << " under " << series
            << '\n';
  Json failure;
  bool timeout_set = order.timeout_seconds != kDefaultTimeout;
  const Boundary found = FindBoundary(3 * peak, UsableMemory() / 2, [&](size_t bytes) {
    order.spec.heap.budget_bytes = bytes;
    Json record = RunInFreshProcess(order);
    HoldToCalibration(record, calibration);
    if (record["outcome"] == "oom") return Fit::kTooSmall;
    if (record["outcome"] == "timeout") return Fit::kTimedOut;
    if (record["outcome"] != "ok") {
      failure = {{"outcome", record["outcome"]},
                 {"message", record["message"]},
                 {"command", record["command"]}};
      return Fit::kFailed;
    }
    if (!std::exchange(timeout_set, true)) {
      order.timeout_seconds = kLeastTimeout + kMaxSlowdown * record["wall_ms"].get<double>() / 1000;
    }
    return Fit::kFits;
  });
  return {{"variant", VariantLabel(order.spec.workload, order.spec.parameters)},
          {"threads", order.spec.threads},
          {"series", series},
          {"peak_live_bytes", peak},
          {"min_heap_bytes", found.bytes ? Json(*found.bytes) : Json()},
          {"decided_by_timeout", found.decided_by_timeout},
          {"failure", failure}};
}

}  // namespace gclab
