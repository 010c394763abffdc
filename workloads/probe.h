#pragma once

// Untimed runs that look closely at a workload.

#include "workloads/run.h"
#include "workloads/workload.h"

namespace gclab {

// `falsely_retained_bytes` and `pinned_bytes`: the most of each at sampled allocations, on one
// thread. The first is what the spec's collector can reach, less what precise roots reach at the
// same allocation. Throws if a run fails.
Facts MeasureConservatism(const RunSpec& spec);

}  // namespace gclab
