#pragma once

#include "workloads/run.h"
#include "workloads/workload.h"

namespace gclab::replay {

// Runs the workload again, untimed and with precise roots, and writes what it does as a GarCoSim
// trace. Each thread keeps the roots that it had at its last allocation or store. Returns
// `recorded_objects`, and that heap's own `surviving_objects` and `surviving_bytes`, which a replay
// must match. Throws if the run fails.
Facts Record(const RunSpec& spec, const std::string& path);

}  // namespace gclab::replay
