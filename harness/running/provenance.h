#pragma once

#include "harness/json.h"
#include "harness/running/run_order.h"

namespace gclab {

// Raised when a stored result can no longer be read as it is.
inline constexpr int kResultFormat = 1;

// {"version", "commit", "compiler", "hash"} of this program and its libraries.
const Json& BuildIdentity();
// {"id", "cpu", "cores", "memory_bytes", "kernel"}. The id covers the hardware alone.
const Json& MachineIdentity();
// [{"name", "hash"}].
const Json& PluginIdentity();
// Of the workload's file, or null. Throws UsageError if it needs one and has none that can be read.
Json InputHash(const std::string& workload, const Settings& parameters);

// The command line of this process.
std::string OwnCommand();

// The fields of a run's record that are known before it starts. Throws UsageError.
Json IdentityOf(const RunOrder& order);

}  // namespace gclab
