#pragma once

// Untimed runs that look closely at a workload.

#include "workloads/run.h"
#include "workloads/workload.h"

namespace gclab {

// What a workload is like, whichever collector runs it.
struct Calibration {
  size_t peak_live_bytes = 0;
  uint64_t checksum = 0;
  uint64_t allocated_bytes = 0;
  uint64_t allocated_objects = 0;
  uint64_t stores = 0;
};

// An untimed run with exact roots, which ignores `spec.heap`. Throws if it fails.
Calibration Calibrate(const RunSpec& spec);

// `falsely_retained_bytes` and `pinned_bytes`: the most of each at sampled allocations, on one
// thread. The first is what the spec's collector can reach, less what precise roots reach at the
// same allocation. Throws if a run fails.
Facts MeasureConservatism(const RunSpec& spec);

}  // namespace gclab
